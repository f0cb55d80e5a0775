"""A page and the API say how often best play takes each action that it mixes."""

from pathlib import Path

import pytest
from web.parties import lay, ok

import tiltyard


def test_a_player_who_holds_the_middle_card_is_told_how_often_to_call(host, forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "hidden_card.py")
    options = {"typed_dice": True, "advice": True}
    both = lay(host, {"Ann": "host", "Ben": "host"}, options, example="hidden_card")
    for faces in ("1", "1"):
        ok(both.post("/rolls", prompt=both.sees["roll"]["id"], faces=faces))
    ok(both.answer("bet"))
    advice = ok(both.get("/advice"))["1"]
    chances = {one["action"]: one["chance"] for one in advice["actions"]}
    assert (advice["method"], chances) == ("exact", pytest.approx({"fold": 2 / 3, "call": 1 / 3}))
    page = host.get(f"/t/{both.table}").text
    assert "67% of the time" in page
    assert "keeps a rival guessing" in page
