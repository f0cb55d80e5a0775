"""Dice as designers write them, such as `2d6+3`, `4d6kh3`, `5d6>=4` and `max(d8!, d6!)`."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property
from random import Random
from typing import Any, NamedTuple

from tiltyard.engine.dice import Dice, Ways
from tiltyard.engine.errors import InputError, shown
from tiltyard.rules.mistakes import misused

MOST_EXPLOSIONS = 12
"""A die stops exploding after this many times, so that its odds are a finite sum."""
_MOST_DICE_THAT_EXPLODE = 100
_MOST_WORK = 5_000_000
"""Odds that take more products than this to work out would take many seconds."""

_TERM = re.compile(
    r"(?P<sign>[+-]{0,9})(?:(?P<count>\d{0,9})d(?P<sides>\d{1,9})(?P<explodes>!?)"
    r"(?:k(?P<keeps>[hl])(?P<kept>\d{0,9}))?(?:(?P<test>[<>]=)(?P<limit>-?\d{1,9}))?"
    r"|(?P<flat>\d{1,9}))"
)
_FEWER_THAN_NONE = re.compile(r"(?:^|[(,+-])(-\d+)d")
"""What `f"{count}d6"` makes of a pool that has run out."""
_BEST_OF = re.compile(r"(max|min)\((.*)\)([+-].*)?")


class _Handful(NamedTuple):
    """Like dice, and what they add to a total."""

    sign: int
    number: int
    sides: int
    explodes: bool
    kept: slice
    """Which of the dice count, in rising order."""
    score: Callable[[int], int]
    """What a die adds: its value, or 1 for a success."""

    def total(self, next_face: Callable[[int], int]) -> int:
        values = sorted(self._value(next_face) for _ in range(self.number))
        return self.sign * sum(map(self.score, values[self.kept]))

    def _value(self, next_face: Callable[[int], int]) -> int:
        value = face = next_face(self.sides)
        for _ in range(MOST_EXPLOSIONS * self.explodes):
            if face < self.sides:
                break
            value += (face := next_face(self.sides))
        return value

    @property
    def values(self) -> int:
        """How many values one of the dice can come to."""
        return self.sides * (1 + MOST_EXPLOSIONS * self.explodes)

    @property
    def totals(self) -> int:
        """At most how many totals the dice can come to."""
        return 1 + len(range(self.number)[self.kept]) * (self.values if self.score is int else 1)

    @property
    def work_of_keeping(self) -> int:
        kept = len(range(self.number)[self.kept])
        return 0 if kept == self.number else self.values * self.totals * self.number * kept // 2

    def distribution(self) -> Any:
        import icepool

        die = icepool.d(self.sides).explode(depth=MOST_EXPLOSIONS * self.explodes)
        places = range(self.number)[self.kept]
        if len(places) == self.number:
            return self.sign * (self.number @ die.map(self.score, star=False))
        kept = die.pool(self.number)[[int(place in places) for place in range(self.number)]]
        return self.sign * kept.sum(self.score)


class _Sum(NamedTuple):
    handfuls: tuple[_Handful, ...]
    flat: int

    def total(self, next_face: Callable[[int], int]) -> int:
        return self.flat + sum(handful.total(next_face) for handful in self.handfuls)

    def distribution(self) -> Any:
        import icepool

        return sum((one.distribution() for one in self.handfuls), icepool.Die([self.flat]))


class BadDiceError(InputError):
    """Rules have written something that is not a roll."""


class _NeedsDieError(Exception):
    pass


class Written(Dice):
    """Dice from their notation. They read as their total, or as how many `targets` it reaches."""

    def __init__(self, notation: str, targets: tuple[int, ...] | None = None) -> None:
        if not isinstance(notation, str):
            raise TypeError(misused("roll_against"))
        self._notation, self._targets = notation.strip(), targets
        # Spaces count only between digits, where "2 3d6" must not become 23d6.
        text = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(notation.lower().split()))
        if negative := _FEWER_THAN_NONE.search(text):
            raise BadDiceError(
                f"{shown(notation)} has {negative[1]} dice. "
                "For a pool that can run out, use max(count, 0)."
            )
        best = _BEST_OF.fullmatch(text)
        self._pick = min if best and best[1] == "min" else max
        self._rivals = [_parse(one, notation) for one in (best[2].split(",") if best else [text])]
        self._added = _parse(best[3], notation) if best and best[3] else _Sum((), 0)
        self._handfuls = [one for part in (*self._rivals, self._added) for one in part.handfuls]
        sides = max((one.sides for one in self._handfuls), default=1)
        super().__init__(sum(one.number for one in self._handfuls), sides)
        self._sides = [one.sides for one in self._handfuls for _ in range(one.number)]
        self._explodes = any(one.explodes and one.number for one in self._handfuls)
        if self._explodes and self.count > _MOST_DICE_THAT_EXPLODE:
            raise InputError(
                f"{self} is beyond the limit of {_MOST_DICE_THAT_EXPLODE} dice, where some explode."
            )

    def __str__(self) -> str:
        return self._notation

    def __reduce__(self) -> tuple[Any, ...]:
        return written, (self._notation, self._targets)

    @property
    def remark(self) -> str:
        in_order = ", in the order written" * (sum(bool(one.number) for one in self._handfuls) > 1)
        return in_order + ", and another straight after each top face" * self._explodes

    def next_die(self, faces: Sequence[int]) -> int:
        if not self._explodes:
            return self._sides[len(faces)] if len(faces) < self.count else 0
        try:
            self.read(faces)
        except _NeedsDieError as needed:
            return int(needed.args[0])
        return 0

    def read(self, faces: Sequence[int]) -> int:
        """The faces come in the order in which the dice are written."""
        given = iter(faces)

        def next_face(sides: int) -> int:
            if (face := next(given, None)) is None:
                raise _NeedsDieError(sides)
            return face

        return self.read_bare(self._total(next_face))

    def sample(self, rng: Random) -> int:
        return self.read_bare(self._total(lambda sides: 1 + int(rng.random() * sides)))

    def _total(self, next_face: Callable[[int], int]) -> int:
        best = self._pick([rival.total(next_face) for rival in self._rivals])
        return best + self._added.total(next_face)

    @cached_property
    def bare(self) -> Dice:
        return written(self._notation)

    def read_bare(self, total: int) -> int:
        return total if self._targets is None else sum(total >= one for one in self._targets)

    def _throws(self) -> int:
        return sum(throws for _, throws in written(self._notation)._totals)

    def _ways(self) -> Ways:
        ways: Counter[Hashable] = Counter()
        for total, throws in written(self._notation)._totals:
            ways[self.read_bare(total)] += throws
        return ways.items()

    @cached_property
    def _totals(self) -> list[tuple[int, int]]:
        if len(self._handfuls) == len(self._rivals) == 1 and (plain := self._plain_totals()):
            return list(plain)
        totals = sum(one.totals for one in self._handfuls)
        if totals**2 + sum(one.work_of_keeping for one in self._handfuls) > _MOST_WORK:
            raise InputError(f"{self} falls in too many ways for its odds. Roll fewer at a time.")
        import icepool

        pick = icepool.highest if self._pick is max else icepool.lowest
        rivals = [rival.distribution() for rival in self._rivals]
        best = pick(*rivals) if rivals[1:] else rivals[0]
        return list((best + self._added.distribution()).items())

    def _plain_totals(self) -> Iterator[tuple[int, int]] | None:
        """The engine has closed forms for the commonest rolls, which are quick at any size."""
        (one,), flat = self._handfuls, self._rivals[0].flat + self._added.flat
        faces = [face for face in range(1, one.sides + 1) if one.score(face)]
        if one.explodes or not one.number:
            return None
        if one.kept == _ALL and one.score is int:
            dice = Dice(one.number, one.sides)
        elif one.kept == _ALL:
            scoring = range(faces[0], faces[-1] + 1) if faces else range(0)
            dice = Dice.successes(one.number, one.sides, scoring)
        elif one.kept == slice(-1, None) and one.score is int:
            dice = Dice.highest(one.number, one.sides)
        else:
            return None
        ways: Any = dice._ways()
        return ((one.sign * total + flat, throws) for total, throws in ways)


_ALL = slice(None)


def written(notation: str, targets: tuple[int, ...] | None = None) -> Written:
    """The one object for these dice, which remembers their odds."""
    return _written(notation, targets)


_written = cache(Written)


def _parse(text: str, notation: str) -> _Sum:
    terms = list(_TERM.finditer(text))
    unjoined = any(not term["sign"] for term in terms[1:])
    if not terms or unjoined or "".join(term[0] for term in terms) != text:
        raise BadDiceError(
            f"{shown(notation)} is not a roll. Write dice as in 2d6+3, d8+d6, 4d6kh3, 2d20kl, "
            "5d6>=4, d6! or max(d8!, d6!)."
        )
    handfuls, flat = [], 0
    for term in terms:
        sign = (-1) ** term["sign"].count("-")
        if term["flat"]:
            flat += sign * int(term["flat"])
            continue
        dice, kept = Dice(int(term["count"] or 1), int(term["sides"])), int(term["kept"] or 1)
        keeps = {"h": slice(-kept or dice.count, None), "l": slice(kept), None: _ALL}[term["keeps"]]
        score = _scoring(term["test"], int(term["limit"] or 0))
        handfuls.append(
            _Handful(sign, dice.count, dice.sides, bool(term["explodes"]), keeps, score)
        )
    return _Sum(tuple(handfuls), flat)


def _scoring(test: str | None, limit: int) -> Callable[[int], int]:
    if test is None:
        return int
    return lambda value: int(value >= limit if test == ">=" else value <= limit)
