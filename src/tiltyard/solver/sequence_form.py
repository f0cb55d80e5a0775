"""Best play in a tree with secrets, by Koller, Megiddo and von Stengel's linear programme."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tiltyard.solver.budget import SECRETS, TOO_MANY_COURSES, UnsolvableError
from tiltyard.solver.costs import MATTERS
from tiltyard.solver.patterns import Floats, Mask
from tiltyard.solver.strategy import NOISE, TIE
from tiltyard.solver.tree import Decisions, Tree

_MOST_SEQUENCES = 30_000
"""Of one side. The programme for so many takes about as long as the solver's whole budget."""
_DUST = 1e-11
_CLOSE_ENOUGH = 1e-10
_TOLERANCES: Any = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


class Reach(NamedTuple):
    """How likely each node is. One that needs fewer `slips` from best play is far likelier."""

    slips: Floats
    chances: Floats


class TreePlay(NamedTuple):
    chances: Floats
    """Of each edge."""
    reach: Reach
    error: float
    as_good: list[Mask]
    """By side and edge: whether what the side does there scores as much as anything."""
    mattering: Floats
    """By node, how many sides have a decision there that matters, for all that they know."""

    def arrays(self) -> dict[str, Any]:
        slips, reach = self.reach
        return self._asdict() | {"slips": slips, "reach": reach}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "TreePlay":
        reach = Reach(arrays["slips"], arrays["reach"])
        error, as_good = float(arrays["error"]), list(arrays["as_good"])
        return cls(arrays["chances"], reach, error, as_good, arrays["mattering"])


def best_play(tree: Tree) -> TreePlay:
    """Find the strategies of the sides that play `best`, and what a best reply gains on them."""
    form = _SequenceForm(tree)
    is_contest = all(len(side.before) for side in form.sides)
    if is_contest:
        plans = [form.safest_plan(side) for side in (0, 1)]
        shares = [_shares(its, plan) for its, plan in zip(form.sides, plans, strict=True)]
        free = [plan[its.before] == 0 for its, plan in zip(form.sides, plans, strict=True)]
    else:
        shares = [_shares(side, np.ones(side.first[-1])) for side in form.sides]
        free = [np.ones(len(side.before), bool) for side in form.sides]
    reach = _reach(tree, form.chances(shares))
    form.fill_in(shares, free, reach)
    plans = [_plan(side, its) for side, its in zip(form.sides, shares, strict=True)]
    gap = abs(form.best_reply(0, plans[1]) + form.best_reply(1, plans[0]))
    chances = form.chances(shares)
    error = gap + NOISE * (1 + len(tree.depths))
    as_good = [form.as_good(side, plans[1 - side]) for side in (0, 1)]
    met = _reach(tree, chances)
    mattering = form.mattering(0, plans, met) + form.mattering(1, plans, met)
    return TreePlay(chances, reach if is_contest else met, error, as_good, mattering)


