"""Following the dice from some positions until the fight next asks somebody to choose."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from tiltyard.engine.events import RoundCounter
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import health_of
from tiltyard.engine.position import Position
from tiltyard.engine.stepping import advance
from tiltyard.rules import Rules

_NEGLIGIBLE = 1e-12
"""Dice that can go on for ever are followed until no more than this chance is left."""
_SUMS_A_STEP = 10
_COST_OF_REPLAY = 5
"""A step of some `Rules` is about this much more work than one of a plain `Game`."""
_FEW = 10
"""With more combatants than this, a step is as much more work."""

Answers = Iterable[tuple[Hashable, float]]


@dataclass(frozen=True)
class Node:
    """A position that the dice may come to. Equal nodes have the same future."""

    position: Position = field(compare=False)
    key: Hashable
    origin: Any
    """Whatever the caller must know of where it came from."""
    is_start: bool
    in_later_round: bool
    blows: tuple[tuple[int, float], ...] = ()
    """The damage that each victim has taken on the way, where some `Rules` say so."""

    @classmethod
    def start(cls, position: Position, origin: Hashable = None) -> "Node":
        return cls(position, (position.state, position.inner), origin, True, False)

    def after(self, game: AnyGame, answer: Hashable) -> "Node":
        counter = RoundCounter(self.in_later_round)
        to = advance(game, self.position, answer, counter.tell)
        blows = self._blows_after(game, answer) if self.origin else ()
        return Node(to, (to.state, to.inner), self.origin, False, counter.rounds > 0, blows)

    def _blows_after(self, game: AnyGame, answer: Hashable) -> tuple[tuple[int, float], ...]:
        taken = defaultdict(float, self.blows)
        if isinstance(game, Rules) and not self.position.scene and (health := health_of(game)):
            for _, victim, before, after in game.blows(self.position.state, answer):
                taken[victim] += health.damage(before, after)
        return tuple(sorted(one for one in taken.items() if one[1]))


def spread(
    game: AnyGame,
    starts: Mapping[Node, float],
    answers: Callable[[Node], Answers | None],
    work: float,
) -> tuple[dict[Node, float], float]:
    """Give the chance of stopping at each node that has no `answers`, and the chance left over.

    A node is stepped once. Wherever it is met again it is replaced by where it leads, so a loop is
    summed exactly. What is left over never stops, or had not when the `work` ran out.
    """
    work /= (_COST_OF_REPLAY if isinstance(game, Rules) else 1) * max(len(game.names) / _FEW, 1)
    # None stands for a loop that has no way out.
    chances: dict[Node | None, float] = defaultdict(float, starts.items())
    leads: dict[Node | None, dict[Node | None, float]] = {}
    stops = cache(lambda node: answers(node) is None)
    moving = [node for node in starts if not stops(node)]
    while work >= 0 and sum(map(chances.__getitem__, moving)) > _NEGLIGIBLE:
        reached: dict[Node | None, float] = {}
        for node in moving:
            possible = list(islice(answers(node) or (), max(int(work), 0) + 1))
            if (work := work - len(possible)) < 0:
                break
            row: dict[Node | None, float] = defaultdict(float)
            for answer, chance in possible:
                row[node.after(game, answer)] += chance
            while known := [to for to in row if to in leads]:
                for to in known:
                    _share_out(row.pop(to), leads[to], row)
                    work -= len(leads[to]) / _SUMS_A_STEP
            row.pop(node, None)
            leaving = sum(row.values())
            leads[node] = {to: p / leaving for to, p in row.items()} if leaving else {None: 1.0}
            _share_out(chances.pop(node), leads[node], chances)
            reached |= leads[node]
        moving = [node for node in reached if node and node not in leads and not stops(node)]
    stopped = {node: chances.pop(node) for node in list(chances) if node and stops(node)}
    return stopped, sum(chances.values(), 0.0)


def _share_out(
    chance: float, shares: Mapping[Node | None, float], among: dict[Node | None, float]
) -> None:
    for node, share in shares.items():
        among[node] += chance * share
