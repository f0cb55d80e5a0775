"""Journeys in the browser: choosing one, writing them and making them up."""

from functools import partial
from random import Random
from typing import Any, NamedTuple

from fastapi import Request, Response
from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.forms import Card
from tiltyard.files.labels import label
from tiltyard.files.model_schema import Schema, variants
from tiltyard.journeys.generator import DIFFICULTIES, MOST_STRETCHES, chance_for, generate
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.odds import stretch_odds
from tiltyard.journeys.reader import (
    StopError,
    catalogue,
    own_journeys,
    read_journey,
)
from tiltyard.table import documents
from tiltyard.table.documents import Document
from tiltyard.table.journeys import saved_journeys
from tiltyard.web.access import HostOnly, Tables
from tiltyard.web.editors.context import EditorContext
from tiltyard.web.journeys import odds_as_json
from tiltyard.web.pages.cards import as_json
from tiltyard.web.pages.home import installed_systems
from tiltyard.web.pages.rendering import fragment, page
from tiltyard.web.routing import Router, off_loop

router = Router(prefix="/api", dependencies=[HostOnly], tags=["journeys"])
pages = Router()

_SOURCE = "The journey"


@router.get("/journey-files/draft")
def first_draft(system: str) -> Document:
    """Give a first draft for a new journey."""
    return _first_draft(EditorContext(system))


@router.post("/journey-files/previews")
def preview(document: Document) -> dict[str, Any]:
    """Give a draft's first fault, or else a card for each stretch."""
    try:
        journey = read_journey(document, _SOURCE)
    except InputError as error:
        path = ["stops", error.stop] if isinstance(error, StopError) else []
        return {"faults": [{"path": path, "message": str(error)}], "warnings": [], "cards": []}
    cards = as_json(_card(journey, start, n) for n, start in enumerate(journey.stretches(), 1))
    return {"faults": [], "warnings": journey.warnings(), "cards": cards}


@router.post("/journey-files/odds")
async def odds_of_draft(document: Document, tables: Tables) -> list[dict[str, Any]]:
    """Give the chance that a fresh party gets through each stretch."""
    journey = await off_loop(read_journey, document, _SOURCE)
    found = [await tables.workers.run(stretch_odds, journey, at) for at in journey.stretches()]
    return list(map(odds_as_json, found))


def _card(journey: Journey, start: int, number: int) -> Card:
    stops = journey.stops[journey.checkpoint(start) : journey.rest_after(start)]
    note = " ".join(f"{stop.title}: {stop.detail}." for stop in stops if stop.kind != "rest")
    figures = {"Fights": len(journey.stretch(start)), "Goal": journey.goal(start)}
    return Card(f"Stretch {number}", figures, note)


def _first_draft(editor: EditorContext) -> Document:
    """Turn the default example into a journey of one fight."""
    example = editor.example()
    everybody = example.pop("combatants")
    side = everybody[0].get("side")
    party = [{k: v for k, v in one.items() if k != "count"} for one in everybody]
    fight = {
        "fight": example.pop("title", "The first fight"),
        **{key: value for key, value in example.items() if key not in ("system", "rules")},
        "foes": [one for one in everybody if one.get("side") != side],
    }
    return {
        "system": editor.name,
        "title": "A new journey",
        "party": [one for one in party if one.get("side") == side],
        "stops": [fight],
    }


class GeneratorRequest(BaseModel):
    system: str
    difficulty: str = Field(default="fair", description="A name, or a chance such as 0.6.")
    seed: int | None = Field(default=None, description="By default, a new one each time.")
    stretches: int = 3
    hero: dict[str, Any] = Field(default_factory=dict, description="Fields of the hero.")
    rules: dict[str, Any] = Field(default_factory=dict)


@router.post("/journey-files/generated", status_code=201)
async def generate_file(body: GeneratorRequest, tables: Tables) -> dict[str, Any]:
    """Make up a journey of the chosen difficulty, and put it among the user's own."""
    fields = body.model_dump(exclude={"system", "difficulty"})
    chance = chance_for(body.difficulty)
    made = await tables.workers.run(partial(generate, body.system, chance, **fields))
    title = made.document["title"]
    key = await off_loop(documents.journeys().add, title, made.document)
    return {"id": key, "title": title, "seed": made.seed, "account": made.account()}


# The pages.


class GeneratorForm(NamedTuple):
    editor: EditorContext
    hero: dict[str, Any]
    choices: dict[str, Schema]
    """The hero's fields that offer a choice."""


def _generators() -> list[GeneratorForm]:
    found = []
    for name, installed in installed_systems().items():
        if outline := installed.system.outline_journey(Random(0), 1):
            editor = EditorContext(name)
            fields = variants(editor.combatant)[0]["properties"].items()
            choices = {key: one for key, one in fields if "enum" in one and key != "side"}
            found.append(GeneratorForm(editor, dict(outline.hero), choices))
    return found


@pages.get("/journeys", dependencies=[HostOnly])
async def journeys(request: Request, tables: Tables) -> Response:
    known, unreadable = await off_loop(catalogue)
    generators = await off_loop(_generators)
    saved, damaged = saved_journeys(tables.store)
    return page(
        request,
        "journeys/list.html",
        known=known,
        own=own_journeys(),
        saved=saved,
        faults=[*unreadable.values(), *damaged],
        offers=installed_systems(),
        systems={name: one.system for name, one in installed_systems().items()},
        generators=generators,
        difficulties=DIFFICULTIES,
        most_stretches=MOST_STRETCHES,
    )


@pages.get("/journeys/cards", dependencies=[HostOnly])
def cards() -> str:
    """Draw the cards of the journeys that can be started."""
    return fragment("journeys/cards.html", known=catalogue()[0], own=own_journeys())


@pages.get("/journeys/edit/{system}", dependencies=[HostOnly])
def edit(request: Request, system: str) -> Response:
    editor = EditorContext(system)
    lasting = {key: label(key) for key in editor.system.lasting}
    return page(request, "journeys/edit.html", editor=editor, system=editor.system, lasting=lasting)
