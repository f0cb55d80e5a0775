"""A party against monsters, after the System Reference Document 5.1.

That is by Wizards of the Coast, under CC BY 4.0. This leaves out movement and death saves.
"""

from tiltyard.rules import (
    Combatant,
    Condition,
    Field,
    Figure,
    Resource,
    Rules,
    action,
    highest_first,
    style,
)


class Creature(Combatant):
    hp: int = Resource(7, "Hit points.", most=300, vital=True)
    ac: int = Field(default=15, ge=1, le=30, description="Armour class.")
    init: int = Field(default=2, ge=-5, le=15, description="Initiative bonus.")
    to_hit: int = Field(default=4, ge=-5, le=20, description="Attack bonus.")
    dice: int = Field(default=1, ge=1, le=20, description="Damage dice.")
    die: int = Field(default=6, ge=2, le=20, description="Their sides.")
    bonus: int = Field(default=2, ge=0, le=20, description="Damage bonus.")
    slots: int = Resource(0, "First-level slots.", most=9, shown="pips")
    spell: str = Field(default="", description="missile or cure.")
    dodging: bool = Condition(wears_off="turn-start")
    helped: bool = Condition()


class Skirmish(Rules[Creature]):
    """Roll a d20 and add your bonus against AC. A 20 doubles the damage dice, and a 1 misses."""

    title = "A d20 skirmish"
    summary = "Four heroes and four goblins."
    example = """
        title = "Goblin ambush"
        combatants = [
          { name = "Fighter", side = "party", hp = 12, ac = 18, init = 1, to_hit = 5, die = 8, bonus = 3 },
          { name = "Rogue", side = "party", hp = 9, ac = 14, init = 3, to_hit = 5, dice = 2, bonus = 3 },
          { name = "Cleric", side = "party", hp = 11, ac = 18, init = -1, slots = 2, spell = "cure" },
          { name = "Wizard", side = "party", hp = 8, ac = 12, to_hit = 5, die = 10, bonus = 0, slots = 2, spell = "missile" },
          { name = "Goblin", side = "goblins", count = 4 },
        ]
    """  # noqa: E501
    order: tuple[Creature, ...] = Figure((), shown=None)

    def begin(self) -> None:
        rolls = [self.roll(one, f"1d20{one.init:+}", "for initiative") for one in self.combatants]
        self.order = highest_first(self.combatants, rolls)

    def turn_order(self) -> tuple[Creature, ...]:
        return self.order

    @action
    def attack(self, me: Creature, foe: Creature) -> None:
        """Roll to hit, then roll damage."""
        d20 = ("2d20kl", "1d20", "2d20kh")[1 + me.helped - foe.dodging]
        self.set_helped(me, False)
        needed = min(max(foe.ac - me.to_hit, 2), 20)
        if hits := self.roll_against(me, d20, (needed, 20), "to hit"):
            self.wound(foe, self.roll(me, f"{hits * me.dice}d{me.die}+{me.bonus}", "for damage"))
        else:
            self.say(f"{me} needed {needed}, and misses.")

    @action(when=lambda me: me.slots and me.spell == "missile")
    def missile(self, me: Creature, foe: Creature) -> None:
        """Spend a slot on 3d4+3 damage that cannot miss."""
        me.slots -= 1
        self.wound(foe, self.roll(me, "3d4+3", "for Magic Missile"))

    @action(
        when=lambda me: me.slots and me.spell == "cure",
        ally=lambda self, me: [one for one in self.side_with(me) if one.hp < one.sheet.hp],
    )
    def cure(self, me: Creature, ally: Creature) -> None:
        """Spend a slot to give back 1d8+3 HP, even to the fallen."""
        me.slots -= 1
        ally.hp += self.roll(me, "1d8+3", "for Cure Wounds")
        self.say(f"{ally} is healed to {ally.hp} HP.")

    @action(when=lambda self, me: len(self.allies(me)) > 1)
    def help(self, me: Creature) -> None:
        """Give your side's next attack advantage."""
        self.set_helped(me, True)

    @action
    def dodge(self, me: Creature) -> None:
        """Attacks on you have disadvantage until your next turn."""
        me.dodging = True

    def wound(self, foe: Creature, damage: int) -> None:
        foe.hp -= damage
        self.say(f"{foe} takes {damage}{' and falls' * foe.out}.")

    def set_helped(self, me: Creature, helped: bool) -> None:
        for one in self.side_with(me):
            one.helped = helped

    @style
    def focus(self, me: Creature) -> list[object]:
        """Attack the enemy with least HP; Magic Missile while it lasts."""
        weakest = min(self.foes(me), key=lambda foe: foe.hp)
        return [("missile", weakest), ("attack", weakest)]
