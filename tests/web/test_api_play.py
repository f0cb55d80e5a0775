"""Answers, plans, dice and undo through the API."""

import itertools
import re
import sys
from pathlib import Path

import pytest
from web.parties import Player, four_corners, four_people, join, lay, ok, refusal

from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files.encounter import Encounter, load
from tiltyard.table.store import Store
from tiltyard.table.table import Table

PLANS = ["light", "heavy", "move b3 north", "wait"]
LOW_DICE = 0
"""A seed under which Wren can Hit twice in her first Round, and is then asked again."""


@pytest.fixture
def warden(host, stranger):
    """The host, and a guest who plays Wren and may now Hit or Hold."""
    master = lay(host, {"Wren": "open"}, example="lone-warden", seed=LOW_DICE)
    ann = join(stranger, master.table, "Ann", 0)
    ok(ann.answer("no-move"))
    return master, ann


def test_four_seats_answer_one_prompt_in_every_order(host, stranger):
    people = four_people(host, stranger)
    results = []
    for order in itertools.permutations(range(4)):
        ok(people[0].post("/fights"))
        prompts = [one.sees["prompts"][0]["id"] for one in people]
        for seat in order:
            last = ok(people[seat].answer(PLANS[seat], prompts[seat]))
        results.append((last["rounds"], last["log"], [seat["status"] for seat in last["seats"]]))
    assert results[0][0] == 2
    assert all(result == results[0] for result in results)


def test_a_double_click_acts_once_and_the_next_click_works(warden):
    _, ann = warden
    prompt = ann.sees["prompts"][0]["id"]
    once = ok(ann.answer("hit", prompt))
    assert refusal(ann.answer("hit", prompt)) == "stale"
    assert ann.sees == once
    ok(ann.answer("hit"))
    assert ann.story.count("Wren: hit") == 2


def test_a_repeated_plan_does_not_come_back_after_a_withdrawal(host, stranger):
    bea = four_people(host, stranger)[1]
    prompt = bea.sees["prompts"][0]["id"]
    assert ok(bea.answer("heavy", prompt))["plans"] == [
        {"id": prompt, "seat": 1, "action": "heavy"}
    ]
    assert refusal(bea.answer("light", prompt)) == "stale"
    assert ok(bea.post("/withdrawals", prompt=prompt))["plans"] == []
    assert refusal(bea.answer("heavy", prompt)) == "stale"
    ok(bea.answer("light"))
    assert refusal(bea.post("/withdrawals", prompt=prompt)) == "stale"
    assert bea.sees["plans"][0]["action"] == "light"


def test_a_plan_cannot_be_withdrawn_once_it_is_revealed(host, stranger):
    people = four_people(host, stranger)
    prompt = people[1].sees["prompts"][0]["id"]
    for one in people:
        ok(one.answer("wait"))
    assert refusal(people[1].post("/withdrawals", prompt=prompt)) == "stale"


def test_a_seat_answers_only_its_own_prompts(host, stranger):
    master, bea, cy, _ = four_people(host, stranger)
    prompt, before = bea.sees["prompts"][0]["id"], bea.sees
    for other in (master, cy, Player(stranger, bea.table), Player(stranger, bea.table, "wrong")):
        assert refusal(other.answer("wait", prompt)) == "forbidden"
    assert "Did you mean 'wait'?" in bea.answer("wiat").json()["error"]
    assert bea.sees == before
    ok(bea.answer("wait"))
    assert refusal(master.post("/withdrawals", prompt=prompt)) == "forbidden"


def test_undo_past_a_roll_is_the_hosts_and_brings_the_same_die(warden):
    master, ann = warden
    before = ann.sees
    after = ok(ann.answer("hit"))
    assert not after["can_undo"]
    assert refusal(ann.post("/undo")) == "forbidden"
    ok(master.post("/undo", moment=after["moment"]))
    assert refusal(master.post("/undo", moment=after["moment"])) == "stale"
    assert ann.sees["seats"] == before["seats"]
    assert refusal(ann.answer("hit", before["prompts"][0]["id"])) == "stale"
    again = ok(ann.answer("hit"))["log"]
    assert [line["text"][:5] for line in again if line not in after["log"]] == ["Undo:"]
    assert [line for line in again if line["kind"] != "note"] == [
        line for line in after["log"] if line["kind"] != "note"
    ]


