"""Turning a policy into a move."""

from collections.abc import Callable
from random import Random

from tiltyard.bots.bot import Bot
from tiltyard.bots.playout import any_of
from tiltyard.bots.policies import plain_style
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice
from tiltyard.engine.view import Knowledge
from tiltyard.solver.policy import Policy
from tiltyard.solver.results import SolvedFight, drawn


class Bots:
    def __init__(
        self, bot: Callable[[], Bot], solved: Callable[[Position], SolvedFight | None]
    ) -> None:
        """`best` plays from the solution that `solved` gives, or else as `fast` does, by `bot`.

        A designer's rule of thumb plays better than a bot that has learned nothing yet.
        """
        self._bot, self._solved = bot, solved

    def choose(
        self,
        position: Position,
        choice: Choice,
        policy: Policy,
        rng: Random,
        known: Knowledge | None = None,
    ) -> Action:
        """Pick a move by a policy, from the position as the chooser sees it."""
        actions = policy.considers(position.local_state, choice)
        if len(actions) == 1:
            return actions[0]
        if policy.picks == "evenly":
            return any_of(actions, rng)
        if policy.picks == "best" and (solution := self._solved(position)):
            return drawn(solution.strategy(position, choice.seat, known), rng)
        bot = self._bot()
        if bot.is_untaught and (style := plain_style(bot.game)).picks == "evenly":
            return self.choose(position, choice, style, rng)
        return bot.choose(position, choice.seat, rng, known.plans if known else None)
