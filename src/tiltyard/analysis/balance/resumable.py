"""Jobs whose results are cached, so that an interrupted run goes on from where it stopped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter

from tiltyard.analysis.query import Query
from tiltyard.engine.errors import InputError
from tiltyard.files import cache, registry
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import Executor, Progress
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.costs import Pace

Label = TypeVar("Label")

MAX_FIGHTS = 1_000_000
_DIED = "its process died, perhaps for want of memory (--max-states)."


@dataclass(frozen=True)
class Conditions:
    """All that a result depends on, apart from its encounter."""

    policies: Mapping[str, str] | None
    fights: int
    seed: int
    max_states: int | None
    pace: Pace | None = None

    def __post_init__(self) -> None:
        if not 2 <= self.fights <= MAX_FIGHTS:
            raise InputError(f"fights must be from 2 to {MAX_FIGHTS:,}, not {self.fights:,}.")
        SolverBudget(self.max_states)

    def query(self, encounter: Encounter) -> Query:
        return Query.opening(encounter.game, self.policies, self.max_states)


class CachedJob(NamedTuple):
    key: str | None
    """The key of its result in the cache, or None if that cannot be kept."""
    work: Callable[[], Any]


class ResumableJobs:
    def __init__(self, executor: Executor, resume: bool, progress: Progress | None) -> None:
        self._executor, self._resume, self._progress = executor, resume, progress
        self._results: dict[str | None, Any] = {}
        self.resumed = False
        """Whether an earlier run had done some of the work."""
        cache.trim("balancing")

    def run(
        self, stage: str, result_type: Any, jobs: Mapping[Label, CachedJob]
    ) -> dict[Label, Any]:
        """Run jobs, starting them in order. Give each one's result, or else why it failed."""
        found = self.run_groups(stage, result_type, {label: [jobs[label]] for label in jobs})
        return {label: one if isinstance(one, str) else one[0] for label, one in found.items()}

    def run_groups(
        self, stage: str, result_type: Any, groups: Mapping[Label, Sequence[CachedJob]]
    ) -> dict[Label, list[Any] | str]:
        """Give each group's results, or why one of its jobs failed."""
        codec = TypeAdapter(result_type)
        results = {job: self._recall(job.key, codec) for jobs in groups.values() for job in jobs}
        todo, failures = [job for job in results if results[job] is None], {}
        tell, known = self._progress if results else None, len(results) - len(todo)
        if tell:
            tell(stage, known, len(results))
        for done, (job, outcome) in enumerate(self._executor.as_finished(_attempt, todo), 1):
            results[job], failures[job] = outcome or (None, _DIED)
            if job.key and results[job] is not None:
                self._results[job.key] = results[job]
                cache.write("balancing", job.key, json=codec.dump_json(results[job]))
            if tell:
                tell(stage, known + done, len(results))
        return {
            label: next(filter(None, map(failures.get, jobs)), [results[job] for job in jobs])
            for label, jobs in groups.items()
        }

    def _recall(self, key: str | None, codec: TypeAdapter[Any]) -> Any:
        if key in self._results:
            return self._results[key]
        if key and self._resume and "json" in (stored := cache.read("balancing", key) or {}):
            self.resumed = True
            return codec.validate_json(stored["json"].item())
        return None


def _attempt(job: CachedJob) -> tuple[Any, str]:
    """Give a job's result or else why it failed, so that one failure stops no other job."""
    try:
        return job.work(), ""
    except InputError as error:
        return None, str(error)
    except Exception as error:
        unplaced = f"the rules raised {type(error).__name__}: {error}"
        return None, registry.locate_crash(error) or unplaced
