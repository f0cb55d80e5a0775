import random

import pytest
from graph_games import BruteForce, graph_game, random_game

import tiltyard
from tiltyard.analysis.study.kinds import all_but
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.solver import solution as solving
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import BEST, Policy

COIN = ("roll", {"red wins": 1, "blue wins": 1})


@pytest.mark.parametrize("with_scenes", [False, True])
@pytest.mark.parametrize("batch", range(4))
def test_values_and_strategies_equal_brute_force(batch, with_scenes, monkeypatch):
    if batch % 2:
        # Games this small would never come to value iteration.
        monkeypatch.setattr("tiltyard.solver.strategy._JOINT_STEPS", 1)
    for seed in range(100 * batch, 100 * batch + 100):
        encounter = random_game(random.Random(seed), with_scenes)
        brute = BruteForce(encounter)
        solution = solving.solve(
            encounter.game, [BEST] * 2, brute.positions[:1], SolverBudget(None)
        )
        values = brute.values()
        scores = [solution.score(position, 0) for position in brute.positions]
        assert scores == pytest.approx(values, abs=1e-11), seed
        assert solution.tables.error < 1e-9, seed
        for seat in (0, 1):
            strategy = {n: solution.best_action(brute.positions[n]) for n in brute.choices(seat)}
            assert brute.guarantee(strategy, seat) == pytest.approx(values, abs=1e-11), seed


@pytest.mark.parametrize("targets", [["start", "coin"], ["coin", "start"]])
@pytest.mark.parametrize("worth", [0.0, 0.5])
def test_the_coin_is_flipped_and_not_put_off_for_ever(targets, worth):
    odds = tiltyard.odds(graph_game({"start": ("red", targets), "coin": COIN}, worth))
    assert (odds.win["red"], odds.no_winner, odds.rounds) == (0.5, 0, 2)
    assert odds.actions[0].action == "to coin"


@pytest.mark.parametrize("edge", [1, 10**3, 10**9])
def test_a_side_stalls_to_avoid_even_a_slightly_bad_bet(edge):
    bet = ("roll", {"red wins": edge, "blue wins": edge + 1})
    odds = tiltyard.odds(graph_game({"start": ("red", ["bet", "start"]), "bet": bet}))
    assert (odds.no_winner, odds.rounds) == (1, None)


@pytest.mark.parametrize(("leader", "other"), [("red", "blue"), ("blue", "red")])
@pytest.mark.parametrize("order", [1, -1])
def test_the_leader_does_not_count_on_the_other_side_to_end_the_fight(leader, other, order):
    # The other side's way out is quicker, but it would rather pass the turn back for ever.
    nodes = {
        "start": (leader, ["pass", "slow"]),
        "pass": (other, ["start", f"{leader} wins"][::order]),
        "slow": ("roll", {"slow": 9, f"{leader} wins": 1}),
    }
    odds = tiltyard.odds(graph_game(nodes))
    assert (odds.method, odds.actions[0].action) == ("exact", "to slow")
    assert odds.error < 1e-9


def test_equal_scores_go_to_the_quicker_end():
    nodes = {"start": ("red", ["slow", "coin"]), "slow": ("roll", {"slow": 1, "coin": 1})}
    assert tiltyard.odds(graph_game({**nodes, "coin": COIN})).rounds == 2


def test_a_loop_left_once_in_a_million_steps_lies_within_the_error():
    nodes = {
        "start": ("red", ["coin", "leak"]),
        "coin": COIN,
        "leak": ("roll", {"start": 3_000_000, "red wins": 2, "blue wins": 1}),
    }
    odds = tiltyard.odds(graph_game(nodes))
    assert abs(odds.win["red"] - 2 / 3) <= odds.error < 1e-6


@pytest.mark.parametrize("elsewhere", ["blue wins", "stuck"])
def test_a_slow_but_certain_win_leaves_no_chance_of_anything_else(elsewhere):
    nodes = {
        "start": ("red", ["leak", elsewhere]),
        "leak": ("roll", {"start": 3_000_000, "red wins": 1}),
        "stuck": ("roll", {"stuck": 1}),
    }
    odds = tiltyard.odds(graph_game(nodes))
    assert (odds.win, odds.no_winner) == ({"red": 1, "blue": 0}, 0)


def test_a_loop_with_a_choice_that_is_too_slow_to_measure_is_not_called_exact():
    leak = ("roll", {"start": 10**12, "red wins": 2, "blue wins": 1})
    game = graph_game(
        {"start": ("red", ["leak", "again"]), "again": ("blue", ["leak"]), "leak": leak}
    ).game
    with pytest.raises(UnsolvableError, match="too rarely"):
        solving.solve(game, [BEST] * 2, [begin(game, ignore)], SolverBudget(None))


def test_rounding_in_slow_loops_favours_neither_side_of_a_mirror_duel():
    game = tiltyard.load("rooftop-duel").game
    opening, narrow = begin(game, ignore), all_but(game, "press")
    hobbled = Policy("no press", "best", lambda _, choice: narrow(choice.actions))
    first = solving.solve(game, [hobbled, BEST], [opening], SolverBudget(None))
    second = solving.solve(game, [BEST, hobbled], [opening], SolverBudget(None))
    assert first.score(opening, 0) == pytest.approx(second.score(opening, 1), abs=1e-9)


