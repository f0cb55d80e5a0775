"""Counts over sampled fights, and the estimates that they support."""

from dataclasses import dataclass, field
from math import sqrt
from operator import add
from typing import Any

from tiltyard.analysis.query import Query
from tiltyard.bots.playout import CUT_OFF, ENDLESS
from tiltyard.engine.game import AnyGame
from tiltyard.solver.policy import names_by_side
from tiltyard.solver.results import Odds

Z_95 = 1.959963984540054
_GUESSED = "The fights began from a guess at what is hidden, so the truth may be anything."
_FORGETFUL = "What is hidden is weighed by how the fight looks now, and not by clues from earlier."


@dataclass(frozen=True)
class Tally:
    """Counts over some fights. They are whole numbers, so the order of adding cannot matter."""

    endings: tuple[int, ...]
    """The wins of each side, and then the draws."""
    unfinished: int = 0
    """The fights that were cut off, and so might have ended in any way."""
    rounds: int = 0
    """The total length of the fights that ended. `squared_rounds` is of the same fights."""
    squared_rounds: int = 0
    effort: int = 0
    """A count of the bots' work."""
    endless: int = 0
    """The fights that came to a position from which there is proved to be no end."""
    out_of_steps: int = 0
    """The unfinished fights that took too many steps before they reached the round limit."""
    costs: Any = field(default=0, compare=False)
    """The fights' costs, as `by_ending` adds them up."""

    @classmethod
    def empty(cls, game: AnyGame) -> "Tally":
        return cls((0,) * (len(game.sides) + 1))

    @classmethod
    def of_arrays(cls, game: AnyGame, endings: Any, rounds: Any, effort: int) -> "Tally":
        """Count fights from the index of each one's ending, or -1 if cut off, and its length."""
        import numpy as np

        endings, rounds = np.asarray(endings, np.int64), np.asarray(rounds, np.int64)
        ended = endings >= 0
        return cls(
            tuple(np.bincount(endings[ended], minlength=len(game.sides) + 1).tolist()),
            int((endings == CUT_OFF).sum()),
            int(rounds[ended].sum()),
            int((rounds[ended] ** 2).sum()),
            effort,
            endless=int((endings == ENDLESS).sum()),
            out_of_steps=int((rounds[endings == CUT_OFF] <= game.round_limit()).sum()),
        )

    @property
    def fights(self) -> int:
        return sum(self.endings) + self.unfinished + self.endless

    def __add__(self, other: "Tally") -> "Tally":
        (endings, *counts), (more_endings, *more) = vars(self).values(), vars(other).values()
        return Tally(tuple(map(add, endings, more_endings)), *map(add, counts, more))

    def odds(self, query: Query, note: str = "") -> Odds:
        fights, ended = self.fights, sum(self.endings)
        wins = dict(zip(query.game.sides, self.endings[:-1], strict=True))
        nobody = self.endings[-1] + self.endless
        counts = (*wins.values(), nobody)
        intervals = [wilson_interval(count, fights, self.unfinished) for count in counts]
        if reach := query.worlds.margin:
            intervals = [(max(low - reach, 0), min(high + reach, 1)) for low, high in intervals]
        if not query.worlds.whole or reach >= 1:
            intervals, note = [(0.0, 1.0)] * len(counts), f"{note} {_GUESSED}".strip()
        elif query.worlds.is_forgetful and not query.worlds.certain:
            note = f"{note} {_FORGETFUL}".strip()
        spread = ended * self.squared_rounds - self.rounds**2
        return Odds(
            method="estimate",
            win={side: count / fights for side, count in wins.items()},
            no_winner=nobody / fights,
            cut_off=self.unfinished / fights,
            rounds=self.rounds / ended if ended else None,
            error=max(map(margin, (count / fights for count in counts), intervals)),
            policies=names_by_side(query.game, query.sampled_policies),
            fights=fights,
            intervals=dict(zip(wins, intervals[:-1], strict=True)),
            rounds_error=Z_95 * sqrt(spread / (ended - 1)) / ended if ended > 1 else None,
            round_limit=None if self.out_of_steps else query.game.round_limit(),
            note=note,
        )


def margin(chance: float, interval: tuple[float, float]) -> float:
    """How far from a chance its interval reaches."""
    return max(chance - interval[0], interval[1] - chance)


def wilson_interval(successes: int, trials: int, unknown: int = 0) -> tuple[float, float]:
    """A 95% interval for a chance. Unlike the textbook one, it has width at 0 and at 1.

    The `unknown` trials count as failures at its foot, and as successes at its top.
    """
    if unknown:
        low, _ = wilson_interval(successes, trials)
        return low, wilson_interval(successes + unknown, trials)[1]
    z_squared = Z_95**2
    centre = (successes + z_squared / 2) / (trials + z_squared)
    reach = Z_95 * sqrt(successes * (trials - successes) / trials + z_squared / 4)
    reach /= trials + z_squared
    return (centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0)
