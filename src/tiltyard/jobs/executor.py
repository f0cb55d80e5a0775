"""Jobs, and the executors that run them within this process.

A job is a plain function. While it runs it may call `report` to say how far it has got, and
`stop_if_cancelled` in case nobody waits for it any more. The jobs that it starts in this process
are cancelled with it. Where it runs never changes its result.
"""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, InvalidStateError, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import Any, Self, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""A callback that is given a stage's name, the steps of it that are done, and their total."""


class WorkerDiedError(RuntimeError):
    """The process that held a job has ended, perhaps for want of memory."""


class Job(Future[Result]):
    """A future that knows how far its work has got, and can be cancelled even while it runs."""

    def __init__(self, function: Callable[..., Result], *arguments: Any) -> None:
        super().__init__()
        self.function, self.arguments = function, arguments
        self.context = copy_context()
        """On a thread, it sees the caller's context variables, such as where notices go."""
        self.started = False
        self.progress = ("Starting", 0, 0)

    def cancel(self) -> bool:
        if not self.done() and super().cancel():
            # Without this, `concurrent.futures.wait` would go on waiting for it.
            self.set_running_or_notify_cancel()
        return self.cancelled()

    def note_progress(self, stage: str, done: int, total: int) -> None:
        self.progress = stage, done, total

    def finish(self, result: Any = None, error: BaseException | None = None) -> None:
        """Record how the work ended, unless the job has been cancelled meanwhile."""
        with suppress(InvalidStateError):
            self.set_exception(error) if error else self.set_result(result)

    def run_here(self) -> None:
        self.started, token, outer = True, _job.set(self), _is_cancelled.get()
        try:
            with cancelled_by(lambda: self.cancelled() or outer()):
                result = self.function(*self.arguments)
        except Exception as error:
            self.finish(error=error)
        else:
            self.finish(result)
        finally:
            _job.reset(token)


_job: ContextVar[Job[Any] | None] = ContextVar("job", default=None)
_is_cancelled = ContextVar[Callable[[], bool]]("is_cancelled", default=bool)
_inline = ContextVar("inline", default=False)


def report(stage: str, done: int, total: int) -> None:
    """Say how far the job that is running has got."""
    if job := _job.get():
        job.note_progress(stage, done, total)


def stop_if_cancelled() -> None:
    """Raise `CancelledError` if nobody waits for this work any more. Long work calls it often."""
    if _is_cancelled.get()():
        raise CancelledError


@contextmanager
def cancelled_by(test: Callable[[], bool]) -> Iterator[None]:
    """Have the work within this go by a test of its own, whichever job it is done for."""
    token = _is_cancelled.set(test)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def running_inline() -> bool:
    """Tell whether this is within an inline job, which must start no threads or processes."""
    return _inline.get()


class Executor(ABC):
    width = 1
    """How many jobs it runs at once."""

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Job[Result]:
        """Start a job. For another process, its function, arguments and result must pickle."""
        job = Job(function, *arguments)
        self.start(job)
        return job

    @abstractmethod
    def start(self, job: Job[Any]) -> None:
        """Run a job now, or as soon as there is room."""

    @abstractmethod
    def close(self) -> None:
        """Cancel every job that has not finished."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Wait for a job, and try it once more if its worker dies. Cancelling this cancels it."""
        from asyncio import wrap_future

        with suppress(WorkerDiedError):
            return await wrap_future(self.submit(function, *arguments))
        return await wrap_future(self.submit(function, *arguments))

    def map(
        self, work: Callable[[Batch], Result], batches: Iterable[Batch]
    ) -> Generator[Result, None, None]:
        """Yield each batch's result in order, keeping only a little ahead of the reader.

        A batch whose worker dies is tried once more.
        """
        running: deque[tuple[Job[Result], Batch]] = deque()

        def first_result() -> Result:
            job, batch = running.popleft()
            with suppress(WorkerDiedError):
                return job.result()
            return self.submit(work, batch).result()

        for batch in batches:
            running.append((self.submit(work, batch), batch))
            if running[0][0].done() or len(running) > 3 * self.width:
                yield first_result()
        while running:
            yield first_result()

    def as_finished(
        self, work: Callable[[Batch], Result], batches: Iterable[Batch]
    ) -> Iterator[tuple[Batch, Result | None]]:
        """Yield each batch with its result as soon as it has one: None if it kills two workers."""
        waiting = iter(batches)
        running: dict[Future[Result], tuple[Batch, bool]] = {}
        while True:
            # One batch is in reserve for each worker, so that none waits for this thread to wake.
            for batch in islice(waiting, 2 * self.width - len(running)):
                running[job := self.submit(work, batch)] = batch, False
                if job.done():
                    break
            if not running:
                return
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                batch, is_retry = running.pop(done)
                if not isinstance(done.exception(), WorkerDiedError):
                    yield batch, done.result()
                elif is_retry:
                    yield batch, None
                else:
                    running[self.submit(work, batch)] = batch, True


class Inline(Executor):
    """Runs each job at once, in the caller's thread."""

    def start(self, job: Job[Any]) -> None:
        token = _inline.set(True)
        try:
            job.run_here()
        finally:
            _inline.reset(token)

    def close(self) -> None:
        pass


class Queued(Executor):
    """Takes jobs in turn. One that is cancelled keeps its place until its work has stopped."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._lock = threading.RLock()
        self._waiting: deque[Job[Any]] = deque()
        self._running: set[Job[Any]] = set()

    def start(self, job: Job[Any]) -> None:
        with self._lock:
            self._waiting.append(job)
            self._launch_waiting()

    def close(self) -> None:
        with self._lock:
            unfinished = [*self._waiting, *self._running]
            self._waiting.clear()
        for job in unfinished:
            job.cancel()

    @abstractmethod
    def _launch(self, job: Job[Any]) -> None:
        """Set a job going, and call `_release` once its work has stopped."""

    def _release(self, job: Job[Any]) -> None:
        with self._lock:
            self._running.discard(job)
            self._launch_waiting()

    def _launch_waiting(self) -> None:
        while self._waiting and len(self._running) < self.width:
            if (job := self._waiting.popleft()).cancelled():
                continue
            self._running.add(job)
            try:
                self._launch(job)
            except Exception as error:
                self._running.discard(job)
                job.finish(error=error)


class Threads(Queued):
    """Runs each job on a thread, which never keeps the program from ending."""

    def _launch(self, job: Job[Any]) -> None:
        def run() -> None:
            try:
                job.context.run(job.run_here)
            finally:
                self._release(job)

        threading.Thread(target=run, daemon=True).start()
