"""The layout of the store, as the steps that lead to it from an empty file.

A step that has been released never changes. Whatever an older version would misread, in a column
or in the JSON inside one, needs a new step, since the version is what keeps that older one out.
"""

from collections.abc import Callable
from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"Tilt")


def _first_release(connection: Connection) -> None:
    for statement in (
        f"PRAGMA application_id = {APPLICATION_ID}",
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
    ):
        connection.execute(statement)


MIGRATIONS: list[Callable[[Connection], None]] = [_first_release]
"""A store's version is the number of these that it has been through."""
