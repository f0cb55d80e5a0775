"""The loops that run as machine code: walking a fight's states, and playing many fights out."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tiltyard.compiler import runtime
from tiltyard.compiler.instance import Instance, Scenes, Styles, Words
from tiltyard.compiler.questions import Narrowed, Sealed, combined_plans
from tiltyard.engine.dice import Dice
from tiltyard.engine.errors import EndlessStepError
from tiltyard.engine.prompts import Result, Scene
from tiltyard.rules import Rules
from tiltyard.rules.state import State, frozen, unflattened

_EDGES_AT_ONCE = 1 << 14
_WORDS_OF_RESULTS = 1 << 17


class Fork(NamedTuple):
    """What a node asks: a roll, a side's choice among so many actions, a scene, or sealed plans."""

    dice: Dice | None = None
    side: int = 0
    actions: int = 0
    scene: Scene | None = None
    is_narrowed: bool = False
    """Whether it is a real choice, of which a policy has left only these actions."""


class Walk:
    """Numbers every state that can follow some roots. The endings have the first numbers."""

    def __init__(
        self,
        rules: Rules[Any],
        styles: Styles,
        scenes: Scenes,
        roots: Sequence[State],
        merging: bool,
    ) -> None:
        self.instance = instance = Instance(rules, styles, scenes)
        self._rules, self._styles = rules, styles
        self._first = self._next = len(rules.sides) + 1
        instance[runtime.MERGING], instance[runtime.FOUND] = merging, self._first
        instance[runtime.QUEUE] = instance.call("allocate", self._first + 1)
        self._edges = instance.call("allocate", 2 * (_EDGES_AT_ONCE + runtime.MOST_EXITS))
        # A kept word never changes its meaning.
        self._like, self._row = rules.first_state, lru_cache(64)(partial(_row, instance))
        self._value, self.fork = cache(instance.value), cache(partial(fork_of, instance))
        self._figure = cache(lambda word: frozen(instance.value(word)))
        for root in roots:
            self.add(root)

    def add(self, root: State) -> int:
        """Number a state's node. A scene's result is a word instead, which `result` reads."""
        return self.instance.call("add_root", self.instance.row(root))

    def result(self, target: int) -> Result | None:
        """Give the end of a scene, if that is what an edge leads to."""
        return Result(frozen(self.instance.value(target)[0])) if target >= runtime.ADDRESS else None

    @property
    def found(self) -> int:
        return self.instance[runtime.FOUND]

    @property
    def is_complete(self) -> bool:
        """Whether `edges` has given those of every node."""
        return self._next == self.found

    def edges(self) -> Iterator[Words]:
        """Yield the edges a batch at a time, each as its target and the rounds that begin on it.

        It stops short at sealed plans, unless it combines them.
        After `add`, it goes on from where it stopped.
        """
        instance, before = self.instance, 0
        while before < self._next < self.found:
            before = self._next
            self._next = instance.call("expand", before, self._edges, _EDGES_AT_ONCE)
            edges = instance.span(self._edges + 1, 2 * instance[self._edges]).reshape(-1, 2).copy()
            if (edges[:, 0] < 0).any():
                raise EndlessStepError("a step can ask questions without end.")
            yield edges

    def advanced(self, state: State) -> tuple[State | Result | int, Fork, int]:
        """Run a state on to its next question.

        Give the state there or the ending's number, what it asks, and how many rounds have begun.
        """
        instance = self.instance
        if not self._first <= (node := self.add(state)) < runtime.ADDRESS:
            return self.result(node) or node, Fork(), instance[runtime.ROUNDS]
        return self.state_at(node), self.fork_at(node), instance[runtime.ROUNDS]

    def state_at(self, node: int) -> State:
        return self._state(self._row(node))

    def state(self, row: int) -> State:
        return self._state(_words_of(self.instance, row))

    def _state(self, row: list[int]) -> State:
        *words, answers, _ = row
        return unflattened([*map(self._figure, words), self._value(answers)], self._like)

    def carry(self, figures: Sequence[tuple[int, str]]) -> None:
        """Have each win for the first side lead to a row, with these seats' figures unmerged."""
        names, seats = list(self._rules.combatant_figures), len(self._rules.names)
        places = tuple(names.index(name) * seats + seat for seat, name in figures)
        self.instance[runtime.CARRIED] = self.instance.kept(places)

    def combine_plans(self) -> None:
        """Go on through sealed plans, with an edge for each combination. Call it before `add`."""
        combine = partial(combined_plans, self._rules, self._styles)
        self.instance[runtime.COMBINING] = self.instance.kept(combine)

    def menus(self, question: int) -> tuple[tuple[int, int], ...]:
        """For plans that it combines, give each planner's side and how many plans it considers."""
        sealed: Sealed = self.instance.value(question)[-1]
        return sealed.menus

    def fork_at(self, node: int) -> Fork:
        return self.fork(self._row(node)[-1])

    def column(self, place: int, first: int = 0) -> Words:
        """Give one word of each node's row from `first` on, but for the endings'."""
        return self.instance.memory[self._rows(max(first, self._first)) + place]

    def questions(self, first: int = 0) -> Words:
        """Give the word that `fork` reads for each of those nodes. It is the last of a row."""
        return self.column(self.instance[self.instance[runtime.SAVED]] - 1, first)

    def _rows(self, first: int) -> Words:
        rows = self.instance.span(self.instance[runtime.QUEUE] + 1, self.found)[first:]
        return rows + (runtime.HEADER - runtime.ADDRESS)

    def wander(self, paths: int, exits: Callable[[Words], Any]) -> Iterator[tuple[Words, ...]]:
        """Follow random paths from the nodes whose edges are still to come, numbering nothing.

        At each step, yield the paths that go on, a hash of each one's node, and its question.
        `exits` counts the answers to some questions.
        """
        instance, rng = self.instance, np.random.default_rng(self.found)
        width = instance[instance[runtime.SAVED]]
        starts = rng.choice(self._rows(self._next), paths)
        rows = np.pad(instance.memory[starts[:, None] + np.arange(width)], ((0, 0), (0, 2)))
        going, mixer = np.arange(paths, dtype=np.int32), rng.integers(1 << 62, size=width)
        answers = (room := instance.call("allocate", rows.size + paths)) + rows.size
        while len(going):
            instance.fill(answers, len(going), rng.integers(exits(rows[:, width - 1])))
            instance.fill(room, rows.size, rows.ravel())
            instance.call("advance", room, len(going), answers, 1)
            rows = instance.span(room, rows.size).reshape(rows.shape)
            going, rows = going[on := rows[:, width] < 0], rows[on]
            yield going, rows[:, :width] @ mixer, rows[:, width - 1]


