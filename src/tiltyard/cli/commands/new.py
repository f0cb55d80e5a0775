"""`tiltyard new`."""

from tiltyard.cli import options
from tiltyard.cli.output import deliver


def new(system: options.SystemName, output: options.Output = None) -> None:
    """Write an encounter to edit, with every field explained.

    It is the system's default example, so it can be played as it stands.
    """
    from tiltyard.cli.template import template
    from tiltyard.engine.registry import system_name

    deliver(template(system_name(system)), output)
