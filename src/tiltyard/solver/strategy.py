"""Strategy iteration within one layer.

Values are the first side's score, shifted so that a fight without end is worth 0. The first side
raises them, and the second lowers them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiltyard.solver.budget import TOO_SLOW, UnsolvableError
from tiltyard.solver.chain import Chain
from tiltyard.solver.layers import Layer, OptionMasks, Strategy
from tiltyard.solver.patterns import Floats, Mask, Picks, Preference

NOISE = 1e-13
"""A gain smaller than this may be rounding, and changes no pick."""
TIE = 1e-12
"""Options whose scores are this close count as equal."""

SIGNS = np.array([1.0, -1.0])
_STALLED_ROUNDS = 1e9
_JOINT_STEPS = 6
_SWEEPS_AFRESH, _SWEEPS_IN_A_STEP, _QUIET_SWEEPS = 60, 12, 4
_LONGER = 1e-3
_MOST_DRIFT = 1e-9


class Settled(NamedTuple):
    """A strategy that its sides cannot improve."""

    chain: Chain
    equal: OptionMasks
    """The options that score the same as its picks."""


class _Lookahead(NamedTuple):
    better: Strategy | None
    equal: OptionMasks
    """The options that tie with the picks. It is complete only if `better` is None."""


def equilibrium(layer: Layer, values: Floats) -> Settled:
    """Find best play for everybody who decides in the layer, and fill in its `values`."""
    strategy = layer.first_strategy()
    if any(group.pattern.decisions > 1 for group in layer.groups):
        # A scene is dear to evaluate, so start from the picks that are best if no loop is taken.
        strategy = tuple(
            backup.picks for backup in layer.back_up(values, strategy, Preference(SIGNS, NOISE))
        )
    settled = best_reply(Chain(layer, strategy), values, sides=(1, 0))
    if not hidden_gain(settled, values) <= _MOST_DRIFT:
        raise UnsolvableError(TOO_SLOW)
    return settled


def best_reply(chain: Chain, values: Floats, sides: Sequence[int]) -> Settled:
    """Improve these sides' picks until none can gain. Each waits until those before it cannot."""
    movers = [side for side in sides if side in chain.layer.deciders]
    # Changing both sides' picks at once usually lands on the answer, but can go round in circles.
    joint_steps = _JOINT_STEPS if len(movers) > 1 else 0
    tried = set()
    while True:
        chain.solve(values)
        look = _look_ahead(chain, values, movers)
        if look.better is not None and joint_steps:
            layer, better_picks, joint_steps = chain.layer, look.better, joint_steps - 1
            if not joint_steps and layer.has_only_choices:
                # Where sides can mark time, a fight that is cut short is a far better first guess.
                values[layer.nodes] = 0
                better_picks = _swept(layer, values, layer.first_strategy(), movers, _SWEEPS_AFRESH)
            chain = Chain(layer, better_picks)
            continue
        better, joint_steps = _one_side_better(chain, values, movers, look), 0
        # Only rounding can bring a strategy back.
        if better is None or (fingerprint := _fingerprint(better.strategy)) in tried:
            return _settled(chain, values, look)
        tried.add(fingerprint)
        chain = better


def quickest(settled: Settled, rounds_left: Floats) -> Chain:
    """Pick, among options of equal score, those that end the fight soonest.

    Without this, a side that is sure to win could put its win off for ever.
    """
    (chain, equal), preference = settled, Preference(-np.ones(2), TIE)
    tried = set()
    while True:
        count_rounds_left(chain, rounds_left)
        backups = chain.layer.back_up(
            rounds_left, chain.strategy, preference, equal, count_rounds=True
        )
        better = tuple(backup.picks for backup in backups)
        tried.add(_fingerprint(chain.strategy))
        if _fingerprint(better) in tried:
            return chain
        chain = Chain(chain.layer, better)


def unexploitable(chain: Chain, values: Floats) -> Chain:
    """Change the picks wherever a side relies on an opponent who would do better to stall.

    Iteration proves only the strategy of the side that changes its picks last: the other's is
    merely a best reply to it. So each side has a turn at being the last.
    """
    first, second = (best_reply(chain, values, (1 - side, side)).chain for side in (0, 1))
    both = Chain(chain.layer, _one_side_of(first, second.strategy, 1))
    both.solve(values)
    return both


