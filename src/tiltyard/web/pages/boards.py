"""A system's own board, or a plain one for a system that has none."""

from markupsafe import Markup

from tiltyard.engine.game import AnyGame
from tiltyard.engine.view import View
from tiltyard.web.pages.rendering import fragment


def board(game: AnyGame, view: View) -> Markup:
    drawn = game.draw_html(view)
    if drawn is None:
        rolls = (line for line in reversed(view.log) if line.faces)
        drawn = fragment("fight/plain_board.html", game=game, view=view, roll=next(rolls, None))
    return Markup(drawn)
