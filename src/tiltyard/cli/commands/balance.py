"""The commands that try many versions of an encounter: `sweep`, `tune` and `compare`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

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
    progress_bar,
)

Vary = Annotated[
    list[str] | None,
    option(
        "--vary KEY=VALUES", "A key of --set, and its values: 1..5, or 0..20:5 in steps, or a,b."
    ),
]
Fights = Annotated[int, option("--fights -n N", "How many fights an estimate rests on.")]
Policies = Annotated[
    list[str] | None,
    option(
        "--policy [SIDE=]NAME",
        "How one side plays, or all. By default, best.",
    ),
]

_RESUMED = "Work that an earlier run had done was reused (--fresh does it again)."


@dataclass
class BatchOptions:
    """The options that all three commands end with."""

    seed: options.Seed = 0
    jobs: options.Jobs = None
    scheduler: options.Scheduler = None
    fresh: Annotated[bool, option("--fresh", "Do again the work that earlier runs have done.")] = (
        False
    )
    max_states: options.MaxStates = None
    pace: options.PaceText = None
    settings: options.Settings = None
    as_json: options.Json = False

    @contextmanager
    def running(self, vary: list[str] | None, fights: int) -> Iterator[dict[str, Any]]:
        """Show a progress bar, and yield the keyword arguments that all three analyses take."""
        from tiltyard.analysis.balance.grid import read_vary

        try:
            with progress_bar() as tell:
                yield {
                    "vary": read_vary(map(options.as_typed, vary or ())),
                    "fights": fights,
                    "seed": self.seed,
                    "max_states": self.max_states,
                    "pace": options.read_pace(self.pace),
                    "jobs": self.jobs,
                    "scheduler": self.scheduler,
                    "resume": not self.fresh,
                    "progress": tell,
                }
        except KeyboardInterrupt:
            inform("Stopped. The same command will go on from here.")
            raise

    def show(self, result: Any, draw: Callable[[Any], object]) -> None:
        if self.as_json:
            print_json(result.to_dict())
        else:
            console().print(draw(result))


def sweep(
    encounter: options.EncounterName,
    vary: Vary = None,
    outputs: Annotated[
        list[Path] | None,
        option(
            "--output -o FILE", "Also write a .csv or .json file, or a .png, .svg or .pdf heat map."
        ),
    ] = None,
    side: Annotated[
        str | None, option("--side SIDE", "Whose chance to show. By default, the first's.")
    ] = None,
    show: Annotated[
        list[str] | None,
        option("--show KEY", "A cost to show: party.falls, Ash.hit_boxes, Ash.dealt or minutes."),
    ] = None,
    policy: Policies = None,
    fights: Fights = 400,
    *,
    batch: BatchOptions,
) -> None:
    """Show the odds over a grid of fields or house rules.

    Cells are exact where they can be solved, and otherwise labelled estimates. A grid has at most
    10,000. If a sweep is interrupted, the same command goes on from where it stopped.
    """
    from tiltyard.cli.balance_report import sweep_report
    from tiltyard.engine.names import match
    from tiltyard.files.disk import write_file
    from tiltyard.reports.spreadsheet import sweep_csv

    loaded = options.open_encounter(encounter, batch.settings)
    sides = loaded.game.sides
    shown = match(options.as_typed(side), sides, "side called") if side else sides[0]
    check_outputs(outputs or (), (".csv", ".json", ".png", ".svg", ".pdf"))
    with batch.running(vary, fights) as how:
        keys, policies = [*map(options.as_typed, show or ())], options.read_policies(loaded, policy)
        result = tiltyard.sweep(loaded, show=keys, policies=policies, **how)
    batch.show(result, partial(sweep_report, side=shown))
    if result.resumed:
        inform(_RESUMED)
    for path in outputs or ():
        if (kind := path.suffix.lower()[1:]) == "csv":
            emit(sweep_csv(result), path)
        elif kind == "json":
            emit(json_text(result.to_dict()), path)
        else:
            from tiltyard.reports.heat_map import heat_map

            write_file(path, heat_map(result, shown, kind))
            inform(f"Wrote {path}")


def tune(
    encounter: options.EncounterName,
    vary: Vary = None,
    targets: Annotated[
        list[str] | None,
        option("--target KEY=VALUE", "What to aim for: party=65%, party.falls=0.25 or rounds=6."),
    ] = None,
    output: Annotated[
        Path | None, option("--output -o FILE", "Write the tuned encounter to a .toml file.")
    ] = None,
    policy: Policies = None,
    fights: Fights = 800,
    *,
    batch: BatchOptions,
) -> None:
    """Find the values that give a chance of winning, a cost or a length.

    Every cell of a grid of up to 100 is tried. A larger one is searched from coarse to fine.
    """
    from tiltyard.analysis.balance.target import read_targets
    from tiltyard.cli.balance_report import tuning_report

    loaded = options.open_encounter(encounter, batch.settings)
    aims = read_targets(map(options.as_typed, targets or ()), loaded.game)
    check_outputs([output] if output else [], (".toml",))
    with batch.running(vary, fights) as how:
        policies = options.read_policies(loaded, policy)
        result = tiltyard.tune(loaded, costs=aims, policies=policies, **how)
    batch.show(result, tuning_report)
    if output:
        emit(result.to_toml(output.parent), output)
    elif not batch.as_json:
        inform("Add -o FILE.toml to write this encounter.")


def compare(
    encounters: Annotated[
        list[str], argument("ENCOUNTER...", "The matchups: files or examples' names.")
    ],
    after: Annotated[
        list[str] | None,
        option("--after KEY=VALUE", "The new rules: a key of --set, or a .toml file with [rules]."),
    ] = None,
    after_system: Annotated[
        str | None,
        option(
            "--after-system FILE.py", "The new rules: a variant, or an edited copy of a system."
        ),
    ] = None,
    before: Annotated[
        list[str] | None, option("--before KEY=VALUE", "The old rules, if not those as written.")
    ] = None,
    vary: Vary = None,
    outputs: Annotated[
        list[Path] | None, option("--output -o FILE", "Also write a .csv or .json.")
    ] = None,
    policy: options.CommonPolicy = None,
    fights: Fights = 200,
    *,
    batch: BatchOptions,
) -> None:
    """Tell how a change alters fairness, who falls, length, skill and variety.

    Each encounter is a matchup; with --vary, each cell of the grid on each encounter is. Those that
    cannot be solved are played under both sets of rules with the same dice.
    """
    from tiltyard.cli.balance_report import comparison_report
    from tiltyard.reports.spreadsheet import comparison_csv

    matchups = [options.open_encounter(name, batch.settings) for name in encounters]
    check_outputs(outputs or (), (".csv", ".json"))
    new, old = _read_rules(after, "--after"), _read_rules(before, "--before")
    common = options.read_common_policy(policy)
    with batch.running(vary, fights) as how:
        result = tiltyard.compare(
            matchups, new, old, after_system=after_system, policy=common, **how
        )
    batch.show(result, comparison_report)
    if result.resumed:
        inform(_RESUMED)
    for path in outputs or ():
        is_csv = path.suffix.lower() == ".csv"
        emit(comparison_csv(result) if is_csv else json_text(result.to_dict()), path)


def _read_rules(texts: Sequence[str] | None, flag: str) -> dict[str, Any]:
    from tiltyard.files.content import tidy_keys
    from tiltyard.files.text import read_text
    from tiltyard.files.toml_text import parse_toml

    settings: dict[str, Any] = {}
    for text in texts or ():
        if "=" in text:
            settings |= options.read_settings([text])
        elif not text.lower().endswith(".toml"):
            raise tiltyard.InputError(
                f"{flag} {text}: write rules.RULE=VALUE, or name a .toml file."
            )
        else:
            rules = tidy_keys(parse_toml(read_text(Path(text)), text), text).get("rules")
            if not isinstance(rules, dict):
                raise tiltyard.InputError(f"{flag} {text}: it needs a [rules] table.")
            settings |= {f"rules.{rule}": value for rule, value in rules.items()}
    return settings
