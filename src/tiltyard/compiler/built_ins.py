"""The built-in functions that take generators or lambdas, or are too quick to ask Python for."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

from tiltyard.compiler import library, runtime
from tiltyard.compiler.instructions import (
    TRAP,
    Code,
    after,
    choice,
    drop,
    get,
    i32,
    known,
    number,
    only_if,
    put,
    widest,
)
from tiltyard.compiler.statements import Lowered, Lowering, switch

_MISSING = number(runtime.MISSING)
_KINDS = {int: "is_int", tuple: "is_tuple", (tuple, list): "is_tuple_or_list"}


def built_in(writer: Lowering, callee: Any, node: ast.Call) -> Code:  # noqa: C901 (a case for each)
    """Write a call that has no starred argument, or give "" if it is none of these."""
    keywords = {one.arg: one.value for one in node.keywords}
    match callee, node.args:
        case _ if "key" in keywords and not _is_plain_key(keywords["key"]):
            return ""
        case builtins.min | builtins.max, [first, second] if not keywords:
            sets, (a, b) = writer.held(writer.value(first), writer.value(second))
            return after(
                sets,
                known(writer.runtime("either", _beats(writer, callee, b, a), b, a), widest((a, b))),
            )
        case builtins.min | builtins.max, [items] if keywords.keys() <= {"key", "default"}:
            return _best(writer, callee, items, keywords.get("key"), keywords.get("default"))
        case builtins.min | builtins.max, [_, _, *_] if keywords.keys() <= {"key"}:
            return _best(writer, callee, ast.Tuple(node.args), keywords.get("key"), None)
        case builtins.sorted, [items] if keywords.keys() <= {"key", "reverse"}:
            reverse = keywords.get("reverse", ast.Constant(False))
            return _sorted(writer, items, keywords.get("key"), reverse)
        case _ if keywords:
            return ""
        case builtins.len, [items]:
            return writer.runtime("length_of", writer.value(items))
        case builtins.bool, [value]:
            return switch(writer.test(value))
        case builtins.isinstance, [value, kind] if writer.known(kind) in tuple(_KINDS):
            return switch(writer.runtime(_KINDS[writer.known(kind)], writer.value(value)))
        case builtins.list | builtins.tuple, [items]:
            return writer.listed(runtime.LIST if callee is list else runtime.TUPLE, items)
        case builtins.sum, [items]:
            return writer.runtime("total", writer.listed(runtime.TUPLE, items))
        case builtins.abs, [_]:
            return _from_library(writer, library.abs_, *node.args)
        case builtins.divmod, [_, _]:
            return _from_library(writer, library.divmod_, *node.args)
        case builtins.any | builtins.all, [items]:
            return _any_or_all(writer, items, callee is any)
        case builtins.next, [ast.GeneratorExp() as items, *default] if len(default) < 2:
            found = writer.local()
            setup, loop = writer.each(items, lambda one: f"(br {found} {one})")
            sets, held = writer.held(*map(writer.value, default))
            return after(setup + sets + loop, held[0] if held else TRAP, found)
    return ""


def _from_library(writer: Lowering, function: Callable[..., Any], *arguments: ast.expr) -> Code:
    callee: Any = function
    return writer.call(ast.Call(ast.Constant(callee), list(arguments), []))


def _any_or_all(writer: Lowering, items: ast.expr, is_any: bool) -> Code:
    found = writer.local()

    def leave(one: Code) -> Code:
        decides = writer.truth(one) if is_any else i32("eqz", writer.truth(one))
        return only_if(decides, f"(br {found} {number(is_any)})")

    return switch(after("".join(writer.each(items, leave)), number(not is_any), found))


def _is_plain_key(key: ast.expr) -> bool:
    """Whether a `key` can be written out afresh for each item."""
    if not isinstance(key, ast.Lambda):
        return not any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(key))
    has_one_parameter = ast.unparse(key.args).isidentifier()
    return has_one_parameter and not any(isinstance(one, ast.NamedExpr) for one in ast.walk(key))


def _keyed(writer: Lowering, key: ast.expr | None, one: Code) -> Code:
    if not isinstance(key, ast.Lambda):
        return writer.value(ast.Call(key, [Lowered(one)], [])) if key else one
    name = key.args.args[0].arg
    with writer.inner_scope([name]):
        return after(writer.assign(ast.Name(name), one), writer.value(key.body))


def _beats(writer: Lowering, callee: Any, one: Code, other: Code) -> Code:
    return writer.compare(one, ast.Lt() if callee is min else ast.Gt(), other)


def _best(
    writer: Lowering, callee: Any, items: ast.expr, key: ast.expr | None, default: ast.expr | None
) -> Code:
    best, its_key = writer.local(), writer.local()

    def weigh(one: Code) -> Code:
        sets, (weight,) = writer.held(_keyed(writer, key, one))
        is_first = i32("eq", get(its_key), _MISSING)
        is_better = choice(is_first, number(1), _beats(writer, callee, weight, get(its_key)))
        return sets + only_if(is_better, put(best, one) + put(its_key, weight))

    setup, loop = writer.each(items, weigh)
    start = put(best, writer.value(default) if default else _MISSING) + put(its_key, _MISSING)
    return after(setup + start + loop, writer.runtime("bound", get(best)))


def _sorted(writer: Lowering, items: ast.expr, key: ast.expr | None, reverse: ast.expr) -> Code:
    making, (listed, keys) = writer.held(writer.made(runtime.LIST), writer.made(runtime.LIST))
    setup, listing = writer.each(items, lambda one: drop(writer.runtime("push", listed, one)))
    sets, (backwards,) = writer.held(writer.value(reverse))
    weighing = writer.each(
        Lowered(listed), lambda one: drop(writer.runtime("push", keys, _keyed(writer, key, one)))
    )
    sorting = writer.runtime("sort", listed, keys, writer.truth(backwards))
    return after(making + setup + sets + listing + "".join(weighing), sorting)
