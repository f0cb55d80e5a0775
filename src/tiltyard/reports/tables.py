"""A system's own studies, as tinted tables. Every cell says in words what its tint shows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from matplotlib.colors import to_hex, to_rgb

from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.analysis.study.measures import Grid, Measure
from tiltyard.analysis.study.wording import figure
from tiltyard.engine.game import AnyGame
from tiltyard.reports import charts
from tiltyard.reports.canvas import GILT, NEUTRAL, PAPER
from tiltyard.reports.colours import SIDES
from tiltyard.reports.sections import basis

_ACTION_COLOURS = ("#d9a520", "#2f62a3", "#c8392b", "#37904b", "#8a4ab4", "#14909a", NEUTRAL)


class Box(NamedTuple):
    text: str = ""
    note: str = ""
    colour: str = ""


class Table(NamedTuple):
    caption: str
    axes: tuple[str, str]
    columns: list[str]
    rows: list[tuple[str, list[Box]]]


class Exhibit(NamedTuple):
    title: str
    about: str
    basis: str
    kind: str
    tables: list[Table]
    chart: str


def exhibits(game: AnyGame, grids: Sequence[Grid]) -> Iterator[Exhibit]:
    kind_of = kinds_in(game)
    actions = (c for grid in grids for row in grid.cells for c in row if isinstance(c, str))
    kinds = [kind for kind, _ in Counter(map(kind_of, actions)).most_common()]

    def colour_of(action: str) -> str:
        return _tint(_ACTION_COLOURS[kinds.index(kind_of(action)) % len(_ACTION_COLOURS)], 0.36)

    for title, group in groupby(grids, lambda grid: grid.title):
        together = list(group)
        first = together[0]
        based = basis(first.policy, _measures(first))
        if first.kind == "crib" and first.policy:
            based = f"Estimate: the {first.policy} policy's choices"
        chart = charts.heat_of_squares(first) if first.kind == "map" else ""
        tables = [_table(grid, colour_of) for grid in together if not _is_blank(grid)]
        if tables:
            yield Exhibit(title, first.about, based, first.kind, tables, chart)


def _table(grid: Grid, colour_of: Callable[[str], str]) -> Table:
    amounts = [measure.value for measure in _measures(grid)] or [0]

    def box(cell: str | Measure | None) -> Box:
        if cell is None:
            return Box()
        if isinstance(cell, str):
            return Box(cell.replace("-", " "), colour=colour_of(cell))
        if grid.kind == "matchups":
            return _score(cell)
        if grid.kind == "map":
            return Box(f"{100 * cell.value:.0f}", _range(cell))
        return Box(f"{cell.value:.2f}", colour=_tint(GILT, 0.6 * cell.value / (max(amounts) or 1)))

    rows = [(label, list(map(box, row))) for label, row in zip(grid.rows, grid.cells, strict=True)]
    return Table(grid.caption, grid.axes, grid.columns, rows)


def _score(score: Measure) -> Box:
    colour = _tint(SIDES[score.value < 0.5], 1.1 * abs(score.value - 0.5))
    return Box(figure(score), _range(score), colour)


def _range(measure: Measure) -> str:
    return "\N{EN DASH}".join(f"{100 * end:.0f}" for end in measure.interval or ())


def _measures(grid: Grid) -> list[Measure]:
    return [cell for row in grid.cells for cell in row if isinstance(cell, Measure)]


def _is_blank(grid: Grid) -> bool:
    return all(cell is None for row in grid.cells for cell in row)


def _tint(colour: str, strength: float) -> str:
    red, green, blue = (
        paper + strength * (ink - paper)
        for paper, ink in zip(to_rgb(PAPER), to_rgb(colour), strict=True)
    )
    return to_hex((red, green, blue))