def hidden_gain(settled: Settled, values: Floats) -> float:
    """Measure the difference that options which seem equal add up to in a slow loop.

    A gain too small to see is taken every time round. True equals give the same values however
    long the fight is drawn out, so this draws it out as far as they allow.
    """
    (chain, equal), preference = settled, Preference(np.ones(2), _LONGER)
    layer = chain.layer
    drift, sides = 0.0, layer.deciders if layer.has_loops and layer.may_be_slow else ()
    if not any(_has_alternatives(layer, equal, side).any() for side in sides):
        return drift
    # Untouched zeros cost nothing, so this takes time by the layer and not by the graph.
    steps, known, tried = np.zeros(len(values)), values[layer.nodes], set[int]()
    while (fingerprint := _fingerprint(chain.strategy)) not in tried:
        tried.add(fingerprint)
        chain.solve(steps, np.ones(len(layer.edges)))
        picks = tuple(
            backup.picks for backup in layer.back_up(steps, chain.strategy, preference, equal)
        )
        if not (longer := _without_false_gains(chain, picks, fixed=True)):
            break
        chain = longer
        chain.solve(values)
        drift, values[layer.nodes] = abs(values[layer.nodes] - known).max(initial=drift), known
    return drift


def count_rounds_left(chain: Chain, rounds_left: Floats) -> None:
    chain.solve(rounds_left, chain.layer.rounds.astype(float), stalled=_STALLED_ROUNDS)


def _look_ahead(chain: Chain, values: Floats, sides: Sequence[int]) -> _Lookahead:
    """Look one step ahead for better picks, for all these sides at once."""
    strategy, equal, changed = [], [], False
    for backup in chain.layer.back_up(values, chain.strategy, _gains_of(sides)):
        strategy.append(backup.picks)
        changed |= backup.changed
        if not changed:
            equal.append([abs(gains) <= TIE for gains in backup.gains])
    return _Lookahead(tuple(strategy) if changed else None, equal)


def _swept(
    layer: Layer, values: Floats, strategy: Strategy, sides: Sequence[int], most: int
) -> Strategy:
    """Look many steps ahead for better picks, by value iteration. `values` are left as they were.

    A sweep costs a twentieth of a linear solve, and finds plans that take several steps to pay.
    """
    known, quiet, preference = values[layer.nodes], 0, _gains_of(sides)
    rolls, chances = layer.rolls
    for _ in range(most):
        values[rolls] = chances @ values
        backups, picks, quiet = layer.back_up(values, strategy, preference), [], quiet + 1
        for group, backup in zip(layer.groups, backups, strict=True):
            values[group.nodes], quiet = backup.slots[-1], quiet * (not backup.changed)
            picks.append(backup.picks)
        strategy = tuple(picks)
        if quiet == _QUIET_SWEEPS:
            break
    values[layer.nodes] = known
    return strategy


def _gains_of(sides: Sequence[int]) -> Preference:
    return Preference(SIGNS * [side in sides for side in (0, 1)], NOISE)


def _settled(chain: Chain, values: Floats, look: _Lookahead) -> Settled:
    return Settled(chain, (look if look.better is None else _look_ahead(chain, values, ())).equal)


def _one_side_better(
    chain: Chain, values: Floats, movers: Sequence[int], together: _Lookahead
) -> Chain | None:
    """Improve the picks of the first of the movers that can gain. Return None if none can."""
    for side in movers:
        alone = together.better is None or len(movers) == 1
        look = together if alone else _look_ahead(chain, values, [side])
        if (picks := look.better) is not None:
            if chain.layer.has_only_choices and chain.layer.has_loops:
                # Those who have had their turn reply on the way, and then have another.
                replying = movers[: movers.index(side) + 1]
                picks = _swept(chain.layer, values, picks, replying, _SWEEPS_IN_A_STEP)
                picks = _one_side_of(chain, picks, side)
            if better := _without_false_gains(chain, picks):
                return better
        stall = _stalling(_settled(chain, values, look), values, side, opposed=side != movers[0])
        if stall is not None:
            return Chain(chain.layer, stall)
    return None


