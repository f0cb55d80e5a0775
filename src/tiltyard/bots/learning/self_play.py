"""Learning a fight by playing it, and playing it to measure it. Work is counted, never timed."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.bots.learning.inputs import Inputs
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import Optimiser
from tiltyard.bots.learning.players import Moved, Mover, Players
from tiltyard.bots.learning.stepper import ASKED, ROUNDS, Stepper
from tiltyard.bots.playout import ENDLESS, limits

Starts = Callable[[int], Ints]
"""Gives the first rows of so many fights."""

_MOVES_IN_A_LESSON, _LESSONS, _LESSONS_KEPT = 8, 50, 10
_MOVES_BETWEEN_MARKS = 48
_FEWEST_FIGHTS, _MOST_FIGHTS = 16, 512
_EXPLORING = 0.1
_TRACE = 0.9
"""How much of what later moves reveal is carried back to each earlier one."""
_PATIENCE = 0.9998
"""Each move draws a score this way towards an endless fight's, so a winner does not dawdle."""
_SAMPLES_IN_A_STEP, _PASSES = 256, 4
_WORK_OF_A_STEP, _WORK_FOR_A_COMBATANT = 500, 0.4


class Move(NamedTuple):
    """One move in each of some fights."""

    inputs: Inputs
    expected: Floats
    guesses: Floats
    going: Ints


def learn(
    look: Lookahead,
    players: Players,
    starts: Starts,
    work: float,
    rate: float,
    check: Callable[[], object],
) -> None:
    """Train the players' judge in place."""
    stepper, network, rng = look.stepper, players.judge, look.rng
    mover, optimisers, began = (
        Mover(look, players),
        list(map(Optimiser, network.layers)),
        stepper.work,
    )
    moves = deque[Move](maxlen=_LESSONS_KEPT * _MOVES_IN_A_LESSON)
    rows, ages, ended, lengths = starts(_FEWEST_FIGHTS), np.zeros(_FEWEST_FIGHTS), 0, 0.0
    while (done := (stepper.work - began) / work) < 1:
        check()
        before = stepper.work
        for _ in range(_MOVES_IN_A_LESSON):
            inputs = stepper.inputs(rows)
            rows, expected, guesses, *_ = mover.move(rows, _EXPLORING)
            ages, over = ages + 1, rows[:, ASKED] <= len(look.endless)
            ended, lengths = ended + int(over.sum()), lengths + ages[over].sum()
            # A fight that stalls would otherwise crowd out all the others.
            over |= ages > (50 + 4 * lengths / ended if ended else 300)
            moves.append(Move(inputs, expected, guesses, ~over))
            rows[over], ages[over] = starts(int(over.sum())), 0
        parts = zip(*(move.inputs for move in moves), strict=True)
        inputs = Inputs(*(np.concatenate(part, axis=-1) for part in parts))
        targets = targets_of(moves, look.endless)
        for _ in range(max(_PASSES * len(rows) * _MOVES_IN_A_LESSON // _SAMPLES_IN_A_STEP, 4)):
            picks = rng.integers(targets.shape[1], size=_SAMPLES_IN_A_STEP)
            slopes = network.slopes(stepper.layout, inputs.picked(picks), targets[:, picks])
            for optimiser, slope in zip(optimisers, slopes, strict=True):
                optimiser.step(slope, rate * (1.02 - done))
            seats = len(stepper.game.names) + 2
            stepper.spent += _WORK_OF_A_STEP + _WORK_FOR_A_COMBATANT * seats * len(picks)
        # As many fights go side by side as leaves time for all the lessons.
        room = min(work / _LESSONS / (stepper.work - before), 2)
        size = int(np.clip(len(rows) * room, _FEWEST_FIGHTS, _MOST_FIGHTS))
        rows = stepper.tidied(rows[:size])
        rows = np.concatenate([rows, starts(size - len(rows))])
        ages = np.concatenate([ages, np.zeros(size)])[:size]


def targets_of(moves: Sequence[Move], endless: Floats, trace: float = _TRACE) -> Floats:
    """What each score should have been: its look ahead, and later surprises less their luck."""
    targets = [moves[-1].guesses]
    for _, expected, guesses, going in reversed(moves):
        target, both = expected.copy(), slice(min(len(going), targets[-1].shape[1]))
        target[:, both] += trace * going[both] * (targets[-1][:, both] - guesses[:, both])
        targets.append(endless + _PATIENCE * (target - endless))
    return np.hstack(targets[:0:-1]).astype(np.float32)


class Fights(NamedTuple):
    """How some fights went, by fight."""

    endings: Ints
    """The winning side, the number of sides for a draw, -1 if cut off, or else `ENDLESS`."""
    rounds: Ints
    luck: Floats
    """By side too. Taking it from a side's score keeps the mean, and narrows the spread."""


class Step(NamedTuple):
    """One move in each of the fights that were still going."""

    number: int
    """It goes back to 0 if the fights begin again, in a slower stepper."""
    fights: Ints
    rows: Ints
    moved: Moved
    stepper: Stepper


Watch = Callable[[Step], object]


def play(
    look: Lookahead, players: Players, rows: Ints, rounds: int, work: float, watch: Watch = bool
) -> Fights:
    """Play fights that are so many rounds old to their ends, or until the work runs out."""
    stepper, mover, size = look.stepper, Mover(look, players), len(rows)
    last_round, most_steps = limits(stepper.game, rounds)
    fights = Fights(np.full(size, -1), np.zeros(size, int), np.zeros((len(look.endless), size)))
    going, work = np.arange(size), stepper.work + work
    marks, is_sure = rows[:, :ROUNDS].copy(), np.zeros(size, bool)
    for number in range(most_steps):
        fights.rounds[going] = rounds + rows[:, ROUNDS]
        over = rows[:, ASKED] <= len(look.endless)
        fights.endings[going[over]] = rows[over, ASKED]
        # A fight that has come back to a mark by no chance at all will go round for ever.
        circling = is_sure[going] & (marks[going] == rows[:, :ROUNDS]).all(axis=1) & ~over
        fights.endings[going[circling]] = ENDLESS
        on = ~over & ~circling & (fights.rounds[going] <= last_round)
        if not on.any() or stepper.work > work:
            break
        rows, going = stepper.tidied(kept := rows[on]), going[on]
        if number % _MOVES_BETWEEN_MARKS == _MOVES_BETWEEN_MARKS - 1 or rows is not kept:
            marks[going], is_sure[going] = rows[:, :ROUNDS], True
        moved = mover.move(rows)
        watch(Step(number, going, rows, moved, stepper))
        fights.luck[:, going] += moved.guesses - moved.expected
        is_sure[going] &= moved.chances > 1 - 1e-9
        rows = moved.rows
    return fights
