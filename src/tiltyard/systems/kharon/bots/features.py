"""What the bot's network is shown of a fighter. None of it names a square, a weapon or a person.

After any change here, `learned.npz` must be made again: see docs/bots.md.
"""

from collections.abc import Sequence

from tiltyard.systems.kharon.battle_map import FACINGS
from tiltyard.systems.kharon.bots import tables
from tiltyard.systems.kharon.bots.aiming import MISSED, STILL, Aiming, Cover
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import NOWHERE, UNSEEN
from tiltyard.systems.kharon.sheet import OTHER_GRIP, Ability

_YES = 5
_NO_BLOW = (0,) * 7
_FALLEN = (0,) * 73
_CLOSE = 3


class Features(Aiming):
    summed_up = (
        *("fp", "square", "facing", "grip", "plan", "due"),
        *("rounds", "shut", "next_step", "acting", "waiting"),
    )

    def features(self, me: Fighter) -> Sequence[int]:
        foe = me if me.square == NOWHERE else self._nearest_foe(me)
        if foe is me:
            return _FALLEN
        found: list[int] = []
        self._add_footing(found, me, foe)
        self._add_blows(found, me, foe)
        self._add_crowd(found, me, foe)
        found.extend(tables.armament(me.derived, me.grip))
        found.extend(tables.armament(me.derived, OTHER_GRIP[me.grip]))
        found.extend(tables.reserves(me.derived))
        return found

    def _add_footing(self, found: list[int], me: Fighter, foe: Fighter) -> None:
        """Where the nearest foe is, and what somebody could do to get away."""
        apart, (near, far) = self._apart(me, me.square, foe), self._room(me)
        ahead, aside = self._ahead(me, me.square, FACINGS.index(me.facing), foe)
        run, dodge = me.abilities.get("run"), me.abilities.get("dodge")
        found.extend(
            (
                min(apart, 14),
                _YES if apart == 1 else 0,
                min(max(ahead, -5), 5),
                min(abs(aside), 5),
                len(near),
                len(far) // 2,
                _YES if run and run.sp <= me.sp else 0,
                3 * dodge.steps if dodge and dodge.sp <= me.sp else 0,
                _YES if me.due == 1 and me.plan != UNSEEN else 0,
                _YES if me.due > 1 else 0,
            )
        )

    def _add_blows(self, found: list[int], me: Fighter, foe: Fighter) -> None:
        """The staple attack, the best quick and slow ones that can be paid for, and any wind-up."""
        attacks, room = tables.by_worth(me.derived, me.grip), self._room(foe)
        wind_up, staple = self._wind_up(me), attacks[0] if attacks else None
        quick = slow = None
        usual = quick_cover = slow_cover = MISSED
        best_quick = best_slow = sure = casts = 0
        for attack in attacks:
            if attack.fp:
                casts = max(casts, me.fp // attack.fp)
            is_ready = not me.due and attack.sp <= me.sp and attack.fp <= me.fp
            if not is_ready and attack.verb != attacks[0].verb:
                continue
            cover, harm = self._aimed(me, attack, foe, room), self._share(attack, foe)
            usual = cover if attack.verb == attacks[0].verb else usual
            promise = harm * (1 + 3 * cover[0] + cover[1] + cover[2]) if is_ready else 0
            if attack.ap == 1 and promise > best_quick:
                quick, quick_cover, best_quick = attack, cover, promise
            elif attack.ap > 1 and promise // attack.ap > best_slow:
                slow, slow_cover, best_slow = attack, cover, promise // attack.ap
            if is_ready and cover[0] and attack.ap <= foe.due:
                sure = max(sure, harm)
        coming = self._aimed(me, wind_up, foe, room) if wind_up else MISSED
        if wind_up and coming[0] and me.due <= foe.due:
            sure = self._share(wind_up, foe)
        dodge = foe.abilities.get("dodge")
        iframes = foe.derived.iframes if dodge and dodge.sp <= foe.sp else 0
        blows_weighed = (staple, usual), (quick, quick_cover), (slow, slow_cover), (wind_up, coming)
        for one, cover in blows_weighed:
            found.extend(self._blow(one, cover, foe, iframes) if one else _NO_BLOW)
        harm = max(self.harm(staple.damage, foe), 1) if staple else 1
        blows, cost = (foe.hp + harm - 1) // harm, max(staple.sp, 1) if staple else 1
        found.extend(
            (
                sure,
                _YES if sure == 10 else 0,
                min(2 * casts, 8),
                min(blows, 14),
                _YES if blows <= 2 else 0,
                _YES if blows <= 3 else 0,
                tables.doublings(harm),
                min(2 * (me.sp // cost), 12),
                min(me.sp - cost, 0),
                _YES if me.sp >= cost else 0,
                _YES if me.sp >= cost * blows else 0,
                min(quick.sp, 12) if quick else 0,
                3 * min(slow.ap - 2, 3) if slow else 0,
                _YES if quick and quick.fp else 0,
            )
        )

    def _share(self, attack: Ability, target: Fighter) -> int:
        """The tenths of a target's HP that a hit would take. Only a killing blow takes all."""
        harm = self.harm(attack.damage, target)
        return 10 if harm >= target.hp else min((10 * harm + target.hp - 1) // target.hp, 9)

    def _blow(self, attack: Ability, cover: Cover, foe: Fighter, iframes: int) -> Sequence[int]:
        (here, near, far), share = cover, self._share(attack, foe)
        return (
            share,
            _YES if share == 10 else 0,
            _YES * here,
            near,
            far,
            _YES if near == 10 else 0,
            0 if iframes >= attack.frames else near,
        )

    def _add_crowd(self, found: list[int], me: Fighter, foe: Fighter) -> None:
        """Who else is close, and what somebody's wind-up or staple attack would do to them."""
        foes = friends = hurts = betrays = beset = struck = hunted = 0
        if len(self.combatants) > 2:
            attacks = tables.by_worth(me.derived, me.grip)
            attack = self._wind_up(me) or (attacks[0] if attacks else None)
            for one in self.combatants:
                if one is me or one is foe or one.square == NOWHERE:
                    continue
                apart, is_foe = self._apart(me, me.square, one), one.side != me.side
                foes += is_foe and apart <= _CLOSE
                friends += not is_foe and apart <= _CLOSE
                beset += not is_foe and self._apart(one, one.square, foe) <= _CLOSE
                if attack and apart <= attack.reach + attack.steps and self.can_hurt(me, one):
                    share = self._aimed(me, attack, one, STILL)[0] * self._share(attack, one)
                    hurts += share if is_foe else 0
                    betrays += 0 if is_foe else share
                if one.due == 1 and (coming := self._wind_up(one)) and self.can_hurt(one, me):
                    struck += self._aimed(one, coming, me, STILL)[0] * self._share(coming, me)
                hunted += is_foe and one.hp > foe.hp
        for count in (3 * foes, 3 * friends, 3 * beset, hurts, betrays, struck, 2 * hunted):
            found.append(min(count, 12))
