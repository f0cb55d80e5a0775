"""Environments can be pickled and deep-copied, as vector environments need."""

import copy
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test
from rules.kit import example

import tiltyard
from tiltyard.adapters.pettingzoo import env, parallel_env

COPIERS = (copy.deepcopy, lambda yard: pickle.loads(pickle.dumps(yard)))


def played(yard, steps):
    """What an agent sees over some seeded steps, through the ends of episodes."""
    rng, seen = random.Random(0), []
    for _ in range(steps):
        if not yard.agents:
            yard.reset()
        observation, reward, *ended, _ = yard.last()
        seen.append((yard.agent_selection, observation["observation"].tolist(), reward))
        yard.step(None if any(ended) else rng.choice(np.flatnonzero(observation["action_mask"])))
    return seen


@pytest.mark.parametrize("system", tiltyard.system_names())
def test_a_copy_made_at_any_point_goes_on_as_the_original_does(system):
    yard = env(system, max_rounds=4)
    assert all(copier(yard).possible_agents == yard.possible_agents for copier in COPIERS)
    yard.reset(seed=1)
    played(yard, 3)
    copies = [copier(yard) for copier in COPIERS]
    future = played(yard, 40)
    assert all(played(one, 40) == future for one in copies)


def test_a_parallel_environment_is_copied_too():
    yard = parallel_env("bravo")
    yard.reset(seed=1)
    yard.step({})
    twin = pickle.loads(pickle.dumps(yard))
    for _ in range(3):
        yard.step({}), twin.step({})
    assert twin.fight.journal == yard.fight.journal


def test_a_system_from_a_file_goes_with_its_environment_to_a_new_process(forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "pig.py")
    yard = env("pig")
    yard.reset(seed=1)
    played(yard, 5)
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).fight.combatants())"
    there = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(yard), capture_output=True, check=True
    )
    assert there.stdout.decode().strip() == str(yard.fight.combatants())
    assert played(copy.deepcopy(yard), 10) == played(yard, 10)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["aces", "scripted", "hidden_card"])
def test_a_system_on_rules_is_an_environment_that_can_be_copied(name):
    api_test(yard := env(example(name)), num_cycles=20)
    yard.reset(seed=1)
    for twin in (copy.deepcopy(yard), pickle.loads(pickle.dumps(yard))):
        assert twin.fight.actions() == yard.fight.actions() != {}
