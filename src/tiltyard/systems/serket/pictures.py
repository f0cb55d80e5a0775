"""The battlefield and a combatant's sheet, for a terminal."""

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tiltyard.engine import Action, View
from tiltyard.systems.serket.hints import drawn_lines
from tiltyard.systems.serket.rules import Battle, Declare, SerketRules
from tiltyard.systems.total_effect.effect import TIERS, percent
from tiltyard.systems.total_effect.turns import NOBODY
from tiltyard.systems.total_effect.widgets import (
    forecast_cells,
    forecast_table,
    health_bar,
    last_roll,
    side_colour,
)

_LABEL_WIDTH = 6
_WIDTH = 80 - _LABEL_WIDTH
_WIDEST_CARD = 24
_MOST_ABREAST = 4


def battlefield(game: SerketRules, view: View, considering: Action | None) -> RenderableType:
    state: Battle = view.state
    aim = considering if isinstance(considering, Declare) else None
    if state.struck:
        aim = Declare("", state.attack, NOBODY, state.struck)
    parts: list[RenderableType] = []
    # The first side is drawn last, nearest the reader, so that the frontlines face each other.
    for side in reversed(range(len(game.sides))):
        parts += _side(game, state, side, aim)
    if aim:
        parts.append(_preview(game, state, aim))
    else:
        parts += last_roll(game, view)
    return Group(*parts)


def _side(game: SerketRules, state: Battle, side: int, aim: Declare | None) -> list[RenderableType]:
    seats = game.members[side]
    out = [game.names[seat] for seat in seats if not state.resolve[seat]]
    title = Text(game.sides[side], f"bold {side_colour(side)}")
    title.append(f"  out: {', '.join(out)}" if out else "", "not bold dim")
    lines = drawn_lines(game, state, side)
    return [title, *(_line(game, state, label, row, aim) for label, row in lines)]


def _line(
    game: SerketRules, state: Battle, label: str, row: list[int], aim: Declare | None
) -> RenderableType:
    width = min(_WIDEST_CARD, _WIDTH // min(len(row), _MOST_ABREAST))
    grid = Table.grid()
    grid.add_column(width=_LABEL_WIDTH)
    for start in range(0, len(row), _MOST_ABREAST):
        cards = [_card(game, state, s, width, aim) for s in row[start : start + _MOST_ABREAST]]
        grid.add_row(Text(f"\n{'  ...' if start else label}", "dim"), *cards)
    return grid


def _card(game: SerketRules, state: Battle, seat: int, width: int, aim: Declare | None) -> Panel:
    one, hp, resolve = game.cast[seat], state.hp[seat], state.resolve[seat]
    frame, colour, note, at_risk = box.ROUNDED, side_colour(game.side_of[seat]), "", 0.0
    if aim and seat in aim.struck:
        at_risk = game.forecast(state.turn, aim.attack, seat).mean
        note = "struck" if aim.target == NOBODY else "target" if seat == aim.target else "splash"
        frame, colour = box.DOUBLE, "red"
    elif seat == state.turn:
        frame, note = box.HEAVY, "to act"
    elif not resolve:
        colour, note = "dim", "out"
    figure = f" {hp}/{one.hp}"
    health = Text.assemble("HP ", health_bar(hp, one.hp, width - 7 - len(figure), at_risk), figure)
    defense = "Def {},{}".format(*one.defense)
    guard = f"{defense} Resolve {resolve}"
    if len(guard) > width - 4:
        guard = f"{defense} R{resolve}"
    return Panel(
        Group(health, Text(guard)),
        frame,
        title=_clipped(one.name, width - 6),
        title_align="left",
        subtitle=Text(note) if note else None,
        subtitle_align="right",
        border_style=colour,
        width=width,
    )


def _clipped(name: str, width: int) -> Text:
    """A long name keeps its last word, which is often all that tells it from the next."""
    text = Text(name, "bold")
    head, _, number = name.rpartition(" ")
    if text.cell_len > width and head and len(number) <= 3:
        text = Text(head, "bold")
        text.truncate(width - len(number) - 1, overflow="ellipsis")
        text.append(f" {number}")
    text.truncate(width, overflow="ellipsis")
    return text


def _preview(game: SerketRules, state: Battle, aim: Declare) -> Table:
    table = forecast_table(("struck", "Defense"), ("to 0 HP",))
    for seat in aim.struck:
        forecast = game.forecast(state.turn, aim.attack, seat)
        table.add_row(
            Text(game.names[seat]),
            Text(str(list(game.cast[seat].defense))),
            *forecast_cells(forecast),
            Text(percent(forecast.at_least(state.hp[seat]))),
        )
    return table


def sheet(game: SerketRules, seat: int) -> RenderableType:
    one, dice = game.cast[seat], game.resolution(seat)
    deals = ", ".join(f"{t} {d}" for t, d in zip(TIERS, dice.deals, strict=True))
    enemies = {
        other.defense: enemy for enemy, other in enumerate(game.cast) if other.side != one.side
    }
    table = forecast_table(("attack", "", "Defense"))
    for index, attack in enumerate(one.attacks):
        bonus = f", {attack.bonus:+}" if attack.bonus else ""
        labels = [Text(attack.name), Text(f"{attack.range}, {attack.area}{bonus}")]
        for defense, enemy in sorted(enemies.items()):
            cells = forecast_cells(game.forecast(seat, index, enemy))
            table.add_row(*labels, Text(str(list(defense))), *cells)
            labels = [Text(), Text()]
    return Group(
        Text.assemble((one.name, "bold"), (f" · {one.class_.name} · {one.side}", "dim")),
        Text(f"  HP {one.hp}, Resolve {one.resolve}, Defense {list(one.defense)}, {one.line}line"),
        Text(f"  Rolls {dice.dice}d{dice.sides}: {deals}"),
        table if one.attacks else Text("  No attacks."),
    )
