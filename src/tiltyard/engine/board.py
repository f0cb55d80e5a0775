"""A board as plain data, which both the terminal and the browser draw.

An action is given as it is typed. One that the viewer cannot take now is not offered.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, takewhile
from typing import Any, Literal, NamedTuple

from tiltyard.engine.events import Line
from tiltyard.engine.view import View

Shown = Literal["number", "bar", "pips", "boxes", "track", "limit", "badge"]
"""Boxes are pips that are crossed off. A limit is a numbered track that ends in a wall."""

COLOURS = ("blue", "red", "green", "purple", "gold", "teal")
UNKNOWN = "?"
"""Shown in place of a figure that the viewer cannot know."""

_NOT_FROM_A_ROLL = ("roll", "secret", "choice", "round", "correction", "note", "over")
_LINES_SEARCHED = 200
"""How far back in the log a roll still shows."""


class Meter(NamedTuple):
    """A figure as it is shown. Any but a badge is shown as a number if it has no `most`."""

    label: str
    value: Any
    shown: Shown = "number"
    most: int | None = None
    """A track's value may pass it, and is then shown as having gone too far."""
    text: str = ""
    """Words in place of the value of a number or a track, such as "Critical"."""
    note: str = ""
    """A word or two after a limit's value, such as "of 13"."""

    @property
    def form(self) -> Shown:
        is_measured = self.most and type(self.value) is int
        return self.shown if is_measured or self.shown == "badge" else "number"

    @property
    def words(self) -> str:
        """The value in words. A badge is its label, with its value unless that is just True."""
        words = self.text or in_words(self.value)
        if self.shown == "badge":
            return self.label if self.value is True else f"{self.label} {words}"
        return words


class Holding(NamedTuple):
    """A card, an item or a move that a combatant has."""

    name: str
    text: str = ""
    note: str = ""
    """A word or two beside its name, such as "2/3" or "played"."""
    actions: Sequence[str] = ()
    idle: bool = False


class Preview(NamedTuple):
    """What a piece shows while an action is being considered."""

    action: str
    text: str = "target"
    aimed: bool = True
    """False for one who is only caught in the area."""
    loss: float = 0
    """How much of the piece's bar the action is expected to take."""

    @property
    def is_bare(self) -> bool:
        """Whether it has no words of its own, and so gives way to the action's outcomes."""
        return self.text == "target"


class Piece(NamedTuple):
    """A combatant on the board."""

    seat: int
    meters: Sequence[Meter] = ()
    notes: Sequence[str] = ()
    holdings: Sequence[Holding] = ()
    previews: Sequence[Preview] = ()
    action: str = ""
    """What a tap on it does."""
    active: bool = False
    out: bool = False

    def actions(self) -> list[str]:
        held = (action for one in self.holdings for action in one.actions)
        return [self.action, *held, *(one.action for one in self.previews)]


class Row(NamedTuple):
    """A row of pieces. Where any row has a label, the sides are drawn facing each other."""

    pieces: Sequence[Piece]
    label: str = ""


class Company(NamedTuple):
    """The pieces of one side."""

    side: int
    rows: Sequence[Row]
    label: str = ""
    """By default, the side's name."""


class Place(NamedTuple):
    """One of a row of places, and the seats of those who stand there."""

    label: str
    seats: Sequence[int] = ()
    note: str = ""
    action: str = ""


class Throw(NamedTuple):
    """Some dice, and what they mean."""

    title: str
    faces: Sequence[int]
    sides: int
    text: str = ""
    detail: str = ""
    """More words, for a screen that has the room."""
    marked: Collection[int] = ()
    """The indexes of the dice that counted."""
    seat: int | None = None
    """It is drawn in this combatant's colour."""
    meters: Sequence[Meter] = ()
    active: bool = False
    line: int = 0
    """An index in the log. The dice are seen to be thrown again when it changes."""


class Tray(NamedTuple):
    """Throws that belong together: a line each, large and abreast, or as a small recap."""

    throws: Sequence[Throw]
    text: str = ""
    layout: Literal["lines", "abreast", "recap"] = "lines"
    label: str = ""


class Board(NamedTuple):
    companies: Sequence[Company]
    trays: Sequence[Tray] = ()
    order: Sequence[int] = ()
    """The seats whose turns are under way or still to come in this round."""
    places: Sequence[Place] = ()
    meters: Sequence[Meter] = ()
    """The figures that are nobody's, such as a pot or the scenery."""

    @property
    def has_rows(self) -> bool:
        return any(row.label for company in self.companies for row in company.rows)

    def pieces(self) -> Iterator[Piece]:
        return (one for company in self.companies for row in company.rows for one in row.pieces)


def by_sides(side_of: Sequence[int], pieces: Sequence[Piece]) -> list[Company]:
    """Put each side's pieces in one row."""
    return [
        Company(side, [Row([piece for piece in pieces if side_of[piece.seat] == side])])
        for side in dict.fromkeys(side_of)
    ]


def rolls_in(view: View) -> Iterator[tuple[Throw, list[Line]]]:
    """The recent rolls that the viewer has seen, latest first, each with what it led to."""
    for place in reversed(range(len(view.log))[-_LINES_SEARCHED:]):
        if (roll := view.log[place]).faces:
            later = view.log[place + 1 :]
            results = list(takewhile(lambda line: line.kind not in _NOT_FROM_A_ROLL, later))
            text = " ".join(line.text for line in results)
            yield (
                Throw(roll.text, roll.faces, roll.sides, text, seat=roll.seat, line=place),
                results,
            )


def latest_roll(view: View) -> list[Tray]:
    """A tray with the latest roll, if there has been one."""
    return next(([Tray([throw])] for throw, _ in rolls_in(view)), [])


@lru_cache(maxsize=256)
def colours_of(sides: tuple[str, ...]) -> list[str]:
    """Give each side one of the `COLOURS`. A side that is called by a colour wears it."""
    names = [side.casefold() for side in sides]
    spare = cycle([colour for colour in COLOURS if colour not in names] or COLOURS)
    return [name if name in COLOURS else next(spare) for name in names]


def in_words(value: object) -> str:
    """Write a JSON value as a person would."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(
            f"{str(key).replace('_', ' ')} {in_words(one)}" for key, one in value.items()
        )
    if isinstance(value, list | tuple):
        tables = any(isinstance(item, Mapping) for item in value)
        return ("\n" if tables else ", ").join(map(in_words, value)) or "-"
    return "-" if value is None else str(value)
