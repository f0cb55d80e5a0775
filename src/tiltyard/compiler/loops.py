"""The loops over fights, which are translated word for word as `runtime.py` is.

A row holds each figure as it was at the last rest, then the answers since, then the question.
"""

from typing import Any

from tiltyard.compiler.runtime import (
    ADDRESS,
    ASKED,
    BLAMED,
    CARRIED,
    CHOSEN,
    COUNTS,
    ENDLESS,
    FIGURES,
    FINISHED,
    FOUND,
    FUEL,
    HEADER,
    ITEMS,
    LARGEST,
    LEDGER,
    MERGING,
    MISSING,
    MOST_EXITS,
    MOST_SIDES,
    MOST_TURNS_OF_A_LOOP,
    OFFERED,
    OLD,
    PERFORMER,
    QUESTION,
    QUEUE,
    RESTED,
    ROUNDS,
    SAVED,
    SCRATCH,
    SEALED,
    SEAT,
    SEATS,
    SKIPS_MENUS,
    STOP,
    STREAMS,
    TAPE,
    TOP,
    TUPLE,
    USED,
    VALUE,
    WINNER,
    M,
    allocate,
    as_list,
    copied,
    copy,
    equal,
    inline,
    intern,
    is_scratch,
    item,
    keep,
    kept,
    new_list,
    owner_of,
    push,
    rarely,
    seed,
    trap,
    unpacked,
    whole,
)
from tiltyard.rules.replay import MOST_SILENT_STEPS

_SUPPLIED: Any = None
# `lowering.py` supplies these.
take_step = forget = features = shortlist = _SUPPLIED


def load(cells: int) -> None:
    """Set the figures and the tape from the words of a row."""
    figures = M[FIGURES]
    width = M[figures]
    for place in range(width):
        M[M[figures + place + HEADER]] = M[cells + place]
    M[TOP], M[TAPE], M[USED], M[ROUNDS] = SCRATCH, M[cells + width], 0, 0
    M[OLD] = LARGEST


def save(cells: int) -> None:
    figures = M[FIGURES]
    for place in range(M[figures]):
        figure = M[figures + place + HEADER]
        if rarely(is_scratch(M[figure])):
            M[figure] = keep(M[figure])
        M[cells + place] = M[figure]
    M[TOP] = SCRATCH


@inline
def give(answer: int) -> None:
    M[TAPE] = push(copied(TUPLE, M[TAPE], 1), answer)


@inline
def step() -> Any:
    M[STOP], M[FUEL], M[BLAMED], M[PERFORMER] = 0, MOST_TURNS_OF_A_LOOP, 0, 0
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
    values = new_list(TUPLE, 0, M[M[CARRIED]])
    for place in range(M[M[CARRIED]]):
        push(values, M[item(M[FIGURES], item(M[CARRIED], place)) + ADDRESS])
    return values


def run_on(cells: int) -> None:
    """Run on to a question or the end, saving the figures in these cells at each rest."""
    silent = 0
    while step() == RESTED:
        if M[MERGING]:
            merge()
        save(cells)
        M[TAPE], M[USED], silent = (), 0, silent + 1
        if silent == MOST_SILENT_STEPS:
            trap()


@inline
def start_from(row: int) -> None:
    load(row + HEADER)
    copy(M[SAVED] + HEADER, row + HEADER, M[M[FIGURES]])


def next_node() -> Any:
    """Run on to a question or the end, and number the place. The endings come first."""
    run_on(M[SAVED] + HEADER)
    ends = M[SAVED] + HEADER + M[M[FIGURES]]
    if M[STOP] == FINISHED:
        if M[WINNER] or not M[CARRIED]:
            return M[WINNER]
        # The sequel needs more than the winner, so the last figures take its place.
        save(M[SAVED] + HEADER)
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
        copy(M[QUEUE], old, found + 1)
        M[M[QUEUE]] = 2 * found + 1
    M[M[QUEUE] + 1 + found], M[FOUND] = row, found + 1


