"""States are immutable, so their figures are tuples."""

from collections.abc import Iterable
from typing import TypeVar

Value = TypeVar("Value")


def put(values: tuple[Value, ...], index: int, value: Value) -> tuple[Value, ...]:
    """The same values, with one replaced."""
    changed = list(values)
    changed[index] = value
    return tuple(changed)


def each_once(values: Iterable[Value]) -> tuple[Value, ...]:
    """Drop the repeats. A set is sorted, since its own order changes from run to run."""
    if isinstance(values, set | frozenset):
        return tuple(sorted(values, key=lambda one: (len(str(one)), str(one))))
    return tuple(dict.fromkeys(values))
