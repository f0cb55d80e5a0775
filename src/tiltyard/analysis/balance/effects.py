"""Whether two encounters differ in anything that the rules read."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel

from tiltyard.engine.game import AnyGame
from tiltyard.engine.setup import Title

_MATTERS = ""
_IS_A_TITLE = get_args(Title)[-1]


def why_no_effect(before: AnyGame, after: AnyGame) -> str | None:
    """A clause on why two games must be the same fight, or None if they may not be."""
    if type(before) is not type(after) or before.names != after.names:
        return None
    one, other = before.setup, after.setup
    reasons = [*_differences(one, other, {"combatants": None})]
    for seat, pair in enumerate(zip(one.combatants, other.combatants, strict=True)):
        unread = before.unread_fields(seat)
        both = {field: why for field, why in after.unread_fields(seat).items() if field in unread}
        reasons += _differences(pair[0], pair[1], both)
    if _MATTERS in reasons:
        return None
    return next(filter(None, reasons), "it leaves the encounter as it was")


def _differences(one: Any, other: Any, unread: Mapping[str, str | None]) -> Iterator[str | None]:
    """Yield why each difference between two values does not matter, or else `_MATTERS`."""
    if one == other:
        return
    if isinstance(one, BaseModel) and type(one) is type(other):
        yield from [_MATTERS] * (one.model_extra != other.model_extra)
        for name, field in type(one).model_fields.items():
            key, pair = field.alias or name, (getattr(one, name), getattr(other, name))
            if pair[0] == pair[1]:
                continue
            if key in unread:
                yield unread[key]
            elif _IS_A_TITLE in field.metadata:
                yield "it is only a description"
            else:
                yield from _differences(*pair, {})
    elif isinstance(one, tuple) and isinstance(other, tuple) and len(one) == len(other):
        for pair in zip(one, other, strict=True):
            yield from _differences(*pair, {})
    else:
        yield _MATTERS
