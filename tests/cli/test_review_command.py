from pathlib import Path

import pytest
from rich.cells import cell_len

from tiltyard import Fight, load, review
from tiltyard.cli.review_report import graph

SCRIPT = ["roll 1", "Íñigo: strike", "roll 3", "gm set 龍.poise = 1", "龍: strike", "roll 6"]


def test_a_script_is_reviewed(run):
    Path("duel.txt").write_text("\n".join(SCRIPT), "utf-8")
    found = run("review", "duel.toml", "--script", "duel.txt", "--json").json
    parts = found["luck"] + found["skill"]["red"] + found["skill"]["blue"] + found["corrections"]
    assert found["start"] + parts == pytest.approx(found["end"], abs=1e-9)
    assert found["corrections"] > 0
    shown = run("review", "duel.toml", "--script", "duel.txt", "--all").out
    assert all(words in shown for words in ("50% ┤", "Íñigo: strike", found["summary"][:30]))


def test_a_fight_is_reviewed_in_play_and_once_saved(run):
    options = ("--hot-seat", "--dice", "typed", "--no-advice")
    assert "Every step" in run("play", "duel.toml", *options, typed=[*SCRIPT, "review all"]).out
    assert len(run("review", "--json").json["steps"]) == len(SCRIPT)
    assert run("review", 1, "--json").json == run("review", "--json").json


@pytest.mark.parametrize("arguments", [["duel.toml"], ["--script", "duel.toml"], ["7"], []])
def test_nothing_to_review_is_a_mistake(run, arguments):
    assert run("review", *arguments).status == 2


@pytest.mark.parametrize("width", [10, 20, 80])
def test_the_graph_fits_its_window(width):
    fight = Fight(load("duel.toml"), seed=1)
    while len(fight.journal) < 30:
        if fight.pending:
            fight.act(fight.pending[0].seat, fight.pending[0].actions[0])
        else:
            fight.roll()
    assert max(map(cell_len, graph(review(fight), width).plain.splitlines())) <= width
