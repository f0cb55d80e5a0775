"""How much work the solver may do. Counted, not timed, so that every machine agrees."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from traceback import clear_frames

from tiltyard.engine.errors import InputError
from tiltyard.jobs import stop_if_cancelled

CROWD = 12
"""A fight with more combatants than this is a crowd."""
DEFAULT_MAX_STATES = 1_000_000
DEFAULT_IN_PYTHON = 300_000
"""Each default is about ten seconds' work. The first is for rules that are compiled."""
STEPS_PER_STATE = 4
"""The budget also caps the steps between states, which are what the time goes on."""

TOO_LARGE = "it is beyond the solver's budget"
TOO_SLOW = "it has a loop that is left too rarely to measure"
SECRETS = "it has secrets"
TOO_MANY_COURSES = f"{SECRETS}, and can go on too long or in too many ways to list"
ENDLESS_STEP = "one of its turns can go on for ever without coming to rest (see go_to)"
UNSEEN = "part of where it stands is secret"
NO_BEST_PLAY = "with three or more sides there is no one best play"


class UnsolvableError(Exception):
    """The fight has no exact solution within the budget. The message completes "because"."""


class SecretsError(UnsolvableError):
    """Somebody must choose while something is hidden, which a graph of states cannot allow for."""

    def __init__(self, reason: str = SECRETS) -> None:
        super().__init__(reason)


@contextmanager
def within_memory() -> Iterator[None]:
    """Turn running out of memory into an `UnsolvableError`."""
    try:
        yield
    except MemoryError as error:
        # The frames hold all that was built, and the estimate that follows needs the room.
        clear_frames(error.__traceback__)
        raise UnsolvableError("it does not fit in memory (lower --max-states)") from None


class SolverBudget:
    def __init__(self, max_states: int | None) -> None:
        if max_states is not None and max_states < 0:
            raise InputError(f"the solver's budget cannot be {max_states} states. Give 0 or more.")
        self.max_states = DEFAULT_MAX_STATES if max_states is None else max_states
        self._is_default = max_states is None
        self._steps = self._states = 0.0
        self._most_states: float = self.max_states

    @property
    def spent(self) -> tuple[float, float]:
        """The steps and the states that have been counted so far."""
        return self._steps, self._states

    def share(self, steps: float, states: float) -> float:
        """Say what share of the whole budget so much work would take."""
        return max(states, steps / STEPS_PER_STATE) / max(self._most_states, 1)

    def too_large(self) -> UnsolvableError:
        return UnsolvableError(f"{TOO_LARGE} of {self.max_states:,} states (--max-states)")

    def start_in_python(self) -> None:
        """Count afresh, for a walk that is not compiled."""
        self._steps = self._states = 0.0
        if self._is_default:
            self._most_states = self.max_states = DEFAULT_IN_PYTHON

    def lift(self) -> None:
        """Allow any further work, and let nothing stop it half done."""
        self._most_states = inf

    def spend(self, steps: float, states: float = 0) -> None:
        """Count more steps, with `states` found so far."""
        self._steps += steps
        self._states = states or self._states
        if states > self._most_states or self._steps > STEPS_PER_STATE * self._most_states:
            raise self.too_large()
        if self._most_states < inf:
            stop_if_cancelled()
