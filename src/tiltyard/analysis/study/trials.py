"""Running trials on every core: solved where that is possible, and otherwise sampled.

Work is counted in moves and never timed, so every machine gives the same figures.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from tiltyard.analysis.answer import Solved, Unsolved, answer
from tiltyard.analysis.odds import estimate
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.kinds import all_but
from tiltyard.analysis.study.measures import Measure, paired_change
from tiltyard.analysis.study.sampled import Record, Recorder, Trial, is_lumpy, scores_in
from tiltyard.bots.policies import policy
from tiltyard.engine.position import Position
from tiltyard.jobs import Executor
from tiltyard.solver.budget import DEFAULT_IN_PYTHON, SolverBudget
from tiltyard.solver.policy import Policy
from tiltyard.solver.results import Odds

ShareProgress = Callable[[float, str], None]
"""A callback that is given the share of the work that is done, and what is being done now."""
Span = tuple[float, float]
"""The shares of the work that are done before and after some stage."""
ExactScores = tuple[dict[str, float], float]
"""Every side's score, and a bound on its error."""

UNIT_OF_WORK = 160_000
"""The steps of the rules that take one core a few seconds."""
_FEWEST_FIGHTS, _MOST_FIGHTS = 8, 2000
"""The limits on the fights of one trial, at an effort of 1."""
_PILOT_FIGHTS, _PILOT_WORK = 12, 12_000
_WORK_IN_A_BATCH = 25_000
_ROOM_TO_GROW = 3
"""A variation on a fight that fits the solver's budget may take this many times the states."""


class Trials:
    """The exact scores, or else the records, of every trial that has been run."""

    def __init__(
        self,
        executor: Executor,
        max_states: int | None,
        effort: float,
        seed: int,
        progress: ShareProgress,
    ) -> None:
        self._executor, self._effort, self._seed, self._progress = executor, effort, seed, progress
        budget = SolverBudget(DEFAULT_IN_PYTHON if max_states is None else max_states)
        self._max_states = budget.max_states * _ROOM_TO_GROW
        self.cost = cache(partial(_pilot, seed))
        self.exact: dict[Trial, ExactScores] = {}
        self.records: dict[Trial, list[Record]] = defaultdict(list)

    def solve(self, trials: Iterable[Trial], span: Span) -> None:
        solve = partial(exact_scores, self._max_states)
        found = self._run(solve, list(dict.fromkeys(trials)), span, "Solving variations")
        self.exact |= {trial: scores for trial, scores in found if scores}

    def batches(self, trials: Sequence[Trial], work: float) -> Iterator[tuple[Trial, range]]:
        """Share some units of work among trials, supposing that all cost what the first does."""
        for trial in dict.fromkeys(trials):
            cost = self.cost(trials[0])
            fights = min(work * UNIT_OF_WORK / len(trials) / cost, _MOST_FIGHTS) * self._effort
            numbers = range(len(self.records[trial]), max(round(fights), _FEWEST_FIGHTS))
            size = 1 + int(_WORK_IN_A_BATCH / cost)
            yield from ((trial, numbers[n : n + size]) for n in range(0, len(numbers), size))

    def sample(
        self, batches: Iterable[tuple[Trial, range]], span: Span, detailed: bool = False
    ) -> None:
        play = partial(_play, self._seed, detailed)
        for (trial, _), records in self._run(play, list(batches), span, "Playing fights"):
            self.records[trial] += records

    def odds(self, trial: Trial, query: Query, unsolved: Unsolved, done: float) -> Odds:
        """Estimate a sampled trial's odds from the same fights as `tiltyard.odds` plays."""
        encounter, game = trial.encounter, query.game
        query = replace(query, named=tuple(policy(game, name) for name in trial.policies))

        def stopped() -> bool:
            self._progress(done, "Playing fights")
            return False

        return estimate(
            encounter, query, unsolved, effort=self._effort, seed=self._seed, cancelled=stopped
        )

    def score(self, trial: Trial, side: str) -> Measure:
        if trial in self.exact:
            return Measure(self.exact[trial][0][side])
        records = self.records[trial]
        scores = scores_in(trial.encounter.game, records, side)
        mean = Measure.of_mean(scores, lumpy=is_lumpy(records))
        return mean.widened(*self._doubt(trial, side)).clipped(0, 1)

    def change(self, before: Trial, after: Trial, side: str) -> tuple[Measure, bool]:
        """The change in a score between two solved or two sampled trials, and if it is inert."""
        if after in self.exact:
            (old, old_error), (new, new_error) = self.exact[before], self.exact[after]
            inert = abs(new[side] - old[side]) <= old_error + new_error
            return Measure(0.0 if inert else new[side] - old[side]), inert
        olds, news = (scores_in(t.encounter.game, self.records[t], side) for t in (before, after))
        seen = paired_change(olds, news, lumpy=is_lumpy(self.records[after]))
        (old_down, old_up), (down, up) = self._doubt(before, side), self._doubt(after, side)
        pairs = zip(self.records[before], self.records[after], strict=False)
        inert = not (down or up) and all(old.summary == new.summary for old, new in pairs)
        return seen.widened(down + old_up, up + old_down).clipped(-1, 1), inert

    def _doubt(self, trial: Trial, side: str) -> tuple[float, float]:
        """How far down and up a side's mean score could go, if the cut-off fights had ended."""
        game, records = trial.encounter.game, self.records[trial]
        cut_off = sum(not record.ended for record in records) / len(records)
        worth = game.no_winner_worth(game.sides.index(side))
        return cut_off * worth, cut_off * (1 - worth)

    def _run(
        self, work: Callable[[Any], Any], tasks: Sequence[Any], span: Span, doing: str
    ) -> Iterator[tuple[Any, Any]]:
        for done, result in enumerate(self._executor.map(work, tasks), 1):
            self._progress(span[0] + (span[1] - span[0]) * done / len(tasks), doing)
            yield tasks[done - 1], result


def exact_scores(max_states: int | None, trial: Trial) -> ExactScores | None:
    game = trial.encounter.game
    policies = [policy(game, name) for name in trial.policies]
    if trial.forbidden:
        side, kind = trial.forbidden
        narrow = all_but(game, kind)
        policies[side] = Policy(
            f"best without {kind}", "best", lambda _, ask: narrow(ask.actions), keeps=narrow
        )
    query = replace(Query.opening(game, None, max_states), named=tuple(policies))
    found = answer(query)
    return None if isinstance(found, Unsolved) else scores_at(found, query.position)


def scores_at(solution: Solved, position: Position) -> ExactScores:
    scores = {side: solution.score(position, n) for n, side in enumerate(solution.game.sides)}
    return scores, float(solution.tables.error)


def _pilot(seed: int, trial: Trial) -> float:
    """The mean work of a trial's fight. These fights are thrown away, so they bias nothing."""
    recorder, works = Recorder(trial, seed), list[int]()
    while len(works) < _PILOT_FIGHTS and sum(works) < _PILOT_WORK:
        works.append(1 + recorder.play(-1 - len(works)).work)
    return sum(works) / len(works)


def _play(seed: int, detailed: bool, task: tuple[Trial, range]) -> list[Record]:
    trial, numbers = task
    return list(map(Recorder(trial, seed, detailed).play, numbers))
