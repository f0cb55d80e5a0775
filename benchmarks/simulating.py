"""Random fights a second of CPU on one core, start-up aside, beside Numba and OpenSpiel."""

import time
from functools import partial
from statistics import median

from figures import Figure, amount
from jobs import bravo, peer_run

import tiltyard

TURNS = 3


def rate(fights, max_states):
    duel = tiltyard.Encounter.from_dict(bravo(3))
    options = {"policies": dict.fromkeys(duel.game.sides, "random"), "max_states": max_states}
    # Enough fights to be sampled in the same way, so that every import is paid for.
    tiltyard.simulate(duel, fights // 100, jobs=1, **options)
    began = time.process_time()
    tiltyard.simulate(duel, fights, jobs=1, **options)
    return fights / (time.process_time() - began)


def compared(name, measure, target, peers, peer, *model):
    """The two take turns, so that a slow minute is unlikely to fall on one alone."""
    turns = [(measure(), peer_run(peers, peer, *model)) for _ in range(TURNS)]
    ours = median(rate for rate, _ in turns)
    figure = Figure.at_least(name, ours, target, "a second")
    if any(run is None for _, run in turns):
        return figure.beside(f"{peer}: not run")
    theirs = median(run.json["rate"] for _, run in turns)
    return figure.beside(f"{peer}: {amount(theirs)}", ours / theirs)


def figures(peers):
    name, solved = "Random Bravo fights, 3 against 3", partial(rate, 5_000_000, max_states=None)
    yield compared(name, solved, 1e6, peers, "Numba", "numba_bravo.py")
    name, stepped = "  through the rules", partial(rate, 5000, max_states=0)
    yield compared(name, stepped, 1500, peers, "OpenSpiel", "openspiel_bravo.py", "play")
