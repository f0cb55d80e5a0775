"""`tiltyard check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tiltyard.cli import options
from tiltyard.cli.commands import journey
from tiltyard.cli.output import print_json

if TYPE_CHECKING:
    from tiltyard.files.encounter import Encounter


def check(
    encounter: Annotated[
        str, Argument(metavar="WHAT", help="An encounter, a journey, or a system's NAME.py.")
    ],
    script: options.Script = None,
    settings: options.Settings = None,
    conformance: Annotated[
        bool, Option("--conformance", help="Test the system's code too, as for NAME.py.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Find the mistakes in an encounter, a script, a journey or a system.

    NAME.py is run, and the conformance suite plays its examples.
    """
    from tiltyard.journeys.reader import is_journey

    if encounter.endswith(".py"):
        _conform(_examples_in(Path(encounter), script, settings), as_json)
        return
    if conformance:
        loaded = options.open_encounter(encounter, settings)
        options.start_fight(loaded, script)
        _conform([loaded], as_json)
        return
    if is_journey(encounter):
        journey.check(encounter, script, settings, as_json)
        return
    _describe(options.open_encounter(encounter, settings), script, as_json)


def _describe(loaded: "Encounter", script: Path | None, as_json: bool) -> None:
    from tiltyard.engine.errors import listing
    from tiltyard.files.cautions import cautions, remedy_settings
    from tiltyard.files.fields import changed_rules
    from tiltyard.files.toml_text import value

    fight, game = options.start_fight(loaded, script), loaded.game
    sides: dict[str, list[str]] = {side: [] for side in game.sides}
    for name, side in zip(game.names, game.side_of, strict=True):
        sides[game.sides[side]].append(name)
    changed, warnings = changed_rules(game.setup.rules), game.warnings()
    if as_json:
        print_json(
            {"system": loaded.system, "sides": sides, "rules": changed, "warnings": warnings}
        )
        return
    print(f"Ready to play: {loaded.title} ({game.title})")
    for label, names in sides.items():
        print(f"  {label}: {listing(names, 'and')}")
    for rule, setting in changed.items():
        print(f"  house rule: {rule} = {value(setting)}")
    if script:
        print(f"The script plays through, and then {fight.awaited()}.")
    for warning, remedy in cautions(loaded):
        print(f"Warning: {warning}")
        if remedy:
            print(f"  {remedy.label}: {options.as_flags(remedy_settings(remedy))}")


def _examples_in(file: Path, script: Path | None, settings: list[str] | None) -> list["Encounter"]:
    from tiltyard.files import registry
    from tiltyard.files.encounter import load
    from tiltyard.files.text import EmbeddedFile

    name, changes = registry.register_file(file), options.read_settings(settings)
    with registry.reporting_crashes(name):
        files = list(registry.examples(name).values())
        # Of the examples that a variant inherits, the first shows enough.
        files[1:] = [file for file in files[1:] if not isinstance(file, EmbeddedFile)]
        examples = [load(example, changes) for example in files]
        if not (own := [example for example in examples if example.system == name]):
            raise registry.no_example_error(name)
        if script:
            options.start_fight(own[0], script)
    return own


def _conform(encounters: Sequence["Encounter"], as_json: bool) -> None:
    from tiltyard.conformance.suite import examine

    if as_json:
        found = {one.title: [verdict._asdict() for verdict in examine(one)] for one in encounters}
        print_json({"system": encounters[0].system, "checks": found})
        return
    for encounter in encounters:
        print(f"{encounter.title} ({encounter.game.title})")
        for passed, text in examine(encounter):
            print(f"  {'ok  ' if passed else 'note'}  {text}", flush=True)
    print("No fault was found.")
