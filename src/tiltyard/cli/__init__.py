"""The `tiltyard` command.

Start-up imports every module in `commands`, so each imports the engine, Rich and the analysis
inside its function: `--help` pays for none of them.
"""

from tiltyard.cli.app import main

__all__ = ["main"]
