"""What players see and bots do in Serket and Total//Effect, which share most of the means."""

import re
from itertools import islice

import pytest
from rich.cells import cell_len
from systems.terminal import board, shown

from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned
from tiltyard.cli.pictures import sheet_picture
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter, load

EXAMPLES = [name for system in ("serket", "total-effect") for name in registry.examples(system)]
OPENING = "Fighter: battleaxe Halberd 1 \n roll 1 5 4 \n roll 1 1 1"


def at_the_mages_turn(**settings):
    fight = Fight(load("serket", settings), seed=0)
    play_script(fight, OPENING)
    return fight


def moments(encounter, seed):
    fight = Fight(encounter, seed)
    while not fight.over and fight.now.rounds < 30:
        yield fight
        if fight.pending:
            seat, actions = fight.question
            fight.act(seat, fight.bot_random(seat).choice(actions))
        else:
            fight.roll()
    yield fight


def test_a_hint_gives_the_chances_against_each_of_those_struck():
    fight = at_the_mages_turn()
    hint = fight.encounter.game.describe(fight.view([1]), 1, fight.parse(1, "fireball Gunner"))
    assert hint == (
        "Gunner: Low 9% Mid 28% High 62%, expect 4.2; "
        "Halberd 1 and Halberd 2: Low 26% Mid 37% High 38%, expect 3.7"
    )


def test_the_preview_marks_those_whom_the_attack_then_strikes():
    for text in at_the_mages_turn().actions()["Black Mage"]:
        fight = at_the_mages_turn()
        before = fight.combatants()
        lines = board(fight, [1], text)
        marked = set(re.findall(r"╔═ (?:» )?(.*?) ═", "".join(lines)))
        play_script(fight, f"Black Mage: {text} \n roll 2 2 2")
        assert marked == {name for name, now in fight.combatants().items() if now != before[name]}


def test_a_card_gives_the_defense_or_what_an_attack_would_do():
    fight = at_the_mages_turn(**{"Halberd 1.resolve": 2})
    front = "\n".join(board(fight, [1], "fireball Halberd 2")[4:7])
    assert re.findall(r"Resolve.*?2/2|Defense \S+|−\S+ HP(?:, falls \d+%)?", front) == [
        *("Resolve ◆ ◆ 2/2", "−4.2 HP, falls 38%", "−3.7 HP", "Defense 9/12")
    ]


def test_the_default_battle_leaves_room_for_a_menu_of_five_in_24_lines():
    for fight in moments(load("serket"), seed=1):
        if fight.pending and not fight.encounter.game.side_of[fight.question.seat]:
            assert len(board(fight)) <= 14
            assert len(board(fight, [fight.question.seat], str(fight.question.actions[-1]))) <= 13


def test_the_die_that_dealt_the_damage_is_marked_for_each_defense():
    fight = at_the_mages_turn()
    play_script(fight, "Black Mage: fireball Gunner \n roll 1 5 4")
    first, second = (line for line in board(fight) if "Total" in line)
    assert first.startswith(" 1 [4] 5   fireball: Total 10, Mid  4 to Halberd 1 and Halberd 2")
    assert second.startswith(" 1  4 [5]  fireball: Total 10, High  5 to Gunner")


def test_a_crowd_with_awkward_names_fits_and_can_be_told_apart():
    combatants = [
        {"name": "[red]龍 Íñigo", "side": "[b]", "hp": 999, "resolve": 20, "defense": [100, 200]},
        {"name": "Halberdier of the Northern Gate", "side": "b", "count": 10},
    ]
    fight = Fight(Encounter.from_dict({"system": "serket", "combatants": combatants}))
    lines = board(fight, width=120)
    assert max(map(cell_len, lines)) <= 80
    assert all(text in "\n".join(lines) for text in ("[red]龍 Íñigo", "[b]", "… 1 ", "… 10 "))
    assert len({cell_len(line) for line in lines[:6]}) == 1


@pytest.mark.parametrize(
    ("style", "expected"),
    [("aggressive", "fireball Gunner"), ("focus-fire", "fireball Commander")],
)
def test_styles_pick_their_targets(style, expected):
    fight = at_the_mages_turn(**{"Commander.hp": 1})
    assert (
        str(fight.encounter.game.style(style, None)(fight.view().state, fight.question)) == expected
    )


