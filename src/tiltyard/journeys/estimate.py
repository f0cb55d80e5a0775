"""Estimating a stretch: each fight as `odds` would, from where victories in the last one lead."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.odds import estimate
from tiltyard.analysis.query import Query, network_for
from tiltyard.analysis.sampling.playouts import RulesSampler
from tiltyard.analysis.sampling.tally import Z_95
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.ledger import Ledger
from tiltyard.engine.events import ignore
from tiltyard.engine.game import Game
from tiltyard.engine.stepping import position_at
from tiltyard.fight.worlds import Worlds
from tiltyard.files.encounter import Encounter
from tiltyard.journeys.journey import Wear
from tiltyard.journeys.stretch import Stretch
from tiltyard.solver.results import Odds

_FEWEST_FIGHTS, _MOST_FIGHTS = 64, 2048
"""Those that show how worn the party is after a victory."""


class FightEstimate(NamedTuple):
    odds: Odds
    wins: tuple[float, float, float]
    """The party's chance if it has come this far, and the ends of its interval."""


def estimates(
    stretch: Stretch, worlds: Worlds, unsolved: Unsolved, max_states: int | None
) -> Iterator[FightEstimate]:
    """Estimate each fight in turn. The first begins in one of these `worlds`."""
    doubt = 0.0
    for number, game in enumerate(stretch.games):
        encounter = Encounter(game)
        query = replace(Query.opening(game, None, max_states), worlds=worlds)
        odds, network = estimate(encounter, query, unsolved)
        chance, (low, high) = odds.win[game.sides[0]], odds.intervals[game.sides[0]]
        # The openings are a sample too, and the chances from them vary no more than results do.
        reach = doubt * (chance * (1 - chance)) ** 0.5
        yield FightEstimate(odds, (chance, max(low - reach, 0), min(high + reach, 1)))
        if number + 1 == len(stretch.games):
            return
        network = network or (network_for(game) if query.learners else None)
        size = int(np.clip(odds.fights or _MOST_FIGHTS, _FEWEST_FIGHTS, _MOST_FIGHTS))
        played, _ = RulesSampler(encounter, query, 1, network).play(range(size))
        if not (wears := Counter(_wear_of_victories(stretch, number, played))):
            yield FightEstimate(odds, (1, 0, 1))  # Nothing is known of the fights that follow.
            return
        doubt = Z_95 / wears.total() ** 0.5 if len(wears) > 1 else 0
        following = stretch.games[number + 1]
        states = {wear: stretch.opening(number + 1, wear).state for wear in wears}
        starts = [(position_at(following, states[one], ignore), wears[one]) for one in wears]
        worlds = Worlds.of(starts, whole=True)


def _wear_of_victories(stretch: Stretch, number: int, fights: Fights) -> Iterator[Wear]:
    game, following = stretch.games[number : number + 2]
    ledger, party = Ledger(game), range(len(stretch.journey.party))
    *_, falls, figures = ledger.columns(fights.costs[:, fights.endings == 0])
    # The ledger guesses who is out where a system does not say, but a journey goes by the system.
    falls *= type(game).is_out is not Game.is_out
    for outs, values in zip(falls.T, figures.T, strict=True):
        left: list[dict[str, int]] = [{} for _ in game.names]
        for (seat, name), value in zip(ledger.figures, np.nan_to_num(values), strict=True):
            left[seat][name] = int(value)
        ends = [(left[seat], bool(outs[seat])) for seat in party]
        yield stretch.journey.wear_from(game, ends, following)
