import asyncio
import os
import threading
from random import Random

import psutil
import pytest

from tiltyard.engine.errors import InputError
from tiltyard.fight.fight import Fight
from tiltyard.fight.options import TableOptions
from tiltyard.files.encounter import load
from tiltyard.jobs import Threads
from tiltyard.table import worker_tasks
from tiltyard.table.move_request import move_request
from tiltyard.table.table import Table
from tiltyard.table.workers import Workers


def first_choice(example, max_states=None):
    fight = Fight(load(example), seed=1)
    while not fight.pending:
        fight.roll()
    seat = fight.pending[0].seat
    table = Table(fight, options=TableOptions(max_states=max_states))
    return move_request(table, fight.view([seat]), seat)


def with_workers(work, executor=None):
    async def run():
        workers = Workers(executor)
        try:
            await asyncio.wait_for(work(workers), 120)
        finally:
            workers.close()

    asyncio.run(run())


async def advised(workers, request):
    return [advice async for advice in workers.advice(request)]


@pytest.mark.parametrize(("example", "shipped"), [("ashen-duel", True), ("toll-gate", False)])
def test_only_a_shipped_network_advises_before_it_has_practised(example, shipped, monkeypatch):
    asked, learn, bots_advice = threading.Event(), worker_tasks.learn, worker_tasks.bots_advice
    monkeypatch.setattr(worker_tasks, "learn", lambda sent: asked.wait(60) and learn(sent))
    monkeypatch.setattr(worker_tasks, "bots_advice", lambda *its: asked.set() or bots_advice(*its))

    async def work(workers):
        told = await advised(workers, first_choice(example, max_states=0))
        assert [advice.provisional for advice in told] == [True] * shipped + [False]
        assert all(advice.actions for advice in told)

    with_workers(work, Threads(2))


def test_a_huge_solve_holds_up_no_other_tables_bots_or_advice():
    async def work(workers):
        huge = asyncio.create_task(advised(workers, first_choice("halberd-line", 10**8)))
        await asyncio.sleep(0)
        small, unsolvable = first_choice("lone-warden"), first_choice("ashen-duel")
        (advice,) = await advised(workers, small)
        assert advice.method == "exact"
        assert await workers.move(small, "best", Random(0)) == advice.actions[0].action
        *_, estimate = await advised(workers, unsolvable)
        assert (estimate.method, bool(estimate.note)) == ("estimate", True)
        move = await workers.move(unsolvable, "best", Random(0))
        assert move in [one.action for one in estimate.actions]
        assert not huge.done()
        huge.cancel()

    with_workers(work)


def test_a_worker_is_of_low_priority_passes_on_refusals_and_is_replaced_if_it_dies():
    async def work(workers):
        first = psutil.Process(await workers.run(os.getpid))
        assert first.nice() != psutil.Process().nice() or first.nice() >= 10
        with pytest.raises(InputError, match="Did you mean"):
            await workers.run(load, "blaek")
        first.kill()
        assert await workers.run(os.getpid) not in (first.pid, os.getpid())

    with_workers(work)
