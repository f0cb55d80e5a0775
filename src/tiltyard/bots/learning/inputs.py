"""What a network is shown of a fight: its figures as numbers, combatant by combatant."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from math import isfinite, log
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.compiler.memo import Memo
from tiltyard.compiler.runtime import ADDRESS, LARGEST
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import group_name
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import choices_in
from tiltyard.engine.stepping import begin
from tiltyard.rules import Rules
from tiltyard.rules.state import SeatRef, flattened
from tiltyard.rules.state import seat as seat_ref

_KNOTS = (1, 2, 3, 4, 6)
"""A number is also shown as whether it reaches each of these, since rules turn on small ones."""
_OWN_SYMBOLS, _SHARED_SYMBOLS, _NAMES = 4, 16, 16
"""Whatever is not a number is shown as a point, picked by its text, in so many dimensions."""
_VITAL, _USEFUL = 1.0, 0.3
"""How much the prior makes of a figure that fells its owner, and of any other resource."""
_MOST_PARTS = 24
_USUAL_TOP, _FARTHEST = 10, 1000
_GUESS_STEPS = 1000
_FRACTIONS = 100
"""A figure that begins as a float is counted in so many parts, since a row holds whole numbers."""


class Inputs(NamedTuple):
    """The last axis of each array goes by fight."""

    own: Floats
    """By input and seat."""
    shared: Floats
    prior: Floats
    """By side, the logarithm of its strength. A network that has learned nothing goes by this."""

    def picked(self, places: Ints | slice) -> "Inputs":
        return Inputs(*(one[..., places] for one in self))


class Words:
    """A whole number for each value: itself if it is one. `reading` gives machine code's values."""

    def __init__(self, reading: Callable[[int], Any] | None = None) -> None:
        self._values: list[Any] = []
        self._words: dict[Hashable, int] = {}
        self.value = cache(reading or self._value)
        self.shown: dict[str, Memo] = {}
        """By figure, the inputs for each word that it has been."""

    @property
    def count_shown(self) -> int:
        return sum(map(len, self.shown.values()))

    def word(self, value: Any) -> int:
        if isinstance(value, int) and -LARGEST <= value < LARGEST:
            return value
        if (word := self._words.get(value)) is None:
            word = self._words[value] = ADDRESS + len(self._values)
            self._values.append(value)
        return word

    def _value(self, word: int) -> Any:
        return word if word < ADDRESS else self._values[word - ADDRESS]


class _Column(NamedTuple):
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


