"""One system as the editors see it: its forms, and the checking of what is written in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from tiltyard.engine.errors import InputError, sentence
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.engine.setup import MAX_COMBATANTS
from tiltyard.files import registry
from tiltyard.files.content import Library, tidy_keys
from tiltyard.files.encounter import Encounter
from tiltyard.files.model_schema import content_models, model_schema, tables_in, union
from tiltyard.files.settings import RawEncounter, read_count
from tiltyard.files.text import read_text
from tiltyard.files.validation import Checked, explain_fault
from tiltyard.table.documents import Document, OwnContent, parsed
from tiltyard.table.errors import MissingError
from tiltyard.web.pages.cards import as_json, sheet_cards

_SOURCE = "the encounter"
_NO_ROSTER = (
    "Only the terminal reads a roster that a file names. To play this here, remove it, and press "
    "Add from a spreadsheet."
)


class FieldError(BaseModel):
    path: list[str | int] = Field(description="Keys and indexes. Empty if the whole is at fault.")
    message: str


class DraftError(InputError):
    def __init__(self, faults: Sequence[FieldError]) -> None:
        where = ", ".join(map(str, faults[0].path))
        super().__init__(f"{where}: {faults[0].message}" if where else faults[0].message)
        self.faults = list(faults)


def faults_in(error: InputError) -> list[FieldError]:
    if isinstance(error, DraftError):
        return error.faults
    return [FieldError(path=[], message=sentence(str(error)))]


def checked(model: type[Checked], data: Any, library: Library) -> Checked:
    try:
        return model.model_validate(data, context=library)
    except ValidationError as error:
        found = error.errors()
    # Pydantic drops a faulty item, and then finds its list too short.
    within = {one["loc"][:-cut] for one in found for cut in range(1, len(one["loc"]))}
    faults = []
    for one in found:
        message = sentence(explain_fault(one, ()).removesuffix(" There is none to choose."))
        if one["type"] == "too_short" and not one["input"]:
            message = "Choose at least one."
        if one["type"] != "too_short" or one["loc"] not in within:
            faults.append(FieldError(path=_path(one["loc"], data), message=message))
    raise DraftError(faults)


def _path(location: Sequence[str | int], data: Any) -> list[str | int]:
    """Drop the tags by which Pydantic says which member of a union it tried."""
    path: list[str | int] = []
    for step in location:
        if isinstance(data, dict):
            if step not in data and step in data.values() and len(path) < len(location) - 1:
                continue
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            data = None
        path.append(step)
    return path


class DraftPreview(BaseModel):
    """A draft's cards if it is sound, and otherwise its faults."""

    faults: list[FieldError] = []
    warnings: list[str] = []
    cards: list[dict[str, Any]] = []


