"""Journeys through the API."""


def correct(host, table, text):
    moment = host.get(f"/api/tables/{table}").json()["moment"]
    reply = host.post(f"/api/tables/{table}/corrections", json={"moment": moment, "text": text})
    assert reply.is_success, reply.text


def test_a_guest_keeps_a_seat_and_a_wound_from_fight_to_fight(host, stranger):
    number = host.post("/api/journeys", json={"name": "passage-for-four"}).json()["id"]
    onward = f"/api/journeys/{number}/fights"
    table = host.post(onward, json={"friends": True}).json()["table"]
    host.patch(f"/api/tables/{table}/options", json={"advice": False, "bots_paused": True})
    assert stranger.post(f"/api/tables/{table}/guests", json={"name": "Jo", "seat": 1}).is_success
    first = host.get(f"/api/tables/{table}").json()["fight"]
    assert host.post(onward, json={}).json()["table"] == table
    assert host.get(f"/api/tables/{table}").json()["fight"] == first

    correct(host, table, "gm set Tam.hp = 7")
    for gone in ("Bede", "Husk 1", "Husk 2", "Pikeman"):
        correct(host, table, f"gm remove {gone}")
    assert "Victory: The river gate" in stranger.get(f"/t/{table}/road").text
    assert stranger.post(onward, json={}).status_code == 403
    assert host.post(onward, json={}).json()["table"] == table

    seen = stranger.get(f"/api/tables/{table}").json()
    assert (seen["title"], seen["you"]["seats"]) == ("The crypt stair", [1])
    told = " ".join(line["text"] for line in seen["log"])
    assert "Tam arrives worn, with HP 7/18" in told
    assert "Bede arrives worn, with HP 4/19" in told


def test_only_listed_and_sound_journeys_are_taken(host, stranger, tmp_path):
    assert host.post("/api/journeys", json={"name": str(tmp_path / "x.toml")}).status_code == 400
    assert stranger.get("/api/journey-files/draft?system=bleak").status_code == 403
    for system in (one["name"] for one in host.get("/api/systems").json()):
        draft = host.get(f"/api/journey-files/draft?system={system}").json()
        assert host.post("/api/journey-files/previews", json=draft).json()["faults"] == []
    draft["stops"].append({"rest": ""})
    (fault,) = host.post("/api/journey-files/previews", json=draft).json()["faults"]
    assert fault["path"] == ["stops", 1]
    saving = f"/api/systems/{system}/documents/journeys"
    assert host.put(saving, json={"value": draft}).status_code == 400


def test_the_odds_of_a_journey_keep_to_its_table_s_budget(host):
    number = host.post("/api/journeys", json={"name": "ashen-road"}).json()["id"]
    table = host.post(f"/api/journeys/{number}/fights", json={}).json()["table"]
    host.patch(f"/api/tables/{table}/options", json={"advice": False, "max_states": 10})
    assert host.get(f"/api/journeys/{number}/odds").json()["method"] == "estimate"
