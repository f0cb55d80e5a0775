"""Rules that a script defines for itself, as a notebook would."""

import subprocess
import sys

import pytest

SCRIPT = """
import tiltyard
from tiltyard.rules import CardHolder, CardRules

class HighCard(CardRules[CardHolder]):
    title = "High card"

    def begin(self):
        self.deck = tuple(range(13))
        for one in self.combatants * 2:
            self.deal(one)

    def round(self):
        self.choose(self.combatants[0], ("show", "wait"))
        winner = max(self.combatants, key=lambda one: max(one.hand))
        self.win(winner.side, "Higher.")

people = [{"name": "Ann", "side": "red"}, {"name": "Ben", "side": "blue"}]
encounter = tiltyard.Encounter.of_system(HighCard, {"system": "test", "combatants": people})
tiltyard.play_script(fight := tiltyard.Fight(encounter), "roll 1\\nroll 1\\nroll 1")
policies = {"red": "random", "blue": "random"}
print(tiltyard.simulate(fight, 10000, policies=policies, jobs=2, max_states=0, seed=1).win["red"])
"""


def test_workers_play_rules_that_a_script_defines(tmp_path):
    (script := tmp_path / "game.py").write_text(SCRIPT)
    said = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert float(said.stdout) == pytest.approx(0.5, abs=0.04)
