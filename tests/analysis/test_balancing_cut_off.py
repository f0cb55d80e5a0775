"""Fights that were cut off say nothing of who wins, in a sweep, a tuning or a comparison."""

from typing import NamedTuple

import pytest
from rich.console import Console

import tiltyard
from tiltyard import InputError, engine
from tiltyard.cli.odds_report import findings_report
from tiltyard.engine import NEW_ROUND, Choice, Dice, Over, Roll

SAMPLED = {"max_states": 0, "jobs": 1, "fights": 100, "resume": False}
D10 = Dice(1, 10)


class Rules(engine.HouseRules):
    slow_on: int = 0
    rounds: int = 50


class March(engine.Setup):
    rules: Rules = Rules()


class State(NamedTuple):
    left: int | None = None


class LongMarch(engine.Game[March, State]):
    """Ann always wins, but on a low roll only after the round limit."""

    title = "The long march"
    setup_model = March

    def start(self, tell):
        tell(NEW_ROUND)
        return State()

    def prompt(self, state):
        if state.left is None:
            return Roll(0, D10, "to set out")
        return Choice(0, ("march",)) if state.left else Over("a", "Ann arrives.")

    def step(self, state, answer, tell):
        tell(NEW_ROUND)
        if state.left is None:
            return State(self.setup.rules.rounds if answer <= self.setup.rules.slow_on else 0)
        return State(state.left - 1)

    def round_limit(self):
        return 5


MARCH = tiltyard.Encounter.of_system(
    LongMarch,
    {"system": "march", "combatants": [{"name": "Ann", "side": "a"}, {"name": "Bo", "side": "b"}]},
)


def test_a_sweep_calls_such_a_cell_unknown_and_does_not_call_it_flat():
    swept = tiltyard.sweep(MARCH, {"rules.slow_on": [10, 11]}, **SAMPLED)
    assert {one.text(cell.odds) for one in swept.metrics("a") for cell in swept.cells} == {
        "unknown"
    }
    [remark] = swept.remarks()
    assert remark.startswith("Fights were cut off in 2 cells.")


def test_a_tuning_does_not_meet_its_target_by_cutting_fights_off():
    with pytest.raises(InputError, match="All the fights were cut off"):
        tiltyard.tune(MARCH, {"rules.slow_on": [10, 11]}, win={"a": 0}, **SAMPLED)
    seen = tiltyard.sweep(MARCH, {"rules.slow_on": [3]}, **SAMPLED).cells[0].odds.win["a"]
    assert not tiltyard.tune(MARCH, {"rules.slow_on": [3]}, win={"a": seen}, **SAMPLED).met


def test_a_comparison_does_not_count_them_as_losses():
    assert not tiltyard.compare(MARCH, {"rules.slow_on": 3}, **SAMPLED).overall["chance"].is_clear
    with pytest.raises(InputError, match="cut off, so its odds are unknown"):
        tiltyard.compare(MARCH, {"rules.slow_on": 10}, **SAMPLED)


def test_a_report_does_not_show_them_as_losses():
    html = tiltyard.report(MARCH.changed({"rules.slow_on": 10}), max_states=0, jobs=1).html
    assert html.count('<span class="figure">unknown</span>') == 2


def test_their_minutes_are_not_given_as_those_of_the_few_fights_that_ended(capsys):
    result = tiltyard.report(MARCH.changed({"rules.slow_on": 9}), max_states=0, jobs=1)
    Console(width=200).print(findings_report(result))
    shown = capsys.readouterr().out
    assert "A fight that was not cut off lasted" in shown
    assert "at the table" not in shown


def test_a_fix_takes_the_name_of_an_action_in_a_fight_without_choices():
    found = tiltyard.fix(MARCH.changed({"rules.slow_on": 5}), "never-best", action="march", jobs=1)
    assert found.sentences[0].startswith("This fight has no never-best finding for “march”")
