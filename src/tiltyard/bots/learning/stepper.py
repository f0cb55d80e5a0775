"""Moving many fights at once: as machine code where the rules compile, and otherwise in Python.

Each fight is a row of whole numbers. Its last two are its question's number and its rounds so far.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from enum import IntEnum
from functools import cached_property, lru_cache, partial
from math import prod
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from tiltyard.bots.learning.chances import Distributions, Floats, Ints
from tiltyard.bots.learning.inputs import Inputs, Layout, Words
from tiltyard.bots.learning.ledger import Ledger
from tiltyard.bots.worlds import Worlds
from tiltyard.compiler import runtime
from tiltyard.compiler.batches import fork_of
from tiltyard.compiler.instance import Instance
from tiltyard.compiler.memo import Memo
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.game import AnyGame, Game
from tiltyard.engine.names import group_name
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Plans, Roll, Scene, choices_in
from tiltyard.engine.stepping import advance, may_hide, position_at
from tiltyard.rules import Rules
from tiltyard.rules.state import frozen, unflattened
from tiltyard.solver.budget import SECRETS, SolverBudget, UnsolvableError
from tiltyard.solver.patterns import Pattern
from tiltyard.solver.policy import RANDOM, Policy, compiled_styles
from tiltyard.solver.scenes import SceneLibrary, ScenePattern

ASKED, ROUNDS = -2, -1
NO_ANSWER = -1

# Work is counted in about a microsecond each.
_WORK_OF_A_CALL = 150
_WORK_IN_PYTHON = 8
_SHARE_COUNTED = 1 / 10
"""Rules in Python are charged this share of their time, or their bots would learn too little."""
_WORK_OF_A_SCENE_STEP = 3
_WORK_OF_A_QUESTION = 60
"""That is one which machine code asks of Python."""

_LARGE = runtime.LARGEST
_ROWS_AT_ONCE, _STATES_KEPT = 4096, 256
_MOST_REMEMBERED_SEATS = 1_000_000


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


class PythonStepper(Stepper):
    """It numbers the positions that it meets, and remembers the steps between them."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], whole_scenes: bool) -> None:
        super().__init__(game, policies, whole_scenes)
        self._cost = _SHARE_COUNTED * _WORK_IN_PYTHON * (1 + len(game.names) / 10)
        self._cost *= 5 if isinstance(game, Rules) else 1
        names = re.compile("|".join(map(re.escape, sorted(game.names, key=len, reverse=True))))
        self._kind_of = lru_cache(_ROWS_AT_ONCE)(
            lambda text: crc32(names.sub(lambda name: group_name(name[0]), text).encode())
        )
        self._forget()

    def _forget(self) -> None:
        self._positions: list[Position] = []
        self._nodes: dict[Hashable, tuple[int, int]] = {}
        self._steps: dict[Hashable, tuple[int, int, int]] = {}
        self._seen: dict[int, Ints] = {}
        self._entries: dict[Hashable, tuple[int, ...]] = {}
        self._distinct_entries: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._words = Words()

    def enter(self, positions: Sequence[Position]) -> Ints:
        rows = np.array([(*self._node(position), 0) for position in positions])
        self._list_questions()
        return rows

    def after(self, rows: Ints, answers: Ints) -> Ints:
        steps, keys = self._steps, zip(rows[:, 0].tolist(), *answers.T.tolist(), strict=True)
        after = np.array([steps.get(key) or self._step(key) for key in keys]).reshape(-1, 3)
        after[:, ROUNDS] += rows[:, ROUNDS]
        self.charge_overhead(_WORK_OF_A_CALL)
        self.spent += _SHARE_COUNTED * len(rows)
        self._list_questions()
        return after

    def after_with_entries(self, rows: Ints, answers: Ints) -> tuple[Ints, Floats]:
        made, keys = self._entries, zip(rows[:, 0].tolist(), *answers.T.tolist(), strict=True)
        entries = np.array([made.get(key) or self._enter(key) for key in keys], float)
        return self.after(rows, answers), entries.reshape(len(rows), self.ledger.width)

    def left(self, rows: Ints) -> Floats:
        distinct, places = np.unique(rows[:, :ROUNDS], axis=0, return_inverse=True)
        states = [self.position(row).state for row in distinct]
        return self.ledger.left_at(states, distinct[:, -1].tolist())[places.ravel()]

    def position(self, row: Ints) -> Position:
        return self._positions[int(row[0])]

    def inputs(self, rows: Ints) -> Inputs:
        seen = self._seen
        words = [seen[n] if n in seen else self._see(n) for n in rows[:, 0].tolist()]
        return self.layout.inputs(np.array(words), self.sides[rows[:, ASKED]], self._words)

    def fingerprints(self, rows: Ints) -> Ints:
        return rows[:, 0]

    def action_kinds(self, rows: Ints) -> Ints:
        choices = (choices_in(self.position(row).question)[0] for row in rows)
        return np.array([self._kind_of(str(one)) for choice in choices for one in choice.actions])

    def tidied(self, rows: Ints) -> Ints:
        if len(self._positions) * len(self.game.names) < _MOST_REMEMBERED_SEATS:
            return rows
        positions = list(map(self.position, rows))
        self._forget()
        return self._entered_again(positions, rows)

    def _see(self, node: int) -> Ints:
        self.spent += 2 * self._cost
        values, word = self.layout.columns.read(self._positions[node]), self._words.word
        row = [one if isinstance(one, int) and abs(one) < _LARGE else word(one) for one in values]
        words = self._seen[node] = np.array(row, np.int32)
        return words

    def _step(self, key: tuple[int, ...]) -> tuple[int, int, int]:
        game, position, events = self.game, self._positions[key[0]], list[Event]()
        state, question, scene, inner = position
        if key[1] == NO_ANSWER:
            node = self._node(position)
        elif scene and not self.scenes:
            node = self._node(advance(game, position, _answer(question, key[1:]), events.append))
        else:
            whole = scene and self.scenes and self.scenes.pattern_of(scene, inner)
            answer = whole.results[key[1]] if whole else _answer(question, key[1:])
            state = game.step(state, answer, events.append)
            # Most of a die's faces lead to a state that has been met, and need not be asked again.
            node = self._nodes.get((state, None)) or self._node(position_at(game, state, ignore))
        self.spent += self._cost
        step = self._steps[key] = (*node, events.count(NEW_ROUND))
        return step

    def _enter(self, key: tuple[int, ...]) -> tuple[int, ...]:
        position, entries = self._positions[key[0]], [0] * self.ledger.width
        if key[1] == NO_ANSWER:
            pass
        elif position.scene and self.scenes:
            results = self.scenes.pattern_of(position.scene, position.inner).results
            self.ledger.enter_damage(entries, position.state, results[key[1]])
        else:
            self.ledger.enter(entries, position, _answer(position.question, key[1:]))
        made = tuple(entries)
        return self._entries.setdefault(key, self._distinct_entries.setdefault(made, made))

    def _node(self, position: Position) -> tuple[int, int]:
        key = position.state, position.inner
        if (node := self._nodes.get(key)) is None:
            node = self._nodes[key] = len(self._positions), self._question(position)
            self._positions.append(position)
        return node

    def _question(self, position: Position) -> int:
        question = position.question
        if isinstance(question, Over):
            return (*self.game.sides, None).index(question.winner)
        if position.scene and self.scenes:
            return self._number(self._scene(position.scene, position.inner))
        if isinstance(question, Roll):
            if question.dice not in self._numbers:
                self._numbers[question.dice] = self._number(_roll(question.dice))
            return self._numbers[question.dice]
        if isinstance(question, Choice):
            side = self.game.side_of[question.seat]
            return self._number(Asked(Kind.CHOICE, side, len(question.actions)))
        return self._number(Asked(Kind.PLANS, -1))


