"""Work kept on disk, as arrays. Any fault is merely a miss."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Literal

import numpy as np

from tiltyard.files.disk import replacing
from tiltyard.files.folders import cache_folder

CacheSection = Literal["solutions", "costs", "balancing", "networks", "programs"]

MAX_BYTES, MAX_ENTRIES = 500_000_000, 200_000
"""The limits of each section, beyond which its least recently used entries go."""

Entries = dict[tuple[CacheSection, str], dict[str, Any]]
_recorded = ContextVar[Entries | None]("recorded", default=None)


@contextmanager
def recording() -> Iterator[Entries]:
    """Collect every entry that is read or written within this, even if the disk refuses it."""
    token = _recorded.set(entries := Entries())
    try:
        yield entries
    finally:
        _recorded.reset(token)


def _record(section: CacheSection, key: str, arrays: dict[str, Any]) -> dict[str, Any]:
    if (entries := _recorded.get()) is not None:
        entries[section, key] = arrays
    return arrays


def read(section: CacheSection, key: str) -> dict[str, Any] | None:
    entry = cache_folder() / section / f"{key}.npz"
    # The archive's checksums catch damage, which surfaces as many kinds of error.
    with suppress(Exception), entry.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        # NumPy alone reads only as far as a header says, and may never reach a checksum.
        if not arrays.zip.testzip():
            with suppress(OSError):
                entry.touch()
            return _record(section, key, dict(arrays))
    return None


def write(section: CacheSection, key: str, **arrays: Any) -> None:
    _record(section, key, arrays)
    with suppress(OSError):
        (folder := cache_folder() / section).mkdir(parents=True, exist_ok=True)
        with replacing(folder / f"{key}.npz") as file:
            np.savez(file, allow_pickle=False, **arrays)


def trim(section: CacheSection) -> None:
    """Bring a section within its limits."""
    with suppress(OSError):
        files, size = {file: file.stat() for file in (cache_folder() / section).iterdir()}, 0
        for count, file in enumerate(sorted(files, key=lambda file: -files[file].st_mtime), 1):
            size += files[file].st_size
            if size > MAX_BYTES or count > MAX_ENTRIES:
                file.unlink()
