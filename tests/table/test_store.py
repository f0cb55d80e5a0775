import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tiltyard.engine import registry
from tiltyard.engine.encounter import load
from tiltyard.engine.errors import InputError
from tiltyard.engine.fight import Fight
from tiltyard.engine.script import play_script, write_script
from tiltyard.table.database import StoreError
from tiltyard.table.schema import MIGRATIONS
from tiltyard.table.store import ConflictError, Store
from tiltyard.table.table import Table, TableOptions

ENDLESS = {"Iris.fight_dice": 20, "Otto.fight_dice": 20}


@pytest.fixture
def store():
    with Store() as store:
        yield store


def saved(store, system="bravo", settings=None):
    record = store.new(Table(Fight(load(system, settings), seed=7)))
    record.save()
    return record


def answer(fight, rng=None):
    if fight.pending:
        seat, actions = fight.pending[0]
        fight.act(seat, rng.choice(actions) if rng else actions[0])
    else:
        fight.roll()


def reopened(number):
    with Store() as store:
        return store.open(number).table


def same(one, other):
    return (one.journal, one.log, one.combatants(), one.now.sealed, one.seed) == (
        (other.journal, other.log, other.combatants(), other.now.sealed, other.seed)
    )


def sql(store, statement):
    with closing(sqlite3.connect(store.path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("system", registry.system_names())
def test_another_connection_sees_every_answer_and_undo(store, system):
    record, rng = saved(store, system), random.Random(1)
    fight = record.table.fight
    for _ in range(25):
        chose = bool(fight.pending)
        if not fight.over:
            answer(fight, rng)
        if chose and rng.random() < 0.3:
            record.save()
            fight.undo()
            answer(fight, rng)
        record.save()
        assert same(reopened(record.id).fight, fight)


def test_seats_options_and_a_huge_seed_are_kept(store):
    options = TableOptions(advice=False, typed_dice=True, hot_seat=True, max_states=9)
    record = store.new(Table(Fight(load("bravo"), seed=2**80), {1: "random"}, options))
    record.save()
    table = reopened(record.id)
    assert (table.bots, table.options, table.fight.seed) == ({1: "random"}, options, 2**80)
    assert sql(store, "PRAGMA journal_mode") == [("wal",)]


def test_a_save_writes_only_the_new_rows(store):
    record = saved(store, settings=ENDLESS)
    for _ in range(100):
        answer(record.table.fight)
    record.save()
    record = store.open(record.id)
    fight, connection = record.table.fight, store._database._connection
    changes, lines = connection.total_changes, len(fight.log)
    answer(fight)
    record.save()
    assert connection.total_changes - changes == 2 + len(fight.log) - lines


def test_a_stale_record_cannot_overwrite(store):
    first = saved(store)
    with Store() as other:
        second = other.open(first.id)
        first.table.fight.roll()
        first.save()
        second.table.fight.roll([1] * second.table.fight.question.dice.count)
        with pytest.raises(ConflictError):
            second.save()
    assert same(reopened(first.id).fight, first.table.fight)


def test_a_deleted_fights_number_is_not_given_out_again(store):
    record = saved(store)
    answer(record.table.fight)
    record.save()
    with pytest.raises(InputError, match="no saved fight 5"):
        store.delete(record.id, 5)
    store.delete(record.id)
    assert sql(store, "SELECT * FROM journal") == []
    assert saved(store).id != record.id
    with pytest.raises(ConflictError):
        record.save()


def test_many_can_start_the_store_at_once(store):
    def start(_):
        with Store() as own:
            return saved(own).id

    load("bravo")
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(start, range(6))) == [1, 2, 3, 4, 5, 6]


def test_a_full_disk_loses_nothing_once_there_is_room(store):
    record = saved(store, settings=ENDLESS)
    store._database._connection.execute("PRAGMA max_page_count = 1")
    for _ in range(100):
        answer(record.table.fight)
    with pytest.raises(StoreError, match="full"):
        record.save()
    assert not reopened(record.id).fight.journal
    record.save()
    assert same(reopened(record.id).fight, record.table.fight)


def test_a_read_only_store_can_be_read_and_says_that_it_cannot_be_written(monkeypatch):
    with Store() as store:
        fight = saved(store).table.fight
    # Real permissions do not bind an administrator, who may be running these tests.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with Store() as store:
        record = store.open(1)
        assert same(record.table.fight, fight)
        with pytest.raises(StoreError, match="cannot be written"):
            record.save()


def test_a_log_worded_by_an_older_version_is_replaced_whole(store):
    record = saved(store, settings=ENDLESS)
    for _ in range(9):
        answer(record.table.fight)
    record.save()
    sql(store, "DELETE FROM log WHERE number < 2")
    record = store.open(record.id)
    record.save()
    assert sql(store, "SELECT count(*) FROM log") == [(len(record.table.fight.log),)]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (f"PRAGMA user_version = {len(MIGRATIONS) + 1}", "newer Tiltyard"),
        ("UPDATE progress SET checkpoint = '{'", "fight 1 is damaged"),
        ("UPDATE progress SET bots = '[]'", "fight 1 is damaged"),
        ("PRAGMA application_id = 0", "is not Tiltyard's"),
    ],
)
def test_what_cannot_be_read_is_refused_in_words(store, damage, words):
    saved(store)
    sql(store, damage)
    with pytest.raises(StoreError, match=words):
        reopened(1)


def test_a_newer_fight_is_not_taken_for_a_damaged_one(store):
    saved(store)
    sql(store, "UPDATE fights SET format = format + 1, seed = 'of some new kind'")
    with pytest.raises(InputError, match="newer Tiltyard"):
        reopened(1)


def test_a_fight_resumed_with_a_sealed_plan_exports_all_but_that(store):
    record = saved(store, "kharon")
    fight = record.table.fight
    play_script(fight, "Maren: wait\nOswin: wait\nMaren: heavy")
    record.save()
    sql(store, "UPDATE progress SET checkpoint = json_set(checkpoint, '$.turn', 9)")
    resumed = reopened(1).fight
    assert len(resumed.moments) == 1
    assert write_script(resumed).splitlines()[1:] == ["Maren: wait", "Oswin: wait"]


def test_a_file_that_is_no_database_is_left_alone(store):
    store.path.parent.mkdir()
    store.path.write_text("my notes " * 200)
    with pytest.raises(StoreError, match="not a database"):
        saved(store)
    assert store.path.read_text() == "my notes " * 200
