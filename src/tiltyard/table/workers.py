"""Bots' moves and advice, worked out in other processes so that no table waits for another.

Each kind of work has an executor of its own, so that none queues behind another kind.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import partial
from random import Random
from typing import Any, TypeVar

from tiltyard.jobs import Executor, Threads, job_count
from tiltyard.solver.policy import BEST, SELF_TAUGHT
from tiltyard.table import worker_tasks
from tiltyard.table.move_request import MoveRequest, PickledEncounter
from tiltyard.table.snapshot import SeatAdvice

Result = TypeVar("Result")

_MOST_SHARED_TASKS = 512
_IDLE_SECONDS = 900
_THREADS = 40
_NICENESS, _NICENESS_IF_AWAITED = 12, 3
"""Pages come first, then the moves and advice that somebody waits for, and then long work."""
_SECONDS_TO_READ_A_NETWORK = 0.1


class Workers:
    def __init__(self, executor: Executor | None = None, blocking: Executor | None = None) -> None:
        """Use the executors that are given, and otherwise processes and threads."""
        thinkers = 1 if executor else max(1, min(3, job_count(None) // 4))
        processes = partial(_processes, niceness=_NICENESS, idle_seconds=_IDLE_SECONDS)
        # One process holds every solution, and its threads keep a long solve from delaying a move.
        self._solving = executor or processes(1, threads=_THREADS)
        self._moves = executor or processes(thinkers, niceness=_NICENESS_IF_AWAITED)
        # With a second job in hand, it never waits for a busy server to send the next.
        self._advice = executor or processes(thinkers, threads=2, niceness=_NICENESS_IF_AWAITED)
        self.workbench = executor or processes(1, idle_seconds=5, kill_to_cancel=True)
        """It runs the designer's long jobs, one at a time."""
        self.blocking = blocking or executor or Threads(_THREADS)
        """It reads and writes files, which would hold up the event loop."""
        self._advice_turns = asyncio.Semaphore(4 * thinkers)
        self._shared_tasks: dict[object, asyncio.Task[Any]] = {}

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run any long calculation. The function, its arguments and its result must pickle."""
        return await self._solving.run(function, *arguments)

    async def move(self, request: MoveRequest, policy: str, rng: Random) -> str:
        if policy == BEST.name and not await self._why_unsolved(request):
            return await self._solving.run(worker_tasks.solved_move, request, policy, rng)
        learned = b""
        if policy in SELF_TAUGHT:
            learning = self._shared(worker_tasks.learn, request.encounter)
            # A seed must replay the same fight, so then the bot cannot go by the clock.
            if request.seeded or learning.done():
                learned = await asyncio.shield(learning)
        return await self._moves.run(worker_tasks.bots_move, request, learned, policy, rng)

    async def advice(self, request: MoveRequest) -> AsyncIterator[SeatAdvice]:
        """Yield the advice. While the bot practises, that of a shipped network comes first."""
        if not (note := await self._why_unsolved(request)):
            yield await self._solving.run(worker_tasks.solved_advice, request)
            return
        learning = self._shared(worker_tasks.learn, request.encounter)
        if not learning.done():
            await asyncio.wait([learning], timeout=_SECONDS_TO_READ_A_NETWORK)
        if not learning.done() and (early := await self._bots_advice(request, b"", note)).actions:
            yield early
        yield await self._bots_advice(request, await asyncio.shield(learning), note)

    async def _bots_advice(self, request: MoveRequest, learned: bytes, note: str) -> SeatAdvice:
        # A request that waits here can still be dropped, once its choice has been made.
        async with self._advice_turns:
            return await self._advice.run(worker_tasks.bots_advice, request, learned, note)

    def close(self) -> None:
        for task in self._shared_tasks.values():
            task.cancel()
        for executor in (self._solving, self._moves, self._advice, self.workbench, self.blocking):
            executor.close()

    async def _why_unsolved(self, request: MoveRequest) -> str:
        return await asyncio.shield(self._shared(worker_tasks.why_unsolved, request.encounter))

    def _shared(
        self, work: Callable[[PickledEncounter], Result], encounter: PickledEncounter
    ) -> asyncio.Task[Result]:
        """Give the task that all the tables of an encounter share. One that has failed is rerun."""
        task = self._shared_tasks.get(key := (work, encounter))
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            if len(self._shared_tasks) >= _MOST_SHARED_TASKS:
                del self._shared_tasks[next(iter(self._shared_tasks))]
            task = self._shared_tasks[key] = _task(self._solving.run(work, encounter))
        return task


def _processes(count: int, **options: Any) -> Executor:
    from tiltyard.jobs.processes import Processes  # A published page cannot import this.

    return Processes(count, **options)


def _task(work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """Start a task that may outlive all who wait for it, and so may fail unobserved."""
    task = asyncio.create_task(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