def test_running_out_of_memory_is_a_reason_to_estimate(monkeypatch):
    def exhaust(graph):
        raise MemoryError

    monkeypatch.setattr("tiltyard.solver.values.layers", exhaust)
    game = graph_game({"start": COIN}).game
    with pytest.raises(UnsolvableError, match="memory"):
        solving.solve(game, [BEST] * 2, [begin(game, ignore)], SolverBudget(None))


def bleak(loadout, foes, **rules):
    harbinger = {"name": "Ash", "side": "harbingers", "loadout": loadout}
    foes = [{"name": f"Foe {n}", "side": "foes", "hit_boxes": b} for n, b in enumerate(foes)]
    data = {"system": "bleak", "rules": rules, "combatants": [harbinger, *foes]}
    return tiltyard.Encounter.from_dict(data)


@pytest.mark.parametrize(
    ("encounter", "policies", "chance"),
    [
        (bleak("brutal", [2, 2, 2]), {}, 0.27633080342),
        (bleak("bulwark", [3], block_covers_stumble=False), {}, 0.90314945035),
        (bleak("none", [2, 2, 2]), {"harbingers": "hold-at-10"}, 0.09471745593),
    ],
)
def test_bleak_agrees_with_separately_written_solvers(encounter, policies, chance):
    odds = tiltyard.odds(encounter, policies=policies)
    assert odds.method == "exact"
    assert odds.win["harbingers"] == pytest.approx(chance, abs=1e-10)


def test_a_bulwark_wins_every_fight_and_ends_it():
    encounter = bleak("bulwark", [3])
    assert tiltyard.simulate(encounter, 50_000).win["harbingers"] == 1
    advisor = tiltyard.Advisor(encounter)
    for seed in range(10):
        fight = tiltyard.Fight(encounter, seed)
        while not fight.over and len(fight.journal) < 20_000:
            if fight.pending:
                fight.act(0, advisor.choose(fight.view([0]), 0, "best", fight.bot_random(0)))
            else:
                fight.roll()
        assert fight.winner == "harbingers"


def test_actions_that_a_policy_never_takes_are_scored_too():
    fight = tiltyard.Fight(bleak("brutal", [2]))
    tiltyard.play_script(fight, "roll 6 6 4")
    odds = tiltyard.odds(fight, policies={"harbingers": "hold-at-10"})
    scores = {row.action: row.score for row in odds.actions}
    assert scores.keys() == {"no-move", "heavy-attack", "double-down", "summon"}
    assert scores["no-move"] == pytest.approx(odds.win["harbingers"])
    assert scores["double-down"] < scores["no-move"]


def test_advice_from_one_solution_equals_solving_afresh():
    encounter = bleak("swift", [1, 2])
    advisor, fight, rng = (
        tiltyard.Advisor(encounter),
        tiltyard.Fight(encounter, 3),
        random.Random(1),
    )
    for _ in range(8):
        while not fight.pending:
            fight.roll()
        advice, afresh = advisor.advise(fight.view([0]), 0), tiltyard.odds(fight)
        assert advice.rounds == pytest.approx(afresh.rounds)
        assert {a.action: a.score for a in advice.actions} == pytest.approx(
            {a.action: a.score for a in afresh.actions}
        )
        fight.act(0, rng.choice(fight.actions()["Ash"]))
        if fight.combatants()["Ash"]["hit_boxes"] < 3:
            break


def test_a_fight_beyond_the_budget_says_so_and_is_estimated():
    told = []
    policies = {"harbingers": "hold-at-10"}
    odds = tiltyard.odds(
        bleak("none", [3]), policies=policies, max_states=5, on_estimate=told.append
    )
    assert (odds.method, told) == ("estimate", [odds.note])
    assert "5 states" in odds.note
    assert abs(odds.win["harbingers"] - 0.45598905661) < 2 * odds.error < 0.05


class TestCache:
    @pytest.fixture
    def entry(self, tmp_path, monkeypatch):
        monkeypatch.setattr("tiltyard.analysis.answer.SECONDS_WORTH_CACHING", 0)
        self.fight = tiltyard.Fight(bleak("brutal", [2]))
        tiltyard.play_script(self.fight, "roll 3 4 2")
        self.first = tiltyard.odds(self.fight)
        (entry,) = (tmp_path / "cache/solutions").rglob("*.npz")
        return entry

    def test_a_stored_solution_gives_the_same_odds_without_a_walk(self, entry, monkeypatch):
        monkeypatch.setattr(solving, "_walk", None)
        assert tiltyard.odds(self.fight) == self.first

    def test_a_damaged_entry_is_solved_again(self, entry):
        whole = entry.read_bytes()
        for damaged in (b"", whole[:-40], whole[:900] + bytes(50) + whole[950:]):
            entry.write_bytes(damaged)
            assert tiltyard.odds(self.fight) == self.first

    def test_other_house_rules_get_their_own_entry(self, entry):
        fight = tiltyard.Fight(bleak("brutal", [2], foe_holds_at=11))
        tiltyard.play_script(fight, "roll 3 4 2")
        assert tiltyard.odds(fight).win != self.first.win
