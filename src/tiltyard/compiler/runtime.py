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
from typing import Annotated, Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

ADDRESS = 1 << 30
MISSING = ADDRESS
LARGEST = 1 << 29
CONSTANTS, ATOMS, OBJECTS, SCRATCH, HEAP = (ADDRESS + (1 << n) for n in (6, 14, 20, 22, 23))
FALSE, TRUE = SCRATCH - 2, SCRATCH - 1
LAST_WORD = ADDRESS + LARGEST
RECENT, RECENT_WORDS = HEAP, 1 << 18
"""The heap begins with a table of Python's recent answers."""

# A function that gives one of these promises its bounds, which spares its callers some tests.
Number = Annotated[int, (-LARGEST, LARGEST - 1)]
Length = Annotated[int, (0, HEAP - SCRATCH)]
Items = Annotated[int, (SCRATCH, LAST_WORD)]
Scratch = Annotated[int, (SCRATCH, HEAP - 1)]

# Registers.
FUEL, STOP, TOP, FREE, END, TABLE, MASK, KEPT = range(2, 10)
TAPE, USED, QUESTION, WINNER, ROUNDS, ASKED, CHOSEN, LAST_ROUND, MOST_ASKED = range(10, 19)
MERGING, STYLES, STREAMS, FIGURES, SAVED, QUEUE, FOUND, SPARE = range(19, 27)
CARRIED = 27
"""In a fight that has a sequel, the places in a row of the figures that go on into it."""
SEATS = 28
COMBINING = 29
"""In a walk that goes on through sealed plans, the function that lists their combinations."""
SKIPS_MENUS, SEALED = 30, 31
"""Whether a step stops at sealed plans without listing them, and else its planners and menus."""
LEDGER, OLD, BLAMED, ACTING, HARM = range(32, 37)
"""For a fight's costs: where entries go, how many of the tape's answers have been entered, who is
to blame for damage, the address of the figure `acting`, and what damage adds to health."""
PERFORMER = 37
"""Whoever is taking an action, which may be on another's turn."""
OFFERED = 38
"""The options of the choice at which a step has stopped."""
PASSED = 39
"""The first of the words that a call to or from Python passes, and then its result."""

# Why a step has stopped.
RESTED, ASKING, FINISHED, ENDLESS = range(1, 5)

# The header of a list, whose first word is its length, and its kinds.
KIND, ITEMS, ROOM, HEADER = range(1, 5)
VALUE = ROOM
"""A kept list has no room to grow, and remembers a value instead."""
TUPLE, LIST, ITERATOR, CALL, ROW = range(5)

# The header of an object, whose first word is its truth. A figure has one too.
OWNER, DICE, SEAT, SIDE, LISTED, BITS, ATTRIBUTES = range(1, 8)
LEAST, MOST, ZERO, OUT, FIGURE_WORDS = range(1, 6)

COUNTS, ONE = 3, 1 << 10
"""A ledger begins with so many counts, in which this stands for 1. A scene adds fractions."""

MOST_TURNS_OF_A_LOOP = 5_000_000
MOST_EXITS = 1 << 18
MOST_SIDES = 256

_SUPPLIED: Any = None
# `wat.py` supplies these. `below` compares as unsigned, so no negative number is below anything.
# `either(test, a, b)` picks without a branch. `usually` and `rarely` go round the test of an `if`.
M = below = either = usually = rarely = copy_four = trap = grow = host = seed = random = _SUPPLIED


def inline(function: F) -> F:
    """Marks a function to be written out wherever it is called, less the tests that are settled."""
    return function


# Lists.


@inline
def new_list(kind: int, length: int, room: int) -> Scratch:
    made: int = M[TOP]
    M[TOP] = made + HEADER + room
    if not below(made + HEADER + room - SCRATCH, HEAP - SCRATCH):
        trap()
    M[made], M[made + KIND], M[made + ITEMS], M[made + ROOM] = length, kind, made + HEADER, room
    return made


@inline
def size(items: int) -> Length:
    length: int = M[items]
    return length


@inline
def item(items: int, place: int) -> Any:
    return M[M[items + ITEMS] + place]


