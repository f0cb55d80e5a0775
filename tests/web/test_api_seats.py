"""Tables, people and sockets."""

import pytest
from starlette.websockets import WebSocketDisconnect
from web.parties import Player, four_people, join, lay, ok, refusal


def test_the_host_takes_the_first_side_against_the_best_bot(host):
    table = lay(host, options={"bots_paused": True}, example="kharon").sees
    assert [(seat["person"], seat["bot"]) for seat in table["seats"]] == [(0, None), (None, "best")]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "Give one of"),
        ({"example": "blaek"}, "Did you mean 'bleak'?"),
        ({"example": "pyproject.toml"}, "no example or system"),
        ({"example": "bleak", "toml": ""}, "only one"),
        ({"toml": "system = "}, "not valid TOML"),
        ({"example": "lone-warden", "seats": {"Wern": "host"}}, "Did you mean 'Wren'?"),
        ({"example": "lone-warden", "seats": {"Wren": "bset"}}, "Did you mean 'best'?"),
        ({"example": "bleak", "options": {"pace": 99}}, "options.pace"),
        ({"example": "bleak", "sets": {}}, "sets"),
        ({"fight": 10**30}, "no saved fight"),
    ],
)
def test_a_bad_table_is_refused_in_words(host, body, words):
    assert words in host.post("/api/tables", json=body).json()["error"]
    assert ok(host.get("/api/fights")) == []


def test_a_guest_is_known_by_cookie_and_takes_only_an_open_seat(host, browser_like):
    master = lay(host, {"Wren": "open"}, example="lone-warden")
    ann, bo = (Player(browser_like(), master.table) for _ in range(2))
    assert refusal(ann.call("PUT", "/seats/0", person=1)) == "forbidden"
    assert "httponly" in ann.post("/guests", name="Ann").headers["set-cookie"].lower()
    assert refusal(ann.post("/guests", name="Ann again")) == "invalid"
    assert ok(ann.call("PUT", "/seats/0", person=1))["you"]["seats"] == [0]
    assert refusal(bo.post("/guests", name="Bo", seat=0)) == "forbidden"
    assert ok(bo.post("/guests", name="Bo"))["table"]["you"]["person"] == 2
    for move in ({"person": 2}, {}, {"bot": "best"}):
        assert refusal(bo.call("PUT", "/seats/0", **move)) == "forbidden"
    for seat, move in ((1, {"person": 2}), (9, {}), (-1, {}), (0, {"bot": "clever"})):
        assert refusal(master.call("PUT", f"/seats/{seat}", **move)) == "invalid"
    assert refusal(master.call("PUT", "/seats/0", person=7)) == "missing"
    assert ok(ann.call("PUT", "/seats/0"))["seats"][0]["played_by"] == "open"


@pytest.mark.parametrize("name", ["", "  ", "host", "a\x1b[2J", "x" * 41])
def test_an_unusable_name_is_refused(host, stranger, name):
    master = lay(host, example="lone-warden")
    assert refusal(Player(stranger, master.table).post("/guests", name=name)) == "invalid"
    assert len(master.sees["people"]) == 1


def test_names_stay_whole_and_stay_text(host, stranger):
    name = "Íñigo 龍 🗡 <b>"
    master = lay(host, {name: "open"}, example="lone-warden", settings={"Wren.name": name}, seed=1)
    guest = join(stranger, master.table, name, 0)
    ok(guest.answer("no-move"))
    assert guest.sees["you"]["name"] == name
    assert f"{name}: no-move" in guest.get("/script").text
    with guest.socket("html") as socket:
        pushed = "".join(socket.receive_json()["html"]["board"])
    for html in (pushed, stranger.get(f"/t/{master.table}", headers=guest.headers).text):
        assert "Íñigo 龍 🗡 &lt;b&gt;" in html
        assert name not in html


def test_a_seat_changes_hands_without_its_plan(host, stranger):
    master, bea, *_ = four_people(host, stranger)
    ok(bea.answer("heavy"))
    table = ok(master.call("PUT", "/seats/1", person=0))
    assert (table["plans"], [prompt["seat"] for prompt in table["prompts"]]) == ([], [0, 1])
    assert (bea.sees["plans"], bea.sees["prompts"]) == ([], [])
    assert master.story[-1] == "Host now plays B."


