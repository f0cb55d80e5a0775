"""The known systems and their examples. Shipped ones register as anyone's would.

A system comes from an installed package's entry point, or from `load_system`, and from nowhere
else: nothing that an encounter, a save or an upload says can make code run.
"""

import inspect
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary
from zlib import crc32

from tiltyard.engine.errors import InputError, nearest
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.files import plugins
from tiltyard.files.content import Library
from tiltyard.files.plugins import SystemFile
from tiltyard.files.text import EmbeddedFile, TextFile, read_bytes, read_text

_NAME = re.compile(r"[^\W_][\w.-]{0,59}")

_files: dict[str, tuple[SystemFile, type[AnyGame] | str]] = {}
"""Each loaded file by name, with its system or the message that says what is wrong with it."""
_origins: WeakKeyDictionary[type[Any], SystemFile] = WeakKeyDictionary()
"""The file that each system came from, even one that an edit has since replaced."""
_faulty_edits: dict[str, tuple[SystemFile, str]] = {}
_registering = threading.Lock()


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="tiltyard.systems")}


def system_names() -> list[str]:
    return sorted({*_entry_points(), *_files})


def system_name(given: str) -> str:
    """Find the registered spelling of a system's name."""
    try:
        return match(given, system_names(), "system called")
    except InputError as error:
        if nearest(given, system_names()):
            raise
        raise InputError(f"{error} One of your own needs --system-file FILE.py.") from None


def system(name: str) -> type[AnyGame]:
    """Import one system and no other, so that a broken plug-in harms only itself."""
    name = system_name(name)
    found = _files[name][1] if name in _files else _installed(_entry_points()[name])
    if isinstance(found, str):
        raise InputError(found)
    return found


def _installed(entry: EntryPoint) -> type[AnyGame]:
    source = f"the system {entry.name} ({entry.value})"
    try:
        game = entry.load()
    except (Exception, SystemExit) as error:
        package = entry.module.partition(".")[0]
        homes = [Path(root, leaf) for root in sys.path for leaf in (package, f"{package}.py")]
        cause = plugins.locate_error(error, homes) or plugins.describe_error(error)
        raise InputError(f"{source} failed to load: {cause}") from error
    return plugins.checked_system(game, source)


def load_system(file: str | PathLike[str]) -> type[AnyGame]:
    """Run a Python file, and know its system by the file's name. Do it again after an edit."""
    return system(register_file(Path(file)))


def load_version(given: str | PathLike[str]) -> type[AnyGame]:
    """Find a system by name, or run a file of one without replacing any that has its name."""
    if (path := Path(given)).suffix != ".py":
        return system(str(given))
    code = read_bytes(path)
    return _unpickled(SystemFile(path.absolute(), code, f"-{crc32(bytes(path) + code)}"))


def register_file(path: Path) -> str:
    """Run a file, and give its system's name. An error in it waits until the system is wanted."""
    check_file_name(path)
    file = SystemFile(path.absolute(), read_bytes(path))
    _run(file)
    return file.name


def check_file_name(path: Path) -> None:
    if path.suffix != ".py":
        raise InputError(f"{path}: a system is a Python file, whose name ends in .py.")
    if not _NAME.fullmatch(path.stem):
        raise InputError(f"{path}: name a system with up to 60 letters, digits and hyphens.")
    if fold(path.stem) in map(fold, _entry_points()):
        raise InputError(f"{path}: an installed system has that name. Choose another.")


def system_files() -> tuple[SystemFile, ...]:
    """List the files that a worker process must register to know the same systems as this one."""
    return tuple(file for file, _ in _files.values())


def files_behind(game: type[AnyGame]) -> list[SystemFile]:
    """List the files that a system and its parents came from, as they were then."""
    return [_origins[one] for one in game.__mro__ if one in _origins]


def register_all(files: Sequence[SystemFile]) -> None:
    """Run all of these files if any is new, since one may hold a variant of another."""
    with _registering:
        if not set(files) <= set(system_files()):
            for file in files:
                _run(file)


