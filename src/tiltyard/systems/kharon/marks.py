"""What any picture of a battle marks: each token's letter, and the squares under threat."""

from string import ascii_letters, digits

from tiltyard.engine import Names
from tiltyard.systems.kharon.board import OBSTACLE, squares_in
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.state import State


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


def countdowns(rules: Rules, state: State) -> dict[int, int]:
    """For each threatened square, the rounds until the first blow."""
    soonest: dict[int, int] = {}
    for seat, one in enumerate(state.fighters):
        if one.windup:
            for square in squares_in(rules.threat(state, seat, one.windup)):
                soonest[square] = min(one.due, soonest.get(square, one.due))
    return soonest


def when_due(due: int) -> str:
    return {1: "this round", 2: "next round"}.get(due, f"in {due - 1} rounds")
