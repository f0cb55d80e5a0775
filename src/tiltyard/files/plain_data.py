"""The plain data within a designer's objects, in a form that can be compared and digested."""

from collections import deque
from collections.abc import Collection

from tiltyard.rules import Combatant, Rules

_DEEPEST = 8


def data_in(value: object, modules: Collection[str], depth: int = 0) -> object:
    """Copy numbers, words, collections, and objects whose classes come from these modules.

    Anything else gives None. The result is written the same in every run.
    """
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if depth > _DEEPEST or isinstance(value, Combatant | Rules | type):
        return None
    if type(value).__module__ in modules and not isinstance(value, tuple | dict | list):
        # What an object works out lazily is no part of it.
        fields = getattr(type(value), "__annotations__", None) or getattr(value, "__dict__", ())
        value = {name: getattr(value, name, None) for name in fields}
    if isinstance(value, dict):
        value = list(value.items())
    if not isinstance(value, list | tuple | deque | set | frozenset):
        return None
    parts = [data_in(part, modules, depth + 1) for part in value]
    return sorted(parts, key=repr) if isinstance(value, set | frozenset) else parts
