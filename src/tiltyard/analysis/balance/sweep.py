"""The odds over a grid of changes to an encounter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from math import isclose
from typing import Any

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.balance.grid import GridIndex, ParameterGrid, Vary, is_number, spelled
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.balance.resumable import (
    CachedJob,
    Conditions,
    ResumableJobs,
)
from tiltyard.analysis.odds import estimate, solved_odds
from tiltyard.bots.learning.learned import learned, scaled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.policies import by_side
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.seats import members
from tiltyard.engine.wording import counted, margin_text, side_label
from tiltyard.files.encounter import Encounter
from tiltyard.files.fingerprint import key_for
from tiltyard.files.labels import key_in_words, settings_in_words
from tiltyard.jobs import Progress, open_executor
from tiltyard.solver.costs import Pace
from tiltyard.solver.results import Odds

DEFAULT_FIGHTS = 400
_MOST_CHANGE_OF_SIZE = 1.5
"""What the bot knows of a fight with far more or fewer combatants does more harm than good."""


@dataclass(frozen=True)
class SweepCell:
    set: dict[str, Any]
    """The value of each varied key."""
    odds: Odds | None
    failure: str = ""
    """Why there are no odds."""

    def to_dict(self) -> dict[str, Any]:
        return {"set": self.set} | (self.odds.to_dict() if self.odds else {"failure": self.failure})


@dataclass(frozen=True)
class Sweep:
    encounter: Encounter
    axes: dict[str, list[Any]]
    """Each varied key's values."""
    cells: tuple[SweepCell, ...]
    """The cells, in an order in which the last key changes fastest."""
    resumed: bool
    """Whether an earlier run had done some of the work."""
    show: tuple[Metric, ...] = ()
    """What is to be shown of each cell, apart from the chance of winning and the rounds."""

    @property
    def sides(self) -> list[str]:
        found = (side for cell in self.cells if cell.odds for side in cell.odds.win)
        return list(dict.fromkeys(found)) or list(self.encounter.game.sides)

    @property
    def has_estimates(self) -> bool:
        return any(cell.odds and cell.odds.method == "estimate" for cell in self.cells)

    def metrics(self, side: str) -> list[Metric]:
        """What to show, from a side's chance to the rounds. A party has its falls by default."""
        wins, falls = Metric("wins", side), Metric("falls", side)
        is_party = len(members(self.encounter.game, side)) > 1
        usual = [falls] * (is_party and any(falls.value(cell.odds) for cell in self.cells))
        return list(dict.fromkeys([wins, *(self.show or usual), Metric("rounds")]))

    def top_of(self, metric: Metric) -> float:
        """The value that a heat map shades darkest."""
        return max(1, *(abs(metric.value(cell.odds) or 0) for cell in self.cells))

    def matrix(self) -> dict[tuple[str, ...], list[SweepCell | None]]:
        """Lay the cells out with the last key across, and the other keys' values as row labels."""
        *_, last = self.axes
        columns = {spelled(value): number for number, value in enumerate(self.axes[last])}
        rows: dict[tuple[str, ...], list[SweepCell | None]] = {}
        for cell in self.cells:
            *row, column = map(spelled, cell.set.values())
            rows.setdefault(tuple(row), [None] * len(self.axes[last]))[columns[column]] = cell
        return rows

    def failures(self) -> list[str]:
        """A sentence for each cause, with the first cell that it struck."""
        struck: dict[str, list[SweepCell]] = {}
        for cell in self.cells:
            if cell.failure:
                struck.setdefault(cell.failure, []).append(cell)
        return [
            f"With {settings_in_words(self.encounter.game, first.set)}"
            + (f", and in {counted(len(more), 'other cell')}," if more else "")
            + f" it failed: {why}"
            for why, (first, *more) in struck.items()
        ]

    def remarks(self) -> list[str]:
        """Sentences that the figures should not be read without."""
        told = []
        for key in filter(self._is_flat, self.axes):
            what = "sampled fights end alike" if self.has_estimates else "odds are the same"
            told.append(
                f"{key_in_words(self.encounter.game, key)} has no effect here: "
                f"the {what} for every value that was tried."
            )
        if stopped := [cell.odds for cell in self.cells if cell.odds and cell.odds.cut_off]:
            worst = max(stopped, key=lambda odds: odds.cut_off)
            where = f"Fights were cut off in {counted(len(stopped), 'cell')}. At worst: "
            told.append(where + worst.cut_off_note)
        return told

    def _is_flat(self, key: str) -> bool:
        lines: dict[str, list[Odds]] = {}
        for cell in self.cells:
            if cell.odds and not cell.odds.unknown:
                others = [value for other, value in cell.set.items() if other != key]
                lines.setdefault(repr(others), []).append(cell.odds)
        pairs = [pair for line in lines.values() for pair in pairwise(line)]
        return bool(pairs) and all(_alike(*pair, self.show) for pair in pairs)

    def small_print(self) -> list[str]:
        """Sentences on how the figures were got."""
        kinds: dict[tuple[str, str, int], list[float]] = {}
        for odds in (cell.odds for cell in self.cells if cell.odds):
            kind = odds.method, _played_by(odds.policies), odds.fights or 0
            kinds.setdefault(kind, []).append(odds.error)
        sentences = []
        for (method, players, fights), errors in sorted(kinds.items()):
            many, every = len(errors), len(errors) == len(self.cells) > 1
            which = "Every cell is" if every else counted(many, "cell") + (" is", " are")[many > 1]
            sentences.append(
                f"{which} exact, with {players}."
                if method == "exact"
                else f"{which} estimated from {counted(fights, 'fight')} with {players}, "
                f"to {margin_text(max(errors))} or better at 95%."
            )
        costs = [cell.odds.costs for cell in self.cells if cell.odds and cell.odds.costs]
        if costs and Metric("minutes") in self.show:
            sentences.append(f"The minutes are at {costs[0].pace}.")
        if errors := [one.error for one in costs if one.fights]:
            sentences.append(f"The dice put who falls out by {margin_text(max(errors))} or less.")
        return sentences

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.encounter.title,
            "system": self.encounter.system,
            "vary": self.axes,
            "cells": [cell.to_dict() for cell in self.cells],
            "remarks": self.remarks(),
        }


