"""Statements and expressions as calls on the runtime. Each keeps its meaning, or is refused."""

import ast
import builtins
import copy
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, reduce
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from tiltyard import rules
from tiltyard.compiler import NotCompiledError, questions, runtime, wat
from tiltyard.compiler.instructions import (
    TRAP,
    Code,
    Known,
    after,
    drop,
    get,
    i32,
    if_all,
    number,
    only_if,
    put,
    store_at,
)
from tiltyard.compiler.program import Program
from tiltyard.compiler.sources import UNKNOWN, attribute_of

_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.FloorDiv: "divide",
    ast.Mod: "modulo",
}
_RECALLED = 7
"""The longest call that the runtime's `recall` takes, with its function."""
_COUNTED = (range, reversed, enumerate, zip)
"""A loop goes through these without making them."""
_OUR_FILES = ("<the actions", *(str(Path(one).parent) for one in (rules.__file__, __file__)))
"""A fault in these is laid at the designer's line that led there."""


class Lowered(ast.expr):
    """An expression that has already been written."""

    def __init__(self, code: Code) -> None:
        self.code = code


class _Switch(Known):
    """Code for True or False, which remembers the test that it came from."""

    test: Code
    bounds = runtime.FALSE, runtime.TRUE


def switch(test: Code) -> Code:
    made = _Switch(i32("add", number(runtime.FALSE), i32("ne", test, number(0))))
    made.test = test
    return made


class _Cursor(NamedTuple):
    """What a loop goes through. `length` is read afresh each time round, since a list may grow."""

    setup: Code
    length: Code
    item_at: Callable[[Code], ast.expr]


