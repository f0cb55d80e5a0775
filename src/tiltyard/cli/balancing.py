"""What `sweep`, `tune` and `compare` share: their options, their progress and their files."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tiltyard.cli.options import as_typed
from tiltyard.cli.output import console, say

if TYPE_CHECKING:
    from tiltyard.analysis.balance.bench import Progress

Vary = Annotated[
    list[str] | None,
    Option(
        "--vary",
        metavar="KEY=VALUES",
        help="A key of --set, and its values: 1..5, or 0..20:5 in steps, or a,b. Repeatable.",
    ),
]
Fights = Annotated[
    int,
    Option("--fights", "-n", metavar="N", help="How many fights an estimate rests on."),
]
Policies = Annotated[
    list[str] | None,
    Option(
        "--policy",
        metavar="SIDE=NAME",
        help="How a side plays. By default best, or fast in an estimate. Repeatable.",
    ),
]
Fresh = Annotated[bool, Option("--fresh", help="Do again the work that earlier runs have done.")]

RESUMED = "Work that an earlier run had done was reused (--fresh does it again)."


def read_vary(texts: Sequence[str] | None) -> dict[str, str]:
    from tiltyard.analysis.balance import grid

    return grid.read_vary(map(as_typed, texts or ()))


def check_outputs(paths: Sequence[Path], suffixes: Sequence[str]) -> None:
    """Before the work, which may take hours."""
    from tiltyard.engine.errors import InputError, listing

    for number, path in enumerate(paths):
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in {listing(suffixes)}.")
        if path.exists() or path in paths[:number]:
            raise InputError(f"{path}: exists already. Choose another name, or remove it.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {str(path.parent)!r}.")


def write_outputs(paths: Sequence[Path], content: Callable[[str], bytes]) -> None:
    """`content` is given a file's suffix, without the dot."""
    for path in paths:
        data = content(path.suffix.lower()[1:])
        with path.open("xb") as file:
            file.write(data)
        say(f"Wrote {path}")


def json_bytes(document: Mapping[str, Any]) -> bytes:
    return json.dumps(document, indent=2).encode() + b"\n"


@contextmanager
def running(
    fights: int,
    seed: int,
    max_states: int | None,
    jobs: int | None,
    address: str | None,
    fresh: bool,
) -> Iterator[dict[str, Any]]:
    """The arguments that all three take, with a progress bar if somebody is watching."""
    terms = {"fights": fights, "seed": seed, "max_states": max_states}
    try:
        with _bar() if sys.stderr.isatty() else nullcontext() as tell:
            yield {
                **terms,
                "jobs": jobs,
                "scheduler": address,
                "resume": not fresh,
                "progress": tell,
            }
    except KeyboardInterrupt:
        say("Stopped. The same command will go on from here.")
        raise


@contextmanager
def _bar() -> Iterator["Progress"]:
    from rich import progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("Preparing", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )
