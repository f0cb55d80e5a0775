"""The battlefield: each side's lines, with the first side nearest the reader."""

from tiltyard.engine import View
from tiltyard.engine.board import Board, Company, Meter, Piece, Row
from tiltyard.systems.serket.rules import LineBattle
from tiltyard.systems.serket.setup import Character
from tiltyard.systems.total_effect.blows import latest_blow


def piece(game: LineBattle, view: View, me: Character) -> Piece:
    """The row shows the line, and a lone Resolve goes without saying."""
    plain, left_out = (
        LineBattle.piece(game, view, me),
        ("Line", "Resolve" * (me.sheet.resolve == 1)),
    )
    meters = [meter for meter in plain.meters if meter.label not in left_out]
    is_struck = game.next_step[0] == "strike" and me in game.next_step[3]
    return plain._replace(
        meters=[*meters, Meter("Defense", "{}/{}".format(*me.defense))],
        notes=["struck"] * is_struck,
    )


def board(game: LineBattle, view: View) -> Board:
    plain, now = LineBattle.board(game, view), game.at(view.state)
    pieces = {one.seat: one for one in plain.pieces()}
    companies = []
    for side in reversed(range(len(game.sides))):
        anybody = now.combatants[game.side_of.index(side)]
        back = [one for one in now.allies(anybody) if one.line == "back"]
        lines = {"back": back, "front": now.frontline(anybody)}
        rows = [Row([pieces[one.seat] for one in line], label) for label, line in lines.items()]
        companies.append(Company(side, rows if side else rows[::-1]))
    return plain._replace(companies=companies, trays=latest_blow(view, game.names))