def test_a_guest_can_undo_until_real_dice_are_given(warden):
    master, ann = warden
    ok(master.call("PATCH", "/options", typed_dice=True))
    ok(ann.answer("hit"))
    assert ok(ann.post("/undo"))["prompts"]
    roll = ok(ann.answer("hit"))["roll"]
    ok(ann.post("/rolls", prompt=roll["id"], faces="1"))
    assert refusal(ann.post("/undo")) == "forbidden"


def test_undoing_revealed_plans_is_the_hosts_and_everybody_plans_afresh(host, stranger):
    people = four_people(host, stranger)
    before = people[0].sees["seats"]
    for one, plan in zip(people, PLANS, strict=True):
        ok(one.answer(plan))
    assert refusal(people[3].post("/undo")) == "forbidden"
    assert ok(people[0].post("/undo"))["seats"] == before


def test_a_guest_cannot_undo_another_persons_plan(host, stranger):
    _, bea, cy, _ = four_people(host, stranger)
    ok(bea.answer("wait"))
    ok(cy.answer("wait"))
    assert refusal(bea.post("/undo")) == "forbidden"


@pytest.mark.parametrize("faces", [[0], [7], [], [1, 2], "12", "six", "", [True], [1.5]])
def test_impossible_faces_are_refused(warden, faces):
    master, ann = warden
    ok(master.call("PATCH", "/options", typed_dice=True))
    waiting = ok(ann.answer("hit"))
    assert refusal(ann.post("/rolls", prompt=waiting["roll"]["id"], faces=faces)) == "invalid"
    assert ann.sees == waiting


def test_real_dice_are_the_rollers_or_the_hosts_to_give(warden, stranger):
    master, ann = warden
    ok(master.call("PATCH", "/options", typed_dice=True))
    prompt = ok(ann.answer("hit"))["roll"]["id"]
    bo = join(stranger, ann.table, "Bo")
    assert bo.sees["roll"] is None
    assert refusal(bo.post("/rolls", prompt=prompt, faces=[1])) == "forbidden"
    log = ok(master.post("/rolls", prompt=prompt, faces=[1]))["log"]
    assert [line["faces"] for line in log if line["kind"] == "roll"][-1] == [1]
    assert refusal(ann.post("/rolls", prompt=prompt, faces=[1])) == "stale"


def test_the_host_replaces_a_bots_plan_without_seeing_it(host):
    seats = {"A": "host", "B": "random", "C": "open", "D": "open"}
    master = lay(host, seats, **four_corners())
    assert master.until(lambda table: table["seats"][1]["sealed"])["plans"] == []
    (prompt,) = ok(master.get("/controls"))["bot_prompts"]
    assert refusal(master.answer("fly", prompt["id"])) == "invalid"
    assert master.sees["seats"][1]["sealed"]
    ok(master.answer("move c2 west", prompt["id"]))
    assert refusal(master.answer("wait", prompt["id"])) == "stale"
    for seat in (2, 3):
        ok(master.call("PUT", f"/seats/{seat}", person=0))
    for _ in range(3):
        table = ok(master.answer("wait"))
    assert table["seats"][1]["status"]["at"] == "c2"
    assert "Host chooses for B." in master.story


def test_corrections_are_logged_exported_and_undone(host, stranger):
    master, bea, *_ = four_people(host, stranger, {"bots_paused": True})
    assert ok(master.get("/controls"))["correctable"]["1"]["hp"] == 15
    moment = master.sees["moment"]
    assert refusal(bea.post("/corrections", text="gm set B.hp = 3")) == "forbidden"
    assert refusal(master.post("/corrections", text="gm set B.hq = 3")) == "invalid"
    ok(master.post("/corrections", text="gm set B.hp = 3", moment=moment))
    assert refusal(master.post("/corrections", text="gm set B.hp = 3", moment=moment)) == "stale"
    ok(master.post("/corrections", text='gm add { name = "E", side = "A", at = "b2" }'))
    assert bea.sees["seats"][4]["person"] == 0
    replay = Fight(Encounter.from_toml(bea.get("/encounter").text))
    play_script(replay, bea.get("/script").text)
    assert list(replay.combatants().values()) == [seat["status"] for seat in bea.sees["seats"]]
    assert len(ok(master.post("/undo"))["seats"]) == 4
    assert Store().open(bea.sees["fight"]).bots == {}


