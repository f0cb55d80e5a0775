"""Estimates of fights that are won by an aim or by footwork, and not by trading blows."""

from dataclasses import replace

import numpy as np
import pytest

import tiltyard
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.sampling.margins import footwork_doubt
from tiltyard.analysis.sampling.matches import Match
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.players import Players
from tiltyard.bots.learning.practice import Practice, steppers
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.solver.policy import BEST

CULT = '''
from tiltyard.rules import Combatant, Field, Figure, Resource, Rules, action


class Person(Combatant):
    hp: int = Resource(6, "Health.", most=30, vital=True)
    prays: bool = Field(default=False, description="Whether it may chant.")
    verses: int = Figure(0, most=8)


class Cult(Rules[Person]):
    """The cult wins if its priest chants eight times running."""

    title = summary = "Cult"
    example = """
    combatants = [
        { name = "Priest", side = "cult", hp = 12, prays = true },
        { name = "Thug", side = "cult", hp = 4, count = 3 },
        { name = "Paladin", side = "order", count = 6 },
    ]
    """

    @action
    def attack(self, me, foe):
        me.verses = 0
        if self.roll_against(me, "1d6", 4, "to hit"):
            foe.hp -= 1

    @action(when=lambda me: me.prays)
    def chant(self, me):
        me.verses += 1
        if me.verses == 8:
            for foe in self.foes(me):
                foe.hp = 0
'''
KITE = '''
from tiltyard.rules import Combatant, Field, Figure, Resource, Rules, action


class Walker(Combatant):
    hp: int = Resource(3, "Health.", vital=True)
    square: int = Figure(0, most=11, on_sheet="Where it stands.")
    speed: int = Field(default=1, ge=0, le=6, description="Squares in a move.")
    arrows: int = Resource(0, "Arrows.")


class Kite(Rules[Walker]):
    """An archer keeps away from an ogre, on a line."""

    title = summary = "Kite"
    example = """
    combatants = [
        { name = "Archer", side = "a", hp = 1, square = 5, speed = 3, arrows = 4 },
        { name = "Ogre", side = "b" },
    ]
    """

    def within(self, me, least, most):
        return [foe for foe in self.foes(me) if least <= abs(foe.square - me.square) <= most]

    @action(when=lambda me: me.arrows, foe=lambda self, me: self.within(me, 2, 6))
    def shoot(self, me, foe):
        me.arrows -= 1
        self.strike(me, foe)

    @action(foe=lambda self, me: self.within(me, 0, 1))
    def strike(self, me, foe):
        if self.roll_against(me, "1d6", 3, "to hit"):
            foe.hp -= 1

    @action
    def left(self, me):
        me.square -= me.speed

    @action
    def right(self, me):
        me.square += me.speed

    @action
    def wait(self, me):
        pass
'''


NIM = '''
from tiltyard.rules import Combatant, Figure, Rules


class Nim(Rules[Combatant]):
    """Whoever takes the last of 55 counters wins, so the first player takes three."""

    title = summary = "Nim"
    example = 'combatants = [{ name = "Ann", side = "a" }, { name = "Ben", side = "b" }]'
    left: int = Figure(55)

    def turn(self, me):
        self.left -= self.choose(me, (1, 2, 3))
        if not self.left:
            self.win(me.side, "The last.")
'''
RACE = '''
from tiltyard.rules import Combatant, Resource, Rules, action


class Boxer(Combatant):
    hp: int = Resource(6, "Health.", vital=True)


class Race(Rules[Boxer]):
    """Ann is sure to win if she only ever jabs."""

    title = summary = "Race"
    example = 'combatants = [{ name = "Ann", side = "a", hp = 7 }, { name = "Ben", side = "b" }]'

    @action
    def jab(self, me, foe):
        foe.hp -= 2

    @action
    def swing(self, me, foe):
        foe.hp -= self.roll(me, "1d4-1", "for damage")

    @action
    def rest(self, me):
        me.hp += self.roll_against(me, "1d6", 6, "to rest")
'''


@pytest.fixture
def example(tmp_path, forget_system_files):
    def load(name, rules):
        (file := tmp_path / f"{name}.py").write_text(rules, encoding="utf-8")
        tiltyard.load_system(file)
        return tiltyard.load(name)

    return load


