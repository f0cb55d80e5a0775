"""Saved fights. A save writes only what has changed, so its cost does not grow with the fight."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any, NamedTuple, Self

from tiltyard.engine import saves
from tiltyard.engine.errors import InputError
from tiltyard.engine.files.folders import data_folder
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
            stored = _read_fight(connection, number)
        return self._restore(*stored)

    def open_table(self, table: str) -> tuple["Record", Roster]:
        """A shared table's present fight and its roster, as they were at one instant."""
        with self._database.transaction() as connection:
            query = "SELECT fight, roster FROM tables WHERE id = ?"
            if not (row := connection.execute(query, [table]).fetchone()):
                raise MissingError("there is no such table. Ask the host for a new link.")
            stored = _read_fight(connection, row["fight"])
        with self._database.reading(f"the table of fight {row['fight']}"):
            roster = Roster.model_validate_json(row["roster"])
        record = self._restore(*stored)
        record._seated = table, row["fight"]
        return record, roster

    def host_token(self, *, renew: bool = False) -> str:
        """The same from one start to the next, so that the host's link keeps working."""
        # Reading comes first, so that a server can start on a full or read-only disk.
        with self._database.transaction() as connection:
            row = connection.execute("SELECT token FROM host").fetchone()
        for file in self.path.parent.glob(f"{self.path.name}*"):
            with suppress(OSError):
                file.chmod(file.stat().st_mode & 0o600)
        if row and not renew:
            return str(row["token"])
        with self._database.transaction(write=True) as connection:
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

    def _restore(self, row: Row, journal: list[str], log: list[str]) -> "Record":
        with self._database.reading(f"fight {row['id']}"):
            saves.check_format(row["format"])
            saved = saves.Save(
                format=row["format"],
                rules_version=row["rules_version"],
                encounter=json.loads(row["encounter"]),
                seed=int(row["seed"]),
                journal=json.loads(f"[{','.join(journal)}]"),
                log=json.loads(f"[{','.join(log)}]"),
                checkpoint=json.loads(row["checkpoint"]),
            )
            bots = {int(seat): policy for seat, policy in json.loads(row["bots"]).items()}
            options = TableOptions.model_validate_json(row["options"])
        fight = saves.restore(saved)
        record = self.new(Table(fight, bots, options))
        record.id, record.revision = row["id"], row["revision"]
        # A replay may word the log anew, and then the next save replaces the stored one.
        same_log = saves.tells_the_same(fight, saved)
        record._written = list(fight.journal), list(fight.log) if same_log else [None] * len(log)
        return record


class Record:
    """A table and its place in the store."""

    def __init__(self, database: Database, table: Table) -> None:
        self.table = table
        self.id: int | None = None
        self._database = database
        self.revision = 0
        self._written: tuple[list[Any], list[Any]] = [], []
        """The journal and the log as they are on disk."""
        self._seated: tuple[str, int] | None = None
        """The shared table that it was read or saved with, and the fight's number."""

    @property
    def outdated(self) -> bool:
        """Whether it has been played on or deleted elsewhere, or its table has moved on."""
        with self._database.transaction() as connection:
            query = "SELECT 1 FROM progress WHERE fight = ? AND revision = ?"
            return not connection.execute(query, [self.id, self.revision]).fetchone() or bool(
                self._seated and not connection.execute(_STILL_SEATED, self._seated).fetchone()
            )

    def save(self, roster: Roster | None = None) -> None:
        """Bring the disk up to date. After a `StoreError`, the next save makes up for this one."""
        fight = self.table.fight
        present: tuple[Sequence[Any], ...] = fight.journal, fight.log
        kept = list(map(_shared_start, self._written, present))
        changes = list(zip((_JOURNAL, _LOG), self._written, present, kept, strict=True))
        with self._database.transaction(write=True) as connection:
            number = self._insert(connection) if self.id is None else self.id
            self._write_progress(connection, number)
            for rows, written, items, start in changes:
                if start < len(written):
                    rows.drop_from(connection, number, start)
                if start < len(items):
                    rows.add(connection, number, start, items[start:])
            if roster is not None:
                self._write_roster(connection, number, roster)
        self.id, self.revision = number, self.revision + 1
        self._seated = None if roster is None else (roster.table, number)
        for _, written, items, start in changes:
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
        blank = "INSERT INTO progress VALUES (?, 0, 0, 0, 0, NULL, '', '', '')"
        connection.execute(blank, [cursor.lastrowid])
        return int(cursor.lastrowid or 0)

    def _write_progress(self, connection: Connection, number: int) -> None:
        table, fight = self.table, self.table.fight
        cursor = connection.execute(
            "UPDATE progress SET revision = revision + 1, played_at = ?, rounds = ?, finished = ?, "
            "winner = ?, bots = ?, options = ?, checkpoint = ? WHERE fight = ? AND revision = ?",
            [
                time.time(),
                fight.now.rounds,
                fight.over,
                fight.winner,
                json.dumps(table.bots),
                table.options.model_dump_json(),
                saves.checkpoint(fight).model_dump_json(),
                number,
                self.revision,
            ],
        )
        if not cursor.rowcount:
            raise ConflictError(f"Fight {number} has been played on or deleted elsewhere.")

    def _write_roster(self, connection: Connection, number: int, roster: Roster) -> None:
        row = [roster.model_dump_json(), roster.table, number]
        # An update leaves both indexes alone, so fewer pages go to the disk.
        update = "UPDATE tables SET roster = ? WHERE id = ? AND fight = ?"
        if connection.execute(update, row).rowcount:
            return
        query = "SELECT json_extract(roster, '$.version') FROM tables WHERE id = ?"
        stored = connection.execute(query, [roster.table]).fetchone()
        if stored and (self.id is not None or stored[0] >= roster.version):
            raise ConflictError("This table has moved on elsewhere.")
        connection.execute("REPLACE INTO tables (roster, id, fight) VALUES (?, ?, ?)", row)


class _Rows(NamedTuple):
    """A list that each fight has, kept one item a row."""

    name: str
    encode: Callable[[Any], str]

    def read(self, connection: Connection, fight: int) -> list[str]:
        query = f"SELECT body FROM {self.name} WHERE fight = ? ORDER BY number"
        return [body for (body,) in connection.execute(query, [fight])]

    def drop_from(self, connection: Connection, fight: int, start: int) -> None:
        drop = f"DELETE FROM {self.name} WHERE fight = ? AND number >= ?"
        connection.execute(drop, [fight, start])

    def add(self, connection: Connection, fight: int, start: int, items: Sequence[Any]) -> None:
        rows = [(fight, number, self.encode(item)) for number, item in enumerate(items, start)]
        connection.executemany(f"INSERT INTO {self.name} VALUES (?, ?, ?)", rows)


_JOURNAL = _Rows("journal", lambda entry: json.dumps(vars(entry)))
_LOG = _Rows("log", lambda line: saves.saved_line(line).model_dump_json(exclude_defaults=True))
_STILL_SEATED = "SELECT 1 FROM tables WHERE id = ? AND fight = ?"


def _read_fight(connection: Connection, number: int) -> tuple[Row, list[str], list[str]]:
    _must_exist(connection, number)
    query = "SELECT * FROM fights JOIN progress ON fight = id WHERE id = ?"
    row = connection.execute(query, [number]).fetchone()
    return row, _JOURNAL.read(connection, number), _LOG.read(connection, number)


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
