"""The figures of a fight that a network reads: declared ones, or those found in a plain `Game`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from math import isfinite, log
from typing import Any, NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats
from tiltyard.compiler.runtime import LARGEST
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import health_of
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import choices_in
from tiltyard.engine.stepping import begin
from tiltyard.rules import Rules
from tiltyard.rules.state import SeatRef, flattened
from tiltyard.rules.state import seat as seat_ref

_KNOTS = (1, 2, 3, 4, 6)
"""A number is also shown as whether it reaches each of these, since rules turn on small ones."""
VITAL, _USEFUL = 1.0, 0.3
"""How much the prior makes of a figure that fells its owner, and of any other resource."""
_USUAL_TOP = 10
GUESS_STEPS = 1000
_FRACTIONS = 100
"""A figure that begins as a float is counted in so many parts, since a row holds whole numbers."""


class Column(NamedTuple):
    name: str
    kind: type | None
    """`int`, `bool`, or None for anything else."""
    tops: Any = _USUAL_TOP
    """The size of a number when it is full, by seat."""
    knots: tuple[int, ...] = _KNOTS
    health: float = 0
    """How much it counts towards the prior."""
    parts: int = 1
    """What 1 counts as in a row."""
    is_place: bool = False
    """Whether it may be where somebody stands: a number that is no resource or condition."""
    harm: int = 0
    """What a point of damage adds to it, if it is the figure that damage is counted in."""


class Columns(ABC):
    """A row has the combatants' `own` figures by seat, the `shared` ones, and the features."""

    own: list[Column]
    shared: list[Column]
    features = 0
    """How many each combatant has."""
    guesses = False
    """Whether the game evaluates its own positions."""
    usual_order: Sequence[int] = ()
    """The seats in the order of their turns, as far as that is known before the fight."""

    @abstractmethod
    def read(self, position: Position) -> list[Any]:
        """Give the values of a position's row, worked out in Python."""


def columns_of(game: AnyGame) -> Columns:
    columns = _Declared(game) if isinstance(game, Rules) else _Found(game)
    if health := health_of(game):
        columns.own = [
            one._replace(harm=health.harm) if one.kind and one.name == health.figure else one
            for one in columns.own
        ]
    return columns


class _Declared(Columns):
    def __init__(self, game: Rules[Any]) -> None:
        self._game, fresh = game, game.at(begin(game, ignore).state)
        self.features = len(fresh.features(fresh.combatants[0]))
        self.own = [_declared(*one, fresh.combatants) for one in game.combatant_figures.items()]
        shared = (_declared(*one, [fresh]) for one in game.figures.items())
        self.shared = [*shared, Column("answers", None)]
        # A system with features is not shown the order, and its copies can be dear.
        self.usual_order = () if self.features else _usual_order(game)

    def read(self, position: Position) -> list[Any]:
        state: Any = position.state
        now = self._game.at(state)
        *row, _ = flattened(now._replay.snapshot() if state.answers else state, len(self.own))
        features = [n for one in now.combatants for n in now.features(one)] if self.features else ()
        return [*row, position.inner if position.is_mid_scene else state.answers, *features]