class Layout:
    """How one fight's figures become inputs.

    A row of words has each of a combatant's figures by seat, the game's own, and then the features.
    """

    def __init__(self, game: AnyGame) -> None:
        self._game, self._seats = game, len(game.names)
        self.features, self._guesses = 0, False
        self._own, self._shared = self._declared(game) if isinstance(game, Rules) else self._found()
        self._out = [one.name for one in self._own].index("out")
        sides = np.arange(len(game.sides))[:, None]
        self.members = (np.array(game.side_of) == sides).astype(np.float32)
        """By side and seat, 1 where the seat is on the side."""
        self.pooling = self.members / np.sqrt(self.members.sum(axis=1).max())
        self.is_each_alone = tuple(game.side_of) == tuple(range(self._seats))
        self.names = np.array([_name(name) for name in game.names], np.float32).T
        self._unshown = set(game.summed_up if isinstance(game, Rules) else ())
        if self._unshown:
            self.names, self._unshown = self.names[-1:], {*self._unshown, "answers"}

    def _declared(self, game: Rules[Any]) -> tuple[list[_Column], list[_Column]]:
        def column(name: str, declared: Any, owners: list[Any]) -> _Column:
            if not declared.is_number:
                return _Column(name, None)
            limits = [one.limits[name].most if name in one.limits else None for one in owners]
            whole = declared.is_resource
            tops = [max(top, 1) if top and (whole or top < 30) else _USUAL_TOP for top in limits]
            most = declared.most if isinstance(declared.most, int) else _USUAL_TOP
            knots = tuple(knot for knot in _KNOTS if knot <= most)
            health = _VITAL if declared.vital else _USEFUL * whole
            kind = type(declared.start)
            is_place = kind is int and not whole and declared.shown != "badge"
            return _Column(name, kind, _by_seat(tops), knots, health, is_place=is_place)

        fresh = game.at(begin(game, ignore).state)
        self.features = len(fresh.features(fresh.combatants[0]))
        own = [column(*one, list(fresh.combatants)) for one in game.combatant_figures.items()]
        shared = [column(*one, [fresh]) for one in game.figures.items()]
        return own, [*shared, _Column("answers", None)]

    def _found(self) -> tuple[list[_Column], list[_Column]]:
        """A plain `Game` declares nothing, so its `status` and its first state stand for that."""
        game, seats = self._game, range(self._seats)
        state = begin(game, ignore).state
        statuses = [game.status(state, seat) for seat in seats]
        self._keys = list(dict.fromkeys(key for status in statuses for key in status))
        parts = {key: one for key, one in self._opened(state).items() if key not in self._keys}
        self._by_seat = [key for key, one in parts.items() if self._is_by_seat(one)]
        self._others = [
            key for key, one in parts.items() if self._is_order(one) or key not in self._by_seat
        ]
        self._guesses = game.evaluate(state, 0) is not None
        firsts = {key: [status.get(key) for status in statuses] for key in self._keys}
        own = [
            _found(*one) for one in (firsts | {key: parts[key] for key in self._by_seat}).items()
        ]
        # The first number that everybody begins with is most likely their health.
        stocks = [at for at, one in enumerate(own) if one.health]
        for at in stocks[1:]:
            own[at] = own[at]._replace(health=_USEFUL)
        own += [
            _Column("out", bool),
            _Column("choosing", bool),
            _Column("guess", int, _GUESS_STEPS, ()),
        ]
        shared = [*(_found(key, [parts[key]]) for key in self._others), _Column("scene", None)]
        self._units = [one.parts for one in own for _ in seats] + [one.parts for one in shared]
        return own, shared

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
        found = _fields(state)
        for key, one in list(found.items()):
            if _is_record(one):
                found |= {f"{key}.{part}": its for part, its in self._opened(one).items()}
            elif self._is_by_seat(one) and all(map(_is_record, one)):
                each = list(map(self._opened, one))
                found |= {f"{key}.{part}": tuple(its.get(part) for its in each) for part in each[0]}
        return found

    def read(self, position: Position) -> list[Any]:
        """The values of a position's row, worked out in Python."""
        game, seats, state = self._game, range(self._seats), position.state
        if isinstance(game, Rules):
            now = game.at(state)
            figures: Any = now._replay.snapshot() if state.answers else state  # type: ignore[attr-defined]
            *row, _ = flattened(figures, len(self._own))
            features = (
                [n for one in now.combatants for n in now.features(one)] if self.features else ()
            )
            is_within = position.scene and position.inner != position.scene.start
            return [*row, position.inner if is_within else state.answers, *features]  # type: ignore[attr-defined]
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
        guess = self._game.evaluate(state, side) if self._guesses else None
        return 0 if guess is None else round(_GUESS_STEPS * log(max(guess, 1e-4)))

    def inputs(
        self, rows: Ints, choosing: Ints, words: Words, features: Ints | None = None
    ) -> Inputs:
        """`choosing` is the side that has to choose in each fight.

        Rows that lack their `features` come with them apart, by feature, seat and fight.
        """
        seats, size, columns = self._seats, len(rows), np.ascontiguousarray(rows.T)
        by_seat = columns[: len(self._own) * seats].reshape(-1, seats, size)
        rest = columns[len(self._own) * seats :]
        own: list[Any] = [np.array(self._game.side_of)[:, None] == choosing]
        shared: list[Any] = []
        for column, values in zip(self._own, by_seat, strict=True):
            if column.name in self._unshown:
                continue
            if column.kind:
                own += _numbers(column, values)
            else:
                own += list(self._symbols(column.name, values, words, self._own_symbol))
            # A system with features of its own knows better how its combatants stand.
            if not self.features:
                own += self._comparisons(column, values, by_seat[self._out])
        points = []
        for column, values in zip(self._shared, rest, strict=False):
            if column.name in self._unshown:
                continue
            if column.kind:
                shared += [one.ravel() for one in _numbers(column, values[None])]
            else:
                shown = self._symbols(column.name, values, words, self._shared_symbol)
                points.append(shown[:_SHARED_SYMBOLS])
                if column.name not in ("answers", "scene"):
                    own += list(shown[_SHARED_SYMBOLS:].reshape(2, seats, size))
        if features is None:
            features = rest[len(self._shared) :].reshape(seats, self.features, size).swapaxes(0, 1)
        # The features come first, so that what a variant adds moves none of a network's inputs.
        each = np.empty((self.features + len(own), seats, size), np.float32)
        each[: self.features], each[self.features :] = features, own
        each[: self.features] *= 0.2
        shared += list(np.sum(points, axis=0)) if points else []
        return Inputs(each, np.array(shared, np.float32).reshape(-1, size), self._prior(by_seat))

    def _comparisons(self, column: _Column, values: Ints, out: Ints) -> list[Any]:
        """Give what one combatant's own figures could not show."""
        if column.is_place:
            return _numbers(_Column("gap", int), self._gaps(values, out))
        return [self._is_weakest(values)] if column.health == _VITAL else []

    def _is_weakest(self, values: Ints) -> Any:
        """Whom everybody is likely to attack."""
        left = np.where(values > 0, values, ADDRESS)
        least = np.array([left[side > 0].min(axis=0) for side in self.members])
        return (values == least[list(self._game.side_of)]) * np.float32(2)

    def _gaps(self, values: Ints, out: Ints) -> Ints:
        """How far each is from the nearest foe."""
        gaps = np.empty_like(values)
        for ours in self.members > 0:
            theirs = np.where(out[~ours] & 1, -LARGEST, values[~ours])
            gaps[ours] = abs(values[ours, None] - theirs).min(axis=1, initial=_FARTHEST)
        return gaps

    def _prior(self, by_seat: Ints) -> Floats:
        values = {one.name: its for one, its in zip(self._own, by_seat, strict=True)}
        if self._guesses:
            total = self.members @ values["guess"].astype(np.float32)
            return np.asarray(total / self.members.sum(axis=1, keepdims=True) / _GUESS_STEPS)
        stands = values["out"] & 1 == 0
        health = np.full(by_seat.shape[1:], 1e-3, np.float32)
        for column, its in zip(self._own, by_seat, strict=True):
            if column.health:
                health += column.health * _number(its).clip(0) / column.tops
            if column.health == _VITAL:
                stands &= its > 0
        health /= sum(column.health for column in self._own) + 1e-3
        # A root makes each point the dearer the fewer are left, so it pays to finish one foe first.
        strength = (0.2 + 0.8 * np.sqrt(health)) * stands
        mean = self.members @ strength / self.members.sum(axis=1, keepdims=True)
        return np.asarray(4 * np.log(mean + np.float32(0.01)))

    def _symbols(
        self, name: str, values: Ints, words: Words, show: Callable[[str, Any], Floats]
    ) -> Floats:
        if name not in words.shown:
            width = len(show(name, None))
            words.shown[name] = Memo(lambda word: show(name, words.value(word)), np.float32, width)
        return words.shown[name](values)

    def _own_symbol(self, name: str, value: Any) -> Floats:
        parts = list(_parts(name, value))[:_MOST_PARTS]
        return sum((_point(one, _OWN_SYMBOLS) for one in parts), np.zeros(_OWN_SYMBOLS, np.float32))

    def _shared_symbol(self, name: str, value: Any) -> Floats:
        """A point, then whether it names each seat, and how early."""
        shown = np.zeros(_SHARED_SYMBOLS + 2 * self._seats, np.float32)
        named = 0
        for part in _parts(name, value):
            if type(part[1]) is SeatRef:
                place, named = _SHARED_SYMBOLS + part[1].number, named + 1
                shown[place], shown[place + self._seats] = 1, 2 / (1 + named)
            else:
                shown[:_SHARED_SYMBOLS] += _point(part, _SHARED_SYMBOLS)
        return shown


