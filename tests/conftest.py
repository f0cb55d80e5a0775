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


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's fights, content or cache."""
    monkeypatch.setenv("TILTYARD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def forget_system_files():
    """Forgets every system file when it is called, and again after the test."""
    from tiltyard.cli.output import warn
    from tiltyard.engine import registry

    def forget():
        registry._files.clear()
        warn.cache_clear()

    yield forget
    forget()
