"""Solving a batch of duels' sealed plans, on matrices that are made up."""

import numpy as np
import pytest

from tiltyard.bots.learning.menus import Menu
from tiltyard.bots.learning.plans import Rounds

PLANS = 16


def solved(matrices):
    """Give both sides' mixes, and the share of the cells that were scored."""
    asked = []

    def score(rounds, plans):
        asked.extend(zip(rounds.tolist(), *plans.T.tolist(), strict=True))
        first = matrices[rounds, plans[:, 0], plans[:, 1]]
        return np.array([first, 1 - first])

    rounds = Rounds([[Menu(side, range(PLANS)) for side in (0, 1)]] * len(matrices))
    rounds.solve(score, 2, np.random.default_rng(0))
    assert len(asked) == len(set(asked))
    return rounds.mixes[:, 0], rounds.mixes[:, 1], len(asked) / matrices.size


@pytest.mark.parametrize(("duels", "most_scored"), [(3, 1), (200, 0.6)])
def test_neither_side_could_gain_by_any_plan_though_many_cells_go_unscored(duels, most_scored):
    rng = np.random.default_rng(1)
    # As in a fight, some plans are simply better than others.
    worth = rng.random((duels, PLANS, 1)) - rng.random((duels, 1, PLANS))
    matrices = 0.35 + 0.3 * (worth + rng.random((duels, PLANS, PLANS)))
    first, second, scored = solved(matrices)
    ceiling = np.einsum("dij,dj->di", matrices, second).max(axis=1)
    floor = np.einsum("dij,di->dj", matrices, first).min(axis=1)
    assert (ceiling - floor).mean() < 0.003
    assert (ceiling - floor).max() < 0.03
    assert (first.max(axis=1) < 0.9).mean() > 0.3
    assert scored <= most_scored
