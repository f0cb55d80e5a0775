"""Pieces of WebAssembly text, each with what is known of its value.

The kinds of value lie in ranges of words, so bounds on a value often settle a test of its kind.
"""

import re
from collections.abc import Callable, Iterable, Sequence

Code = str
"""One folded WebAssembly expression, or some statements."""
Bounds = tuple[int, int]
"""The least and the most that a word can be."""

ANY: Bounds = -(1 << 31), (1 << 31) - 1
TRAP = "(unreachable)"
RARELY, USUALLY = (f'(@metadata.code.branch_hint "\\0{taken}")' for taken in (1, 0))
"""How often a test is passed. Machine code keeps the rare way out of the path of the usual one."""

_EFFECT = re.compile(r"\((block|call|unreachable|return|memory)")


class Known(str):
    """An expression, and what is known of it."""

    bounds = ANY
    is_steady = False
    """Whether it has no effect and keeps its value, so that it can be written out at each use."""
    hint = ""


def known(code: Code, bounds: Bounds = ANY, *, is_steady: bool = False, hint: str = "") -> Code:
    made = Known(code)
    made.bounds, made.is_steady, made.hint = bounds, is_steady, hint
    return made


def bounds_of(code: Code) -> Bounds:
    return getattr(code, "bounds", ANY)


def is_steady(code: Code) -> bool:
    return getattr(code, "is_steady", False)


def widest(codes: Iterable[Code]) -> Bounds:
    leasts, mosts = zip(*map(bounds_of, codes), strict=True)
    return min(leasts), max(mosts)


def outcome(test: Code) -> bool | None:
    """Say whether a test is passed, if its bounds settle that."""
    least, most = bounds_of(test)
    return True if least > 0 or most < 0 else False if least == most else None


def number(value: int) -> Code:
    return known(f"(i32.const {value:d})", (value, value), is_steady=True)


def _less(a: Bounds, b: Bounds) -> Bounds:
    return int(a[1] < b[0]), int(a[0] < b[1])


def _below(a: Bounds, b: Bounds) -> Bounds:
    return (0, 1) if b[0] < 0 or a[0] < 0 <= a[1] else (0, 0) if a[1] < 0 else _less(a, b)


def _equal(a: Bounds, b: Bounds) -> Bounds:
    return int(a == b and a[0] == a[1]), int(a[0] <= b[1] and b[0] <= a[1])


def _not(test: Bounds) -> Bounds:
    return 1 - test[1], 1 - test[0]


_BOUNDS: dict[str, Callable[..., Bounds]] = {
    "add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "sub": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "or": lambda a, b: (0, (1 << max(a[1], b[1]).bit_length()) - 1) if min(*a, *b) >= 0 else ANY,
    "lt_s": _less,
    "gt_s": lambda a, b: _less(b, a),
    "ge_s": lambda a, b: _not(_less(a, b)),
    "le_s": lambda a, b: _not(_less(b, a)),
    "lt_u": _below,
    "eq": _equal,
    "ne": lambda a, b: _not(_equal(a, b)),
    "eqz": lambda a: _equal(a, (0, 0)),
}


def i32(instruction: str, *operands: Code) -> Code:
    text = f"(i32.{instruction} {' '.join(operands)})"
    if instruction not in _BOUNDS:
        return text
    least, most = _BOUNDS[instruction](*map(bounds_of, operands))
    if least < ANY[0] or most > ANY[1]:
        return text
    return (
        number(least) if least == most and not _EFFECT.search(text) else known(text, (least, most))
    )


def get(local: str) -> Code:
    return f"(local.get {local})"


def put(local: str, value: Code) -> Code:
    return f"(local.set {local} {value})"


def drop(value: Code) -> Code:
    return "" if is_steady(value) else f"(drop {value})"


def after(statements: Code, value: Code, label: str = "") -> Code:
    """Only a block with a `label` can be left early, with some other value."""
    if label:
        return f"(block {label} (result i32) {statements} {value})"
    if not statements:
        return value
    return known(f"(block (result i32) {statements} {value})", bounds_of(value))


def choice(test: Code, then: Code, otherwise: Code) -> Code:
    if (passed := outcome(test)) is not None:
        return after(drop(test), then if passed else otherwise)
    text = f"(if (result i32) {test} (then {then}) (else {otherwise}))"
    return known(text, widest((then, otherwise)))


def only_if(test: Code, statements: Code) -> Code:
    return f"(if {test} (then {statements}))"


def _leaving(tests: Sequence[Code]) -> Code:
    return "".join(
        drop(test)
        if outcome(test)
        else f"{i32('eqz', test)}{getattr(test, 'hint', '')}(br_if $else)"
        for test in tests
    )


def if_all(
    tests: Sequence[Code], then: Callable[[], Code], otherwise: Callable[[], Code] = str
) -> Code:
    """Write statements for when some tests are all passed in turn, and for when one is not."""
    if False in map(outcome, tests):
        return _spent(tests) + otherwise()
    if all(map(outcome, tests)):
        return _spent(tests) + then()
    return f"(block $end (block $else {_leaving(tests)} {then()} (br $end)) {otherwise()})"


def choice_if_all(
    tests: Sequence[Code], then: Callable[[], Code], otherwise: Callable[[], Code]
) -> Code:
    if False in map(outcome, tests):
        return after(_spent(tests), otherwise())
    if all(map(outcome, tests)):
        return after(_spent(tests), then())
    ways = then(), otherwise()
    passing = f"(block $else {_leaving(tests)} (br $chosen {ways[0]}))"
    return known(after(passing, ways[1], "$chosen"), widest(ways))


def _spent(tests: Sequence[Code]) -> Code:
    """Write tests whose outcome is settled, for their effects."""
    return f"(block $else {_leaving(tests)})" if any(map(_EFFECT.search, tests)) else ""


def word_at(address: Code, offset: int = 0) -> Code:
    return f"(i32.load offset={4 * offset} {_in_bytes(address)})"


def store_at(address: Code, value: Code, offset: int = 0) -> Code:
    return f"(i32.store offset={4 * offset} {_in_bytes(address)} {value})"


def _in_bytes(address: Code) -> Code:
    """The top two bits of an address are shifted out."""
    least, most = bounds_of(address)
    if least == most and is_steady(address):
        return f"(i32.const {(least << 2) % (1 << 32)})"
    return f"(i32.shl {address} (i32.const 2))"
