"""Walls and doors that are lines, and which of them lie between two squares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import floor

MAX_SIDE = 100
GRAIN = 1000
"""Points are whole thousandths of a square, so that touching is decided exactly."""

Place = tuple[int, int]
"""A square's column and row."""
Segment = tuple[int, int, int, int]

A_WALL = 1
"""A set of barriers is an `int`: this bit for any wall, and bit N for door N."""

_REMEMBERED_LINES = 100_000


class Lines:
    """Each wall or door is given as x, y, x, y and so on, in squares from the top left corner."""

    def __init__(self, walls: Sequence[Sequence[float]], doors: Sequence[Sequence[float]]) -> None:
        self.walls, self.doors = walls, doors
        self._near: dict[Place, list[tuple[Segment, int]]] = defaultdict(list)
        barriers = [(wall, A_WALL) for wall in walls]
        barriers += [(door, 1 << number) for number, door in enumerate(doors, start=1)]
        for line, barrier in barriers:
            for segment in _segments(line):
                for place in _squares_along(segment):
                    self._near[place].append((segment, barrier))
        self.between = lru_cache(_REMEMBERED_LINES)(self._between)

    def _between(self, one: Place, other: Place) -> int:
        """The barriers that the line between two squares' centres touches."""
        x, y, to_x, to_y = (each * GRAIN + GRAIN // 2 for each in (*one, *other))
        line, touched = (x, y, to_x, to_y), 0
        for place in _squares_along(line):
            for segment, barrier in self._near.get(place, ()):
                if not touched & barrier and _touch(line, segment):
                    touched |= barrier
        return touched


def _segments(line: Sequence[float]) -> Iterator[Segment]:
    figures = [round(figure * GRAIN) for figure in line]
    for start, end in pairwise(zip(figures[::2], figures[1::2], strict=True)):
        if start != end:
            yield (*start, *end)


def _squares_along(segment: Segment) -> Iterator[Place]:
    """Every square that a segment touches, and perhaps a few that it nearly does."""
    (left, left_y), (right, right_y) = sorted((segment[:2], segment[2:]))
    for column in _span(left, right):
        heights: Sequence[float] = (left_y, right_y)
        if left != right:
            ends = max(left, column * GRAIN), min(right, (column + 1) * GRAIN)
            heights = [left_y + (right_y - left_y) * (x - left) / (right - left) for x in ends]
        for row in _span(min(heights) - 1, max(heights) + 1):
            yield column, row


def _span(low: float, high: float) -> range:
    return range(max(floor(low / GRAIN), 0), min(floor(high / GRAIN) + 1, MAX_SIDE))


def _touch(one: Segment, other: Segment) -> bool:
    return _reaches(one, other) and _reaches(other, one)


def _reaches(one: Segment, other: Segment) -> bool:
    """Whether `other` is neither wholly to one side of `one`'s line, nor wholly before it."""
    (ax, ay, bx, by), (cx, cy, dx, dy) = one, other
    first = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    second = (bx - ax) * (dy - ay) - (by - ay) * (dx - ax)
    return first * second <= 0 and max(cx, dx) >= min(ax, bx) and max(cy, dy) >= min(ay, by)
