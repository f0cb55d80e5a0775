"""All the tables of one server."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from tiltyard.engine import saves
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.engine.fight import Fight
from tiltyard.table import thinking
from tiltyard.table.live import LiveTable
from tiltyard.table.refusals import MissingError
from tiltyard.table.seating import first_seating
from tiltyard.table.shared import SharedTable
from tiltyard.table.sight import Sight
from tiltyard.table.store import Store
from tiltyard.table.table import TableOptions
from tiltyard.table.workers import Workers, fingerprint

_MOST_TABLES_IN_MEMORY = 200


@dataclass(frozen=True)
class Listed:
    fight: int
    table: str | None
    system: str
    title: str
    rounds: int
    finished: bool
    winner: str | None
    played_at: float


class Hall:
    def __init__(self, folder: Path | None = None) -> None:
        self.store = Store(folder)
        self.workers = Workers()
        self.host_token = self.store.host_token()
        self._tables: dict[str, LiveTable] = {}
        self._encounters: WeakValueDictionary[str, Encounter] = WeakValueDictionary()

    def close(self) -> None:
        for table in self._tables.values():
            table.close()
        self.workers.close()
        self.store.close()

    def is_host(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.host_token.encode())

    def listing(self) -> list[Listed]:
        """Every saved fight, the terminal's too. The one played last comes first."""
        return [Listed(one.id, one.table, *one[1:-1]) for one in self.store.fights()]

    def table(self, table_id: str) -> LiveTable:
        table = self._tables.get(table_id) or self._keep(SharedTable.load(self.store, table_id))
        table.catch_up()
        return table

    def create(
        self,
        encounter: Encounter,
        seats: Mapping[str, str] | None = None,
        options: TableOptions | None = None,
        seed: int | None = None,
    ) -> LiveTable:
        """`seats` gives "host", "open" or a policy, by combatant or side."""
        players = first_seating(encounter.game, seats or {})
        # A game remembers what it has worked out, so tables of one encounter share it.
        fight = Fight(self._encounters.setdefault(fingerprint(encounter), encounter), seed)
        return self._open(SharedTable.new(self.store, fight, players, options or TableOptions()))

    def resume(self, fight: int) -> LiveTable:
        """The table of a saved fight, which is laid now if it has none."""
        if table_id := self._table_of(fight):
            return self.table(table_id)
        return self._open(SharedTable.around(self.store, self.store.open(fight)))

    def delete(self, fight: int) -> None:
        """Delete a fight, and with it the table at which it is being played."""
        table = self._tables.pop(self._table_of(fight) or "", None)
        self.store.delete(fight)
        if table:
            with suppress(MissingError):
                table.catch_up()

    def _table_of(self, fight: int) -> str | None:
        return next((one.table for one in self.store.fights() if one.id == fight), None)

    def _open(self, shared: SharedTable) -> LiveTable:
        shared.roll_due_dice()
        shared.save()
        return self.table(self._keep(shared).id)

    def _keep(self, shared: SharedTable) -> LiveTable:
        if len(self._tables) >= _MOST_TABLES_IN_MEMORY:
            self._tables = {key: table for key, table in self._tables.items() if not table.idle}
        table = self._tables[shared.roster.table] = LiveTable(shared, self.store, self.workers)
        return table


class Visitor(NamedTuple):
    """Somebody at a table. `person` is None for a spectator who has not joined."""

    hall: Hall
    table: LiveTable
    person: int | None

    def sight(self) -> Sight:
        return self.table.sight(self.person)

    def fight(self, number: int | None = None) -> Fight:
        """A finished fight of this table. It has no secrets left but its seed."""
        fight = self.any_fight(number)
        if not fight.over:
            raise InputError("a fight can be reviewed only once it is over.")
        return fight

    def any_fight(self, number: int | None = None) -> Fight:
        """The present fight or an earlier one, secrets and all. Show only a view of it."""
        shared = self.table.shared
        if number is None or number == shared.record.id:
            return shared.fight
        if number not in shared.roster.earlier_fights:
            raise MissingError(f"fight {number} was not played at this table.")
        return self.hall.store.open(number).table.fight

    async def review(self, number: int | None = None) -> dict[str, Any]:
        saved = saves.save(self.fight(number)).model_copy(update={"seed": 0})
        return await self.hall.workers.run(thinking.reviewed, saved)
