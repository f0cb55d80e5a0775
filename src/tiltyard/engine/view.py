"""What some seats may see of a fight. Drawings, advice and bots get nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tiltyard.engine.events import Line
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action


@dataclass(frozen=True)
class View:
    seats: frozenset[int]
    """Whose view it is; empty for a spectator."""
    position: Position
    rounds: int
    """How many rounds have begun."""
    waiting: tuple[int, ...]
    """The seats that have yet to choose."""
    plans: Mapping[int, Action]
    """These seats' own sealed plans."""
    log: tuple[Line, ...]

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
                return self.log[index + 1 :]
        return self.log
