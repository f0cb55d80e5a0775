"""Sweeps, tunings and comparisons, drawn for the terminal."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from tiltyard.analysis.balance.changes import SCALES
from tiltyard.analysis.balance.compare import Comparison, Matchup
from tiltyard.analysis.balance.grid import spelled
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.balance.sweep import Sweep, SweepCell
from tiltyard.analysis.balance.tune import Tuning
from tiltyard.cli.pictures import bar, columns, heading
from tiltyard.engine.wording import counted, percent
from tiltyard.solver.results import Odds

_MOST_COLUMNS = 8
_MOST_NEAREST = 6
_MOST_FAILURES = 5
_BAR_WIDTH = 12
_MOST_MATCHUPS = 12


def sweep_report(sweep: Sweep, side: str) -> RenderableType:
    """Draw grids of one side's chance, costs and length, or a row a cell if those do not fit."""
    *others, last = sweep.axes
    parts: list[RenderableType] = [heading(sweep.encounter), ""]
    if others and len(sweep.axes[last]) <= _MOST_COLUMNS:
        for metric in sweep.metrics(side):
            parts += _grid(sweep, metric)
    else:
        parts += [_rows(sweep, sweep.cells, side), ""]
    remarks = (Text(remark, "yellow") for remark in sweep.remarks())
    return Group(*parts, *remarks, *_small_print(sweep))


def tuning_report(tuning: Tuning) -> RenderableType:
    tried = tuning.tried
    answer, *caveats = tuning.sentences()
    return Group(
        heading(tried.encounter),
        "",
        Text(answer, "bold" if tuning.met else "bold yellow"),
        *map(Text, caveats),
        "",
        _rows(tried, tuning.nearest()[:_MOST_NEAREST], tuning.side),
        "",
        *_small_print(tried),
    )


def _grid(sweep: Sweep, metric: Metric) -> Iterator[RenderableType]:
    *others, last = sweep.axes
    yield Text.assemble((metric.title, "bold"), (f" (across: {last})", "dim"))
    table = columns(*others, *(f">{spelled(value)}" for value in sweep.axes[last]))
    for labels, cells in sweep.matrix().items():
        drawn = (_tinted(cell, metric) if cell else "" for cell in cells)
        table.add_row(*(Text(label, "bold") for label in labels), *drawn)
    yield table
    yield ""


def _tinted(cell: SweepCell, metric: Metric) -> Text:
    text, chance = metric.text(cell.odds), metric.value(cell.odds)
    if not metric.is_win:
        return Text(text)
    if chance is None:
        return Text(text, "yellow")
    return Text(text, "cyan" if chance > 0.6 else "red" if chance < 0.4 else "bold")


def _rows(sweep: Sweep, cells: Sequence[SweepCell], side: str) -> RenderableType:
    known = [cell.odds for cell in cells if cell.odds]
    others = [other for other in sweep.sides if other != side]
    extras: dict[str, Callable[[Odds], str]] = {
        "95% interval": lambda odds: " to ".join(map(percent, odds.intervals.get(side, ()))),
        ">nobody": lambda odds: percent(odds.no_winner).removeprefix("0%"),
        ">cut off": lambda odds: percent(odds.cut_off).removeprefix("0%"),
    }
    extras = {header: read for header, read in extras.items() if any(map(read, known))}
    wins, *metrics = sweep.metrics(side)
    # One other side has the rest of the chance, and the width is better spent.
    if len(others) > 1 or not ("95% interval" in extras or metrics[1:]):
        metrics[:0] = (Metric("wins", other) for other in others)
    table = columns(*sweep.axes, "", f">{side}", *extras, *(f">{one.key}" for one in metrics))
    for cell in cells:
        values = [Text(spelled(value), "bold") for value in cell.set.values()]
        if (odds := cell.odds) is None:
            table.add_row(*values, Text("failed", "yellow"))
            continue
        texts = [*(read(odds) for read in extras.values()), *(one.text(odds) for one in metrics)]
        chance = bar(odds.win.get(side, 0), _BAR_WIDTH), Text(wins.text(odds), "bold")
        table.add_row(*values, *chance, *map(Text, texts))
    return table


def _small_print(sweep: Sweep) -> Iterator[Text]:
    yield from map(Text, sweep.small_print())
    if notes := {cell.odds.note for cell in sweep.cells if cell.odds and cell.odds.note}:
        yield Text(f"~ marks an estimate, which --fights sharpens. {min(notes)}", "dim")
    failures = sweep.failures()
    yield from (Text(failure, "yellow") for failure in failures[:_MOST_FAILURES])
    if len(failures) > _MOST_FAILURES:
        yield Text(f"--json has {counted(len(failures) - _MOST_FAILURES, 'more cause')}.", "yellow")


def comparison_report(comparison: Comparison) -> RenderableType:
    overall, sentences = comparison.overall, columns("", "")
    for measure, sentence in comparison.sentences().items():
        change = overall[measure]
        verdict, _, figures = sentence.partition(":")
        mark = ("▲" if change.difference > 0 else "▼") if change.is_clear else "·"
        sentences.add_row(mark, Text.assemble((verdict, "bold" * change.is_clear), ":", figures))
    for sentence in comparison.on_new_actions()[:_MOST_MATCHUPS]:
        sentences.add_row("+", Text(sentence))
    meanings = (Text(f"{SCALES[m].name}: {SCALES[m].meaning}.", "dim") for m in overall)
    return Group(
        Text(comparison.heading, "bold"),
        "",
        sentences,
        "",
        *_by_matchup(comparison),
        *map(Text, comparison.small_print()),
        *meanings,
    )


def _by_matchup(comparison: Comparison) -> Iterator[RenderableType]:
    matchups = comparison.matchups
    if len(matchups) == 1 and not matchups[0].failure:
        yield Text(f"The matchup is {matchups[0].title}.")
        return
    measures = list(comparison.overall)
    table = columns("Change in", *(f">{measure}" for measure in measures))
    for matchup in matchups[:_MOST_MATCHUPS]:
        table.add_row(Text(matchup.title), *(_difference(matchup, m) for m in measures))
    yield table
    if len(matchups) > _MOST_MATCHUPS:
        yield Text(f"  and {len(matchups) - _MOST_MATCHUPS} more, in --json or -o FILE.csv", "dim")
    if any(matchup.fights for matchup in matchups):
        yield Text("  ± is the wider arm of a 95% interval.", "dim")
    for matchup in [matchup for matchup in matchups if matchup.failure][:_MOST_MATCHUPS]:
        yield Text(f"{matchup.title} failed: {matchup.failure}", "yellow")
    yield ""


def _difference(matchup: Matchup, measure: str) -> Text:
    if (change := matchup.changes.get(measure)) is None:
        return Text("–", "dim")
    text = Text(change.figures(measure)[2], "bold" * change.is_clear)
    if not change.is_exact:
        scale = SCALES[measure]
        arm = max(change.high - change.difference, change.difference - change.low)
        text.append(f"\n±{scale.factor * arm:.{scale.digits}f}", "dim")
    return text
