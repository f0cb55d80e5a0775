"""Bravo Combat as its author wrote it, with our rulings. It also serves for more than two."""

from typing import NoReturn

from tiltyard.rules import Combatant, Dice, Field, Figure, Resource, Rules, action
from tiltyard.systems.bravo import log
from tiltyard.systems.bravo.dice import at_least, at_most, toss_among
from tiltyard.systems.bravo.house_rules import BravoHouseRules

MAX_FIGHT_DICE = 20


class Duellist(Combatant):
    fight_dice: int = Resource(
        3, "Skill and staying power in one (FD).", most=MAX_FIGHT_DICE, vital=True, shown="pips"
    )
    warmed_up: bool = Field(
        default=False, description="True: starts at Poise 6, and does not roll for it."
    )
    poise: int = Figure(
        0,
        least=lambda game: game.rules.poise_floor,
        most=lambda game: game.rules.top_poise,
        shown="track",
    )


class BravoCombat(Rules[Duellist]):
    rules: BravoHouseRules
    order: tuple[Duellist, ...] = Figure((), shown=None)
    """The order of every round, if a house rule has settled it for good."""

    # If you have time to warm up, your Poise starts at 6. Otherwise, roll all your FD.

    def begin(self) -> None:
        for me in self.combatants:
            if not (me.poise or me.out):
                self.take_guard(me)
                self.go_to(self.begin)

    def take_guard(self, me: Duellist) -> None:
        me.poise = self.rules.warmed_up_poise if me.warmed_up else self.roll_all(me, "for Poise")
        self.say(log.took_guard(me.name, me.poise, me.warmed_up), minor=True)

    def roll_all(self, me: Duellist, purpose: str) -> int:
        highest: int = self.roll(me, Dice.highest(me.fight_dice, self.rules.die_sides), purpose)
        return highest

    # The combatant with the lowest Poise acts first.

    def round(self) -> None:
        if self.order:
            self.waiting = self.order
        else:
            self.line_up(())

    def line_up(self, placed: tuple[Duellist, ...]) -> None:
        others = [one for one in self.combatants if not one.out and one not in placed]
        lowest_first = self.rules.lowest_acts_first
        order = sorted(others, key=lambda one: one.poise, reverse=not lowest_first)
        for place in range(len(order) - 1):
            if order[place].poise == order[place + 1].poise:
                tied = tuple(one for one in order if one.poise == order[place].poise)
                self.go_to(self.toss, (*placed, *order[:place]), tied)
        self.waiting = (*placed, *order)
        if self.rules.initiative == "once":
            self.order = self.waiting
        self.say(log.lined_up([(one.name, one.poise) for one in self.waiting], lowest_first))

    def toss(self, placed: tuple[Duellist, ...], tied: tuple[Duellist, ...]) -> None:
        drawn = self.roll(None, toss_among(len(tied)), "to see who acts first")
        if len(self.combatants) > 2:
            self.say(log.tossed([one.name for one in tied], drawn), minor=True)
        self.line_up(placed + tied[drawn : drawn + 1])

    # Each round, choose to press, retreat, or strike.

    @action(dice=lambda self, me: list(range(1, self.most_to_press(me) + 1)))
    def press(self, me: Duellist, foe: Duellist, dice: int) -> None:
        """Get them off balance."""
        highest, before = self.press_needs(me), foe.poise
        successes = self.roll(me, at_most(highest, dice, self.rules.die_sides), "to press")
        foe.poise -= successes * self.rules.press_takes
        self.say(log.pressed(me.name, successes, highest, foe.name, before, foe.poise))

    def most_to_press(self, me: Duellist) -> int:
        return min(me.fight_dice, me.poise)

    def press_needs(self, me: Duellist) -> int:
        """Give the highest face that succeeds: your maximum FD."""
        return me.fight_dice if self.rules.press_against == "current" else me.sheet.fight_dice

    @action
    def retreat(self, me: Duellist) -> None:
        """Find more advantageous ground."""
        highest, before = self.roll_all(me, "to retreat"), me.poise
        me.poise = max(me.poise, highest)
        may_press = highest >= self.rules.free_press_on
        self.say(log.retreated(me.name, highest, before, may_press))
        if may_press:
            self.go_to(self.press_at_once, me)

    def press_at_once(self, me: Duellist) -> None:
        self.act(me, ("press", "decline"))

    @action(on_turn=False)
    def decline(self, me: Duellist) -> None:
        """Do not press."""

    @action
    def strike(self, me: Duellist, foe: Duellist) -> None:
        """Make your move."""
        dice = at_least(self.strike_needs(foe), self.dice_to_strike(), self.rules.die_sides)
        if self.roll(me, dice, "to strike"):
            self.hit(me, foe)
        else:
            self.miss(me, foe)

    def dice_to_strike(self) -> int:
        return 1

    def strike_needs(self, foe: Duellist) -> int:
        """Give the lowest face that lands: one higher than your opponent's Poise."""
        return foe.poise if self.rules.strike_wins_ties else foe.poise + 1

    def hit(self, me: Duellist, foe: Duellist) -> None:
        before = foe.fight_dice
        foe.fight_dice -= self.rules.strike_takes
        self.say(log.struck(me.name, self.strike_needs(foe), foe.name, before, foe.fight_dice))
        if foe.out:
            self.defeat(me, foe)

    def miss(self, me: Duellist, foe: Duellist) -> None:
        before = me.poise
        me.poise -= self.rules.miss_costs
        self.say(log.missed(me.name, self.strike_needs(foe), before, me.poise))

    # When a combatant loses their last FD, their opponent decides what becomes of them.

    def defeat(self, me: Duellist, foe: Duellist) -> NoReturn:
        self.go_to(self.decide_fate, me, foe)

    def decide_fate(self, me: Duellist, foe: Duellist) -> None:
        fate = self.choose(me, ("kill", "knock-out", "humiliate"))
        self.say(f"{me} {log.FATES[fate]} {foe}, as is the victor's right.")
