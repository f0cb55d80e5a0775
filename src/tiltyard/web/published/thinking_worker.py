"""What a page's second Web Worker runs: bots' moves, advice and reviews."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tiltyard.analysis import prepared
from tiltyard.files import cache
from tiltyard.files.folders import cache_folder
from tiltyard.jobs import Inline
from tiltyard.publishing.edition import open_edition
from tiltyard.table import worker_tasks  # noqa: F401  Every job is one of these.

_log = logging.getLogger(__name__)


class _NotFetched(BaseException):
    """A job needs an entry of the cache that is still on the page's host. It will be run again."""


class ThinkingWorker:
    def __init__(self, code: str, entries: str, fetch: Callable[[str], Any]) -> None:
        """`entries` names the files of the cache, which `fetch` gets from the page's host."""
        self._unfetched, self._fetch = set(entries.split()), fetch
        prepared.read = self._read
        open_edition(Path(code))

    async def think(self, sent: Any) -> bytes:
        # The compiled rules are small. Solutions and networks wait until they are wanted.
        programs = [name for name in self._unfetched if name.startswith("programs/")]
        await asyncio.gather(*map(self._add, programs))
        function, arguments = pickle.loads(sent.to_bytes())
        while True:
            try:
                job = Inline().submit(function, *arguments)
                break
            except _NotFetched as wanted:
                await self._add(str(wanted))
        if error := job.exception():
            _log.warning("A job failed.", exc_info=error)
        return pickle.dumps((None, error) if error else (job.result(),))

    async def _add(self, name: str) -> None:
        (file := cache_folder() / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((await self._fetch(name)).to_bytes())
        self._unfetched.discard(name)

    def _read(self, section: cache.CacheSection, key: str) -> Mapping[str, Any] | None:
        if (name := f"{section}/{key}.npz") in self._unfetched:
            raise _NotFetched(name)
        return cache.read(section, key)
