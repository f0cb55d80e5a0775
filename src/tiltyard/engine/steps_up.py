"""The next value of each of a combatant's stats, some of which go in steps, as dice do."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from tiltyard.engine.setup import Combatant

_LONGEST_STEP = 100
_USUAL_DICE = (4, 6, 8, 10, 12, 20, 100)
_DICE = re.compile(r"(\d*d)(\d+)(!?(?: ?[+-] ?\d+)?)")


def one_step_up(combatant: Combatant) -> dict[str, Any]:
    """Give the next value that the model allows, for every whole number or die that has one."""
    fields = combatant.model_dump(mode="json")

    def faults(changes: dict[str, Any]) -> set[object]:
        try:
            type(combatant).model_validate(fields | changes)
        except ValidationError as error:
            return {fault["loc"] for fault in error.errors()}
        return set()

    # A field that names some content may not validate outside its encounter.
    usual, raised = faults({}), {}
    for field, value in fields.items():
        for higher in _above(value):
            if faults({field: higher}) <= usual:
                raised[field] = higher
                break
    return raised


def _above(value: object) -> Iterable[object]:
    if type(value) is int:
        return range(value + 1, value + _LONGEST_STEP + 1)
    if dice := isinstance(value, str) and _DICE.fullmatch(value):
        return [f"{dice[1]}{sides}{dice[3]}" for sides in _USUAL_DICE if sides > int(dice[2])]
    return ()