class _SequenceForm:
    """A plan gives each of a side's sequences the chance that the side takes all of it."""

    def __init__(self, tree: Tree) -> None:
        from scipy.sparse import csr_array

        self._tree, self.sides = tree, [tree.decisions(side) for side in (0, 1)]
        self._endings = np.zeros(len(tree.game.sides) + 1)
        self._endings[0], self._endings[-1] = 1, tree.game.no_winner_worth(0)
        self._allowed = [tree.allowed(side, its) for side, its in enumerate(self.sides)]
        reach, last = _reach(tree, tree.chances), tree.targets < 0
        luck = (reach.chances * (reach.slips == 0))[tree.sources] * tree.chances
        first, second = (side.latest[last] for side in self.sides)
        shape = int(self.sides[0].first[-1]), int(self.sides[1].first[-1])
        scores = csr_array((luck[last] * self._endings[tree.targets[last]], (first, second)), shape)
        self._payoffs = scores, -scores.T.tocsr()

    def chances(self, shares: list[Floats]) -> Floats:
        first, second = (its[side.taken] for side, its in zip(self.sides, shares, strict=True))
        return np.asarray(self._tree.chances * first * second)

    def best_reply(self, side: int, rival_plan: Floats) -> float:
        """The most that a side can get against a plan."""
        return float(self._gains(side, rival_plan)[0])

    def as_good(self, side: int, rival_plan: Floats) -> Mask:
        own, gains = self.sides[side], self._gains(side, rival_plan)
        if len(own.before):
            gains[1:] -= np.maximum.reduceat(gains, own.first[:-1])[_sets_of_sequences(own)]
        return np.asarray((gains[own.taken] >= -TIE) | (own.taken == 0))

    def mattering(self, side: int, plans: list[Floats], reach: Reach) -> Floats:
        own, gains = self.sides[side], self._gains(side, plans[1 - side])
        deciding, found = own.set_of >= 0, np.zeros(len(own.set_of))
        if deciding.any():
            gains[np.isinf(gains)] = np.nan  # The side's policy does not allow these.
            best, worst = (pick.reduceat(gains, own.first[:-1]) for pick in (np.fmax, np.fmin))
            met = np.bincount(own.set_of[deciding], (reach.chances * (reach.slips == 0))[deciding])
            # The gains are weighted by all that leads to a set, but for the side's own choices.
            matters = (best - worst) * plans[side][own.before] >= MATTERS * met
            found[deciding] = matters[own.set_of[deciding]]
        return found

    def _gains(self, side: int, rival_plan: Floats) -> Floats:
        """The most that each sequence can lead to, weighted by the dice and the rival's plan."""
        own, gains = self.sides[side], self._payoffs[side] @ rival_plan
        gains[~self._allowed[side]] = -np.inf
        for sets, sequences, starts in reversed(list(_by_depth(own))):
            np.add.at(gains, own.before[sets], np.maximum.reduceat(gains[sequences], starts))
        return np.asarray(gains)

    def safest_plan(self, side: int) -> Floats:
        """Of the plans that guarantee most, find the one that does best against careless play.

        Any of them is best play, but another might let a rival's blunder go unpunished.
        """
        from scipy.optimize import linprog
        from scipy.sparse import csr_array, hstack

        own, rival, payoffs = self.sides[side], self.sides[1 - side], self._payoffs[side]
        if max(payoffs.shape) > _MOST_SEQUENCES:
            raise UnsolvableError(TOO_MANY_COURSES)
        # The unknowns are the plan, and then what it secures at each of the rival's sets.
        size, flows, replies = payoffs.shape[0], _flows(own), _flows(rival)
        scaled = payoffs / max(abs(payoffs).max(), _DUST)
        limits: Any = hstack([-scaled.T, replies.T], format="csr")[self._allowed[1 - side]]
        sums: Any = hstack([flows, csr_array((flows.shape[0], replies.shape[0]))])
        bounds: Any = np.tile([-np.inf, np.inf], (limits.shape[1], 1))
        bounds[:size] = np.outer(self._allowed[side], [0, 1])

        def maximised(gains: Floats) -> Any:
            totals = np.zeros(limits.shape[0]), np.eye(1, flows.shape[0])[0]
            return linprog(
                -gains, limits, totals[0], sums, totals[1], bounds, options=_TOLERANCES
            ).x

        if (safe := maximised(np.eye(1, len(bounds), size)[0])) is None:
            raise UnsolvableError(f"{SECRETS}, and rounding hides the best way to keep them")
        bounds[size, 0], careless = (
            safe[size],
            _plan(rival, _shares(rival, self._allowed[1 - side].astype(float))),
        )
        keen = maximised(np.append(np.asarray(scaled @ careless), np.zeros(replies.shape[0])))
        plans = [_plan(own, _shares(own, one[:size])) for one in (keen, safe) if one is not None]
        replies = [self.best_reply(1 - side, plan) for plan in plans]
        return plans[0 if replies[0] <= replies[-1] + _CLOSE_ENOUGH else -1]

    def fill_in(self, shares: list[Floats], free: list[Mask], reach: Reach) -> None:
        """At each `free` set take the best action, given how the set is most likely reached."""
        tree = self._tree
        scores = np.append(np.zeros(len(tree.spot_of)), self._endings)
        for depth, (nodes, edges) in reversed(list(enumerate(tree.depths))):
            ahead, sources = scores[tree.targets[edges]], tree.sources[edges]
            for side, own in enumerate(self.sides):
                if not free[side][sets := own.depths[depth]].any():
                    continue
                rival = shares[1 - side][self.sides[1 - side].taken[edges]]
                weights = _beliefs(own.set_of[nodes], reach, nodes)[sources - nodes.start]
                weights *= tree.chances[edges] * rival * (1 - 2 * side)
                gains = np.bincount(own.taken[edges], weights * ahead, own.first[-1])
                gains[~self._allowed[side]] = -np.inf
                for number in sets.start + np.flatnonzero(free[side][sets]):
                    options = slice(*own.first[number : number + 2])
                    best = np.argmax(gains[options] >= gains[options].max() - TIE)
                    shares[side][options] = np.arange(options.stop - options.start) == best
            first, second = (shares[side][self.sides[side].taken[edges]] for side in (0, 1))
            worth = tree.chances[edges] * first * second * ahead
            scores[nodes] = np.bincount(sources - nodes.start, worth)


