"""The inside of a node: a small network of decisions and dice that leads to its exits.

A roll has no decision, a choice has one, and a scene has hundreds. Nodes of one shape differ only
in where their exits lead, so every operation here works on many at once, one in each column.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Picks = NDArray[np.int16]
"""The option taken, by decision and node."""
Mask = NDArray[np.bool_]

Mix = Mapping[int, float]
"""The chance of reaching each slot next. A shape's slots are its exits, then its decisions."""

_LARGEST_DENSE = 2000


class Decision(NamedTuple):
    side: int
    options: Sequence[Mix]
    height: int = 1
    """Greater than that of every decision that can follow it."""


class Aim(NamedTuple):
    """What the deciders want from a sweep."""

    signs: Floats
    """By side: 1 for the highest value, -1 for the lowest, 0 to keep the present pick."""
    tolerance: float = 0.0
    """The gain, as a share of the value's size or of 1, below which a pick stands."""


class Swept(NamedTuple):
    slots: Floats
    """Each slot's value, by node."""
    picks: Picks
    options: Floats
    """Each option's value, by decision, option and node."""


class _Level(NamedTuple):
    decisions: slice
    weights: Any
    """A row for each option of these decisions, and a column for each earlier slot."""
    transposed: Any


class Shape:
    def __init__(self, exits: int, decisions: Sequence[Decision], entry: Mix) -> None:
        """`decisions` come in order of height."""
        self.exits, self.decisions = exits, len(decisions)
        self.sides = np.array([decision.side for decision in decisions], dtype=np.intp)
        self.width = max((len(decision.options) for decision in decisions), default=1)
        self.entry = np.zeros(exits + len(decisions))
        self.entry[list(entry)] = list(entry.values())
        self.levels: list[_Level] = []
        first = 0
        for _, peers in groupby(decisions, key=lambda decision: decision.height):
            level = list(peers)
            weights = self._weights(level, exits + first)
            self.levels.append(_Level(slice(first, first + len(level)), weights, weights.T))
            first += len(level)

    @classmethod
    def of_chances(cls, chances: Sequence[float]) -> "Shape":
        return cls(len(chances), (), dict(enumerate(chances)))

    @classmethod
    def of_choice(cls, side: int, actions: int) -> "Shape":
        return cls(
            actions, [Decision(side, [{exit: 1.0} for exit in range(actions)])], {actions: 1}
        )

    def sweep(
        self, exit_values: Floats, picks: Picks, aim: Aim | None = None, allowed: Mask | None = None
    ) -> Swept:
        """Carry values back from the exits, changing picks on the way to suit `aim`."""
        nodes = exit_values.shape[1]
        slots = np.empty((len(self.entry), nodes))
        slots[: self.exits] = exit_values
        options = np.empty((self.decisions, self.width, nodes))
        picks = picks.copy()
        for rows, weights, _ in self.levels:
            known = self.exits + rows.start
            values = options[rows] = (weights @ slots[:known]).reshape(-1, self.width, nodes)
            held = picked(values, picks[rows])
            if aim is not None and (signs := aim.signs[self.sides[rows]]).any():
                gains = (values - held[:, None]) * signs[:, None, None]
                if allowed is not None:
                    gains *= allowed[rows]
                better = gains.max(axis=1) > aim.tolerance * np.maximum(abs(held), 1)
                if better.any():
                    picks[rows][better] = gains.argmax(axis=1)[better]
                    held = picked(values, picks[rows])
            slots[known : self.exits + rows.stop] = held
        return Swept(slots, picks, options)

    def exit_chances(self, picks: Picks) -> Floats:
        """The chance of leaving by each exit, by node."""
        nodes = picks.shape[1]
        flow = np.repeat(self.entry[:, None], nodes, axis=1)
        for rows, _, transposed in reversed(self.levels):
            known = self.exits + rows.start
            taken = picks[rows, None] == np.arange(self.width)[:, None]
            arriving = flow[known : self.exits + rows.stop, None]
            flow[:known] += transposed @ (taken * arriving).reshape(-1, nodes)
        return flow[: self.exits]

    def _weights(self, level: Sequence[Decision], slots: int) -> Any:
        # A decision with too few options repeats its first, which no argmax ever prefers.
        mixes = [
            decision.options[option if option < len(decision.options) else 0]
            for decision in level
            for option in range(self.width)
        ]
        weights = csr_array(
            (
                np.array([chance for mix in mixes for chance in mix.values()]),
                np.array([slot for mix in mixes for slot in mix]),
                np.cumsum([0, *map(len, mixes)]),
            ),
            shape=(len(mixes), slots),
        )
        return weights.toarray() if len(mixes) * slots <= _LARGEST_DENSE else weights


def picked(options: Floats, picks: Picks) -> Floats:
    """The value of each picked option."""
    decisions, _, nodes = options.shape
    return options[np.arange(decisions)[:, None], picks, np.arange(nodes)]
