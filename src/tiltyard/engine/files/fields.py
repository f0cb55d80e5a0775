"""What an encounter may say, read off a system's models."""

from collections.abc import Iterator, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from tiltyard.engine.errors import listing
from tiltyard.engine.files.field_types import is_list, models_in, tags_of
from tiltyard.engine.files.toml_text import assignment
from tiltyard.engine.setup import MAX_COMBATANTS, Setup


class Field(NamedTuple):
    key: str
    description: str
    allowed: str
    """Such as "1 to 9"."""
    required: bool
    default: Any
    """As a JSON value; None if there is none to write."""


class Section(NamedTuple):
    """One kind of table."""

    title: str
    fields: list[Field]


COUNT = Field("count", "Makes this many, numbered from 1.", f"1 to {MAX_COMBATANTS}", False, 1)


def house_rules(setup: type[Setup]) -> list[Field]:
    models = models_in(setup.model_fields["rules"].annotation)
    return [field for model in models for field in fields_of(model)]


def changed_rules(rules: BaseModel) -> dict[str, Any]:
    return rules.model_dump(mode="json", exclude_defaults=True)


def sections(setup: type[Setup]) -> list[Section]:
    """Every table but the house rules: the top of the file, combatants, and what they hold."""
    shared = ("system", "title", "rules", "combatants", "spent")
    own = [field for field in fields_of(setup) if field.key not in shared]
    found = [Section("At the top of the file", own)] if own else []
    seen: set[type[BaseModel]] = set()
    for key, info in setup.model_fields.items():
        if key not in ("rules", "spent"):
            found += _sections(info.alias or key, info.annotation, seen)
    return found


def _sections(path: str, annotation: Any, seen: set[type[BaseModel]]) -> Iterator[Section]:
    models = list(dict.fromkeys(models_in(annotation)))
    for model in models:
        if model in seen:
            continue
        seen.add(model)
        header = f"[[{path}]]" if is_list(annotation) else f"[{path}]"
        title = f"{header} ({_telling_mark(model)})" if len(models) > 1 else header
        yield Section(title, [*fields_of(model), *([COUNT] if path == "combatants" else [])])
        like: dict[Any, list[str]] = {}
        for key, info in model.model_fields.items():
            like.setdefault(tuple(models_in(info.annotation)), []).append(key)
        for keys in like.values():
            names = "|".join(model.model_fields[key].alias or key for key in keys)
            yield from _sections(f"{path}.{names}", model.model_fields[keys[0]].annotation, seen)


def _telling_mark(model: type[BaseModel]) -> str:
    """What to write in order to get this one of several kinds of table."""
    return next((assignment(*tag) for tag in tags_of(model).items()), model.__name__)


def fields_of(model: type[BaseModel]) -> Iterator[Field]:
    for key, info in model.model_fields.items():
        fixed = not (info.is_required() or info.default_factory_takes_validated_data)
        default = info.get_default(call_default_factory=True) if fixed else None
        yield Field(
            info.alias or key,
            info.description or "",
            _allowed(info.annotation, info.metadata),
            info.is_required(),
            to_jsonable_python(default),
        )


def _allowed(annotation: Any, limits: Sequence[Any] = ()) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = FieldInfo.from_annotation(annotation)
        return _allowed(inner.annotation, [*inner.metadata, *limits])
    if origin in (Union, UnionType):
        options = (_allowed(one, limits) for one in arguments if one is not NoneType)
        return ", or ".join(dict.fromkeys(filter(None, options)))
    if origin is Literal:
        return listing(arguments)
    if is_list(annotation):
        each = _allowed(arguments[0])
        return "a list" + (f", each {each}" if each else "")
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return listing(member.value for member in annotation)
    if annotation in (int, float):
        return _range(limits) or "a number"
    return "a table" if any(models_in(annotation)) else ""


def _range(limits: Sequence[Any]) -> str:
    words = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
    ends = {
        kind: getattr(limit, kind)
        for kind in words
        for limit in limits
        if getattr(limit, kind, None) is not None
    }
    if ends.keys() == {"ge", "le"}:
        return f"{ends['ge']} to {ends['le']}"
    return " and ".join(f"{words[kind]} {end}" for kind, end in ends.items())
