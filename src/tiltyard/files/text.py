"""Reading a user's file as bytes or text, with errors that name it."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from tiltyard.engine.errors import InputError, listing, nearest, shown
from tiltyard.engine.names import fold
from tiltyard.files.notices import notify

MAX_FILE_BYTES = 4_000_000
PACKAGE = Path(__file__).parents[1]
# Latin-1 takes the five bytes that Windows-1252 lacks, so the library never falls back on a guess.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")
_MOST_SAMPLES = 3


class EmbeddedFile(NamedTuple):
    """A text that stands in for a file, such as the example that a system's class carries."""

    stem: str
    source: str
    text: str

    def __str__(self) -> str:
        return self.source


TextFile = Path | EmbeddedFile


def read_text(file: TextFile) -> str:
    if isinstance(file, EmbeddedFile):
        return file.text
    if PACKAGE in file.parents and file.is_file():
        return file.read_text("utf-8")  # Shipped with Tiltyard, so its encoding is known.
    return decode(read_bytes(file), str(file))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.{_similar_file(path)}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    except InputError:
        raise  # Publishing refuses a file as it is opened, and says why.
    except ValueError:
        raise InputError(f"{shown(str(path))} cannot be the name of a file.") from None
    check_size(data, str(path), limit)
    return data


def check_size(data: bytes, source: str, limit: int = MAX_FILE_BYTES) -> None:
    if len(data) > limit:
        raise InputError(f"{source}: is larger than the limit of {limit:,} bytes.")


def decode(data: bytes, source: str) -> str:
    """Read UTF-8, UTF-16 with a byte order mark, or Windows-1252, with any line endings."""
    from bs4.dammit import UnicodeDammit

    check_size(data, source)
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = re.sub("\r\n?", "\n", unicodedata.normalize("NFC", decoded.unicode_markup or ""))
    if "\0" in text:
        raise InputError(f"{source}: is not text. Save it as UTF-8.")
    if decoded.original_encoding in _ENCODINGS[1:]:
        # No other code page can be told from Windows-1252, so the user must judge.
        notify(
            f"{source}: is not Unicode, so it was read as Windows-1252, which gives "
            f"{listing(map(shown, _accented(text)[:_MOST_SAMPLES]), 'and')}. "
            "If that is wrong, save it as UTF-8."
        )
    return text


def _accented(text: str) -> list[str]:
    """List the cells and quoted names that are not ASCII, the likeliest to be misread first."""
    pieces = dict.fromkeys(piece.strip(" ") for piece in re.split(r"""[\n\t,;="']""", text))
    # A row pasted in as UTF-8 is surely misread, and must not hide behind three sound names.
    return sorted(
        (piece for piece in pieces if not piece.isascii()),
        key=lambda one: (
            one.encode("cp1252", "ignore").decode(errors="ignore").isascii(),
            "#" in one,
        ),
    )


def _similar_file(path: Path) -> str:
    """Suggest a file by its stem: a shared ending would make any two short names look alike."""
    files = [file for file in path.parent.glob("*") if file.name != path.name]
    alike = {file.stem: file for file in files if fold(file.suffix) == fold(path.suffix)}
    alike = {file.stem: file for file in files if fold(file.stem) == fold(path.stem)} | alike
    near = nearest(path.stem, alike)
    return f" Did you mean {str(alike[near])!r}?" if near else ""
