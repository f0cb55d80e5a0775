"""The installed systems and their examples. Shipped ones register as anyone's would."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from tiltyard.engine.content import Library
from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame, Game
from tiltyard.engine.text import match


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="tiltyard.systems")}


def system_names() -> list[str]:
    return sorted(_entry_points())


def system_name(given: str) -> str:
    """The registered spelling of a system's name."""
    return match(given, system_names(), "system called")


def system(name: str) -> type[AnyGame]:
    """Import one system. Only that one, so that a broken plug-in harms no other."""
    entry = _entry_points()[system_name(name)]
    try:
        game = entry.load()
    except Exception as error:
        raise InputError(f"the system {name} ({entry.value}) failed to load: {error}") from error
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise InputError(f"the system {name} ({entry.value}) is not a subclass of Game.")
    return game


def examples(name: str) -> dict[str, Path]:
    """A system's example encounters by name, its default first."""
    game = system(name)
    files = sorted((game.folder() / "examples").glob("*.toml"))
    files.sort(key=lambda file: file.stem != game.default_example)
    return {file.stem: file for file in files}


def library(name: str) -> Library:
    return Library(system_name(name), system(name).folder())
