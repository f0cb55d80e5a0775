"""The report on each system's default example, and how often its intervals hold the truth."""

import tempfile
from pathlib import Path

from figures import Figure
from processes import TILTYARD, run

import tiltyard

SECONDS, SLOW_SYSTEMS = 20, {"kharon": 60}
SEEDS = 40


def seconds_to_report(encounter):
    """The whole command, on every core."""
    with tempfile.TemporaryDirectory() as folder:
        return run(*TILTYARD, "report", encounter, "-o", Path(folder, "report.html")).seconds


def times():
    for system in tiltyard.system_names():
        target = SLOW_SYSTEMS.get(system, SECONDS)
        yield Figure.at_most(f"The report on {system}", seconds_to_report(system), target, "s")
    yield Figure.of("The report on a brawl of three sides", seconds_to_report("last-orders"), "s")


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
        truth = sum(one[key].value for one in runs) / SEEDS
        held += [one[key].interval[0] <= truth <= one[key].interval[1] for one in runs]
    name = f"95% intervals that hold, of {len(held):,}"
    yield Figure.at_least(name, 100 * sum(held) / len(held), 92, "%")
