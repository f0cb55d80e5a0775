"""Taking apart a typed `ATTACK TARGET` that was refused, to say why. Shared by both games."""

from collections.abc import Sequence

from tiltyard.engine.game import AnyGame
from tiltyard.engine.text import fold


def split_order(text: str, attacks: Sequence[str]) -> tuple[int, str] | None:
    """The attack that the text begins with, the longest if several do, and the rest of it."""
    typed = f"{fold(text)} "
    fitting = [name for name in attacks if typed.startswith(f"{fold(name)} ")]
    if not fitting:
        return None
    name = max(fitting, key=len)
    return attacks.index(name), typed[len(fold(name)) :].strip()


def seat_called(game: AnyGame, name: str) -> int | None:
    return next((seat for seat, its in enumerate(game.names) if fold(its) == fold(name)), None)


def why_no_target(game: AnyGame, seat: int, whom: str, standing: Sequence[int]) -> str | None:
    """None if `whom` is an enemy who is still in the fight."""
    target = seat_called(game, whom)
    if target is None:
        return "Nobody has that name." if whom else "It needs a target."
    if game.side_of[target] == game.side_of[seat]:
        return "Only enemies can be targeted."
    return None if standing[target] else f"{game.names[target]} is already out."
