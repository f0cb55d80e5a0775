"""An imported map's doors, which the game master shuts and opens."""

from collections.abc import Iterator

from tiltyard.engine import Names
from tiltyard.engine.game import Rearrangement
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.state import State


def rearrangements(rules: Rules, names: Names, state: State) -> Iterator[Rearrangement]:
    board = rules.board
    across = {
        name: board.barriers_under(*board.place(one.at), sheet.size)
        for name, sheet, one in zip(names, rules.sheets, state.fighters, strict=True)
        if one.hp
    }
    for number, square in board.doorways():
        door, bit = f"door {number}", 1 << number
        where = f"{door}, at {board.name(square)}"
        in_the_way = (f"{name} stands in {door}." for name in across if across[name] & bit)
        yield Rearrangement(
            f"shut {door}",
            f"Shut {where}",
            f"shuts {where}",
            state._replace(shut=state.shut | bit),
            f"{door} is shut already." if state.shut & bit else next(in_the_way, ""),
        )
        yield Rearrangement(
            f"open {door}",
            f"Open {where}",
            f"opens {where}",
            state._replace(shut=state.shut & ~bit),
            "" if state.shut & bit else f"{door} is open already.",
        )