def _row(instance: Instance, node: int) -> list[int]:
    return _words_of(instance, instance[instance[runtime.QUEUE] + 1 + node])


def _words_of(instance: Instance, row: int) -> list[int]:
    return list(instance.span(row + runtime.HEADER, instance[row]).tolist())


def fork_of(instance: Instance, question: int) -> Fork:
    if question >= runtime.SCRATCH:
        source = instance.value(question)[-1]
        if isinstance(source, Narrowed):
            return Fork(None, source.side, source.actions, None, source.is_open)
        if isinstance(source, Sealed):
            return Fork()
        return Fork(scene=source) if isinstance(source, Scene) else Fork(source)
    if question >= runtime.ADDRESS:
        return Fork()
    actions, side = divmod(question, runtime.MOST_SIDES)
    return Fork(side=side, actions=max(actions, 1), is_narrowed=question < 0)


class Results(NamedTuple):
    """How some fights went, as arrays by fight."""

    endings: Words
    """The winning side, the number of sides for a draw, or -1 if the fight was cut off."""
    rounds: Words
    """How many began after the start."""
    choices: Words
    figures: Words
    """Each fight's last figures. These and `entries` have a row for each fight."""
    entries: Words


def play(
    instance: Instance, start: State, keys: Sequence[int], numbers: range, rounds: int, steps: int
) -> Results:
    """Play fights by styles or at random, each for at most so many more rounds and steps.

    Each key seeds a stream: the table's dice, a spare, then each seat's dice and its choices.
    """
    figures, seats = (instance[instance[one]] for one in (runtime.FIGURES, runtime.SEATS))
    width = 3 + figures + runtime.COUNTS + 2 * seats
    at_once = max(_WORDS_OF_RESULTS // width, 1)
    if not instance[runtime.STREAMS]:
        instance[runtime.STREAMS] = instance.call("allocate", at_once * width + 4 * len(keys) + 1)
    out, row, parts = instance[runtime.STREAMS] + 2 * len(keys), instance.row(start), []
    seeds = out + at_once * width
    instance[seeds] = len(keys)
    words = np.array([key % 2**64 for key in keys], np.uint64).view(np.int32)
    instance.fill(seeds + 1, len(words), words)
    instance[runtime.LAST_ROUND] = min(rounds, runtime.LARGEST)
    instance[runtime.MOST_ASKED] = min(steps, runtime.LARGEST)
    for first in range(numbers.start, numbers.stop, at_once):
        count = min(at_once, numbers.stop - first)
        instance.fill(out, width * count, 0)
        instance.call("play", row, seeds, first, count, out)
        parts.append(instance.span(out, width * count).reshape(-1, width).copy())
    instance[runtime.MOST_ASKED] = 0  # The instance may walk next.
    results, last, entries = np.split(np.concatenate(parts), [3, 3 + figures], axis=1)
    return Results._make([*results.T, last, entries])