def test_an_undo_does_not_show_a_plan_to_the_seats_next_holder(host, stranger):
    master, bea, *_ = four_people(host, stranger)
    ok(bea.answer("heavy"))
    ok(master.post("/corrections", text="gm set B.sp = 0"))
    ok(master.call("PUT", "/seats/1", person=0))
    assert ok(master.post("/undo"))["plans"] == []


def test_an_abandoned_fight_resumes_without_its_guests_plans(host, stranger):
    master, bea, *_ = four_people(host, stranger)
    fight = ok(bea.answer("heavy"))["fight"]
    ok(master.post("/fights"))
    assert "heavy" not in master.get(f"/script?fight={fight}").text
    assert ok(host.post("/api/tables", json={"fight": fight}))["plans"] == []


def test_a_dismissed_guest_only_watches(host, stranger):
    master, bea, cy, _ = four_people(host, stranger)
    assert refusal(cy.call("DELETE", "/people/1")) == "forbidden"
    assert refusal(cy.call("PATCH", "/people/1", name="Dunce")) == "forbidden"
    assert refusal(master.call("DELETE", "/people/0")) == "invalid"
    with bea.socket() as socket:
        socket.receive_json()
        ok(master.call("DELETE", "/people/1"))
        assert socket.receive_json()["table"]["you"]["role"] == "spectator"
    assert bea.sees["seats"][1]["played_by"] == "open"
    assert join(stranger, bea.table, "Bea").sees["you"]["person"] == 4


def test_seats_last_into_another_system_and_prompt_ids_do_not(host, stranger):
    people = four_people(host, stranger, {"bots_paused": True})
    prompt, moment = people[1].sees["prompts"][0]["id"], people[0].sees["moment"]
    ok(people[0].post("/fights", moment=moment))
    assert refusal(people[0].post("/fights", moment=moment)) == "stale"
    assert refusal(people[1].answer("wait", prompt)) == "stale"
    assert [one.sees["you"]["seats"] for one in people] == [[0], [1], [2], [3]]
    assert ok(people[0].post("/fights", example="crossroads"))["system"] == "serket"
    assert all(one.sees["you"]["seats"] for one in people)


def test_rejoining_beside_an_open_socket_keeps_the_seat_and_its_plan(host, stranger):
    bea = four_people(host, stranger)[1]
    with bea.socket() as old:
        old.receive_json()
        plans = ok(bea.answer("heavy"))["plans"]
        with bea.socket() as new:
            for socket in (old, new):
                assert socket.receive_json()["table"]["plans"] == plans != []


def test_a_socket_sends_only_the_pieces_that_changed(host, stranger, monkeypatch):
    def fragments(player):
        waiting = [f"seat {seat}" for seat in player.view.waiting]
        return {"fixed": ["x"], "waiting": [*waiting, "end"]}

    monkeypatch.setattr("tiltyard.web.push.fragments", fragments)
    master, bea, *_ = four_people(host, stranger)
    with bea.socket("html") as socket:
        everybody = ["seat 0", "seat 1", "seat 2", "seat 3", "end"]
        assert socket.receive_json()["html"] == {"fixed": ["x"], "waiting": everybody}
        ok(master.answer("wait"))
        assert socket.receive_json()["html"] == {"waiting": [1, 2, 3, 4]}


def test_an_answer_can_do_without_its_snapshot(host):
    master = lay(host, example="lone-warden", seed=1)
    before = master.sees
    body = {"prompt": before["prompts"][0]["id"], "action": "no-move"}
    address = f"/api/tables/{master.table}/answers"
    reply = host.post(address, json=body, headers={"Prefer": "return=minimal"})
    assert (reply.status_code, reply.content) == (204, b"")
    assert master.sees["version"] == before["version"] + 1


def test_deleting_a_table_closes_its_sockets(host, stranger):
    master, bea, *_ = four_people(host, stranger)
    with bea.socket() as socket:
        socket.receive_json()
        assert master.call("DELETE").status_code == 204
        with pytest.raises(WebSocketDisconnect) as closed:
            socket.receive_json()
    assert closed.value.code == 4404
    assert refusal(bea.get("")) == "missing"


def test_a_table_does_not_give_out_another_tables_fight(host):
    one, other = (lay(host, example="lone-warden") for _ in range(2))
    assert refusal(one.get(f"/script?fight={other.sees['fight']}")) == "missing"
