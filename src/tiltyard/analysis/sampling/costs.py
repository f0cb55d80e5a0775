"""From what some fights cost to what a fight is expected to."""

from dataclasses import replace
from typing import Any

import numpy as np

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.tally import margin, wilson_interval
from tiltyard.bots.learning.chances import Floats
from tiltyard.bots.learning.ledger import Ledger
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import begin
from tiltyard.rules import Rules
from tiltyard.solver.costs import CombatantCost, Costs
from tiltyard.solver.results import Odds

_DIGITS = 12


def with_costs(odds: Odds, query: Query, sums: Floats, fights: int | None) -> Odds:
    """Add costs to some odds, given the sums `by_ending` of so many fights, or else of all.

    Each ending counts as often as the odds say, so that the two never disagree.
    """
    game, ledger = query.game, Ledger(query.game)
    totals, weights = _with_unmet_wins(game, ledger, sums) if fights else sums
    chances = np.array([*odds.win.values(), odds.no_winner + odds.cut_off])[:, None] * (weights > 0)
    chances = np.where(chances.any(axis=0), chances, weights)
    with np.errstate(invalid="ignore"):
        means = (chances * totals / np.where(weights > 0, weights, 1)).sum(0) / chances.sum(0)
    counts, dealt, by_side, (anybody,), by_seat, left = (
        [None if np.isnan(one) else round(one, _DIGITS) for one in part.tolist()]
        for part in ledger.columns(means)
    )
    ends_with: list[dict[str, float]] = [{} for _ in game.names]
    for (seat, name), mean in zip(ledger.figures, left, strict=True):
        if mean is not None:
            ends_with[seat][name] = mean
    rolls, decisions, mattering = counts if odds.rounds is not None else [None] * len(counts)
    falls: list[Any] = [*by_side, *by_seat]
    thinks = query.choosing(query.sampled_policies if fights else query.policies)
    # Without fights of their own, the costs of each ending are exact, but its chance may not be.
    error = odds.error * (odds.method != "exact")
    costs = Costs(
        falls=dict(zip(game.sides, falls, strict=False)),
        anybody_falls=anybody or 0.0,
        combatants={
            name: CombatantCost(by_seat[n] or 0.0, ends_with[n], ledger.health and dealt[n])
            for n, name in enumerate(game.names)
        },
        rolls=rolls,
        decisions=decisions,
        decisions_that_matter=mattering if thinks else None,
        damage_figure=ledger.health.figure if ledger.health else "",
        resources=_resources(game, ledger),
        method="estimate" if fights else odds.method,
        fights=fights,
        error=max(_margin(one, fights) for one in falls) if fights else error,
    )
    return replace(odds, costs=costs)


def _with_unmet_wins(game: AnyGame, ledger: Ledger, sums: Floats) -> Floats:
    """With luck taken off, a side may have a chance though it won no fight.

    If the losers always fell in the fights that were played, they are taken to fall in that one.
    """
    _, _, by_side, _, by_seat, _ = ledger.columns(np.arange(sums.shape[-1]))
    winners, of_losers = np.arange(len(game.sides))[:, None], np.zeros(sums.shape[1:], bool)
    of_losers[:-1, by_side], of_losers[:-1, by_seat] = winners != winners.T, winners != game.side_of
    totals, weights = sums[:, of_losers]
    if not (weights.any() and np.array_equal(totals, weights)):
        return sums
    return np.where(of_losers & (sums[1] == 0), 1, sums)


def _resources(game: AnyGame, ledger: Ledger) -> tuple[str, ...]:
    """Leave out the figures that mean nothing once a fight is over, such as a place in a line."""
    declared = game.combatant_figures if isinstance(game, Rules) else {}
    first = begin(game, ignore).state
    stocks = (
        name
        for seat, name in ledger.figures
        if type(start := game.status(first, seat)[name]) is not bool and start
        if name not in declared or declared[name].is_resource
    )
    return tuple(dict.fromkeys([*(ledger.health or ())[:1], *stocks]))


def _margin(chance: float, fights: int) -> float:
    return margin(chance, wilson_interval(round(chance * fights), fights))
