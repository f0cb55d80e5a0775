"""What happens in a fight, each with the rule behind it."""

from typing import NamedTuple

from tiltyard.engine import Names
from tiltyard.engine.errors import listing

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


class Tossed(NamedTuple):
    tied: tuple[int, ...]
    drawn: int

    def told(self, names: Names) -> str:
        tied = listing((names[seat] for seat in self.tied), "and")
        if self.drawn == len(self.tied):
            return f"{tied} have equal Poise, and that face is nobody's: toss again."
        return f"{tied} have equal Poise, and the toss puts {names[self.tied[self.drawn]]} ahead."


class OrderSettled(NamedTuple):
    order: tuple[int, ...]
    poise: tuple[int, ...]
    lowest_first: bool

    def told(self, names: Names) -> str:
        if len(self.order) > 2:
            line = ", ".join(f"{names[seat]} ({self.poise[seat]})" for seat in self.order)
            return f"The order, by {'rising' if self.lowest_first else 'falling'} Poise: {line}."
        first, second = self.order
        if self.poise[first] == self.poise[second]:
            return f"{names[first]} acts first, by the toss that breaks a tie in Poise."
        lower = "lower" if self.lowest_first else "higher"
        return f"{names[first]} acts first, having the {lower} Poise."


class Pressed(NamedTuple):
    seat: int
    target: int
    successes: int
    at_most: int
    before: int
    after: int

    def told(self, names: Names) -> str:
        presser, opponent = names[self.seat], names[self.target]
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
    target: int
    needed: int
    lost: int
    left: int

    def told(self, names: Names) -> str:
        return (
            f"{names[self.seat]}'s strike needed {self.needed} or more, and lands: "
            f"{names[self.target]} loses {fight_dice(self.lost)} and has "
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
    target: int
    fate: str

    def told(self, names: Names) -> str:
        loser = names[self.target]
        return f"{names[self.seat]} {FATES[self.fate]} {loser}, as is the victor's right."


class Threatened(NamedTuple):
    seat: int
    target: int

    def told(self, names: Names) -> str:
        return f"{names[self.seat]}'s strike will land, unless {names[self.target]} plays a card."


class StuntPlayed(NamedTuple):
    seat: int
    card: str
    fiction: str
    parries: bool

    def told(self, names: Names) -> str:
        parry = ", so the strike does not land" if self.parries else ""
        return f"{names[self.seat]} plays “{self.card}”{parry}. {self.fiction}".strip()


class Dared(NamedTuple):
    seat: int
    needed: int
    carried: bool

    def told(self, names: Names) -> str:
        result = "comes off" if self.carried else "goes wrong"
        return f"{names[self.seat]}'s stunt needed {self.needed} or more, and {result}."


class Changed(NamedTuple):
    seat: int
    figure: str
    before: int
    after: int

    def told(self, names: Names) -> str:
        whose = f"{names[self.seat]}'s {self.figure}"
        if self.after == self.before:
            return f"The stunt leaves {whose} at {self.after}."
        verb = "raises" if self.after > self.before else "lowers"
        return f"The stunt {verb} {whose} from {self.before} to {self.after}."


class Stunned(NamedTuple):
    seat: int
    had_a_turn: bool

    def told(self, names: Names) -> str:
        if self.had_a_turn:
            return f"The stunt costs {names[self.seat]} their turn this round."
        return f"{names[self.seat]} has no turn left to lose this round."