@inline
def push(items: int, value: Any) -> Scratch:
    length = M[items]
    if rarely(length == M[items + ROOM]):
        widen(items, length)
    M[M[items + ITEMS] + length], M[items] = value, length + 1
    return items


@inline
def copy(to: int, source: int, count: int) -> None:
    if count < 4:
        for one in range(count):
            M[to + one] = M[source + one]
    else:
        for four in range(count - 1 >> 2):
            copy_four(to + 4 * four, source + 4 * four)
        copy_four(to + count - 4, source + count - 4)


def widen(items: int, needed: int) -> None:
    wider = new_list(LIST, 0, 2 * needed + 4)
    copy(wider + HEADER, M[items + ITEMS], M[items])
    M[items + ITEMS], M[items + ROOM] = wider + HEADER, M[wider + ROOM]


def extend(items: int, more: int) -> Scratch:
    length, extra = M[items], M[more]
    if rarely(length + extra > M[items + ROOM]):
        widen(items, length + extra)
    copy(M[items + ITEMS] + length, M[more + ITEMS], extra)
    M[items] = length + extra
    return items


def copied(kind: int, items: int, spare: int) -> Scratch:
    made = new_list(kind, M[items], M[items] + spare)
    copy(made + HEADER, M[items + ITEMS], M[items])
    return made


@inline
def as_list(value: int) -> Items:
    return value if usually(value >= SCRATCH) else listed(value)


def listed(value: int) -> Items:
    items: int = attribute(value, LISTED, iter)
    return items


@inline
def changeable(items: int) -> Scratch:
    if not below(items - SCRATCH, HEAP - SCRATCH):
        trap()
    if M[items + KIND] != LIST:
        trap()
    return items


@inline
def reusable(value: int) -> int:
    """Python's iterator is read to its end and kept when it is made, so must be used up there."""
    if value >= HEAP and M[value + KIND] == ITERATOR:
        trap()
    return value


@inline
def immutable(value: int) -> int:
    """An operator such as `|=` changes a set in place, and that cannot be done here."""
    if rarely(value >= OBJECTS):
        refuse_mutable(value)
    return value


def refuse_mutable(value: int) -> None:
    if M[value + KIND] == LIST if value >= SCRATCH else not holds(isinstance, value, Hashable):
        trap()


@inline
def unpacked(value: int, length: int) -> Items:
    items = as_list(value)
    if M[items] != length:
        trap()
    return items


@inline
def index(items: int, place: int) -> Any:
    return (
        item(items, place)
        if usually(items >= SCRATCH and below(place, M[items]))
        else slow_index(items, place)
    )


def slow_index(items: int, place: int) -> Any:
    if items >= SCRATCH:
        place = counted(place) + M[items] * (place < 0)
        if below(place, M[items]):
            return item(items, place)
        trap()
    return recall(2, operator.getitem, items, kept(place), MISSING, MISSING, MISSING, MISSING)


def set_item(items: int, place: int, value: int) -> None:
    place = whole(place) + M[changeable(items)] * (place < 0)
    if not below(place, M[items]):
        trap()
    M[M[items + ITEMS] + place] = value


def sliced(items: int, start: int, stop: int) -> int:
    if items < SCRATCH or start >= ADDRESS or stop >= ADDRESS:
        return ask(operator.getitem, items, ask(slice, start, stop))
    first = within(start, M[items])
    length = greatest(within(stop, M[items]) - first, 0)
    part = new_list(M[items + KIND], length, 0)
    M[part + ITEMS], M[part + ROOM] = M[items + ITEMS] + first, length
    return part if M[items + KIND] == TUPLE else copied(LIST, part, 0)  # Tuples share their items.


@inline
def within(place: int, length: int) -> int:
    return least(greatest(place + either(place < 0, length, 0), 0), length)


@inline
def contains(items: int, value: int, bits_of: Any) -> Any:
    return find(items, value) >= 0 if items >= SCRATCH else in_object(items, value, bits_of)


@inline
def find(items: int, value: int) -> int:
    for place in range(M[items]):
        if equal(item(items, place), value):
            return place
    return -1


