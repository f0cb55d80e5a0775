"""A Dask cluster as an executor. If a worker dies, its scheduler gives its jobs to the others."""

import asyncio
import pickle
import socket
from contextlib import ExitStack
from importlib.metadata import version
from typing import Any

import cloudpickle

from tiltyard.engine.errors import InputError, listing
from tiltyard.files import registry
from tiltyard.files.fingerprint import package_digest
from tiltyard.files.plugins import describe_error
from tiltyard.jobs.executor import Executor, Job, Threads, WorkerDiedError

SECONDS_TO_ANSWER = 10.0


class Cluster(Executor):
    """An executor for batches, which does not pass a job's progress back."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._sent: tuple[object, Any] = None, None
        theirs = _scheduler_version(address)
        import distributed

        connect: Any = distributed.Client
        try:
            with ExitStack() as on_failure:
                self._client = connect(address, timeout=SECONDS_TO_ANSWER, set_as_default=False)
                on_failure.callback(self.close)
                self.width = self._count_threads()
                on_failure.pop_all()
        except InputError:
            raise
        except Exception as error:
            # Close versions often work together, so a difference is blamed only after a failure.
            ours = version("distributed")
            raise InputError(
                f"the Dask scheduler at {address} could not be joined. {describe_error(error)}"
                if theirs == ours
                else f"the Dask scheduler at {address} runs version {theirs} of Dask, and this "
                f"machine has {ours}. Install the same version of `distributed` on every machine."
            ) from None

    def start(self, job: Job[Any]) -> None:
        try:
            task = _run_batch, self._upload(job.function), cloudpickle.dumps(job.arguments)
            sent = self._client.submit(*task, pure=False)
        except Exception:
            uploaded = self._sent[1]
            if self._client.status == "running" and not (uploaded and uploaded.cancelled()):
                raise
            raise self._disconnection() from None
        sent.add_done_callback(lambda done: self._finish(done, job))
        job.add_done_callback(lambda _: job.cancelled() and sent.cancel())

    def close(self) -> None:
        self._client.close()

    def _upload(self, function: object) -> Any:
        """Send a function once for all its batches, as a task: unlike scattered data, a task's
        result is made again if its holder dies."""
        if self._sent[0] is not function:
            payload = pickle.dumps((registry.system_files(), cloudpickle.dumps(function)))
            self._sent = function, self._client.submit(bytes, payload, pure=False)
        return self._sent[1]

    def _finish(self, done: Any, job: Job[Any]) -> None:
        """Finish a job in any case: Dask's own executor leaves it unset if the scheduler goes."""
        from distributed import KilledWorker

        try:
            result = done.result()
        except KilledWorker as error:
            job.finish(error=WorkerDiedError(error))
        except BaseException as error:
            job.finish(error=error if done.status == "error" else self._disconnection())
        else:
            job.finish(result, self._disconnection() if done.cancelled() else None)

    def _disconnection(self) -> ConnectionError:
        return ConnectionError(f"the Dask scheduler at {self._address} stopped answering.")

    def _count_threads(self) -> int:
        """Count the workers' threads, after checking that they run this very code."""
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_TO_ANSWER)
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {self._address} has no workers. "
                f"Start some with: dask worker {self._address} --nworkers auto --nthreads 1"
            ) from None
        try:
            digests = self._client.run(package_digest, on_error="return")
        except ImportError:
            digests = dict.fromkeys(self._client.nthreads())
        if unlike := [worker for worker, digest in digests.items() if digest != package_digest()]:
            raise InputError(
                "Tiltyard is missing, or is not the same version as here, on the Dask worker "
                f"{listing(unlike, 'and')}. Install the same one on every machine."
            )
        return max(1, sum(self._client.nthreads().values()))


def _scheduler_version(address: str) -> str:
    """Find the version of Dask that a scheduler runs, or say what is at the address instead."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install Tiltyard again with its extra, as tiltyard[dask]."
        ) from None
    try:
        host, port = distributed.comm.addressing.get_address_host_port(address)
        is_address = bool(host.strip()) and 0 < port < 2**16
    except ValueError:
        # A cluster within this process has no port.
        is_address = address.startswith("inproc://")
    if not is_address:
        raise InputError(f"{address!r} is not a scheduler's address. Write it as tcp://HOST:8786.")
    # In a thread of its own, since a notebook's thread already runs an event loop.
    return Threads(1).submit(lambda: asyncio.run(_ask_version(address))).result()


async def _ask_version(address: str) -> str:
    """Ask what listens at an address, with two requests that every version of Dask knows.

    Dask's client cannot tell the causes apart, and waits for ever on a program that is silent.
    """
    from distributed import Security
    from distributed.comm.core import connect

    security: Any = Security
    dial: Any = connect
    options = security().get_connection_args("client")
    comm = None
    try:
        # A little longer than `connect` keeps trying, so that its failure is the one seen.
        async with asyncio.timeout(1.5 * SECONDS_TO_ANSWER):
            comm = await dial(address, timeout=SECONDS_TO_ANSWER, **options)
            await comm.write({"op": "identity"})
            identity = await comm.read()
            await comm.write({"op": "versions"})
            kind, theirs = identity["type"], (await comm.read())["packages"]["distributed"]
    except Exception as error:
        raise InputError(_why_no_scheduler(address, error)) from None
    finally:
        if comm:
            comm.abort()
    if "workers" not in identity:
        hint = f" Its scheduler is {identity['scheduler']}." if identity.get("scheduler") else ""
        raise InputError(f"{address} is a Dask {kind.lower()}, not a scheduler.{hint}")
    return str(theirs)


def _why_no_scheduler(address: str, error: Exception) -> str:
    if isinstance(error.__cause__, socket.gaierror):
        return f"no machine has the name in {address}. Check its spelling."
    # This is what `connect` raises once it gives up. A subclass comes after it has got through.
    if type(error) is OSError:
        return (
            f"no Dask scheduler answered at {address} within {SECONDS_TO_ANSWER:g} seconds: "
            "nothing is listening there. Check the address, or start one with: dask scheduler"
        )
    if address.startswith("tls://"):
        return f"no secure connection could be made to {address}. {describe_error(error)}"
    return (
        f"something is listening at {address}, but it does not answer as a Dask scheduler does. "
        "Check the port: a scheduler's is usually 8786, and 8787 is its dashboard."
    )


def _run_batch(payload: bytes, arguments: bytes) -> Any:
    files, work = pickle.loads(payload)
    registry.register_all(files)
    # Each batch gets a copy of its own, since a worker's threads must not share a game's caches.
    return pickle.loads(work)(*pickle.loads(arguments))
