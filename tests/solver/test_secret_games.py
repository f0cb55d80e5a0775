"""Fights with secrets, against known values and against the matrix of all pure strategies."""

import itertools
import pickle
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from analysis.secret_games import CarriedIntoAScene, Hidden, OnlyInAScene, Pennies, dealt
from engine.toys import toy
from scipy.optimize import linprog

import tiltyard
from tiltyard import Encounter, Fight, play_script
from tiltyard.analysis.answer import answer
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.choices import Choices
from tiltyard.analysis.study.solved import BestPlayChain
from tiltyard.engine import Choice, Dice, Game, Over, Plans, Roll, Setup

D2, D8 = Dice(1, 2), Dice(1, 8)
MOVES = ("x", "y")


class Table(NamedTuple):
    cards: tuple = ()
    moves: tuple = ()
    luck: int = 0


class Cards(Game):
    """Each has a secret card of two. Then come `turns`, and Red's chance is drawn from a seed."""

    title = "Cards"

    def __init__(self, seed, turns=(0, 1, 0), sides=("red", "blue")):
        combatants = [{"name": f"P{seat}", "side": side} for seat, side in enumerate(sides)]
        super().__init__(Setup(system="cards", title=f"{seed}", combatants=combatants))
        self.seed, self.turns = seed, turns

    def eighths(self, cards, moves):
        return Random(repr((self.seed, cards, moves))).randint(0, 8)

    def start(self, tell):
        return Table()

    def prompt(self, state):
        if len(state.cards) < len(self.names):
            return Roll(len(state.cards), D2, "for a card", secret=True)
        if len(state.moves) < len(self.turns):
            seat = self.turns[len(state.moves)]
            both = Plans((Choice(0, MOVES), Choice(1, MOVES)))
            return both if seat == "both" else Choice(seat, MOVES)
        if not state.luck:
            return Roll(None, D8, "for luck")
        return Over(self.sides[state.luck > self.eighths(state.cards, state.moves)], "Done.")

    def step(self, state, answer, tell):
        if len(state.cards) < len(self.names):
            return state._replace(cards=(*state.cards, answer))
        if isinstance(answer, int):
            return state._replace(luck=answer)
        return state._replace(moves=(*state.moves, answer))

    def seen_by(self, state, seats):
        cards = (card if seat in seats else 1 for seat, card in enumerate(state.cards))
        return state._replace(cards=tuple(cards))


def pure_matrix(game):
    """Red's score for each pair of pure strategies, where the turns are Red, Blue and Red."""
    reds = list(itertools.product(itertools.product(MOVES, repeat=3), repeat=2))
    blues = list(itertools.product(itertools.product(MOVES, repeat=2), repeat=2))
    matrix = np.zeros((len(reds), len(blues)))
    for (row, red), (column, blue) in itertools.product(enumerate(reds), enumerate(blues)):
        for cards in itertools.product((1, 2), repeat=2):
            first, *later = red[cards[0] - 1]
            reply = blue[cards[1] - 1][MOVES.index(first)]
            moves = first, reply, later[MOVES.index(reply)]
            matrix[row, column] += game.eighths(cards, moves) / 32
    return matrix


@pytest.mark.parametrize("seed", range(8))
def test_random_card_games_have_the_value_of_their_matrix(seed):
    matrix = pure_matrix(game := Cards(seed))
    value = 1 / linprog(np.ones(len(matrix)), -1 - matrix.T, -np.ones(16)).fun - 1
    odds = tiltyard.odds(Encounter(game))
    assert (odds.method, odds.win["red"]) == ("exact", pytest.approx(value, abs=1e-9))
    assert odds.error < 1e-9
    reply = tiltyard.odds(Encounter(game), policies={"blue": "random"})
    assert reply.win["red"] == pytest.approx(matrix.mean(axis=1).max())


def test_plans_may_be_sealed_over_secret_cards():
    game = Cards(3, turns=("both",))
    pure = list(itertools.product(MOVES, repeat=2))
    deals = list(itertools.product((1, 2), repeat=2))
    matrix = np.array(
        [
            [
                sum(game.eighths((a, b), ((red[a - 1], blue[b - 1]),)) for a, b in deals)
                for blue in pure
            ]
            for red in pure
        ]
    )
    value = 1 / linprog(np.ones(4), -1 - matrix.T / 32, -np.ones(4)).fun - 1
    assert tiltyard.odds(Encounter(game)).win["red"] == pytest.approx(value)


class Glimpse(Cards):
    """Red sees its card only at its first turn, and wins by naming it at its last."""

    def eighths(self, cards, moves):
        return 8 * (moves[2] == MOVES[cards[0] - 1])

    def prompt(self, state):
        asked = super().prompt(state)
        return asked._replace(secret=False) if isinstance(asked, Roll) else asked

    def seen_by(self, state, seats):
        return super().seen_by(state, () if state.moves else seats)


