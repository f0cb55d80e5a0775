"""Bots and advice go on by themselves once a fault of the machine has passed."""

import sqlite3

import pytest
from web.parties import lay

from tiltyard.jobs import WorkerDiedError
from tiltyard.table import runner, store
from tiltyard.table.database import Database
from tiltyard.table.snapshot import SeatAdvice
from tiltyard.table.workers import Workers


class Fault:
    """Stands in for a method, which fails until it is mended."""

    def __init__(self, monkeypatch, owner, name, error):
        self.mended, works = False, getattr(owner, name)

        def method(*arguments, **named):
            if not self.mended:
                raise error
            return works(*arguments, **named)

        monkeypatch.setattr(owner, name, method)


@pytest.fixture(autouse=True)
def quick_workers(monkeypatch):
    async def move(workers, request, policy, rng):
        return "wait"

    async def advice(workers, request):
        yield SeatAdvice(method="estimate", actions=(), win={}, note="Wait.")

    monkeypatch.setattr(Workers, "move", move)
    monkeypatch.setattr(Workers, "advice", advice)
    monkeypatch.setattr(runner, "_FIRST_RETRY_SECONDS", 0.01)


def pushed(socket, condition):
    while not condition(table := socket.receive_json()["table"]):
        pass
    return table


@pytest.mark.parametrize(
    ("owner", "name", "error", "words"),
    [
        (store, "write_progress", sqlite3.OperationalError("disk is full"), "full disk"),
        (Workers, "move", WorkerDiedError(), "started again"),
    ],
)
def test_bots_say_what_holds_them_up_and_then_go_on(
    app, host, monkeypatch, owner, name, error, words
):
    master = lay(host, options={"bots_paused": True}, example="ashen-duel")
    with master.socket() as socket:

        def unpause():
            with app.state.tables.runner(master.table).change() as table:
                table.configure(0, {"bots_paused": False})
            return Fault(monkeypatch, owner, name, error)

        fault = host.portal.call(unpause)
        held = pushed(socket, lambda table: table["trouble"])
        assert words in held["trouble"]
        assert not held["seats"][1]["sealed"]
        fault.mended = True
        assert pushed(socket, lambda table: table["seats"][1]["sealed"])["trouble"] == ""


def test_bots_go_on_after_the_store_could_not_even_be_read(app, host, monkeypatch):
    master = lay(host, options={"bots_paused": True}, example="ashen-duel")

    async def outlast():
        running = app.state.tables.runner(master.table)
        with running.change() as table:
            table.configure(0, {"bots_paused": False})
        fault = Fault(monkeypatch, Database, "_version", sqlite3.OperationalError("I/O error"))
        with running.watch(None) as news:
            news.clear()
            await news.wait()
            fault.mended = True
            while not running.table.fight.now.sealed:
                news.clear()
                await news.wait()
        return running.view(0).snapshot

    seen = host.portal.call(outlast)
    assert (seen.seats[1].sealed, seen.trouble) == (True, "")


def test_advice_arrives_after_its_worker_has_died(host, monkeypatch):
    def note(table):
        return (table["prompts"][0]["advice"] or {}).get("note", "")

    fault = Fault(monkeypatch, Workers, "advice", WorkerDiedError())
    with lay(host, options={"advice": True}, example="ashen-duel").socket() as socket:
        assert "starting again" in note(pushed(socket, note))
        fault.mended = True
        pushed(socket, lambda table: note(table) == "Wait.")
