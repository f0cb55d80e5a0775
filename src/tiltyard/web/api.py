"""The JSON API for hosting and playing, which does all that the table's pages do.

A call that changes a table is on disk before it returns the caller's new snapshot.
"""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from tiltyard.analysis.previews import Forecast, forecast
from tiltyard.bots.policies import policy_names
from tiltyard.engine.errors import InputError
from tiltyard.fight.options import TableOptions
from tiltyard.fight.saves import LogLine
from tiltyard.fight.script import parse_faces, write_encounter, write_script
from tiltyard.table.errors import ForbiddenError, StaleError
from tiltyard.table.people import HOST
from tiltyard.table.player_view import log_of
from tiltyard.table.registry import ListedFight, Visitor
from tiltyard.table.snapshot import ChoicePrompt, SeatAdvice, Snapshot
from tiltyard.table.table import Table
from tiltyard.web import bodies
from tiltyard.web.access import (
    HostOnly,
    IsHost,
    Links,
    Tables,
    Visit,
    guest_cookie,
    links_for,
    qr_code,
    set_cookie,
    visitor,
)
from tiltyard.web.pages.home import ExampleFight, installed_systems
from tiltyard.web.routing import Router, off_loop

router = Router(prefix="/api/tables/{table_id}", tags=["playing"])
hosting = Router(prefix="/api", tags=["hosting"])


class Admission(BaseModel):
    token: str
    table: Snapshot


class Controls(BaseModel):
    bot_prompts: list[ChoicePrompt]
    correctable: dict[int, dict[str, Any]]


class ActionPreview(BaseModel):
    text: str = ""
    marks: dict[int, str] = {}


class SystemSummary(BaseModel):
    name: str
    title: str
    summary: str
    credit: str
    policies: dict[str, str]
    examples: list[ExampleFight]


class Svg(Response):
    media_type = "image/svg+xml"


@router.post("/answers", response_model=Snapshot)
async def answer(body: bodies.PromptAnswer, table_id: str, request: Request) -> Snapshot | Response:
    """Make a choice or seal a plan. The host may also answer a bot's prompt.

    With `Prefer: return=minimal`, for a caller who has the socket, the reply is 204 and empty.
    """

    def answered(*, catch_up: bool) -> Visitor:
        visit = visitor(request, table_id, catch_up=catch_up)
        with visit.runner.change() as table:
            table.answer(visit.person, body.prompt, body.action)
        return visit

    # A save is refused if the fight has been played elsewhere, so only then need the disk be read.
    try:
        visit = answered(catch_up=False)
    except (StaleError, ForbiddenError):
        visit = answered(catch_up=True)
    if request.headers.get("prefer") == "return=minimal":
        return Response(status_code=204)
    return visit.view().snapshot


@router.post("/rolls")
async def roll(body: bodies.Faces, visit: Visit) -> Snapshot:
    """Give the faces of real dice."""
    faces = parse_faces(body.faces) if isinstance(body.faces, str) else body.faces
    return visit.act(Table.roll, body.prompt, faces)


@router.post("/withdrawals")
async def withdraw(body: bodies.AtPrompt, visit: Visit) -> Snapshot:
    """Take back a sealed plan while somebody is still choosing."""
    return visit.act(Table.withdraw, body.prompt)


@router.post("/undo")
async def undo(body: bodies.UndoRequest, visit: Visit) -> Snapshot:
    """Undo. Only the host can go back past a roll, a revealed plan or another person's choice."""
    return visit.act(Table.undo, body.moment, whole_round=body.whole_round)


@router.post("/guests", status_code=201)
async def join(
    body: bodies.Joining, visit: Visit, request: Request, response: Response
) -> Admission:
    """Join by name. The token is also set as a cookie."""
    if visit.person is not None:
        raise InputError(f"you are at this table already, as {visit.view().snapshot.you.name}.")
    with visit.runner.change() as table:
        token = table.join(body.name, body.seat, claim=body.claim)
    set_cookie(request, response, guest_cookie(visit.runner.id), token)
    return Admission(token=token, table=visit.runner.view(table.people.guest_with(token)).snapshot)


