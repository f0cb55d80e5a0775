"""A tour of the states that a fight can reach: are they all sound, and do they come to an end?"""

import heapq
import random
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, takewhile
from math import prod
from typing import Any, NamedTuple

from tiltyard.conformance.states import question_fault
from tiltyard.conformance.walks import ConformanceError, fault_at, parts, positions, random_answer
from tiltyard.engine.events import RoundCounter, Tell, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Question, choices_in
from tiltyard.engine.stepping import advance, answers_to, begin, position_at
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules

_MOST_STEPS = 60_000
_MOST_PLANS = 16
_STEPS_A_CHASE = 20_000
_MOST_SUSPECTS = 4
_RECORDS_WITHOUT_END = 500
"""No count of states can prove that there is no last one. A figure that breaks its own record
this often is taken to have no limit."""
_ANSWERS, _LONGEST_STEP = "state.answers", 200
"""Where `Rules` keep a step's answers, and how many more than a few a seat mean a loop."""


class Extent(NamedTuple):
    states: int
    whole: bool
    """Whether those are all that there are."""
    counts_rounds: bool


def states_come_to_an_end(encounter: Encounter, rng: random.Random) -> Extent:
    """Every state near the start can be answered, some ending exists, and no figure runs away."""
    game, rounds = encounter.game, RoundCounter()
    start = begin(game, rounds.tell)
    seen, queue = {_key(start): start}, deque([start])
    steps, whole = 0, True
    while queue and steps < _MOST_STEPS:
        position = queue.popleft()
        whole &= _plan_count(position.question) <= _MOST_PLANS
        for after in _following(game, position, rng, rounds.tell):
            steps += 1
            if seen.setdefault(_key(after), after) is after:
                queue.append(after)
    if queue or not whole:
        suspects = _suspects([*seen.values(), *positions(game, rng)])
        suspects = [one for one in suspects if not _is_bounded(game, one)]
        for figure in sorted(suspects, key=lambda one: one != _ANSWERS):
            _chase(game, start, figure, rng)
        # The first round may begin further in than the tour went, as it does after initiative.
        while not rounds.rounds and steps < _MOST_STEPS + _STEPS_A_CHASE:
            fight = positions(game, rng, rounds.tell, _STEPS_A_CHASE)
            steps += 1 + sum(1 for _ in takewhile(lambda _: not rounds.rounds, fight))
    elif not any(isinstance(position.question, Over) for position in seen.values()):
        cause = f"prompt gives Over in none of its {len(seen):,} states."
        if isinstance(game, Rules):
            cause = (
                f"in none of its {len(seen):,} states has a side won. Is each action marked "
                "@action, and is there a vital Resource that can run out, or a self.win?"
            )
        raise ConformanceError(f"The fight can never end: {cause}")
    return Extent(len(seen) - len(queue), whole and not queue, rounds.rounds > 0)


def _key(position: Position) -> Hashable:
    return position.state, position.inner


def _plan_count(question: Question) -> int:
    return 1 if isinstance(question, Choice) else prod(len(c.actions) for c in choices_in(question))


def _following(
    game: AnyGame, position: Position, rng: random.Random, tell: Tell
) -> Iterator[Position]:
    if problem := question_fault(position.question, game):
        raise fault_at(position, problem)
    for answer in _answers(position.question, rng):
        after = advance(game, position, answer, tell)
        merged = after.state if after.scene else game.canonical(after.state)
        yield after if merged is after.state else position_at(game, merged, ignore)


def _answers(question: Question, rng: random.Random) -> Sequence[Any]:
    if isinstance(question, Over):
        return ()
    if _plan_count(question) > _MOST_PLANS:
        return [random_answer(question, rng) for _ in range(_MOST_PLANS)]
    return list(answers_to(question))


def _sizes(state: Hashable) -> dict[str, float]:
    """Measure each number, text and tuple in a state, by its path."""
    return {
        path: abs(value) if isinstance(value, int | float) else len(value)
        for path, value in parts(state, "state")
        if isinstance(value, int | float | str | tuple | frozenset)
    }


def _suspects(met: Sequence[Position]) -> list[str]:
    """Find the figures that have outgrown their first value in the most ways."""
    first = _sizes(met[0].state)
    sample = [*met[:: 1 + len(met) // 1000], *met[-200:]]
    grown = {
        (figure, size)
        for position in sample
        for figure, size in _sizes(position.state).items()
        if size > first.get(figure, 0)
    }
    ways = Counter(figure for figure, _ in sorted(grown))
    return [figure for figure, _ in ways.most_common(_MOST_SUSPECTS)]


def _figure_at(path: str) -> str:
    return path.removeprefix("state.").partition("[")[0]


def _is_bounded(game: AnyGame, path: str) -> bool:
    declared = game.figures | game.combatant_figures if isinstance(game, Rules) else {}
    one = declared.get(_figure_at(path))
    return one is not None and one.is_number and None not in (one.least, one.most)


def _chase(game: AnyGame, start: Position, figure: str, rng: random.Random) -> None:
    """See if a figure grows without end, by always playing on from where it is largest."""
    seen, order = {_key(start)}, count()
    heap: list[tuple[float, int, Position]] = [(0, 0, start)]
    record, records, steps, seats = 0.0, 0, 0, len(game.names)
    while heap and steps < _STEPS_A_CHASE:
        size, _, position = heapq.heappop(heap)
        if -size > record:
            record, records = -size, records + 1
        if figure == _ANSWERS and isinstance(game, Rules) and record > _LONGEST_STEP + 3 * seats:
            raise ConformanceError(
                f"The step {position.state.next_step[0]} can roll or choose over and over, so the "  # type: ignore[attr-defined]
                "fight can never be solved. Such a loop should use go_to each time round, "
                "as in self.go_to(self.attack, me, foe)."
            )
        if records > _RECORDS_WITHOUT_END:
            remedy = (
                "Cap it, or leave it out of the state. To count rounds, tell NEW_ROUND; to keep a "
                "history, tell events."
            )
            if isinstance(game, Rules):
                figure = f"the figure {_figure_at(figure)}"
                remedy = "Give it a limit, as in Figure(0, most=10)."
            raise ConformanceError(
                f"The state space seems to be without end: {figure} grew {_RECORDS_WITHOUT_END} "
                f"times over, with no limit in sight, so the fight can never be solved. {remedy}"
            )
        for after in _following(game, position, rng, ignore):
            steps += 1
            if _key(after) not in seen:
                seen.add(_key(after))
                heapq.heappush(heap, (-_sizes(after.state).get(figure, 0), -1 - next(order), after))
