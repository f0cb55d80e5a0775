"""An order as the JSON that the templates read. Nothing in it is ever markup."""

from collections.abc import Mapping, Sequence
from math import floor
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from tiltyard.engine.errors import InputError
from tiltyard.engine.game import Emblem
from tiltyard.engine.printables import Cribs, Deck, Tokens
from tiltyard.reports.colours import SIDES, side_colours
from tiltyard.reports.house_rules import house_rules
from tiltyard.reports.printing.catalogue import Order


class Paper(NamedTuple):
    """In inches."""

    width: float
    height: float


PAPERS = {"a4": Paper(210 / 25.4, 297 / 25.4), "letter": Paper(8.5, 11)}
_CLEAR_EDGE = 0.35
"""Inches round a page of cards: printers miss part of it, and the cut marks need the rest."""
_TINCTURES = {
    "gules": "#a3261f",
    "azure": "#1f4f8f",
    "vert": "#27623a",
    "or": "#7d5504",
    "purpure": "#69378a",
    "teal": "#0f5f66",
}
_PLAIN_ARMS = Emblem("gules", "")


def document(order: Order, paper: Paper, max_states: int | None) -> dict[str, Any]:
    system, printout, encounter = order
    emblem = system.emblem or _PLAIN_ARMS
    data: dict[str, Any] = _plain(printout, order, max_states)
    if isinstance(printout, Deck):
        paper, data["across"], data["down"] = _fullest(paper, printout.size)
    if isinstance(printout, Tokens):
        data["sides"] = encounter.game.sides if encounter else ()
        data["tinctures"] = [*side_colours(encounter.game).values()] if encounter else SIDES
    return data | {
        "paper": paper,
        "system": system.title,
        "credit": system.attribution(),
        "encounter": encounter.title if encounter else "",
        "house_rules": ", ".join(house_rules(encounter.game)) if encounter else "",
        "accent": _TINCTURES[emblem.tincture],
        "arms": _arms(emblem),
    }


def _plain(value: Any, order: Order, max_states: int | None) -> Any:
    """A named tuple becomes a table with its `type`, and a mapping becomes pairs of strings."""
    if isinstance(value, Cribs):
        from tiltyard.reports.printing.cribs import filled

        assert order.encounter, "only an encounter has cribs"
        return filled(value, order.encounter.game, max_states)
    if hasattr(value, "_asdict"):
        fields = {key: _plain(item, order, max_states) for key, item in value._asdict().items()}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, Mapping):
        return [(key, str(item)) for key, item in value.items()]
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(item, order, max_states) for item in value]
    return value


def _fullest(paper: Paper, card: tuple[float, float]) -> tuple[Paper, int, int]:
    """The way up that holds the most cards, with its columns and rows."""
    ways = []
    for way in (paper, Paper(*reversed(paper))):
        across, down = (floor((way[axis] - 2 * _CLEAR_EDGE) / card[axis]) for axis in (0, 1))
        ways.append((way, across, down))
    way, across, down = max(ways, key=lambda way: way[1] * way[2])
    if not across * down:
        raise InputError(f"a card of {card[0]:g} by {card[1]:g} inches does not fit the paper.")
    return way, across, down


def _arms(emblem: Emblem) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 74">'
        f'<path fill="{_TINCTURES[emblem.tincture]}" '
        'd="M2 2h60v34c0 18-14 30-30 36C16 66 2 54 2 36z"/>'
        '<path fill="none" stroke="#e6be66" stroke-width="1.5" '
        'd="M6.5 6.5h51V36c0 15-11 25-25.5 31C17.5 61 6.5 51 6.5 36z"/>'
        '<path fill="#fff" fill-rule="evenodd" transform="translate(12 13)" '
        f"d={quoteattr(emblem.charge)}/></svg>"
    )
