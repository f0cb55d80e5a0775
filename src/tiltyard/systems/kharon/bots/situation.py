"""What a style reads off the board before it decides."""

from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import cast

from tiltyard.engine import Choice
from tiltyard.systems.kharon.routes import Body, gap
from tiltyard.systems.kharon.rules import Blow, Rules, evades
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.state import Plan, State
from tiltyard.systems.kharon.zones import FRONT, quadrants

_NO_ROUTE = 1_000_000


class Situation:
    def __init__(self, rules: Rules, state: State, choice: Choice, spoken_for: int) -> None:
        self._rules, self._state, self._seat = rules, state, choice.seat
        self.me, self.sheet = state.fighters[choice.seat], rules.sheets[choice.seat]
        self._legal = cast(Sequence[Plan], choice.actions)
        self._spoken_for = spoken_for
        self._others = rules.taken(state) & ~self._under(self.me.at)
        self._foes = rules.foes(state, choice.seat)
        self._bodies = tuple((state.fighters[s].at, rules.sheets[s].size) for s in self._foes)
        self._nearest_from: dict[int, tuple[tuple[int, int], int]] = {}
        self.attacks = self.usable(self.me.grip)

    def usable(self, grip: int) -> list[Ability]:
        """The attacks of a grip that resting can pay for."""
        held = self.sheet.attacks[grip]
        return [each for each in held if each.is_affordable(self.sheet.sp, self.me.fp)]

    def ability(self, verb: str) -> Ability | None:
        return self.sheet.abilities[self.me.grip].get(verb)

    def worth(self, attack: Ability, at: int, facing: int) -> int:
        """The harm to foes less the harm to friends, if all stood still."""
        rules = self._rules
        lit = rules.aim(self._seat, at, facing, attack, self._others)
        if not lit & self._others:
            return 0
        return sum(
            rules.harm(attack.damage, seat) * (1 if seat in self._foes else -1)
            for seat in rules.caught(self._state, self._seat, lit)
        )

    def openings(self) -> list[Ability]:
        """The attacks worth making from here, best for its AP first, whatever SP they cost."""
        worths = {each: self.worth(each, self.me.at, self.me.facing) for each in self.attacks}
        worthwhile = [each for each, worth in worths.items() if worth > 0]
        return sorted(worthwhile, key=lambda each: (-worths[each] / each.ap, each.ap, each.sp))

    def pinned(self, attack: Ability) -> bool:
        """Whether a foe in an attack's zones is committed until it lands."""
        lit = self._rules.aim(self._seat, self.me.at, self.me.facing, attack, self._others)
        caught = self._rules.caught(self._state, self._seat, lit)
        return any(self._state.fighters[s].due >= attack.ap for s in caught if s in self._foes)

    def danger(self, at: int, iframes: int = 0) -> int:
        """The damage that wind-ups are about to do here."""
        squares = self._under(at)
        covering = (attack for _, attack, lit in self._coming if lit & squares)
        return sum(attack.damage for attack in covering if not evades(iframes, attack))

    def footwork(self, *verbs: str, keeping: int = 0) -> list[Plan]:
        """The plans with these verbs that leave `keeping` SP and crowd no other mover."""
        spare = max(self.me.sp - keeping, 0)
        verbs = tuple(verb for verb in verbs if (way := self.ability(verb)) and way.sp <= spare)
        return [
            plan
            for plan in self._legal
            if plan.verb in verbs and not self._under(plan.to) & self._spoken_for
        ]

    def closing(self, plan: Plan, attacks: Sequence[Ability]) -> tuple[object, ...]:
        """Sorts plans by how near they bring one of these attacks, the nearest first."""
        offsets, foe = self._nearest(plan.to)
        near = [each for each in attacks if offsets[0] <= each.reach + each.steps]
        ready = any(self.worth(each, plan.to, plan.facing) > 0 for each in near)
        reach = max((each.reach for each in attacks), default=1)
        steps = self._rules.routes.steps_to_strike(self.sheet.size, reach, self._bodies).get(
            plan.to, _NO_ROUTE
        )
        bearing = quadrants(self._rules.board, plan.to, self.sheet.size, plan.facing, foe)
        return not ready, steps, plan.verb != "move", offsets, not bearing & FRONT

    def _nearest(self, at: int) -> tuple[tuple[int, int], int]:
        """The gap from a square to the nearest foe, and that foe's square."""
        if at not in self._nearest_from:
            gaps = ((self._gap(at, foe), foe[0]) for foe in self._closest)
            self._nearest_from[at] = min(gaps, key=itemgetter(0))
        return self._nearest_from[at]

    def _gap(self, at: int, foe: Body) -> tuple[int, int]:
        return gap(self._rules.board, (at, self.sheet.size), foe)

    @cached_property
    def _closest(self) -> list[Body]:
        """The foes that could be the nearest after any one plan."""
        stride = max(each.steps for each in self.sheet.abilities[self.me.grip].values())
        apart = {foe: self._gap(self.me.at, foe)[0] for foe in self._bodies}
        furthest = min(apart.values()) + 2 * stride
        return [foe for foe in self._bodies if apart[foe] <= furthest]

    @cached_property
    def _coming(self) -> list[Blow]:
        return self._rules.blows_due(self._state, self._seat)

    def _under(self, at: int) -> int:
        return self._rules.board.footprint(at, self.sheet.size)
