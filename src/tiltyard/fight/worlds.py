"""The positions that a view may stand for, in a game with secrets.

`seen_by` gives one stand-in for them all, and a bot that saw only that would be sure of a guess.
"""

from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, islice
from math import sqrt
from random import Random
from typing import Any, NamedTuple

from tiltyard.engine.board import UNKNOWN, Board
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Roll, choices_in
from tiltyard.engine.stepping import (
    advance,
    answers_to,
    begin,
    may_hide,
    may_hide_at,
    position_at,
    seen_from,
)
from tiltyard.engine.view import View, own_choice
from tiltyard.fight.hidden import after_the_deal
from tiltyard.rules import Rules

MOST_STEPS = 100_000
"""How many steps of the rules may go into finding everything that could have happened."""
FEW_WORLDS, MANY_WORLDS = 24, 4000
"""How many are weighed for a move, and for odds."""
_PASSES, _HURRY = 8, 10

_PositionKey = tuple[Hashable, Hashable]
_Weighted = Sequence[tuple[Position, float]]


class Worlds(NamedTuple):
    positions: tuple[Position, ...]
    chances: tuple[float, ...]
    whole: bool
    """Whether they are all that there are, or a fair sample of all. Otherwise they are a guess."""
    draws: int = 0
    """For a sample, how many independent draws it is worth."""
    is_forgetful: bool = False
    """Whether they leave out what the course of the fight has given away."""

    @classmethod
    def only(cls, position: Position, whole: bool = True) -> "Worlds":
        return cls((position,), (1.0,), whole)

    @classmethod
    def of(cls, weighted: _Weighted, whole: bool, draws: int = 0) -> "Worlds":
        positions, weights = zip(*weighted, strict=True)
        total = sum(weights)
        return cls(positions, tuple(weight / total for weight in weights), whole, draws)

    @property
    def certain(self) -> bool:
        return self.are_all and len(self.positions) == 1

    @property
    def are_all(self) -> bool:
        return self.whole and not self.draws

    @property
    def margin(self) -> float:
        """How far the luck of a sample may put out any chance, at 95%."""
        return 1 / sqrt(self.draws) if self.draws else 0.0

    def sample(self, most: int) -> "Worlds":
        """Keep at most `most` of the worlds, picked at even steps through their chances."""
        if len(self.positions) <= most:
            return self
        below = list(accumulate(self.chances))
        picks = Counter(bisect(below, (step + 0.5) / most) for step in range(most))
        kept = [(self.positions[at], count) for at, count in picks.items()]
        return Worlds.of(kept, self.whole, min(self.draws or most, most))


