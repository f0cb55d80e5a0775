"""What can be changed in an encounter, read off its system's models."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field

from tiltyard.analysis.balance.grid import is_number
from tiltyard.engine import registry
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.engine.setup import MAX_COMBATANTS, Combatant
from tiltyard.web.editors.shapes import Shape, Shapes

_WITHIN = " › "


class Key(BaseModel):
    key: str = Field(description="As --set takes it.")
    group: str
    label: str
    help: str
    value: Any
    options: list[Any] = Field([], description="Every value, unless it is a number or a word.")
    least: float | None = None
    most: float | None = None


def keys_of(encounter: Encounter) -> list[Key]:
    return list(_Reader(encounter).keys())


class _Reader:
    def __init__(self, encounter: Encounter) -> None:
        self._encounter, self._setup = encounter, encounter.game.setup
        self._shapes = Shapes(encounter.game.form_hints)
        self._library = registry.library(encounter.system)

    def keys(self) -> Iterator[Key]:
        for stem, listed in groupby(self._setup.combatants, lambda c: re.sub(r" \d+$", "", c.name)):
            members = list(listed)
            # Like combatants that were listed with a count are changed together.
            owner = stem if len(members) > 1 else members[0].name
            counted = self._accepts({f"{owner}.count": len(members) + 1})
            for one in members[:1] if counted else members:
                yield from self._of_combatant(owner if counted else one.name, one)
            if counted:
                words = {"label": "How many", "help": "Like combatants, numbered from 1."}
                yield Key.model_validate(
                    {"key": f"{owner}.count", "group": owner, "value": len(members), **words}
                    | {"least": 1, "most": MAX_COMBATANTS}
                )
        yield from self._of_model("rules", "House rules", self._setup.rules)

    def _accepts(self, settings: Mapping[str, Any]) -> bool:
        try:
            self._encounter.changed(settings)
        except InputError:
            return False
        return True

    def _of_combatant(self, owner: str, combatant: Combatant) -> Iterator[Key]:
        keys = sorted(self._of_model(owner, owner, combatant), key=lambda key: _WITHIN in key.label)
        return (key for key in keys if key.key != f"{owner}.side")

    def _of_model(self, path: str, group: str, model: BaseModel) -> Iterator[Key]:
        shape, values = self._shapes.table(type(model)), model.model_dump(mode="json")
        return self._within(path, group, (), shape, values)

    def _within(
        self, path: str, group: str, labels: tuple[str, ...], shape: Shape, value: Any
    ) -> Iterator[Key]:
        if key := self._leaf(path, group, _WITHIN.join(labels), shape, value):
            yield key
        if shape["type"] == "table" and isinstance(value, dict):
            for field in (field for field in shape["fields"] if field["key"] != "name"):
                step, deeper = field["key"], (*labels, field["label"])
                yield from self._within(f"{path}.{step}", group, deeper, field, value.get(step))
        elif shape["type"] == "list" and isinstance(value, list):
            for item in (item for item in value if isinstance(item, dict) and "name" in item):
                step, table = item["name"], {**shape["item"], "named": None}
                yield from self._within(f"{path}.{step}", group, (*labels[:-1], step), table, item)

    def _leaf(self, path: str, group: str, label: str, shape: Shape, value: Any) -> Key | None:
        options = [False, True] if shape["type"] == "switch" else shape.get("options", [])
        if shape.get("named") and shape["type"] != "list":
            options = list(self._library.entries(shape["named"]))
            value = value.get("name") if isinstance(value, dict) else value
        elif is_number(value):
            options = options if shape["type"] == "choice" else []
        elif shape["type"] not in ("switch", "choice", "whole", "number", "text", "word"):
            return None
        is_prose = shape["type"] == "text" and not options and len(str(value or "").split()) != 1
        if len(options) == 1 or is_prose or (shape.get("template") and not value):
            return None
        limits = {"least": shape.get("least"), "most": shape.get("most")}
        words = {"key": path, "group": group, "label": label, "help": shape.get("help", "")}
        return Key.model_validate({**words, "value": value, "options": options, **limits})
