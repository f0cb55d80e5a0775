"""Long work, done one job at a time in processes of low priority, so that no table waits for it."""

import asyncio
import json
import logging
import secrets
import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tiltyard.analysis.balance.pieces import Progress
from tiltyard.engine.errors import InputError
from tiltyard.table.lanes import Lane
from tiltyard.table.refusals import MissingError

RESULT = "result.json"
MOST_KEPT = 20
MOST_UNFINISHED = 8
_SECONDS_BETWEEN_LOOKS = 0.2

State = Literal["waiting", "running", "done", "failed", "cancelled"]


class Outcome(NamedTuple):
    shown: dict[str, Any]
    """What the tool's template is given."""
    files: dict[str, bytes]


class Order(NamedTuple):
    tool: str
    title: str
    work: Callable[[Progress], Outcome]
    """Can be pickled."""


@dataclass
class Job:
    id: str
    order: Order
    state: State = "waiting"
    progress: tuple[str, int, int] = ("Starting", 0, 0)
    error: str = ""
    outcome: Outcome | None = None

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    def newest_first(self) -> list[Job]:
        return list(reversed(self._jobs.values()))

    def find(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise MissingError(
                f"there is no such job. The last {MOST_KEPT} are kept until the server stops."
            )
        return self._jobs[job_id]

    def start(self, order: Order) -> Job:
        over = [job for job in self._jobs.values() if job.is_over]
        if len(self._jobs) - len(over) >= MOST_UNFINISHED:
            raise InputError(f"{MOST_UNFINISHED} jobs are under way. Wait, or cancel one.")
        if len(self._jobs) >= MOST_KEPT:
            del self._jobs[over[0].id]
        job = Job(secrets.token_hex(6), order)
        self._jobs[job.id] = job
        task = self._tasks[job.id] = asyncio.create_task(self._run(job))
        task.add_done_callback(lambda _: self._tasks.pop(job.id))
        return job

    async def cancel(self, job: Job) -> None:
        """Returns once its processes have gone."""
        if not job.is_over:
            job.state, task = "cancelled", self._tasks[job.id]
            task.cancel()
            await asyncio.wait([task])

    async def close(self) -> None:
        for job in self.newest_first():
            await self.cancel(job)
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _run(self, job: Job) -> None:
        async with self._turn:
            # A lane of its own, because the only way to stop a solve is to end its process.
            job.state, lane = "running", Lane(1)
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                try:
                    job.outcome = await _watch(job, lane, Path(folder, "progress"))
                except Exception as error:
                    job.state, job.error = "failed", _explained(error)
                else:
                    job.state = "done"
                finally:
                    await asyncio.to_thread(lane.close)


async def _watch(job: Job, lane: Lane, note: Path) -> Outcome:
    call = asyncio.create_task(lane.run(_noting_progress, job.order.work, note))
    try:
        while not call.done():
            await asyncio.wait([call], timeout=_SECONDS_BETWEEN_LOOKS)
            # The note may be missing or half written, and then the next look will do.
            with suppress(OSError, ValueError):
                job.progress = tuple(json.loads(note.read_bytes()))
        return call.result()
    finally:
        call.cancel()


def _noting_progress(work: Callable[[Progress], Outcome], note: Path) -> Outcome:
    def tell(*progress: object) -> None:
        with suppress(OSError):
            note.write_text(json.dumps(progress))

    return work(tell)


def _explained(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, BrokenExecutor):
        return "its process died, perhaps for want of memory."
    logging.getLogger(__name__).error("A workbench job failed.", exc_info=error)
    return f"it raised {type(error).__name__}: {error}"
