"""The self-taught bot, on games small enough to check by reasoning."""

from collections import Counter
from itertools import count
from random import Random

import pytest

from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned
from tiltyard.engine import (
    Choice,
    Dice,
    Game,
    InputError,
    Machine,
    Over,
    Plans,
    Result,
    Roll,
    Scene,
)
from tiltyard.engine.events import ignore
from tiltyard.engine.setup import Setup
from tiltyard.engine.stepping import advance, begin

BIASED = [(0, -25, 50), (25, 0, -5), (-50, 5, 0)]
_NUMBERS = count()
HANDS = ("rock", "paper", "scissors")


class Table(Machine):
    """Rules written out as `state: (prompt, next state by answer)`."""

    def __init__(self, table):
        self.table = table

    def prompt(self, state):
        return self.table[state][0]

    def step(self, state, answer, tell):
        return self.table[state][1][answer]


class Toy(Table, Game):
    """Starts at "start". The states "a", "b" and "c" are wins for those sides."""

    def __init__(self, table, sides="ab", guesses=None, worth=0.5):
        seats = [{"name": f"seat {seat}", "side": side} for seat, side in enumerate(sides)]
        Game.__init__(self, Setup(system="toy", combatants=seats))
        self.table = {side: (Over(side, ""), {}) for side in sides} | table
        self.guesses, self.worth = guesses or {}, worth

    def start(self, tell):
        return "start"

    def evaluate(self, state, side):
        guess = self.guesses.get(state)
        return 1 - guess if side and guess is not None else guess

    def no_winner_worth(self, side):
        return 1 - self.worth if side else self.worth


def pick(seat, **ways):
    return Choice(seat, tuple(ways)), ways


def chance(wins, sides=6, won="a", lost="b"):
    dice = Dice(1, sides, lambda faces: faces[0] <= wins)
    return Roll(None, dice, ""), {True: won, False: lost}


def plans(actions, outcome):
    """Everybody picks from their own list, and `outcome` names the next state."""
    ways = [()]
    for own in actions:
        ways = [(*way, action) for way in ways for action in own]
    choices = tuple(Choice(seat, own) for seat, own in enumerate(actions))
    return Plans(choices), {way: outcome(*way) for way in ways}


def biased_hands(won="a", lost="b"):
    table = {n: chance(50 + n, 100, won, lost) for row in BIASED for n in row}
    table["start"] = plans([HANDS] * 2, lambda a, b: BIASED[HANDS.index(a)][HANDS.index(b)])
    return table


def taught(game):
    """Toys share their encounter, and would share what the cache holds of it."""
    game.setup = game.setup.model_copy(update={"system": f"toy {next(_NUMBERS)}"})
    return Bot(game, learned(game, effort=4))


def strategy(game, seat=0, bot=None):
    return (bot or taught(game)).strategy(begin(game, ignore), seat)


def scores(game, seat=0):
    return taught(game).scores(begin(game, ignore), seat)


@pytest.mark.parametrize("seat", [0, 1])
def test_biased_rock_paper_scissors_as_a_game(seat):
    mix = strategy(Toy(biased_hands()), seat)
    assert mix == pytest.approx({"rock": 1 / 16, "paper": 10 / 16, "scissors": 5 / 16}, abs=0.03)


def test_moves_are_drawn_from_the_mix():
    game, rng = Toy(biased_hands()), Random(1)
    bot, position = taught(game), begin(game, ignore)
    drawn = Counter(bot.choose(position, 0, rng) for _ in range(3200))
    assert [drawn[hand] for hand in HANDS] == pytest.approx([200, 2000, 1000], abs=130)


def test_a_plan_that_is_no_candidate_is_scored_but_not_played():
    game = Toy(biased_hands())
    game.candidates = lambda state, choice: ("rock", "scissors")
    assert strategy(game) == {"rock": 1}
    assert scores(game) == pytest.approx({"rock": 0.5, "paper": 0.75, "scissors": 0}, abs=0.02)


def test_plans_are_judged_beyond_the_round():
    table = biased_hands()
    table["hands"], table["fair"] = table["start"], chance(4)
    table["start"] = plans([("hands", "fair"), ("wait",)], lambda plan, _: plan)
    game = Toy(table, guesses={"start": 0.5, "hands": 0.9})
    assert strategy(game, bot=Bot(game, None)) == {"hands": 1}
    assert strategy(game) == {"fair": 1}


def test_allies_find_plans_that_fit_together():
    doors = ("left", "right")
    table = {"start": plans([doors, doors, doors], lambda a, b, _: "a" if a != b else "b")}
    game = Toy(table, sides="aab")
    first, second = strategy(game, 0), strategy(game, 1)
    assert sum(first.get(door, 0) * second.get(door, 0) for door in doors) < 0.01


