"""The API for the user's own content: weapons, classes, maps and whatever else a system names."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.files.content import tidy_keys
from tiltyard.engine.files.text import fold, match
from tiltyard.engine.forms import Card
from tiltyard.engine.setup import Model, Name, Title
from tiltyard.table.refusals import MissingError
from tiltyard.table.shelf import Document, OwnContent
from tiltyard.web.access import HostOnly
from tiltyard.web.editors.cards import Preview, as_json, plain_cards, sheet_cards
from tiltyard.web.editors.faults import DraftError, Fault, checked, faults_in
from tiltyard.web.editors.seating import on_trial
from tiltyard.web.editors.shapes import Shape
from tiltyard.web.editors.workshop import Workshop

router = APIRouter(
    prefix="/api/systems/{system}/content", tags=["content"], dependencies=[HostOnly]
)


class MapEntry(Model):
    name: Name = Field(description="What an encounter calls it.")
    about: Title = Field(default="", description="A line on how it plays.")
    rows: str


class _Named(BaseModel):
    name: Name


class Kind:
    """One kind of content. An entry is a table of a model, a combatant's template, or a map."""

    def __init__(self, system: str, kind: str) -> None:
        self.shop = shop = Workshop(system)
        try:
            self.name = match(kind, shop.kinds, f"kind of {shop.system.title} content called")
        except InputError as error:
            raise MissingError(str(error)) from None
        self.own = OwnContent(shop.name, self.name)
        grid = shop.hints.grid
        self._grid = grid if grid and grid.kind == self.name else None
        self._model = MapEntry if self._grid else shop.shapes.kinds.get(self.name)

    def shape(self) -> Shape:
        if self._model:
            return self.shop.shapes.table(self._model)
        fields = self.shop.combatant.get("fields", ())
        absent = (*self.shop.placement, *self.shop.hints.templates)
        return {"type": "table", "fields": [one for one in fields if one["key"] not in absent]}

    def cards(self, entry: Document) -> Iterable[Card]:
        """Or a `DraftError`."""
        shop = self.shop
        checked(_Named, entry, shop.library)
        if not self._model:
            if stray := [key for key in entry if key in (*shop.placement, *shop.hints.templates)]:
                raise DraftError([Fault(path=[stray[0]], message="An entry cannot set this.")])
            encounter, seat = on_trial(shop, entry)
            return sheet_cards(encounter.game, seat)
        table = checked(self._model, entry, shop.library)
        if self._grid:
            try:
                rows = self._grid.tidy(entry["rows"]).split()
            except ValueError as error:
                raise DraftError([Fault(path=["rows"], message=str(error))]) from None
            figures = {"Width": len(rows[0]), "Height": len(rows)}
            return [Card(entry["name"], figures, entry.get("about", ""))]
        if own_cards := shop.hints.content_cards.get(self.name):
            return own_cards(table)
        return plain_cards(entry["name"], table.model_dump(mode="json"))


@router.get("/{kind}")
def list_content(system: str, kind: str) -> dict[str, Any]:
    """The shape of an entry, every entry by name, and the names of the user's own."""
    found = Kind(system, kind)
    entries = found.shop.entries(found.name)
    return {"shape": found.shape(), "entries": entries, "own": list(found.own.entries())}


@router.post("/{kind}/previews")
def preview_entry(system: str, kind: str, entry: Document) -> Preview:
    found = Kind(system, kind)
    try:
        return Preview(cards=as_json(found.cards(tidy_keys(entry, "the entry"))))
    except InputError as error:
        return Preview(faults=faults_in(error))


@router.put("/{kind}")
async def save_entry(system: str, kind: str, entry: Document, replace: bool = False) -> Document:
    """Save an entry under its `name`. Without `replace`, a name that is taken is refused.

    With it, a shipped entry of that name is hidden, in the shipped examples too.
    """
    found, entry = Kind(system, kind), tidy_keys(entry, "the entry")
    found.cards(entry)
    name = checked(_Named, entry, found.shop.library).name
    if not replace and fold(name) in map(fold, found.shop.library.entries(found.name)):
        raise InputError(
            f"one of the {found.name} is called {name!r} already. Choose another name."
        )
    found.own.put(name, {key: value for key, value in entry.items() if key != "name"})
    return {**entry, "name": name}


@router.delete("/{kind}", status_code=204)
async def delete_entry(system: str, kind: str, name: str) -> None:
    Kind(system, kind).own.delete(name)
