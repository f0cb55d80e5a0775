"""Playing a journey in the browser."""

from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.journeys.odds import StretchOdds, quick_odds, stretch_odds
from tiltyard.journeys.progress import Playthrough
from tiltyard.journeys.reader import (
    journey_called,
)
from tiltyard.table.journeys import open_playthrough, save_playthrough, saved_journeys
from tiltyard.table.people import HOST
from tiltyard.table.registry import TableRegistry
from tiltyard.table.snapshot import Snapshot
from tiltyard.web.access import HostOnly, Tables, Visit
from tiltyard.web.pages.rendering import page
from tiltyard.web.routing import Router, off_loop

router = Router(prefix="/api", dependencies=[HostOnly], tags=["journeys"])
pages = Router()


class NewJourney(BaseModel):
    name: str = Field(description="A shipped journey, or one of the user's own.")
    pace: float = Field(default=0, ge=0, le=5, description="Seconds before each bot's turn.")


class NextStop(BaseModel):
    friends: bool = Field(False, description="Open the host's seats in the party, but the first.")


@router.get("/journeys")
async def list_journeys(tables: Tables) -> list[dict[str, Any]]:
    """List every saved journey, the terminal's too. The one played last comes first."""
    return [one._asdict() for one in saved_journeys(tables.store)[0]]


@router.post("/journeys", status_code=201)
async def start_journey(body: NewJourney, tables: Tables) -> dict[str, Any]:
    playthrough = Playthrough(await off_loop(journey_called, body.name))
    playthrough.progress.options.pace = body.pace
    save_playthrough(tables.store, playthrough)
    return playthrough.summary()._asdict()


@router.delete("/journeys/{number}", status_code=204)
async def delete_journey(number: int, tables: Tables) -> None:
    """Delete a journey. Its fights stay among the saved fights."""
    tables.delete_journey(number)


@router.post("/journeys/{number}/fights")
async def lead_on(number: int, body: NextStop, tables: Tables) -> dict[str, str]:
    """Give the present fight's table, and begin the fight if need be. People keep their seats."""
    return {"table": tables.lead_on(number, friends=body.friends).id}


@router.post("/journeys/{number}/table")
async def lay_table(number: int, tables: Tables) -> dict[str, str]:
    """Give a journey's table, at which its past fights can be looked at. No fight begins."""
    return {"table": tables.of_journey(number).id}


@router.get("/journeys/{number}/odds")
async def odds_of_resting(
    number: int, tables: Tables, quick: bool = False
) -> dict[str, Any] | None:
    """Give the chance of reaching the next rest, or with `quick` null unless soon solved."""
    playthrough = open_playthrough(tables.store, number)
    if playthrough.place is None:
        raise InputError("this journey is over.")
    most = playthrough.progress.options.max_states
    work_out = quick_odds if quick else partial(stretch_odds, max_states=most)
    odds = await tables.workers.run(work_out, *playthrough.odds_arguments())
    return odds_as_json(odds) if odds else None


def odds_as_json(odds: StretchOdds) -> dict[str, Any]:
    return {**odds.to_dict(), "figure": odds.figure, "basis": odds.basis}


@pages.get("/journeys/{number}", dependencies=[HostOnly])
async def road(request: Request, number: int, tables: Tables) -> Response:
    playthrough, table = open_playthrough(tables.store, number), None
    # The road can be read even if its table is gone or damaged.
    with suppress(InputError):
        table = tables.runner(playthrough.progress.table or "").view(HOST).snapshot
    return _road(request, tables, playthrough, table)


@pages.get("/t/{table_id}/road")
async def road_from_table(request: Request, visit: Visit) -> Response:
    """Show the road to anybody at the table, though only the host can lead the party on."""
    table = visit.view().snapshot
    if table.journey is None:
        return RedirectResponse(f"/t/{table.table}", 303)
    playthrough = open_playthrough(visit.tables.store, table.journey.id)
    return _road(request, visit.tables, playthrough, table)


def _road(
    request: Request, tables: TableRegistry, playthrough: Playthrough, table: Snapshot | None
) -> Response:
    finished = {one.id for one in tables.store.fights() if one.finished}
    return page(
        request,
        "journeys/road.html",
        number=playthrough.id,
        playthrough=playthrough,
        system=playthrough.journey.game_class,
        fights=finished & playthrough.progress.fights,
        table=table,
        guest=table is not None and table.you.role != "host",
    )
