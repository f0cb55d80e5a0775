"""Fixed ways to play, as a game master would run a monster. Both want a fight."""

from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from tiltyard.engine import Action, Plans, Prompt
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import FOOTWORK, NOWHERE, UNSEEN, Plan
from tiltyard.systems.kharon.previews import BlowDue, aim, blows_due
from tiltyard.systems.kharon.routes import Body, steps_to_strike
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.sheet import OTHER_GRIP, Ability

STYLES = {
    "aggressive": "Takes the shortest way to a foe, and attacks whenever one is in its zones.",
    "cautious": "Evades wind-ups, keeps SP for a dodge, and saves slow attacks for committed foes.",
}

_NO_ROUTE = 1_000_000


def plan_round(question: Prompt, fight: KharonCombat, style: str) -> dict[int, Action]:
    """Make everybody's plans in one style.

    Two who went for the same square would bump for ever, so each leaves alone the squares that
    those listed earlier want.
    """
    decide = {"aggressive": _Planner.aggressive, "cautious": _Planner.cautious}[style]
    taken, spoken_for, plans = set(fight.taken()), set[int](), {}
    for seat, actions in question.choices if isinstance(question, Plans) else ():
        # The bot may ask on behalf of an unseen wind-up, which is too late to have a style.
        if (me := fight.combatants[seat]).plan == UNSEEN:
            continue
        if (plan := decide(_Planner(fight, me, actions, taken, spoken_for))) in actions:
            plans[seat] = actions[actions.index(plan)]
            if (to := fight.map.read(plan).to) != NOWHERE:
                spoken_for |= fight.map.footprint(to, me.size)
    return plans


