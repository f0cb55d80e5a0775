"""Starting a journey, and leading its party to each fight in turn."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from tiltyard.analysis.journeys.odds import StretchOdds, quick_odds, stretch_odds
from tiltyard.engine.errors import InputError
from tiltyard.engine.files.text import match
from tiltyard.engine.journeys.reader import load_journey, named_journeys
from tiltyard.table.hall import Hall
from tiltyard.table.live import LiveTable
from tiltyard.table.refusals import MissingError
from tiltyard.table.roster import HOST
from tiltyard.table.travel import Travel
from tiltyard.table.travel_store import SavedTravel, delete_journey, saved_journeys
from tiltyard.web.access import HostOnly, TheHall

router = APIRouter(prefix="/api/journeys", dependencies=[HostOnly], tags=["journeys"])


class SettingOut(BaseModel):
    name: str = Field(description="A shipped journey, or one of the user's own.")
    pace: float = Field(default=0, ge=0, le=5, description="Seconds before each bot's turn.")


class Onward(BaseModel):
    friends: bool = Field(
        default=False, description="At a new table, leave open all the party's seats but the first."
    )


@router.get("")
async def list_journeys(hall: TheHall) -> list[dict[str, Any]]:
    """Every saved journey, the terminal's too. The one played last comes first."""
    return [one._asdict() for one in saved_journeys(hall.store)[0]]


@router.post("", status_code=201)
async def start_journey(body: SettingOut, hall: TheHall) -> dict[str, Any]:
    def load() -> Travel:
        # Only a listed name will do: a path would let a request read any file.
        files = dict(reversed(list(named_journeys())))
        return Travel(load_journey(files[match(body.name, files, "journey called")]))

    saved = SavedTravel(hall.store, await run_in_threadpool(load))
    saved.travel.progress.options.pace = body.pace
    saved.save()
    return saved.summary()._asdict()


@router.delete("/{number}", status_code=204)
async def forget_journey(number: int, hall: TheHall) -> None:
    """Its fights stay among the saved fights."""
    delete_journey(hall.store, number)


@router.post("/{number}/fights")
async def go_on(number: int, body: Onward, hall: TheHall) -> dict[str, str]:
    """The table of the present fight, which begins now if it has not. People keep their seats."""
    saved = _unfinished(hall, number)
    progress = saved.travel.progress
    if progress.fight is None:
        table = _next_table(hall, saved.travel, body.friends)
    else:
        table = hall.resume(progress.fight)
    progress.fight, progress.table = table.shared.record.id, table.id
    saved.save()
    return {"table": table.id}


@router.get("/{number}/odds")
async def odds_of_resting(number: int, hall: TheHall, quick: bool = False) -> dict[str, Any] | None:
    """The chance of reaching the next rest. With `quick`, null unless it is soon solved."""
    outlook = _unfinished(hall, number).travel.outlook()
    odds = await hall.workers.run(quick_odds if quick else stretch_odds, *outlook)
    return shown(odds) if odds else None


def shown(odds: StretchOdds) -> dict[str, Any]:
    return {**odds.to_dict(), "figure": odds.figure, "basis": odds.basis}


def _unfinished(hall: Hall, number: int) -> SavedTravel:
    saved = SavedTravel.open(hall.store, number)
    if saved.travel.finished:
        raise InputError("this journey is over.")
    return saved


def _next_table(hall: Hall, travel: Travel, friends: bool) -> LiveTable:
    encounter, progress = travel.encounter, travel.progress
    with suppress(MissingError):
        table = hall.table(progress.table or "")
        moment = table.sight(HOST).snapshot.moment
        with table.change() as shared:
            shared.next_fight(HOST, moment, encounter, None)
        return table
    owners = (*encounter.game.names, *encounter.game.sides)
    seats = {who: policy for who, policy in progress.policies.items() if who in owners}
    if friends:
        first, *others = travel.journey.party
        seats |= {first: "host"} | dict.fromkeys(others, "open")
    return hall.create(encounter, seats, progress.options.model_copy())
