import random

import numpy as np
import pytest
from pettingzoo import test as zoo
from systems.kharon_maps import attack, encounter

import tiltyard
from tiltyard.adapters.pettingzoo import env, parallel_env

# PettingZoo would rather have agents called player_0, and observations that are bare arrays.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SLOW = {"weapon": {"heavy_1h": attack(ap=3, sp=9), "art": attack("rear", ap=2, sp=1)}}


@pytest.mark.parametrize("system", tiltyard.system_names())
def test_pettingzoos_own_tests(system):
    twins = [env(system, max_rounds=20) for _ in range(2)]
    zoo.api_test(twins[0], num_cycles=60)
    zoo.seed_test(twins.pop, num_cycles=30)


@pytest.mark.parametrize("system", ["kharon", "bravo"])
def test_pettingzoos_own_parallel_tests(system):
    twins = [parallel_env(system, max_rounds=20) for _ in range(2)]
    zoo.parallel_api_test(twins[0], num_cycles=30)
    zoo.parallel_seed_test(twins.pop, num_cycles=15)


@pytest.mark.parametrize("system", tiltyard.system_names())
def test_masks_are_the_legal_actions_and_rewards_the_result(system):
    yard, rng, rewards = env(system, max_rounds=30), random.Random(0), {}
    yard.reset(seed=1)
    for agent in yard.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = yard.last()
        if terminated or truncated:
            yard.step(None)
            continue
        legal = np.flatnonzero(seen["action_mask"])
        assert {yard.action_names[n] for n in legal} == set(yard.fight.actions()[agent])
        yard.step(rng.choice(legal))
    game = yard.encounter.game
    for agent, reward in rewards.items():
        side = game.sides[game.side_of[game.names.index(agent)]]
        assert reward == (0 if not yard.fight.winner else 1 if side == yard.fight.winner else -1)


def test_an_observation_holds_no_secret():
    yard = env(encounter("A...B", {"public_windups": False}, A=SLOW, B=SLOW))
    slow = [name for name in yard.action_names if name in ("heavy", "art")]
    seen = []
    for plan in slow:
        yard.reset(seed=0)
        yard.step(yard.action_names.index(plan))
        sealed = yard.observe("B")["observation"]
        yard.step(yard.action_names.index("wait"))
        seen.append((sealed, yard.observe("B")["observation"], yard.observe("A")["observation"]))
    same = [np.array_equal(one, other) for one, other in zip(*seen, strict=True)]
    assert same == [True, True, False]


def test_a_masked_action():
    turns = env("bravo")
    turns.reset(seed=0)
    before = list(turns.fight.journal)
    with pytest.raises(tiltyard.InputError, match=r"cannot take action 0\. Choose from"):
        turns.step(0)
    assert list(turns.fight.journal) == before
    plans = parallel_env(encounter("A...B"), max_rounds=1)
    plans.reset(seed=0)
    first = plans.fight.actions()["A"][0]
    _, _, terminated, truncated, infos = plans.step({"A": 0, "B": plans.action_names.index("wait")})
    assert infos == {"A": {"replaced_by": first}, "B": {}}
    assert (terminated["A"], truncated["A"], plans.agents) == (False, True, [])
