"""What compiled rules run on. It is never run as Python: `wat.py` translates it word for word.

Every value is one 32-bit word. A whole number of up to 29 bits stands for itself, and anything else
is an address in `M`. Memory holds, in order:

- registers, then the program's constants;
- objects, each a record of the attributes that have been asked of it so far. First come the atoms
  (None, words and combatants), which are equal only to themselves. Last come False and True;
- scratch lists, which last until the next rest;
- the heap of kept lists, in which equal lists are one list.

Whatever has no quick way here is asked of Python, once, and the answer is remembered. Whatever
Python would refuse is a trap, after which the rules are run in Python instead.
"""

import operator
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from tiltyard.rules.replay import MOST_ANSWERS, MOST_SILENT_STEPS

F = TypeVar("F", bound=Callable[..., Any])

ADDRESS = 1 << 30
MISSING = ADDRESS
LARGEST = 1 << 29
CONSTANTS, ATOMS, OBJECTS, SCRATCH, HEAP = (ADDRESS + (1 << n) for n in (6, 14, 20, 22, 23))
FALSE, TRUE = SCRATCH - 2, SCRATCH - 1

# Registers.
FUEL, STOP, LINE, TOP, FREE, END, TABLE, MASK, KEPT = range(1, 10)
TAPE, USED, QUESTION, WINNER, ROUNDS, ASKED, CHOSEN, LAST_ROUND, MOST_ASKED = range(10, 19)
MERGING, STYLES, STREAMS, FIGURES, SAVED, QUEUE, FOUND, SPARE, RECENT = range(19, 28)
CARRIED = 28
"""In a fight that has a sequel, the places in a row of the figures that go on into it."""
SEATS = 29
PASSED = 32
"""The first of the words that a call to or from Python passes, and then its result."""

# Why a step has stopped.
RESTED, ASKING, FINISHED, ENDLESS = range(1, 5)

# The header of a list, whose first word is its length, and its kinds.
KIND, ITEMS, ROOM, HEADER = range(1, 5)
VALUE = ROOM
"""A kept list has no room to grow, and remembers a value instead."""
TUPLE, LIST, ITERATOR, CALL, ROW = range(5)

# The header of an object, whose first word is its truth. A figure has one too.
OWNER, DICE, SEAT, SIDE, LISTED, IS_SET, ATTRIBUTES = range(1, 8)
LEAST, MOST, ZERO, OUT, FIGURE_WORDS = range(1, 6)

MOST_TURNS_OF_A_LOOP = 5_000_000
MOST_EXITS = 1 << 18
MOST_SIDES = 256
RECENT_WORDS = 1 << 17

_SUPPLIED: Any = None
# `wat.py` supplies these. `below` compares as unsigned, so no negative number is below anything.
M = below = trap = grow = host = seed = random = _SUPPLIED
# `lowering.py` supplies these.
take_step = forget = features = styled_pick = _SUPPLIED


def inline(function: F) -> F:
    """Marks a function to be written out wherever it is called."""
    return function


# Lists.


@inline
def new_list(kind: int, room: int) -> int:
    made: int = M[TOP]
    M[TOP] = made + HEADER + room
    if not below(made + HEADER + room - SCRATCH, HEAP - SCRATCH):
        trap()
    M[made], M[made + KIND], M[made + ITEMS], M[made + ROOM] = 0, kind, made + HEADER, room
    return made


@inline
def item(items: int, place: int) -> Any:
    return M[M[items + ITEMS] + place]


@inline
def push(items: int, value: Any) -> int:
    length = M[items]
    if length == M[items + ROOM]:
        widen(items, length)
    M[M[items + ITEMS] + length], M[items] = value, length + 1
    return items


def widen(items: int, needed: int) -> None:
    wider = new_list(LIST, 2 * needed + 4)
    for place in range(M[items]):
        M[wider + HEADER + place] = item(items, place)
    M[items + ITEMS], M[items + ROOM] = wider + HEADER, M[wider + ROOM]


