"""What a designer's function mentions, as its bytecode shows without running it."""

import dis
import random
from collections.abc import Iterator
from inspect import isfunction
from types import CodeType, FunctionType

_SHARED_GENERATOR = vars(random)["randint"].__self__


def codes_in(function: object) -> Iterator[CodeType]:
    """Yield a function's code, and that of the lambdas and comprehensions within it."""
    if isinstance(code := getattr(function, "__code__", function), CodeType):
        yield code
        for constant in code.co_consts:
            yield from codes_in(constant)


def names_in(function: object) -> list[str]:
    """List the globals and the attributes that a function mentions, each once."""
    return list(dict.fromkeys(name for code in codes_in(function) for name in code.co_names))


def use_of_random(system: type, methods: list[str]) -> tuple[str, int] | None:
    """Find a file and line at which these methods, or a designer's that they call, use `random`."""
    homes = {base.__module__.partition(".")[0] for base in system.__mro__} - {"tiltyard"}
    reached: list[object] = [vars(base).get(name) for base in system.__mro__ for name in methods]
    for one in reached:  # The list grows as it is read.
        if isfunction(one) and one.__module__.partition(".")[0] in homes:
            if line := _line_that_draws(one):
                return one.__code__.co_filename, line
            spaces = [one.__globals__, *map(vars, system.__mro__)]
            named = (space.get(name) for space in spaces for name in names_in(one))
            reached += [new for new in filter(isfunction, named) if new not in reached]
    return None


def _line_that_draws(function: FunctionType) -> int | None:
    value = None
    for code in codes_in(function):
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                value = function.__globals__.get(step.argval)
            else:
                value = getattr(random, str(step.argval), None) if value is random else None
            if callable(value) and getattr(value, "__self__", None) is _SHARED_GENERATOR:
                return step.positions.lineno if step.positions else code.co_firstlineno
    return None
