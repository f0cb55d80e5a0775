"""The command that searches for the smallest changes that remove a finding: `fix`."""

from typing import Annotated

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.commands.balance import BatchOptions
from tiltyard.cli.options import option


def fix(
    encounter: options.EncounterName,
    finding: Annotated[
        str,
        option(
            "--finding KIND",
            "cannot-lose, never-best, endless, cut-off, very-long, first-mover or one-sided.",
        ),
    ],
    action: Annotated[
        str | None, option("--action NAME", "For never-best: just this action, and not all.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        option(
            "--vary KEY[=VALUES]", "Also change this key of --set, perhaps only to these values."
        ),
    ] = None,
    house_rules: Annotated[
        bool,
        option("--house-rules/--no-house-rules", "Try every house rule, or only --vary's keys."),
    ] = True,
    most: Annotated[int, option("--most N", "How many fixes to show.", min=1)] = 3,
    tries: Annotated[
        int | None,
        option("--tries N", "The most changes to try: 200, or 24 in a sampled fight.", min=1),
    ] = None,
    policy: options.CommonPolicy = None,
    effort: Annotated[float, option("--effort X", "Sample X times as many fights.")] = 1.0,
    *,
    batch: BatchOptions,
) -> None:
    """Find the smallest changes that remove one of a report's findings.

    It tries each house rule, the nearest values first, and then pairs of them. Each fix is shown
    with its side effects.
    """
    from tiltyard.cli.fix_report import fix_report

    loaded = options.open_encounter(encounter, batch.settings)
    texts = list(map(options.as_typed, vary or ()))
    with batch.running([text for text in texts if "=" in text], 0) as how:
        del how["fights"]
        how["vary"] |= dict.fromkeys(text.strip() for text in texts if "=" not in text)
        result = tiltyard.fix(
            loaded,
            finding,
            action=action and options.as_typed(action),
            house_rules=house_rules,
            most=most,
            tries=tries,
            policy=options.read_common_policy(policy),
            effort=effort,
            **how,
        )
    batch.show(result, fix_report)
