"""A Dask cluster as a pool. Its scheduler gives the batches of a worker that dies to the others."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from tiltyard.analysis.fingerprint import package_digest
from tiltyard.analysis.sampling.workers import Batch, Outcome
from tiltyard.engine import registry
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

    def submitter(self, work: Callable[[Batch], Outcome]) -> Callable[[Batch], Future[Outcome]]:
        import cloudpickle

        # Sent once, as a task: unlike scattered data, it is made again if its holder dies.
        parcel = pickle.dumps((registry.system_files(), cloudpickle.dumps(work)))
        packed = self._client.submit(bytes, parcel, pure=False)

        def submit(batch: Batch) -> Future[Outcome]:
            outcome: Future[Outcome] = Future()
            task = _unpack_and_do, packed, cloudpickle.dumps(batch)
            try:
                sent = self._client.submit(*task, pure=False)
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

    def _pass_on(self, done: Any, outcome: Future[Outcome]) -> None:
        """Dask's own executor can leave a future unset for ever if the scheduler goes."""
        try:
            result = done.result()
        except BaseException as error:
            outcome.set_exception(error if done.status == "error" else self._gone())
        else:
            if done.cancelled():
                outcome.set_exception(self._gone())
            else:
                outcome.set_result(result)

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


def _unpack_and_do(parcel: bytes, batch: bytes) -> Any:
    files, work = pickle.loads(parcel)
    registry.adopt(files)
    # Each batch gets a copy of its own, since a worker's threads must not share a game's caches.
    return pickle.loads(work)(pickle.loads(batch))
