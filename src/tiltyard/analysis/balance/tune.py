"""Finding the values that bring an encounter nearest a target."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import inf, prod
from os import PathLike
from typing import Any

from tiltyard.analysis.balance.grid import GridIndex, ParameterGrid, Vary, is_number
from tiltyard.analysis.balance.resumable import Conditions, ResumableJobs
from tiltyard.analysis.balance.sweep import GridOdds, Sweep, SweepCell, checked_grid
from tiltyard.analysis.balance.target import Target
from tiltyard.engine.errors import InputError
from tiltyard.files.encounter import Encounter
from tiltyard.files.labels import settings_in_words
from tiltyard.jobs import Progress, open_executor
from tiltyard.solver.costs import Pace

DEFAULT_FIGHTS = 800
MOST_TRIED_IN_FULL = 100
"""A larger grid is searched, from coarse to fine."""
_FIRST_FIGHTS = 100
_LEADERS = 4
"""How many of the nearest cells a search looks round."""
_NEAR = 0.02
"""A miss of up to two points meets the target."""
_NOISE_DIGITS = 9


@dataclass(frozen=True)
class Tuning:
    target: Target
    best: SweepCell
    encounter: Encounter
    """The encounter with the values of `best`."""
    tried: Sweep
    size: int
    """The number of cells in the whole grid."""

    @property
    def cells(self) -> tuple[SweepCell, ...]:
        return self.tried.cells

    @property
    def side(self) -> str:
        """The side whose chance is of most interest."""
        named = (metric.side for metric in self.target.aims if metric.side)
        return next(named, self.tried.sides[0])

    def nearest(self) -> list[SweepCell]:
        """The cells that have odds, `best` and then the nearest first."""
        found = (cell for cell in self.cells if cell.odds)
        return sorted(found, key=lambda c: (c is not self.best, self.target.miss(c.odds)))

    @property
    def met(self) -> bool:
        """Whether `best` is within two points of the target, however cut-off fights would end."""
        assert self.best.odds
        return self._is_near(self.best.odds.cut_off)

    def _is_near(self, doubt: float = 0) -> bool:
        return round(self.target.miss(self.best.odds) + doubt, _NOISE_DIGITS) <= _NEAR

    def answer(self) -> str:
        """The nearest values, what they give, and how far that is from the target."""
        assert self.best.odds
        values = settings_in_words(self.tried.encounter.game, self.best.set)
        gives, gap = self.target.outcome(self.best.odds), self.target.shortfall(self.best.odds)
        nearest = f"Nearest to {self.target} is {values}, which gives {gives}."
        if self._is_near():
            return f"{nearest} That is close: {gap}." if gap else nearest
        misses = "misses" if self.target.miss(self.best.odds, -1) > _NEAR else "may miss"
        return f"{nearest} That {misses} the target: {gap}."

    def sentences(self) -> list[str]:
        """The answer, then whatever should temper it."""
        told = [self.answer(), *self.tried.remarks()]
        if self.target.miss(self.best.odds, -1) > _NEAR:
            told.append("To come nearer, try other values, or let something else change.")
        worst = self.target.miss(self.best.odds, 1)
        if any(self.target.miss(cell.odds, -1) < worst - 1e-9 for cell in self.nearest()[1:]):
            told.append("Another cell may be as near: more fights would tell them apart.")
        if len(self.cells) < self.size:
            told.append(
                f"The search tried {len(self.cells):,} of {self.size:,} cells, from coarse to "
                "fine, so it could have missed a nearer one. A sweep tries them all."
            )
        return told

    def to_toml(self, folder: str | PathLike[str] | None = None) -> str:
        """The encounter as it was written, with the tuned values. See `Encounter.to_toml`."""
        # The remark of an earlier tuning is no longer true.
        text = re.sub(r"\A# Nearest to .*\n", "", self.encounter.to_toml(folder))
        line_end = "\r\n" if "\r\n" in text else "\n"
        return f"# {self.answer()}{line_end}{text}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "target": self.target.to_dict(),
            "best": self.best.to_dict(),
            "miss": self.target.miss(self.best.odds),
            "met": self.met,
            "text": self.sentences(),
            "encounter": self.encounter.as_written(),
            **self.tried.to_dict(),
        }


def tune(
    encounter: Encounter,
    vary: Vary,
    *,
    win: Mapping[str, float] | None = None,
    rounds: float | None = None,
    costs: Mapping[str, float] | None = None,
    pace: Pace | None = None,
    policies: Mapping[str, str] | None = None,
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    max_states: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    progress: Progress | None = None,
) -> Tuning:
    """Find the cell of a `sweep` that is nearest to some chances, costs and a length.

    `costs` has keys such as `party.falls`, `Ash.hit_boxes` and `minutes`.
    An estimated cell gets its full `fights` only while it could still be the nearest.
    """
    target = Target.of(encounter.game, win or {}, rounds, costs or {})
    conditions = Conditions(policies, fights, seed, max_states, pace)
    grid = checked_grid(encounter, vary, conditions)
    with open_executor(jobs, scheduler) as executor:
        runner = ResumableJobs(executor, resume, progress)
        known = GridOdds(grid, conditions, runner)
        place = _GridSearch(grid, known, target, fights).nearest()
    cells, tuned = known.cells, grid.at(place)
    if isinstance(tuned, str) or target.miss(cells[place].odds) == inf:
        odds = cells[place].odds
        lack = "Its fights lack that figure." if odds and odds.rounds else "No fight ever ends."
        if odds and odds.unknown:
            lack = "The estimate reaches from 0% to 100%."
        why = (odds.cut_off_note or lack) if odds else cells[place].failure
        raise InputError(f"no cell can be measured against the target. {why}")
    shown = tuple(one for one in target.aims if not one.is_win and one.key != "rounds")
    in_order = tuple(cells[place] for place in sorted(cells))
    tried = Sweep(encounter, grid.axes, in_order, runner.resumed, shown)
    return Tuning(target, cells[place], tuned, tried, len(grid.places))


class _GridSearch:
    def __init__(self, grid: ParameterGrid, known: GridOdds, target: Target, fights: int) -> None:
        self.known, self._target, self._fights = known, target, fights
        self._lengths = [len(values) for values in grid.axes.values()]
        self._ordered = [all(map(is_number, values)) for values in grid.axes.values()]

    def nearest(self) -> GridIndex:
        strides = self._first_strides()
        self._try(list(product(*map(_spaced, self._lengths, strides))))
        while True:
            leaders = self._ranked()[:_LEADERS]
            around = (near for place in leaders for near in self._neighbours(place, strides))
            if fresh := [place for place in dict.fromkeys(around) if place not in self.known.cells]:
                self._try(fresh)
            elif max(strides) > 1:
                strides = [max(stride // 2, 1) for stride in strides]
            else:
                return self._sharpened()

    def _first_strides(self) -> list[int]:
        strides = [1] * len(self._lengths)
        while True:
            counts = [len(spaced) for spaced in map(_spaced, self._lengths, strides)]
            thinnable = [n for n, count in enumerate(counts) if self._ordered[n] and count > 2]
            limit = MOST_TRIED_IN_FULL if max(strides) == 1 else MOST_TRIED_IN_FULL // 2
            if prod(counts) <= limit or not thinnable:
                return strides
            strides[max(thinnable, key=counts.__getitem__)] *= 2

    def _neighbours(self, place: GridIndex, strides: list[int]) -> Iterator[GridIndex]:
        """The cells one stride away along one axis or two, since two changes often offset."""
        moves = [(axis, way * stride) for axis, stride in enumerate(strides) for way in (-1, 1)]
        for pair in product(moves, repeat=2):
            moved = list(place)
            for axis, step in dict(pair).items():
                moved[axis] = min(max(moved[axis] + step, 0), self._lengths[axis] - 1)
            yield tuple(moved)

    def _try(self, places: list[GridIndex]) -> None:
        self.known.measure(places, min(_FIRST_FIGHTS, self._fights))

    def _sharpened(self) -> GridIndex:
        """Double the fights of each estimate that could be the nearest, up to the limit."""
        while True:
            ranked = self._ranked()
            bar = min(self._miss(place, 1) for place in ranked)
            short = {
                place: odds.fights
                for place in ranked
                if (odds := self.known.cells[place].odds) and odds.fights
                if odds.fights < self._fights and self._miss(place, -1) <= bar
            }
            if not short:
                return ranked[0]
            fewest = min(short.values())
            behind = [place for place, fights in short.items() if fights == fewest]
            self.known.measure(behind, min(2 * fewest, self._fights))

    def _ranked(self) -> list[GridIndex]:
        return sorted(self.known.cells, key=lambda place: (self._miss(place), place))

    def _miss(self, place: GridIndex, doubt: int = 0) -> float:
        return round(self._target.miss(self.known.cells[place].odds, doubt), _NOISE_DIGITS)


def _spaced(length: int, stride: int) -> list[int]:
    return sorted({*range(0, length, stride), length - 1})
