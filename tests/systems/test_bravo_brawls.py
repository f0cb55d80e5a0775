import random
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest
from systems.terminal import board

from tiltyard import Encounter, Fight, InputError, conformance, odds, play_script, simulate
from tiltyard.bots.bot import Bot
from tiltyard.engine import Choice
from tiltyard.engine.events import ignore

SIDES = {"Ann": "red", "Ben": "blue", "Cat": "blue", "Dan": "green"}
IN_ORDER = "roll 2 1 3 1 4 1 5 1; "
"""Poise 2, 3, 4 and 5."""


def brawl(sides=SIDES, rules=None, **fields):
    bravos = [{"name": n, "side": s, "fight_dice": 2, **fields} for n, s in sides.items()]
    return Encounter.from_dict({"system": "bravo", "rules": rules or {}, "combatants": bravos})


def played(script, encounter=None):
    fight = Fight(encounter or brawl())
    play_script(fight, script.replace(";", "\n"))
    return fight


def rest_of_round(fight):
    """Who acts, when everybody retreats and rolls ones."""
    this_round, actors = fight.now.rounds, []
    while fight.now.rounds == this_round:
        if fight.pending:
            actors += fight.actions()
            fight.act(actors[-1], "retreat")
        fight.roll([1] * fight.question.dice.count)
    return actors


def test_all_act_by_rising_poise_and_name_only_opponents():
    fight = played("roll 5 1 1 1 4 1 3 1")
    assert fight.actions() == {
        "Ben": ["press 1 Ann", "press 1 Dan", "retreat", "strike Ann", "strike Dan"]
    }
    assert rest_of_round(fight) == ["Ben", "Dan", "Cat", "Ann"]


def test_a_press_and_a_strike_touch_only_their_target():
    fight = played(IN_ORDER + "Ann: press 2 Dan; roll 1 2; Ben: strike Dan; roll 4")
    figures = [tuple(bravo.values()) for bravo in fight.combatants().values()]
    assert figures == [(2, 2), (2, 3), (2, 4), (1, 3)]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_every_order_of_tied_bravos_is_equally_likely(count):
    game = brawl({f"B{n}": f"s{n}" for n in range(count)}, warmed_up=True).game
    orders = Counter()

    def follow(state, chance):
        if isinstance(game.prompt(state), Choice):
            now = game.at(state)
            orders[tuple(one.seat for one in (now.acting, *now.waiting))] += chance
            return
        throws = [(game.step(state, r, ignore), p) for r, p in game.prompt(state).dice.outcomes]
        decisive = [(after, p) for after, p in throws if after != state]
        for after, p in decisive:
            follow(after, chance * p / sum(p for _, p in decisive))

    follow(game.start(ignore), Fraction(1))
    assert set(orders) == set(permutations(range(count)))
    assert len(set(orders.values())) == 1


def test_a_toss_shares_out_the_faces_and_rolls_a_spare_one_again():
    fight = played("roll 5 4 3 4", brawl(warmed_up=True))
    assert "nobody's: toss again" in "".join(line.text for line in fight.log)
    assert rest_of_round(fight) == ["Dan", "Ben", "Cat", "Ann"]


@pytest.mark.parametrize(("count", "die"), [(6, "1d6"), (7, "1d8"), (13, "1d20"), (21, "1d100")])
def test_a_crowd_tosses_a_larger_die(count, die):
    fight = Fight(brawl({f"B{n}": f"s{n % 2}" for n in range(count)}, warmed_up=True))
    assert str(fight.question.dice) == die


@pytest.mark.parametrize(
    ("initiative", "second_round"),
    [("each-round", ["Ben", "Cat", "Ann"]), ("once", ["Ann", "Ben", "Cat"])],
)
def test_the_order_after_a_defeat(initiative, second_round):
    script = "Ann: retreat; roll 5 1; Ben: strike Dan; roll 6; Ben: kill; Cat: retreat; roll 1 1"
    fight = played(IN_ORDER + script, brawl(rules={"initiative": initiative, "strike_takes": 2}))
    assert fight.now.rounds == 2
    assert rest_of_round(fight) == second_round


def test_the_last_side_standing_wins():
    encounter = brawl({"Ann": "red", "Ben": "blue", "Cat": "blue"}, fight_dice=1)
    fight = played("roll 1 2 3; Ann: strike Cat; roll 6; Ann: humiliate", encounter)
    assert "Ann humiliates Cat" in fight.log[-1].text
    play_script(fight, "Ben: strike Ann\nroll 2")
    assert not fight.over
    fight.act("Ben", "knock-out")
    assert fight.winner == "blue"


@pytest.mark.parametrize("gone", [["Ann"], ["Ben"], ["Cat"], ["Dan"], ["Ben", "Ann"]])
def test_a_removal_skips_nobody(gone):
    fight = played(IN_ORDER + "Ann: retreat; roll 1 1")
    for name in gone:
        fight.correct(f"gm remove {name}")
    assert rest_of_round(fight) == [name for name in ("Ben", "Cat", "Dan") if name not in gone]


@pytest.mark.parametrize(
    ("script", "last_action"),
    [("Ann: strike Dan", "strike Cat"), ("Ann: retreat; roll 6 1; Ann: press 1 Dan", "decline")],
)
def test_a_bravo_whose_target_is_removed_chooses_again(script, last_action):
    assert played(f"{IN_ORDER}{script}; gm remove Dan").actions()["Ann"][-1] == last_action


