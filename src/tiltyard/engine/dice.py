"""Dice, and what a rule reads off them."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from hashlib import blake2b
from math import comb
from random import Random
from typing import Any

from tiltyard.engine.errors import IllegalRollError, InputError

MAX_DICE = 10_000
MAX_SIDES = 1_000
MAX_HANDFULS = 200_000
"""The distinct throws that are listed in order to find the chances of a reading."""


class Dice:
    """Some like dice, and the one thing that a rule reads off them.

    `read` takes the faces in rising order. A solver branches once for each distinct reading, so
    read no more than the rule needs, and make a `Dice` once: it remembers its distribution.
    """

    def __init__(
        self, count: int, sides: int = 6, read: Callable[[tuple[int, ...]], Hashable] = sum
    ) -> None:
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

    def read(self, faces: Sequence[int]) -> Hashable:
        return self._read(tuple(sorted(faces)))

    def sample(self, rng: Random) -> Hashable:
        """The reading of one throw, for fights whose faces nobody sees."""
        return self.read([1 + int(rng.random() * self.sides) for _ in range(self.count)])

    def check_face(self, face: object) -> None:
        if type(face) is not int or not 1 <= face <= self.sides:
            raise IllegalRollError(f"a d{self.sides} has no {face!r}. Give 1 to {self.sides}.")

    def check(self, faces: Sequence[int]) -> None:
        if len(faces) != self.count:
            wanted = "one face" if self.count == 1 else f"{self.count} faces, one for each die"
            raise IllegalRollError(f"{self} needs {wanted}, not {len(faces)}.")
        for face in faces:
            self.check_face(face)

    @cached_property
    def outcomes(self) -> tuple[tuple[Hashable, Fraction], ...]:
        """Every possible reading, with its exact chance."""
        ways = self._ways()
        total = self.sides**self.count
        return tuple((reading, Fraction(n, total)) for reading, n in ways.items() if n)

    @cached_property
    def chances(self) -> tuple[tuple[Hashable, float], ...]:
        """As `outcomes`, in floats, which are much quicker to work with."""
        return tuple((reading, float(chance)) for reading, chance in self.outcomes)

    def _ways(self) -> dict[Hashable, int]:
        if comb(self.count + self.sides - 1, self.count) > MAX_HANDFULS:
            raise InputError(
                f"{self} can fall in more than the limit of {MAX_HANDFULS:,} ways. "
                "Roll fewer at a time, or use Dice.highest or Dice.successes."
            )
        # Counted here, not by icepool's map, which wants readings that can be sorted.
        ways: dict[Hashable, int] = {}
        for faces, n in self._die().pool(self.count).expand().items():
            reading = self.read(faces)
            ways[reading] = ways.get(reading, 0) + n
        return ways

    def _die(self) -> Any:
        import icepool

        return icepool.d(self.sides)


class _Highest(Dice):
    def sample(self, rng: Random) -> int:
        highest = 0.0
        for _ in range(self.count):
            if (draw := rng.random()) > highest:
                highest = draw
        return 1 + int(highest * self.sides)

    def _ways(self) -> dict[Hashable, int]:
        return dict(self._die().highest(self.count).items())


class _Successes(Dice):
    def __init__(self, count: int, sides: int, faces: range) -> None:
        super().__init__(count, sides, lambda shown: sum(face in faces for face in shown))
        self._scores = [int(face in faces) for face in range(1, sides + 1)]

    def sample(self, rng: Random) -> int:
        successes = 0
        for _ in range(self.count):
            successes += self._scores[int(rng.random() * self.sides)]
        return successes

    def _ways(self) -> dict[Hashable, int]:
        return dict((self.count @ self._die().map(lambda face: self.read([face]))).items())


def seeded_number(seed: int, *place: object) -> int:
    """A 128-bit number fixed by the seed and a place, which tells nothing of any other place."""
    return int.from_bytes(blake2b(repr((seed, *place)).encode(), digest_size=16).digest())


def seeded_faces(seed: int, already_rolled: int, dice: Dice) -> tuple[int, ...]:
    """A fight's next faces. They depend only on how many came before, so undo cannot fish."""
    places = range(already_rolled, already_rolled + dice.count)
    return tuple(1 + seeded_number(seed, "die", place) % dice.sides for place in places)
