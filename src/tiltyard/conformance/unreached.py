"""The check for a variant's lines that can never run, since its parent has left the step."""

import ast
import inspect
import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tiltyard.compiler import NotCompiledError
from tiltyard.compiler.sources import definition_of
from tiltyard.files.encounter import Encounter

_LEAVING = ("self.go_to(", "self.pass_turn(", "self.win(")


def unreached_lines(encounter: Encounter, rng: random.Random) -> Iterator[str]:
    """Write a sentence on each method that goes on after a `super()` call which never returns."""
    system = type(encounter.game)
    for base in system.__mro__:
        for name, method in vars(base).items():
            body = _statements(method) if not base.__module__.startswith("tiltyard.") else []
            parents = _statements(getattr(super(base, system), name, None)) if body else []
            leaves = bool(parents) and ast.unparse(parents[-1]).startswith(_LEAVING)
            if leaves and any(ast.unparse(one).startswith(f"super().{name}(") for one in body[:-1]):
                yield (
                    f"What follows super().{name}(…) in {name} never runs, since the parent's ends "
                    f"with {ast.unparse(parents[-1])}. Put yours before the call."
                )


def _statements(method: Any) -> list[ast.stmt]:
    with suppress(NotCompiledError):
        if inspect.isfunction(method) and isinstance(
            found := definition_of(method), ast.FunctionDef
        ):
            return found.body
    return []