def _answer(question: Any, places: Sequence[int]) -> Hashable:
    if isinstance(question, Plans):
        return tuple(one.actions[at] for one, at in zip(question.choices, places, strict=False))
    if isinstance(question, Roll):
        return question.dice.chances[places[0]][0]
    action: Hashable = question.actions[places[0]]
    return action


def _roll(dice: Any) -> Asked:
    return Asked(Kind.ROLL, 0, len(dice.chances), tuple(chance for _, chance in dice.chances))


class CompiledStepper(Stepper):
    """Its rows are those of the runtime's `advance`. Any method may raise `NotCompiledError`."""

    game: Rules[Any]

    def __init__(self, game: Rules[Any], policies: Sequence[Policy]) -> None:
        super().__init__(game, policies, whole_scenes=True)
        # Each side's style is compiled if it can be, whatever the other sides play.
        styles = [compiled_styles(game, [one] * len(policies)) for one in policies]
        self._styles = [its[0] if its else None for its in styles]
        if has_candidates(game):
            # Python then makes the menus, and counts its places among all the legal actions.
            self._styles = [None if callable(one) else one for one in self._styles]
        self.styled = [bool(one) for one in self._styles]
        self._width = len(game.names) * len(game.combatant_figures) + len(game.figures) + 4
        self._cost = 0.3 + len(game.names) / 8
        self._mixer = np.random.default_rng(0).integers(1 << 63, size=self._width - 2)
        self._forget()

    def _forget(self) -> None:
        self.instance = instance = Instance(self.game, self._styles, self._results)
        self._questions = Memo(self._question, np.int32)
        self._row_of = lru_cache(_STATES_KEPT)(instance.row)
        self._words, seats = Words(lambda word: frozen(instance.value(word))), len(self.game.names)
        self._rows = instance.call("allocate", _ROWS_AT_ONCE * self._width)
        self._extra = instance.call("allocate", _ROWS_AT_ONCE * seats * (1 + self.layout.features))
        self._entries = instance.call("allocate", _ROWS_AT_ONCE * (runtime.COUNTS + 2 * seats))
        self._kinds = self._room = 0
        self._groups = instance.kept(tuple(map(group_name, self.game.names)))

    def _results(self, scene: Scene) -> list[tuple[Any, float]]:
        assert self.scenes
        return [(result, 0.0) for result in self.scenes.pattern_of(scene, scene.start).results]

    def enter(self, positions: Sequence[Position]) -> Ints:
        instance, rows = self.instance, np.zeros((len(positions), self._width), np.int32)
        going = np.array([not isinstance(one.question, Over) for one in positions])
        for row, (state, question, _, _) in zip(rows, positions, strict=True):
            row[:-3] = instance.span(self._row_of(state) + runtime.HEADER, self._width - 3)
            if isinstance(question, Over):
                row[ASKED] = (*self.game.sides, None).index(question.winner)
        rows[going] = self.after(rows[going], np.full((going.sum(), 1), NO_ANSWER))
        rows[:, ROUNDS] = 0
        self.spent += _WORK_OF_A_QUESTION * len(rows)
        return rows

    def after(self, rows: Ints, answers: Ints) -> Ints:
        after = np.empty_like(rows)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            self.instance.fill(self._extra, answers[part].size, answers[part].ravel())
            after[part] = self._run("advance", rows[part], answers.shape[1])
        going = after[:, ASKED] < 0
        after[going, ASKED] = self._questions(after[going, ASKED - 1])[0]
        self._list_questions()
        return after

    def after_with_entries(self, rows: Ints, answers: Ints) -> tuple[Ints, Floats]:
        instance, width, parts = self.instance, self.ledger.width, []
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            instance.fill(self._entries, size := width * len(rows[part]), 0)
            instance[runtime.LEDGER] = self._entries
            after = self.after(rows[part], answers[part])
            instance[runtime.LEDGER] = 0
            entries = instance.span(self._entries, size).reshape(-1, width)
            parts.append((after, self.ledger.read(entries)))
        afters, entered = zip(*parts, strict=True)
        return np.concatenate(afters), np.concatenate(entered)

    def left(self, rows: Ints) -> Floats:
        return self.ledger.left_in(rows[:, :-4], self._words.value)

    def merged(self, rows: Ints) -> Ints:
        """Give the rows as a solver's walk has them, with all forgotten that can be."""
        parts = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([self._run("merge_rows", part, 0).copy() for part in parts])

    def position(self, row: Ints) -> Position:
        *figures, answers = row[:-3].tolist()
        values = [*map(self._words.value, figures), self.instance.value(answers)]
        self.spent += 5 * _WORK_IN_PYTHON * len(self.game.names)
        return position_at(self.game, unflattened(values, self.game.first_state), ignore)

    def inputs(self, rows: Ints) -> Inputs:
        each = self.layout.features
        words = self._run("observe", rows, each)[:, :-3]
        shape, shown = (each, len(self.game.names), len(rows)), self._words.count_shown
        features = self.instance.span(self._extra, prod(shape)).reshape(shape)
        inputs = self.layout.inputs(words, self.sides[rows[:, ASKED]], self._words, features)
        self.spent += _WORK_OF_A_QUESTION / 2 * (self._words.count_shown - shown)
        return inputs

    def fingerprints(self, rows: Ints) -> Ints:
        return np.asarray(np.einsum("rw,w->r", rows[:, :ASKED], self._mixer))

    def action_kinds(self, rows: Ints) -> Ints:
        instance, size = self.instance, int(self.counts[rows[:, ASKED]].sum())
        if size > self._room:
            self._room = 2 * size
            self._kinds = instance.call("allocate", self._room)
        self._run("list_kinds", rows, self._groups, self._kinds)
        self.spent += self._cost * len(rows)
        return instance.span(self._kinds, size).copy()

    def shortlists(self, rows: Ints) -> list[tuple[tuple[int, int, tuple[int, ...]], ...]]:
        """For rows at sealed plans, each planner's seat, number of plans and shortlist."""
        self._run("list_plans", rows, len(self.game.names))
        return list(map(self.instance.value, self.instance.span(self._extra, len(rows)).tolist()))

    def tidied(self, rows: Ints) -> Ints:
        if self.instance.has_room:
            return rows
        positions = list(map(self.position, rows))
        self._forget()
        return self._entered_again(positions, rows)

    def _run(self, loop: str, rows: Ints, each: int, out: int = 0) -> Ints:
        instance, asked = self.instance, self.instance.questions
        instance.fill(self._rows, rows.size, rows.ravel())
        instance.call(loop, self._rows, len(rows), out or self._extra, each)
        steps = len(rows) * (1 + self.layout.features / 8 if loop == "advance" else 0)
        self.charge_overhead(_WORK_OF_A_CALL)
        self.spent += self._cost * steps
        self.spent += _WORK_OF_A_QUESTION * (instance.questions - asked)
        return instance.span(self._rows, rows.size).reshape(rows.shape)

    def _question(self, word: int) -> int:
        dice, side, actions, scene, _ = fork_of(self.instance, word)
        if dice or scene:
            return self._number(self._scene(scene, scene.start) if scene else _roll(dice))
        return self._number(Asked(Kind.CHOICE, side, actions) if actions else Asked(Kind.PLANS, -1))


def has_candidates(game: AnyGame) -> bool:
    """Whether a game has a list of its own, of the actions worth weighing, that needs Python."""
    return type(game).candidates not in (Game.candidates, Rules.candidates)


def first_chooser(pattern: Pattern) -> int:
    return int(pattern.sides[-1]) if pattern.decisions else 0


def steppers(
    game: AnyGame, policies: Sequence[Policy], in_python: bool
) -> list[Callable[[], Stepper]]:
    """The ways to step a game, quickest first. The last is for scenes that the solver refuses."""
    ways: list[Callable[[], Stepper]] = [
        partial(PythonStepper, game, policies, whole_scenes) for whole_scenes in (True, False)
    ]
    if in_python or not isinstance(game, Rules) or compiled_styles(game, [RANDOM]) is None:
        return ways
    return [partial(CompiledStepper, game, policies), *ways]
