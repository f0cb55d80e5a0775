"""Saves and loads tables. A save writes only what has changed, so a long fight costs no more."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from tiltyard.engine.errors import InputError
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.options import TableOptions
from tiltyard.files.encounter import Encounter
from tiltyard.files.folders import data_folder
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.progress import JourneyProgress, Playthrough
from tiltyard.table.database import Database
from tiltyard.table.errors import ConflictError, MissingError, StoreError
from tiltyard.table.people import People
from tiltyard.table.table import OnDisk, Table

FILE_NAME = "fights.sqlite3"

_SAME_VACANCY = "SELECT 1 FROM tables WHERE id = ? AND json_extract(vacancy, '$.revision') = ?"
_SAME_FIGHT = (
    "SELECT 1 FROM tables JOIN progress USING (fight) WHERE id = ? AND fight = ? AND revision = ?"
)
_MOVED_ON = "This table has moved on elsewhere."


class Vacancy(BaseModel, defer_build=True):
    """What a table with no fight keeps in its place: enough to hold everybody's seat."""

    encounter: dict[str, Any]
    bots: dict[int, str]
    options: TableOptions
    revision: int


class FightSummary(NamedTuple):
    id: int
    system: str
    title: str
    rounds: int
    finished: bool
    winner: str | None
    played_at: float
    table: str | None
    """The shared table at which it is being played, if any."""
    in_terminal: bool
    """Whether it was begun there."""


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.database = Database((folder or data_folder()) / FILE_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def path(self) -> Path:
        return self.database.path

    def fights(self) -> list[FightSummary]:
        """List the saved fights, the one played last first."""
        with self.database.transaction() as connection:
            found = connection.execute(
                "SELECT fights.id, system, title, rounds, finished, winner, played_at, tables.id, "
                "in_terminal FROM fights JOIN progress ON progress.fight = fights.id "
                "JOIN origins ON origins.fight = fights.id "
                "LEFT JOIN tables ON tables.fight = fights.id "
                "ORDER BY played_at DESC, fights.id DESC"
            )
            return [
                FightSummary(*row)._replace(
                    finished=bool(row["finished"]), in_terminal=bool(row[-1])
                )
                for row in found
            ]

    def tables(self) -> list[tuple[People, Vacancy | None]]:
        """List the shared tables that are not damaged, each with its vacancy if it has no fight."""
        query, found = "SELECT roster, vacancy FROM tables ORDER BY rowid DESC", []
        with self.database.transaction() as connection:
            for people, vacancy in connection.execute(query):
                with suppress(ValueError):
                    kept = Vacancy.model_validate_json(vacancy) if vacancy else None
                    found.append((People.model_validate_json(people), kept))
        return found

    def latest(self, *, unfinished: bool = False) -> int:
        """Give the number of the fight that was played last."""
        for fight in self.fights():
            if not (unfinished and fight.finished):
                return fight.id
        kind = "unfinished" if unfinished else "saved"
        raise InputError(f"there is no {kind} fight. Start one with 'tiltyard play'.")

    def open(self, number: int) -> Table:
        """Load a fight, at a table of its own where the host holds every person's seat."""
        query = "SELECT * FROM fights JOIN progress ON fight = id NATURAL JOIN origins WHERE id = ?"
        with self.database.transaction() as connection:
            _must_exist(connection, number)
            row = connection.execute(query, [number]).fetchone()
            journal, log = (_read_list(connection, name, number) for name in ("journal", "log"))
        with self.database.reading(f"fight {number}"):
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
            ahead = Journey.model_validate_json(row["ahead"]) if row["ahead"] else None
        fight = saves.restore(saved)
        table = Table(fight, bots, options, ahead)
        # A replay may word the log anew, and then the next save replaces the stored one.
        lines = fight.log if saves.tells_the_same(fight, saved) else [None] * len(log)
        table.fight_id = number
        table.on_disk = OnDisk(row["revision"], list(fight.journal), list(lines))
        return table

    def open_table(self, table_id: str) -> Table:
        """Load a shared table, with its people and its present fight as of one instant."""
        with self.database.transaction() as connection:
            row = _table_row(connection, table_id)
            number = row["fight"]
            existing = {one for (one,) in connection.execute("SELECT fight FROM progress")}
            with self.database.reading(f"the table of fight {number}" if number else "a table"):
                people = People.model_validate_json(row["roster"])
                table = self.open(number) if number else _vacant_table(row["vacancy"])
        people.earlier_fights = [one for one in people.earlier_fights if one in existing]
        if missed := table.on_disk.revision - people.revision:
            # The fight was played on elsewhere, perhaps with other bots, or it was deleted.
            people.epoch += missed
            people.version += missed
            people.holders = {s: p for s, p in people.holders.items() if s in table.people.holders}
        table.people, table.shared, table.on_disk.at_table = people, True, True
        return table

    def read_journey(self, number: int) -> Playthrough:
        """Read a journey as it was saved, whatever has become of its fight since."""
        query = "SELECT * FROM journeys WHERE id = ?"
        with self.database.transaction() as connection:
            if not (row := connection.execute(query, [str(number)]).fetchone()):
                raise missing_journey(number)
        with self.database.reading(f"journey {number}"):
            journey = Journey.model_validate_json(row["journey"])
            found = Playthrough(journey, JourneyProgress.model_validate_json(row["progress"]))
        found.id, found.revision, found.played_at = number, row["revision"], row["played_at"]
        return found

    def save(self, table: Table) -> None:
        """Bring the disk up to date. After a `StoreError`, the next save makes up for this one.

        The stand-in fight of a vacant table becomes a saved fight once somebody plays in it.
        """
        fight, disk = table.fight, table.on_disk
        table.people.version, table.people.revision = table.people.version + 1, disk.revision + 1
        if table.vacant and not table.begun:
            with self.database.transaction(write=True) as connection:
                if disk.at_table and self.outdated(table):
                    raise ConflictError(_MOVED_ON)
                _write_vacancy(connection, table)
        else:
            with self.database.transaction(write=True) as connection:
                number = table.fight_id or _insert_fight(connection, table)
                write_progress(connection, number, table)
                entries = _write_list(connection, "journal", number, disk.journal, fight.journal)
                lines = _write_list(connection, "log", number, disk.log, fight.log)
                if table.shared:
                    _write_people(connection, number, table)
            disk.journal[entries:], disk.log[lines:] = fight.journal[entries:], fight.log[lines:]
            table.fight_id, table.vacant = number, False
        disk.revision, disk.at_table = disk.revision + 1, table.shared

    def save_as_new(self, table: Table) -> None:
        """Save a fight under a new number, which is the way out of a `ConflictError`."""
        table.fight_id, table.on_disk = None, OnDisk()
        self.save(table)

    def outdated(self, table: Table) -> bool:
        """Say whether a shared table has been played on, moved on or deleted elsewhere."""
        revision = table.on_disk.revision
        with self.database.transaction() as connection:
            if table.vacant:
                return not connection.execute(_SAME_VACANCY, [table.id, revision]).fetchone()
            return not connection.execute(
                _SAME_FIGHT, [table.id, table.fight_id, revision]
            ).fetchone()

    def host_token(self, *, renew: bool = False) -> str:
        """Give the host's token, which outlasts a restart so that their link keeps working."""
        # Reading comes first, so that a server can start on a full or read-only disk.
        with self.database.transaction() as connection:
            row = connection.execute("SELECT token FROM host").fetchone()
        for file in self.path.parent.glob(f"{self.path.name}*"):
            with suppress(OSError):
                file.chmod(file.stat().st_mode & 0o600)
        if row and not renew:
            return str(row["token"])
        with self.database.transaction(write=True) as connection:
            if renew:
                connection.execute("DELETE FROM host")
            first = "INSERT INTO host SELECT ? WHERE NOT EXISTS (SELECT 1 FROM host)"
            connection.execute(first, [secrets.token_urlsafe(24)])
            return str(connection.execute("SELECT token FROM host").fetchone()[0])

    def delete(self, *numbers: int) -> None:
        """Delete all of these fights, or none if one of them does not exist.

        A journey keeps their results, and a table its link and its seats.
        """
        with self.database.transaction(write=True) as connection:
            for number in dict.fromkeys(numbers):
                _must_exist(connection, number)
                self._count_result(connection, number)
                _vacate(connection, number)
                connection.execute("DELETE FROM fights WHERE id = ?", [number])

    def delete_table(self, table_id: str) -> None:
        """Delete a table and its present fight."""
        with self.database.transaction(write=True) as connection:
            row = _table_row(connection, table_id)
            connection.execute("DELETE FROM tables WHERE id = ?", [table_id])
            if row["fight"] is not None:
                self.delete(row["fight"])

    def _count_result(self, connection: Connection, number: int) -> None:
        """Write a finished fight's result into the journey that still reads it from the fight."""
        query = (
            f"SELECT id FROM journeys WHERE {json_field('progress', 'fight')} = ?1 "
            "AND (SELECT finished FROM progress WHERE fight = ?1)"
        )
        for (journey,) in connection.execute(query, [number]).fetchall():
            try:
                playthrough = self.read_journey(journey)
                playthrough.follow(self.open(number))
            except StoreError:
                continue  # What is damaged has no result to keep, and must not be undeletable.
            except InputError as error:
                why = f"fight {number} is kept, because journey {journey} needs its result"
                raise InputError(f"{why} and it cannot be opened: {error}") from None
            update = "UPDATE journeys SET progress = ?, revision = revision + 1 WHERE id = ?"
            connection.execute(update, [playthrough.progress.model_dump_json(), journey])


def json_field(column: str, name: str) -> str:
    """Write the SQL for a field of a JSON column. A damaged row does not spoil the query."""
    return f"CASE WHEN json_valid({column}) THEN json_extract({column}, '$.{name}') END"


def missing_journey(number: int) -> MissingError:
    return MissingError(f"there is no saved journey {number}. 'tiltyard journey list' lists them.")


def _must_exist(connection: Connection, number: int) -> None:
    # As text, because a number that somebody typed may be too large for SQLite's integers.
    if not connection.execute("SELECT 1 FROM fights WHERE id = ?", [str(number)]).fetchone():
        raise MissingError(f"there is no saved fight {number}. 'tiltyard fights' lists them.")


def _table_row(connection: Connection, table_id: str) -> Row:
    row: Row | None = connection.execute("SELECT * FROM tables WHERE id = ?", [table_id]).fetchone()
    if row is None:
        raise MissingError("there is no such table. Ask the host for a new link.")
    return row


# A fight's journal and its log are lists, kept one item a row.

_ENCODERS: dict[str, Callable[[Any], str]] = {
    "journal": lambda entry: json.dumps(vars(entry)),
    "log": lambda line: saves.stored_line(line).model_dump_json(exclude_defaults=True),
}


def _read_list(connection: Connection, name: str, fight: int) -> list[str]:
    query = f"SELECT body FROM {name} WHERE fight = ? ORDER BY number"
    return [body for (body,) in connection.execute(query, [fight])]


def _write_list(
    connection: Connection, name: str, fight: int, written: Sequence[Any], items: Sequence[Any]
) -> int:
    """Write what has changed since `written`, and give the index at which that starts."""
    # A fight changes only the ends of its lists, so the very same object in the same place
    # vouches for all that come before it.
    start = min(len(written), len(items))
    while start and written[start - 1] is not items[start - 1]:
        start -= 1
    if start < len(written):
        connection.execute(f"DELETE FROM {name} WHERE fight = ? AND number >= ?", [fight, start])
    rows = [(fight, at, _ENCODERS[name](item)) for at, item in enumerate(items[start:], start)]
    if rows:
        connection.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", rows)
    return start


def _insert_fight(connection: Connection, table: Table) -> int:
    encounter = table.fight.opening
    number = connection.execute(
        "INSERT INTO fights VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        [
            encounter.system,
            encounter.title,
            saves.FORMAT,
            encounter.game.rules_version,
            str(table.fight.seed),
            json.dumps(encounter.to_dict()),
        ],
    ).lastrowid
    blank = "INSERT INTO progress VALUES (?, ?, 0, 0, 0, NULL, '', '', '')"
    connection.execute(blank, [number, table.on_disk.revision])
    ahead = table.ahead.model_dump_json() if table.ahead else None
    connection.execute("INSERT INTO origins VALUES (?, ?, ?)", [number, not table.shared, ahead])
    return int(number or 0)


