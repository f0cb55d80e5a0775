"""The questions that a fight can ask, and the state machine that asks them.

A seat is a combatant's index in the encounter, or, inside a scene, an index into its cast.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from tiltyard.engine.dice import Dice
from tiltyard.engine.events import Tell

Action = Hashable
"""Any immutable value whose `str` is what a player types."""


class Choice(NamedTuple):
    """A seat picks one of its legal actions. This is the only source of legality."""

    seat: int
    actions: Sequence[Action]


class Roll(NamedTuple):
    """Dice are rolled, and their reading is the answer."""

    seat: int | None
    dice: Dice
    purpose: str
    """Completes "Ash rolls 2d6 ...", as in "for the Clash"."""
    secret: bool = False
    """The log shows its faces to the roller alone."""


class Plans(NamedTuple):
    """Several seats choose at once. The answer is a tuple of actions, one for each choice."""

    choices: tuple[Choice, ...]


class Scene(NamedTuple):
    """A sub-fight without loops, rounds or scenes of its own, whose `Result` is the answer.

    The solver builds a scene once for each `start`, however many states call for it.
    """

    rules: "Machine[Any]"
    start: Hashable
    cast: tuple[int, ...]
    """The encounter's seat for each of the scene's own."""


class Result(NamedTuple):
    """The end of a scene."""

    value: Hashable


class Over(NamedTuple):
    """The end of the fight: the winning side, if any, and a sentence that says why."""

    winner: str | None
    why: str


Prompt = Choice | Roll | Plans | Scene | Result | Over

Question = Choice | Roll | Plans | Over
"""What reaches players and bots, once the engine has entered and left the scenes."""


def choices_in(question: Question) -> tuple[Choice, ...]:
    if isinstance(question, Plans):
        return question.choices
    return (question,) if isinstance(question, Choice) else ()


State = TypeVar("State", bound=Hashable)


class Machine(ABC, Generic[State]):
    """Rules over small, immutable states. They never roll, print or wait.

    A state is one annotated `NamedTuple` or frozen dataclass, so that it can be saved.
    """

    @abstractmethod
    def prompt(self, state: State) -> Prompt:
        """What the fight needs next."""

    @abstractmethod
    def step(self, state: State, answer: Any, tell: Tell) -> State:
        """The state after a legal answer to `prompt(state)`."""

    def canonical(self, state: State) -> State:
        """One state to stand for all those with the same future, so that the solver walks fewer.

        Like combatants may swap seats in it. Inside a scene, actions must keep their order.
        """
        return state

    def seen_by(self, state: State, seats: Collection[int]) -> State:
        """A playable state built from only what these seats may know. Sealed plans need no hook."""
        return state
