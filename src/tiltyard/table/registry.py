"""All the shared tables of one server, and a visitor's place at one of them."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.options import TableOptions
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import Executor
from tiltyard.table import journeys, worker_tasks
from tiltyard.table.errors import MissingError
from tiltyard.table.journeys import journey_links, open_playthrough
from tiltyard.table.move_request import fingerprint
from tiltyard.table.people import HOST, People
from tiltyard.table.player_view import PlayerView
from tiltyard.table.runner import TableRunner
from tiltyard.table.seating import first_seating
from tiltyard.table.snapshot import Snapshot
from tiltyard.table.store import Store, Vacancy
from tiltyard.table.table import Table
from tiltyard.table.workers import Workers

_MOST_TABLES_IN_MEMORY = 200

Arguments = ParamSpec("Arguments")


class ListedFight(BaseModel):
    fight: int
    table: str | None
    system: str
    title: str
    rounds: int
    finished: bool
    winner: str | None
    played_at: float
    in_terminal: bool = Field(description="It was begun in the terminal.")
    journey: str | None = Field(description="The title of the journey that it is part of.")
    earlier_at: str | None = Field(description="The table that has left it, and can still show it.")


class TableRegistry:
    def __init__(
        self,
        folder: Path | None = None,
        executor: Executor | None = None,
        blocking: Executor | None = None,
    ) -> None:
        self.store = Store(folder)
        self.workers = Workers(executor, blocking)
        self.host_token = self.store.host_token()
        self._runners: dict[str, TableRunner] = {}
        self._encounters: WeakValueDictionary[str, Encounter] = WeakValueDictionary()

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()
        self.workers.close()
        self.store.close()

    def take_new_rules(self) -> None:
        """Carry the fights that are under way over to system files that have been run again."""
        self._encounters.clear()
        for runner in self._runners.values():
            runner.take_new_rules()

    def forget(self) -> None:
        """Read every table again, from a store that has been replaced."""
        for runner in self._runners.values():
            runner.forget()

    def is_host(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.host_token.encode())

    def listing(self) -> list[ListedFight]:
        """List every saved fight, the terminal's too, the one played last first."""
        links = journey_links(self.store)
        titles = {fight: one.title for one in links for fight in one.progress.fights}
        left = {n: one.table for one, _ in self.store.tables() for n in one.earlier_fights}
        return [
            ListedFight(
                **one._asdict(),
                fight=one.id,
                journey=titles.get(one.id),
                earlier_at=left.get(one.id),
            )
            for one in self.store.fights()
        ]

    def vacant_tables(self) -> list[tuple[People, Vacancy]]:
        """List the tables whose fight has been deleted, and that no journey leads back to."""
        in_use = {one.progress.table for one in journey_links(self.store)}
        tables = self.store.tables()
        return [(one, vacancy) for one, vacancy in tables if vacancy and one.table not in in_use]

    def runner(self, table_id: str, *, catch_up: bool = True) -> TableRunner:
        """Find or load a shared table, and as a rule bring it up to date with the disk."""
        if (runner := self._runners.get(table_id)) is None:
            return self._keep(self.store.open_table(table_id))
        if catch_up:
            runner.catch_up()
        return runner

    def create(
        self,
        encounter: Encounter,
        seats: Mapping[str, str] | None = None,
        options: TableOptions | None = None,
        seed: int | None = None,
    ) -> TableRunner:
        """Lay a table for a new fight. `seats` gives "host", "open" or a policy, by name."""
        players = first_seating(encounter.game, seats or {})
        # A game remembers what it has worked out, so tables of one encounter share it.
        fight = Fight(self._encounters.setdefault(fingerprint(encounter), encounter), seed)
        table = Table(fight, options=options)
        table.options.seeded |= seed is not None
        table.seat_all(players)
        return self.share(table)

    def resume(self, fight: int) -> TableRunner:
        """Find a saved fight's table, or lay one if neither it nor its journey has one."""
        if table_id := self._table_of(fight):
            return self.runner(table_id)
        for link in journey_links(self.store):
            if link.progress.fight == fight:
                runner = self.of_journey(link.journey)
                playthrough = self.store.read_journey(link.journey)
                with runner.change(playthrough) as table:
                    journeys.bring_fight(playthrough, self.store.open(fight), table)
                return runner
        return self.share(self.store.open(fight))

    def of_journey(self, journey: int) -> TableRunner:
        """Find a journey's table, or lay a vacant one for it."""
        playthrough = self.store.read_journey(journey)
        if table_id := self._table_of(playthrough.progress.fight) or playthrough.progress.table:
            with suppress(MissingError):
                return self.runner(table_id)
        # What is saved leaves out the result of a fight that is over, so its end can be undone.
        table = journeys.vacant_table(open_playthrough(self.store, journey))
        playthrough.progress.holders = None
        table.share()
        with self.store.database.transaction(write=True):
            self.store.save(table)
            journeys.save_playthrough(self.store, playthrough, table)
        return self._keep(table)

    def lead_on(self, journey: int, *, friends: bool = False) -> TableRunner:
        """Bring a journey's present fight to its table, and begin it if it has not begun.

        For `friends`, the host gives up all the party's seats but the first.
        """
        if open_playthrough(self.store, journey).place is None:
            raise InputError("this journey is over.")
        runner = self.of_journey(journey)
        playthrough = self.store.read_journey(journey)
        with runner.change(playthrough) as table:
            journeys.lead_on(self.store, playthrough, table)
            party = range(len(playthrough.journey.party) if friends else 0)
            for seat in [seat for seat in party if table.player(seat) == HOST][1:]:
                table.assign(HOST, seat, None)
        return runner

    def delete(self, fight: int) -> None:
        """Delete a fight. Its table stays, and so does its result in a journey."""
        tables = [one for one, _ in self.store.tables() if fight in one.earlier_fights]
        ids = {self._table_of(fight), *(one.table for one in tables)}
        self.store.delete(fight)
        for table_id in ids & self._runners.keys():
            self._runners[table_id or ""].forget()

    def delete_table(self, table_id: str) -> None:
        """Delete a table and its present fight."""
        self.store.delete_table(table_id)
        if runner := self._runners.pop(table_id, None):
            runner.forget()

    def delete_journey(self, number: int) -> None:
        """Delete a journey. Its fights and its table stay."""
        journeys.delete_journey(self.store, number)
        for runner in self._runners.values():
            with suppress(InputError):
                runner.catch_up()

    def _table_of(self, fight: int | None) -> str | None:
        return next((one.table for one in self.store.fights() if one.id == fight), None)

    def share(self, table: Table) -> TableRunner:
        """Give a table a link, and save it."""
        table.share()
        table.roll_due_dice()
        self.store.save(table)
        return self._keep(table)

    def _keep(self, table: Table) -> TableRunner:
        if len(self._runners) >= _MOST_TABLES_IN_MEMORY:
            self._runners = {key: one for key, one in self._runners.items() if not one.idle}
        runner = self._runners[table.id] = TableRunner(table, self.store, self.workers)
        runner.catch_up()
        return runner


