"""All background work goes through an `Executor`: inline, on threads, in processes or on Dask."""

import sys
from collections.abc import Iterator

from tiltyard.engine.errors import InputError
from tiltyard.jobs.executor import (
    Executor,
    Inline,
    Job,
    Progress,
    Threads,
    WorkerDiedError,
    cancelled_by,
    report,
    running_inline,
    stop_if_cancelled,
)

__all__ = [
    "MAX_JOBS",
    "Executor",
    "Inline",
    "Job",
    "Progress",
    "Threads",
    "WorkerDiedError",
    "cancelled_by",
    "job_count",
    "open_executor",
    "report",
    "split",
    "stop_if_cancelled",
]

MAX_JOBS = 60 if sys.platform == "win32" else 256


def job_count(jobs: int | None) -> int:
    """Check a number of jobs. The default is one for each core that may be used."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}.")
    if running_inline():
        return 1
    if jobs is None:
        # Unlike the standard library, this knows of a container's limit.
        from loky import cpu_count

        return min(int(cpu_count()), MAX_JOBS)
    return jobs


def open_executor(jobs: int | None, scheduler: str | None = None) -> Executor:
    """Open the Dask cluster at `scheduler`, or else `jobs` cores of this machine."""
    if scheduler is not None:
        from tiltyard.jobs.cluster import Cluster

        return Cluster(scheduler)
    if (count := job_count(jobs)) == 1:
        return Inline()
    from tiltyard.jobs.processes import Processes

    return Processes(count)


def split(fights: int, batch_size: int) -> Iterator[range]:
    """Cut the fights' numbers into batches."""
    return (range(n, min(n + batch_size, fights)) for n in range(0, fights, batch_size))
