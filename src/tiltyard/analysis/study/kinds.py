"""Kinds of action ("press", whatever the number of dice), and doing without one."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import takewhile

from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.engine.prompts import Action, choices_in
from tiltyard.engine.stepping import random_steps
from tiltyard.rules import Rules
from tiltyard.rules.replay import Move
from tiltyard.solver.policy import Policy

Narrow = Callable[[Sequence[Action]], Sequence[Action]]
_WORK_OF_LOOKING = 5000


def kinds_in(game: AnyGame) -> Callable[[Action], str]:
    """Make a function from an action to its kind: its text, less any target, number or square."""
    targets = sorted((f" {name}" for name in game.names), key=len, reverse=True)

    @cache
    def of_text(text: str) -> str:
        for target in targets:
            if text.endswith(target):
                return text.removesuffix(target)
        verb, *rest = text.split(" ")
        return " ".join([verb, *takewhile(lambda word: not word[-1:].isdigit(), rest)])

    @cache
    def has_a_name_inside(text: str) -> bool:
        return not text.endswith(tuple(targets)) and any(f"{one} " in text for one in targets)

    def kind_of(action: Action) -> str:
        # Elsewhere the text says more than the verb: "cast fireball" is a kind of its own.
        if isinstance(action, Move) and has_a_name_inside(action):
            return action.verb
        return of_text(str(action))

    return kind_of


def check_kind(game: AnyGame, given: str) -> None:
    """Refuse, without solving anything, a kind of action that random play never meets."""
    # A rule of that name may be an action that is too rare to be met.
    if hasattr(game, verb := fold(given).partition(" ")[0]) and not hasattr(Rules, verb):
        return
    kind_of, met, work = kinds_in(game), dict[str, str](), 0
    for position, *_ in random_steps(game):
        offered = [
            kind_of(one) for choice in choices_in(position.question) for one in choice.actions
        ]
        met |= {fold(kind): kind for kind in offered}
        work += 1 + len(offered) // 10
        if fold(given) in met or work >= _WORK_OF_LOOKING:
            break
    match(given, sorted(met.values()), "action called")


def all_but(game: AnyGame, kind: str) -> Narrow:
    """Make a filter that drops one kind of action, except where there is nothing else to do."""
    kind_of = kinds_in(game)

    @lru_cache(maxsize=4096)
    def narrow(actions: tuple[Action, ...]) -> Sequence[Action]:
        return tuple(action for action in actions if kind_of(action) != kind) or actions

    return lambda actions: narrow(tuple(actions))


def without(game: AnyGame, kind: str) -> Policy:
    """Best play for a side that must do without one kind of action."""
    narrow = all_but(game, kind)
    return Policy(f"best without {kind}", "best", lambda _, ask: narrow(ask.actions), keeps=narrow)
