"""Bleak's basic strategy, laid out as blackjack's is: your total against the Foe's open die."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from tiltyard.engine import Scene, ignore, worn_start
from tiltyard.engine.studies import Crib, Spot
from tiltyard.rules import State
from tiltyard.systems.bleak.items import ConfrontationWithItems
from tiltyard.systems.bleak.round import hit_boxes, move_title
from tiltyard.systems.bleak.words import LOADOUT_FOR

_MOST_FOES = 3


def studies(game: ConfrontationWithItems) -> Iterator[Crib]:
    """Make the cribs for the first Harbinger's opening Round against each kind of Foe."""
    opening = worn_start(game, ignore)
    kinds: dict[object, Any] = {}
    for action, (verb, *foes) in game.options(opening, 0).items():
        if verb == "lock-on":
            (foe,) = foes
            sheet = foe.sheet.model_dump_json(exclude={"name"})
            kinds.setdefault((sheet, opening.hit_boxes[foe.seat]), action)
    for action in list(kinds.values())[:_MOST_FOES]:
        yield from _basic_strategy(game, game.step(opening, action, ignore))


def _basic_strategy(game: ConfrontationWithItems, state: State) -> Iterator[Crib]:
    """Show the Move to make, then when to Hit after each Move that leaves a choice."""
    scene = game.prompt(state)
    assert isinstance(scene, Scene)
    cast: list[Any] = [game.combatants[seat] for seat in scene.cast]
    me, foe, _ = cast
    title = f"Basic strategy: {me} against {foe}"
    about = (
        f"For a Round in which {me} has {hit_boxes(state.hit_boxes[me.seat])} left and {foe} has "
        f"{state.hit_boxes[foe.seat]}. Choose a Move from the first table, then Hit or Hold by the "
        "table for that Move."
    )
    if me.items:
        about += " No item has been used. Rerolls, and rescues from a Stumble, are not shown."

    def after(*answers: Any) -> State:
        return reduce(
            lambda one, answer: scene.rules.step(one, answer, ignore), answers, scene.start
        )

    top, faces = game.rules.die_sides, range(1, game.foes_track(foe).die_sides + 1)
    clashes = {str(total): (total, False) for total in range(2, 2 * top + 1)}
    moves = {
        (label, str(face)): Spot(state, after(clash, face))
        for label, clash in (*clashes.items(), ("Critical", (1 + top, True)))
        for face in faces
    }
    yield Crib(title, about, "The Move", ("Your Clash", "The Foe's die"), moves)
    for move in ("no-move", *(one for one in LOADOUT_FOR if LOADOUT_FOR[one] == me.loadout)):
        turn = after(clashes["2"], 1, move)
        turns = {
            (str(poise), str(face)): Spot(state, turn._replace(poise=(poise, face, 0)))
            for poise in range(2, game.rules.stumble_above + 1)
            for face in faces
        }
        caption = "After no Move" if move == "no-move" else f"After {move_title(move)}"
        yield Crib(title, about, caption, ("Your Poise", "The Foe's die"), turns)