def extend(items: int, more: int) -> int:
    length, extra = M[items], M[more]
    if length + extra > M[items + ROOM]:
        widen(items, length + extra)
    end, source = M[items + ITEMS] + length, M[more + ITEMS]
    for place in range(extra):
        M[end + place] = M[source + place]
    M[items] = length + extra
    return items


def copied(kind: int, items: int) -> int:
    return extend(new_list(kind, M[items]), items)


@inline
def as_list(value: int) -> int:
    return value if value >= SCRATCH else attribute(value, LISTED, iter)


@inline
def changeable(items: int) -> int:
    if not below(items - SCRATCH, HEAP - SCRATCH) or M[items + KIND] != LIST:
        trap()
    return items


@inline
def reusable(value: int) -> int:
    """An iterator is read to its end when it is made, so it must be used up there."""
    if value >= SCRATCH and M[value + KIND] == ITERATOR:
        trap()
    return value


@inline
def immutable(value: int) -> int:
    """An operator such as `|=` changes a set in place, and that cannot be done here."""
    if value >= OBJECTS and is_mutable(value):
        trap()
    return value


def is_mutable(value: int) -> Any:
    return M[value + KIND] == LIST if value >= SCRATCH else not holds(isinstance, value, Hashable)


@inline
def unpacked(value: int, length: int) -> int:
    items = as_list(value)
    if M[items] != length:
        trap()
    return items


@inline
def index(items: int, place: int) -> Any:
    if items >= SCRATCH and below(place, M[items]):
        return item(items, place)
    return slow_index(items, place)


def slow_index(items: int, place: int) -> Any:
    if items >= SCRATCH:
        place = counted(place) + M[items] * (place < 0)
        if below(place, M[items]):
            return item(items, place)
        trap()
    return ask(operator.getitem, items, place)


def set_item(items: int, place: int, value: int) -> None:
    place = whole(place) + M[changeable(items)] * (place < 0)
    if not below(place, M[items]):
        trap()
    M[M[items + ITEMS] + place] = value


def sliced(items: int, start: int, stop: int) -> int:
    if items < SCRATCH or start >= ADDRESS or stop >= ADDRESS:
        return ask(operator.getitem, items, ask(slice, start, stop))
    start, stop = within(start, M[items]), within(stop, M[items])
    part = new_list(M[items + KIND], stop - start if stop > start else 0)
    for place in range(start, stop):
        push(part, item(items, place))
    return part


@inline
def within(place: int, length: int) -> int:
    place += length * (place < 0)
    return 0 if place < 0 else length if place > length else place


def contains(items: int, value: int) -> int:
    if items < SCRATCH:
        if not truth(attribute(items, IS_SET, frozenset.__instancecheck__)):
            return holds(operator.contains, items, value)
        items = as_list(items)  # Python is then asked once for a set, and not for each value.
    for place in range(M[items]):  # noqa: SIM110
        if equal(item(items, place), value):
            return True
    return False


# Keeping lists, and remembering Python's answers.


def allocate(words: int) -> int:
    made: int = M[FREE]
    M[FREE] = made + words
    if M[FREE] > M[END]:
        pages = (M[FREE] - M[END] >> 14) + 256
        if M[FREE] > ADDRESS + LARGEST or grow(pages) < 0:
            trap()
        M[END] += pages << 14
    return made


@inline
def kept(value: Any) -> Any:
    return keep(value) if below(value - SCRATCH, HEAP - SCRATCH) else value


def keep(items: int) -> int:
    flat = new_list(M[items + KIND], M[items])
    for place in range(M[items]):
        push(flat, kept(item(items, place)))
    found = intern(flat)
    M[TOP] = flat
    return found


