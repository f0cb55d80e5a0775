"""Moving many fights at once, which `compiled_stepper.py` and `python_stepper.py` each do.

Each fight is a row of whole numbers. Its last two are its question's number and its rounds so far.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Distributions, Floats, Ints, Mask
from tiltyard.bots.learning.inputs import Inputs, Layout
from tiltyard.bots.learning.ledger import Ledger
from tiltyard.engine.dice import Dice
from tiltyard.engine.game import AnyGame, Game
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Scene
from tiltyard.engine.stepping import may_hide
from tiltyard.fight.worlds import Worlds
from tiltyard.rules import Rules
from tiltyard.solver.budget import SECRETS, SolverBudget, UnsolvableError
from tiltyard.solver.patterns import Pattern
from tiltyard.solver.policy import Policy
from tiltyard.solver.scenes import SceneLibrary, ScenePattern

ASKED, ROUNDS = -2, -1
NO_ANSWER = -1

# Work is counted in about a microsecond each.
WORK_OF_A_CALL = 150
WORK_IN_PYTHON = 8
_WORK_OF_A_SCENE_STEP = 3


class Kind(IntEnum):
    OVER, ROLL, CHOICE, SCENE, PLANS = range(5)


class Asked(NamedTuple):
    kind: Kind
    side: int = 0
    """The side that chooses, or -1 where several plan at once."""
    answers: int = 1
    """How many answers there are."""
    chances: tuple[float, ...] = (1.0,)
    scene: ScenePattern | None = None

    @classmethod
    def roll(cls, dice: Dice) -> "Asked":
        return cls(Kind.ROLL, 0, len(dice.chances), tuple(chance for _, chance in dice.chances))


class Stepper(ABC):
    """Its first questions are the endings: a win for each side in turn, and then a draw."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], whole_scenes: bool) -> None:
        """With `whole_scenes` a scene is one question, which its result answers."""
        self.game, self.policies, self.layout = game, policies, Layout(game)
        self._budget = SolverBudget(None)
        self._budget.lift()
        self.scenes = SceneLibrary(game, policies, self._budget) if whole_scenes else None
        keeps_secrets = game.has_secrets if isinstance(game, Rules) else may_hide(game)
        self.hides = keeps_secrets or not whole_scenes
        """Whether a fight may have secrets. Where it does, no scene can be taken whole."""
        self.questions = [Asked(Kind.OVER)] * (len(game.sides) + 1)
        self._numbers: dict[Hashable, int] = {}
        self.styled = [False] * len(game.sides)
        """Whether a side's choices already offer only what its policy considers."""
        self.spent, self._listed = 0.0, 0
        self.overheads = 0.0
        """The part of the work that a batch costs however few rows it has."""
        self._openings: Ints | None = None

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.game)

    @property
    def work(self) -> float:
        return self.spent + _WORK_OF_A_SCENE_STEP * self._budget.spent[0]

    def charge_overhead(self, work: float) -> None:
        self.spent, self.overheads = self.spent + work, self.overheads + work

    @abstractmethod
    def enter(self, positions: Sequence[Position]) -> Ints:
        """Give the rows of some positions. With whole scenes, each must be at the start of any."""

    @abstractmethod
    def after(self, rows: Ints, answers: Ints) -> Ints:
        """Give each row's next. An answer is a list of places in menus, padded with `NO_ANSWER`."""

    @abstractmethod
    def after_with_entries(self, rows: Ints, answers: Ints) -> tuple[Ints, Floats]:
        """Also give the ledger's entries, short of what is asked within a whole scene."""

    @abstractmethod
    def left(self, rows: Ints) -> Floats:
        """Give what the ledger finds is left, for fights that stop at these rows."""

    @abstractmethod
    def position(self, row: Ints) -> Position: ...

    @abstractmethod
    def inputs(self, rows: Ints) -> Inputs: ...

    @abstractmethod
    def damage(self, rows: Ints) -> Ints:
        """Give some figures for each row, of which one rises whenever anybody is hurt."""

    def is_anybody_hurt(self, rows: Ints, ends: Ints, places: Ints | slice = slice(None)) -> Mask:
        """Say so for each of some `ends`. `places` gives the row that each one came from."""
        return np.asarray((self.damage(ends) > self.damage(rows)[places]).any(axis=1))

    @abstractmethod
    def fingerprints(self, rows: Ints) -> Ints:
        """Give a number for each row, which is the same where the fights stand the same."""

    @abstractmethod
    def action_kinds(self, rows: Ints) -> Ints:
        """For rows at choices, give a number for each action of each in turn.

        Two actions have the same if they differ only in naming Goblin 1 or Goblin 2.
        """

    @abstractmethod
    def tidied(self, rows: Ints) -> Ints:
        """Forget what is remembered, if that is much. Only the rows that are returned stay good."""

    def reader(self) -> Callable[[Ints], Position]:
        """Give a `position` that will still read the present rows after they have been tidied."""
        return copy(self).position

    def openings(self, worlds: Worlds) -> Ints:
        """The rows at which fights begin. One stepper must always be given the same worlds."""
        if self._openings is None:
            self._openings = self.enter(worlds.positions)
        return self._openings

    def _number(self, asked: Asked) -> int:
        key = (*asked[:-1], id(asked.scene))
        if key not in self._numbers:
            self._numbers[key] = len(self.questions)
            self.questions.append(asked)
        return self._numbers[key]

    def _scene(self, scene: Scene, inner: Hashable) -> Asked:
        assert self.scenes
        if self.hides:
            raise UnsolvableError(SECRETS)
        reduced = self.scenes.pattern_of(scene, inner)
        return Asked(
            Kind.SCENE, first_chooser(reduced.pattern), len(reduced.results), scene=reduced
        )

    def _list_questions(self) -> None:
        if self._listed < len(self.questions):
            *columns, chances, _ = zip(*self.questions, strict=True)
            self.kinds, self.sides, self.counts = map(np.array, columns)
            self.dice, self._listed = Distributions.of(chances), len(chances)

    def _entered_again(self, positions: Sequence[Position], rows: Ints) -> Ints:
        fresh, self._openings = self.enter(positions), None
        fresh[:, ROUNDS] = rows[:, ROUNDS]
        return fresh


def has_candidates(game: AnyGame) -> bool:
    """Whether a game has a list of its own, of the actions worth weighing, that needs Python."""
    return type(game).candidates not in (Game.candidates, Rules.candidates)


def first_chooser(pattern: Pattern) -> int:
    return int(pattern.sides[-1]) if pattern.decisions else 0
