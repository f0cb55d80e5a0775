"""How fast Kharon's rules run, in CPU time on one core."""

import random
import time

from figures import Figure

from tiltyard.engine import Over
from tiltyard.engine.encounter import Encounter, load
from tiltyard.engine.events import ignore
from tiltyard.engine.fight import Fight

DUEL_ROUNDS = 100_000


def duel_rounds_a_second() -> float:
    """Random plans from cold tables, listing every legal action each round.

    Rounds in which both are committed are resolved but not counted, so the figure errs low.
    """
    game, rng = load("kharon").game, random.Random(0)
    state, started = game.start(ignore), time.process_time()
    for _ in range(DUEL_ROUNDS):
        if isinstance(prompt := game.prompt(state), Over):
            state = game.start(ignore)
            prompt = game.prompt(state)
        plans = tuple(rng.choice(choice.actions) for choice in prompt.choices)
        state = game.step(state, plans, ignore)
    return DUEL_ROUNDS / (time.process_time() - started)


def crowd() -> Encounter:
    """Four players and twelve monsters on 40 by 40, on either side of a long wall."""
    rows = ["." * 20 + ("#" if row < 25 else ".") + "." * 19 for row in range(40)]
    builds = ("knight", "cutpurse", "sorcerer", "pilgrim")
    monsters = ("husk", "grave-hound", "pike-sentry", "bone-archer", "candle-witch", "tomb-ogre")
    party = [
        {"name": build, "side": "party", "build": build, "at": f"k{10 + 3 * number}"}
        for number, build in enumerate(builds)
    ]
    pack = [
        {"name": f"{kind} {number}", "side": "dead", "monster": kind, "at": f"ad{2 + 3 * number}"}
        for number, kind in enumerate(monsters * 2)
    ]
    return Encounter.from_dict(
        {"system": "kharon", "map": "\n".join(rows), "combatants": party + pack}
    )


def slowest_crowd_round(style: str) -> float:
    """Everybody's plans in one style, and their resolution, over a whole fight."""
    fight, slowest = Fight(crowd(), seed=0), 0.0
    game = fight.encounter.game
    decide = game.style(style, None)
    while not fight.over and fight.now.rounds <= game.round_limit():
        started = time.process_time()
        for choice in fight.pending:
            fight.act(choice.seat, decide(fight.view([choice.seat]).state, choice))
        slowest = max(slowest, time.process_time() - started)
    return slowest


def figures():
    yield Figure.at_least("Kharon duel rounds", duel_rounds_a_second(), 20_000, "a second")
    for style in ("aggressive", "cautious"):
        name = f"Kharon: slowest round of 16 plans, {style}"
        yield Figure.at_most(name, slowest_crowd_round(style), 2, "s")