def test_the_terminals_fight_resumes_here_and_the_other_way_round(host):
    with Store() as store:
        table = Table(Fight(load("lone-warden"), LOW_DICE))
        store.save(table)
        (listed,) = ok(host.get("/api/fights"))
        assert (listed["fight"], listed["table"]) == (table.fight_id, None)
        tables = {
            ok(host.post("/api/tables", json={"fight": table.fight_id}))["table"] for _ in "12"
        }
        master = Player(host, *tables)
        ok(master.answer("no-move"))
        prompt = ok(master.answer("hit"))["prompts"][0]["id"]
        table = store.open(table.fight_id)
        table.fight.undo()
        table.fight.act("Wren", "hit")
        table.fight.roll()
        store.save(table)
    assert refusal(master.answer("hit", prompt)) == "stale"
    assert master.story == [line.text for line in table.fight.log]
    ok(master.answer("hit"))


def test_bots_play_a_fight_to_its_end_and_it_can_be_reviewed(host):
    short = {"example": "lone-warden", "settings": {"Wren.hit_boxes": 2, "Warden.hit_boxes": 2}}
    master = lay(host, {"Wren": "best"}, {"bots_paused": True}, seed=1, **short)
    assert refusal(master.get("/review")) == "invalid"
    ok(master.call("PATCH", "/options", bots_paused=False))
    fight = master.until(lambda table: table["over"])["fight"]
    ok(master.call("PUT", "/seats/0", person=0))
    ok(master.call("PATCH", "/options", advice=True))
    assert ok(master.post("/fights", seed=1))["earlier_fights"] == [fight]
    review = ok(master.get(f"/review?fight={fight}"))
    assert review["skill"]["harbingers"] == pytest.approx(0, abs=1e-9)
    assert review["start"] + review["luck"] == pytest.approx(review["end"])
    assert master.sees["prompts"][0]["advice"] is None
    pushed = master.until(lambda table: table["prompts"][0]["advice"])["prompts"][0]["advice"]
    assert pushed["method"] == "exact"
    assert ok(master.get("/advice")) == {"0": pushed}
    assert ok(master.call("PATCH", "/options", advice=False))["prompts"][0]["advice"] is None
    assert refusal(master.get("/advice")) == "forbidden"


def test_the_manuals_script_plays_a_whole_fight(host, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "http-api.md").read_text(encoding="utf-8")
    monkeypatch.setattr("httpx.Client", lambda **settings: host)
    monkeypatch.setattr(sys, "argv", ["script", "http://127.0.0.1:8000/enter#token"])
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    (fight,) = ok(host.get("/api/fights"))
    assert fight["finished"]
    assert capsys.readouterr().out == f"{fight['winner']}\n"


def test_bots_that_stall_are_stopped_until_a_person_acts(host, monkeypatch):
    async def wait(*arguments):
        return "wait"

    monkeypatch.setattr("tiltyard.table.table.MOST_UNATTENDED_ROUNDS", 2)
    monkeypatch.setattr("tiltyard.table.workers.Workers.move", wait)
    master = lay(host, dict.fromkeys("ABCD", "fast"), **four_corners())
    assert master.until(lambda table: table["trouble"])["rounds"] == 4
    ok(master.call("PATCH", "/options"))
    assert master.until(lambda table: table["trouble"])["rounds"] == 7


def test_bots_do_not_go_by_the_clock_once_a_seed_is_chosen(host):
    for seed in (None, 7):
        laid = host.post("/api/tables", json={"example": "lone-warden", "seed": seed}).json()
        assert laid["options"]["seeded"] == (seed is not None)
