"""Estimates of kinds of fight that the bot was not tuned on."""

from dataclasses import dataclass
from math import inf
from pathlib import Path

import numpy as np
import pytest

import tiltyard
from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.odds import estimate
from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling import best_play, margins
from tiltyard.analysis.sampling.matches import Match, Result
from tiltyard.bots.learning.columns import columns_of
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.learned import WORK_OF_LEARNING, scaled
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.practice import Practice
from tiltyard.engine import Choice, Game, Setup
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.solver.policy import BEST

EXAMPLES = Path(__file__).parents[2] / "examples"

WALL = '''
from tiltyard.rules import Combatant, Condition, Resource, Rules, action, style


class Fighter(Combatant):
    hp: int = Resource(1, "Health.", most=9, vital=True)
    guarding: bool = Condition(wears_off="turn-start")


class Wall(Rules[Fighter]):
    """A guard stops every attack."""

    title = summary = "Wall"

    @action
    def attack(self, me, foe):
        if self.roll_against(me, "1d6", 4, "to hit") and not foe.guarding:
            foe.hp -= 1

    @action
    def guard(self, me):
        me.guarding = True

    @style
    def rash(self, me):
        return [("attack", foe) for foe in self.foes(me)]
'''


@pytest.fixture
def wall(tmp_path, forget_system_files):
    (file := tmp_path / "wall.py").write_text(WALL, encoding="utf-8")
    tiltyard.load_system(file)

    def encounter(*hps):
        seats = [
            {"name": side, "side": side, "hp": hp} for side, hp in zip("abc", hps, strict=False)
        ]
        return tiltyard.Encounter.from_dict({"system": "wall", "combatants": seats})

    return encounter


def test_the_margin_allows_for_a_loser_who_stalls_for_a_draw(wall):
    exact, sampled = (tiltyard.odds(wall(3, 2), max_states=most) for most in (None, 0))
    assert exact.no_winner == pytest.approx(1)
    assert [low for low, _ in sampled.intervals.values()] == [0, 0]


def test_the_actions_of_a_style_agree_with_its_odds(wall):
    odds = tiltyard.odds(wall(3, 2), policies={"a": "rash", "b": "rash"}, max_states=0, effort=0.05)
    scores = {one.action: one.score for one in odds.actions}
    assert scores["attack b"] == pytest.approx(odds.win["a"])


HANDS = '''
from tiltyard.rules import Combatant, Resource, Rules, style


class Hand(Combatant):
    hp: int = Resource(1, "Health.", vital=True)


class Hands(Rules[Hand]):
    """Rock, paper, scissors. Two of a kind fell both."""

    title = summary = "Hands"
    example = 'combatants = [{ name = "Ann", side = "a" }, { name = "Ben", side = "b" }]'

    def round(self):
        shapes = ("rock", "paper", "scissors")
        plans = self.seal(self.combatants, (shapes, shapes))
        lead = (shapes.index(plans[0]) - shapes.index(plans[1])) % 3
        self.combatants[0].hp -= lead != 1
        self.combatants[1].hp -= lead != 2
        self.check_for_winner()

    @style
    def rocky(self, me):
        return ["rock"]
'''


@pytest.fixture
def hands(tmp_path, forget_system_files):
    (file := tmp_path / "hands.py").write_text(HANDS, encoding="utf-8")
    tiltyard.load_system(file)
    return tiltyard.load("hands")


@pytest.mark.parametrize(
    "policies",
    [{"b": "rocky"}, {"a": "random", "b": "rocky"}, {"a": "rocky"}, {"a": "rocky", "b": "rocky"}],
)
def test_sealed_plans_are_scored_against_the_policy_that_the_rival_plays(hands, policies):
    exact, sampled = (
        {one.action: one.score for one in tiltyard.odds(hands, policies=policies, **how).actions}
        for how in ({}, {"max_states": 0, "effort": 0.05})
    )
    assert sorted(exact.values()) == [0, 0.5, 1]
    assert sampled == pytest.approx(exact, abs=0.05)


def test_the_margin_of_a_win_allows_for_draws_that_best_play_would_trade(hands, monkeypatch):
    wide = tiltyard.odds(hands, policies={"b": "random"}, max_states=0)
    monkeypatch.setattr(margins, "_DRAWS_TRADED", 0)
    narrow = tiltyard.odds(hands, policies={"b": "random"}, max_states=0)
    assert wide.error - narrow.error == pytest.approx(1 / 3 * 2 / 3 / 6, abs=0.01)


@pytest.mark.parametrize(
    ("policies", "thinkers"), [({"b": "rash", "c": "rash"}, [0]), ({}, [0, 1, 2])]
)
def test_each_thinker_among_three_sides_is_tested_by_a_reply(wall, monkeypatch, policies, thinkers):
    replies = []
    monkeypatch.setattr(Match, "train_reply", lambda _, side, *rest: replies.append(side))
    odds = tiltyard.odds(wall(2, 1, 1), policies=policies, max_states=0)
    assert sorted(replies) == thinkers
    assert odds.method == "estimate"