def write_progress(connection: Connection, number: int, table: Table) -> None:
    fight = table.fight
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
            table.on_disk.revision,
        ],
    )
    if not cursor.rowcount:
        raise ConflictError(f"Fight {number} has been played on or deleted elsewhere.")


def _write_people(connection: Connection, number: int, table: Table) -> None:
    row = [table.people.model_dump_json(), table.id, number]
    # An update leaves both indexes alone, so fewer pages go to the disk.
    if connection.execute("UPDATE tables SET roster = ? WHERE id = ? AND fight = ?", row).rowcount:
        return
    query = "SELECT json_extract(roster, '$.version') FROM tables WHERE id = ?"
    stored = connection.execute(query, [table.id]).fetchone()
    left_behind = table.on_disk.at_table and not table.vacant
    if left_behind or (stored and stored[0] >= table.people.version):
        raise ConflictError(_MOVED_ON)
    connection.execute("REPLACE INTO tables (roster, id, fight) VALUES (?, ?, ?)", row)


def _vacant_table(stored: str) -> Table:
    """Set a vacancy's encounter up afresh, without any combatant who had joined it."""
    vacancy = Vacancy.model_validate_json(stored)
    fight = Fight(Encounter.from_dict(vacancy.encounter, "the table's encounter"))
    table = Table(fight, vacancy.bots, vacancy.options)
    table.vacant, table.on_disk = True, OnDisk(vacancy.revision)
    return table


