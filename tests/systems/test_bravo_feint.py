"""The variant in examples/bravo_feint.py."""

import random
from pathlib import Path

import pytest
from systems.terminal import board

import tiltyard
from tiltyard.conformance.compiling import why_not_compiled
from tiltyard.files import registry

FILE = Path(__file__).parents[2] / "examples" / "bravo_feint.py"


@pytest.fixture(autouse=True)
def _loaded(forget_system_files):
    tiltyard.load_system(FILE)


def played(script, settings=None):
    fight = tiltyard.Fight(tiltyard.load("bravo_feint", settings))
    tiltyard.play_script(fight, script.replace(";", "\n"))
    return fight


def test_three_against_two():
    encounter = tiltyard.load("bravo_feint", {"Iris.fight_dice": 3})
    assert tiltyard.odds(encounter).win["red"] == pytest.approx(0.8134583204, abs=1e-10)
    assert not list(why_not_compiled(encounter, random.Random(0)))
    assert len(FILE.read_text("utf-8").splitlines()) <= 25


def test_a_feint_needs_poise_and_a_turn():
    fight = played("roll 1 1 5 1; Iris: feint")
    assert [one["poise"] for one in fight.combatants().values()] == [0, 3]
    tiltyard.play_script(fight, "Otto: retreat\nroll 6 1")
    assert fight.actions() == {"Otto": ["press 1", "press 2", "decline"]}
    fight.act("Otto", "decline")
    assert fight.actions() == {"Iris": ["retreat", "strike"]}


def test_it_keeps_its_parents_board_cards_examples_and_bots():
    fight = played("roll 1 1 3 1", {"Iris.stunts": ["Change Hands"]})
    game, state = fight.encounter.game, fight.now.position.state
    assert any("▮ Change Hands" in row for row in board(fight))
    assert len(registry.examples("bravo_feint")) == len(registry.examples("bravo")) + 1
    assert game.style("aggressive", None)(state, fight.question) == "strike"


def test_in_a_brawl_a_feint_names_its_target():
    fight = played('roll 1 1 3 1; gm add { name = "Eve", side = "blue", warmed_up = true }')
    assert {"feint Otto", "feint Eve"} <= set(fight.question.actions)
