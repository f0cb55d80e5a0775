"""Who is winning: the guess at the end of the bot's search.

A side's strength is its health times its hitting power, as in Lanchester's square law. Health is
marked down for the blows that threaten it, which is what makes footwork worth anything.
"""

from functools import lru_cache
from itertools import chain
from math import sqrt

from tiltyard.systems.kharon.bots.menace import Menace, staple
from tiltyard.systems.kharon.rules import Rules, declares, evades
from tiltyard.systems.kharon.sheet import Sheet
from tiltyard.systems.kharon.state import FOOTWORK, SECRET, Fighter, State

_SHARPNESS = 2.0
_DOUBT = 0.05
_DOUBT_PER_SQUARE = 0.01
_FAR = 12

# The share of hitting power that is lost.
_WITHOUT_SP = 0.3
_WITHOUT_FP = 0.06
_IN_A_USELESS_GRIP = 0.2
_PER_SQUARE_APART = 0.015

# The chance that a blow lands, by the best answer that its target has.
_IF_HELPLESS = 0.9
_IF_IT_COSTS_SP = 0.2
_IF_A_STEP_WILL_DO = 0.1

_IF_BUSY_ESCAPING = 0.25
"""What is left of the threat from a fighter who must get out of a blow's way."""


class Outlook:
    def __init__(self, rules: Rules, menace: Menace, side_of: tuple[int, ...]) -> None:
        self._rules, self._menace, self._side_of = rules, menace, side_of
        self._sides = range(max(side_of) + 1)
        seats = range(len(side_of))
        self._blows = [_usual_blow(sheet) for sheet in rules.sheets]
        self._blow_taken = [
            rules.harm(
                max(self._blows[foe] for foe in seats if side_of[foe] != side_of[seat]), seat
            )
            or 1
            for seat in seats
        ]
        self._power = lru_cache(10_000)(self._hitting_power)
        self._health = lru_cache(10_000)(self._staying_power)

    def score(self, state: State, side: int) -> float:
        fighters, side_of, menace = state.fighters, self._side_of, self._menace
        standing = [seat for seat, fighter in enumerate(fighters) if fighter.hp]
        foes = [[seat for seat in standing if side_of[seat] != own] for own in self._sides]
        if not all(foes):
            return float(not foes[side]) if standing else 0.5
        spared, escaping = self._after_windups(state, standing)
        powers, closest = [0.0] * len(foes), _FAR
        for seat in standing:
            me, foe = fighters[seat], menace.nearest_foe(fighters, seat, foes[side_of[seat]])
            apart = min(menace.gap(seat, me.at, foe, fighters[foe].at)[0], _FAR)
            closest = min(closest, apart)
            power = self._power(seat, me.sp, me.fp, me.grip)
            powers[side_of[seat]] += power * (1 - _PER_SQUARE_APART * apart)
            if declares(me) and apart <= menace.ranges[seat] + 1:
                loss = self._threat(seat, me, foe, fighters[foe])
                spared[foe] *= 1 - (loss * _IF_BUSY_ESCAPING if seat in escaping else loss)
        healths = [0.0] * len(foes)
        for seat in standing:
            healths[side_of[seat]] += self._health(seat, fighters[seat].hp) * spared[seat]
        strengths = [(h * p) ** _SHARPNESS for h, p in zip(healths, powers, strict=True)]
        if not strengths[side]:
            return 0.0
        # A lead is worth less from afar, so whoever has it closes in.
        doubt = _DOUBT + _DOUBT_PER_SQUARE * closest
        even = 1 / (len(strengths) - strengths.count(0))
        share: float = strengths[side] / sum(strengths)
        return (1 - doubt) * share + doubt * even

    def _threat(self, seat: int, me: Fighter, foe: int, them: Fighter) -> float:
        """The share of a foe's health that a free fighter's best attack can expect to take."""
        worst = 0.0
        shots = self._menace.shots(seat, me.at, me.facing, me.grip, foe, them.at)
        for attack, harm, chance, in_zone in shots:
            if attack.is_affordable(me.sp, me.fp):
                if them.due >= attack.ap:
                    chance = _IF_HELPLESS * in_zone
                worst = max(worst, chance * self._share(foe, them.hp, harm))
        return worst

    def _after_windups(self, state: State, standing: list[int]) -> tuple[list[float], set[int]]:
        """The share of each one's health that wind-ups should spare, and who must get away now."""
        rules, fighters = self._rules, state.fighters
        spared, escaping = [1.0] * len(fighters), set()
        for seat in standing:
            me = fighters[seat]
            if me.windup is None or me.windup == SECRET:
                continue
            attack = rules.sheets[seat].abilities[me.grip][me.windup.verb]
            lit = rules.threat(state, seat, me.windup)
            for target in rules.caught(state, seat, lit):
                them = fighters[target]
                dodges = evades(rules.sheets[target].iframes, attack)
                chance = self._landing(state, seat, target, lit, dodges)
                if chance < _IF_HELPLESS and me.due == 1:
                    escaping.add(target)
                harm = rules.harm(attack.damage, target)
                spared[target] *= 1 - chance * self._share(target, them.hp, harm)
        return spared, escaping

    def _landing(self, state: State, seat: int, target: int, lit: int, dodges: bool) -> float:
        """The chance that a wind-up lands on a target who stands in its zones."""
        rules, me, them = self._rules, state.fighters[seat], state.fighters[target]
        rounds = me.due - them.due
        if rounds <= 0:
            return _IF_HELPLESS
        mine = rules.board.footprint(me.at, rules.sheets[seat].size)
        abilities = rules.sheets[target].abilities[them.grip]
        for verb in FOOTWORK:
            way = abilities.get(verb)
            if way and way.sp <= them.sp and way.ap <= rounds:
                steps = way.steps + (rounds - way.ap) * abilities["move"].steps
                room = self._menace.room(target, them.at, min(steps, _FAR), mine)
                if (dodges and verb == "dodge") or not all(body & lit for body in room):
                    return _IF_IT_COSTS_SP if way.sp else _IF_A_STEP_WILL_DO
        return _IF_HELPLESS

    def _share(self, seat: int, hp: int, harm: int) -> float:
        return 1.0 if harm >= hp else 1 - self._health(seat, hp - harm) / self._health(seat, hp)

    def _staying_power(self, seat: int, hp: int) -> float:
        """Halfway between HP and whole blows: the last point takes a blow, as the last four do."""
        blow = self._blow_taken[seat]
        return (hp + -(-hp // blow) * blow) / 2

    def _hitting_power(self, seat: int, sp: int, fp: int, grip: int) -> float:
        sheet = self._rules.sheets[seat]
        fresh = 1 - _WITHOUT_SP + _WITHOUT_SP * sqrt((sp + 1) / (sheet.sp + 1))
        focused = 1 - _WITHOUT_FP + _WITHOUT_FP * (fp + 1) / (sheet.fp + 1)
        armed = any(attack.fp <= fp for attack in sheet.attacks[grip])
        return self._blows[seat] * fresh * focused * (1 if armed else 1 - _IN_A_USELESS_GRIP)


def _usual_blow(sheet: Sheet) -> int:
    """Damage a round."""
    attack = staple(chain(*sheet.attacks))
    return max(attack.damage // attack.ap, 1) if attack else 1
