"""Total//Effect's rules, with everything that shows them and plays them."""

from typing import Any

from tiltyard.engine import Emblem, View, name_foes
from tiltyard.engine.board import Board, Holding, Piece, Place
from tiltyard.engine.forms import FormHints
from tiltyard.systems.total_effect import styles, words
from tiltyard.systems.total_effect.blows import latest_blow
from tiltyard.systems.total_effect.rules import RowFight
from tiltyard.systems.total_effect.setup import Adventurer


class TotalEffect(RowFight):
    title = "Total//Effect"
    summary = "3d6 against the move's own thresholds, on a row of places with range bands."
    credit = "Binary Star Games, as seen in Valiant Horizon"
    emblem = Emblem(
        "teal",
        "M14 1h7l-7 24H7zM26 1h7l-7 24h-7zM5 32a4 4 0 1 0 8 0 4 4 0 1 0-8 0zM16 37a4 4 0 1 0 8 0 "
        "4 4 0 1 0-8 0zM27 32a4 4 0 1 0 8 0 4 4 0 1 0-8 0z",
    )
    form_hints = FormHints(placement=("place",), sheet_cards=words.sheet_cards)
    default_example = "ranger-and-brute"
    whereabouts = ("place",)

    aggressive = styles.aggressive
    cautious = styles.cautious
    explain = words.explain
    why_not = words.why_not
    warnings = words.warnings

    def words(self, option: Any) -> str:
        return super().words(option[:0:-1] if option[:1] == ("use",) else option)

    def describe_goal(self, side: int) -> str:
        return f"Bring {name_foes(self, side)} to 0 HP. Step into a move's range, then use it."

    def board(self, view: View) -> Board:
        now, places = self.at(view.state), []
        for place in range(1, self.rules.places + 1):
            here = [one.seat for one in now.combatants if one.place == place and not one.out]
            band = self.rules.band(abs(place - now.acting.place)) if now.acting else None
            places.append(Place(str(place), here, (band or "").title(), f"step {place}"))
        return super().board(view)._replace(places=places, trays=latest_blow(view, self.names))

    def piece(self, view: View, me: Adventurer) -> Piece:
        piece = super().piece(view, me)
        return piece._replace(
            meters=[meter for meter in piece.meters if meter.label != "Place"],
            holdings=[
                Holding(
                    move.name,
                    "Mid {}, High {}".format(*self.blow(move).thresholds),
                    ", ".join(move.ranges),
                )
                for move in me.moves
            ],
        )

    def one_more(self, seat: int) -> dict[str, Any]:
        return {"hp": self.setup.combatants[seat].hp + 1}

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        me, foe = {"seat": stored["turn"]}, {"seat": stored["target"]}
        step = ["strike", me, foe, stored["move"]] if stored["target"] >= 0 else ["attack", me]
        figures = {
            "hp": stored["hp"],
            "place": stored["places"],
            "out": [not hp for hp in stored["hp"]],
        }
        if stored["turn"] < 0:
            return figures | {"next_step": ["check_for_winner"]}
        order = [{"seat": one.seat} for one in self.order]
        turn = {"acting": me, "waiting": order[order.index(me) + 1 :]}
        return figures | turn | {"next_step": step if stored["stepped"] else ["turn", me]}
