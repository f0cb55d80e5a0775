"""`tiltyard report`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tiltyard.cli import options
from tiltyard.cli.output import console, print_json, say

if TYPE_CHECKING:
    from tiltyard.reports.report import Report

_SIGNATURE = b'<meta name="generator" content="Tiltyard report">'


def report(
    encounter: options.EncounterName,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="The page. It may replace only a report."),
    ] = Path("report.html"),
    policy: Annotated[
        str | None,
        Option(metavar="NAME", help="Who plays sampled fights: fast (the default), best, a style."),
    ] = None,
    effort: Annotated[
        float, Option(metavar="X", help="Sample X times as many fights. 4 halves the intervals.")
    ] = 1.0,
    seed: Annotated[int, Option(metavar="S", help="Another seed samples other fights.")] = 0,
    jobs: Annotated[
        int | None, Option(metavar="J", help="How many processes. By default, one a core.")
    ] = None,
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Find what is wrong with a design, and write it up as one page with charts."""
    from tiltyard.reports.report import report as measure

    loaded = options.open_encounter(encounter, settings)
    _check_free(output)
    with _progress_bar() as progress:
        result = measure(
            loaded,
            policy=policy,
            effort=effort,
            seed=seed,
            jobs=jobs,
            max_states=max_states,
            progress=progress,
        )
        page = result.html
    output.write_text(page, encoding="utf-8")
    if as_json:
        print_json(result.to_dict())
    else:
        _print_findings(result)
    say(f"Wrote {output}")


def _check_free(path: Path) -> None:
    """Before the work, so that none of it is lost."""
    from tiltyard.engine.errors import InputError

    try:
        existed = path.exists()
        with path.open("a+b") as file:
            file.seek(0)
            opening = file.read(500) if path.is_file() else b""
        if not existed:
            path.unlink()
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
    if opening and _SIGNATURE not in opening:
        raise InputError(f"{path}: exists, and is not a report. Choose another name, or remove it.")


def _print_findings(result: "Report") -> None:
    from rich.padding import Padding
    from rich.text import Text

    from tiltyard.cli.odds_report import odds_report

    screen = console()
    screen.print(odds_report(result.encounter, result.survey.odds))
    for finding in result.findings:
        screen.print(Text(f"\n{finding.headline}", "bold"))
        screen.print(Padding(Text(finding.text), (0, 0, 0, 2), expand=False))
    if not result.findings:
        screen.print("\nNothing stands out.")


@contextmanager
def _progress_bar() -> Iterator[Callable[[float, str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress

    columns = progress.SpinnerColumn(), progress.BarColumn(), "{task.description}"
    with progress.Progress(*columns, console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, doing: bar.update(task, completed=share, description=doing)
