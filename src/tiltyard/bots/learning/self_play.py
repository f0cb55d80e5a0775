"""Learning a fight by playing it, and playing it to measure it. Work is counted, never timed."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints, Mask
from tiltyard.bots.learning.exploring import Explorer
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.inputs import Inputs
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import Optimiser
from tiltyard.bots.learning.players import Moved, Mover, Players
from tiltyard.bots.learning.stepper import ASKED, ROUNDS, Kind, Stepper
from tiltyard.bots.playout import ENDLESS, limits
from tiltyard.jobs import stop_if_cancelled

Starts = Callable[[int], Ints]
"""Gives the first rows of so many fights."""

_MOVES_IN_A_LESSON, _LESSONS, _LESSONS_KEPT = 8, 50, 10
_FEWEST_FIGHTS, _MOST_FIGHTS = 16, 512
_PATIENCE = 0.9998
"""Each move draws a score this way towards an endless fight's, so a winner does not dawdle."""
_LESSONS_IN_A_LONG_FIGHT, _SHARE_FOR_WHOLE_FIGHTS = 110, 0.35
_RESTLESS_MOVES = 64
_LESSON_TO_OVERHEADS = 2.5
"""A lesson gets at least this many times its overheads, or it would pay for hardly any fights."""
_SAMPLES_IN_A_STEP, _PASSES, _FEWEST_STEPS = 256, 4, 4
_WORK_OF_A_STEP, _WORK_FOR_A_COMBATANT = 500, 0.4


class Teaching(NamedTuple):
    trace: float
    """How much of what later moves reveal is carried back to each earlier one. Once a network
    guesses well, its guesses teach it more than the noisy results of a few fights."""
    most_steps: int
    """A lesson earns a step of training for each fight that ends in it, up to so many."""
    averaged_from: float
    """The network that is kept is the mean of those from this share of the work on. Any one of
    them may have been led astray by its last few fights."""
    pull: float
    """Where a result is certain, a lead that is not drawn back grows until every position near by
    is guessed to be certain too, one way or the other."""


USUAL = Teaching(0.9, 16, 0.65, 0.02)
FOR_SHIPPED = Teaching(0.5, _FEWEST_STEPS, inf, 0)
"""A network that ships is taught already, and more steps would make it too sure of itself."""


class Move(NamedTuple):
    """One move in each of some fights."""

    inputs: Inputs
    expected: Floats
    guesses: Floats
    going: Mask


class Samples(NamedTuple):
    """Positions to learn from, and the scores that should be guessed for them."""

    inputs: Inputs
    targets: Floats

    @classmethod
    def of(cls, moves: Sequence[Move], endless: Floats, trace: float) -> "Samples":
        return cls(_joined([move.inputs for move in moves]), _targets(moves, endless, trace))

    def drawn(self, size: int, rng: np.random.Generator) -> "Samples":
        picks = rng.integers(self.targets.shape[1], size=size)
        return Samples(self.inputs.picked(picks), self.targets[:, picks])


def _joined(inputs: Sequence[Inputs]) -> Inputs:
    return Inputs(*(np.concatenate(part, axis=-1) for part in zip(*inputs, strict=True)))


class _Circles:
    """Sees when a fight comes back to where it was by no chance at all, by Brent's method.

    The first time, that only shows that the bot has been dawdling. The fight is then `restless`
    for a while. If no dice come of that and it goes round again, it will do so for ever.
    """

    def __init__(self, rows: Ints) -> None:
        self._marks = rows[:, :ROUNDS].copy()
        self._ages, self._tries = np.zeros((2, len(rows)), int)
        """The moves since anything was left to chance, and of those since the first circle."""

    @property
    def restless(self) -> Mask:
        return (self._tries > 0) & (self._tries <= _RESTLESS_MOVES)

    @property
    def is_first(self) -> Mask:
        """Whether the last move closed the first circle."""
        return np.equal(self._tries, 1)

    def endless(self, moved: Moved) -> Mask:
        rows, is_sure = moved.rows[:, :ROUNDS], moved.is_sure
        is_back = is_sure & np.equal(self._marks, rows).all(axis=1)
        self._tries = (self._tries + (is_back | (self._tries > 0))) * is_sure
        self._ages = (self._ages + 1) * is_sure
        is_due = self._ages & self._ages - 1 == 0
        self._marks[is_due] = rows[is_due]
        return np.asarray(is_back & (self._tries > _RESTLESS_MOVES))

    def restart(self, fights: Mask, rows: Ints) -> None:
        self._marks[fights] = rows[fights, :ROUNDS]
        self._ages[fights] = self._tries[fights] = 0

    def keep(self, fights: Mask | Ints) -> None:
        self._marks, self._ages = self._marks[fights], self._ages[fights]
        self._tries = self._tries[fights]