def sweep(
    encounter: Encounter,
    vary: Vary,
    *,
    show: Sequence[str] = (),
    pace: Pace | None = None,
    policies: Mapping[str, str] | None = None,
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    max_states: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    progress: Progress | None = None,
) -> Sweep:
    """The odds for every combination of values, as in `{"Iris.fight_dice": range(1, 7)}`.

    A cell that cannot be solved is estimated from `fights` fights, in which a side that `policies`
    leaves out plays as it does in `odds`. With `resume`, work that any earlier run has done is
    not done again. Every cell has all its costs, and tables `show` some, such as `party.falls`.
    """
    conditions = Conditions(policies, fights, seed, max_states, pace)
    shown = tuple(Metric.called(encounter.game, key) for key in show)
    grid = checked_grid(encounter, vary, conditions)
    with open_executor(jobs, scheduler) as executor:
        runner = ResumableJobs(executor, resume, progress)
        known = GridOdds(grid, conditions, runner)
        known.measure(grid.places, fights)
    cells = tuple(known.cells[place] for place in grid.places)
    return Sweep(encounter, grid.axes, cells, runner.resumed, shown)


def checked_grid(encounter: Encounter, vary: Vary, conditions: Conditions) -> ParameterGrid:
    if not vary:
        example = f"{encounter.game.names[0]}.FIELD=1..5"
        raise InputError(f"there is nothing to vary. Give a key and its values, as in {example}.")
    by_side(encounter.game, conditions.policies)
    grid = ParameterGrid(encounter, vary)
    grid.refuse_idle_keys()
    return grid


