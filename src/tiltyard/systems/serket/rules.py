"""The rules of The Serket Hack: two lines a side, and one roll against each target's Defense."""

from collections.abc import Sequence

from tiltyard.engine import listing, side_label
from tiltyard.rules import Rules, action, in_order
from tiltyard.systems.serket.setup import Character, SerketAttack, SerketRules, SerketSetup
from tiltyard.systems.total_effect.blows import dealt
from tiltyard.systems.total_effect.dice import Blow, Resolution, dice_for


class LineBattle(Rules[Character]):
    setup_model = SerketSetup
    rules: SerketRules

    def __init__(self, setup: SerketSetup) -> None:
        super().__init__(setup)
        self.order = in_order(self.combatants, self.rules.turn_order)

    def begin(self) -> None:
        self.fill_frontlines()

    def turn_order(self) -> tuple[Character, ...]:
        return self.order

    # Approximating Space.

    def targets(self, me: Character, attack: SerketAttack) -> Sequence[Character | None]:
        """Only a ranged attack can be aimed at the backline. One on all enemies names nobody."""
        if not self.can_use(attack, me.line):
            return ()
        if attack.area == "all":
            return (None,)
        return [foe for foe in self.foes(me) if foe.line == "front" or attack.range == "ranged"]

    def can_use(self, attack: SerketAttack, line: str) -> bool:
        return line == "front" or attack.range == "ranged" or self.rules.melee_from_backline

    def struck(self, me: Character, attack: SerketAttack, foe: Character | None) -> list[Character]:
        """A splash also strikes those adjacent, and nobody is adjacent in the backline."""
        if foe is None:
            return self.foes(me)
        if attack.area == "single" or foe.line == "back":
            return [foe]
        row, reach = self.frontline(foe), self.rules.splash_reach
        at = row.index(foe)
        return [one for one in row[max(0, at - reach) : at + reach + 1] if not one.out]

    def frontline(self, me: Character) -> list[Character]:
        """A side's frontline, with the fallen in their places if it does not close up."""
        row = self.allies(me) if self.rules.row_closes else self.side_with(me)
        return [one for one in row if one.line == "front"]

    def fill_frontlines(self) -> None:
        """If there is ever nobody in a frontline, the backline moves up."""
        for side in self.sides:
            moving = [one for one in self.combatants if not one.out and one.side == side]
            if moving and all(one.line == "back" for one in moving):
                if self.rules.collapse == "both-sides":
                    moving = [one for one in self.combatants if not one.out and one.line == "back"]
                for one in moving:
                    one.line = "front"
                self.say(
                    f"{listing(moving, 'and')} {'move' if moving[1:] else 'moves'} up, "
                    f"because the {side_label(side)} has no frontline."
                )

    # Anatomy of Attack.

    @action(attack=lambda me: me.attacks, foe=lambda self, me, attack: self.targets(me, attack))
    def declare(self, me: Character, attack: SerketAttack, foe: Character | None) -> None:
        self.go_to(self.strike, me, me.attacks.index(attack), tuple(self.struck(me, attack, foe)))

    def strike(self, me: Character, number: int, struck: tuple[Character, ...]) -> None:
        """Roll, and hold the Total against the Defense of each who is struck."""
        attack, foes = me.attacks[number], tuple([foe for foe in struck if not foe.out])
        if not foes:
            self.go_to(self.act, me, ())  # A game master has removed them.
        rolled_for = foes if self.rules.one_roll else foes[:1]
        dice = dice_for(*[self.blow(me, attack, foe) for foe in rolled_for])
        damages = self.roll(me, dice, _purpose(attack, rolled_for))
        for place, foe in enumerate(rolled_for):
            self.hit(me, attack, foe, damages[place])
        if any(foe.out for foe in rolled_for):
            self.fill_frontlines()
        if len(rolled_for) < len(foes):
            self.go_to(self.strike, me, number, foes[1:])

    def hit(self, me: Character, attack: SerketAttack, foe: Character, damage: int) -> None:
        self.say(dealt(me, attack.name, foe, self.blow(me, attack, foe)))
        self.wound(foe, damage)

    def resolution(self, me: Character) -> Resolution:
        return me.resolution or self.rules

    def blow(self, me: Character, attack: SerketAttack, foe: Character) -> Blow:
        return self.rules.blow(self.resolution(me), foe.defense, attack.bonus)

    # Health and Resolve.

    def wound(self, me: Character, damage: int) -> None:
        """At 0 Health, lose 1 Resolve and fill your Health again."""
        beyond = damage - me.hp
        me.hp -= damage
        if me.hp:
            return
        refills_lost, carried = divmod(beyond if self.rules.damage_carries else 0, me.sheet.hp)
        me.resolve -= 1 + refills_lost
        if me.out:
            self.say(f"{me} is out, with no HP and no Resolve left.")
        else:
            me.hp = me.sheet.hp - carried
            self.say(
                f"{me} is at 0 HP, so loses {1 + refills_lost} Resolve ({me.resolve} left) "
                f"and fights on with {me.hp} HP."
            )

    # Ours.

    @action(when=lambda self, me: self.rules.change_line and not self.holds_the_line(me))
    def change_line(self, me: Character) -> None:
        me.line = "back" if me.line == "front" else "front"
        self.say(f"{me} spends the turn moving to the {me.line}line.", minor=True)

    def holds_the_line(self, me: Character) -> bool:
        return all(one is me or one.line == "back" for one in self.allies(me))

    def why_idle(self, me: Character) -> str:
        why = (
            "melee attacks cannot be made from the backline"
            if me.attacks
            else "they have no attack"
        )
        return f"{me} waits: {why}."

    def forget(self) -> None:
        """Once the row has closed up, it makes no difference in which line somebody fell."""
        for one in self.combatants:
            if one.out and self.rules.row_closes:
                one.line = "front"

    def settle(self, me: Character) -> None:
        if me.out:
            me.hp = 0
        else:
            self.wound(me, 0)
        self.fill_frontlines()

    def join(self, me: Character) -> None:
        if type(self).turn_order is LineBattle.turn_order:
            self.waiting = self.order[self.order.index(self.acting) + 1 :]
        else:
            super().join(me)


def _purpose(attack: SerketAttack, foes: Sequence[Character]) -> str:
    return f"for {attack.name} against {f'{len(foes)} enemies' if foes[1:] else foes[0]}"
