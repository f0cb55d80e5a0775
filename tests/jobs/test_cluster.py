"""A real Dask cluster on the loopback address, with workers in processes of their own."""

import os
import socket
import sys

import psutil
import pytest
from archery import SENSIBLE, butts

import tiltyard
from tiltyard import InputError
from tiltyard.jobs import cluster

distributed = pytest.importorskip("distributed")

SAMPLED = {"max_states": 0, "policies": SENSIBLE}


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def test_results_equal_the_local_ones_though_a_worker_dies():
    vary, options = {"Ann.eye": "4..15"}, {"fights": 200, "resume": False, **SAMPLED}
    with local_cluster(2) as dask, distributed.Client(dask, set_as_default=False) as client:
        there = {"scheduler": dask.scheduler_address}
        victim = psutil.Process(min(client.run(os.getpid).values()))

        def kill_part_way(stage, done, total):
            if (stage, done) == ("Playing", 2):
                victim.kill()

        swept = tiltyard.sweep(butts(), vary, progress=kill_part_way, **there, **options)
        assert victim.pid not in client.run(os.getpid).values()
        assert swept.cells == tiltyard.sweep(butts(), vary, jobs=1, **options).cells
        assert all(cell.odds.fights == 200 for cell in swept.cells)

        for fights, how in ((200, SAMPLED), (250_000, {})):
            here = tiltyard.simulate(butts(), fights, seed=3, jobs=1, **how)
            assert tiltyard.simulate(butts(), fights, seed=3, **there, **how) == here


def cluster_in_this_process():
    return distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def test_a_scheduler_that_goes_ends_the_run_and_loses_no_finished_work(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 3)
    asked, told = {"vary": {"Ann.eye": "1..18"}, "fights": 200, **SAMPLED}, []
    with cluster_in_this_process() as dask, pytest.raises(ConnectionError, match="stopped"):
        tiltyard.sweep(
            butts(),
            scheduler=dask.scheduler_address,
            progress=lambda stage, done, total: (stage, done) == ("Playing", 5) and dask.close(),
            **asked,
        )
    tiltyard.sweep(butts(), jobs=1, progress=lambda *now: told.append(now), **asked)
    assert min(done for stage, done, _ in told if stage == "Playing") >= 5


def test_a_worker_with_other_code_is_refused(monkeypatch):
    with cluster_in_this_process() as dask:
        monkeypatch.setattr(distributed.Client, "run", lambda *_, **__: {"old-worker": "other"})
        with pytest.raises(InputError, match=r"not the same version as here.*old-worker"):
            tiltyard.sweep(butts(), {"Ann.eye": [9]}, scheduler=dask.scheduler_address)


def test_a_scheduler_with_no_workers_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 2)
    with local_cluster(0) as dask, pytest.raises(InputError, match="has no workers"):
        tiltyard.sweep(butts(), {"Ann.eye": [9]}, scheduler=dask.scheduler_address)


def test_nobody_answers(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answered at {address}"):
            tiltyard.simulate(butts(), 10, scheduler=address)


def test_the_extra_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"tiltyard\[dask\]"):
        tiltyard.sweep(butts(), {"Ann.eye": [9]}, scheduler="never-reached")


def test_a_scheduler_of_another_version_is_named_as_the_cause():
    with cluster_in_this_process() as dask:
        # As in older versions, where a request for the scheduler's identity took no arguments.
        handlers, identity = dask.scheduler.handlers, dask.scheduler.identity
        handlers["identity"] = lambda: identity()
        handlers["versions"] = lambda: {"packages": {"distributed": "2024.8.0"}}
        with pytest.raises(InputError, match=f"version 2024.8.0 .* has {distributed.__version__}"):
            tiltyard.simulate(butts(), 10, scheduler=dask.scheduler_address)
        with pytest.raises(InputError, match="is a Dask worker, not a scheduler"):
            tiltyard.simulate(butts(), 10, scheduler=dask.workers[0].address)


def test_a_program_that_listens_and_never_answers_is_not_a_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_ANSWER", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        with pytest.raises(InputError, match="does not answer as a Dask scheduler does"):
            tiltyard.simulate(butts(), 10, scheduler=address)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_badly_written_address_is_refused(address):
    with pytest.raises(InputError, match="Write it as tcp://HOST:8786"):
        tiltyard.simulate(butts(), 10, scheduler=address)
