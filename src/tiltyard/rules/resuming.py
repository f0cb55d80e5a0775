"""Carrying on from a stored state, under rules that may have been edited since."""

import inspect
from collections.abc import Sequence
from typing import Any

from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Roll
from tiltyard.rules.replay import OVER, RESULT, Asked, Replay
from tiltyard.rules.state import State


def questions_answered(replay: Replay, state: State) -> list[dict[str, Any]]:
    """Describe a state's answers as JSON, so that `resumed` can tell whether they still fit."""
    if not state.answers:
        return []
    pairs = zip(replay.questions_of(state), state.answers, strict=False)
    return [{"asked": _in_words(asked), "typed": asked.typed(answer)} for asked, answer in pairs]


def resumed(
    replay: Replay, rest: State, answers: Sequence[Any], answered: Sequence[dict[str, Any]]
) -> State:
    """Give the answers again, as far as they fit. A turn whose step has gone is passed."""
    if not _has_step(replay.rules, *rest.next_step):
        replay.load(rest)
        replay.change(replay.rules.pass_turn, ignore)
        return replay.run(replay.snapshot(), (), ignore)
    state = replay.run(rest, (), ignore)
    for stored, one in zip(answers, answered, strict=False):
        answer = replay.pending.answer_for(one["typed"], stored)
        if answer is None or state[:-1] != rest[:-1] or _in_words(replay.pending) != one["asked"]:
            break
        state = replay.run(state, (*state.answers, answer), ignore)
    return state


def _in_words(asked: Asked) -> str:
    question = asked.question
    words = f"{type(question).__name__} {getattr(question, 'seat', '')}"
    return f"{words} {question.dice} {question.purpose}" if isinstance(question, Roll) else words


def _has_step(rules: Any, name: str, *arguments: Any) -> bool:
    try:
        return name in (OVER, RESULT) or bool(
            inspect.signature(getattr(rules, name)).bind(*arguments)
        )
    except (AttributeError, TypeError):
        return False
