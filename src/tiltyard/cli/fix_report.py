"""The fixes for a finding, drawn for the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from tiltyard.analysis.balance.fix import Fixes
from tiltyard.cli.options import as_flags
from tiltyard.cli.pictures import columns, heading


def fix_report(search: Fixes) -> RenderableType:
    answer, *small_print = search.sentences
    parts: list[RenderableType] = [heading(search.encounter), ""]
    parts += [Text(f"{finding.headline}.") for finding in search.findings]
    parts += [Text(answer, "bold" if search.fixes else "bold yellow"), ""]
    for number, fix in enumerate(search.fixes, 1):
        effects = columns("", "")
        effects.add_row("", Text(as_flags(fix.set), "cyan"))
        for measure, sentence in fix.side_effects().items():
            effects.add_row("▲" if fix.changes[measure].difference > 0 else "▼", Text(sentence))
        for note in fix.notes():
            effects.add_row("·", Text(note))
        parts += [Text(f"{number}. {fix.title}", "bold"), effects, ""]
    return Group(*parts, *(Text(line, "dim" * bool(search.fixes)) for line in small_print))
