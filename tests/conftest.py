import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# PettingZoo refuses to install there.
collect_ignore_glob = ["adapters/test_pettingzoo*"] * (sys.version_info >= (3, 15))

# As the command does. Idle BLAS threads would spin on the cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Most tests need a bot that plays, and not one that plays well. The rest ask for `full_effort`.
os.environ["TILTYARD_EFFORT"] = "0.03"


def pytest_collection_finish():
    """Spare the garbage collector from going through every test and module, again and again."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's fights, content or cache."""
    monkeypatch.setenv("TILTYARD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def full_effort(monkeypatch):
    monkeypatch.delenv("TILTYARD_EFFORT")


@pytest.fixture
def shared_cache(tmp_path_factory, monkeypatch, private_folders):
    """One cache for all the tests that ask for it, so that each encounter is solved once."""
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path_factory.getbasetemp() / "solutions"))


@pytest.fixture
def forget_system_files():
    """Forgets every system file when it is called, and again after the test."""
    from tiltyard.cli.output import warn
    from tiltyard.files import registry

    def forget():
        registry._files.clear()
        warn.cache_clear()

    yield forget
    forget()


@pytest.fixture
def short_tours(monkeypatch):
    """The conformance suite visits fewer states, but enough to find a figure that runs away."""
    monkeypatch.setattr("tiltyard.conformance.space._MOST_STEPS", 5000)
    monkeypatch.setattr("tiltyard.conformance.space._STEPS_A_CHASE", 5000)


@pytest.fixture
def desk(tmp_path, tmp_path_factory, monkeypatch, forget_system_files, short_tours):
    """A function that follows a page of the manual."""
    from following import follower

    return follower(tmp_path, tmp_path_factory.getbasetemp() / "manual", monkeypatch)
