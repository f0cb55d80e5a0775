"""Scenes, searched to their end: `evaluate` knows only the states between them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from operator import mul
from typing import Any

from tiltyard.analysis.search.matrix import solve_matrix
from tiltyard.engine.events import ignore
from tiltyard.engine.game import Machine
from tiltyard.engine.prompts import Choice, Plans, Result, Roll, choices_in


@dataclass(frozen=True)
class _Fork:
    """A question in a scene. States whose futures are alike share one."""

    children: tuple[int, ...]
    chances: tuple[float, ...] = ()
    choosers: tuple[tuple[int, int], ...] = ()
    """Each one's seat and number of actions. There is a child for every combination."""


class SceneGraph:
    """Every way in which a scene can go from one start."""

    def __init__(self, rules: Machine[Any], start: Hashable) -> None:
        self._rules = rules
        self._places: dict[Hashable, int] = {}
        # Children are entered before their parents, so the start comes last.
        self._points: dict[_Fork | Result, int] = {}
        self._enter(start)
        self.results = tuple(point.value for point in self._points if isinstance(point, Result))
        self.solve = lru_cache(maxsize=256)(self._solve)

    def __len__(self) -> int:
        return len(self._points)

    def __contains__(self, inner: Hashable) -> bool:
        return self._rules.canonical(inner) in self._places

    def place(self, inner: Hashable) -> int:
        """Where `solve` puts a state's score."""
        return self._places[self._rules.canonical(inner)]

    def _enter(self, inner: Hashable) -> int:
        key = self._rules.canonical(inner)
        if key not in self._places:
            self._places[key] = self._place_of(inner)
        return self._places[key]

    def _place_of(self, inner: Hashable) -> int:
        prompt = self._rules.prompt(inner)
        answers: Sequence[Hashable]
        chances: tuple[float, ...] = ()
        match prompt:
            case Result():
                return self._points.setdefault(prompt, len(self._points))
            case Roll(_, dice):
                answers = [reading for reading, _ in dice.outcomes]
                chances = tuple(float(chance) for _, chance in dice.outcomes)
            case Choice(_, actions):
                answers = actions
            case Plans(choices):
                answers = list(product(*(choice.actions for choice in choices)))
            case _:
                raise TypeError(f"a scene ends with a Result, and cannot ask {prompt!r}")
        children = tuple(self._enter(self._rules.step(inner, answer, ignore)) for answer in answers)
        if len(set(children)) == 1:
            return children[0]
        choosers = tuple((seat, len(actions)) for seat, actions in choices_in(prompt))
        return self._points.setdefault(_Fork(children, chances, choosers), len(self._points))

    def _solve(self, endings: tuple[float, ...], friends: tuple[bool, ...]) -> list[float]:
        """A side's score at every place, given its score for each result and its own seats."""
        scores: list[float] = []
        score_at, ending = scores.__getitem__, iter(endings)
        for point in self._points:
            if isinstance(point, Result):
                scores.append(next(ending))
            elif point.chances:
                scores.append(sum(map(mul, point.chances, map(score_at, point.children))))
            elif len(point.choosers) == 1:
                pick = max if friends[point.choosers[0][0]] else min
                scores.append(pick(map(score_at, point.children)))
            else:
                scores.append(_value_of_plans(point, scores, friends))
        return scores


def _value_of_plans(fork: _Fork, scores: Sequence[float], friends: Sequence[bool]) -> float:
    rows: dict[tuple[int, ...], list[float]] = {}
    ours = [friends[seat] for seat, _ in fork.choosers]
    combinations = product(*(range(count) for _, count in fork.choosers))
    for plans, child in zip(combinations, fork.children, strict=True):
        row = tuple(plan for plan, is_ours in zip(plans, ours, strict=True) if is_ours)
        rows.setdefault(row, []).append(scores[child])
    return solve_matrix(list(rows.values())).value
