"""The check that solving a fight and playing it tell the same story."""

import random
from collections import Counter
from math import log, sqrt

from tiltyard.conformance.walks import ConformanceError, answer_at_random
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.fight import Fight

_FALSE_ALARMS = 1e-6
_MOST_ANSWERS_A_FIGHT = 5_000


class _TooLargeError(Exception):
    pass


def sampling_agrees_with_solver(
    encounter: Encounter, rng: random.Random, fights: int = 300, max_states: int = 20_000
) -> bool:
    """Random play wins as often as the solver says. False: too large to solve, so not checked."""
    from tiltyard.analysis.odds import odds

    def give_up(why: str) -> None:
        raise _TooLargeError(why)

    policies = dict.fromkeys(encounter.game.sides, "random")
    try:
        solved = odds(encounter, policies=policies, max_states=max_states, on_estimate=give_up)
    except _TooLargeError:
        return False
    ended = [fight for fight in (_play(encounter, rng) for _ in range(fights)) if fight.over]
    wins, unfinished = Counter(fight.winner for fight in ended), (fights - len(ended)) / fights
    for side, chance in solved.win.items():
        seen, margin = wins[side] / fights, _margin(chance, fights)
        # A fight that was cut off might yet have gone either way.
        if not seen - margin <= chance <= seen + unfinished + margin:
            raise ConformanceError(
                f"Under random play the solver has {side} winning {chance:.1%} of fights, but they "
                f"won {seen:.1%} of {fights}. Most often, canonical merges states whose futures "
                "differ, or a scene depends on something that is not in its start."
            )
    return True


def _play(encounter: Encounter, rng: random.Random) -> Fight:
    fight = Fight(encounter, seed=0)
    while not fight.over and len(fight.journal) < _MOST_ANSWERS_A_FIGHT:
        answer_at_random(fight, rng)
    return fight


def _margin(chance: float, fights: int) -> float:
    """Bernstein's bound, which holds even for chances near 0 or 1."""
    rarity = log(2 / _FALSE_ALARMS) / fights
    return sqrt(2 * max(chance * (1 - chance), 0) * rarity) + 2 * rarity / 3
