"""Guessing a score by random play, for systems that have no `evaluate`."""

from collections.abc import Hashable
from random import Random

from tiltyard.analysis.results import final_score
from tiltyard.analysis.search.budget import Meter
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import advance, position_at
from tiltyard.engine.prompts import Choice, Over, Roll

_MOST_STEPS = 400


def random_score(game: AnyGame, state: Hashable, side: int, rng: Random, meter: Meter) -> float:
    """A side's score at the end of one random fight from `state`."""
    position = position_at(game, state, ignore)
    for _ in range(_MOST_STEPS):
        question = position.question
        answer: Hashable
        if isinstance(question, Over):
            return final_score(game, question, side)
        if isinstance(question, Roll):
            answer = question.dice.sample(rng)
        elif isinstance(question, Choice):
            answer = rng.choice(question.actions)
        else:
            answer = tuple(rng.choice(choice.actions) for choice in question.choices)
        meter.spend(0.5)
        position = advance(game, position, answer, ignore)
    return game.no_winner_worth(side)
