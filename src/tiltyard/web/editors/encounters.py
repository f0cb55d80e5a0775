"""The encounter builder's API: drafts, their odds and maps, and the host's saved encounters."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field, ValidationError

from tiltyard.engine.errors import InputError
from tiltyard.engine.forms import Entrant, Grid
from tiltyard.engine.setup import MAX_COMBATANTS
from tiltyard.files import maps
from tiltyard.files.cautions import cautions
from tiltyard.files.content import tidy_keys
from tiltyard.files.encounter import Encounter
from tiltyard.files.notices import notices_to
from tiltyard.files.rosters import sheets
from tiltyard.files.rosters.preview import RosterPreview
from tiltyard.files.rosters.preview import preview as preview_of
from tiltyard.files.rosters.roster import Roster, RosterFile, on_offer, sheets_with_headers
from tiltyard.files.rosters.sheet_model import column_letters
from tiltyard.solver.costs import Pace
from tiltyard.table import documents
from tiltyard.table.documents import Document
from tiltyard.web.access import HostOnly, Tables
from tiltyard.web.editors.collection import Encounters, SaveRequest
from tiltyard.web.editors.context import EditorContext, FieldError, faults_in, groups_in
from tiltyard.web.editors.documents import Uploaded, WithText
from tiltyard.web.editors.forecast import Effort, for_the_builder, work_out
from tiltyard.web.pages.cards import as_json
from tiltyard.web.routing import Router, off_loop

router = Router(prefix="/api", tags=["encounters"], dependencies=[HostOnly])

_CLIENT_HAS_GONE = 499
_POLL_SECONDS = 0.1


class MapImport(BaseModel):
    file_name: str = Field(default="the map", max_length=255)
    side: list[int] = Field([], max_length=MAX_COMBATANTS, description="Each token's side.")
    size: list[Annotated[int, Field(ge=1, le=100)]] = Field(default=[], description="Its size.")


class DraftWarning(BaseModel):
    text: str
    remedy: str = Field(default="", description="The label of house rules that would remove it.")
    rules: dict[str, Any] = {}


class DraftCheck(BaseModel):
    faults: list[FieldError] = []
    warnings: list[DraftWarning] = []
    sheets: list[list[dict[str, Any]]] = Field(
        default=[], description="Cards for each listed combatant, if the system draws its own."
    )


@router.post("/systems/{system}/drafts/check")
def check_draft(system: str, draft: Document) -> DraftCheck:
    """List every fault in an encounter, or else the game's warnings about it."""
    editor = EditorContext(system)
    try:
        draft = tidy_keys(draft, "the encounter")
        encounter = editor.encounter(draft)
    except InputError as error:
        return DraftCheck(faults=faults_in(error))
    game, drawn = encounter.game, []
    if cards := editor.hints.sheet_cards:
        groups = list(groups_in(draft["combatants"]))
        drawn = [as_json(cards(game, groups.index(group))) for group in dict.fromkeys(groups)]
    warnings = []
    for text, remedy in cautions(encounter):
        label, rules = remedy or ("", {})
        warnings.append(DraftWarning(text=text, remedy=label, rules=dict(rules)))
    return DraftCheck(warnings=warnings, sheets=drawn)


@router.post("/systems/{system}/drafts/odds", response_model=None)
async def draft_odds(
    system: str,
    draft: Document,
    request: Request,
    tables: Tables,
    effort: Effort = "thorough",
    pace: str = "",
) -> dict[str, Any] | Response:
    """Give what `tiltyard odds --json` does, and each chance as text. Hang up to cancel it."""
    encounter, at_pace = EditorContext(system).encounter(draft), Pace.read(pace) if pace else None
    work = asyncio.create_task(tables.workers.run(work_out, encounter, effort))
    try:
        while not (await asyncio.wait([work], timeout=_POLL_SECONDS))[0]:
            if await request.is_disconnected():
                break
        odds = work.result() if work.done() else None
    finally:
        work.cancel()
    if odds is None:
        return Response(status_code=_CLIENT_HAS_GONE)
    return for_the_builder(encounter.game, odds.at_pace(at_pace))


@router.post("/systems/{system}/drafts/toml", response_class=Response)
def draft_as_toml(system: str, draft: Document) -> Response:
    """Make a file that loads anywhere. The user's own content that it names is written out."""
    return Encounters(EditorContext(system)).download(SaveRequest(value=draft))


@router.post("/systems/{system}/drafts/from-map")
async def draft_from_map(
    system: str, request: Request, wanted: Annotated[MapImport, Query()]
) -> Document:
    """Import the map's file that is the body, as `tiltyard import-map` does."""
    data, tokens = await request.body(), list(zip(wanted.side, wanted.size, strict=False))
    name = EditorContext(system).name
    return await off_loop(maps.import_data, name, data, wanted.file_name, tokens)


class GivenToken(BaseModel):
    side: int
    size: int = Field(default=1, ge=1, le=100)
    at: str = Field(default="", description="It keeps this square, if it fits there.")


class TokenLayout(BaseModel):
    rows: str
    imported: dict[str, Any] | None = None
    tokens: list[GivenToken] = Field(max_length=MAX_COMBATANTS)


