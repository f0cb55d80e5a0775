"""TITLE: a combat system for Tiltyard. It works as it stands, so change it a little at a time.

tiltyard check FILE
tiltyard play NAME --system-file FILE
tiltyard odds NAME --system-file FILE --set rules.guard_bonus=2
tiltyard serve --system-file FILE
"""

from tiltyard.rules import Combatant, Condition, Field, HouseRules, Resource, Rules, action, style


class Skirmisher(Combatant):
    # A Field is fixed for a fight. A Resource, a Condition or a Figure can change.
    hp: int = Resource(2, "The damage that puts them down.", most=50, vital=True)
    armour: int = Field(default=10, ge=1, le=20, description="The least d20 that hits them.")
    die: int = Field(default=3, ge=1, le=12, description="The sides of their damage die.")
    potions: int = Resource(0, "Each heals an ally.", most=5, shown="pips")
    guarding: bool = Condition(wears_off="turn-start")


class Options(HouseRules):
    guard_bonus: int = Field(default=5, ge=0, le=20, description="Armour added by guarding.")
    healing: int = Field(default=2, ge=1, le=50, description="The HP that a potion gives back.")


class Skirmish(Rules[Skirmisher]):
    """Everybody takes a turn in order, to **attack**, **guard** or **heal**.

    An attack hits if a d20 reaches the foe's armour. The last side standing wins.
    """

    title = "TITLE"
    summary = "A party against monsters."
    rules: Options
    example = """
        title = "Trouble on the road"
        combatants = [
          { name = "Ada", side = "party", hp = 3, armour = 12 },
          { name = "Bo", side = "party", potions = 1 },
          { name = "Goblin", side = "monsters", count = 2 },
        ]
    """

    # `me` is whoever acts. A player types the method's name, and then a `foe` or an `ally`.

    @action
    def attack(self, me: Skirmisher, foe: Skirmisher) -> None:
        """Roll to hit, then roll damage."""
        needed = foe.armour + (self.rules.guard_bonus if foe.guarding else 0)
        if self.roll_against(me, "1d20", needed, "to hit"):
            damage = self.roll(me, f"1d{me.die}", "for damage")
            foe.hp -= damage
            self.say(f"{foe} takes {damage}, and falls." if foe.out else f"{foe} takes {damage}.")
        else:
            self.say(f"{me} needed {needed}, and misses.")

    @action
    def guard(self, me: Skirmisher) -> None:
        """Be harder to hit until your next turn."""
        me.guarding = True

    @action(when=lambda me, ally: me.potions and ally.hp < ally.sheet.hp)
    def heal(self, me: Skirmisher, ally: Skirmisher) -> None:
        """Spend a potion on yourself or an ally."""
        me.potions -= 1
        ally.hp += self.rules.healing
        self.say(f"{ally} is healed to {ally.hp} HP.")

    @style
    def bully(self, me: Skirmisher) -> list[object]:
        """Attack the foe with the least HP."""
        return [("attack", min(self.foes(me), key=lambda foe: foe.hp))]