def in_object(items: int, value: int, bits_of: Any) -> Any:
    """Python is asked once about a frozenset, and not for each value."""
    bits = attribute(items, BITS, bits_of)
    if bits >= SCRATCH and value < ADDRESS:
        place = value - item(bits, 0)
        return below(place >> 4, M[bits] - 1) and item(bits, 1 + (place >> 4)) >> (place & 15) & 1
    if not truth(bits):
        return holds(operator.contains, items, value)
    refuse_unhashable(value)
    return find(listed(items), value) >= 0


def refuse_unhashable(value: int) -> None:
    immutable(value)
    for place in range(M[value] if value >= SCRATCH else 0):
        refuse_unhashable(item(value, place))


def index_in(items: int, value: int) -> Length:
    place = find(items, value)
    if place < 0:
        trap()
    return place


def count_in(items: int, value: int) -> Length:
    found = 0
    for place in range(M[items]):
        found += equal(item(items, place), value) != 0
    return found


def sort(items: int, keys: int, reverse: int) -> Scratch:
    """An insertion sort, which is stable and is quick on short lists."""
    values, weights = M[items + ITEMS], M[keys + ITEMS]
    for end in range(1, M[items]):
        one, key, place = M[values + end], M[weights + end], end
        while place:
            before = M[weights + place - 1]
            if not less(either(reverse, before, key), either(reverse, key, before)):
                break
            M[values + place], M[weights + place] = M[values + place - 1], before
            place -= 1
        M[values + place], M[weights + place] = one, key
    return items


# Keeping lists, and remembering Python's answers.


def allocate(words: int) -> int:
    made: int = M[FREE]
    M[FREE] = made + words
    if M[FREE] > M[END]:
        pages = (M[FREE] - M[END] >> 14) + 256
        if M[FREE] > LAST_WORD or grow(pages) < 0:
            trap()
        M[END] += pages << 14
    return made


@inline
def is_scratch(value: int) -> Any:
    return below(value - SCRATCH, HEAP - SCRATCH)


@inline
def kept(value: Any) -> Any:
    return keep(value) if rarely(is_scratch(value)) else value


def keep(items: int) -> Items:
    for place in range(M[items]):
        if is_scratch(item(items, place)):
            return keep_nested(items)
    return intern(items)


def keep_nested(items: int) -> int:
    flat = copied(M[items + KIND], items, 0)
    for place in range(M[items]):
        M[flat + place + HEADER] = kept(M[flat + place + HEADER])
    found = intern(flat)
    M[TOP] = flat
    return found


def intern(items: int) -> Items:
    """Find or make the kept copy of a list whose items are all kept.

    The table has two words for each kept list, its address and its hash.
    """
    length, first = M[items], M[items + ITEMS]
    code = (8 * length + M[items + KIND]) * 1327217885
    for each in range(length):
        code = (code ^ M[first + each]) * -1640531535
        code ^= code >> 15
    slot = code
    while found := M[entry := M[TABLE] + 2 * (slot & M[MASK])]:
        if M[entry + 1] == code and M[found] == length and M[found + KIND] == M[items + KIND]:
            place = 0
            while place < length and M[found + place + HEADER] == M[first + place]:
                place += 1
            if place == length:
                return found
        slot += 1
    return add_to_table(items, entry, code)


def add_to_table(items: int, entry: int, code: int) -> int:
    made = allocate(HEADER + M[items])
    copy(made + HEADER, M[items + ITEMS], M[items])
    M[made], M[made + KIND] = M[items], M[items + KIND]
    M[made + ITEMS], M[made + VALUE] = made + HEADER, MISSING
    M[entry], M[entry + 1], M[KEPT] = made, code, M[KEPT] + 1
    if 3 * M[KEPT] > 2 * M[MASK]:
        enlarge_table()
    return made


def enlarge_table() -> None:
    old, slots = M[TABLE], M[MASK] + 1
    M[TABLE], M[MASK] = allocate(4 * slots), 2 * slots - 1
    for place in range(slots):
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