def _without_false_gains(chain: Chain, strategy: Strategy, fixed: bool = False) -> Chain | None:
    """Make one side's changes, except any that close an endless loop. None if that leaves none.

    True gains cannot close one, as round a loop they must sum to nothing. But where a loop is
    seldom left, rounding can make staying in it look like a gain.
    """
    layer, first = chain.layer, None
    while not all(map(np.array_equal, strategy, chain.strategy)):
        # Taking a change back can close another loop, but only among nodes that stalled at first.
        first = first or Chain(layer, strategy, fixed=fixed)
        chances = first.chances if strategy is first.strategy else layer.chances(strategy)
        changed = np.bincount(layer.sources, chances != chain.chances) > 0
        if not (false := changed & first.recurrent(chances)).any():
            return first if strategy is first.strategy else Chain(layer, strategy, fixed=fixed)
        strategy = _only_at(chain, strategy, ~false)
    return None


def _stalling(settled: Settled, values: Floats, side: int, opposed: bool) -> Strategy | None:
    """Find picks that keep the fight going for ever where `side` is doing worse than that.

    Each step of a stall gains nothing, so no comparison of single steps can find one. This finds
    the largest set of such nodes that the side need never leave. When `opposed`, the other side
    may try to leave by any option that costs it nothing; otherwise its picks stand.
    """
    chain, equal = settled
    layer = chain.layer
    trapped = SIGNS[side] * values[layer.nodes] < -NOISE
    if not (layer.has_loops and trapped.any()):
        return None
    preference = Preference(np.where(np.arange(2) == side, -1.0, float(opposed)))
    forced = ~_has_alternatives(layer, equal, side)
    if forced[trapped].all() and not chain.stalls:
        return None
    # Untouched zeros cost nothing, so this takes time by the layer and not by the graph.
    escapes = np.zeros(len(values))
    # One search rules out all that is forced to leave, where backups would take a step at a time.
    while (trapped := trapped & ~chain.may_leave(trapped, through=forced)).any():
        escapes[layer.targets] = 1
        escapes[layer.nodes] = ~trapped
        risks = np.bincount(layer.sources, chain.chances * escapes[layer.targets])
        backups = list(layer.back_up(escapes, chain.strategy, preference, equal))
        for group, backup in zip(layer.groups, backups, strict=True):
            risks[group.places] = group.pattern.entry @ backup.slots
        still_trapped = trapped & (risks == 0)
        if np.array_equal(still_trapped, trapped):
            picks = _one_side_of(chain, [backup.picks for backup in backups], side)
            return _only_at(chain, picks, trapped)
        trapped = still_trapped
    return None


def _has_alternatives(layer: Layer, equal: OptionMasks, side: int) -> Mask:
    """The nodes at which a side could change a pick at no cost."""
    free = np.zeros(len(layer.nodes), bool)
    for group, levels in zip(layer.groups, equal, strict=True):
        if (own := group.pattern.sides == side).any():
            counts = np.concatenate([options.sum(axis=0) for options in levels])
            free[group.places] = (counts[own] > 1).any(axis=0)
    return free


def _one_side_of(chain: Chain, picks: Sequence[Picks], side: int) -> Strategy:
    """The chain's strategy, with one side's picks replaced."""
    return tuple(
        np.where((group.pattern.sides == side)[:, None], new, old)
        for group, new, old in zip(chain.layer.groups, picks, chain.strategy, strict=True)
    )


def _only_at(chain: Chain, picks: Sequence[Picks], nodes: Mask) -> Strategy:
    """The chain's strategy, with the picks at some of the layer's nodes replaced."""
    return tuple(
        np.where(nodes[group.places], new, old)
        for group, new, old in zip(chain.layer.groups, picks, chain.strategy, strict=True)
    )


def _fingerprint(strategy: Strategy) -> int:
    return hash(tuple(picks.tobytes() for picks in strategy))
