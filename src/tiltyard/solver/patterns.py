"""The inside of a node: a small network of decisions and dice that leads to its exits.

A roll has no decision, a choice has one, and a scene has hundreds. Nodes of one pattern differ only
in where their exits lead, so every operation here works on many at once, one in each column.
"""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.solver.budget import UnsolvableError
from tiltyard.solver.probe import MOST_COMBINATIONS, TOO_MANY_ACTIONS

Floats = NDArray[np.float64]
Picks = NDArray[np.int16]
"""The option taken, by decision and node."""
Mask = NDArray[np.bool_]

Distribution = Mapping[int, float]
"""The chance of reaching each slot next. A pattern's slots are its exits, then its decisions."""

_LARGEST_DENSE = 2000


class Decision(NamedTuple):
    side: int
    options: Sequence[Distribution]
    height: int = 1
    """A rank above that of every decision that can follow it."""


class Preference(NamedTuple):
    """Which way each side changes its picks during a backup."""

    signs: Floats
    """Each side's sign: 1 seeks the highest value, -1 the lowest, and 0 keeps its picks."""
    tolerance: float = 0.0
    """The gain, as a share of the value's size or of 1, below which a pick stands."""


NO_CHANGE = Preference(np.zeros(2))


class Backup(NamedTuple):
    """The result of carrying values from the exits of some nodes back to their entries."""

    slots: Floats
    """Each slot's value, by node."""
    picks: Picks
    gains: list[Floats]
    """How far each option lay above the old pick, by level, option, decision and node."""
    changed: bool


class _Level(NamedTuple):
    """Decisions of one height, none of which can lead to another."""

    decisions: slice
    width: int
    """The most options that any of them has."""
    weights: Any
    """A row for each option of each decision, and a column for each earlier slot."""
    transposed: Any


Planners = tuple[tuple[int | None, int], ...]
"""For each seat that seals a plan: its side, or None if it picks evenly, and how many it has."""


def plan_cells(planners: Planners) -> NDArray[np.intp]:
    """Lay out the exits of sealed plans by the first side's plans, the second's and the rest."""
    counts = [count for _, count in planners]
    axes = [[at for at, (its, _) in enumerate(planners) if its == side] for side in (0, 1, None)]
    exits = np.arange(prod(counts)).reshape(counts).transpose([*chain(*axes)])
    return exits.reshape([prod(counts[at] for at in group) for group in axes])


class Pattern:
    is_plans = False
    is_choice = False
    """Whether it is one choice, with no dice in it."""
    contest: NDArray[np.intp] | None = None
    """Where both sides seal plans as best they can: the exit, by each side's plans."""

    def __init__(
        self,
        exits: int,
        decisions: Sequence[Decision],
        entry: Distribution,
        slot_of: Mapping[int, int] | None = None,
    ) -> None:
        """`decisions` come in order of height. `slot_of` turns their numbers into slots."""
        if any(len(decision.options) > MOST_COMBINATIONS for decision in decisions):
            raise UnsolvableError(TOO_MANY_ACTIONS)
        self.exits, self.decisions, self._decisions = exits, len(decisions), decisions
        self._slot_of = slot_of or range(exits + len(decisions))
        self.sides = np.array([decision.side for decision in decisions], dtype=np.intp)
        self.entry = np.zeros(exits + len(decisions))
        self.entry[[self._slot_of[part] for part in entry]] = list(entry.values())

    @cached_property
    def levels(self) -> list[_Level]:
        """These are made late, since a walk that runs out of budget never needs them."""
        levels, first = [], 0
        for _, peers in groupby(self._decisions, key=lambda decision: decision.height):
            levels.append(_level(list(peers), first, self.exits, self._slot_of))
            first = levels[-1].decisions.stop
        return levels

    @classmethod
    def of_chances(cls, chances: Sequence[float]) -> "Pattern":
        return cls(len(chances), (), dict(enumerate(chances)))

    @classmethod
    def of_choice(cls, side: int, actions: int) -> "Pattern":
        options = [{exit: 1.0} for exit in range(actions)]
        pattern = cls(actions, [Decision(side, options)], {actions: 1})
        pattern.is_choice = True
        return pattern

    @classmethod
    def of_plans(cls, planners: Planners) -> "Pattern":
        """A side that has no rival to outguess simply chooses among its combinations of plans."""
        cells = plan_cells(planners)
        deciders = [side for side in (0, 1) if cells.shape[side] > 1]
        if len(deciders) != 1:
            pattern = cls.of_chances([1 / cells.size] * cells.size)
            pattern.contest = cells[:, :, 0] if deciders else None
        else:
            rows = cells.reshape(-1, cells.shape[2]).tolist()
            options = [dict.fromkeys(exits, 1 / len(exits)) for exits in rows]
            pattern = cls(cells.size, [Decision(deciders[0], options)], {cells.size: 1})
        pattern.is_plans = True
        return pattern

    def back_up(
        self,
        exit_values: Floats,
        picks: Picks,
        preference: Preference = NO_CHANGE,
        allowed: Sequence[Mask] | None = None,
    ) -> Backup:
        """Carry values back from the exits, changing picks on the way to suit `preference`.

        `allowed` marks the options that may be changed to, laid out as `Backup.gains` is.
        """
        nodes, changed = exit_values.shape[1], False
        slots, picks, gains = np.empty((len(self.entry), nodes)), picks.copy(), []
        slots[: self.exits] = exit_values
        signs = preference.signs[self.sides, None]
        for height, (rows, width, weights, _) in enumerate(self.levels):
            known = self.exits + rows.start
            options = (weights @ slots[:known]).reshape(width, -1, nodes)
            chosen, held = picks[rows], slots[known : self.exits + rows.stop]
            _take_picked(options, chosen, held)
            gains.append(options - held)
            wanted = gains[-1] * signs[rows]
            if allowed is not None:
                wanted *= allowed[height]
            best = wanted.max(axis=0)
            if best.max() > preference.tolerance:
                better = np.nonzero(best > preference.tolerance * np.maximum(abs(held), 1))
                chosen[better] = switch = wanted[:, *better].argmax(axis=0)
                held[better] = options[switch, *better]
                changed |= len(switch) > 0
        return Backup(slots, picks, gains, changed)

    def exit_chances(self, picks: Picks) -> Floats:
        """The chance of leaving by each exit, by node."""
        return self.flows(picks, self.entry)[: self.exits]

    def flows(self, picks: Picks, entry: Floats) -> Floats:
        """The chance of coming to each slot, by node, from the chance that each comes first."""
        nodes = picks.shape[1]
        flow = np.repeat(entry[:, None], nodes, axis=1)
        for rows, width, _, transposed in reversed(self.levels):
            known = self.exits + rows.start
            taken = picks[rows] == np.arange(width, dtype=picks.dtype)[:, None, None]
            arriving = flow[known : self.exits + rows.stop]
            flow[:known] += transposed @ (taken * arriving).reshape(-1, nodes)
        return flow


