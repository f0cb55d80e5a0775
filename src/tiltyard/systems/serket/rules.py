"""The rules of The Serket Hack: two lines a side, and one roll against each target's Defense."""

from functools import lru_cache
from typing import NamedTuple

from tiltyard.engine import Choice, Game, Prompt, Roll, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.serket.events import ChangedLine, Fell, LostResolve, MovedUp, Waited
from tiltyard.systems.serket.setup import CHANGE_LINE, WAIT, Attack, SerketSetup
from tiltyard.systems.total_effect.effect import (
    Forecast,
    Reading,
    Resolution,
    effect_dice,
    forecast,
)
from tiltyard.systems.total_effect.events import Struck
from tiltyard.systems.total_effect.turns import NOBODY, TurnOrder

Seats = tuple[int, ...]
_REMEMBERED = 8192


class Battle(NamedTuple):
    hp: tuple[int, ...]
    resolve: tuple[int, ...]
    """0 for those who are out."""
    backline: Seats
    """Of every side, in listed order, with those who fell there."""
    turn: int
    attack: int = 0
    struck: Seats = ()
    """By the attack that is about to be rolled."""


class Declare(NamedTuple):
    """An attack, and everyone whom it would strike."""

    text: str
    attack: int
    target: int
    struck: Seats

    def __str__(self) -> str:
        return self.text


