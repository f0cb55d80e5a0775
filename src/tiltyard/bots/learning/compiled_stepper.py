"""Moving many fights at once through rules that run as machine code."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.bots.learning.inputs import Inputs, Words
from tiltyard.bots.learning.stepper import (
    ASKED,
    NO_ANSWER,
    ROUNDS,
    WORK_IN_PYTHON,
    WORK_OF_A_CALL,
    Asked,
    Kind,
    Stepper,
    has_candidates,
)
from tiltyard.compiler import runtime
from tiltyard.compiler.batches import fork_of
from tiltyard.compiler.instance import Instance
from tiltyard.compiler.memo import Memo
from tiltyard.engine.events import ignore
from tiltyard.engine.names import group_name
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Over, Scene
from tiltyard.engine.stepping import position_at
from tiltyard.rules import Rules
from tiltyard.rules.state import frozen, unflattened
from tiltyard.solver.policy import Policy, compiled_styles

_WORK_OF_A_QUESTION = 60
"""That is one which machine code asks of Python."""
_ROWS_AT_ONCE, _STATES_KEPT = 4096, 256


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
        self.spent += 5 * WORK_IN_PYTHON * len(self.game.names)
        return position_at(self.game, unflattened(values, self.game.first_state), ignore)

    def inputs(self, rows: Ints) -> Inputs:
        each = self.layout.features
        words = self._run("observe", rows, each)[:, :-3]
        shape, shown = (each, len(self.game.names), len(rows)), self._words.count_shown
        features = self.instance.span(self._extra, prod(shape)).reshape(shape)
        inputs = self.layout.inputs(words, self.sides[rows[:, ASKED]], self._words, features)
        self.spent += _WORK_OF_A_QUESTION / 2 * (self._words.count_shown - shown)
        return inputs

    def damage(self, rows: Ints) -> Ints:
        return self.layout.damage(rows)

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
        self.charge_overhead(WORK_OF_A_CALL)
        self.spent += self._cost * steps
        self.spent += _WORK_OF_A_QUESTION * (instance.questions - asked)
        return instance.span(self._rows, rows.size).reshape(rows.shape)

    def _question(self, word: int) -> int:
        dice, side, actions, scene, _ = fork_of(self.instance, word)
        if scene:
            return self._number(self._scene(scene, scene.start))
        if dice:
            return self._number(Asked.roll(dice))
        return self._number(Asked(Kind.CHOICE, side, actions) if actions else Asked(Kind.PLANS, -1))
