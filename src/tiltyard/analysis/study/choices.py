"""Every choice that best play meets, inside scenes and out, and what keeps a side safe."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial
from graphlib import TopologicalSorter
from random import Random
from typing import Any, NamedTuple

import numpy as np

from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.analysis.study.measures import LEVEL, ActionUse, Guarantee, Measure
from tiltyard.analysis.study.solved import BestPlayChain
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Machine, Plans, Prompt, Roll, Scene, choices_in
from tiltyard.engine.stepping import advance, answers_to, position_at
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats, Pattern, Picks
from tiltyard.solver.sealed import SealedPlans
from tiltyard.solver.secret_solution import SecretSolution
from tiltyard.solver.values import solve_graph

_ROUNDS_TRIED = 60
_LONGEST_EXAMPLE = 40
_BARELY = 1e-100
"""The weight of a node in a stall: it counts as met, and sways no share."""


class _Gains(NamedTuple):
    """How far each option lies above the pick, by decision and node, and the picks themselves."""

    scores: list[Floats]
    lengths: list[Floats]
    picks: Picks


class Choices:
    """Counts the kinds of action that are offered and taken, by how often each comes up."""

    def __init__(self, chain: BestPlayChain) -> None:
        self._chain, self._kind_of = chain, kinds_in(chain.game)
        self.visits = np.zeros(len(chain.scores))
        visits = chain.visits(np.zeros(len(chain.chances), bool))(chain.at_start)
        self.visits[chain.nodes] = np.maximum(visits, _BARELY)
        self.forced = np.zeros((2, len(self.visits)))
        """The mean number of choices at which only one kind keeps the score, by side and node."""
        self._offered: dict[tuple[int, str], float] = defaultdict(float)
        self._taken: dict[tuple[int, str], float] = defaultdict(float)
        self._alone: set[tuple[int, str]] = set()
        self._way_on = cache(_way_on)
        """Scenes that start differently soon come to the same states."""
        if isinstance(solution := chain.solution, SecretSolution):
            for node in chain.nodes[chain.nodes >= chain.endings].tolist():
                if choices := choices_in(solution.question_at(node)):
                    self._meet_mix(node, choices)
        else:
            self._meet_all()

    @property
    def kinds(self) -> set[str]:
        """Every kind of action that comes up."""
        return {kind for _, kind in (*self._offered, *self._alone)}

    def uses(self) -> list[ActionUse]:
        sides = self._chain.game.sides
        return [
            ActionUse(sides[key[0]], key[1], Measure(self._taken[key] / n), n, key in self._alone)
            for key, n in self._offered.items()
            if n
        ]

    def _meet_all(self) -> None:
        chain, game, (_, graph) = self._chain, self._chain.game, self._chain.in_the_open
        menus: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
        scenes: dict[int, tuple[Scene, list[int]]] = {}
        for node in chain.nodes[chain.nodes >= chain.endings].tolist():
            prompt = game.prompt(graph.state_of(node))
            if type(prompt) is Choice and (
                kinds := self._rivals(game.side_of[prompt.seat], prompt)
            ):
                menus[game.side_of[prompt.seat], kinds].append(node)
            elif type(prompt) is Plans:
                self._meet_mix(node, prompt.choices)
            elif type(prompt) is Scene:
                scenes.setdefault(graph.pattern_of[node], (prompt, []))[1].append(node)
        for (side, kinds), members in menus.items():
            nodes = np.array(members)
            options = self._options(graph.patterns[graph.pattern_of[members[0]]], nodes)
            self._meet(side, kinds, options, 0, nodes, np.ones(len(nodes)))
        for scene, members in scenes.values():
            self._meet_scene(scene, np.array(members))

    def _meet_mix(self, node: int, choices: Sequence[Choice]) -> None:
        """Count the choices at a node where best play may mix, by how often it takes each kind."""
        chain, solution = self._chain, self._chain.solution
        edges = slice(*solution.tables.first_edge[node : node + 2])
        shape = [len(choice.actions) for choice in choices]
        sides = [chain.game.side_of[choice.seat] for choice in choices]
        chances = solution.tables.chances[edges].reshape(shape)
        scores = chain.scores[solution.tables.targets[edges]].reshape(shape)
        plans = SealedPlans(choices, sides, chances, np.array([scores, 1 - scores]))
        for place, (side, choice) in enumerate(zip(sides, choices, strict=True)):
            others = tuple(at for at in range(len(shape)) if at != place)
            if isinstance(solution, SecretSolution):
                as_good = solution.as_good(node, side).reshape(shape).any(axis=others)
            else:
                worth = np.array(list(plans.worth(choice.seat, {}, True).values()))
                as_good = worth >= worth.max() - LEVEL
            # An equal that this mix leaves out may be part of another, so it is not "never best".
            shares = chances.sum(axis=others) + _BARELY * as_good
            kinds = self._rivals(side, choice)
            for kind in dict.fromkeys(kinds):
                self._offered[side, kind] += float(self.visits[node])
            for kind, share in zip(kinds, shares, strict=False):
                self._taken[side, kind] += float(self.visits[node] * share)

    def _rivals(self, side: int, choice: Choice) -> tuple[str, ...]:
        """Each action's kind, unless they are all of one."""
        kinds = tuple(map(self._kind_of, choice.actions))
        if len(set(kinds)) > 1:
            return kinds
        self._alone.add((side, kinds[0]))
        return ()

    def _options(self, pattern: Pattern, nodes: Ints) -> _Gains:
        chain, tables = self._chain, self._chain.solution.tables
        edges = tables.first_edge[nodes] + np.arange(pattern.exits)[:, None]
        picks = tables.picks[tables.first_pick[nodes] + np.arange(pattern.decisions)[:, None]]
        targets = tables.targets[edges]
        lengths = tables.outcomes[-1, targets] + tables.rounds[edges] * chain.ends[targets]

        def gains(values: Floats) -> list[Floats]:
            levels = pattern.back_up(values, picks).gains
            return [decision for level in levels for decision in level.swapaxes(0, 1)]

        return _Gains(gains(chain.scores[targets]), gains(lengths), picks)

    def _meet_scene(self, scene: Scene, nodes: Ints) -> None:
        """Follow the scene for all the nodes that call it at once."""
        library, side_of = self._chain.in_the_open[0].scenes, self._chain.game.side_of
        pattern, _, slot_of = library.pattern_of(scene, scene.start)
        options = self._options(pattern, nodes)
        start = scene.rules.canonical(scene.start)
        ways = _ways_through(partial(self._way_on, scene.rules), start)
        order = TopologicalSorter({inner: after for inner, (_, after) in ways.items()})
        reach: dict[Hashable, Any] = {start: np.ones(len(nodes))}
        for inner in reversed(list(order.static_order())):
            (prompt, after), chance = ways[inner], reach.pop(inner, None)
            if chance is None or not chance.any():
                continue
            shares: Sequence[Any] = [1.0]
            if type(prompt) is Roll:
                shares = [share for _, share in prompt.dice.chances]
            elif type(prompt) is Choice:
                side = side_of[scene.cast[prompt.seat]]
                kinds = self._rivals(side, prompt)
                if library.decides(scene, inner):
                    (part,) = library.distribution(scene, inner)
                    decision = slot_of[part] - pattern.exits
                    self._meet(side, kinds, options, decision, nodes, chance)
                    shares = [options.picks[decision] == option for option in range(len(after))]
            for later, share in zip(after, shares, strict=False):
                reach[later] = reach.get(later, 0.0) + chance * share

    def _meet(
        self,
        side: int,
        kinds: Sequence[str],
        options: _Gains,
        decision: int,
        nodes: Ints,
        chance: Floats,
    ) -> None:
        """Count a choice. Kinds that are as good and as quick as the pick share the credit."""
        if not (distinct := list(dict.fromkeys(kinds))):
            return
        as_good = abs(options.scores[decision][: len(kinds)]) <= LEVEL
        as_quick = abs(options.lengths[decision][: len(kinds)]) <= LEVEL
        members = np.array(distinct)[:, None] == np.array(kinds)
        best = members @ (as_good & as_quick)
        self.forced[side, nodes] += chance * ((members @ as_good).sum(axis=0) == 1)
        weight = self.visits[nodes] * chance * ~best.all(axis=0)
        for kind, credit in zip(distinct, best / best.sum(axis=0), strict=True):
            self._offered[side, kind] += float(weight.sum())
            self._taken[side, kind] += float((weight * credit).sum())