class _Fights:
    """The fights that are learned from. As each ends, another begins."""

    def __init__(self, look: Lookahead, players: Players, starts: Starts) -> None:
        self._look, self._mover, self._starts = look, Mover(look, players), starts
        self.rows, self._ages = starts(_FEWEST_FIGHTS), np.zeros(_FEWEST_FIGHTS)
        self.explorer = Explorer(_FEWEST_FIGHTS, look.stepper.game, look.rng)
        self._circles = _Circles(self.rows)
        self._ended, self._total_length, self._total_rounds = 0, 0.0, 0

    @property
    def mean_rounds(self) -> float:
        """It counts those under way too, since in a long fight few have ended."""
        rounds = self._total_rounds + self.rows[:, ROUNDS].sum()
        return float(rounds / (self._ended + len(self.rows)))

    def lesson(self, exploring: bool = True) -> Iterator[Move]:
        look, circles = self._look, self._circles
        explorer = self.explorer if exploring else None
        for _ in range(_MOVES_IN_A_LESSON):
            inputs = look.stepper.inputs(self.rows)
            moved = self._mover.move(self.rows, explorer, restless=circles.restless)
            self.rows, self._ages = moved.rows, self._ages + 1
            over, circling = self.rows[:, ASKED] <= len(look.endless), circles.endless(moved)
            self._ended += int(over.sum())
            self._total_length += self._ages[over].sum()
            self._total_rounds += int(self.rows[over, ROUNDS].sum())
            # A fight that stalls would otherwise crowd out all the others.
            longest = 50 + 4 * self._total_length / self._ended if self._ended else 300
            over |= circling | (self._ages > (longest if exploring else np.inf))
            # A bot at a table is never restless, so the network itself must learn to shun circles.
            expected = np.where(circling | circles.is_first, look.endless, moved.expected)
            yield Move(inputs, expected, moved.guesses, ~over)
            self.rows[over], self._ages[over] = self._starts(int(over.sum())), 0
            circles.restart(over, self.rows)
            self.explorer.forget(over)

    def resize(self, share: float) -> None:
        size = int(np.clip(len(self.rows) * share, _FEWEST_FIGHTS, _MOST_FIGHTS))
        kept = self._look.stepper.tidied(self.rows[:size])
        self.explorer.resize(size)
        self.rows = np.concatenate([kept, self._starts(size - len(kept))])
        self._circles.keep(np.arange(size) % len(kept))
        self._circles.restart(np.arange(size) >= len(kept), self.rows)
        self._ages = np.concatenate([self._ages, np.zeros(size)])[:size]


