"""The Serket Hack's rules, with everything that shows them and plays them."""

from collections.abc import Sequence
from typing import Any

from tiltyard.engine import Emblem, View, name_foes
from tiltyard.engine.forms import FormHints
from tiltyard.engine.studies import Study
from tiltyard.systems.serket import board, styles, words
from tiltyard.systems.serket.rules import LineBattle
from tiltyard.systems.serket.studies import studies


class Serket(LineBattle):
    title = "The Serket Hack"
    summary = "3d6 against the target's Defense, between frontlines and backlines."
    credit = "fluoriteguillotine.com, 2025, building on Total//Effect by Binary Star Games"
    emblem = Emblem(
        "or",
        "M20 8c4 0 6 4 6 9s-3 9-6 9-6-4-6-9 2-9 6-9zM14 12C6 12 2 6 6-1l2 6 4-5c1 4 0 6-2 7l5 "
        "2zM26 12c8 0 12-6 8-13l-2 6-4-5c-1 4 0 6 2 7l-5 2zM13 15l-10-1v2l10 1zM13 19l-9 3 1 2 "
        "9-3zM27 15l10-1v2l-10 1zM27 19l9 3-1 2-9-3zM17 29.5a3 3 0 1 0 6 0 3 3 0 1 0-6 0zM16 36a3"
        " 3 0 1 0 6 0 3 3 0 1 0-6 0zM10.9 38.5a2.6 2.6 0 1 0 5.2 0 2.6 2.6 0 1 0-5.2 0zM10 "
        "38c-5-2-4-8 2-11-2 4 1 6 0 8z",
    )
    form_hints = FormHints(
        templates={"class": "classes"},
        labels={"resolution": "Own dice"},
        sheet_cards=words.sheet_cards,
    )
    default_example = "halberd-line"
    whereabouts = ("line",)

    aggressive = styles.aggressive
    cautious = styles.cautious
    focus_fire = styles.focus_fire
    explain = words.explain
    why_not = words.why_not
    warnings = words.warnings
    piece = board.piece
    board = board.board

    def words(self, option: Any) -> str:
        return super().words(option[1:] if option[:1] == ("declare",) else option)

    def key_figures(self, view: View, seat: int) -> dict[str, Any]:
        return {key: one for key, one in super().key_figures(view, seat).items() if key != "Line"}

    def describe_goal(self, side: int) -> str:
        return f"Take all the Resolve of {name_foes(self, side)}. They lose it by falling to 0 HP."

    def sheet(self, seat: int) -> dict[str, Any]:
        me = (now := self.at(self.first_state)).combatants[seat]
        dice = now.resolution(me).model_dump(include={"dice", "sides", "low", "mid", "high"})
        return {**super().sheet(seat), "class": me.class_.name, "resolution": dice}

    def unread_fields(self, seat: int) -> dict[str, str]:
        name = self.names[seat]
        return {
            "class": f"a class supplies only what a combatant leaves out, and {name}'s own "
            f"figures replace it here. Change those instead, as in {name}.hp"
        }

    def one_more(self, seat: int) -> dict[str, Any]:
        return {**super().one_more(seat), "defense": [n + 1 for n in self.combatants[seat].defense]}

    def studies(self) -> Sequence[Study]:
        return list(studies(self.fresh_copy()))

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        seats, me = range(len(self.names)), {"seat": stored["turn"]}
        figures = {
            "hp": stored["hp"],
            "resolve": stored["resolve"],
            "out": [not resolve for resolve in stored["resolve"]],
            "line": ["back" if seat in stored["backline"] else "front" for seat in seats],
        }
        if stored["turn"] < 0:
            return figures | {"next_step": ["check_for_winner"]}
        order = [{"seat": one.seat} for one in self.order]
        struck = [{"seat": seat} for seat in stored["struck"]]
        step = ["strike", me, stored["attack"], struck] if struck else ["turn", me]
        return figures | {"acting": me, "waiting": order[order.index(me) + 1 :], "next_step": step}
