"""`tiltyard publish`."""

from pathlib import Path
from typing import Annotated

import tiltyard
from tiltyard.cli.options import argument, option
from tiltyard.cli.output import progress_bar


def publish(
    names: Annotated[
        list[str] | None,
        argument("[ENCOUNTER]...", "Encounters and journeys: files, examples' or systems' names."),
    ] = None,
    *,
    output: Annotated[Path, option("--output -o DIR", "A new or empty folder.")],
    everything: Annotated[
        bool, option("--all", "Add every example and journey that comes with a system.")
    ] = False,
    title: Annotated[str | None, option("--title TEXT", "The heading of the first page.")] = None,
    runtime: Annotated[
        Path | None,
        option("--runtime DIR", "Copy Pyodide from here, so that the page needs no other site."),
    ] = None,
    no_report: Annotated[
        bool, option("--no-report", "Leave out the designer's reports, which take longest.")
    ] = False,
) -> None:
    """Write a page on which anybody can play, with nothing to install.

    It is a static folder, with a zip of it beside it, for itch.io, GitHub Pages or any web host.
    Readers can read the source of its systems, and all of its encounters.
    """
    from tiltyard.publishing import edition, folder

    if not (names or everything):
        raise tiltyard.InputError("name an encounter or a journey to publish, or give --all.")
    if systems := [name for name in names or () if name.endswith(".py")]:
        wanted = f"{Path(systems[0]).stem} --system-file {systems[0]}"
        raise tiltyard.InputError(f"{systems[0]} is a system, so write: {wanted}")
    folder.check_destination(output)
    subjects = [*map(edition.subject_called, dict.fromkeys(names or ()))]
    subjects += edition.every_example() if everything else ()
    with progress_bar() as tell:
        published = folder.publish(
            subjects, title=title, runtime=runtime, reports=not no_report, progress=tell
        )
    folder.write_folder(published, output)
    zipped = folder.zip_beside(output)
    print(f"Wrote {output / 'index.html'}, and {zipped} ({zipped.stat().st_size / 1e6:.1f} MB).")
    print("Put the folder on any web host, or upload the zip to itch.io as an HTML game.")
    print("Readers can read the source of its systems, and every secret of its encounters.")
    for file in published.readable:
        print(f"  It includes {file}")
