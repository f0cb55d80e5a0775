"""Pydantic's findings, reworded to name the place, the cause and the nearest valid choice."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tiltyard.engine.errors import InputError, shown, suggest
from tiltyard.engine.files.field_types import models_in, tags_of

Checked = TypeVar("Checked", bound=BaseModel)

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "tuple": "a list in [brackets]",
    "list": "a list in [brackets]",
    "model": "a table",
    "dict": "a table",
}


def validated(
    model: type[Checked], table: dict[str, Any], source: str, context: object = None
) -> Checked:
    try:
        return model.model_validate(table, context=context)
    except ValidationError as error:
        raise complain(error, model, table, lambda _: source) from None


def complain(
    error: ValidationError,
    model: type[BaseModel],
    data: dict[str, Any],
    origin: Callable[[Sequence[str]], str],
) -> InputError:
    """One message, for the fault that most likely caused the others."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place, keys = _follow(fault["loc"], model, data)
    cause = cause_of(fault, keys).rstrip(".")
    where = f"{', '.join(place)}: " if place else ""
    return InputError(f"{origin(place)}: {where}{cause}{'' if cause.endswith('?') else '.'}")


def cause_of(fault: ErrorDetails, keys: Sequence[str]) -> str:
    kind, given, context = fault["type"], fault["input"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        return f"there is no such key. {suggest(fault['loc'][-1], keys)}"
    if kind == "missing":
        return "this is required"
    if kind in ("literal_error", "enum"):
        options = re.split(", | or ", context["expected"].replace("'", ""))
        return f"it cannot be {shown(given)}. {suggest(given, options)}"
    if kind == "union_tag_invalid":
        options = context["expected_tags"].replace("'", "").split(", ")
        key = context["discriminator"]
        return f"{key} cannot be {shown(context['tag'])}. {suggest(context['tag'], options)}"
    if kind == "union_tag_not_found":
        return f"{context['discriminator']} is required"
    if kind in ("value_error", "assertion_error"):
        return str(context["error"])
    if expected := re.fullmatch(r"([a-z]+)_(?:type|parsing|from_float|attributes_type)", kind):
        return f"it must be {_EXPECTED.get(expected[1], expected[1])}, not {shown(given)}"
    return f"{re.sub('^[A-Za-z]+ should', 'it must', fault['msg'])} (it is {shown(given)})"


def _follow(
    location: Sequence[str | int], model: type[BaseModel], data: Any
) -> tuple[list[str], list[str]]:
    """The location in the user's own names, and the keys of the table that it ends in."""
    place: list[str] = []
    models, keys = [model], []
    for step in location:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) and step < len(data) else None
            name = data.get("name") if isinstance(data, dict) else None
            label = name[:80] if isinstance(name, str) and name.isprintable() else None
            if place == ["combatants"]:
                place = [label or f"combatant {step + 1}"]
            else:
                place.append(label or f"entry {step + 1}")
        elif len(models) > 1 and (tagged := [m for m in models if step in tags_of(m).values()]):
            models = tagged
        else:
            fields = {f.alias or name: f for one in models for name, f in one.model_fields.items()}
            keys = [*fields, *(["count"] if "side" in fields else [])]
            place.append(step[:80] if step.isprintable() else shown(step))
            models = list(models_in(fields[step].annotation)) if step in fields else []
            data = data.get(step) if isinstance(data, dict) else None
    return place, keys
