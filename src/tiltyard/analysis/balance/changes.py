"""How a measure differs between two sets of rules, and the sentence that says so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import fsum, hypot
from statistics import fmean
from typing import NamedTuple


class Scale(NamedTuple):
    """How a measure is named and written."""

    name: str
    meaning: str
    rises: str
    falls: str
    unit: str
    factor: int = 100
    digits: int = 1


SCALES = {
    "fairness": Scale(
        "Fairness",
        "100 less the gap, in points, between the first side's chance and its opponents' mean",
        "Fights get fairer",
        "Fights get less fair",
        " out of 100",
    ),
    "chance": Scale(
        "The first side's chance",
        "how often the side that is listed first wins",
        "The first side wins more often",
        "The first side wins less often",
        "%",
    ),
    "no_winner": Scale(
        "The chance of no winner",
        "how often a fight is drawn or can never end",
        "More fights have no winner",
        "Fewer fights have no winner",
        "%",
    ),
    "falls": Scale(
        "The first side's cost",
        "how often at least one of the side that is listed first is out at the end",
        "Somebody on the first side falls more often",
        "Somebody on the first side falls less often",
        "%",
    ),
    "length": Scale(
        "Length",
        "the mean number of rounds in a fight that ends",
        "Fights get longer",
        "Fights get shorter",
        " rounds",
        factor=1,
        digits=2,
    ),
    "minutes": Scale(
        "Time at the table",
        "the minutes that a fight's rolls and decisions take",
        "Fights take more time at the table",
        "Fights take less time at the table",
        " minutes",
        factor=1,
    ),
    "skill": Scale(
        "Skill",
        "the points of score that a side loses by playing at random, averaged over the sides",
        "Skill matters more",
        "Skill matters less",
        " points",
    ),
    "variety": Scale(
        "Variety",
        "how many kinds of action a side uses, with rare kinds counting for less",
        "Play gets more varied",
        "Play gets less varied",
        " kinds of action",
        factor=1,
        digits=2,
    ),
}


@dataclass(frozen=True)
class Change:
    before: float
    after: float
    difference: float
    low: float
    high: float
    """`low` and `high` are the 95% interval of the difference. An exact one has no width."""
    may_lean: bool = False
    """Chance tends to push this estimate one way, as it does the fairness of an even match."""

    @classmethod
    def averaged(cls, changes: Sequence["Change"]) -> "Change":
        """Average some changes that were sampled independently."""

        def arm(of: Callable[[Change], float]) -> float:
            # Errors that lean the same way add up, while the others tend to cancel.
            leaning = fsum(of(change) for change in changes if change.may_lean)
            return hypot(leaning, *(of(c) for c in changes if not c.may_lean)) / len(changes)

        difference = fmean(change.difference for change in changes)
        return cls(
            fmean(change.before for change in changes),
            fmean(change.after for change in changes),
            difference,
            difference - arm(lambda change: change.difference - change.low),
            difference + arm(lambda change: change.high - change.difference),
            any(change.may_lean for change in changes),
        )

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def is_clear(self) -> bool:
        """Whether it differs from 0 by more than chance explains."""
        return self.low > 0 or self.high < 0

    def figures(self, measure: str) -> tuple[str, str, str, str]:
        """Before, after, the difference and its interval, as they are shown."""
        scale = SCALES[measure]
        before, after = (_plain(value, scale) for value in (self.before, self.after))
        reach = f"{_signed(self.low, scale)} to {_signed(self.high, scale)}"
        return before, after, _signed(self.difference, scale), "exact" if self.is_exact else reach

    def told(self, measure: str, first_side: str = "first side") -> str:
        scale = SCALES[measure]
        before, after, difference, reach = self.figures(measure)
        name, rises, falls = (
            words.replace("first side", first_side)
            for words in (scale.name, scale.rises, scale.falls)
        )
        if self.is_exact and not self.is_clear:
            return f"{name} does not change: it stays at {after}{scale.unit} (exact)."
        verdict = f"{name} shows no clear change"
        if self.is_clear:
            verdict = rises if self.difference > 0 else falls
        reach = reach if self.is_exact else f"95% interval {reach}"
        before += "%" if scale.unit == "%" else ""
        return f"{verdict}: from {before} to {after}{scale.unit} ({difference}, {reach})."


def _plain(value: float, scale: Scale) -> str:
    return f"{scale.factor * value:z.{scale.digits}f}".replace("-", "−")


def _signed(change: float, scale: Scale) -> str:
    """Write a change with its sign, and with enough digits that it never reads as none."""
    if not change:
        return "0"
    shown = scale.factor * abs(change)
    figure = f"{shown:.{scale.digits}f}" if round(shown, scale.digits) else f"{shown:.1g}"
    return ("+" if change > 0 else "−") + figure
