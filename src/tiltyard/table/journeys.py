"""Journeys in the store, and the seating of people at their fights.

A journey keeps its table through a rematch, another encounter, or the deletion of a fight.
"""

import time
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from tiltyard.engine.errors import InputError
from tiltyard.engine.seats import playable
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.progress import JourneyProgress, JourneySummary, Playthrough
from tiltyard.table.errors import ConflictError, MissingError, StoreError
from tiltyard.table.seating import Player, seat_bots
from tiltyard.table.snapshot import JourneyNews
from tiltyard.table.store import Store, json_field, missing_journey
from tiltyard.table.table import Table

_UPDATE = (
    "UPDATE journeys SET progress = ?, played_at = ?, revision = revision + 1 "
    "WHERE id = ? AND revision = ?"
)


def open_playthrough(store: Store, number: int) -> Playthrough:
    """Read a journey and its present fight, which may have been played anywhere since.

    The fight's end can still be undone until the journey is saved with that result.
    """
    playthrough = store.read_journey(number)
    catch_up(store, playthrough)
    return playthrough


def catch_up(store: Store, playthrough: Playthrough, at_hand: Table | None = None) -> Table | None:
    """Follow the present fight, and give its table if it is unfinished.

    The table `at_hand` is used, and not read again, if it holds that fight.
    """
    progress = playthrough.progress
    if (number := progress.fight) is None:
        return None
    try:
        table = at_hand if at_hand and at_hand.fight_id == number else store.open(number)
    except MissingError:
        playthrough.under_way, progress.fight, progress.rematch = None, None, False
        return None
    playthrough.follow(table)
    return table if playthrough.under_way else None


def save_playthrough(store: Store, playthrough: Playthrough, at: Table | None = None) -> None:
    """Save a journey. If it is played `at` a table, that table must have been saved first."""
    if at and at.shared:
        playthrough.progress.table = at.id
    if at and at.fight is playthrough.under_way:
        playthrough.progress.fight = at.fight_id
    number, progress, now = playthrough.id, playthrough.progress.model_dump_json(), time.time()
    with store.database.transaction(write=True) as connection:
        if number is None:
            insert = "INSERT INTO journeys VALUES (NULL, ?, ?, ?, 1)"
            row = [playthrough.journey.model_dump_json(), progress, now]
            number = connection.execute(insert, row).lastrowid
        elif not connection.execute(
            _UPDATE, [progress, now, number, playthrough.revision]
        ).rowcount:
            raise ConflictError(f"Journey {number} has been played on or deleted elsewhere.")
    playthrough.id, playthrough.played_at = number, now
    playthrough.revision += 1


def delete_journey(store: Store, number: int) -> None:
    """Delete a journey, and leave its fights among the saved fights."""
    with store.database.transaction(write=True) as connection:
        if not connection.execute("DELETE FROM journeys WHERE id = ?", [str(number)]).rowcount:
            raise missing_journey(number)


def saved_journeys(store: Store) -> tuple[list[JourneySummary], list[str]]:
    """List the journeys, the latest first, and the faults of those that cannot be opened."""
    with store.database.transaction() as connection:
        rows = connection.execute("SELECT id FROM journeys ORDER BY played_at DESC, id DESC")
        numbers = [number for (number,) in rows]
    summaries, faults = [], []
    for number in numbers:
        try:
            summaries.append(open_playthrough(store, number).summary())
        except InputError as error:
            faults.append(f"Journey {number}: {error}")
    return summaries, faults


class JourneyLink(NamedTuple):
    """What ties a saved journey to fights and a table. It is read without opening any of them."""

    journey: int
    title: str
    progress: JourneyProgress


def journey_links(store: Store) -> list[JourneyLink]:
    """List the links of every journey that is not damaged, the latest first."""
    title = json_field("journey", "title")
    query = f"SELECT id, {title}, progress FROM journeys ORDER BY played_at DESC"
    with store.database.transaction() as connection:
        rows = connection.execute(query).fetchall()
    links = []
    for number, name, text in rows:
        with suppress(ValueError):
            links.append(JourneyLink(number, name or "", JourneyProgress.model_validate_json(text)))
    return links


# Which fight comes next at a table, and who sits where.


def lay_table(playthrough: Playthrough, seed: int | None = None) -> Table:
    """Make a table for a journey's next fight, with its bots and options."""
    return _seated(playthrough.progress, Fight(playthrough.encounter, seed), playthrough.ahead)


def vacant_table(playthrough: Playthrough) -> Table:
    """Make a table that holds a journey's seats, and at which no fight has begun."""
    last = playthrough.journey.stops[playthrough.journey.fights()[-1]]
    fight = Fight(last.fresh if playthrough.finished else playthrough.encounter)
    table = _seated(playthrough.progress, fight, None)
    table.vacant = True
    return table


