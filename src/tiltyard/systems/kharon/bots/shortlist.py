"""Which of a hundred legal plans the bot weighs.

It keeps the attacks that might land, one facing for each step, and the best few runs and dodges.
Out of everybody's reach it keeps only ways to close in, since the way round a wall looks like a
retreat, and two who each waited for the other would never fight.
"""

from collections.abc import Sequence
from typing import Any

from tiltyard.systems.kharon.battle_map import FACINGS
from tiltyard.systems.kharon.bots import tables
from tiltyard.systems.kharon.bots.aiming import MISSED, STILL, Aiming
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import NOWHERE, UNSEEN
from tiltyard.systems.kharon.sheet import OTHER_GRIP, Ability

Threat = tuple[Fighter, Ability, int, int]
"""An attack that may be coming: whose it is, and the square and the facing that it strikes from."""
Step = tuple[str, int, int, int]
"""A plan that moves, its square, how hard it presses the foe, and the harm that may fall there."""

_MOST_IN_A_DUEL, _MOST_IN_A_CROWD = 24, 12
_MOST_ATTACKS = 4


class Shortlist(Aiming):
    def shortlist(self, me: Fighter, options: Sequence[Any]) -> Sequence[Any]:
        foe = self._nearest_foe(me)
        if me.plan == UNSEEN or foe is me:
            return options[:_MOST_IN_A_DUEL]
        threats, shots = self._threats_to(me), self._shots(me)
        moves = self._steps(me, "move", foe, threats, options)
        if not moves:
            return options[:_MOST_IN_A_DUEL]
        runs = self._steps(me, "run", foe, threats, options)
        if not shots and not any(step[3] for step in moves):
            return self._approaches(me, foe, moves, runs)
        moves = [step for step in moves if step[1] != me.square or not self._stays(me, step)]
        pressing = sorted(moves, key=lambda step: -step[2])
        kinds = [
            [attack.verb for attack in shots if attack.sp <= me.sp][:_MOST_ATTACKS],
            [step[0] for step in pressing if not step[3]],
            [step[0] for step in pressing if step[3]],
            ["wait", *tables.added_verbs(me.derived, me.grip), "grip"],
            self._best_runs(runs),
            self._best_dodges(me, foe, threats, options),
        ]
        # The end of the list may be cut off, so its head holds one plan of each kind.
        longest = max(len(kind) for kind in kinds)
        mixed = [kind[rank] for rank in range(longest) for kind in kinds if rank < len(kind)]
        openings = [one.verb for one in shots if self._aimed(me, one, foe, STILL)[0]]
        obvious = [plan for plan in mixed if plan in openings][:1] or [
            step[0] for step in pressing[:1]
        ]
        return obvious + mixed[: _MOST_IN_A_DUEL if len(self.tokens()) == 2 else _MOST_IN_A_CROWD]

    def _stays(self, me: Fighter, step: Step) -> bool:
        """Whether a move neither steps nor turns, so that waiting does as well."""
        return step[0] == self.map.plans_to("move", me.square)[FACINGS.index(me.facing)]

    def _shots(self, me: Fighter) -> list[Ability]:
        """The attacks that FP allow and that might catch a foe, the most promising first."""
        shots = []
        for attack in me.derived.attacks[me.grip]:
            promise = 0
            for one in self.combatants if attack.fp <= me.fp else ():
                if one.square != NOWHERE and one.side != me.side:
                    here, near, far = self._aimed(me, attack, one, self._room(one))
                    if near or (attack.ap > 1 and far > 2):
                        promise += attack.damage * (5 * here + near + far)
            if promise:
                shots.append((attack, promise // attack.ap))
        return [shot[0] for shot in sorted(shots, key=lambda shot: -shot[1])]

    def _threats_to(self, me: Fighter) -> list[Threat]:
        """The wind-ups that could hurt somebody, and the attacks that foes could make at once."""
        threats = []
        for one in self.tokens():
            if not self.can_hurt(one, me):
                continue
            wind_up, turn = self._wind_up(one), FACINGS.index(one.facing)
            for attack in (wind_up,) if wind_up else one.derived.attacks[one.grip]:
                is_sudden = one.plan == UNSEEN if attack.ap > 1 else not one.plan
                is_paid = attack.sp <= one.sp and attack.fp <= one.fp
                span = attack.reach + attack.steps + me.derived.stride
                is_near = self._apart(me, me.square, one) <= span
                if is_near and (wind_up or (one.side != me.side and is_sudden and is_paid)):
                    at = self._lunged(one, one.square, turn, attack, me)
                    threats.append((one, attack, at, turn))
        return threats

    def _steps(
        self, me: Fighter, verb: str, foe: Fighter, threats: list[Threat], options: Sequence[Any]
    ) -> list[Step]:
        """A plan for each square that a way of moving can name, with the best facing there."""
        way, ground, steps = me.abilities.get(verb), self.map, []
        if not way or way.sp > me.sp:
            return []
        for to in tables.walks(ground, me.square, me.size, way.fewest, way.steps):
            if ground.plans_to(verb, to)[0] not in options:
                continue
            (pressure, turn), harm = self._stance(me, to, me.grip, foe), 0
            for one, attack, at, its_turn in threats:
                if verb != "dodge" or not me.can_roll_through(attack):
                    harm += attack.damage * self._cover(one, at, its_turn, attack, me, to, STILL)[0]
            steps.append((ground.plans_to(verb, to)[turn], to, pressure, harm))
        return steps

    def _stance(self, me: Fighter, at: int, grip: str, foe: Fighter) -> tuple[int, int]:
        """How hard a grip's staple attack presses a foe from a square, and with which facing."""
        attacks, room, best = tables.by_worth(me.derived, grip), self._room(foe), (-1000, 0)
        apart = self._apart(me, at, foe)
        is_near = attacks and apart <= attacks[0].reach + attacks[0].steps + 2
        for turn in range(4):
            here, near, far = MISSED
            if is_near:
                start = self._lunged(me, at, turn, attacks[0], foe)
                here, near, far = self._cover(me, start, turn, attacks[0], foe, foe.square, room)
            ahead = min(max(self._ahead(me, at, turn, foe)[0], -apart), apart)
            pressure = 12 * here + 4 * near + far + 3 * ahead - 4 * apart
            best = (pressure, turn) if pressure > best[0] else best
        return best

    def _best_runs(self, runs: list[Step]) -> list[str]:
        """The safest that press hardest, the hardest of all, and the furthest flight."""
        if not runs:
            return []
        safest = sorted(runs, key=lambda step: 1000 * step[3] - step[2])
        hardest = max(runs, key=lambda step: step[2])
        furthest = min(runs, key=lambda step: 1000 * step[3] + step[2])
        return [step[0] for step in (safest[0], hardest, furthest, *safest[1:3])]

    def _best_dodges(
        self, me: Fighter, foe: Fighter, threats: list[Threat], options: Sequence[Any]
    ) -> list[str]:
        """A dodge is worth its SP only if it rolls through something, or outruns a move."""
        dodge = me.abilities.get("dodge")
        rolls = any(me.can_roll_through(threat[1]) for threat in threats)
        if not (dodge and threats and (rolls or dodge.steps > self.rules.move_distance)):
            return []
        dodges = self._steps(me, "dodge", foe, threats, options)
        return [step[0] for step in sorted(dodges, key=lambda step: 1000 * step[3] - step[2])[:2]]

    def _approaches(
        self, me: Fighter, foe: Fighter, moves: list[Step], runs: list[Step]
    ) -> list[str]:
        bodies = tuple([(one.square, one.size) for one in self.tokens() if one.side != me.side])
        plans = []
        for verb, steps, most in (("move", moves, 4), ("run", runs, 2)):
            if steps:
                way = me.abilities[verb]
                squares = tables.walks(self.map, me.square, me.size, 0, way.steps)
                left = tables.steps_left(self.map, me.size, bodies, squares)
                ranked = sorted(steps, key=lambda one: 1000 * left[squares.index(one[1])] - one[2])
                plans.append(ranked[0][0])
                for plan, to, pressure, _ in ranked[1:most]:
                    if pressure > 0 or left[squares.index(to)] < left[squares.index(me.square)]:
                        plans.append(plan)
        if 2 * me.sp < me.derived.sp:
            plans.append("wait")
        held, other = [self._bite(me, grip, foe) for grip in (me.grip, OTHER_GRIP[me.grip])]
        return [*plans, "grip"] if other > held else plans

    def _bite(self, me: Fighter, grip: str, foe: Fighter) -> int:
        """A rough worth of a grip, which decides whether to change it on the way to a fight."""
        attacks = [one for one in tables.by_worth(me.derived, grip) if one.fp <= me.fp]
        if not attacks:
            return 0
        usual = attacks[0]
        return self.harm(usual.damage, foe) * (usual.reach + usual.steps) // usual.ap**2
