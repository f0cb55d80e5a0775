"""Python that has only 32-bit whole numbers, written as WebAssembly text."""

import ast
import inspect
import re
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from tiltyard.compiler import loops, runtime, verbs
from tiltyard.compiler.instructions import (
    ANY,
    RARELY,
    USUALLY,
    Bounds,
    Code,
    after,
    bounds_of,
    choice,
    choice_if_all,
    drop,
    get,
    i32,
    if_all,
    is_steady,
    known,
    number,
    put,
    store_at,
    widest,
    word_at,
)

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "div_s",
    ast.Mod: "rem_s",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "shr_s",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt_s",
    ast.LtE: "le_s",
    ast.Gt: "gt_s",
    ast.GtE: "ge_s",
}
_INSTRUCTIONS: dict[str, Callable[..., Code]] = {
    "below": partial(i32, "lt_u"),
    "trap": lambda: "(unreachable)",
    "grow": "(memory.grow {})".format,
    "either": "(select {1} {2} {0})".format,
    "copy_four": lambda to, source: after(
        f"(v128.store {i32('shl', to, number(2))} (v128.load {i32('shl', source, number(2))}))",
        number(0),
    ),
}
_HINTS = {"usually": USUALLY, "rarely": RARELY}

# Each stream of random numbers is a SplitMix64 generator, in two words of memory.
_PREAMBLE = """
(import "" "host" (func $python))
(memory (export "M") {pages})
(func $host (param $call i32) (result i32)
  (i32.store (i32.const {passed}) (local.get $call)) (call $python) (i32.load (i32.const {passed})))
(func $seed (param $stream i32) (param $key i32) (param $fight i32) (result i32) (local $z i64)
  (local.set $z (i64.add (i64.load (i32.shl (local.get $key) (i32.const 2)))
    (i64.extend_i32_u (local.get $fight))))
  (i64.store (i32.shl (local.get $stream) (i32.const 2)) {mixed})
  (i32.const 0))
(func $random (param $stream i32) (param $count i32) (result i32) (local $z i64)
  (local.set $stream (i32.shl (local.get $stream) (i32.const 2)))
  (i64.store (local.get $stream)
    (local.tee $z (i64.add (i64.load (local.get $stream)) (i64.const 0x9e3779b97f4a7c15))))
  (i32.wrap_i64 (i64.shr_u
    (i64.mul (i64.shr_u {mixed} (i64.const 32)) (i64.extend_i32_u (local.get $count)))
    (i64.const 32))))
"""
_MIXED = """(block (result i64)
  (local.set $z (i64.mul (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 30)))
    (i64.const 0xbf58476d1ce4e5b9)))
  (local.set $z (i64.mul (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 27)))
    (i64.const 0x94d049bb133111eb)))
  (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 31))))"""
_EXPORTED = ["allocate", "keep", "add_root", "expand", "play"]
_EXPORTED += ["advance", "observe", "list_plans", "list_kinds", "merge_rows"]


class Function(NamedTuple):
    """Its locals are named after it, so its body can also stand inside any other function."""

    name: str
    parameters: list[str]
    body: Code
    """An expression for its result."""

    def inline(self, *arguments: Code) -> Code:
        body, waiting, taking = str(self.body), "", ""
        for parameter, argument in zip(self.parameters, arguments, strict=True):
            if is_steady(argument) and f"(local.set {parameter} " not in body:
                body = body.replace(get(parameter), argument)
            else:
                # These wait on the stack, since one of them may have this same body in it.
                waiting, taking = waiting + argument, put(parameter, "") + taking
        return after(waiting + taking, self.body if body == self.body else self.giving(body))

    def giving(self, code: Code) -> Code:
        return known(code, bounds_of(self.body))

    def text(self) -> Code:
        others = {*re.findall(r"\(local\.set (\S+)", self.body)} - {*self.parameters}
        head = [f"(param {one} i32)" for one in self.parameters]
        head += ["(result i32)", *(f"(local {one} i32)" for one in sorted(others))]
        return f"(func ${self.name} {''.join(head)} {self.body})"

    def export(self) -> Code:
        passed = (word_at(number(runtime.PASSED + n)) for n in range(len(self.parameters)))
        calling = store_at(number(runtime.PASSED), f"(call ${self.name} {' '.join(passed)})")
        return f'(func (export "{self.name}") {calling})'