@pytest.mark.usefixtures("forget_system_files", "full_effort")
def test_a_reply_that_sees_secrets_learns_to_use_them():
    tiltyard.load_system(EXAMPLES / "hidden_card.py")
    odds = tiltyard.odds(tiltyard.load("hidden_card"), max_states=0, effort=0.3)
    assert odds.reply_gain > 0.02


@pytest.mark.usefixtures("forget_system_files")
def test_few_actions_share_more_throws():
    tiltyard.load_system(EXAMPLES / "risk.py")
    game = tiltyard.load("risk").game
    practice = Practice(game, [BEST, BEST])
    network, stepper = practice.first_network(), practice.run(lambda one: one)
    rows = stepper.enter([begin(game, ignore)])
    rows = stepper.after(rows, 0 * rows[:, :1] + 2).repeat(200, axis=0)
    roots = rows[:, 0].argsort(kind="stable").repeat(2)
    places = roots.argsort(kind="stable") % 2

    def noise(in_all):
        scores = Lookahead(stepper, 0, 10, in_all).action_scores(network, rows, roots, places)[0]
        return (scores[::2] - scores[1::2]).std()

    assert noise(80) < 0.7 * noise(0)


@dataclass(frozen=True)
class Runner:
    lead: int
    breath: float


@dataclass(frozen=True)
class Race:
    runners: tuple[Runner, ...]


class Plain(Game):
    def __init__(self, state, status, sides="ab"):
        seats = [{"name": side, "side": side} for side in sides]
        super().__init__(Setup(system="plain", combatants=seats))
        self._state, self._status = state, status

    def start(self, tell):
        return self._state

    def prompt(self, state):
        return Choice(0, ("go", "stop"))

    def step(self, state, answer, tell):
        return state

    def status(self, state, seat):
        return self._status


@pytest.mark.parametrize(
    ("state", "status", "shown"),
    [
        ((7, 8, 9), {}, {7, 8, 9}),
        (Race((Runner(7, 0.25), Runner(8, 0.5))), {}, {7, 8, 25, 50}),
        ("start", {"ratio": inf, "parts": (1, [2]), "seen": {3}}, {"inf", (1, (2,))}),
    ],
)
def test_the_figures_of_a_plain_game_are_read_whatever_holds_them(state, status, shown):
    game = Plain(state, status)
    assert set(columns_of(game).read(begin(game, ignore))) >= shown


@pytest.mark.parametrize(
    ("numbers", "order"), [((2, 0, 1), "(seat(0), seat(1), seat(2))"), ((2, 0, 2), None)]
)
def test_a_plain_game_s_order_of_turns_is_read_from_whoever_chooses(numbers, order):
    game = Plain((numbers,), {}, "abc")
    row = columns_of(game).read(begin(game, ignore))
    assert next((str(one) for one in row if "seat" in str(one)), None) == order


def test_the_margin_of_a_win_covers_the_luck_of_the_draws():
    """Every fight here scores a half once its luck is off, but which are drawn is still chance."""
    query = Query.opening(tiltyard.load("kharon").game, None, None)
    endings = np.array([0, 1, 2, 2] * 25)
    luck = np.array([[0.5, -0.5, 0, 0] * 25]) * [[1], [-1]]
    result = Result.of(query, Fights.plain(query.game, endings, endings)._replace(luck=luck))
    assert result.margin < 0.005
    assert result.odds.error == pytest.approx(1.96 * 0.25 / 10, abs=0.005)


def test_a_wide_match_goes_on_and_gives_the_same_odds_on_one_core_as_on_two(monkeypatch):
    monkeypatch.setattr(best_play, "_WIDEST_WANTED", 0.0001)
    monkeypatch.setattr(best_play, "_MOST_MORE", 100)
    encounter = tiltyard.load("toll-gate")
    query = Query.opening(encounter.game, None, 0)
    one, two = (estimate(encounter, query, Unsolved(""), jobs=jobs).odds for jobs in (1, 2))
    monkeypatch.setattr(best_play, "_MOST_MORE", 0)
    assert one == two
    assert one.fights > 2 * estimate(encounter, query, Unsolved(""), jobs=1).odds.fights


def test_the_bot_that_plays_a_solution_learns_once_with_the_effort_asked(wall, monkeypatch):
    works = []
    monkeypatch.setattr(Practice, "learn", lambda _, players, work, *rest: works.append(work) or 1)
    query = Query.opening((encounter := wall(1, 1)).game, {"a": "fast"}, None)
    estimate(encounter, query, Unsolved(""), effort=0.5, fights=2, jobs=1)
    assert works == [pytest.approx(WORK_OF_LEARNING * scaled(0.5))]
