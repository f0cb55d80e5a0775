"""Rules as machine code, by way of WebAssembly. A designer never has to think about it.

`lowering` writes the rules as calls on `runtime`, `wat` writes both as WebAssembly text, and
`machine_code` has that compiled or reads it from disk. `instance` runs it on one encounter, and
`batches` has the loops that the solver and the sampler call. Only `native` knows wasmtime, and in
a published page `in_browser` takes its place.
"""

import linecache
from hashlib import blake2b


class NotCompiledError(Exception):
    """Rules that must run as Python. The message names the line, and the cause."""

    @classmethod
    def at(cls, file: str, line: int, cause: str) -> "NotCompiledError":
        text = linecache.getline(file, line).strip()
        return cls(f"{file}, line {line}: {cause}." + (f"\n    {text}" if text else ""))


class TrapError(Exception):
    """Machine code has stopped. It holds each frame's offsets in the module and in its function."""


def assembly_key(text: str) -> str:
    """Name the entry of the cache in which a published page finds this text assembled."""
    return blake2b(text.encode(), digest_size=16).hexdigest()