def learn(
    look: Lookahead,
    players: Players,
    starts: Starts,
    work: float,
    rate: float,
    teaching: Teaching,
    is_long: bool,
) -> float:
    """Train the players' judge in place. Give the mean rounds of the fights that it played.

    A lesson carries news back only some ten moves, so the small errors of a long fight add up. If
    it `is_long`, half the samples come from fights that were played whole, with no exploring.
    """
    stepper, network, began = look.stepper, players.judge, look.stepper.work
    whole, late, lessons = [], [], _LESSONS
    if is_long:
        whole = [_whole_fights(look, players, starts, _SHARE_FOR_WHOLE_FIGHTS * work)]
        lessons = _LESSONS_IN_A_LONG_FIGHT
    fights, optimisers = _Fights(look, players, starts), list(map(Optimiser, network.layers))
    moves = deque[Move](maxlen=_LESSONS_KEPT * _MOVES_IN_A_LESSON)
    cost = (
        _WORK_OF_A_STEP + _WORK_FOR_A_COMBATANT * (len(stepper.game.names) + 2) * _SAMPLES_IN_A_STEP
    )
    while (done := (stepper.work - began) / work) < 1:
        stop_if_cancelled()
        before, overheads, fights.explorer.done = stepper.work, stepper.overheads, done
        moves += fights.lesson()
        sources = [Samples.of(moves, look.endless, teaching.trace), *whole]
        for _ in range(_steps(list(moves)[-_MOVES_IN_A_LESSON:], teaching.most_steps)):
            drawn = (one.drawn(_SAMPLES_IN_A_STEP // len(sources), look.rng) for one in sources)
            inputs, targets = zip(*drawn, strict=True)
            slopes = network.slopes(
                stepper.layout, _joined(inputs), np.hstack(targets), teaching.pull
            )
            for optimiser, slope in zip(optimisers, slopes, strict=True):
                optimiser.step(slope, rate * (1.02 - done))
            stepper.spent += cost
        if done >= teaching.averaged_from:
            late.append([layer.copy() for layer in network.layers])
        # As many fights go side by side as leaves time for all the lessons.
        each = max(work / lessons, _LESSON_TO_OVERHEADS * (stepper.overheads - overheads))
        fights.resize(min(each / (stepper.work - before), 2))
    if late:
        network.layers = [np.mean(one, axis=0) for one in zip(*late, strict=True)]
    return fights.mean_rounds


def _steps(lesson: Sequence[Move], most: int) -> int:
    """Give the steps of training that a lesson earns.

    Where moves are dear, a few passes over them would leave the network half taught. More steps
    are safe only as far as the moves come from many fights, or it would learn their luck.
    """
    going = np.concatenate([move.going for move in lesson])
    by_fights = np.clip((~going).sum(), _FEWEST_STEPS, most)
    return int(max(_PASSES * len(going) / _SAMPLES_IN_A_STEP, by_fights))


def _whole_fights(look: Lookahead, players: Players, starts: Starts, work: float) -> Samples:
    """Each target is how the fight then went, less its luck."""
    fights, moves, until = _Fights(look, players, starts), list[Move](), look.stepper.work + work
    while not moves or look.stepper.work < until:
        stop_if_cancelled()
        moves += fights.lesson(exploring=False)
        fights.resize(1)
    return Samples.of(moves, look.endless, trace=1)


def _targets(moves: Sequence[Move], endless: Floats, trace: float) -> Floats:
    """What each score should have been: its look ahead, and later surprises less their luck."""
    targets = [moves[-1].guesses]
    for _, expected, guesses, going in reversed(moves):
        target, both = expected.copy(), slice(min(len(going), targets[-1].shape[1]))
        target[:, both] += trace * going[both] * (targets[-1][:, both] - guesses[:, both])
        targets.append(endless + _PATIENCE * (target - endless))
    return np.hstack(targets[:0:-1]).astype(np.float32)


class Step(NamedTuple):
    """One move in each of the fights that were still going."""

    number: int
    """It goes back to 0 if the fights begin again, in a slower stepper."""
    fights: Ints
    rows: Ints
    moved: Moved
    stepper: Stepper


OnStep = Callable[[Step], object]


def play(mover: Mover, rows: Ints, rounds: int, work: float, watch: OnStep = bool) -> Fights:
    """Play fights that are so many rounds old to their ends, or until the work runs out."""
    look, stepper, size = mover.look, mover.look.stepper, len(rows)
    last_round, most_steps = limits(stepper.game, rounds)
    fights = Fights.plain(stepper.game, np.full(size, -1), np.zeros(size, int))
    entries, ended, left = np.zeros((size, stepper.ledger.width if mover.costs else 0)), [], []
    going, work = np.arange(size), stepper.work + work
    circles, circling, habits = _Circles(rows), np.zeros(size, bool), mover.players.habits
    for number in count():
        fights.rounds[going] = rounds + rows[:, ROUNDS]
        over = rows[:, ASKED] <= len(look.endless)
        fights.endings[going[over]], fights.endings[going[circling]] = rows[over, ASKED], ENDLESS
        on = ~over & ~circling & (fights.rounds[going] <= last_round)
        on &= stepper.work <= work and number < most_steps
        if mover.costs and not on.all():
            ended.append(going[~on])
            left.append(stepper.left(rows[~on]))
        if not on.any():
            break
        rows, going = stepper.tidied(kept := rows[on]), going[on]
        circles.keep(on)
        if rows is not kept:
            circles = _Circles(rows)
        its_habits = None if habits is None else habits.take(going, axis=1, mode="wrap")
        moved = mover.move(rows, habits=its_habits, restless=circles.restless)
        watch(Step(number, going, rows, moved, stepper))
        fights.luck[:, going] += moved.guesses - moved.expected
        if not number:
            fights.foreseen[:, going] = moved.expected
        fights.footwork[going] += _is_footwork(stepper, rows, moved)
        entries[going] += moved.entries
        rows, circling = moved.rows, circles.endless(moved)
    if not mover.costs:
        return fights
    in_order = np.concatenate(left)[np.concatenate(ended).argsort()]
    return fights._replace(costs=stepper.ledger.costs(in_order, entries))


def _is_footwork(stepper: Stepper, rows: Ints, moved: Moved) -> Mask:
    """Say which moves were sure, hurt nobody, and left another side to choose."""
    asked = np.array([rows[:, ASKED], moved.rows[:, ASKED]])
    found: Mask = moved.is_sure & (stepper.kinds[asked] == Kind.CHOICE).all(axis=0)
    found &= (stepper.counts[asked[0]] > 1) & np.not_equal(*stepper.sides[asked])
    if found.any():
        found[found] = ~stepper.is_anybody_hurt(rows[found], moved.rows[found])
    return found
