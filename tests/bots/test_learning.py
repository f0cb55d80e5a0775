"""The parts of the self-taught bot, each against a slower way of getting the same thing."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from rules.kit import encounter

import tiltyard
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.chances import Distributions
from tiltyard.bots.learning.exploring import Explorer
from tiltyard.bots.learning.habits import favourites, random_habits
from tiltyard.bots.learning.learned import learned
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.players import Mover, Players
from tiltyard.bots.learning.practice import Practice, steppers
from tiltyard.bots.learning.stepper import ASKED, ROUNDS
from tiltyard.bots.policies import policy
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.files import registry
from tiltyard.rules import Combatant, Figure, Resource, Rules, action
from tiltyard.solver.policy import BEST


def opened(stepper, fights):
    return stepper.enter([begin(stepper.game, ignore)]).repeat(fights, axis=0)


@pytest.mark.parametrize("system", registry.system_names())
def test_machine_code_and_python_step_alike_and_show_the_same_inputs(system):
    game = tiltyard.load(system).game
    compiled, python, _ = (make() for make in steppers(game, [BEST, BEST], in_python=False))
    network, rows = Practice(game, [BEST, BEST]).first_network(), opened(compiled, 4)
    mover = Mover(Lookahead(compiled, 0, 6), Players(network))
    for _ in range(8):
        twins = python.enter([compiled.position(row) for row in rows])
        for ours, theirs in zip(compiled.inputs(rows), python.inputs(twins), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-6)
        moved = mover.move(rows, Explorer(len(rows), game, mover.look.rng))
        after, twins = compiled.after(rows, moved.answers), python.after(twins, moved.answers)
        assert (after[:, ROUNDS] - rows[:, ROUNDS]).tolist() == twins[:, ROUNDS].tolist()
        for row, twin in zip(after, twins, strict=True):
            if row[ASKED] > 2:
                assert compiled.position(row).state == python.position(twin).state
        if not len(rows := moved.rows[moved.rows[:, ASKED] > 2]):
            break


@pytest.mark.parametrize("name", ["halberd-line", "d20"])
def test_the_bot_is_shown_how_many_foes_act_before_each_combatant(name):
    """The order of one is fixed by a house rule, and that of the other is rolled for."""
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "d20.py")
    game = tiltyard.load(name).game
    practice = Practice(game, [BEST, BEST])
    seen = set()

    def check(step):
        shown = step.stepper.inputs(step.rows).own[-4] * len(game.names) / 4
        for row, counts in zip(step.rows, shown.T, strict=True):
            now = game.at(step.stepper.position(row).state)
            if now.acting:
                turns = [
                    one for one in (now.acting, *now.waiting, *now.turn_order()) if not one.out
                ]
                for me in turns:
                    foes = sum(one.side != me.side for one in turns[: turns.index(me)])
                    assert counts[me.seat] == pytest.approx(foes)
                    seen.add(foes)

    practice.play(Players(practice.first_network()), 3, 0, 0, watch=check)
    assert seen >= {0, 1, 2, 3}


def test_the_bot_is_shown_the_same_fight_whatever_style_its_rival_plays():
    game = tiltyard.load("halberd-line").game
    styled = steppers(game, [BEST, policy(game, "aggressive")], in_python=False)[0]()
    python = steppers(game, [BEST, BEST], in_python=True)[0]()
    rows, choosers = opened(styled, 1), set()
    for _ in range(12):
        twins = python.enter([styled.position(rows[0])])
        np.testing.assert_allclose(styled.inputs(rows).own, python.inputs(twins).own, atol=1e-6)
        choosers.add(styled.sides[rows[0, ASKED]])
        rows = styled.after(rows, np.zeros((1, 1), int))
    assert choosers == {0, 1}


@pytest.mark.parametrize("in_python", [False, True])
def test_actions_are_of_one_kind_if_they_differ_only_in_which_goblin(
    in_python, forget_system_files
):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "d20.py")
    fight = tiltyard.Fight(tiltyard.load("d20"), seed=1)
    stepper = steppers(fight.encounter.game, [BEST, BEST], in_python)[0]()
    for _ in range(8):
        while not fight.pending:
            fight.roll()
        actions = fight.question.actions
        kinds = stepper.action_kinds(stepper.enter([fight.now.position])).tolist()
        words = [str(one).rstrip(" 1234") for one in actions]
        assert list(map(kinds.index, kinds)) == list(map(words.index, words))
        fight.act(fight.question.seat, actions[-1])


@pytest.mark.parametrize(("each", "share"), [(2, 0.58), (8, 0.03)])
def test_a_large_fight_spares_few_of_its_practice_fights_for_habits(each, share):
    seats = [{"name": side, "side": side, "count": each} for side in "ab"]
    game = tiltyard.Encounter.from_dict({"system": "serket", "combatants": seats}).game
    habits = Explorer(4000, game, np.random.default_rng(0)).habits
    assert (habits > 0).mean() == pytest.approx(share, abs=0.02)


def test_a_habit_takes_the_best_action_of_its_favourite_kind():
    kinds, scores = np.array([7, 7, 9, 4] * 60), np.array([0.2, 0.6, 0.9, 0.1] * 60)
    habits = random_habits((60,), np.random.default_rng(0)).repeat(4)
    picks = favourites(np.arange(60).repeat(4), habits, kinds, scores)
    assert set(picks - 4 * np.arange(60)) == {1, 2, 3}


@pytest.mark.parametrize("throws", [1, 3, 50])
def test_a_spread_gives_each_outcome_its_chance(throws):
    chances, cases = [0.5, 0.01, 0.09, 0.1, 0.1, 0.05, 0.15], 4000
    dice, which = Distributions.of([[1.0], chances]), np.ones(cases, int)
    _, outcome, weight, _ = dice.spread(which, np.ones(cases), throws, np.arange(cases) / cases)
    assert np.bincount(outcome, weight)[1:] / cases == pytest.approx(chances, abs=1e-3)


def test_the_slopes_are_those_of_the_loss():
    stepper = steppers(tiltyard.load("crossroads").game, [BEST] * 3, in_python=False)[0]()
    layout, inputs, rng = (
        stepper.layout,
        stepper.inputs(opened(stepper, 1)),
        np.random.default_rng(0),
    )
    network, targets = Network.untrained(layout, inputs), np.array([[0.2], [0.7], [0.1]])
    network.layers = [layer + rng.normal(0, 0.1, layer.shape) for layer in network.layers]

    def loss():
        return -(targets * np.log(network.scores(layout, inputs))).sum()

    for layer, slope in zip(network.layers, network.slopes(layout, inputs, targets), strict=True):
        nudge, before = rng.normal(0, 1e-7, layer.shape), loss()
        layer += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_a_fight_is_learned_alike_every_time_and_only_once(monkeypatch, tmp_path):
    game = tiltyard.load("tall-grass").game
    first = learned(game).digest()
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "another"))
    assert learned(game).digest() == first != learned(game, effort=2).digest()
    monkeypatch.setattr(Practice, "learn", None)
    assert learned(game).digest() == first


def test_a_sure_win_is_scored_high_though_it_takes_a_hundred_rounds(full_effort):
    bulwark = {"name": "Ash", "side": "harbingers", "loadout": "bulwark"}
    foes = {"name": "Warden", "side": "foes", "hit_boxes": 3, "count": 4}
    game = tiltyard.Encounter.from_dict({"system": "bleak", "combatants": [bulwark, foes]}).game
    # The practice that a short fight gets would stop at about 0.8.
    assert Bot(game, learned(game, effort=0.5)).value(begin(game, ignore), 0) > 0.85


def test_threads_that_share_a_bot_get_what_each_would_alone():
    encounter, positions = tiltyard.load("halberd-line"), []
    fight = tiltyard.Fight(encounter, seed=1)
    while not fight.over:
        if fight.pending:
            positions.append((fight.now.position, fight.question.seat))
            fight.act(fight.question.seat, fight.question.actions[0])
        else:
            fight.roll()
    shared, alone = Bot(encounter.game, None), Bot(encounter.game, None)
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(lambda one: shared.scores(*one), positions))
    assert together == [alone.scores(*one) for one in positions]


@pytest.mark.parametrize("in_python", [False, True])
def test_dice_that_can_change_nothing_mark_time_and_a_sure_blow_does_not(in_python, monkeypatch):
    fight = tiltyard.Fight(tiltyard.load("bravo", {"Iris.warmed_up": True, "Otto.warmed_up": True}))
    tiltyard.play_script(fight, "roll 1\ngm set Otto.poise=0")
    actions = list(map(str, fight.question.actions))
    places = np.array(list(map(actions.index, ["press 2", "retreat", "strike"])))
    stepper = steppers(fight.encounter.game, [BEST, BEST], in_python)[0]()
    look, rows, roots = Lookahead(stepper, 0, 10), stepper.enter([fight.now.position]), 0 * places
    assert look.ends(rows, roots, places[:, None], 10).is_sure.tolist() == [True, False, True]

    monkeypatch.setattr(look, "guesses", lambda _, ends: np.tile([[0.9], [0.1]], len(ends)))
    press, retreat, strike = look.action_scores(None, rows, roots, places)[0]
    assert press < retreat < strike == pytest.approx(0.9)


class Fencer(Combatant):
    wounds: int = Figure(0, most=9)
    stamina: int = Resource(3, "Stamina.")


class Fencing(Rules[Fencer]):
    title = summary = "Fencing"

    @action(when=lambda me: me.stamina)
    def cut(self, me, foe):
        me.stamina -= 1
        foe.wounds += 2
        foe.out = foe.wounds > 4

    @action
    def wait(self, me):
        pass


def test_before_it_has_learned_the_bot_would_rather_deal_wounds_than_save_stamina():
    fight = tiltyard.Fight(encounter(Fencing))
    scores = Bot(fight.encounter.game, None).scores(fight.now.position, 0)
    assert scores["cut Ben"] > scores["wait"] + 0.02
