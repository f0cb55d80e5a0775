"""Which rolls and choices the log must not show, going by what a game's `seen_by` hides.

An answer is secret if a spectator could not tell its result from that of another answer.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from math import prod
from random import Random
from typing import Any

from tiltyard.engine.errors import InputError
from tiltyard.engine.events import Line, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Plans, Roll, choices_in
from tiltyard.engine.stepping import advance, may_hide, may_hide_at, random_steps, seen_from
from tiltyard.rules import Rules

_THROWS_TRIED = 32
_MOST_ROLLS_AHEAD, _STEPS_TO_FIND_MENUS = 100, 200


def unkept_secret(roll: Roll) -> InputError:
    """Make the error for a secret roll in rules that would show every bot its result."""
    return InputError(
        f"the roll {roll.purpose!r} is secret, but the system has no seen_by to keep its result "
        "from the other seats. Add one, or leave out secret=True."
    )


def roll_is_hidden(game: AnyGame, position: Position, roll: Roll) -> bool:
    """Decide whether a roll is secret. Its real faces play no part, so this betrays none."""
    if roll.secret and not may_hide_at(game, position):
        raise unkept_secret(roll)
    if roll.secret or not may_hide_at(game, position):
        return roll.secret
    rng = Random(0)
    readings = {roll.dice.sample(rng) for _ in range(_THROWS_TRIED)}
    results = set(_results(game, position, readings))
    return len({seen for seen, _ in results}) < len(results)


def hidden_actions(game: AnyGame, position: Position, choice: Choice) -> set[Action]:
    if not may_hide_at(game, position):
        return set()
    results = dict(zip(choice.actions, _results(game, position, choice.actions), strict=True))
    truths = Counter(seen for seen, _ in set(results.values()))
    return {action for action, (seen, _) in results.items() if truths[seen] > 1}


@lru_cache(32)
def has_secret_menus(game: AnyGame) -> bool:
    """Whether what a seat may do can rest on its secrets, as on a hand. Random fights show it."""
    if not may_hide(game):
        return False
    # A fault in the rules is reported when a real fight comes to it.
    with suppress(Exception):
        for position, *_ in islice(random_steps(game), _STEPS_TO_FIND_MENUS):
            if menus := choices_in(position.question):
                seen = dict(choices_in(seen_from(game, position, ()).question))
                if any({*actions} != {*seen.get(seat, ())} for seat, actions in menus):
                    return True
    return False


def plans_are_shown(game: AnyGame, position: Position) -> bool:
    """Whether everybody learns the sealed plans once all are in."""
    if rules := _declaring_secrets(game, position):
        return not rules.asks_in_secret(position.local_state)
    return not may_hide_at(game, position)


def plan_lines(game: AnyGame, position: Position, plans: Any, is_told: bool) -> Iterator[Line]:
    """Write sealed plans for the log, unless rules that keep no secrets have told of them.

    Rules with a `seen_by` of their own say for themselves what is known of them.
    """
    has_secrets = _declaring_secrets(game, position) is not None
    if not has_secrets and (is_told or may_hide_at(game, position)):
        return
    are_shown = plans_are_shown(game, position)
    for (seat, actions), plan in zip(choices_in(position.question), plans, strict=True):
        # Where there are secrets, nobody else may know what the only plan was.
        if len(actions) > 1 or (are_shown and has_secrets):
            yield choice_line(game, seat, plan, is_hidden=not are_shown)


def choice_line(game: AnyGame, seat: int, action: Action, is_hidden: bool) -> Line:
    line = Line("choice", f"{(name := game.names[seat])}: {action}", seat)
    return replace(line, cover=f"{name} chooses, unseen.", known_to=(seat,)) if is_hidden else line


def _declaring_secrets(game: AnyGame, position: Position) -> Rules[Any] | None:
    rules = position.scene.rules if position.scene else game
    return rules if isinstance(rules, Rules) and rules.declares_secrets else None


def after_the_deal(game: AnyGame, position: Position) -> Position:
    """Make up the rolls that are due, since a game need hide nothing until somebody chooses."""
    rng = Random(0)
    for _ in range(_MOST_ROLLS_AHEAD):
        if not isinstance(position.question, Roll):
            break
        position = advance(game, position, position.question.dice.sample(rng), ignore)
    return position


def count_answers(question: Choice | Roll | Plans) -> int:
    if isinstance(question, Roll):
        return len(question.dice.chances)
    return prod(len(choice.actions) for choice in choices_in(question))


def _results(
    game: AnyGame, position: Position, answers: Iterable[Hashable]
) -> Iterable[tuple[Hashable, Hashable]]:
    """Yield the state after each answer as a spectator sees it, and as it really is."""
    for answer in answers:
        after = after_the_deal(game, advance(game, position, answer, ignore))
        seen = seen_from(game, after, ())
        yield (seen.state, seen.inner), (after.state, after.inner)
