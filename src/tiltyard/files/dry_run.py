"""Playing a designer's rules for a moment, to see that they keep nothing outside their figures.

Steps are run again and again, in any order. Rules that remembered anything else would give wrong
odds and no error.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from inspect import isfunction
from random import Random
from typing import Any
from weakref import WeakKeyDictionary

from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Over
from tiltyard.engine.stepping import advance, any_answer, begin
from tiltyard.files.plain_data import data_in
from tiltyard.files.registry import source_path
from tiltyard.rules import Rules

_STEPS_FOR_ALL_SEATS, _FEWEST_STEPS = 300, 10
_NOT_THEIRS = ("tiltyard", "pydantic", "builtins", "typing", "abc")
_causes = WeakKeyDictionary[type, str]()
"""Each system is tried once, since a second run might find nothing left to change."""


def refuse_hidden_state(game: AnyGame) -> None:
    """Raise `InputError` if the rules are seen to remember something."""
    system = type(game)
    # A published page was tried by whoever published it.
    is_trusted = system.__module__.startswith("tiltyard.") or sys.platform == "emscripten"
    if is_trusted or not isinstance(game, Rules):
        return
    if system not in _causes:
        _causes[system] = ""
        # Any other fault is reported where a real fight meets it.
        with suppress(Exception):
            _causes[system] = _hidden_state(game)
    if cause := _causes[system]:
        raise InputError(
            f"{source_path(system)}: {cause}. A step is run again for each roll and choice, so it "
            "may change nothing but figures. Declare a Figure for what has to be remembered."
        )


def _hidden_state(game: Rules[Any]) -> str:
    first, second = (type(game)(game.setup) for _ in range(2))
    running = first.running_copy
    before, steps = dict(_holdings(running)), list(_random_steps(first))
    for name, data in _holdings(running):
        if before.get(name, data) != data:
            return f"the rules change {name}, which is not a figure"
    # A cache would have the answers for the last states, where the first run had the first's.
    for position, answer, after in reversed(steps):
        if not position.scene and advance(second, position, answer, ignore).state != after.state:
            return "the rules remember something, as a cache of a function that reads a figure does"
    return ""


def _random_steps(game: Rules[Any]) -> Iterator[tuple[Position, Any, Position]]:
    rng, position = Random(0), (opening := begin(game, ignore))
    for _ in range(max(_STEPS_FOR_ALL_SEATS // len(game.names), _FEWEST_STEPS)):
        position = opening if isinstance(position.question, Over) else position
        answer = any_answer(position.question, rng)  # type: ignore[arg-type]
        yield position, answer, (position := advance(game, position, answer, ignore))


def _holdings(rules: Rules[Any]) -> Iterator[tuple[str, object]]:
    """Yield the name and the data of all that the designer's code could change."""
    owners: list[tuple[str, Any]] = [
        ("self.", rules),
        *((f"{one}'s ", one) for one in rules.combatants),
    ]
    classes = {base for _, one in owners for base in type(one).__mro__}
    classes = {one for one in classes if one.__module__.partition(".")[0] not in _NOT_THEIRS}
    modules = {one.__module__ for one in classes}
    spaces: list[tuple[str, Mapping[str, Any]]] = [
        (whose, {name: its for name, its in vars(one).items() if name not in one.figures})
        for whose, one in owners
    ]
    spaces += [(f"{one.__name__}.", vars(one)) for one in classes]
    spaces += [("", vars(sys.modules[name])) for name in modules if name in sys.modules]
    for whose, space in spaces:
        for name, value in list(space.items()):
            if isfunction(value):
                yield f"a default argument of {name}", data_in(value.__defaults__, modules)
            elif not name.startswith("__") and name != "_questions":
                yield whose + name, data_in(value, modules)