def test_a_crowd_mixes_when_it_could_be_read():
    def outcome(hider, seeker, _):
        return "b" if hider == seeker else "a"

    game = Toy({"start": plans([("up", "down")] * 3, outcome)}, sides="abc")
    assert strategy(game)["up"] == pytest.approx(0.5, abs=0.2)


def test_scores_weigh_the_dice_and_the_best_reply():
    table = {
        "start": pick(0, safe="fair", bold="reply"),
        "fair": chance(3),
        "reply": pick(1, blunder="a", punish="poor"),
        "poor": chance(2),
    }
    assert scores(Toy(table)) == pytest.approx({"safe": 1 / 2, "bold": 1 / 3}, abs=0.02)


def test_learning_sees_past_a_false_guess():
    table = {n: pick(0, on=n + 1) for n in range(9)}
    table |= {"start": pick(0, trap=0, fair="fair"), 9: pick(0, on="b"), "fair": chance(3)}
    game = Toy(table, guesses=dict.fromkeys(["start", *range(10)], 0.9))
    assert strategy(game, bot=Bot(game, None)) == {"trap": 1}
    assert strategy(game) == {"fair": 1}


@pytest.mark.parametrize("seat", [0, 1])
def test_the_sooner_win_is_taken(seat):
    win = "ab"[seat]
    table = {"start": pick(seat, later="later", now=win), "later": pick(seat, now=win)}
    assert strategy(Toy(table), seat) == {"now": 1}


@pytest.mark.parametrize("seat", [0, 1])
def test_it_flips_the_coin_and_does_not_wait_for_ever(seat):
    table = {"start": pick(seat, wait="start", flip="coin"), "coin": chance(2 if seat else 4)}
    game = Toy(table, guesses={"start": 0.1 if seat else 0.9})
    assert strategy(game, seat) == {"flip": 1}


@pytest.mark.parametrize(("worth", "best"), [(0.5, "draw"), (0.0, "gamble")])
def test_a_draw_is_worth_what_the_system_says(worth, best):
    table = {
        "start": pick(0, draw="draw", gamble="gamble"),
        "draw": (Over(None, ""), {}),
        "gamble": chance(1),
    }
    assert strategy(Toy(table, worth=worth)) == {best: 1}


def test_a_third_side_looks_after_itself():
    table = {
        "start": pick(0, trust="third", gamble="gamble"),
        "third": pick(2, spite="b", share="share"),
        "share": chance(3, lost="c"),
        "gamble": chance(1),
    }
    found = scores(Toy(table, sides="abc"))
    assert found == pytest.approx({"trust": 1 / 2, "gamble": 1 / 6}, abs=0.02)


def with_scene(inner, cast=(0, 1)):
    ends = {"won": (Result("won"), {}), "lost": (Result("lost"), {})}
    scene = Scene(Table(inner | ends), "start", cast)
    table = {"start": pick(0, enter="scene", flee="flee"), "flee": chance(1)}
    return Toy(table | {"scene": (scene, {"won": "a", "lost": "b"})})


def test_a_scene_is_worked_out_to_its_end_from_outside_and_within():
    inner = {n: chance(n, won="won", lost="lost") for n in (2, 4, 5)}
    inner |= {"start": pick(1, poor=2, reply="reply"), "reply": pick(0, kind=5, cruel=4)}
    game = with_scene(inner, cast=(1, 0))
    bot, rng = taught(game), Random(0)
    assert scores(game)["enter"] == pytest.approx(4 / 6, abs=0.02)
    within = advance(game, begin(game, ignore), "enter", ignore)
    assert bot.scores(within, 0) == pytest.approx({"poor": 2 / 6, "reply": 4 / 6}, abs=0.02)
    assert bot.choose(advance(game, within, "reply", ignore), 1, rng) == "cruel"


def test_plans_inside_a_scene_are_mixed():
    game = with_scene(biased_hands("won", "lost"))
    assert scores(game)["enter"] == pytest.approx(0.5, abs=0.02)
    within = advance(game, begin(game, ignore), "enter", ignore)
    mix = taught(game).strategy(within, 1)
    assert mix == pytest.approx({"rock": 1 / 16, "paper": 10 / 16, "scissors": 5 / 16}, abs=0.03)


def test_without_a_guess_it_learns_how_a_long_road_ends():
    table = {(end, n): pick(0, on=(end, n + 1)) for end in "ab" for n in range(8)}
    table |= {(end, 8): pick(0, on=end) for end in "ab"}
    table["start"] = pick(0, lose=("b", 0), win=("a", 0))
    assert strategy(Toy(table)) == {"win": 1}


def test_a_seat_that_is_not_asked_is_refused():
    with pytest.raises(InputError, match="seat 1 has nothing to choose"):
        strategy(Toy({"start": pick(0, win="a", lose="b")}), seat=1)