@inline
def recall(count: int, function: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    """Give the answer to a call of up to six kept arguments, the rest being `MISSING`.

    Recent calls are also in a small table, eight words each, which is searched without a loop.
    A function always comes with the same `count`, so no more arguments than that are compared.
    """
    code = function * 1327217885 + a * 739982445 + b * 668265263 + c * 374761393
    code = code + d * 461845907 + e * 1597334677 + f * 2024337845
    at = RECENT + ((code ^ code >> 16) * -1640531535 >> 14 & RECENT_WORDS - 8)
    differs = M[at] ^ function | M[at + 1] ^ a | (count > 1 and M[at + 2] ^ b)
    differs |= (count > 2 and M[at + 3] ^ c) | (count > 3 and M[at + 4] ^ d)
    if rarely(differs | (count > 4 and M[at + 5] ^ e) | (count > 5 and M[at + 6] ^ f)):
        M[at], M[at + 1], M[at + 2], M[at + 3] = function, a, b, c
        M[at + 4], M[at + 5], M[at + 6] = d, e, f
        remember(at)
    return M[at + 7]


def remember(at: int) -> None:
    call, function = new_list(CALL, 0, 7), M[at]
    M[at + 7] = MISSING
    while M[at + M[call]] != MISSING:
        push(call, M[at + M[call]])
    M[at] = 0  # The question may fail.
    M[at + 7], M[at] = answer(call), function


def ask(function: Any, first: Any, second: Any) -> Any:
    return recall(2, function, kept(first), kept(second), MISSING, MISSING, MISSING, MISSING)


def holds(function: Any, first: Any, second: Any) -> Any:
    return truth(ask(function, first, second))


# Python's operators. A test gives 0 or not, and never False or True.


@inline
def counted(value: int) -> Any:
    """Give 0 for False and 1 for True, and any other value as it is."""
    return value if value < FALSE else either(below(value - FALSE, 2), value - FALSE, value)


@inline
def truth(value: int) -> Any:
    return value if value < ADDRESS else M[value]


@inline
def fits(number: int) -> bool:
    return below(number + LARGEST, 2 * LARGEST)


@inline
def add(a: int, b: int) -> Any:
    """Addresses lie so far above the numbers that no sum with one in it fits."""
    return a + b if usually(fits(a + b)) else slow_add(a, b)


def slow_add(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    if x < ADDRESS and y < ADDRESS and fits(x + y):
        return x + y
    if a >= SCRATCH and b >= SCRATCH and M[a + KIND] == M[b + KIND]:
        return extend(copied(M[a + KIND], a, M[b]), b)
    return ask(operator.add, a, b)


@inline
def add_in_place(a: int, b: int) -> Any:
    return a + b if usually(fits(a + b)) else slow_add_in_place(a, b)


def slow_add_in_place(a: int, b: int) -> Any:
    if a >= SCRATCH and M[a + KIND] == LIST:
        return extend(changeable(a), as_list(b))
    return slow_add(immutable(a), b)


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
    return a - b if usually(b < ADDRESS and fits(a - b)) else slow_subtract(a, b)


def slow_subtract(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    return x - y if x < ADDRESS and y < ADDRESS and fits(x - y) else ask(operator.sub, a, b)


@inline
def negative(a: int) -> Any:
    return -a if usually(a < ADDRESS and fits(-a)) else ask(operator.neg, a, MISSING)


@inline
def multiply(a: int, b: int) -> Any:
    small = below((a + (1 << 14)) | (b + (1 << 14)), 1 << 15)
    return a * b if usually(small) else slow_multiply(a, b)


def slow_multiply(a: int, b: int) -> Any:
    x, y = counted(a), counted(b)
    if x < ADDRESS and y < ADDRESS and (x != a or y != b):
        return x * y
    if a < SCRATCH or y >= ADDRESS:
        return ask(operator.mul, a, b)
    made = new_list(M[a + KIND], 0, 0)
    for _ in range(y):
        extend(made, a)
    return made


@inline
def divide(a: int, b: int) -> Any:
    """WebAssembly rounds towards zero and Python downwards, so they agree only above it."""
    return a // b if usually(below(a | b, LARGEST)) else ask(operator.floordiv, a, b)


@inline
def modulo(a: int, b: int) -> Any:
    return a % b if usually(below(a | b, LARGEST)) else ask(operator.mod, a, b)


@inline
def less(a: int, b: int) -> Any:
    return a < b if usually(a < ADDRESS and b < ADDRESS) else in_order(operator.lt, a, b)


@inline
def at_most(a: int, b: int) -> Any:
    return a <= b if usually(a < ADDRESS and b < ADDRESS) else in_order(operator.le, a, b)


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
    return a == b if usually(a < OBJECTS or b < OBJECTS) else holds(is_same, a, b)


@inline
def equal(a: int, b: int) -> Any:
    return a == b if usually(a < OBJECTS and b < OBJECTS) else slow_equal(a, b)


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
    return size(value) if usually(value >= SCRATCH) else ask(len, value, MISSING)


@inline
def is_int(value: int) -> Any:
    return value < ADDRESS or (OBJECTS <= value < SCRATCH and holds(isinstance, value, int))


@inline
def is_tuple(value: int) -> Any:
    is_other = OBJECTS <= value < SCRATCH and holds(isinstance, value, tuple)
    return is_other or (value >= SCRATCH and M[value + KIND] == TUPLE)


@inline
def is_tuple_or_list(value: int) -> Any:
    if usually(value >= SCRATCH):
        return M[value + KIND] <= LIST
    return is_tuple(value) or (value >= OBJECTS and holds(isinstance, value, list))


@inline
def least(a: int, b: int) -> Any:
    return either(a < b, a, b)


@inline
def greatest(a: int, b: int) -> Any:
    return either(a > b, a, b)


@inline
def agreed(a: int, b: int) -> int:
    if a != b:
        trap()
    return a


@inline
def whole(value: int) -> Number:
    number = counted(value)
    if number >= ADDRESS:
        trap()
    return number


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
    return found if usually(found != MISSING) else fetch(value, slot, getter)


def fetch(value: int, slot: int, getter: Any) -> Any:
    M[value + slot] = ask(getter, value, MISSING)
    return M[value + slot]


@inline
def set_figure(
    owner: int, value: int, slot: int, number: int, other: int, vital: int, health: int
) -> None:
    """The last four say whether any owner has it as a number, as no number, as vital, as health.

    A figure that is no number has no `LEAST`. One that is not vital has a spare for `OUT`.
    """
    if not is_object(owner):
        trap()
    figure = owner + slot
    if M[figure + OUT] == MISSING:
        trap()
    if other and (not number or M[figure + LEAST] == MISSING):
        M[figure] = copied(TUPLE, value, 0) if value >= SCRATCH and M[value + KIND] else value
    else:
        held = least(greatest(whole(value), M[figure + LEAST]), M[figure + MOST])
        if health and M[OLD] < 0:
            enter_damage(owner, M[HARM] * (M[figure + ZERO] + held - M[figure]))
        if vital and (held == 0 or M[figure] == M[figure + ZERO]):
            M[M[figure + OUT]] = FALSE + (held == 0)
        M[figure] = M[figure + ZERO] + held


@inline
def stay_out(owner: int, slot: int) -> None:
    figure = owner + slot
    if M[figure + OUT] != MISSING and M[figure] == M[figure + ZERO]:
        M[M[figure + OUT]] = TRUE


def enter_damage(victim: int, damage: int) -> None:
    """Add to the ledger, which is as in `bots/learning/ledger.py`."""
    is_a_foes = M[PERFORMER] and M[M[PERFORMER] + SIDE] != M[victim + SIDE]
    dealer = M[BLAMED] or (M[PERFORMER] if is_a_foes else M[M[ACTING]])
    if damage > 0 and owner_of(dealer) > 1 and M[dealer + SIDE] != M[victim + SIDE]:
        M[M[LEDGER] + COUNTS + M[dealer + SEAT]] += damage
    elif damage > 0 and not M[BLAMED]:
        M[M[LEDGER] + COUNTS + M[M[SEATS]] + M[victim + SEAT]] += damage
