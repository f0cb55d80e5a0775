"""The scores beside the actions in an estimate, which must agree with its odds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from math import ceil, prod
from operator import getitem
from random import Random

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
_FEWEST_FIGHTS, _MOST_SETS_OF_PLANS = 64, 32


def with_actions(sampled: Odds, fight: Fight, query: Query, network: Network | None) -> Odds:
    game, view, question = query.game, choosers_view(fight), query.position.question
    if sampled.actions or not view.seats or len(choices_in(question)) > _MOST_PLANNERS_SCORED:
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
    if not sampled.unknown:
        mix, score = _mix(query, bot, view.position, choice), sampled.score(game, game.sides[side])
        scores = _agreeing(scores, sum(scores[one] * p for one, p in mix.items()), score)
    return replace(sampled, chooser=game.names[seat], actions=ranked(scores))


def _others_plans(query: Query, bot: Bot, seat: int) -> Mapping[tuple[Action, ...], float]:
    """Weigh each set of the other planners' plans, or a sample of them if there are many."""
    others = [one for one in choices_in(query.position.question) if one.seat != seat]
    mixes = [_mix(query, bot, query.position, one) for one in others]
    if prod(map(len, mixes)) <= _MOST_SETS_OF_PLANS:
        return {plans: prod(map(getitem, mixes, plans)) for plans in product(*mixes)}
    rng = Random(0)
    return Counter(tuple(drawn(mix, rng) for mix in mixes) for _ in range(_MOST_SETS_OF_PLANS))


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
    """Scale the odds of all scores alike, so that the guess for a move is what was measured."""
    up, down = measured * (1 - guessed), (1 - measured) * guessed
    return {
        action: score * up / total if (total := score * up + (1 - score) * down) else score
        for action, score in scores.items()
    }
