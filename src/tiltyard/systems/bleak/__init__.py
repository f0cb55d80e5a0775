"""Bleak, by Gabriel Caetano Barbosa: blackjack with six-sided dice."""

from tiltyard.systems.bleak.game import Bleak

__all__ = ["Bleak"]
