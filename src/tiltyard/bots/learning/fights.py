"""How a batch of fights went."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints, Mask
from tiltyard.engine.game import AnyGame


class Fights(NamedTuple):
    """The last axis of each array goes by fight."""

    endings: Ints
    """The winning side, the number of sides for a draw, -1 if cut off, or else `ENDLESS`."""
    rounds: Ints
    luck: Floats
    """By side. Taking it from a side's score keeps the mean, and narrows the spread."""
    costs: Floats
    """By the ledger's columns, of which there are none unless costs were wanted."""
    footwork: Ints
    """How often a turn was spent, by choice, on a sure action that hurt nobody."""
    foreseen: Floats
    """By side, the score that the network expected at the first move."""

    @classmethod
    def plain(
        cls, game: AnyGame, endings: Any, rounds: Any, costs: Floats | None = None
    ) -> "Fights":
        """Fights in which no luck has been measured."""
        luck = np.zeros((len(game.sides), len(endings)))
        costs, footwork = luck[:0] if costs is None else costs, np.zeros(len(endings), int)
        return cls(np.array(endings), np.array(rounds), luck, costs, footwork, luck.copy())

    @property
    def undecided(self) -> Mask:
        return ~np.isin(self.endings, range(len(self.luck)))


def joined(waves: Iterable[Fights]) -> Fights:
    return Fights(*map(np.hstack, zip(*waves, strict=True)))


def scores_in(game: AnyGame, fights: Fights, side: int) -> Floats:
    """A side's score in each fight, less its luck."""
    worth = game.no_winner_worth(side)
    scores: Floats = (fights.endings == side) + worth * fights.undecided - fights.luck[side]
    return scores
