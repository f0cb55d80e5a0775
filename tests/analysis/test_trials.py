from dataclasses import replace

import pytest
from archery import butts

import tiltyard
from tiltyard.analysis.study.sampled import Trial
from tiltyard.analysis.study.trials import Order, Trials
from tiltyard.bots.learning.learned import learned
from tiltyard.jobs import Inline


def test_a_change_allows_for_the_bot_and_stays_within_what_is_possible(monkeypatch):
    encounter, trials = butts(), Trials(Inline(), 0, 1, 0, lambda share, doing: None)
    before, side = Trial.of(encounter, "best"), encounter.game.sides[0]
    after = before.with_style(side, "random")
    for trial in (before, after):
        trials.sample(trial, Order(trials.unit, learned(encounter.game)))
    trials.finish("", 1)
    (low, high), doubt = trials.change(before, after, side)[0].interval, trials.doubt(after, side)
    assert doubt > 0

    monkeypatch.setattr(trials, "doubt", lambda *_: 0)
    assert trials.change(before, after, side)[0].interval == pytest.approx(
        (low + doubt, high - doubt)
    )
    loss = -trials.change(before, after, side)[0].value
    assert trials.unexploited(before, after, side) == pytest.approx(loss / 3, abs=0.002)
    assert loss > 0
    monkeypatch.setattr(trials, "doubt", lambda trial, side: trial == after)
    least, most = trials.score(before, side).interval
    assert trials.change(before, after, side)[0].interval == (-most, 1 - least)


def test_a_bot_that_has_been_seen_to_be_out_is_doubted_by_as_much():
    encounter, trials = butts(), Trials(Inline(), 0, 1, 0, lambda share, doing: None)
    plain, (side, other) = Trial.of(encounter, "best"), encounter.game.sides
    trials.sample(plain, Order(trials.unit, learned(encounter.game)))
    trials.finish("", 1)
    score, usual = trials.score(plain, side), trials.doubt(plain, side)

    def doubt(wins, gain):
        figures = {"win": {side: wins, other: 1 - wins}, "no_winner": 0, "reply_gain": gain}
        trials.note_weakness(plain, replace(tiltyard.odds(encounter), fights=100, **figures))
        return trials.doubt(plain, side) - usual

    assert doubt(score.value, 0) == 0
    assert doubt(score.value, 0.05) == pytest.approx(0.05)
    assert doubt(score.bounds[0] - 0.2, 0.05) == pytest.approx(0.2)
