"""What can be changed in an encounter, read off its system's models."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field

from tiltyard.analysis.balance.effects import why_no_effect
from tiltyard.analysis.balance.grid import is_number
from tiltyard.engine.errors import InputError
from tiltyard.engine.names import group_name
from tiltyard.engine.setup import MAX_COMBATANTS
from tiltyard.files.content import Library
from tiltyard.files.encounter import Encounter
from tiltyard.files.labels import WITHIN
from tiltyard.files.model_schema import Schema, model_schema, options, variants

_DESCRIPTIONS = (".about", ".description")
_SCALARS = ("boolean", "integer", "number", "string")


class SettingKey(BaseModel):
    key: str = Field(description="As --set takes it.")
    group: str
    label: str
    help: str
    value: Any
    options: list[Any] = Field([], description="Every value, unless it is a number or a word.")
    least: float | None = None
    most: float | None = None
    step: float | None = Field(None, description="What a number must be a multiple of.")


def keys_of(encounter: Encounter) -> list[SettingKey]:
    """List every key that can change the fight, with the value that the rules now use."""
    return list(_KeyFinder(encounter).keys())


class _KeyFinder:
    def __init__(self, encounter: Encounter) -> None:
        self._encounter, self._setup = encounter, encounter.game.setup
        self._library = Library(encounter.system, encounter.game.folder())

    def keys(self) -> Iterator[SettingKey]:
        names = self._encounter.game.names
        for stem, seats in groupby(range(len(names)), lambda s: group_name(names[s])):
            members = list(seats)
            # Like combatants that were listed with a count are changed together.
            owner = stem if len(members) > 1 else names[members[0]]
            counted = self._has_effect(f"{owner}.count", len(members) + 1)
            for seat in members[:1] if counted else members:
                yield from self._of_combatant(owner if counted else names[seat], seat)
            if counted:
                count = {"key": f"{owner}.count", "group": owner, "value": len(members)}
                words = {"label": "How many", "help": "Like combatants, numbered from 1."}
                yield SettingKey.model_validate(dict(count | words, least=1, most=MAX_COMBATANTS))
        yield from self._of_model("rules", "House rules", self._setup.rules)

    def _has_effect(self, key: str, value: Any) -> bool:
        try:
            changed = self._encounter.changed({key: value})
        except InputError:
            return False
        return not why_no_effect(self._encounter.game, changed.game)

    def _of_combatant(self, owner: str, seat: int) -> Iterator[SettingKey]:
        game = self._encounter.game
        unread, sheet = game.unread_fields(seat), game.sheet(seat)
        keys = self._of_model(owner, owner, self._setup.combatants[seat])
        for key in sorted(keys, key=lambda key: WITHIN in key.label):
            field, _, deeper = key.key.removeprefix(f"{owner}.").partition(".")
            if field in unread:
                # Another class or build changes the fight only through the fields it supplies.
                others = (one for one in key.options if one != key.value and not deeper)
                if not any(self._has_effect(key.key, other) for other in others):
                    continue
            if key.value is None and not deeper and is_number(sheet.get(field)):
                key.value = sheet[field]
            if field != "side":
                yield key

    def _of_model(self, path: str, group: str, model: BaseModel) -> Iterator[SettingKey]:
        schema = model_schema(type(model), type(self._encounter.game))
        # A dump leaves out the name of a build.
        names = {key: value for key, value in model if isinstance(value, str)}
        return self._within(path, group, (), schema, names | model.model_dump(mode="json"))

    def _within(
        self, path: str, group: str, labels: tuple[str, ...], schema: Schema, value: Any
    ) -> Iterator[SettingKey]:
        if key := self._leaf(path, group, WITHIN.join(labels), schema, value):
            yield key
        if isinstance(value, dict):
            for step, field in schema.get("properties", {}).items():
                if step != "name":
                    deeper = (*labels, field["title"])
                    yield from self._within(f"{path}.{step}", group, deeper, field, value.get(step))
        elif "items" in schema and isinstance(value, list):
            for item in (item for item in value if isinstance(item, dict) and "name" in item):
                step, table = item["name"], {**schema["items"], "x-named": None}
                yield from self._within(f"{path}.{step}", group, (*labels[:-1], step), table, item)

    def _leaf(
        self, path: str, group: str, label: str, schema: Schema, value: Any
    ) -> SettingKey | None:
        kind = schema.get("type")
        choices = options(schema) or ([False, True] if kind == "boolean" else [])
        if schema.get("x-named") and kind != "array":
            choices = list(self._library.entries(schema["x-named"]))
            value = value.get("name") if isinstance(value, dict) else value
        elif is_number(value):
            choices = schema.get("enum", [])
        elif not all("enum" in one or one.get("type") in _SCALARS for one in variants(schema)):
            return None
        is_word = len(str(value or "").split()) == 1 and not path.endswith(_DESCRIPTIONS)
        is_prose = kind == "string" and not (choices or is_word)
        if len(choices) == 1 or is_prose or (schema.get("x-template") and not value):
            return None
        limits = {"least": schema.get("minimum"), "most": schema.get("maximum")}
        limits["step"] = schema.get("multipleOf")
        words = {"key": path, "group": group, "label": label, "help": schema.get("description", "")}
        return SettingKey.model_validate({**words, "value": value, "options": choices, **limits})
