"""The report's charts, drawn by Matplotlib as inline SVG. An estimate shows its interval."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any, Concatenate, NamedTuple, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tiltyard.analysis.study.measures import Measure, StudyTable
from tiltyard.reports.colours import FAINT, INK, LINE, NEUTRAL, PAPER, SIDES

WIDTH = 7.6
"""A chart's width. This and all heights are in inches."""

_PHONE_WIDTH = 4.4
_LONGEST_LABEL = {WIDTH: 32, _PHONE_WIDTH: 19}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "DejaVu Serif",
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": NEUTRAL,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": LINE,
    "xtick.color": NEUTRAL,
    "xtick.labelcolor": FAINT,
    "ytick.labelcolor": FAINT,
    "ytick.major.size": 0,
    "legend.frameon": False,
}
_Given = ParamSpec("_Given")
_SETTINGS_IN_USE = threading.RLock()
"""Matplotlib's settings belong to the whole process."""
_DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 2, 1, 2)))
_MOST_NUMBERED_SQUARES = 600


@contextmanager
def canvas(height: float, width: float = WIDTH) -> Iterator[Axes]:
    """Yield axes in the pages' style. Save the figure before leaving the block."""
    with _SETTINGS_IN_USE, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The browser draws the text, so it does not matter what the measuring font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained").add_subplot()


def picture_file(
    size: tuple[float, float], title: str, footnote: str, kind: str, draw: Callable[[Figure], None]
) -> bytes:
    """Make a "png", "svg" or "pdf" file of so many inches, with the axes that `draw` adds."""
    (width, height), file = size, io.BytesIO()
    with canvas(height, width) as unused:
        figure = unused.get_figure(root=True)
        assert figure is not None
        unused.remove()
        draw(figure)
        figure.suptitle(
            textwrap.fill(title, int(7.5 * width)), size=14, weight="bold", x=0.02, ha="left"
        )
        figure.supxlabel(footnote, size=8, color=FAINT, x=0.02, ha="left")
        figure.get_layout_engine().set(w_pad=0.15, h_pad=0.1)  # type: ignore[union-attr, call-arg]
        figure.savefig(file, format=kind, dpi=150, facecolor=PAPER)
    return file.getvalue()


def shortened(label: str, width: float = WIDTH) -> str:
    most = _LONGEST_LABEL[width]
    return label if len(label) <= most else f"{label[: most - 1]}…"


def _in_both_widths(draw: Callable[Concatenate[float, _Given], str]) -> Callable[_Given, str]:
    """A phone gets a chart of its own, since a wide one would shrink until nobody could read it."""

    def both(*given: _Given.args, **named: _Given.kwargs) -> str:
        return "".join(draw(width, *given, **named) for width in (WIDTH, _PHONE_WIDTH))

    return both


def _svg(axes: Axes, label: str) -> str:
    """Make an SVG element of a chart. `label` is for screen readers, and unique on its page."""
    figure, file = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    kind = "wide" if figure.get_figwidth() == WIDTH else "narrow"
    matplotlib.rcParams["svg.hashsalt"] = kind + label
    figure.savefig(file, format="svg", transparent=True)
    text = file.getvalue()
    box = re.search(r'viewBox="[^"]*"', text)
    assert box is not None
    body = text[text.index("</metadata>") + len("</metadata>") :]
    # Every chart numbers its groups from 1, and a style element would reach the whole page.
    body = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", body, flags=re.DOTALL)
    return f'<svg class="chart {kind}" {box[0]} role="img" aria-label="{escape(label)}">{body}'


class Bar(NamedTuple):
    label: str
    measure: Measure
    figure: str
    colour: str
    group: str = ""
    """A heading, shown above the first bar that has it."""
    inert: bool = False
    """Nothing changed at all, so there is no spread to draw."""


class ChartSeries(NamedTuple):
    label: str
    measures: Sequence[Measure]
    colour: str


@_in_both_widths
def bars(
    width: float, label: str, rows: Sequence[Bar], axis: str, *, in_points: bool = False
) -> str:
    """Draw a bar for each row: a chance, or with `in_points`, a change."""
    headings: dict[str, float] = {}
    places, y = [], 0.0
    for row in rows:
        if row.group and row.group not in headings:
            y += 0.4 * bool(headings)
            headings[row.group], y = y, y + 1
        places.append(y)
        y += 1
    with canvas(0.65 + 0.27 * y, width) as axes:
        measures = [row.measure for row in rows]
        values = [100 * measure.value for measure in measures]
        axes.barh(places, values, 0.68, color=[row.colour for row in rows])
        for place, row in zip(places, rows, strict=True):
            if row.measure.interval and not row.inert:
                ends = [100 * end for end in row.measure.interval]
                axes.plot(ends, [place] * 2, "|-", color=INK, lw=1, ms=5, clip_on=False)
        labels = [*(row.label for row in rows), *headings]
        axes.set_yticks([*places, *headings.values()], [shortened(one, width) for one in labels])
        for index, text in enumerate(axes.get_yticklabels()):
            text.set(color=INK, fontweight="bold" if index >= len(rows) else "normal")
        figures = axes.secondary_yaxis("right")
        figures.set_yticks(places, [row.figure for row in rows], color=INK)
        figures.spines["right"].set_visible(False)
        axes.set_ylim(y - 0.35, -0.65)
        axes.axvline(0, color=FAINT, lw=0.8, clip_on=False)
        axes.grid(axis="x")
        axes.set_xlabel(axis, wrap=True)
        _scale(axes, measures, in_points)
        return _svg(axes, label)