@router.post("/claims/{person}", dependencies=[HostOnly])
async def settle_claim(person: int, body: bodies.ClaimAnswer, visit: Visit) -> Snapshot:
    """Answer a claim. If it is granted, this person takes the name and seats that they claim."""
    return visit.act(Table.settle_claim, person, granted=body.granted)


@router.patch("/people/{person}")
async def rename(person: int, body: bodies.Naming, visit: Visit) -> Snapshot:
    return visit.act(Table.rename, person, body.name)


@router.delete("/people/{person}")
async def dismiss(person: int, visit: Visit) -> Snapshot:
    """Leave, or as the host send a guest away. Their token ends and their seats open."""
    return visit.act(Table.dismiss, person)


@router.put("/seats/{seat}")
async def assign_seat(seat: int, body: bodies.SeatAssignment, visit: Visit) -> Snapshot:
    """Give a seat to a person or a bot. A plan that is sealed in it is withdrawn unseen."""
    return visit.act(Table.assign, seat, body.player())


@router.put("/sides/{side}", dependencies=[HostOnly])
async def assign_side(side: int, body: bodies.SeatAssignment, visit: Visit) -> Snapshot:
    """Assign every seat of a side. Sides are numbered from 0, in the encounter's order."""
    return visit.act(Table.assign_side, side, body.player())


@router.put("/focus")
async def focus(body: bodies.Focus, visit: Visit) -> Snapshot:
    """Put one seat's prompt first among yours, even if it has sealed a plan: answering replaces it.

    The host may name a bot's seat, to order it.
    """
    visit.table.focus(visit.person, body.seat)
    visit.runner.refresh(visit.person)
    return visit.view().snapshot


@router.patch("/options", dependencies=[HostOnly])
async def set_options(body: bodies.OptionChanges, visit: Visit) -> Snapshot:
    return visit.act(Table.configure, body.model_dump(exclude_none=True))


@router.post("/corrections", dependencies=[HostOnly])
async def correct(body: bodies.CorrectionRequest, visit: Visit) -> Snapshot:
    """Set a value, or move, add or remove a combatant. A newcomer is played as its side is."""
    return visit.act(Table.correct, body.moment, body.text)


@router.post("/fights", dependencies=[HostOnly])
async def next_fight(body: bodies.NextFight, visit: Visit) -> Snapshot:
    """Start a rematch or a new encounter. People keep their seats.

    In a journey, a rematch starts the stop over. Another encounter leaves the journey waiting.
    """
    encounter = body.given()
    visit.next_fight(body.moment, encounter, body.seed, rematch=not encounter)
    return visit.view().snapshot


# Reading a table, as the caller may see it. `fight` names an earlier fight of the same table.


@router.get("")
async def snapshot(visit: Visit) -> Snapshot:
    return visit.view().snapshot


@router.get("/advice")
async def advice(visit: Visit) -> dict[int, SeatAdvice]:
    """Wait for the advice on each of your prompts, and give it by seat."""
    return await visit.runner.advice(visit.person)


@router.get("/preview")
async def preview(visit: Visit, prompt: str, action: bodies.Text) -> ActionPreview:
    """Say what an action would do, as a whole and by seat. It is empty unless you are so asked."""
    player = visit.view()
    seat = next((seat for seat in player.asked if player.prompt_id(seat) == prompt), None)
    if seat is None:
        return ActionPreview()
    legal, view = visit.table.fight.parse(seat, action, sealed_too=True), player.view
    known = player.cache.get(
        ("previews", player.person), (prompt, player.sight, view.plans), dict[Any, Forecast]
    )
    if legal not in known:
        known[legal] = await off_loop(forecast, player.game, view, seat, legal)
    text, marks = known[legal]
    return ActionPreview(text=text, marks={seat: mark.text for seat, mark in marks.items()})


@router.get("/sheets")
async def sheets(visit: Visit) -> dict[str, dict[str, Any]]:
    game = visit.view().game
    return {name: game.sheet(seat) for seat, name in enumerate(game.names)}


