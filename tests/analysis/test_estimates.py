"""An estimate's margin holds best play, and advice and review agree with it."""

import threading
from random import Random

import pytest

import tiltyard
from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.bots.learning.practice import Practice
from tiltyard.engine import InputError


def bulwark(foes):
    harbinger = {"name": "Ash", "side": "harbingers", "loadout": "bulwark", "hit_boxes": 2}
    pack = {"name": "Foe", "side": "foes", "hit_boxes": 2, "count": foes}
    return tiltyard.Encounter.from_dict({"system": "bleak", "combatants": [harbinger, pack]})


@pytest.mark.usefixtures("full_effort")
@pytest.mark.parametrize(
    ("example", "rival"),
    [("toll-gate", "best"), ("tall-grass", "random"), ("lone-warden", "best")],
)
def test_the_margin_holds_the_truth_and_the_best_action_has_those_odds(example, rival):
    encounter = tiltyard.load(example)
    first, second = encounter.game.sides
    policies = {second: rival}
    exact = tiltyard.odds(encounter, policies=policies)
    sampled = tiltyard.odds(encounter, policies=policies, max_states=0, effort=0.25)
    assert (exact.method, sampled.method) == ("exact", "estimate")
    assert abs(sampled.win[first] - exact.win[first]) < sampled.error < 0.05
    if rival == "best" and exact.actions:
        assert sampled.actions[0].score == pytest.approx(sampled.win[first])


def test_a_bot_that_has_learned_too_little_is_found_out_by_the_margin():
    odds = tiltyard.odds(tiltyard.load("old-master"), max_states=0)
    assert abs(next(iter(odds.win.values())) - 0.8139) < odds.error
    assert odds.error > 0.1


def test_a_sure_win_among_too_many_foes_is_proved_and_played(monkeypatch):
    monkeypatch.setattr(Practice, "learn", None)
    encounter, most = bulwark(7), 50_000
    odds = tiltyard.odds(encounter, max_states=most)
    assert (odds.method, odds.win["harbingers"]) == ("estimate", 1)
    assert odds.error < 1e-6
    advisor, fight = tiltyard.Advisor(encounter, most), tiltyard.Fight(encounter, seed=1)
    fight.act(0, "lock-on Foe 4")
    while not fight.over:
        if fight.pending:
            fight.act(0, advisor.choose(fight.view([0]), 0, "best", Random(0)))
        else:
            fight.roll()
    assert fight.winner == "harbingers"


def test_bots_that_play_people_do_not_wait_for_learning(monkeypatch):
    may_finish = threading.Event()
    monkeypatch.setattr(Practice, "learn", lambda *_: may_finish.wait(60))
    fight = tiltyard.Fight(tiltyard.load("halberd-line"), seed=1)
    advisor, view = tiltyard.Advisor(fight.encounter, 0, timed=True), fight.view([0])
    moves = [advisor.choose(view, 0, name, Random(0)) for name in ("best", "aggressive")]
    may_finish.set()
    assert moves[0] == moves[1]


def test_advice_and_review_give_the_same_scores():
    fight = tiltyard.Fight(tiltyard.load("halberd-line"), seed=1)
    best, *_, worst = tiltyard.Advisor(fight.encounter, 0).advise(fight.view([0]), 0).actions
    fight.act(0, worst.action)
    review = tiltyard.review(fight, max_states=0)
    assert (review.start, review.steps[0].after) == pytest.approx((best.score, worst.score))


def test_an_effort_out_of_range_is_refused(monkeypatch):
    encounter = tiltyard.load("halberd-line")
    with pytest.raises(InputError, match=r"effort must be from 0\.01"):
        tiltyard.odds(encounter, effort=0)
    monkeypatch.setenv("TILTYARD_EFFORT", "lots")
    with pytest.raises(InputError, match=r"TILTYARD_EFFORT must be a number.*'lots'"):
        tiltyard.odds(encounter, max_states=0)


def test_scenes_that_tie_everywhere_are_charged_for_their_passes(monkeypatch):
    monkeypatch.setattr("tiltyard.solver.layers._FEW_NODES", 0)
    query = Query.opening(bulwark(3).game, None, 30_000)
    assert isinstance(answer(query), Unsolved)
    monkeypatch.setattr("tiltyard.solver.values._USUAL_PASSES", 1000)
    assert not isinstance(answer(query), Unsolved)
