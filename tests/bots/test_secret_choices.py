"""Where a fight with secrets is not solved, the estimate says how little it knows."""

from analysis.secret_games import Pennies
from engine.toys import toy

import tiltyard


def test_matching_pennies_lies_between_guessing_and_seeing():
    odds = tiltyard.odds(toy(Pennies), max_states=0)
    low, high = odds.intervals["team 0"]
    assert abs(odds.win["team 0"] - 0.5) < 0.2
    assert low < 0.5 < 0.9 < high
    assert odds.figure("team 0") == f"{low:.0%} to {high:.0%}"
