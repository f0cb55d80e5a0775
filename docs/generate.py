"""Rewrite the command reference in commands.md from the commands themselves.

Run: python docs/generate.py
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from tiltyard.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
MARKER = "<!-- The rest of this page is written by docs/generate.py. -->"


def page() -> str:
    """The page as it ought to be."""
    introduction = PAGE.read_text("utf-8").partition(MARKER)[0]
    commands = get_command(app).commands
    lines = [line for name, command in commands.items() for line in section(name, command)]
    return "\n".join([introduction + MARKER, *lines, ""])


def section(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from section(f"{name} {word}", inner)
        return
    arguments = [one.metavar for one in command.params if one.param_type_name == "argument"]
    yield from ("", f"## {name}", "", f"`{' '.join(['tiltyard', name, *arguments])}`", "")
    yield " ".join(command.help.split())
    yield from ("", "| argument or option | meaning |", "|---|---|")
    for parameter in command.params:
        if not parameter.help:
            raise ValueError(f"'{parameter.name}' of 'tiltyard {name}' has no help")
        has_default = parameter.default is not None and parameter.default is not False
        default = f" Default: {parameter.default}." if has_default else ""
        yield f"| {spelling(parameter)} | {parameter.help}{default} |"


def spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar}`"
    value = "" if parameter.is_flag else f" {parameter.metavar}".replace("|", "\\|")
    return ", ".join(f"`{flag}{value}`" for flag in (*parameter.opts, *parameter.secondary_opts))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
