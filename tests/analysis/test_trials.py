import pytest
from archery import butts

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
    monkeypatch.setattr(trials, "doubt", lambda *_: 1)
    least, most = trials.score(before, side).interval
    assert trials.change(before, after, side)[0].interval == (-most, 1 - least)
