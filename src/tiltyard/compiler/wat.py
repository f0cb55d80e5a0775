"""Python that has only 32-bit whole numbers, written as WebAssembly text."""

import ast
import inspect
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tiltyard.compiler import runtime

Code = str
"""One folded WebAssembly expression, or some statements."""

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
_INSTRUCTIONS = {"below": "i32.lt_u", "trap": "unreachable", "grow": "memory.grow"}

# Each stream of random numbers is a SplitMix64 generator, in two words of memory.
_PREAMBLE = """
(import "" "host" (func $python))
(memory (export "M") {pages})
(func $host (param $call i32) (result i32)
  (i32.store (i32.const {passed}) (local.get $call)) (call $python) (i32.load (i32.const {passed})))
(func $mix (param $z i64) (result i64)
  (local.set $z (i64.mul (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 30)))
    (i64.const 0xbf58476d1ce4e5b9)))
  (local.set $z (i64.mul (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 27)))
    (i64.const 0x94d049bb133111eb)))
  (i64.xor (local.get $z) (i64.shr_u (local.get $z) (i64.const 31))))
(func $seed (param $stream i32) (param $key i32) (param $fight i32) (result i32)
  (i64.store (i32.shl (local.get $stream) (i32.const 2))
    (call $mix (i64.add (i64.load (i32.shl (local.get $key) (i32.const 2)))
      (i64.extend_i32_u (local.get $fight)))))
  (i32.const 0))
(func $random (param $stream i32) (param $count i32) (result i32) (local $state i64)
  (local.set $stream (i32.shl (local.get $stream) (i32.const 2)))
  (i64.store (local.get $stream)
    (local.tee $state (i64.add (i64.load (local.get $stream)) (i64.const 0x9e3779b97f4a7c15))))
  (i32.wrap_i64 (i64.shr_u
    (i64.mul (i64.shr_u (call $mix (local.get $state)) (i64.const 32))
      (i64.extend_i32_u (local.get $count)))
    (i64.const 32))))
"""
_EXPORTED = ("allocate", "keep", "add_root", "expand", "advance", "observe", "play")
TRAP = "(unreachable)"


class Fixed(str):
    """Code whose value never changes, so that it may be written out again wherever it is used."""

    number: int | None = None


def number(value: int) -> Code:
    code = Fixed(f"(i32.const {value:d})")
    code.number = value
    return code


def i32(instruction: str, *operands: Code) -> Code:
    return f"(i32.{instruction} {' '.join(operands)})"


def get(local: str) -> Code:
    return f"(local.get {local})"


def put(local: str, value: Code) -> Code:
    return f"(local.set {local} {value})"


def drop(value: Code) -> Code:
    return f"(drop {value})"


def choice(test: Code, then: Code, otherwise: Code) -> Code:
    return f"(if (result i32) {test} (then {then}) (else {otherwise}))"


def only_if(test: Code, statements: Code) -> Code:
    return f"(if {test} (then {statements}))"


def if_all(tests: Iterable[Code], statements: Code, otherwise: Code = "") -> Code:
    leaving = "".join(f"(br_if $else {i32('eqz', test)})" for test in tests)
    return f"(block $end (block $else {leaving} {statements} (br $end)) {otherwise})"


def choice_if_all(tests: Iterable[Code], then: Code, otherwise: Code) -> Code:
    return after(if_all(tests, f"(br $chosen {then})"), otherwise, "$chosen")


def after(statements: Code, value: Code, label: str = "") -> Code:
    return f"(block {label} (result i32) {statements} {value})"


def word_at(address: Code, offset: int = 0) -> Code:
    return i32(f"load offset={4 * offset}", i32("shl", address, number(2)))


def store_at(address: Code, value: Code, offset: int = 0) -> Code:
    return i32(f"store offset={4 * offset}", i32("shl", address, number(2)), value)


