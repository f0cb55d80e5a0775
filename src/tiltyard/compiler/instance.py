"""A compiled program with one encounter in its memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard.compiler import NotCompiledError, TrapError, questions, runtime
from tiltyard.compiler.machine_code import Machine, machine_code_of
from tiltyard.compiler.runtime import ADDRESS, FALSE, HEADER, LARGEST, MISSING, TRUE
from tiltyard.compiler.sources import owners_of
from tiltyard.engine.health import health_of
from tiltyard.engine.prompts import Scene
from tiltyard.rules import Combatant, Rules, SceneRules
from tiltyard.rules.figures import Limits
from tiltyard.rules.flow import staged
from tiltyard.rules.replay import Replay
from tiltyard.rules.state import SeatRef, State, flattened

Words = NDArray[np.int32]
Styles = Sequence[tuple[str, int] | Callable[[Sequence[Any]], Sequence[Any]] | None]
"""Each side's style with its number, or in a walk, a function that keeps some of its actions."""
Scenes = Callable[[Scene], Sequence[tuple[Any, float]]]
"""Gives a scene's results, with their chances if they are to be drawn."""
SceneCounts = Callable[[Scene], Sequence[float]]
"""Gives the mean rolls and decisions within a scene whose result is drawn."""

_FIRST_TABLE = 1 << 12
_ROOMY_HEAP = 1 << 24
_MOST_QUESTIONS = 1_000_000
"""Rules that ask more than this of Python gain nothing by being compiled."""


_KINDS: dict[Any, int] = {tuple: runtime.TUPLE, list: runtime.LIST}
_SEQUENCES: dict[int, Any] = {runtime.LIST: list, runtime.ITERATOR: iter}


class _QuestionError(Exception):
    """Why Python could not answer machine code, or lay out its memory. The line is added later."""


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _QuestionError(f"it failed as machine code ({error})") from None


