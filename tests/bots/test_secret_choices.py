"""A bot's secret choice cannot be foreseen."""

from analysis.secret_games import Pennies
from engine.toys import toy

import tiltyard


def test_matching_pennies_is_even_and_its_margin_is_qualified(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.odds.ESTIMATE_EFFORT", 6000)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    odds = tiltyard.odds(toy(Pennies), max_states=0)
    assert abs(odds.win["team 0"] - 0.5) < 2 * odds.error < 0.2
    assert "do not bluff" in odds.note
