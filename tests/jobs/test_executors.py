"""Every executor runs jobs alike: their results, failures, progress and cancellation."""

import os
import threading
import time
from concurrent.futures import CancelledError, wait

import psutil
import pytest

from tiltyard import InputError, jobs, load
from tiltyard.jobs import Inline, Threads, WorkerDiedError
from tiltyard.jobs.processes import Processes

KINDS = {"inline": Inline, "threads": lambda: Threads(1), "processes": lambda: Processes(1)}


@pytest.fixture(params=KINDS, scope="module")
def executor(request):
    with KINDS[request.param]() as one:
        yield one


def until(condition):
    while not condition():
        time.sleep(0.005)


def waits_to_be_cancelled():
    """Defined within, so that it is pickled whole: a worker cannot import this module."""

    def work():
        jobs.report("Waiting", 1, 2)
        while True:
            jobs.stop_if_cancelled()
            time.sleep(0.005)

    return work


def test_results_come_in_order_and_failures_as_they_were_raised(executor):
    assert list(executor.map(lambda n: print(n) or n * n, range(20))) == [n * n for n in range(20)]
    assert dict(executor.as_finished(str, range(5))) == {n: str(n) for n in range(5)}
    with pytest.raises(InputError, match="Did you mean"):
        executor.submit(load, "blaek").result()


def test_a_job_says_how_far_it_has_got(executor):
    job = executor.submit(lambda: jobs.report("Solving", 2, 5))
    job.result()
    assert job.progress == ("Solving", 2, 5)


def test_a_reader_who_stops_early_starts_few_batches(executor):
    drawn = []
    results = executor.map(abs, (drawn.append(n) or n for n in range(1000)))
    assert next(results) == 0
    assert len(drawn) <= 4


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_a_running_job_hears_that_it_is_cancelled_and_a_waiting_one_never_runs(kind, tmp_path):
    with KINDS[kind]() as executor:
        running = executor.submit(waits_to_be_cancelled())
        waiting = executor.submit(os.mkdir, tmp_path / "made")
        until(lambda: running.progress == ("Waiting", 1, 2))
        assert (running.started, waiting.started) == (True, False)
        assert waiting.cancel()
        assert running.cancel()
        assert not wait([running, waiting], timeout=0).not_done
        with pytest.raises(CancelledError):
            running.result()
        assert executor.submit(abs, -1).result() == 1
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("kind", ["inline", "threads"])
def test_the_jobs_that_a_job_starts_are_cancelled_with_it(kind):
    parts = []

    def start_a_part():
        parts.append(KINDS[kind]().submit(waits_to_be_cancelled()))
        parts[0].result()

    whole = jobs.Threads(1).submit(start_a_part)
    until(lambda: whole.started)
    whole.cancel()
    until(lambda: parts)
    with pytest.raises(CancelledError):
        parts[0].result()


def test_work_that_never_asks_is_cancelled_by_ending_its_process():
    with Processes(1, kill_to_cancel=True) as executor:
        worker = psutil.Process(executor.submit(os.getpid).result())
        endless, following = executor.submit(time.sleep, 3600), executor.submit(os.getpid)
        endless.cancel()
        assert not worker.is_running()
        assert following.result() != worker.pid


def test_a_death_costs_only_the_job_that_the_worker_held():
    with Processes(2) as executor:
        done = dict(executor.as_finished(lambda n: os._exit(1) if n == 2 else n, range(5)))
        assert done == {0: 0, 1: 1, 2: None, 3: 3, 4: 4}
        with pytest.raises(WorkerDiedError):
            executor.submit(os._exit, 1).result()


def test_an_idle_worker_ends_and_the_next_job_starts_another():
    with Processes(1, idle_seconds=0.05) as executor:
        first = executor.submit(lambda: time.sleep(0.2) or os.getpid()).result()
        until(lambda: not psutil.pid_exists(first))
        assert executor.submit(os.getpid).result() != first


def test_what_cannot_be_pickled_fails_its_own_job():
    def raises_oddly():
        raise ValueError(threading.Lock())

    with Processes(1) as executor:
        for work in [(id, threading.Lock()), (threading.Lock,), (raises_oddly,)]:
            with pytest.raises((TypeError, RuntimeError), match="lock"):
                executor.submit(*work).result()
        assert executor.submit(abs, -1).result() == 1


def test_an_inline_job_opens_no_processes_of_its_own():
    assert isinstance(Inline().submit(jobs.open_executor, 8).result(), Inline)
    with jobs.open_executor(2) as executor:
        assert isinstance(executor, Processes)


def test_a_worker_lets_go_of_what_a_finished_job_was_sent():
    def size_after(sent):
        return psutil.Process().memory_info().rss

    with Processes(1) as executor:
        sizes = [executor.submit(size_after, bytes(2_000_000)).result() for _ in range(60)]
    assert sizes[-1] - sizes[10] < 30_000_000


def test_a_worker_uses_its_threads_again():
    with Processes(1) as executor:
        threads = {executor.submit(threading.get_native_id).result() for _ in range(40)}
    assert len(threads) < 10
