"""The scores beside the actions in an estimate, which must agree with its odds."""

from collections.abc import Mapping
from dataclasses import replace

from tiltyard.analysis.query import Query, choosers_view
from tiltyard.analysis.sampling.playouts import RulesSampler
from tiltyard.bots.bot import Bot, choice_of
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.network import Network
from tiltyard.bots.worlds import Worlds
from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Action, Choice, Over, choices_in
from tiltyard.engine.stepping import advance
from tiltyard.fight.fight import Fight
from tiltyard.solver.results import Odds, final_score, ranked

_MOST_PLANNERS_SCORED = 50
"""To score one seat's plans among more would take longer than all the sampling."""
_FEWEST_FIGHTS = 64


def with_actions(sampled: Odds, fight: Fight, query: Query, network: Network | None) -> Odds:
    game, view, question = query.game, choosers_view(fight), query.position.question
    if sampled.actions or not view.seats or len(choices_in(question)) > _MOST_PLANNERS_SCORED:
        return sampled
    bot, seat = Bot(game, network), min(view.seats)
    side, choice = game.side_of[seat], choice_of(game, view.position, seat)
    each = (sampled.fights or 0) // len(choice.actions)
    # The bot has not seen what follows the moves that a style never makes, so those are played out.
    is_plain = isinstance(question, Choice) and query.worlds.certain
    if is_plain and side not in query.learners and each >= _FEWEST_FIGHTS:
        scores = {
            one: _played_out(fight, query, network, one, side, each) for one in choice.actions
        }
    else:
        scores = bot.scores(view.position, seat)
    if not sampled.unknown:
        undecided = sampled.no_winner + sampled.cut_off
        score = sampled.win[game.sides[side]] + game.no_winner_worth(side) * undecided
        considered = query.sampled_policies[side].considers(view.position.local_state, choice)
        mix: Mapping[Action, float] = dict.fromkeys(considered, 1 / len(considered))
        if side in query.learners:
            mix = bot.strategy(view.position, seat)
        scores = _agreeing(scores, sum(scores[one] * p for one, p in mix.items()), score)
    return replace(sampled, chooser=game.names[seat], actions=ranked(scores))


def _played_out(
    fight: Fight, query: Query, network: Network | None, action: Action, side: int, fights: int
) -> float:
    after = advance(query.game, query.position, action, ignore)
    if isinstance(after.question, Over):
        return final_score(query.game, after.question, side)
    query = replace(query, worlds=Worlds.only(after), known=None)
    played, _ = RulesSampler(fight.encounter, query, 0, network, costs=False).play(range(fights))
    return float(scores_in(query.game, played, side).mean().clip(0, 1))


def _agreeing(
    scores: Mapping[object, float], guessed: float, measured: float
) -> dict[object, float]:
    """Scale the odds of all scores alike, so that the guess for a move is what was measured."""
    up, down = measured * (1 - guessed), (1 - measured) * guessed
    return {
        action: score * up / total if (total := score * up + (1 - score) * down) else score
        for action, score in scores.items()
    }
