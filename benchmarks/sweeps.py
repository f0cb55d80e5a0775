"""A 6 by 6 sweep of Bravo Combat's Fight Dice, as a whole command on two cores and on one."""

from figures import Figure
from processes import TILTYARD, run

import tiltyard

SIZE, REPEATS = 6, 2


def sweep(jobs):
    ranges = [f"--vary={name}.fight_dice=1..{SIZE}" for name in tiltyard.load("bravo").game.names]
    return run(*TILTYARD, "sweep", "bravo", "--json", f"--jobs={jobs}", *ranges)


def figures():
    """The runs take turns, and the fastest of each kind counts."""
    runs = [(sweep(jobs=1), sweep(jobs=2)) for _ in range(REPEATS)]
    alone, shared = map(min, zip(*runs, strict=True))
    cells = shared.json["cells"]
    exact, same = sum(cell.get("method") == "exact" for cell in cells), alone.json["cells"] == cells
    yield Figure.at_most(f"A {SIZE} by {SIZE} Bravo sweep on two cores", shared.seconds, 15, "s")
    yield Figure.at_least("  against one core", alone.seconds / shared.seconds, 1.7, "times")
    yield Figure.at_least("  solved exactly", exact, SIZE**2, "cells")
    yield Figure("  the cells on one core", "the same" if same else "different", "the same", same)
