"""Checks that any combat system must pass, whatever its rules.

Each takes an `Encounter` and a `random.Random`, plays at random, and raises `ConformanceError`
at the first fault. One call tries one fight, so call each with several seeds.
"""

import random
from collections.abc import Callable

from tiltyard.conformance import agreement, fights, states
from tiltyard.conformance.walks import ConformanceError
from tiltyard.files.encounter import Encounter

Check = Callable[[Encounter, random.Random], object]

CHECKS: tuple[Check, ...] = (
    states.live_states_have_prompts,
    states.steps_are_pure,
    states.weights_match_readings,
    states.actions_round_trip,
    states.canonical_is_idempotent,
    states.styles_are_legal,
    fights.fight_can_be_shown,
    fights.undo_restores,
    fights.saved_twin_stays_equal,
    fights.exported_script_replays,
    fights.corrections_leave_a_sound_fight,
    agreement.sampling_agrees_with_solver,
)
"""The checks, in the order to run them: each relies on what those before it have shown."""

__all__ = ["CHECKS", "ConformanceError"]
