"""What a fight costs those who are in it, and how long it keeps the table."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from tiltyard.engine.errors import InputError
from tiltyard.engine.wording import (
    counted,
    margin_text,
    mean_figure,
    percent,
    sampled_percent,
    times_in,
)

MATTERS = 0.02
"""A decision matters if its best and its worst action are this far apart in score."""

_MOST_FIGURES = 3
_SURE, _AHEAD = 0.85, 0.58


@dataclass(frozen=True)
class Pace:
    """How many seconds a table takes over each roll, and over each decision."""

    roll: float = 10.0
    decision: float = 15.0

    def __post_init__(self) -> None:
        if not (0 <= self.roll <= 3600 and 0 <= self.decision <= 3600):
            raise InputError(
                "a pace is from 0 to 3,600 seconds for a roll and for a decision, "
                f"not {self.roll:g} and {self.decision:g}."
            )

    @classmethod
    def read(cls, text: str) -> "Pace":
        """Read the seconds for a roll and for a decision, from a text such as `10,15`."""
        try:
            roll, decision = map(float, text.replace(",", " ").split())
        except ValueError:
            raise InputError(
                f"the pace {text!r} is not two numbers. Give the seconds that a roll takes "
                "and those that a decision takes, as in 10,15."
            ) from None
        return cls(roll, decision)

    def minutes(self, rolls: float, decisions: float) -> float:
        return (rolls * self.roll + decisions * self.decision) / 60

    def __str__(self) -> str:
        return f"{counted(self.roll, 'second')} a roll and {self.decision:g} a decision"


@dataclass(frozen=True)
class CombatantCost:
    falls: float
    """The chance that it is out at the end."""
    ends_with: dict[str, float]
    """The mean of each of its figures that is a number. A switch counts as 1 when it is on."""
    dealt: float | None
    """The mean damage that it does to its foes, unless the game has no such thing."""


@dataclass(frozen=True, kw_only=True)
class Costs:
    """Means run from where the fight stands until it ends, becomes endless or is cut off."""

    falls: dict[str, float]
    """By side, the chance that at least one of it is out at the end."""
    anybody_falls: float
    combatants: dict[str, CombatantCost]
    rolls: float | None
    """This and `decisions` are None if no fight ends."""
    decisions: float | None
    """The choices that offer more than one action."""
    decisions_that_matter: float | None
    """Those of the sides that play `best` or `fast`. It is None if there is no such side."""
    damage_figure: str = ""
    resources: tuple[str, ...] = ()
    """The figures most worth showing: health, and then those that run down."""
    method: Literal["exact", "estimate"]
    fights: int | None = None
    """How many fights an estimate rests on."""
    error: float = 0.0
    """How far the dice of those fights may have put out a chance of falling, at 95%."""
    pace: Pace = Pace()

    def minutes(self, pace: Pace | None = None) -> float | None:
        """The mean time at the table."""
        if self.rolls is None or self.decisions is None:
            return None
        return (pace or self.pace).minutes(self.rolls, self.decisions)

    def figure(self, chance: float) -> str:
        """Write one of these chances as a percentage."""
        return percent(chance) if self.method == "exact" else sampled_percent(chance, 0)

    def basis(self) -> str:
        """A sentence on how sampled costs were got."""
        fights = counted(self.fights or 0, "fight")
        return f"Who falls is counted in {fights}, to {margin_text(self.error)} for their dice."

    def prospect(self, side: str, wins: float, loses: float, members: list[str]) -> str:
        """Sum up a side's fight, as in "A win, but somebody falls 3 times in 4"."""
        result, score = _result(wins, loses), (1 + wins - loses) / 2
        if not self.anybody_falls:
            return f"{result}."
        falls, who = self.falls[side], "somebody" if members[1:] else members[0]
        if not falls and self.method == "exact":
            return f"{result}, and {'nobody' if members[1:] else f'{who} never'} falls."
        joint = "but" if score >= _AHEAD and falls >= 0.15 else "and"
        return f"{result}, {joint} {who} falls {times_in(falls)}."

    def table(self) -> list[list[str]]:
        """Headings, and then a row for each combatant. It is empty if there is nothing to tell."""
        everybody, figures = self.combatants.values(), self.resources[:_MOST_FIGURES]
        columns = [["falls", *(self.figure(one.falls) for one in everybody)]]
        columns *= bool(self.anybody_falls)
        for key in figures:
            left = (one.ends_with.get(key) for one in everybody)
            texts = ("" if mean is None else mean_figure(mean) for mean in left)
            columns.append([key.replace("_", " "), *texts])
        if any(one.dealt for one in everybody):
            columns.append(["dealt", *(mean_figure(one.dealt or 0) for one in everybody)])
        rows = zip(["At the end", *self.combatants], *columns, strict=True)
        return [list(row) for row in rows if columns]

    def time_at_the_table(self) -> str:
        """A sentence, such as "About 9 minutes at the table: 30 rolls and 16 decisions"."""
        if self.rolls is None or self.decisions is None:
            return ""
        counts = f"{_so_many(self.rolls, 'roll')} and {_so_many(self.decisions, 'decision')}"
        if (matter := self.decisions_that_matter) is not None and self.decisions:
            figure = _rounded(matter) if matter >= 0.05 else "none"
            counts += f", of which {figure} matter{'s' * (figure in ('1', 'none'))}"
        return f"About {_so_many(self.minutes() or 0, 'minute')} at the table: {counts}."

    def to_dict(self) -> dict[str, Any]:
        """Give the keys that join those of the odds. What says how they were got is in `costs`."""
        figures = asdict(self)
        about = ("method", "fights", "error", "damage_figure", "resources", "pace")
        basis = {key: figures.pop(key) for key in about}
        return {**figures, "minutes": self.minutes(), "costs": basis}


def _result(wins: float, loses: float) -> str:
    """A result is called likely only if it is, however often nobody wins."""
    if wins + loses < 0.5:
        return "Most often nobody wins"
    if (1 + abs(wins - loses)) / 2 < _AHEAD:
        return "An even fight"
    chance, result = max(wins, loses), "win" if wins > loses else "loss"
    if chance <= 0.5:
        return "The upper hand" if wins > loses else "An uphill fight"
    return f"A {result}" if chance >= _SURE else f"Likely a {result}"


def _rounded(mean: float) -> str:
    return mean_figure(mean, 0 if mean >= 9.95 else 1).removesuffix(".0")


def _so_many(mean: float, noun: str) -> str:
    figure = _rounded(mean)
    return f"{figure} {noun}{'s' * (figure != '1')}"
