"""Sampling a solved fight: a whole round is one draw, and many fights advance at once."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import breadth_first_order

from tiltyard.analysis.answer import Solved
from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.tally import Tally
from tiltyard.engine.dice import seeded_number
from tiltyard.solver.patterns import Mask
from tiltyard.solver.values import SolutionTables

_JUMPS_BETWEEN_TALLIES = 6
"""Setting the finished fights aside costs more than a jump, so it is not done after each."""
_MOST_JUMPS = 3000
"""A fight that is still going then has its ending drawn from the solution, all at once."""
_MOST_FUSED_STEPS = 24
_MOST_FUSED_JUMPS = 2_000_000
_MOST_GUIDE_CELLS = 2**22


class SolutionSampler:
    """Plays by jumps between stops. The first stops are the endings, then one for stalls."""

    def __init__(self, solution: Solved, query: Query, seed: int) -> None:
        tables, start = solution.rooted_at(query.position, query.known)
        self._rounds_begun, self._seed = query.rounds, seed
        size, self._endings = tables.outcomes.shape[1], len(tables.outcomes) - 1
        live: Mask = tables.outcomes[:-1].sum(axis=0) > 0
        live[: self._endings] = False
        stops, jumps = _fuse(tables, start, live)
        stop_of = np.full(size, self._endings)
        stop_of[: self._endings] = np.arange(self._endings)
        stop_of[stops] = self._endings + 1 + np.arange(len(stops))
        self._outcomes = tables.outcomes[:, stops]
        self._start = int(stop_of[start])
        self._rounds, nodes = np.divmod(jumps.indices.astype(np.intp), size)
        self._landing = stop_of[nodes]
        self._index(jumps)

    def _index(self, jumps: csr_array) -> None:
        """Build Chen's guide table: the first jump that each slice of a draw's range can pick."""
        stops, counts = len(jumps.indptr) - 1, np.diff(jumps.indptr)
        row = np.repeat(np.arange(stops), counts)
        total = np.cumsum(jumps.data)
        self._below = np.minimum(total - np.concatenate([[0], total])[jumps.indptr[row]], 1)
        self._below[jumps.indptr[1:] - 1] = 1
        self._cells = 256
        while self._cells > 1 and self._cells * stops > _MOST_GUIDE_CELLS:
            self._cells //= 2
        self._below *= self._cells
        guide = np.searchsorted(
            row * self._cells + np.ceil(self._below), np.arange(stops * self._cells), side="right"
        )
        # A finished fight has one jump, which leaves it as it is.
        finished = np.arange(self._endings + 1)
        self._guide = np.concatenate([np.repeat(len(row) + finished, self._cells), guide])
        self._below = np.append(self._below, np.full(len(finished), np.inf))
        self._landing = np.append(self._landing, finished)
        self._rounds = np.append(self._rounds, np.zeros_like(finished))

    def tally(self, numbers: range) -> Tally:
        rng = np.random.default_rng(seeded_number(self._seed, numbers.start))
        at, rounds = np.full(len(numbers), self._start), np.full(len(numbers), self._rounds_begun)
        results, lengths = [], []
        for _ in range(_MOST_JUMPS // _JUMPS_BETWEEN_TALLIES):
            for _ in range(_JUMPS_BETWEEN_TALLIES):
                jump = self._jump_from(at, rng)
                at = self._landing.take(jump)
                rounds += self._rounds.take(jump)
            done = at <= self._endings
            results.append(at[done])
            lengths.append(rounds[done])
            going = np.flatnonzero(~done)
            at, rounds = at.take(going), rounds.take(going)
            if not len(at):
                break
        result = np.concatenate(results)
        ended = np.concatenate(lengths)[result < self._endings]
        *endings, stalled = np.bincount(result, minlength=self._endings + 1).tolist()
        tally = Tally(tuple(endings), 0, int(ended.sum()), int(ended @ ended), endless=stalled)
        return tally + self._finish(at, rounds, rng) if len(at) else tally

    def _finish(self, at: np.ndarray, rounds: np.ndarray, rng: np.random.Generator) -> Tally:
        """Draw these fights' endings at once, and give each its expected number of rounds."""
        outcomes = self._outcomes[:, at - self._endings - 1]
        below = outcomes[:-1].cumsum(axis=0)
        result = (rng.random(len(at)) >= below).sum(axis=0)
        lengths = (rounds + outcomes[-1] / below[-1])[result < self._endings]
        *endings, stalled = np.bincount(result, minlength=self._endings + 1).tolist()
        # As Python's whole numbers, which the square of a very long fight cannot overflow.
        ended = list(map(round, lengths.tolist()))
        return Tally(tuple(endings), 0, sum(ended), sum(n * n for n in ended), endless=stalled)

    def _jump_from(self, at: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        draw = rng.random(len(at))
        draw *= self._cells
        jump: np.ndarray = self._guide.take(at * self._cells + draw.astype(np.intp))
        short = np.flatnonzero(draw >= self._below.take(jump))
        while len(short):
            jump[short] += 1
            short = short[draw[short] >= self._below[jump[short]]]
        return jump


def _fuse(tables: SolutionTables, start: int, live: Mask) -> tuple[np.ndarray, csr_array]:
    """Find the stops, and the chance of each jump from them, in column `rounds * nodes + node`."""
    size = len(live)
    sources = np.repeat(np.arange(size), np.diff(tables.first_edge))
    taken = (tables.chances > 0) & live[sources]
    sources, targets = sources[taken], tables.targets[taken].astype(np.intp)
    chances, rounds = tables.chances[taken], tables.rounds[taken].astype(np.intp)
    columns = size * (1 + rounds.max(initial=0))
    steps = csr_array((chances, (sources, rounds * size + targets)), shape=(size, columns))
    links = csr_array((chances, (sources, targets)), shape=(size, size))
    reached = np.zeros(size, bool)
    reached[breadth_first_order(links, start, return_predecessors=False)] = True
    reached &= live

    # A fight stops only where a round begins, so a jump never passes the start of one.
    passed = reached.copy()
    passed[targets[rounds > 0]] = passed[start] = False
    stops = np.flatnonzero(reached & ~passed)
    onwards = diags_array(passed.astype(float), shape=(columns, size), format="csr")
    landed = diags_array(np.concatenate([~passed, np.ones(columns - size)]), format="csr")
    jumps = steps[stops]
    for _ in range(_MOST_FUSED_STEPS):
        moving = jumps @ onwards
        if moving.nnz == 0:
            return stops, jumps
        if jumps.nnz > _MOST_FUSED_JUMPS:
            break
        jumps = jumps @ landed + moving @ steps
    stops = np.flatnonzero(reached)
    return stops, steps[stops]
