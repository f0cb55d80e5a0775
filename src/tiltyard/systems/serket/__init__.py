"""The Serket Hack, from fluoriteguillotine.com."""

from tiltyard.systems.serket.game import Serket

__all__ = ["Serket"]
