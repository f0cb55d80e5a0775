"""What a designer's functions mention, and the slips that show in them before they are run."""

import dis
import random
from collections.abc import Collection, Iterator
from inspect import isfunction
from types import CodeType, FunctionType
from typing import Any

_SHARED_GENERATOR = vars(random)["randint"].__self__
_USES_RANDOM = (
    "the rules cannot use random, since odds, saves and undo need every roll to be asked for. "
    'Roll dice, as in self.roll(me, "1d6", "to hit").'
)
_COMBATANTS = ("me", "foe", "ally", "one")
_TESTS = ("POP_JUMP", "JUMP_IF", "TO_BOOL", "UNARY_NOT")

Slip = tuple[str, int, str]
"""A file, a line, and what is wrong there."""


def codes_in(function: object) -> Iterator[CodeType]:
    """Yield a function's code, and that of the lambdas and comprehensions within it."""
    if isinstance(code := getattr(function, "__code__", function), CodeType):
        yield code
        for constant in code.co_consts:
            yield from codes_in(constant)


def names_in(function: object) -> list[str]:
    """List the globals and the attributes that a function mentions, each once."""
    return list(dict.fromkeys(name for code in codes_in(function) for name in code.co_names))


def slips_in(system: type, methods: list[str], kinds: Collection[type]) -> Iterator[Slip]:
    """Look through these methods, and all of the designer's functions that they reach.

    Each slip would give wrong odds and no error. `kinds` are the classes of the combatants.
    """
    for function in _reached(system, methods, kinds):
        for code in codes_in(function):
            steps = list(dis.get_instructions(code))
            for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
                line = (step.positions and step.positions.lineno) or code.co_firstlineno
                if _draws(function, before, step):
                    yield code.co_filename, line, _USES_RANDOM
                is_tested = after.opname.startswith(_TESTS) and "NONE" not in after.opname
                is_tested |= after.opname == "RETURN_VALUE" and code.co_name == "<lambda>"
                if is_tested and _is_a_method(before, step, system, kinds):
                    name = f"{before.argval}.{step.argval}"
                    yield code.co_filename, line, f"{name} is always true. Call it: {name}()."


def _reached(system: type, methods: list[str], kinds: Collection[type]) -> list[FunctionType]:
    homes = {base.__module__.partition(".")[0] for base in system.__mro__} - {"tiltyard"}
    classes = [vars(base) for one in (system, *kinds) for base in one.__mro__]
    reached: list[FunctionType] = []
    met: list[Any] = [own.get(name) for own in classes for name in methods]
    for one in met:  # The list grows as it is read.
        if isfunction(one) and one.__module__.partition(".")[0] in homes and one not in reached:
            reached.append(one)
            met += [own.get(name) for own in (one.__globals__, *classes) for name in names_in(one)]
            if action := getattr(one, "action", None):
                met += [action.when, *action.parts.values()]
    return reached


def _draws(function: FunctionType, before: dis.Instruction, step: dis.Instruction) -> bool:
    def its_global(one: dis.Instruction) -> object:
        return function.__globals__.get(one.argval) if one.opname == "LOAD_GLOBAL" else None

    used = getattr(random, str(step.argval), None) if its_global(before) is random else None
    used = used or its_global(step)
    return callable(used) and getattr(used, "__self__", None) is _SHARED_GENERATOR


def _is_a_method(
    before: dis.Instruction, step: dis.Instruction, system: type, kinds: Collection[type]
) -> bool:
    owners = [system] if before.argval == "self" else kinds if before.argval in _COMBATANTS else []
    is_read = step.opname == "LOAD_ATTR" and before.opname.startswith("LOAD_") and bool(owners)
    return is_read and all(isfunction(getattr(one, step.argval, None)) for one in owners)