def _write_vacancy(connection: Connection, table: Table) -> None:
    vacancy = Vacancy(
        encounter=table.fight.opening.to_dict(),
        bots=table.bots,
        options=table.options,
        revision=table.on_disk.revision + 1,
    )
    row = [table.people.model_dump_json(), vacancy.model_dump_json(), table.id]
    connection.execute("REPLACE INTO tables (roster, vacancy, id) VALUES (?, ?, ?)", row)


def _vacate(connection: Connection, fight: int) -> None:
    """Take a fight off its table, if it has one. A table that is damaged goes instead."""
    query = (
        "SELECT encounter, bots, options, revision, roster FROM fights "
        "JOIN progress ON progress.fight = fights.id JOIN tables ON tables.fight = fights.id "
        "WHERE fights.id = ?"
    )
    if not (row := connection.execute(query, [fight]).fetchone()):
        return
    try:
        People.model_validate_json(row["roster"])
        kept = {column: json.loads(row[column]) for column in ("encounter", "bots", "options")}
        # Another revision gives the table's questions new ids.
        vacancy = Vacancy(revision=row["revision"] + 1, **kept)
    except ValueError:
        connection.execute("DELETE FROM tables WHERE fight = ?", [fight])
    else:
        update = "UPDATE tables SET fight = NULL, vacancy = ? WHERE fight = ?"
        connection.execute(update, [vacancy.model_dump_json(), fight])
