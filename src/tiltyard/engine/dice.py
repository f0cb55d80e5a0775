"""Dice, and what a rule reads off them."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from hashlib import blake2b
from math import comb, factorial, prod
from random import Random
from typing import Any

from tiltyard.engine.errors import IllegalRollError, InputError

MAX_DICE = 10_000
MAX_SIDES = 1_000
MAX_HANDFULS = 200_000
"""The distinct throws, or the totals of a plain sum, that are listed to find their chances."""

Ways = Iterable[tuple[Hashable, int]]
"""Each reading, and how many ordered throws give it."""


class Dice:
    """Some like dice, and the one thing that a rule reads off them.

    `read` takes the faces in rising order. A solver branches once for each distinct reading, so
    read no more than the rule needs, and make a `Dice` once: it remembers its distribution.

    A roll of no dice is certain, and nobody is asked for it. Its sum, its highest face and its
    successes are all 0, and any other `read` is given an empty tuple.
    """

    def __init__(
        self, count: int, sides: int = 6, read: Callable[[tuple[int, ...]], Hashable] = sum
    ) -> None:
        if count < 0:
            raise InputError(
                f"{count} is not a number of dice. For a pool that can run out, use max(count, 0)."
            )
        if sides < 1:
            raise InputError(f"a die needs at least one side, not {sides}.")
        if count > MAX_DICE or sides > MAX_SIDES:
            raise InputError(
                f"{count}d{sides} is beyond the limit of {MAX_DICE:,} dice of {MAX_SIDES:,} sides."
            )
        self.count, self.sides, self._read = count, sides, read

    @staticmethod
    @cache
    def highest(count: int, sides: int = 6) -> "Dice":
        """Read as the highest face."""
        return _Highest(count, sides, max)

    @staticmethod
    @cache
    def successes(count: int, sides: int, faces: range) -> "Dice":
        """Read as the number of dice that show one of `faces`."""
        return _Successes(count, sides, faces)

    def __str__(self) -> str:
        return f"{self.count}d{self.sides}"

    def next_die(self, faces: Sequence[int]) -> int:
        """The sides of the die to roll after these faces, or 0 once the throw is complete."""
        return self.sides if len(faces) < self.count else 0

    def throw(self, roll_die: Callable[[int], int]) -> tuple[int, ...]:
        """The faces of a whole throw. `roll_die` is given each die's sides."""
        faces: list[int] = []
        while sides := self.next_die(faces):
            faces.append(roll_die(sides))
        return tuple(faces)

    @property
    def wanted(self) -> str:
        """The faces that a throw needs, in words."""
        faces = "one face" if self.count == 1 else f"{self.count} faces, one for each die"
        return faces + self.remark

    @property
    def remark(self) -> str:
        """What else somebody who types the faces must know, as a clause after a comma."""
        return ""

    def read(self, faces: Sequence[int]) -> Hashable:
        if not faces and self._read in (max, min):
            return 0
        return self._read(tuple(sorted(faces)))

    def sample(self, rng: Random) -> Hashable:
        """The reading of one throw, for fights whose faces nobody sees."""
        return self.read([1 + int(rng.random() * self.sides) for _ in range(self.count)])

    def check(self, faces: Sequence[int]) -> None:
        for place, face in enumerate(faces):
            if not (sides := self.next_die(faces[:place])):
                break
            check_face(face, sides)
        if self.next_die(faces) or (faces and not self.next_die(faces[:-1])):
            raise IllegalRollError(f"{self} needs {self.wanted}, not {len(faces)}.")

    @cached_property
    def outcomes(self) -> tuple[tuple[Hashable, Fraction], ...]:
        """Every possible reading, with its exact chance."""
        total = self._throws()
        return tuple((reading, Fraction(n, total)) for reading, n in self._ways() if n)

    @cached_property
    def chances(self) -> tuple[tuple[Hashable, float], ...]:
        """Every possible reading, with its chance as a float, which is quicker to work with."""
        total = self._throws()
        return tuple((reading, n / total) for reading, n in self._ways() if n)

    @cached_property
    def bare(self) -> "Dice":
        """The same dice, read as all that any rule could make of them."""
        return Dice(self.count, self.sides, tuple)

    def read_bare(self, reading: Any) -> Hashable:
        """Give the reading of a throw that the `bare` dice read as this."""
        return self.read(reading)

    def _throws(self) -> int:
        """How many equally likely throws there are."""
        return int(self.sides**self.count)

    def _ways(self) -> Ways:
        count, sides, faces = self.count, self.sides, range(1, self.sides + 1)
        if not count:
            return [(self.read(()), 1)]
        if self._read is max:
            return [(face, face**count - (face - 1) ** count) for face in faces]
        if self._read is min:
            return [(f, (sides - f + 1) ** count - (sides - f) ** count) for f in faces]
        if self._read is not sum:
            return self._ways_of_every_handful()
        if count * (sides - 1) >= MAX_HANDFULS:
            raise InputError(f"{self} has more than the limit of {MAX_HANDFULS:,} totals.")
        return enumerate(_ways_of_totals(count, sides), start=count)

    def _ways_of_every_handful(self) -> Ways:
        if comb(self.count + self.sides - 1, self.count) > MAX_HANDFULS:
            raise InputError(
                f"{self} can fall in more than the limit of {MAX_HANDFULS:,} ways, and a `read` of "
                "your own must be tried on each. Roll fewer at a time, or use the plain sum, "
                "Dice.highest or Dice.successes."
            )
        ways, orders = Counter[Hashable](), factorial(self.count)
        for faces in itertools.combinations_with_replacement(range(1, self.sides + 1), self.count):
            ways[self.read(faces)] += orders // prod(map(factorial, map(faces.count, set(faces))))
        return ways.items()


