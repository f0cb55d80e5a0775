"""Which of a combatant's figures damage is counted in, and who has fallen."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame, Game

_USUAL = {"hp": -1, "health": -1, "hit_points": -1, "wounds": 1, "damage": 1}


class Health(NamedTuple):
    figure: str
    harm: int
    """What a point of damage adds to it: -1 to hit points, and 1 to wounds."""

    def damage(self, before: Any, after: Any) -> float:
        """The damage that a change in the figure stands for. Healing is none."""
        is_number = isinstance(before, int | float) and isinstance(after, int | float)
        return max(self.harm * (after - before), 0) if is_number else 0


def usual_figure(names: Iterable[str]) -> str:
    """Pick out a figure whose name says that it counts damage, if there is one."""
    by_name = {name.lower(): name for name in names}
    return next((by_name[one] for one in _USUAL if one in by_name), "")


_found = WeakKeyDictionary[AnyGame, Health | None]()


def health_of(game: AnyGame) -> Health | None:
    """Find a game's `damage_figure`. It is None in a game such as Pig, where nobody is hurt."""
    if game not in _found:
        state, firsts = game.start(ignore), dict[str, list[float]]()
        for seat in range(len(game.names)):
            for key, value in game.status(state, seat).items():
                if type(value) in (int, float):
                    firsts.setdefault(key, []).append(value)
        if (figure := game.damage_figure) is None:
            # Failing all else, it is the first number that everybody begins with some of.
            stocks = (key for key in (*game.lasting, *firsts) if all(firsts.get(key, [0])))
            figure = usual_figure(firsts) or next(stocks, "")
        harm = _USUAL.get(figure.lower()) or (-1 if any(firsts.get(figure, ())) else 1)
        _found[game] = Health(figure, harm) if figure in firsts else None
    return _found[game]


def has_fallen(game: AnyGame, state: Hashable, seat: int, has_lost: bool) -> bool:
    """Whether somebody is out. A plain `Game` may not say, and then its health has to tell.

    Wounds have no known limit, so they are taken to have felled only a side that `has_lost`.
    """
    if type(game).is_out is not Game.is_out or not (health := health_of(game)):
        return game.is_out(state, seat)
    value = game.status(state, seat).get(health.figure)
    if not isinstance(value, int | float):
        return False
    return value <= 0 if health.harm < 0 else has_lost and value > 0
