"""Keeps each part of what a table's viewers are shown, until what it was made from changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Part = TypeVar("Part")


class ViewCache:
    """It holds only the latest of each part, so it does not grow as a fight goes on."""

    def __init__(self) -> None:
        self._parts: dict[Hashable, tuple[object, Any]] = {}

    def get(self, name: Hashable, inputs: object, make: Callable[[], Part]) -> Part:
        """Give the part of this name, made afresh unless its `inputs` equal those of last time.

        Viewers who use one name share the part, so its inputs must then say whose view it is
        unless it is public.
        """
        kept = self._parts.get(name)
        if kept is None or kept[0] != inputs:
            kept = self._parts[name] = inputs, make()
        part: Part = kept[1]
        return part
