import pytest
from systems.terminal import board

from tiltyard.analysis.odds import odds
from tiltyard.engine import InputError
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files.encounter import load

WARM = {"Iris.warmed_up": True, "Otto.warmed_up": True}
IRIS_4_OTTO_5 = "roll 4 1 1 5 3; "


def duel(settings=None, **rules):
    """Iris has 3 Fight Dice, and Otto 2."""
    house_rules = {f"rules.{rule}": value for rule, value in rules.items()}
    return load("rooftop-duel", {"Otto.fight_dice": 2, **house_rules, **(settings or {})})


def played(script, settings=None, **rules):
    fight = Fight(duel(settings, **rules))
    play_script(fight, script.replace(";", "\n"))
    return fight


# What follows a start at Poise 4 and 5; then Iris's and Otto's FD and Poise; any house rules.
TURNS = {
    "a press": ("Iris: press 3; roll 1 3 4", (3, 4, 2, 3), {}),
    "a retreat": ("Iris: retreat; roll 2 5 1", (3, 5, 2, 5), {}),
    "a poor retreat": ("Iris: retreat; roll 2 3 1", (3, 4, 2, 5), {}),
    "a free press": ("Iris: retreat; roll 6 1 1; Iris: press 2; roll 1 2", (3, 6, 2, 3), {}),
    "declining it": ("Iris: retreat; roll 6 1 1; Iris: decline", (3, 6, 2, 5), {}),
    "a strike": ("Iris: strike; roll 6", (3, 4, 1, 5), {}),
    "equal is a miss": ("Iris: strike; roll 5", (3, 3, 2, 5), {}),
    "the starting FD": (
        "Iris: strike; Otto: strike; Iris: press 2; roll 1 6 3 3",
        (2, 3, 2, 3),
        {},
    ),
    "press_against": (
        "Iris: strike; Otto: strike; Iris: press 2; roll 1 6 3 2",
        (2, 3, 2, 4),
        {"press_against": "current"},
    ),
    "press_takes": ("Iris: press 3; roll 1 1 1", (3, 4, 2, 0), {"press_takes": 2}),
    "poise_floor": (
        "Iris: press 3; roll 1 1 1",
        (3, 4, 2, 1),
        {"press_takes": 2, "poise_floor": 1},
    ),
    "miss_costs": ("Iris: strike; roll 1", (3, 0, 2, 5), {"miss_costs": 6}),
    "strike_wins_ties": ("Iris: strike; roll 5", (3, 4, 1, 5), {"strike_wins_ties": True}),
    "strike_takes": ("Iris: strike; roll 6", (3, 4, 0, 5), {"strike_takes": 3}),
    "die_sides": ("Iris: retreat; roll 8 1 1", (3, 8, 2, 5), {"die_sides": 8}),
    "free_press_on": (
        "Iris: retreat; roll 5 1 1; Iris: press 1; roll 1",
        (3, 5, 2, 4),
        {"free_press_on": 5},
    ),
    "lowest_acts_first": ("Otto: strike; roll 5", (2, 4, 2, 5), {"lowest_acts_first": False}),
}


@pytest.mark.parametrize("case", TURNS)
def test_a_turn(case):
    script, expected, rules = TURNS[case]
    iris, otto = played(IRIS_4_OTTO_5 + script, **rules).combatants().values()
    assert (iris["fight_dice"], iris["poise"], otto["fight_dice"], otto["poise"]) == expected


def test_only_a_cold_bravo_rolls_for_poise():
    fight = played("roll 2 3", {"Iris.warmed_up": True}, warmed_up_poise=8)
    assert [bravo["poise"] for bravo in fight.combatants().values()] == [8, 3]


@pytest.mark.parametrize(("face", "first"), [(1, "Iris"), (3, "Iris"), (4, "Otto"), (6, "Otto")])
def test_a_tie_is_tossed(face, first):
    assert list(played(f"roll {face}", WARM).actions()) == [first]


