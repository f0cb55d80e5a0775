"""The arguments and options that commands share, and their reading."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from tiltyard.engine.encounter import Encounter
    from tiltyard.engine.fight import Fight
    from tiltyard.table.table import Table

EncounterName = Annotated[
    str, Argument(metavar="ENCOUNTER", help="A file, an example's name or a system's name.")
]
SystemName = Annotated[str, Argument(metavar="SYSTEM", help="A name from 'tiltyard list'.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Override NAME.FIELD or rules.RULE in the encounter. Repeatable.",
    ),
]
Script = Annotated[
    Path | None, Option("--script", metavar="FILE", help="Play these rolls and actions first.")
]
Policies = Annotated[
    list[str] | None,
    Option(
        "--policy",
        metavar="SIDE=NAME",
        help="How a side plays: best (the default), fast, random or a style. Repeatable.",
    ),
]
MaxStates = Annotated[
    int | None,
    Option("--max-states", metavar="N", min=0, help="Estimate a fight with more states than this."),
]
Seed = Annotated[
    int, Option("--seed", metavar="S", help="One seed gives one result, whatever --jobs is.")
]
Jobs = Annotated[
    int | None,
    Option("--jobs", metavar="J", min=1, help="How many processes. By default, one a core."),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, to the same result."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write to this file, which must not exist."),
]
Bots = Annotated[
    list[str] | None,
    Option(
        "--bot",
        "--policy",
        metavar="WHO=POLICY",
        help="Give a side or a combatant to a bot: best, fast, random or a style. Repeatable.",
    ),
]
HotSeat = Annotated[
    bool, Option("--hot-seat", help="People at this keyboard play all whom --bot does not name.")
]
Dice = Annotated[
    Literal["rolled", "typed"] | None,
    Option(
        "--dice",
        metavar="rolled|typed",
        help="With 'typed', you roll real dice and type their faces.",
    ),
]
Advice = Annotated[
    bool | None,
    Option("--advice/--no-advice", help="Show the chances beside each choice, or hide them."),
]


def open_encounter(name: str, settings: Sequence[str] | None) -> "Encounter":
    from tiltyard.engine.encounter import load
    from tiltyard.engine.errors import InputError
    from tiltyard.engine.settings import parse_settings

    try:
        return load(name, parse_settings(map(as_typed, settings or ())))
    except InputError:
        from tiltyard.engine.journey_reader import is_journey

        if is_journey(name):
            raise InputError(f"{name} is a journey. Try 'tiltyard journey start {name}'.") from None
        raise


def start_fight(encounter: "Encounter", script: Path | None, seed: int | None = None) -> "Fight":
    """A new fight, played as far as the script goes."""
    from tiltyard.engine.fight import Fight
    from tiltyard.engine.script import play_script
    from tiltyard.engine.text import read_text

    fight = Fight(encounter, seed)
    if script is not None:
        play_script(fight, read_text(script), str(script))
    return fight


def read_policies(
    encounter: "Encounter",
    texts: Sequence[str] | None,
    flag: str = "--policy",
    *,
    combatants_too: bool = False,
) -> dict[str, str]:
    """Policies' names by side (or combatant), both checked and in their proper spelling."""
    from tiltyard.analysis.policies import policy
    from tiltyard.engine.errors import InputError
    from tiltyard.engine.text import match

    game = encounter.game
    owners = [*game.names, *game.sides] if combatants_too else game.sides
    what = "side or combatant called" if combatants_too else "side called"
    policies = {}
    for text in map(as_typed, texts or ()):
        owner, equals, name = text.rpartition("=")
        try:
            if not equals:
                raise InputError(f"write SIDE=NAME, as in {game.sides[-1]}=random.")
            policies[match(owner, owners, what)] = policy(game, name.strip()).name
        except InputError as error:
            raise InputError(f"{flag} {text}: {error}") from None
    return policies


def arrange(
    table: "Table",
    bots: Sequence[str] | None,
    hot_seat: bool,
    dice: str | None,
    advice: bool | None,
    max_states: int | None,
    *,
    reseat: bool,
) -> None:
    """Apply the options of `play` and `resume`. Those not given leave the table as it is."""
    from tiltyard.table.table import seat_bots

    if reseat:
        policies = read_policies(table.fight.encounter, bots, "--bot", combatants_too=True)
        table.bots = seat_bots(table.game, policies, hot_seat=hot_seat)
        table.options.hot_seat = hot_seat
    if dice is not None:
        table.options.typed_dice = dice == "typed"
    if advice is not None:
        table.options.advice = advice
    if max_states is not None:
        table.options.max_states = max_states


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over the bytes of Íñigo undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
