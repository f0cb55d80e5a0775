"""A Dask cluster as a pool. Its scheduler gives the batches of a worker that dies to the others."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from tiltyard.analysis.fingerprint import package_digest
from tiltyard.analysis.sampling.workers import Batch, Outcome
from tiltyard.engine.errors import InputError, listing

SECONDS_TO_ANSWER = 10.0


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client = _connect(address)
        try:
            self.width = self._muster()
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def submitter(self, work: Callable[[Batch], Outcome]) -> Callable[[Batch], Future[Outcome]]:
        import cloudpickle

        # Sent once, as a task: unlike scattered data, it is made again if its holder dies.
        packed = self._client.submit(bytes, cloudpickle.dumps(work), pure=False)

        def submit(batch: Batch) -> Future[Outcome]:
            outcome: Future[Outcome] = Future()
            try:
                sent = self._executor.submit(_unpack_and_do, packed, cloudpickle.dumps(batch))
            except Exception:
                if self._client.status == "running" and not packed.cancelled():
                    raise
                raise self._gone() from None
            sent.add_done_callback(lambda done: self._pass_on(done, outcome))
            return outcome

        return submit

    def lost_worker(self, error: BaseException) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)

    def close(self) -> None:
        self._client.close()

    def _pass_on(self, done: Future[Outcome], outcome: Future[Outcome]) -> None:
        if error := self._gone() if done.cancelled() else done.exception():
            outcome.set_exception(error)
        else:
            outcome.set_result(done.result())

    def _gone(self) -> ConnectionError:
        return ConnectionError(f"the Dask scheduler at {self._address} stopped answering.")

    def _muster(self) -> int:
        """The number of the workers' threads, once they are known to run this very code."""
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


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install Tiltyard again with its extra, as tiltyard[dask]."
        ) from None
    connect: Any = Client
    try:
        if not address.strip():
            raise ValueError
        return connect(address, timeout=SECONDS_TO_ANSWER, set_as_default=False)
    except (ValueError, TypeError):
        raise InputError(
            f"{address!r} is not a scheduler's address. Write it as tcp://HOST:8786."
        ) from None
    except OSError:
        raise InputError(
            f"no Dask scheduler answered at {address} within {SECONDS_TO_ANSWER:g} seconds. "
            "Check the address, or start one with: dask scheduler"
        ) from None


def _unpack_and_do(work: bytes, batch: bytes) -> Any:
    # Each batch gets a copy of its own, since a worker's threads must not share a game's caches.
    return pickle.loads(work)(pickle.loads(batch))