@pytest.mark.parametrize(("faces", "expected"), [("1 1 1", "shot Brute"), ("6 6 6", "change-line")])
def test_the_cautious_shoot_the_most_dangerous_and_fall_back_when_hurt(faces, expected):
    combatants = [
        {"name": "Brute", "side": "a", "attacks": ["sabre"]},
        {"name": "Page", "side": "a", "hp": 5},
        {"name": "Gunner", "side": "b", "attacks": ["shot"], "count": 2},
    ]
    data = {"system": "serket", "rules": {"change_line": True}, "combatants": combatants}
    fight = Fight(Encounter.from_dict(data))
    play_script(fight, f"Brute: sabre Gunner 1 \n roll {faces}")
    cautious = fight.encounter.game.style("cautious", None)
    assert str(cautious(fight.view().state, fight.question)) == expected


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_hook_holds_through_a_whole_fight(example):
    encounter = load(example)
    game = encounter.game
    assert not game.warnings()
    assert Encounter.from_dict(encounter.to_dict()).to_dict() == encounter.to_dict()
    assert game.names[0] in shown(sheet_picture(game, 0))[0]
    for fight in moments(encounter, seed=1):
        view = fight.view()
        for choice in fight.pending:
            assert all(game.describe(view, choice.seat, action) for action in choice.actions)
            picks = {game.style(name, None)(view.state, choice) for name in game.styles}
            assert picks <= set(choice.actions)
        seats = [choice.seat for choice in fight.pending]
        considering = str(fight.question.actions[-1]) if seats else None
        assert max(map(cell_len, board(fight, seats, considering, 120))) <= 80


@pytest.mark.parametrize(
    ("example", "settings"),
    [
        ("high-stakes", {f"rules.{tier}": 0 for tier in ("low", "mid", "high")}),
        ("tall-grass", {"Halberd.attacks": []}),
        ("crossroads", {"rules.one_roll": False, "rules.row_closes": False}),
        ("rope-bridge", {f"rules.{tier}": 0 for tier in ("low", "mid", "high")}),
        ("rope-bridge", {"Ogre.moves": [], "rules.stride": 0}),
    ],
)
def test_the_guess_is_a_chance_under_odd_rules(example, settings):
    encounter = load(example, settings)
    bot = Bot(encounter.game, learned(encounter.game))
    for fight in islice(moments(encounter, seed=2), 30):
        assert 0 <= bot.value(fight.view().position, 0) <= 1


SERKET = {"hp": [5, 4, 5, 4, 6], "resolve": [1] * 5, "backline": [1, 4], "attack": 0, "struck": []}
ROW = {"hp": [5, 6, 14], "places": [1, 1, 3], "stepped": False, "move": 0, "target": -1}
TWO_ATTACKS = "Fighter: battleaxe Gunner \n roll 6 6 6 \n roll 1 1 1"


@pytest.mark.parametrize(
    ("example", "settings", "script", "stored"),
    [
        ("toll-gate", {}, "", {**SERKET, "turn": 0}),
        ("toll-gate", {}, "Fighter: battleaxe Gunner", {**SERKET, "turn": 0, "struck": [3]}),
        (
            "toll-gate",
            {},
            f"{TWO_ATTACKS} \n Black Mage: quake",
            SERKET
            | {"hp": [5, 4, 5, 0, 6], "resolve": [1, 1, 1, 0, 1]}
            | {"turn": 1, "attack": 1, "struck": [2, 4]},
        ),
        (
            "toll-gate",
            {},
            "gm remove Black Mage \n gm remove Fighter",
            {**SERKET, "hp": [0, 0, 5, 4, 6], "resolve": [0, 0, 1, 1, 1], "turn": -1},
        ),
        ("rope-bridge", {}, "", {**ROW, "turn": 0}),
        ("rope-bridge", {}, "Ranger: stay", {**ROW, "turn": 0, "stepped": True, "target": 2}),
        (
            "rope-bridge",
            {"rules.must_attack": False},
            "Ranger: step 2",
            {**ROW, "places": [2, 1, 3], "turn": 0, "stepped": True},
        ),
        ("rope-bridge", {}, "gm remove Ogre", {**ROW, "hp": [5, 6, 0], "turn": -1}),
    ],
)
def test_a_state_that_the_first_release_stored_carries_on(example, settings, script, stored):
    fight = Fight(load(example, settings), seed=0)
    play_script(fight, script)
    saved = saves.save(fight)
    old = saved.checkpoint.model_copy(update={"state": stored})
    resumed = saves.resume(saved.model_copy(update={"checkpoint": old}), fight.encounter)
    while True:
        assert (resumed.combatants(), resumed.question) == (fight.combatants(), fight.question)
        if fight.over:
            break
        for one in (fight, resumed):
            one.act(one.question.seat, one.question.actions[-1]) if one.pending else one.roll()
        if fight.now.rounds > 3:
            break
