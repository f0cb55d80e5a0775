"""An executor whose jobs run in worker processes, and the loop that each of those runs.

Libraries' pools cannot pass a running job's progress one way and its cancellation the other, and
one death in them loses every job. So each worker has a pipe of its own, which carries pickles:

    to the worker    (number, work) starts a job, and (number, None) cancels it
    from the worker  (number, "progress" or "result" or "error", what it is)

A worker ends when its pipe closes, and so never outlives its parent.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle

from tiltyard.files import registry
from tiltyard.files.notices import InputWarning
from tiltyard.files.plugins import lines_passed
from tiltyard.jobs.executor import Job, Queued, WorkerDiedError

_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from tiltyard.jobs.processes import serve; serve()"
)
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""A worker's environment: with a process on every core, BLAS threads only get in the way."""


class Processes(Queued):
    """Processes that start when they are first needed, and again after one has died."""

    def __init__(
        self,
        processes: int,
        *,
        threads: int = 1,
        niceness: int = 0,
        idle_seconds: float | None = None,
        kill_to_cancel: bool = False,
    ) -> None:
        """Each process runs `threads` jobs at once, and ends after `idle_seconds` with none.

        The more `niceness`, the lower their priority. `kill_to_cancel` is for work that may never
        call `stop_if_cancelled`.
        """
        super().__init__(processes * threads)
        self._threads, self._niceness = threads, niceness
        self._idle_seconds, self._kill_to_cancel = idle_seconds, kill_to_cancel
        self._workers: list[_WorkerProcess] = []
        self._numbers = count()

    def close(self) -> None:
        super().close()
        for worker in list(self._workers):
            worker.kill()

    def _launch(self, job: Job[Any]) -> None:
        number, work = next(self._numbers), cloudpickle.dumps(partial(job.function, *job.arguments))
        worker = min(self._workers, key=lambda one: len(one.jobs), default=None)
        if worker is None or (worker.jobs and len(self._workers) * self._threads < self.width):
            worker = _WorkerProcess(self._niceness)
            self._workers.append(worker)
            for loop in (self._send_to, self._receive_from):
                threading.Thread(target=loop, args=[worker], daemon=True).start()
        worker.jobs[number], job.started = job, True
        worker.outbox.put((number, work, registry.system_files()))
        job.add_done_callback(partial(self._stop, worker, number))

    def _stop(self, worker: "_WorkerProcess", number: int, job: Any) -> None:
        if job.cancelled() and number in worker.jobs:
            worker.kill() if self._kill_to_cancel else worker.outbox.put((number, None, ()))

    def _send_to(self, worker: "_WorkerProcess") -> None:
        """Write on a thread, since a worker that is still starting reads nothing."""
        with suppress(OSError), worker.input:
            while True:
                try:
                    message = worker.outbox.get(timeout=self._idle_seconds)
                except Empty:
                    with self._lock:
                        if not worker.jobs and worker in self._workers:
                            self._workers.remove(worker)
                            return
                    continue
                if message is None:
                    return
                pickle.dump(message, worker.input)
                worker.input.flush()

    def _receive_from(self, worker: "_WorkerProcess") -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), worker.output:
            while True:
                number, kind, content = pickle.load(worker.output)
                job = worker.jobs[number]
                if kind == "progress":
                    job.note_progress(*content)
                    continue
                del worker.jobs[number]
                self._release(job)
                _deliver(job, kind, content)
        with self._lock, suppress(ValueError):
            self._workers.remove(worker)
        worker.kill()
        worker.outbox.put(None)
        for job in worker.jobs.values():
            self._release(job)
            job.finish(error=WorkerDiedError("its process died, perhaps for want of memory."))


class _WorkerProcess:
    def __init__(self, niceness: int) -> None:
        # In a process group of its own it never sees Ctrl-C, which is the parent's to handle.
        apart: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
            apart = {
                "creationflags": flags | subprocess.BELOW_NORMAL_PRIORITY_CLASS * bool(niceness)
            }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD},
            **apart,
        )
        assert self._process.stdin
        assert self._process.stdout
        self.input, self.output = self._process.stdin, self._process.stdout
        self.jobs: dict[int, Job[Any]] = {}
        self.outbox: SimpleQueue[Any] = SimpleQueue()
        self.outbox.put(sys.path)
        self.outbox.put(niceness)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def _deliver(job: Job[Any], kind: str, pickled: bytes) -> None:
    try:
        content = pickle.loads(pickled)
    except Exception as error:
        kind, content = "error", error
    job.finish(error=content) if kind == "error" else job.finish(content)


# In a worker.

_writing = threading.Lock()


def serve() -> None:
    """Run the jobs that come down the pipe, each on a thread, until the pipe closes."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a designer's rules print must not end up among the pickles.
    niceness = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        os.nice(niceness)
    # Solving and searching make many objects and few cycles, so frequent collections only cost.
    gc.set_threshold(100_000)
    # A worker only reads again what its parent has read, and remarked on.
    warnings.simplefilter("ignore", InputWarning)
    jobs: dict[int, _RemoteJob] = {}
    # A thread is used again, since each makes its own copy of a game's rules. The parent limits
    # how many jobs run at once.
    threads = ThreadPoolExecutor(sys.maxsize)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            number, work, system_files = pickle.load(sys.stdin.buffer)
            registry.register_all(system_files)
            if work is not None:
                jobs = {key: job for key, job in jobs.items() if not job.done()}
                jobs[number] = _RemoteJob(number, work, output)
                threads.submit(jobs[number].context.run, jobs[number].run_here)
            elif number in jobs:
                jobs[number].cancel()
    os._exit(0)


class _RemoteJob(Job[None]):
    """A job whose progress and outcome go up the pipe."""

    def __init__(self, number: int, work: bytes, output: IO[bytes]) -> None:
        # A method of its own would make a cycle, and keep the work until the next collection.
        self._send = partial(_send_up, output, number)
        super().__init__(_do, work, self._send)

    def note_progress(self, stage: str, done: int, total: int) -> None:
        self._send("progress", (stage, done, total))


def _do(work: bytes, send: Callable[[str, object], None]) -> None:
    try:
        send("result", cloudpickle.dumps(pickle.loads(work)()))
    except BaseException as error:
        send("error", _pickled_error(error))


def _send_up(output: IO[bytes], number: int, kind: str, content: object) -> None:
    with _writing, suppress(OSError):
        pickle.dump((number, kind, content), output)
        output.flush()


def _pickled_error(error: BaseException) -> bytes:
    """Pickle an exception, or one like it. Its traceback would be lost, so it goes as a note."""
    trace, lines = "".join(traceback.format_exception(error)), lines_passed(error)
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(trace)
    vars(error)["lines_in_worker"] = lines
    return bytes(cloudpickle.dumps(error))
