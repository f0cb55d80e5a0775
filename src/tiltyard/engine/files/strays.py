"""Rows of a roster that would make valid combatants, but were probably not meant as any."""

from collections import Counter
from collections.abc import Mapping

from tiltyard.engine.files.settings import Table
from tiltyard.engine.files.text import fold

# A spreadsheet names its totals in the language of its menus.
_TOTALS = {
    *("total", "totals", "subtotal", "grand total", "sum", "average"),
    *("summe", "gesamt", "gesamtergebnis", "ergebnis", "somme", "suma"),
}


def is_total(row: Table) -> bool:
    return fold(row["name"]) in _TOTALS and "side" not in row


def heading_among(rows: Mapping[int, Table]) -> int | None:
    """The number of a row that seems to head a second table, of loot perhaps.

    A heading with words over a column of numbers is refused by that column. So this looks only at
    rows with no more than a name and a side, which have a gap above them and another row below.
    """
    sides = Counter(map(_side, rows.values()))
    for number, row in list(rows.items())[1:]:
        if _side(row) == "side":
            return number
        if number - 1 in rows or number + 1 not in rows or not _is_bare(row):
            continue
        if "side" not in row:
            if all(len(other) > 1 for other in rows.values() if other is not row):
                return number
        elif sides[_side(row)] == 1 and _changes_shape(rows, number):
            return number
    return None


def _changes_shape(rows: Mapping[int, Table], number: int) -> bool:
    """Whether the row below this one is unlike all those above it."""
    above, below = [rows[other] for other in rows if other < number], rows[number + 1]
    is_narrower = _is_bare(below) and not any(map(_is_bare, above))
    has_figure = _side(below)[:1].isdigit() and not any(_side(row)[:1].isdigit() for row in above)
    return is_narrower or has_figure


def _is_bare(row: Table) -> bool:
    return row.keys() <= {"name", "side"}


def _side(row: Table) -> str:
    return fold(str(row.get("side", "")))
