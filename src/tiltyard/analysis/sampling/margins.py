"""How far best play may lie from what the bots made of a fight."""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

import numpy as np

from tiltyard.analysis.sampling.matches import Result, with_intervals, within_0_and_1
from tiltyard.bots.learning.fights import Fights, scores_in
from tiltyard.bots.playout import ENDLESS
from tiltyard.engine.game import AnyGame
from tiltyard.engine.wording import percent, side_label
from tiltyard.solver.results import Odds

Interval = tuple[float, float]

_STUCK_FOR_A_GAIN, _DRAWS_TRADED = 2, 1 / 6
_LOST_ALONE = 0.4
"""The share of the spread that a bot may be losing where no rival's mistakes offset its own."""
_LOST_IN_FOOTWORK = 0.07
"""How far the score of an even fight may be out, if it is fought with footwork."""
_FOOTWORK, _MOST_FOOTWORK_COUNTED = (1, 3), 4
"""Between these mean numbers of such turns, a fight goes from having none to being full of it."""
_OFTEN_STALLED = 0.05


def blind_spot(spread: float) -> float:
    """How much a bot and its replies may all be missing, given a `Result.spread`.

    The worse their guesses, the more luck they fail to take off, and the more mistakes they share.
    On fights that can be solved, their error is seldom larger than this.
    """
    return spread / 8 + spread**2


def footwork_doubt(game: AnyGame, fights: Fights, side: int) -> float:
    """How much more they may be missing where they manoeuvre.

    A step pays only as part of a plan, and without dice a plan that is missed leaves no spread.
    If the network foresaw another score, the truth may lie as far on the other side of that.
    """
    score = float(scores_in(game, fights, side).mean())
    usual = _LOST_IN_FOOTWORK * sqrt(max(score * (1 - score), 0))
    return 2 * _footwork(fights) * max(usual, abs(float(fights.foreseen[side].mean()) - score))


def _footwork(fights: Fights) -> float:
    turns = fights.footwork.clip(max=_MOST_FOOTWORK_COUNTED).mean()
    return float(np.interp(turns, _FOOTWORK, (0, 1)))


def widened(
    game: AnyGame,
    main: Result,
    gains: dict[str, float],
    better: list[tuple[str, Result]],
    improves: bool,
) -> Odds:
    """Widen a match's intervals by what replies gained, and to take in sides' `better` results.

    The reply `improves` on the bot where its side alone thinks, and `main` is then the better's.
    """
    doubt = max(blind_spot(main.spread), _LOST_ALONE * main.spread * improves)
    doubt += max(footwork_doubt(game, main.fights, side) for side in range(len(game.sides)))
    most = max([*gains.values(), *(one.scores[side] - main.scores[side] for side, one in better)])

    def around(side: str, interval_in: Callable[[Result, str], Interval]) -> Interval:
        low, high = interval_in(main, side)
        loss = max((gain for other, gain in gains.items() if other != side), default=0)
        ends = [low - loss, high + gains.get(side, 0)]
        ends += [end for _, one in better for end in interval_in(one, side)]
        # A side that thinks alone can do no worse than its bot did, and a sole rival no better.
        down = 0 if improves and side in gains else doubt
        up = 0 if improves and side not in gains and len(game.sides) == 2 else doubt
        return min(ends) - down, max(ends) + up

    stalled = float((main.fights.endings == ENDLESS).mean())
    # Bots that can be beaten may also circle where best play would find a way on.
    stuck = min(stalled, _STUCK_FOR_A_GAIN * (most + doubt))
    # A score cannot tell two draws from a win and a loss, so best play may have more or fewer.
    traded = _DRAWS_TRADED * main.odds.no_winner * (1 - main.odds.no_winner)
    intervals = {}
    for number, side in enumerate(game.sides):
        # Best play fights on wherever that scores as much as a stand-off.
        fought = stalled * _footwork(main.fights) * game.no_winner_worth(number)
        low, high = around(side, _of_wins)
        intervals[side] = low - traded, high + (max(fought, traded) if fought else traded + stuck)
    scores = {side: within_0_and_1(around(side, _of_score)) for side in game.sides}
    odds = replace(with_intervals(main.odds, intervals), score_intervals=scores, reply_gain=most)
    return _with_the_score(game, odds) if stalled >= _OFTEN_STALLED else odds


def _with_the_score(game: AnyGame, odds: Odds) -> Odds:
    """Where stand-offs leave the chances wide open, a side's score is still fairly well known."""
    if not odds.is_only_a_range or game.no_winner_worth(0) != 0.5:
        return odds
    low, high = (percent(end, 0) for end in odds.score_intervals[game.sides[0]])
    told = (
        "The bots often stall, and best play may not. With a fight that nobody wins counted as "
        f"half, the {side_label(game.sides[0])} scores {low} to {high}."
    )
    return replace(odds, note=f"{odds.note} {told}".strip())


def _of_wins(result: Result, side: str) -> Interval:
    return result.odds.intervals[side]


def _of_score(result: Result, side: str) -> Interval:
    reach = result.margin + result.odds.cut_off
    return result.scores[side] - reach, result.scores[side] + reach
