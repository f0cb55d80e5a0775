"""Spreading batches over cores. Results come in the batches' order, however many cores work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

from tiltyard.engine.errors import InputError

MAX_JOBS = 256

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")


def job_count(jobs: int | None) -> int:
    if jobs is None:
        from loky import cpu_count

        return min(int(cpu_count()), MAX_JOBS)
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}.")
    return jobs


def in_order(
    pool: Executor, work: Callable[[Batch], Outcome], batches: Iterable[Batch], jobs: int
) -> Iterator[Outcome]:
    """Like `pool.map`, but only a little ahead of the reader, who may stop early."""
    running: deque[Future[Outcome]] = deque()
    for batch in batches:
        running.append(pool.submit(work, batch))
        if len(running) > 3 * jobs:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def in_processes(
    work: Callable[[Batch], Outcome], batches: Iterable[Batch], jobs: int
) -> Iterator[Outcome]:
    if jobs == 1:
        yield from map(work, batches)
        return
    # Unlike multiprocessing, loky does not run the user's script again in each worker.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_leave_interrupts_to_the_parent)
    try:
        yield from in_order(pool, work, batches, jobs)
    finally:
        pool.shutdown(kill_workers=True)


def split(fights: int, batch_size: int) -> Iterator[range]:
    """The fights' numbers, in batches."""
    return (range(n, min(n + batch_size, fights)) for n in range(0, fights, batch_size))


def _leave_interrupts_to_the_parent() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
