"""Runs a shared table: saves each change, wakes its watchers and starts background tasks.

All of it happens on one event loop, so no change is ever seen half made or before it is on disk.
"""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any

from tiltyard.engine.errors import InputError
from tiltyard.engine.prompts import Plans, choices_in
from tiltyard.engine.view import View
from tiltyard.files.registry import files_behind
from tiltyard.jobs import WorkerDiedError
from tiltyard.journeys.progress import Playthrough
from tiltyard.table.errors import ConflictError, ForbiddenError, StaleError, StoreError
from tiltyard.table.journeys import JourneyAtTable, save_playthrough
from tiltyard.table.move_request import move_request
from tiltyard.table.people import HOST
from tiltyard.table.player_view import (
    RESTART,
    AdviceKey,
    PlayerView,
    PublicView,
    RuntimeState,
    public_view,
)
from tiltyard.table.snapshot import SeatAdvice
from tiltyard.table.store import Store
from tiltyard.table.table import Table
from tiltyard.table.view_cache import ViewCache
from tiltyard.table.workers import Workers

MAX_WATCHERS = 200
_PACES_A_ROUND = 3
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.25, 4.0
_WORKER_FAULTS = WorkerDiedError, OSError, MemoryError
"""Faults of the machine and not of the fight, so that another try may succeed."""
_CANNOT_SAVE = (
    "The host's machine cannot save just now, perhaps for a full disk. "
    "Play goes on by itself once it can."
)
_WHERE_FAULTS_GO = "browser's console" if sys.platform == "emscripten" else "server's terminal"
_FAULT = f"Play has stopped after a fault, which the {_WHERE_FAULTS_GO} describes. {RESTART}"
_NO_WORKER = "The process that thinks for the bots has stopped. It is being started again."
_ADVICE_FAILED = SeatAdvice(method="estimate", actions=(), win={}, note="The advisor has failed.")
_ADVICE_INTERRUPTED = SeatAdvice(
    method="estimate", actions=(), win={}, note="The advisor has stopped, and is starting again."
)

Task = Callable[[], Coroutine[Any, Any, None]]

_log = logging.getLogger(__name__)


