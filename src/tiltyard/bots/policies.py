"""Named ways to play a side."""

import re
from collections.abc import Mapping
from functools import lru_cache

from tiltyard.engine.errors import InputError, suggest
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.solver.policy import BEST, FAST, RANDOM, Policy

_REMEMBERED_STYLES = 32
_FOR_EVERY_SYSTEM = {
    BEST: "Exact best play where the fight can be solved, otherwise the self-taught bot.",
    FAST: "The self-taught bot, even where the fight could be solved.",
    RANDOM: "Any legal action, all equally likely.",
}


def policy_names(system: type[AnyGame]) -> dict[str, str]:
    """The name and description of every policy that a system offers."""
    return {**{one.name: text for one, text in _FOR_EVERY_SYSTEM.items()}, **system.styles}


def policy(game: AnyGame, name: str) -> Policy:
    for general in _FOR_EVERY_SYSTEM:
        if fold(name) == general.name:
            return general
    for listed in game.styles:
        stem, numbered = listed.removesuffix("N"), listed.endswith("N")
        pattern = re.escape(fold(stem)) + (r" ?(\d{1,6})" if numbered else "")
        if found := re.fullmatch(pattern, fold(name)):
            return _from_style(game, listed, int(found[1]) if numbered else None)
        if fold(name) == fold(listed):
            raise InputError(f"the policy {listed} needs a number for its N, as in {stem}10.")
    raise InputError(
        f"{game.title} has no policy called {name!r}. {suggest(name, policy_names(type(game)))}"
    )


def by_side(game: AnyGame, named: Mapping[str, str] | None) -> tuple[Policy | None, ...]:
    """The policy that is named for each of `game.sides`, if one is."""
    chosen = {
        match(side, game.sides, "side called"): policy(game, name)
        for side, name in (named or {}).items()
    }
    return tuple(map(chosen.get, game.sides))


def typical_styles(game: AnyGame) -> list[str]:
    """Name each of the system's styles, with its typical numbers if it takes one."""
    names = []
    for listed in game.styles:
        numbered = [f"{listed[:-1]}{number}" for number in game.typical_numbers]
        names += numbered if listed.endswith("N") else [listed]
    return names


def plain_style(game: AnyGame) -> Policy:
    """The system's first style that takes no number, or `fast` if it has none."""
    return next((policy(game, name) for name in game.styles if not name.endswith("N")), FAST)


@lru_cache(_REMEMBERED_STYLES)
def _from_style(game: AnyGame, listed: str, number: int | None) -> Policy:
    """Make a style's policy once for all seats, since it may plan a whole round at once."""
    style = game.style(listed, number)
    name = listed if number is None else f"{listed.removesuffix('N')}{number}"
    return Policy(
        name,
        "evenly",
        lambda state, choice: (style(state, choice),),
        order_matters=True,
        style=(listed, number or 0),
    )
