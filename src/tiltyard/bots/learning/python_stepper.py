"""Moving many fights at once through rules that run as Python."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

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
)
from tiltyard.compiler.runtime import LARGEST
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import group_name
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Plans, Roll, choices_in
from tiltyard.engine.stepping import advance, position_at
from tiltyard.rules import Rules
from tiltyard.solver.policy import Policy

_SHARE_COUNTED = 1 / 10
"""Rules in Python are charged this share of their time, or their bots would learn too little."""
_MOST_REMEMBERED_SEATS, _KINDS_KEPT = 1_000_000, 4096


class PythonStepper(Stepper):
    """It numbers the positions that it meets, and remembers the steps between them."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], whole_scenes: bool) -> None:
        super().__init__(game, policies, whole_scenes)
        self._cost = _SHARE_COUNTED * WORK_IN_PYTHON * (1 + len(game.names) / 10)
        self._cost *= 5 if isinstance(game, Rules) else 1
        names = re.compile("|".join(map(re.escape, sorted(game.names, key=len, reverse=True))))
        self._kind_of = lru_cache(_KINDS_KEPT)(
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
        self.charge_overhead(WORK_OF_A_CALL)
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
        return self.layout.inputs(self._figures(rows), self.sides[rows[:, ASKED]], self._words)

    def damage(self, rows: Ints) -> Ints:
        return self.layout.damage(self._figures(rows))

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

    def _figures(self, rows: Ints) -> Ints:
        seen = self._seen
        return np.array([seen[n] if n in seen else self._see(n) for n in rows[:, 0].tolist()])

    def _see(self, node: int) -> Ints:
        self.spent += 2 * self._cost
        values, word = self.layout.columns.read(self._positions[node]), self._words.word
        row = [one if isinstance(one, int) and abs(one) < LARGEST else word(one) for one in values]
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
                self._numbers[question.dice] = self._number(Asked.roll(question.dice))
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
