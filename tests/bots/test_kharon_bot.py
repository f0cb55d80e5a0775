"""The bot that ships with Kharon, mostly with no practice and where one idea is right."""

from random import Random

import numpy as np
import pytest

from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.learned import learned
from tiltyard.bots.learning.menus import compiled_menus, menu_of
from tiltyard.bots.learning.players import Players
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.python_stepper import PythonStepper
from tiltyard.bots.policies import policy
from tiltyard.engine import Roll
from tiltyard.fight.fight import Fight
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter, load
from tiltyard.solver.policy import BEST
from tiltyard.systems.kharon import Kharon
from tiltyard.systems.kharon.bots import sparring

YARD = "\n".join(["......."] * 7)
SWEEP = ["front", "left", "right"]
SWORD = {
    "light_1h": {"zones": SWEEP, "reach": 2, "damage": 4, "sp": 4},
    "heavy_1h": {"zones": SWEEP, "reach": 2, "damage": 20, "ap": 2, "sp": 6, "frames": 3},
}


def play(fight, bot, rounds, rivals=None):
    """`rivals` is a policy for every side but the first."""
    while not fight.over and fight.now.rounds <= rounds:
        if isinstance(fight.question, Roll):
            fight.roll()
            continue
        choice = fight.pending[0]
        position, rng = fight.view([choice.seat]).position, fight.bot_random(choice.seat)
        if rivals and bot.game.side_of[choice.seat]:
            fight.act(choice.seat, rng.choice(rivals.considers(position.local_state, choice)))
        else:
            fight.act(choice.seat, bot.choose(position, choice.seat, rng))
    return fight


def kharon(ash=(), rival=(), others=(), ground=YARD, **rules):
    fighters = [
        {"name": "Ash", "side": "a", "at": "c4", "facing": "east", **dict(ash)},
        {"name": "Rival", "side": "b", "at": "e4", "facing": "west", **dict(rival)},
        *others,
    ]
    fighters = [{"weapon": SWORD, **fighter} for fighter in fighters]
    written = {"system": "kharon", "map": ground, "rules": rules, "combatants": fighters}
    return Fight(Encounter.from_dict(written), seed=1)


def mix_of(fight, seat=0):
    return Bot(fight.encounter.game, None).strategy(fight.view([seat]).position, seat)


@pytest.mark.parametrize("system", registry.system_names())
def test_what_it_met_before_does_not_change_its_scores(system):
    encounter = load(system)
    veteran = Bot(encounter.game, None)
    play(Fight(encounter, seed=1), veteran, rounds=4)
    fight = play(Fight(encounter, seed=2), veteran, rounds=1)
    while isinstance(fight.question, Roll):
        fight.roll()
    seat, actions = fight.pending[0]
    position = fight.view([seat]).position
    scores = veteran.scores(position, seat)
    assert scores == Bot(load(system).game, None).scores(position, seat)
    assert list(scores) == list(actions)
    assert all(0 <= score <= 1 for score in scores.values())


@pytest.mark.parametrize("example", ["ashen-duel", "crypt-ambush", "last-ferry"])
def test_machine_code_and_python_show_it_the_same(example):
    fight, rng, positions = Fight(load(example), seed=0), Random(0), []
    game = fight.encounter.game
    while not fight.over and len(positions) < 8:
        positions.append(position := fight.now.position)
        for choice in fight.pending:
            fight.act(choice.seat, rng.choice(game.candidates(position.state, choice)))
    quick, plain = CompiledStepper(game, [BEST] * 2), PythonStepper(game, [BEST] * 2, True)
    rows = quick.enter(positions)
    assert np.array_equal(quick.inputs(rows).own, plain.inputs(plain.enter(positions)).own)
    for position, menus in zip(positions, compiled_menus(quick, rows), strict=True):
        listed = [menu_of(game, position, one, BEST) for one in position.question.choices]
        assert [one._replace(places=list(one.places)) for one in menus] == listed


def test_the_shipped_network_foresees_the_result_of_its_fights():
    """This fails if the inputs have been changed, and the network has not been made again."""
    game = load("kharon", {"Maren.weapon": "halberd"}).game
    practice = Practice(game, [BEST] * 2)
    network = practice.first_network()
    fights = practice.play(Players(network), 20, 0, seed=0)
    scores = (fights.endings == 0) + (fights.endings < 0) / 2 + (fights.endings == 2) / 2
    assert practice.shipped
    assert (scores - fights.luck[0]).std() < 0.8 * scores.std()


def test_practice_in_one_fight_makes_the_shipped_network_foresee_it_better(full_effort):
    game = load("kharon", {"Maren.weapon": "halberd", "Oswin.weapon": "whip"}).game
    practice = Practice(game, [BEST] * 2)
    shipped, practised = (
        scores_in(game, practice.play(Players(network), 48, 0, seed=0), 0).std()
        for network in (practice.first_network(), learned(game, effort=0.6))
    )
    assert practised < 0.9 * shipped


def test_names_and_the_place_on_the_map_change_nothing():
    ground = "\n".join(["." * 20] * 20)
    here = kharon({"at": "h10"}, {"at": "j10"}, ground=ground)
    there = kharon(
        {"at": "k8", "facing": "south", "name": "Yew"},
        {"at": "k10", "facing": "north"},
        ground=ground,
    )
    guesses = []
    for fight in (here, there):
        stepper = CompiledStepper(fight.encounter.game, [BEST] * 2)
        inputs = stepper.inputs(stepper.enter([fight.now.position]))
        network = Practice(fight.encounter.game, [BEST] * 2).first_network()
        guesses.append(network.scores(stepper.layout, inputs))
    assert np.array_equal(*guesses)


