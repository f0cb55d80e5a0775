"""Fields in which a name stands for an entry of content, such as a weapon."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationInfo
from pydantic_core import core_schema


@runtime_checkable
class Content(Protocol):
    """A system's named entries, which are the context in which its encounters are validated."""

    def entries(self, kind: str) -> dict[str, Any]: ...

    def name_of(self, kind: str, given: str) -> str: ...


def look_up(kind: str, name: str, info: ValidationInfo) -> Any:
    """Find the entry of this kind and name, within a validator. A table gains its `name`."""
    if not isinstance(info.context, Content):
        raise ValueError(f"{name!r} can be looked up only while an encounter is being loaded")
    name = info.context.name_of(kind, name)
    entry = info.context.entries(kind)[name]
    return {"name": name, **entry} if isinstance(entry, dict) else entry


@dataclass(frozen=True)
class Named:
    """An annotation that looks a name up before validation, and says so in the JSON Schema."""

    kind: str

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        if "name" not in getattr(source, "model_fields", ["name"]):
            raise TypeError(f'{source.__name__} is looked up by name, so it needs name: str = ""')
        return core_schema.with_info_before_validator_function(self._look_up, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return handler(schema) | {"x-named": self.kind}

    def _look_up(self, value: object, info: ValidationInfo) -> object:
        return look_up(self.kind, value, info) if isinstance(value, str) else value


def named(kind: str) -> Named:
    """Lets a name stand for a table: `Annotated[Weapon, named("weapons")]`."""
    return Named(kind)
