"""Fights with sealed plans, against known values and against best replies found by brute force."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest
from graph_games import SIDES, At, GraphGame, weighted
from scipy.optimize import linprog

import tiltyard
from tiltyard import Encounter, Fight
from tiltyard.analysis.answer import answer
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.choices import Choices
from tiltyard.analysis.study.solved import BestPlayChain
from tiltyard.engine import NEW_ROUND, Choice, Game, Plans, Setup
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import position_at
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.matrix import safest_mixes
from tiltyard.solver.policy import BEST
from tiltyard.solver.solution import solve
from tiltyard.table.table import Table

R, B, DRAW = "red wins", "blue wins", "draw"


class PlansGame(GraphGame):
    """A node may also be ("plans", targets), nested by the plans of each seat in turn."""

    def __init__(self, nodes, worth=0.5, sides=SIDES):
        super().__init__(nodes, worth)
        combatants = [{"name": f"P{seat}", "side": side} for seat, side in enumerate(sides)]
        Game.__init__(self, Setup(system="graph", title="Graph", combatants=combatants))

    def prompt(self, state):
        kind, targets = self.nodes.get(state.node, (None, None))
        if kind != "plans":
            return super().prompt(state)
        shape = enumerate(np.shape(targets))
        return Plans(tuple(Choice(seat, tuple("abcd"[:count])) for seat, count in shape))

    def step(self, state, answer, tell):
        kind, targets = self.nodes[state.node]
        if kind != "plans":
            return super().step(state, answer, tell)
        tell(NEW_ROUND)
        return At(str(np.array(targets)[tuple(map("abcd".index, answer))]))


def plans_game(targets, worth=0.5, sides=SIDES, **more):
    return Encounter(PlansGame({"start": ("plans", targets), **more}, worth, sides))


def random_nodes(rng):
    names = ["start", *"wxyz"[: rng.randint(0, 4)]]
    everywhere = [*names, *names, R, B, R, B, DRAW]
    nodes = {}
    for name in names:
        kind = rng.choice(["plans"] * 4 + ["red", "blue", "roll", "roll"] * (name != "start"))
        if kind == "plans":
            width = rng.randint(2, 3)
            targets = [rng.choices(everywhere, k=width) for _ in range(rng.randint(2, 3))]
        else:
            targets = list(dict.fromkeys(rng.sample(everywhere, 3)))
        if kind == "roll":
            targets = {one: rng.randint(1, 5) for one in targets}
        nodes[name] = kind, targets
    return nodes


def guaranteed(game, solution, seat):
    """Red's score from the start if one seat keeps to its strategy and the other replies best."""
    names = [*game.nodes, R, B, DRAW]
    to, options = dict(zip(names, np.eye(len(names)), strict=True)), []
    for name, (kind, targets) in game.nodes.items():
        position = position_at(game, At(name), ignore)
        if not solution.reaches(position):
            options.append([to[name]])
        elif kind == "roll":
            chances = [chance for _, chance in weighted(tuple(targets.values())).chances]
            options.append([np.dot(chances, [to[one] for one in targets])])
        elif kind == "plans":
            mix = [solution.strategy(position, seat).get(plan, 0) for plan in "abc"]
            replies = targets if seat else np.transpose(targets)
            options.append([np.dot(mix[: len(row)], [to[one] for one in row]) for row in replies])
        elif kind == SIDES[seat]:
            options.append([to[one[3:]] for one in solution.strategy(position, seat)])
        else:
            options.append([to[one] for one in targets])
    steps = np.array([[*rows, to[R], to[B], to[DRAW]] for rows in itertools.product(*options)])
    for _ in range(60):
        steps = steps @ steps
        steps /= steps.sum(axis=2, keepdims=True)
    scores = steps[:, 0] @ [*[game.worth] * len(game.nodes), 1, 0, game.worth]
    return scores.max() if seat else scores.min()


def errors_of(seeds):
    """Check each random game's score against both best replies, and yield its stated error."""
    for seed in seeds:
        rng = random.Random(seed)
        game = PlansGame(random_nodes(rng), rng.choice([0.5, 0.5, 0.0]))
        start = position_at(game, At("start"), ignore)
        solution = solve(game, [BEST] * 2, [start], SolverBudget(None))
        score, error = solution.score(start, 0), float(solution.tables.error)
        for seat in (0, 1):
            assert guaranteed(game, solution, seat) == pytest.approx(score, abs=error + 1e-12), seed
        yield error


def test_no_reply_gains_more_than_the_error_in_random_games_with_loops_and_stalls():
    assert np.quantile(list(errors_of(range(20))), 0.6) < 1e-8


def test_the_simplex_method_agrees_with_a_linear_programme():
    rng = np.random.default_rng(0)
    for payoffs in (rng.random((20, 7, 5)), rng.integers(3, size=(20, 9, 12)) / 2):
        mixes = safest_mixes(payoffs, rng.random(payoffs.shape[:2]))
        for matrix, mix in zip(payoffs, mixes, strict=True):
            least = linprog(np.ones(len(matrix)), -1 - matrix.T, -np.ones(matrix.shape[1])).fun
            assert (mix @ matrix).min() == pytest.approx(1 / least - 1, abs=1e-9)


def mix_of(odds):
    return {one.action: one.chance for one in odds.actions if one.chance}


LOPSIDED = [[R, B], [B, DRAW]]
"""Each side takes its first plan a third of the time, and Red scores a third."""


def test_a_matrix_gives_its_value_its_mix_and_each_plans_score():
    odds = tiltyard.odds(plans_game([*LOPSIDED, [B, B]]))
    assert odds.win["red"] + odds.no_winner / 2 == pytest.approx(1 / 3)
    assert mix_of(odds) == pytest.approx({"b": 2 / 3, "a": 1 / 3})
    assert odds.to_dict()["actions"][2] == {"action": "c", "score": 0, "chance": 0}