def test_a_variant_with_more_features_begins_with_all_that_was_shipped():
    class Watchful(Kharon):
        def features(self, me):
            return [*super().features(me), me.due]

    fight = kharon()
    games = fight.encounter.game, Watchful(fight.encounter.game.setup)
    usual, watchful = (Bot(game, None).value(fight.now.position, 0) for game in games)
    assert watchful == pytest.approx(usual, abs=1e-3)


def test_the_encounters_that_it_learned_from_are_legal_and_leave_out_what_tests_it():
    unseen = [registry.library("kharon").entries("maps")[name] for name in sparring.UNSEEN_MAPS]
    for seed in range(25):
        setup = Encounter.from_dict(sparring.encounter(seed)).game.setup
        assert setup.map not in [one["rows"] for one in unseen]
        assert not {one.weapon.name for one in setup.combatants} & {*sparring.UNSEEN_WEAPONS}


@pytest.mark.parametrize("example", registry.examples("kharon"))
def test_kharon_bots_come_to_blows_in_every_example(example):
    encounter = load(example)
    fight = play(Fight(encounter, seed=0), Bot(encounter.game, None), rounds=15)
    assert any(line.kind == "Hit" for line in fight.log)


@pytest.mark.parametrize("rival", ["random", "aggressive", "cautious"])
def test_it_scores_well_in_kharon_duels(rival):
    encounter = kharon({"at": "b4"}, {"at": "f4"}).encounter
    bot, rivals = Bot(encounter.game, None), policy(encounter.game, rival)
    winners = [play(Fight(encounter, seed), bot, 100, rivals).winner for seed in range(8)]
    assert winners.count("a") + winners.count(None) / 2 >= 0.7 * len(winners)


@pytest.mark.parametrize("public", [True, False])
def test_it_gets_out_of_the_way_of_a_killing_blow(public):
    fight = kharon(public_windups=public)
    fight.act("Ash", "wait")
    fight.act("Rival", "heavy")
    for plan in mix_of(fight):
        fight.act("Ash", plan)
        assert fight.combatants()["Ash"]["hp"] == 15
        fight.undo()


def test_it_finishes_a_foe_who_is_committed():
    slow = {"heavy_1h": {**SWORD["heavy_1h"], "ap": 3}}
    fight = kharon(rival={"hp": 4, "weapon": slow})
    fight.act("Ash", "wait")
    fight.act("Rival", "heavy")
    assert [str(plan) for plan in mix_of(fight)] == ["light"]


def test_it_does_not_kill_a_friend_to_scratch_a_foe():
    friend = {"name": "Friend", "side": "a", "at": "c3", "hp": 4, "weapon": {}}
    ash, pinned = {"weapon": {"light_1h": SWORD["light_1h"]}}, ("move_ap", "run_ap", "dodge_ap")
    fight = kharon(ash, {"hp": 90, "weapon": {}}, [friend], **dict.fromkeys(pinned, 3))
    assert mix_of(fight).get("light", 0) < 0.05


def test_it_walks_round_a_wall_to_reach_a_foe():
    ground = "\n".join(["...#..."] * 6 + ["......."])
    fight = kharon({"at": "c1"}, {"at": "e1"}, ground=ground)
    bot = Bot(fight.encounter.game, None)
    while not fight.over and fight.now.rounds < 40:
        for seat, _ in fight.pending:
            rng = fight.bot_random(seat)
            fight.act(seat, "wait" if seat else bot.choose(fight.view([0]).position, 0, rng))
    assert fight.winner == "a"


def test_it_turns_to_the_near_side_of_a_large_foe():
    thrust = {"light_1h": {"zones": ["front"], "damage": 4}}
    ash, giant = {"at": "c5", "facing": "west", "weapon": thrust}, {"at": "d3", "size": 3}
    fight = kharon(ash, {**giant, "weapon": {}})
    plans = fight.encounter.game.candidates(fight.now.position.state, fight.pending[0])
    assert "move c5 east" in map(str, plans)


def test_a_sealed_plan_or_an_unseen_windup_does_not_change_its_mix():
    weapon = {**SWORD, "art": {"zones": ["rear"], "damage": 1, "ap": 3, "sp": 9, "fp": 9}}
    seen = []
    for secret in ("heavy", "art"):
        fight = kharon(rival={"weapon": weapon}, public_windups=False)
        fight.act("Rival", secret)
        sealed = mix_of(fight)
        fight.act("Ash", "wait")
        seen.append((sealed, mix_of(fight)))
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "changes",
    [
        {"move_distance": 0, "run_distance": 0},
        {"move_ap": 2, "run_ap": 3, "dodge_ap": 2, "wait_ap": 2, "public_windups": False},
        {"move_distance": 3, "max_rounds": 3},
        {"stamina_cap": 0, "min_damage": 0, "resistance_per_point": 0.1},
        {"ash": {"weapon": {}}, "rival": {"gear_weight": 99}},
        {"ground": "\n".join(["...#..."] * 7)},
        {"others": [{"name": "Third", "side": "c", "at": "a1", "size": 2}]},
    ],
    ids=str,
)
def test_it_plays_on_under_odd_kharon_rules(changes):
    fight = kharon(**changes)
    play(fight, Bot(fight.encounter.game, None), rounds=12)
    assert fight.over or fight.now.rounds > 12
