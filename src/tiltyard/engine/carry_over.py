"""Wounds and spent resources: how a fight begins with them, and how they are put in words."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tiltyard.engine.errors import listing
from tiltyard.engine.events import Names, Tell
from tiltyard.engine.game import AnyGame, Game, seat_called
from tiltyard.engine.names import match
from tiltyard.engine.prompts import State
from tiltyard.engine.setup import Spent
from tiltyard.engine.wording import in_words


class Stock(NamedTuple):
    """One of the figures that last from fight to fight."""

    figure: str
    left: int
    whole: int

    @property
    def label(self) -> str:
        return in_words(self.figure)

    def __str__(self) -> str:
        return f"{self.label} {self.left}/{self.whole}"


class Arrived(NamedTuple):
    seat: int
    stocks: tuple[Stock, ...]
    out: bool

    def told(self, names: Names) -> str:
        if self.out:
            return f"{names[self.seat]} fell in an earlier fight, and takes no part."
        return f"{names[self.seat]} arrives worn, with {listing(self.stocks, 'and')}."


def worn_start(game: Game[Any, State], tell: Tell, spent: Iterable[Spent] | None = None) -> State:
    """The first state, less what was spent: by default, what the encounter says."""
    losses: dict[int, dict[str, int]] = {}
    for one in game.setup.spent if spent is None else spent:
        losses.setdefault(seat_called(game, one.name), {})[one.figure] = one.amount
    if not losses:
        return game.start(tell)
    stocks = {seat: _stocks_less(game, seat, lost) for seat, lost in losses.items()}
    left = {seat: {one.figure: one.left for one in its} for seat, its in stocks.items()}
    state = game.start_with(left, tell)
    for seat, its in stocks.items():
        tell(Arrived(seat, its, game.is_out(state, seat)))
    return state


def _stocks_less(game: AnyGame, seat: int, lost: Mapping[str, int]) -> tuple[Stock, ...]:
    fresh = game.stocks(seat)
    what = f"lasting figure of {game.names[seat]} called"
    amounts = {match(figure, fresh, what): amount for figure, amount in lost.items()}
    return tuple(Stock(one, max(fresh[one] - less, 0), fresh[one]) for one, less in amounts.items())
