"""What changes during a fight, and what a combatant can declare."""

from typing import NamedTuple

NOWHERE = -1
FOOTWORK = ("move", "run", "dodge")


class Plan(NamedTuple):
    """A declared action. Only `FOOTWORK` has a square and a facing."""

    verb: str
    text: str
    to: int = NOWHERE
    facing: int = 0

    def __str__(self) -> str:
        return self.text


WAIT = Plan("wait", "wait")
GRIP = Plan("grip", "grip")
SECRET = Plan("secret", "something unseen")
"""Stands for another's wind-up in what a seat sees, when wind-ups are not public."""


class Fighter(NamedTuple):
    hp: int
    sp: int
    fp: int
    at: int
    facing: int
    """An index into `FACINGS`."""
    grip: int
    """An index into `GRIPS`."""
    windup: Plan | None = None
    due: int = 0
    """The wind-up goes off in this many resolution steps, counting the coming one."""


FALLEN = Fighter(0, 0, 0, NOWHERE, 0, 0)


class State(NamedTuple):
    fighters: tuple[Fighter, ...]
    rounds: int = 0
    """Rounds resolved. Counted only under `max_rounds`, so that equal positions stay equal."""
    shut: int = 0
    """Bit N is set while door N of an imported map is shut."""
