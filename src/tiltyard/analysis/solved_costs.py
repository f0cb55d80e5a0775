"""What a solved fight costs.

A solution has forgotten whatever cannot change who wins, such as which of two like foes has
fallen. So the fight is walked again with nothing forgotten, along the choices that are taken.
"""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tiltyard.analysis.answer import SECONDS_WORTH_CACHING
from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.costs import with_costs
from tiltyard.bots.learning.chances import Distributions, Floats, Ints, Mask, enumerate_groups
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.bots.learning.ledger import COUNTS, MATTERING, Ledger, by_ending
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.stepper import ASKED, NO_ANSWER, ROUNDS, Kind, Stepper
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, choices_in
from tiltyard.engine.stepping import advance, position_at
from tiltyard.fight.state import past_forced_choices
from tiltyard.files.cache import read, trim, write
from tiltyard.files.fingerprint import key_for
from tiltyard.jobs import stop_if_cancelled
from tiltyard.solver.budget import DEFAULT_IN_PYTHON, SolverBudget
from tiltyard.solver.compiled import RowDigests
from tiltyard.solver.costs import MATTERS
from tiltyard.solver.index import Index
from tiltyard.solver.results import Odds
from tiltyard.solver.secret_solution import SecretSolution
from tiltyard.solver.solution import NotReachedError, Solution, scores_from
from tiltyard.solver.visits import visits

# A state's size and its number of actions both grow with the seats, so these three are divided by
# the square of that.
_ROWS_AT_ONCE, _SPARE_STATES, _ROUNDS_SAMPLED = 40_000, 6_000_000, 1_500_000
_STATES_A_NODE = 4
"""Beyond the spare ones, a walk may meet this many states for each that the solution has."""
_FEWEST_FIGHTS, _MOST_FIGHTS, _MOST_STEPS = 16, 4000, 20_000


def with_solved_costs(
    odds: Odds,
    query: Query,
    solution: Solution | SecretSolution,
) -> Odds:
    """Add the costs to a solution's odds.

    They are sampled if the fight has too many courses for its budget once nothing is forgotten.
    """
    if isinstance(solution, SecretSolution):
        return with_costs(odds, query, _with_secrets(query, solution), None)
    if solution.tables.slow:
        return odds  # The chance that circles in such a loop would be lost in rounding.
    names = [policy.name for policy in (*query.policies, *solution.policies)]
    position, began = query.position, time.process_time()
    key = key_for(query.game, "costs", names, position.state, position.inner, query.max_states)
    kept = (key and read("costs", key)) or {}
    if kept.keys() >= {"sums", "fights"}:
        return with_costs(odds, query, kept["sums"], int(kept["fights"]) or None)
    try:
        sums, fights = _in_the_open(query, solution, odds.rounds or 1)
    except NotReachedError:
        return odds
    if key and time.process_time() - began >= SECONDS_WORTH_CACHING:
        write("costs", key, sums=sums, fights=fights or 0)
        trim("costs")
    return with_costs(odds, query, sums, fights)


