"""A hopeless fight is refused early, and no fight that fits its budget is refused at all."""

from contextlib import suppress
from math import ceil

import numpy as np
import pytest

import tiltyard
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.solver import census
from tiltyard.solver.budget import STEPS_PER_STATE, SolverBudget, UnsolvableError
from tiltyard.solver.policy import BEST
from tiltyard.solver.scenes import SceneLibrary
from tiltyard.solver.solution import _walk


def walked(fighters, max_states):
    """Walk a Serket battle of so many a side. Give the graph, if it fits, and the budget."""
    sides = [
        {"name": side, "side": side, "count": n} for side, n in zip("ab", fighters, strict=True)
    ]
    game = tiltyard.Encounter.from_dict({"system": "serket", "combatants": sides}).game
    budget, policies = SolverBudget(max_states), [BEST, BEST]
    with suppress(UnsolvableError):
        scenes = SceneLibrary(game, policies, budget)
        return _walk(game, policies, [begin(game, ignore)], scenes, budget), budget
    return None, budget


def test_a_hopeless_fight_is_refused_early():
    graph, budget = walked((4, 4), None)
    assert graph is None
    assert budget.share(*budget.spent) < 0.1


def test_a_fight_that_only_just_fits_is_walked_as_if_there_were_no_census(monkeypatch):
    whole, budget = walked((2, 2), 10**9)
    steps, states = budget.spent
    bounds, least_totals = [], census.least_totals
    monkeypatch.setattr(
        census, "least_totals", lambda *visits: bounds.append(least_totals(*visits)) or bounds[-1]
    )
    graph, _ = walked((2, 2), ceil(max(states, steps / STEPS_PER_STATE)))
    assert np.array_equal(graph.targets, whole.targets)
    assert 0 < bounds[-1][0] < steps
    assert 0 < bounds[-1][1] < states


@pytest.mark.parametrize("run", [1, 12])
def test_the_bound_holds_where_every_node_is_as_likely(run):
    """That is where it has least to spare. Paths that meet stay together for a `run` of nodes."""
    paths, size = np.arange(48_000) // 12, 960_000
    for seed in range(10):
        firsts = np.random.default_rng(seed).integers(size // run, size=len(paths) // run)
        nodes = (firsts[:, None] * run + np.arange(run)).ravel()
        (bound,) = census.least_totals(paths, nodes, np.ones(len(nodes)))
        assert size / 2 < bound < size