def reload_edited() -> bool:
    """Run the files again if one has been edited. A faulty edit leaves its system as it was."""
    before = dict(_files)
    tried = [_faulty_edits.get(name, loaded)[0] for name, loaded in before.items()]
    if (latest := list(map(_as_it_is_now, tried))) == tried:
        return False
    with _registering:
        for file in latest:
            _run(file)
        for name, loaded in before.items():
            file, found = _files[name]
            if isinstance(found, str) and not isinstance(loaded[1], str):
                _files[name], _faulty_edits[name] = loaded, (file, found)
    return True


def _as_it_is_now(file: SystemFile) -> SystemFile:
    try:
        return file._replace(code=read_bytes(file.path))
    except InputError:
        return file  # Some editors take a file away for a moment as they save it.


def edit_faults() -> list[str]:
    """Say what is wrong with each edit that `reload_edited` could not take in."""
    return [fault for name, (_, fault) in _faulty_edits.items() if name in _files]


def portable(game: type[AnyGame]) -> object:
    """Give what to pickle for a system. One from a file is run again wherever it is unpickled."""
    return _PickledSystem(_origins[game]) if game in _origins else game


class _PickledSystem:
    def __init__(self, file: SystemFile) -> None:
        self._file = file

    def __reduce__(self) -> tuple[Callable[[SystemFile], type[AnyGame]], tuple[SystemFile]]:
        return _unpickled, (self._file,)


def _unpickled(file: SystemFile) -> type[AnyGame]:
    if file.version or (file.name in _files and file not in system_files()):
        # An old encounter keeps its rules, and must not bring them back for everybody else.
        return next((game for game, its in _origins.items() if its == file), None) or _ran(file)
    register_all([file])
    return system(file.name)


def _run(file: SystemFile) -> None:
    _faulty_edits.pop(file.name, None)
    try:
        _files[file.name] = file, _ran(file)
    except InputError as error:
        _files[file.name] = file, str(error)


def _ran(file: SystemFile) -> type[AnyGame]:
    _origins[game := file.run()] = file
    return game


@contextmanager
def reporting_crashes(name: str) -> Iterator[None]:
    """Within this, a crash in a system's code becomes an `InputError` that names its line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise crash_error(system(name), error) from error


def locate_crash(error: BaseException) -> str | None:
    """Describe an error with its line, if it arose in one of the system files."""
    return plugins.locate_error(
        error, [file.path for file in (*system_files(), *_origins.values())]
    )


def crash_error(game: type[AnyGame], error: Exception) -> InputError:
    return plugins.error_in(source_path(game), error)


def source_path(game: type[AnyGame]) -> Path:
    """Find the file that holds a system's code, or the folder if it is a package."""
    with suppress(OSError, TypeError):
        file = Path(inspect.getfile(game))
        return file.parent if file.with_name("__init__.py").exists() else file
    return Path(game.__name__)


def examples(name: str) -> dict[str, TextFile]:
    """List a system's example encounters by name, its default first.

    A variant has its parent's after its own, each with the variant's name before its own.
    """
    game, name = system(name), system_name(name)
    found: dict[str, TextFile] = {}
    for owner in (one for one in game.__mro__ if vars(one).get("example")):
        stem = f"{name}-{owner.__name__.lower()}" if found else name
        text = inspect.cleandoc(vars(owner)["example"])
        found[stem] = _played_under(name, stem, f"the example in {source_path(owner)}", text)
    files = sorted((game.folder() / "examples").glob("*.toml"))
    files.sort(key=lambda file: file.stem != game.default_example)
    if Path(inspect.getfile(game)).is_relative_to(game.folder()):
        return found or {file.stem: file for file in files}
    for file in files:
        stem = f"{name}-{file.stem}"
        found[stem] = _played_under(name, stem, stem, read_text(file))
    return found


def _played_under(name: str, stem: str, source: str, text: str) -> EmbeddedFile:
    """Give an example this system's name, so that it never plays the rules that it was made for."""
    body = re.sub(r"(?m)^\s*system\s*=.*\n?", "", text, count=1)
    return EmbeddedFile(stem, source, f'system = "{name}"\n{body}\n')


def no_example_error(name: str) -> InputError:
    return InputError(
        f"{source_path(system(name))}: {name} has no example encounter. "
        'Give its class one, as example = """[[combatants]] ...""".'
    )


def library(name: str) -> Library:
    return Library(system_name(name), system(name).folder())
