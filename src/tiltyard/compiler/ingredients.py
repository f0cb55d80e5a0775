"""All that a system's program is made from, found by way of the live objects and not their files.

Its digest names the program on disk. So a program is not taken for that of an edited function, of
another closure, or of a global with another value, wherever those came from.
"""

import builtins
import marshal
import operator
import sys
from collections import ChainMap
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from tiltyard.compiler import questions
from tiltyard.compiler.sources import ENTRIES, UNKNOWN, attribute_of, definition_of, owners_of
from tiltyard.files.fingerprint import package_digest
from tiltyard.files.text import PACKAGE
from tiltyard.rules import Rules
from tiltyard.rules.bytecode import names_in
from tiltyard.rules.flow import NARRATION

_LITERALS = (str, int, bool, float, bytes, complex, type(None))
_RUNTIME_MODULES = ("builtins", "_operator", "collections.abc", questions.__name__)


class Ingredients:
    """Follows every name that the rules' functions mention, which is more than lowering does."""

    def __init__(self, system: type[Rules[Any]]) -> None:
        self._found: list[Any] = []
        self._places: dict[Any, int] = {}
        self._facts: list[Any] = [package_digest(), sys.version, system.damage_figure]
        owners: list[Any] = owners_of(system)
        for owner in owners:
            figures = [(name, one.is_number, one.vital) for name, one in owner.figures.items()]
            self._facts.append(figures)
            self._note(owner.__mro__)
        self._bases = [vars(one) for one in self._found if isinstance(one, type)]
        self._members: set[str] = set()
        self._note(start := system.figures["next_step"].start)
        self._note(tuple(system.style_methods().items()))
        self._note_members([*ENTRIES, "pass_turn", start[0]])
        for one in self._found:  # The list grows as it is read.
            if isinstance(one, FunctionType):
                self._follow(one)
        self.digest = blake2b(marshal.dumps(self._facts, 2), digest_size=16).hexdigest()

    def _note(self, value: Any) -> None:
        """Lowering reads a literal or a tuple. Any other object it only tells apart."""
        if type(value) in _LITERALS:
            self._facts.append(value)
        elif type(value) is tuple:
            self._facts.append([len(value)])
            for item in value:
                self._note(item)
        elif _key(value) in self._places:
            self._facts.append((self._places[_key(value)],))
        else:
            self._places[_key(value)] = len(self._found)
            self._found.append(value)
            named = (
                value if isinstance(value, type | FunctionType | BuiltinMethodType) else type(value)
            )
            is_hashable = value.__hash__ is not None
            self._facts.append((named is value, named.__module__, named.__qualname__, is_hashable))

    def _note_members(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self._members:
                self._members.add(name)
                for place, members in enumerate(self._bases):
                    if name in members:
                        is_property = isinstance(member := members[name], property)
                        self._note(
                            (name, place, is_property, member.fget if is_property else member)
                        )

    def _follow(self, function: FunctionType) -> None:
        code = function.__code__
        # The methods that are written for a system have a file's name that differs in each run.
        is_written = code.co_filename.startswith("<the actions")
        self._facts.append(_without_slices(code.replace(co_filename="") if is_written else code))
        marks = [getattr(one, "__metadata__", ()) for one in function.__annotations__.values()]
        self._facts += [list(function.__annotations__), [NARRATION in one for one in marks]]
        self._note((function.__defaults__, tuple((function.__kwdefaults__ or {}).items())))
        names = names_in(code)
        self._note_members([code.co_name, *names])
        reached = [cell.cell_contents for cell in function.__closure__ or ()]
        space = ChainMap(function.__globals__, vars(builtins))
        reached += [space.get(name, UNKNOWN) for name in names]
        homes = set[int]()
        for value in reached:  # This list grows too.
            self._note(value)
            if isinstance(value, ModuleType | type) and id(value) not in homes:
                homes.add(id(value))
                reached += [attribute_of(value, name) for name in names]

    def check_texts(self) -> None:
        """Raise `NotCompiledError` if a designer's file has been edited since it was imported.

        Its functions are then left to Python, and that is no program to keep.
        """
        for one in self._found:
            file = Path(one.__code__.co_filename) if isinstance(one, FunctionType) else PACKAGE
            if not file.is_relative_to(PACKAGE) and file.is_file():
                definition_of(one)

    def recipe(self, constant: Any) -> str:
        """Write an expression for one of a program's constants, or raise `LookupError`."""
        if _key(constant) in self._places:
            return f"found[{self._places[_key(constant)]}]"
        if type(constant) is tuple:
            return f"({''.join(self.recipe(item) + ',' for item in constant)})"
        if type(constant) in (float, complex):
            return f"{type(constant).__name__}({str(constant)!r})"
        if type(constant) in (*_LITERALS, operator.attrgetter):
            return repr(constant)
        if text := getattr(constant, "expression", ""):
            return f"({text})"
        if (module := getattr(constant, "__module__", "")) in _RUNTIME_MODULES:
            name = getattr(constant, "__name__", "")
            if getattr(sys.modules[module], name, None) is constant:
                return f"modules[{module!r}].{name}"
        raise LookupError(constant)

    def made(self, recipes: Sequence[str]) -> list[Any]:
        names = {"found": self._found, "modules": sys.modules, "operator": operator}
        return list(eval(f"[{', '.join(recipes)}]", names))


def _key(value: Any) -> Any:
    """A bound method is made afresh each time that it is looked up."""
    return value if isinstance(value, MethodType | BuiltinMethodType) else id(value)


def _without_slices(value: Any) -> Any:
    """From Python 3.14 code may hold a slice, which only an unrepeatable `marshal` can write."""
    if isinstance(value, CodeType):
        return value.replace(co_consts=tuple(map(_without_slices, value.co_consts)))
    return (..., repr(value)) if isinstance(value, slice) else value
