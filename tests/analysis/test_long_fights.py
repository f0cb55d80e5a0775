"""A very long fight gets its true odds, or is said to be unknown."""

import random

import pytest
from graph_games import chain
from rich.console import Console

import tiltyard
from tiltyard.analysis.study.findings import findings
from tiltyard.analysis.study.survey import survey
from tiltyard.cli.odds_report import odds_report
from tiltyard.conformance.agreement import obstacle_to_agreement


@pytest.fixture
def _short_fights(monkeypatch):
    monkeypatch.setattr("graph_games.GraphGame.round_limit", lambda _: 30)


def words(encounter, odds):
    console = Console(width=200, record=True, quiet=True)
    return " ".join(part.text for part in console.render(odds_report(encounter, odds)))


@pytest.mark.parametrize("length", [20, 32, 60, 100, 300])
def test_a_slow_chain_has_its_true_odds_and_length(length):
    odds = tiltyard.odds(chain(length))
    assert (odds.method, odds.no_winner) == ("exact", 0)
    assert abs(odds.win["red"] - 0.7) <= odds.error < 1e-10
    assert odds.rounds == pytest.approx(3 * 2 ** (length - 1) - 2, rel=1e-9)


def test_a_slow_chain_may_lead_to_a_choice_or_a_stall():
    ends = {
        "red 59": ("roll", {"start": 1, "pick": 1}),
        "pick": ("red", ["blue wins", "red wins"]),
        "blue 59": ("roll", {"start": 1, "stuck": 1}),
        "stuck": ("roll", {"stuck": 1}),
    }
    odds = tiltyard.odds(chain(60, **ends))
    assert (odds.win["red"], odds.no_winner) == pytest.approx((0.7, 0.3), abs=1e-12)


def test_a_slow_chain_can_be_simulated():
    odds = tiltyard.simulate(chain(100), 1000, jobs=1)
    assert abs(odds.win["red"] - 0.7) < odds.error < 0.05
    assert odds.rounds == pytest.approx(3 * 2**99)


@pytest.mark.usefixtures("_short_fights")
def test_fights_that_were_all_cut_off_say_nothing():
    encounter = chain(100)
    odds = tiltyard.simulate(encounter, 50, max_states=0, jobs=1)
    assert (odds.cut_off, odds.no_winner, odds.error) == (1, 0, 1)
    assert odds.intervals == {"red": (0, 1), "blue": (0, 1)}
    text = words(encounter, odds)
    assert "unknown" in text
    assert "cut off at the limit of 30 rounds" in text
    assert "No fight ends" not in text


@pytest.mark.usefixtures("_short_fights")
def test_the_margin_covers_the_truth_when_some_fights_were_cut_off():
    odds = tiltyard.simulate(chain(5), 400, max_states=0, jobs=1)
    assert 0.3 < odds.cut_off < 0.7
    assert sum(odds.win.values()) + odds.cut_off == pytest.approx(1)
    assert odds.intervals["red"][0] < 0.7 < odds.intervals["red"][1]
    assert abs(odds.win["red"] - 0.7) < odds.error


@pytest.mark.usefixtures("_short_fights")
def test_a_report_draws_no_conclusion_from_fights_that_were_cut_off():
    encounter = chain(100)
    surveyed = survey(encounter, "random", 0.01, 0, 1, 0, lambda *_: None)
    assert [finding.kind for finding in findings(encounter.game, surveyed)[0]] == ["cut-off"]
    assert surveyed.scores["red"].bounds == (0, 1)


def test_a_report_is_exact_while_its_figures_keep_their_digits():
    odds = survey(chain(22), None, 0.01, 0, 1, None, lambda *_: None).odds
    assert (odds.method, odds.win["red"]) == ("exact", pytest.approx(0.7))


def test_a_check_plays_only_so_long_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr("tiltyard.conformance.agreement._MOST_ANSWERS", 6000)
    rng = random.Random(0)
    draws = []
    rng.randint = lambda *ends: draws.append(1) or random.Random.randint(rng, *ends)
    assert "too long" in obstacle_to_agreement(chain(100), rng)
    assert len(draws) == 10_000


@pytest.mark.usefixtures("_short_fights")
def test_a_report_on_a_slow_chain_has_the_exact_odds():
    report = tiltyard.report(chain(100), effort=0.01, jobs=1)
    assert report.survey.odds == tiltyard.odds(chain(100))
    assert "70.0%" in report.html
    assert "Only the odds are exact" in report.html


def test_a_fight_that_runs_out_of_steps_is_not_said_to_reach_the_round_limit(monkeypatch):
    monkeypatch.setattr("tiltyard.bots.playout._MOST_STEPS_IN_A_ROUND", 1)
    monkeypatch.setattr("tiltyard.bots.learning.python_stepper.NEW_ROUND", None)
    monkeypatch.setattr("tiltyard.bots.learning.lookahead._MOST_ROLLS_IN_A_ROW", 1)
    odds = tiltyard.simulate(chain(100), 2, jobs=1, max_states=0)
    assert odds.cut_off_note.startswith("All the fights were cut off. ")
