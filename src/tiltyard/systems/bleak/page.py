"""A confrontation in a browser: both sides' Hit Boxes, this Round's dice, and the last Round's."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tiltyard.engine import View, markup
from tiltyard.engine.position import Position
from tiltyard.engine.view import LogSoFar
from tiltyard.systems.bleak.rules import ConfrontationRules
from tiltyard.systems.bleak.showdown import CRITICAL
from tiltyard.systems.bleak.tracks import Track, as_it_stands, notes, tracks_in
from tiltyard.systems.bleak.words import purpose

_TEMPLATE = Path(__file__).with_name("board.html")


class _Round(NamedTuple):
    tracks: list[Track]
    verdict: list[str]
    last_line: int


def draw(game: ConfrontationRules, view: View) -> str:
    choice = markup.own_choice(view)
    offered = choice.actions if choice else ()
    return markup.render(
        _TEMPLATE,
        game,
        state=as_it_stands(game, view),
        purpose=purpose,
        offered=offered,
        notes=notes,
        lock_ons={foe: action for action, foe in game.lock_ons.items() if action in offered},
        now=_round(game, view),
        # The next Clash follows a Showdown at once, and would hide the dice that the Foe rolled.
        before=_round(game, _before_this_round(view)) if view.position.scene else None,
        critical=CRITICAL,
    )


def _round(game: ConfrontationRules, view: View) -> _Round:
    verdict = [line.text for line in view.this_round() if line.kind in ("Showdown", "Filled")]
    return _Round(tracks_in(game, view), verdict, len(view.log) - 1)


def _before_this_round(view: View) -> View:
    between_rounds = Position(view.state, view.position.question)
    log = LogSoFar(view.log, len(view.log) - len(view.this_round()) - 1)
    return replace(view, position=between_rounds, log=log)
