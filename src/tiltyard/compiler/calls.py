"""Whole functions, and how they reach each other: calls, methods, properties and the verbs."""

import ast
import inspect
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache
from operator import attrgetter
from types import FunctionType
from typing import Any

from tiltyard.compiler import NotCompiledError, questions, runtime
from tiltyard.compiler.built_ins import built_in
from tiltyard.compiler.instructions import (
    TRAP,
    Code,
    after,
    choice,
    drop,
    i32,
    number,
    only_if,
    put,
    store_at,
    word_at,
)
from tiltyard.compiler.program import RULES, Program, is_hook
from tiltyard.compiler.sources import MUTATORS, UNKNOWN, VERBS, definition_of, parts_of
from tiltyard.compiler.statements import Lowered, Lowering, has_star
from tiltyard.compiler.wat import Function, Writer, assigned_in
from tiltyard.rules.flow import NARRATION, Flow, distinct

UNWIND = only_if(word_at(number(runtime.STOP)), f"(return {number(0)})")
"""A step that has stopped returns all the way out. Nothing else uses the instruction `return`."""

_LONGEST_INLINE = 20_000
"""A function whose text is no longer is written out where it is called."""
_getter = cache(attrgetter)


def compiled(program: Program, function: FunctionType) -> str:
    """Give the name of a function's code, having written it if it is new."""
    if function not in program.names:
        name = program.names[function] = f"f{len(program.names)}"
        try:
            written = _Function(program, function).write()
        except NotCompiledError as error:
            program.failures[function] = error
            # A function that it calls may already have been written to call it back.
            parameters = list(parameters_of(function).parameters)
            written = Writer(program.module, name).function(parameters, lambda: TRAP)
        program.module.functions[name] = written
    if function in program.failures:
        raise program.failures[function]
    return program.names[function]


def parameters_of(function: FunctionType) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)


def _is_narration(parameter: inspect.Parameter) -> bool:
    return NARRATION in getattr(parameter.annotation, "__metadata__", ())


