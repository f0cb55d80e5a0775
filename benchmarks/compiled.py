"""What the compiler costs and gains, beside the last release, whose rules ran as Python."""

import os
import sys
from pathlib import Path
from statistics import median

from figures import Figure, amount
from jobs import MODELS
from processes import run, scratch_folders
from waits import seconds_to_the_prompt

import tiltyard

D20 = Path(__file__).parents[1] / "examples" / "d20.py"
TURNS = 3
COMPILE = """
import sys, time, tiltyard
from tiltyard.compiler.instance import Instance
game, began = tiltyard.load(sys.argv[1]).game, time.perf_counter()
Instance(game, [None] * len(game.sides), None)
print(time.perf_counter() - began)
"""
# The lead wanted, then each version's encounter and number of fights.
RANDOM_FIGHTS = {
    "Random Serket fights": (50, ("serket", 100_000), ("serket", 2000)),
    "Random Bravo fights": (50, ("bravo", 50_000), ("bravo", 1000)),
    "Random d20 fights": (50, (D20, 50_000), (os.environ.get("D20_AS_A_GAME"), 1000)),
    "Random Kharon duels, of about 200 rounds": (20, ("kharon", 3000), ("kharon", 200)),
}
SOLVES = ("bleak", "bravo", "serket", "total-effect")


def beside_release(figure, theirs, unit, lead, wanted):
    """The target is a lead over the release in the same run."""
    figure = figure._replace(target=f"≥ {wanted} times", met=lead >= wanted)
    return figure.beside(f"release: {amount(theirs, unit)}", lead)


def by_turns(measure, ours, theirs):
    """The two take turns, so that a slow minute is unlikely to fall on one alone."""
    versions = (ours, theirs) if theirs[0] else (ours,)
    turns = [[measure(*version) for version in versions] for _ in range(TURNS)]
    return [median(figures) for figures in zip(*turns, strict=True)]


def rate(python, encounter, fights):
    return run(python, MODELS / "random_fights.py", encounter, str(fights)).json


def solving(python, system, folders):
    return run(python, "-m", "tiltyard", "odds", system, "--json", folders=folders).seconds


def prompting(python, system, folders):
    return seconds_to_the_prompt(system, 0, folders, (python, "-m", "tiltyard"))


def compiling(python, system, folders):
    return float(run(python, "-c", COMPILE, system, folders=folders).output)


def twice(measure, python, system):
    """With an empty cache, and with whatever the first time has left in it."""
    with scratch_folders() as folders:
        return [measure(python, system, folders) for _ in range(2)]


def waits(name, measure, system, release):
    pythons = (sys.executable, release) if release else (sys.executable,)
    turns = [[twice(measure, python, system) for python in pythons] for _ in range(TURNS)]
    for time, label in enumerate((name, "  the second time")):
        ours, *theirs = (median(one[time] for one in its) for its in zip(*turns, strict=True))
        figure = Figure.of(label, ours, "s")
        yield beside_release(figure, theirs[0], "s", theirs[0] / ours, 1) if theirs else figure


def figures(release):
    for system in tiltyard.system_names():
        turns = [twice(compiling, sys.executable, system) for _ in range(TURNS)]
        first, second = map(median, zip(*turns, strict=True))
        yield Figure.at_most(f"Compiling {system}", first, 0.5, "s")
        yield Figure.at_most("  from the cache", second, 0.1, "s")
    for name, (wanted, new, old) in RANDOM_FIGHTS.items():
        ours, *theirs = by_turns(rate, (sys.executable, *new), (old[0] and release, *old))
        figure = Figure.of(name, ours, "a second")
        yield beside_release(figure, theirs[0], "", ours / theirs[0], wanted) if theirs else figure
    for system in SOLVES:
        yield from waits(f"tiltyard odds {system}", solving, system, release)
    for system in tiltyard.system_names() if hasattr(os, "openpty") else ():
        yield from waits(f"First prompt of play {system}", prompting, system, release)