class _Found(Columns):
    """A plain `Game` declares nothing, so its `status` and its first state stand for that."""

    def __init__(self, game: AnyGame) -> None:
        self._game, self._seats = game, len(game.names)
        state, seats = begin(game, ignore).state, range(self._seats)
        statuses = [game.status(state, seat) for seat in seats]
        self._keys = list(dict.fromkeys(key for status in statuses for key in status))
        parts = {key: one for key, one in self._opened(state).items() if key not in self._keys}
        self._by_seat = [key for key, one in parts.items() if self._is_by_seat(one)]
        self._others = [
            key for key, one in parts.items() if self._is_order(one) or key not in self._by_seat
        ]
        self.guesses = game.evaluate(state, 0) is not None
        firsts = {key: [status.get(key) for status in statuses] for key in self._keys}
        own = [
            _found(*one) for one in (firsts | {key: parts[key] for key in self._by_seat}).items()
        ]
        # The first number that everybody begins with is their health, unless wounds are counted.
        stocks, health = [at for at, one in enumerate(own) if one.health], health_of(game)
        for at in stocks[0 if health and health.harm > 0 else 1 :]:
            own[at] = own[at]._replace(health=_USEFUL)
        own += [
            Column("out", bool),
            Column("choosing", bool),
            Column("guess", int, GUESS_STEPS, ()),
        ]
        shared = [*(_found(key, [parts[key]]) for key in self._others), Column("scene", None)]
        self._units = [one.parts for one in own for _ in seats] + [one.parts for one in shared]
        self.own, self.shared = own, shared

    def _is_by_seat(self, value: Any) -> bool:
        return type(value) is tuple and len(value) == self._seats

    def _is_order(self, value: Any) -> bool:
        """Whether a value is each seat's number once, and so most likely the order of turns."""
        is_numbers = self._is_by_seat(value) and all(type(one) is int for one in value)
        return is_numbers and self._seats > 2 and sorted(value) == [*range(self._seats)]

    def _from_chooser(self, order: Any, choosing: list[int]) -> tuple[SeatRef, ...]:
        place = order.index(choosing[0]) if choosing else 0
        return tuple(map(seat_ref, order[place:] + order[:place]))

    def _opened(self, state: Hashable) -> dict[str, Any]:
        """A state's fields, and those of the records within it, even if each seat has its own.

        A record is also kept whole, since it may have another shape later in the fight.
        """
        found = fields_of(state)
        for key, one in list(found.items()):
            if _is_record(one):
                found |= {f"{key}.{part}": its for part, its in self._opened(one).items()}
            elif self._is_by_seat(one) and all(map(_is_record, one)):
                each = list(map(self._opened, one))
                found |= {f"{key}.{part}": tuple(its.get(part) for its in each) for part in each[0]}
        return found

    def read(self, position: Position) -> list[Any]:
        game, seats, state = self._game, range(self._seats), position.state
        statuses, parts = [game.status(state, seat) for seat in seats], self._opened(state)
        row = [status.get(key) for key in self._keys for status in statuses]
        for key in self._by_seat:
            row += parts[key] if self._is_by_seat(parts.get(key)) else [None] * self._seats
        choosing = [choice.seat for choice in choices_in(position.question)]
        row += [game.is_out(state, seat) for seat in seats]
        row += [seat in choosing for seat in seats]
        guesses = [self._guess(state, side) for side in range(len(game.sides))]
        row += [guesses[side] for side in game.side_of]
        for one in map(parts.get, self._others):
            row.append(self._from_chooser(one, choosing) if self._is_order(one) else one)
        row.append(position.inner)
        return [
            one if isinstance(one, int) and units == 1 else _plain(one, units)
            for one, units in zip(row, self._units, strict=True)
        ]

    def _guess(self, state: Hashable, side: int) -> int:
        guess = self._game.evaluate(state, side) if self.guesses else None
        return 0 if guess is None else round(GUESS_STEPS * log(max(guess, 1e-4)))


def _usual_order(game: Rules[Any]) -> Sequence[int]:
    # An order that is rolled for, or that rests on what is still to happen, cannot be had yet.
    with suppress(Exception):
        return [one.seat for one in game.fresh_copy().turn_order()]
    return range(len(game.names))


def _declared(name: str, declared: Any, owners: Sequence[Any]) -> Column:
    if not declared.is_number:
        return Column(name, None)
    limits = [one.limits[name].most if name in one.limits else None for one in owners]
    whole = declared.is_resource
    tops = [max(top, 1) if top and (whole or top < 30) else _USUAL_TOP for top in limits]
    most = declared.most if isinstance(declared.most, int) else _USUAL_TOP
    knots = tuple(knot for knot in _KNOTS if knot <= most)
    health = VITAL if declared.vital else _USEFUL * whole
    kind = type(declared.start)
    is_place = kind is int and not whole and declared.shown != "badge"
    return Column(name, kind, _by_seat(tops), knots, health, is_place=is_place)


def _by_seat(values: Sequence[float]) -> Floats:
    return np.array(values, np.float32)[:, None]


def _found(name: str, firsts: Any) -> Column:
    """Judge a figure of a plain `Game` by its first values."""
    if all(type(one) is bool for one in firsts):
        return Column(name, bool)
    if not all(isinstance(one, int | float) and abs(one) < LARGEST for one in firsts):
        return Column(name, None)
    health = VITAL * (min(firsts) >= 1)
    if any(type(one) is float for one in firsts):
        tops = _FRACTIONS * _by_seat([max(one, 1) for one in firsts])
        return Column(name, int, tops, tuple(_FRACTIONS * n for n in _KNOTS), health, _FRACTIONS)
    tops = _by_seat([one if one >= 1 else _USUAL_TOP for one in firsts])
    return Column(name, int, tops, health=health)


def _is_record(value: Any) -> bool:
    return hasattr(value, "_asdict") or hasattr(value, "__dataclass_fields__")


def fields_of(state: Any) -> dict[str, Any]:
    if is_dataclass(state):
        return {one.name: getattr(state, one.name) for one in fields(state)}
    if type(state) is tuple:
        return {"state": state} | {f"state.{place}": one for place, one in enumerate(state)}
    return state._asdict() if hasattr(state, "_asdict") else {"state": state}


def _plain(value: Any, parts: int = 1) -> Hashable:
    """Make a value hashable, and a number a whole count of `parts`."""
    if isinstance(value, float) or type(value) is int:
        return round(value * parts) if type(value) is int or isfinite(value) else str(value)
    try:
        hash(value)
    except TypeError:
        if isinstance(value, set):
            return frozenset(value)
        if is_dataclass(value):
            value = fields_of(value)
        return tuple(map(_plain, value.values() if isinstance(value, dict) else value))
    hashable: Hashable = value
    return hashable
