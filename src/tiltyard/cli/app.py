"""The list of commands, and what happens around every one of them."""

import atexit
import codecs
import errno
import functools
import gc
import inspect
import io
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import tiltyard
from tiltyard.cli.commands import (
    balance,
    check,
    fights,
    fix,
    journey,
    learn,
    new_system,
    odds,
    outcomes,
    prepare,
    publish,
    serve,
)
from tiltyard.cli.help import Command, Group
from tiltyard.cli.options import option
from tiltyard.cli.output import inform, warn
from tiltyard.files.notices import notices_to

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Play": {
        "serve": serve.serve,
        "play": fights.play,
        "resume": fights.resume,
        "fights": fights.fights,
        "review": fights.review,
        "export": fights.export,
        "delete": fights.delete,
    },
    "Prepare": {
        "list": prepare.listing,
        "rules": prepare.rules,
        "new": prepare.new,
        "import-map": prepare.import_map,
        "roster": prepare.roster,
        "check": check.check,
        "sheet": prepare.sheet,
        "print": prepare.printing,
        "schema": prepare.schema,
    },
    "Design": {
        "odds": odds.odds,
        "outcomes": outcomes.outcomes,
        "simulate": odds.simulate,
        "report": odds.report,
        "fix": fix.fix,
        "sweep": balance.sweep,
        "tune": balance.tune,
        "compare": balance.compare,
        "publish": publish.publish,
        "learn": learn.learn,
        "new-system": new_system.new_system,
    },
}

JOURNEY_COMMANDS: dict[str, Callable[..., None]] = {
    "start": journey.start,
    "resume": journey.resume,
    "list": journey.listing,
    "odds": journey.odds,
    "generate": journey.generate,
    "delete": journey.delete,
}

SystemFiles = Annotated[
    list[Path] | None, option("--system-file FILE.py", "Run this file, and know its system.")
]


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--system-file`, and an option for each field of a dataclass that it takes."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}

    @functools.wraps(command)
    def run(system_files: Sequence[Path] | None, **given: Any) -> None:
        with _using_systems(system_files, given.values()) if system_files else nullcontext():
            for name, group in groups.items():
                given[name] = group(*(given.pop(field.name) for field in fields(group)))
            command(**given)

    # Typer reads a command's options off its signature.
    spread: list[inspect.Parameter] = []
    for name, one in own.items():
        spread += inspect.signature(groups[name]).parameters.values() if name in groups else [one]
    kind = inspect.Parameter.KEYWORD_ONLY
    spread.append(inspect.Parameter("system_files", kind, default=None, annotation=SystemFiles))
    vars(run)["__signature__"] = inspect.Signature([one.replace(kind=kind) for one in spread])
    run.__annotations__ = {one.name: one.annotation for one in spread}
    return run


@contextmanager
def _using_systems(files: Sequence[Path], arguments: Collection[object]) -> Iterator[None]:
    """Load users' system files, and explain a crash that happens while they are in use."""
    from tiltyard.files import plugins, registry
    from tiltyard.rules.dice import BadDiceError

    for name in map(registry.register_file, files):
        try:
            registry.system(name)
        except tiltyard.InputError as error:
            # A broken file stops only a command that asks for its system.
            if name in arguments:
                raise
            warn(str(error))
    try:
        yield
    except (OSError, typer.Exit, typer.Abort, typer.BadParameter):
        raise
    except BadDiceError as error:
        raise BadDiceError(registry.locate_crash(error) or error) from None
    except tiltyard.InputError:
        raise
    except Exception as error:
        # Rules that return the wrong thing fail later, in the engine, with no line of their own.
        fault = registry.locate_crash(error) or plugins.describe_error(error)
        checks = " and ".join(f"'tiltyard check {file}'" for file in files)
        raise tiltyard.InputError(f"{fault}\nLook for the cause with {checks}.") from error


def application(wanted: str = "") -> typer.Typer:
    """Make the Typer application. If a command is `wanted`, the others are left out, for speed."""
    app = typer.Typer(
        cls=Group,
        callback=_own_options,
        help="Play, solve and balance tabletop combat systems. "
        "With no command, it opens the browser.",
        epilog="Try 'tiltyard play' for a fight at once, or 'tiltyard COMMAND -h' for its options.",
        add_completion=False,
        pretty_exceptions_enable=False,
        # Rich's help would double the start-up time, and its boxes break paths across lines.
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for heading, commands in COMMANDS.items():
        for name, command in commands.items():
            if name == wanted or not wanted:
                add = app.command(name, cls=Command, rich_help_panel=heading)
                add(_with_shared_options(command))
    if not wanted:
        summary = "Play an evening's run of fights and rests."
        journeys = typer.Typer(cls=Group, help=summary, no_args_is_help=True, rich_markup_mode=None)
        for name, command in JOURNEY_COMMANDS.items():
            journeys.command(name, cls=Command)(_with_shared_options(command))
        app.add_typer(journeys, name="journey", rich_help_panel="Play")
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"Tiltyard {version('tiltyard')}")
        raise typer.Exit


def _own_options(
    version: Annotated[
        bool, option("--version", "Show the version and exit.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    _accept_any_text()
    _tune_process()
    words = _with_command(sys.argv[1:] if arguments is None else arguments)
    app = application(words[0] if any(words[0] in names for names in COMMANDS.values()) else "")
    try:
        try:
            with notices_to(warn):
                app(words, prog_name="tiltyard")
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL) or error.filename is not None:
            inform(f"Error: {error}")
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except ValueError as error:
        # Named in the `except`, it would be imported as `--help` exits.
        if not isinstance(error, tiltyard.InputError):
            raise
        inform(f"Error: {error}")
        sys.exit(2)


def _with_command(words: Sequence[str]) -> list[str]:
    """Put `serve` before words that name no command, as in `run.py --port 9000`."""
    own = {"-h", "--help", "--version", "journey"}.union(*COMMANDS.values())
    bare = not words or (words[0].startswith("-") and own.isdisjoint(words))
    return ["serve", *words] if bare else list(words)


def _tune_process() -> None:
    # Imports and the solver make many objects and no garbage, so frequent collections only cost.
    gc.set_threshold(500_000, 20)
    atexit.register(gc.freeze)
    # Our matrices are small or sparse, and idle BLAS threads spin on cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _accept_any_text() -> None:
    """Use UTF-8 for files, pipes and ASCII locales, and replace whatever cannot be encoded."""
    # A stream that was closed before the start is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() and codecs.lookup(stream.encoding).name != "ascii"
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="replace")