class _Highest(Dice):
    def sample(self, rng: Random) -> int:
        highest = 0.0
        for _ in range(self.count):
            if (draw := rng.random()) > highest:
                highest = draw
        return 1 + int(highest * self.sides) if self.count else 0


class _Successes(Dice):
    def __init__(self, count: int, sides: int, faces: range) -> None:
        super().__init__(count, sides, self._score)
        self._scores = [int(face in faces) for face in range(1, sides + 1)]

    def sample(self, rng: Random) -> int:
        successes = 0
        for _ in range(self.count):
            successes += self._scores[int(rng.random() * self.sides)]
        return successes

    def _score(self, faces: tuple[int, ...]) -> int:
        return sum(self._scores[face - 1] for face in faces)

    def _ways(self) -> Iterator[tuple[int, int]]:
        hits = sum(self._scores)
        misses = self.sides - hits
        if not misses:
            yield self.count, hits**self.count
            return
        ways = misses**self.count
        for successes in range(self.count + 1):
            yield successes, ways
            ways = ways * (self.count - successes) * hits // ((successes + 1) * misses)


def _ways_of_totals(count: int, sides: int) -> Iterator[int]:
    """How many ordered throws give each total, from the least up.

    These are the coefficients of P = ((1 - x^sides) / (1 - x))^count. The derivative of log P
    gives each from three earlier ones, where adding one die at a time would take minutes.
    """
    latest = deque([0] * sides + [1], maxlen=sides + 1)
    yield 1
    for above in range(1, count * (sides - 1) + 1):
        ways = (
            (above - 1 + count) * latest[-1]
            + (above - sides - count * sides) * latest[1]
            + (count * (sides - 1) + sides + 1 - above) * latest[0]
        ) // above
        latest.append(ways)
        yield ways


def check_face(face: object, sides: int) -> int:
    if type(face) is not int or not 1 <= face <= sides:
        raise IllegalRollError(f"a d{sides} has no {face!r}. Give 1 to {sides}.")
    return face


def seeded_number(seed: int, *place: object) -> int:
    """A 128-bit number fixed by the seed and a place, which tells nothing of any other place."""
    return int.from_bytes(blake2b(repr((seed, *place)).encode(), digest_size=16).digest())


def seeded_faces(seed: int, already_rolled: int, dice: Dice) -> tuple[int, ...]:
    """A fight's next faces. They depend only on how many came before, so undo cannot fish."""
    places = itertools.count(already_rolled)
    return dice.throw(lambda sides: 1 + seeded_number(seed, "die", next(places)) % sides)
