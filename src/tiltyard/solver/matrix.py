"""Many small zero-sum matrix games at once, by the simplex method on a stack of tableaux.

A general solver takes milliseconds to set each one up, and stops at about seven digits.
"""

import numpy as np

from tiltyard.solver.patterns import Floats, Mask

_NARROWEST = 1e-3
"""Payoffs are stretched to fill a range of 1, but never so far that rounding looks like a gain."""
_NO_GAIN = 1e-12
_SMALLEST_PIVOT = 1e-11
_SLACK = 1e-13
_DUST = 1e-10
_PIVOTS_PER_ACTION = 12


def safest_mixes(payoffs: Floats, dislikes: Floats) -> Floats:
    """Find the mix that guarantees most in each game. `payoffs` go by game, action and reply.

    Of mixes that guarantee the same, it takes the one with the least of the actions' `dislikes`.
    Nothing here proves a mix: its caller must try it against a best reply.
    """
    games, actions, replies = payoffs.shape
    losses = payoffs.max(axis=(1, 2), keepdims=True) - payoffs
    losses /= np.maximum(losses.max(axis=(1, 2), keepdims=True), _NARROWEST)
    # The most weight that can be put on the actions while no reply makes it lose more than 1.
    tableaux = np.zeros((games, replies + 2, actions + 1))
    tableaux[:, :replies, :actions] = 1 + losses.swapaxes(1, 2)
    tableaux[:, :replies, actions] = 1
    tableaux[:, replies, :actions], tableaux[:, replies + 1, :actions] = -1, dislikes
    # Each row and column stands for an action or, from `actions` on, for a reply's slack.
    rows = np.tile(actions + np.arange(replies), (games, 1))
    columns = np.tile(np.arange(actions), (games, 1))
    going = np.arange(games)
    for _ in range(_PIVOTS_PER_ACTION * (actions + replies)):
        column, gains = _entering(tableaux[going, replies:, :actions])
        going, column = going[gains], column[gains]
        if not len(going):
            break
        row = _leaving(tableaux[going, :replies, column], tableaux[going, :replies, actions])
        tableaux[going] = _pivoted(tableaux[going], row, column)
        rows[going, row], columns[going, column] = columns[going, column], rows[going, row]
    weights = np.zeros((games, actions + replies))
    np.put_along_axis(weights, rows, tableaux[:, :replies, actions], axis=1)
    mixes = np.where(weights[:, :actions] > _DUST, weights[:, :actions], 0)
    mixes[~mixes.any(axis=1)] = 1
    return np.asarray(mixes / mixes.sum(axis=1, keepdims=True))


def _entering(costs: Floats) -> tuple[np.ndarray, Mask]:
    """Pick the column that gains most, or else the least disliked of those that lose nothing."""
    first, second = costs.swapaxes(0, 1)
    solved = first.min(axis=1, keepdims=True) >= -_NO_GAIN
    wanted = np.where(solved, np.where((first <= _NO_GAIN) & (second < -1e-9), second, 0), first)
    return wanted.argmin(axis=1), wanted.min(axis=1) < 0


def _leaving(pivots: Floats, room: Floats) -> np.ndarray:
    """Harris's ratio test: of the rows that run out at about the same time, the largest pivot."""
    usable = pivots > _SMALLEST_PIVOT
    divisors, room = np.where(usable, pivots, 1), np.where(usable, np.maximum(room, 0), np.inf)
    limit = ((room + _SLACK) / divisors).min(axis=1, keepdims=True)
    return np.asarray(np.where(room / divisors <= limit, pivots, -np.inf).argmax(axis=1))


def _pivoted(tableaux: Floats, row: np.ndarray, column: np.ndarray) -> Floats:
    each = np.arange(len(tableaux))
    pivots = tableaux[each, row, column][:, None]
    across, down = tableaux[each, row] / pivots, tableaux[each, :, column]
    tableaux -= down[:, :, None] * across[:, None, :]
    tableaux[each, row], tableaux[each, :, column] = across, -down / pivots
    tableaux[each, row, column] = 1 / pivots[:, 0]
    return tableaux
