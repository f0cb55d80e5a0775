"""`tiltyard new-system`."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from tiltyard.cli.options import as_typed, shell_word
from tiltyard.cli.output import write_new

_STARTER = Path(__file__).parents[1] / "starter.py"


def new_system(
    name: Annotated[str, Argument(metavar="NAME", help="Of the system, and of its file.")],
) -> None:
    """Write NAME.py, a small combat system to make your own."""
    from tiltyard.engine.errors import InputError
    from tiltyard.files.registry import check_file_name

    path = Path(f"{name.removesuffix('.py')}.py")
    check_file_name(Path(as_typed(str(path))))
    if path.stem in (*sys.stdlib_module_names, "tiltyard"):
        raise InputError(f"{path}: it would hide Python's module of that name. Choose another.")
    stem = as_typed(path.stem)
    words = {
        "TITLE": re.sub("[-_]+", " ", stem[0].upper() + stem[1:]),
        "NAME": stem,
        "FILE": f"{stem}.py",
    }
    write_new(re.sub("|".join(words), lambda w: words[w[0]], _STARTER.read_text("utf-8")), path)
    file = shell_word(path)
    print(f"Wrote {file}. Try it, then edit it:\n")
    print(f"  tiltyard play {stem} --system-file {file}\n  tiltyard check {file}")
