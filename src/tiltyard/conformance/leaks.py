"""The check that a secret roll, choice or plan is not put where everybody can see it."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from tiltyard.conformance.walks import positions
from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Plans, Roll
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules

_ANSWERS_TRIED = 4


def leaked_secrets(encounter: Encounter, rng: random.Random) -> list[str]:
    """Write a sentence on each figure that is meant to hold a secret, and does not keep it."""
    game = encounter.game
    if not (isinstance(game, Rules) and game.has_secrets):
        return []
    states = [position.state for position in positions(game, rng) if not position.scene]
    return sorted({leak for state in states for leak in _leaks(game, state)})


def _leaks(game: Rules[Any], state: Any) -> Iterator[str]:
    answers = list(_answers(game, state).items())[:_ANSWERS_TRIED]
    if len(answers) < 2:
        return

    def holding(view: Callable[[Any], Any]) -> set[str]:
        places = (_holders(game, view(game.step(state, one, ignore)), its) for one, its in answers)
        return {name for name, *_ in set.intersection(*places)}

    if game.asks_in_secret(state):
        for name in holding(lambda after: game.seen_by(after, ())):
            place = "an argument of go_to" if name == "next_step" else f"the figure {name}"
            yield f"A secret roll or choice is kept in {place}, which everybody can see."
    elif isinstance(game.prompt(state), Plans):
        for name in holding(lambda after: after):
            if (game.figures | game.combatant_figures)[name].secret:
                yield (
                    f"A sealed plan is kept in the secret figure {name}, but the log shows it. "
                    "Write seal(..., secret=True)."
                )


def _answers(game: Rules[Any], state: Any) -> dict[Any, Any]:
    """Some answers to a state's question, each with what the rules are given."""
    question = game.prompt(state)
    if isinstance(question, Roll):
        return {reading: reading for reading, _ in question.dice.chances}
    if isinstance(question, Plans):
        *others, last = question.choices
        firsts = [one.actions[0] for one in others]
        return {(*firsts, plan): its for plan, its in game.options(state, last.seat).items()}
    return game.options(state, 0)


def _holders(game: Rules[Any], seen: Any, value: Any) -> set[tuple[Any, ...]]:
    """Find the figures, each with a seat or an argument's place, that hold a value."""
    rules = game.at(seen)
    owners: list[Any] = [rules, *rules.combatants]
    held = {(name, at): getattr(one, name) for at, one in enumerate(owners) for name in one.figures}
    held |= {("next_step", at): one for at, one in enumerate(rules.next_step)}
    return {place for place, its in held.items() if its == value}
