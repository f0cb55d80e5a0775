"""`tiltyard learn`."""

from io import BytesIO
from pathlib import Path
from typing import Annotated

import tiltyard
from tiltyard.cli.options import argument, option
from tiltyard.cli.output import check_outputs, inform, progress_bar


def learn(
    encounters: Annotated[
        list[str], argument("ENCOUNTER...", "Files, examples' names, or folders of .toml files.")
    ],
    output: Annotated[
        Path, option("--output -o FILE", "Write to this .npz file, which must not exist.")
    ],
    lessons: Annotated[
        int,
        option("--lessons N", "Each is a second or so of play, in the next encounter.", min=1),
    ] = 200,
) -> None:
    """Teach the bot many encounters of one system, so that it has a head start on others.

    As learned.npz in the system's folder, the file is what its bot begins from.
    """
    import numpy as np

    from tiltyard.bots.learning.course import Course
    from tiltyard.files.disk import write_file

    check_outputs([output], [".npz"])
    names = [name for given in encounters for name in _listed(given)][:lessons]
    with progress_bar() as show:
        course = Course(tiltyard.load(names[0]))
        for number, name in enumerate(names):
            show("Checking", number, len(names))
            if not course.suits(tiltyard.load(name)):
                raise tiltyard.InputError(
                    f"{name}: its system or its figures are not those of {names[0]}, "
                    "so one network cannot learn both."
                )
        for number in range(lessons):
            show("Learning", number, lessons)
            course.learn(tiltyard.load(names[number % len(names)]), number / lessons)
    packed = BytesIO()
    np.savez(packed, allow_pickle=False, **course.arrays())
    write_file(output, packed.getvalue())
    inform(f"Wrote {output}")


def _listed(given: str) -> list[str]:
    if not Path(given).is_dir():
        return [given]
    if not (files := sorted(map(str, Path(given).glob("*.toml")))):
        raise tiltyard.InputError(f"{given}: the folder has no .toml file.")
    return files
