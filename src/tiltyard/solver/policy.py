"""A way to play a side, as the solver needs to know it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Action, Choice
from tiltyard.rules import Rules
from tiltyard.solver.series import Series

if TYPE_CHECKING:
    from tiltyard.compiler.instance import Styles


@dataclass(frozen=True)
class Policy:
    """Which actions a side considers, and how it picks among them."""

    name: str
    picks: Literal["best", "fast", "evenly"]
    narrow: Callable[[Any, Choice], Sequence[Action]] | None = None
    order_matters: bool = False
    """Whether it may go by listed order, so that states which differ in that cannot be merged."""
    style: tuple[str, int] | None = None
    """If `narrow` is one of the system's styles, its name as listed and its number."""
    keeps: Callable[[Sequence[Action]], Sequence[Action]] | None = None
    """If `narrow` goes by the actions alone, the same function of those."""

    def considers(self, state: Any, choice: Choice) -> Sequence[Action]:
        if self.narrow is None or len(choice.actions) == 1:
            return choice.actions
        return self.narrow(state, choice)


BEST = Policy("best", "best")

FAST = Policy("fast", "fast")

RANDOM = Policy("random", "evenly")

SELF_TAUGHT = frozenset({BEST.name, FAST.name})
"""The policies that the self-taught bot plays, wherever a fight is not solved."""


def fast_as_best(policies: Sequence[Policy]) -> list[Policy]:
    """To the self-taught bot the two are one policy."""
    return [BEST if one.picks == "fast" else one for one in policies]


def names_by_side(game: AnyGame, policies: Sequence[Policy]) -> dict[str, str]:
    return {side: one.name for side, one in zip(game.sides, policies, strict=True)}


def compiled_styles(game: AnyGame, policies: Sequence[Policy]) -> "Styles | None":
    """Each side's style as machine code needs it, or None if the fight must be run in Python."""
    if isinstance(game, Series):
        each = [compiled_styles(one, policies) for one in game.games]
        return None if None in each or any(one.narrow for one in policies) else each[0]
    if not isinstance(game, Rules) or not game.is_all_in_its_steps:
        return None
    from tiltyard.compiler.machine_code import machine_code_of

    # Machine code sees everything, which only a bot that looks at nothing may do.
    if isinstance(program := machine_code_of(type(game)), Exception) or (
        game.has_secrets and {*policies} != {RANDOM}
    ):
        return None
    compiled = game.style_methods().keys() - program.slow_styles.keys()
    unstyled = (one for one in policies if not (one.style and one.style[0] in compiled))
    if any(one.narrow and not one.keeps for one in unstyled):
        return None
    return [one.keeps or one.style for one in policies]
