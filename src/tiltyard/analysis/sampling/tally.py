"""Counts over sampled fights, and the estimates that they support."""

from dataclasses import dataclass
from math import sqrt
from operator import add

from tiltyard.analysis.policies import names_by_side
from tiltyard.analysis.results import Odds
from tiltyard.analysis.situation import Situation
from tiltyard.engine.game import AnyGame

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Tally:
    """Whole numbers only, so that the order of adding cannot matter."""

    endings: tuple[int, ...]
    """Wins by side, then draws."""
    unfinished: int = 0
    rounds: int = 0
    """Summed over the fights that ended, as is `squared_rounds`."""
    squared_rounds: int = 0
    effort: int = 0
    """A count of the bots' work."""

    @classmethod
    def empty(cls, game: AnyGame) -> "Tally":
        return cls((0,) * (len(game.sides) + 1))

    @property
    def fights(self) -> int:
        return sum(self.endings) + self.unfinished

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            tuple(map(add, self.endings, other.endings)),
            self.unfinished + other.unfinished,
            self.rounds + other.rounds,
            self.squared_rounds + other.squared_rounds,
            self.effort + other.effort,
        )

    def odds(self, situation: Situation, round_limit: int | None) -> Odds:
        fights, ended = self.fights, sum(self.endings)
        wins = dict(zip(situation.game.sides, self.endings[:-1], strict=True))
        nobody = fights - sum(wins.values())
        intervals = [wilson_interval(count, fights) for count in (*wins.values(), nobody)]
        spread = ended * self.squared_rounds - self.rounds**2
        return Odds(
            method="estimate",
            win={side: count / fights for side, count in wins.items()},
            no_winner=nobody / fights,
            rounds=self.rounds / ended if ended else None,
            error=max(high - low for low, high in intervals) / 2,
            policies=names_by_side(situation.game, situation.policies),
            fights=fights,
            intervals=dict(zip(wins, intervals[:-1], strict=True)),
            rounds_error=Z_95 * sqrt(spread / (ended - 1)) / ended if ended > 1 else None,
            round_limit=round_limit,
        )


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """A 95% interval for a chance. Unlike the textbook one, it has width at 0 and at 1."""
    z_squared = Z_95**2
    centre = (successes + z_squared / 2) / (trials + z_squared)
    reach = Z_95 * sqrt(successes * (trials - successes) / trials + z_squared / 4)
    reach /= trials + z_squared
    return (centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0)
