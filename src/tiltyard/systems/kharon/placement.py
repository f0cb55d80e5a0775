"""Where tokens start: within the walls, beside their own side, and able to reach their foes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, product, tee

from tiltyard.engine.forms import Entrant
from tiltyard.systems.kharon.battle_map import AHEAD, FACINGS, BattleMap
from tiltyard.systems.kharon.lines import A_WALL
from tiltyard.systems.kharon.routes import Body, can_reach, striking_squares

_STEPS_APART = 4
_SMALLEST_ROOM = 9
_ROOMS_TRIED = 4
_EVERY_DOOR = ~A_WALL


def place_tokens(ground: BattleMap, tokens: Sequence[Entrant]) -> list[dict[str, str]]:
    """A square and a facing for each token. One that has a square on which it fits keeps it.

    One for which there is no room is put on top of its side, where it is seen and can be moved.
    """
    rooms = BattleMap("\n".join(ground.rows), ground.lines, _EVERY_DOOR)
    attempt = partial(_Attempt, ground, rooms, tokens)
    if not (best := attempt()).placed:
        tries = []
        for middle in islice(_middles(rooms), _ROOMS_TRIED):
            tries.append(attempt().filled(middle))
            if not tries[-1].left_over:
                break
        if not tries:
            raise ValueError("it has no two neighbouring squares without a wall between them")
        return min(tries, key=lambda one: len(one.left_over)).places()
    return best.filled(next(iter(best.placed.values()))).places()


class _Attempt:
    """One attempt to place everybody. `rooms` is the same map with every door shut."""

    def __init__(self, ground: BattleMap, rooms: BattleMap, tokens: Sequence[Entrant]) -> None:
        self._ground, self._rooms, self._tokens = ground, rooms, tokens
        self._taken = set[int]()
        self._camps: dict[int, int] = {}
        """By side, the square round which it gathers."""
        self.placed: dict[int, int] = {}
        """By token, its square."""
        self.left_over: list[int] = []
        for index, (side, size, name) in enumerate(tokens):
            if (at := ground.find(name)) is not None and self._is_free(at, size):
                self._put(index, at)
                self._camps[side] = at

    def filled(self, middle: int) -> "_Attempt":
        """Place the rest too, the largest first. The first side gathers near `middle`."""
        for token in self._tokens:
            if token.side not in self._camps:
                self._camps[token.side] = self._new_camp(middle)
        waiting = [index for index in range(len(self._tokens)) if index not in self.placed]
        for index in sorted(waiting, key=lambda index: -self._tokens[index].size):
            if (at := self._square_for(self._tokens[index])) is None:
                self.left_over.append(index)
            else:
                self._put(index, at)
        return self

    def places(self) -> list[dict[str, str]]:
        found = []
        for index, token in enumerate(self._tokens):
            at = self.placed.get(index, self._camps[token.side])
            foes = [camp for side, camp in self._camps.items() if side != token.side]
            facing = _facing(self._ground, at, foes[0] if foes else _central(self._ground))
            found.append({"at": self._ground.name(at), "facing": facing})
        return found

    def _put(self, index: int, at: int) -> None:
        self.placed[index] = at
        self._taken |= self._ground.footprint(at, self._tokens[index].size)

    def _is_free(self, at: int, size: int) -> bool:
        ground = self._ground
        return ground.fits(*ground.place(at), size) and not ground.footprint(at, size) & self._taken

    def _new_camp(self, middle: int) -> int:
        """Find a square a few steps from everybody else, and in their room unless they fill it."""
        others = {*self._camps.values(), *self.placed.values()}
        steps = _STEPS_APART if others else _STEPS_APART // 2
        for ground in (self._rooms, self._ground):
            *nearer, farthest = islice(ground.spread(others or [middle], 1), steps + 1)
            if nearer:
                return _nearest(ground, farthest, middle)[0]
        return middle

    def _square_for(self, token: Entrant) -> int | None:
        """Find the free square nearest to its camp. A large token needs a way from it to a foe."""
        camp, size = self._camps[token.side], token.size
        rings = chain(self._rooms.spread([camp], 1), self._ground.spread([camp], 1))
        near = (at for ring in rings for at in _nearest(self._ground, ring, camp))
        free = (at for at in near if self._is_free(at, size))
        if (first := next(free, None)) is None or size == 1:
            return first
        goals = striking_squares(self._ground, size, 1, self._foes_of(token))
        squares, starts = tee(chain([first], free))
        return next(compress(squares, can_reach(self._ground, starts, size, goals)), first)

    def _foes_of(self, token: Entrant) -> Iterator[Body]:
        yield from ((camp, 1) for side, camp in self._camps.items() if side != token.side)
        for index, at in self.placed.items():
            if self._tokens[index].side != token.side:
                yield at, self._tokens[index].size


def _middles(rooms: BattleMap) -> Iterator[int]:
    """The middle of each room, the likeliest scene of a fight first.

    A map's walls do not say which side of them is the inside. But the outside holds a corner of the
    map, and the solid rock between rooms has no door.
    """
    beside_doors = {at for _, middle in rooms.doorways() for at in _touching_door(rooms, middle)}
    outside = set(_open_corners(rooms))

    def merit(room: set[int]) -> tuple[bool, bool, int]:
        is_roomy = len(room) >= _SMALLEST_ROOM
        return is_roomy and not room & outside, is_roomy and bool(room & beside_doors), len(room)

    for room in sorted(_rooms(rooms), key=merit, reverse=True):
        columns, rows = zip(*map(rooms.place, room), strict=True)
        mean = rooms.square(sum(columns) // len(room), sum(rows) // len(room))
        # An open square is a better middle than a nook that happens to be central.
        yield max(_nearest(rooms, room, mean), key=lambda at: len(rooms.steps(at, 1)))


def _rooms(ground: BattleMap) -> Iterator[set[int]]:
    """Each set of two or more squares that can be walked between."""
    seen = set[int]()
    for at in range(ground.width * ground.height):
        if at not in seen and ground.fits(*ground.place(at), 1) and ground.steps(at, 1):
            room = set(chain(*ground.spread([at], 1)))
            seen |= room
            yield room


def _touching_door(ground: BattleMap, middle: int) -> Iterator[int]:
    column, row = ground.place(middle)
    for place in product(range(column - 1, column + 2), range(row - 1, row + 2)):
        if ground.terrain(*place) and any(
            touched and not touched & A_WALL
            for across, down in product((-1, 0, 1), repeat=2)
            for touched in ground.ways(place, (place[0] + across, place[1] + down), 1)
        ):
            yield ground.square(*place)


def _open_corners(ground: BattleMap) -> Iterator[int]:
    """The map's corners, but for those that a wall along the edge makes the corner of a room."""
    for (x, across), (y, down) in product(
        ((0, -1), (ground.width - 1, 1)), ((0, -1), (ground.height - 1, 1))
    ):
        if not (
            ground.barriers((x, y), (x + across, y)) and ground.barriers((x, y), (x, y + down))
        ):
            yield ground.square(x, y)


def _central(ground: BattleMap) -> int:
    return ground.square(ground.width // 2, ground.height // 2)


def _nearest(ground: BattleMap, squares: Iterable[int], to: int) -> list[int]:
    """Sort squares by their distance from one, in a straight line."""
    x, y = ground.place(to)

    def distance(at: int) -> tuple[int, int, int]:
        column, row = ground.place(at)
        return (column - x) ** 2 + (row - y) ** 2, abs(row - y), at

    return sorted(squares, key=distance)


def _facing(ground: BattleMap, at: int, foe: int) -> str:
    (x, y), (foe_x, foe_y) = ground.place(at), ground.place(foe)
    towards = [across * (foe_x - x) + down * (foe_y - y) for across, down in AHEAD.values()]
    return FACINGS[towards.index(max(towards))]
