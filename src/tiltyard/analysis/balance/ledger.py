"""Finished pieces of work, kept so that an interrupted run can go on. Any fault is a miss."""

import json
import sqlite3
from contextlib import suppress
from hashlib import blake2b
from typing import Any

from tiltyard.analysis.fingerprint import source_digest
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.folders import cache_folder

MAX_ENTRIES = 200_000


def key_for(encounter: Encounter, *conditions: object) -> str | None:
    """A digest of all that a result depends on. None if the system's code cannot be read."""
    system = type(encounter.game)
    if (source := source_digest(system)) is None:
        return None
    setup = json.dumps(encounter.game.setup.model_dump(mode="json", exclude={"title"}))
    whole = (source, system.__module__, system.__qualname__, setup, conditions)
    return blake2b(repr(whole).encode(), digest_size=16).hexdigest()


class Ledger:
    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        path = cache_folder() / "cells.sqlite"
        with suppress(OSError, sqlite3.Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=2, isolation_level=None)
            try:
                self._prepare(self._database)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                    raise
                self.close()
                path.unlink()
                self._database = sqlite3.connect(path, timeout=2, isolation_level=None)
                self._prepare(self._database)

    def get(self, key: str | None) -> Any:
        if key and self._database:
            with suppress(sqlite3.Error, ValueError):
                for (text,) in self._database.execute("SELECT result FROM done WHERE key=?", [key]):
                    return json.loads(text)
        return None

    def put(self, key: str | None, result: Any) -> None:
        if key and self._database:
            with suppress(sqlite3.Error):
                self._database.execute("REPLACE INTO done VALUES (?, ?)", [key, json.dumps(result)])

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @staticmethod
    def _prepare(database: sqlite3.Connection) -> None:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS done (key TEXT PRIMARY KEY, result TEXT)")
        database.execute(
            "DELETE FROM done WHERE rowid <= (SELECT max(rowid) FROM done) - ?", [MAX_ENTRIES]
        )
