"""All the checks on one encounter, with any fault put in a designer's words."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from tiltyard import conformance
from tiltyard.conformance.agreement import obstacle_to_agreement, sampling_agrees_with_solver
from tiltyard.conformance.compiling import why_not_compiled
from tiltyard.conformance.fights import fight_can_be_shown
from tiltyard.conformance.leaks import leaked_secrets
from tiltyard.conformance.space import states_come_to_an_end
from tiltyard.conformance.unreached import unreached_lines
from tiltyard.conformance.wishes import mistaken_wishes
from tiltyard.engine.errors import InputError
from tiltyard.engine.wording import counted
from tiltyard.files.encounter import Encounter
from tiltyard.files.registry import crash_error, source_path

_SEEDS = range(4)


class CheckResult(NamedTuple):
    passed: bool
    """It is False for what could not be checked, or is allowed but unwise. A fault is raised."""
    text: str


def examine(encounter: Encounter) -> Iterator[CheckResult]:
    """Yield the result of each check, until an `InputError` names the first fault."""
    system = type(encounter.game)
    try:
        yield from _results(encounter)
    except conformance.ConformanceError as error:
        raise InputError(f"{source_path(system)}: {error}") from error
    except Exception as error:
        lines = str(crash_error(system, error)), *getattr(error, "__notes__", ())
        raise InputError("\n".join(lines)) from error


def _results(encounter: Encounter) -> Iterator[CheckResult]:
    for check in conformance.CHECKS:
        if check is fight_can_be_shown:
            # Rules that can never end would fail the checks of a `Fight` for obscure reasons.
            yield from _toured(encounter)
        if check is not sampling_agrees_with_solver:
            for seed in _SEEDS:
                check(encounter, random.Random(seed))
            yield CheckResult(True, (check.__doc__ or check.__name__).partition("\n")[0])
    for notes in (leaked_secrets, mistaken_wishes, unreached_lines):
        yield from (CheckResult(False, one) for one in notes(encounter, random.Random(0)))
    slow_parts = list(why_not_compiled(encounter, random.Random(0)))
    yield from (CheckResult(False, sentence) for sentence in slow_parts)
    if not slow_parts:
        yield CheckResult(True, "The rules compile, and do the same as machine code as in Python.")
    if obstacle := obstacle_to_agreement(encounter, random.Random(0)):
        yield CheckResult(False, f"Play was not compared with a solution, because {obstacle}.")
    else:
        yield CheckResult(True, "Random play wins as often as the solver says.")


def _toured(encounter: Encounter) -> Iterator[CheckResult]:
    extent = states_come_to_an_end(encounter, random.Random(0))
    states = counted(extent.states, "state")
    if extent.whole:
        yield CheckResult(True, f"The fight has {states} in all, and it can end.")
    else:
        sound = f"The first {states} are sound, and no figure was seen to run away."
        yield CheckResult(True, sound)
    if not extent.counts_rounds:
        never = "is never told" if extent.whole else "was never told in random play"
        yield CheckResult(False, f"NEW_ROUND {never}, so a fight will seem to last 0 rounds.")
