"""Where any picture of a battle puts the lines."""

from tiltyard.systems.serket.rules import Battle, BattleRules, Seats


def lines_by_side(game: BattleRules, state: Battle) -> dict[int, list[tuple[str, Seats]]]:
    """From top to bottom. The first side is nearest the reader, and faces the others."""
    sides = {}
    for side in reversed(range(len(game.sides))):
        front = game.row(side, state.resolve, state.backline)
        back = tuple(s for s in game.members[side] if s in state.backline and state.resolve[s])
        lines = [("back", back), ("front", front)] if side else [("front", front), ("back", back)]
        sides[side] = [(label, row) for label, row in lines if row]
    return sides
