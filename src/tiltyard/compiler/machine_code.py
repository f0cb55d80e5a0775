"""A system's machine code: read from the disk cache, or else compiled and kept there."""

import json
import re
import struct
import sys
import threading
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tiltyard.compiler import NotCompiledError, assembly_key
from tiltyard.compiler.ingredients import Ingredients
from tiltyard.files import cache
from tiltyard.rules import Rules

if sys.platform == "emscripten":
    from tiltyard.compiler import in_browser as wasm
else:
    from tiltyard.compiler import native as wasm

Machine = wasm.Machine

_MARK = re.compile(rb"\x44(\0\0\0\0....)\x1a", re.DOTALL)
"""What `Program.mark` writes, once it is assembled."""


class MachineCode(NamedTuple):
    module: Any
    constants: list[Any]
    slots: dict[str, int]
    """The place at which every object's record keeps each attribute."""
    record_size: int
    lines: list[tuple[int, str, int]]
    """Each offset in the WebAssembly at which a line of the rules begins, its file and number."""
    slow_styles: dict[str, NotCompiledError]

    def line_of(self, frames: Iterable[tuple[int, int]]) -> tuple[str, int]:
        """Give the innermost line of the designer's that was running, or else the system's file."""
        for in_module, in_function in frames:
            place = bisect_right(self.lines, in_module, key=lambda line: line[0]) - 1
            if self.lines[place][0] >= in_module - in_function:
                return self.lines[place][1:]
        return self.lines[0][1:]


_compiling = threading.RLock()


def machine_code_of(system: type[Rules[Any]]) -> MachineCode | NotCompiledError:
    """Give a system's machine code, or else why it has none.

    Threads take turns. That spares a second compiling, and in some releases of Python 3.11
    `ast.parse` fails if two threads are in it at once.
    """
    with _compiling:
        return _read_or_compiled(system)


@lru_cache(maxsize=32)
def _read_or_compiled(system: type[Rules[Any]]) -> MachineCode | NotCompiledError:
    ingredients = None
    # Whatever goes wrong with the cache, the rules are compiled afresh.
    with suppress(Exception):
        ingredients = Ingredients(system)
        if stored := cache.read("programs", ingredients.digest):
            recipes, slots, record_size, lines = json.loads(stored["tables"].tobytes())
            module = wasm.deserialized(stored["module"].tobytes())
            constants = ingredients.made(recipes)
            return MachineCode(module, constants, slots, record_size, [*map(tuple, lines)], {})
    try:
        code = _compiled(system)
    except NotCompiledError as error:
        return error
    if ingredients and not code.slow_styles:
        with suppress(LookupError, NotCompiledError):
            ingredients.check_texts()
            tables = json.dumps([list(map(ingredients.recipe, code.constants)), *code[2:-1]])
            parts: dict[str, Any] = {"module": code.module.serialize(), "tables": tables.encode()}
            arrays = {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}
            cache.write("programs", ingredients.digest, **arrays)
            cache.trim("programs")
    return code


def assemble_ahead(system: type[Rules[Any]]) -> None:
    """Put a system's WebAssembly in the cache, for a page that is being published."""
    from tiltyard.compiler.lowering import lowered

    with suppress(NotCompiledError):
        text = lowered(system).module.text()
        binary = np.frombuffer(wasm.assembled(text), np.uint8)
        cache.write("programs", assembly_key(text), binary=binary)


def _compiled(system: type[Rules[Any]]) -> MachineCode:
    from tiltyard.compiler.lowering import lowered

    program = lowered(system)
    binary = wasm.assembled(program.module.text())
    lines = [(0, *program.lines[0])]
    for mark in _MARK.finditer(binary):
        lines.append((mark.start(), *program.lines[int(*struct.unpack("<d", mark[1]))]))
    tables = program.constants, program.slots, program.record_size
    return MachineCode(wasm.compiled(binary), *tables, lines, program.slow_styles)
