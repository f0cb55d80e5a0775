"""What each chooser has to pick from, where only Python can say."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tiltyard.bots.learning.chances import Ints
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice
from tiltyard.solver.policy import Policy

Mix = Mapping[Action, float]
"""The chance of each action."""
Strategy = Callable[[Position, int, tuple[tuple[int, Action], ...]], Mix]
"""Gives a seat's mix, given the seats and plans of the friends who have drawn theirs."""


class Menu(NamedTuple):
    side: int
    places: Sequence[int]
    """The actions that are considered, by their places among the legal ones, best guess first."""
    chances: Sequence[float] = ()
    """The chance of each, if that is settled."""
    legal: int = 0
    """How many actions the side may take, if they are all allowed it."""
    together: Mapping[tuple[int, ...], float] | None = None
    """The chance of each combination, if a side's planners are settled on one mix for all."""


def settled(game: AnyGame, choice: Choice, mix: Mix) -> Menu:
    places = list(map(choice.actions.index, mix))
    return Menu(game.side_of[choice.seat], places, list(mix.values()))


def menu_of(game: AnyGame, position: Position, choice: Choice, policy: Policy) -> Menu:
    actions = policy.considers(position.local_state, choice)
    if policy.picks == "evenly" or len(actions) == 1:
        return settled(game, choice, dict.fromkeys(actions, 1 / len(actions)))
    legal = len(actions) if len(actions) == len(choice.actions) else 0
    if not position.scene:
        # A system's hooks may count on an action that its rules always offer.
        allowed, whole = set(actions), actions
        actions = [
            one for one in game.candidates(position.state, choice) if one in allowed
        ] or whole
    return Menu(game.side_of[choice.seat], list(map(choice.actions.index, actions)), (), legal)


def compiled_menus(stepper: CompiledStepper, rows: Ints) -> list[list[Menu]]:
    """The planners' menus at some rows, for sides that may make any plan."""
    side_of = stepper.game.side_of
    return [
        [
            Menu(side_of[seat], list(dict.fromkeys(places)) or range(legal), (), legal)
            for seat, legal, places in planners
        ]
        for planners in stepper.shortlists(rows)
    ]
