"""A combatant's sheet, with a zone diagram for each attack."""

from collections.abc import Iterator

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tiltyard.engine import counted, side_label
from tiltyard.systems.kharon.cards import diagram, extent, titled_attacks
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.gear import STATS
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.terminal.battle import LIT
from tiltyard.systems.kharon.words import cost, cost_and_steps, load

_MARKS = {
    "^": ("↑ ", "bold reverse"),
    "*": ("* ", LIT),
    ":": (": ", "bold"),
    ".": ("· ", "bright_black"),
}
_STATS_IN_A_ROW = 5
_BURDENS = {"light": "light", "heavy": "heavy: no running", "overloaded": "no running or dodging"}


def draw_sheet(one: Fighter) -> RenderableType:
    parts: list[RenderableType] = [Text(one.about, "italic")] if one.about else []
    parts += [_stats(one), Text(), *_derived(one)]
    if weapon := one.weapon:
        parts += [Text(), _heading(weapon.name, weapon.about)]
    parts.append(_cards(one, spells=False))
    if one.spells:
        filled = sum(spell.slots for spell in one.spells)
        slots = f"{filled} of {counted(one.derived.slots, 'slot')}"
        parts += [Text(), _heading("spells", slots), _cards(one, spells=True)]
    if one.derived.all_attacks:
        parts += [Text(), Text("↑ the token, facing up   * lit   : its advance", "dim")]
    title = Text.assemble((one.name, "bold"), f" ({side_label(one.side)})")
    return Panel(Group(*parts), title=title, title_align="left", border_style="dim")


def _heading(name: str, about: str) -> Text:
    return Text.assemble((name, "bold underline"), (f"  {about}", "italic"))


def _stats(one: Fighter) -> Table:
    grid = Table.grid(padding=(0, 2))
    cells = [Text.assemble((f"{s.title()} ", "dim"), str(getattr(one, s))) for s in STATS]
    for first in range(0, len(cells), _STATS_IN_A_ROW):
        grid.add_row(*cells[first : first + _STATS_IN_A_ROW])
    return grid


def _derived(one: Fighter) -> Iterator[Text]:
    sheet = one.derived
    yield _figures(
        ("HP", sheet.hp),
        ("SP", sheet.sp),
        ("FP", sheet.fp),
        ("Slots", sheet.slots),
        ("Load", f"{load(sheet)} ({_BURDENS[sheet.burden]})"),
    )
    yield _figures(
        ("I-frames", sheet.iframes),
        ("Dodge distance", sheet.dodge_distance),
        ("Resisted from each hit", sheet.damage_resisted),
        ("Size", one.size),
    )
    yield Text()
    for way in sheet.abilities["1h"].values():
        if not way.zones:
            yield Text.assemble((f"{way.verb:<6}", "bold"), cost_and_steps(way))


def _figures(*figures: tuple[str, object]) -> Text:
    parts = (Text.assemble((f"{name} ", "dim"), (str(value), "bold")) for name, value in figures)
    return Text("   ").join(parts)


def _cards(one: Fighter, spells: bool) -> Columns:
    cards = [
        _card(title, attack, one.size)
        for title, attack in titled_attacks(one.derived).items()
        if attack.verb.startswith("cast ") == spells
    ]
    return Columns(cards, padding=(1, 3))


def _card(title: str, attack: Ability, size: int) -> Text:
    lines = [
        Text(title, "bold"),
        Text(f"{attack.damage} damage, {counted(attack.frames, 'frame')}"),
        Text(cost(attack)),
        Text(extent(attack)),
        *(Text.assemble(*map(_MARKS.__getitem__, row)) for row in diagram(attack, size)),
    ]
    return Text("\n").join(lines)
