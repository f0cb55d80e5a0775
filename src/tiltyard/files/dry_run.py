"""Playing a designer's rules for a moment, to see that they keep nothing outside their figures.

Steps are run again and again, in any order. Rules that remembered anything else would give wrong
odds and no error.
"""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from inspect import isfunction
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import advance, random_steps
from tiltyard.files.registry import source_path
from tiltyard.rules import Combatant, Rules

_STEPS_FOR_ALL_SEATS, _FEWEST_STEPS = 300, 10
_MOST_COLLECTIONS, _MOST_PARTS = 2000, 50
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
            "may change nothing but figures. Declare a Figure for what has to be remembered. "
            "A table that is only worked out late can be a function with functools.cache."
        )


def _hidden_state(game: Rules[Any]) -> str:
    first, second = (type(game)(game.setup) for _ in range(2))
    held, count = list(_collections(first.running_copy)), _STEPS_FOR_ALL_SEATS // len(game.names)
    steps = list(islice(random_steps(first), max(count, _FEWEST_STEPS)))
    for name, collection, before in held:
        if _has_changed(collection, before):
            return f"the rules change {name}, which is not a figure"
    # A cache would have the answers for the last states, where the first run had the first's.
    for position, answer, after in reversed(steps):
        if not position.scene and advance(second, position, answer, ignore).state != after.state:
            return "the rules remember something, perhaps in a dictionary or a cache"
    return ""


def _collections(rules: Rules[Any]) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name of each thing that a designer could change, what holds it, and a copy."""
    owners: list[Any] = [rules, *rules.combatants]
    classes = {base for one in owners for base in type(one).__mro__}
    classes = {one for one in classes if one.__module__.partition(".")[0] not in _NOT_THEIRS}
    modules = {one.__module__ for one in classes} & sys.modules.keys()
    spaces = [("self." if one is rules else f"{one}'s ", vars(one), one.figures) for one in owners]
    spaces += [(f"{one.__name__}.", vars(one), ()) for one in classes]
    spaces += [("", vars(sys.modules[name]), ()) for name in modules]
    pending, met = deque[tuple[str, Any]](), set[int]()
    for prefix, space, figures in spaces:
        own = {name: space[name] for name in space if name not in figures and name[:2] != "__"}
        own.pop("_questions", None)
        for name, value in own.items():
            yield prefix + name, space, {name: value}
            pending.append((prefix + name, value))
    while pending and len(met) < _MOST_COLLECTIONS:
        name, value = pending.popleft()
        if isfunction(value):
            name, value = f"a default argument of {name}", value.__defaults__
        elif type(value).__module__ in modules and not isinstance(value, Combatant | Rules):
            value = vars(value) if hasattr(type(value), "__weakref__") else value
        if isinstance(value, dict | list | tuple | set | deque) and id(value) not in met:
            met.add(id(value))
            yield name, value, dict(value) if isinstance(value, dict) else list(value)
            parts = value.values() if isinstance(value, dict) else value
            pending += ((name, part) for part in islice(parts, _MOST_PARTS))


def _has_changed(collection: Any, before: Any) -> bool:
    """A memo is let be, since it only adds keys or fills in a None."""
    if isinstance(before, dict):
        return any(_differs(old, collection.get(key)) for key, old in before.items())
    return len(before) != len(collection) or any(map(_differs, before, collection))


def _differs(old: object, new: object) -> bool:
    is_equal = type(old) is type(new) and isinstance(old, int | float | str) and old == new
    return not (old is None or old is new or is_equal)