def worlds_behind(
    game: AnyGame,
    seen: Position,
    seats: Collection[int],
    most: int = FEW_WORLDS,
    hurried: bool = False,
) -> Worlds:
    """Find the positions that would look like this one to these seats, or `most` deals of cards.

    Each world is as likely as its dice, since nothing is read into anybody's past choices.
    Somebody who is `hurried` gets a guess, unless the game is small.
    """
    if isinstance(seen.question, Over) or not may_hide_at(game, seen):
        return Worlds.only(seen)
    listed, draws = ({}, 0) if seen.scene else _listed(game, seen.state, seats, most)
    if listed:
        found = (seen if one is seen.state else position_at(game, one, ignore) for one in listed)
        return Worlds.of(list(zip(found, listed.values(), strict=True)), True, draws)
    seats = frozenset(seats)
    if hurried and not _reachable(game, _opening(game, seats), MOST_STEPS // _HURRY)[1]:
        return Worlds.only(seen, whole=False)
    if isinstance(game, Rules) and game.declares_secrets:
        fitting, whole = _behind_a_stand_in(game, _key(seen), seats)
    else:
        views, whole = _by_view(game, seats)
        if not views:
            # A walk that was cut short may not have come to the secrets.
            return Worlds.only(seen)._replace(draws=int(not whole))
        fitting = views.get(_key(seen), ())
    asked = _own_choices(seen, seats)
    alike = [one for one in fitting if _own_choices(one[0], seats) == asked]
    return Worlds.of(alike, whole) if alike else Worlds.only(seen, whole=False)


def _listed(
    game: AnyGame, seen: Hashable, seats: Collection[int], most: int
) -> tuple[Mapping[Any, float], int]:
    """Give the states that need no search from the start, and how many were drawn if any were."""
    if listed := game.possible_states(seen, seats):
        return listed, 0
    return (isinstance(game, Rules) and game.other_deals(seen, seats, most)) or ({}, 0)


def unknown_figures(game: AnyGame, view: View) -> frozenset[tuple[int, str]]:
    """The seat and label of each figure of `status` that the view holds only a stand-in for.

    The answer comes from the view alone, so it tells nothing of the truth.
    """
    if not may_hide(game):
        return frozenset()
    seats = view.seats - view.borrowed
    if isinstance(game, Rules) and (declared := game.secret_figures(seats)) is not None:
        return declared
    return _unknown_at(game, view.position, seats, is_dealing(view))


def is_dealing(view: View) -> bool:
    """Whether a secret has arisen since the last choice, and more dice are still to be rolled.

    A plain game need hide nothing until somebody chooses, so such a view may hold the secret.
    """
    causes = (line.kind for line in reversed(view.log) if line.kind in ("choice", "secret"))
    return isinstance(view.position.question, Roll) and next(causes, None) == "secret"


def on_show(game: AnyGame, seen: Position, seats: frozenset[int], dealing: bool) -> Hashable:
    """All that the table shows of a position. During a deal that is only the known figures."""
    if not dealing:
        return _key(seen)
    unknown = _unknown_at(game, seen, seats, dealing)
    return tuple(
        (seat, key, str(value))
        for seat in range(len(game.names))
        for key, value in game.status(seen.state, seat).items()
        if (seat, key) not in unknown
    )


def _unknown_at(
    game: AnyGame, seen: Position, seats: frozenset[int], dealing: bool
) -> frozenset[tuple[int, str]]:
    unknown = _unknown_figures(game, _key(seen), seats)
    if dealing:
        dealt = seen_from(game, after_the_deal(game, seen), seats)
        unknown |= _unknown_figures(game, _key(dealt), seats)
    return unknown


def known_statuses(game: AnyGame, view: View) -> list[dict[str, Any]]:
    """Each seat's `status`, with `UNKNOWN` for the figures that the viewer cannot know."""
    statuses = [dict(game.status(view.state, seat)) for seat in range(len(game.names))]
    for seat, label in sorted(unknown_figures(game, view)):
        statuses[seat][label] = UNKNOWN
    return statuses


def known_board(game: AnyGame, view: View) -> Board:
    """The system's board, with `UNKNOWN` for the figures that the viewer cannot know."""
    if sees_public_board(game, view):
        view = View(frozenset(), view.position, view.rounds, view.waiting, {}, view.log)
    elif unknown := unknown_figures(game, view):
        view = replace(view, unknown=unknown)
    # Asked of the class, since a system may well keep a `board` of its own on the instance.
    return type(game).board(game, view)


def sees_public_board(game: AnyGame, view: View) -> bool:
    """Whether a viewer has no choice, plan or secret, and so is shown a spectator's board."""
    return not (view.plans or may_hide_at(game, view.position) or own_choice(view))


@lru_cache(256)
def _unknown_figures(
    game: AnyGame, seen: _PositionKey, seats: frozenset[int]
) -> frozenset[tuple[int, str]]:
    if listed := _listed(game, seen[0], seats, FEW_WORLDS)[0]:
        return _differences(game, ((seen[0], state) for state in listed))
    views, whole = _by_view(game, seats)
    if whole and seen in views:
        return _differences(game, ((seen[0], one.state) for one, _ in views[seen]))
    return _ever_secret(game, seats)


@lru_cache(32)
def _ever_secret(game: AnyGame, seats: frozenset[int]) -> frozenset[tuple[int, str]]:
    """The figures that are hidden at any time, for a view whose worlds are not all known."""
    views, _ = _by_view(game, seats)
    pairs = {(seen, one.state) for (seen, _), worlds in views.items() for one, _ in worlds}
    opening = begin(game, ignore).state
    return _differences(game, {(game.seen_by(opening, seats), opening), *pairs})


def _differences(
    game: AnyGame, pairs: Iterable[tuple[Hashable, Hashable]]
) -> frozenset[tuple[int, str]]:
    """The figures in which any stand-in differs from a state that it stands for."""
    found: set[tuple[int, str]] = set()
    for seen, state in pairs:
        for seat in range(len(game.names)) if seen != state else ():
            shown, true = game.status(seen, seat), game.status(state, seat)
            found.update((seat, key) for key in shown | true if shown.get(key) != true.get(key))
    return frozenset(found)


def _key(position: Position) -> _PositionKey:
    return position.state, position.inner


def _own_choices(position: Position, seats: Collection[int]) -> list[Choice]:
    return [choice for choice in choices_in(position.question) if choice.seat in seats]


@lru_cache(32)
def _by_view(game: AnyGame, seats: frozenset[int]) -> tuple[dict[_PositionKey, _Weighted], bool]:
    """The positions behind each view, and whether that is all. Empty if none hides anything."""
    reached, whole = _walk(game, seats)
    views: dict[_PositionKey, list[tuple[Position, float]]] = defaultdict(list)
    hides = _opening(game, seats) != _key(begin(game, ignore))
    for position, weight in reached:
        view = _key(seen_from(game, position, seats))
        hides = hides or view != _key(position)
        views[view].append((position, weight))
    return dict(views) if hides else {}, whole


@lru_cache(256)
def _behind_a_stand_in(
    rules: Rules[Any], seen: _PositionKey, seats: frozenset[int]
) -> tuple[_Weighted, bool]:
    """A stand-in takes a search, so only positions with the right open figures are given one."""
    groups, whole = _by_open_figures(rules, seats)
    likely = groups.get(rules.open_figures(seen[0], seats), ())
    return [one for one in likely if _key(seen_from(rules, one[0], seats)) == seen], whole


@lru_cache(32)
def _by_open_figures(
    rules: Rules[Any], seats: frozenset[int]
) -> tuple[Mapping[Hashable, _Weighted], bool]:
    reached, whole = _walk(rules, seats)
    groups = defaultdict[Hashable, list[tuple[Position, float]]](list)
    for position, weight in reached:
        groups[rules.open_figures(position.state, seats)].append((position, weight))
    return groups, whole


def _opening(game: AnyGame, seats: frozenset[int]) -> _PositionKey:
    return _key(seen_from(game, begin(game, ignore), seats))


def _walk(game: AnyGame, seats: frozenset[int]) -> tuple[_Weighted, bool]:
    """An encounter may itself set a secret, and no dice say what else that could have been."""
    reached, whole = _reachable(game, start := _opening(game, seats), MOST_STEPS)
    return reached, whole and start == _key(begin(game, ignore))


@lru_cache(8)
def _reachable(game: AnyGame, start: _PositionKey, most: int) -> tuple[_Weighted, bool]:
    """Each position with how often random play meets it, and whether those are all."""
    positions = [position_at(game, start[0], ignore, start[1])]
    numbers, edges = {start: 0}, dict[int, list[tuple[int, float]]]()
    waiting, steps, rng = deque([0]), 0, Random(0)
    while waiting and steps < most:
        # A game too large to finish is also searched deeply, in case its secrets come late.
        deep = steps > most * 0.8
        source = waiting.pop() if deep else waiting.popleft()
        edges[source], new = [], []
        for answer, chance in _weighed_answers(positions[source], most - steps):
            after = advance(game, positions[source], answer, ignore)
            target = numbers.setdefault(_key(after), len(positions))
            if target == len(positions):
                positions.append(after)
                new.append(target)
            edges[source].append((target, chance))
        waiting += rng.sample(new, len(new)) if deep else new
        steps += len(edges[source])
    visits = zip(positions, _visits(edges, len(positions)), strict=True)
    return [(position, weight) for position, weight in visits if weight], steps < most


def _weighed_answers(position: Position, most: int) -> Iterable[tuple[Hashable, float]]:
    question = position.question
    if isinstance(question, Over):
        return ()
    if isinstance(question, Roll):
        return question.dice.chances
    answers = list(islice(answers_to(question), most))
    return [(answer, 1 / len(answers)) for answer in answers]


def _visits(edges: dict[int, list[tuple[int, float]]], size: int) -> list[float]:
    """Estimate each node's mean visits. One pass would do, if there were no loops."""
    visits, arriving = [0.0] * size, [1.0] + [0.0] * (size - 1)
    for _ in range(_PASSES):
        for source in range(size):
            if flow := arriving[source]:
                arriving[source] = 0.0
                visits[source] += flow
                for target, chance in edges.get(source, ()):
                    arriving[target] += flow * chance
    return visits
