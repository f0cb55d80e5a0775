"""What a picture shows of the round that was resolved last, read from the log."""

from collections.abc import Iterator, Sequence

from tiltyard.engine import Line, View
from tiltyard.systems.kharon import events
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.state import State


def last_resolved(view: View) -> tuple[int, Sequence[Line]]:
    """The place in the log of that round's last line, and its lines."""
    end = len(view.log)
    if view.waiting:
        end -= len(view.this_round()) + 1
    start = next((at for at in reversed(range(end)) if view.log[at].kind == "round"), 0)
    return end - 1, view.log[start:end]


def blows(rules: Rules, state: State, lines: Sequence[Line]) -> Iterator[int]:
    """The squares that each attack lit. Nobody has moved since."""
    struck = set()
    for line in lines:
        if isinstance(line.detail, events.Hit | events.Whiffed):
            struck.add((line.detail.seat, line.detail.attack))
        elif isinstance(line.detail, events.Dodged):
            struck.add((line.detail.attacker, line.detail.attack))
    for seat, title in sorted(struck):
        one = state.fighters[seat]
        for attack in rules.sheets[seat].attacks[one.grip]:
            if one.hp and attack.title == title:
                yield rules.lit(seat, one.at, one.facing, attack)


def fallen(
    setup: KharonSetup, rules: Rules, view: View, lines: Sequence[Line]
) -> Iterator[tuple[int, int]]:
    """Who has just fallen, and on what square. The state has forgotten, but the log has not."""
    for seat in (line.detail.seat for line in lines if isinstance(line.detail, events.Fell)):
        squares = (_square_told(line, seat) for line in reversed(view.log))
        square = next((one for one in squares if one is not None), setup.combatants[seat].at)
        if (at := rules.board.find(square)) is not None and not view.state.fighters[seat].hp:
            yield seat, at


def _square_told(line: Line, seat: int) -> str | None:
    """Empty after a correction, which may have moved the token anywhere."""
    if isinstance(line.detail, events.Moved) and line.detail.seat == seat:
        return line.detail.square
    return "" if line.kind == "correction" and line.seat == seat else None


def wounds(lines: Sequence[Line]) -> dict[int, int]:
    """The damage that each target took: 0 for one who only rolled through a blow."""
    taken: dict[int, int] = {}
    for event in (line.detail for line in lines):
        if isinstance(event, events.Hit):
            taken[event.target] = taken.get(event.target, 0) + event.damage
        elif isinstance(event, events.Dodged):
            taken.setdefault(event.seat, 0)
    return taken
