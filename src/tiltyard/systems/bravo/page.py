"""A fight in a browser: each bravo's Fight Dice, Poise and cards, and their latest roll."""

from pathlib import Path
from typing import NamedTuple

from tiltyard.engine import Line, View, markup
from tiltyard.systems.bravo import words
from tiltyard.systems.bravo.corrections import CorrectableRules

_TEMPLATE = Path(__file__).with_name("board.html")


class _Throw(NamedTuple):
    place: int
    roll: Line
    outcome: str


def draw(game: CorrectableRules, view: View) -> str:
    choice = markup.own_choice(view)
    offered = list(map(str, choice.actions)) if choice else []
    return markup.render(
        _TEMPLATE,
        game,
        state=view.state,
        words=words,
        offered=offered,
        aimed_at=_aimed_at(game, view, offered),
        throws=_latest_throws(view),
    )


def _aimed_at(game: CorrectableRules, view: View, offered: list[str]) -> dict[int, list[str]]:
    """The offered actions by their target, so that considering one marks that bravo."""
    plays, aimed = game.plays(view.state), dict[int, list[str]]()
    for action in offered:
        stage, move = game.move(view.state.seat, action) or (None, plays.get(action))
        if move and stage != "retreat" and move.target != view.state.seat:
            aimed.setdefault(move.target, []).append(action)
    return aimed


def _latest_throws(view: View) -> dict[int | None, _Throw]:
    return {
        line.seat: _Throw(place, line, view.log[place + 1].text)
        for place, line in enumerate(view.log[:-1])
        if line.faces
    }
