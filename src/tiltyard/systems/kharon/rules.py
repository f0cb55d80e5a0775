"""A round of Kharon: everybody plans, and all the plans resolve together."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tiltyard.engine import counted
from tiltyard.rules import Figure, Rules
from tiltyard.systems.kharon.battle_map import BattleMap, Squares
from tiltyard.systems.kharon.events import Dodged, Felled, Hit, Whiffed, WoundUp
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.house_rules import KharonRules
from tiltyard.systems.kharon.plans import NOWHERE, UNSEEN, Plan
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.sheet import HANDS, OTHER_GRIP, Ability, affordable, work_out

REMEMBERED_LAYOUTS = 4


class KharonCombat(Rules[Fighter]):
    setup_model = KharonSetup
    setup: KharonSetup
    rules: KharonRules

    rounds: int = Figure(0, shown=None)
    """Rounds resolved. Counted only under `max_rounds`, so that equal positions stay equal."""
    shut: int = Figure(0, shown=None)
    """Bit N is set while door N of an imported map is shut."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in (name for name, one in vars(cls).items() if hasattr(one, "action")):
            raise TypeError(f"Kharon never offers an @action. Give {name} in added_abilities")

    def __init__(self, setup: KharonSetup) -> None:
        super().__init__(setup)
        self.map_with = lru_cache(REMEMBERED_LAYOUTS)(setup.battle_map)
        """The map with these doors shut."""
        self.open_map = self.map_with(0)
        self.first_map = self.map_with(setup.shut_at_start())
        for me in self.combatants:
            me.derived = work_out(me.sheet, self.rules, self.added_abilities(me.sheet))

    def added_abilities(self, me: Fighter) -> Sequence[Ability]:
        """The actions that a variant gives to somebody, in either grip."""
        return ()

    def first_figures(self, me: Fighter) -> dict[str, Any]:
        full = {"hp": me.derived.hp, "sp": me.derived.sp, "fp": me.derived.fp}
        return {**super().first_figures(me), **full, "square": self.first_map.find(me.at)}

    def begin(self) -> None:
        self.shut = self.first_map.shut

    def round(self) -> None:
        for me in self.combatants:
            if me.out and me.square != NOWHERE:  # A variant has felled them between rounds.
                self.say(Felled(me.seat, me.due > 0))
                self.leave_map(me)
                self.check_for_winner()
        tokens, taken = self.tokens(), self.taken()
        if planners := [me for me in tokens if me.is_free]:
            plans = self.seal(planners, (self.menu(me, taken) for me in planners))
            for place, me in enumerate(planners):
                self.declare(me, plans[place])
        self.resolve(tokens, taken)
        if self.rules.max_rounds:
            self.rounds += 1

    # Planning: one action each, paid for at once, and then there is no going back.

    def menu(self, me: Fighter, taken: list[int]) -> Sequence[str]:
        """Every plan that somebody can pay for. An unseen wind-up could be any that is slow."""
        in_place, ways = affordable(me.derived, me.grip, me.sp, me.fp, me.plan == UNSEEN)
        others = self.close_by(me, me.derived.stride, taken)
        return in_place + self.map.plans(me.square, me.size, ways, others) or ("wait",)

    def declare(self, me: Fighter, plan: str) -> None:
        me.plan = plan
        ability = me.doing
        me.sp -= ability.sp
        me.fp -= ability.fp
        me.due = me.due or ability.ap

    # Resolution: an action of N AP goes off in the Nth resolution step.

    def resolve(self, tokens: list[Fighter], taken: list[int]) -> None:
        acting = []
        for me in tokens:
            me.due -= 1
            if not me.due:
                acting.append((me, me.doing))
            elif self.rules.public_windups:
                self.say(WoundUp(me.seat, me.plan, me.doing, me.due))
            else:
                self.say(f"{me} is committed to something slow; wind-ups are secret.", minor=True)
        self.arrive(acting, taken)
        for me, ability in acting:
            if ability.zones:
                self.strike(me, ability)
        # Nobody falls until every attack has been made, so two can trade killing blows.
        for me in tokens:
            if me.out:
                self.say(Felled(me.seat, me.due > 0))
                self.leave_map(me)
            elif not me.due:
                self.recover(me, me.doing)

    def arrive(self, acting: list[tuple[Fighter, Ability]], taken: list[int]) -> None:
        """Everybody arrives at once. A square that two movers want goes to neither."""
        ground, journeys = self.map, []
        wanted: list[int] = []
        for me, ability in acting:
            plan = ground.read(me.plan)
            if ability.steps or plan.facing:
                to = self.destination(me, ability, plan.to, taken)
                squares = ground.footprint(to, me.size)
                journeys.append((me, plan, to, squares))
                wanted.extend(squares)
        for me, plan, to, squares in journeys:
            self.travel(me, plan, to, max([wanted.count(one) for one in squares]) > 1)

    def destination(self, me: Fighter, ability: Ability, named: int, taken: list[int]) -> int:
        """Where an action that goes off now takes somebody, unless another wants the spot."""
        if not ability.steps:
            return me.square
        if ability.ap == 1 and not ability.zones:
            return named
        others = self.close_by(me, ability.steps, taken)
        if ability.zones:
            return self.map.lunge(me.square, me.size, me.facing, ability.steps, others)
        still_open = self.map.walk(me.square, me.size, ability.steps, others)
        return named if named in still_open else me.square

    def travel(self, me: Fighter, plan: Plan, to: int, contested: bool) -> None:
        ground, verb = self.map, plan.verb if plan.facing else "lunge"
        me.facing = plan.facing or me.facing  # type: ignore[assignment]
        if contested:
            self.say(
                f"{me} stays at {ground.name(me.square)}, facing {me.facing}: "
                f"another mover's destination overlaps {ground.name(to)}, so neither arrives."
            )
        elif to != me.square:
            me.square = to
            self.say(f"{me} {verb}s to {ground.name(to)}, facing {me.facing}.", minor=True)
        elif to == plan.to:
            self.say(f"{me} stays on the spot, facing {me.facing}.", minor=True)
        elif plan.facing:
            self.say(
                f"{me} only faces {me.facing}: "
                f"the way to {ground.name(plan.to)} has closed since the plan was made."
            )

    def strike(self, me: Fighter, attack: Ability) -> None:
        """There is no roll: whoever is in the zones is hit, unless their i-frames suffice."""
        lit = self.map.lit(me.square, me.size, me.facing, attack.zones, attack.reach)
        caught = self.caught(me, lit)
        if not caught:
            self.say(Whiffed(me.seat, attack, lit))
        for target in caught:
            if target.does("dodge") and target.can_roll_through(attack):
                self.say(Dodged(target.seat, me.seat, attack, target.derived.iframes, lit))
            else:
                self.hit(me, target, attack, lit)

    def hit(self, me: Fighter, target: Fighter, attack: Ability, lit: Squares) -> None:
        backstab = self.backstab(me, target)
        harm = self.harm(attack.damage + backstab, target)
        self.blame(me)
        target.hp -= harm
        iframes = target.derived.iframes if target.does("dodge") else None
        self.say(
            Hit(
                me.seat, me.square, target.seat, target.square, attack, harm, backstab, iframes, lit
            )
        )

    def harm(self, damage: int, target: Fighter) -> int:
        """What is left of a hit after the target's Resistance."""
        return max(damage - target.derived.damage_resisted, min(damage, self.rules.min_damage))

    def backstab(self, me: Fighter, target: Fighter) -> int:
        """Ours: the extra damage for a blow from squarely behind."""
        extra = self.rules.backstab
        return extra if extra and self.bearing(target, me) == ("rear",) else 0

    def recover(self, me: Fighter, done: Ability) -> None:
        """Once an action has gone off, its owner regains SP and is free again."""
        before = me.sp
        me.sp += done.regain
        me.plan = ""
        if done.verb == "grip":
            me.grip = OTHER_GRIP[me.grip]
            self.say(f"{me} changes grip, to {HANDS[me.grip]}.", minor=True)
        elif done.verb == "wait":
            regained = me.sp - before
            self.say(f"{me} waits{f', and regains {regained} SP' * (regained > 0)}.", minor=True)

    def leave_map(self, me: Fighter) -> None:
        """The fallen keep nothing, so that positions which differ only in them are equal."""
        me.sp = me.fp = me.due = 0
        me.square, me.facing, me.grip, me.plan = NOWHERE, "north", "1h", ""

    def check_for_winner(self) -> None:
        super().check_for_winner()
        if self.rounds == self.rules.max_rounds:
            self.win(
                None,
                f"No side has won within the limit of {counted(self.rounds, 'round')}: a draw.",
            )

    def why_won(self, side: str | None) -> str:
        return super().why_won(side) if side else "Nobody is left standing: a draw."

    # Who is where. Machine code remembers the map's answers, so it is asked about little at once.

    @property
    def map(self) -> BattleMap:
        return self.map_with(self.shut) if self.shut else self.open_map

    def tokens(self) -> list[Fighter]:
        """Those who are on the map."""
        return [one for one in self.combatants if one.square != NOWHERE]

    def taken(self) -> list[int]:
        """The squares under all the tokens."""
        footprint = self.map.footprint
        return [
            square
            for one in self.combatants
            if one.square != NOWHERE
            for square in footprint(one.square, one.size)
        ]

    def close_by(self, me: Fighter, steps: int, taken: list[int]) -> tuple[int, ...]:
        """The squares within some steps of somebody that other tokens stand on."""
        around = self.map.around(me.square, me.size, steps)
        return tuple([square for square in taken if square in around])

    def caught(self, me: Fighter, lit: Squares) -> list[Fighter]:
        """Whom somebody's attack on these squares would catch where they stand."""
        footprint = self.map.footprint
        return [
            one
            for one in self.combatants
            if one.square in lit
            or (one.size > 1 and any(under in lit for under in footprint(one.square, one.size)))
            if one.square != NOWHERE and self.can_hurt(me, one)
        ]

    def can_hurt(self, me: Fighter, other: Fighter) -> bool:
        return other is not me and (self.rules.friendly_fire or other.side != me.side)

    def bearing(self, me: Fighter, other: Fighter) -> tuple[str, ...]:
        """Those of somebody's quadrants in which any part of another token lies."""
        return self.map.zones_touched(me.square, me.size, me.facing, other.square, other.size)
