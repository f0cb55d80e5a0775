"""The commands that weigh one encounter: `odds`, `simulate` and `report`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.options import option
from tiltyard.cli.output import check_outputs, console, inform, print_json, progress_bar, spinner

_REPORT_SIGNATURE = b'<meta name="generator" content="Tiltyard report">'


def odds(
    encounter: options.EncounterName,
    script: options.Script = None,
    policy: options.Policies = None,
    max_states: options.MaxStates = None,
    effort: Annotated[
        float, option("--effort X", "Put this many times the usual work into an estimate.")
    ] = 1.0,
    pace: options.PaceText = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Work out who wins, at what cost, and what each action is worth.

    The odds are exact where the fight can be solved, and a labelled estimate where it cannot.
    """
    loaded = options.open_encounter(encounter, settings)
    policies = options.read_policies(loaded, policy)
    subject = options.start_fight(loaded, script) if script else loaded
    at_pace, said = options.read_pace(pace), list[str]()

    def say(why: str) -> None:
        said.append(why)
        inform(why)

    with spinner("Working out the odds"):
        result = tiltyard.odds(
            subject,
            policies=policies,
            max_states=max_states,
            effort=effort,
            pace=at_pace,
            on_estimate=say,
        )
    # Its first sentence was printed when the estimate began.
    unsaid = result.note.removeprefix("".join(said)).strip()
    _print_odds(loaded, result if as_json else replace(result, note=unsaid), as_json)


def simulate(
    encounter: options.EncounterName,
    fights: Annotated[int, option("--fights -n N", "How many fights to play.", min=1)] = 1000,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    script: options.Script = None,
    policy: options.Policies = None,
    max_states: options.MaxStates = None,
    pace: options.PaceText = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Let bots play many fights, and count the results."""
    loaded = options.open_encounter(encounter, settings)
    policies = options.read_policies(loaded, policy)
    subject = options.start_fight(loaded, script) if script else loaded
    played = 0

    def advance(more: int) -> None:
        nonlocal played
        played += more
        tell("Playing fights", played, fights)

    with progress_bar() as tell:
        result = tiltyard.simulate(
            subject,
            fights,
            seed=seed,
            policies=policies,
            jobs=jobs,
            scheduler=scheduler,
            max_states=max_states,
            pace=options.read_pace(pace),
            progress=advance,
        )
    _print_odds(loaded, result, as_json)


def _print_odds(encounter: "tiltyard.Encounter", result: "tiltyard.Odds", as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        from tiltyard.cli.odds_report import odds_report

        console().print(odds_report(encounter, result))


def report(
    encounter: options.EncounterName,
    output: Annotated[
        Path, option("--output -o FILE", "The page. It may replace only a report.")
    ] = Path("report.html"),
    policy: options.CommonPolicy = None,
    effort: Annotated[
        float, option("--effort X", "Sample X times as many fights. 4 halves the intervals.")
    ] = 1.0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    max_states: options.MaxStates = None,
    pace: options.PaceText = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Find what is wrong with a design, and chart it on one page."""
    from tiltyard.cli.odds_report import findings_report
    from tiltyard.files.disk import write_file

    loaded = options.open_encounter(encounter, settings)
    check_outputs([output], (".html", ".htm"), _REPORT_SIGNATURE)
    with progress_bar(counted=False) as tell:
        result = tiltyard.report(
            loaded,
            policy=options.read_common_policy(policy),
            effort=effort,
            seed=seed,
            jobs=jobs,
            max_states=max_states,
            pace=options.read_pace(pace),
            progress=lambda share, doing: tell(doing, share, 1),
        )
        result = replace(result, arguments=options.as_arguments(encounter, loaded, settings))
        page = result.html
    write_file(output, page.encode(), replace=True)
    if as_json:
        print_json(result.to_dict())
    else:
        console().print(findings_report(result))
    inform(f"Wrote {output}")
