"""Results as CSV, in which a name can never become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tiltyard.analysis.balance.grid import is_number, spelled
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.balance.sweep import Sweep, SweepCell

if TYPE_CHECKING:
    from tiltyard.analysis.balance.compare import Comparison

_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")
_BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel reads Íñigo in the local code page."""
_ODDS_COLUMNS = ("no_winner", "rounds", "rounds_error", "method", "error", "fights", "cut_off")


def sweep_csv(sweep: Sweep) -> str:
    return _csv(sweep_rows(sweep))


def comparison_csv(comparison: "Comparison") -> str:
    return _csv(comparison_rows(comparison))


def sweep_rows(sweep: Sweep) -> list[list[Any]]:
    """Make a header, then a row for each cell."""
    sides = sweep.sides
    by_side = [f"{what} {side}" for side in sides for what in ("win", "low", "high", "policy")]
    usual = (
        *(Metric("falls", side) for side in sides),
        *map(Metric, ("rolls", "decisions", "minutes")),
    )
    costs = [one for one in dict.fromkeys([*usual, *sweep.show]) if one.key not in _ODDS_COLUMNS]
    # A figure that is left at the end may have the name of a key that was varied.
    names = (one.key + " at the end" * bool(one.name and not one.is_chance) for one in costs)
    rows: list[list[Any]] = [[*sweep.axes, *by_side, *_ODDS_COLUMNS, "failure", *names]]
    for cell in sweep.cells:
        figures = *_figures(cell, sides), cell.failure, *(one.value(cell.odds) for one in costs)
        rows.append([*cell.set.values(), *figures])
    return rows


def comparison_rows(comparison: "Comparison") -> list[list[Any]]:
    """Make a header, then a row for each measure of each matchup."""
    figures = ("before", "after", "difference", "low", "high")
    rows: list[list[Any]] = [["matchup", "measure", *figures, "method", "fights", "failure"]]
    for matchup in comparison.matchups:
        if matchup.failure:
            rows.append([matchup.title, *[None] * (len(figures) + 3), matchup.failure])
        for measure, change in matchup.changes.items():
            values = (getattr(change, figure) for figure in figures)
            rows.append([matchup.title, measure, *values, matchup.method, matchup.fights, None])
    return rows


def _figures(cell: SweepCell, sides: Sequence[str]) -> list[Any]:
    if (odds := cell.odds) is None:
        return [None] * (4 * len(sides) + len(_ODDS_COLUMNS))
    figures: list[Any] = []
    for side in sides:
        low, high = odds.intervals.get(side, (None, None))
        figures += [odds.win.get(side), low, high, odds.policies.get(side)]
    return [*figures, *(getattr(odds, column) for column in _ODDS_COLUMNS)]


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in rows)
    return _BYTE_ORDER_MARK + text.getvalue()


def _field(value: Any) -> Any:
    if value is None or is_number(value):
        return value
    text = value if isinstance(value, str) else spelled(value)
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) else text