@router.get("/controls", dependencies=[HostOnly])
async def controls(visit: Visit) -> Controls:
    """List the bots' prompts that the host may answer, and by seat what a correction may set."""
    player = visit.view()
    seats, game, state = player.snapshot.seats, player.game, player.view.state
    bots = [one.seat for one in seats if one.takes_orders and (one.waiting or one.sealed)]
    return Controls(
        bot_prompts=[player.prompt(seat).model_copy(update={"advice": None}) for seat in bots],
        correctable={one.seat: dict(game.correctable(state, one.seat)) for one in seats},
    )


@router.get("/log")
async def log(
    visit: Visit, start: Annotated[int, Query(ge=0)] = 0, fight: int | None = None
) -> list[LogLine]:
    player = visit.view()
    is_present = fight in (None, player.snapshot.fight)
    return log_of(player.view if is_present else visit.played(fight).fight.view(), start)


@router.get("/script", response_class=PlainTextResponse)
async def script(visit: Visit, fight: int | None = None) -> str:
    """Write the fight as a script, without any plan that is still secret."""
    return write_script(visit.played(fight).fight)


@router.get("/encounter", response_class=PlainTextResponse)
async def encounter(visit: Visit, fight: int | None = None) -> str:
    """Write the encounter that the script is played on, as TOML."""
    return write_encounter(visit.played(fight).fight)


@router.get("/review")
async def review(visit: Visit, fight: int | None = None) -> dict[str, Any]:
    """Review a finished fight, as `tiltyard review --json` does."""
    return await visit.review(fight)


# Starting, listing and deleting, and the links that bring people in.


@hosting.get("/systems")
def list_systems() -> list[SystemSummary]:
    return [
        SystemSummary(
            name=name,
            title=game.title,
            summary=game.summary,
            credit=game.attribution(),
            policies=policy_names(game),
            examples=examples,
        )
        for name, (game, examples) in installed_systems().items()
    ]


@hosting.get("/fights", dependencies=[HostOnly])
async def list_fights(tables: Tables) -> list[ListedFight]:
    """List every saved fight, the terminal's too. The one played last comes first."""
    return tables.listing()


@hosting.delete("/fights/{number}", dependencies=[HostOnly], status_code=204)
async def delete_fight(number: int, tables: Tables) -> None:
    """Delete a fight. Its table keeps its link and its seats, and its journey the result."""
    tables.delete(number)


@hosting.post("/tables", dependencies=[HostOnly], status_code=201)
async def create_table(body: bodies.NewTable, tables: Tables) -> Snapshot:
    """Lay a table for a new fight, or for a saved one."""
    encounter = body.given()
    if body.fight is not None and encounter is None:
        return tables.resume(body.fight).view(HOST).snapshot
    if body.fight is not None or encounter is None:
        raise InputError("give one of example, toml, encounter and fight.")
    options = TableOptions(**body.options.model_dump(exclude_none=True))
    return tables.create(encounter, body.seats, options, body.seed).view(HOST).snapshot


@hosting.delete("/tables/{table_id}", dependencies=[HostOnly], status_code=204)
async def delete_table(table_id: str, tables: Tables) -> None:
    """Delete the table and its present fight. Its earlier fights stay in the list."""
    tables.delete_table(table_id)


@router.get("/links")
async def links(request: Request, visit: Visit, is_host: IsHost) -> Links:
    return links_for(request, visit.runner.id, is_host)


@router.get("/guest-qr.svg", response_class=Svg)
async def guest_qr_code(request: Request, visit: Visit) -> Svg:
    return Svg(qr_code(links_for(request, visit.runner.id, False).guest))


@router.get("/host-qr.svg", dependencies=[HostOnly], response_class=Svg)
async def host_qr_code_for_table(request: Request, visit: Visit) -> Svg:
    return Svg(qr_code(str(links_for(request, visit.runner.id, True).host)))


@hosting.get("/host-qr.svg", dependencies=[HostOnly], response_class=Svg)
async def host_qr_code(request: Request) -> Svg:
    return Svg(qr_code(str(links_for(request, None, True).host)))
