"""The SQLite file under the store: its schema, its transactions and its failures."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tiltyard.engine.errors import InputError

# One entry for each version of the schema: the statements that lead to it from the one before.
_MIGRATIONS = (
    (
        # AUTOINCREMENT, so that a deleted fight's number never comes to mean another fight.
        """CREATE TABLE fights (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            system TEXT NOT NULL,
            title TEXT NOT NULL,
            format INTEGER NOT NULL,
            rules_version INTEGER NOT NULL,
            seed TEXT NOT NULL,
            encounter TEXT NOT NULL
        )""",
        """CREATE TABLE progress (
            fight INTEGER PRIMARY KEY REFERENCES fights ON DELETE CASCADE,
            revision INTEGER NOT NULL,
            played_at REAL NOT NULL,
            rounds INTEGER NOT NULL,
            finished INTEGER NOT NULL,
            winner TEXT,
            bots TEXT NOT NULL,
            options TEXT NOT NULL,
            checkpoint TEXT NOT NULL
        )""",
        *(
            f"""CREATE TABLE {rows} (
                fight INTEGER NOT NULL REFERENCES fights ON DELETE CASCADE,
                number INTEGER NOT NULL,
                body TEXT NOT NULL,
                PRIMARY KEY (fight, number)
            ) WITHOUT ROWID"""
            for rows in ("journal", "log")
        ),
        """CREATE TABLE tables (
            id TEXT PRIMARY KEY,
            fight INTEGER NOT NULL UNIQUE REFERENCES fights ON DELETE CASCADE,
            roster TEXT NOT NULL
        )""",
        "CREATE TABLE host (token TEXT NOT NULL)",
        """CREATE TABLE journeys (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            journey TEXT NOT NULL,
            progress TEXT NOT NULL,
            played_at REAL NOT NULL,
            revision INTEGER NOT NULL
        )""",
    ),
)
SCHEMA_VERSION = len(_MIGRATIONS)
_AS_IT_STANDS = "mode=ro&immutable=1"


class StoreError(InputError):
    """The saved fights cannot be read or written."""


class Database:
    """One connection, opened when it is first needed. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._why_read_only = ""
        self._lock = threading.Lock()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk by the time that the block ends."""
        with self._lock:
            try:
                connection = self._connection = self._connection or self._connect()
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
            except (sqlite3.Error, OSError) as error:
                # The next attempt starts afresh, in case the disk has been mended by then.
                self.close()
                cause = self._why_read_only or getattr(error, "strerror", None) or error
                verb = "written" if write else "read"
                raise StoreError(f"{self.path}: cannot be {verb} ({cause}).") from None

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        self._why_read_only = ""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Even to read a WAL database, SQLite makes files beside it, which a full or read-only
        # disk forbids. With nothing in its log the file is whole, and can be read as it stands.
        if self._is_whole() and not os.access(self.path, os.W_OK):
            return self._open(_AS_IT_STANDS)
        try:
            return self._open("mode=rwc")
        except sqlite3.OperationalError as error:
            if _is_busy(error) or not self._is_whole():
                raise
            self._why_read_only = str(error)
            return self._open(_AS_IT_STANDS)

    def _is_whole(self) -> bool:
        return _size(self.path) > 0 and _size(Path(f"{self.path}-wal")) == 0

    def _open(self, mode: str) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?{mode}"
        connection = sqlite3.connect(
            address, uri=True, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA foreign_keys = ON")
            if self._version(connection) < SCHEMA_VERSION:
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise StoreError(f"{self.path}: was written by a newer Tiltyard. Upgrade to use it.")
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # This statement does not wait its turn. Whoever holds the lock is doing the same.
            if not _is_busy(error):
                raise
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for migration in _MIGRATIONS[self._version(connection) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorname.startswith("SQLITE_BUSY")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