class Reply(Pattern):
    """One side's choice of plans, at nodes where the other has a mix of its own for each."""

    def __init__(self, side: int, cells: NDArray[np.integer[Any]], mixes: Floats) -> None:
        """`cells` are the exits by this side's plans and the other's, and `mixes` go by node."""
        super().__init__(cells.size, (), {})
        self.decisions, self.sides, self.entry = 1, np.array([side]), np.append(self.entry, 1)
        weights = cells, mixes.T
        self.levels = [_Level(slice(0, 1), len(cells), _Gathering(*weights), _Spreading(*weights))]


class _Gathering(NamedTuple):
    """Acts as a level's `weights`, with other ones for each column."""

    cells: NDArray[np.integer[Any]]
    mixes: Floats

    def __matmul__(self, exits: Floats) -> Floats:
        return np.asarray((exits[self.cells] * self.mixes).sum(axis=1))


class _Spreading(_Gathering):
    def __matmul__(self, options: Floats) -> Floats:
        exits = np.empty((self.cells.size, options.shape[1]))
        exits[self.cells] = options[:, None] * self.mixes
        return exits


class _Rows(NamedTuple):
    """Acts as sparse `weights` in a published page, which has no SciPy and only backs values up."""

    chances: Floats
    slots: NDArray[np.intp]
    starts: NDArray[np.intp]

    def __matmul__(self, values: Floats) -> Floats:
        return np.add.reduceat(self.chances[:, None] * values[self.slots], self.starts)


def _level(decisions: Sequence[Decision], first: int, exits: int, slot_of: Any) -> _Level:
    width = max(len(decision.options) for decision in decisions)
    # A decision with too few options repeats its first, which no argmax ever prefers.
    distributions = [
        decision.options[option if option < len(decision.options) else 0]
        for option in range(width)
        for decision in decisions
    ]
    chances = np.array(
        [chance for distribution in distributions for chance in distribution.values()]
    )
    slots, lengths = (
        np.array([slot_of[part] for distribution in distributions for part in distribution]),
        list(map(len, distributions)),
    )
    size = len(distributions), exits + first
    weights: Any
    if size[0] * size[1] <= _LARGEST_DENSE:
        weights = np.zeros(size)
        weights[np.repeat(np.arange(len(distributions)), lengths), slots] = chances
    elif sys.platform == "emscripten":
        weights = _Rows(chances, slots, np.cumsum([0, *lengths[:-1]]))
        return _Level(slice(first, first + len(decisions)), width, weights, None)
    else:
        from scipy.sparse import csr_array

        weights = csr_array((chances, slots, np.cumsum([0, *lengths])), shape=size)
    return _Level(slice(first, first + len(decisions)), width, weights, weights.T)


def _take_picked(options: Floats, picks: Picks, out: Floats) -> None:
    places = picks * np.intp(picks.size) + np.arange(picks.size).reshape(picks.shape)
    options.take(places, out=out, mode="clip")  # The default mode would copy through a buffer.
