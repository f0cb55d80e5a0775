"""Knowing soon that a walk will not fit its budget, from how seldom random paths meet."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from math import inf

import numpy as np

from tiltyard.compiler import NotCompiledError
from tiltyard.compiler.batches import Walk
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats

_FIRST_SHARE, _LAST_SHARE = 1 / 32, 1 / 8
"""How much of the budget has been spent when each census is taken."""
_WORTH_ANOTHER = 1 / 4
"""The second is taken only if the first found this much of the budget to be needed."""
_STATES_FOR_A_PATH, _FEWEST_PATHS, _MOST_PATHS, _PATH_LENGTH = 8, 500, 20_000, 12
_MISSED_MEETINGS, _DEVIATIONS = 20, 12
"""Paths may have met less often than usual. Allow for so many more meetings, and so many standard
deviations more. That is generous, since two paths that have met may go on together."""


class Census:
    """Stops a walk that is all but sure to run out of budget. Its seeds are fixed."""

    def __init__(self, budget: SolverBudget, weight: float) -> None:
        """`weight` is what the budget is charged for a state."""
        self._budget, self._weight, self._due = budget, weight, _FIRST_SHARE

    def take_if_due(self, walk: Walk, prices: Callable[[Ints], tuple[Ints, Ints, Floats]]) -> None:
        """`prices` gives the pattern, the exits and the cost in steps of each of some questions."""
        budget, due = self._budget, self._due
        if budget.share(*budget.spent) < due or walk.is_complete:
            return
        self._due = inf
        paths = min(int(due * budget.max_states / self._weight / _STATES_FOR_A_PATH), _MOST_PATHS)
        if paths < _FEWEST_PATHS:
            return
        # The walk reports a fault in the rules itself, if it gets that far.
        with suppress(NotCompiledError):
            visits = islice(walk.wander(paths, lambda asked: prices(asked)[1]), _PATH_LENGTH)
            numbers, nodes, questions = map(np.concatenate, zip(*visits, strict=True))
            costs = prices(questions)[2], np.full(len(nodes), self._weight)
            needed = budget.share(*least_totals(numbers, nodes, *costs))
            if needed > 1:
                raise budget.too_large()
            if needed > _WORTH_ANOTHER and due < _LAST_SHARE:
                self._due = _LAST_SHARE


def least_totals(paths: Ints, nodes: Ints, *costs: Floats) -> list[float]:
    """Bound from below each cost's total over all nodes, given each visit's path, node and costs.

    This is Chao's capture-recapture estimator. It goes by the nodes that just one path met and
    those that just two did, and errs low however much likelier some nodes are than others.
    """
    if not len(nodes):
        return [0.0] * len(costs)
    order = np.lexsort((paths, nodes))
    paths, nodes = paths[order], nodes[order]
    is_new_node = np.append(True, nodes[1:] != nodes[:-1])
    is_new_path = is_new_node | np.append(True, paths[1:] != paths[:-1])
    firsts = np.flatnonzero(is_new_node)
    meetings = np.add.reduceat(is_new_path, firsts, dtype=int)

    def total(met: Floats) -> float:
        once, twice = met[meetings == 1], met[meetings == 2]
        bad_luck = _MISSED_MEETINGS * met.max() + _DEVIATIONS * np.sqrt(twice @ twice)
        return float(met.sum() + once.sum() ** 2 / (2 * (twice.sum() + bad_luck)))

    return [total(cost[order[firsts]]) for cost in costs]
