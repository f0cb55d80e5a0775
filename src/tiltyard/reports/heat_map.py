"""A sweep as a picture: one side's chance, and below it the costs and the length of the fight."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tiltyard.analysis.balance.grid import spelled
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.balance.sweep import Sweep
from tiltyard.files.labels import key_in_words
from tiltyard.reports.charts import WIDTH, picture_file, shortened
from tiltyard.reports.colours import INK, LINE, PAPER, SIDES, side_colours

_MOST_LABELS = 24
"""With more than this along an edge, cells are too small for their figures."""
_COLUMN, _ROW = 0.72, 0.42
"""A cell's width and height, in inches."""
_PALE = "#f3e9d2"
_FALLS, _MEANS = (_PALE, "#d98a6c", "#7a1f1a"), (_PALE, "#e9b664", "#6f4606")


def heat_map(sweep: Sweep, side: str | None = None, kind: str = "png") -> bytes:
    """Draw a "png", "svg" or "pdf" file. The last key runs across, and the others down."""
    shown = side or sweep.sides[0]
    colours = side_colours(sweep.encounter.game)
    # A sweep may vary the sides themselves.
    own = colours.get(shown, SIDES[0])
    rival = next(colour for colour in (*colours.values(), *SIDES) if colour != own)
    metrics = sweep.metrics(shown)
    rows, columns = len(sweep.matrix()), len([*sweep.axes.values()][-1])
    width = max(WIDTH, 2.8 + _COLUMN * min(columns, _MOST_LABELS))
    height = 1.3 + len(metrics) * (1.1 + _ROW * min(rows, _MOST_LABELS))

    def draw(figure: Figure) -> None:
        for axes, metric in zip(figure.subplots(len(metrics)), metrics, strict=True):
            shades = _FALLS if metric.is_chance else _MEANS
            _draw(axes, sweep, metric, (rival, _PALE, own) if metric.is_win else shades)

    footnote = _footnote(sweep, int(15 * width))
    return picture_file((width, height), sweep.encounter.title, footnote, kind, draw)


def _draw(axes: Axes, sweep: Sweep, metric: Metric, colours: Sequence[str]) -> None:
    matrix = sweep.matrix()
    cells = list(matrix.values())
    values = np.array([[cell and metric.value(cell.odds) for cell in row] for row in cells], float)
    most = sweep.top_of(metric)
    shades = LinearSegmentedColormap.from_list("", colours).with_extremes(bad=PAPER)
    roomy = max(values.shape) <= _MOST_LABELS
    mesh = axes.pcolormesh(values, cmap=shades, vmin=0, vmax=most, edgecolors=PAPER, lw=1.5 * roomy)
    for (row, column), value in np.ndenumerate(values):
        if roomy and (cell := cells[row][column]):
            ink = PAPER if _is_dark(shades(value / most)) else INK
            text = metric.text(cell.odds, 0 if cell.odds and cell.odds.fights else 1)
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", c=ink)
    *down, across = sweep.axes
    words = partial(key_in_words, sweep.encounter.game)
    axes.set_xticks(*_ticks([spelled(value) for value in sweep.axes[across]]))
    if max(len(spelled(value)) for value in sweep.axes[across]) > 7:
        for label in axes.get_xticklabels():
            label.set(rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(*_ticks([", ".join(labels) for labels in matrix]))
    axes.set(xlabel=words(across), ylabel=",\n".join(map(words, down)), ylim=(len(cells), 0))
    axes.set_title(metric.title, loc="left", size=11.5)
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines["bottom"].set_visible(False)
    key = axes.figure.colorbar(mesh, cax=axes.inset_axes((1.02, 0, 0.02, 1)))
    key.ax.spines["outline"].set_edgecolor(LINE)
    if metric.is_chance:
        key.set_ticks([0, 0.5, 1])
        key.formatter = PercentFormatter(1)


def _ticks(labels: Sequence[str]) -> tuple[list[float], list[str]]:
    shown = range(0, len(labels), 1 + (len(labels) - 1) // _MOST_LABELS)
    return [number + 0.5 for number in shown], [shortened(labels[number]) for number in shown]


def _is_dark(colour: Sequence[float]) -> bool:
    red, green, blue, _ = colour
    return 0.3 * red + 0.59 * green + 0.11 * blue < 0.52


def _footnote(sweep: Sweep, width: int) -> str:
    method = " ".join([*sweep.small_print(), *["A ~ marks an estimate."] * sweep.has_estimates])
    lines = (*sweep.remarks(), method, sweep.encounter.game.attribution())
    return "\n".join(textwrap.fill(line, width) for line in lines if line)
