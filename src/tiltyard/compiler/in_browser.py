"""WebAssembly as a browser runs it, for a published page. It has the names of `native.py`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from js import Int32Array, WebAssembly, console
from pyodide.ffi import JsException, create_proxy, to_js

from tiltyard.compiler import NotCompiledError, TrapError, assembly_key
from tiltyard.files import cache

_answering: list[Callable[[], None]] = []
_IMPORTS = to_js({"": {"host": create_proxy(lambda: _answering[-1]())}})


class _Module(NamedTuple):
    binary: bytes
    compiled: Any

    def serialize(self) -> bytes:
        return self.binary


def assembled(text: str) -> bytes:
    """A browser has no assembler, so this was done when the page was published."""
    if not (stored := cache.read("programs", assembly_key(text))):
        console.warn(missing := "These rules were not assembled when the page was published.")
        raise NotCompiledError(missing)
    return bytes(stored["binary"])


def compiled(binary: bytes) -> _Module:
    try:
        return _Module(binary, WebAssembly.Module.new(to_js(binary)))
    except JsException as error:
        raise NotCompiledError(f"this browser cannot run them ({error}).") from None


deserialized = compiled


class Machine:
    def __init__(self, module: _Module) -> None:
        try:
            self._exports = WebAssembly.Instance.new(module.compiled, _IMPORTS).exports
        except JsException as error:
            raise NotCompiledError(f"there is no room for machine code ({error}).") from None

    def run(self, name: str, answer: Callable[[], None]) -> None:
        _answering.append(answer)
        try:
            getattr(self._exports, name)()
        except JsException:
            raise TrapError([]) from None
        finally:
            _answering.pop()

    def memory(self) -> tuple[Any, Any]:
        words = _Words(Int32Array.new(self._exports.M.buffer))
        return words, words


class _Words:
    """The machine's memory lies outside Python's, so a slice of it is a copy."""

    def __init__(self, view: Any) -> None:
        self._view = view

    def __len__(self) -> int:
        return int(self._view.length)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, np.ndarray):
            first, last = (int(at.min()), int(at.max())) if at.size else (0, 0)
            return self[first : last + 1][at - first]
        if not isinstance(at, slice):
            return self._view[at]
        return np.frombuffer(self._view.subarray(at.start, at.stop).to_bytes(), np.int32)

    def __setitem__(self, at: int | slice, words: Any) -> None:
        if not isinstance(at, slice):
            self._view[at] = words
            return
        laid_out = np.empty(at.stop - at.start, np.int32)
        laid_out[:] = words
        self._view.subarray(at.start, at.stop).assign(laid_out)
