"""Whoever leaves in the middle of a round, every survivor acts exactly once in the next."""

from itertools import combinations

import pytest

from tiltyard import Encounter, Fight

NAMES = ["Ann", "Ben", "Cat", "Dan"]
# Combatants who outlast the test, and the word that opens a turn.
SYSTEMS = {
    "bleak": (
        [{"name": name, "side": "harbingers", "hit_boxes": 50} for name in NAMES]
        + [{"name": name, "side": "foes", "hit_boxes": 50, "boss": True} for name in "XY"],
        "lock-on",
    ),
    "total-effect": (
        [{"name": name, "side": name, "hp": 500, "place": 2, "moves": []} for name in NAMES],
        "stay",
    ),
}


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("gone", [gone for n in (1, 2) for gone in combinations(NAMES, n)])
def test_the_first_the_current_the_last_or_two_at_once(system, gone):
    combatants, opener = SYSTEMS[system]
    fight = Fight(Encounter.from_dict({"system": system, "combatants": combatants}), seed=1)

    def turns(count):
        """Stops as the turn after them is offered."""
        taken = []
        while True:
            if not fight.pending:
                fight.roll()
                continue
            ((name, actions),) = fight.actions().items()
            opening = [action for action in actions if action.startswith(opener)]
            if opening and len(taken) == count:
                return taken
            taken += [name] * bool(opening)
            fight.act(name, (opening or actions)[0])

    assert turns(1) == ["Ann"]
    for name in gone:
        fight.correct(f"gm remove {name}")
    expected = [name for name in NAMES[1:] + NAMES if name not in gone]
    assert turns(len(expected)) == expected
