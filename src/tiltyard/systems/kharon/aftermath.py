"""What a picture shows of the rounds since the viewer's last choice, read from the log."""

from typing import NamedTuple

from tiltyard.engine import View
from tiltyard.systems.kharon import events
from tiltyard.systems.kharon.battle_map import Squares

_SWINGS = events.Hit, events.Dodged, events.Whiffed


class Aftermath(NamedTuple):
    """Each entry begins with the place in the log of the line that it comes from."""

    blows: tuple[tuple[int, tuple[Squares, ...]], ...]
    """For each round that had any, its first attack and the squares that each attack lit."""
    hits: tuple[tuple[int, events.Hit], ...]
    wounds: tuple[tuple[int, int, int], ...]
    """The last blow at a target, its seat, and all its damage: 0 if it only rolled through."""
    fallen: tuple[tuple[int, int, int], ...]
    """A fall, the seat, and the square. The state has forgotten it, but the log has not."""


def aftermath(view: View) -> Aftermath:
    rounds: dict[int, list[Squares]] = {}
    swings: list[Squares] = []
    hits, fallen = [], []
    wounds: dict[int, tuple[int, int, int]] = {}
    squares: dict[int, int] = {}
    start = _start(view)
    for place, line in enumerate(view.log[start:], start):
        event = line.detail
        if line.kind == "round":
            swings = []
        elif isinstance(event, _SWINGS):
            if not swings:
                rounds[place] = swings
            swings.append(event.lit)
        if isinstance(event, events.Hit):
            hits.append((place, event))
            squares[event.target] = event.target_square
            _add_wound(wounds, place, event.target, event.damage)
        elif isinstance(event, events.Dodged):
            _add_wound(wounds, place, event.seat, 0)
        elif isinstance(event, events.Felled) and event.seat in squares:
            fallen.append((place, event.seat, squares[event.seat]))
    blows = tuple((place, tuple(dict.fromkeys(lit))) for place, lit in rounds.items())
    return Aftermath(blows, tuple(hits), tuple(wounds.values()), tuple(fallen))


def _add_wound(wounds: dict[int, tuple[int, int, int]], place: int, seat: int, damage: int) -> None:
    wounds[seat] = place, seat, damage + (wounds[seat][2] if seat in wounds else 0)


def _start(view: View) -> int:
    """Somebody with nobody standing makes no choices, and so is shown the last round."""
    if view.since is not None and any(view.state.hp[seat] for seat in view.seats):
        return view.since
    rounds = (at for at in reversed(range(len(view.log))) if view.log[at].kind == "round")
    latest = next(rounds, 0)
    return next(rounds, 0) if view.waiting else latest
