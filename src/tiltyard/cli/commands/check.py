"""`tiltyard check`."""

from tiltyard.cli import options
from tiltyard.cli.commands import journey
from tiltyard.cli.output import print_json


def check(
    encounter: options.EncounterName,
    script: options.Script = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Find the mistakes in a journey, or in an encounter and a script for it."""
    from tiltyard.engine.errors import listing
    from tiltyard.engine.fields import changed_rules
    from tiltyard.engine.journey_reader import is_journey
    from tiltyard.engine.toml_text import value

    if is_journey(encounter):
        journey.check(encounter, script, settings, as_json)
        return
    loaded = options.open_encounter(encounter, settings)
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
    for warning in warnings:
        print(f"Warning: {warning}")
