"""Work kept on disk, as arrays. Any fault is merely a miss."""

from contextlib import suppress
from typing import Any, Literal

import numpy as np

from tiltyard.files.disk import replacing
from tiltyard.files.folders import cache_folder

CacheSection = Literal["solutions", "balancing", "networks", "programs"]

MAX_BYTES, MAX_ENTRIES = 500_000_000, 200_000
"""The limits of each section, beyond which its least recently used entries go."""


def read(section: CacheSection, key: str) -> dict[str, Any] | None:
    entry = cache_folder() / section / f"{key}.npz"
    # The archive's checksums catch damage, which surfaces as many kinds of error.
    with suppress(Exception), entry.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        # NumPy alone reads only as far as a header says, and may never reach a checksum.
        if not arrays.zip.testzip():
            with suppress(OSError):
                entry.touch()
            return dict(arrays)
    return None


def write(section: CacheSection, key: str, **arrays: Any) -> None:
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
