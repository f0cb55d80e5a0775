"""Reducing a scene from its results back to its start."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Generic, TypeVar

from tiltyard.compiler import NotCompiledError
from tiltyard.engine.errors import EndlessStepError
from tiltyard.engine.events import NEW_ROUND, Event
from tiltyard.engine.prompts import Choice, Machine, Plans, Result, Roll
from tiltyard.engine.stepping import answers_to
from tiltyard.rules import SceneRules, State
from tiltyard.solver.policy import RANDOM, Policy, compiled_styles

Reduced = TypeVar("Reduced")
Fork = Choice | Roll | Plans

_MOST_LISTED_EDGES = 2_000_000
"""A scene that has more may well have no end, which the walk in Python finds out and reports."""


class SceneListing:
    """The states of a scene, numbered by machine code as they are asked for."""

    def __init__(self, rules: SceneRules[Any], styles: tuple[Any, ...], merging: bool) -> None:
        from tiltyard.compiler.batches import Walk

        self._walk = Walk(rules, styles, _no_scenes, [], merging)
        self._edges = 0
        self._lock, self._fault = threading.Lock(), ""
        self._question = cache(self._read_question)
        self.nodes: dict[int, tuple[Fork | Result, Sequence[int]]] = {}
        """What each node asks, and where each answer leads. A choice shows only if it is real."""

    def node_of(self, state: State) -> int:
        """List all that can follow a state, or raise `NotCompiledError`."""
        with self._lock:
            try:
                if not self._fault:
                    return self._list_from(state)
            except (NotCompiledError, EndlessStepError) as error:
                self._fault = str(error)
            raise NotCompiledError(self._fault)

    def _list_from(self, state: State) -> int:
        walk, targets = self._walk, list[int]()
        known, root = walk.found, walk.add(state)
        if root in self.nodes:
            return root
        for edges in walk.edges():
            self._edges += len(edges)
            if edges[:, 1].any() or self._edges > _MOST_LISTED_EDGES:
                raise NotCompiledError("it has rounds, or no end")
            targets += edges[:, 0].tolist()
        following = iter(targets)
        for node, word in enumerate(walk.questions(known).tolist(), known):
            fork, answers = self._question(word)
            self.nodes[node] = fork, list(islice(following, answers))
        for target in {root, *targets} - self.nodes.keys():
            if (result := walk.result(target)) is None:
                raise NotCompiledError("it ends the fight")
            self.nodes[target] = result, ()
        return root

    def _read_question(self, word: int) -> tuple[Fork, int]:
        dice, role, actions, _, is_narrowed = self._walk.fork(word)
        if dice:
            return Roll(None, dice, ""), len(dice.chances)
        if not actions:
            raise NotCompiledError("it has sealed plans")
        return Choice(role, range(max(actions, 2 * is_narrowed))), actions


def _no_scenes(scene: object) -> Any:
    raise NotCompiledError("it has scenes of its own")


_shared_listing = lru_cache(maxsize=16)(SceneListing)


class SceneReducer(ABC, Generic[Reduced]):
    """Reduces each state of a scene to one value, once, however many starts lead to it."""

    def __init__(self, rules: Machine[Any], policies: Sequence[Policy] = ()) -> None:
        """`policies` go by role. Without any, every action is followed."""
        self._rules, self._policies = rules, policies
        self._merging = not any(policy.order_matters for policy in policies)
        self._known: dict[Hashable, Reduced] = {}
        self._by_node: dict[int, Reduced] = {}
        self._joined: dict[tuple[int, ...], Reduced] = {}
        self._listing: SceneListing | None = None
        if isinstance(rules, SceneRules) and not rules.has_secrets:
            styles = compiled_styles(rules, policies or [RANDOM] * len(rules.names))
            with suppress(NotCompiledError):
                if styles is not None:
                    self._listing = _shared_listing(rules, tuple(styles), self._merging)

    def reduce(self, state: Hashable) -> Reduced:
        if (reduced := self._known.get(state)) is None:
            merged = self._rules.canonical(state) if self._merging else state
            if (reduced := self._known.get(merged)) is None:
                reduced = self._known[merged] = self._expand(merged)
            self._known[state] = reduced
        return reduced

    def branches(self, state: Hashable, fork: Fork) -> list[Reduced]:
        """Reduce the state that each answer leads to."""
        step = self._rules.step
        return [
            self.reduce(step(state, answer, _no_rounds)) for answer in self._answers(state, fork)
        ]

    def _expand(self, state: Hashable) -> Reduced:
        prompt = self._rules.prompt(state)
        if isinstance(prompt, Result):
            return self._ending(prompt)
        if not isinstance(prompt, Fork):
            raise TypeError(f"a scene ends with a Result, and cannot ask {prompt!r}")
        if listing := self._listing:
            try:
                return self._reduce_node(listing, listing.node_of(state))
            except NotCompiledError:
                self._listing = None
        return self._join(prompt, self.branches(state, prompt))

    def _reduce_node(self, listing: SceneListing, node: int) -> Reduced:
        known, (prompt, following) = self._by_node, listing.nodes[node]
        if isinstance(prompt, Result):
            return known.setdefault(node, self._ending(prompt))
        branches = [known.get(one) or self._reduce_node(listing, one) for one in following]
        # Many nodes differ only in figures that turn out not to matter, and are joined once.
        key = id(prompt), *map(id, branches)
        if key not in self._joined:
            self._joined[key] = self._join(prompt, branches)
        return known.setdefault(node, self._joined[key])

    def _answers(self, state: Hashable, fork: Fork) -> Iterable[Hashable]:
        return answers_to(fork)

    @abstractmethod
    def _ending(self, result: Result) -> Reduced: ...

    @abstractmethod
    def _join(self, fork: Fork, branches: list[Reduced]) -> Reduced: ...


def _no_rounds(event: Event) -> None:
    if event is NEW_ROUND:
        raise TypeError("a round cannot begin inside a scene; tell NEW_ROUND before or after it")