class Visitor(NamedTuple):
    """Somebody at a table. `person` is None for a spectator who has not joined."""

    tables: TableRegistry
    runner: TableRunner
    person: int | None

    @property
    def table(self) -> Table:
        return self.runner.table

    def view(self) -> PlayerView:
        return self.runner.view(self.person)

    def act(
        self,
        method: Callable[Concatenate[Table, int | None, Arguments], None],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Snapshot:
        """Call a method of the table as this person, save the change, and give their snapshot."""
        with self.runner.change() as table:
            method(table, self.person, *arguments, **named)
        return self.view().snapshot

    def next_fight(
        self, question: str | None, encounter: Encounter | None, seed: int | None, *, rematch: bool
    ) -> None:
        store, playthrough = self.tables.store, self.runner.journey.read()
        with self.runner.change(playthrough) as table:
            table.may_move_on(self.person, question)
            journeys.next_fight(store, playthrough, table, encounter, seed, rematch=rematch)

    def played(self, number: int | None = None, *, finished: bool = False) -> Table:
        """Find the present fight, or another of this table or its journey. It holds secrets.

        With `finished`, a fight that is still being played here is refused.
        """
        table, store = self.table, self.tables.store
        if number is None or number == (table.fight_id or 0):
            if finished and not table.fight.over:
                raise InputError("a fight can be reviewed only once it is over.")
            return table
        if number not in table.people.earlier_fights and not any(
            link.progress.table == table.id and number in link.progress.fights
            for link in journey_links(store)
        ):
            raise MissingError(f"fight {number} was not played at this table, or has been deleted.")
        return store.open(number)

    async def review(self, number: int | None = None) -> dict[str, Any]:
        table = self.played(number, finished=True)
        saved = saves.save(table.fight).model_copy(update={"seed": 0})
        budget = table.options.max_states
        return await self.tables.workers.run(worker_tasks.reviewed, saved, table.ahead, budget)
