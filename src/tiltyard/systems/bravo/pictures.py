"""A duel in the terminal: each bravo's Fight Dice and Poise, and their latest roll."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tiltyard.engine import View, drawing
from tiltyard.systems.bravo.rules import Duel, DuelRules
from tiltyard.systems.bravo.words import poise_figure, standing

_HALF_WIDTH = 37
_COLOURS = ("cyan", "magenta")


def draw(game: DuelRules, view: View) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(width=_HALF_WIDTH, overflow="fold")
    table.add_column(width=_HALF_WIDTH, overflow="fold")
    for row in (_name, _figures, _latest_roll):
        cells = [row(game, view, seat) for seat in (0, 1)]
        if any(cells):
            table.add_row(*cells)
    return table


def _name(game: DuelRules, view: View, seat: int) -> RenderableType:
    state: Duel = view.state
    marker = "▶ " if state.seat == seat and state.stage not in ("toss", "over") else ""
    name = Text(marker + game.names[seat], f"bold {_COLOURS[seat]}")
    return name.append(f"  {standing(state, seat)}", "not bold dim")


def _figures(game: DuelRules, view: View, seat: int) -> RenderableType:
    state: Duel = view.state
    colour, poise = _COLOURS[seat], state.poise[seat]
    dice = drawing.tally(
        state.fight_dice[seat], game.starting_dice[seat], Text("◆", colour), Text("◇", "dim")
    )
    most = max(game.rules.die_sides, game.rules.warmed_up_poise)
    cell = 2 if most <= 10 else 1
    gauge = Text.assemble(("█" * cell * poise, colour), ("·" * cell * (most - poise), "dim"))
    figure = poise_figure(state, seat)
    return Group(Text.assemble("FD    ", dice), Text.assemble("Poise ", gauge, f" {figure}"))


def _latest_roll(game: DuelRules, view: View, seat: int) -> RenderableType:
    for line in reversed(view.log):
        if line.faces and line.seat == seat:
            purpose = getattr(line.detail, "purpose", "")
            dice = drawing.dice(line.faces, line.sides, _HALF_WIDTH, _COLOURS[seat])
            return Group(dice, Text(f"last rolled {purpose}", "dim"))
    return ""
