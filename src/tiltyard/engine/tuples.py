"""States are immutable, so their figures are tuples."""

from typing import TypeVar

Value = TypeVar("Value")


def put(values: tuple[Value, ...], index: int, value: Value) -> tuple[Value, ...]:
    """The same values, with one replaced."""
    changed = list(values)
    changed[index] = value
    return tuple(changed)
