"""The solver's walk as machine code, for rules that can be compiled."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tiltyard.compiler.batches import Walk
from tiltyard.compiler.instance import Styles
from tiltyard.compiler.memo import Memo
from tiltyard.compiler.runtime import ADDRESS
from tiltyard.engine.prompts import Scene
from tiltyard.rules import Rules
from tiltyard.rules.replay import OVER
from tiltyard.rules.state import State, frozen, unflattened
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.census import Census
from tiltyard.solver.graph import Graph, Ints, PatternTable, crowding, merger
from tiltyard.solver.index import Digests, Index, cell_digest, row_digest, settled
from tiltyard.solver.patterns import Floats
from tiltyard.solver.policy import Policy
from tiltyard.solver.scenes import SceneLibrary, ScenePattern
from tiltyard.solver.series import Series, SeriesState


class _Fight(NamedTuple):
    """The nodes and the edges of one fight, without the endings."""

    state_of: Callable[[int], State]
    digests: Digests
    patterns: Ints
    exits: Ints
    targets: Ints
    rounds: Ints


def compiled_walk(
    game: Rules[Any] | Series,
    policies: Sequence[Policy],
    styles: Styles,
    roots: Sequence[Hashable],
    scenes: SceneLibrary,
    budget: SolverBudget,
) -> Graph:
    walker = _Walker(game, policies, styles, scenes, budget)
    for root in roots:
        walker.enter(root)
    readers, *arrays = zip(*map(walker.fight, range(len(walker.games))), strict=True)
    endings, firsts = walker.endings, walker.firsts

    def state_of(node: int) -> Hashable:
        number = bisect_right(firsts, node) - 1
        state = readers[number](node - firsts[number])
        return SeriesState(number, state) if isinstance(game, Series) else state

    digests, patterns, exits, targets, rounds = (
        np.concatenate(parts) if parts[1:] else parts[0] for parts in arrays
    )
    del arrays
    digests = np.pad(digests, ((endings, 0), (0, 0)))
    return Graph(
        Index(game, digests, by_rows=True),
        state_of,
        digests,
        endings,
        walker.table.patterns,
        np.pad(patterns, (endings, 0)),
        np.pad(exits.cumsum(dtype=np.int64), (endings + 1, 0)),
        targets,
        rounds,
    )


class _Walker:
    """Walks one fight, or each fight of a series from wherever the one before can lead."""

    def __init__(
        self,
        game: Any,
        policies: Sequence[Policy],
        styles: Styles,
        scenes: SceneLibrary,
        budget: SolverBudget,
    ) -> None:
        self._game, self._scenes, self._budget = game, scenes, budget
        self._merge, self._weight = merger(game, policies), crowding(game)
        self._is_series = isinstance(game, Series)
        self.games: Sequence[Any] = game.games if self._is_series else [game]
        self.endings, self.table = len(game.sides) + 1, PatternTable(policies)
        self.firsts = [self.endings]
        """The number of each fight's first node."""
        self._census = Census(budget, self._weight)
        self._walks = {
            number: Walk(one, styles, partial(self._results, one), [], bool(self._merge))
            for number, one in enumerate(self.games)
        }
        for walk in self._walks.values():
            walk.combine_plans()
        for number in range(len(self.games) - 1):
            self._walks[number].carry(game.carried(number))

    def enter(self, state: Any) -> int:
        """Add a root, and give its place among the nodes of its fight. An ending's is negative."""
        if isinstance(place := settled(self._game, state), int):
            return place - self.endings
        number, state = place
        if self._merge:
            state = self._merge(place)[1] if self._is_series else self._merge(state)  # type: ignore[index]
        return self._walks[number].add(state) - self.endings

    def fight(self, number: int) -> _Fight:
        game, walk, first = self.games[number], self._walks.pop(number), self.firsts[-1]
        prices = _Prices(self.table, partial(self._pattern, game, walk), self._weight)
        batches, found, paid_for = [], [], 0
        for edges in chain([np.zeros((0, 2), np.int32)], walk.edges()):
            # A node is paid for as soon as it is found, since its edges are sure to follow.
            patterns, exits, steps = prices.of(walk.questions(paid_for))
            batches.append(edges)
            found.append((patterns, exits))
            paid_for = walk.found
            self._budget.spend(
                float(steps.sum()), self._weight * (first + paid_for - 2 * self.endings)
            )
            self._census.take_if_due(walk, prices.of)
        self.firsts.append(first + walk.found - self.endings)
        targets = np.concatenate([edges[:, 0] for edges in batches])
        rounds = np.concatenate([edges[:, 1].astype(np.uint16) for edges in batches])
        if self._is_series:
            targets = self._in_series(number, walk, targets)
        patterns, exits = map(np.concatenate, zip(*found, strict=True))
        width = len(game.names) * len(game.combatant_figures) + len(game.figures) + 1
        columns = _columns(map(walk.column, range(width)), walk.instance.value)
        del walk, batches, found, prices

        def state_of(node: int) -> State:
            return unflattened([values[codes[node]] for values, codes in columns], game.first_state)

        return _Fight(state_of, _digests(number, columns), patterns, exits, targets, rounds)

    def _pattern(self, game: Rules[Any], walk: Walk, question: int) -> int:
        dice, side, actions, scene, _ = walk.fork(question)
        if not (dice or actions or scene):
            return self.table.of_plans(walk.menus(question))
        if scene:
            return self.table.of_scene(self._scene(game, scene).pattern)
        return self.table.of_fork(dice, side, actions)

    def _in_series(self, number: int, walk: Walk, targets: Ints) -> Ints:
        """Number a fight's targets as the series does. A victory leads into the next fight."""
        first, after = self.firsts[number:]
        numbered = np.where(targets < self.endings, targets > 0, targets + (first - self.endings))
        rows, victories = _coded(targets[won := targets >= ADDRESS])
        over = (OVER, self.games[number].sides[0], "")
        places = [
            self.enter(SeriesState(number, walk.state(row)._replace(next_step=over)))
            for row in rows
        ]
        nodes = [place + (self.endings if place < 0 else after) for place in places]
        numbered[won] = np.array(nodes, np.int32)[victories]
        return numbered

    def _results(self, game: Rules[Any], scene: Scene) -> list[tuple[Any, float]]:
        return [(result, 0.0) for result in self._scene(game, scene).results]

    def _scene(self, game: Rules[Any], scene: Scene) -> ScenePattern:
        if self._is_series:
            scene = scene._replace(cast=tuple(game.side_of[seat] for seat in scene.cast))
        return self._scenes.pattern_of(scene, scene.start)


