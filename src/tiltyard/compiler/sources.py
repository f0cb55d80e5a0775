"""Finding a function's syntax tree, and what it may touch."""

import ast
import linecache
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tiltyard.compiler import NotCompiledError
from tiltyard.engine.field_types import models_in
from tiltyard.rules import Combatant, Rules

Definition = ast.FunctionDef | ast.Lambda

UNKNOWN = object()
ENTRIES = ("forget", "features", "shortlist", "_styled_pick")
"""The methods that the runtime calls, besides the steps."""

MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "extendleft", "insert", "pop"}
    | {"popitem", "popleft", "remove", "reverse", "rotate", "setdefault", "sort", "subtract"}
    | {"update", "difference_update", "intersection_update", "symmetric_difference_update"}
)
"""The methods that change a list, a set, a dict, a deque or a Counter."""
VERBS = "_answers"
"""Every roll, choice and rest goes through this attribute of the rules."""


def owners_of(system: type[Rules[Any]]) -> list[type]:
    """List the classes whose figures can change, and whose methods are therefore compiled."""
    annotation = system.setup_model.model_fields["combatants"].annotation
    return [system, *(kind for kind in models_in(annotation) if issubclass(kind, Combatant))]


def attribute_of(home: ModuleType | type, name: str) -> Any:
    """Give what a module or a class has by this name, or `UNKNOWN`. `__getattr__` is not asked."""
    homes = home.__mro__ if isinstance(home, type) else (home,)
    return getattr(home, name, UNKNOWN) if any(name in vars(one) for one in homes) else UNKNOWN


@lru_cache(maxsize=4096)
def definition_of(function: FunctionType) -> Definition:
    code, file, names = function.__code__, function.__code__.co_filename, function.__globals__
    text = names.get("__source__") or "".join(linecache.getlines(file, names))
    definitions, codes = _parsed(text)
    found = definitions.get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:
        # Of several lambdas on a line, it is the innermost that spans all of its instructions.
        spots = [(line, at) for line, _, at, end in code.co_positions() if line and end and at]
        found = [one for one in found if all(_spans(one.body, *spot) for spot in spots)][-1:]
    # A file may have been edited since it was run. A notebook's cell cannot be.
    if not found or (code not in codes and Path(file).is_file()):
        raise NotCompiledError.at(file, code.co_firstlineno, "its text is lost, or has changed")
    return found[0]


def _spans(node: Any, line: int, column: int) -> bool:
    first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return first <= (line, column) <= last


@lru_cache(maxsize=128)
def _parsed(text: str) -> tuple[dict[tuple[str, int], list[Definition]], set[CodeType]]:
    """Give a file's functions by name and first line, and all the code objects that it makes."""
    try:
        tree = ast.parse(text)
        codes = [compile(tree, "", "exec", dont_inherit=True)]
    except SyntaxError:
        return {}, set()
    for code in codes:
        codes += [one for one in code.co_consts if isinstance(one, CodeType)]
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(one.lineno for one in node.decorator_list)])
            found[node.name, first] = [node]
    return found, set(codes)


@lru_cache(maxsize=4096)
def parts_of(node: ast.AST) -> list[ast.AST]:
    return list(ast.walk(node))


def parts_reached(
    node: ast.AST,
    members: Callable[[ast.Attribute | ast.Call], Sequence[Any]],
    names: Mapping[str, Any],
) -> Iterator[ast.AST]:
    """Yield every part of some code, and of the functions that it mentions.

    `members` lists the methods that an attribute or a call may be. `names` has the code's globals.
    """
    pending, met = [(node, names)], set[Any]()
    for tree, known in pending:
        for part in parts_of(tree):
            yield part
            called: Sequence[Any] = ()
            if isinstance(part, ast.Attribute):
                called = members(part)
                if isinstance(module := known.get(getattr(part.value, "id", "")), ModuleType):
                    called = [vars(module).get(part.attr)]
            elif isinstance(part, ast.Call):
                called = members(part)
            elif isinstance(part, ast.Name):
                called = _functions_in(known.get(part.id))
            for function in called:
                if isinstance(function, FunctionType) and function not in met:
                    met.add(function)
                    with suppress(NotCompiledError):
                        pending.append((definition_of(function), function.__globals__))


def _functions_in(value: object) -> Sequence[Any]:
    """A global may be a function, or a table of them."""
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list | tuple) else [value]