class Module:
    """The runtime, and the functions that are added to it. `constant` writes a Python object."""

    def __init__(self, constant: Callable[[Any], Code]) -> None:
        self.constant = constant
        self.functions: dict[str, Function] = {}
        self._written = cache(self._write)

    def runtime(self, name: str, *arguments: Code) -> Code:
        """Call one of the runtime's functions, or write it out here if it is marked `inline`."""
        if name in _INSTRUCTIONS:
            return _INSTRUCTIONS[name](*arguments)
        node = _runtime_functions().get(name)
        if node and node.decorator_list:
            code = self._written(name, *map(bounds_of, arguments)).inline(*arguments)
        else:
            code = f"(call ${name} {' '.join(arguments)})"
        promised = _promised(node.returns) if node and bounds_of(code) == ANY else ANY
        return code if promised == ANY else known(code, promised)

    def _write(self, name: str, *bounds: Bounds) -> Function:
        """Write a function of the runtime, for arguments within these bounds if any are given."""
        node, writer = _runtime_functions()[name], Writer(self, name)
        parameters = [one.arg for one in node.args.args]
        return writer.function(parameters, lambda: writer.block(node.body), node, bounds)

    def text(self) -> Code:
        """Write the exported functions, and all that they call."""
        names, texts = list(_EXPORTED), [self._written(name).export() for name in _EXPORTED]
        for name in names:
            if name in self.functions or name in _runtime_functions():
                texts.append((self.functions.get(name) or self._written(name)).text())
                names += sorted({*re.findall(r"\(call \$(\w+)", texts[-1])} - {*names})
        pages = (runtime.HEAP - runtime.ADDRESS) >> 14
        preamble = _PREAMBLE.format(pages=pages, passed=4 * runtime.PASSED, mixed=_MIXED)
        return "\n".join(["(module", preamble, *texts, ")"])


