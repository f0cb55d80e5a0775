"""The rules of Total//Effect: step, then use a move on an enemy in range."""

from functools import lru_cache
from typing import NamedTuple

from tiltyard.engine import Choice, Game, Prompt, Roll, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.total_effect.effect import Forecast, Reading, effect_dice, forecast
from tiltyard.systems.total_effect.events import Fell, OutOfRange, Stepped, Struck
from tiltyard.systems.total_effect.setup import HOLD, TotalEffectSetup
from tiltyard.systems.total_effect.turns import NOBODY, TurnOrder


class Row(NamedTuple):
    hp: tuple[int, ...]
    places: tuple[int, ...]
    turn: int
    stepped: bool = False
    move: int = 0
    target: int = NOBODY
    """Of the move that is about to be rolled."""


class Step(NamedTuple):
    text: str
    place: int

    def __str__(self) -> str:
        return self.text


class Use(NamedTuple):
    text: str
    move: int
    target: int

    def __str__(self) -> str:
        return self.text


class RowRules(Game[TotalEffectSetup, Row]):
    def __init__(self, setup: TotalEffectSetup) -> None:
        super().__init__(setup)
        self.rules, self.cast = setup.rules, setup.combatants
        self.order = TurnOrder(self.side_of, self.rules.turn_order)
        self._steps = lru_cache(maxsize=None)(self._find_steps)
        self._uses = lru_cache(maxsize=None)(self._find_uses)
        self._roll = lru_cache(maxsize=None)(self._make_roll)
        self.forecast = lru_cache(maxsize=None)(self._make_forecast)
        self.enemies = [
            tuple(seat for seat, other in enumerate(self.side_of) if other != side)
            for side in self.side_of
        ]

    def start(self, tell: Tell) -> Row:
        hp = tuple(one.hp for one in self.cast)
        return Row(hp, tuple(one.place for one in self.cast), self.order.first(hp, tell))

    def prompt(self, state: Row) -> Prompt:
        hp, places, turn, stepped, move, target = state
        if turn == NOBODY:
            return self.order.victory(hp, self.sides)
        if not stepped:
            return self._steps(turn, places[turn])
        if target != NOBODY:
            return self._roll(turn, move)
        uses = self.uses_from(state, turn, places[turn])
        return Choice(turn, uses if self.rules.must_attack else (*uses, HOLD))

    def step(self, state: Row, answer: Step | Use | Reading | str, tell: Tell) -> Row:
        if isinstance(answer, Reading):
            return self._strike(state, answer, tell)
        if isinstance(answer, Step):
            return self._walk(state, answer.place, tell)
        hp, places, turn = state[:3]
        if isinstance(answer, Use):
            return Row(hp, places, turn, True, answer.move, answer.target)
        return Row(hp, places, self.order.after(turn, hp, tell))

    def canonical(self, state: Row) -> Row:
        """Where the fallen lie makes no difference."""
        if all(state.hp):
            return state
        places = tuple(
            [place if up else 1 for place, up in zip(state.places, state.hp, strict=True)]
        )
        return Row(state.hp, places, *state[2:])

    # Space.

    def _find_steps(self, seat: int, place: int) -> Choice:
        row = range(1, self.rules.places + 1)
        steps = [Step(f"step {to}", to) for to in row if 0 < abs(to - place) <= self.rules.stride]
        return Choice(seat, (Step("stay", place), *steps))

    def _walk(self, state: Row, place: int, tell: Tell) -> Row:
        hp, places, turn = state[:3]
        if place != places[turn]:
            tell(Stepped(turn, places[turn], place))
            places = put(places, turn, place)
        uses = self.uses_from(state, turn, place)
        if len(uses) == 1 and self.rules.must_attack:
            # Nothing is left to choose, so the solver and the search are spared a state.
            return Row(hp, places, turn, True, uses[0].move, uses[0].target)
        if uses:
            return Row(hp, places, turn, True)
        tell(OutOfRange(turn))
        return Row(hp, places, self.order.after(turn, hp, tell))

    def uses_from(self, state: Row, seat: int, place: int) -> tuple[Use, ...]:
        """Every move that a combatant could use from a place, on every enemy that it reaches."""
        uses: tuple[Use, ...] = ()
        for enemy in self.enemies[seat]:
            if state.hp[enemy]:
                uses += self._uses(seat, enemy, abs(state.places[enemy] - place))
        return uses

    def reaching(self, seat: int, distance: int) -> list[int]:
        """Which of a combatant's moves reach exactly so many places."""
        band = self.rules.band(distance)
        return [index for index, move in enumerate(self.cast[seat].moves) if band in move.ranges]

    def _find_uses(self, seat: int, enemy: int, distance: int) -> tuple[Use, ...]:
        moves = self.cast[seat].moves
        return tuple(
            Use(f"{moves[move].name} {self.names[enemy]}", move, enemy)
            for move in self.reaching(seat, distance)
        )

    # The roll. The thresholds belong to the move.

    def thresholds(self, seat: int, move: int) -> tuple[int, int]:
        return self.rules.in_force(self.cast[seat].moves[move].thresholds)

    def _make_forecast(self, seat: int, move: int) -> Forecast:
        return forecast(self.rules, self.thresholds(seat, move), 0)

    def _make_roll(self, seat: int, move: int) -> Roll:
        dice = effect_dice(self.rules, (self.thresholds(seat, move),), 0)
        return Roll(seat, dice, f"for {self.cast[seat].moves[move].name}")

    def _strike(self, state: Row, reading: Reading, tell: Tell) -> Row:
        hp, places, turn, _, move, target = state
        left = max(0, hp[target] - reading.damage[0])
        hp = put(hp, target, left)
        tell(Struck(turn, self.cast[turn].moves[move].name, target, reading.effects[0], left))
        if not left:
            tell(Fell(target))
            if len(self.order.sides_standing(hp)) == 1:
                return Row(hp, places, NOBODY)
        return Row(hp, places, self.order.after(turn, hp, tell))
