"""Made-up journeys, with each stretch solved until it is as hard as was asked."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.balance.target import read_figure
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.names import match
from tiltyard.engine.outline import Ladder, Table
from tiltyard.engine.wording import percent
from tiltyard.files import registry
from tiltyard.journeys.odds import StretchOdds, exact_odds
from tiltyard.journeys.reader import read_journey
from tiltyard.journeys.stretch import stretch_of
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.policy import BEST
from tiltyard.solver.scenes import SceneLibrary

DIFFICULTIES = {"gentle": 0.85, "fair": 0.65, "hard": 0.45, "cruel": 0.25}
"""The chance of getting from each rest to the next at the first try, with best play."""
MOST_STRETCHES = 6
NEAR_ENOUGH = 0.03
_MOST_LADDERS = 3
_FIRST_RUNG = 2
_SHARED_STATES = 2_000_000
_FRESH_SEEDS = 1_000_000
_SOURCE = "the generated journey"


class Generated(NamedTuple):
    document: dict[str, Any]
    """The journey, as its file has it."""
    seed: int
    target: float
    achieved: list[StretchOdds]
    """The odds of each stretch."""
    remarks: list[str]

    def account(self) -> list[str]:
        aim = f"The aim was {percent(self.target, 0)} for each stretch. With best play, exactly:"
        return [aim, *(f"  to {one.goal}: {one.figure}" for one in self.achieved), *self.remarks]


class _Rung(NamedTuple):
    stops: Sequence[Table]
    odds: StretchOdds


def chance_for(difficulty: str) -> float:
    """Read a difficulty's name, or a figure such as 0.6 or 60%."""
    try:
        return read_figure(difficulty)
    except ValueError:
        return DIFFICULTIES[match(difficulty, DIFFICULTIES, "difficulty called")]


def generate(
    system: str,
    target: float,
    *,
    seed: int | None = None,
    stretches: int = 3,
    hero: Mapping[str, Any] | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Generated:
    """Make up a journey for a `hero` with these fields. One seed always gives one journey."""
    if not 0 < target < 1:
        raise InputError(f"the chance of reaching a rest must lie between 0 and 1, not {target}.")
    if not 1 <= stretches <= MOST_STRETCHES:
        raise InputError(f"a journey can have 1 to {MOST_STRETCHES} stretches, not {stretches}.")
    game = registry.system(system)
    seed = secrets.randbelow(_FRESH_SEEDS) if seed is None else seed
    outline = game.outline_journey(Random(seeded_number(seed, "outline")), stretches)
    if outline is None:
        raise InputError(f"{game.title} has no journey generator. Write a journey by hand.")
    document: dict[str, Any] = {"system": registry.system_name(system), "title": outline.title}
    document["about"] = ""
    document |= {"rules": dict(rules)} if rules else {}
    document |= {"party": [{**outline.hero, **(hero or {})}], "stops": []}
    achieved, ladders = [], _LadderSearch(document, target)
    for number, draw in enumerate(outline.stretches):
        stops, odds = ladders.best_rung(draw, Random(seeded_number(seed, "stretch", number)))
        document["stops"] += stops
        achieved.append(odds)
    document["about"] = _about(target, seed, achieved)
    return Generated(document, seed, target, achieved, _remarks(document, target, achieved))


class _LadderSearch:
    """Looks for the rung nearest the target. Each search starts where the last one ended."""

    def __init__(self, document: Table, target: float) -> None:
        self._document, self._target, self._height = document, target, _FIRST_RUNG
        self._scenes: SceneLibrary | None = None

    def best_rung(self, draw: Callable[[Random], Ladder], rng: Random) -> _Rung:
        tried: list[_Rung] = []
        for _ in range(_MOST_LADDERS):
            ladder, visited = draw(rng), set()
            height = min(self._height, len(ladder) - 1)
            # Go up or down until the target is met or passed. A certain win is so on every rung.
            while 0 <= height < len(ladder) and height not in visited:
                tried.append(rung := _Rung(ladder[height], self._solved(ladder[height])))
                visited.add(height)
                self._height = height
                if self._is_final(rung):
                    break
                height += 1 if rung.odds.chance > self._target else -1
            if self._is_final(best := min(tried, key=self._miss)):
                break
        return best

    def _is_final(self, rung: _Rung) -> bool:
        return self._miss(rung) <= NEAR_ENOUGH or rung.odds.chance == 1

    def _miss(self, rung: _Rung) -> float:
        return abs(rung.odds.chance - self._target)

    def _solved(self, stops: Sequence[Table]) -> StretchOdds:
        before = self._document["stops"]
        journey = read_journey({**self._document, "stops": [*before, *stops]}, _SOURCE)
        stretch = stretch_of(journey, len(before))
        # Scenes are most of the work, and the stretches have most of theirs in common.
        budget = SolverBudget(_SHARED_STATES)
        self._scenes = self._scenes or SceneLibrary(stretch, (BEST, BEST), budget)
        found = exact_odds(stretch, None, None, scenes=self._scenes)
        if isinstance(found, Unsolved):
            advice = "Give the hero less to carry."
            raise InputError(f"{_SOURCE} cannot be measured, because {found.reason}. {advice}")
        return found


def _about(target: float, seed: int, achieved: Sequence[StretchOdds]) -> str:
    names = {chance: name for name, chance in DIFFICULTIES.items()}
    asked = f"to be {names[target]}" if target in names else f"for {percent(target, 0)} a stretch"
    chances = listing((one.figure for one in achieved), "and")
    return f"Made {asked}, from seed {seed}. Its stretches came out at {chances} with best play."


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
