import numpy as np
import pytest

from tiltyard.solver.visits import visits


@pytest.mark.parametrize("steps_of_a_hub", [2, 3])
def test_visits_through_large_and_small_loops_agree_with_a_dense_solve(steps_of_a_hub, monkeypatch):
    monkeypatch.setattr("tiltyard.solver.visits._STEPS_OF_A_HUB", steps_of_a_hub)
    rng, sizes = np.random.default_rng(0), [3, 300, 1, 1, 5, 280, 270, 2]
    size, firsts = sum(sizes), np.cumsum(sizes) - sizes
    rings = [
        np.roll(np.arange(first, first + n), 1) for first, n in zip(firsts, sizes, strict=True)
    ]
    nodes, names = np.arange(size), rng.permutation(size)
    tails = names[np.tile(nodes, 2)]
    heads = names[np.concatenate([*rings, rng.integers(nodes, size)])]
    chances, entering = rng.random(2 * size) / 2, rng.random(size)
    steps = np.zeros((size, size))
    np.add.at(steps, (heads, tails), chances)
    wanted = np.linalg.solve(np.eye(size) - steps, entering)
    assert visits(size, tails, heads, chances)(entering) == pytest.approx(wanted)
