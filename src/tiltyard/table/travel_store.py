"""Saved journeys, beside the saved fights."""

import time
from typing import NamedTuple

from tiltyard.engine.errors import InputError
from tiltyard.engine.journeys.journey import Journey
from tiltyard.table.refusals import MissingError
from tiltyard.table.store import ConflictError, Store
from tiltyard.table.travel import Progress, Travel


class JourneySummary(NamedTuple):
    id: int
    system: str
    title: str
    next: str | None
    """The title of the next fight, or None once the journey is over."""
    fights_won: int
    fights: int
    defeats: int
    played_at: float


class SavedTravel:
    """A journey under way, and its place in the store."""

    def __init__(self, store: Store, travel: Travel) -> None:
        self.travel, self._store = travel, store
        self.id: int | None = None
        self.revision, self.played_at = 0, 0.0

    @classmethod
    def open(cls, store: Store, number: int) -> "SavedTravel":
        """Its fight may have been played anywhere since, so the result is read afresh. Until that
        is saved, the end of the fight can still be undone."""
        with store.database.transaction() as connection:
            query = "SELECT * FROM journeys WHERE id = ?"
            row = connection.execute(query, [str(number)]).fetchone()
        if row is None:
            raise _missing(number)
        with store.database.reading(f"journey {number}"):
            progress = Progress.model_validate_json(row["progress"])
            saved = cls(store, Travel(Journey.model_validate_json(row["journey"]), progress))
        saved.id, saved.revision, saved.played_at = number, row["revision"], row["played_at"]
        if progress.fight is not None:
            try:
                saved.travel.follow(store.open(progress.fight).table, progress.fight)
            except MissingError:
                progress.fight = None  # It was deleted, and so is fought again.
        return saved

    def save(self) -> None:
        progress, now = self.travel.progress.model_dump_json(), time.time()
        with self._store.database.transaction(write=True) as connection:
            if self.id is None:
                row = [self.travel.journey.model_dump_json(), progress, now]
                number = connection.execute(_INSERT, row).lastrowid
            elif connection.execute(_UPDATE, [progress, now, self.id, self.revision]).rowcount:
                number = self.id
            else:
                raise ConflictError(f"Journey {self.id} has been played on or deleted elsewhere.")
        self.id, self.revision, self.played_at = number, self.revision + 1, now

    def copy(self) -> "SavedTravel":
        """The same travel as a new journey, which is the way out of a conflict."""
        return SavedTravel(self._store, self.travel)

    def summary(self) -> JourneySummary:
        travel, journey = self.travel, self.travel.journey
        fights, at = journey.fights(), travel.progress.at
        return JourneySummary(
            id=self.id or 0,
            system=journey.system,
            title=journey.title,
            next=None if travel.finished else journey.stops[at].title,
            fights_won=sum(fight < at for fight in fights),
            fights=len(fights),
            defeats=travel.defeats,
            played_at=self.played_at,
        )


_INSERT = "INSERT INTO journeys VALUES (NULL, ?, ?, ?, 1)"
_UPDATE = (
    "UPDATE journeys SET progress = ?, played_at = ?, revision = revision + 1 "
    "WHERE id = ? AND revision = ?"
)


def saved_journeys(store: Store) -> tuple[list[JourneySummary], list[str]]:
    """The one played last comes first. Then the faults of those that cannot be opened."""
    with store.database.transaction() as connection:
        rows = connection.execute("SELECT id FROM journeys ORDER BY played_at DESC, id DESC")
        numbers = [number for (number,) in rows]
    summaries, faults = [], []
    for number in numbers:
        try:
            summaries.append(SavedTravel.open(store, number).summary())
        except InputError as error:
            faults.append(f"Journey {number}: {error}")
    return summaries, faults


def journey_at(store: Store, fight: int) -> int | None:
    """The journey whose present fight this is."""
    with store.database.transaction() as connection:
        # One damaged journey must not keep every fight's page from opening.
        present = "CASE WHEN json_valid(progress) THEN json_extract(progress, '$.fight') END"
        query = f"SELECT id FROM journeys WHERE {present} = ?"
        row = connection.execute(query, [fight]).fetchone()
    return row["id"] if row else None


def delete_journey(store: Store, number: int) -> None:
    """Its fights stay among the saved fights."""
    with store.database.transaction(write=True) as connection:
        if not connection.execute("DELETE FROM journeys WHERE id = ?", [str(number)]).rowcount:
            raise _missing(number)


def _missing(number: int) -> MissingError:
    return MissingError(f"there is no saved journey {number}. 'tiltyard journey list' lists them.")
