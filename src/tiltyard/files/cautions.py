"""A system's warnings about an encounter, each with the house rules that would remove it."""

from typing import NamedTuple

from tiltyard.engine.errors import InputError
from tiltyard.engine.forms import Remedy
from tiltyard.files.encounter import Encounter


class EncounterWarning(NamedTuple):
    text: str
    remedy: Remedy | None


def cautions(encounter: Encounter) -> list[EncounterWarning]:
    warnings = encounter.game.warnings()
    cures: dict[str, Remedy] = {}
    for remedy in encounter.game.form_hints.remedies if warnings else ():
        try:
            cured = encounter.changed(remedy_settings(remedy))
        except InputError:
            continue
        cures |= dict.fromkeys(set(warnings) - set(cured.game.warnings()), remedy)
    return [EncounterWarning(text, cures.get(text)) for text in warnings]


def remedy_settings(remedy: Remedy) -> dict[str, object]:
    """Key a remedy's house rules as `--set` keys them."""
    return {f"rules.{rule}": value for rule, value in remedy.rules.items()}