def test_the_bot_finds_a_win_that_takes_eight_rounds_of_chanting(example, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.45")
    odds = tiltyard.odds(example("cult", CULT), policies={"order": "random"}, max_states=0)
    assert odds.actions[0].action == "chant"
    assert odds.win["cult"] > 0.55


def test_the_margin_takes_in_a_habit_that_beats_the_bot(example, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.1")
    monkeypatch.setattr(Practice, "learn", lambda *_: 0)
    odds = tiltyard.odds(example("cult", CULT), policies={"order": "random"}, max_states=0)
    assert odds.win["cult"] < 0.1
    assert odds.intervals["cult"][1] > 0.8
    assert odds.is_only_a_range


def test_the_margin_of_a_side_that_thinks_alone_reaches_in_its_favour(full_effort):
    encounter = tiltyard.load("bell-tower")
    truth, odds = (tiltyard.odds(encounter, max_states=most) for most in (None, 0))
    chance, (low, high) = odds.win["harbingers"], odds.intervals["harbingers"]
    assert high - chance > 2 * (chance - low)
    assert odds.intervals["foes"] == pytest.approx((1 - high, 1 - low))
    assert chance == pytest.approx(truth.win["harbingers"], abs=0.012)


def test_sides_with_equal_chances_are_each_given_their_own_range():
    intervals = {"a": (0.1, 0.5), "b": (0.2, 0.6)}
    odds = replace(tiltyard.odds(tiltyard.load("bravo")), win={"a": 0.3, "b": 0.3}, no_winner=0.4)
    odds = replace(odds, method="estimate", intervals=intervals, reply_gain=0.2)
    assert list(map(odds.figure, ["a", "b", None])) == ["10% to 50%", "20% to 60%", "0% to 70%"]
    assert Metric("wins", "a").found(odds, named=False) == "10% to 50%"
    assert replace(odds, reply_gain=0, error=0.2).figure("a") == "30.0%"
    assert replace(odds, reply_gain=0, error=0.3).figure("a") == "10% to 50%"


def test_a_fight_that_often_ends_in_a_stand_off_has_its_truth_in_the_margin(example, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.45")
    kite = example("kite", KITE)
    exact, sampled = (tiltyard.odds(kite, max_states=most) for most in (None, 0))
    assert exact.no_winner > 0.1
    assert sampled.cut_off == 0
    assert sampled.win["a"] == pytest.approx(exact.win["a"], abs=0.2)
    assert abs(sampled.win["a"] - exact.win["a"]) <= sampled.error


def test_the_bot_is_shown_how_far_off_the_nearest_foe_is(example):
    kite = example("kite", KITE)

    def shown(archer, ogre):
        game = kite.changed({"Archer.square": archer, "Ogre.square": ogre}).game
        stepper = steppers(game, [BEST, BEST], in_python=True)[0]()
        return stepper.inputs(stepper.enter([begin(game, ignore)])).own[:, 0, 0]

    # The archer's own figures are the same in each.
    assert np.array_equal(shown(5, 2), shown(5, 8))
    assert not np.array_equal(shown(5, 2), shown(5, 1))


def test_bots_that_stall_leave_it_open_whether_best_play_would(example, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.45")
    # Whoever steps within reach is struck first.
    equals = {"Archer.arrows": 0, "Archer.speed": 1, "Archer.hp": 3}
    stand_off = example("kite", KITE).changed(equals)
    exact, sampled = (tiltyard.odds(stand_off, max_states=most) for most in (None, 0))
    assert sampled.no_winner > 0.5
    assert all(high >= 0.5 for _, high in sampled.intervals.values())
    assert "the “a” side scores" in sampled.note
    low, high = sampled.no_winner_interval
    assert low <= exact.no_winner <= high


def test_footwork_widens_the_margin_and_a_trade_of_blows_has_none(example):
    def doubt(encounter):
        practice = Practice(encounter.game, [BEST, BEST])
        fights = practice.play(Players(practice.first_network()), 32, 0, 0)
        return footwork_doubt(encounter.game, fights, 0)

    assert doubt(example("kite", KITE).changed({"Archer.square": 11})) > 0.03
    assert doubt(tiltyard.load("halberd-line")) == 0


def test_a_reply_that_training_has_undone_does_not_give_the_estimate(monkeypatch):
    def spoil(match, side, work):
        backwards = Network([*match.players.network.layers[:-1], -match.players.network.layers[-1]])
        match.players = match.players._replace(reply=(side, backwards))

    encounter = tiltyard.load("toll-gate")
    ours, theirs = encounter.game.sides
    policies = {theirs: "random"}
    usual = tiltyard.odds(encounter, policies=policies, max_states=0)
    monkeypatch.setattr(Match, "train_reply", spoil)
    spoiled = tiltyard.odds(encounter, policies=policies, max_states=0)
    assert spoiled.win[ours] == pytest.approx(usual.win[ours], abs=0.04)


def test_the_margin_is_wide_in_a_game_that_the_network_cannot_learn(example):
    odds = tiltyard.odds(example("nim", NIM), max_states=0)
    # The truth is 1. How near a losing bot's margin comes depends on the network's own guess.
    assert odds.intervals["a"][1] > 0.5


def test_a_sure_win_does_not_make_the_bot_sure_of_what_follows_a_slip(example, monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "1")
    race = example("race", RACE)
    exact, sampled = (
        {one.action: one.score for one in tiltyard.odds(race, max_states=most).actions}
        for most in (None, 0)
    )
    assert sampled == pytest.approx(exact, abs=0.06)
