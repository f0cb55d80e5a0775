"""The check that rules do the same as machine code as they do in Python, which is the truth."""

import random
from collections.abc import Iterator
from typing import Any

from tiltyard.compiler import NotCompiledError
from tiltyard.conformance.walks import ConformanceError
from tiltyard.engine.events import RoundCounter, ignore
from tiltyard.engine.prompts import Choice, Over, Plans, Result, Roll, Scene
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules, State

_ANSWERS_TRIED = 300
_COST = "so odds and simulations are about fifty times slower than they could be"


def why_not_compiled(encounter: Encounter, rng: random.Random) -> Iterator[str]:
    """Play at random both ways. Yield a sentence on each part that has to run as Python."""
    from tiltyard.compiler.machine_code import machine_code_of

    game = encounter.game
    if not isinstance(game, Rules) or not game.is_all_in_its_steps:
        yield f"This is a state machine, and only the steps of `Rules` are compiled, {_COST}."
        return
    try:
        scenes = compare_with_python(game, rng)
        for scene in {type(scene.rules): scene for scene in scenes}.values():
            if isinstance(scene.rules, Rules):
                compare_with_python(scene.rules, rng, start=scene.start)
    except NotCompiledError as error:
        yield f"The rules run as Python, {_COST}. The cause is at {error}"
        return
    for name, cause in getattr(machine_code_of(type(game)), "slow_styles", {}).items():
        yield f"The style {name} runs as Python, {_COST} where it plays. The cause is at {cause}"


def compare_with_python(
    game: Rules[Any], rng: random.Random, answers: int = _ANSWERS_TRIED, start: State = None
) -> list[Scene]:
    """Raise `ConformanceError` unless each of many answers has one result in both forms.

    Give the scenes that were met. To compare one of those, give its `start`.
    """
    from tiltyard.compiler.batches import Fork, Walk

    walk = Walk(game, [None] * len(game.names), lambda scene: [(0, 1.0)], [], merging=False)
    state = start = start or game.start(ignore)
    scenes = []
    for _ in range(answers):
        answer, given = _random_answer(game.prompt(state), rng)
        counter = RoundCounter()
        after = game.step(state, answer, counter.tell)
        wanted: tuple[Any, Fork] = after, Fork()
        match game.prompt(after):
            case Over(winner):
                wanted, after = ((*game.sides, None).index(winner), Fork()), start
            case Result() as result:
                wanted, after = (result, Fork()), start
            case Roll(dice=dice):
                wanted = after, Fork(dice)
            case Scene() as scene:
                wanted = after, Fork(scene=scene)
                scenes.append(scene)
            case Choice(seat, actions):
                wanted = after, Fork(None, game.side_of[seat], len(actions))
        reached, fork, rounds = walk.advanced(state._replace(answers=(*state.answers, given)))
        if (reached, _comparable(fork), rounds) != (
            wanted[0],
            _comparable(wanted[1]),
            counter.rounds,
        ):
            raise ConformanceError(
                "Python and machine code differ. Do the rules change what is no figure, or set a "
                f"figure within the words of the log?\nAfter {answer!r} in {state}, Python reaches "
                f"{wanted}, but machine code reaches {reached, fork}."
            )
        state = after
    return scenes


def _comparable(fork: Any) -> Any:
    """A lone action is nobody's in particular, and dice count only for their odds."""
    return (
        (fork.dice and fork.dice.chances),
        fork.actions,
        fork.actions > 1 and fork.side,
        fork.scene and fork.scene[1:],
    )


def _random_answer(question: Any, rng: random.Random) -> tuple[Any, Any]:
    """An answer as the game takes it, and as a state holds it."""
    if isinstance(question, Roll):
        return (reading := question.dice.sample(rng)), reading
    if isinstance(question, Scene):
        rules, inner = question.rules, question.start
        while not isinstance(asked := rules.prompt(inner), Result):
            inner = rules.step(inner, _random_answer(asked, rng)[0], ignore)
        return asked.value, asked.value
    if isinstance(question, Plans):
        answers = [_random_answer(choice, rng) for choice in question.choices]
        return tuple(one for one, _ in answers), tuple(place for _, place in answers)
    place = rng.randrange(len(question.actions))
    return question.actions[place], place
