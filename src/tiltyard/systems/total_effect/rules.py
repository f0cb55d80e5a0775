"""The rules of Total//Effect: step, then use a move on an enemy in range."""

from tiltyard.rules import Rules, action, in_order
from tiltyard.systems.total_effect.blows import dealt
from tiltyard.systems.total_effect.dice import Blow, dice_for
from tiltyard.systems.total_effect.setup import (
    Adventurer,
    Maneuver,
    TotalEffectRules,
    TotalEffectSetup,
)


class RowFight(Rules[Adventurer]):
    setup_model = TotalEffectSetup
    rules: TotalEffectRules

    def __init__(self, setup: TotalEffectSetup) -> None:
        super().__init__(setup)
        self.order = in_order(self.combatants, self.rules.turn_order)

    def turn_order(self) -> tuple[Adventurer, ...]:
        return self.order

    def turn(self, me: Adventurer) -> None:
        self.act(me, ("stay", "step"))
        self.go_to(self.attack, me)

    # Space.

    @action(on_turn=False)
    def stay(self, me: Adventurer) -> None:
        """Keep your place."""

    @action(verb="step", on_turn=False, place=lambda self, me: self.steps_from(me.place))
    def walk(self, me: Adventurer, place: int) -> None:
        self.say(f"{me} steps from place {me.place} to place {place}.", minor=True)
        me.place = place

    def steps_from(self, place: int) -> list[int]:
        row = range(1, self.rules.places + 1)
        return [to for to in row if 0 < abs(to - place) <= self.rules.stride]

    def reaching(self, me: Adventurer, distance: int) -> list[Maneuver]:
        band = self.rules.band(distance)
        return [move for move in me.moves if band in move.ranges]

    # The attack. The thresholds belong to the move.

    def attack(self, me: Adventurer) -> None:
        options = self.legal(me)
        if not options:
            self.say(f"{me} makes no attack: no move has an enemy in range.", minor=True)
        else:
            # A question with one answer would only cost the solver a state.
            self.perform(me, self.choose(me, options) if len(options) > 1 else options[0])

    @action(move=lambda self, me, foe: self.reaching(me, abs(foe.place - me.place)))
    def use(self, me: Adventurer, foe: Adventurer, move: Maneuver) -> None:
        self.go_to(self.strike, me, foe, me.moves.index(move))

    @action(when=lambda self, me: not self.rules.must_attack and self.legal(me, ("use",)))
    def hold(self, me: Adventurer) -> None:
        """make no attack"""

    def strike(self, me: Adventurer, foe: Adventurer, number: int) -> None:
        move = me.moves[number]
        if foe.out or move not in self.reaching(me, abs(foe.place - me.place)):
            self.go_to(self.attack, me)  # A game master has stepped in.
        blow = self.blow(move)
        (damage,) = self.roll(me, dice_for(blow), f"for {move.name}")
        self.say(dealt(me, move.name, foe, blow))
        foe.hp -= damage
        if foe.out:
            self.say(f"{foe} is out, with no HP left.")

    def blow(self, move: Maneuver) -> Blow:
        return self.rules.blow(self.rules, move.thresholds)

    # Around the rules.

    def forget(self) -> None:
        for one in self.combatants:
            if one.out:
                one.place = 1

    def join(self, me: Adventurer) -> None:
        if type(self).turn_order is RowFight.turn_order:
            self.waiting = self.order[self.order.index(self.acting) + 1 :]
        else:
            super().join(me)
