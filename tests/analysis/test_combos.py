"""Estimates of a fight whose best plan pays only if it is kept up for several turns."""

import pytest

import tiltyard

RITUAL = '''
from tiltyard.rules import Combatant, Field, Figure, HouseRules, Resource, Rules, action, style


class Duellist(Combatant):
    hp: int = Resource(12, "Health.", most=99, vital=True)
    power: int = Field(default=0, ge=0, le=99, description="The harm done by a finished ritual.")
    verses: int = Figure(0, most=30)


class Length(HouseRules):
    verses: int = Field(default=4, ge=1, le=30, description="How many the ritual takes.")


class Ritual(Rules[Duellist]):
    """Anything but chanting breaks the ritual."""

    title = summary = "Ritual"
    rules: Length
    example = """
    combatants = [
        { name = "Mage", side = "a", hp = 10, power = 16 },
        { name = "Ogre", side = "b", hp = 16 },
    ]
    """

    @action
    def strike(self, me, foe):
        me.verses = 0
        if self.roll_against(me, "1d6", 3, "to hit"):
            foe.hp -= 2

    @action(when=lambda me: me.power > 0)
    def jab(self, me, foe):
        me.verses = 0
        foe.hp -= 1

    @action(when=lambda me: me.power > 0)
    def chant(self, me, foe):
        me.verses += 1
        if me.verses > self.rules.verses:
            me.verses = 0
            if self.roll_against(me, "1d6", 2, "to finish"):
                foe.hp -= me.power
'''
STYLES = """
    @style
    def devout(self, me):
        return ["chant"]

    @style
    def rash(self, me):
        return ["strike"]
"""


@pytest.fixture
def ritual(tmp_path, forget_system_files):
    def encounter(styles="", **settings):
        (file := tmp_path / "ritual.py").write_text(RITUAL + styles, encoding="utf-8")
        tiltyard.load_system(file)
        return tiltyard.load("ritual", settings)

    return encounter


def test_the_bot_finds_the_combo_by_itself(ritual, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.4")
    fight = ritual(**{"rules.verses": 7, "Mage.hp": 16, "Mage.power": 24, "Ogre.hp": 24})
    exact, sampled = (tiltyard.odds(fight, max_states=most) for most in (None, 0))
    assert exact.actions[0].action == sampled.actions[0].action == "chant Ogre"
    assert sampled.win["a"] == pytest.approx(exact.win["a"], abs=0.02)


def test_the_margin_takes_in_a_style_that_beats_the_bot(ritual, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.1")
    long = ritual(STYLES, **{"rules.verses": 25, "Mage.hp": 44, "Mage.power": 90, "Ogre.hp": 44})
    sampled, devout = (
        tiltyard.odds(long, max_states=0),
        tiltyard.odds(long, policies={"a": "devout"}),
    )
    assert sampled.win["a"] + 0.15 < devout.win["a"] < sampled.intervals["a"][1]


def test_a_broken_style_does_not_stop_the_odds_of_best_play(ritual, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.1")
    broken = ritual(STYLES.replace('["chant"]', "[1 // 0]"))
    assert tiltyard.odds(broken, max_states=0).method == "estimate"


def test_the_actions_that_a_style_never_takes_are_played_out(ritual):
    fight, policies = ritual(STYLES), {"a": "devout", "b": "rash"}
    exact, sampled = (tiltyard.odds(fight, policies=policies, max_states=n) for n in (None, 0))
    scores = {one.action: one.score for one in exact.actions}
    assert {one.action: one.score for one in sampled.actions} == pytest.approx(scores, abs=0.02)
