"""A system's machine code: read from the disk cache, or else compiled and kept there."""

import json
import re
import struct
import sys
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import wasmtime
from wasmtime import _ffi

from tiltyard.compiler import NotCompiledError
from tiltyard.compiler.ingredients import Ingredients
from tiltyard.files import cache
from tiltyard.rules import Rules

_MARK = re.compile(rb"\x44(\0\0\0\0....)\x1a", re.DOTALL)
"""What `Program.mark` writes, once it is assembled."""

_starting = threading.Lock()


def engine() -> wasmtime.Engine:
    """It starts as late as it can, since it must be the last to ask for the signals of its traps.

    Python's fault handler, if that came after, would take a trap for a crash.
    """
    with _starting:
        return _engine()


@lru_cache(1)
def _engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.memory_may_move = False
    # `Config` has no setting for branch hints, and an older wasmtime does without them.
    if use_hints := getattr(_ffi, "wasmtime_config_wasm_branch_hinting_set", None):
        use_hints(config.ptr(), True)
    return wasmtime.Engine(config)


class LeftAtExit:
    close: Callable[[], None]

    def __del__(self, is_too_late: Callable[[], bool] = sys.is_finalizing) -> None:
        """As Python exits, wasmtime may already be gone."""
        if not is_too_late():
            self.close()


class _Module(LeftAtExit, wasmtime.Module):
    pass


class MachineCode(NamedTuple):
    module: wasmtime.Module
    constants: list[Any]
    slots: dict[str, int]
    """The place at which every object's record keeps each attribute."""
    record_size: int
    lines: list[tuple[int, str, int]]
    """Each offset in the WebAssembly at which a line of the rules begins, its file and number."""
    slow_styles: dict[str, NotCompiledError]

    def line_of(self, frames: Iterable[wasmtime.Frame]) -> tuple[str, int]:
        """Give the innermost line of the designer's that was running, or else the system's file."""
        for frame in frames:
            place = bisect_right(self.lines, frame.module_offset, key=lambda line: line[0]) - 1
            if self.lines[place][0] >= frame.module_offset - frame.func_offset:
                return self.lines[place][1:]
        return self.lines[0][1:]


@lru_cache(maxsize=32)
def machine_code_of(system: type[Rules[Any]]) -> MachineCode | NotCompiledError:
    """Give a system's machine code, or else why it has none."""
    ingredients = None
    # Whatever goes wrong with the cache, the rules are compiled afresh.
    with suppress(Exception):
        ingredients = Ingredients(system)
        if stored := cache.read("programs", ingredients.digest):
            recipes, slots, record_size, lines = json.loads(stored["tables"].tobytes())
            module = _Module.deserialize(engine(), stored["module"].tobytes())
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


def _compiled(system: type[Rules[Any]]) -> MachineCode:
    from tiltyard.compiler.lowering import lowered

    program = lowered(system)
    binary = bytes(wasmtime.wat2wasm(program.module.text()))
    lines = [(0, *program.lines[0])]
    for mark in _MARK.finditer(binary):
        lines.append((mark.start(), *program.lines[int(*struct.unpack("<d", mark[1]))]))
    tables = program.constants, program.slots, program.record_size
    return MachineCode(_Module(engine(), binary), *tables, lines, program.slow_styles)
