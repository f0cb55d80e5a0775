"""Fills the manual's tables from the commands and the models: `python docs/generate.py`.

A page asks for one with `<!-- NAME ARGUMENT... -->` and then `<!-- end -->`, each on a line of its
own. NAME is a key of TABLES. Anything that lacks a description stops the run.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from typer.main import get_command

from tiltyard.cli.app import application
from tiltyard.cli.help import help_of, parameters, usage_of
from tiltyard.cli.rulebook import brief
from tiltyard.cli.terminal.menu import COMMANDS, KEYS
from tiltyard.files import fields, registry
from tiltyard.files.text import read_text
from tiltyard.journeys.file import WRITTEN_STOPS, WrittenJourney

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]
SHARED_BY = 3
"""An option that this many commands have is explained once."""

Lines = Iterator[str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Lines:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    yield from ("", line(header), "|---" * len(header) + "|", *map(line, rows))


def described(what: str, description: str | None) -> str:
    if not description:
        raise ValueError(f"{what} has no description")
    return " ".join(description.split())


def every_command(group: Any = None, prefix: str = "") -> dict[str, Any]:
    found = {}
    for name, command in (group or get_command(application())).commands.items():
        is_group = hasattr(command, "commands")
        found |= every_command(command, f"{name} ") if is_group else {prefix + name: command}
    return found


def option_rows(command: Any) -> list[tuple[str, str]]:
    for parameter in command.params:
        described(f"{parameter.name} of 'tiltyard {command.name}'", parameter.help)
    return [(f"`{usage_of(one)}`", help_of(one)) for one in command.params]


def commands() -> Lines:
    known = every_command()
    uses = Counter(row for command in known.values() for row in option_rows(command))
    shared: dict[str, tuple[str, str]] = {}
    for row, count in uses.most_common():
        if count >= SHARED_BY and row[0].startswith("`-"):
            shared.setdefault(row[0], row)
    yield from ("", "## Shared options")
    yield from table(("option", "meaning"), sorted(shared.values()))
    for name, command in known.items():
        usage = ["tiltyard", name, *(one.metavar for one in parameters(command, "argument"))]
        yield from ("", f"## {name}", "", f"`{' '.join(usage)}`", "", described(name, command.help))
        rows = option_rows(command)
        if own := [row for row in rows if row not in shared.values()]:
            yield from table(("argument or option", "meaning"), own)
        yield from ("", f"Shared options: {', '.join(row[0] for row in rows if row not in own)}.")


def field_table(rows: Iterable[fields.FieldDoc]) -> Lines:
    def default(field: fields.FieldDoc) -> str:
        if field.required:
            return "required"
        return "" if field.default in (None, "", [], {}) else f"`{brief(field.default)}`"

    yield from table(
        ("key", "default", "values", "meaning"),
        [(f"`{f.key}`", default(f), f.allowed, described(f.key, f.description)) for f in rows],
    )


def system_fields(name: str) -> Lines:
    model = registry.system(name).setup_model
    yield from ("", "**House rules**, under `[rules]`")
    yield from field_table(fields.house_rules(model))
    for title, rows in fields.sections(model):
        yield from ("", f"**`{title}`**" if title.startswith("[") else f"**{title}**")
        yield from field_table(rows)


def journey_fields() -> Lines:
    yield from ("", "**At the top of the file**")
    yield from field_table(fields.fields_of(WrittenJourney))
    for kind, model in WRITTEN_STOPS.items():
        yield from ("", f"**`[[stops]]`**, a {kind}")
        yield from field_table(fields.fields_of(model))


def styles(name: str) -> Lines:
    known = registry.system(name).styles
    rows = [(f"`{style}`", described(style, known[style])) for style in known]
    yield from table(("style", "plays"), rows)


def examples(name: str) -> Lines:
    """Each is described by the comment that opens its file."""
    rows = []
    for example, file in registry.examples(name).items():
        comment = takewhile(lambda line: line.startswith("#"), read_text(file).splitlines())
        mark = "" if rows else " (default)"
        rows.append((f"`{example}`{mark}", described(example, " ".join(c[1:] for c in comment))))
    yield from table(("example", "fight"), rows)


def content(name: str, kind: str = "", *keys: str) -> Lines:
    """The names of every kind, or these keys of one kind's entries."""
    library = registry.library(name)
    if not kind:
        names = [(one, ", ".join(library.entries(one))) for one in library.kinds()]
        yield from table(("kind", "names"), names)
        return
    sections = fields.sections(registry.system(name).setup_model)
    tables = ({field.key: field.default for field in section.fields} for section in sections)
    defaults = next(one for one in tables if one.keys() >= set(keys))
    rows = [
        (f"`{entry}`", *(brief((defaults | data)[key]).replace('"', "") for key in keys))
        for entry, data in library.entries(kind).items()
    ]
    yield from table(("name", *keys), rows)


def printables() -> Lines:
    rows = [
        (f"`{one.name} {'[ENCOUNTER]' if one.of_system else 'ENCOUNTER'}`", game.title, one.summary)
        for game in map(registry.system, registry.system_names())
        for one in game.printables()
    ]
    yield from table(("what", "system", "you get"), rows)


def terminal_commands() -> Lines:
    rows = [*KEYS.items(), *((f"`{usage}`", text) for usage, text in COMMANDS.values())]
    yield from table(("type", "to"), rows)


TABLES: dict[str, Callable[..., Lines]] = {
    "commands": commands,
    "fields": system_fields,
    "journey-fields": journey_fields,
    "styles": styles,
    "examples": examples,
    "content": content,
    "printables": printables,
    "terminal-commands": terminal_commands,
}
_REQUEST = re.compile(
    rf"^<!-- ({'|'.join(TABLES)})((?: \S+)*) -->$.*?^<!-- end -->$", re.MULTILINE | re.DOTALL
)


def filled(text: str) -> str:
    def answer(request: re.Match[str]) -> str:
        lines = TABLES[request[1]](*request[2].split())
        return "\n".join([f"<!-- {request[1]}{request[2]} -->", *lines, "", "<!-- end -->"])

    return _REQUEST.sub(answer, text)


if __name__ == "__main__":
    import os
    import tempfile

    with tempfile.TemporaryDirectory() as empty:
        os.environ["TILTYARD_DATA"] = empty  # Keeps your own content out of the manual.
        for page in PAGES:
            if (new := filled(old := page.read_text("utf-8"))) != old:
                page.write_text(new, "utf-8", newline="\n")
                print(page)
