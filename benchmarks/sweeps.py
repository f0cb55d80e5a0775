"""Time a 6 by 6 sweep of Bravo Combat's Fight Dice, on two cores and on one.

Each run is the whole command, start-up included, with an empty cache. Use a quiet machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time

from figures import Figure, show

import tiltyard


def timed_sweep(size, jobs):
    """The wall-clock seconds, and the cells."""
    keys = [f"{name}.fight_dice" for name in tiltyard.load("bravo").game.names]
    command = [sys.executable, "-m", "tiltyard", "sweep", "bravo", "--json", f"--jobs={jobs}"]
    command += [f"--vary={key}=1..{size}" for key in keys]
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        printed = subprocess.check_output(command, env={**os.environ, "TILTYARD_CACHE": cache})
        return time.perf_counter() - began, json.loads(printed)["cells"]


def figures(size, repeats):
    runs = [[timed_sweep(size, jobs) for jobs in (1, 2)] for _ in range(repeats)]
    one, two = (min(seconds for seconds, _ in timings) for timings in zip(*runs, strict=True))
    (_, alone), (_, shared) = runs[0]
    exact = sum(cell.get("method") == "exact" for cell in shared)
    yield Figure.at_most(f"{size} by {size} Bravo sweep, two cores", two, 15, "s")
    yield Figure("The same on one core", f"{one:.3g} s")
    yield Figure.at_least("Two cores against one", one / two, 1.7, "times")
    yield Figure.at_least("Cells solved exactly", exact, size**2, "cells")
    yield Figure("Both give the same cells", str(alone == shared), "True", alone == shared)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=6, help="the most Fight Dice")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest of these counts")
    arguments = parser.parse_args()
    return show(figures(arguments.size, arguments.repeats))


if __name__ == "__main__":
    sys.exit(main())
