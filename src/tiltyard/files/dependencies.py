"""The other files that a designer's system draws on, so that no result outlives an edit to one."""

import inspect
import site
import sys
from collections import defaultdict
from functools import cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import Any

from tiltyard.files.text import PACKAGE

_INSTALLED = (sys.prefix, sys.base_prefix, str(site.getusersitepackages()), "<")
_NEVER_FOR_A_DESIGNER = (str(PACKAGE), "<frozen importlib")
_read = defaultdict[str, set[Path]](set)
"""By the file of a designer's module, the data files that it has opened."""


@cache
def watch_for_data() -> None:
    """From now on, note which files a designer's code reads. Python has no way to stop."""
    sys.addaudithook(_note_reading)


def _note_reading(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not isinstance(arguments[0], str | Path) or arguments[1] != "r":
        return
    frame = sys._getframe().f_back
    # A library may read it on a designer's behalf, but an import or Tiltyard never does.
    while frame and not (file := frame.f_code.co_filename).startswith(_NEVER_FOR_A_DESIGNER):
        if _is_a_designers(file):
            _read[file].add(Path(arguments[0]).absolute())
            return
        frame = frame.f_back


def _is_a_designers(file: str) -> bool:
    return bool(file) and not file.startswith((*_INSTALLED, *_NEVER_FOR_A_DESIGNER))


def dependencies_digest(module: ModuleType) -> str:
    """Digest the code of a module's helpers, and the data that it and they have read."""
    modules, files = [module], set[Path]()
    for one in modules:  # The list grows as it is read.
        files |= _read[str(one.__file__)]
        for value in vars(one).values():
            is_code = inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)
            home = inspect.getmodule(value) if is_code else None
            file = str(getattr(home, "__file__", None) or "")
            # A parent's system file is digested as it was when it was loaded.
            if home and home not in modules and _is_a_designers(file):
                modules.append(home)
                files |= set() if "__source__" in vars(home) else {Path(file)}
    contents = sorted(one.read_bytes() for one in files if one.is_file())
    return blake2b(b"".join(contents)).hexdigest()
