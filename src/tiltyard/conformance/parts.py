"""Looking inside a state without knowing its game."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass


def parts(value: object, path: str) -> Iterator[tuple[str, object]]:
    """A value and all that it holds, each with a path such as `state.hp[1]`."""
    yield path, value
    if is_dataclass(value):
        for field in fields(value):
            yield from parts(getattr(value, field.name), f"{path}.{field.name}")
    elif isinstance(value, tuple):
        names = getattr(value, "_fields", None)
        for index, item in enumerate(value):
            yield from parts(item, f"{path}.{names[index]}" if names else f"{path}[{index}]")
