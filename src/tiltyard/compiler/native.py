"""WebAssembly as wasmtime runs it. `in_browser.py` has the same names, for a published page."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from types import FrameType
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import NDArray
from wasmtime import _ffi

from tiltyard.compiler import NotCompiledError, TrapError

_starting = threading.Lock()
# wasmtime keeps every callback in one table for good, and passes exceptions through one global.
# So all machines share a single callback, which never raises.
_answering = ContextVar[Callable[[], None]]("answering")


def _engine() -> wasmtime.Engine:
    """It starts as late as it can, since it must be the last to ask for the signals of its traps.

    Python's fault handler, if that came after, would take a trap for a crash.
    """
    with _starting:
        return _only_engine()


@lru_cache(1)
def _only_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.memory_may_move = False
    # `Config` has no setting for branch hints, and an older wasmtime does without them.
    if use_hints := getattr(_ffi, "wasmtime_config_wasm_branch_hinting_set", None):
        use_hints(config.ptr(), True)
    return _Engine(config)


@lru_cache(1)
def _linker() -> wasmtime.Linker:
    linker = _Linker(_engine())
    linker.define_func("", "host", wasmtime.FuncType([], []), lambda: _answering.get()())
    return linker


class _LeftAtExit:
    close: Callable[[], None]

    def __del__(self, is_too_late: Callable[[], bool] = sys.is_finalizing) -> None:
        """As Python exits, wasmtime may already be gone."""
        if not is_too_late():
            self.close()


class _Engine(_LeftAtExit, wasmtime.Engine):
    pass


class _Linker(_LeftAtExit, wasmtime.Linker):
    pass


class _Module(_LeftAtExit, wasmtime.Module):
    pass


class _Store(_LeftAtExit, wasmtime.Store):
    pass


def assembled(text: str) -> bytes:
    return bytes(wasmtime.wat2wasm(text))


def compiled(binary: bytes) -> Any:
    """Make a module, whose `serialize` gives what `deserialized` takes."""
    return _Module(_engine(), binary)


def deserialized(stored: bytes) -> Any:
    return _Module.deserialize(_engine(), stored)


@contextmanager
def _interrupts_kept() -> Iterator[None]:
    """Put off a Ctrl-C that lands in wasmtime's own code, until the call has returned.

    One that is pressed while machine code runs lands on the way into the next question. There
    ctypes would drop it, and the question would go unanswered.
    """
    is_main = threading.current_thread() is threading.main_thread()
    usual, put_off = is_main and signal.getsignal(signal.SIGINT), []
    if not callable(usual):
        yield
        return

    def handle(number: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals.get("__package__") == wasmtime.__name__:
            put_off.append(number)
        else:
            usual(number, frame)

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if put_off:
            usual(signal.SIGINT, None)


class Machine:
    """A module with a memory of its own."""

    def __init__(self, module: Any) -> None:
        self._store = _Store(_engine())
        try:
            instance = _linker().instantiate(self._store, module)
        except wasmtime.WasmtimeError as error:
            raise NotCompiledError(f"there is no room for machine code ({error}).") from None
        self._exports: Any = instance.exports(self._store)

    def run(self, name: str, answer: Callable[[], None]) -> None:
        """Run an exported function, which calls `answer` with any question for Python."""
        token = _answering.set(answer)
        try:
            with _interrupts_kept():
                self._exports[name](self._store)
        except wasmtime.Trap as trap:
            raise TrapError([(one.module_offset, one.func_offset) for one in trap.frames]) from None
        finally:
            _answering.reset(token)

    def memory(self) -> tuple[NDArray[np.int32], Any]:
        """Give its words as an array and as plain numbers. Both are good until it next grows."""
        words = np.frombuffer(self._exports["M"].get_buffer_ptr(self._store), np.int32)
        return words, words.data
