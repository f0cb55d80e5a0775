"""The fight page: the parts that every push redraws, and the dialogs that it fetches."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from tiltyard.bots.policies import policy_names
from tiltyard.engine.game import AnyGame, Game
from tiltyard.engine.markup import SEAM, cut
from tiltyard.fight.news import news_start
from tiltyard.fight.worlds import sees_public_board
from tiltyard.solver.policy import FAST
from tiltyard.table.errors import MissingError
from tiltyard.table.people import HOST
from tiltyard.table.player_view import PlayerView
from tiltyard.web.access import Visit, links_for
from tiltyard.web.pages.boards import board_pieces
from tiltyard.web.pages.cards import sheet_cards
from tiltyard.web.pages.news import log_html, log_items, news_pieces
from tiltyard.web.pages.rendering import is_published, page
from tiltyard.web.pages.rules import rulebook
from tiltyard.web.pages.standing import standing_html
from tiltyard.web.pages.turn import turn_html
from tiltyard.web.routing import Router

router = Router(prefix="/t/{table_id}")

_ROUNDS_OF_OPENING = 1
"""After these a phone has better uses for the goal's room."""


_EVERYBODY = "everybody"


def fragments(player: PlayerView) -> dict[str, Sequence[str]]:
    """Draw the parts that a push redraws, each under the id of the element that holds it.

    Each is a list of the pieces between its seams.
    """
    game, view, kept = player.game, player.view, player.cache.get
    logged, opening = len(view.log), view.rounds <= _ROUNDS_OF_OPENING
    return {
        "goal": [_goal(game, player.side, opening)],
        "board": _board(player),
        "standing": cut(standing_html(player)),
        "turn": cut(turn_html(player)),
        "news": kept(
            ("news", player.person), (player.sight, logged), lambda: news_pieces(game, view)
        ),
        "log": kept(
            ("log", _EVERYBODY if player.log_readers is None else player.person),
            (player.public.moment, logged, player.log_readers),
            lambda: log_items(game, view.log[player.log_start :], player.log_start),
        ),
    }


def _board(player: PlayerView) -> list[str]:
    table, game, view = player.public, player.game, player.view
    whose: Hashable = player.person
    inputs: object = player.sight, view.waiting, view.plans
    # A system's own drawing may do anything with the viewer's seats.
    is_described = type(game).draw_html is Game.draw_html
    if is_described and player.log_readers is None and sees_public_board(game, view):
        whose, inputs = _EVERYBODY, view.waiting
    return player.cache.get(
        ("board", whose),
        (inputs, table.moment, table.fight, len(view.log)),
        lambda: board_pieces(game, view, f"{table.id}/backdrop?fight={table.fight}", player.cache),
    )


@lru_cache(maxsize=1024)
def _goal(game: AnyGame, side: int | None, opening: bool) -> str:
    """Write the goal of the viewer's side, or the game's summary if they play none or several."""
    words = game.summary if side is None else game.describe_goal(side)
    return words and Markup('<p class="goal{}">{}</p>').format(" opening" * opening, words)


def table_page(request: Request, template: str, player: PlayerView, **context: Any) -> Response:
    """Fill a template that shows a table as one viewer sees it."""
    table, game = player.snapshot, player.game
    context |= {"game": game, "state": player.view.state, "grid": game.form_hints.grid}
    return page(request, template, table=table, guest=table.you.person != HOST, **context)


@router.get("")
async def fight(request: Request, visit: Visit) -> Response:
    player = visit.view()
    if player.snapshot.journey and not player.snapshot.fight:
        return RedirectResponse(f"/t/{visit.runner.id}/road", 303)
    parts = {name: Markup(str.join(SEAM, its)) for name, its in fragments(player).items()}
    return table_page(request, "fight.html", player, system=player.game, parts=parts)


@router.get("/backdrop")
async def backdrop(visit: Visit, fight: int | None = None) -> Response:
    picture = visit.played(fight).fight.opening.game.backdrop()
    if picture is None:
        raise MissingError("this fight has no picture.")
    lasting = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(picture, media_type="image/webp", headers=lasting)


@router.get("/log")
async def whole_log(request: Request, visit: Visit) -> Response:
    player = visit.view()
    game, log = player.game, player.view.log
    start, title = news_start(game, player.view)
    earlier = log_html(game, log[:start], 0)
    news, table = log_html(game, log[start:], start), player.snapshot.table
    return page(request, "fight/log.html", earlier=earlier, title=title, news=news, table=table)


@router.get("/rules")
async def rules(request: Request, visit: Visit) -> Response:
    game = visit.view().game
    return page(request, "rules/book.html", **rulebook(type(game), game.setup.rules))


@router.get("/sheets")
async def sheets(request: Request, visit: Visit) -> Response:
    # A newcomer is listed on an arbitrary square, so only the opening's warnings are true.
    game, warnings = visit.view().game, visit.played().fight.opening.game.warnings()
    return page(request, "fight/sheets.html", game=game, warnings=warnings, cards=sheet_cards)


@router.get("/seats")
async def seats(request: Request, visit: Visit) -> Response:
    player = visit.view()
    links = links_for(request, player.snapshot.table, visit.person == HOST)
    policies = policy_names(type(player.game))
    if is_published():
        del policies[FAST.name]  # It has not learned the fights that came solved.
    return table_page(request, "fight/seats.html", player, links=links, policies=policies)