class GridOdds:
    """What is known so far of a grid's cells: solved where they can be, and otherwise sampled."""

    def __init__(self, grid: ParameterGrid, conditions: Conditions, runner: ResumableJobs) -> None:
        self._grid, self._conditions, self._runner = grid, conditions, runner
        self.cells: dict[GridIndex, SweepCell] = {}
        self._encounters: dict[GridIndex, Encounter] = {}
        self._unsolved: dict[GridIndex, Unsolved] = {}

    def measure(self, places: Sequence[GridIndex], fights: int) -> None:
        """Fill in these cells. Those that are estimates will rest on `fights` fights."""
        self._solve([place for place in places if place not in self.cells])
        jobs = {one: self._playing(one, fights) for one in places if one in self._unsolved}
        for place, found in self._runner.run("Playing", Odds, jobs).items():
            self._record(place, found)

    def _solve(self, places: list[GridIndex]) -> None:
        conditions, jobs = self._conditions, {}
        how = dict(conditions.policies or {}), conditions.max_states
        # Larger numbers mostly make larger fights, and one begun last would leave cores idle.
        for place in sorted(places, key=self._bulk, reverse=True):
            if isinstance(encounter := self._grid.at(place), str):
                self._record(place, encounter)
                continue
            self._encounters[place], key = encounter, key_for(encounter.game, "odds", how)
            jobs[place] = CachedJob(key, partial(_solved, encounter, conditions))
        for place, found in self._runner.run("Solving", Odds | Unsolved, jobs).items():
            if isinstance(found, Unsolved):
                self._unsolved[place] = found
            else:
                self._record(place, found)

    def _playing(self, place: GridIndex, fights: int) -> CachedJob:
        encounter, conditions = self._encounters[place], self._conditions
        sizes = sorted(len(one.game.names) for one in (encounter, self._grid.encounter))
        like = self._carried if sizes[1] <= _MOST_CHANGE_OF_SIZE * sizes[0] else None
        how = dict(conditions.policies or {}), conditions.max_states, conditions.seed, fights
        key = key_for(encounter.game, "estimate", how, scaled(1), like and like.digest())
        why = self._unsolved[place]
        return CachedJob(key, partial(_estimated, encounter, conditions, why, fights, like))

    @cached_property
    def _carried(self) -> Network | None:
        """What the bot learns of the encounter as it is written, from which each cell's begins."""
        query = self._conditions.query(self._grid.encounter)
        is_worth_it = len(self._grid.places) > 1 and query.learners
        return learned(query.game, query.sampled_policies) if is_worth_it else None

    def _record(self, place: GridIndex, found: Odds | str) -> None:
        pace = self._conditions.pace
        odds, failure = (None, found) if isinstance(found, str) else (found.at_pace(pace), "")
        self.cells[place] = SweepCell(self._grid.settings(place), odds, failure)

    def _bulk(self, place: GridIndex) -> float:
        return float(sum(filter(is_number, self._grid.settings(place).values())))


def _solved(encounter: Encounter, conditions: Conditions) -> Odds | Unsolved:
    found = answer(query := conditions.query(encounter))
    return found if isinstance(found, Unsolved) else solved_odds(query, found)


def _estimated(
    encounter: Encounter, conditions: Conditions, why: Unsolved, fights: int, like: Network | None
) -> Odds:
    query, seed = conditions.query(encounter), conditions.seed
    return estimate(encounter, query, why, fights=fights, seed=seed, jobs=1, like=like).odds


def _played_by(policies: Mapping[str, str]) -> str:
    """Say how the sides play, as in "best play"."""
    names = set(policies.values())
    if len(names) > 1:
        return listing(
            (f"the {side_label(s)} playing {name}" for s, name in policies.items()), "and"
        )
    return "best play" if names == {"best"} else f"the {names.pop()} policy on every side"


def _alike(one: Odds, other: Odds, shown: Sequence[Metric]) -> bool:
    if one.win.keys() != other.win.keys():
        return False
    metrics = [Metric(what, side) for what in ("wins", "falls") for side in one.win]
    metrics += [Metric("rounds"), *shown]
    return all(isclose(metric.value(one) or 0, metric.value(other) or 0) for metric in metrics)
