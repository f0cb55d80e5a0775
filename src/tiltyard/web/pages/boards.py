"""A system's own drawing of a fight, or one made from its description of the board."""

from functools import lru_cache, partial
from hashlib import sha256
from typing import Any

from markupsafe import Markup, escape

from tiltyard.engine.board import Board, Piece
from tiltyard.engine.game import AnyGame
from tiltyard.engine.markup import SEAM, cut, side_class
from tiltyard.engine.view import View, own_choice
from tiltyard.fight.worlds import known_board
from tiltyard.table.view_cache import ViewCache
from tiltyard.web.pages.rendering import fragment, is_published, kept_fragment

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
        address = escape(
            published_backdrop(game) if is_published() else f"{backdrop}&digest={digest}"
        )
        return [str.replace(piece, _BACKDROP, f'<image href="{address}"') for piece in pieces]
    return pieces


def published_backdrop(game: AnyGame) -> str:
    """Name the file that holds the fight's picture in a published folder."""
    return f"backdrops/{_digest(game)}.webp"


def _described(game: AnyGame, view: View, cache: ViewCache) -> list[str]:
    described, choice = known_board(game, view), own_choice(view)
    offered = set(map(str, choice.actions if choice else ()))
    draw = partial(kept_fragment, cache, "", game=game, colours=_colours(game))
    has_order = described.order and len(game.names) > 2
    parts = {
        f"<!-- piece {one.seat} -->": _piece(game, one, offered, cache)
        for one in described.pieces()
    }
    parts["<!-- trays -->"] = draw("fight/trays.html", trays=described.trays)
    parts["<!-- order -->"] = draw("fight/order.html", order=described.order) if has_order else ""
    layout = {
        "meters": described.meters,
        "places": described.places,
        "offered": [place.action for place in described.places if place.action in offered],
        "acting": described.order[:1] if described.places else (),
        "companies": [
            (side, label, [(row.label, [one.seat for one in row.pieces]) for row in rows])
            for side, rows, label in described.companies
        ],
    }
    frame = cache.get("frame", (game, layout), partial(_frame, game, described, layout))
    return [parts.get(piece, piece) for piece in frame]


def _frame(game: AnyGame, described: Board, layout: dict[str, Any]) -> list[str]:
    shown = {one.seat for one in described.pieces()}
    gone = [seat for seat in range(len(game.names)) if seat not in shown]
    context = {"colours": _colours(game), "facing": described.has_rows, "gone": gone}
    return cut(fragment("fight/board.html", game=game, **context, **layout))


def _piece(game: AnyGame, one: Piece, offered: set[str], cache: ViewCache) -> str:
    its = [action for action in one.actions() if action in offered] if offered else []

    def drawn() -> str:
        meters = kept_fragment(cache, one.seat, "fight/meters.html", meters=one.meters, out=one.out)
        return fragment("fight/piece.html", game=game, one=one, offered=its, meters=meters)

    # A piece goes back and forth between these looks, so each of them is kept.
    return cache.get(("piece", one.seat, one.active, bool(its)), (game, one, its), drawn)


@lru_cache(maxsize=256)
def _colours(game: AnyGame) -> list[str]:
    """Give each seat's CSS class."""
    return [side_class(game, side) for side in game.side_of]


@lru_cache(maxsize=256)
def _digest(game: AnyGame) -> str:
    """Digest the fight's picture for its address, so that a browser may keep it for good."""
    picture = game.backdrop()
    return sha256(picture).hexdigest()[:16] if picture else ""
