"""The steps that a stunt's effect is built from. Each knows its own words; `stunts` plays them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from tiltyard.engine import Model
from tiltyard.systems.bravo.log import fight_dice

Who = Literal["you", "opponent", "opponents", "allies", "everyone"]

# Each as the subject of a sentence, and the ending that it gives a verb.
_SUBJECTS = {
    "you": ("You", ""),
    "opponent": ("Your opponent", "s"),
    "opponents": ("Every opponent", "s"),
    "allies": ("You and your allies each", ""),
    "everyone": ("Every bravo", "s"),
}
_WHO = "Whom it touches. Your allies include you, and so does everyone."


def _not_zero(number: int) -> int:
    if not number:
        raise ValueError("0 would change nothing. Give a gain such as 1, or a loss such as -1")
    return number


Change = Annotated[int, Field(ge=-20, le=20), AfterValidator(_not_zero)]


class ShiftPoise(Model):
    do: Literal["poise"] = Field(description="Raises or lowers Poise.")
    who: Who = Field(default="you", description=_WHO)
    by: Change = Field(description="The Poise gained or, below 0, lost.")

    @property
    def text(self) -> str:
        subject, s = _SUBJECTS[self.who]
        return f"{subject} {'gain' if self.by > 0 else 'lose'}{s} {abs(self.by)} Poise."


class SetPoise(Model):
    do: Literal["set-poise"] = Field(description="Puts Poise at a number, from above or below.")
    who: Who = Field(default="you", description=_WHO)
    to: int = Field(ge=0, le=20, description="The new Poise.")

    @property
    def text(self) -> str:
        subject, s = _SUBJECTS[self.who]
        return f"{subject} move{s} to Poise {self.to}."


class SwapPoise(Model):
    do: Literal["swap-poise"] = Field(description="You and your opponent trade Poise.")

    @property
    def text(self) -> str:
        return "Trade Poise with your opponent."


class ShiftDice(Model):
    do: Literal["fight-dice"] = Field(description="Gives back lost Fight Dice, or takes some.")
    who: Who = Field(default="you", description=_WHO)
    by: Change = Field(description="The Fight Dice regained or, below 0, lost (never the last).")

    @property
    def text(self) -> str:
        subject, s = _SUBJECTS[self.who]
        if self.by > 0:
            return f"{subject} regain{s} {fight_dice(self.by)}."
        return f"{subject} lose{s} {fight_dice(-self.by)}, but never the last."


class Press(Model):
    do: Literal["press"] = Field(description="A press that your Poise and Fight Dice do not limit.")
    dice: int = Field(ge=1, le=20, description="How many dice it rolls.")
    bonus: int = Field(
        default=0, ge=-20, le=20, description="Added to the highest face that succeeds."
    )

    @property
    def text(self) -> str:
        count = "1 die" if self.dice == 1 else f"{self.dice} dice"
        way = "lower" if self.bonus > 0 else "higher"
        shift = f", counting each face {abs(self.bonus)} {way}" if self.bonus else ""
        return f"Press with {count}{shift}."


class Strike(Model):
    do: Literal["strike"] = Field(description="A strike. A miss costs what it always does.")
    dice: int = Field(default=1, ge=1, le=6, description="How many dice; the highest counts.")
    bonus: int = Field(default=0, ge=-20, le=20, description="Added to the face.")

    @property
    def text(self) -> str:
        best = f" with the best of {self.dice} dice" if self.dice > 1 else ""
        return f"Strike{best}{f' at {self.bonus:+}' if self.bonus else ''}."


class Retreat(Model):
    do: Literal["retreat"] = Field(description="A retreat, which may earn its press.")

    @property
    def text(self) -> str:
        return "Retreat."


class Dare(Model):
    do: Literal["dare"] = Field(description="A d6 that the rest of the stunt hangs on.")
    on: int = Field(ge=2, le=6, description="The lowest face that carries it off.")
    fall: int = Field(default=0, ge=0, le=20, description="The Poise that failing costs you.")

    @property
    def text(self) -> str:
        fall = f"lose {self.fall} Poise and " if self.fall else ""
        faces = "a 1" if self.on == 2 else f"{self.on - 1} or less"
        return f"Roll a d6: on {faces}, {fall}stop here."


class Stun(Model):
    do: Literal["stun"] = Field(description="Your opponent loses a turn still to come this round.")

    @property
    def text(self) -> str:
        return "Your opponent does not act again this round."


class Act(Model):
    do: Literal["act"] = Field(description="You take an action. It must be the last step.")

    @property
    def text(self) -> str:
        return "Then take an action."


Step = Annotated[
    ShiftPoise | SetPoise | SwapPoise | ShiftDice | Press | Strike | Retreat | Dare | Stun | Act,
    Field(discriminator="do"),
]


def is_aimed(step: Step) -> bool:
    """Whether a step is done to one opponent, whom a brawler must therefore name."""
    if isinstance(step, ShiftPoise | SetPoise | ShiftDice):
        return step.who == "opponent"
    return isinstance(step, SwapPoise | Press | Strike | Stun)
