"""The changes that `fix` may try: each key's other values, the nearest first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import floor, inf, log10
from typing import Any, NamedTuple

from tiltyard.analysis.balance.grid import ParameterGrid, is_number
from tiltyard.analysis.balance.keys import SettingKey, keys_of
from tiltyard.engine.errors import InputError
from tiltyard.engine.names import fold, match
from tiltyard.files.encounter import Encounter

Allowed = Mapping[str, str | Iterable[Any] | None] | Iterable[str]
"""Keys, each with its values as for a sweep, or with None for all that its model allows."""

_FARTHEST, _FARTHEST_UNBOUNDED = 1024, 32
_EVERY_STEP = 4
"""Beyond this many steps the distance doubles each time, and bisection finds what lies between."""


@dataclass(frozen=True, eq=False)
class Line:
    """A key's values in one direction. Each of a choice's options is a line by itself."""

    key: str
    values: Sequence[Any]


class Move(NamedTuple):
    line: Line
    steps: int


Candidate = tuple[Move, ...]


def settings_of(candidate: Candidate) -> dict[str, Any]:
    return {line.key: line.values[steps - 1] for line, steps in candidate}


def steps_in(candidate: Candidate) -> int:
    return sum(move.steps for move in candidate)


def lines_of(encounter: Encounter, vary: Allowed, house_rules: bool) -> list[Line]:
    """List the lines of the keys that are allowed, and then those of the other house rules."""
    known = {fold(key.key): key for key in keys_of(encounter)}
    given = (
        dict(vary)
        if isinstance(vary, Mapping)
        else dict.fromkeys([vary] if isinstance(vary, str) else vary)
    )
    lines: list[Line] = []
    for name, values in given.items():
        if values is not None:
            grid = ParameterGrid(encounter, {name: values})
            its_key = known.get(fold(name))
            spelling, now = (its_key.key, its_key.value) if its_key else (name, None)
            lines += _among(spelling, now, grid.axes[name])
            continue
        key = known[fold(match(name, [one.key for one in known.values()], "key to vary called"))]
        if not (its := list(_of_key(key))):
            raise InputError(f"{name}: say which values to try, as in {name}=a,b.")
        lines += its
    for name, key in known.items():
        if house_rules and key.key.startswith("rules.") and name not in map(fold, given):
            lines += _of_key(key)
    return lines


def _of_key(key: SettingKey) -> Iterator[Line]:
    least, most = -inf if key.least is None else key.least, inf if key.most is None else key.most
    if key.options:
        yield from _among(key.key, key.value, key.options)
    elif is_number(now := key.value):
        # A step of a decimal is about a tenth of it.
        step = key.step or (1 if type(now) is int else 10 ** floor(log10(abs(now) or 1) - 0.3))
        for sign, room in ((-1, now - least), (1, most - now)):
            reach = room / step if room < inf else max(_FARTHEST_UNBOUNDED, abs(now) / step)
            steps = range(1, min(int(reach + 1e-9), _FARTHEST) + 1)
            if values := [type(now)(round(now + sign * n * step, 10)) for n in steps]:
                yield Line(key.key, values)
    elif now is None and (key.least, key.most) != (None, None):
        # Such a number is mostly a limit, and a high one is the nearest thing to none.
        top = int(most if most < inf else least + _FARTHEST_UNBOUNDED)
        yield Line(key.key, range(top, int(max(least, top - _FARTHEST)) - 1, -1))


def _among(key: str, now: Any, values: Sequence[Any]) -> Iterator[Line]:
    if is_number(now) and all(map(is_number, values)):
        below, above = [v for v in values if v < now], [v for v in values if v > now]
        yield from (Line(key, its) for its in (sorted(below)[::-1], sorted(above)) if its)
    else:
        yield from (Line(key, [value]) for value in values if value != now)


def rings(lines: Sequence[Line]) -> Iterator[list[Move]]:
    """Yield the moves of one step, then those of two, and so on out to the end of every line."""
    nearer, steps = 0, 1
    while lines := [line for line in lines if len(line.values) > nearer]:
        yield [Move(line, min(steps, len(line.values))) for line in lines]
        nearer, steps = steps, steps + 1 if steps < _EVERY_STEP else 2 * steps
