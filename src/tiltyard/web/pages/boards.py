"""A system's own drawing of a fight, or one made from its description of the board."""

from functools import lru_cache
from hashlib import sha256

from markupsafe import Markup, escape

from tiltyard.bots.worlds import known_board
from tiltyard.engine.board import Piece
from tiltyard.engine.game import AnyGame
from tiltyard.engine.markup import SEAM, cut, side_class
from tiltyard.engine.view import View, own_choice
from tiltyard.table.view_cache import ViewCache
from tiltyard.web.pages.rendering import fragment, kept_fragment

_BACKDROP = "<image data-backdrop"


def board(game: AnyGame, view: View, backdrop: str = "") -> Markup:
    """Draw the board. `backdrop` is the address of the fight's picture, from the page it is on."""
    return Markup(str.join(SEAM, board_pieces(game, view, backdrop, ViewCache())))


def board_pieces(game: AnyGame, view: View, backdrop: str, cache: ViewCache) -> list[str]:
    drawn = game.draw_html(view)
    if drawn is None:
        drawn = _described(game, view, cache)
    pieces = cut(drawn) if isinstance(drawn, str) else drawn
    if backdrop and (digest := _digest(game)):
        address = escape(f"{backdrop}&digest={digest}")
        return [str.replace(piece, _BACKDROP, f'<image href="{address}"') for piece in pieces]
    return pieces


def _described(game: AnyGame, view: View, cache: ViewCache) -> str:
    described, choice = known_board(game, view), own_choice(view)
    offered = set(map(str, choice.actions if choice else ()))
    colours = [side_class(game, side) for side in game.side_of]

    def piece_html(one: Piece) -> Markup:
        its = [action for action in one.actions() if action in offered] if offered else []
        # A piece goes back and forth between these looks, so each of them is kept.
        look = one.seat, one.active, bool(its)
        return kept_fragment(cache, look, "fight/piece.html", game=game, one=one, offered=its)

    pieces = {one.seat: piece_html(one) for one in described.pieces()}
    return fragment(
        "fight/board.html",
        game=game,
        board=described,
        facing=described.has_rows,
        colours=colours,
        offered=offered,
        pieces=pieces,
        gone=[seat for seat in range(len(game.names)) if seat not in pieces],
        trays=kept_fragment(cache, "", "fight/trays.html", trays=described.trays, colours=colours),
    )


@lru_cache(maxsize=256)
def _digest(game: AnyGame) -> str:
    """Digest the fight's picture for its address, so that a browser may keep it for good."""
    picture = game.backdrop()
    return sha256(picture).hexdigest()[:16] if picture else ""
