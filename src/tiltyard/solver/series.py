"""Fights one after another as one game, which the compiled walk takes a fight at a time."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from tiltyard.engine.game import AnyGame, Game


class SeriesState(NamedTuple):
    number: int
    """The index of the fight that is under way."""
    state: Hashable


class Series(Game[Any, SeriesState]):
    """It has a seat for each of two sides. The first must win every fight, and a draw loses."""

    games: Sequence[AnyGame]
    place = ""
    """It tells two series of the same fights apart, since a party may enter one more worn."""

    @abstractmethod
    def following(self, won: SeriesState) -> SeriesState:
        """Give the start of the fight after one that the first side has won."""

    @abstractmethod
    def carried(self, number: int) -> list[tuple[int, str]]:
        """List the seats and figures, in a fight of `Rules`, that the next fight may depend on."""
