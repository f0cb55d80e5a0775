"""How long reports and fixes take, what sampled ones find, and how often their intervals hold."""

import tempfile
from math import inf
from pathlib import Path

from figures import Figure
from processes import TILTYARD, run

import tiltyard

SECONDS, SLOW_SYSTEMS = 20, {"kharon": 120}
SEEDS = 40
ACES = Path(__file__).parents[1] / "examples" / "aces.py"
SOLVED = ("total-effect", "ranger-and-brute", "tall-grass", "lone-warden", "rooftop-duel")
FIGHTERS = '[[combatants]]\nname = "{0}"\nside = "{0}"\nclass = "fighter"\ncount = {1}\n'


def reported(encounter, *options):
    """The seconds that the whole command takes on every core, and its JSON."""
    with tempfile.TemporaryDirectory() as folder:
        done = run(*TILTYARD, "report", encounter, *options, "--json", "-o", Path(folder, "a.html"))
    return done.seconds, done.json


def seconds_for_fighters(count):
    with tempfile.TemporaryDirectory() as folder:
        sides = "".join(FIGHTERS.format(side, count // 2) for side in ("red", "blue"))
        (file := Path(folder, "crowd.toml")).write_text(f'system = "serket"\n{sides}', "utf-8")
        return reported(file)[0]


def times():
    for system in tiltyard.system_names():
        seconds, report = reported(system)
        target = SLOW_SYSTEMS.get(system, SECONDS)
        yield Figure.at_most(f"The report on {system}", seconds, target, "s")
        for grid in (one for one in report["grids"] if one["title"] == "Weapon against weapon"):
            means = [row[-1] for row in grid["cells"]]
            margin = max(abs(end - one["value"]) for one in means for end in one["interval"])
            name = f" widest margin of its {len(means)} weapons' scores"
            yield Figure.at_most(name, 100 * margin, 3, "points")
    yield Figure.of("The report on a brawl of three sides", reported("last-orders")[0], "s")
    for count in (20, 200):
        yield Figure.of(f"The report on {count} Serket Fighters", seconds_for_fighters(count), "s")
    _, report = reported("aces", "--system-file", ACES, "--max-states", "0")
    found = [one for one in report["findings"] if one["action"] == "attack" and not one["side"]]
    yield Figure.at_least(
        "Sampled `aces`: the plain attack is never best", len(found), 1, "finding"
    )


def fixes():
    """A bulwark cannot lose, and no file names the house rule that is to blame."""
    for example, hero in (("lone-warden", "Wren"), ("bleak", "Ash")):
        bulwark = example, "--set", f"{hero}.loadout=bulwark"
        done = run(*TILTYARD, "fix", *bulwark, "--finding", "cannot-lose", "--json")
        yield Figure.at_most(f"`fix` for a bulwark in {example}", done.seconds, 60, "s")
        found = [one["set"] for one in done.json["fixes"]]
        wanted = {"rules.block_covers_stumble": False}
        place = found.index(wanted) + 1 if wanted in found else inf
        name = f" place of `block_covers_stumble`, of {len(done.json['tried'])} changes tried"
        yield Figure.at_most(name, place, 1, "")


def _claims(report):
    sides = report.encounter.game.sides
    return {
        (one.kind, one.action, side)
        for one in report.findings
        for side in ([one.side] if one.side else sides)
        if one.kind not in ("never-needed", "cannot-lose", "endless")
    }


def false_findings():
    """Reports that are made to sample, each against the exact report on the same fight."""
    wrong, found, true, seeds = 0, 0, 0, range(4)
    for name in SOLVED:
        exact = _claims(tiltyard.report(encounter := tiltyard.load(name)))
        for seed in seeds:
            sampled = _claims(tiltyard.report(encounter, max_states=0, seed=seed))
            wrong += bool(sampled - exact)
            found, true = found + len(sampled & exact), true + len(exact)
    reports = len(SOLVED) * len(seeds)
    yield Figure.at_most(f"Sampled reports with a false finding, of {reports}", wrong, 1, "")
    yield Figure.of(f"True findings that they made, of {true}", found, "")


def coverage():
    """Sampled figures each against the mean of the same figure over every seed.

    No solver gives the value of the bot, and that mean rests on 40 times the fights.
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
    yield from false_findings()