class _Planner:
    """One fighter, as it reads the map and decides."""

    def __init__(
        self,
        fight: KharonCombat,
        me: Fighter,
        legal: Sequence[Any],
        taken: set[int],
        spoken_for: set[int],
    ) -> None:
        self._fight, self._map, self._me = fight, fight.map, me
        self._legal, self._spoken_for = legal, spoken_for
        self._others = taken - self._map.footprint(me.square, me.size)
        self._foes = tuple((foe.square, foe.size) for foe in fight.foes(me))
        self._nearest_from: dict[int, tuple[tuple[int, int], int]] = {}
        self._attacks = self._usable(me.grip)

    def aggressive(self) -> str:
        openings = self._openings()
        for attack in openings:
            if attack.sp <= self._me.sp:
                return attack.verb
        return "wait" if openings else self._close_in(self._attacks)

    def cautious(self) -> str:
        me, dodge = self._me, self._me.abilities.get("dodge")
        if self._danger(me.square) and (escape := self._escape()):
            return escape.text
        reserve = dodge.sp if dodge else 0
        quickest = min((attack.ap for attack in self._attacks), default=1)
        openings = [each for each in self._openings() if each.ap == quickest or self._pins(each)]
        for attack in openings:
            if min(attack.sp + reserve, me.derived.sp) <= me.sp:
                return attack.verb
        if openings:
            return "wait"
        quick = [attack for attack in self._attacks if attack.ap == quickest]
        return self._close_in(quick, reserve, wary=True)

    def _escape(self) -> Plan | None:
        """The way out of the coming blows that costs least and keeps the fight going."""

        def danger(plan: Plan) -> int:
            return self._danger(plan.to, dodging=plan.verb == "dodge")

        quick = [verb for verb in FOOTWORK if (way := self._me.abilities.get(verb)) and way.ap == 1]
        staying = self._danger(self._me.square)
        safer = [plan for plan in self._footwork(quick) if danger(plan) < staying]
        return min(
            safer, key=lambda plan: (danger(plan), self._closing(plan, self._attacks)), default=None
        )

    def _close_in(self, attacks: Sequence[Ability], reserve: int = 0, wary: bool = False) -> str:
        """Walk, or run while that leaves SP for an attack."""
        if not attacks and self._usable(OTHER_GRIP[self._me.grip]):
            return "grip"
        keeping = reserve + max((attack.sp for attack in attacks), default=0)
        best = min(
            self._footwork(("move", "run"), keeping),
            key=lambda plan: (wary and self._danger(plan.to), self._closing(plan, attacks)),
            default=None,
        )
        return best.text if best else "wait"

    def _usable(self, grip: str) -> list[Ability]:
        """The attacks of a grip that resting can pay for."""
        me = self._me
        return [a for a in me.derived.attacks[grip] if a.is_affordable(me.derived.sp, me.fp)]

    def _caught(self, attack: Ability, at: int, facing: str) -> list[Fighter]:
        lit = aim(self._map, self._me, at, facing, attack, self._others)
        return [] if lit.isdisjoint(self._others) else self._fight.caught(self._me, lit)

    def _worth(self, attack: Ability, at: int, facing: str) -> int:
        """The harm to foes less the harm to friends, if all stood still."""
        return sum(
            self._fight.harm(attack.damage, one) * (-1 if one.side == self._me.side else 1)
            for one in self._caught(attack, at, facing)
        )

    def _openings(self) -> list[Ability]:
        """The attacks worth making from here, best for its AP first, whatever SP they cost."""
        worths = {one: self._worth(one, self._me.square, self._me.facing) for one in self._attacks}
        worthwhile = [each for each, worth in worths.items() if worth > 0]
        return sorted(worthwhile, key=lambda each: (-worths[each] / each.ap, each.ap, each.sp))

    def _pins(self, attack: Ability) -> bool:
        """Whether a foe in an attack's zones is committed until it lands."""
        caught = self._caught(attack, self._me.square, self._me.facing)
        return any(one.due >= attack.ap for one in caught if one.side != self._me.side)

    def _danger(self, at: int, dodging: bool = False) -> int:
        """The damage that wind-ups are about to do here."""
        squares = self._map.footprint(at, self._me.size)
        covering = (attack for _, attack, lit in self._coming if lit & squares)
        return sum(a.damage for a in covering if not (dodging and self._me.can_roll_through(a)))

    def _footwork(self, verbs: Sequence[str], keeping: int = 0) -> list[Plan]:
        """The plans with these verbs that leave `keeping` SP and crowd no other mover."""
        me, spare = self._me, max(self._me.sp - keeping, 0)
        verbs = [verb for verb in verbs if (way := me.abilities.get(verb)) and way.sp <= spare]
        return [
            plan
            for plan in map(self._map.read, self._legal)
            if plan.verb in verbs and not self._map.footprint(plan.to, me.size) & self._spoken_for
        ]

    def _closing(self, plan: Plan, attacks: Sequence[Ability]) -> tuple[object, ...]:
        """A key that sorts plans by how near they bring one of these attacks, the nearest first."""
        (offsets, foe), size = self._nearest(plan.to), self._me.size
        near = [each for each in attacks if offsets[0] <= each.reach + each.steps]
        ready = any(self._worth(each, plan.to, plan.facing) > 0 for each in near)
        reach = max((each.reach for each in attacks), default=1)
        steps = steps_to_strike(self._map, size, reach, self._foes).get(plan.to, _NO_ROUTE)
        is_ahead = "front" in self._map.quadrants(plan.to, size, plan.facing, foe)
        return not ready, steps, plan.verb != "move", offsets, not is_ahead

    def _nearest(self, at: int) -> tuple[tuple[int, int], int]:
        """The gap from a square to the nearest foe, and that foe's square."""
        if at not in self._nearest_from:
            gaps = ((self._map.gap(at, self._me.size, *foe), foe[0]) for foe in self._closest)
            self._nearest_from[at] = min(gaps, key=itemgetter(0))
        return self._nearest_from[at]

    @cached_property
    def _closest(self) -> list[Body]:
        """The foes that could be the nearest after any one plan."""
        me = self._me
        apart = {foe: self._map.gap(me.square, me.size, *foe)[0] for foe in self._foes}
        furthest = min(apart.values()) + 2 * me.derived.stride
        return [foe for foe in self._foes if apart[foe] <= furthest]

    @cached_property
    def _coming(self) -> list[BlowDue]:
        return blows_due(self._fight, self._me)
