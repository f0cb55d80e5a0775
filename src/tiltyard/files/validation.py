"""Validation errors, reworded to name the place, the cause and the nearest valid choice."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tiltyard.engine.errors import InputError, shown, suggest
from tiltyard.engine.field_types import models_in, tags_of
from tiltyard.engine.names import group_name

Checked = TypeVar("Checked", bound=BaseModel)

MAX_FAULTS_LISTED = 50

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
        raise reworded(error, model, table, lambda _: source) from None


def reworded(
    error: ValidationError,
    model: type[BaseModel],
    data: dict[str, Any],
    origin: Callable[[Sequence[str]], str],
) -> InputError:
    """Reword an error: a line for each combatant's faulty field, and one for all the rest."""
    lines: dict[tuple[str, ...], str] = {}
    for place, cause in causes_in(error, model, data):
        where = f"{', '.join(place)}: " if place else ""
        # Those that one `count` made share their faults.
        group = group_name(place[0]) if place else ""
        lines.setdefault(
            (origin(place), group, *place[1:], cause), f"{origin(place)}: {where}{cause}"
        )
    return all_of(list(lines.values()))


def causes_in(
    error: ValidationError, model: type[BaseModel], data: dict[str, Any]
) -> Iterator[tuple[list[str], str]]:
    """Yield each fault's place and cause, but not those that most likely follow from others."""
    faults = error.errors()
    misspelt = {_owner(fault) for fault in faults if fault["type"] == "extra_forbidden"}
    told: set[tuple[object, ...]] = set()
    for fault in faults:
        owner = _owner(fault)
        follows = fault["type"] == "missing" if owner else fault["type"] != "extra_forbidden"
        if owner in misspelt and follows:
            continue
        place, keys = _follow(fault["loc"], model, data)
        if (subject := (*owner, *place[1:2]) if owner else ()) not in told:
            told.add(subject)
            cause = explain_fault(fault, keys).rstrip(".")
            yield place, cause + ("" if cause.endswith("?") else ".")


def _owner(fault: ErrorDetails) -> tuple[str | int, ...]:
    place = fault["loc"]
    return place[:2] if place[:1] == ("combatants",) and len(place) > 1 else ()


def all_of(messages: Sequence[str]) -> InputError:
    """Make one error of several faults, with a line for each."""
    more = len(messages) - MAX_FAULTS_LISTED
    rest = [f"There are {more:,} more."] if more > 1 else messages[MAX_FAULTS_LISTED:]
    return InputError("\n".join([*messages[:MAX_FAULTS_LISTED], *rest]))


def explain_fault(fault: ErrorDetails, keys: Sequence[str]) -> str:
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
    """Put a location in the user's own names, and list the keys of the table that it ends in."""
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
