"""The models that every system's encounter is built on."""

from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import InitErrorDetails

from tiltyard.engine.coercion import coerce
from tiltyard.engine.content import Named
from tiltyard.engine.field_types import types_by_key
from tiltyard.engine.names import fold, is_control

MAX_COMBATANTS = 200
MAX_NAME_LENGTH = 60

_MOST_UNKNOWN_KEYS_NAMED = 10


def _plain_text(text: str) -> str:
    if any(map(is_control, text)):
        raise ValueError("it cannot hold line breaks or other control characters")
    return text


def _usable_name(text: str) -> str:
    name = " ".join(_plain_text(text).split())
    if not fold(name):
        raise ValueError("a name cannot be empty")
    if name.startswith("#") or "#" in name.split():
        raise ValueError(
            "a '#' that comes first or stands alone begins a comment in a script. "
            "Write it as in 'Goblin #2'"
        )
    return name


Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_usable_name)]
"""Anything that a player may have to type, or a script to hold."""

Title = Annotated[str, Field(max_length=200), AfterValidator(_plain_text)]


def _coerce(key: str, value: object, annotation: object) -> object:
    try:
        return coerce(value, annotation)
    except ValueError as error:
        fault = InitErrorDetails(type="value_error", loc=(key,), input=value, ctx={"error": error})
        raise ValidationError.from_exception_data(key, [fault]) from None


class Model(BaseModel):
    """A table in an encounter: frozen, and with no key that nothing reads."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, serialize_by_alias=True, defer_build=True, allow_inf_nan=False
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """A default that names some content has to be looked up, as any other name is."""
        super().__pydantic_init_subclass__(**options)
        for field in cls.model_fields.values():
            if isinstance(field.default, str) and any(type(one) is Named for one in field.metadata):
                field.validate_default = True

    # Not a field validator, which Pydantic forbids on the tag of a discriminated union.
    @model_validator(mode="before")
    @classmethod
    def _coerce(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        annotations = types_by_key(cls)
        if cls.model_config.get("extra") == "forbid":
            # The table is refused anyway, and an error for each key would fill the memory.
            unknown = [key for key in table if key not in annotations]
            unnamed = set(unknown[_MOST_UNKNOWN_KEYS_NAMED:])
            table = {key: table[key] for key in table if key not in unnamed} if unnamed else table
        return {key: _coerce(key, value, annotations.get(key, Any)) for key, value in table.items()}


class Combatant(Model):
    name: Name = Field(description="What the log and scripts call this combatant.")
    side: Name = Field(description="Any label. Combatants who share it fight together.")


class HouseRules(Model):
    """A system's numbers and switches, each with a default and a description."""


class Spent(Model):
    """How far below fresh a combatant begins, in one of the figures that a journey carries on."""

    name: Name
    figure: str
    amount: int = Field(ge=1)


class Setup(Model):
    """A whole encounter. A system narrows `rules` and `combatants` to its own models."""

    system: str
    title: Title = ""
    rules: HouseRules = Field(default_factory=HouseRules)
    combatants: tuple[Combatant, ...]
    spent: SkipJsonSchema[tuple[Spent, ...]] = Field(
        default=(),
        exclude_if=lambda spent: not spent,
        repr=False,
        description="What a party has lost in the earlier fights of a journey.",
    )

    @model_validator(mode="after")
    def _can_be_told_apart(self) -> "Setup":
        names: dict[str, str] = {}
        sides: dict[str, str] = {}
        for combatant in self.combatants:
            name, side = combatant.name, combatant.side
            if twin := names.get(fold(name)):
                raise ValueError(
                    f"the names {twin!r} and {name!r} cannot be told apart. "
                    "Rename one, or list it once with a count"
                )
            names[fold(name)] = name
            # A stray full stop would otherwise found a side of its own.
            if (twin := sides.setdefault(fold(side).rstrip(".,;"), side)) != side:
                raise ValueError(f"the sides {twin!r} and {side!r} need one spelling")
        if len(sides) < 2:
            raise ValueError("a fight needs combatants on at least two sides")
        return self


@cache
def combatants_alone(setup: type[Setup]) -> type[Model]:
    """A model with only a system's `combatants`, and none of its rules about a whole encounter."""
    combatants: Any = setup.model_fields["combatants"].annotation
    return create_model("Alone", __base__=Model, combatants=combatants)
