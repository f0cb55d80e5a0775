"""A duel in a browser: each bravo's Fight Dice and Poise, and their latest roll."""

from pathlib import Path
from typing import NamedTuple

from tiltyard.engine import Line, View, markup
from tiltyard.systems.bravo import words
from tiltyard.systems.bravo.rules import DuelRules

_TEMPLATE = Path(__file__).with_name("board.html")


class _Throw(NamedTuple):
    place: int
    roll: Line
    outcome: str


def draw(game: DuelRules, view: View) -> str:
    return markup.render(
        _TEMPLATE,
        game,
        state=view.state,
        words=words,
        most=max(game.rules.die_sides, game.rules.warmed_up_poise, *view.state.poise),
        throws=[_latest_throw(view, seat) for seat in (0, 1)],
    )


def _latest_throw(view: View, seat: int) -> _Throw | None:
    for place in reversed(range(len(view.log) - 1)):
        if view.log[place].faces and view.log[place].seat == seat:
            return _Throw(place, view.log[place], view.log[place + 1].text)
    return None
