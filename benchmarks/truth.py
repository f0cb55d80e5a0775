"""Default `odds` beside the truth, on fights that are too large or are made to estimate."""

import os
from pathlib import Path
from statistics import median

from figures import Figure
from jobs import as_file, bleak
from processes import TILTYARD, run

import tiltyard
from tiltyard.files import registry

EXAMPLES = Path(__file__).parents[1] / "examples"
PLAIN_D20 = os.environ.get("D20_AS_A_GAME")
FIGHTERS = {
    "system": "serket",
    "combatants": [{"name": side.upper(), "side": side, "count": 3} for side in "ab"],
}
UNEVEN = ("Kenzie.skill=5", "Kenzie.disposition=4", "Weasel.skill=4", "Weasel.disposition=6")
# The first two values are from solvers with far more room than ours, and the rest from theory
# or from linear programmes.
KNOWN = {"halberd-line": 0.7082100557, "Three Fighters against three": 0.6021164683}
EXACT = (
    ("scripted", "in a mirror duel", (), 0.5),
    ("scripted", "with unlike mice", UNEVEN, 0.3960282380),
    ("scripted", "one action at a time", (*UNEVEN, "rules.volley=1"), 0.4078068089),
    ("hidden_card", "as it stands", (), 35 / 72),
)


def odds(*arguments):
    return run(*TILTYARD, "odds", *arguments, "--json")


def first_score(found, worth=0.5):
    return next(iter(found["win"].values())) + worth * (
        found["no_winner"] + found.get("cut_off", 0)
    )


def versions(name):
    """The example of this name, and the same game as a plain `Game` if that is to be had."""
    yield f"{name}.py", EXAMPLES / f"{name}.py"
    if PLAIN_D20:
        yield f"{name}.py as a plain Game", Path(PLAIN_D20).with_name(f"{name}.py")


def large_fights():
    with as_file(FIGHTERS) as fighters:
        for (name, truth), encounter in zip(KNOWN.items(), ("halberd-line", fighters), strict=True):
            found = odds(encounter)
            miss = 100 * abs(first_score(found.json) - truth)
            yield Figure.at_most(f"{name}: from the truth", miss, 1.5, "points")
            yield Figure.at_most("  its error", 100 * found.json["error"], 2.5, "points")
            yield Figure.at_most("  time", found.seconds, 10, "s")
    for foes in (6, 16):
        with as_file(bleak("bulwark", foes, boxes=3)) as path:
            found = odds(path)
        name = f"A bulwark against {foes} Foes of 3"
        yield Figure.at_least(name, 100 * first_score(found.json, 0), 99, "%")
        yield Figure.at_most("  time", found.seconds, 10, "s")
    for (name, file), seconds in zip(versions("d20"), (10, 60), strict=False):
        found = odds("d20", "--system-file", file, "--set=Goblin.count=6", "--policy=goblins=focus")
        yield Figure.at_least(f"{name}, six focus goblins", 100 * first_score(found.json), 68, "%")
        yield Figure.of("  its error", 100 * found.json["error"], "points")
        yield Figure.at_most("  time", found.seconds, seconds, "s")


def mixed_strategies():
    for system, how, settings, truth in EXACT:
        for name, file in versions(system):
            found = odds(system, "--system-file", file, *(f"--set={one}" for one in settings))
            miss = abs(first_score(found.json) - truth)
            is_met = miss <= 1e-6 and found.json["method"] == "exact"
            yield Figure(
                f"{name}, {how}", f"out by {miss:.0e} in {found.seconds:.1f} s", "≤ 1e-6", is_met
            )


def figures():
    yield from large_fights()
    yield from mixed_strategies()


def made_to_estimate():
    misses, errors = [], []
    for system in tiltyard.system_names():
        for example in registry.examples(system):
            encounter = tiltyard.load(example)
            if not tiltyard.Advisor(encounter).advise(tiltyard.Fight(encounter).view()).win:
                continue
            exact, sampled = (tiltyard.odds(encounter, max_states=most) for most in (None, 0))
            worth = encounter.game.no_winner_worth(0)
            truth, guess = (first_score(one.to_dict(), worth) for one in (exact, sampled))
            misses.append(100 * abs(guess - truth))
            errors.append(100 * sampled.error)
    held = sum(miss <= error for miss, error in zip(misses, errors, strict=True))
    name = f"Examples with the truth within error, of {len(misses)}"
    yield Figure.at_least(name, 100 * held / len(misses), 90, "%")
    yield Figure.at_most("  the median miss", median(misses), 1, "points")
    yield Figure.of("  the largest miss", max(misses), "points")
    yield Figure.of("  the median error", median(errors), "points")
