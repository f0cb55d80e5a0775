"""The list of commands, and what happens around every one of them."""

import atexit
import codecs
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence

import typer

from tiltyard.cli import system_files
from tiltyard.cli.commands import (
    check,
    compare,
    delete,
    export,
    fights,
    import_map,
    journey,
    journey_generate,
    listing,
    new,
    new_system,
    odds,
    play,
    printing,
    report,
    resume,
    review,
    rules,
    schema,
    serve,
    sheet,
    simulate,
    sweep,
    tune,
)
from tiltyard.cli.output import say

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": serve.serve,
    "play": play.play,
    "resume": resume.resume,
    "fights": fights.fights,
    "review": review.review,
    "export": export.export,
    "delete": delete.delete,
    "odds": odds.odds,
    "simulate": simulate.simulate,
    "report": report.report,
    "compare": compare.compare,
    "sweep": sweep.sweep,
    "tune": tune.tune,
    "list": listing.listing,
    "rules": rules.rules,
    "sheet": sheet.sheet,
    "print": printing.printing,
    "new": new.new,
    "import-map": import_map.import_map,
    "new-system": new_system.new_system,
    "check": check.check,
    "schema": schema.schema,
}

JOURNEY_COMMANDS: dict[str, Callable[..., None]] = {
    "start": journey.start,
    "resume": journey.resume,
    "list": journey.listing,
    "odds": journey.odds,
    "generate": journey_generate.generate,
    "delete": journey.delete,
}

app = typer.Typer(
    help="Play, solve and balance tabletop combat systems. With no command, it opens the browser.",
    add_completion=False,
    pretty_exceptions_enable=False,
    # Rich's help would double the start-up time, and its boxes break paths across lines.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(command)
journeys = typer.Typer(
    help="An evening's run of fights and rests.", no_args_is_help=True, rich_markup_mode=None
)
for name, command in JOURNEY_COMMANDS.items():
    journeys.command(name)(command)
app.add_typer(journeys, name="journey")
system_files.offer_everywhere(app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    _accept_any_text()
    _tune_process()
    words = sys.argv[1:] if arguments is None else arguments
    try:
        try:
            app(words or ["serve"], prog_name="tiltyard")
        finally:
            sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            say(f"Error: {error}")
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except ValueError as error:
        from tiltyard.engine.errors import InputError

        if not isinstance(error, InputError):
            raise
        say(f"Error: {error}")
        sys.exit(2)


def _tune_process() -> None:
    # Imports and the solver make many objects and no garbage, so frequent collections only cost.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Our matrices are small or sparse, and idle BLAS threads spin on cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _accept_any_text() -> None:
    """Files and pipes get UTF-8, as does a locale that names no encoding. Nothing ever raises."""
    # A stream that was closed before the start is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() and codecs.lookup(stream.encoding).name != "ascii"
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="replace")
