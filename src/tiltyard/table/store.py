"""Saved fights. A save writes only what has changed, so its cost does not grow with the fight."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple, Self

from tiltyard.engine import saves
from tiltyard.engine.errors import InputError
from tiltyard.engine.folders import data_folder
from tiltyard.table.database import Database, StoreError
from tiltyard.table.refusals import MissingError
from tiltyard.table.roster import Roster
from tiltyard.table.table import Table, TableOptions


class ConflictError(StoreError):
    """Somebody else has changed or deleted the fight since it was opened."""


class Summary(NamedTuple):
    id: int
    system: str
    title: str
    rounds: int
    finished: bool
    winner: str | None
    played_at: float
    table: str | None
    """The shared table at which it is being played, if any."""


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self._database = Database((folder or data_folder()) / "fights.sqlite3")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def database(self) -> Database:
        return self._database

    def new(self, table: Table) -> "Record":
        """A record for a new fight. Its first `save` gives it a number."""
        return Record(self._database, table)

    def fights(self) -> list[Summary]:
        """The one played last comes first."""
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT fights.id, system, title, rounds, finished, winner, played_at, tables.id "
                "FROM fights JOIN progress ON progress.fight = fights.id "
                "LEFT JOIN tables ON tables.fight = fights.id "
                "ORDER BY played_at DESC, fights.id DESC"
            )
            return [Summary(*row)._replace(finished=bool(row["finished"])) for row in rows]

    def latest(self, *, unfinished: bool = False) -> int:
        """The number of the fight that was played last."""
        for fight in self.fights():
            if not (unfinished and fight.finished):
                return fight.id
        kind = "unfinished" if unfinished else "saved"
        raise InputError(f"there is no {kind} fight. Start one with 'tiltyard play'.")

    def open(self, number: int) -> "Record":
        with self._database.transaction() as connection:
            _must_exist(connection, number)
            query = "SELECT * FROM fights JOIN progress ON fight = id WHERE id = ?"
            row = connection.execute(query, [number]).fetchone()
            journal, log = _JOURNAL.read(connection, number), _LOG.read(connection, number)
        try:
            saved = saves.Save(
                format=row["format"],
                rules_version=row["rules_version"],
                encounter=json.loads(row["encounter"]),
                seed=int(row["seed"]),
                journal=list(map(json.loads, journal)),
                log=list(map(json.loads, log)),
                checkpoint=json.loads(row["checkpoint"]),
            )
            bots = {int(seat): policy for seat, policy in json.loads(row["bots"]).items()}
            options = TableOptions.model_validate_json(row["options"])
        except (ValueError, TypeError):
            raise StoreError(f"{self.path}: fight {number} is damaged.") from None
        fight = saves.restore(saved)
        record = self.new(Table(fight, bots, options))
        record.id, record.revision = number, row["revision"]
        # A replay may word the log anew, and then the next save replaces the stored one.
        same_log = list(map(saves.saved_line, fight.log)) == saved.log
        record._written = list(fight.journal), list(fight.log) if same_log else []
        return record

    def roster(self, table: str) -> tuple[int, str]:
        """A shared table's present fight, and its roster as JSON."""
        with self._database.transaction() as connection:
            query = "SELECT fight, roster FROM tables WHERE id = ?"
            row = connection.execute(query, [table]).fetchone()
        if row is None:
            raise MissingError("there is no such table. Ask the host for a new link.")
        return row["fight"], row["roster"]

    def host_token(self, *, renew: bool = False) -> str:
        """The same from one start to the next, so that the host's link keeps working."""
        with self._database.transaction(write=True) as connection:
            for file in self.path.parent.glob(f"{self.path.name}*"):
                with suppress(OSError):
                    file.chmod(0o600)
            if renew:
                connection.execute("DELETE FROM host")
            first = "INSERT INTO host SELECT ? WHERE NOT EXISTS (SELECT 1 FROM host)"
            connection.execute(first, [secrets.token_urlsafe(24)])
            return str(connection.execute("SELECT token FROM host").fetchone()[0])

    def delete(self, *numbers: int) -> None:
        """All of these fights, or none if one of them does not exist."""
        with self._database.transaction(write=True) as connection:
            for number in dict.fromkeys(numbers):
                _must_exist(connection, number)
                connection.execute("DELETE FROM fights WHERE id = ?", [number])