def intern(items: int) -> int:
    """Find or make the kept copy of a list whose items are all kept, and follow its header.

    The table has two words for each kept list, its address and its hash.
    """
    code, length = M[items + KIND] + 1, M[items]
    for place in range(length):
        code = (code ^ M[items + place + HEADER]) * -1640531535
        code ^= code >> 15
    slot = code
    while found := M[entry := M[TABLE] + 2 * (slot & M[MASK])]:
        if M[entry + 1] == code and M[found] == length and M[found + KIND] == M[items + KIND]:
            place = 0
            while place < length and M[found + place + HEADER] == M[items + place + HEADER]:
                place += 1
            if place == length:
                return found
        slot += 1
    made = allocate(HEADER + length)
    for place in range(HEADER + length):
        M[made + place] = M[items + place]
    M[made + ITEMS], M[made + VALUE] = made + HEADER, MISSING
    M[entry], M[entry + 1], M[KEPT] = made, code, M[KEPT] + 1
    if 3 * M[KEPT] > 2 * M[MASK]:
        enlarge_table()
    return made


def enlarge_table() -> None:
    old, size = M[TABLE], M[MASK] + 1
    M[TABLE], M[MASK] = allocate(4 * size), 2 * size - 1
    for place in range(size):
        if items := M[old + 2 * place]:
            code = M[old + 2 * place + 1]
            slot = code
            while M[entry := M[TABLE] + 2 * (slot & M[MASK])]:
                slot += 1
            M[entry], M[entry + 1] = items, code


def answer(call: int) -> Any:
    """Give Python's answer to a call: the newest scratch list, of a function and kept arguments."""
    known = intern(call)
    if M[known + VALUE] == MISSING:
        M[known + VALUE] = kept(bound(host(known)))
    M[TOP] = call
    return M[known + VALUE]


