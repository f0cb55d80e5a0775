"""The user's own encounters, characters and content: TOML files that the terminal reads too."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from tiltyard.engine.errors import InputError
from tiltyard.engine.files import toml_text
from tiltyard.engine.files.content import own_content_folder, tidy_keys
from tiltyard.engine.files.disk import cause_of, write_file
from tiltyard.engine.files.folders import data_folder
from tiltyard.engine.files.text import MAX_FILE_BYTES, fold, parse_toml, read_text
from tiltyard.table.database import StoreError
from tiltyard.table.refusals import MissingError

Document = dict[str, Any]

_LONGEST_SLUG = 48
_SECONDS_TO_WAIT = 5
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def slug(title: str) -> str:
    """A file name that every file system takes."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST_SLUG].strip("-") or "untitled"
    return f"{words}-1" if _WINDOWS_DEVICE.fullmatch(words) else words


class Shelf:
    """A folder with a file for each document. A document's id is its file's stem."""

    def __init__(self, folder: Path, noun: str) -> None:
        self._folder, self._noun = folder, noun

    def ids(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob("*.toml"))

    def read(self, key: str) -> Document:
        file = self._file(key)
        document: Document = tidy_keys(parse_toml(read_text(file), file.name), file.name)
        return document

    def add(self, title: str, document: Mapping[str, Any]) -> str:
        """Never replaces another, whatever its title."""
        with _turn_to_write(self._folder):
            stem, taken = slug(title), {key.casefold() for key in self.ids()}
            keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            key = next(key for key in keys if key not in taken)
            _write(self._folder / f"{key}.toml", document)
        return key

    def replace(self, key: str, document: Mapping[str, Any]) -> None:
        _write(self._file(key), document)

    def delete(self, key: str) -> None:
        file = self._file(key)
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"{file}: cannot be deleted ({error.strerror}).") from None

    def _file(self, key: str) -> Path:
        # Only a file that is listed can be named, so an id cannot lead out of the folder.
        if key not in self.ids():
            raise MissingError(f"there is no saved {self._noun} called {key!r}.")
        return self._folder / f"{key}.toml"


def encounters() -> Shelf:
    return Shelf(data_folder() / "encounters", "encounter")


def characters(system: str) -> Shelf:
    return Shelf(data_folder() / "characters" / system, "character")


class OwnContent:
    """The user's entries of one kind, in the file that a `Library` reads."""

    def __init__(self, system: str, kind: str) -> None:
        self._file, self._kind = own_content_folder(system) / f"{kind}.toml", kind

    def entries(self) -> Document:
        return parse_toml(read_text(self._file), str(self._file)) if self._file.exists() else {}

    def put(self, name: str, entry: Mapping[str, Any]) -> None:
        with _turn_to_write(self._file.parent):
            _write(self._file, {**self._all_but(name), name: entry})

    def delete(self, name: str) -> None:
        with _turn_to_write(self._file.parent):
            if len(rest := self._all_but(name)) == len(self.entries()):
                raise MissingError(f"none of your own {self._kind} is called {name!r}.")
            _write(self._file, rest)

    def _all_but(self, name: str) -> Document:
        return {key: entry for key, entry in self.entries().items() if fold(key) != fold(name)}


@contextmanager
def _turn_to_write(folder: Path) -> Iterator[None]:
    """For a write that rests on what was read, which another process must not change between."""
    from filelock import FileLock

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=_SECONDS_TO_WAIT):
            yield
    except OSError as error:
        raise StoreError(f"{folder}: cannot be written ({cause_of(error)}).") from None


def _write(file: Path, document: Mapping[str, Any]) -> None:
    data = toml_text.document(document).encode()
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{file.name} would be larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        write_file(file, data, replace=True)
    except InputError as error:
        raise StoreError(str(error)) from None