class BattleRules(Game[SerketSetup, Battle]):
    def __init__(self, setup: SerketSetup) -> None:
        super().__init__(setup)
        self.rules, self.cast = setup.rules, setup.combatants
        self.order = TurnOrder(self.side_of, self.rules.turn_order)
        self.members = tuple(
            tuple(seat for seat, its in enumerate(self.side_of) if its == side)
            for side in range(len(self.sides))
        )
        kinds = [(one.side, one.defense, one.attacks, one.resolution) for one in self.cast]
        self.alike = tuple(map(kinds.index, kinds))
        """For each seat, the first of its side that attacks and defends as it does."""
        # None of these depends on anybody's HP, so most states share theirs with many others.
        self._choice = lru_cache(_REMEMBERED)(self._make_choice)
        self._roll = lru_cache(_REMEMBERED)(self._make_roll)
        self.forecast = lru_cache(_REMEMBERED)(self._make_forecast)

    def start(self, tell: Tell) -> Battle:
        resolve = tuple(one.resolve for one in self.cast)
        backline = tuple(seat for seat, one in enumerate(self.cast) if one.line == "back")
        backline = self.collapse(resolve, backline, tell)
        hp = tuple(one.hp for one in self.cast)
        return Battle(hp, resolve, backline, self.order.first(resolve, tell))

    def prompt(self, state: Battle) -> Prompt:
        _, resolve, backline, turn, attack, struck = state
        if struck:
            return self._roll(turn, attack, struck)
        if turn == NOBODY:
            return self.order.victory(resolve, self.sides)
        return self._choice(turn, resolve, backline)

    def step(self, state: Battle, answer: Declare | Reading | str, tell: Tell) -> Battle:
        if isinstance(answer, Reading):
            return self._strike(state, answer, tell)
        hp, resolve, backline, turn, _, _ = state
        if isinstance(answer, Declare):
            return Battle(hp, resolve, backline, turn, answer.attack, answer.struck)
        if answer == CHANGE_LINE:
            tell(ChangedLine(turn, "front" if turn in backline else "back"))
            backline = tuple(sorted({turn}.symmetric_difference(backline)))
        else:
            tell(Waited(turn, bool(self.cast[turn].attacks)))
        return Battle(hp, resolve, backline, self.order.after(turn, resolve, tell))

    def canonical(self, state: Battle) -> Battle:
        """Once the row has closed up, it makes no difference in which line somebody fell."""
        hp, resolve, backline, turn, attack, struck = state
        for seat in backline:
            if not resolve[seat] and self.rules.row_closes:
                standing = tuple(filter(resolve.__getitem__, backline))
                return Battle(hp, resolve, standing, turn, attack, struck)
        return state

    # The battlefield.

    def frontline(self, side: int, resolve: tuple[int, ...], backline: Seats) -> Seats:
        return tuple(s for s in self.members[side] if resolve[s] and s not in backline)

    def row(self, side: int, resolve: tuple[int, ...], backline: Seats) -> Seats:
        """The frontline, with the fallen in their places if it does not close up."""
        if self.rules.row_closes:
            return self.frontline(side, resolve, backline)
        return tuple(seat for seat in self.members[side] if seat not in backline)

    def splashed(self, target: int, resolve: tuple[int, ...], backline: Seats) -> Seats:
        """A target and those adjacent to it."""
        if target in backline:
            return (target,)
        row = self.row(self.side_of[target], resolve, backline)
        at, reach = row.index(target), self.rules.splash_reach
        return tuple(seat for seat in row[max(0, at - reach) : at + reach + 1] if resolve[seat])

    def collapse(self, resolve: tuple[int, ...], backline: Seats, tell: Tell) -> Seats:
        """The backline that is left once every empty frontline has been filled."""
        for side, name in enumerate(self.sides):
            moving = tuple(s for s in backline if resolve[s] and self.side_of[s] == side)
            if moving and not self.frontline(side, resolve, backline):
                if self.rules.collapse == "both-sides":
                    moving = tuple(seat for seat in backline if resolve[seat])
                tell(MovedUp(moving, name))
                backline = tuple(seat for seat in backline if seat not in moving)
        return backline

    # A turn is one action.

    def can_use(self, seat: int, attack: Attack, backline: Seats) -> bool:
        return attack.range == "ranged" or seat not in backline or self.rules.melee_from_backline

    def _make_choice(self, seat: int, resolve: tuple[int, ...], backline: Seats) -> Choice:
        side = self.side_of[seat]
        enemies = tuple(s for s, its in enumerate(self.side_of) if its != side and resolve[s])
        actions: list[Declare | str] = []
        for index, attack in enumerate(self.cast[seat].attacks):
            if not self.can_use(seat, attack, backline):
                continue
            if attack.area == "all":
                actions.append(Declare(attack.name, index, NOBODY, enemies))
                continue
            for target in enemies:
                if attack.reaches_backline or target not in backline:
                    splash = attack.area == "splash"
                    struck = self.splashed(target, resolve, backline) if splash else (target,)
                    text = f"{attack.name} {self.names[target]}"
                    actions.append(Declare(text, index, target, struck))
        if self.rules.change_line and self.frontline(side, resolve, backline) != (seat,):
            actions.append(CHANGE_LINE)
        return Choice(seat, tuple(actions) or (WAIT,))

    # The roll. The thresholds are the target's Defense.

    def resolution(self, seat: int) -> Resolution:
        return self.cast[seat].resolution or self.rules

    def defense(self, seat: int) -> tuple[int, int]:
        return self.rules.in_force(self.cast[seat].defense)

    def _make_forecast(self, seat: int, attack: int, target: int) -> Forecast:
        bonus = self.cast[seat].attacks[attack].bonus
        return forecast(self.resolution(seat), self.defense(target), bonus)

    def _make_roll(self, seat: int, index: int, struck: Seats) -> Roll:
        attack = self.cast[seat].attacks[index]
        struck = struck if self.rules.one_roll else struck[:1]
        dice = effect_dice(self.resolution(seat), tuple(map(self.defense, struck)), attack.bonus)
        whom = self.names[struck[0]] if len(struck) == 1 else f"{len(struck)} enemies"
        return Roll(seat, dice, f"for {attack.name} against {whom}")

    def _strike(self, state: Battle, reading: Reading, tell: Tell) -> Battle:
        before, resolve, backline, turn, attack, struck = state
        hp, name, fell = list(before), self.cast[turn].attacks[attack].name, False
        for target, effect in zip(struck, reading.effects, strict=False):
            left = hp[target] = hp[target] - effect.damage
            tell(Struck(turn, name, target, effect, left if left > 0 else 0))
            if left <= 0:
                hp[target], kept = self._lose_resolve(target, -left, resolve[target], tell)
                resolve = put(resolve, target, kept)
                fell = fell or not kept
        if fell:
            if len(self.order.sides_standing(resolve)) == 1:
                return Battle(tuple(hp), resolve, backline, NOBODY)
            backline = self.collapse(resolve, backline, tell)
        if unrolled := struck[len(reading.effects) :]:
            return Battle(tuple(hp), resolve, backline, turn, attack, unrolled)
        return Battle(tuple(hp), resolve, backline, self.order.after(turn, resolve, tell))

    # Health and Resolve.

    def _lose_resolve(self, seat: int, beyond: int, resolve: int, tell: Tell) -> tuple[int, int]:
        """The HP and Resolve of a combatant whose Health has run out."""
        full = self.cast[seat].hp
        refills_lost, damage = divmod(beyond if self.rules.damage_carries else 0, full)
        resolve -= 1 + refills_lost
        if resolve <= 0:
            tell(Fell(seat))
            return 0, 0
        tell(LostResolve(seat, 1 + refills_lost, resolve, full - damage))
        return full - damage, resolve
