"""What a designer's functions mention, and the slips that show in them before they are run."""

import dis
import random
from collections.abc import Collection, Iterator, Mapping
from inspect import isfunction
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

_SHARED_GENERATOR = vars(random)["randint"].__self__
_USES_RANDOM = (
    "the rules cannot use random, since odds, saves and undo need every roll to be asked for. "
    'Roll dice, as in self.roll(me, "1d6", "to hit").'
)
_CUT_SHORT = "{0} is True or False, so it cannot be {1}. To count turns, declare it as {0}: int."
_COMBATANTS = ("me", "foe", "ally")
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
    names_of_kinds = {base.__name__ for kind in kinds for base in kind.__mro__}
    for function in reached_from(system, methods, kinds):
        is_a_combatants = function.__qualname__.split(".")[-2:][0] in names_of_kinds
        owners = dict.fromkeys(_COMBATANTS, kinds) | {
            "self": kinds if is_a_combatants else [system]
        }
        for code in codes_in(function):
            steps = list(dis.get_instructions(code))
            for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
                line = (step.positions and step.positions.lineno) or code.co_firstlineno
                if _draws(function, before, step):
                    yield code.co_filename, line, _USES_RANDOM
                if after.opname == "STORE_ATTR" and _is_cut_short(before, after.argval, kinds):
                    yield code.co_filename, line, _CUT_SHORT.format(after.argval, before.argval)
                is_tested = after.opname.startswith(_TESTS) and "NONE" not in after.opname
                is_tested |= after.opname == "RETURN_VALUE" and code.co_name == "<lambda>"
                if is_tested and _is_a_method(before, step, owners):
                    name = f"{before.argval}.{step.argval}"
                    yield code.co_filename, line, f"{name} is always true. Call it: {name}()."


def reached_from(system: type, methods: list[str], kinds: Collection[type]) -> list[FunctionType]:
    """List a designer's functions that these methods are, or mention."""
    homes = {base.__module__.partition(".")[0] for base in system.__mro__} - {"tiltyard"}
    classes = [vars(base) for one in (system, *kinds) for base in one.__mro__]
    reached: list[FunctionType] = []
    met: list[Any] = [own.get(name) for own in classes for name in methods]
    for one in met:  # The list grows as it is read.
        if isinstance(one, property | staticmethod | classmethod):
            met.append(one.fget if isinstance(one, property) else one.__func__)
        elif isfunction(one) and str(one.__module__).split(".")[0] in homes and one not in reached:
            reached.append(one)
            met += [own.get(name) for own in classes for name in names_in(one)]
            steps = (step for code in codes_in(one) for step in dis.get_instructions(code))
            met += [_global(one, step) for step in steps]
            if action := getattr(one, "action", None):
                met += [action.when, *action.parts.values()]
    return reached


def _global(function: FunctionType, step: dis.Instruction) -> object:
    return function.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None


def _draws(function: FunctionType, before: dis.Instruction, step: dis.Instruction) -> bool:
    is_module = _global(function, before) is random
    used = getattr(random, str(step.argval), None) if is_module else _global(function, step)
    return isinstance(used, MethodType | BuiltinMethodType) and used.__self__ is _SHARED_GENERATOR


def _is_cut_short(value: dis.Instruction, name: str, kinds: Collection[Any]) -> bool:
    """Whether a number above 1 is given to what every combatant has as a switch."""
    figures = [one.figures[name] for one in kinds if name in getattr(one, "figures", ())]
    is_a_count = value.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and type(value.argval) is int
    return is_a_count and value.argval > 1 and {type(one.start) for one in figures} == {bool}


def _is_a_method(
    before: dis.Instruction, step: dis.Instruction, owners: Mapping[str, Collection[type]]
) -> bool:
    is_read = step.opname == "LOAD_ATTR" and before.opname.startswith(("LOAD_FAST", "LOAD_DEREF"))
    classes = owners.get(before.argval, ()) if is_read else ()
    return bool(classes) and all(isfunction(getattr(one, step.argval, None)) for one in classes)