class EditorContext:
    """A system's forms and content. It reads the user's content once, so it lasts one request."""

    def __init__(self, system: str, at_table: Encounter | None = None) -> None:
        try:
            self.name = registry.system_name(system)
        except InputError as error:
            raise MissingError(str(error)) from None
        self.system = registry.system(self.name)
        self.hints = self.system.form_hints
        self.library = registry.library(self.name)
        playing = at_table.to_dict() if at_table and at_table.system == self.name else {}
        self.table_rules: Document | None = playing.get("rules")
        """The house rules of the table that a character is being made for, if any."""
        self.schema = model_schema(self.system.setup_model, self.system)
        self.combatant = union(tables_in(self.schema["properties"]["combatants"]))
        self.models = content_models(self.system)

    @property
    def kinds(self) -> list[str]:
        grid = [self.hints.grid.kind] if self.hints.grid else []
        return list(dict.fromkeys([*self.models, *self.hints.templates.values(), *grid]))

    @property
    def placement(self) -> tuple[str, ...]:
        """The fields that a seat gives a character. A side that sets its kind is not one."""
        sets_kind = self.combatant.get("discriminator") == {"propertyName": "side"}
        return self.hints.placement if sets_kind else ("side", *self.hints.placement)

    def entries(self, kind: str) -> dict[str, Document]:
        """Give every entry of a kind as a table, though a file may hold a map as bare rows."""
        entries = self.library.entries(kind).items()
        return {name: one if isinstance(one, dict) else {"rows": one} for name, one in entries}

    def blueprint(self) -> dict[str, Any]:
        """Gather all that a browser needs in order to draw this system's forms."""
        hints = self.hints
        return {
            "system": self.name,
            "encounter": self.schema,
            "combatant": self.combatant,
            "most_combatants": MAX_COMBATANTS,
            "placement": self.placement,
            "points": hints.points,
            "budget": hints.budget,
            "grid": hints.grid and {k: v for k, v in asdict(hints.grid).items() if k != "tidy"},
            "map_files": self.system.map_files,
            "content": {kind: self.entries(kind) for kind in self.kinds},
            "own": {kind: list(OwnContent(self.name, kind).entries()) for kind in self.kinds},
        }

    def example(self, name: str | None = None) -> Document:
        """Read an example as it is written. A system with none gets a duel of red and blue."""
        if text := self.example_text(name):
            return parsed(text, name or self.name)
        pair = [{"name": side.title(), "side": side} for side in ("red", "blue")]
        return {"system": self.name, "combatants": pair}

    def example_text(self, name: str | None = None) -> str:
        examples = registry.examples(self.name)
        if not (name or examples):
            return ""
        return read_text(examples[match(name or next(iter(examples)), examples, "example called")])

    def encounter(self, draft: Mapping[str, Any]) -> Encounter:
        """Check a draft. A `DraftError` counts combatants as the draft lists them."""
        written = {**tidy_keys(draft, _SOURCE), "system": self.name}
        if "roster" in written:
            raise DraftError([FieldError(path=["roster"], message=_NO_ROSTER)])
        if not written.get("combatants"):
            raise DraftError([FieldError(path=["combatants"], message="Add somebody to fight.")])
        whole = RawEncounter(written, _SOURCE)
        groups = list(groups_in(written["combatants"]))
        expanded = whole.expanded()
        try:
            setup = checked(self.system.setup_model, expanded, self.library)
        except DraftError as error:
            names = [str(one.get("name")) for one in expanded["combatants"]]
            faults = (_regrouped(fault, groups, names) for fault in error.faults)
            raise DraftError(list({repr(fault): fault for fault in faults}.values())) from None
        return Encounter(self.system(setup), written)

    def character_fields(self, combatant: Mapping[str, Any]) -> Document:
        """Keep the fields that a character takes from one encounter to the next."""
        fields = tidy_keys(combatant, "the character")
        return {k: v for k, v in fields.items() if k not in ("system", "count", *self.placement)}

    def with_characters(self, encounter: Document, characters: Mapping[int, Document]) -> Encounter:
        """Put each character in its seat, on the side and in the place of whoever had it."""
        combatants = list(encounter["combatants"])
        for seat, character in characters.items():
            old, fields = combatants[seat], self.character_fields(character)
            place = {key: old[key] for key in self.placement if key in old}
            combatants[seat] = new = {"side": (side := old["side"]), **fields, **place}
            if fold(str(new["side"])) != fold(side):
                raise InputError(f"{old['name']} is one of the {side}, and this character is not.")
        return self.encounter({**encounter, "combatants": combatants})

    def try_character(self, character: Mapping[str, Any]) -> tuple[AnyGame, int]:
        """Check a character in a sample fight, and give that game and its seat there."""
        written = dict(self.hints.proving_ground or self.example())
        sample = RawEncounter(written, self.name).expanded()
        sample["rules"] = self.table_rules or {}
        fields = self.character_fields(character)
        if not (self.hints.proving_ground or registry.examples(self.name)):
            # Nobody else is known to have every required field, so it faces its own double.
            sample["combatants"] = [{**fields, **one} for one in sample["combatants"]]
        # No name that a player types may clash with theirs.
        taken, side = fold(str(fields.get("name"))), fold(str(fields.get("side")))
        others = [
            {**one, "name": f"Other {one['name']}"} if fold(one["name"]) == taken else one
            for one in sample["combatants"]
        ]
        seat = next((seat for seat, one in enumerate(others) if fold(one["side"]) == side), 0)
        try:
            return self.with_characters({**sample, "combatants": others}, {seat: fields}).game, seat
        except DraftError as error:
            for fault in error.faults:
                fault.path = fault.path[2:] if fault.path[1:2] == [seat] else []
            raise DraftError(error.faults) from None

    def sheet(self, character: Mapping[str, Any]) -> DraftPreview:
        try:
            game, seat = self.try_character(character)
        except InputError as error:
            return DraftPreview(faults=faults_in(error))
        warnings = [text for text in game.warnings() if text.startswith(f"{game.names[seat]} ")]
        return DraftPreview(cards=as_json(sheet_cards(game, seat)), warnings=warnings)


def groups_in(combatants: list[Document]) -> Iterator[int]:
    """Give each seat the index of the draft's combatant that it comes from."""
    for index, table in enumerate(combatants):
        try:
            count = read_count(table.get("count", 1))
        except ValueError as error:
            fault = FieldError(path=["combatants", index, "count"], message=sentence(str(error)))
            raise DraftError([fault]) from None
        yield from [index] * count


def _regrouped(fault: FieldError, groups: list[int], names: list[str]) -> FieldError:
    path = fault.path
    if not path:
        # A rule about the whole encounter begins its message with the one who breaks it.
        text = fault.message.casefold()
        blamed = [n for n in names if text.startswith((f"{n.casefold()} ", f"{n.casefold()},"))]
        path = ["combatants", names.index(max(blamed, key=len))] if blamed else []
    if path[:1] == ["combatants"] and len(path) > 1:
        path = ["combatants", groups[int(path[1])], *path[2:]]
    return FieldError(path=path, message=fault.message)