def add_root(row: int) -> Any:
    start_from(kept(row))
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
            start_from(row)
            given = item(item(question, 0), place) if rolling else place
            give((-1 - question) // MOST_SIDES if question < 0 else given)
            target = next_node()
            M[edges + 1 + 2 * M[edges]], M[edges + 2 + 2 * M[edges]] = target, M[ROUNDS]
            M[edges] += 1
        node += 1
    return node


@inline
def answer_to(question: int, answer: int, each: int) -> Any:
    """Give what the tape holds for an answer that is given by its place."""
    if question >= SCRATCH:
        return item(item(question, 0), M[answer])
    if question < ADDRESS:
        return (-1 - question) // MOST_SIDES if question < 0 else M[answer]
    plans = new_list(TUPLE, 0, each)
    for place in range(each):
        if M[answer + place] >= 0:
            push(plans, M[answer + place])
    return plans


def advance(rows: int, count: int, answers: int, each: int) -> int:
    """Answer the question of each row, and write over it where the fight stands at the next.

    These rows have no header, and have two more words: the ending or -1, and the rounds begun.
    An answer is `each` words, since plans take one for each planner. One of -1 is left out.
    If there is a `LEDGER`, it gets the entries of each row in turn.
    """
    width, M[SKIPS_MENUS] = M[M[FIGURES]], 1
    for number in range(count):
        row, answer = rows + number * (width + 4), answers + number * each
        load(row)
        if M[LEDGER]:
            M[OLD] = M[M[TAPE]]
        if M[answer] >= 0:
            give(answer_to(M[row + width + 1], answer, each))
        run_on(row)
        if M[STOP] == ENDLESS:
            trap()
        M[row + width + 2], M[row + width + 3] = -1, M[row + width + 3] + M[ROUNDS]
        if M[STOP] == FINISHED:
            save(row)
            M[row + width], M[row + width + 1], M[row + width + 2] = (), 0, M[WINNER]
        else:
            M[row + width], M[row + width + 1] = kept(M[TAPE]), M[QUESTION]
        if M[LEDGER]:
            M[LEDGER] += COUNTS + 2 * M[M[SEATS]]
    return count


def merge_rows(rows: int, count: int, extra: int, each: int) -> int:
    """Have such rows forget what a walk that is `MERGING` does."""
    for number in range(count):
        load(rows + number * (M[M[FIGURES]] + 4))
        M[FUEL] = MOST_TURNS_OF_A_LOOP
        merge()
        save(rows + number * (M[M[FIGURES]] + 4))
    return count


def observe(rows: int, count: int, out: int, each: int) -> int:
    """Bring the figures of such rows up to their questions, and write `each` features a seat.

    They are laid out by feature, seat and row.
    """
    width = M[M[FIGURES]]
    for number in range(count):
        row = rows + number * (width + 4)
        if each or M[M[row + width]]:
            load(row)
        if M[M[row + width]]:
            step()
            save(row)
        for seat in range(M[M[SEATS]] if each else 0):
            M[STOP], M[FUEL] = 0, MOST_TURNS_OF_A_LOOP
            found = unpacked(features(item(M[SEATS], seat)), each)
            cell, stride, found = out + seat * count + number, M[M[SEATS]] * count, M[found + ITEMS]
            for place in range(each):
                M[cell], cell = whole(M[found + place]), cell + stride
    return count


def list_plans(rows: int, count: int, out: int, each: int) -> int:
    """For such rows at sealed plans, write the address of a tuple with an item for each planner.

    An item has the planner's seat, its number of plans, and the places of those on its shortlist.
    """
    width, M[SKIPS_MENUS] = M[M[FIGURES]], 0
    for number in range(count):
        load(rows + number * (width + 4))
        step()
        planners, M[STOP] = as_list(item(M[SEALED], 0)), 0
        menus, listed = unpacked(item(M[SEALED], 1), M[planners]), new_list(TUPLE, 0, each)
        for place in range(M[planners]):
            M[FUEL] = MOST_TURNS_OF_A_LOOP
            push(listed, shortlisted(item(planners, place), as_list(item(menus, place))))
        M[out + number] = keep(listed)
    return count


def shortlisted(me: int, menu: int) -> int:
    wanted, places = as_list(shortlist(me, menu)), new_list(TUPLE, 0, 8)
    for rank in range(M[wanted]):
        for place in range(M[menu]):
            if equal(item(menu, place), item(wanted, rank)):
                push(places, place)
    return push(push(push(new_list(TUPLE, 0, 3), M[me + SEAT]), M[menu]), places)


def list_kinds(rows: int, count: int, out: int, groups: int) -> int:
    """For such rows at choices, write a hash of each option, with `groups` in place of seats."""
    for number in range(count):
        load(rows + number * (M[M[FIGURES]] + 4))
        step()
        options = as_list(M[OFFERED])
        for place in range(M[options]):
            M[out + place] = kind_of(item(options, place), groups)
        out += M[options]
    return count


def kind_of(value: int, groups: int) -> Any:
    if value < SCRATCH:
        return item(groups, M[value + SEAT]) if owner_of(value) > 1 else value
    code = 0
    for place in range(M[value]):
        code = code * -1640531535 + kind_of(item(value, place), groups)
    return code


def play(row: int, keys: int, number: int, count: int, out: int) -> int:
    """Play numbered fights, each to its end or a limit.

    Write three words about each, then its last figures, and then its ledger, which must be clear.
    """
    width = M[M[FIGURES]]
    for fight in range(count):
        at = out + fight * (3 + width + COUNTS + 2 * M[M[SEATS]])
        for stream in range(M[keys]):
            seed(M[STREAMS] + 2 * stream, keys + 1 + 2 * stream, number + fight)
        load(row + HEADER)
        M[ASKED], M[CHOSEN], M[WINNER], silent = 0, 0, -1, 0
        M[LEDGER], M[OLD] = at + 3 + width, M[M[TAPE]]
        while step() == RESTED:
            M[TAPE], M[USED], silent = (), 0, 0 if M[USED] else silent + 1
            if silent == MOST_SILENT_STEPS:
                trap()
            if M[TOP] > SCRATCH + (1 << 13):
                save(M[SAVED] + HEADER)
        if M[STOP] == ENDLESS:
            trap()
        M[at], M[at + 1], M[at + 2] = M[WINNER], M[ROUNDS], M[CHOSEN]
        save(at + 3)
    M[LEDGER] = 0
    return count
