"""A warmed-up Bravo duel as an OpenSpiel game. `solve`: 5 against 5. `play`: random, 3 against 3.

`choose SECONDS` reads positions as JSON, and gives what MCTS does in each with so much time.
Each roll is one chance node over what the rule reads, as in Tiltyard.
"""

import json
import random
import sys
import time
from functools import cache
from math import comb

import pyspiel

STRIKE, RETREAT, DECLINE = 0, 1, 2
"""To press with N dice is action DECLINE + N."""
FIGHT_DICE = 5 if sys.argv[1] == "solve" else 3

Type = pyspiel.GameType
GAME_TYPE = Type(
    short_name="bravo",
    long_name="Bravo Combat",
    dynamics=Type.Dynamics.SEQUENTIAL,
    chance_mode=Type.ChanceMode.EXPLICIT_STOCHASTIC,
    information=Type.Information.PERFECT_INFORMATION,
    utility=Type.Utility.ZERO_SUM,
    reward_model=Type.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)
GAME_INFO = pyspiel.GameInfo(
    num_distinct_actions=9,
    max_chance_outcomes=7,
    num_players=2,
    min_utility=-1.0,
    max_utility=1.0,
    utility_sum=0.0,
    max_game_length=10**6,
)


@cache
def binomial(dice, chance):
    weights = (comb(dice, k) * chance**k * (1 - chance) ** (dice - k) for k in range(dice + 1))
    return [(successes, weight) for successes, weight in enumerate(weights) if weight]


@cache
def highest(dice):
    return [(face, (face**dice - (face - 1) ** dice) / 6**dice) for face in range(1, 7)]


class Bravo(pyspiel.Game):
    def __init__(self, params=None):
        super().__init__(GAME_TYPE, GAME_INFO, params or {})

    def new_initial_state(self):
        return Duel(self)


class Duel(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.dice, self.poise = [FIGHT_DICE, FIGHT_DICE], [6, 6]
        self.stage, self.seat, self.closes_round, self.pressing = "toss", 0, False, 0

    def current_player(self):
        if self.stage in ("act", "free press"):
            return self.seat
        return pyspiel.PlayerId.TERMINAL if self.stage == "over" else pyspiel.PlayerId.CHANCE

    def _legal_actions(self, seat):
        presses = range(DECLINE + 1, DECLINE + 1 + min(self.dice[seat], self.poise[seat]))
        return [STRIKE, RETREAT, *presses] if self.stage == "act" else [DECLINE, *presses]

    def chance_outcomes(self):
        if self.stage == "press":
            return binomial(self.pressing, FIGHT_DICE / 6)
        if self.stage == "retreat":
            return highest(self.dice[self.seat])
        return binomial(1, 0.5 if self.stage == "toss" else 1 - self.poise[1 - self.seat] / 6)

    def _apply_action(self, action):
        if self.stage == "toss":
            self.stage, self.seat = "act", action
        elif self.stage not in ("act", "free press"):
            self._read_roll(action)
        elif action == DECLINE:
            self._end_turn()
        elif action > DECLINE:
            self.stage, self.pressing = "press", action - DECLINE
        else:
            self.stage = "strike" if action == STRIKE else "retreat"

    def _read_roll(self, reading):
        seat, other, stage = self.seat, 1 - self.seat, self.stage
        if stage == "press":
            self.poise[other], self.pressing = max(self.poise[other] - reading, 0), 0
        elif stage == "retreat":
            self.poise[seat] = max(self.poise[seat], reading)
        elif reading:
            self.dice[other] -= 1
        else:
            self.poise[seat] = max(self.poise[seat] - 1, 0)
        if not self.dice[other]:
            self.stage = "over"
        elif stage == "retreat" and reading == 6:
            self.stage = "free press"
        else:
            self._end_turn()

    def _end_turn(self):
        one, other = self.poise
        self.stage = "toss" if self.closes_round and one == other else "act"
        self.seat = int(other < one) if self.closes_round else 1 - self.seat
        self.closes_round = not self.closes_round

    def is_terminal(self):
        return self.stage == "over"

    def returns(self):
        first = (-1.0 if self.seat else 1.0) if self.is_terminal() else 0.0
        return [first, -first]

    def __str__(self):
        if self.is_terminal():
            return f"won {self.seat}"
        return f"{self.dice}{self.poise}{self.stage}{self.seat}{self.closes_round}{self.pressing}"


def solve(game):
    from open_spiel.python.algorithms.value_iteration import value_iteration

    sys.setrecursionlimit(10**6)  # Its walk over the states is recursive.
    values = value_iteration(game, depth_limit=-1, threshold=1e-9, cyclic_game=True)
    tossed = [values[str(game.new_initial_state().child(seat))] for seat in (0, 1)]
    return {"value": 0.5 + sum(tossed) / 4}


def play(game, fights=4000):
    rng, wins, began = random.Random(1), 0, time.process_time()
    for _ in range(fights):
        duel = game.new_initial_state()
        while not duel.is_terminal():
            if duel.is_chance_node():
                duel.apply_action(pyspiel.sample_action(duel.chance_outcomes(), rng.random())[0])
            else:
                duel.apply_action(rng.choice(duel.legal_actions()))
        wins += duel.returns()[0] > 0
    return {"value": wins / fights, "rate": fights / (time.process_time() - began)}


def choose(game):
    import numpy as np
    from open_spiel.python.algorithms import mcts

    rng, duels = np.random.RandomState(1), []
    for position in json.load(sys.stdin):
        duels.append(game.new_initial_state())
        vars(duels[-1]).update(position)
    bot = mcts.MCTSBot(game, 2**0.5, 50, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    began = time.process_time()
    list(map(bot.step, duels[:20]))
    bot.max_simulations = round(50 * 20 * float(sys.argv[2]) / (time.process_time() - began))
    names = {STRIKE: "strike", RETREAT: "retreat", DECLINE: "decline"}
    actions = [names.get(one, f"press {one - DECLINE}") for one in map(bot.step, duels)]
    return {"actions": actions, "simulations": bot.max_simulations}


pyspiel.register_game(GAME_TYPE, Bravo)
jobs = {"solve": solve, "play": play, "choose": choose}
print(json.dumps(jobs[sys.argv[1]](pyspiel.load_game("bravo"))))
