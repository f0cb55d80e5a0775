"""What happens in a duel, each with the rule behind it."""

from typing import NamedTuple

from tiltyard.engine import Names

FATES = {"kill": "kills", "knock-out": "knocks out", "humiliate": "humiliates"}


def fight_dice(count: int) -> str:
    return f"{count} Fight {'Die' if count == 1 else 'Dice'}"


class TookGuard(NamedTuple):
    seat: int
    poise: int
    warmed_up: bool

    def told(self, names: Names) -> str:
        why = "having warmed up" if self.warmed_up else "the highest face rolled"
        return f"{names[self.seat]} starts at Poise {self.poise}, {why}."


class ActsFirst(NamedTuple):
    seat: int
    why: str

    def told(self, names: Names) -> str:
        return f"{names[self.seat]} acts first, {self.why}."


class Pressed(NamedTuple):
    seat: int
    successes: int
    at_most: int
    before: int
    after: int

    def told(self, names: Names) -> str:
        presser, opponent = names[self.seat], names[1 - self.seat]
        if not self.successes:
            return f"{presser}'s press comes to nothing: no die shows {self.at_most} or less."
        dice = "1 die shows" if self.successes == 1 else f"{self.successes} dice show"
        effect = (
            f"falls from {self.before} to {self.after}"
            if self.after < self.before
            else f"can fall no lower than {self.after}"
        )
        return f"{presser} presses: {dice} {self.at_most} or less, so {opponent}'s Poise {effect}."


class Retreated(NamedTuple):
    seat: int
    highest: int
    before: int
    after: int
    may_press: bool

    def told(self, names: Names) -> str:
        effect = (
            f"Poise rises from {self.before} to {self.after}, the highest face"
            if self.after > self.before
            else f"Poise stays at {self.before}, since no face is higher"
        )
        bonus = f", and the {self.highest} earns a press at once" if self.may_press else ""
        return f"{names[self.seat]} retreats: {effect}{bonus}."


class Struck(NamedTuple):
    seat: int
    needed: int
    lost: int
    left: int

    def told(self, names: Names) -> str:
        return (
            f"{names[self.seat]}'s strike needed {self.needed} or more, and lands: "
            f"{names[1 - self.seat]} loses {fight_dice(self.lost)} and has "
            f"{self.left or 'none'} left."
        )


class Missed(NamedTuple):
    seat: int
    needed: int
    before: int
    after: int

    def told(self, names: Names) -> str:
        cost = (
            f"a miss costs the striker Poise, {self.before} to {self.after}"
            if self.after < self.before
            else f"the striker's Poise stays at {self.after}"
        )
        return f"{names[self.seat]}'s strike needed {self.needed} or more, and misses: {cost}."


class FateChosen(NamedTuple):
    seat: int
    fate: str

    def told(self, names: Names) -> str:
        loser = names[1 - self.seat]
        return f"{names[self.seat]} {FATES[self.fate]} {loser}, as is the victor's right."
