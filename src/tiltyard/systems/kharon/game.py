"""Kharon's rules, joined to its pictures, its bots, its forms and its report."""

from base64 import b64decode
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from tiltyard.engine import Action, Choice, Emblem, Gauge, Style, View, name_foes
from tiltyard.engine.studies import Study
from tiltyard.files.content import Library
from tiltyard.systems.kharon import words
from tiltyard.systems.kharon.battle_map import FACINGS
from tiltyard.systems.kharon.bots.features import Features
from tiltyard.systems.kharon.bots.shortlist import Shortlist
from tiltyard.systems.kharon.bots.styles import STYLES, plan_round
from tiltyard.systems.kharon.corrections import KharonCorrections
from tiltyard.systems.kharon.forms import FORM_HINTS
from tiltyard.systems.kharon.gear import STATS
from tiltyard.systems.kharon.marks import added_figures, when_due
from tiltyard.systems.kharon.plans import FOOTWORK, UNSEEN, verb_of
from tiltyard.systems.kharon.previews import clashes
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.sheet import HANDS
from tiltyard.systems.kharon.studies import studies
from tiltyard.systems.kharon.warnings import warnings

if TYPE_CHECKING:
    from rich.console import RenderableType

    from tiltyard.engine.printables import Printable

_SIMULATED_ROUNDS = 100
_REMEMBERED_ROUNDS = 256


