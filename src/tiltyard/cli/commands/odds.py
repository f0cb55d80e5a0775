"""`tiltyard odds`."""

from dataclasses import replace

from tiltyard.cli import options
from tiltyard.cli.output import console, print_json, say, working


def odds(
    encounter: options.EncounterName,
    script: options.Script = None,
    policy: options.Policies = None,
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Work out who wins, and what each action is worth.

    The odds are exact where the fight can be solved, and a labelled estimate where it cannot.
    """
    from tiltyard.analysis.odds import odds as work_out

    loaded = options.open_encounter(encounter, settings)
    policies = options.read_policies(loaded, policy)
    subject = options.start_fight(loaded, script) if script else loaded
    with working("Working out the odds"):
        result = work_out(subject, policies=policies, max_states=max_states, on_estimate=say)
    if as_json:
        print_json(result.to_dict())
    else:
        from tiltyard.cli.odds_report import odds_report

        # The note has been said already.
        console().print(odds_report(loaded, replace(result, note="")))
