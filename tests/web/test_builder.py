"""The encounter builder's API: the odds of a draft, and placing its tokens."""

from dataclasses import replace

from tiltyard.systems.kharon.game import Kharon

PLACES = "/api/systems/kharon/drafts/places"


def test_foes_who_can_never_meet_win_nothing(host):
    apart = [{"name": at, "side": at, "at": at, "weapon": "spear"} for at in ("a1", "c1")]
    draft = {"map": ".#.", "combatants": apart}
    odds = host.post("/api/systems/kharon/drafts/odds?effort=quick", json=draft).json()
    assert [row["text"] for row in odds["shown"]] == ["~0%", "~0%", "~100%"]


def test_a_map_that_cannot_be_stood_on_is_refused_with_the_cause(host):
    tokens = [{"side": 0}]
    for layout, cause in [
        ({"rows": ".x"}, "b1 is 'x'"),
        ({"rows": ".#."}, "no two neighbouring squares"),
        ({"rows": "..", "imported": {"walls": 3}}, "imported map is mended"),
    ]:
        assert cause in host.post(PLACES, json={**layout, "tokens": tokens}).json()["error"]


def test_a_system_with_no_rule_of_its_own_still_gets_open_squares(host, monkeypatch):
    monkeypatch.setattr(Kharon, "form_hints", replace(Kharon.form_hints, place=None))
    tokens = [{"side": 0, "size": 2}, {"side": 1, "at": "b1"}, {"side": 1}]
    placed = host.post(PLACES, json={"rows": "#...\n....", "tokens": tokens}).json()
    assert placed == [{"at": "c1"}, {"at": "b1"}, {"at": "a2"}]
