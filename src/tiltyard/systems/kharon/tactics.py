"""What the search bot needs to know of Kharon: which plans are worth a thought, and what to expect.

Out of a hundred legal plans it keeps about twenty: the attacks that might land, one facing for each
step, and the best few runs and dodges. Far from any foe it keeps only ways to close in.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple, cast

from tiltyard.engine import Action, Choice
from tiltyard.systems.kharon.menace import Menace, Shot
from tiltyard.systems.kharon.prospects import Prospects
from tiltyard.systems.kharon.routes import Routes
from tiltyard.systems.kharon.rules import Rules, declares
from tiltyard.systems.kharon.state import GRIP, NOWHERE, SECRET, WAIT, Plan, State

_HABIT = 0.4
"""How often a fighter is expected to do the obvious thing. Two who expected none would circle."""

_PER_STEP_AWAY = 0.1
_KEPT = {"move": 9, "run": 2, "dodge": 1}
"""How many of each are kept among the safe squares, and again among the exposed."""


class Shortlist(NamedTuple):
    plans: Sequence[Plan]
    obvious: Plan


class Tactics:
    def __init__(self, rules: Rules, side_of: tuple[int, ...]) -> None:
        self._rules, self._side_of = rules, side_of
        self._menace, self._routes = Menace(rules), Routes(rules.board)
        self._shortlist = lru_cache(256)(self._write_shortlist)
        self.evaluate = Prospects(rules, self._menace, side_of).score

    def candidates(self, state: State, choice: Choice) -> Sequence[Action]:
        if state.fighters[choice.seat].windup == SECRET:
            return choice.actions
        return self._shortlist(state, choice.seat, choice.actions).plans

    def habits(self, state: State, choice: Choice) -> Mapping[Action, float]:
        if state.fighters[choice.seat].windup == SECRET:
            return {}
        return {self._shortlist(state, choice.seat, choice.actions).obvious: _HABIT}

    def _write_shortlist(self, state: State, seat: int, legal: Sequence[Action]) -> Shortlist:
        fighters, menace = state.fighters, self._menace
        me, side = fighters[seat], self._side_of[seat]
        foes = [
            other for other, one in enumerate(fighters) if one.hp and self._side_of[other] != side
        ]
        foe = menace.nearest_foe(fighters, seat, foes)
        danger = self._danger(state, seat, foes)
        steps = self._footwork(state, seat, foes, foe, cast(Sequence[Plan], legal))
        shots = self._shots(state, seat, foes)
        affordable = [shot for shot in shots if shot.attack.sp <= me.sp]
        attacks = [Plan(shot.attack.verb, shot.attack.verb) for shot in affordable]
        obvious = _obvious(shots, me.sp) or steps["move"][0]
        if not (danger or shots):
            rest = [WAIT] if me.sp < self._rules.sheets[seat].sp / 2 else []
            plans = [obvious, *steps["run"][:1], *steps["move"][1:3], *rest, GRIP]
            return Shortlist(plans, obvious)
        size, footprint = self._rules.sheets[seat].size, self._rules.board.footprint
        safe: dict[str, list[Plan]] = defaultdict(list)
        exposed: dict[str, list[Plan]] = defaultdict(list)
        for verb, kept in _KEPT.items():
            for plan in steps[verb]:
                group = (exposed if footprint(plan.to, size) & danger else safe)[verb]
                if len(group) < kept:
                    group.append(plan)
        # A short search keeps only the head of the list, so that holds one plan of each kind.
        kinds = (
            attacks,
            safe["move"] or safe["run"],
            exposed["move"],
            [WAIT, GRIP],
            safe["run"] + exposed["run"],
            exposed["dodge"] + safe["dodge"],
        )
        mixed = [plan for rank in zip_longest(*kinds) for plan in rank if plan]
        return Shortlist(list(dict.fromkeys([obvious, *mixed])), obvious)

    def _shots(self, state: State, seat: int, foes: list[int]) -> list[Shot]:
        """Each attack that FP allow and that might catch a foe, the most promising first."""
        me, menace = state.fighters[seat], self._menace
        shots = [
            shot
            for foe in foes
            for shot in menace.shots(seat, me.at, me.facing, me.grip, foe, state.fighters[foe].at)
            if shot.attack.fp <= me.fp
        ]
        return sorted(shots, key=lambda shot: -shot.harm * shot.chance)

    def _danger(self, state: State, seat: int, foes: list[int]) -> int:
        """The squares close by that a wind-up or a foe's quick attack may light."""
        rules, me = self._rules, state.fighters[seat]
        size, danger = rules.sheets[seat].size, 0
        mine = rules.board.footprint(me.at, size)
        for other, them in enumerate(state.fighters):
            if other in foes and declares(them):
                shots = self._menace.shots(other, them.at, them.facing, them.grip, seat, me.at)
                for attack, *_ in shots:
                    sudden = attack.ap == 1 or them.windup == SECRET
                    if sudden and attack.sp <= them.sp and attack.fp <= them.fp:
                        danger |= rules.aim(other, them.at, them.facing, attack, mine)
            elif them.windup and rules.can_hurt(other, seat):
                danger |= rules.threat(state, other, them.windup)
        return danger & rules.board.around(me.at, size, rules.house.move_distance)

    def _footwork(
        self, state: State, seat: int, foes: list[int], foe: int, legal: Sequence[Plan]
    ) -> dict[str, list[Plan]]:
        """For each verb, one plan for each square, those that press the foe hardest first."""
        fighters, sheets, menace = state.fighters, self._rules.sheets, self._menace
        grip, foe_at = fighters[seat].grip, fighters[foe].at
        bodies = tuple((fighters[other].at, sheets[other].size) for other in foes)
        on_foot = self._routes.steps_to_strike(sheets[seat].size, 1, bodies)
        ranks, facings = {}, {NOWHERE: -1}
        for to in {plan.to for plan in legal} - {NOWHERE}:
            harm, facings[to] = menace.stance(seat, to, grip, foe, foe_at)
            offsets = menace.gap(seat, to, foe, foe_at)
            ranks[to] = (_PER_STEP_AWAY * on_foot.get(to, offsets[0]) - harm, offsets)
        steps: dict[str, list[Plan]] = defaultdict(list)
        facing_right = [plan for plan in legal if plan.facing == facings[plan.to]]
        for plan in sorted(facing_right, key=lambda plan: ranks[plan.to]):
            steps[plan.verb].append(plan)
        return steps


def _obvious(shots: Sequence[Shot], sp: int) -> Plan | None:
    """Strike a foe who stands in a zone as hard as SP allow, or else rest until they do."""
    open_ = [shot for shot in shots if shot.in_zone]
    affordable = [shot for shot in open_ if shot.attack.sp <= sp]
    if not affordable:
        return WAIT if open_ else None
    verb = max(
        affordable, key=lambda shot: (shot.harm / shot.attack.ap, -shot.attack.ap)
    ).attack.verb
    return Plan(verb, verb)
