"""Bravo Combat, by "V": a duel of position."""

from tiltyard.systems.bravo.duel import Duellist
from tiltyard.systems.bravo.game import Bravo
from tiltyard.systems.bravo.setup import StuntHolder

__all__ = ["Bravo", "Duellist", "StuntHolder"]
