"""`tiltyard play`."""

from tiltyard.cli import options
from tiltyard.cli.output import print_json


def play(
    encounter: options.EncounterName,
    script: options.Script = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Play a fight."""
    fight = options.start_fight(options.open_encounter(encounter, settings), script)
    if as_json:
        print_json({"over": fight.over, "winner": fight.winner, "combatants": fight.combatants()})
    else:
        for line in fight.view().log:
            print(line.text)
