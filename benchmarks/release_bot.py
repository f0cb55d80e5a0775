"""The last release's search bot, for `kharon_duels.py`, which runs this in that release's Python.

Each line read is an encounter to begin, a seat to choose for, or a round's plans to make.
"""

import json
import sys
import time

from tiltyard.analysis.search import STEADY, Searcher
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.fight import Fight

for line in sys.stdin:
    match json.loads(line):
        case {"encounter": written}:
            encounter = Encounter.from_dict(written)
        case {"seed": seed}:
            fight, searcher = Fight(encounter, seed), Searcher(encounter.game, STEADY)
        case {"seat": seat}:
            position, began = fight.view([seat]).position, time.thread_time()
            plan = searcher.choose(position, seat, fight.bot_random(seat))
            print(json.dumps([str(plan), time.thread_time() - began]), flush=True)
        case {"plans": plans}:
            for seat, plan in plans:
                fight.act(seat, plan)
