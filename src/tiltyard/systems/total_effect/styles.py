"""Ways to play that a game master could give a monster in a sentence."""

from tiltyard.engine import Action, Choice
from tiltyard.systems.total_effect.outlook import Outlook
from tiltyard.systems.total_effect.rules import Row, RowRules, Step, Use

STYLES = {
    "aggressive": "Steps to where its attack is strongest, or towards it.",
    "cautious": "Attacks from wherever it will be hurt least, or else keeps out of reach.",
}


class Styles:
    def __init__(self, game: RowRules, outlook: Outlook) -> None:
        self._game, self._outlook = game, outlook

    def aggressive(self, state: Row, choice: Choice) -> Action:
        def rank(step: Action) -> tuple[float, ...]:
            return self._damage(state, step), -self._gap(state, step)

        return self._attack(state, choice) if state.stepped else max(choice.actions, key=rank)

    def cautious(self, state: Row, choice: Choice) -> Action:
        def rank(step: Action) -> tuple[float, ...]:
            damage = self._damage(state, step)
            return damage > 0, -self._exposure(state, step), damage, -self._gap(state, step)

        return self._attack(state, choice) if state.stepped else max(choice.actions, key=rank)

    def _attack(self, state: Row, choice: Choice) -> Action:
        """The strongest move, on the weakest enemy."""
        uses = [action for action in choice.actions if isinstance(action, Use)]
        forecast = self._game.forecast
        return max(
            uses, key=lambda use: (forecast(state.turn, use.move).mean, -state.hp[use.target])
        )

    def _distances(self, state: Row, step: Action) -> dict[int, int]:
        assert isinstance(step, Step)
        enemies = self._game.enemies[state.turn]
        return {seat: abs(state.places[seat] - step.place) for seat in enemies if state.hp[seat]}

    def _damage(self, state: Row, step: Action) -> float:
        damage_at = self._outlook.damage_at[state.turn]
        return max(damage_at[distance] for distance in self._distances(state, step).values())

    def _exposure(self, state: Row, step: Action) -> float:
        """The damage to expect if every enemy steps and attacks as hard as they can."""
        by_seat = self._outlook.damage_after_step
        return sum(by_seat[seat][far] for seat, far in self._distances(state, step).items())

    def _gap(self, state: Row, step: Action) -> int:
        """How many places lie between a step and the nearest spot from which to attack."""
        damage_at, distances = self._outlook.damage_at[state.turn], self._distances(state, step)
        useful = [distance for distance, damage in enumerate(damage_at) if damage]
        return min((abs(far - near) for far in distances.values() for near in useful), default=0)
