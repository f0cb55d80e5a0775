"""What the functions of one compiled system share: constants, attributes and line numbers."""

import ast
import inspect
import sys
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
    definition_of,
    owners_of,
    parts_of,
    parts_reached,
)
from tiltyard.compiler.wat import Module
from tiltyard.rules import Combatant, Rules, orders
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
        self._helpers = defaultdict[str, list[Any]](list)
        self._modules = {library.__name__, orders.__name__}
        for base in {base for owner in self.owners for base in owner.__mro__}:
            if not base.__module__.startswith("pydantic"):
                self._modules.add(base.__module__)
                for name, member in vars(base).items():
                    self._by_name[name].append(member.fget if type(member) is property else member)
        # The words of the log may call on a designer's other classes, such as a table of wounds.
        for module in {one for one in self._modules if not one.startswith("tiltyard.")}:
            for _, kind in inspect.getmembers(sys.modules.get(module), inspect.isclass):
                if kind.__module__ == module and not issubclass(kind, Rules | Combatant):
                    for name, member in vars(kind).items():
                        self._helpers[name].append(member)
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

    def fellow_vitals(self, name: str) -> list[str]:
        """List the other vital figures, if this is one. Any of them at 0 keeps its owner out."""
        vitals = [one for one, (_, _, is_vital) in self.figures.items() if is_vital]
        return [one for one in vitals if one != name] if name in vitals else []

    def must_compile(self, function: FunctionType) -> bool:
        """Whether a function may touch a figure or use a verb, which Python cannot do for it."""
        try:
            node = definition_of(function)
        except NotCompiledError:
            return function.__module__ in self._modules
        touching = {*self.figures, VERBS}
        reached = parts_reached(node, self._members, function.__globals__)
        return any(getattr(one, "attr", "") in touching for one in reached)

    def is_worth_compiling(self, function: FunctionType) -> bool:
        return function.__module__ in self._modules or self.must_compile(function)

    def has_effects(self, node: ast.AST, names: Mapping[str, Any]) -> bool:
        """Whether an expression may set a figure or a variable, change a list, or use a verb."""
        for part in parts_of(node):
            if isinstance(part, ast.NamedExpr) or getattr(part, "attr", "") in MUTATORS:
                return True
            if (
                isinstance(callee := getattr(part, "func", None), ast.Name)
                and callee.id not in names
            ):
                return True  # A variable may hold any function.
        return any(map(self._may_act, parts_reached(node, self._members, names)))

    def rolls(self, style: FunctionType) -> bool:
        """Whether a style rolls, or a method that it calls on the rules does."""

        def own(node: ast.Attribute | ast.Call) -> Sequence[Any]:
            is_own = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
            return self._members(node) if is_own else ()

        reached = parts_reached(definition_of(style), own, style.__globals__)
        return any(isinstance(one, ast.Attribute) and _is_a_roll(one) for one in reached)

    def _may_act(self, part: ast.AST) -> bool:
        if isinstance(part, ast.Attribute):
            is_set = part.attr in self.figures and isinstance(part.ctx, ast.Store)
            return is_set or part.attr == VERBS
        # A function that is picked from a table or by its name might do anything.
        callee = getattr(part, "func", None)
        is_picked = isinstance(callee, ast.Subscript | ast.Call)
        return is_picked or getattr(callee, "id", "") == "setattr"

    def _members(self, node: ast.Attribute | ast.Call) -> Sequence[Any]:
        if isinstance(node, ast.Call):
            return self._helpers.get(getattr(node.func, "attr", ""), ())
        if is_hook(node.attr) and ast.unparse(node.value) not in ("self", "super()"):
            return ()
        return self._by_name.get(node.attr, ())


def _is_a_roll(node: ast.Attribute) -> bool:
    return node.attr == "roll" and getattr(node.value, "attr", "") == VERBS


@cache
def is_hook(name: str) -> bool:
    """On anything but `self`, such a name as `join` or `step` is taken for a word's or a map's."""
    return hasattr(Rules, name) and name not in vars(Flow)