class TableRunner:
    def __init__(self, table: Table, store: Store, workers: Workers) -> None:
        self.id, self.journey = table.id, JourneyAtTable(store, table.id)
        self._table: Table | None = table
        self._store, self._workers = store, workers
        self._watchers: dict[asyncio.Event, int | None] = {}
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}
        self._runtime = RuntimeState(self._watchers.values())
        self._public: PublicView | None = None
        self._views: dict[int | None, PlayerView] = {}

    @property
    def table(self) -> Table:
        """The table, for reading only. It is loaded again after a change could not be saved."""
        if self._table is None:
            self._table = self._store.open_table(self.id)
        return self._table

    @property
    def idle(self) -> bool:
        return not (self._watchers or self._tasks)

    def view(self, person: int | None) -> PlayerView:
        if person not in self._views:
            table, runtime = self.table, self._runtime
            self._public = self._public or public_view(table, runtime, self.journey.news(table))
            self._views[person] = PlayerView(table, person, self._public, runtime)
        return self._views[person]

    @contextmanager
    def change(
        self, playthrough: Playthrough | None = None, *, by_person: bool = True
    ) -> Iterator[Table]:
        """Lend the table out for one change, which is then saved and pushed, or has not happened.

        A playthrough that is given is saved with it, as the one that is played at this table.
        """
        table = self.table
        try:
            yield table
            if by_person:
                table.attend()
            table.roll_due_dice()
            with self._store.database.transaction(write=True):
                self._store.save(table)
                if playthrough:
                    save_playthrough(self._store, playthrough, table)
                    self.journey.look_again()
        except ConflictError:
            self.forget()
            raise StaleError("this fight has just been played elsewhere. Look again.") from None
        except Exception as error:
            if isinstance(error, StoreError) or not isinstance(error, InputError):
                self.forget()
            raise
        self._runtime.trouble = ""
        prompts = {table.prompt_id(seat) for seat, _ in choices_in(table.fight.question)}
        advice = self._runtime.advice
        self._runtime.advice = {key: advice[key] for key in advice if key[0] in prompts}
        self._publish()

    @contextmanager
    def watch(self, person: int | None) -> Iterator[asyncio.Event]:
        """Give an event that is set whenever this person's view may have changed."""
        if len(self._watchers) >= MAX_WATCHERS and not self.table.people.seats_of(person):
            raise ForbiddenError(f"this table has {MAX_WATCHERS} watchers, and room for no more.")
        changed = asyncio.Event()
        changed.set()
        arrives = person not in (None, *self._watchers.values())
        self._watchers[changed] = person
        try:
            if arrives:
                self._publish()
            yield changed
        finally:
            del self._watchers[changed]
            if person not in (None, *self._watchers.values()):
                self._publish()

    def refresh(self, person: int | None) -> None:
        """Push something that is not saved and that only this person sees."""
        self._redraw(person)
        self._run_tasks(self._wanted_tasks())

    async def advice(self, person: int | None) -> dict[int, SeatAdvice]:
        """Wait for the advice on each of this person's prompts."""
        with self.watch(person) as changed:
            while True:
                await changed.wait()
                changed.clear()
                snapshot = self.view(person).snapshot
                if not snapshot.options.advice:
                    raise ForbiddenError("the host has switched advice off.")
                if all(one.advice and not one.advice.provisional for one in snapshot.prompts):
                    return {one.seat: one.advice for one in snapshot.prompts if one.advice}

    def catch_up(self) -> None:
        """Take in what has been done to the fight elsewhere, and set the bots going."""
        with self._store.database.transaction():
            outdated = self._table is None or self._store.outdated(self._table)
            journey_changed = self.journey.look_again()
        if outdated:
            self.forget()
        elif journey_changed:
            self._publish()
        if not self._tasks:
            self._run_tasks(self._wanted_tasks())

    def forget(self) -> None:
        """Read the table from the disk again."""
        self._table, self._runtime.cache = None, ViewCache()
        self._publish()

    def take_new_rules(self) -> None:
        """Open the fight again if its system came from a file, and drop all that was worked out."""
        if self._table is None or files_behind(type(self._table.game)):
            self.close()
            self._runtime = RuntimeState(self._watchers.values())
            # Rules that crash will do so again for whoever asks for this table, who is then told.
            with suppress(Exception):
                self.forget()

    def close(self) -> None:
        self._run_tasks({})

    def _publish(self) -> None:
        """Drop every view, wake every watcher, and start the tasks that are now due."""
        self._views.clear()
        self._public = None
        for changed in self._watchers:
            changed.set()
        try:
            self._run_tasks(self._wanted_tasks())
        except StoreError:
            pass  # The tasks keep trying until it can be read.
        except InputError:
            self.close()

    # Background tasks. Each has a key, and is cancelled once the table no longer wants that key.

    def _wanted_tasks(self) -> dict[Hashable, Task]:
        table = self.table
        wanted = self._next_move(table)
        players = {HOST, *table.people.holders.values()} if table.options.advice else set()
        for person in players.intersection(self._watchers.values()):
            player = self.view(person)
            for seat in player.asked:
                key = player.advice_key(seat)
                shown = self._runtime.advice.get(key, _ADVICE_INTERRUPTED)
                if shown is _ADVICE_INTERRUPTED or shown.provisional:
                    wanted[key] = partial(self._advise, key, person, player.view, seat)
        return wanted

    def _next_move(self, table: Table) -> dict[Hashable, Task]:
        if self._runtime.trouble == _FAULT:
            return {}
        if table.dice_are_due:
            return {table.question_id: self._roll}
        seats = table.bots_due
        key = tuple((table.prompt_id(seat), table.bots[seat]) for seat in seats)
        return {key: partial(self._move, seats)} if seats else {}

    def _run_tasks(self, wanted: dict[Hashable, Task]) -> None:
        for key in self._tasks.keys() - wanted.keys():
            self._tasks.pop(key).cancel()
        for key, task in wanted.items():
            if key not in self._tasks:
                self._tasks[key] = asyncio.create_task(self._attempt(task))

    async def _attempt(self, task: Task) -> None:
        """Retry a task until it is done or unwanted, unless the fight itself is at fault."""
        for failures in count():
            try:
                if failures:
                    await _back_off(failures)
                    self._run_tasks(self._wanted_tasks())
                    await asyncio.sleep(0)  # If this task is no longer wanted, it ends here.
                with suppress(StaleError):
                    await task()
                return
            except (StoreError, *_WORKER_FAULTS) as error:
                # The cause stays on the host's machine, since it may speak of a secret or a path.
                trouble = _CANNOT_SAVE if isinstance(error, StoreError) else _NO_WORKER
                if self._runtime.trouble != trouble:
                    _log.error("Play is held up at a table: %r", error)
                    self._runtime.trouble = trouble
                    self._publish()
            except Exception as error:
                _log.error("Play has stopped at a table: %r", error)
                self._runtime.trouble = _FAULT
                self._publish()
                return

    async def _roll(self) -> None:
        await asyncio.sleep(0.01)
        with self.change(by_person=False):
            pass  # Every change rolls the dice that are due.

    async def _move(self, seats: list[int]) -> None:
        """Play these bots as one change, so that a horde's plans are saved and drawn once."""
        table, actions = self.table, dict[int, str]()
        fight = table.fight
        due = asyncio.get_running_loop().time() + _pause(table)
        for seat in seats:
            request = move_request(table, table.bot_view(seat, actions), seat)
            rng = fight.bot_random(seat)
            actions[seat] = await self._workers.move(request, table.bots[seat], rng)
        await asyncio.sleep(due - asyncio.get_running_loop().time())
        with self.change(by_person=False) as table:
            table.play_bots(actions)

    async def _advise(self, key: AdviceKey, person: int, view: View, seat: int) -> None:
        request = move_request(self.table, view, seat)
        for failures in count(1):
            try:
                async for advice in self._workers.advice(request):
                    self._show_advice(key, person, advice)
                break
            except Exception as error:
                _log.error("Advice failed: %r", error)
                if not isinstance(error, _WORKER_FAULTS):
                    self._show_advice(key, person, _ADVICE_FAILED)
                    break
            self._show_advice(key, person, _ADVICE_INTERRUPTED)
            await _back_off(failures)
        self._tasks.pop(key, None)

    def _show_advice(self, key: AdviceKey, person: int, advice: SeatAdvice) -> None:
        self._runtime.advice[key] = advice
        # Nobody else is woken: how long advice took is no business of theirs.
        self._redraw(person)

    def _redraw(self, person: int | None) -> None:
        self._views.pop(person, None)
        for changed, watcher in self._watchers.items():
            if watcher == person:
                changed.set()


async def _back_off(failures: int) -> None:
    await asyncio.sleep(min(_FIRST_RETRY_SECONDS * failures, _LONGEST_RETRY_SECONDS))


def _pause(table: Table) -> float:
    """Give the seconds before a bot's answer. A round of plans among bots alone is slower."""
    question, pace = table.fight.question, table.options.pace
    if not isinstance(question, Plans):
        return pace
    planners = {seat for seat, actions in question.choices if len(actions) > 1}
    return _PACES_A_ROUND * pace if planners <= table.bots.keys() else 0
