"""`tiltyard new`."""

from tiltyard.cli import options
from tiltyard.cli.output import deliver


def new(system: options.SystemOrExample, output: options.Output = None) -> None:
    """Write an encounter to edit, with every field explained.

    It is the example that you name, or the system's default, so it can be played as it stands.
    """
    from tiltyard.cli.template import template

    deliver(template(*options.find_system(system)), output)
