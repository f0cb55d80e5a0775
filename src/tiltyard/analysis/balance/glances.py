"""What a report would find in each of many versions of a fight, without the rest of its work."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from tiltyard.analysis.balance.resumable import CachedJob, ResumableJobs
from tiltyard.analysis.study.findings import findings
from tiltyard.analysis.study.measures import Finding, Unsettled
from tiltyard.analysis.study.survey import Scope, survey
from tiltyard.bots.learning.learned import scaled
from tiltyard.files.encounter import Encounter
from tiltyard.files.fingerprint import key_for
from tiltyard.solver.results import Odds

Label = TypeVar("Label", bound=Hashable)

_WEIGHT_OF_LENGTH = 0.25
"""To halve or double the length counts as much as 12.5 points of a side's chance."""


@dataclass(frozen=True)
class Glance:
    odds: Odds
    findings: list[Finding]
    unsettled: list[Unsettled]
    offered: list[str]
    """The kinds of action that come up beside another."""
    is_solved: bool


class Method(NamedTuple):
    policy: str | None
    effort: float
    seed: int
    max_states: int | None


class Glancer(NamedTuple):
    runner: ResumableJobs
    method: Method

    def glances(
        self, stage: str, encounters: Mapping[Label, Encounter], scope: Scope
    ) -> dict[Label, Glance | str]:
        """Give a glance at each encounter, or why there is none."""

        def job(encounter: Encounter) -> CachedJob:
            key = key_for(encounter.game, "glance", self.method, scope, scaled(1))
            return CachedJob(key, partial(_glance, encounter, self.method, scope))

        return self.runner.run(stage, Glance, {n: job(one) for n, one in encounters.items()})


def _glance(encounter: Encounter, method: Method, scope: Scope) -> Glance:
    policy, effort, seed, max_states = method
    seen = survey(encounter, policy, effort, seed, 1, max_states, lambda share, doing: None, scope)
    answers = findings(encounter.game, seen)
    return Glance(seen.odds, *answers, [use.action for use in seen.uses], not seen.course.fights)


def distance(old: Odds, new: Odds) -> float:
    """How far the chances and the length have moved, in all."""
    lengths = old.rounds or 0.0, new.rounds or 0.0
    chances = max(abs(new.win.get(side, 0) - win) for side, win in old.win.items())
    return chances + _WEIGHT_OF_LENGTH * abs(lengths[0] - lengths[1]) / (max(lengths) or 1)
