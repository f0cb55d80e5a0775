"""Scoring answers, by following their dice to the next decision, where a network guesses."""

from math import ceil
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints, Mask, staggered, sums
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.python_stepper import PythonStepper
from tiltyard.bots.learning.stepper import ASKED, NO_ANSWER, ROUNDS, Kind, Stepper

_CELLS_AT_ONCE = 600_000
"""That is inputs times combatants, and keeps a layer within the processor's cache."""
_MOST_ROLLS_IN_A_ROW = 400
_ANSWERS_IN_FULL = 100
_IMPATIENCE, _STALLING = 0.005, 0.9
_WORK_OF_A_CALL, _WORK_FOR_A_COMBATANT = 250, 0.2


class Ends(NamedTuple):
    """The rows that some answers lead to."""

    owners: Ints
    """The place of each row's answer."""
    rows: Ints
    weights: Floats
    entries: Floats
    """The ledger's, on the way to each row. They are empty unless costs were wanted."""
    is_sure: Mask
    """By answer, whether it can lead to only one place, however many dice are rolled on the way."""


class Lookahead:
    def __init__(self, stepper: Stepper, seed: int, throws: int, in_all: int = 0) -> None:
        """An answer's dice are listed if they have about `throws` outcomes, and else sampled.

        The actions of a choice get more, if they are so few as to have less than `in_all`.
        """
        self._in_all = in_all
        self.stepper, self.rng, self.throws = stepper, np.random.default_rng(seed), throws
        game = stepper.game
        worths = np.array([game.no_winner_worth(side) for side in range(len(game.sides))])
        self.endless = (worths / (worths.sum() or 1)).astype(np.float32)[:, None]
        """The scores of a fight that nobody wins."""
        self._endings = np.hstack([np.eye(len(worths), dtype=np.float32), self.endless])

    def guesses(self, network: Network, rows: Ints) -> Floats:
        """Give the scores, by side and row. Those of a fight that is over are no guess."""
        stepper, asked = self.stepper, rows[:, ASKED]
        scores = self._endings.take(asked, axis=1, mode="clip")
        going, seats = np.flatnonzero(asked > len(self.endless)), len(stepper.game.names)
        # Every miss, and every blow that is more than enough, leads to the same place.
        prints = stepper.fingerprints(rows)[going]
        _, firsts, places = np.unique(prints, return_index=True, return_inverse=True)
        distinct = going[np.sort(firsts)]
        size = min(
            max(_CELLS_AT_ONCE // (seats * (network.inputs + 3 * stepper.layout.features)), 16),
            2048,
        )
        for first in range(0, len(distinct), size):
            part = distinct[first : first + size]
            scores[:, part] = network.scores(stepper.layout, stepper.inputs(rows[part]))
            stepper.charge_overhead(_WORK_OF_A_CALL)
            stepper.spent += _WORK_FOR_A_COMBATANT * (seats + 2) * len(part)
        scores[:, going] = scores[:, going[firsts[places]]]
        return scores

    def scores(self, network: Network, rows: Ints, roots: Ints, answers: Ints) -> Floats:
        """Score some answers, by side. `roots` gives the place in `rows` that each one answers."""
        # A large matrix of plans gets fewer throws for each, whose errors then average out.
        share = min(_ANSWERS_IN_FULL * len(np.unique(roots)) / len(roots), 1)
        owners, ends, weights, *_ = self.ends(rows, roots, answers, ceil(share * self.throws))
        return sums(owners, self.guesses(network, ends) * weights, len(roots))

    def action_scores(
        self,
        network: Network,
        rows: Ints,
        roots: Ints,
        places: Ints,
        stalls: bool = False,
        restless: Mask | bool = False,
    ) -> Floats:
        """Score some actions, leaning a little towards an endless fight if they can hurt nobody.

        To a side that is ahead, marking time looks as good as attacking, and might last for ever.
        A sure way to do it is taken to last, where that side is `restless` or where any `stalls`.
        """
        stepper, size = self.stepper, len(roots)
        throws = max(self.throws, self._in_all * len(np.unique(roots)) // size)
        owners, ends, weights, _, is_sure = self.ends(rows, roots, places[:, None], throws)
        scores = sums(owners, self.guesses(network, ends) * weights, size)
        is_hurt = stepper.is_anybody_hurt(rows, ends, roots[owners])
        is_idle = np.ones(size, bool)
        is_idle[owners[is_hurt | (stepper.kinds[ends[:, ASKED]] != Kind.CHOICE)]] = False
        sides = stepper.sides[rows[roots, ASKED]]
        is_ahead = scores[sides, np.arange(size)] > self.endless[sides, 0]
        lean = np.where(stalls | is_ahead & restless, _STALLING, _IMPATIENCE)
        lean = is_idle * np.where(is_sure, lean, _IMPATIENCE / 2)
        return np.asarray(scores + lean * (self.endless - scores))

    def ends(
        self,
        rows: Ints,
        roots: Ints,
        answers: Ints,
        throws: int,
        *,
        costs: bool = False,
    ) -> Ends:
        """Follow some answers through their dice.

        The answers to one row meet the same luck, so that chance seldom decides between them.
        """
        stepper, found, is_sure = self.stepper, [], np.ones(len(roots), bool)

        def step(rows: Ints, answers: Ints) -> tuple[Ints, Floats]:
            if costs:
                return stepper.after_with_entries(rows, answers)
            return stepper.after(rows, answers), np.empty((len(rows), 0))

        owners: Ints = np.arange(len(roots))
        weights: Floats = np.ones(len(roots))
        size, rounds, (rows, entries) = len(rows), rows[roots, ROUNDS], step(rows[roots], answers)
        for _ in range(_MOST_ROLLS_IN_A_ROW):
            rolling = stepper.kinds[rows[:, ASKED]] == Kind.ROLL
            # Where whole rounds go by with nothing to decide, the network guesses between them.
            rolling &= rows[:, ROUNDS] < rounds[owners] + 2
            if not rolling.any():
                break
            found.append((owners[~rolling], rows[~rolling], weights[~rolling], entries[~rolling]))
            owners, rows, weights = owners[rolling], rows[rolling], weights[rolling]
            luck, asked = staggered(self.rng.random(size)[roots[owners]], owners), rows[:, ASKED]
            case, outcome, weights, listed = stepper.dice.spread(asked, weights, throws, luck)
            is_sure[owners[~listed]] = False
            places = outcome - stepper.dice.firsts[asked[case]]
            rows, more = step(rows[case], places[:, None])
            owners, entries = owners[case], entries[rolling][case] + more if costs else more
            if isinstance(stepper, PythonStepper) and not costs:
                owners, rows, weights = _merged(owners, rows, weights)
                entries = entries[: len(rows)]
        found.append((owners, rows, weights, entries))
        owners, rows, weights, entries = map(np.concatenate, zip(*found, strict=True))
        prints, any_one = stepper.fingerprints(rows), np.zeros(len(roots), np.int64)
        any_one[owners] = prints
        is_sure[owners[prints != any_one[owners]]] = False
        return Ends(owners, rows, weights, entries, is_sure)

    def values(self, network: Network, rows: Ints) -> Floats:
        """Guess the scores at rows that may be waiting for dice."""
        scores, going = self.guesses(network, rows), self.stepper.kinds[rows[:, ASKED]] == Kind.ROLL
        if len(rolling := np.flatnonzero(going)):
            nothing = np.full((len(rolling), 1), NO_ANSWER)
            scores[:, rolling] = self.scores(network, rows, rolling, nothing)
        return scores


def _merged(owners: Ints, rows: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """A plain `Game` often reads every face of a die, though most of them lead to one state."""
    keys = (owners << 40) + (rows[:, 0] << 8) + rows[:, -1] % 256
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    # Their order must not depend on how the states happen to be numbered.
    order = firsts.argsort()
    return owners[firsts[order]], rows[firsts[order]], sums(places, weights[None], 0)[0, order]
