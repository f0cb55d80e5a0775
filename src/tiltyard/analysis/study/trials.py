"""Running trials on every core: solved where that is possible, and otherwise sampled."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tiltyard.analysis.answer import Solved, Unsolved, answer
from tiltyard.analysis.sampling.margins import blind_spot, footwork_doubt
from tiltyard.analysis.study.measures import Measure, paired_change
from tiltyard.analysis.study.sampled import (
    FEWEST_FIGHTS,
    Sample,
    Sampler,
    Trial,
    cut_off_share,
    step_of,
)
from tiltyard.bots.learning.fights import Fights, joined, scores_in
from tiltyard.bots.learning.learned import WORK_OF_LEARNING, learned, scaled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.practice import Practice
from tiltyard.engine.position import Position
from tiltyard.jobs import Executor
from tiltyard.solver.budget import DEFAULT_MAX_STATES
from tiltyard.solver.results import Odds

Outcome = TypeVar("Outcome")
ShareProgress = Callable[[float, str], None]
"""A callback that is given the share of the work that is done, and what is being done now."""
ExactScores = tuple[dict[str, float], float]
"""Every side's score, and a bound on its error."""

UNIT_OF_WORK = WORK_OF_LEARNING
"""This takes one core a few seconds."""
_ROOM_TO_GROW = 3
"""A variation on a fight that fits a budget that was given may take this many times the states."""
_DOUBT_IF_UNPRACTISED = 0.04
"""How far an even fight's score may be out, if the bot has had no time to adjust to it."""
_UNEXPLOITED = 1 / 3


class Order(NamedTuple):
    """How a trial is to be sampled."""

    work: float
    network: Network | None = None
    """What the bot knows of a fight like this one."""
    practice: float = 0.0
    """The effort with which it first adjusts that to this fight."""
    first: int = FEWEST_FIGHTS
    margin: float = 0.0


