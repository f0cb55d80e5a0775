"""Who is on a side, and who has choices to make."""

from tiltyard.engine.game import AnyGame


def members(game: AnyGame, side: str) -> list[str]:
    """Name those who are on a side."""
    return [one.name for one in game.setup.combatants if one.side == side]


def playable(game: AnyGame) -> list[int]:
    """List the seats that need a person or a bot, since the rules do not choose for them."""
    return [seat for seat in range(len(game.names)) if not game.plays_itself(seat)]


def playable_sides(game: AnyGame) -> list[str]:
    return list(dict.fromkeys(game.sides[game.side_of[seat]] for seat in playable(game)))
