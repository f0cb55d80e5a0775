"""`tiltyard outcomes`, and the previews in the terminal's menu."""

import re
from pathlib import Path

import pytest

AXE = "outcomes", "serket", "--action", "battleaxe Gunner"


def test_the_json_gives_every_figure_of_everybody_by_its_change(run):
    Path("poise.txt").write_text("roll 3 1 1\nroll 4 1 1", "utf-8")
    found = run("outcomes", "bravo", "--script", "poise.txt", "--action", "strike", "--json").json
    lands, misses, sure = pytest.approx(1 / 3), pytest.approx(2 / 3), {"0": pytest.approx(1)}
    assert found["changes"] == {
        "Iris": {"fight_dice": sure, "poise": {"-1": misses, "0": lands}},
        "Otto": {"fight_dice": {"-1": lands, "0": misses}, "poise": sure},
    }


def test_the_chart_fits_a_narrow_terminal_and_can_be_a_picture(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    drawn = run(*AXE, "-o", "axe.svg").out
    assert "Gunner · HP · mean −4.24" in drawn
    assert re.search(r"−6 +▆+ +37\.96% +37\.96%", drawn)
    assert "Gunner falls: 38.0%." in drawn
    assert "38.0%" in Path("axe.svg").read_text("utf-8")


def test_a_picture_replaces_no_file(run):
    Path("axe.png").write_bytes(b"mine")
    assert run(*AXE, "-o", "axe.png").status == 2
    assert Path("axe.png").read_bytes() == b"mine"


def test_a_menu_in_play_previews_each_action(run):
    shown = run("play", "duel.toml", "--hot-seat", "--no-advice", "--seed", 1).out
    assert re.search(r"press 1 .*→ \S+: −1 Poise \d+%", shown)
