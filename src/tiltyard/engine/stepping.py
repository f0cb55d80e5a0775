"""Walking a game with its scenes entered and left, so that callers see only plain questions."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import product
from random import Random
from typing import Any, cast

from tiltyard.engine.carry_over import worn_start
from tiltyard.engine.events import Staged, Tell, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Machine, Over, Plans, Question, Result, Roll, Scene

Watch = Callable[[Position, Any], object]
"""It is shown each position of a fight, with the answer that is about to be given there."""


def begin(game: AnyGame, tell: Tell) -> Position:
    return position_at(game, worn_start(game, tell), tell)


def position_at(game: AnyGame, state: Hashable, tell: Tell, inner: Hashable = None) -> Position:
    """The position at `state`; with `inner`, part of the way through the scene that it calls."""
    prompt = game.prompt(state)
    if type(prompt) is Scene:
        return _within(game, state, prompt, prompt.start if inner is None else inner, tell)
    return Position(state, cast(Question, prompt))


def advance(game: AnyGame, position: Position, answer: Any, tell: Tell) -> Position:
    """The position after a legal answer: an action, a reading of the dice, or a tuple of plans."""
    state, _, scene, inner = position
    if scene is None:
        return position_at(game, game.step(state, answer, tell), tell)
    inner = scene.rules.step(inner, answer, lambda event: tell(Staged(event, scene.cast)))
    return _within(game, state, scene, inner, tell)


def may_hide(rules: Machine[Any]) -> bool:
    """Whether these rules have a `seen_by` of their own."""
    return getattr(rules.seen_by, "__func__", None) is not Machine.seen_by


def may_hide_at(game: AnyGame, position: Position) -> bool:
    return may_hide(game) or (position.scene is not None and may_hide(position.scene.rules))


def seen_from(game: AnyGame, position: Position, seats: Collection[int]) -> Position:
    """The position as these seats may know it."""
    state, question, scene, inner = position
    if isinstance(question, Over):
        # A stand-in might have another winner.
        seen = game.seen_by(state, seats)
        return position if seen is state else position._replace(state=seen)
    if (seen := game.seen_by(state, seats)) is not state:
        if scene and type(stand_in := game.prompt(seen)) is Scene and stand_in.start != scene.start:
            inner = _counterpart(inner, scene, stand_in)
        position = position_at(game, seen, ignore, inner)
    if scene := position.scene:
        players = [local for local, seat in enumerate(scene.cast) if seat in seats]
        if (inner := scene.rules.seen_by(position.inner, players)) is not position.inner:
            return position_at(game, position.state, ignore, inner)
    return position


def answers_to(question: Choice | Roll | Plans) -> Iterable[Hashable]:
    """Every legal answer."""
    if isinstance(question, Roll):
        return [reading for reading, _ in question.dice.chances]
    if isinstance(question, Plans):
        return product(*(choice.actions for choice in question.choices))
    return question.actions


def _counterpart(inner: Hashable, scene: Scene, stand_in: Scene) -> Hashable:
    """Where the answers that led to `inner` lead in a scene that began without its secrets."""
    pairs, met = [(scene.start, stand_in.start)], set[Hashable]()
    for real, seen in pairs:
        if real == inner:
            return seen
        asked, shown = scene.rules.prompt(real), stand_in.rules.prompt(seen)
        if isinstance(asked, Choice | Roll | Plans) and type(shown) is type(asked):
            open_to_both = set(answers_to(shown))
            for answer in filter(open_to_both.__contains__, answers_to(asked)):
                after = scene.rules.step(real, answer, ignore)
                if after not in met:
                    met.add(after)
                    pairs.append((after, stand_in.rules.step(seen, answer, ignore)))
    # What has happened in the open could not have happened to the stand-in: the secret is out.
    return inner


def _within(game: AnyGame, state: Hashable, scene: Scene, inner: Hashable, tell: Tell) -> Position:
    prompt, seats = scene.rules.prompt(inner), scene.cast
    question: Question
    match prompt:
        case Result(value):
            return position_at(game, game.step(state, value, tell), tell)
        case Choice(seat, actions):
            question = Choice(seats[seat], actions)
        case Roll(roller, dice, purpose, secret):
            question = Roll(None if roller is None else seats[roller], dice, purpose, secret)
        case Plans(choices):
            question = Plans(tuple(Choice(seats[seat], actions) for seat, actions in choices))
        case _:
            raise TypeError(f"a scene ends with a Result, and cannot ask {prompt!r}")
    return Position(state, question, scene, inner)


def any_answer(question: Choice | Roll | Plans, rng: Random) -> Hashable:
    if isinstance(question, Roll):
        return question.dice.sample(rng)
    if isinstance(question, Choice):
        return rng.choice(question.actions)
    return tuple(rng.choice(choice.actions) for choice in question.choices)


def random_steps(game: AnyGame) -> Iterator[tuple[Position, Hashable, Position]]:
    """Play random fights, the same each time. Yield each position, its answer and the next."""
    rng, position = Random(0), (opening := begin(game, ignore))
    while not isinstance(position.question, Over):
        answer = any_answer(position.question, rng)
        yield position, answer, (after := advance(game, position, answer, ignore))
        position = opening if isinstance(after.question, Over) else after
