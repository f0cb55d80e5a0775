"""Rolling, choosing and ending a step. These are translated word for word, as `runtime.py` is.

`TAPE` holds the answers that the step has been given.
"""

from typing import Any

from tiltyard.compiler.runtime import (
    ASKED,
    ASKING,
    BLAMED,
    CHOSEN,
    COMBINING,
    ENDLESS,
    FINISHED,
    HEADER,
    LARGEST,
    LAST_ROUND,
    LEDGER,
    LIST,
    MISSING,
    MOST_ASKED,
    MOST_SIDES,
    OBJECTS,
    OFFERED,
    OLD,
    ONE,
    PERFORMER,
    QUESTION,
    RESTED,
    ROUNDS,
    SCRATCH,
    SEALED,
    SEAT,
    SIDE,
    SKIPS_MENUS,
    STOP,
    STREAMS,
    STYLES,
    TAPE,
    TUPLE,
    USED,
    VALUE,
    WINNER,
    M,
    allocate,
    as_list,
    ask,
    copied,
    find,
    index,
    inline,
    item,
    keep,
    new_list,
    owner_of,
    push,
    random,
    rarely,
    trap,
    truth,
    unpacked,
)
from tiltyard.rules.replay import LARGEST_HAND, MOST_ANSWERS

_SUPPLIED: Any = None
# `lowering.py` supplies this.
styled_pick = _SUPPLIED

GUIDE_SHIFT = 22


def roll(me: int, table: int) -> Any:
    """A dice table holds the readings, the draw below which each falls, counts, and the dice."""
    if M[USED] < M[M[TAPE]]:
        reading = replayed()
        if rarely(is_new()):
            enter(item(table, 2), item(table, 3))
        return reading
    if not plays_on():
        return stop_to_ask(table)
    enter(item(table, 2), item(table, 3))
    stream = 4 * M[me + SEAT] + 4 if owner_of(me) > 1 else 0
    drawn, limits = random(M[STREAMS] + stream, LARGEST - 1), item(table, 1)
    if rarely(M[limits + VALUE] == MISSING):
        M[limits + VALUE] = guide_to(limits)
    place = M[M[limits + VALUE] + (drawn >> GUIDE_SHIFT)]
    while drawn >= M[limits + place + HEADER]:
        place += 1
    return item(item(table, 0), place)


def guide_to(limits: int) -> int:
    """Note where the search begins for each range of draws, so that it seldom takes a step."""
    guide, place = allocate(LARGEST >> GUIDE_SHIFT), 0
    for part in range(LARGEST >> GUIDE_SHIFT):
        while part << GUIDE_SHIFT >= M[limits + place + HEADER]:
            place += 1
        M[guide + part] = place
    return guide


def pick(me: int, options: int) -> Any:
    if M[USED] < M[M[TAPE]]:
        picked = replayed()
        if rarely(is_new()):
            enter(0, ONE * (M[as_list(options)] > 1))
        return picked
    if owner_of(me) > 1 and OBJECTS <= (keeps := item(M[STYLES], M[me + SIDE])) < SCRATCH:
        return stop_to_ask(ask(keeps, options, MISSING))
    place, count = pick_freely(me, options), M[as_list(options)]
    if plays_on():
        enter(0, ONE * (count > 1))
        return place
    # The question gives the side, and the number of options or else the place that a style takes.
    is_styled, M[OFFERED] = place >= 0 and count > 1, options
    return stop_to_ask((-1 - place if is_styled else count) * MOST_SIDES + M[me + SIDE])


@inline
def needs_menus() -> Any:
    return not M[SKIPS_MENUS] or M[USED] < M[M[TAPE]]


def pick_all(planners: int, menus: int) -> Any:
    picks, menus = replayed() if M[USED] < M[M[TAPE]] else 0, menus and offered(as_list(menus))
    if not picks and not plays_on():
        M[SEALED] = push(push(new_list(TUPLE, 0, 2), planners), menus)
        return stop_to_ask(combinations(as_list(planners), menus) if M[COMBINING] else None)
    planners = as_list(planners)
    menus, plans = unpacked(menus, M[planners]), new_list(LIST, 0, M[planners])
    for place in range(M[planners]):
        menu = as_list(item(menus, place))
        picked = item(picks, place) if picks else pick_freely(item(planners, place), menu)
        push(plans, index(menu, picked))
        if is_new():
            enter(0, ONE * (M[menu] > 1))
    return plans


def offered(menus: int) -> Any:
    """Drop the repeats from each short menu of numbers, words or combatants, as `Replay` does."""
    found = new_list(TUPLE, 0, M[menus])
    for number in range(M[menus]):
        menu = as_list(item(menus, number))
        once = menu
        if 0 < M[menu] <= LARGEST_HAND and item(menu, 0) < OBJECTS:
            once = new_list(TUPLE, 0, M[menu])
            for place in range(M[menu]):
                if find(once, item(menu, place)) < 0:
                    push(once, item(menu, place))
        push(found, once)
    return found


def combinations(planners: int, menus: int) -> Any:
    """Give a table of the ways to combine some plans, as if they were the readings of a roll."""
    menus = unpacked(menus, M[planners])
    picks, copies = new_list(TUPLE, 0, 2 * M[planners]), new_list(TUPLE, 0, M[planners])
    for place in range(M[planners]):
        me, menu = item(planners, place), copied(TUPLE, as_list(item(menus, place)), 0)
        narrows = owner_of(me) > 1 and OBJECTS <= item(M[STYLES], M[me + SIDE]) < SCRATCH
        picked = -1 if narrows else pick_freely(me, menu)
        push(push(picks, M[me + SIDE]), picked)
        push(copies, menu)
    return ask(M[COMBINING], picks, copies)


@inline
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
    M[WINNER], M[STOP] = keep(push(new_list(TUPLE, 0, 1), result)), FINISHED


# The ledger of a fight's costs.


@inline
def is_new() -> Any:
    """Whether the answer that was just taken is to be entered."""
    return M[USED] > M[OLD]


@inline
def enter(rolls: int, decisions: int) -> None:
    M[OLD] = -1
    M[M[LEDGER]] += rolls
    M[M[LEDGER] + 1] += decisions


@inline
def blame(one: int) -> None:
    if owner_of(one) < 2:
        trap()
    M[BLAMED] = one


@inline
def perform_as(one: int) -> Any:
    before = M[PERFORMER]
    M[PERFORMER] = one
    return before