def recall(function: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    """Give the answer to a call of up to six kept arguments, the rest being `MISSING`.

    Recent calls are also in a small table, eight words each, which is searched without a loop.
    """
    code = function * 1327217885 + a * 739982445 + b * 668265263 + c * 374761393
    code = (code + d * 461845907 + e * 1597334677 + f * 2024337845) >> 12
    at = M[RECENT] + (code * -1640531535 >> 15 & RECENT_WORDS - 8)
    differs = M[at] ^ function | M[at + 1] ^ a | M[at + 2] ^ b | M[at + 3] ^ c
    if differs | M[at + 4] ^ d | M[at + 5] ^ e | M[at + 6] ^ f:
        M[at], M[at + 1], M[at + 2], M[at + 3] = function, a, b, c
        M[at + 4], M[at + 5], M[at + 6], M[at + 7] = d, e, f, MISSING
        call = new_list(CALL, 7)
        while M[at + M[call]] != MISSING:
            push(call, M[at + M[call]])
        M[at] = 0  # The question may fail.
        M[at + 7], M[at] = answer(call), function
    return M[at + 7]


def ask(function: Any, first: Any, second: Any) -> Any:
    return recall(function, kept(first), kept(second), MISSING, MISSING, MISSING, MISSING)


def holds(function: Any, first: Any, second: Any) -> Any:
    return truth(ask(function, first, second))


# Python's operators. A test gives 0 or not, and never False or True.


@inline
def counted(value: int) -> int:
    """Give 0 for False and 1 for True, and any other value as it is."""
    return value - FALSE if below(value - FALSE, 2) else value


@inline
def truth(value: int) -> Any:
    return value if value < ADDRESS else M[value]


@inline
def fits(number: int) -> bool:
    return below(number + LARGEST, 2 * LARGEST)


@inline
def add(a: int, b: int) -> Any:
    return a + b if below(a | b, LARGEST >> 1) else slow_add(a, b)


def slow_add(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    if x < ADDRESS and y < ADDRESS and fits(x + y):
        return x + y
    if a >= SCRATCH and b >= SCRATCH and M[a + KIND] == M[b + KIND]:
        return extend(extend(new_list(M[a + KIND], M[a] + M[b]), a), b)
    return ask(operator.add, a, b)


@inline
def add_in_place(a: int, b: int) -> Any:
    if a >= SCRATCH and M[a + KIND] == LIST:
        return extend(changeable(a), as_list(b))
    return add(immutable(a), b)


def total(items: int) -> Any:
    """Python adds floats with more care than one at a time, so it is asked for those."""
    found = 0
    for place in range(M[items]):
        one = counted(item(items, place))
        if one >= ADDRESS or not fits(found + one):
            return ask(sum, items, MISSING)
        found += one
    return found


@inline
def subtract(a: int, b: int) -> Any:
    return a - b if a < ADDRESS and b < ADDRESS and fits(a - b) else slow_subtract(a, b)


def slow_subtract(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    return x - y if x < ADDRESS and y < ADDRESS and fits(x - y) else ask(operator.sub, a, b)


@inline
def negative(a: int) -> Any:
    return -a if a < ADDRESS and fits(-a) else ask(operator.neg, a, MISSING)


@inline
def multiply(a: int, b: int) -> Any:
    small = below((a + (1 << 14)) | (b + (1 << 14)), 1 << 15)
    return a * b if small else slow_multiply(a, b)


def slow_multiply(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    if x < ADDRESS and y < ADDRESS and (x != a or y != b):
        return x * y
    if a < SCRATCH or y >= ADDRESS:
        return ask(operator.mul, a, b)
    made = new_list(M[a + KIND], 0)
    for _ in range(y):
        extend(made, a)
    return made


@inline
def divide(a: int, b: int) -> Any:
    """WebAssembly rounds towards zero and Python downwards, so they agree only above it."""
    return a // b if below(a | b, LARGEST) else ask(operator.floordiv, a, b)


@inline
def modulo(a: int, b: int) -> Any:
    return a % b if below(a | b, LARGEST) else ask(operator.mod, a, b)


@inline
def less(a: int, b: int) -> Any:
    return a < b if a < ADDRESS and b < ADDRESS else in_order(operator.lt, a, b)


@inline
def at_most(a: int, b: int) -> Any:
    return a <= b if a < ADDRESS and b < ADDRESS else in_order(operator.le, a, b)


def in_order(test: Any, a: int, b: int) -> Any:
    """Two lists are in the order of the first items that differ, or else of their lengths."""
    if a >= SCRATCH and b >= SCRATCH and M[a + KIND] == M[b + KIND]:
        for place in range(least(M[a], M[b])):
            if not equal(item(a, place), item(b, place)):
                return in_order(test, item(a, place), item(b, place))
        a, b = M[a], M[b]
    if counted(a) < ADDRESS and counted(b) < ADDRESS:
        return counted(a) < counted(b) + (test == operator.le)
    return holds(test, a, b)


@inline
def same(a: int, b: int, is_same: Any) -> Any:
    return a == b if a < OBJECTS or b < OBJECTS else holds(is_same, a, b)


@inline
def equal(a: int, b: int) -> Any:
    return a == b if below(a | b, OBJECTS) else slow_equal(a, b)


def slow_equal(a: int, b: int) -> Any:
    if a == b:
        return True
    if a < SCRATCH or b < SCRATCH:
        if OBJECTS <= a < FALSE or OBJECTS <= b < FALSE:
            return holds(operator.eq, a, b)
        return counted(a) == counted(b)
    if M[a] != M[b] or M[a + KIND] != M[b + KIND]:
        return False
    for place in range(M[a]):  # noqa: SIM110
        if not equal(item(a, place), item(b, place)):
            return False
    return True


@inline
def length_of(value: int) -> Any:
    return M[value] if value >= SCRATCH else ask(len, value, MISSING)


@inline
def is_int(value: int) -> Any:
    return value < ADDRESS or (OBJECTS <= value < SCRATCH and holds(isinstance, value, int))


@inline
def is_tuple(value: int) -> Any:
    is_other = OBJECTS <= value < SCRATCH and holds(isinstance, value, tuple)
    return is_other or (value >= SCRATCH and M[value + KIND] == TUPLE)


@inline
def least(a: int, b: int) -> int:
    return a if a < b else b


@inline
def agreed(a: int, b: int) -> int:
    if a != b:
        trap()
    return a


@inline
def whole(value: int) -> int:
    if value >= ADDRESS:
        value -= FALSE
        if not below(value, 2):
            trap()
    return value


@inline
def bound(value: int) -> int:
    if value == MISSING:
        trap()
    return value


@inline
def burn_fuel() -> None:
    M[FUEL] -= 1
    if M[FUEL] < 0:
        trap()


# Attributes and figures.


@inline
def is_object(value: int) -> bool:
    return below(value - ATOMS, FALSE - ATOMS)


@inline
def owner_of(value: int) -> Any:
    """Give the bit of whichever of the rules' own classes a value has. The system's is 1."""
    return M[value + OWNER] if is_object(value) else 0


@inline
def attribute(value: int, slot: int, getter: Any) -> Any:
    if not is_object(value):
        trap()
    found = M[value + slot]
    return found if found != MISSING else fetch(value, slot, getter)


def fetch(value: int, slot: int, getter: Any) -> Any:
    M[value + slot] = ask(getter, value, MISSING)
    return M[value + slot]


@inline
def set_figure(owner: int, slot: int, value: int) -> None:
    """A figure that is no number has no `LEAST`. One that is not vital has a spare for `OUT`."""
    figure = owner + slot
    if not is_object(owner) or M[figure + OUT] == MISSING:
        trap()
    if M[figure + LEAST] == MISSING:
        M[figure] = copied(TUPLE, value) if value >= SCRATCH and M[value + KIND] else value
    else:
        value = whole(value)
        value = M[figure + LEAST] if value < M[figure + LEAST] else value
        value = M[figure + MOST] if value > M[figure + MOST] else value
        if value == 0 or M[figure] == M[figure + ZERO]:
            M[M[figure + OUT]] = FALSE + (value == 0)
        M[figure] = M[figure + ZERO] + value


# The verbs. `TAPE` holds the answers that the step has been given.


def roll(me: int, table: int) -> Any:
    """A dice table holds the readings, the draw below which each falls, and the dice."""
    if M[USED] < M[M[TAPE]]:
        return replayed()
    if not plays_on():
        return stop_to_ask(table)
    stream = 4 * M[me + SEAT] + 4 if owner_of(me) > 1 else 0
    drawn, limits, place = random(M[STREAMS] + stream, LARGEST - 1), M[item(table, 1) + ITEMS], 0
    while drawn >= M[limits + place]:
        place += 1
    return item(item(table, 0), place)


def pick(me: int, options: int) -> Any:
    if M[USED] < M[M[TAPE]]:
        return replayed()
    if owner_of(me) > 1 and OBJECTS <= (keeps := item(M[STYLES], M[me + SIDE])) < SCRATCH:
        return stop_to_ask(ask(keeps, options, MISSING))
    place = pick_freely(me, options)
    if plays_on():
        return place
    count = M[as_list(options)]
    return stop_to_ask(-1 - place if place >= 0 else count * MOST_SIDES + M[me + SIDE])


def pick_all(planners: int, menus: int) -> Any:
    picks = replayed() if M[USED] < M[M[TAPE]] else 0
    if not picks and not plays_on():
        return stop_to_ask(None)
    planners = as_list(planners)
    menus, plans = unpacked(menus, M[planners]), new_list(LIST, M[planners])
    for place in range(M[planners]):
        menu = as_list(item(menus, place))
        picked = item(picks, place) if picks else pick_freely(item(planners, place), menu)
        push(plans, index(menu, picked))
    return plans


def pick_freely(me: int, options: int) -> int:
    """Give the place that a style takes, or one at random. A walk takes them all, and gets -1."""
    count = M[as_list(options)]
    if owner_of(me) < 2 or not count:
        trap()
    M[CHOSEN] += count > 1
    if truth(style := item(M[STYLES], M[me + SIDE])):
        return styled_pick(me, options, item(style, 0), item(style, 1)) if count > 1 else 0
    return random(M[STREAMS] + 4 * M[me + SEAT] + 6, count) if M[MOST_ASKED] else -1


@inline
def plays_on() -> Any:
    """Whether to draw an answer here. A walk never does, since its `MOST_ASKED` is 0."""
    on = M[ASKED] < M[MOST_ASKED] and M[ROUNDS] <= M[LAST_ROUND] and M[USED] < MOST_ANSWERS
    M[ASKED], M[USED] = M[ASKED] + on, M[USED] + on
    return on


@inline
def replayed() -> Any:
    M[USED] += 1
    return item(M[TAPE], M[USED] - 1)


def stop_to_ask(question: Any) -> int:
    M[QUESTION], M[STOP] = question, ASKING if M[USED] < MOST_ANSWERS else ENDLESS
    return 0


@inline
def count_round() -> None:
    M[ROUNDS] += 1


@inline
def rest() -> None:
    M[STOP] = RESTED


@inline
def finish(side: int) -> None:
    M[WINNER], M[STOP] = side, FINISHED


def end(result: Any) -> None:
    """A scene's result takes the winner's place, in a tuple so that it is no node's number."""
    M[WINNER], M[STOP] = keep(push(new_list(TUPLE, 1), result)), FINISHED


# The loops over fights. A row holds each figure, then the answers since, then the question.


def load(row: int) -> None:
    figures, saved = M[FIGURES], M[SAVED]
    for place in range(M[figures]):
        value = M[row + HEADER + place]
        M[M[figures + HEADER + place] + ADDRESS], M[saved + HEADER + place] = value, value
    M[TOP], M[TAPE], M[USED], M[ROUNDS] = SCRATCH, M[row + HEADER + M[figures]], 0, 0


def save() -> None:
    figures, saved = M[FIGURES], M[SAVED]
    for place in range(M[figures]):
        figure = M[figures + HEADER + place] + ADDRESS
        value = kept(M[figure])
        M[figure], M[saved + HEADER + place] = value, value
    M[TOP] = SCRATCH


@inline
def step() -> Any:
    M[STOP], M[FUEL] = 0, MOST_TURNS_OF_A_LOOP
    take_step()
    return M[STOP]


@inline
def merge() -> None:
    """Rules that forget what a sequel needs are left to Python, which keeps such states apart."""
    M[STOP], before = 0, M[CARRIED] and carried()
    forget()
    if before and not equal(before, carried()):
        trap()


def carried() -> int:
    values = new_list(TUPLE, M[M[CARRIED]])
    for place in range(M[M[CARRIED]]):
        push(values, M[item(M[FIGURES], item(M[CARRIED], place)) + ADDRESS])
    return values


def run_on() -> None:
    """Run on to a question or the end, saving the figures at each rest."""
    silent = 0
    while step() == RESTED:
        if M[MERGING]:
            merge()
        save()
        M[TAPE], M[USED], silent = (), 0, silent + 1
        if silent == MOST_SILENT_STEPS:
            trap()


def next_node() -> Any:
    """Run on to a question or the end, and number the place. The endings come first."""
    run_on()
    ends = M[SAVED] + HEADER + M[M[FIGURES]]
    if M[STOP] == FINISHED:
        if M[WINNER] or not M[CARRIED]:
            return M[WINNER]
        # The sequel needs more than the winner, so the last figures take its place.
        save()
        M[ends], M[ends + 1] = (), 0
        return intern(M[SAVED])
    if M[STOP] == ENDLESS:
        return -1
    M[ends], M[ends + 1] = kept(M[TAPE]), M[QUESTION]
    row = intern(M[SAVED])
    if M[row + VALUE] == MISSING:
        M[row + VALUE] = M[FOUND]
        enqueue(row)
    return M[row + VALUE]


def enqueue(row: int) -> None:
    old, found = M[QUEUE], M[FOUND]
    if found >= M[old]:
        M[QUEUE] = allocate(2 * found + 2)
        for place in range(found + 1):
            M[M[QUEUE] + place] = M[old + place]
        M[M[QUEUE]] = 2 * found + 1
    M[M[QUEUE] + 1 + found], M[FOUND] = row, found + 1


def add_root(row: int) -> Any:
    load(kept(row))
    return next_node()


def expand(node: int, edges: int, most: int) -> int:
    """Write a target and a count of rounds for each answer, from this node on. Return the next."""
    M[edges] = 0
    while node < M[FOUND] and M[edges] < most:
        row = M[M[QUEUE] + 1 + node]
        question = item(row, M[row] - 1)
        if ADDRESS <= question < SCRATCH:
            break  # Sealed plans.
        rolling = question >= SCRATCH
        count = M[item(question, 0)] if rolling else 1 if question < 0 else question // MOST_SIDES
        if count >= MOST_EXITS:
            trap()
        for place in range(count):
            load(row)
            given = item(item(question, 0), place) if rolling else place
            M[TAPE] = push(copied(TUPLE, M[TAPE]), -1 - question if question < 0 else given)
            target = next_node()
            M[edges + 1 + 2 * M[edges]], M[edges + 2 + 2 * M[edges]] = target, M[ROUNDS]
            M[edges] += 1
        node += 1
    return node


def advance(rows: int, count: int, answers: int, each: int) -> int:
    """Answer the question of each row, and write over it where the fight stands at the next.

    These rows have no header, and have two more words: the ending or -1, and the rounds begun.
    An answer is `each` words, since plans take one for each planner. One of -1 is left out.
    """
    width = M[M[FIGURES]]
    for number in range(count):
        row, answer = rows + number * (width + 4), answers + number * each
        load(row - HEADER)
        question, given = M[row + width + 1], M[answer]
        if given >= 0:
            if question >= SCRATCH:
                given = item(item(question, 0), given)
            elif question >= ADDRESS:
                given = new_list(TUPLE, each)
                for place in range(each):
                    if M[answer + place] >= 0:
                        push(given, M[answer + place])
            elif question < 0:
                given = -1 - question
            M[TAPE] = push(copied(TUPLE, M[TAPE]), given)
        run_on()
        if M[STOP] == ENDLESS:
            trap()
        for place in range(width):
            M[row + place] = M[M[SAVED] + HEADER + place]
        M[row + width + 2], M[row + width + 3] = -1, M[row + width + 3] + M[ROUNDS]
        if M[STOP] == FINISHED:
            M[row + width + 2] = M[WINNER]
        else:
            M[row + width], M[row + width + 1] = kept(M[TAPE]), M[QUESTION]
    return count


def observe(rows: int, count: int, out: int, each: int) -> int:
    """Bring the figures of such rows up to their questions, and write `each` features a seat."""
    width = M[M[FIGURES]]
    for number in range(count):
        row = rows + number * (width + 4)
        if each or M[M[row + width]]:
            load(row - HEADER)
        if M[M[row + width]]:
            step()
            save()
            for place in range(width):
                M[row + place] = M[M[SAVED] + HEADER + place]
        for seat in range(M[M[SEATS]] if each else 0):
            M[FUEL] = MOST_TURNS_OF_A_LOOP
            found = unpacked(features(item(M[SEATS], seat)), each)
            for place in range(each):
                M[out], out = whole(item(found, place)), out + 1
    return count


def play(row: int, keys: int, number: int, count: int, out: int) -> int:
    """Play numbered fights, each to its end or a limit, and write four words about each."""
    for fight in range(count):
        for stream in range(M[keys]):
            seed(M[STREAMS] + 2 * stream, keys + 1 + 2 * stream, number + fight)
        load(row)
        M[ASKED], M[CHOSEN], M[WINNER], silent = 0, 0, -1, 0
        while step() == RESTED:
            M[TAPE], M[USED], silent = (), 0, 0 if M[USED] else silent + 1
            if silent == MOST_SILENT_STEPS:
                trap()
            if M[TOP] > SCRATCH + (1 << 13):
                save()
        if M[STOP] == ENDLESS:
            trap()
        at = out + 4 * fight
        M[at], M[at + 1], M[at + 2], M[at + 3] = M[WINNER], M[ROUNDS], M[ASKED], M[CHOSEN]
    return count
