import asyncio
import os
from random import Random

import psutil
import pytest

from tiltyard.engine.encounter import load
from tiltyard.engine.errors import InputError
from tiltyard.engine.fight import Fight
from tiltyard.table.lanes import Lane
from tiltyard.table.workers import Workers, quandary_of


def first_choice(example, max_states=None):
    fight = Fight(load(example), seed=1)
    while not fight.pending:
        fight.roll()
    seat = fight.pending[0].seat
    return quandary_of(fight.encounter, max_states, fight.view([seat]), seat)


def with_workers(work, hire=Workers):
    async def run():
        workers = hire()
        try:
            await asyncio.wait_for(work(workers), 120)
        finally:
            workers.close()

    asyncio.run(run())


def test_a_huge_solve_holds_up_no_other_tables_bots_or_advice():
    async def work(workers):
        huge = asyncio.create_task(workers.advice(first_choice("halberd-line", 10**8)))
        await asyncio.sleep(0)
        small, unsolvable = first_choice("lone-warden"), first_choice("ashen-duel")
        advice = await workers.advice(small)
        assert advice.method == "exact"
        assert await workers.move(small, "best", Random(0)) == advice.actions[0].action
        estimate = await workers.advice(unsolvable)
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


def test_an_abandoned_call_keeps_its_turn_and_one_that_only_waited_never_runs(tmp_path):
    running, waiting = tmp_path / "running", tmp_path / "waiting"
    # It ends only once the test has removed its file.
    blocked = (
        "import os, time\n"
        f"open({str(running)!r}, 'x').close()\n"
        f"while os.path.exists({str(running)!r}): time.sleep(0.01)"
    )

    async def work(lane):
        first = asyncio.create_task(lane.run(exec, blocked, {}))
        while not running.exists():
            await asyncio.sleep(0.01)
        first.cancel()
        second = asyncio.create_task(lane.run(os.mkdir, waiting))
        await asyncio.sleep(0.1)
        second.cancel()
        running.unlink()
        await lane.run(os.getpid)
        assert not waiting.exists()

    with_workers(work, lambda: Lane(1))


@pytest.mark.parametrize("gives_way", [False, True])
def test_a_lane_that_gives_way_rests_after_the_loop_was_busy(monkeypatch, gives_way):
    monkeypatch.setattr("tiltyard.table.lanes._BUSY_SHARE", -1)
    monkeypatch.setattr("tiltyard.table.lanes._REST_SECONDS", 3600)

    async def work(lane):
        await lane.run(os.getpid)
        following = asyncio.create_task(lane.run(os.getpid))
        await asyncio.wait([following], timeout=0.3 if gives_way else None)
        assert following.done() != gives_way
        following.cancel()

    with_workers(work, lambda: Lane(1, gives_way=gives_way))
