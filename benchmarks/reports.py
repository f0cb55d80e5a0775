"""The report on each system's default example, and how often its intervals hold the truth.

Usage: python benchmarks/reports.py [times] [coverage]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from figures import Figure, show

import tiltyard

SECONDS, SLOW_SYSTEMS = 20, {"kharon": 60}
SEEDS = 40


def times():
    """The whole command, on every core, with an empty cache."""
    for system in tiltyard.system_names():
        with tempfile.TemporaryDirectory() as folder:
            command = ["-m", "tiltyard", "report", system, "-o", str(Path(folder, "report.html"))]
            scratch = {**os.environ, "TILTYARD_CACHE": folder, "TILTYARD_DATA": folder}
            began = time.perf_counter()
            subprocess.run([sys.executable, *command], env=scratch, check=True, capture_output=True)
            took = time.perf_counter() - began
        yield Figure.at_most(f"report {system}", took, SLOW_SYSTEMS.get(system, SECONDS), "s")


def coverage():
    """Sampled figures under `fast`, each against the mean of the same figure over every seed.

    No solver gives the value of `fast`, and that mean rests on 40 times the fights.
    """
    encounter = tiltyard.load("bravo", {"Iris.fight_dice": 2, "Otto.fight_dice": 1})
    runs = []
    for seed in range(SEEDS):
        survey = tiltyard.report(encounter, max_states=0, effort=0.03, seed=seed, jobs=1).survey
        contrasts = [one for one in (*survey.forbidden, *survey.stats) if not one.inert]
        runs.append(
            {(one.side, one.subject): one.change for one in contrasts}
            | {(one.side, one.subject): one.score for one in survey.styles}
            | survey.scores
        )
    held = []
    for key in set.intersection(*map(set, runs)):
        truth = sum(run[key].value for run in runs) / SEEDS
        held += [run[key].interval[0] <= truth <= run[key].interval[1] for run in runs]
    name = f"95% intervals that hold, of {len(held):,}"
    yield Figure.at_least(name, 100 * sum(held) / len(held), 92, "%")


def main():
    parts = {"times": times, "coverage": coverage}
    return show(figure for name in sys.argv[1:] or parts for figure in parts[name]())


if __name__ == "__main__":
    sys.exit(main())
