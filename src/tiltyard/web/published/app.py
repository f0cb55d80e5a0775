"""A published page's application: the server's routes for play, and a few of its own."""

import re
from typing import Annotated

from fastapi import FastAPI, Header, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup
from starlette.types import Receive, Scope, Send

from tiltyard.engine.seats import playable_sides
from tiltyard.fight.fight import Fight
from tiltyard.fight.options import TableOptions
from tiltyard.files import registry
from tiltyard.jobs import Executor, Inline
from tiltyard.journeys.progress import Playthrough
from tiltyard.publishing.edition import Edition
from tiltyard.publishing.playtest import read_playtest, write_playtest
from tiltyard.table.errors import MissingError
from tiltyard.table.journeys import save_playthrough, saved_journeys
from tiltyard.table.registry import TableRegistry
from tiltyard.table.table import Table
from tiltyard.web import push
from tiltyard.web.access import Tables, Visit
from tiltyard.web.errors import REFUSALS, explain
from tiltyard.web.pages import fight
from tiltyard.web.pages.boards import board
from tiltyard.web.pages.fight import table_page
from tiltyard.web.pages.rendering import fragment, page, templates
from tiltyard.web.pages.rules import rulebook
from tiltyard.web.routing import Router
from tiltyard.web.site import Site
from tiltyard.web.system_files import FollowSystemFiles

_FILE_OF_THE_SERVER = re.compile(
    r'(<(?:link|img|script(?! type="module"))\b[^>]*=")/(static|boards)/'
)
_LINK = re.compile(r'(<a\b[^>]* href=")/')

router = Router()


def create_app(edition: Edition, thinker: Executor) -> FastAPI:
    """Make the application. It needs no guard, since only its own page can reach it."""
    app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys(REFUSALS, explain))
    app.state.site, app.state.tables = Site(), TableRegistry(None, thinker, Inline())
    app.add_middleware(FollowSystemFiles)
    templates.globals["edition"] = edition
    for one in (router, fight.router, push.router):
        app.include_router(one)

    async def try_other_routes(scope: Scope, receive: Receive, send: Send) -> None:
        add_other_routes(app)
        await app.router(scope, receive, send)

    app.router.default = try_other_routes
    return app


def add_other_routes(app: FastAPI) -> None:
    """Routes are slow to make, so these wait until they are asked for or a fight is on show."""
    from tiltyard.web import api, journeys
    from tiltyard.web.pages import review

    if app.router.default != app.router.not_found:
        app.router.default = app.router.not_found
        for one in (api.router, review.router, journeys.router, journeys.pages, api.hosting):
            app.include_router(one)


def within_folder(html: str) -> str:
    """Keep a page's files and links within the folder, wherever that has been put.

    A link's address goes after the #, where the shell finds it even in a new tab.
    """
    return _LINK.sub(r"\1#/", _FILE_OF_THE_SERVER.sub(r"\1\2/", html))


def _edition() -> Edition:
    edition = templates.globals["edition"]
    assert isinstance(edition, Edition)
    return edition


def _options() -> TableOptions:
    pace = templates.get_template("parts.html").module.PACE  # type: ignore[attr-defined]
    # The bots' learning is only to be read, so they may as well wait for it.
    return TableOptions(one_screen=True, seeded=True, pace=pace)


@router.get("/")
async def front(request: Request, tables: Tables, loading: bool = False) -> Response:
    edition = _edition()
    first = next(edition.every_encounter())
    systems = {name: registry.system(name) for name in edition.systems}
    return page(
        request,
        "published/front.html",
        is_loading=loading,
        first=first,
        board=board(first.game, Fight(first, seed=0).view(), "backdrop"),
        systems=systems,
        system=first.game if len(systems) == 1 else None,
        rulebook=lambda one: rulebook(
            one, None if len(edition.places) > 1 else first.game.setup.rules
        ),
        kept=_kept(tables),
    )


@router.get("/kept")
async def kept(tables: Tables) -> Response:
    """Draw the part of the first page that could not be known when it was published."""
    return HTMLResponse(_kept(tables))


def _kept(tables: TableRegistry) -> Markup:
    fights, under_way = tables.listing(), saved_journeys(tables.store)[0]
    played = {one.system for one in fights} | {one.system for one in under_way}
    systems = {name: registry.system(name) for name in _edition().systems if name in played}
    return Markup(
        fragment("published/kept.html", fights=fights, under_way=under_way, systems=systems)
    )


@router.get("/play")
async def play(tables: Tables) -> Response:
    """Take up the reader's latest fight or journey if it is unfinished, or else begin the first."""
    if journey := next((one for one in saved_journeys(tables.store)[0] if one.next), None):
        return RedirectResponse(f"/journeys/{journey.id}", 303)
    if table := next((one.table for one in tables.listing()[:1] if not one.finished), None):
        return RedirectResponse(f"/t/{table}", 303)
    return await start(next(iter(_edition().encounters or _edition().journeys)), tables)


@router.get("/start/{name}")
async def start(name: str, tables: Tables, hot_seat: bool = False) -> Response:
    edition = _edition()
    if name in edition.journeys:
        playthrough = Playthrough(edition.journeys[name])
        playthrough.progress.options = _options()
        save_playthrough(tables.store, playthrough)
        return RedirectResponse(f"/journeys/{playthrough.id}", 303)
    if name not in edition.encounters:
        raise MissingError("this page has no such encounter.")
    encounter = edition.encounter(name)
    seats = dict.fromkeys(playable_sides(encounter.game) if hot_seat else (), "host")
    return RedirectResponse(f"/t/{tables.create(encounter, seats, _options()).id}", 303)


@router.get("/report/{name}")
async def report(request: Request, name: str) -> Response:
    if not (_edition().has_reports and name in _edition().encounters):
        raise MissingError("this page has no such report.")
    system = registry.system(_edition().encounters[name]["system"])
    return page(request, "published/report.html", name=name, system=system)


@router.get("/playtest")
async def open_playtest(tables: Tables, text: str = "") -> Response:
    playtest = read_playtest(text)
    if (played := _edition().fight(playtest.mark)) is None:
        raise MissingError(
            "this playtest is of a fight that is not on this page. It comes from another page, "
            "or from before the encounter was changed."
        )
    replayed, ahead = playtest.replayed(played)
    runner = tables.share(Table(replayed, options=_options(), ahead=ahead))
    return RedirectResponse(f"/t/{runner.id}/review", 303)


@router.get("/t/{table_id}/playtest")
async def offer_playtest(
    request: Request, visit: Visit, published_at: Annotated[str, Header()] = ""
) -> Response:
    table = visit.played(finished=True)
    text = write_playtest(table.fight, _edition(), table.ahead)
    return page(request, "published/playtest.html", text=text, address=published_at)


@router.get("/t/{table_id}/tools")
async def options(request: Request, visit: Visit) -> Response:
    return table_page(request, "published/options.html", visit.view())
