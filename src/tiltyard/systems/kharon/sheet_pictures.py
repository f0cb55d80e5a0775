"""A combatant's sheet, with a zone diagram for each attack."""

from collections.abc import Iterator

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tiltyard.systems.kharon.board import FLOOR, Board
from tiltyard.systems.kharon.events import counted
from tiltyard.systems.kharon.explanations import cost
from tiltyard.systems.kharon.gear import STATS
from tiltyard.systems.kharon.pictures import ARROWS, LIT
from tiltyard.systems.kharon.setup import KharonCombatant
from tiltyard.systems.kharon.sheet import GRIPS, Ability, Sheet
from tiltyard.systems.kharon.zones import lit_squares

_NORTH = 0
MOST_REACH_DRAWN = 8
_STATS_IN_A_ROW = 5
_BURDENS = {"light": "light", "heavy": "heavy: no running", "overloaded": "no running or dodging"}


def draw_sheet(one: KharonCombatant, sheet: Sheet) -> RenderableType:
    parts: list[RenderableType] = [Text(one.about, "italic")] if one.about else []
    parts += [_stats(one), Text(), *_derived(sheet)]
    if weapon := one.weapon:
        parts += [Text(), _heading(weapon.name, weapon.about), _cards(sheet, spells=False)]
    if one.spells:
        filled = sum(spell.slots for spell in one.spells)
        slots = f"{filled} of {counted(sheet.slots, 'slot')}"
        parts += [Text(), _heading("spells", slots), _cards(sheet, spells=True)]
    if any(sheet.attacks):
        parts += [Text(), Text("↑ the token, facing up   * lit   : its advance", "dim")]
    title = Text.assemble((one.name, "bold"), f" ({one.side})")
    return Panel(Group(*parts), title=title, title_align="left", border_style="dim")


def zone_diagram(attack: Ability, size: int) -> Text:
    """An attack on open floor, by the rule that resolves it."""
    reach = min(attack.reach, MOST_REACH_DRAWN)
    width = size + 2 * reach
    board = Board("\n".join([FLOOR * width] * (width + attack.steps)))
    end, start = board.square(reach, reach), board.square(reach, reach + attack.steps)
    lit = lit_squares(board, end, size, _NORTH, attack.zones, reach)
    trail = 0
    for at in range(end, start + 1, width):
        trail |= board.footprint(at, size)
    layers = (
        (board.footprint(end, size), ARROWS[_NORTH], "bold reverse"),
        (lit, "*", LIT),
        (trail, ":", "bold"),
    )
    lines = []
    for row in range(board.height):
        bits = [1 << board.square(column, row) for column in range(width)]
        if (lit | trail) & sum(bits):
            cells = [
                next((c for c in layers if c[0] & bit), (0, "·", "bright_black")) for bit in bits
            ]
            lines.append(Text.assemble(*((f"{mark} ", style) for _, mark, style in cells)))
    return Text("\n", no_wrap=True).join(lines)


def _heading(name: str, about: str) -> Text:
    return Text.assemble((name, "bold underline"), (f"  {about}", "italic"))


def _stats(one: KharonCombatant) -> Table:
    grid = Table.grid(padding=(0, 2))
    cells = [Text.assemble((f"{s.title()} ", "dim"), str(getattr(one, s))) for s in STATS]
    for first in range(0, len(cells), _STATS_IN_A_ROW):
        grid.add_row(*cells[first : first + _STATS_IN_A_ROW])
    return grid


def _derived(sheet: Sheet) -> Iterator[Text]:
    yield _figures(
        ("HP", sheet.hp),
        ("SP", sheet.sp),
        ("FP", sheet.fp),
        ("Slots", sheet.slots),
        ("Load", f"{float(sheet.load):g} of {sheet.max_load} ({_BURDENS[sheet.burden]})"),
    )
    yield _figures(
        ("I-frames", sheet.iframes),
        ("Dodge distance", sheet.dodge_distance),
        ("Resisted from each hit", sheet.damage_resisted),
        ("Size", sheet.size),
    )
    yield Text()
    for way in sheet.abilities[0].values():
        if not way.zones:
            steps = f"; up to {counted(way.steps, 'step')}" if way.steps else ""
            yield Text.assemble((f"{way.verb:<6}", "bold"), cost(way) + steps)


def _figures(*figures: tuple[str, object]) -> Text:
    parts = (Text.assemble((f"{name} ", "dim"), (str(value), "bold")) for name, value in figures)
    return Text("   ").join(parts)


def _cards(sheet: Sheet, spells: bool) -> Columns:
    cards = {}
    for grip, attacks in zip(GRIPS, sheet.attacks, strict=True):
        for attack in attacks:
            if attack.verb.startswith("cast ") == spells:
                by_grip = attack.verb in ("light", "heavy")
                cards[f"{attack.verb}, {grip}" if by_grip else attack.verb] = attack
    ordered = sorted(cards.items(), key=lambda card: card[0] == "art")
    return Columns([_card(name, attack, sheet.size) for name, attack in ordered], padding=(1, 3))


def _card(name: str, attack: Ability, size: int) -> Text:
    reach = f"reach {attack.reach}" + (f", advance {attack.steps}" if attack.steps else "")
    if attack.reach > MOST_REACH_DRAWN:
        reach += f" (drawn to {MOST_REACH_DRAWN})"
    lines = [
        Text(name, "bold"),
        Text(f"{attack.damage} damage, {counted(attack.frames, 'frame')}"),
        Text(cost(attack)),
        Text(reach),
        zone_diagram(attack, size),
    ]
    return Text("\n").join(lines)