Way = tuple[Prompt, list[Hashable]]
"""A scene's prompt at some state, and the state after each answer."""


def _way_on(rules: Machine[Any], inner: Hashable) -> Way:
    prompt = rules.prompt(inner)
    answers = answers_to(prompt) if isinstance(prompt, Choice | Roll) else ()
    return prompt, [rules.canonical(rules.step(inner, answer, ignore)) for answer in answers]


def _ways_through(way_on: Callable[[Hashable], Way], start: Hashable) -> dict[Hashable, Way]:
    ways: dict[Hashable, Way] = {}
    waiting = [start]
    while waiting:
        if (inner := waiting.pop()) not in ways:
            ways[inner] = way_on(inner)
            waiting += ways[inner][1]
    return ways


def guarantees(chain: BestPlayChain, choices: Choices | None) -> list[Guarantee]:
    """List the sides that cannot lose. Given the `choices`, say how each keeps safe."""
    return [_explained(chain, choices, side) for side in (0, 1) if _cannot_lose(chain, side)]


def _cannot_lose(chain: BestPlayChain, side: int) -> bool:
    # A win for the other side is the node with its number. A tiny chance is still a chance.
    if 1 - side in chain.nodes:
        return False
    if chain.solution.tables.outcomes[side, chain.start] > 1 - LEVEL:
        return True
    if isinstance(chain.solution, SecretSolution):
        return False
    # The other side may be settling for a draw. Could it win, if nothing less would do?
    with suppress(UnsolvableError):
        all_or_nothing = solve_graph(chain.in_the_open[1], float(side == 0), SolverBudget(None))
        return bool(all_or_nothing.outcomes[1 - side, chain.start] < LEVEL)
    return False


