"""Digests of code and encounters, so that a stored result is never taken for another's."""

import inspect
import json
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from pathlib import Path

from tiltyard.engine.game import AnyGame, Game
from tiltyard.files.plugins import SystemFile
from tiltyard.files.registry import files_behind
from tiltyard.files.text import PACKAGE


def key_for(game: AnyGame, *conditions: object) -> str | None:
    """Digest all that a result depends on. Give None if the system's code cannot be read."""
    system = type(game)
    if (source := source_digest(system)) is None:
        return None
    setup = json.dumps(game.setup.model_dump(mode="json", exclude={"title"}))
    whole = (source, system.__module__, system.__qualname__, setup, conditions)
    return blake2b(repr(whole).encode(), digest_size=16).hexdigest()


@cache
def source_digest(system: type[AnyGame]) -> str | None:
    """Digest Tiltyard and the code that the system is built from, if that can be read."""
    ancestors = [one for one in system.__mro__ if issubclass(one, Game) and one is not Game]
    others = "".join(getattr(inspect.getmodule(one), "__dependencies__", "") for one in ancestors)
    try:
        homes = {outermost(Path(inspect.getfile(one))) for one in ancestors}
        code = _digest(homes - {PACKAGE}, files_behind(system))
        return package_digest() + code + others
    except (OSError, TypeError):
        return None


@cache
def package_digest() -> str:
    """Digest Tiltyard's own code."""
    return _digest([PACKAGE])


def _digest(homes: Iterable[Path], as_loaded: Iterable[SystemFile] = ()) -> str:
    """Digest these packages and lone modules."""
    files = {file for home in homes for file in (home.rglob("*.py") if home.is_dir() else [home])}
    # A designer's file may have been edited since it was loaded.
    loaded = {file.path: file.code for file in as_loaded}
    codes = (loaded.get(file) or file.read_bytes() for file in files)
    # Neither the order of paths nor the ends of lines are the same on every platform.
    texts = sorted(code.replace(b"\r\n", b"\n") for code in codes)
    return blake2b(b"".join(texts)).hexdigest()


def outermost(module: Path) -> Path:
    """Find the outermost package that holds a module, or the module itself if it stands alone."""
    while (module.parent / "__init__.py").exists():
        module = module.parent
    return module
