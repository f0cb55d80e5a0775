"""What a system may offer to `tiltyard print`. It only declares; the reports lay it out.

All strings here are printed as they are, and never read as markup.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from tiltyard.engine.studies import Crib

__all__ = [
    "Cribs",
    "Deck",
    "Diagram",
    "Diagrams",
    "Face",
    "Heading",
    "Pages",
    "Printable",
    "Prose",
    "Sign",
    "Stats",
    "Terms",
    "Token",
    "Tokens",
    "Tracks",
]

POKER = (2.5, 3.5)
"""A card's width and height, in inches."""


class Heading(NamedTuple):
    text: str
    aside: str = ""


class Prose(NamedTuple):
    text: str
    voice: Literal["plain", "flavour", "stressed", "note"] = "plain"


class Stats(NamedTuple):
    """Boxes, each with a value over its label."""

    values: Mapping[str, object]
    across: int


class Tracks(NamedTuple):
    """Amounts to tick off in play: a box a point, or a space to write in if they are too many."""

    amounts: Mapping[str, int]


class Terms(NamedTuple):
    meanings: Mapping[str, str]
    across: int = 1


class Diagram(NamedTuple):
    title: str
    figures: Mapping[str, object]
    note: str
    squares: Sequence[str]
    """Rows of `.` floor, `*` lit, `^` the token and `:` its path."""


class Diagrams(NamedTuple):
    diagrams: Sequence[Diagram]
    across: int


class Sign(NamedTuple):
    """How a crib's cell shows an action."""

    text: str
    shade: Literal["none", "light", "middle", "dark"] = "none"


class Cribs(NamedTuple):
    """Tables for the solver to fill in. An action that has no sign is written out."""

    cribs: Sequence[Crib]
    signs: Mapping[str, Sign]


Block = Heading | Prose | Stats | Tracks | Terms | Diagrams | Cribs


class Face(NamedTuple):
    """A card or a page. Its blocks shrink, if they must, to fit it."""

    title: str
    kind: str
    blocks: Sequence[Block]


class Token(NamedTuple):
    """A square of four quadrants, one inch wide for each point of `size`."""

    name: str
    mark: str
    side: int
    size: int


class Deck(NamedTuple):
    title: str
    ours: str
    """A sentence on what here is not the author's. It is printed beside the credit."""
    cards: Sequence[Face]
    size: tuple[float, float] = POKER


class Pages(NamedTuple):
    title: str
    ours: str
    pages: Sequence[Face]


class Tokens(NamedTuple):
    title: str
    ours: str
    tokens: Sequence[Token]


Printout = Deck | Pages | Tokens


class Printable(NamedTuple):
    name: str
    """What follows `tiltyard print`."""
    summary: str
    of_game: Callable[[Any], Printout]
    """Given an encounter's `Game`. It may refuse with an `InputError`."""
    of_system: Callable[[], Printout] | None = None
    """What to print when no encounter is named, if that makes sense."""