@pytest.mark.parametrize(("initiative", "first"), [("each-round", "Otto"), ("once", "Iris")])
def test_who_opens_the_second_round(initiative, first):
    script = IRIS_4_OTTO_5 + "Iris: press 3; roll 1 1 1; Otto: strike; roll 1"
    fight = played(script, initiative=initiative)
    assert (fight.now.rounds, list(fight.actions())) == (2, [first])


def test_at_poise_0_there_is_no_press_and_every_strike_lands():
    fight = played("roll 1 1 1 5 3; Iris: strike; roll 1; Otto: strike; roll 1")
    assert fight.combatants()["Iris"] == {"fight_dice": 2, "poise": 0}
    assert fight.actions() == {"Iris": ["retreat", "strike"]}


@pytest.mark.parametrize("fate", ["kill", "knock-out", "humiliate"])
def test_the_duel_ends_with_the_victors_choice(fate):
    fight = played(IRIS_4_OTTO_5 + "Iris: strike; roll 6", strike_takes=2)
    assert not fight.over
    fight.act("Iris", fate)
    assert (fight.winner, fight.now.rounds) == ("red", 1)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("roll 2 1 1 5 3; Iris: press 3", "Iris's is 2"),
        (IRIS_4_OTTO_5 + "Iris: press 4", "Iris has only 3 Fight Dice"),
        (IRIS_4_OTTO_5 + "Iris: press", "how many dice"),
        (IRIS_4_OTTO_5 + "Iris: decline", "Only the press that a retreat earns"),
        (IRIS_4_OTTO_5 + "Iris: knock out", "Nobody is defeated yet"),
        (IRIS_4_OTTO_5 + "Iris: retreat; roll 6 1 1; Iris: strike", "and nothing else"),
    ],
)
def test_a_refusal_gives_the_rule(script, reason):
    with pytest.raises(InputError, match=reason):
        played(script)


@pytest.mark.parametrize(
    ("lowest", "earns"),
    [(6, "; any 6 earns a press"), (5, "; any 5 or more earns a press"), (7, "")],
)
def test_a_menu_names_every_face_that_earns_a_press(lowest, earns):
    fight = played(IRIS_4_OTTO_5, free_press_on=lowest)
    hint = fight.encounter.game.describe(fight.view([0]), 0, "retreat")
    assert hint == f"roll for more Poise{earns}"


def test_a_press_that_cannot_fail_is_warned_of():
    assert duel().game.warnings() == []
    assert "Iris starts with 6 Fight Dice" in duel({"Iris.fight_dice": 6}).game.warnings()[0]


@pytest.mark.parametrize(
    ("settings", "rules", "score"),
    [
        (WARM, {}, 0.8572589969),
        (WARM, {"initiative": "once"}, 0.82715628389),
        (
            {"Iris.fight_dice": 4, "Otto.fight_dice": 3},
            {"press_against": "current", "poise_floor": 1},
            0.80127880461,
        ),
    ],
)
def test_odds_match_those_of_other_solvers(settings, rules, score):
    solved = odds(duel(settings, **rules))
    assert solved.win["red"] + solved.no_winner / 2 == pytest.approx(score, abs=1e-9)


def test_the_picture_shows_dice_poise_and_order():
    fight = played(IRIS_4_OTTO_5 + "Iris: strike; roll 6")
    rows = [" ".join(row.split()) for row in board(fight)]
    assert rows[1:3] == ["Iris red ◆ ◆ ◆ 3/3 ████·· 4 has acted", "► Otto blue ◆ ◇ 1/2 █████· 5"]
    assert "Last rolled to strike. Last rolled for Poise." in rows


def test_poise_is_unknown_until_it_is_rolled():
    fight = played("roll 4 1 1")
    assert [row.split()[-1] for row in board(fight)[1:3]] == ["4", "?"]
    figures = (fight.encounter.game.key_figures(fight.view(), seat) for seat in (0, 1))
    assert [one["Poise"] for one in figures] == [4, None]
