"""The API for characters. The host's are kept on the server, and a guest's in their browser."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, Field

from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.engine.files.text import fold
from tiltyard.engine.journal import Noted
from tiltyard.table import shelf
from tiltyard.table.refusals import ForbiddenError
from tiltyard.table.roster import HOST, Brought
from tiltyard.table.shared import SharedTable, must_be_host
from tiltyard.table.shelf import Document
from tiltyard.table.table import playable
from tiltyard.web.access import HostOnly, IsHost, TheHall, Visit
from tiltyard.web.editors.cards import Preview
from tiltyard.web.editors.encounters import download
from tiltyard.web.editors.seating import on_trial, own_fields, points_spent, seated, sheet_of
from tiltyard.web.editors.uploads import Uploaded
from tiltyard.web.editors.workshop import Workshop


async def _host_or_guest(is_host: IsHost, hall: TheHall, table: str | None = None) -> None:
    if not is_host:
        if table is None:
            raise ForbiddenError("this needs the host's link, or the link to a table.")
        hall.table(table)


HostOrGuest = Depends(_host_or_guest)
"""Admits the host, and whoever gives a table's id as `?table=`."""


async def _workshop(system: str, hall: TheHall, table: str | None = None) -> Workshop:
    return Workshop(system, hall.table(table).shared.fight.opening if table else None)


TheShop = Annotated[Workshop, Depends(_workshop)]

router = APIRouter(prefix="/api", tags=["characters"])


class Kept(BaseModel):
    id: str
    character: Document


class Place(BaseModel):
    seat: int
    name: str
    side: str


class Arrival(Place):
    """A character that waits to take a combatant's place."""

    player: str
    character: str
    points: int | None
    sheet: Preview


class Gate(BaseModel):
    seats: list[Place] = Field(description="Those for which you may bring a character.")
    waiting: list[Arrival]
    under_way: bool = Field(description="Admitting them would set aside an unfinished fight.")


@router.get("/systems/{system}/blueprint", dependencies=[HostOrGuest])
def blueprint(shop: TheShop) -> dict[str, Any]:
    """The shapes of a system's forms, and its named content."""
    return shop.blueprint()


@router.post("/systems/{system}/sheets", dependencies=[HostOrGuest])
def work_out_sheet(shop: TheShop, character: Document) -> Preview:
    return sheet_of(shop, character)


@router.post("/systems/{system}/sheets/toml", dependencies=[HostOrGuest], response_class=Response)
def character_as_toml(shop: TheShop, character: Document) -> Response:
    encounter, seat = on_trial(shop, character)
    if shop.leans_on_own_content(character):
        character = encounter.to_dict()["combatants"][seat]
    return download(encounter.game.names[seat], _filed(shop, character))


@router.post("/systems/{system}/sheets/uploads", dependencies=[HostOrGuest])
def character_from_toml(shop: TheShop, upload: Uploaded) -> Document:
    """Reads and checks the character's file that is the body, and keeps nothing."""
    document = upload.toml()
    try:
        if fold(str(document.get("system", shop.name))) != fold(shop.name):
            raise InputError(f"it is for {document['system']}, and this is {shop.system.title}.")
        if "combatants" in document:
            raise InputError("it is a whole encounter, not a character.")
        on_trial(shop, document)
    except InputError as error:
        raise InputError(f"{upload.name}: {error}") from None
    return own_fields(shop, document)


@router.get("/systems/{system}/characters", dependencies=[HostOnly])
def list_characters(shop: TheShop) -> list[Kept]:
    kept = shelf.characters(shop.name)
    return [Kept(id=key, character=own_fields(shop, kept.read(key))) for key in kept.ids()]


@router.post("/systems/{system}/characters", dependencies=[HostOnly], status_code=201)
async def save_character(shop: TheShop, character: Document) -> Kept:
    encounter, seat = on_trial(shop, character)
    key = shelf.characters(shop.name).add(encounter.game.names[seat], _filed(shop, character))
    return Kept(id=key, character=own_fields(shop, character))


@router.put("/systems/{system}/characters/{key}", dependencies=[HostOnly])
async def replace_character(shop: TheShop, key: str, character: Document) -> Kept:
    on_trial(shop, character)
    shelf.characters(shop.name).replace(key, _filed(shop, character))
    return Kept(id=key, character=own_fields(shop, character))


