"""The stunt cards that have names: ours, and any in the user's own `stunts.toml`."""

from pathlib import Path

from pydantic import ValidationError, ValidationInfo

from tiltyard.engine import InputError, look_up
from tiltyard.engine.files.complaints import complain
from tiltyard.engine.files.content import Library
from tiltyard.systems.bravo.cards import Card

_KIND = "stunts"


def deck() -> list[Card]:
    """Every named card, in the order of its file."""
    library = Library("bravo", Path(__file__).parent)
    return [_read(library, name) for name in library.entries(_KIND)]


def card_named(value: object, info: ValidationInfo) -> object:
    """For a validator: lets a name stand for a card."""
    if not isinstance(value, str):
        return value
    if not isinstance(info.context, Library):
        return look_up(_KIND, value, info)
    return _read(info.context, info.context.name_of(_KIND, value))


def _read(library: Library, name: str) -> Card:
    """Checked here, so that a fault is laid at the card's own file and not at the encounter."""
    entry, source = library.entries(_KIND)[name], f"{library.file_of(_KIND, name)}, {name!r}"
    if not isinstance(entry, dict):
        raise InputError(f'{source}: a card is a table, under a heading such as ["{name}"].')
    table = {"name": name, **entry}
    try:
        return Card.model_validate(table)
    except ValidationError as error:
        raise complain(error, Card, table, lambda _: source) from None
