"""Results as pandas data frames."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from tiltyard.analysis.balance.compare import Comparison
from tiltyard.analysis.balance.sweep import Sweep
from tiltyard.analysis.balance.tune import Tuning
from tiltyard.analysis.outcomes import Outcomes
from tiltyard.analysis.review import Review, ReviewStep
from tiltyard.fight.fight import Fight
from tiltyard.reports.spreadsheet import comparison_rows, sweep_rows
from tiltyard.solver.results import Odds

if TYPE_CHECKING:
    from pandas import DataFrame


def to_frame(result: Odds | Outcomes | Sweep | Tuning | Comparison | Review | Fight) -> "DataFrame":
    """Make a data frame with a row for each outcome, cell, step of a review or line of a log."""
    try:
        from pandas import DataFrame
    except ImportError as error:
        raise ImportError("This needs Tiltyard's extra: install tiltyard[pandas].") from error
    header, *rows = _rows(result)
    return DataFrame(rows, columns=header)


def _rows(result: object) -> list[list[Any]]:
    match result:
        case Odds():
            return _outcomes(result)
        case Outcomes():
            return _changes(result)
        case Sweep():
            return sweep_rows(result)
        case Tuning():
            return sweep_rows(result.tried)
        case Comparison():
            return comparison_rows(result)
        case Review():
            keys = [field.name for field in fields(ReviewStep)] + ["change"]
            return [keys, *([getattr(step, key) for key in keys] for step in result.steps)]
        case Fight():
            return _log(result)
    raise TypeError(f"a {type(result).__name__} cannot be made into a data frame")


def _outcomes(odds: Odds) -> list[list[Any]]:
    rows: list[list[Any]] = [["winner", "chance", "low", "high", "policy", "method"]]
    for side, chance in odds.win.items():
        low, high = odds.intervals.get(side, (None, None))
        rows.append([side, chance, low, high, odds.policies.get(side), odds.method])
    rows.append([None, odds.no_winner, None, None, None, odds.method])
    if odds.cut_off:
        rows.append(["(cut off)", odds.cut_off, None, None, None, odds.method])
    return rows


def _changes(found: Outcomes) -> list[list[Any]]:
    rows: list[list[Any]] = [["who", "figure", "change", "chance"]]
    for name, figures in found.changes.items():
        rows += [[name, figure, *one] for figure, its in figures.items() for one in its.items()]
    return rows


def _log(fight: Fight) -> list[list[Any]]:
    rows: list[list[Any]] = [["round", "kind", "who", "text", "faces"]]
    rounds, names = 0, fight.encounter.game.names
    for line in fight.view().log:
        rounds += line.kind == "round"
        who = None if line.seat is None else names[line.seat]
        rows.append([rounds, line.kind, who, line.text, line.faces])
    return rows