@router.delete("/systems/{system}/characters/{key}", dependencies=[HostOnly], status_code=204)
async def delete_character(shop: TheShop, key: str) -> None:
    shelf.characters(shop.name).delete(key)


@router.get("/tables/{table_id}/characters")
async def see_gate(visit: Visit) -> Gate:
    """The characters that wait to be admitted to a table."""
    shared = visit.table.shared
    return Gate(
        seats=[_place(shared, seat) for seat in _seats_of(shared, visit.person)],
        waiting=list(_arrivals(shared)),
        under_way=not shared.fight.over,
    )


@router.put("/tables/{table_id}/characters/{seat}")
async def bring_character(visit: Visit, seat: int, character: Document) -> Gate:
    """Offer a character for a seat that you hold. The fight changes only if the host admits it."""
    with visit.table.change() as shared:
        person = _holder(shared, visit.person, seat)
        shop = Workshop(shared.fight.encounter.system)
        fields = own_fields(shop, character)
        name = _with_characters(shared, {seat: fields}).game.names[seat]
        offer = Brought(person=person, system=shop.name, character=fields)
        if _waiting(shared).get(seat) != offer:
            shared.roster.brought[seat] = offer
            who, whose = shared.roster.name(person), shared.game.names[seat]
            news = f"{who} brings {name} to take the place of {whose}, if the host admits them."
            shared.fight.apply(Noted(news))
    return await see_gate(visit)


@router.delete("/tables/{table_id}/characters/{seat}")
async def turn_character_away(visit: Visit, seat: int) -> Gate:
    with visit.table.change() as shared:
        _holder(shared, visit.person, seat)
        shared.roster.brought.pop(seat, None)
    return await see_gate(visit)


@router.post("/tables/{table_id}/admissions")
async def admit_characters(visit: Visit) -> Gate:
    """Begin the encounter afresh with every waiting character in it. Players keep their seats."""
    with visit.table.change() as shared:
        must_be_host(visit.person, "admit characters")
        if not _waiting(shared):
            raise InputError("no character is waiting to be admitted.")
        shared.next_fight(HOST, None, _with_characters(shared, {}), None)
        shared.roster.brought.clear()
    return await see_gate(visit)


def _filed(shop: Workshop, character: Document) -> Document:
    return {"system": shop.name, **own_fields(shop, character)}


def _seats_of(shared: SharedTable, person: int | None) -> list[int]:
    """A combatant who was added in mid-fight has no place in the next one."""
    seats = playable(shared.game) if person == HOST else shared.roster.seats_of(person)
    return [seat for seat in seats if seat < len(shared.fight.opening.game.names)]


def _holder(shared: SharedTable, person: int | None, seat: int) -> int:
    if person is None or seat not in _seats_of(shared, person):
        raise ForbiddenError("you can bring a character only to a seat that you hold.")
    return person


def _waiting(shared: SharedTable) -> dict[int, Brought]:
    """An offer lapses when its maker leaves the seat, or the table turns to another system."""
    return {
        seat: offer
        for seat, offer in shared.roster.brought.items()
        if offer.system == shared.fight.encounter.system and seat in _seats_of(shared, offer.person)
    }


def _with_characters(shared: SharedTable, more: dict[int, Document]) -> Encounter:
    opening = shared.fight.opening
    waiting = {seat: offer.character for seat, offer in _waiting(shared).items()}
    return seated(Workshop(opening.system), opening.to_dict(), waiting | more)


def _place(shared: SharedTable, seat: int) -> Place:
    game = shared.game
    return Place(seat=seat, name=game.names[seat], side=game.sides[game.side_of[seat]])


def _arrivals(shared: SharedTable) -> Iterator[Arrival]:
    shop = Workshop(shared.fight.opening.system, shared.fight.opening)
    for seat, offer in _waiting(shared).items():
        sheet = sheet_of(shop, offer.character)
        yield Arrival(
            **dict(_place(shared, seat)),
            player=shared.roster.name(offer.person),
            character=str(offer.character.get("name")),
            points=None if sheet.faults else points_spent(shop, *on_trial(shop, offer.character)),
            sheet=sheet,
        )