def _explained(chain: BestPlayChain, choices: Choices | None, side: int) -> Guarantee:
    """Play on from the tightest spot, and tell the round with the most that must be done."""
    if not (choices and (forced := choices.forced[side].round(9)).any()):
        return Guarantee(chain.game.sides[side], (), ())
    state = chain.in_the_open[1].state_of(np.lexsort((choices.visits, forced))[-1])
    rounds = [_play_round(chain, state, side, Random(seed)) for seed in range(_ROUNDS_TRIED)]
    seen = Counter(one.actions for one in rounds)
    return max(rounds, key=lambda one: (len(one.actions), seen[one.actions], -len(one.example)))


def _play_round(chain: BestPlayChain, state: Hashable, side: int, rng: Random) -> Guarantee:
    game, kind_of = chain.game, kinds_in(chain.game)
    position = position_at(game, state, ignore)
    forced: list[str] = []
    told: list[str] = []
    while len(told) < _LONGEST_EXAMPLE:
        question, events = position.question, list[Event]()
        if isinstance(question, Roll):
            faces = question.dice.throw(lambda sides: rng.randint(1, sides))
            answer, shown = question.dice.read(faces), " and ".join(map(str, faces))
            roller = (
                "The dice show" if question.seat is None else f"{game.names[question.seat]} rolls"
            )
            told.append(f"{roller} {shown} {question.purpose}.")
        elif isinstance(question, Choice):
            answer = chain.solution.best_action(position)
            told.append(f"{game.names[question.seat]} chooses {answer}.")
            if game.side_of[question.seat] == side and _is_forced(chain, position, answer, side):
                forced.append(kind_of(answer))
        else:
            break
        within_scene = position.scene is not None
        position = advance(game, position, answer, events.append)
        end = next((n for n, event in enumerate(events) if event is NEW_ROUND), None)
        told += [event.told(game.names) for event in events[:end]]
        if end is not None or (within_scene and position.scene is None):
            break
    return Guarantee(game.sides[side], tuple(dict.fromkeys(forced)), tuple(told))


def _is_forced(chain: BestPlayChain, position: Position, best: Action, side: int) -> bool:
    assert isinstance(position.question, Choice)
    game, score, kind_of = chain.game, chain.solution.score, kinds_in(chain.game)
    others = [one for one in position.question.actions if kind_of(one) != kind_of(best)]
    kept = score(position, side) - LEVEL
    return bool(others) and all(
        score(advance(game, position, other, ignore), side) < kept for other in others
    )
