import pytest
from engine.toys import Race, toy

from tiltyard import Fight, InputError


@pytest.mark.parametrize("text", ["set {}.at = 1", "move {} to 1", "remove {}", "add {{}}"])
def test_a_system_without_the_hooks_refuses_by_name(text):
    fight = Fight(toy(Race))
    with pytest.raises(InputError, match=Race.title):
        fight.correct(text.format(fight.encounter.game.names[0]))
    assert not fight.journal
