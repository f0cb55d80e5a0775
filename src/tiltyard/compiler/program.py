"""What the functions of one compiled system share: constants, attributes and line numbers."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from types import FunctionType
from typing import Any

from tiltyard.compiler import NotCompiledError, library, runtime
from tiltyard.compiler.instructions import Code, known, number, word_at
from tiltyard.compiler.sources import (
    MUTATORS,
    VERBS,
    attributes_reached,
    definition_of,
    owners_of,
    parts_of,
)
from tiltyard.compiler.wat import Module
from tiltyard.rules import Rules, orders
from tiltyard.rules.flow import Flow

RULES = number(runtime.ATOMS)
"""The rules are the first object in memory."""
_ATOM = runtime.ATOMS, runtime.OBJECTS - 1
_BOUNDS = {str: _ATOM, type(None): _ATOM, tuple: (runtime.HEAP, runtime.LAST_WORD)}


def _figure_kinds(owners: Sequence[Any]) -> dict[str, tuple[bool, ...]]:
    """Say of each figure whether any owner has it as a number, as anything else, and as vital."""
    found = defaultdict[str, list[Any]](list)
    for owner in owners:
        for name, declared in owner.figures.items():
            found[name].append((declared.is_number, not declared.is_number, declared.vital))
    return {name: tuple(map(any, zip(*kinds, strict=True))) for name, kinds in found.items()}


class Program:
    """One system's rules as WebAssembly text, with the Python values that the text refers to."""

    def __init__(self, system: type[Rules[Any]]) -> None:
        self.system, self.owners = system, owners_of(system)
        self.figures = _figure_kinds(self.owners)
        self.constants: list[Any] = []
        self.slots: dict[str, int] = {}
        self.record_size = runtime.ATTRIBUTES
        self.lines = [(inspect.getfile(system), 1)]
        """The places that a failure may be laid at."""
        self.steps = [system.figures["next_step"].start[0]]
        self.names: dict[FunctionType, str] = {}
        self.module = Module(self.constant)
        self.failures: dict[FunctionType, NotCompiledError] = {}
        self.slow_styles: dict[str, NotCompiledError] = {}
        self._places: dict[int, int] = {}
        self._by_name = defaultdict[str, list[Any]](list)
        self._modules = {library.__name__, orders.__name__}
        for base in {base for owner in self.owners for base in owner.__mro__}:
            if not base.__module__.startswith("pydantic"):
                self._modules.add(base.__module__)
                for name, member in vars(base).items():
                    self._by_name[name].append(member.fget if type(member) is property else member)
        for name in sorted(self.figures):
            self.slot(name)

    def constant(self, value: Any) -> Code:
        if type(value) is bool:
            return number(runtime.FALSE + value)
        if type(value) is int and -runtime.LARGEST <= value < runtime.LARGEST:
            return number(value)
        place = self._places.setdefault(id(value), len(self.constants))
        if place == len(self.constants):
            self.constants.append(value)
        if runtime.CONSTANTS + place >= runtime.ATOMS:
            raise NotCompiledError.at(*self.lines[-1], "the rules have too many constants")
        bounds = _BOUNDS.get(type(value), (runtime.ATOMS, runtime.LAST_WORD))
        return known(word_at(number(runtime.CONSTANTS + place)), bounds, is_steady=True)

    def mark(self, file: str, line: int) -> Code:
        """Write a mark that can be found in the assembled program, and leaves no machine code."""
        self.lines.append((file, line))
        return f"(drop (f64.const {len(self.lines) - 1}))"

    def slot(self, name: str) -> int:
        """Give the place at which every object's record keeps the attribute of this name."""
        if name not in self.slots:
            self.slots[name] = self.record_size
            self.record_size += runtime.FIGURE_WORDS if name in self.figures else 1
        return self.slots[name]

    def must_compile(self, function: FunctionType) -> bool:
        """Whether a function may touch a figure or use a verb, which Python cannot do for it."""
        try:
            node = definition_of(function)
        except NotCompiledError:
            return function.__module__ in self._modules
        reached = attributes_reached(node, self._members, function.__globals__)
        return any(one.attr in self.figures or one.attr == VERBS for one in reached)

    def is_worth_compiling(self, function: FunctionType) -> bool:
        return function.__module__ in self._modules or self.must_compile(function)

    def has_effects(self, node: ast.AST, names: Mapping[str, Any]) -> bool:
        """Whether an expression may set a figure or a variable, change a list, or use a verb."""
        for part in parts_of(node):
            if isinstance(part, ast.NamedExpr) or getattr(part, "attr", "") in MUTATORS:
                return True
        reached = attributes_reached(node, self._members, names)
        return any(
            one.attr == VERBS or (one.attr in self.figures and isinstance(one.ctx, ast.Store))
            for one in reached
        )

    def _members(self, node: ast.Attribute) -> Sequence[Any]:
        if is_hook(node.attr) and ast.unparse(node.value) not in ("self", "super()"):
            return ()
        return self._by_name.get(node.attr, ())


@cache
def is_hook(name: str) -> bool:
    """On anything but `self`, such a name as `join` or `step` is taken for a word's or a map's."""
    return hasattr(Rules, name) and name not in vars(Flow)
