"""What has happened since a viewer's last choice, ranked so that a small screen keeps the most
important of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from tiltyard.engine.events import Line
from tiltyard.engine.game import AnyGame
from tiltyard.engine.view import View

_MOST_LINES_READ = 2000
_CAUSES = ("choice", "roll", "secret")
PLAIN_KINDS = (*_CAUSES, "round", "note", "correction", "over")
"""The kinds of line that the engine writes. Any other is a system's event."""


class Rank(IntEnum):
    """A screen that is short of room hides the lowest first, and of those the oldest."""

    MINOR = 0
    OWN_MINOR = 1
    CAUSE = 2
    RESULT = 3
    REASON = 4
    OWN_RESULT = 5
    SUFFERED = 6
    """A result whose last name is the viewer's, as in "Bo hits Ada" or "Ada falls"."""
    LAST_RESULT = 7


@dataclass
class NewsLine:
    place: int
    """Its index in the log."""
    line: Line
    heading: str
    """The round that it is in, unless that began before the news."""
    turn: int
    """The place of the choice or heading that it follows."""
    rank: Rank
    own_names: frozenset[int]
    """Those of the viewer's seats that it names."""


def news_start(game: AnyGame, view: View) -> tuple[int, str]:
    """Find the index in the log at which the news begins, and give its title."""
    since = view.since or 0
    if has_fallen(game, view):
        return min(since, _start_of_fall(game, view)), "Since you fell"
    if view.seats:
        return since, "Since your last choice" if since else "So far"
    return min(since, _start_of_last_round(view.log)), "Lately"


def has_fallen(game: AnyGame, view: View) -> bool:
    return bool(view.seats) and all(game.is_out(view.state, seat) for seat in view.seats)


def rank_news(game: AnyGame, view: View, start: int) -> list[NewsLine]:
    """Rank the lines of the log from `start` on, apart from its headings."""
    lines: list[NewsLine] = []
    start = max(start, len(view.log) - _MOST_LINES_READ)
    heading, turn, chooser = "", start, None
    for place, line in enumerate(view.log[start:], start):
        if line.kind in ("round", "choice"):
            turn, chooser = place, line.seat
        if line.kind == "round":
            heading = line.text
        else:
            named = _seats_named(game, line.text)
            rank = _rank(game, line, named, view.seats, chooser)
            lines.append(NewsLine(place, line, heading, turn, rank, view.seats.intersection(named)))
    results = [one for one in lines if _is_result(game, one.line)] or lines[-1:]
    # A note that nothing has followed is as a rule an undo, which explains why the board went back.
    for one in results[-1:] + [one for one in lines[-1:] if one.line.kind == "note"]:
        one.rank = Rank.LAST_RESULT
    # A result that must be told brings with it the rest of its turn, which holds the reason.
    told = {one.turn for one in results if one.rank >= Rank.OWN_RESULT}
    told = {turn for turn in told if view.log[turn].kind == "choice"}
    for one in lines:
        if one.turn in told and one.rank >= Rank.CAUSE:
            one.rank = max(one.rank, Rank.REASON)
    return lines


def _rank(
    game: AnyGame, line: Line, named: Sequence[int], seats: frozenset[int], chooser: int | None
) -> Rank:
    own = chooser in seats or not seats.isdisjoint(named)
    if line.kind in game.minor_events:
        return Rank.OWN_MINOR if own else Rank.MINOR
    if line.kind == "note" and named and not own:
        return Rank.MINOR
    if line.kind in _CAUSES:
        return Rank.RESULT if own else Rank.CAUSE
    if named and named[-1] in seats:
        return Rank.SUFFERED
    return Rank.OWN_RESULT if own or line.kind in PLAIN_KINDS else Rank.RESULT


def _is_result(game: AnyGame, line: Line) -> bool:
    return line.kind not in PLAIN_KINDS and line.kind not in game.minor_events


def _start_of_last_round(log: Sequence[Line]) -> int:
    """Find the round before the present one, which may have only just begun."""
    starts = (place for place in reversed(range(len(log))) if log[place].kind == "round")
    next(starts, 0)
    return next(starts, 0)


def _start_of_fall(game: AnyGame, view: View) -> int:
    """Find the last two results that name the viewer: as a rule, a blow and their fall."""
    places = (
        place
        for place in reversed(range(len(view.log))[-_MOST_LINES_READ:])
        if _is_result(game, view.log[place])
        and view.seats.intersection(_seats_named(game, view.log[place].text))
    )
    return min(islice(places, 2), default=len(view.log))


@lru_cache(maxsize=256)
def name_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Match any of the names as whole words, so that "Husk 1" is not found in "Husk 12"."""
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)")


@lru_cache(maxsize=16_384)
def _seats_named(game: AnyGame, text: str) -> tuple[int, ...]:
    return tuple(map(game.names.index, name_pattern(game.names).findall(text)))
