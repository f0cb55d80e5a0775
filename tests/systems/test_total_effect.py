import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from systems.terminal import board

from tiltyard.engine import InputError
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files.encounter import Encounter
from tiltyard.systems.total_effect.dice import Blow, Resolution, dice_for


def duel(script="", ranger=None, brute=None, others=(), **rules):
    combatants = [
        {"name": "Ranger", "side": "a", "place": 1, "moves": ["Snap Shot"], **(ranger or {})},
        {"name": "Brute", "side": "b", "place": 3, "moves": ["Cut"], **(brute or {})},
        *others,
    ]
    data = {"system": "total-effect", "rules": rules, "combatants": combatants}
    fight = Fight(Encounter.from_dict(data), seed=0)
    play_script(fight, script)
    return fight


@pytest.mark.parametrize("thresholds", [(9, 12), (13, 15), (10, 10), (0, 19)])
def test_chances_equal_a_count_of_all_216_rolls(thresholds):
    tiers, damage = Counter(), Counter()
    for faces in product(range(1, 7), repeat=3):
        tier = 0 if sum(faces) < thresholds[0] else 1 if sum(faces) < thresholds[1] else 2
        tiers[tier] += Fraction(1, 216)
        damage[sorted(faces)[tier]] += Fraction(1, 216)
    told = Blow(Resolution(), thresholds, 0)
    assert re.findall(r"(\d+)%", told.forecast) == [
        f"{100 * float(tiers[n]):.0f}" for n in range(3)
    ]
    assert told.mean == pytest.approx(sum(n * p for n, p in damage.items()))
    branches = dice_for(told).outcomes
    assert sorted((read[0], p) for read, p in branches) == sorted(damage.items())


def test_no_chance_is_rounded_to_a_certainty():
    assert Blow(Resolution(), (4, 19), 0).forecast.startswith("Low <1% Mid >99% High 0%")


@pytest.mark.parametrize(("faces", "left"), [("2 4 6", 10), ("5 3 6", 7), ("4 5 6", 6)])
def test_the_move_owns_the_thresholds(faces, left):
    assert duel(f"Ranger: stay \n roll {faces}").combatants()["Brute"]["hp"] == left


@pytest.mark.parametrize(
    ("place", "rules", "moves"),
    [
        (1, {}, ["Knife", "Maul"]),
        (2, {}, ["Snap Shot", "Thrust"]),
        (3, {}, ["Snap Shot", "Aimed Shot"]),
        (4, {}, []),
        (3, {"near": 2, "far": 4}, ["Snap Shot", "Thrust"]),
        (5, {"near": 2, "far": 4}, ["Snap Shot", "Aimed Shot"]),
    ],
)
def test_range_bands(place, rules, moves):
    ranger = {"moves": ["Snap Shot", "Aimed Shot", "Knife", "Maul", "Thrust"]}
    fight = duel("Ranger: stay", ranger, {"place": place}, **rules)
    assert fight.actions().get("Ranger", []) == [f"{move} Brute" for move in moves]


def test_a_step_stays_in_the_row():
    assert duel().actions() == {"Ranger": ["stay", "step 2"]}
    assert duel(ranger={"place": 5}, stride=2).actions() == {"Ranger": ["stay", "step 3", "step 4"]}


def test_a_step_and_an_attack_are_one_turn():
    fight = duel("Ranger: step 2 \n roll 1 2 3 \n Brute: step 3 \n roll 1 2 5", brute={"place": 4})
    assert list(fight.combatants().values()) == [{"hp": 10, "place": 2}, {"hp": 11, "place": 3}]
    assert fight.now.rounds == 2


def test_a_round_that_begins_because_a_target_was_moved_away_is_counted():
    fight = duel("Ranger: stay \n roll 1 1 1 \n Brute: step 2 \n gm move Brute to 5")
    assert (list(fight.actions()), fight.now.rounds) == (["Ranger"], 2)


def test_holding_is_a_house_rule():
    assert list(duel("Ranger: stay \n Ranger: hold", must_attack=False).actions()) == ["Brute"]


def test_the_fallen_lose_their_turn_and_nobody_else_does():
    third = {"name": "Crow", "side": "c", "hp": 1, "place": 2, "moves": []}
    script = "Ranger: stay \n Ranger: Snap Shot Brute \n roll 6 6 6"
    fight = duel(script, brute={"hp": 6}, others=[third])
    assert list(fight.actions()) == ["Crow"]
    play_script(fight, "Crow: stay \n Ranger: stay \n roll 1 1 1")
    assert (fight.winner, fight.now.rounds) == ("a", 2)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("Ranger: step 3", "a step covers at most 1"),
        ("Ranger: step 0", "numbered from 1 to 5"),
        ("Ranger: step 1", "type `stay`"),
        ("Ranger: Snap Shot Brute", "A turn begins with"),
        ("Ranger: stay \n Ranger: step 2", "now picks a move"),
        ("Ranger: stay \n Ranger: hold", "must be used"),
        ("Ranger: stay \n Ranger: Knife Brute", "Brute is Far, and Knife reaches only Close"),
    ],
)
def test_a_refusal_gives_the_rule(script, reason):
    with pytest.raises(InputError, match=reason):
        duel(script, {"moves": ["Snap Shot", "Aimed Shot", "Knife"]})


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"ranger": {"place": 6}}, "Ranger, place: the row has no place 6"),
        ({"ranger": {"moves": ["Cut", "cut"]}}, "could mean two things"),
        ({"ranger": {"moves": [{"name": "x", "thresholds": [1, 2], "ranges": ["nea"]}]}}, "'near'"),
        ({"others": [{"name": "Cy", "side": "c", "moves": []}]}, "place"),
        ({"places": 1}, "rules, places"),
        ({"near": 3}, "far (2) cannot be less than near (3)"),
    ],
)
def test_bad_input_is_refused(changes, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        duel(**changes)


def test_a_move_that_can_never_reach_is_warned_of():
    game = duel("", {"moves": ["Aimed Shot"]}, {"place": 2}, places=2).encounter.game
    assert game.warnings() == [
        "Ranger's Aimed Shot can reach nobody: no distance in a row of 2 places is Far."
    ]


@pytest.mark.parametrize(("style", "step"), [("aggressive", "step 4"), ("cautious", "step 2")])
def test_styles_pick_their_ground(style, step):
    fight = duel("", {"place": 3, "moves": ["Snap Shot", "Maul"]}, {"place": 4, "moves": ["Maul"]})
    pick = fight.encounter.game.style(style, None)
    assert str(pick(fight.view().state, fight.question)) == step


def test_the_picture_previews_a_step_and_hints_say_what_it_reaches():
    fight = duel(brute={"place": 4, "name": "[b]龍"})
    game, view, (stay, step) = fight.encounter.game, fight.view([0]), fight.question.actions
    headers, _, tokens = (line.split("│") for line in board(fight, [0], "step 2")[1:4])
    assert [cell.strip() for cell in headers[1:6]] == ["1 Close", "2 Near", "3 Far", "4", "5"]
    assert [cell.strip() for cell in tokens[1:6]] == ["► Ranger", "» step 2", "", "[b]龍", ""]
    assert game.describe(view, 0, stay) == "no enemy in range"
    assert game.describe(view, 0, step) == "then Snap Shot [b]龍; expect 2.5"
