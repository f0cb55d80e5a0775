"""What a system may tell the forms beyond what its models say. All of it is optional."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

__all__ = ["Card", "Entrant", "FormHints", "Grid", "Remedy"]


class Card(NamedTuple):
    """One part of a sheet."""

    title: str
    figures: Mapping[str, object]
    note: str = ""
    diagram: tuple[str, ...] = ()
    """Rows of squares: `^` a token facing up, `*` lit, `:` passed through, `.` bare."""


class Remedy(NamedTuple):
    """House rules that are offered beside any warning that they would remove."""

    label: str
    rules: Mapping[str, Any]


class Entrant(NamedTuple):
    """A combatant, as far as finding it a square goes."""

    side: int
    size: int
    at: str = ""
    """The square that it has already, if any."""


@dataclass(frozen=True)
class Grid:
    """A map that is written as rows of marks, with squares named from `a1` at the top left."""

    key: str
    """The encounter's field. It holds the rows, or the name of an entry that has `rows`."""
    kind: str
    terrain: Mapping[str, str]
    """Each mark's name. The first is open ground, and the second is drawn as masonry."""
    longest_side: int
    tidy: Callable[[str], str]
    """Checks rows, and raises a `ValueError` if they are not a map."""
    at: str
    facing: str
    """A combatant's field whose choices go clockwise from up."""
    size: str
    imported: str = ""
    """The encounter's field for an imported map.

    That holds its `size`, `walls`, `doors` and `picture`, the numbers of the doors that start
    `shut`, and a `note` on anything that was left out.
    """


@dataclass(frozen=True)
class FormHints:
    labels: Mapping[str, str] = field(default_factory=dict)
    """The label of each field whose key reads badly."""
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The keys that a free table may have, by its field."""
    named: Mapping[str, str] = field(default_factory=dict)
    """The kind of content that a field, or each item in it, looks up other than by `named`."""
    templates: Mapping[str, str] = field(default_factory=dict)
    """A combatant's fields that name content which supplies the fields left out, and its kind."""
    placement: tuple[str, ...] = ()
    """A combatant's fields that belong to one encounter, so that a character does not keep them."""
    points: tuple[str, ...] = ()
    """A combatant's fields whose sum a point budget limits."""
    budget: int = 0
    grid: Grid | None = None
    remedies: tuple[Remedy, ...] = ()
    proving_ground: Mapping[str, Any] | None = None
    """An encounter whose first seat has room for any character. By default, the first example."""
    sheet_cards: Callable[[Any, int], Iterable[Card]] | None = None
    """Makes a sheet's cards from a game and a seat. By default they show `Game.sheet`."""
    content_cards: Mapping[str, Callable[[Any], Iterable[Card]]] = field(default_factory=dict)
    """For each kind of content, makes the cards of an entry. By default they list its fields."""
    menu: tuple[str, ...] = ()
    """Actions that keep their places in a fight's menu, legal or not. `move *` is every move."""
    place: Callable[[str, Any, Sequence[Entrant]], list[dict[str, str]]] | None = None
    """Gives each token's `at` and `facing`, from a `grid`'s rows, any imported map and the tokens.

    By default a token that needs a square takes the open one that is nearest to its side.
    """
