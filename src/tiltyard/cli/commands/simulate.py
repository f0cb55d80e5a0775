"""`tiltyard simulate`."""

from typing import Annotated

from typer import Option

from tiltyard.cli import options
from tiltyard.cli.output import console, print_json, progress_bar


def simulate(
    encounter: options.EncounterName,
    fights: Annotated[
        int, Option("--fights", "-n", metavar="N", min=1, help="How many fights to play.")
    ] = 1000,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    script: options.Script = None,
    policy: options.Policies = None,
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play many fights, and count the results."""
    from tiltyard.analysis.simulation import simulate as play_out

    loaded = options.open_encounter(encounter, settings)
    policies = options.read_policies(loaded, policy)
    subject = options.start_fight(loaded, script) if script else loaded
    played = 0

    def advance(more: int) -> None:
        nonlocal played
        played += more
        tell("Playing fights", played, fights)

    with progress_bar() as tell:
        result = play_out(
            subject,
            fights,
            seed=seed,
            policies=policies,
            jobs=jobs,
            scheduler=scheduler,
            max_states=max_states,
            progress=advance,
        )
    if as_json:
        print_json(result.to_dict())
    else:
        from tiltyard.cli.odds_report import odds_report

        console().print(odds_report(loaded, result))
