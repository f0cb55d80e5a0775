"""Kharon: sealed plans, facing and commitment on a battle map, with no dice."""

from tiltyard.systems.kharon.game import Kharon

__all__ = ["Kharon"]
