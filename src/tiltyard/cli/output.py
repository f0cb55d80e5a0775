"""Where the commands' words go."""

import json
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> "Console":
    """A console that reads nothing into what it prints, since that may be a user's own text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def say(message: str) -> None:
    """A remark on standard error, never wrapped, so that a path in it can be copied."""
    print(message, file=sys.stderr, flush=True)


@cache
def warn(message: str) -> None:
    """Once, however many parts of a command meet the same fault."""
    say(f"Warning: {message}")


def deliver(text: str, path: Path | None) -> None:
    """Print `text`, or write it to a new file."""
    if path is None:
        sys.stdout.write(text)
    else:
        write_new(text, path)
        say(f"Wrote {path}")


def write_new(text: str, path: Path) -> None:
    from tiltyard.engine.errors import InputError

    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: exists already. Choose another name, or remove it.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None


@contextmanager
def working(message: str, after: float = 0.3) -> Iterator[None]:
    """A spinner on standard error, if somebody is watching and the work takes a while."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.text import Text

    spinner = console(stderr=True).status(Text(message), refresh_per_second=6)
    delay = threading.Timer(after, spinner.start)
    delay.start()
    try:
        yield
    finally:
        delay.cancel()
        delay.join()
        spinner.stop()
