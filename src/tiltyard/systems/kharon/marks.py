"""What any picture of a battle marks: each token's letter, and the squares under threat."""

from string import ascii_letters, digits
from typing import Any, NamedTuple

from tiltyard.engine import Names
from tiltyard.systems.kharon.battle_map import OBSTACLE
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.previews import covered
from tiltyard.systems.kharon.rules import KharonCombat


def initials(names: Names) -> list[str]:
    """A character for each token: its number or its initial, or failing those any that is free."""
    free = [mark for mark in ascii_letters.swapcase() + digits if mark != OBSTACLE]
    marks = []
    for name in names:
        numbered = name[-2:-1] == " " and name[-1] in digits
        wanted = [name[-1]] if numbered else []
        wanted += [*name.upper(), *free]
        mark = next((mark for mark in wanted if mark in free), "?")
        marks.append(mark)
        free = [other for other in free if other != mark]
    return marks


class Threat(NamedTuple):
    """A wind-up that covers a square. The sooner sorts first, and a foe's before a friend's."""

    due: int
    friendly: bool
    seat: int


def threats(fight: KharonCombat, side: str | None) -> dict[int, list[Threat]]:
    """The wind-ups over each square, the most pressing first, for a viewer on this side."""
    over: dict[int, list[Threat]] = {}
    committed = (Threat(one.due, one.side == side, one.seat) for one in fight.tokens() if one.plan)
    for threat in sorted(committed):
        attacker = fight.combatants[threat.seat]
        for square in sorted(covered(fight, attacker, attacker.plan)):
            over.setdefault(square, []).append(threat)
    return over


def added_figures(me: Fighter) -> dict[str, Any]:
    """By label, the figures that a variant has added, if they are worth showing now."""
    return {
        one.label: getattr(me, name)
        for name, one in me.figures.items()
        if name not in Fighter.figures and one.shown and not one.secret and getattr(me, name)
    }


def countdown(due: int) -> str:
    """One character for the rounds that a wind-up has left, with this one counted."""
    return "!" if due == 1 else str(due) if due < 10 else "+"


def when_due(due: int) -> str:
    return {1: "this round", 2: "next round"}.get(due, f"in {due - 1} rounds")