@_in_both_widths
def columns(
    width: float,
    label: str,
    starts: range,
    stacked: Sequence[ChartSeries],
    totals: Sequence[Measure],
) -> str:
    """Draw stacked chances by round. Each column covers `starts.step` rounds."""
    middles = np.array(starts) + (starts.step - 1) / 2
    with canvas(3.0, width) as axes:
        below, drawn = np.zeros(len(starts)), []
        for series in stacked:
            heights = [measure.value for measure in series.measures]
            style = {"color": series.colour, "edgecolor": PAPER, "linewidth": 0.5}
            drawn.append(axes.bar(middles, heights, 0.88 * starts.step, below, **style))  # type: ignore[arg-type]
            below = below + heights
        for middle, total in zip(middles, totals, strict=True):
            if total.interval and total.value:
                axes.plot([middle] * 2, total.interval, "_-", color=INK, lw=1, ms=5)
        _by_round(axes, drawn, stacked, width)
        axes.set_xlabel("The round in which the fight ends")
        return _svg(axes, label)


@_in_both_widths
def curves(width: float, label: str, rounds: Sequence[int], lines: Sequence[ChartSeries]) -> str:
    with canvas(3.0, width) as axes:
        drawn = []
        for index, (_, measures, colour) in enumerate(lines):
            values, dashes = [measure.value for measure in measures], _DASHES[index % len(_DASHES)]
            drawn += axes.plot(rounds, values, color=colour, lw=2.2, ls=dashes, clip_on=False)
            if measures[0].interval:
                low, high = zip(*(measure.bounds for measure in measures), strict=True)
                axes.fill_between(rounds, low, high, color=colour, alpha=0.13, lw=0)
        _by_round(axes, drawn, lines, width)
        axes.set(xlim=(0, rounds[-1]), ylim=(0, 1), xlabel="Rounds played")
        return _svg(axes, label)


@_in_both_widths
def heat_of_squares(width: float, grid: StudyTable) -> str:
    """Draw a map, with blocked squares dark and the others shaded by their count in 100 fights."""
    counts = np.array(
        [[100 * c.value if isinstance(c, Measure) else np.nan for c in row] for row in grid.cells]
    )
    rows, across = counts.shape
    most = max(np.nanmax(counts), 1)
    shades = LinearSegmentedColormap.from_list("", [PAPER, "#e9b664", SIDES[1]])
    square = min(0.55, (width - 0.5) / max(across, rows))
    with canvas(0.4 + square * rows, width) as axes:
        colours = shades.with_extremes(bad="#5a4c3c")
        axes.pcolormesh(counts, cmap=colours, vmin=0, vmax=most, edgecolors=LINE, lw=0.4)
        for (row, column), count in np.ndenumerate(counts):
            if count >= 0.5 and counts.size <= _MOST_NUMBERED_SQUARES:
                ink, middle = PAPER if count > 0.8 * most else INK, (column + 0.5, row + 0.5)
                size = min(10.5, 28 * square)
                axes.text(*middle, f"{count:.0f}", ha="center", va="center", color=ink, size=size)
        every = 1 + max(counts.shape) // round(4 * width)
        axes.set_xticks(np.arange(0.5, across, every), grid.columns[::every])
        axes.set_yticks(np.arange(0.5, rows, every), grid.rows[::every])
        axes.tick_params(labeltop=True, labelbottom=False, length=0)
        axes.set(aspect="equal", ylim=(rows, 0))
        axes.spines["bottom"].set_visible(False)
        return _svg(axes, grid.title)


def _scale(axes: Axes, measures: Sequence[Measure], in_points: bool) -> None:
    if not in_points:
        axes.set_xlim(0, 100)
        axes.xaxis.set_major_formatter(PercentFormatter(100, 0))
        return
    ends = [100 * end for measure in measures for end in measure.bounds]
    low, high = min(*ends, 0), max(*ends, 0)
    axes.set_xlim(1.05 * low, 1.05 * high if high - low >= 1 else 1)


def _by_round(
    axes: Axes, drawn: Sequence[Any], series: Sequence[ChartSeries], width: float
) -> None:
    axes.xaxis.set_major_locator(
        MaxNLocator(round(1.6 * width), integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.grid(axis="y")
    labels = [shortened(one.label) for one in series]
    across = 3 if width == WIDTH else 1
    axes.legend(drawn, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=across, borderpad=0)