def _by_seat(values: Sequence[float]) -> Floats:
    return np.array(values, np.float32)[:, None]


def _found(name: str, firsts: Any) -> _Column:
    """Judge a figure of a plain `Game` by its first values."""
    if all(type(one) is bool for one in firsts):
        return _Column(name, bool)
    if not all(isinstance(one, int | float) and abs(one) < LARGEST for one in firsts):
        return _Column(name, None)
    health = _VITAL * (min(firsts) >= 1)
    if any(type(one) is float for one in firsts):
        tops = _FRACTIONS * _by_seat([max(one, 1) for one in firsts])
        return _Column(name, int, tops, tuple(_FRACTIONS * n for n in _KNOTS), health, _FRACTIONS)
    tops = _by_seat([one if one >= 1 else _USUAL_TOP for one in firsts])
    return _Column(name, int, tops, health=health)


def _is_record(value: Any) -> bool:
    return hasattr(value, "_asdict") or hasattr(value, "__dataclass_fields__")


def _fields(state: Any) -> dict[str, Any]:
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
            value = _fields(value)
        return tuple(map(_plain, value.values() if isinstance(value, dict) else value))
    hashable: Hashable = value
    return hashable


def _parts(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each simple value within a value, with the way to it."""
    if isinstance(value, tuple) or is_dataclass(value):
        for place, one in enumerate(value if isinstance(value, tuple) else _fields(value).values()):
            yield from [(path, one)] if type(one) is SeatRef else _parts(f"{path}.{place}", one)
    elif isinstance(value, frozenset):
        yield from ((path, one) for one in sorted(map(str, value)))
    elif value is not None and value != "":
        yield path, int(value) if isinstance(value, bool) else value


@lru_cache(maxsize=50_000)
def _point(part: Hashable, dimensions: int) -> Floats:
    rng = np.random.default_rng(crc32(repr(part).encode()))
    return rng.normal(0, 1.5 / dimensions**0.5, dimensions).astype(np.float32)


def _name(name: str) -> list[float]:
    """Goblin 2 lies near Goblin 1. The last input is the same for all, and so gives the bias."""
    return [*(_point(group_name(name), _NAMES) + _point(name, _NAMES) / 2), 1]


def _number(words: Ints) -> Floats:
    return np.where(words < ADDRESS, words, 0).astype(np.float32)


def _numbers(column: _Column, words: Ints) -> list[Any]:
    if column.kind is bool:
        return [words & 1]  # Machine code's False is even too.
    number = _number(words)
    size = np.copysign(np.log1p(abs(number)), number) / 2
    return [(number / column.tops).clip(-4, 4), size, *(number >= knot for knot in column.knots)]
