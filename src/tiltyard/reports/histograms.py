"""An action's outcomes as charts, which the terminal, the pages and a picture all draw alike."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from tiltyard.analysis.outcomes import Outcomes
from tiltyard.engine.errors import listing
from tiltyard.engine.wording import percent, side_label, signed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 24
_TAIL = 1e-4
"""In a long chart, changes that are rarer than this at either end share its last bar."""


class Column(NamedTuple):
    label: str
    chance: float
    or_more: float | None = None
    """The chance of a change at least this large, in the same direction."""
    is_change: bool = True


class Histogram(NamedTuple):
    who: str
    side: int
    figure: str
    mean: str
    columns: tuple[Column, ...]

    @property
    def tallest(self) -> float:
        return max(column.chance for column in self.columns)


def histograms(found: Outcomes) -> list[Histogram]:
    """One for each figure that the dice decide. Those of a side who fare alike share it."""
    game, whom = found.game, defaultdict[Histogram, list[str]](list)
    for name, side in zip(game.names, game.side_of, strict=True):
        if len(damage := found.damage.get(name, {})) > 1:
            mean = f"mean {sum(amount * chance for amount, chance in damage.items()):.2f}"
            columns = tuple(_columns(found, "", damage))
            whom[Histogram("", side, "damage taken", mean, columns)].append(name)
        for figure, chances in found.changes[name].items():
            if len(chances) > 1:
                is_switch = figure in found.switches
                mean = "" if is_switch else f"mean {signed(found.mean(name, figure), '.2f')}"
                columns = tuple(_columns(found, figure, chances))
                whom[Histogram("", side, found.label(figure), mean, columns)].append(name)
        for figure, values in found.becomes[name].items():
            if not _is_sure(values):
                same = Column("no change", 1 - found.left_over - sum(values.values()), None, False)
                words = [same] * (same.chance > _TAIL) + [Column(*one) for one in values.items()]
                whom[Histogram("", side, found.label(figure), "", tuple(words))].append(name)
    return [
        one._replace(who=listing(names, "and") + ", each" * (len(names) > 1))
        for one, names in whom.items()
    ]


def remarks(found: Outcomes) -> list[str]:
    """Sentences on what needs no chart: what is certain, who falls, and who wins."""
    said = []
    for name in found.game.names:
        sure = [
            found.change(figure, by)
            for figure, chances in found.changes[name].items()
            for by in chances
            if by and len(chances) == 1
        ]
        sure += [
            f"{figure.replace('_', ' ')} → {max(values, key=values.__getitem__)}"
            for figure, values in found.becomes[name].items()
            if _is_sure(values)
        ]
        said += [f"{name}: {', '.join(sure)}."] if sure else []
    said += [f"{name} falls: {percent(p)}." for name, p in found.falls.items() if p]
    said += [f"The {side_label(side)} wins: {percent(p)}." for side, p in found.win.items() if p]
    said += [
        f"It stops short for {name} to respond: {percent(p)}."
        for name, p in found.responds.items()
        if p
    ]
    return said or ([] if histograms(found) else ["No figure changes before the next choice."])


def _is_sure(values: Mapping[str, float]) -> bool:
    return percent(max(values.values())) == "100%"


def _columns(found: Outcomes, figure: str, chances: Mapping[float, float]) -> Iterator[Column]:
    for changes in _grouped(chances):
        least, most = min(changes, key=abs), max(changes, key=abs)
        chance = round(sum(chances[by] for by in changes), 15)
        if figure in found.switches:
            label = found.change(figure, least) if least else "no change"
            yield Column(label, chance, None, bool(least))
        else:
            label = signed(least) if least == most else f"{signed(least)} to {signed(most)}"
            beyond = sum(p for by, p in chances.items() if by * least >= least**2)
            yield Column(label, chance, round(beyond, 15) if least else None, bool(least))


def _grouped(chances: Mapping[float, float]) -> list[list[float]]:
    """Put the changes in even ranges if they are many, with no change at all kept apart."""
    changes = sorted(chances)
    groups = [[by] for by in changes]
    if len(changes) > _MOST_BARS:
        below = list(accumulate(map(chances.__getitem__, changes)))
        low = next(by for by, p in zip(changes, below, strict=True) if p > _TAIL)
        high = next(by for by, p in zip(changes, below, strict=True) if p > below[-1] - _TAIL)
        width, ranges = ceil((high - low + 1) / _MOST_BARS), defaultdict(list)
        for by in changes:
            ranges[by > 0, by < 0, ceil(abs(min(max(by, low), high)) / width)].append(by)
        groups = list(ranges.values())
    # Losses read downwards from the least, as damage does.
    return groups[::-1] if -changes[0] > changes[-1] else groups


def picture(found: Outcomes, kind: str) -> bytes:
    """Draw a "png", "svg" or "pdf" file."""
    from tiltyard.reports.charts import picture_file, shortened
    from tiltyard.reports.colours import INK, NEUTRAL, PAPER, side_colours

    charts, game = histograms(found), found.game
    colours = list(side_colours(game).values())
    small_print = [" ".join(remarks(found)), found.note, game.attribution()]
    footnote = "\n".join(textwrap.fill(line, 80) for line in small_print if line)
    heights = [0.6 + 0.27 * len(chart.columns) for chart in charts]

    def draw(figure: "Figure") -> None:
        grid = figure.add_gridspec(len(charts) or 1, height_ratios=heights or None)
        for place, chart in enumerate(charts):
            axes, columns = figure.add_subplot(grid[place]), chart.columns
            shades = [colours[chart.side] if one.is_change else NEUTRAL for one in columns]
            bars = axes.barh(range(len(columns)), [one.chance for one in columns], color=shades)
            axes.bar_label(bars, [percent(one.chance) for one in columns], padding=4)
            axes.set_yticks(range(len(columns)), [shortened(one.label) for one in columns], c=INK)
            axes.set(xticks=[], xlim=(0, 1.18 * chart.tallest), ylim=(len(columns) - 0.5, -0.5))
            axes.spines["bottom"].set_visible(False)
            axes.set_facecolor(PAPER)
            title = " · ".join(filter(None, [shortened(chart.who), chart.figure, chart.mean]))
            axes.set_title(title, loc="left", size=11)

    size = 5.5, 0.8 + sum(heights) + 0.15 * footnote.count("\n")
    return picture_file(size, f"{found.chooser}: {found.action}", footnote, kind, draw)