def _seated(progress: JourneyProgress, fight: Fight, ahead: Journey | None) -> Table:
    game, policies = fight.encounter.game, progress.policies
    # Foes that are called something new are played as the last ones were.
    gone = (policies[name] for name in policies if name not in (*game.names, *game.sides))
    renamed = dict(
        zip((side for side in game.sides[1:] if side not in policies), gone, strict=False)
    )
    bots = seat_bots(game, policies | renamed, hot_seat=progress.options.hot_seat)
    return Table(fight, bots, progress.options.model_copy(), ahead)


def bring_fight(playthrough: Playthrough, source: Table, table: Table) -> None:
    """Move a journey's fight from `source` to `table`, with people in their old seats."""
    seating: dict[int, Player] = {}
    if table.shared and (holders := playthrough.progress.holders) is not None:
        game, playthrough.progress.holders = source.game, None
        for seat in playable(game):
            side = game.sides[game.side_of[seat]] if game.side_of[seat] else game.names[seat]
            person = holders.get(game.names[seat], holders.get(side))
            if person is None or person in table.people.names:
                seating[seat] = source.bots.get(seat) if person is None else person
    table.move_to(source, seating)
    playthrough.under_way = table.fight


def lead_on(store: Store, playthrough: Playthrough, table: Table, seed: int | None = None) -> None:
    """Bring the journey's present fight to the table, or begin its next there."""
    present = catch_up(store, playthrough, table)
    if playthrough.place is None:
        raise InputError("this journey is over.")
    if present is not table:
        bring_fight(playthrough, present or lay_table(playthrough, seed), table)


def next_fight(
    store: Store,
    playthrough: Playthrough | None,
    table: Table,
    encounter: Encounter | None = None,
    seed: int | None = None,
    *,
    rematch: bool = True,
) -> None:
    """Start another fight at a table. With no `encounter`, the present one is played again.

    In a journey, a `rematch` is fought at the same stop, even with its encounter changed.
    Anything else leaves the journey waiting.
    """
    fight = Fight(encounter or table.fight.opening, seed)
    table.options.seeded |= seed is not None
    following = Table(fight, ahead=None if encounter else table.ahead)
    if playthrough and rematch and playthrough.start_over(table):
        following.ahead = playthrough.ahead
        bring_fight(playthrough, following, table)
        return
    if playthrough and table.shared:
        in_journey = table.vacant or table.fight_id in playthrough.progress.fights
        catch_up(store, playthrough, table)
        if in_journey and encounter is None and playthrough.place is not None:
            # The journey has gone on without this table, so the stop to play is its present one.
            lead_on(store, playthrough, table, seed)
            return
        if in_journey and playthrough.progress.holders is None:
            # The table is about to play something else, so the journey remembers who played whom.
            playthrough.progress.holders = playthrough.by_name(table.game, table.people.holders)
            playthrough.remember_seats(table)
    table.move_to(following)


def rematch_in_terminal(store: Store, table: Table) -> None:
    """Start a rematch at an unshared table, within the journey that its fight belongs to."""
    playthrough = None
    # With a failing disk it is played all the same, as a fight of its own.
    with suppress(StoreError):
        links = (one for one in journey_links(store) if table.fight_id in one.progress.fights)
        if link := next(links, None):
            playthrough = store.read_journey(link.journey)
    next_fight(store, playthrough, table)
    if playthrough and playthrough.under_way is table.fight:
        with suppress(StoreError):
            store.save(table)
            save_playthrough(store, playthrough, table)


class JourneyAtTable:
    """Keeps track of the journey that is played at one shared table, if there is one."""

    def __init__(self, store: Store, table_id: str) -> None:
        self._store, self._table_id = store, table_id
        self._found: tuple[int, ...] = ()
        """The journey's number and revision."""
        self._news: JourneyNews | None = None
        self._news_of: Hashable = None

    def look_again(self) -> bool:
        """Say whether a journey has been saved, deleted or brought here since the last look."""
        query = f"SELECT id, revision FROM journeys WHERE {json_field('progress', 'table')} = ?"
        with self._store.database.transaction() as connection:
            rows = connection.execute(f"{query} ORDER BY played_at DESC", [self._table_id])
            before, self._found = self._found, tuple(rows.fetchone() or ())
        return self._found != before

    def read(self) -> Playthrough | None:
        """Read the journey. A damaged one counts as none, so that it does not stop play."""
        with suppress(InputError):
            return self._store.read_journey(self._found[0]) if self._found else None
        return None

    def news(self, table: Table) -> JourneyNews | None:
        key = self._found, table.fight_id, table.fight.over and table.question_id
        if key != self._news_of:
            self._news, self._news_of = None, key
            with suppress(InputError):
                self._news = self._tell(found, table) if (found := self.read()) else None
        return self._news

    def _tell(self, playthrough: Playthrough, table: Table) -> JourneyNews:
        counts = table.fight_id in playthrough.progress.fights
        under_way = catch_up(self._store, playthrough, table) is table
        story = playthrough.news() if counts else []
        if under_way and playthrough.place is not None:
            story += filter(None, [playthrough.journey.stops[playthrough.place].about])
        return JourneyNews(
            id=playthrough.id or 0,
            title=playthrough.journey.title,
            counts=counts,
            finished=playthrough.place is None,
            story=story,
        )
