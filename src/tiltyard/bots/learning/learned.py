"""What the bot learns of a fight: how much work that gets, where it begins, and its cache."""

import os
from collections.abc import Sequence
from functools import lru_cache
from math import inf

from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.players import Players
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.shipped import shipped_with
from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame
from tiltyard.files import cache
from tiltyard.files.fingerprint import key_for
from tiltyard.solver.policy import BEST, Policy, fast_as_best

WORK_OF_LEARNING = 3_400_000
FRESH_RATE, ADJUSTING_RATE, LATER_RATE = 0.015, 0.012, 0.004
"""How fast a network learns from nothing, from a like fight, and when it knows much already."""
_SHARE_TO_ADJUST, _SHARE_IF_SHIPPED = 0.4, 1.5
"""The work to adjust what was learned in a like fight, or what was learned for any fight at all."""
_ROUNDS_OF_A_LONG_FIGHT, _MORE_IF_LONG = 20, 2
MOST_ALWAYS_LEARNED = 24
"""A fight of more combatants is a crowd."""
_TRIAL_FIGHTS, _USUAL_PRICE, _HIGHEST_PRICE, _MOST_EXTRA = 4, 80_000, 500_000, 4


def price_of_a_crowd(game: AnyGame, policies: Sequence[Policy]) -> float | None:
    """Give the work of one fight of a crowd, or None if the bot cannot afford to play it.

    It is 0 for a fight that is no crowd. Numbers alone would be a poor guide: four heroes against
    sixty goblins take less work than twenty fighters against twenty.
    """
    if len(game.names) <= MOST_ALWAYS_LEARNED:
        return 0.0
    # Nothing costs more than every side thinking, so that price spares trying other policies.
    return _tried(game, (BEST,) * len(game.sides)) or _tried(game, tuple(policies))


@lru_cache(32)
def _tried(game: AnyGame, policies: tuple[Policy, ...]) -> float | None:
    practice = Practice(game, policies)
    # One step of a crowd in Python, or one round of its sealed plans, could take all the work.
    if not practice.is_compiled or practice.opens_with_plans:
        return None
    work = _TRIAL_FIGHTS * _HIGHEST_PRICE
    practice.play(Players(practice.first_network()), _TRIAL_FIGHTS, 0, 0, work)
    return practice.work / _TRIAL_FIGHTS if practice.work < work and practice.is_compiled else None


def extra_practice(price: float | None) -> float:
    """Give the factor on a crowd's learning, which would otherwise cover too few fights."""
    return min(max((price or 0) / _USUAL_PRICE, 1), _MOST_EXTRA)


def scaled(effort: float) -> float:
    """An effort, times that which the environment asks of all learning."""
    text = os.environ.get("TILTYARD_EFFORT") or "1"
    try:
        if 0 < (scale := float(text)) < inf:
            return effort * scale
    except ValueError:
        pass
    raise InputError(f"TILTYARD_EFFORT must be a number above 0, such as 0.5, and not {text!r}.")


def learned(
    game: AnyGame,
    policies: Sequence[Policy] | None = None,
    effort: float = 1.0,
    like: Network | None = None,
) -> Network:
    """What self-play teaches of a fight under these policies. By default all sides learn.

    It begins from the network of a fight `like` this one, if that fits, and then takes less work.
    """
    policies = fast_as_best(policies or [BEST] * len(game.sides))
    starts = (one and one.digest() for one in (like, shipped_with(type(game))))
    key = key_for(game, [one.name for one in policies], scaled(effort), *starts)
    if key and (network := Network.from_arrays(cache.read("networks", key) or {})):
        return network
    practice = Practice(game, policies)
    first, adjusts = practice.first_network(), bool(practice.shipped)
    share, rate = (_SHARE_IF_SHIPPED, LATER_RATE) if adjusts else (1, FRESH_RATE)
    if like and like.fits(first):
        first, adjusts, share, rate = like, True, _SHARE_TO_ADJUST, min(rate, ADJUSTING_RATE)
    network = Network(first.layers)
    work = (
        WORK_OF_LEARNING * share * scaled(effort) * extra_practice(price_of_a_crowd(game, policies))
    )
    rounds = practice.learn(Players(network), work, rate, 0)
    if rounds >= _ROUNDS_OF_A_LONG_FIGHT and not adjusts:
        practice.learn(Players(network), work * _MORE_IF_LONG, LATER_RATE, 1, is_long=True)
    if key:
        cache.write("networks", key, **network.arrays())
        cache.trim("networks")
    return network