class Instance:
    """Raises `NotCompiledError` wherever the rules have to be run in Python instead."""

    def __init__(
        self,
        rules: Rules[Any],
        styles: Styles,
        scenes: Scenes,
        scene_counts: SceneCounts = lambda scene: (0, 0),
    ) -> None:
        self._scene_counts = scene_counts
        if isinstance(program := machine_code_of(type(rules)), NotCompiledError):
            raise NotCompiledError(*program.args)
        self._rules, self._program, self._scenes = rules, program, scenes
        self._machine = Machine(program.module)
        self.memory, self._cells = self._machine.memory()
        self._objects: dict[int, Any] = {FALSE: False, TRUE: True}
        self._words: dict[Any, int] = {}
        self._by_identity: dict[int, int] = {}
        """The words of the very objects in `_objects`, which spares hashing them again."""
        self._next = {runtime.OBJECTS: runtime.ATOMS, FALSE: runtime.OBJECTS}
        """Where the next atom and the next other object go, by the end of their region."""
        self.questions = 0
        self._failure: BaseException | None = None
        """What went wrong with a question, for `call` to raise."""
        twin = rules.fresh_copy()
        self._watched = Replay(twin, twin.words).watched
        try:
            with _refusing():
                self._lay_out(twin, styles)
        except _QuestionError as error:
            raise NotCompiledError.at(*program.line_of(()), str(error)) from None

    def call(self, name: str, *arguments: int) -> int:
        """Words go through memory, since wasmtime is slow to convert arguments."""
        for place, argument in enumerate(arguments, runtime.PASSED):
            self[place] = argument
        try:
            self._machine.run(name, self._answer)
        except TrapError as trap:
            if self._failure and not isinstance(self._failure, _QuestionError):
                raise self._failure from None
            cause = str(self._failure or "it failed as machine code")
            raise NotCompiledError.at(*self._program.line_of(*trap.args), cause) from None
        finally:
            self._failure = None
            self._see_growth()
        return self[runtime.PASSED]

    @property
    def has_room(self) -> bool:
        """False once it has remembered so much that a new instance would serve better."""
        heap, objects = self[runtime.FREE] - runtime.HEAP, self._next[FALSE] - runtime.OBJECTS
        is_half_full = 2 * objects > FALSE - runtime.OBJECTS or 2 * self.questions > _MOST_QUESTIONS
        return heap < _ROOMY_HEAP and not is_half_full

    def _see_growth(self) -> None:
        if len(self._cells) <= runtime.END or len(self._cells) < self[runtime.END] - ADDRESS:
            self.memory, self._cells = self._machine.memory()

    def __getitem__(self, address: int) -> int:
        word: int = self._cells[address % ADDRESS]
        return word

    def __setitem__(self, address: int, word: int) -> None:
        self._cells[address % ADDRESS] = int(word)

    def span(self, address: int, length: int) -> Words:
        """Give some words to read, which are good until the next call."""
        return self.memory[(first := address % ADDRESS) : first + length]

    def fill(self, address: int, length: int, words: Any) -> None:
        self.memory[(first := address % ADDRESS) : first + length] = words

    # Python's values as words, and back.

    def word(self, value: Any) -> int:
        """A list is left in scratch memory, for the caller to keep."""
        if word := self._by_identity.get(id(value)):
            return word
        if type(value) is bool:
            return FALSE + value
        if type(value) is int and -LARGEST <= value < LARGEST:
            return value
        if isinstance(value, SeatRef):
            return self.word(self._rules.combatants[value.number])
        if type(value) in (tuple, list) or isinstance(value, Iterator):
            kind = _KINDS.get(type(value), runtime.ITERATOR)
            met = self._by_identity.get
            return self._list(kind, [met(id(one)) or self.word(one) for one in value])
        try:
            # Python holds 1, 1.0 and True equal, wherever they stand. Their texts tell them apart.
            hash(value)
            key: Any = type(value), value, repr(value)
        except TypeError:
            key = id(value)
        if key not in self._words:
            self._words[key] = self._by_identity[id(value)] = self._record(value)
        return self._words[key]

    def kept(self, value: Any) -> int:
        word = self.word(value)
        return self.call("keep", word) if word >= runtime.SCRATCH else word

    def value(self, word: int) -> Any:
        if word < runtime.SCRATCH:
            return word if word < ADDRESS else self._objects[word]
        cells, at = self._cells, word - ADDRESS
        first = cells[at + runtime.ITEMS] - ADDRESS
        words = cells[first : first + cells[at]].tolist()
        items = [one if one < ADDRESS else self.value(one) for one in words]
        return _SEQUENCES.get(cells[at + runtime.KIND], tuple)(items)

    def row(self, state: State) -> int:
        return self.kept(flattened(state, len(self._rules.combatant_figures)))

    def _list(self, kind: int, words: list[int]) -> int:
        made, size = self[runtime.TOP], HEADER + len(words)
        if made + size > runtime.HEAP:
            raise MemoryError("a list is too long")
        self.fill(made, size, (len(words), kind, made + HEADER, len(words), *words))
        self[runtime.TOP] = made + size
        return made

    def _record(self, value: Any) -> int:
        if isinstance(value, float) and value != value:
            raise ValueError("NaN is not equal to itself")
        size = self._program.record_size
        is_live = value is self._rules or (isinstance(value, Combatant) and "seat" in vars(value))
        is_atom = is_live or value is None or type(value) is str
        ends = (runtime.OBJECTS, FALSE) if is_atom else (FALSE,)
        if not (end := next((end for end in ends if self._next[end] + size <= end), 0)):
            raise MemoryError("there are too many different values")
        made, self._next[end] = self._next[end], self._next[end] + size
        self.fill(made, size, MISSING)
        self[made], self[made + runtime.OWNER], self._objects[made] = bool(value), 0, value
        return made

    def _answer(self) -> None:
        self._see_growth()
        self[runtime.PASSED] = self._answer_to(self[runtime.PASSED])

    def _answer_to(self, call: int) -> int:
        """Answer one of machine code's questions, or give `MISSING` to stop it."""
        try:
            self.questions += 1
            function, *arguments = self.value(call)
            if function is questions.scene_table:
                with _refusing():
                    scene = staged(*arguments)
                # The solver's own errors, such as a spent budget, are passed on as they are.
                arguments = [self._scenes(scene), self._scene_counts(scene), scene]
                function = questions.chance_table
            with _refusing():
                if self.questions > _MOST_QUESTIONS:
                    raise MemoryError("it needs Python too often")
                return self.word(self._watched(questions.checked_answer, function, arguments))
        except BaseException as error:
            self._failure = error
            return MISSING

    def _lay_out(self, twin: Rules[Any], styles: Styles) -> None:
        rules, slots = self._rules, self._program.slots
        self[TRUE], self[runtime.TOP] = 1, runtime.SCRATCH
        self[runtime.FREE] = self[runtime.END] = runtime.HEAP
        self.call("allocate", runtime.RECENT_WORDS)
        self[runtime.TABLE] = self.call("allocate", 2 * _FIRST_TABLE)
        self[runtime.MASK] = _FIRST_TABLE - 1
        game, *seats = map(self.word, (rules, *rules.combatants))
        self[runtime.SEATS] = self.kept(tuple(rules.combatants))
        # A scene cannot be started without its arguments, and its damage is done by its fight.
        health = None if isinstance(rules, SceneRules) else health_of(rules)
        self[runtime.HARM], self[runtime.ACTING] = (
            health.harm if health else 0,
            game + slots["acting"],
        )
        self._lay_out_owner(game, type(rules), twin.limits)
        for seat, record in enumerate(seats):
            one = twin.combatants[seat]
            self._lay_out_owner(record, type(one.sheet), one.limits)
            self[record + runtime.SEAT], self[record + runtime.SIDE] = seat, rules.side_of[seat]
        for place, constant in enumerate(self._program.constants):
            self[runtime.CONSTANTS + place] = self.kept(constant)
        if self._next[runtime.OBJECTS] + self._program.record_size > runtime.OBJECTS:
            raise MemoryError("the rules have too many words")  # Their code takes each for an atom.
        figures = [record + slots[name] for name in rules.combatant_figures for record in seats]
        figures += [game + slots[name] for name in rules.figures]
        self[runtime.FIGURES] = self.kept(tuple(figure - ADDRESS for figure in figures))
        ways = (
            partial(questions.kept_actions, rules, side, one) if callable(one) else one
            for side, one in enumerate(styles)
        )
        self[runtime.STYLES] = self.kept(tuple(ways))
        self[runtime.SAVED] = saved = self.call("allocate", HEADER + len(figures) + 2)
        self.fill(saved, 3, (len(figures) + 2, runtime.ROW, saved + HEADER))

    def _lay_out_owner(self, record: int, kind: type, figures: dict[str, Limits]) -> None:
        slots = self._program.slots
        self[record + runtime.OWNER] = 1 << owners_of(type(self._rules)).index(kind)
        for name, limits in figures.items():
            figure = record + slots[name]
            self[figure + runtime.OUT] = record + slots["out"] if limits.vital else runtime.SPARE
            if limits.kind:
                least = -LARGEST if limits.least is None else max(limits.least, -LARGEST)
                most = LARGEST if limits.most is None else min(limits.most, LARGEST)
                self[figure + runtime.LEAST], self[figure + runtime.MOST] = least, most
                self[figure + runtime.ZERO] = FALSE if limits.kind is bool else 0
