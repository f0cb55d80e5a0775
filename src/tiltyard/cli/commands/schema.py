"""`tiltyard schema`."""

import json
from typing import Annotated

from typer import Argument

from tiltyard.cli import options
from tiltyard.cli.output import deliver


def schema(
    system: Annotated[
        str | None, Argument(metavar="[SYSTEM]", help="Only this one. By default, all of them.")
    ] = None,
    output: options.Output = None,
) -> None:
    """Write a JSON Schema of encounter files, for your editor."""
    from tiltyard.adapters.schema import schema as describe

    deliver(json.dumps(describe(system), indent=2) + "\n", output)
