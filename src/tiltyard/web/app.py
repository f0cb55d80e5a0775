"""The web application: its routers, and what stands around them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI

from tiltyard.jobs import Executor
from tiltyard.table.registry import TableRegistry
from tiltyard.web import api, journeys, login, push
from tiltyard.web.editors import characters, documents, encounters
from tiltyard.web.editors import journeys as journey_editor
from tiltyard.web.editors import pages as editor_pages
from tiltyard.web.errors import REFUSALS, ErrorReply, explain
from tiltyard.web.guard import Guard, RateLimit
from tiltyard.web.pages import fight, home, review, rules, static, tools
from tiltyard.web.site import Site
from tiltyard.web.system_files import FollowSystemFiles
from tiltyard.web.workbench import routes as workbench
from tiltyard.web.workbench.jobs import RecentRuns

_API = [push, login, encounters, characters, documents, journeys, journey_editor, workbench]
_WITH_PAGES = [journey_editor, journeys, workbench]
_PAGES = [home, fight, review, rules, static, tools, editor_pages]


def create_app(
    site: Site,
    folder: Path | None = None,
    rate: RateLimit | None = None,
    executor: Executor | None = None,
) -> FastAPI:
    """Make the application. `folder` holds the store, and is by default the user's data folder.

    All background work goes to `executor` if one is given, and otherwise to worker processes.
    """
    app = FastAPI(
        title="Tiltyard",
        version=version("tiltyard"),
        summary="Send the host's or a guest's token as `Authorization: Bearer TOKEN`.",
        openapi_url="/api/openapi.json",
        # Both of these pages would load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # Behind a proxy, a redirect would be built on an address that browsers cannot reach.
        redirect_slashes=False,
        responses={"4XX": {"model": ErrorReply, "description": "Refused, with nothing changed."}},
        exception_handlers=dict.fromkeys(REFUSALS, explain),
        lifespan=_lifespan,
    )
    app.state.site, app.state.tables = site, TableRegistry(folder, executor)
    app.state.workbench = RecentRuns(app.state.tables.workers.workbench)
    app.add_middleware(FollowSystemFiles)
    app.add_middleware(Guard, site=site, rate=rate or RateLimit())
    # Routes are tried in order, and most requests are answers.
    for router in (api.router, api.hosting, *(module.router for module in _API)):
        app.include_router(router)
    for router in (*(one.pages for one in _WITH_PAGES), *(one.router for one in _PAGES)):
        app.include_router(router, include_in_schema=False)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.tables.close()