@pytest.mark.parametrize("initiative", ["each-round", "once"])
def test_a_newcomer_rolls_at_once_and_turns_a_duel_into_a_brawl(initiative):
    duel = brawl({"Ann": "red", "Ben": "blue"}, {"initiative": initiative})
    newcomer = 'gm add { name = "Eve", side = "blue", fight_dice = 1 }'
    fight = played(f"roll 2 1 3 1; Ann: strike; {newcomer}; roll 1", duel)
    assert (fight.combatants()["Eve"]["poise"], fight.question.purpose) == (1, "to strike")
    fight.roll([6])
    assert "strike Ann" in fight.actions()["Ben"]
    assert rest_of_round(fight) == ["Ben", "Eve"]
    assert rest_of_round(fight).index("Eve") == (2 if initiative == "once" else 0)


def test_a_newcomer_joins_a_toss():
    duel = brawl({"Ann": "red", "Ben": "blue"}, warmed_up=True)
    fight = played('gm add { name = "Eve", side = "red", warmed_up = true }; roll 5 4', duel)
    assert (fight.now.rounds, rest_of_round(fight)) == (1, ["Eve", "Ben", "Ann"])


@pytest.mark.parametrize("initiative", ["each-round", "once"])
@pytest.mark.parametrize("seed", range(2))
def test_random_corrections_leave_a_sound_brawl(initiative, seed):
    hand = ["Change Hands", "Saved by the Locket", "Swirl the Cloak", "Carve Your Initial"]
    encounter = brawl(rules={"initiative": initiative}, stunts=hand[seed::2])
    conformance.fights.corrections_leave_a_sound_fight(encounter, random.Random(seed))


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("Ann: strike", "Name the target: Ben, Cat or Dan"),
        ("Ann: press 2", "Name the target"),
        ("Ann: press Ben", "how many dice"),
        ("Ann: press 3 Ben", "only 2 Fight Dice"),
        ("gm remove Dan; Ann: strike Dan", "Dan is already defeated"),
        ("gm remove Ann; Ben: strike Cat", "Cat is on your own side"),
        ('gm add { name = "Eve", side = "red" }; gm remove Ann', "Eve must first roll"),
    ],
)
def test_a_refusal_gives_the_rule(script, reason):
    with pytest.raises(InputError, match=reason):
        played(IN_ORDER + script)


def test_a_name_may_look_like_a_number_of_dice():
    encounter = brawl({"Ann": "red", "2": "blue", "1 2": "blue"})
    fight = played("roll 2 1 3 1 4 1; Ann: press 1 2; roll 1", encounter)
    assert [bravo["poise"] for bravo in fight.combatants().values()] == [2, 2, 4]


def test_a_brawl_that_is_down_to_two_has_the_odds_of_the_duel():
    sides = {"Ann": "red", "Ben": "blue"}
    duel = odds(played("roll 2 1 5 1", brawl(sides)))
    three = played("roll 2 1 5 1 6 1; gm remove Cat", brawl({**sides, "Cat": "blue"}))
    assert odds(three).win == pytest.approx(duel.win, abs=1e-9)
    assert duel.win["red"] != pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("style", ["aggressive", "cautious"])
def test_a_style_goes_for_the_opponent_with_least_poise(style):
    fight = played("roll 4 1 6 1 5 1 6 1 1; gm set Dan.poise = 2")
    play = fight.encounter.game.style(style, None)
    assert play(fight.now.position.state, fight.question) == "strike Dan"


def test_an_untaught_bot_shares_out_one_win_and_likes_a_wounded_enemy():
    fight = played(IN_ORDER)
    bot, before = Bot(fight.encounter.game, None), fight.now.position
    fight.correct("gm set Ben.fight_dice = 1")
    assert sum(bot.value(before, side) for side in range(3)) == pytest.approx(1)
    assert bot.value(fight.now.position, 0) > bot.value(before, 0)


def test_the_picture_shows_everybody_and_the_order():
    fight = played(IN_ORDER + "Ann: strike Dan; roll 6")
    assert [" ".join(row.split()) for row in board(fight)][1:6] == [
        "Ann red ◆ ◆ 2/2 ██···· 2 has acted",
        "► Ben blue ◆ ◆ 2/2 ███··· 3",
        "Cat blue ◆ ◆ 2/2 ████·· 4",
        "Dan green ◆ ◇ 1/2 █████· 5",
        "Next: Cat, Dan",
    ]


@pytest.mark.parametrize(
    "correction", ["gm set Cat.poise = 1", 'gm add { name = "Eve", side = "red" }']
)
def test_a_fight_is_solved_and_sampled_from_a_corrected_action(correction):
    encounter = brawl({"Ann": "red", "Ben": "blue", "Cat": "blue"}, fight_dice=1)
    fight = played(f"roll 2 3 4; Ann: strike Ben; {correction}", encounter)
    policies = {"red": "aggressive", "blue": "aggressive"}
    exact = odds(fight, policies=policies)
    sampled = simulate(fight, 400, policies=policies, max_states=0, jobs=1)
    assert (exact.method, sampled.method) == ("exact", "estimate")
    assert sampled.win["red"] == pytest.approx(exact.win["red"], abs=0.1)
