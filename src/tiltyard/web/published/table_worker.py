"""What a page's first Web Worker runs: the application, over a store that the browser keeps.

`browser` is the object that `static/published/worker.js` passes in.
"""

import asyncio
import json
import logging
import pickle
from pathlib import Path
from typing import Any

from jinja2 import ModuleLoader

from tiltyard.files.folders import data_folder
from tiltyard.jobs import Job, WorkerDiedError
from tiltyard.jobs.executor import Queued
from tiltyard.publishing.edition import open_edition
from tiltyard.table.errors import StoreError
from tiltyard.table.registry import TableRegistry
from tiltyard.table.store import FILE_NAME
from tiltyard.web.errors import error_reply
from tiltyard.web.pages.rendering import templates
from tiltyard.web.published.app import add_other_routes, create_app
from tiltyard.web.published.calling import Reply, Socket, request

_log = logging.getLogger(__name__)


class Thinker(Queued):
    """Runs jobs in the second Web Worker, so that no click waits for a bot or for advice."""

    def __init__(self, browser: Any) -> None:
        super().__init__(1)
        self._browser = browser

    def _launch(self, job: Job[Any]) -> None:
        sent = pickle.dumps((job.function, job.arguments))
        self._running_now = asyncio.ensure_future(self._finish(job, sent))

    async def _finish(self, job: Job[Any], sent: bytes) -> None:
        try:
            job.finish(*pickle.loads((await self._browser.think(sent)).to_bytes()))
        except Exception as error:
            # As a rule a file could not be fetched, and the table then tries again.
            job.finish(error=WorkerDiedError(str(error)))
        self._release(job)


class TableWorker:
    """Nothing is told to the page until it is kept. Other tabs may keep their changes too."""

    def __init__(self, browser: Any, code: str, kept: Any) -> None:
        self._browser, self._sockets, self._turn = browser, dict[int, Socket](), asyncio.Lock()
        self._file, self._kept = data_folder() / FILE_NAME, b""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        # The rehearsal has turned the templates into Python.
        templates.loader = ModuleLoader(Path(__file__).with_name("templates"))
        edition, thinker = open_edition(Path(code)), Thinker(browser)
        try:
            self._restore(kept)
            self._app = create_app(edition, thinker)
        except StoreError:
            # What cannot be read is left as it is, for whichever version can.
            browser.stopKeeping()
            self._file.unlink()
            self._app = create_app(edition, thinker)
        self._tables: TableRegistry = self._app.state.tables

    async def request(self, method: str, address: str, headers: str, body: str) -> str:
        try:
            async with self._turn:
                await self._catch_up()
            reply = await request(self._app, method, address, json.loads(headers), body)
            if not await self._keep():
                reply = _refusal(409, "this fight has just been played in another tab.")
        except Exception:
            _log.exception("A request failed.")
            reply = _refusal(500, "something has gone wrong in this page.")
        return json.dumps(reply._asdict())

    def open_socket(self, number: int, address: str) -> None:
        async def deliver(message: str | int) -> None:
            if await self._keep():
                self._browser.deliver(number, message)
                add_other_routes(self._app)

        self._sockets[number] = Socket(self._app, address, deliver)

    async def send(self, number: int, text: str) -> None:
        self._sockets[number].send(text)
        async with self._turn:
            await self._catch_up()

    def close_socket(self, number: int) -> None:
        self._sockets.pop(number).close()

    async def _keep(self) -> bool:
        """Have the browser keep the store. If another tab came first, take its store instead."""
        async with self._turn:
            with self._tables.store.database.transaction() as connection:
                whole = connection.serialize()
            if whole == self._kept or await self._browser.keep(whole):
                self._kept = whole
                return True
            await self._catch_up()
            return False

    async def _catch_up(self) -> None:
        if newer := await self._browser.newer():
            self._tables.store.close()
            self._restore(newer)
            self._tables.forget()

    def _restore(self, kept: Any) -> None:
        if kept:
            self._kept = kept.to_bytes()
            self._file.write_bytes(self._kept)


def _refusal(status: int, message: str) -> Reply:
    reply = error_reply(status, message)
    return Reply(status, dict(reply.headers), bytes(reply.body).decode())
