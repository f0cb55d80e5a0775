"""The check on what styles ask for, since a wish that is not legal is passed over in silence."""

import random
from collections.abc import Iterator
from typing import Any

from tiltyard.conformance.walks import positions, sample
from tiltyard.engine.errors import nearest
from tiltyard.engine.prompts import choices_in
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules
from tiltyard.rules.actions import marked

_SOME_NUMBER = 10


def mistaken_wishes(encounter: Encounter, rng: random.Random) -> list[str]:
    """Write a sentence on each style that misspells a verb, or gives one wish and not a list."""
    game = encounter.game
    return sorted(set(_mistakes(game, rng))) if isinstance(game, Rules) else []


def _mistakes(game: Rules[Any], rng: random.Random) -> Iterator[str]:
    asked = [
        (position.state, choice.seat, list(game.options(position.state, choice.seat).values()))
        for position in positions(game, rng)
        for choice in choices_in(position.question)
        if len(choice.actions) > 1 and not position.scene
    ]
    verbs = {one.action.verb for one in marked(type(game), "action").values()}
    offered = verbs | {_verb(one) for _, _, options in asked for one in options}
    for state, seat, options in sample(asked, rng):
        for name, method in game.style_methods().items():
            rules = game.at(state)
            wishes = method(rules, rules.combatants[seat], *[_SOME_NUMBER] * name.endswith("-N"))
            if isinstance(wishes, str) or (wishes in options and len(wishes) > 1):
                yield f"The style {name} gives one wish, and not a list. Put it in [brackets]."
                continue
            if any(isinstance(one, list) for one in wishes):
                yield f"The style {name} has a wish in [brackets]. Write each in (parentheses)."
            # Any other word may be an option that this fight did not come to.
            for word in {*map(_verb, wishes)} - offered - {""}:
                if near := nearest(word, sorted(verbs)):
                    yield f"The style {name} asks for {word!r}, never on offer. Is {near!r} meant?"


def _verb(option: Any) -> str:
    first = option[0] if isinstance(option, tuple) and option else option
    return first if isinstance(first, str) else ""
