"""What a system may ask its report to show. A study only declares; the analysis does the work."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from tiltyard.engine.events import Event

__all__ = ["Bout", "Crib", "EventMap", "Figures", "Matchups", "Spot", "by_name"]

Thing = TypeVar("Thing")

Cell = tuple[str, str]
"""The label of a row, then that of a column. Both are listed in the order they first appear."""


class Spot(NamedTuple):
    """A position at which somebody must choose."""

    state: Hashable
    inner: Hashable = None
    """The scene's own state, for a choice inside one."""


class Crib(NamedTuple):
    """A table of the best action at each spot. Neighbours with one `title` are shown together."""

    title: str
    about: str
    caption: str
    axes: Cell
    spots: Mapping[Cell, Spot]


def by_name(owned: Iterable[tuple[str, str, Thing]]) -> dict[str, Thing]:
    """Name some things, each given after its name and its owner's. Unlike namesakes say whose."""
    found: dict[str, Thing] = {}
    for name, owner, thing in owned:
        if thing not in found.values():
            found[f"{owner}'s {name}" if name in found else name] = thing
    return found


class Bout(NamedTuple):
    encounter: Mapping[str, Any]
    """As in an encounter file."""
    side: str
    """Whose score to show."""


class Matchups(NamedTuple):
    """A table of other encounters' scores."""

    title: str
    about: str
    axes: Cell
    bouts: Mapping[Cell, Bout]
    round_robin: bool = False
    """Rows and columns list the same rivals, and each pair has one bout, which fills both cells."""
    with_means: bool = False
    """Whether to add a column for the mean of each row."""
    small: bool = False
    """Whether the bouts are worth trying to solve."""
    style: str | None = None
    """What to sample with unless the user names a policy, where `fast` would be too slow."""
    work: float = 1.0
    """How much sampling it deserves. 1 is a few seconds of one core."""
    margin: float = 0.0
    """Sampling stops sooner, once the mean of each row is known this closely."""


class Figures(NamedTuple):
    """A table of exact amounts that the system has worked out from its rules."""

    title: str
    about: str
    axes: Cell
    amounts: Mapping[Cell, float]


class EventMap(NamedTuple):
    """Where on a map something happens, counted over the report's sampled fights."""

    title: str
    about: str
    axes: Cell
    blocked: Mapping[Cell, bool]
    """Every square of the map, and whether nobody can stand there."""
    locate: Callable[[Event], Cell | None]
    """The square of an event that counts."""


Study = Crib | Matchups | Figures | EventMap
