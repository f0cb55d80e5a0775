"""Advice that is worked out behind the prompt, so that a player never waits for it."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from typing import TYPE_CHECKING

from tiltyard.engine.errors import InputError
from tiltyard.engine.view import View
from tiltyard.jobs import Job, Threads, stop_if_cancelled
from tiltyard.journeys.objective import objective_of
from tiltyard.solver.results import Odds
from tiltyard.table.table import Table

if TYPE_CHECKING:
    from tiltyard.analysis.advisor import Advisor

_MOST_THREADS = 8


class LazyAdvisor:
    """A table's advisor. It starts on first use, so that solving never delays the first prompt."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._encounter = table.fight.encounter
        self._advisor: Advisor | None = None
        self._starting = threading.Lock()
        self._head_start: Job[None] | None = None
        self.executor = Threads(_MOST_THREADS)

    @property
    def advisor(self) -> "Advisor":
        with self._starting:
            # A correction that adds a combatant, or its undoing, makes it another fight.
            if self._advisor is not None and self._encounter is not self.table.fight.encounter:
                self._advisor.close()
                self._advisor = None
            if self._advisor is None:
                from tiltyard.analysis.advisor import Advisor

                self._encounter = self.table.fight.encounter
                options = self.table.options
                self._advisor = Advisor(
                    self._encounter,
                    options.max_states,
                    timed=not options.seeded,
                    objective=objective_of(self.table.ahead),
                )
            return self._advisor

    @property
    def ready(self) -> bool:
        return self._advisor is not None and self._advisor.ready

    def start_soon(self) -> None:
        """Solve for the bots while a person thinks, once the prompt has had time to appear."""

        def start() -> None:
            time.sleep(0.5)
            stop_if_cancelled()
            self.advisor.wait(0)

        self._head_start = self._head_start or self.executor.submit(start)

    def bot_actions(self, seats: Iterable[int]) -> dict[int, str]:
        table, actions = self.table, dict[int, str]()
        for seat in seats:
            view, rng = table.bot_view(seat, actions), table.fight.bot_random(seat)
            actions[seat] = str(self.advisor.choose(view, seat, table.bots[seat], rng))
        return actions

    def close(self) -> None:
        self.executor.close()
        if self._advisor is not None:
            self._advisor.close()


class PendingAdvice:
    """The figures for one choice, which arrive when they are ready."""

    def __init__(self, lazy_advisor: LazyAdvisor, view: View, seat: int) -> None:
        self.odds: Odds | None = None
        self.failure = ""
        self.on_arrival: Callable[[], None] = lambda: None
        self._lazy_advisor, self._view, self._seat = lazy_advisor, view, seat
        self._job: Job[None] | None = None

    @property
    def arrived(self) -> bool:
        return self.odds is not None or bool(self.failure)

    def start(self) -> Job[None]:
        if self._job is None:
            self._job = self._lazy_advisor.executor.submit(self._work)
            if self._lazy_advisor.ready:
                # In a solved fight this saves drawing the menu twice.
                wait([self._job], 0.03)
        return self._job

    def wait(self) -> None:
        while wait([self.start()], 0.1).not_done:
            pass  # In short spells, so that Ctrl-C is heard on Windows.

    def drop(self) -> None:
        """Stop waiting for it, since the choice has been made."""
        if self._job:
            self._job.cancel()

    def _work(self) -> None:
        try:
            advisor = self._lazy_advisor.advisor
            while not advisor.wait(0.1):
                stop_if_cancelled()
            self.odds = advisor.advise(self._view, self._seat)
        except Exception as error:
            # A fight can go on without advice, whatever went wrong with it.
            self.failure = str(error) if isinstance(error, InputError) else repr(error)
        stop_if_cancelled()
        self.on_arrival()
