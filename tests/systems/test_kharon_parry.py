"""The example of a variant: a shield, a parry and a stagger."""

from pathlib import Path

import pytest
from systems.kharon_maps import each, log
from systems.terminal import board

import tiltyard
from tiltyard.conformance.suite import examine

FILE = Path(__file__).parents[2] / "examples" / "kharon_parry.py"


@pytest.fixture(autouse=True)
def _loaded(forget_system_files):
    tiltyard.load_system(FILE)


def played(script="", **maren):
    """Oswin's spear does 4 damage, and he stands two squares in front of Maren's shield."""
    settings = {"Oswin.at": "d4"} | {f"Maren.{key}": value for key, value in maren.items()}
    fight = tiltyard.Fight(tiltyard.load("kharon_parry", settings))
    tiltyard.play_script(fight, script.replace(";", "\n"))
    return fight


@pytest.mark.parametrize(
    ("maren", "hp"),
    [({}, 13), ({"shield": 4}, 15), ({"facing": "north"}, 11), ({"grip": "2h"}, 11)],
)
def test_a_shield_guards_the_front_of_somebody_with_a_hand_free(maren, hp):
    assert each(played("Maren: wait; Oswin: light", **maren), "hp") == [hp, 15]


def test_a_parry_costs_the_attacker_one_round():
    fight = played("Maren: parry; Oswin: light")
    assert (each(fight, "hp"), each(fight, "sp")[0]) == ([15, 15], 18)
    assert "Maren parries Oswin's light attack" in log(fight)
    assert any("Oswin" in line and "Staggered" in line for line in board(fight, [0]))
    assert "Staggered" in "".join(fight.encounter.game.draw_html(fight.view([0])))
    tiltyard.play_script(fight, "Maren: light")
    assert each(fight, "hp") == [15, 9]
    assert "light" in fight.actions()["Oswin"]


def test_a_parry_needs_a_shield_and_turns_no_weapon_art():
    assert "parry" not in played().actions()["Oswin"]
    assert each(played("Maren: parry; Oswin: art", shield=1), "hp") == [12, 15]


@pytest.mark.parametrize("policy", ["fast", "aggressive", "cautious"])
def test_kharons_bots_play_it(policy):
    fight = played("Maren: parry; Oswin: light")
    game, state = fight.encounter.game, played().now.position.state
    assert "parry" in game.candidates(state, game.prompt(state).choices[0])
    advisor = tiltyard.Advisor(fight.encounter)
    while not fight.over and fight.now.rounds < 60:
        seat = fight.pending[0].seat
        fight.act(seat, advisor.choose(fight.view([seat]), seat, policy, fight.bot_random(seat)))
    assert fight.over


def test_it_is_short_and_sound(short_tours, monkeypatch):
    monkeypatch.setattr("tiltyard.conformance.suite._SEEDS", [0])
    assert len(FILE.read_text("utf-8").splitlines()) <= 60
    notes = [text for passed, text in examine(tiltyard.load("kharon_parry")) if not passed]
    assert [note for note in notes if "compared with a solution" not in note] == []
