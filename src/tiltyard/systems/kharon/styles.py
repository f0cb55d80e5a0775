"""Fixed ways to play, as a game master would run a monster. Both want a fight."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from tiltyard.engine import Action, Choice, Plans
from tiltyard.systems.kharon.outlook import Outlook
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.state import GRIP, NOWHERE, SECRET, WAIT, Plan, State

STYLES = {
    "aggressive": "Takes the shortest way to a foe, and attacks whenever one is in its zones.",
    "cautious": "Evades wind-ups, keeps SP for a dodge, and saves slow attacks for committed foes.",
}

_REMEMBERED_ROUNDS = 1024


def aggressive(outlook: Outlook) -> Plan:
    openings = outlook.openings()
    for attack in openings:
        if attack.sp <= outlook.me.sp:
            return Plan(attack.verb, attack.verb)
    return WAIT if openings else _close_in(outlook, outlook.attacks)


def cautious(outlook: Outlook) -> Plan:
    me, dodge = outlook.me, outlook.ability("dodge")
    if outlook.danger(me.at) and (escape := _escape(outlook)):
        return escape
    reserve = dodge.sp if dodge else 0
    quickest = min((attack.ap for attack in outlook.attacks), default=1)
    openings = [each for each in outlook.openings() if each.ap == quickest or outlook.pinned(each)]
    for attack in openings:
        if min(attack.sp + reserve, outlook.sheet.sp) <= me.sp:
            return Plan(attack.verb, attack.verb)
    if openings:
        return WAIT
    quick = [attack for attack in outlook.attacks if attack.ap == quickest]
    return _close_in(outlook, quick, reserve, wary=True)


def _escape(outlook: Outlook) -> Plan | None:
    """The way out of the coming blows that costs least and keeps the fight going."""

    def danger(plan: Plan) -> int:
        return outlook.danger(plan.to, outlook.sheet.iframes if plan.verb == "dodge" else 0)

    quick = [v for v in ("move", "run", "dodge") if (way := outlook.ability(v)) and way.ap == 1]
    safer = [
        plan for plan in outlook.footwork(*quick) if danger(plan) < outlook.danger(outlook.me.at)
    ]
    return min(
        safer, key=lambda plan: (danger(plan), outlook.closing(plan, outlook.attacks)), default=None
    )


def _close_in(
    outlook: Outlook, attacks: Sequence[Ability], reserve: int = 0, wary: bool = False
) -> Plan:
    """Walk, or run while that leaves SP for an attack."""
    if not attacks and outlook.usable(1 - outlook.me.grip):
        return GRIP
    keeping = reserve + max((attack.sp for attack in attacks), default=0)
    return min(
        outlook.footwork("move", "run", keeping=keeping),
        key=lambda plan: (wary and outlook.danger(plan.to), outlook.closing(plan, attacks)),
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
                plan = self._decide(Outlook(rules, state, choice, spoken_for))
                if plan.to != NOWHERE:
                    spoken_for |= rules.board.footprint(plan.to, rules.sheets[choice.seat].size)
                plans[choice.seat] = plan
        return plans
