"""Fixed ways to play, as a game master would run a monster. Both want a fight."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from tiltyard.engine import Action, Choice, Plans
from tiltyard.systems.kharon.bots.situation import Situation
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.state import FOOTWORK, GRIP, NOWHERE, SECRET, WAIT, Plan, State

STYLES = {
    "aggressive": "Takes the shortest way to a foe, and attacks whenever one is in its zones.",
    "cautious": "Evades wind-ups, keeps SP for a dodge, and saves slow attacks for committed foes.",
}

_REMEMBERED_ROUNDS = 1024


def aggressive(situation: Situation) -> Plan:
    openings = situation.openings()
    for attack in openings:
        if attack.sp <= situation.me.sp:
            return attack.plan
    return WAIT if openings else _close_in(situation, situation.attacks)


def cautious(situation: Situation) -> Plan:
    me, dodge = situation.me, situation.ability("dodge")
    if situation.danger(me.at) and (escape := _escape(situation)):
        return escape
    reserve = dodge.sp if dodge else 0
    quickest = min((attack.ap for attack in situation.attacks), default=1)
    openings = [
        each for each in situation.openings() if each.ap == quickest or situation.pinned(each)
    ]
    for attack in openings:
        if min(attack.sp + reserve, situation.sheet.sp) <= me.sp:
            return attack.plan
    if openings:
        return WAIT
    quick = [attack for attack in situation.attacks if attack.ap == quickest]
    return _close_in(situation, quick, reserve, wary=True)


def _escape(situation: Situation) -> Plan | None:
    """The way out of the coming blows that costs least and keeps the fight going."""

    def danger(plan: Plan) -> int:
        return situation.danger(plan.to, situation.sheet.iframes if plan.verb == "dodge" else 0)

    def rank(plan: Plan) -> tuple[object, ...]:
        return danger(plan), situation.closing(plan, situation.attacks)

    quick = [verb for verb in FOOTWORK if (way := situation.ability(verb)) and way.ap == 1]
    staying = situation.danger(situation.me.at)
    safer = [plan for plan in situation.footwork(*quick) if danger(plan) < staying]
    return min(safer, key=rank, default=None)


def _close_in(
    situation: Situation, attacks: Sequence[Ability], reserve: int = 0, wary: bool = False
) -> Plan:
    """Walk, or run while that leaves SP for an attack."""
    if not attacks and situation.usable(1 - situation.me.grip):
        return GRIP
    keeping = reserve + max((attack.sp for attack in attacks), default=0)
    return min(
        situation.footwork("move", "run", keeping=keeping),
        key=lambda plan: (wary and situation.danger(plan.to), situation.closing(plan, attacks)),
    )


class Temperament:
    """Plays one style.

    Two who went for the same square would bump for ever, so each leaves alone the squares that
    those listed earlier would want in this style.
    """

    def __init__(self, rules: Rules, name: str) -> None:
        self._rules = rules
        self._decide = {"aggressive": aggressive, "cautious": cautious}[name]
        self._plans = lru_cache(_REMEMBERED_ROUNDS)(self._plan_round)

    def __call__(self, state: State, choice: Choice) -> Action:
        # A search may ask on behalf of an unseen wind-up, which is too late to have a style.
        return self._plans(state).get(choice.seat, choice.actions[0])

    def _plan_round(self, state: State) -> dict[int, Plan]:
        rules, spoken_for, plans = self._rules, 0, {}
        for choice in cast(Plans, rules.prompt(state)).choices:
            if state.fighters[choice.seat].windup != SECRET:
                plan = self._decide(Situation(rules, state, choice, spoken_for))
                if plan.to != NOWHERE:
                    spoken_for |= rules.board.footprint(plan.to, rules.sheets[choice.seat].size)
                plans[choice.seat] = plan
        return plans