@router.post("/systems/{system}/drafts/places")
def place_tokens(system: str, layout: TokenLayout) -> list[dict[str, str]]:
    """Give each token the fields that put it on the map."""
    editor = EditorContext(system)
    if not (grid := editor.hints.grid):
        raise InputError(f"{editor.system.title} is not played on a map.")
    tokens = [Entrant(one.side, one.size, one.at) for one in layout.tokens]
    try:
        rows = grid.tidy(layout.rows)
        if editor.hints.place:
            return editor.hints.place(rows, layout.imported, tokens)
    except ValidationError:
        raise InputError("nobody can be placed until the imported map is mended.") from None
    except ValueError as error:
        raise InputError(f"nobody can be placed on this map: {error}.") from None
    return [{grid.at: at} for at in _first_open_squares(grid, rows.split(), tokens)]


def _first_open_squares(grid: Grid, rows: list[str], tokens: Sequence[Entrant]) -> Iterator[str]:
    """Put tokens on the first free floor, for a system that has no placing of its own."""
    floor = next(iter(grid.terrain))
    places = {
        f"{column_letters(x).lower()}{y + 1}": (x, y)
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
        if mark == floor
    }

    def under(at: str, size: int) -> set[tuple[int, int]]:
        x, y = places[at]
        return set(product(range(x, x + size), range(y, y + size)))

    free = set(places.values()).difference(
        *(under(one.at.lower(), one.size) for one in tokens if one.at.lower() in places)
    )
    for token in tokens:
        if token.at.lower() in places:
            yield token.at
        else:
            at = next((at for at in places if under(at, token.size) <= free), "")
            free -= under(at, token.size) if at else set()
            yield at


class RosterRows(BaseModel):
    sheets: list[str] = Field(description="The workbook's sheets that have a header.")
    combatants: list[Document] = Field(description="Empty until one of several sheets is chosen.")
    preview: RosterPreview | None = None
    notices: list[str] = Field(default=[], description="What may have been misread.")


@router.post("/systems/{system}/drafts/from-roster", response_model_exclude_defaults=True)
def draft_from_roster(
    system: str,
    upload: Uploaded,
    sheet: str = "",
    only: Annotated[list[str] | None, Query(description="The names of the rows to take.")] = None,
    ignore: Annotated[list[str] | None, Query(description="Headings to leave out.")] = None,
    preview: Annotated[bool, Query(description="Describe every row, and take none.")] = False,
) -> RosterRows:
    """Read combatants from the CSV or xlsx file in the body. `drafts/check` finds their faults."""
    editor, reply = EditorContext(system), RosterRows(sheets=[], combatants=[], notices=[])
    supplied = ("side", *editor.placement)
    with notices_to(reply.notices.append):
        found = sheets_with_headers(upload.data, upload.name)
        reply.sheets = [one.name for one in on_offer(found) if one.name]
        if len(reply.sheets) > 1 and not sheet:
            return reply
        file = upload.name or "the file"
        given = RosterFile(file=file, sheet=sheet, only=only, ignore=ignore or [])
        roster = Roster(found, given, editor.system.setup_model, editor.library)
        if preview:
            reply.preview = preview_of(roster, supplied)
        else:
            reply.combatants = [row.values for row in roster.pick(supplied)]
    return reply


class SavedEncounter(BaseModel):
    id: str
    system: str = ""
    title: str
    trouble: str = Field(default="", description="Why it does not load, if it does not.")


@router.get("/encounters")
def list_encounters() -> list[SavedEncounter]:
    return [_summary(key) for key in documents.encounters().ids()]


@router.post("/encounters", status_code=201)
def save_encounter(draft: Document) -> SavedEncounter:
    return _summary(_collection_of(draft).save(SaveRequest(value=draft)))


@router.post("/encounters/uploads")
def read_uploaded_encounter(upload: Uploaded, with_text: WithText = False) -> Document:
    """Read and check the TOML file that is the body, and keep nothing."""
    if upload.name.lower().endswith((*sheets.READ, *sheets.NOT_READ)):
        raise InputError(
            f"{upload.name}: is a spreadsheet. Start an encounter, and add it under Who fights."
        )
    document, text = upload.toml()
    if "combatants" not in document and "stops" in document:
        raise InputError(f"{upload.name}: is a journey, not an encounter.")
    if "combatants" not in document and "name" in document:
        raise InputError(f"{upload.name}: is a character. Upload it under Characters.")
    value = {**document, "system": Encounter.from_dict(document, upload.name).system}
    return {"value": value, "text": text} if with_text else value


@router.get("/encounters/{key}")
def read_encounter(key: str) -> Document:
    return documents.encounters().read(key)


@router.get("/encounters/{key}/toml", response_class=Response)
def download_encounter(key: str) -> Response:
    draft = documents.encounters().read(key)
    return _collection_of(draft).download(SaveRequest(value=draft, id=key))


@router.put("/encounters/{key}")
def replace_encounter(key: str, draft: Document) -> SavedEncounter:
    return _summary(_collection_of(draft).save(SaveRequest(value=draft, id=key)))


@router.delete("/encounters/{key}", status_code=204)
def delete_encounter(key: str) -> None:
    documents.encounters().delete(key)


def _collection_of(draft: Document) -> Encounters:
    return Encounters(EditorContext(str(draft.get("system"))))


def _summary(key: str) -> SavedEncounter:
    system, title = "", key
    try:
        document = documents.encounters().read(key)
        title = str(document.get("title") or key)
        system = EditorContext(str(document.get("system"))).name
        return SavedEncounter(id=key, system=system, title=Encounter.from_dict(document, key).title)
    except InputError as error:
        return SavedEncounter(id=key, system=system, title=title, trouble=str(error))
