import csv
import json
from pathlib import Path

import pytest

DICE = ("--vary", "Íñigo.fight_dice=1..2", "--jobs", 1)


def test_sweep_gives_each_cell_the_keys_of_odds(run):
    cells = run("sweep", "duel.toml", *DICE, "--vary", "龍.warmed_up=true,false", "--json").json
    odds = run("odds", "duel.toml", "--json").json
    assert cells["cells"][2] == {"set": {"Íñigo.fight_dice": 2, "龍.warmed_up": True}, **odds}


def test_sweep_draws_a_table_and_writes_files(run):
    files = ("-o", "a.csv", "-o", "a.json", "-o", "a.png")
    result = run("sweep", "duel.toml", *DICE, "--vary", "龍.fight_dice=0..1", "--side=blue", *files)
    for words in ("[bold]test[/bold]", "the “blue” side wins", "50.0%", "2 cells are exact"):
        assert words in result.out
    assert "龍's fight dice at 0, and in 1 other cell, it failed" in result.out
    with Path("a.csv").open(encoding="utf-8-sig") as file:
        assert [row["method"] for row in csv.DictReader(file)] == ["", "exact"] * 2
    assert len(json.loads(Path("a.json").read_bytes())["cells"]) == 4
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_an_estimate_is_labelled(run):
    out = run("sweep", "duel.toml", *DICE, "--max-states", 0, "--fights", 4).out
    assert "95% interval" in out
    assert "estimated from 4 fights with best play" in out


def test_tune_writes_an_encounter_with_the_odds_that_it_promised(run):
    targets = ("--target", "red=55%", "--target", "rounds=25")
    tuned = run("tune", "duel.toml", *DICE, *targets, "-o", "even.toml", "--json").json
    assert (tuned["best"]["set"], len(tuned["cells"])) == ({"Íñigo.fight_dice": 1}, 2)
    assert run("odds", "even.toml", "--json").json["win"] == tuned["best"]["win"]
    assert "55% for the “red” side and 25 rounds" in run("tune", "duel.toml", *DICE, *targets).out


def test_compare_takes_rules_from_a_file_or_from_flags(run):
    Path("new.toml").write_text("[rules]\nstrike_takes = 2\n")
    result = run("compare", "duel.toml", *DICE, "--after", "new.toml", "-o", "c.csv")
    assert "Fights get fairer" in result.out
    flags = run("compare", "duel.toml", *DICE, "--after", "rules.strike_takes=2", "--json").json
    with Path("c.csv").open(encoding="utf-8-sig") as file:
        last = [*csv.DictReader(file)][-1]
    assert float(last["after"]) == flags["matchups"][-1]["changes"][last["measure"]]["after"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sweep"], "nothing to vary"),
        (["sweep", "--vary", "fight_dice"], "write KEY=1..5"),
        (["sweep", *DICE, *DICE], "varied twice"),
        (["sweep", *DICE, "-o", "a.xlsx"], "must end in .csv"),
        (["sweep", *DICE, "-o", "nowhere/a.csv"], "no folder"),
        (["sweep", *DICE, "--side", "rde"], "Did you mean 'red'"),
        (["sweep", *DICE, "--scheduler", ""], "not a scheduler's address"),
        (["tune", *DICE, "--target", "red=often"], "write red=0.65"),
        (["tune", *DICE, "--target", "rounds=3", "-o", "duel.toml"], "exists already"),
        (["compare", "--after", "miss_costs"], "write rules.RULE=VALUE"),
        (["compare", "--after", "duel.toml"], "needs a [rules] table"),
    ],
)
def test_a_mistake_is_explained(run, arguments, words):
    command, *rest = arguments
    status, out, err = run(command, "duel.toml", *rest)
    assert (status, out) == (2, "")
    assert words in err


def test_a_setting_with_no_effect_gets_a_warning(run):
    checked = run("check", "yard.toml", "--set", "Maren.luck=30", "--set", "Maren.vitality=30")
    assert checked.err.count("Warning") == 1
    assert "--set Maren.luck has no effect on the fight: nothing that Maren carries" in checked.err