def _in_the_open(query: Query, solution: Solution, rounds: float) -> tuple[Floats, int | None]:
    """Give the sums `by_ending`, and the number of fights if they were sampled."""
    # A side that thinks is offered every action, since the solution may have changed their order.
    policies = [
        own if own.picks == "evenly" else asked
        for own, asked in zip(solution.policies, query.policies, strict=True)
    ]
    starts, chances, spent = _past_the_scene(solution, query.position)
    bulk, nodes = len(query.game.names) ** 2, solution.tables.outcomes.shape[1]
    fights = int(np.clip(_ROUNDS_SAMPLED / bulk / rounds, _FEWEST_FIGHTS, _MOST_FIGHTS))

    def job(stepper: Stepper) -> tuple[Floats, int | None]:
        play = _SolvedPlay(solution, stepper)
        usual = None if isinstance(stepper, CompiledStepper) else DEFAULT_IN_PYTHON
        most = SolverBudget(query.max_states or usual).max_states
        most = min(most, _STATES_A_NODE * nodes + _SPARE_STATES // bulk)
        rows = stepper.enter(starts)
        listed = _listed(play, rows, chances, most)
        ends, weights, entries = listed or _sampled(play, rows, chances, fights)
        costs = stepper.ledger.costs(stepper.left(ends), np.tile(spent + entries, (len(ends), 1)))
        endings = np.where(stepper.kinds[ends[:, ASKED]] == Kind.OVER, ends[:, ASKED], -1)
        return by_ending(query.game, endings, costs, weights), None if listed else len(ends)

    return Practice(query.game, policies, in_python=not _goes_by_rows(solution)).run(job)


def _goes_by_rows(solution: Solution) -> bool:
    return isinstance(solution.find_node, Index) and solution.find_node.by_rows


def _past_the_scene(
    solution: Solution, position: Position
) -> tuple[list[Position], Floats, Floats]:
    """Finish a scene that is under way. Give where that leads, the chances, and the entries."""
    game, ledger = solution.game, Ledger(solution.game)
    spent = np.zeros(ledger.width)
    if not position.is_mid_scene:
        return [position], np.ones(1), spent
    node, reduced = solution.scene_at(position)
    picks, scores = solution.picks_and_scores(reduced.pattern, np.array([node]))
    spent[:COUNTS] = solution.scenes.counts(reduced, picks, scores, position.inner)[:, 0]
    tables, root = solution.rooted_at(position)
    chances = tables.chances[slice(*tables.first_edge[root : root + 2])]
    afters = []
    for place in np.flatnonzero(chances):
        ledger.enter_damage(
            entries := np.zeros(ledger.width), position.state, reduced.results[place]
        )
        spent += chances[place] * entries
        state = game.step(position.state, reduced.results[place], ignore)
        afters.append(position_at(game, state, ignore))
    return afters, chances[chances > 0], spent


class _Moves(NamedTuple):
    """The answers that some rows may be given, in the order of the rows."""

    roots: Ints
    answers: Ints
    chances: Floats
    counts: Floats
    """By row, the rolls and decisions within a scene, and the decisions that matter."""


class _SolvedPlay:
    """How a solution plays, for a batch of rows at a time."""

    def __init__(self, solution: Solution, stepper: Stepper) -> None:
        self._solution, self.stepper, self._game = solution, stepper, solution.game
        stepper.scenes, self._scene_counts = solution.scenes, dict[int, Floats]()
        self._digests: RowDigests | None = None
        self._thinks = np.array([one.picks != "evenly" for one in solution.policies])
        self._ways = {Kind.ROLL: self._rolls, Kind.CHOICE: self._choices, Kind.SCENE: self._scenes}

    def moves(self, rows: Ints) -> Iterator[tuple[Ints, _Moves]]:
        """Yield the places of the rows that ask each kind of question, with their moves."""
        kinds = self.stepper.kinds[rows[:, ASKED]]
        for kind in sorted({*kinds.tolist()} - {Kind.OVER}):
            alike = np.flatnonzero(kinds == kind)
            roots, answers, chances, counts = self._ways.get(kind, self._plans)(rows[alike])
            taken = chances > 0
            yield alike, _Moves(roots[taken], answers[taken], chances[taken], counts)

    def _rolls(self, rows: Ints) -> _Moves:
        dice, asked = self.stepper.dice, rows[:, ASKED]
        roots, places = enumerate_groups(dice.counts[asked])
        chances = dice.chances[dice.firsts[asked[roots]] + places]
        return _Moves(roots, places[:, None], chances, np.zeros((len(rows), COUNTS)))

    def _choices(self, rows: Ints) -> _Moves:
        stepper, asked = self.stepper, rows[:, ASKED]
        sides, widths = stepper.sides[asked], stepper.counts[asked]
        roots, places = enumerate_groups(widths)
        chances, firsts = 1 / widths[roots], widths.cumsum() - widths
        in_python = ~np.array(stepper.styled) & [bool(one.narrow) for one in stepper.policies]
        for root in np.flatnonzero(in_python[sides] & (widths > 1)):
            position = stepper.position(rows[root])
            choice = position.question
            assert isinstance(choice, Choice)
            taken = stepper.policies[sides[root]].considers(position.state, choice)
            shares = [(action in taken) / len(taken) for action in choice.actions]
            chances[firsts[root] :][: len(shares)] = shares
        counts, thinks = np.zeros((len(rows), COUNTS)), self._thinks[sides] & (widths > 1)
        if thinks.any():
            chances[thinks[roots]], counts[thinks, MATTERING] = self._best(rows[thinks])
        return _Moves(roots, places[:, None], chances, counts)

    def _best(self, rows: Ints) -> tuple[Floats, Floats]:
        """Mark each action that `Solution.best_action` takes, and each choice that matters."""
        stepper, tables, asked = self.stepper, self._solution.tables, rows[:, ASKED]
        roots, places = enumerate_groups(widths := stepper.counts[asked])
        nodes, firsts = self._nodes(rows, True), widths.cumsum() - widths
        afters = self._nodes(stepper.after(rows[roots], places[:, None]), False)
        by_side = scores_from(self._game, tables.outcomes[:, afters])
        scores = by_side[stepper.sides[asked][roots], np.arange(len(roots))]
        wanted = self._wanted(nodes)
        ranks = np.where(afters < 0, -1, scores + 2 * (afters == wanted[roots]))
        best, taken = np.lexsort((-ranks, roots))[firsts], np.zeros(len(roots))
        if (afters[best] < 0).any():
            raise NotReachedError
        taken[best] = 1
        worst = np.minimum.reduceat(np.where(afters < 0, 1, scores), firsts)
        return taken, scores[best] - worst >= MATTERS

    def _wanted(self, nodes: Ints) -> Ints:
        tables = self._solution.tables
        owners, places = enumerate_groups(tables.first_edge[nodes + 1] - tables.first_edge[nodes])
        edges = tables.first_edge[nodes[owners]] + places
        return np.asarray(tables.targets[edges[tables.chances[edges] > 0.5]])

    def _scenes(self, rows: Ints) -> _Moves:
        solution, stepper, asked = self._solution, self.stepper, rows[:, ASKED]
        nodes, counts = self._nodes(rows, True), self._scene_counts
        # Many states share a node, and a long fight comes back to it again and again.
        is_new = np.array([node not in counts for node in nodes.tolist()])
        for number in np.unique(asked[is_new]).tolist():
            reduced, new = (
                stepper.questions[number].scene,
                np.unique(nodes[is_new & (asked == number)]),
            )
            assert reduced
            picks, scores = solution.picks_and_scores(reduced.pattern, new)
            found = solution.scenes.counts(reduced, picks, scores)
            counts.update(zip(new.tolist(), found.T, strict=True))
        roots, results = enumerate_groups(stepper.counts[asked])
        chances = solution.tables.chances[solution.tables.first_edge[nodes[roots]] + results]
        return _Moves(
            roots, results[:, None], chances, np.array([counts[n] for n in nodes.tolist()])
        )

    def _plans(self, rows: Ints) -> _Moves:
        parts, counts = [], np.zeros((len(rows), COUNTS))
        for root, row in enumerate(rows):
            plans = self._solution.sealed_plans(position := self.stepper.position(row))
            made = np.nonzero(plans.chances)
            answers = np.full((len(made[0]), len(self._game.names)), NO_ANSWER)
            legal = choices_in(position.question)
            for place, (seat, actions) in enumerate(plans.choices):
                answers[:, place] = [
                    legal[place].actions.index(actions[n]) for n in made[place].tolist()
                ]
                if self._thinks[plans.sides[place]]:
                    worths = plans.worth(seat, {}, True).values()
                    counts[root, MATTERING] += max(worths) - min(worths) >= MATTERS
            parts.append((np.full(len(answers), root), answers, plans.chances[made]))
        roots, answers, chances = map(np.concatenate, zip(*parts, strict=True))
        return _Moves(roots, answers, chances, counts)

    def _nodes(self, rows: Ints, must_be_there: bool) -> Ints:
        """Find the solution's node for each row, or else -1."""
        solution, stepper, nodes = self._solution, self.stepper, rows[:, ASKED].astype(np.intp)
        if (going := stepper.kinds[nodes] != Kind.OVER).any():
            if isinstance(stepper, CompiledStepper) and isinstance(solution.find_node, Index):
                merged = stepper.merged(rows[going]) if solution.merge else rows[going]
                words = merged[:, : ASKED - 1]
                self._digests = self._digests or RowDigests(stepper.instance.value, len(words.T))
                nodes[going] = solution.find_node.nodes(self._digests(words))
            else:
                found = (solution.find(stepper.position(row).state) for row in rows[going])
                nodes[going] = [-1 if node is None else node for node in found]
        if must_be_there and (nodes < 0).any():
            raise NotReachedError
        return nodes


_Flow = tuple[Ints, Floats, Floats]
"""The rows at which fights stop, the chance of each, and the mean entries on the way there."""


def _listed(play: _SolvedPlay, starts: Ints, chances: Floats, most: int) -> _Flow | None:
    """Follow every course that play can take, unless there are more than `most` states."""
    if (walk := _walked(play, starts, most)) is None:
        return None
    rows, entering, entries, edges = walk
    del walk
    start = np.bincount(entering, chances, len(rows)).astype(float)
    is_over = play.stepper.kinds[rows[:, ASKED]] == Kind.OVER
    if not edges:
        return rows, start, np.zeros(play.stepper.ledger.width)
    goes_on = _may_end(edges[0], edges[1], is_over) & ~is_over
    kept = goes_on[edges[0]]
    # `visits` needs the room, so whatever it does not need is let go.
    rows, edges = rows[~goes_on], [one[kept] for one in edges]
    met = visits(len(goes_on), *edges)(start)
    stops = met[~goes_on]
    return rows[stops > 0], stops[stops > 0], (met * goes_on) @ entries


def _walked(
    play: _SolvedPlay, starts: Ints, most: int
) -> tuple[Ints, Ints, Floats, list[Any]] | None:
    """Give every row, the numbers of the first, each row's mean entries, and the steps between.

    The steps are three arrays: their sources, their targets and their chances.
    """
    stepper, numbers = play.stepper, dict[bytes, int]()
    batches: list[Ints] = []

    def numbered(rows: Ints) -> Ints:
        """Number some rows, and queue those that are new."""
        rows[:, ROUNDS], known = 0, len(numbers)
        keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel().tolist()
        found = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
        fresh = np.flatnonzero(found >= known)
        if len(fresh := fresh[np.unique(found[fresh], return_index=True)[1]]):
            batches.append(rows[fresh])
        return found

    entering, done, edges, entries = numbered(starts), 0, [], []
    walked: list[Ints] = []
    while batches:
        stop_if_cancelled()
        if len(numbers) > most:
            return None
        rows, *rest = np.split(
            np.concatenate(batches), [_ROWS_AT_ONCE // len(stepper.game.names) ** 2 + 1]
        )
        batches[:] = filter(len, rest)
        own = np.zeros((len(rows), stepper.ledger.width))
        for alike, (roots, answers, shares, counts) in play.moves(rows):
            afters, made = stepper.after_with_entries(rows[alike[roots]], answers)
            own[alike] = np.add.reduceat(
                made * shares[:, None], roots.searchsorted(range(len(alike)))
            )
            own[alike, :COUNTS] += counts
            edges.append((done + alike[roots], numbered(afters), shares))
        walked.append(rows.copy())  # A view would hold on to the whole queue.
        entries.append(own)
        done += len(rows)
    numbers.clear()  # The joining that follows needs the room.
    steps = list(map(np.concatenate, zip(*edges, strict=True)))
    return np.concatenate(walked), entering, np.concatenate(entries), steps


def _may_end(sources: Ints, targets: Ints, is_over: Mask) -> Mask:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    size, ends = len(is_over), np.flatnonzero(is_over)
    # One more state stands for all the ends, and the search goes backwards from it.
    links = np.append(targets, np.full(len(ends), size)), np.append(sources, ends)
    backwards = csr_array((np.ones(len(links[0])), links), shape=(size + 1,) * 2)
    return np.isin(np.arange(size), breadth_first_order(backwards, size, True, False))


def _sampled(play: _SolvedPlay, starts: Ints, chances: Floats, size: int) -> _Flow:
    stepper, rng = play.stepper, np.random.default_rng(0)
    rows = rng.choice(starts, size, p=chances / chances.sum())
    entries = np.zeros(stepper.ledger.width)
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        if (stepper.kinds[rows[:, ASKED]] == Kind.OVER).all():
            break
        for alike, (roots, answers, shares, counts) in play.moves(rows.copy()):
            every = np.arange(len(alike))
            taken = Distributions(shares, np.bincount(roots)).draw(every, rng.random(len(alike)))
            rows[alike], made = stepper.after_with_entries(rows[alike], answers[taken])
            entries += made.sum(axis=0)
            entries[:COUNTS] += counts.sum(axis=0)
    return rows, np.ones(size), entries / size


def _with_secrets(query: Query, solution: SecretSolution) -> Floats:
    """Such a fight is a tree already, in which nothing is forgotten."""
    game, ledger = query.game, Ledger(query.game)
    entries, ends, chances = np.zeros(ledger.width), list[Position](), list[float]()
    if isinstance(query.position.question, Over):
        ends, chances = [query.position], [1.0]
    else:
        courses, entries[MATTERING] = solution.courses(query.position, query.known)
        for position, answer, chance in courses:
            enter = partial(ledger.enter, own := np.zeros(ledger.width))
            enter(position, answer)
            after = advance(game, position, answer, ignore)
            after = past_forced_choices(game, after, ignore, enter)
            entries += chance * own
            if isinstance(after.question, Over):
                ends.append(after)
                chances.append(chance)
    endings = [(*game.sides, None).index(one.question.winner) for one in ends]  # type: ignore[union-attr]
    left = ledger.left_at([one.state for one in ends], endings)
    costs = ledger.costs(left, np.tile(entries, (len(ends), 1)))
    return by_ending(game, np.array(endings), costs, np.array(chances))
