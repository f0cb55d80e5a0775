"""The layout of `--help`."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    """Shows arguments by their metavars, without Python's types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(one.metavar for one in parameters(self, "argument")), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            if rows := [(usage_of(one), help_of(one)) for one in parameters(self, kind)]:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl(rows)


class Group(TyperGroup):
    """Lists commands under their headings, each with the whole of its first paragraph."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            summary = " ".join((command.help or "").partition("\n\n")[0].split())
            sections.setdefault(heading, []).append((name.ljust(width), summary))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


def parameters(command: Any, kind: str) -> Iterator[Any]:
    return (one for one in command.params if one.param_type_name == kind)


def usage_of(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar).strip("[].")
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar}"


def help_of(parameter: Any) -> str:
    has_default = parameter.default not in (None, "") and parameter.default is not False
    default = f" Default: {parameter.default}." if has_default else ""
    repeatable = " Repeatable." if getattr(parameter, "multiple", False) else ""
    return f"{parameter.help}{default}{repeatable}"