class _Function(Lowering):
    def __init__(self, program: Program, function: FunctionType) -> None:
        super().__init__(program, function)
        self._function, self._node = function, definition_of(function)
        code, bases = function.__code__, program.system.__mro__
        is_method = any(vars(base).get(code.co_name) is function for base in bases)
        self._is_method = is_method and "self" not in assigned_in(self._node)

    def write(self) -> Function:
        node, code = self._node, self._function.__code__
        if node.args.vararg or node.args.kwarg:
            raise self.unsupported(node.args)
        if code.co_flags & inspect.CO_GENERATOR:
            raise self.refusal("the compiler has no way to write a function with `yield`")
        has_table = any(map(self._makes_table, parts_of(node)))
        if has_table and not self.program.must_compile(self._function):
            raise self.refusal("Python is left to run this, since it may change a dict or a set")
        parameters = parameters_of(self._function).parameters

        def body() -> Code:
            self.surely_set = {self.scope[key] for key in parameters}
            self.scope.update({key: "" for key, one in parameters.items() if _is_narration(one)})
            # A name that only a comprehension or a lambda sets is not the function's.
            for name in self.scope.keys() - {*code.co_varnames, *code.co_cellvars}:
                del self.scope[name]
            statements = node.body if isinstance(node.body, list) else [ast.Return(node.body)]
            text = self.block([*statements, ast.Return(None)])
            missing = number(runtime.MISSING)
            return "".join(put(local, missing) for local in sorted(self.maybe_unset)) + text

        return self.function(list(parameters), body, node)

    def _makes_table(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and isinstance(kind := self.known(node.func), type):
            return kind is not list and not issubclass(kind, Hashable)
        return isinstance(node, ast.Dict | ast.DictComp | ast.SetComp)

    # Functions.

    def call(self, node: ast.Call) -> Code:
        callee = self.known(node.func)
        match node.func:
            case ast.Attribute(ast.Attribute(_, inner), name) if inner == VERBS:
                return self._then(self._verb(name, node), UNWIND)
            case ast.Attribute(owner, name) if callee is UNKNOWN:
                return self._member(owner, name, node)
        if isinstance(callee, FunctionType):
            return self._function_call(callee, node.args, node.keywords)
        return (not has_star(node.args) and built_in(self, callee, node)) or self.asked(node)

    def _function_call(
        self, function: FunctionType, arguments: list[ast.expr], keywords: list[ast.keyword]
    ) -> Code:
        """Call a function's code. One that reads no figure may be left to Python instead."""
        if function is Flow.go_to:
            return self._go_to(arguments[1:], keywords)
        try:
            if self.program.is_worth_compiling(function):
                given = self._bound(function, arguments, keywords)
                if given is not None:
                    return self._compiled_call(function, given)
        except NotCompiledError:
            if self.program.must_compile(function):
                raise
        return self.asked(ast.Call(Lowered(self.constant(function)), arguments, keywords))

    def _bound(
        self, function: FunctionType, arguments: list[ast.expr], keywords: list[ast.keyword]
    ) -> dict[str, ast.expr] | None:
        """Give a call's arguments by name, in the order written, or None if they do not fit."""
        named = {one.arg: one.value for one in keywords if one.arg}
        if has_star(arguments) or len(named) < len(keywords):
            raise self.refusal(f"{function.__name__} must be given its arguments one by one")
        signature = parameters_of(function)
        try:
            signature.bind(*arguments, **named)
        except TypeError:
            return None
        return dict(zip(signature.parameters, arguments, strict=False)) | named

    def _compiled_call(self, function: FunctionType, given: dict[str, ast.expr]) -> Code:
        """An argument that only the log reads is left out."""
        name = "" if function is Flow.say else compiled(self.program, function)
        parameters, wanted = parameters_of(function).parameters, {}
        for key, node in given.items():
            if not _is_narration(parameters[key]):
                # These alone are known to read an iterator just once.
                reads_once = function in (Flow.seal, distinct)
                wanted[key] = self._operand(node) if reads_once else self.value(node)
            elif self.program.has_effects(node, self.names):
                raise self.refusal("these words roll or set something. Do that on a line before")
        if function is Flow.seal and isinstance(given["menus"], ast.GeneratorExp):
            wanted["menus"] = choice(self.runtime("needs_menus"), wanted["menus"], number(0))
        sets, held = self.held(*wanted.values())
        if not name:
            return after(sets, self.constant(None))
        values = dict.fromkeys(given, number(0)) | dict(zip(wanted, held, strict=True))
        passed = [values.get(key) or self.constant(one.default) for key, one in parameters.items()]
        written = self.program.module.functions.get(name)
        if written and len(written.body) <= _LONGEST_INLINE:
            return after(sets, self._then(written.inline(*passed), self.mark))
        unwinding = "" if written and "(return " not in written.body else UNWIND
        calling = f"(call ${name} {' '.join(passed)})"
        return after(sets, self._then(written.giving(calling) if written else calling, unwinding))

    def _then(self, value: Code, statements: Code) -> Code:
        if not statements:
            return value
        sets, (held,) = self.held(value)
        return after(sets + statements, held)

    # Attributes and methods.

    def attribute(self, owner: ast.expr, name: str) -> Code:
        return self._member(owner, name, None)

    def _member(self, owner: ast.expr, name: str, call: ast.Call | None) -> Code:
        """Read an attribute or call a method, by whichever class its owner turns out to have."""
        is_super = isinstance(owner, ast.Call) and self.known(owner.func) is super
        if is_super:
            if ast.unparse(owner) != "super()":
                raise self.unsupported(owner)
            owner = ast.Name(self._function.__code__.co_varnames[0])
        is_rules = self._is_method and getattr(owner, "id", "") == "self"
        is_rules = is_rules and self.scope.get("self") == f"${self.name}.1"
        sets, (held,) = self.held(RULES if is_rules else self.value(owner))
        arguments, keywords = (call.args, call.keywords) if call else ([], [])
        ways = {
            classes: self._function_call(method, [Lowered(held), *arguments], keywords)
            for method, classes in self._methods(name, bool(call), is_rules, is_super).items()
        }
        if is_rules and ways:
            return after(sets, *ways.values())
        try:
            if is_super:
                raise self.refusal(f"super() has no plain method or property called {name}")
            text = self._other_method(held, name, call) if call else self._stored(held, name)
        except NotCompiledError:
            if not ways:
                raise
            text = TRAP
        for classes, way in ways.items():
            text = choice(i32("and", self.runtime("owner_of", held), number(classes)), way, text)
        return after(sets, text)

    def _methods(
        self, name: str, is_called: bool, is_rules: bool, is_super: bool
    ) -> Counter[FunctionType]:
        """Find the methods or else the properties of a name, with a bit for each class's."""
        found = Counter[FunctionType]()
        for place, owner in enumerate(self.program.owners[: 1 if is_rules else None]):
            bases: Sequence[type] = owner.__mro__ if place or is_rules or not is_hook(name) else ()
            if is_super:
                home = self.names["__class__"]
                bases = bases[bases.index(home) + 1 :] if home in bases else ()
            member: Any = next((vars(base)[name] for base in bases if name in vars(base)), None)
            if not is_called:
                member = isinstance(member, property) and member.fget
            if isinstance(member, FunctionType):
                found[member] += 1 << place
        return found

    def _stored(self, owner: Code, name: str) -> Code:
        slot = self.program.slot(name)
        if owner == RULES and name in self.program.system.figures:
            return word_at(RULES, slot)
        return self.runtime("attribute", owner, number(slot), self.constant(_getter(name)))

    def _other_method(self, owner: Code, name: str, call: ast.Call) -> Code:
        """Call a method of a list, or leave any other to Python."""
        has_one_argument = len(call.args) == 1 and not has_star(call.args) and not call.keywords
        if name in ("append", "extend") and has_one_argument:
            items, (more,) = self.runtime("changeable", owner), call.args
            if name == "append":
                added = self.runtime("push", items, self.value(more))
            else:
                added = self.extended(items, more)
            return after(drop(added), self.constant(None))
        if name in MUTATORS:
            raise self.refusal(f"`{name}` changes a collection. Build a new one")
        asked = self.asked(ast.Call(ast.Attribute(Lowered(owner), name), call.args, call.keywords))
        if name not in ("index", "count") or not has_one_argument:
            return asked
        quick = self.runtime(f"{name}_in", owner, self.value(call.args[0]))
        return choice(i32("ge_s", owner, number(runtime.SCRATCH)), quick, asked)

    # The verbs.

    def _go_to(self, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Code:
        name = getattr(arguments[0], "attr", "") if arguments else ""
        step = inspect.getattr_static(self.program.system, name, None)
        fits = isinstance(step, FunctionType) and step.__code__.co_argcount == len(arguments)
        if not fits or keywords or has_star(arguments):
            raise self.refusal("go_to needs a method, and then every one of its arguments")
        if step.__name__ not in self.program.steps:
            self.program.steps.append(step.__name__)
        value = self.value(ast.Tuple([ast.Constant(step.__name__), *arguments[1:]]))
        resting = store_at(RULES, value, self.program.slots["next_step"])
        return after(resting + drop(self.runtime("rest")), f"(return {number(0)})")

    def _verb(self, name: str, node: ast.Call) -> Code:
        """Write one of the calls that `Flow` makes on its `_answers`."""
        match name, node.args:
            case "roll", [me, ast.Call(args=[dice]), _, secret]:
                asking = self.constant(questions.dice_table)
                table = self.runtime("attribute", self.value(dice), number(runtime.DICE), asking)
                return after(self._kept(secret), self.runtime("roll", self.value(me), table))
            case "pick", [me, options, secret]:
                picking = self.runtime("pick", self.value(me), self.value(options))
                return after(self._kept(secret), picking)
            case "play", [ast.Call(args=staging)]:
                table = self.ask(questions.scene_table, *map(self.value, staging))
                return self.runtime("roll", self.constant(None), table)
            case "finish", [side, _]:
                return self.runtime("finish", self.ask(questions.ending, RULES, self.value(side)))
            case "pick_all", [planners, menus, secret]:
                picking = self.runtime("pick_all", self.value(planners), self.value(menus))
                return after(self._kept(secret), picking)
            case "count_round" | "blame" | "perform_as" | "rest" | "end", arguments:
                return self.runtime(name, *map(self.value, arguments))
        raise self.unsupported(node)

    def _kept(self, secret: ast.expr) -> Code:
        """A secret is an error in a system that does not know that it has any."""
        is_unknown = i32("eqz", self.truth(self._stored(RULES, "has_secrets")))
        return only_if(self.test(secret), only_if(is_unknown, TRAP))