class Record:
    """A table and its place in the store."""

    def __init__(self, database: Database, table: Table) -> None:
        self.table = table
        self.id: int | None = None
        self._database = database
        self.revision = 0
        self._written: tuple[list[Any], list[Any]] = [], []
        """The journal and the log as they are on disk."""

    @property
    def outdated(self) -> bool:
        """Whether the fight has been played on or deleted elsewhere."""
        with self._database.transaction() as connection:
            return not self._is_current(connection)

    def save(self, roster: Roster | None = None) -> None:
        """Bring the disk up to date. After a `StoreError`, the next save makes up for this one."""
        fight = self.table.fight
        present: tuple[Sequence[Any], ...] = fight.journal, fight.log
        kept = list(map(_shared_start, self._written, present))
        with self._database.transaction(write=True) as connection:
            number = self._insert(connection) if self.id is None else self._claim(connection)
            self._write_progress(connection, number)
            for rows, items, start in zip((_JOURNAL, _LOG), present, kept, strict=True):
                rows.replace_from(connection, number, start, items[start:])
            if roster is not None:
                _write_roster(connection, number, roster)
        self.id, self.revision = number, self.revision + 1
        for written, items, start in zip(self._written, present, kept, strict=True):
            written[start:] = items[start:]

    def copy(self) -> "Record":
        """A record of the same table as a new fight, which is the way out of a conflict."""
        return Record(self._database, self.table)

    def _insert(self, connection: Connection) -> int:
        fight = self.table.fight
        encounter = fight.opening
        cursor = connection.execute(
            "INSERT INTO fights VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [
                encounter.system,
                encounter.title,
                saves.FORMAT,
                encounter.game.rules_version,
                str(fight.seed),
                json.dumps(encounter.to_dict()),
            ],
        )
        return int(cursor.lastrowid or 0)

    def _claim(self, connection: Connection) -> int:
        if self.id is None or not self._is_current(connection):
            raise ConflictError(f"Fight {self.id} has been played on or deleted elsewhere.")
        return self.id

    def _is_current(self, connection: Connection) -> bool:
        query = "SELECT 1 FROM progress WHERE fight = ? AND revision = ?"
        return connection.execute(query, [self.id, self.revision]).fetchone() is not None

    def _write_progress(self, connection: Connection, number: int) -> None:
        table, fight = self.table, self.table.fight
        connection.execute(
            "REPLACE INTO progress VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                number,
                self.revision + 1,
                time.time(),
                fight.now.rounds,
                fight.over,
                fight.winner,
                json.dumps(table.bots),
                table.options.model_dump_json(),
                saves.checkpoint(fight).model_dump_json(),
            ],
        )


class _Rows(NamedTuple):
    """A list that each fight has, kept one item a row."""

    name: str
    encode: Callable[[Any], str]

    def read(self, connection: Connection, fight: int) -> list[str]:
        query = f"SELECT body FROM {self.name} WHERE fight = ? ORDER BY number"
        return [body for (body,) in connection.execute(query, [fight])]

    def replace_from(
        self, connection: Connection, fight: int, start: int, items: Sequence[Any]
    ) -> None:
        drop = f"DELETE FROM {self.name} WHERE fight = ? AND number >= ?"
        connection.execute(drop, [fight, start])
        rows = [(fight, number, self.encode(item)) for number, item in enumerate(items, start)]
        connection.executemany(f"INSERT INTO {self.name} VALUES (?, ?, ?)", rows)


_JOURNAL = _Rows("journal", lambda entry: json.dumps(asdict(entry)))
_LOG = _Rows("log", lambda line: saves.saved_line(line).model_dump_json())


def _write_roster(connection: Connection, fight: int, roster: Roster) -> None:
    row = [roster.model_dump_json(), roster.table, fight]
    # An update leaves both indexes alone, so fewer pages go to the disk.
    update = "UPDATE tables SET roster = ? WHERE id = ? AND fight = ?"
    if not connection.execute(update, row).rowcount:
        connection.execute("REPLACE INTO tables (roster, id, fight) VALUES (?, ?, ?)", row)


def _shared_start(written: Sequence[object], present: Sequence[object]) -> int:
    """How many items are unchanged. A fight changes only the ends of its lists, so the very
    same object in the same place vouches for all that come before it."""
    length = min(len(written), len(present))
    while length and written[length - 1] is not present[length - 1]:
        length -= 1
    return length


def _must_exist(connection: Connection, number: int) -> None:
    # As text, because a number that somebody typed may be too large for SQLite's integers.
    if not connection.execute("SELECT 1 FROM fights WHERE id = ?", [str(number)]).fetchone():
        raise MissingError(f"there is no saved fight {number}. 'tiltyard fights' lists them.")
