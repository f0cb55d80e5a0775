"""The report as one page. Everything that the template is given is escaped, but the charts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment
from matplotlib.colors import to_hex, to_rgb

from tiltyard.analysis.study.findings import EXAMPLE
from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.analysis.study.measures import Finding, Measure, StudyTable, Survey, Unsettled
from tiltyard.analysis.study.wording import chance, chance_of_winning, figure, player
from tiltyard.engine.game import AnyGame
from tiltyard.engine.seats import members
from tiltyard.engine.wording import side_label
from tiltyard.files.encounter import Encounter
from tiltyard.reports import charts
from tiltyard.reports.colours import GILT, NEUTRAL, PAPER, SIDES, side_colours
from tiltyard.reports.copying import COPYING
from tiltyard.reports.costs import cost_sections
from tiltyard.reports.house_rules import house_rules
from tiltyard.reports.sections import ChartSections, basis

_ACTION_COLOURS = ("#d9a520", "#2f62a3", "#c8392b", "#37904b", "#8a4ab4", "#14909a", NEUTRAL)


def page(
    encounter: Encounter,
    survey: Survey,
    verdict: Sequence[str],
    findings: Sequence[Finding],
    unsettled: Sequence[Unsettled],
    fix_command: Callable[[Finding], str | None],
) -> str:
    game, folder = encounter.game, files(__package__)
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(chance=chance, player=player)
    return templates.from_string(folder.joinpath("report.html").read_text("utf-8")).render(
        css=folder.joinpath("report.css").read_text("utf-8"),
        title=encounter.title,
        game=game,
        survey=survey,
        odds=survey.odds,
        basis=_basis(survey),
        outcomes=list(_outcomes(game, survey)),
        verdict=verdict,
        costs=cost_sections(game, survey),
        findings=findings,
        unsettled=unsettled,
        fix_command=fix_command,
        copying=COPYING,
        sections=list(ChartSections(game, survey)),
        studies=list(_studies(game, survey.grids)),
        house_rules=house_rules(game),
        no_winner=_no_winner(game),
        example_mark=EXAMPLE,
    )


def _basis(survey: Survey) -> str:
    odds = survey.odds
    if odds.method == "estimate" and not odds.fights:
        return "Estimate: the foes taken in order"
    return basis(survey.policy, [Measure.of_wins(odds, side) for side in odds.win])


class Outcome(NamedTuple):
    """A tile for one way in which the fight can end."""

    name: str
    about: str
    share: float
    chance: str
    colour: str


def _outcomes(game: AnyGame, survey: Survey) -> Iterator[Outcome]:
    odds = survey.odds
    for side, colour in side_colours(game).items():
        names = ", ".join(members(game, side))
        yield Outcome(side, names, odds.win[side], chance_of_winning(odds, side), colour)
    # The odds may come from many more fights than the course does.
    measure = replace(survey.course, fights=odds.fights or 0).measure
    if odds.no_winner:
        nobody = measure(odds.no_winner)
        if odds.intervals and odds.is_of_best_play:
            # Best play may stall more often than the bots did, or less.
            nobody = replace(nobody, interval=odds.no_winner_interval)
        written = odds.figure(None, 0) if odds.is_only_a_range else chance(nobody)
        yield Outcome("nobody", "A draw, or no end", odds.no_winner, written, NEUTRAL)
    if stopped := odds.cut_off:
        yield Outcome("cut off", "Anybody might have won", stopped, chance(measure(stopped)), GILT)


def _no_winner(game: AnyGame) -> str:
    worths = {side: game.no_winner_worth(index) for index, side in enumerate(game.sides)}
    if set(worths.values()) == {1 / len(worths)}:
        return "half a win" if len(worths) == 2 else "an equal share of a win"
    shares = {side: "a win" if w == 1 else f"{w:.0%} of a win" for side, w in worths.items() if w}
    told = (f"{share} for the {side_label(side)}" for side, share in shares.items())
    return " and ".join(told) or "a loss"


class TintedCell(NamedTuple):
    """A cell that says in words what its tint shows."""

    text: str = ""
    note: str = ""
    colour: str = ""


class StudySection(NamedTuple):
    """One of a system's own studies: grids of one title, each with its rows of cells."""

    first: StudyTable
    grids: list[tuple[StudyTable, list[list[TintedCell]]]]
    basis: str
    chart: str


def _studies(game: AnyGame, grids: Sequence[StudyTable]) -> Iterator[StudySection]:
    kind_of = kinds_in(game)
    actions = (c for grid in grids for row in grid.cells for c in row if isinstance(c, str))
    kinds = [kind for kind, _ in Counter(map(kind_of, actions)).most_common()]

    def colour_of(action: str) -> str:
        return _tint(_ACTION_COLOURS[kinds.index(kind_of(action)) % len(_ACTION_COLOURS)], 0.36)

    for _, group in groupby(grids, lambda grid: grid.title):
        first, *others = group
        based = basis(first.policy, _measures(first))
        if first.kind == "crib" and first.policy:
            based = f"Estimate: {player(first.policy)}'s choices"
        chart = charts.heat_of_squares(first) if first.kind == "map" else ""
        shown = [grid for grid in (first, *others) if not _is_blank(grid)]
        if shown:
            yield StudySection(first, [(g, _cells(g, colour_of)) for g in shown], based, chart)


def _cells(grid: StudyTable, colour_of: Callable[[str], str]) -> list[list[TintedCell]]:
    most = max((measure.value for measure in _measures(grid)), default=0) or 1

    def tinted(cell: str | Measure | None) -> TintedCell:
        if cell is None:
            return TintedCell()
        if isinstance(cell, str):
            return TintedCell(cell.replace("-", " "), colour=colour_of(cell))
        if grid.kind == "matchups":
            colour = _tint(SIDES[cell.value < 0.5], 1.1 * abs(cell.value - 0.5))
            return TintedCell(figure(cell), _range(cell), colour)
        if grid.kind == "map":
            return TintedCell(f"{100 * cell.value:.0f}", _range(cell))
        return TintedCell(f"{cell.value:.2f}", colour=_tint(GILT, 0.6 * cell.value / most))

    return [list(map(tinted, row)) for row in grid.cells]


def _range(measure: Measure) -> str:
    return "\N{EN DASH}".join(f"{100 * end:.0f}" for end in measure.interval or ())


def _measures(grid: StudyTable) -> list[Measure]:
    return [cell for row in grid.cells for cell in row if isinstance(cell, Measure)]


def _is_blank(grid: StudyTable) -> bool:
    return all(cell is None for row in grid.cells for cell in row)


def _tint(colour: str, strength: float) -> str:
    red, green, blue = (
        paper + strength * (ink - paper)
        for paper, ink in zip(to_rgb(PAPER), to_rgb(colour), strict=True)
    )
    return to_hex((red, green, blue))
