"""The loop that plays one fight through the rules in Python."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from tiltyard.engine.events import RoundCounter
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Roll, choices_in
from tiltyard.engine.stepping import Watch, advance

CUT_OFF = -1
"""Stands for the ending of a fight that reached a limit of rounds or of work."""
ENDLESS = -2
"""Stands for the ending of a fight that its bots are seen to repeat for ever."""
_MOST_STEPS_IN_A_ROUND = 200
"""An average, which stops an endless fight in a system that counts no rounds."""


class Playout(NamedTuple):
    position: Position
    """Where the fight ended, or was cut off."""
    rounds: int
    effort: int = 0
    """A count of the bots' work, in which a choice that takes no thought is 1."""

    @property
    def end(self) -> Over | None:
        """How the fight ended, or None if it was cut off."""
        question = self.position.question
        return question if isinstance(question, Over) else None


def any_of(actions: Sequence[Action], rng: Random) -> Action:
    return actions[int(rng.random() * len(actions))]


def limits(game: AnyGame, rounds: int) -> tuple[int, int]:
    """The last round and the most steps of a fight that is played on after so many rounds."""
    limit = game.round_limit()
    return limit + max(rounds - 1, 0), limit * _MOST_STEPS_IN_A_ROUND


def play_out(
    game: AnyGame,
    position: Position,
    dice: Mapping[int | None, Random],
    choose: Callable[[Position, Choice], Action],
    rounds: int = 0,
    watch: Watch | None = None,
) -> Playout:
    """Play to the end or to the round limit. `dice` go by seat, and `rounds` have begun."""
    (last_round, most_steps), counter = limits(game, rounds), RoundCounter()
    for _ in range(most_steps):
        question = position.question
        answer: Hashable
        if isinstance(question, Over) or rounds + counter.rounds > last_round:
            break
        if type(question) is Roll:
            answer = question.dice.sample(dice[question.seat])
        elif type(question) is Choice:
            answer = choose(position, question)
        else:
            answer = tuple([choose(position, choice) for choice in choices_in(question)])
        if watch:
            watch(position, answer)
        position = advance(game, position, answer, counter.tell)
    return Playout(position, rounds + counter.rounds)
