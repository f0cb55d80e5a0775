"""The commands for reading about systems, and for making and inspecting encounters."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.options import argument, option
from tiltyard.cli.output import (
    check_outputs,
    console,
    emit,
    inform,
    json_text,
    print_json,
    spinner,
    warn,
)

SystemOrExample = Annotated[
    str, argument("SYSTEM", "A system's or an example's name, from 'tiltyard list'.")
]


def listing(
    system: Annotated[
        str | None, argument("[SYSTEM]", "Only this one, with its policies explained.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the systems, with their examples, bots and content."""
    from tiltyard.cli.listings import system_facts, system_picture
    from tiltyard.files import registry

    found = {}
    for name in [registry.system_name(system)] if system else registry.system_names():
        try:
            with registry.reporting_crashes(name):
                found[name] = system_facts(name)
        except tiltyard.InputError as error:
            if system:
                raise
            warn(str(error))
    if as_json:
        print_json({"systems": found})
        return
    for name, facts in found.items():
        console().print(system_picture(name, facts, in_full=bool(system)), "")
    console().print("Next: tiltyard play EXAMPLE, tiltyard rules SYSTEM, tiltyard new SYSTEM")


def rules(system: SystemOrExample) -> None:
    """Read a system's rules, house rules and fields."""
    from tiltyard.cli.rulebook import field_reference, rulebook
    from tiltyard.files import registry

    game = registry.system(_find_system(system)[0])
    out = console()
    out.print(rulebook(game), field_reference(game), width=min(out.width, 100))


def new(system: SystemOrExample, output: options.Output = None) -> None:
    """Write an encounter to edit, with every field explained.

    It is the example that you name, or the system's default, so it can be played as it stands.
    """
    from tiltyard.cli.template import template

    emit(template(*_find_system(system)), output)


def _find_system(name: str) -> tuple[str, str | None]:
    """Find a system by its own name or an example's. Return the system and the example, if any."""
    from tiltyard.engine.names import fold
    from tiltyard.files import registry

    try:
        return registry.system_name(name), None
    except tiltyard.InputError:
        for system in registry.system_names():
            with suppress(tiltyard.InputError):
                for example in registry.examples(system):
                    if fold(example) == fold(name):
                        return system, example
        raise


def import_map(
    file: Annotated[Path, argument("FILE", "A .dd2vtt, .uvtt or .df2vtt file.")],
    output: options.Output = None,
) -> None:
    """Make an encounter of a battle map, with its walls and doors.

    Two combatants stand on it, so it can be played as it is.
    """
    from tiltyard.files import maps
    from tiltyard.files.toml_text import document

    encounter = maps.import_file(file)
    emit(document(encounter), output)
    if note := maps.note_on(encounter):
        warn(f"{file}: {note}")


def roster(
    file: Annotated[Path, argument("FILE", "A CSV or xlsx file.")],
    system: Annotated[str, argument("SYSTEM", "Whose fields the headings name.")],
    sheet: Annotated[str, option("--sheet NAME", "Which sheet of a workbook.")] = "",
    ignore: Annotated[
        list[str] | None, option("--ignore HEADING", "Leave out this column.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show how each row and column of a spreadsheet is read."""
    from tiltyard.cli.listings import print_roster
    from tiltyard.files import registry
    from tiltyard.files.rosters.preview import preview
    from tiltyard.files.rosters.roster import Roster, RosterFile, sheets_with_headers
    from tiltyard.files.text import read_bytes

    name = registry.system_name(system)
    game = registry.system(name)
    headings = list(map(options.as_typed, ignore or ()))
    given = RosterFile(
        file=options.as_typed(str(file)), sheet=options.as_typed(sheet), ignore=headings
    )
    sheets = sheets_with_headers(read_bytes(file), given.file)
    read = Roster(sheets, given, game.setup_model, registry.library(name))
    shown = preview(read, ("side", *game.form_hints.placement))
    if as_json:
        print_json(shown.model_dump(mode="json"))
    else:
        print_roster(shown)


def sheet(
    encounter: options.EncounterName,
    names: Annotated[list[str] | None, argument("[NAME]...", "Show only these combatants.")] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Show each combatant's figures, all worked out."""
    from tiltyard.cli.pictures import sheet_picture
    from tiltyard.engine.names import match

    game = options.open_encounter(encounter, settings).game
    wanted = map(options.as_typed, names) if names else game.names
    seats = [game.names.index(match(name, game.names, "combatant called")) for name in wanted]
    if as_json:
        print_json({"combatants": {game.names[seat]: game.sheet(seat) for seat in seats}})
    else:
        for seat in seats:
            console().print(sheet_picture(game, seat), "")


def printing(
    what: Annotated[str | None, argument("[WHAT]", "What to print. With none, list them.")] = None,
    encounter: Annotated[
        str | None, argument("[ENCOUNTER]", "A file, or an example's name.")
    ] = None,
    output: Annotated[
        Path | None,
        option("--output -o FILE", "The PDF: WHAT.pdf by default. It may replace only a printout."),
    ] = None,
    paper: Annotated[str, option("--paper a4|letter", "The size of the pages.")] = "a4",
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
) -> None:
    """Make a PDF for the table: cards, sheets, tokens or a crib."""
    from tiltyard.cli.listings import printables_table
    from tiltyard.engine.names import match
    from tiltyard.files.disk import write_file
    from tiltyard.reports.printing import pdf

    size = pdf.PAPERS[match(paper, pdf.PAPERS, "paper called")]
    if settings and not encounter:
        raise tiltyard.InputError("--set changes an encounter, and none is named.")
    if what is None:
        console().print(printables_table(pdf.printables(warn)))
        return
    loaded = options.open_encounter(encounter, settings) if encounter else None
    job = pdf.print_job(what, loaded, warn)
    output = output or Path(f"{what}.pdf")
    check_outputs([output], (".pdf",), pdf.SIGNATURE)
    with spinner("Typesetting"):
        content = pdf.typeset(pdf.document(job, size, max_states), warn)
    write_file(output, content, replace=True)
    inform(f"Wrote {output}. Print it at 100%, not scaled to fit.")


def schema(
    system: Annotated[
        str | None, argument("[SYSTEM]", "Only this one. By default, all of them.")
    ] = None,
    output: options.Output = None,
) -> None:
    """Write a JSON Schema of encounter files, for your editor."""
    from tiltyard.adapters.schema import schema as describe

    emit(json_text(describe(system)), output)
