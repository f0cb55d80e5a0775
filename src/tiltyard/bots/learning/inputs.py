"""What a network is shown of a fight: its figures as numbers, combatant by combatant."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import is_dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints, Mask
from tiltyard.bots.learning.columns import GUESS_STEPS, VITAL, Column, columns_of, fields_of
from tiltyard.compiler.memo import Memo
from tiltyard.compiler.runtime import ADDRESS, LARGEST
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import group_name
from tiltyard.rules import Rules
from tiltyard.rules.state import SeatRef
from tiltyard.rules.state import seat as seat_ref

_OWN_SYMBOLS, _SHARED_SYMBOLS, _NAMES = 4, 16, 16
"""Whatever is not a number is shown as a point, picked by its text, in so many dimensions."""
_MOST_PARTS = 24
_FARTHEST = 1000
_WOUNDS = 3
_FOES_FIRST = (1, 2, 3)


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


class Layout:
    """How one fight's rows of words become inputs."""

    def __init__(self, game: AnyGame) -> None:
        self._game, self._seats = game, len(game.names)
        self.columns = columns = columns_of(game)
        self._own, self._shared, self.features = columns.own, columns.shared, columns.features
        self._out = [one.name for one in self._own].index("out")
        harms = np.repeat([one.harm or -(one.health == VITAL) for one in self._own], self._seats)
        self._vital, self._harms = np.flatnonzero(harms), harms[harms != 0].astype(np.int32)
        sides = np.arange(len(game.sides))[:, None]
        self.members = (np.array(game.side_of) == sides).astype(np.float32)
        """By side and seat, 1 where the seat is on the side."""
        self.pooling = self.members / np.sqrt(self.members.sum(axis=1).max())
        self.is_each_alone = tuple(game.side_of) == tuple(range(self._seats))
        self.names = np.array([_name(name) for name in game.names], np.float32).T
        usual = self._shared_symbol("", tuple(map(seat_ref, columns.usual_order)))
        self._usually_early = usual[-self._seats :, None]
        self._unshown = set(game.summed_up if isinstance(game, Rules) else ())
        if self._unshown:
            self.names, self._unshown = self.names[-1:], {*self._unshown, "answers"}

    def inputs(
        self, rows: Ints, choosing: Ints, words: Words, features: Ints | None = None
    ) -> Inputs:
        """`choosing` is the side that has to choose in each fight.

        Rows that lack their `features` come with them apart, by feature, seat and fight.
        """
        seats, size, columns = self._seats, len(rows), np.ascontiguousarray(rows.T)
        by_seat = columns[: len(self._own) * seats].reshape(-1, seats, size)
        rest = columns[len(self._own) * seats :]
        shared, named = self._of_the_game(rest, words)
        own: list[Any] = [np.array(self._game.side_of)[:, None] == choosing]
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
        own += [one for both in named.values() for one in both]
        if not self.features:
            own += self._foes_first(named, by_seat[self._out] & 1 == 1)
        if features is None:
            features = rest[len(self._shared) :].reshape(seats, self.features, size).swapaxes(0, 1)
        # The features come first, so that what a variant adds moves none of a network's inputs.
        each = np.empty((self.features + len(own), seats, size), np.float32)
        each[: self.features], each[self.features :] = features, own
        each[: self.features] *= 0.2
        return Inputs(each, np.array(shared, np.float32).reshape(-1, size), self._prior(by_seat))

    def damage(self, rows: Ints) -> Ints:
        """Give the figures that a blow may change in each row, turned so that it raises them."""
        return np.asarray(rows[:, self._vital] * self._harms)

    def _of_the_game(self, figures: Ints, words: Words) -> tuple[list[Any], dict[str, Floats]]:
        """Give the shared inputs, and by figure, whether it names each seat and how early."""
        shared, points, named = [], [], {}
        for column, values in zip(self._shared, figures, strict=False):
            if column.name in self._unshown:
                continue
            if column.kind:
                shared += [one.ravel() for one in _numbers(column, values[None])]
                continue
            shown = self._symbols(column.name, values, words, self._shared_symbol)
            points.append(shown[:_SHARED_SYMBOLS])
            if column.name not in ("answers", "scene"):
                named[column.name] = shown[_SHARED_SYMBOLS:].reshape(2, self._seats, -1)
        return shared + (list(np.sum(points, axis=0)) if points else []), named

    def _comparisons(self, column: Column, values: Ints, out: Ints) -> list[Any]:
        """Give what one combatant's own figures could not show."""
        if column.is_place:
            return _numbers(Column("gap", int), self._gaps(values, out))
        return [self._is_weakest(values)] if column.health == VITAL else []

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

    def _foes_first(self, named: dict[str, Floats], out: Mask) -> list[Any]:
        """How many foes will act before each does, which says who can be felled before their turn.

        The next round's order is that of a figure which names everybody, or else the usual one.
        A plain `Game`'s such figure is read from whoever is choosing.
        """
        early = self._usually_early
        for name, (is_named, its) in named.items():
            if name not in Rules.figures:
                early = np.where(np.logical_or(is_named, out).all(axis=0), its, early)
        if named.keys() >= {"acting", "waiting"}:
            is_waiting, its = named["waiting"]
            early = np.where(is_waiting, 1 + its, early) + 3 * named["acting"][0]
        early, foes = early * ~out, np.empty(out.shape, np.uint16)
        for ours in self.members > 0:
            foes[ours] = (early[ours, None] < early[~ours]).sum(axis=1, dtype=np.uint16)
        foes *= ~out
        return [foes * np.float32(4 / self._seats), *(foes >= count for count in _FOES_FIRST)]

    def _prior(self, by_seat: Ints) -> Floats:
        values = {one.name: its for one, its in zip(self._own, by_seat, strict=True)}
        if self.columns.guesses:
            total = self.members @ values["guess"].astype(np.float32)
            return np.asarray(total / self.members.sum(axis=1, keepdims=True) / GUESS_STEPS)
        stands = values["out"] & 1 == 0
        health = np.full(by_seat.shape[1:], 1e-3, np.float32)
        for column, its in zip(self._own, by_seat, strict=True):
            if column.harm > 0:
                # Wounds have no known limit.
                health += VITAL / (1 + _WOUNDS * _number(its).clip(0) / column.tops)
            elif column.health:
                health += column.health * _number(its).clip(0) / column.tops
            if column.health == VITAL:
                stands &= its > 0
        health /= sum(VITAL if one.harm > 0 else one.health for one in self._own) + 1e-3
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


def _parts(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each simple value within a value, with the way to it."""
    if isinstance(value, tuple) or is_dataclass(value):
        for place, one in enumerate(
            value if isinstance(value, tuple) else fields_of(value).values()
        ):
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


def _numbers(column: Column, words: Ints) -> list[Any]:
    if column.kind is bool:
        return [words & 1]  # Machine code's False is even too.
    number = _number(words)
    size = np.copysign(np.log1p(abs(number)), number) / 2
    return [(number / column.tops).clip(-4, 4), size, *(number >= knot for knot in column.knots)]
