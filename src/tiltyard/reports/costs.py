"""The report's sections on what a fight costs, and on its time at the table."""

from collections.abc import Iterator
from typing import NamedTuple

from tiltyard.analysis.study.measures import Survey
from tiltyard.analysis.study.wording import player
from tiltyard.engine.game import AnyGame
from tiltyard.engine.seats import members
from tiltyard.engine.wording import counted, label_for, mean_figure
from tiltyard.reports.colours import side_colours
from tiltyard.reports.verdict import what_it_costs
from tiltyard.solver.costs import MATTERS, Costs


class CostRow(NamedTuple):
    name: str
    falls: float
    colour: str
    means: list[str]
    is_a_side: bool = False


class CostSections(NamedTuple):
    basis: str
    lead: str
    headings: list[str]
    """What each row's `means` are of."""
    rows: list[CostRow]
    counts: dict[str, str]
    """The figures of the time at the table, by name."""
    matters: str = counted(round(100 * MATTERS), "point")


def cost_sections(game: AnyGame, survey: Survey) -> CostSections | None:
    odds = survey.odds
    if not ((costs := odds.costs) and (lead := what_it_costs(game, odds))):
        return None
    basis = costs.method.capitalize()
    if costs.fights:
        played_by = player(survey.policy).removeprefix("the ") if odds.fights else "best play"
        basis += f": {played_by}, {counted(costs.fights, 'fight')}"
    # The page draws the chance of falling by itself, as a bar.
    first = 2 if costs.anybody_falls else 1
    headings, *table = [row[first:] for row in costs.table()] or [[]]
    means = {
        "minutes": costs.minutes(),
        "rolls": costs.rolls,
        "decisions": costs.decisions,
        "decisions that matter": costs.decisions_that_matter,
    }
    counts = {name: mean_figure(mean) for name, mean in means.items() if mean is not None}
    rows = list(_rows(game, costs, dict(zip(game.names, table, strict=True)))) if table else []
    return CostSections(basis, lead, list(map(label_for, headings)), rows, counts)


def _rows(game: AnyGame, costs: Costs, means: dict[str, list[str]]) -> Iterator[CostRow]:
    for side, colour in side_colours(game).items():
        names = members(game, side)
        if names[1:] and costs.anybody_falls:
            blanks = [""] * len(means[names[0]])
            yield CostRow(f"Any of “{side}”", costs.falls[side], colour, blanks, is_a_side=True)
        for name in names:
            yield CostRow(name, costs.combatants[name].falls, colour, means[name])