@pytest.mark.parametrize("card", [1, 2])
def test_best_play_remembers_what_is_no_longer_in_view(card):
    encounter = Encounter(Glimpse(0))
    fight, advisor = Fight(encounter), tiltyard.Advisor(encounter)
    play_script(fight, f"roll {card}\nroll 1\nP0: x\nP1: y")
    assert tiltyard.odds(fight).win["red"] == 1
    assert advisor.choose(fight.view([0]), 0, "best", Random(0)) == MOVES[card - 1]


@pytest.mark.parametrize("system", [Hidden, CarriedIntoAScene, OnlyInAScene])
def test_fights_that_differ_only_in_a_secret_get_the_same_exact_answers(system):
    encounter = toy(system)
    advisor, told = tiltyard.Advisor(encounter), []
    for stone in (1, 2, 4):
        fight = dealt(system, stone, encounter)
        peeking = tiltyard.odds(fight, policies={"team 0": "peek"})
        told.append((tiltyard.odds(fight), advisor.advise(fight.view([0]), 0), peeking))
    assert told[0] == told[1] == told[2]
    assert [(odds.method, odds.win["team 0"]) for odds in told[0]] == [
        ("exact", 0.75),
        ("exact", 0.75),
        ("exact", 0.25),
    ]


def test_a_secret_choice_is_mixed():
    odds = tiltyard.odds(toy(Pennies))
    assert (odds.method, [one.chance for one in odds.actions]) == ("exact", [0.5, 0.5])


def reason(game):
    return answer(Query.opening(game, None, None)).reason


def test_loops_long_fights_and_allies_with_secrets_are_refused():
    class Looping(Cards):
        def step(self, state, answer, tell):
            return Table() if answer == 8 else super().step(state, answer, tell)

    assert reason(Looping(0, turns=(0,))) == "it has secrets, and can go on for ever"
    assert "too many ways" in reason(Cards(0, turns=(0, 1) * 20))
    assert "allies" in reason(Cards(0, turns=(0, 1, 2), sides=("red", "blue", "red")))


@pytest.fixture
def kuhn(forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "hidden_card.py")
    return tiltyard.load("hidden_card")


def played(encounter, script):
    fight = Fight(encounter, seed=0)
    play_script(fight, script)
    return fight


def test_hidden_card_is_kuhns_poker(kuhn):
    assert tiltyard.odds(kuhn).win["first"] == pytest.approx(35 / 72, abs=1e-12)
    sampled = tiltyard.simulate(kuhn, 200_000, jobs=1)
    assert sampled.win["first"] == pytest.approx(35 / 72, abs=0.004)


def test_a_call_with_the_middle_card_is_mixed_whatever_the_bettor_holds(kuhn):
    advisor, told = tiltyard.Advisor(kuhn), []
    for deal in ("roll 1\nroll 1", "roll 3\nroll 2"):
        fight = played(kuhn, f"{deal}\nAnn: bet")
        told.append((tiltyard.odds(fight), advisor.advise(fight.view([1]), 1)))
    assert told[0] == told[1]
    for odds in told[0]:
        assert {one.action: one.chance for one in odds.actions} == pytest.approx(
            {"fold": 2 / 3, "call": 1 / 3}
        )


def test_a_review_blames_a_bad_call_and_not_an_unlucky_one(kuhn):
    unlucky = tiltyard.review(played(kuhn, "roll 3\nroll 2\nAnn: bet\nBen: call"))
    bad = tiltyard.review(played(kuhn, "roll 3\nroll 1\nAnn: bet\nBen: call"))
    assert (unlucky.method, unlucky.skill) == ("exact", {"first": 0, "second": 0})
    assert bad.skill["second"] == pytest.approx(0.25)
    for one in (unlucky, bad):
        assert one.start + one.luck + sum(one.skill.values()) == pytest.approx(one.end)


def test_a_report_counts_a_bluff_and_calls_no_equal_action_never_best(kuhn):
    query = Query.opening(kuhn.game, None, None)
    chain = BestPlayChain(query, answer(query, with_graph=True))
    shares = {(use.side, use.action): use.share.value for use in Choices(chain).uses()}
    assert all(shares.values())
    assert shares["second", "bet"] + shares["second", "check"] == pytest.approx(1)


def test_a_fight_that_has_been_viewed_can_be_pickled_with_its_past(kuhn):
    fight = played(kuhn, "roll 1\nroll 1\nAnn: bet")
    past = fight.view([1]).past
    assert len(past) == 3
    assert pickle.loads(pickle.dumps(fight)).view([1]).past == past


def test_a_corrected_fight_is_no_longer_exact():
    class Corrigible(Cards):
        def status(self, state, seat):
            return {"luck": state.luck}

        def correctable(self, state, seat):
            return {"luck": state.luck}

        def allowed(self, seat, field):
            return range(9)

        def corrected(self, state, seat, changes, tell):
            return state._replace(**changes)

    fight = played(Encounter(Corrigible(0)), "roll 1\nroll 2")
    assert answer(Query.of(fight, None, None)).tables.error < 1e-9
    fight.correct("gm set P0.luck = 3")
    assert answer(Query.of(fight, None, None)).reason == "part of where it stands is secret"
