"""Ways to play that a game master could give a monster in a sentence."""

from functools import partial

from tiltyard.engine import Action, Choice, Style
from tiltyard.systems.serket.outlook import Outlook
from tiltyard.systems.serket.rules import Battle, BattleRules, Declare
from tiltyard.systems.serket.setup import CHANGE_LINE

STYLES = {
    "aggressive": "Makes the attack that deals the most damage in all.",
    "cautious": "Attacks whoever is most dangerous, and falls back when hurt if the rules allow.",
    "focus-fire": "Attacks the enemy in reach who has the least Health left.",
}


class Styles:
    def __init__(self, game: BattleRules, outlook: Outlook) -> None:
        self._game, self._outlook = game, outlook

    def named(self, name: str) -> Style:
        return {
            "aggressive": self.aggressive,
            "cautious": self.cautious,
            "focus-fire": self.focus_fire,
        }[name]

    def aggressive(self, state: Battle, choice: Choice) -> Action:
        return max(choice.actions, key=partial(self._damage, state))

    def cautious(self, state: Battle, choice: Choice) -> Action:
        if CHANGE_LINE in choice.actions and self._should_fall_back(state):
            return CHANGE_LINE
        share = self._outlook.formation(state.resolve, state.backline).share

        def danger(action: Action) -> tuple[float, float]:
            greatest = max(map(share.__getitem__, _struck(action)), default=0)
            return greatest, self._damage(state, action)

        return max(choice.actions, key=danger)

    def focus_fire(self, state: Battle, choice: Choice) -> Action:
        reached = {seat for action in choice.actions for seat in _struck(action)}
        if not reached:
            return choice.actions[0]
        weakest = min(sorted(reached), key=partial(self._health, state))

        def harm(action: Action) -> tuple[float, float]:
            if not isinstance(action, Declare) or weakest not in action.struck:
                return -1, -1
            mean = self._game.forecast(state.turn, action.attack, weakest).mean
            return mean, self._damage(state, action)

        return max(choice.actions, key=harm)

    def promise(self, state: Battle, action: Action) -> float:
        """Roughly how much of the enemy's threat an action removes."""
        if not isinstance(action, Declare):
            return float("inf")  # It cannot be judged by damage, so it is always searched.
        game, share = self._game, self._outlook.formation(state.resolve, state.backline).share
        removed = 0.0
        for seat in action.struck:
            mean = game.forecast(state.turn, action.attack, seat).mean
            removed += share[seat] * mean / (mean + self._health(state, seat))
        return removed

    def _should_fall_back(self, state: Battle) -> bool:
        """Only those who can still fight from there, or they would walk to and fro for ever."""
        seat, one = state.turn, self._game.cast[state.turn]
        armed = any(self._game.can_use(seat, attack, (seat,)) for attack in one.attacks)
        return armed and seat not in state.backline and 2 * state.hp[seat] <= one.hp

    def _damage(self, state: Battle, action: Action) -> float:
        """To expect in all, leaving out what would be lost beyond 0 HP."""
        if not isinstance(action, Declare):
            return -1
        game = self._game
        return sum(
            game.forecast(state.turn, action.attack, seat).mean_up_to(
                self._health(state, seat) if game.rules.damage_carries else state.hp[seat]
            )
            for seat in action.struck
        )

    def _health(self, state: Battle, seat: int) -> int:
        return state.hp[seat] + (state.resolve[seat] - 1) * self._game.cast[seat].hp


def _struck(action: Action) -> tuple[int, ...]:
    return action.struck if isinstance(action, Declare) else ()
