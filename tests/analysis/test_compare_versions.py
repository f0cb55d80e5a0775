"""`compare` with two versions of the rules."""

from pathlib import Path

import pytest

import tiltyard
from tiltyard import InputError
from tiltyard.files import registry

FEINTS = Path(__file__).parents[2] / "examples" / "bravo_feint.py"
TOSS = '''
from tiltyard.rules import Combatant, HouseRules, Resource, Rules, action

class Tosser(Combatant):
    hp: int = Resource(1, "Hit points.", most=3, vital=True)

class Options(HouseRules):
    needs: int = 4

class Toss(Rules[Tosser]):
    """Toss until somebody is hit."""

    title = "Toss"
    rules: Options
    example = 'combatants = [{ name = "A", side = "a" }, { name = "B", side = "b" }]'

    @action
    def toss(self, me: Tosser, foe: Tosser) -> None:
        if self.roll(me, "1d6", "to hit") >= self.rules.needs:
            foe.hp -= 1
'''
HURL = """
    @action
    def hurl(self, me: Tosser, foe: Tosser) -> None:
        if self.roll(me, "1d6", "to hit") >= 3:
            foe.hp -= 1
"""


@pytest.fixture
def toss(tmp_path, forget_system_files):
    """An encounter, and an edited copy of its system's file that has the same name."""
    (tmp_path / "new").mkdir()
    (tmp_path / "toss.py").write_text(TOSS, "utf-8")
    (copy := tmp_path / "new" / "toss.py").write_text(TOSS + HURL, "utf-8")
    tiltyard.load_system(tmp_path / "toss.py")
    return tiltyard.load("toss"), copy


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_edited_copy_is_weighed_against_the_system_whose_name_it_has(toss, jobs):
    encounter, copy = toss
    comparison = tiltyard.compare(encounter, after_system=copy, jobs=jobs)
    chance = comparison.overall["chance"]
    # Whoever goes first wins p / (1 - (1 - p)(1 - q)) of fights.
    assert (chance.before, chance.after) == pytest.approx((2 / 3, 3 / 4))
    first, second = comparison.matchups[0].new_actions
    assert (first.side, first.action, first.share.value, second.side) == ("a", "hurl", 1, "b")
    assert (first.worth.value, second.worth.value) == pytest.approx((3 / 4 - 3 / 5, 4 / 5 - 3 / 4))
    assert "worth +15.0 points" in first.text
    assert registry.system("toss") is type(encounter.game)
    assert not [name for name in registry.system_names() if name.startswith("toss-")]


def test_a_new_action_is_weighed_in_sampled_fights_too(toss):
    encounter, copy = toss
    (matchup,) = tiltyard.compare(encounter, after_system=copy, max_states=0, jobs=1).matchups
    first = matchup.new_actions[0]
    assert [one.action for one in matchup.new_actions] == ["hurl", "hurl"]
    assert first.worth.interval[0] < 0.15 < first.worth.interval[1]


def test_the_new_version_takes_house_rules_and_an_action_may_go_unused(toss):
    encounter, copy = toss
    comparison = tiltyard.compare(encounter, {"rules.needs": 2}, after_system=copy, jobs=1)
    assert comparison.heading.startswith("With toss.py and “Needs” at 2, against")
    assert comparison.on_new_actions()[0] == "“hurl” is new, but A (a) never takes it."


@pytest.mark.parametrize(
    ("version", "words"),
    [(FEINTS, "under the new rules"), ("bleak", "no effect"), ("gone.py", "gone.py")],
)
def test_a_version_that_cannot_be_compared_is_refused(version, words):
    with pytest.raises(InputError, match=words):
        tiltyard.compare(tiltyard.load("bleak"), after_system=version, jobs=1)


def test_a_crash_in_a_system_file_is_told_with_its_line(toss):
    encounter, copy = toss
    copy.write_text(TOSS.replace("foe.hp -= 1", "foe.hp -= 1 // (me.hp - 1)"), "utf-8")
    with pytest.raises(InputError, match=r"toss\.py, line 20: ZeroDivisionError"):
        tiltyard.compare(encounter, after_system=copy, jobs=1)
    tiltyard.load_system(copy)
    with pytest.raises(InputError, match=r"toss\.py, line 20: ZeroDivisionError"):
        tiltyard.compare(tiltyard.load("toss"), {"rules.needs": 2}, jobs=1)