class Function(NamedTuple):
    """Its locals are named after it, so its body can also stand inside any other function."""

    name: str
    parameters: list[str]
    body: Code

    def inline(self, *arguments: Code) -> Code:
        # The arguments wait on the stack, since one of them may have this same body in it.
        taking = "".join(put(parameter, "") for parameter in reversed(self.parameters))
        return after(" ".join(arguments) + taking + self.body, number(0), f"${self.name}")

    def text(self) -> Code:
        others = {*re.findall(r"\(local\.set (\S+)", self.body)} - {*self.parameters}
        head = [f"(param {one} i32)" for one in self.parameters]
        head += ["(result i32)", *(f"(local {one} i32)" for one in sorted(others))]
        return f"(func ${self.name} {''.join(head)} {after(self.body, number(0), f'${self.name}')})"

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
            return f"({_INSTRUCTIONS[name]} {' '.join(arguments)})"
        node = _runtime_functions().get(name)
        if node is None or not node.decorator_list:
            return f"(call ${name} {' '.join(arguments)})"
        given = {one.arg: code for one, code in zip(node.args.args, arguments, strict=True)}
        settled = [key for key in given if key not in assigned_in(node)]
        fixed = [(key, given.pop(key)) for key in settled if isinstance(given[key], Fixed)]
        return self._written(name, *fixed).inline(*given.values())

    def _write(self, name: str, *fixed: tuple[str, Code]) -> Function:
        node, writer = _runtime_functions()[name], Writer(self, name)
        writer.fixed = dict(fixed)
        parameters = [one.arg for one in node.args.args if one.arg not in writer.fixed]
        return writer.function(parameters, lambda: writer.block(node.body))

    def text(self) -> Code:
        """Write the exported functions, and all that they call."""
        names, texts = list(_EXPORTED), [self._written(name).export() for name in _EXPORTED]
        for name in names:
            if name in self.functions or name in _runtime_functions():
                texts.append((self.functions.get(name) or self._written(name)).text())
                names += sorted({*re.findall(r"\(call \$(\w+)", texts[-1])} - {*names})
        pages = (runtime.HEAP - runtime.ADDRESS) >> 14
        preamble = _PREAMBLE.format(pages=pages, passed=4 * runtime.PASSED)
        return "\n".join(["(module", preamble, *texts, ")"])


class Writer:
    """Writes one function. Control flow is Python's, and a subclass gives values more meaning."""

    def __init__(self, module: Module, name: str) -> None:
        self.name, self.constant, self.runtime = name, module.constant, module.runtime
        self.scope = ChainMap[str, str]()
        """The WebAssembly local for each Python name."""
        self.fixed: dict[str, Code] = {}
        """The parameters whose arguments are known."""
        self._locals = 0
        self._loops: list[str] = []

    def function(self, parameters: Sequence[str], body: Callable[[], Code]) -> Function:
        self.scope.update({parameter: self.local() for parameter in parameters})
        return Function(self.name, list(self.scope.values()), body())

    def local(self) -> str:
        self._locals += 1
        return f"${self.name}.{self._locals}"

    def returning(self, value: Code) -> Code:
        return f"(br ${self.name} {value})"

    def held(self, *values: Code) -> tuple[Code, list[Code]]:
        """Write statements that work values out once and in order, and code that reads each."""
        sets, reads = "", []
        for value in values:
            if not isinstance(value, Fixed):
                sets, value = sets + put(local := self.local(), value), get(local)
            reads.append(value)
        return sets, reads

    @contextmanager
    def inner_scope(self, names: Iterable[str]) -> Iterator[None]:
        self.scope = self.scope.new_child({name: self.local() for name in names})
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
        now = get(place := self.local())
        step = put(place, i32("add", now, number(1)))
        return put(place, start) + self.loop(i32("lt_s", now, stop), lambda: body(now), step)

    def block(self, statements: Sequence[Any]) -> Code:
        return "".join(map(self.statement, statements))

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
                sets, (held_value,) = self.held(self.value(value))
                return sets + self.assign(target, held_value)
            case ast.AugAssign(target, operator, value):
                return self.assign(target, self.value(ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                return if_all(self.tests(test), self.block(body), self.block(otherwise))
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
        if target.id not in self.scope:
            self.scope[target.id] = self.local()
        return put(self.scope[target.id], value)

    def _address(self, node: ast.expr) -> tuple[Code, int]:
        """A fixed offset is left for the instruction to add."""
        match node:
            case ast.BinOp(base, ast.Add(), ast.Name() | ast.Constant() as field):
                if (offset := getattr(self.value(field), "number", None)) is not None:
                    return self.value(base), offset % runtime.ADDRESS
        return self.value(node), 0

    def tests(self, node: ast.expr) -> list[Code]:
        """Write the tests that must all be passed, in turn, for an expression to be true."""
        is_and = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And)
        return list(map(self.test, getattr(node, "values", ()) if is_and else [node]))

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
                return get(self.scope[name])
            case ast.Name(name) if name in self.fixed:
                return self.fixed[name]
            case ast.Constant() | ast.Name() | ast.Attribute() | ast.Tuple([]):
                known = _in_runtime(node)
                return number(known) if isinstance(known, int) else self.constant(known)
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
                return choice_if_all(self.tests(test), self.value(then), self.value(otherwise))
            case ast.BoolOp(operator, [first, *others]):
                sets, (held,) = self.held(self.value(first))
                rest = self.value(ast.BoolOp(operator, others) if others[1:] else others[0])
                ways = (rest, held) if isinstance(operator, ast.And) else (held, rest)
                return after(sets, choice(self.truth(held), *ways))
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
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


@cache
def _in_runtime(node: ast.expr) -> Any:
    return eval(ast.unparse(node), vars(runtime))


@cache
def _runtime_functions() -> dict[str, ast.FunctionDef]:
    nodes = ast.parse(inspect.getsource(runtime)).body
    return {
        one.name: one for one in nodes if isinstance(one, ast.FunctionDef) and one.name != "inline"
    }
