"""The roll that both games share: the Total picks a die, and that die is the damage."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from math import comb, inf
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tiltyard.engine import Dice, HouseRules, Model, match, percent

TIERS = ("Low", "Mid", "High")
_MAX_HANDFULS = 2_000
_MAX_FLAT_DAMAGE = 100

_READINGS: dict[str, Callable[[int], Sequence[int]]] = {
    "lowest": lambda count: [0],
    "middle": lambda count: [(count - 1) // 2],
    "highest": lambda count: [count - 1],
    "total": range,
    "spread": lambda count: [0, count - 1],
}
"""Which of so many dice, in rising order, each reading uses."""


def _known_reading(value: object) -> object:
    if isinstance(value, str):
        return match(value, _READINGS, "way to read the dice called")
    if type(value) is not int or not 0 <= value <= _MAX_FLAT_DAMAGE:
        raise ValueError(
            f"give a whole number from 0 to {_MAX_FLAT_DAMAGE}, or one of {', '.join(_READINGS)}"
        )
    return value


def _two_numbers(value: object) -> object:
    if not isinstance(value, list | tuple) or [type(number) for number in value] != [int, int]:
        raise ValueError("it must be two whole numbers, as in [9, 12]")
    return value


def _rising(pair: tuple[int, int]) -> tuple[int, int]:
    if pair[0] > pair[1]:
        raise ValueError(f"the lower number comes first. Did you mean {sorted(pair)}?")
    return pair


_Threshold = Annotated[int, Field(ge=0, le=200)]
Thresholds = Annotated[
    tuple[_Threshold, _Threshold], BeforeValidator(_two_numbers), AfterValidator(_rising)
]
"""The least Total that deals Mid, and the least that deals High."""

Deals = Annotated[
    Literal["lowest", "middle", "highest", "total", "spread"] | int, BeforeValidator(_known_reading)
]


class Effect(NamedTuple):
    """What a roll deals, before any bonus."""

    amount: int
    used: Sequence[int]
    """The indexes of the dice that counted, among the faces in rising order."""
    words: str


class Resolution(Model):
    """Which dice an attack rolls, and what each tier deals."""

    dice: int = Field(default=3, ge=1, le=8, description="How many dice an attack rolls.")
    sides: int = Field(default=6, ge=2, le=100, description="How many sides each die has.")
    low: Deals = Field(
        default="lowest",
        description="What Low deals. The spread is the highest die less the lowest.",
    )
    mid: Deals = Field(default="middle", description="What Mid deals.")
    high: Deals = Field(default="highest", description="What High deals.")

    @property
    def deals(self) -> tuple[str | int, ...]:
        return self.low, self.mid, self.high

    def effect(self, faces: tuple[int, ...], tier: int) -> Effect:
        """Read the faces, which are in rising order, as an index into `TIERS` says."""
        deals = self.deals[tier]
        if isinstance(deals, int):
            return Effect(deals, (), f"a flat {deals}")
        used = _READINGS[deals](len(faces))
        amount = faces[-1] - faces[0] if deals == "spread" else sum(faces[at] for at in used)
        words = {"total": "the Total", "spread": "the spread"}.get(deals, f"the {deals} die")
        return Effect(amount, used, words)

    @model_validator(mode="after")
    def _can_be_counted(self) -> Self:
        handfuls = comb(self.dice + self.sides - 1, self.dice)
        if handfuls > _MAX_HANDFULS:
            raise ValueError(
                f"{self.dice}d{self.sides} can fall in {handfuls:,} ways, and the limit is "
                f"{_MAX_HANDFULS:,}. Use fewer or smaller dice"
            )
        return self


class DiceRules(Resolution, HouseRules):
    """The house rules of the dice."""

    first_threshold: Literal["mid", "low"] = Field(
        default="mid", description="What a Total of exactly the first threshold deals."
    )

    def blow(self, resolution: Resolution, thresholds: tuple[int, int], bonus: int = 0) -> "Blow":
        mid, high = thresholds
        in_force = min(mid + 1, high) if self.first_threshold == "low" else mid
        return _blow(resolution, (in_force, high), bonus)


class Blow:
    """One attack on one target: how its roll is read, and what to expect of it."""

    def __init__(self, resolution: Resolution, thresholds: tuple[int, int], bonus: int) -> None:
        self.resolution, self.thresholds, self.bonus = resolution, thresholds, bonus
        self.throws: int = resolution.sides**resolution.dice

    def tier(self, faces: Sequence[int]) -> int:
        return sum(sum(faces) >= least for least in self.thresholds)

    def effect(self, faces: Sequence[int]) -> Effect:
        return self.resolution.effect(tuple(sorted(faces)), self.tier(faces))

    def damage(self, faces: Sequence[int]) -> int:
        return max(0, self.effect(faces).amount + self.bonus)

    def why(self, faces: Sequence[int]) -> str:
        """Say why the damage is what it is."""
        (mid, high), tier, effect = self.thresholds, self.tier(faces), self.effect(faces)
        between = f"{mid} to {high - 1}" if high - 1 > mid else f"exactly {mid}"
        totals = (f"below {mid}", between, f"{high} or more")[tier]
        bonus = f", {effect.amount} {'-+'[self.bonus > 0]} {abs(self.bonus)}" * bool(self.bonus)
        return f"Total {sum(faces)} is {TIERS[tier]} ({totals}), so {effect.words}{bonus}"

    # What to expect. Counts of throws are whole numbers, so compiled styles can compare them.

    @cached_property
    def damages(self) -> Counter[int]:
        """How many throws deal each amount."""
        return self._counted(self.damage)

    def weight(self, limit: float = inf) -> int:
        """The damage of every throw added up, with no more than `limit` counted of each."""
        return int(sum(min(amount, limit) * throws for amount, throws in self.damages.items()))

    @cached_property
    def mean(self) -> float:
        return self.weight() / self.throws

    @cached_property
    def forecast(self) -> str:
        throws = self._counted(self.tier)
        tiers = (f"{name} {percent(throws[at] / self.throws, 0)}" for at, name in enumerate(TIERS))
        return f"{' '.join(tiers)}, expect {self.mean:.1f}"

    def _counted(self, read: Callable[[Any], int]) -> Counter[int]:
        counts = Counter[int]()
        for faces, chance in _handfuls(self.resolution.dice, self.resolution.sides).outcomes:
            counts[read(faces)] += int(chance * self.throws)
        return counts


_blow = lru_cache(maxsize=4096)(Blow)


@lru_cache(maxsize=64)
def _handfuls(count: int, sides: int) -> Dice:
    return Dice(count, sides, tuple)


@lru_cache(maxsize=4096)
def dice_for(*blows: Blow) -> Dice:
    """One roll for all these blows, read as their damages so that 3d6 forks six ways and not 56."""

    @lru_cache(maxsize=_MAX_HANDFULS)
    def read(faces: tuple[int, ...]) -> tuple[int, ...]:
        damage = {blow: blow.damage(faces) for blow in set(blows)}
        return tuple(damage[blow] for blow in blows)

    return Dice(blows[0].resolution.dice, blows[0].resolution.sides, read)
