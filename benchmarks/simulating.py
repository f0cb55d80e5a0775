"""Random fights a second of CPU on one core, start-up aside, beside Numba and OpenSpiel."""

import time

from figures import Figure, amount
from jobs import bravo, peer_run

import tiltyard


def rate(fights, max_states):
    duel = tiltyard.Encounter.from_dict(bravo(3))
    options = {"policies": dict.fromkeys(duel.game.sides, "random"), "max_states": max_states}
    # Enough fights to be sampled in the same way, so that every import is paid for.
    tiltyard.simulate(duel, fights // 100, jobs=1, **options)
    began = time.process_time()
    tiltyard.simulate(duel, fights, jobs=1, **options)
    return fights / (time.process_time() - began)


def compared(name, ours, target, peers, peer, *model):
    figure = Figure.at_least(name, ours, target, "a second")
    if (theirs := peer_run(peers, peer, *model)) is None:
        return figure.beside(f"{peer}: not run")
    return figure.beside(f"{peer}: {amount(theirs.json['rate'])}", ours / theirs.json["rate"])


def figures(peers):
    name, ours = "Random Bravo fights, 3 against 3", rate(5_000_000, max_states=None)
    yield compared(name, ours, 1e6, peers, "Numba", "numba_bravo.py")
    name, ours = "  through the rules", rate(5000, max_states=0)
    yield compared(name, ours, 1500, peers, "OpenSpiel", "openspiel_bravo.py", "play")
