"""Matplotlib, set up to draw inline SVG in the colours of the pages. Text stays text."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, FAINT, LINE, PAPER = "#2a1f17", "#66553f", "#e3d6b6", "#fbf5e6"
NEUTRAL, GILT = "#a8946c", "#b98a2c"
WIDTH = 7.6
"""Inches, as is a height."""

_LONGEST_LABEL = 32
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
_SETTINGS_IN_USE = threading.RLock()
"""Matplotlib's settings belong to the whole process."""


@contextmanager
def canvas(height: float, width: float = WIDTH) -> Iterator[Axes]:
    """Draw on the axes, and call `svg` before leaving."""
    with _SETTINGS_IN_USE, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The browser draws the text, so it does not matter what the measuring font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained").add_subplot()


def shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def svg(axes: Axes, label: str) -> str:
    """An element for a page. `label` is read to those who cannot see it, and is its own."""
    figure, file = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    matplotlib.rcParams["svg.hashsalt"] = label
    figure.savefig(file, format="svg", transparent=True)
    text = file.getvalue()
    box = re.search(r'viewBox="[^"]*"', text)
    assert box is not None
    body = text[text.index("</metadata>") + len("</metadata>") :]
    # Every chart numbers its groups from 1, and a style element would reach the whole page.
    body = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", body, flags=re.DOTALL)
    return f'<svg class="chart" {box[0]} role="img" aria-label="{escape(label)}">{body}'
