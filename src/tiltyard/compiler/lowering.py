"""A system's program: the functions that the runtime calls, and all that they reach."""

from typing import Any

from tiltyard.compiler import NotCompiledError, wat
from tiltyard.compiler.calls import UNWIND, compiled, parameters_of
from tiltyard.compiler.instructions import (
    TRAP,
    Code,
    after,
    drop,
    get,
    i32,
    number,
    only_if,
    word_at,
)
from tiltyard.compiler.program import RULES, Program
from tiltyard.compiler.sources import ENTRIES
from tiltyard.rules import Rules


def lowered(system: type[Rules[Any]]) -> Program:
    """Write a system's program, or raise `NotCompiledError`."""
    program = Program(system)
    styles = system.style_methods()
    for name, style in styles.items():
        try:
            if program.rolls(style):
                code = style.__code__
                raise NotCompiledError.at(code.co_filename, code.co_firstlineno, "it rolls dice")
            compiled(program, style)
        except NotCompiledError as error:
            if program.must_compile(style):
                program.slow_styles[name] = error
    # Such a style slows only the fights in which it plays. Its code is a trap that no other meets.
    for name in program.slow_styles:
        program.failures.pop(styles[name], None)
    for entry in (*(_entry(program, method) for method in ENTRIES), _take_step(program)):
        program.module.functions[entry.name] = entry
    return program


def _call(program: Program, method: str, *arguments: Code) -> Code:
    name = compiled(program, getattr(program.system, method))
    return f"(call ${name} {RULES} {' '.join(arguments)})"


def _parameters(program: Program, method: str) -> list[str]:
    return list(parameters_of(getattr(program.system, method)).parameters)[1:]


def _entry(program: Program, method: str) -> wat.Function:
    writer = wat.Writer(program.module, method.lstrip("_"))

    def body() -> Code:
        return writer.returning(_call(program, method, *map(get, writer.scope.values())))

    return writer.function(_parameters(program, method), body)


def _take_step(program: Program) -> wat.Function:
    writer = wat.Writer(program.module, "take_step")
    sets, (step,) = writer.held(word_at(RULES, program.slots["next_step"]))
    naming, (wanted,) = writer.held(writer.runtime("index", step, number(0)))
    passing, cases = UNWIND + drop(_call(program, "pass_turn")), ""
    # The list grows as it is read, since compiling one step finds those that it goes to.
    for name in program.steps:
        places = range(1, len(_parameters(program, name)) + 1)
        arguments = [writer.runtime("index", step, number(place)) for place in places]
        taking = drop(_call(program, name, *arguments)) + "(br $done)"
        cases += only_if(i32("eq", wanted, program.constant(name)), taking)
    statements = f"{sets} {naming} (block $done {cases} {TRAP}) {passing}"
    return wat.Function(writer.name, [], after(statements, number(0)))