class Kharon(KharonCorrections, Features, Shortlist):
    title = "Kharon"
    summary = "Sealed plans, facing and commitment on a battle map, with no dice."
    credit = "thecrunchcorner.blogspot.com, 2025"
    emblem = Emblem(
        "azure",
        "M0 14c3 7 7 9 20 9s17-2 20-9c0 12-6 16-20 16S0 26 0 14zM13 22l2-12c-2-7 7-9 6-1l6 "
        "2v2l-5-1 1 10zM29-1h2l-3 23h-2zM5 33q4 3 7.5 0t7.5 0 7.5 0 7.5 0v3q-4 3-7.5 0t-7.5 0-7.5"
        " 0-7.5 0z",
    )
    form_hints = FORM_HINTS
    default_example = "ashen-duel"
    styles = STYLES
    minor_events = ("Aside", "WoundUp")
    map_files = (".dd2vtt", ".uvtt", ".df2vtt")

    def __init__(self, setup: KharonSetup) -> None:
        super().__init__(setup)
        self.has_secrets = self.has_secrets or not setup.rules.public_windups

    @classmethod
    def import_map(
        cls, data: bytes, source: str, tokens: Sequence[tuple[int, int]] = ()
    ) -> dict[str, Any]:
        from tiltyard.systems.kharon.uvtt import encounter_from

        return encounter_from(data, source, tokens)

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        old = stored["fighters"]
        return {
            **{name: [one[name] for one in old] for name in ("hp", "sp", "fp", "due")},
            "out": [not one["hp"] for one in old],
            "square": [one["at"] for one in old],
            "facing": [FACINGS[one["facing"]] for one in old],
            "grip": [list(HANDS)[one["grip"]] for one in old],
            "plan": [one["windup"]["text"] if one["windup"] else "" for one in old],
            "rounds": stored["rounds"],
            "shut": stored.get("shut", 0),
            "next_step": ["check_for_winner"],
        }

    # Secret wind-ups.

    def seen_by(self, state: Any, seats: Collection[int]) -> Any:
        """That a fighter is committed shows. To what, at what cost and for how long does not."""
        if type(self).has_secrets:  # A variant has secrets of its own.
            state = self._hidden_from(state, seats)
        if self.rules.public_windups:
            return state
        figures = {name: list(getattr(state, name)) for name in ("plan", "due", "sp", "fp")}
        for seat, plan in enumerate(state.plan):
            if plan and plan != UNSEEN and seat not in seats:
                paid = self.combatants[seat].derived.abilities[state.grip[seat]][verb_of(plan)]
                figures["plan"][seat], figures["due"][seat] = UNSEEN, 1
                figures["sp"][seat] += paid.sp
                figures["fp"][seat] += paid.fp
        # If a variant stops in mid-round, its answers so far hold everybody's plans.
        seen = state._replace(**{name: tuple(one) for name, one in figures.items()}, answers=())
        return state if seen == state else seen

    def possible_states(self, seen: Any, seats: Collection[int]) -> Mapping[Any, float] | None:
        """A view needs no alternatives, since it asks for each unseen wind-up as a guess."""
        return None if type(self).has_secrets else {seen: 1.0}

    # Showing a fight.

    def status(self, state: Any, seat: int) -> dict[str, Any]:
        me = self.at(state).combatants[seat]
        pose = {"at": self.first_map.name(me.square), "facing": me.facing, "grip": me.grip}
        status = {
            "hp": me.hp,
            "sp": me.sp,
            "fp": me.fp,
            **(dict.fromkeys(pose) if me.out else pose),
            "windup": me.plan or None,
            "due": None if me.is_free else me.due,
        }
        added = (one for one in super().status(state, seat).items() if one[0] not in status)
        return status | dict(added)

    def key_figures(self, view: View, seat: int) -> dict[str, Any]:
        me = self.at(view.state).combatants[seat]
        figures = {"HP": Gauge(me.hp, me.derived.hp), "SP": Gauge(me.sp, me.derived.sp)}
        if any(ability.fp for ability in me.abilities.values()):
            figures["FP"] = Gauge(me.fp, me.derived.fp)
        return figures | added_figures(me)

    def describe_goal(self, side: int) -> str:
        return f"Bring {name_foes(self, side)} to 0 HP. All plan in secret, then move, then strike."

    def describe_commitment(self, view: View, seat: int) -> str:
        me = self.at(view.state).combatants[seat]
        if me.plan == UNSEEN:
            return "an unseen wind-up"
        return f"{me.plan} goes off {when_due(me.due)}" if me.plan else ""

    def sheet(self, seat: int) -> dict[str, Any]:
        me = self.combatants[seat]
        figures = ("hp", "sp", "fp", "slots", "max_load", "iframes", "dodge_distance")
        return {
            "side": me.side,
            **{stat: getattr(me, stat) for stat in STATS},
            **{key: getattr(me.derived, key) for key in (*figures, "damage_resisted")},
            "size": me.size,
            "burden": me.derived.burden,
            "load": float(me.derived.load),
            "weapon": me.weapon.name if me.weapon else None,
            "attacks": {
                grip: {attack.verb: attack.figures() for attack in attacks}
                for grip, attacks in me.derived.attacks.items()
            },
        }

    def draw(self, view: View, considering: Action | None = None) -> "RenderableType":
        from tiltyard.systems.kharon.terminal.battle import BattlePicture

        return BattlePicture(self, view, str(considering or ""))

    def draw_html(self, view: View) -> list[str]:
        from tiltyard.systems.kharon import page

        return page.draw(self, view)

    def backdrop(self) -> bytes | None:
        imported = self.setup.imported
        return b64decode(imported.picture) if imported and imported.picture else None

    def draw_sheet(self, seat: int) -> "RenderableType":
        from tiltyard.systems.kharon.terminal.sheet import draw_sheet

        return draw_sheet(self.combatants[seat])

    @classmethod
    def printables(cls) -> Sequence["Printable"]:
        from tiltyard.systems.kharon.printables import PRINTABLES

        return PRINTABLES

    def describe(self, view: View, seat: int, action: Action) -> str:
        if view.state.answers:  # A variant's own choice, in mid-round.
            return super().describe(view, seat, action)
        return words.descriptions(self, view.state, seat)[str(action)]

    def why_not(self, view: View, seat: int, text: str) -> str | None:
        fight = self.at(view.state)
        return words.why_not(fight, fight.combatants[seat], text)

    def warnings(self) -> list[str]:
        return list(self._warnings)

    @cached_property
    def _warnings(self) -> list[str]:
        """These take a walk of the map, and a table shows them at every move."""
        return warnings(self.at(self.first_state))

    # Bots.

    def every_action(self) -> set[str]:
        ground = self.open_map
        squares = range(ground.width * ground.height)
        floor = [at for at in squares if ground.fits(*ground.place(at), 1)]
        held = (grip for one in self.combatants for grip in one.derived.abilities.values())
        verbs = {verb for abilities in held for verb in abilities}
        ways = verbs.intersection(FOOTWORK)
        moves = {plan for verb in ways for to in floor for plan in ground.plans_to(verb, to)}
        return (verbs - ways) | moves

    def style(self, name: str, number: int | None) -> Style:
        if name not in STYLES:
            return super().style(name, number)
        planned = lru_cache(_REMEMBERED_ROUNDS)(
            lambda state: plan_round(self.prompt(state), self.at(state), name)
        )
        return lambda state, choice: planned(state).get(choice.seat, choice.actions[0])

    def clashes(self, state: Any, choice: Choice, sealed: Mapping[int, Action]) -> set[Action]:
        return clashes(self.at(state), choice, sealed)

    def round_limit(self) -> int:
        return self.rules.max_rounds or _SIMULATED_ROUNDS

    # The report.

    def unread_fields(self, seat: int) -> dict[str, str]:
        one = self.setup.combatants[seat]
        unscaled = f"nothing that {one.name} carries scales with it"
        unread = dict.fromkeys(("strength", "dexterity", "intelligence", "faith", "luck"), unscaled)
        if one.hp:
            unread["vitality"] = f"{one.name}'s HP are given outright. Change {one.name}.hp instead"
        gear = filter(None, (one.weapon, *one.spells))
        scaled = {stat for piece in gear for stat in piece.scaling}
        replaced = f"{one.name}'s own figures replace all that it supplies"
        unread |= {"build": replaced, "monster": replaced}
        return {field: why for field, why in unread.items() if field not in scaled}

    def one_more(self, seat: int) -> dict[str, Any]:
        raised = super().one_more(seat)
        return {stat: raised[stat] for stat in (*STATS, "hp") if stat in raised}

    def studies(self) -> Sequence[Study]:
        return list(studies(self.setup, self.first_map, Library(self.setup.system, self.folder())))
