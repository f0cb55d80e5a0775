"""Previews at a table, which are worked out only when a page asks for them."""

from analysis.test_outcomes import CLOSE
from web.parties import join, lay, ok, refusal


def preview(player, action, prompt=None):
    asked = {"prompt": prompt or player.sees["prompts"][0]["id"], "action": action}
    return player.client.get(f"{player.path}/preview", params=asked, headers=player.headers)


def test_a_preview_is_for_the_seat_that_is_asked_and_shows_no_sealed_plan(host, stranger):
    maren = lay(host, {"Maren": "host", "Oswin": "open"}, example="kharon", settings=CLOSE)
    oswin, prompt = join(stranger, maren.table, "Bea", 1), maren.sees["prompts"][0]["id"]
    assert ok(preview(oswin, "light", prompt)) == {"text": "", "marks": {}}
    ok(maren.answer("light"))
    seen = ok(preview(oswin, "light"))
    assert list(seen["marks"]) == ["0"]
    assert seen["text"] == f"Maren: {seen['marks']['0']}, if Maren waits"
    assert refusal(preview(oswin, "dance")) == "invalid"


def test_a_preview_follows_the_fight_and_no_update_works_one_out(host, monkeypatch):
    player = lay(host, {"party": "host", "guards": "host"}, example="serket", seed=1)
    assert ok(preview(player, "battleaxe Gunner"))["marks"] == {"3": "−4.2 HP · falls 38%"}
    ok(player.post("/corrections", text="gm set Gunner.hp = 1"))
    assert ok(preview(player, "battleaxe Gunner"))["marks"] == {"3": "falls"}
    asked = []
    monkeypatch.setattr("tiltyard.analysis.previews.outcomes_from", lambda *_: asked.append(1))
    ok(player.answer("battleaxe Gunner"))
    assert host.get(f"/t/{player.table}").is_success
    assert not asked