def test_a_game_with_no_best_mix_is_solved_to_within_its_error():
    # Red hides or runs, and Blue has one snowball. Red can win as nearly always as it likes.
    odds = tiltyard.odds(plans_game([["start", R], [R, B]], worth=0))
    assert odds.method == "exact"
    assert 1 - odds.win["red"] <= odds.error < 1e-4


def test_a_side_that_can_stall_takes_no_bad_bet_and_level_sides_fight():
    assert tiltyard.odds(plans_game([["start", "start"], [B, DRAW]])).win["blue"] == 0
    level = tiltyard.odds(
        plans_game([["start", "coin"], ["coin", "coin"]], coin=("roll", {R: 1, B: 1}))
    )
    assert (level.win, level.rounds) == ({"red": 0.5, "blue": 0.5}, 2)


def test_best_makes_the_best_reply_to_random_play():
    odds = tiltyard.odds(plans_game(LOPSIDED), policies={"blue": "random"})
    assert (odds.win["red"], mix_of(odds)) == (0.5, {"a": 1})


def two_doors():
    """Two of Red's must go through one door, which Blue does not guard."""
    targets = [[[B, R], [B, B]], [[B, B], [R, B]]]
    return plans_game(targets, sides=("red", "red", "blue"))


def test_friends_mix_their_plans_as_one():
    encounter = two_doors()
    assert tiltyard.odds(encounter).win["red"] == pytest.approx(0.5)
    advisor = tiltyard.Advisor(encounter)
    for door in "ab":
        fight = Fight(encounter)
        fight.act(0, door)
        assert mix_of(advisor.advise(fight.view([0, 1]), 1)) == {door: 1}
        assert mix_of(advisor.advise(fight.view([1]), 1)) == pytest.approx({"a": 0.5, "b": 0.5})


def test_a_rivals_sealed_plan_changes_no_advice_and_the_bot_draws_from_the_mix():
    encounter = plans_game(LOPSIDED)
    advisor, told = tiltyard.Advisor(encounter), []
    for plan in "ab":
        fight = Fight(encounter)
        fight.act(0, plan)
        moves = [advisor.choose(fight.view([1]), 1, "best", random.Random(n)) for n in range(300)]
        told.append((moves, advisor.advise(fight.view([0, 1]), 1), tiltyard.odds(fight)))
    assert told[0] == told[1]
    assert moves.count("a") == pytest.approx(100, abs=25)


def test_a_review_judges_a_plan_against_the_mix_and_not_the_plan_that_was_made():
    fight = Fight(plans_game([*LOPSIDED, [DRAW, B]]))
    fight.act(0, "c")
    fight.act(1, "a")
    review = tiltyard.review(fight)
    assert (review.method, review.end) == ("exact", 0.5)
    assert [step.lost for step in review.steps[:2]] == pytest.approx([1 / 6, 0])


def test_a_merged_twin_with_its_plans_in_another_order_gets_its_own_mix():
    class Twins(PlansGame):
        def canonical(self, state):
            return At("twin") if state.node == "start" else state

    nodes = {"start": ("plans", LOPSIDED), "twin": ("plans", LOPSIDED[::-1])}
    odds = tiltyard.odds(Encounter(Twins(nodes)))
    assert mix_of(odds) == pytest.approx({"b": 2 / 3, "a": 1 / 3})


def test_simulation_and_the_report_follow_the_mix():
    encounter = plans_game(LOPSIDED)
    assert tiltyard.simulate(encounter, 20_000, jobs=1).win["red"] == pytest.approx(1 / 9, abs=0.01)
    query = Query.opening(encounter.game, None, None)
    uses = Choices(BestPlayChain(query, answer(query, with_graph=True))).uses()
    assert [use.share.value for use in uses] == pytest.approx([1 / 3, 2 / 3] * 2)


@pytest.mark.parametrize("compiled", [True, False])
def test_the_scripted_conflict_has_its_known_value(compiled, monkeypatch, forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "scripted.py")
    if not compiled:
        monkeypatch.setattr("tiltyard.solver.solution.compiled_styles", lambda *_: None)
    mirror = tiltyard.load("scripted", {"rules.volley": 1})
    sizes = {"Kenzie.skill": 5, "Kenzie.disposition": 4, "Weasel.disposition": 6}
    uneven = tiltyard.load("scripted", {"rules.volley": 1, **sizes})
    odds = [tiltyard.odds(mirror), tiltyard.odds(uneven)]
    scores = [one.win["guard"] + one.no_winner / 2 for one in odds]
    assert scores == pytest.approx([0.5, 0.4078068089], abs=1e-9)
    styled = tiltyard.odds(uneven, policies={"guard": "all-attack"})
    assert len(styled.actions) == 3
    assert styled.win["guard"] + styled.no_winner / 2 <= scores[1]


@pytest.mark.parametrize("name", ["ashen-duel", "ogre-bridge", "cloister-melee", "last-ferry"])
def test_kharon_is_refused_without_a_walk(name, monkeypatch):
    monkeypatch.delattr("tiltyard.solver.solution.solve")
    found = answer(Query.opening(tiltyard.load(name).game, None, None))
    assert "sealed plans can be combined in too many ways" in found.reason


def test_a_bot_is_told_the_plans_of_its_own_sides_bots_alone():
    fight = Fight(two_doors())
    fight.act(2, "a")
    table = Table(fight)
    table.bots.update(dict.fromkeys((0, 1, 2), "best"))
    assert table.bot_view(1, {0: "b"}).plans == {0: "b"}
    del table.bots[0]
    fight.act(0, "b")
    assert table.bot_view(1, {}).plans == {}