class Trials:
    """The exact scores, or else the fights, of every trial that has been run."""

    def __init__(
        self,
        executor: Executor,
        max_states: int | None,
        effort: float,
        seed: int,
        progress: ShareProgress,
    ) -> None:
        self._executor, self.effort, self.seed, self._progress = executor, effort, seed, progress
        self._max_states = DEFAULT_MAX_STATES if max_states is None else max_states * _ROOM_TO_GROW
        self.unit = UNIT_OF_WORK * scaled(effort)
        self._done = 0.0
        self._begun: list[tuple[dict[Trial, Any], Trial, Callable[[], Any]]] = []
        self.exact: dict[Trial, ExactScores] = {}
        self.samples: dict[Trial, Sample] = {}
        self._orders: dict[Trial, Order] = {}
        self._weakness = 0.0

    def tell(self, doing: str, done: float = 0.0) -> None:
        """Report progress, which never goes back."""
        self._done = max(done, self._done)
        self._progress(self._done, doing)

    def begin(self, work: Callable[[], Outcome]) -> Callable[[], Outcome]:
        """Set another core to some work, if there is one. Call the result to wait for it."""
        return self._executor.submit(work).result if self._executor.width > 1 else work

    def solve(self, trials: Iterable[Trial]) -> None:
        for trial in dict.fromkeys(trials):
            job = self.begin(partial(exact_scores, self._max_states, trial))
            self._begun.append((self.exact, trial, job))

    def sample(self, trial: Trial, order: Order) -> None:
        job = self.begin(partial(_sample, trial, order, self.seed))
        self._begun.append((self.samples, trial, job))
        self._orders[trial] = order

    def finish(self, doing: str, done: float) -> None:
        """Wait for all that is being solved or sampled, which takes the survey to `done`."""
        begun, before, self._begun = self._begun, self._done, []
        for number, (results, trial, job) in enumerate(begun):
            self.tell(doing, before + (done - before) * number / len(begun))
            if result := job():
                results[trial] = result

    def fights(self, trial: Trial) -> Fights:
        """A trial's fights, followed by any that it was given with numbered dice of their own."""
        fights = [self.samples[trial].fights]
        while more := self.samples.get(trial._replace(dice=len(fights))):
            fights.append(more.fights)
        return joined(fights)

    def score(self, trial: Trial, side: str) -> Measure:
        if trial in self.exact:
            return Measure(self.exact[trial][0][side])
        scores, down, up = self._scores(trial, side)
        return Measure.of_mean(scores, step_of(self.fights(trial))).widened(down, up).clipped(0, 1)

    def note_weakness(self, plain: Trial, odds: Odds) -> None:
        """Have every `doubt` allow for how far the bot has been seen to be out in the fight itself.

        That is what a reply gained on it, or how far its score moved when it practised again.
        """
        if odds.fights and plain in self.samples:
            game = plain.encounter.game
            usual = odds.score(game, game.sides[0])
            low, high = self.score(plain, game.sides[0]).bounds
            self._weakness = max(odds.reply_gain, low - usual, usual - high)

    def doubt(self, trial: Trial, side: str) -> float:
        """How far a score may be out, besides its luck, because the bot played and not the best."""
        if trial in self.exact or not (order := self._orders[trial]).network:
            return 0.0
        score, unpractised = self.score(trial, side).value, max(1 - order.practice, 0)
        spread, evenness = float(np.std(self._scores(trial, side)[0])), 4 * score * (1 - score)
        game = trial.encounter.game
        missed = blind_spot(spread) + footwork_doubt(
            game, self.fights(trial), game.sides.index(side)
        )
        return missed + self._weakness + _DOUBT_IF_UNPRACTISED * evenness * unpractised

    def doubted_score(self, trial: Trial, side: str, missed: float = 0.0) -> Measure:
        """A score whose interval allows for the bot's mistakes, and reaches down by `missed`."""
        score, doubt = self.score(trial, side), self.doubt(trial, side)
        return score.widened(doubt + missed, doubt).clipped(0, 1) if doubt else score

    def unexploited(self, before: Trial, after: Trial, side: str) -> float:
        """How much more a side may lose by a style, or by doing without an action.

        The rival bot has little practice, and may not find the best way to punish it.
        """
        is_handicap = after.forbidden or after.policies != before.policies
        if not (is_handicap and self._orders[after].network):
            return 0.0
        return _UNEXPLOITED * max(self.score(before, side).value - self.score(after, side).value, 0)

    def change(self, before: Trial, after: Trial, side: str) -> tuple[Measure, bool]:
        """The change in a score between two solved or two sampled trials, and if it is inert."""
        if after in self.exact:
            (old, old_error), (new, new_error) = self.exact[before], self.exact[after]
            inert = abs(new[side] - old[side]) <= old_error + new_error
            return Measure(0.0 if inert else new[side] - old[side]), inert
        (olds, old_down, old_up), (news, down, up) = (
            self._scores(t, side) for t in (before, after)
        )
        seen = paired_change(olds, news[: len(olds)], step_of(later := self.fights(after)))
        pairs = zip(self.fights(before), later, strict=True)
        same = all(np.array_equal(old[..., : len(news)], new) for old, new in pairs)
        inert = same and not (down or up)
        doubt = 0 if inert else max(self.doubt(one, side) for one in (before, after))
        down += 0 if inert else self.unexploited(before, after, side)
        seen = seen.widened(down + old_up + doubt, up + old_down + doubt)
        least, most = self.doubted_score(before, side).bounds
        return seen.clipped(-most, 1 - least), inert

    def _scores(self, trial: Trial, side: str) -> tuple[list[float], float, float]:
        """A side's scores, and how far down and up their mean could go if every fight had ended."""
        game, fights = trial.encounter.game, self.fights(trial)
        index, cut_off = game.sides.index(side), cut_off_share(fights)
        worth = game.no_winner_worth(index)
        return scores_in(game, fights, index).tolist(), cut_off * worth, cut_off * (1 - worth)


def exact_scores(max_states: int | None, trial: Trial) -> ExactScores | None:
    found = answer(query := trial.query(max_states))
    return None if isinstance(found, Unsolved) else scores_at(found, query.position)


def scores_at(solution: Solved, position: Position) -> ExactScores:
    scores = {side: solution.score(position, n) for n, side in enumerate(solution.game.sides)}
    return scores, float(solution.tables.error)


def _sample(trial: Trial, order: Order, seed: int) -> Sample:
    query, (work, network, practice, fewest, margin) = trial.query(), order
    game, policies = query.game, query.sampled_policies
    if not query.learners:
        return Sampler(trial, None, seed).sample(work, fewest, margin)
    unplayed = Practice(game, policies)
    if not (network and network.fits(unplayed.first_network())):
        network = unplayed.shipped or learned(game, policies)
    elif practice:
        network = learned(game, policies, practice, network)
    return Sampler(trial, network, seed).sample(work, fewest, margin)