def _beliefs(sets: np.ndarray, reach: Reach, nodes: slice) -> Floats:
    """Share out each set's chance among those of its nodes that need fewest slips."""
    sets = np.unique(sets, return_inverse=True)[1]
    fewest = np.full(len(sets), np.inf)
    np.minimum.at(fewest, sets, reach.slips[nodes])
    weights = reach.chances[nodes] * (reach.slips[nodes] == fewest[sets])
    return np.asarray(weights / np.bincount(sets, weights)[sets])


def _reach(tree: Tree, chances: Floats) -> Reach:
    reach = Reach(np.zeros(len(tree.spot_of)), np.ones(len(tree.spot_of)))
    for _, edges in tree.depths:
        sources, slips = tree.sources[edges], chances[edges] == 0
        tree.pass_down(edges, reach.slips[sources] + slips, reach.slips)
        tree.pass_down(edges, reach.chances[sources] * (chances[edges] + slips), reach.chances)
    return reach


def _by_depth(side: Decisions) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Yield the sets at each depth that has any, their sequences, and where each set's begin."""
    for sets in side.depths:
        if sets.start < sets.stop:
            start, stop = side.first[[sets.start, sets.stop]]
            yield sets, slice(start, stop), side.first[sets] - start


def _sets_of_sequences(side: Decisions) -> np.ndarray:
    return np.repeat(np.arange(len(side.before)), np.diff(side.first))


def _shares(side: Decisions, plan: Floats) -> Floats:
    """Give each option's chance at its set. They are even at a set that the plan avoids."""
    sets, weights = _sets_of_sequences(side), np.where(plan[1:] > _DUST, plan[1:], 0)
    weights += np.bincount(sets, weights)[sets] == 0
    return np.append(1, weights / np.bincount(sets, weights)[sets])


def _plan(side: Decisions, shares: Floats) -> Floats:
    plan, before = shares.copy(), np.append(0, side.before[_sets_of_sequences(side)])
    for _, sequences, _ in _by_depth(side):
        plan[sequences] *= plan[before[sequences]]
    return plan


def _flows(side: Decisions) -> Any:
    """The sums that a plan keeps to: it starts at 1, and each set passes on all that it gets."""
    from scipy.sparse import csr_array

    sets, size = np.arange(len(side.before)) + 1, side.first[-1]
    rows = np.concatenate([[0], _sets_of_sequences(side) + 1, sets])
    signs = np.append(np.ones(size), -np.ones(len(sets)))
    return csr_array(
        (signs, (rows, np.append(np.arange(size), side.before))), (len(sets) + 1, size)
    )