class Writer:
    """Writes one function. Control flow is Python's, and a subclass gives values more meaning."""

    def __init__(self, module: Module, name: str) -> None:
        self.name, self.constant, self.runtime = name, module.constant, module.runtime
        self.scope = ChainMap[str, str]()
        """The WebAssembly local for each Python name."""
        self._set_once: set[str] = set()
        self._reads: dict[str, Code] = {}
        """What reads each local that is set in only one place, from there on."""
        self._locals = 0
        self._loops: list[str] = []
        self._results: list[Code] = []

    def function(
        self,
        parameters: Sequence[str],
        body: Callable[[], Code],
        node: ast.AST | None = None,
        bounds: Sequence[Bounds] = (),
    ) -> Function:
        """`node` is the function's definition, and `bounds` are those of its arguments."""
        assigned = assigned_in(node) if node else []
        given = dict(zip(parameters, bounds, strict=False))
        with self.inner_scope([*parameters, *assigned]):
            named = [self.scope[name] for name in parameters]
            for name in {*parameters} - {*assigned}:
                self._note(self.scope[name], given.get(name, ANY))
            statements, result = body(), number(0)
        if last := self._last_return(statements):
            statements, result = statements.removesuffix(last), self._results.pop()
        if not self._results:
            return Function(self.name, named, after(statements, result))
        leaving = after(statements, result, f"${self.name}")
        return Function(self.name, named, known(leaving, widest([result, *self._results])))

    def _note(self, local: str, bounds: Bounds) -> Code:
        is_number = bounds[0] == bounds[1]
        read = number(bounds[0]) if is_number else known(get(local), bounds, is_steady=True)
        self._reads[local] = read
        return read

    def read(self, local: str) -> Code:
        return self._reads.get(local) or get(local)

    def local(self) -> str:
        self._locals += 1
        return f"${self.name}.{self._locals}"

    def returning(self, value: Code) -> Code:
        self._results.append(value)
        return f"(br ${self.name} {value})"

    def _last_return(self, statements: Code) -> Code:
        """Give the `return` with which some statements end, if they do."""
        last = f"(br ${self.name} {self._results[-1]})" if self._results else ""
        return last if statements.endswith(last) else ""

    def held(self, *values: Code) -> tuple[Code, list[Code]]:
        """Write statements that work values out once and in order, and code that reads each."""
        sets, reads = "", []
        for value in values:
            if not is_steady(value):
                sets += put(local := self.local(), value)
                value = self._note(local, bounds_of(value))
            reads.append(value)
        return sets, reads

    @contextmanager
    def inner_scope(self, names: Iterable[str]) -> Iterator[None]:
        """A name is given once for each place that sets it."""
        places = Counter(names)
        self.scope = self.scope.new_child({name: self.local() for name in places})
        self._set_once |= {self.scope[name] for name in places if places[name] == 1}
        try:
            yield
        finally:
            self.scope = self.scope.parents

    def loop(self, test: Code, body: Callable[[], Code], step: Code = "") -> Code:
        self._loops.append(label := self.local())
        text = f"(br_if {label}out {i32('eqz', test)}) (block {label}on {body()}) {step}"
        self._loops.pop()
        return f"(block {label}out (loop {label} {text} (br {label})))"

    def counting(self, start: Code, stop: Code, body: Callable[[Code], Code]) -> Code:
        """Loop from `start` up to `stop`, which is read afresh each time round."""
        now, least = get(place := self.local()), bounds_of(start)[0]
        inside = known(now, (least, max(bounds_of(stop)[1], least + 1)), is_steady=True)
        step = put(place, i32("add", now, number(1)))
        return put(place, start) + self.loop(i32("lt_s", now, stop), lambda: body(inside), step)

    def block(self, statements: Sequence[Any]) -> Code:
        text = ""
        for statement in statements:
            text += (last := self.statement(statement))
            if self._last_return(last):
                break
        return text

    def statement(self, node: ast.stmt) -> Code:  # noqa: C901 (one case for each kind)
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return ""
            case ast.Expr(value):
                return drop(self.value(value))
            case ast.Return(value):
                return self.returning(self.value(value or ast.Constant(None)))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                sets, held = self.held(*map(self.value, values))
                return sets + "".join(map(self.assign, targets, held))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if isinstance(target, ast.Name):
                    return self.assign(target, self.value(value))
                sets, (held_value,) = self.held(self.value(value))
                return sets + self.assign(target, held_value)
            case ast.AugAssign(target, operator, value):
                return self.assign(target, self.value(ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                return if_all(
                    self.tests(test), partial(self.block, body), partial(self.block, otherwise)
                )
            case ast.While(test, body, []):
                return self.loop(self.test(test), lambda: self.block(body))
            case ast.For(target, ast.Call(args=bounds), body, []):
                sets, (start, stop) = self.held(*[number(0), *map(self.value, bounds)][-2:])
                return sets + self.counting(
                    start, stop, lambda place: self.assign(target, place) + self.block(body)
                )
            case ast.Break() | ast.Continue():
                return f"(br {self._loops[-1]}{'out' if isinstance(node, ast.Break) else 'on'})"
        raise self.unsupported(node)

    def assign(self, target: ast.expr, value: Code) -> Code:
        if isinstance(target, ast.Subscript):
            address, offset = self._address(target.slice)
            return store_at(address, value, offset)
        if not isinstance(target, ast.Name):
            raise self.unsupported(target)
        if (local := self.scope[target.id]) in self._set_once:
            self._note(local, bounds_of(value))
        return put(local, value)

    def _address(self, node: ast.expr) -> tuple[Code, int]:
        """A fixed offset is left for the instruction to add."""
        match node:
            case ast.BinOp(base, ast.Add(), ast.Name() | ast.Constant() as field):
                least, most = bounds_of(self.value(field))
                if least == most:
                    return self.value(base), least % runtime.ADDRESS
        return self.value(node), 0

    def tests(self, node: ast.expr) -> list[Code]:
        """Write the tests that must all be passed, in turn, for an expression to be true."""
        match node:
            case ast.BoolOp(ast.And(), parts):
                return list(map(self.test, parts))
            case ast.Call(ast.Name(name), [inner]) if name in _HINTS and type(self) is Writer:
                tests = self.tests(inner)
                return [known(test, bounds_of(test), hint=_HINTS[name]) for test in tests]
        return [self.test(node)]

    def test(self, node: ast.expr) -> Code:
        """Write code that is not 0 where the expression is true."""
        if not isinstance(node, ast.BoolOp):
            return self.truth(self.value(node))
        *earlier, text = map(self.test, node.values)
        for test in reversed(earlier):
            ways = (text, number(0)) if isinstance(node.op, ast.And) else (number(1), text)
            text = choice(test, *ways)
        return text

    def truth(self, value: Code) -> Code:
        return value

    def compare(self, left: Code, operator: ast.cmpop, right: Code) -> Code:
        return i32(_OPERATORS[type(operator)], left, right)

    def value(self, node: ast.expr) -> Code:  # noqa: C901 (one case for each kind of expression)
        match node:
            case ast.Name(name) if name in self.scope:
                return self.read(self.scope[name])
            case ast.Constant() | ast.Name() | ast.Attribute() | ast.Tuple([]):
                found = _in_runtime(node)
                return number(found) if isinstance(found, int) else self.constant(found)
            case ast.NamedExpr(target, value):
                sets, (held,) = self.held(self.value(value))
                return after(sets + self.assign(target, held), held)
            case ast.Subscript(_, address):
                return word_at(*self._address(address))
            case ast.BinOp(left, operator, right):
                return i32(_OPERATORS[type(operator)], self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return i32("eqz", self.test(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return i32("sub", number(0), self.value(operand))
            case ast.Compare(left, operators, others):
                return self._chain(self.value(left), operators, others)
            case ast.IfExp(test, then, otherwise):
                ways = partial(self.value, then), partial(self.value, otherwise)
                return choice_if_all(self.tests(test), *ways)
            case ast.BoolOp(operator, [first, *others]):
                sets, (held,) = self.held(self.value(first))
                rest = self.value(ast.BoolOp(operator, others) if others[1:] else others[0])
                values = (rest, held) if isinstance(operator, ast.And) else (held, rest)
                return after(sets, choice(self.truth(held), *values))
            case ast.Call(ast.Name(name), arguments):
                return self.runtime(name, *map(self.value, arguments))
        raise self.unsupported(node)

    def _chain(self, left: Code, operators: list[ast.cmpop], others: list[ast.expr]) -> Code:
        sets, (first, second) = self.held(left, self.value(others[0]))
        test = self.compare(first, operators[0], second)
        if operators[1:]:
            test = choice(test, self._chain(second, operators[1:], others[1:]), number(0))
        return after(sets, test)

    def unsupported(self, node: ast.AST) -> Exception:
        return SyntaxError(ast.unparse(node))


@lru_cache(maxsize=4096)
def assigned_in(node: ast.AST) -> list[str]:
    """List a name for each place that sets it. `:=` counts twice, as it may be written out so."""
    parts = list(ast.walk(node))
    parts += [part.target for part in parts if isinstance(part, ast.NamedExpr)]
    return [one.id for one in parts if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]


@cache
def _in_runtime(node: ast.expr) -> Any:
    return eval(ast.unparse(node), vars(runtime) | vars(verbs) | vars(loops))


@cache
def _promised(annotation: ast.expr) -> Bounds:
    bounds: Bounds = getattr(_in_runtime(annotation), "__metadata__", [ANY])[0]
    return bounds


@cache
def _runtime_functions() -> dict[str, ast.FunctionDef]:
    nodes = ast.parse("".join(map(inspect.getsource, (runtime, verbs, loops)))).body
    return {
        one.name: one for one in nodes if isinstance(one, ast.FunctionDef) and one.name != "inline"
    }
