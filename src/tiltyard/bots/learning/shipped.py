"""The network that may come with a system, from which its bot then begins."""

from functools import lru_cache
from typing import Any

import numpy as np

from tiltyard.bots.learning.network import LAYERS, Network
from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame
from tiltyard.rules import Rules

SHIPPED = "learned.npz"
"""The file, beside a system's rulebook, that its bot begins from."""


@lru_cache(32)
def _arrays(system: type[AnyGame]) -> dict[str, Any]:
    if not (file := system.folder() / SHIPPED).exists():
        return {}
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in ("features", *LAYERS)}
    except Exception:
        raise InputError(f"{file}: it is not a network that 'tiltyard learn' wrote.") from None


def shipped_with(system: type[AnyGame]) -> Network | None:
    return Network.from_arrays(_arrays(system))


def fitted(game: AnyGame, features: int, fresh: Network) -> Network | None:
    """Give a game's shipped network, if it can read the same inputs as a `fresh` one.

    It gains room for the features and figures that a variant adds.
    """
    if not (network := shipped_with(type(game))):
        return None
    if isinstance(game, Rules) and game.summed_up:
        known = int(_arrays(type(game))["features"].item())
        if features < known:
            return None
        figures = fresh.inputs - network.inputs - (features - known)
        network = network.widened([known] * (features - known) + [network.inputs - 1] * figures)
    return network if network.fits(fresh) else None
