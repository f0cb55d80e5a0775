"""Filling in a system's own studies."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import hypot, sqrt
from random import Random

from tiltyard.analysis.answer import Solved
from tiltyard.analysis.sampling.tally import margin
from tiltyard.analysis.study.measures import Measure, StudyTable
from tiltyard.analysis.study.sampled import FEWEST_FIGHTS, Trial
from tiltyard.analysis.study.trials import Order, Trials
from tiltyard.analysis.study.watching import Watched
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned, scaled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.practice import Practice
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Choice
from tiltyard.engine.stepping import position_at, seen_from
from tiltyard.engine.studies import Cell, Crib, EventMap, Figures, Matchups, Study
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import BEST, FAST

_TO_SPARE = 0.95
"""Bouts aim a little within a table's margin, since any that is cut off or costly falls short."""


def crib_grid(game: AnyGame, crib: Crib, solution: "Solved | None") -> StudyTable:
    """Fill in a crib. A spot that a solved fight cannot reach is left blank."""
    bot, actions = Bot(game, None if solution else learned(game)), {}
    for cell, (state, inner) in crib.spots.items():
        position = position_at(game, state, ignore, inner)
        if not isinstance(choice := position.question, Choice):
            continue
        if solution is None:
            seen = seen_from(game, position, [choice.seat])
            actions[cell] = str(bot.choose(seen, choice.seat, Random(0)))
        elif solution.reaches(position):
            actions[cell] = str(solution.best_action(position))
    grid = _grid("crib", crib, crib.spots, actions, None if solution else FAST.name)
    return replace(grid, caption=crib.caption)


def filled(
    game: AnyGame,
    study: Crib | Figures | EventMap,
    solution: "Solved | None",
    watched: Watched | None,
    policy: str,
) -> StudyTable:
    """Fill in a study that has no fights of its own, from those that `policy` has played."""
    if isinstance(study, Crib):
        return crib_grid(game, study, solution)
    if isinstance(study, Figures):
        amounts = {cell: Measure(amount) for cell, amount in study.amounts.items()}
        return _grid("figures", study, amounts, amounts, None)
    squares = [square for square, blocked in study.blocked.items() if not blocked]
    counts = {square: watched.rate(study.title, square) for square in squares} if watched else {}
    rates = {square: rate.clipped(0, rate.bounds[1]) for square, rate in counts.items()}
    return _grid("map", study, study.blocked, rates, policy)


class Tournament:
    """The bouts of some `Matchups`. One that does not load leaves a blank and a note."""

    def __init__(
        self, system: type[AnyGame], study: Matchups, policy: str | None, trials: Trials
    ) -> None:
        """Begin on whatever needs nothing from the report's own fight."""
        self._study, self._policy, self._trials = study, policy or study.style or FAST.name, trials
        self._best: dict[Cell, Trial] = {}
        for cell, bout in study.bouts.items():
            with suppress(InputError):
                encounter = Encounter.of_system(system, bout.encounter)
                self._best[cell] = Trial.of(encounter, BEST.name, cell)
        missing = len(study.bouts) - len(self._best)
        note = f"{study.title}: {missing} of its fights could not be set up, and are left blank."
        self.notes = [note] if missing else []
        self._has_begun = False
        if study.small:
            trials.solve(self._best.values())
        elif not self._must_learn():
            self.play(None)

    def play(self, network: Callable[[], Network] | None) -> None:
        """Begin on the unsolved bouts. Unless one is shipped, the bot adjusts this `network`."""
        if self._has_begun or not (bouts := self._unsolved()):
            return
        self._has_begun, study, trials = True, self._study, self._trials
        effort, rows = scaled(trials.effort), len({row for row, _ in study.bouts})
        in_a_row = rows if study.round_robin else len(study.bouts) / rows
        order = Order(
            study.work * trials.unit / len(bouts),
            first=min(max(round(FEWEST_FIGHTS * effort), 2), FEWEST_FIGHTS),
            margin=_TO_SPARE * study.margin * sqrt(in_a_row / effort),
        )
        if network and self._must_learn():
            practice = study.work * trials.effort / len(bouts)
            order = order._replace(network=network(), practice=min(practice, trials.effort))
        for trial in bouts:
            trials.sample(trial, order)

    def grid(self) -> StudyTable:
        study, played = self._study, zip(self._best, self._played(), strict=True)
        scores = {cell: self._trials.score(one, study.bouts[cell].side) for cell, one in played}
        cells: Iterable[Cell] = study.bouts
        if study.round_robin:
            scores |= {(b, a): score.taken_from(1) for (a, b), score in scores.items()}
            cells = [(rival, rival) for pair in study.bouts for rival in pair]
        grid = _grid("matchups", study, cells, scores, self._policy if self._unsolved() else None)
        if not study.with_means:
            return grid
        rows = [[*row, _mean(row)] for row in grid.cells]
        return replace(grid, columns=[*grid.columns, "Mean"], cells=rows)

    def _must_learn(self) -> bool:
        queries = (trial.query() for trial in self._unsolved())
        query = next((one for one in queries if one.learners), None)
        return bool(query and not Practice(query.game, query.sampled_policies).shipped)

    def _unsolved(self) -> list[Trial]:
        return [trial for trial in self._played() if trial not in self._trials.exact]

    def _played(self) -> Iterator[Trial]:
        for cell, best in self._best.items():
            is_solved = best in self._trials.exact
            yield best if is_solved else Trial.of(best.encounter, self._policy, cell)


def _mean(row: Sequence[str | Measure | None]) -> Measure | None:
    """Average a row. Each bout has dice of its own, so their margins add as independent ones."""
    scores = [cell for cell in row if isinstance(cell, Measure)]
    if not scores:
        return None
    mean = sum(score.value for score in scores) / len(scores)
    margins = (margin(score.value, score.bounds) for score in scores)
    reach = hypot(*margins) / len(scores)
    interval = (mean - reach, mean + reach) if reach else None
    return Measure(mean, interval, max(score.fights for score in scores)).clipped(0, 1)


def _grid(
    kind: str,
    study: Study,
    cells: Iterable[Cell],
    values: Mapping[Cell, str | Measure],
    policy: str | None,
) -> StudyTable:
    rows = list(dict.fromkeys(row for row, _ in cells))
    columns = list(dict.fromkeys(column for _, column in cells))
    table = [[values.get((row, column)) for column in columns] for row in rows]
    return StudyTable(kind, study.title, study.about, "", study.axes, rows, columns, table, policy)