class _Prices:
    """The pattern of each of a walk's questions, and what a node that asks it costs."""

    def __init__(self, table: PatternTable, pattern: Callable[[int], int], weight: float) -> None:
        self._table, self._pattern, self._weight = table, pattern, weight
        self._known: dict[int, tuple[int, int, int]] = {}

    def of(self, questions: Ints) -> tuple[Ints, Ints, Floats]:
        """Give each question's pattern, its exits, and the steps that the budget is charged."""
        distinct, asked = _coded(questions)
        for question in distinct:
            if question not in self._known:
                number = self._pattern(question)
                pattern, cost = self._table.patterns[number], self._table.cost_of(number)
                self._known[question] = number, pattern.exits, cost
        known = np.array([self._known[one] for one in distinct], np.int32).reshape(-1, 3)
        patterns, exits, costs = (column[asked] for column in known.T)
        return patterns, exits, np.float64(self._weight) * exits + costs


_CELL = 1 << 32
"""A cell is known by its place in the row times this, plus its word."""
_Columns = list[tuple[list[Any], Ints]]
"""For each cell of a state, the values that it takes, and which of them each node has."""


def _columns(words: Iterable[Ints], value: Callable[[int], Any]) -> _Columns:
    """Read states a cell at a time. The last cell is the answers."""
    *figures, answers = ((list(map(value, met)), codes) for met, codes in map(_coded, words))
    return [*((list(map(frozen, values)), codes) for values, codes in figures), answers]


def _digests(number: int, columns: _Columns) -> Digests:
    digests = np.tile(np.array(row_digest(number, ()), np.uint64), (len(columns[0][1]), 1))
    for place, (values, codes) in enumerate(columns):
        cells = np.array([cell_digest(place, value) for value in values], np.uint64).reshape(-1, 2)
        digests += cells.take(codes, axis=0)
    return digests


class RowDigests:
    """Digests the states of a single fight, which machine code holds as rows of `width` words."""

    def __init__(self, value: Callable[[int], Any], width: int) -> None:
        self._value, self._width, self._cells = value, width, Memo(self._digest, np.uint64, 2)
        self._empty = np.array(row_digest(0, ()), np.uint64)

    def __call__(self, rows: Ints) -> Digests:
        cells = rows.T + (_CELL * np.arange(self._width)[:, None] + _CELL // 2)
        return np.asarray(self._cells(cells).sum(axis=1).T + self._empty)

    def _digest(self, cell: int) -> tuple[int, int]:
        place, word = divmod(cell, _CELL)
        value, is_answers = self._value(word - _CELL // 2), place == self._width - 1
        return cell_digest(place, value if is_answers else frozen(value))


def _coded(words: Ints) -> tuple[list[int], Ints]:
    """The distinct words, and each word's place among them."""
    if not len(words) or int(words.max()) - int(least := words.min()) > len(words):
        distinct = np.sort(np.unique(words))
        return distinct.tolist(), distinct.searchsorted(words).astype(_code_type(distinct))
    # Words that lie close together need no search.
    offsets = np.subtract(words, least, dtype=np.intp)
    is_used = np.bincount(offsets) > 0
    distinct = np.flatnonzero(is_used) + least
    return distinct.tolist(), (is_used.cumsum() - 1).astype(_code_type(distinct)).take(offsets)


def _code_type(distinct: Ints) -> Any:
    return np.min_scalar_type(len(distinct))
