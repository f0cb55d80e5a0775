"""The scores beside the actions in an estimate, which must agree with its odds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from math import ceil, prod
from random import Random

import numpy as np

from tiltyard.analysis.query import Query, choosers_view
from tiltyard.analysis.sampling.playouts import RulesSampler
from tiltyard.bots.bot import Bot, choice_of
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.network import Network
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, choices_in
from tiltyard.engine.stepping import advance
from tiltyard.fight.fight import Fight
from tiltyard.fight.worlds import Worlds
from tiltyard.solver.policy import BEST, fast_as_best
from tiltyard.solver.results import Odds, drawn, final_score, ranked

_MOST_PLANNERS_SCORED = 50
"""To score one seat's plans among more would take longer than all the sampling."""
_MOST_STRETCH, _SLACK = 3, 0.02
"""Guesses that would have to be stretched any further to fit what was measured are not shown."""
_FEWEST_FIGHTS, _MOST_SETS_OF_PLANS = 64, 32


def with_actions(sampled: Odds, fight: Fight, query: Query, network: Network | None) -> Odds:
    game, view, question = query.game, choosers_view(fight), query.position.question
    # Where the bots' play proves nothing of the fight, it proves nothing of an action.
    if sampled.actions or sampled.unknown or not view.seats:
        return sampled
    if len(choices_in(question)) > _MOST_PLANNERS_SCORED:
        return sampled
    seat = min(view.seats)
    side, choice = game.side_of[seat], choice_of(game, view.position, seat)
    expected = fast_as_best(query.sampled_policies)
    if isinstance(question, Choice):
        expected[side] = BEST  # A style's choice would offer only its own action.
    bot = Bot(game, network, expecting=expected)
    each = (sampled.fights or 0) // len(choice.actions)
    # The bot has not seen what follows the moves that a style never makes, so those are played out.
    is_known = query.worlds.certain or (query.worlds.whole and isinstance(question, Choice))
    if is_known and side not in query.learners and each >= _FEWEST_FIGHTS:
        others = _others_plans(query, bot, seat)
        scores = {
            one: _played_out(fight, query, network, side, _after(query, seat, one, others), each)
            for one in choice.actions
        }
    elif not (network or query.worlds.certain):
        return sampled  # An untaught bot's guesses would pass for measurements.
    else:
        scores = bot.scores(view.position, seat)
    mix, score = _mix(query, bot, view.position, choice), sampled.score(game, game.sides[side])
    guessed = sum(scores[one] * chance for one, chance in mix.items())
    if max(score - _MOST_STRETCH * guessed, 1 - score - _MOST_STRETCH * (1 - guessed)) > _SLACK:
        return sampled
    scores = _agreeing(scores, guessed, score)
    return replace(sampled, chooser=game.names[seat], actions=ranked(scores))


def _others_plans(query: Query, bot: Bot, seat: int) -> Mapping[tuple[Action, ...], float]:
    """Weigh each set of the other planners' plans, or a sample of them if there are many."""
    others = [one for one in choices_in(query.position.question) if one.seat != seat]
    game, position, seats = query.game, query.position, [one.seat for one in others]
    mixes = [_mix(query, bot, position, one) for one in others]

    def following(plans: tuple[Action, ...]) -> Mapping[Action, float]:
        """The next planner's mix. A bot fits in with its friends."""
        if game.side_of[seats[at := len(plans)]] not in query.learners:
            return mixes[at]
        return bot.strategy(position, seats[at], dict(zip(seats, plans, strict=False)))

    rng, is_listed = Random(0), prod(map(len, mixes)) <= _MOST_SETS_OF_PLANS
    sets: list[tuple[tuple[Action, ...], float]]
    sets = [((), 1.0)] * (1 if is_listed else _MOST_SETS_OF_PLANS)
    for _ in others:
        sets = [
            ((*plans, plan), weight * chance)
            for plans, weight in sets
            for mix in [following(plans)]
            for plan, chance in (mix.items() if is_listed else [(drawn(mix, rng), 1)])
        ]
    return dict(sets) if is_listed else Counter(plans for plans, _ in sets)


def _mix(query: Query, bot: Bot, position: Position, choice: Choice) -> Mapping[Action, float]:
    side = query.game.side_of[choice.seat]
    if side in query.learners:
        return bot.strategy(position, choice.seat)
    considered = query.sampled_policies[side].considers(position.local_state, choice)
    return dict.fromkeys(considered, 1 / len(considered))


def _after(
    query: Query, seat: int, action: Action, others: Mapping[tuple[Action, ...], float]
) -> Worlds:
    game, position = query.game, query.position
    if isinstance(position.question, Choice):
        moved = (advance(game, one, action, ignore) for one in query.worlds.positions)
        return query.worlds._replace(positions=tuple(moved))
    at = [one.seat for one in choices_in(position.question)].index(seat)
    afters = (advance(game, position, (*one[:at], action, *one[at:]), ignore) for one in others)
    return Worlds.of(list(zip(afters, others.values(), strict=True)), whole=True)


def _played_out(
    fight: Fight, query: Query, network: Network | None, side: int, after: Worlds, fights: int
) -> float:
    game, score, going = query.game, 0.0, []
    for position, chance in zip(after.positions, after.chances, strict=True):
        if isinstance(position.question, Over):
            score += chance * final_score(game, position.question, side)
        else:
            going.append((position, chance))
    # Machine code plays from one position at a time, which pays only if there are few.
    for group in [[one] for one in going] if len(going) <= _MOST_SETS_OF_PLANS else [going]:
        chance = sum(chance for _, chance in group)
        there = replace(query, worlds=Worlds.of(group, whole=True), known=None)
        sampler = RulesSampler(fight.encounter, there, 0, network, costs=False)
        played, _ = sampler.play(range(ceil(chance * fights)))
        score += chance * scores_in(game, played, side).mean()
    return float(min(max(score, 0), 1))


def _agreeing(
    scores: Mapping[object, float], guessed: float, measured: float
) -> dict[object, float]:
    """Move the guess for a move to what was measured. The others are stretched to fit round it."""
    known = (0, guessed, 1), (0, measured, 1)
    return {
        action: measured if score == guessed else float(np.interp(score, *known))
        for action, score in scores.items()
    }