class Lowering(wat.Writer):
    """Writes one function of the rules. A subclass says what attributes and calls mean."""

    def __init__(self, program: Program, function: FunctionType) -> None:
        super().__init__(program.module, program.names[function])
        self.program, self._file = program, function.__code__.co_filename
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell.cell_contents for name, cell in cells}
        self.names = ChainMap(closure, function.__globals__, vars(builtins))
        self.surely_set: set[str] = set()
        self.maybe_unset: set[str] = set()
        """The locals that are read where nothing may have set them."""
        self.mark = ""
        """Code that does nothing, but shows which line the code after it is from."""
        self._line = function.__code__.co_firstlineno

    def attribute(self, owner: ast.expr, name: str) -> Code:
        raise NotImplementedError

    def call(self, node: ast.Call) -> Code:
        raise NotImplementedError

    def refusal(self, cause: str) -> NotCompiledError:
        return NotCompiledError.at(self._file, self._line, cause)

    def unsupported(self, node: ast.AST) -> Exception:
        what = ast.unparse(node).partition("\n")[0]
        return self.refusal(f"the compiler has no way to write `{what[:60]}`")

    # Statements.

    @contextmanager
    def _perhaps_skipped(self) -> Iterator[None]:
        before = set(self.surely_set)
        yield
        self.surely_set = before

    def block(self, statements: Sequence[Any]) -> Code:
        with self._perhaps_skipped():
            return super().block(statements)

    def statement(self, node: ast.stmt) -> Code:
        self._line = getattr(node, "lineno", self._line)
        if not self._file.startswith(_OUR_FILES):
            self.mark = self.program.mark(self._file, self._line)
        return self.mark + self._statement(node)

    def _statement(self, node: ast.stmt) -> Code:
        match node:
            case ast.Return(ast.Call() as call):
                return self.returning(self.call(call))
            case ast.Expr(ast.Call() as call):
                return drop(self.call(call))
            case ast.Assign(targets, value) if targets[1:] or has_star(getattr(value, "elts", ())):
                sets, (held,) = self.held(self.value(value))
                return sets + "".join(self.assign(target, held) for target in targets)
            case ast.AugAssign(target, operator, value):
                return self._augmented(target, operator, value)
            case ast.For(target, items, body, []):
                cursor = self._cursor(items)
                return cursor.setup + self._loop_over(cursor, target, partial(self.block, body))
            case ast.While(test, body, []):
                fuel = self.mark + drop(self.runtime("burn_fuel"))
                return self.loop(after(fuel, self.test(test)), partial(self.block, body))
            case ast.Assert(test):
                return only_if(i32("eqz", self.test(test)), TRAP)
            case ast.Raise():
                return TRAP
        return super().statement(node)

    def _augmented(self, target: ast.expr, operator: ast.operator, value: ast.expr) -> Code:
        """The target's own parts are worked out once, though it is both read and set."""
        parts = [getattr(target, field) for field in ("value", "slice") if hasattr(target, field)]
        sets, held = self.held(*map(self.value, parts))
        target = _replaced(target, parts, list(map(Lowered, held)))
        if isinstance(operator, ast.Add):
            total = self.runtime("add_in_place", self.value(target), self.value(value))
        else:
            before = Lowered(self.runtime("immutable", self.value(target)))
            total = self.value(ast.BinOp(before, operator, value))
        return sets + self.assign(target, total)

    def assign(self, target: ast.expr, value: Code) -> Code:
        match target:
            case ast.Name(name):
                self.surely_set.add(self._local_of(name))
                return super().assign(target, value)
            case ast.Tuple(targets) | ast.List(targets):
                sets, (items,) = self.held(self.runtime("unpacked", value, number(len(targets))))
                places = map(number, range(len(targets)))
                taking, held = self.held(*(self.runtime("item", items, one) for one in places))
                return sets + taking + "".join(map(self.assign, targets, held))
            case ast.Attribute(owner, name) if name in self.program.figures:
                is_health = name == self.program.system.damage_figure
                kinds = *self.program.figures[name], is_health
                facts = map(number, (self.program.slot(name), *kinds))
                sets, (whose,) = self.held(self.value(owner))
                text = sets + drop(self.runtime("set_figure", whose, value, *facts))
                for other in self.program.fellow_vitals(name):
                    text += drop(self.runtime("stay_out", whose, number(self.program.slot(other))))
                return text
            case ast.Subscript(items, place):
                return drop(self.runtime("set_item", self.value(items), self.value(place), value))
        raise self.unsupported(target)

    # Loops.

    def _cursor(self, node: ast.expr) -> _Cursor:
        if isinstance(node, ast.Call) and not has_star(node.args):
            match self.known(node.func), node.args, node.keywords:
                case builtins.range, [_] | [_, _] as bounds, []:
                    return self._range(*bounds)
                case builtins.reversed, [items], []:
                    setup, length, item_at = self._cursor(items)
                    sets, (count,) = self.held(length)
                    last = i32("sub", count, number(1))
                    return _Cursor(setup + sets, count, lambda at: item_at(i32("sub", last, at)))
                case builtins.enumerate, [items], []:
                    setup, length, item_at = self._cursor(items)
                    return _Cursor(setup, length, lambda at: ast.Tuple([Lowered(at), item_at(at)]))
                case builtins.zip, [_, *_], [] | [ast.keyword("strict", ast.Constant())]:
                    strict = any(self.known(one.value) for one in node.keywords)
                    return self._zip(list(map(self._cursor, node.args)), strict)
        sets, (held,) = self.held(self.runtime("as_list", self._used_once(node)))
        length = self.runtime("size", held)
        return _Cursor(sets, length, lambda at: Lowered(self.runtime("item", held, at)))

    def _range(self, *bounds: ast.expr) -> _Cursor:
        values = [self.runtime("whole", self.value(one)) for one in bounds]
        sets, (start, stop) = self.held(*[number(0), *values][-2:])
        fuel = drop(self.runtime("burn_fuel"))
        return _Cursor(
            sets, i32("sub", stop, start), lambda at: Lowered(after(fuel, i32("add", start, at)))
        )

    def _zip(self, cursors: list[_Cursor], strict: bool) -> _Cursor:
        shortest = reduce(
            partial(self.runtime, "agreed" if strict else "least"), (one.length for one in cursors)
        )
        setup = "".join(one.setup for one in cursors)
        return _Cursor(setup, shortest, lambda at: ast.Tuple([one.item_at(at) for one in cursors]))

    def _loop_over(self, cursor: _Cursor, target: ast.expr, body: Callable[[], Code]) -> Code:
        def once(place: Code) -> Code:
            return self._statement(ast.Assign([target], cursor.item_at(place))) + body()

        with self._perhaps_skipped():
            return self.counting(number(0), cursor.length, once)

    def each(self, items: ast.expr, use: Callable[[Code], Code]) -> tuple[Code, Code]:
        """Write what evaluates an iterable, and then a loop that uses each value as it comes."""
        if not isinstance(items, ast.GeneratorExp):
            name = ast.Name("each", ast.Store())
            items = ast.GeneratorExp(name, [ast.comprehension(name, items, [], 0)])
        element, one = items.elt, self.local()
        using = use(get(one))

        def loop(cursor: _Cursor, clause: ast.comprehension, *later: ast.comprehension) -> Code:
            def body() -> Code:
                tests = [test for asked in clause.ifs for test in self.tests(asked)]
                if not later:
                    return if_all(tests, lambda: put(one, self.value(element)) + using)
                inner = self._cursor(later[0].iter)
                return if_all(tests, lambda: inner.setup + loop(inner, *later))

            return self._loop_over(cursor, clause.target, body)

        # As in Python, the first iterable alone is read outside the comprehension's own scope.
        first = self._cursor(items.generators[0].iter)
        names = [name for clause in items.generators for name in wat.assigned_in(clause.target)]
        with self.inner_scope(names):
            return first.setup, loop(first, *items.generators)

    # Lists.

    def made(self, kind: int, values: Sequence[Code] = ()) -> Code:
        """Write a new list or tuple of these values."""
        sets, held = self.held(*values)
        sizes = map(number, (kind, len(held), len(held) or 8))
        making, (made,) = self.held(self.runtime("new_list", *sizes))
        filling = (store_at(made, one, runtime.HEADER + n) for n, one in enumerate(held))
        return after(sets + making + "".join(filling), made)

    def extended(self, items: Code, more: ast.expr) -> Code:
        """Write code that adds an iterable's values to a list, and gives the list."""
        is_counted = isinstance(more, ast.Call) and self.known(more.func) in _COUNTED
        if not (is_counted or isinstance(more, ast.GeneratorExp)):
            return self.runtime("extend", items, self.runtime("as_list", self._used_once(more)))
        sets, (held,) = self.held(items)
        setup, loop = self.each(more, lambda one: drop(self.runtime("push", held, one)))
        return after(sets + setup + loop, held)

    def listed(self, kind: int, items: ast.expr) -> Code:
        return self.extended(self.made(kind), items)

    def _display(self, kind: int, items: list[ast.expr]) -> Code:
        if not has_star(items):
            return self.made(kind, list(map(self.value, items)))
        text = self.made(kind)
        for one in items:
            if isinstance(one, ast.Starred):
                text = self.extended(text, one.value)
            else:
                text = self.runtime("push", text, self.value(one))
        return text

    # Expressions.

    def truth(self, value: Code) -> Code:
        return value.test if isinstance(value, _Switch) else self.runtime("truth", value)

    def compare(self, left: Code, operator: ast.cmpop, right: Code) -> Code:
        match operator:
            case ast.Is() | ast.IsNot() if right == self.constant(None):
                test = i32("eq", left, right)
            case ast.Is() | ast.IsNot():
                test = self.runtime("same", left, right, self.constant(questions.is_same))
            case ast.Eq() | ast.NotEq():
                test = self.runtime("equal", left, right)
            case ast.In() | ast.NotIn():
                test = self.runtime("contains", right, left, self.constant(questions.bits_of))
            case _:
                name = "less" if isinstance(operator, ast.Lt | ast.Gt) else "at_most"
                pair = (left, right) if isinstance(operator, ast.Lt | ast.LtE) else (right, left)
                test = self.runtime(name, *pair)
        return i32("eqz", test) if isinstance(operator, ast.IsNot | ast.NotEq | ast.NotIn) else test

    def known(self, node: ast.expr) -> Any:
        """Give the value of an expression that is the same in every fight, or else `UNKNOWN`."""
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return -value
            case ast.Name(name) if name not in self.scope:
                return self.names.get(name, UNKNOWN)
            case ast.Attribute(owner, name):
                home = self.known(owner)
                if isinstance(home, ModuleType | type):
                    return attribute_of(home, name)
            case ast.Tuple(items):
                values = tuple(map(self.known, items))
                if all(one is not UNKNOWN for one in values):
                    return values
        return UNKNOWN

    def value(self, node: ast.expr) -> Code:  # noqa: C901 (one case for each kind of expression)
        if (known := self.known(node)) is not UNKNOWN:
            return self.constant(known)
        match node:
            case Lowered():
                return node.code
            case ast.Name(name):
                return self._variable(name)
            case ast.NamedExpr():
                with self._perhaps_skipped():
                    return super().value(node)
            case ast.Attribute(owner, name):
                return self.attribute(owner, name)
            case ast.Call():
                text = self.call(node)
                return text if isinstance(text, _Switch) else self.runtime("reusable", text)
            case ast.Tuple(items):
                return self._display(runtime.TUPLE, items)
            case ast.List(items):
                return self._display(runtime.LIST, items)
            case ast.ListComp(element, clauses):
                return self.listed(runtime.LIST, ast.GeneratorExp(element, clauses))
            case ast.SetComp(element, clauses):
                return self.ask(set, self.value(ast.ListComp(element, clauses)))
            case ast.DictComp(key, value, clauses):
                return self.ask(dict, self.value(ast.ListComp(ast.Tuple([key, value]), clauses)))
            case ast.Subscript(items, ast.Slice(start, stop, None)):
                ends = start or ast.Constant(0), stop or ast.Constant(runtime.LARGEST - 1)
                return self.runtime("sliced", *map(self.value, (items, *ends)))
            case ast.Subscript(items, place) if not isinstance(place, ast.Slice):
                return self.runtime("index", self.value(items), self.value(place))
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                name = _ARITHMETIC[type(operator)]
                return self.runtime(name, self.value(left), self.value(right))
            case ast.UnaryOp(ast.USub(), operand):
                return self.runtime("negative", self.value(operand))
            case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [ast.Set(items)]):
                return self.value(ast.Compare(left, [operator], [ast.Tuple(items)]))
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return switch(super().value(node))
            case ast.IfExp() | ast.BoolOp():
                return super().value(node)
            case ast.Subscript() | ast.BinOp() | ast.UnaryOp() | ast.JoinedStr():
                return self.asked(node)
            case ast.Set() | ast.Dict():
                return self.asked(node)
        raise self.unsupported(node)

    def _local_of(self, name: str) -> str:
        if name not in self.scope:
            raise self.refusal(f"there is no {name}")
        if not self.scope[name]:
            raise self.refusal(f"{name} is only for the log, so a rule cannot use it")
        return self.scope[name]

    def _variable(self, name: str) -> Code:
        if (local := self._local_of(name)) in self.surely_set:
            return self.read(local)
        self.maybe_unset.add(local)
        return self.runtime("bound", get(local))

    def _used_once(self, node: ast.expr) -> Code:
        """Write a value that is used up on the spot, and may therefore be an iterator."""
        return self.call(node) if isinstance(node, ast.Call) else self.value(node)

    # What is left to Python.

    def ask(self, function: Callable[..., Any], *arguments: Code) -> Code:
        sets, held = self.held(*arguments)
        call = [self.constant(function), *(self.runtime("kept", one) for one in held)]
        if len(call) <= _RECALLED:
            padding = [number(runtime.MISSING)] * (_RECALLED - len(call))
            return after(sets, self.runtime("recall", number(len(held)), *call, *padding))
        return after(sets, self.runtime("answer", self.made(runtime.CALL, call)))

    def asked(self, node: ast.expr) -> Code:
        """Leave an expression to Python, once its operands have been worked out."""
        operands = list(_operands(node))
        names = [f"a{place}" for place in range(len(operands))]
        text = ast.unparse(_replaced(node, operands, list(map(ast.Name, names))))
        function = _evaluated(f"lambda {', '.join(names)}: {text}")
        return self.ask(function, *map(self._operand, operands))

    def _operand(self, node: ast.expr) -> Code:
        if not isinstance(node, ast.GeneratorExp):
            return self._used_once(node)
        if self.program.has_effects(node, self.names):
            raise self.refusal("this generator rolls or sets something. Use a list")
        return self.listed(runtime.ITERATOR, node)


def has_star(nodes: Sequence[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the expressions that an operation is made on, in the order of their evaluation."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Dict):
        children = [one for pair in zip(node.keys, node.values, strict=True) for one in pair if one]
    for child in children:
        is_method = isinstance(child, ast.Attribute) and isinstance(child.value, Lowered)
        if is_method or isinstance(child, _CONNECTIVES):
            yield from _operands(child)
        elif isinstance(child, ast.expr) and not isinstance(child, ast.Constant):
            yield child


def _replaced(node: ast.expr, parts: Sequence[ast.expr], others: Sequence[ast.expr]) -> ast.expr:
    """Copy an expression, with others in place of some of its parts."""
    return copy.deepcopy(node, {id(part): other for part, other in zip(parts, others, strict=True)})


_CONNECTIVES = ast.Starred | ast.keyword | ast.Slice | ast.JoinedStr | ast.FormattedValue


@cache
def _evaluated(expression: str) -> Any:
    function = eval(expression, {})
    function.expression = expression  # A program on disk is given the function by this.
    return function
