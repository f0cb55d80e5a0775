"""The positions that fit all that some seats have seen, found by following the fight again.

A blow that landed may prove a hidden stance, which the figures as they stand do not show.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod

from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Roll, choices_in
from tiltyard.engine.stepping import begin, may_hide_at, seen_from
from tiltyard.engine.view import Past, View
from tiltyard.fight.hidden import count_answers
from tiltyard.fight.recall import Throw, Witness
from tiltyard.fight.state import past_forced_choices
from tiltyard.fight.worlds import Worlds, worlds_behind
from tiltyard.solver.policy import Policy

_MOST_ANSWERS = 20_000
_SLIP = 1e-12
"""The weight of a move that its policy never makes. It counts only where nothing else fits."""


def known_worlds(
    game: AnyGame, view: View, most: int, named: Sequence[Policy | None] = (), hurried: bool = False
) -> Worlds:
    """Go by a view's past if that can be followed, and otherwise by how the fight looks now."""
    seats, policies = view.knowledge.seats, tuple(named) or (None,) * len(game.sides)
    follows = view.past is not None and may_hide_at(game, view.position)
    follows = follows and not game.possible_states(view.state, seats)
    if follows and (worlds := _worlds_after(game, seats, view.past, policies)):
        return worlds
    return worlds_behind(game, view.position, seats, most, hurried)._replace(is_forgetful=True)


@lru_cache(32)
def _worlds_after(
    game: AnyGame,
    seats: frozenset[int],
    past: Past,
    policies: tuple[Policy | None, ...],
) -> Worlds | None:
    """Weigh every position that `past` leaves open. Give None if there are too many to follow.

    A side that plays a style is taken to have kept to it. Nothing is read into other choices.
    """
    opening, witness, answers = begin(game, ignore), Witness(game), 0
    if seen_from(game, opening, seats).state != opening.state:
        return None  # No dice say what else the encounter's own secret could have been.
    weights = {past_forced_choices(game, opening, ignore): 1.0}
    for sighting, throw in past.steps:
        going = {one: one.question for one in weights if not isinstance(one.question, Over)}
        answers += len(going) if throw else sum(map(count_answers, going.values()))
        if answers > _MOST_ANSWERS or (
            not throw and any(map(witness.tells_of_unseen_faces, going))
        ):
            return None
        following = defaultdict[Position, float](float)
        for position in going:
            for answer, chance in _weighed(game, position, seats, policies, throw):
                if step := witness.step_seen_as(position, answer, seats, sighting, throw):
                    following[step.after] += weights[position] * chance
        if not following:
            return None
        heaviest = max(following.values())
        weights = {one: weight / heaviest for one, weight in following.items()}
    weights = {one: weight for one, weight in weights.items() if witness.fits(one, seats, past)}
    least = 1000 * _SLIP * max(weights.values(), default=0)
    likely = [(one, weight) for one, weight in weights.items() if weight > least]
    return Worlds.of(likely, whole=True) if likely else None


def _weighed(
    game: AnyGame,
    position: Position,
    seats: frozenset[int],
    policies: Sequence[Policy | None],
    throw: Throw | None,
) -> Iterator[tuple[Hashable, float]]:
    question = position.question
    if throw:
        # The faces are as likely in one world as in another, but what they mean may be a secret.
        yield from [(question.dice.read(throw.faces), 1.0)] if throw.answers(question) else []
        return
    if isinstance(question, Roll):
        yield from question.dice.chances
        return

    def shares(choice: Choice) -> Iterator[tuple[Action, float]]:
        policy, likely = policies[game.side_of[choice.seat]], choice.actions
        if policy and policy.style and choice.seat not in seats:
            likely = policy.considers(seen_from(game, position, [choice.seat]).local_state, choice)
        return ((one, 1 / len(likely) if one in likely else _SLIP) for one in choice.actions)

    for picks in product(*map(shares, choices_in(question))):
        actions, chances = zip(*picks, strict=True)
        yield actions[0] if isinstance(question, Choice) else actions, prod(chances)
