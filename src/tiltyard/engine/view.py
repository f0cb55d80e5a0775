"""What some seats may see of a fight. Drawings, advice and bots get nothing else."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, overload

from tiltyard.engine.events import Line
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, choices_in


class LogSoFar(Sequence[Line]):
    """Acts as a tuple of the first lines of a list that only grows, but costs no copy."""

    def __init__(self, lines: Sequence[Line], length: int) -> None:
        self._lines, self._places = lines, range(min(length, len(lines)))

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Line, ...]: ...
    def __getitem__(self, index: int | slice) -> Line | tuple[Line, ...]:
        if isinstance(index, slice):
            return tuple(map(self._lines.__getitem__, self._places[index]))
        return self._lines[self._places[index]]

    def __iter__(self) -> Iterator[Line]:
        return islice(self._lines, len(self))

    def __reversed__(self) -> Iterator[Line]:
        return map(self._lines.__getitem__, reversed(self._places))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogSoFar | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


class Past(NamedTuple):
    """What some seats have seen of a fight with secrets."""

    steps: tuple[tuple[Hashable, Any], ...]
    """What they saw of each step so far, and its `Throw` if they saw dice."""
    is_dealing: bool
    on_show: Hashable
    """What is on the table now. A plain game's steps leave that out before a roll."""


class Knowledge(NamedTuple):
    """What some seats know besides how the fight looks now, which best play may depend on."""

    seats: frozenset[int]
    plans: Mapping[int, Action] = {}
    """The plans that they know to be sealed."""
    past: Past | None = None
    """It is kept only in a short game with secrets."""


@dataclass(frozen=True)
class View:
    seats: frozenset[int]
    """Whose view it is; empty for a spectator."""
    position: Position
    rounds: int
    """How many rounds have begun."""
    waiting: tuple[int, ...]
    """The seats that have yet to choose. One that the viewer has picked to play next is first."""
    plans: Mapping[int, Action]
    """These seats' own sealed plans."""
    log: Sequence[Line]
    since: int | None = None
    """At a shared table, the index in `log` at which this viewer's news begins."""
    borrowed: frozenset[int] = frozenset()
    """Those of `seats` for which the viewer only chooses, without seeing their secrets."""
    unknown: frozenset[tuple[int, str]] = frozenset()
    """For `Game.board`: the seat and key of each figure of `status` that is only a stand-in."""
    past: Past | None = field(default=None, compare=False, repr=False)
    """See `Knowledge`."""

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.seats - self.borrowed, self.plans, self.past)

    @property
    def state(self) -> Any:
        return self.position.state

    @property
    def scene_state(self) -> Any:
        """The state of the scene being played, or None."""
        return self.position.inner

    def this_round(self) -> tuple[Line, ...]:
        """The log since the latest round began."""
        for index in reversed(range(len(self.log))):
            if self.log[index].kind == "round":
                return tuple(self.log[index + 1 :])
        return tuple(self.log)


def own_choice(view: View) -> Choice | None:
    """The choice that a board offers: the first that the viewer has yet to make."""
    seat = next((seat for seat in view.waiting if seat in view.seats), None)
    return next((one for one in choices_in(view.position.question) if one.seat == seat), None)
