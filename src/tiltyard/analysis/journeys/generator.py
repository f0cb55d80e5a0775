"""Made-up journeys, with each stretch solved until it is as hard as was asked."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from tiltyard.analysis.exact.limits import UnsolvableError
from tiltyard.analysis.journeys.odds import StretchOdds, exact_odds
from tiltyard.engine import registry
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.errors import InputError
from tiltyard.engine.figures import percent
from tiltyard.engine.journey_reader import read_journey
from tiltyard.engine.outline import Ladder, Table
from tiltyard.engine.text import match

DIFFICULTIES = {"gentle": 0.85, "fair": 0.65, "hard": 0.45, "cruel": 0.25}
"""The chance of getting from each rest to the next at the first try, with best play."""
MOST_STRETCHES = 6
NEAR_ENOUGH = 0.03
_MOST_LADDERS = 3
_RUNGS_OF_CERTAINTY = 6
"""If the hero is still certain to win after this many rungs, more would only make it longer."""
_SOURCE = "the generated journey"


class Generated(NamedTuple):
    document: dict[str, Any]
    """As a journey file has it."""
    target: float
    achieved: list[StretchOdds]
    """By stretch."""
    remarks: list[str]

    def account(self) -> list[str]:
        aim = f"The aim was {percent(self.target, 0)} for each stretch. With best play, exactly:"
        return [aim, *(f"  to {one.goal}: {one.figure}" for one in self.achieved), *self.remarks]


class _Rung(NamedTuple):
    stops: Sequence[Table]
    odds: StretchOdds


def chance_for(difficulty: str) -> float:
    """From a difficulty's name, or a figure such as 0.6 or 60%."""
    try:
        return float(difficulty.removesuffix("%")) / (100 if difficulty.endswith("%") else 1)
    except ValueError:
        return DIFFICULTIES[match(difficulty, DIFFICULTIES, "difficulty called")]


def generate(
    system: str,
    target: float,
    *,
    seed: int = 0,
    stretches: int = 3,
    hero: Mapping[str, Any] | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Generated:
    """`hero` holds the player's own fields. The same arguments always give the same journey."""
    if not 0 < target < 1:
        raise InputError(f"the chance of reaching a rest must lie between 0 and 1, not {target}.")
    if not 1 <= stretches <= MOST_STRETCHES:
        raise InputError(f"a journey can have 1 to {MOST_STRETCHES} stretches, not {stretches}.")
    game = registry.system(system)
    outline = game.outline_journey(Random(seeded_number(seed, "outline")), stretches)
    if outline is None:
        raise InputError(f"{game.title} has no journey generator. Write a journey by hand.")
    document: dict[str, Any] = {"system": registry.system_name(system), "title": outline.title}
    document |= {"rules": dict(rules)} if rules else {}
    document |= {"party": [{**outline.hero, **(hero or {})}], "stops": []}
    achieved = []
    for number, draw in enumerate(outline.stretches):
        rung = _best_rung(document, draw, Random(seeded_number(seed, "stretch", number)), target)
        document["stops"] += rung.stops
        achieved.append(rung.odds)
    return Generated(document, target, achieved, _remarks(document, target, achieved))


def _best_rung(
    document: Table, draw: Callable[[Random], Ladder], rng: Random, target: float
) -> _Rung:
    def miss(rung: _Rung) -> float:
        return abs(rung.odds.chance - target)

    tried: list[_Rung] = []
    for _ in range(_MOST_LADDERS):
        for stops in draw(rng):
            tried.append(_Rung(stops, _solved(document, stops)))
            if tried[-1].odds.chance <= target:
                break
            if len(tried) == _RUNGS_OF_CERTAINTY and tried[-1].odds.chance == 1:
                return tried[-1]
        if min(map(miss, tried)) <= NEAR_ENOUGH:
            break
    return min(tried, key=miss)


def _solved(document: Table, stops: Sequence[Table]) -> StretchOdds:
    journey = read_journey({**document, "stops": [*document["stops"], *stops]}, _SOURCE)
    try:
        return exact_odds(journey, len(document["stops"]))
    except UnsolvableError as why:
        advice = "Give the hero less to carry."
        raise InputError(f"{_SOURCE} cannot be measured, because {why}. {advice}") from None


def _remarks(document: Table, target: float, achieved: Sequence[StretchOdds]) -> list[str]:
    journey = read_journey(document, _SOURCE)
    if all(odds.chance == 1 for odds in achieved):
        hero, wanted = journey.party[0], percent(target, 0)
        certain = f"{hero} cannot lose this journey with best play, so {wanted} is out of reach."
        return [certain, *journey.warnings()]
    missed = [odds for odds in achieved if abs(odds.chance - target) > NEAR_ENOUGH]
    return [
        f"For the way to {odds.goal}, {odds.figure} was the nearest that could be found."
        for odds in missed
    ] + journey.warnings()
