"""The arguments and options that commands share, and the functions that read them."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import tiltyard
from tiltyard.cli.output import warn

if TYPE_CHECKING:
    from tiltyard.engine.game import AnyGame
    from tiltyard.fight.fight import Fight
    from tiltyard.files.encounter import Encounter
    from tiltyard.table.store import Store
    from tiltyard.table.table import Table


def argument(metavar: str, help: str) -> Any:
    return Argument(metavar=metavar, help=help)


def option(usage: str, help: str, **settings: Any) -> Any:
    """Declare an option as `--help` shows it, such as "--output -o FILE"."""
    words = usage.split()
    metavar = None if words[-1].startswith("-") else words.pop()
    return Option(*words, metavar=metavar, help=help, **settings)


EncounterName = Annotated[
    str, argument("ENCOUNTER", "A file, an example's name or a system's name.")
]
Settings = Annotated[
    list[str] | None,
    option("--set KEY=VALUE", "Override NAME.FIELD or rules.RULE in the encounter."),
]
Script = Annotated[Path | None, option("--script FILE", "Play these rolls and actions first.")]
Policies = Annotated[
    list[str] | None,
    option(
        "--policy [SIDE=]NAME",
        "How one side plays, or all: best (the default), fast, random or a style.",
    ),
]
CommonPolicy = Annotated[
    str | None,
    option(
        "--policy NAME",
        "How all sides play in an estimate: best (the default), fast, random or a style.",
    ),
]
PaceText = Annotated[
    str | None,
    option("--pace ROLL,DECISION", "The seconds that each takes at your table. By default 10,15."),
]
MaxStates = Annotated[
    int | None, option("--max-states N", "Estimate any fight with more states.", min=0)
]
Seed = Annotated[int, option("--seed S", "One seed gives one result, whatever --jobs is.")]
Jobs = Annotated[
    int | None, option("--jobs J", "How many processes. By default, one per core.", min=1)
]
Scheduler = Annotated[
    str | None, option("--scheduler ADDRESS", "Work on this Dask cluster, to the same result.")
]
Json = Annotated[bool, option("--json", "Print one JSON object and nothing else.")]
Output = Annotated[
    Path | None, option("--output -o FILE", "Write to this file, which must not exist.")
]


@dataclass
class PlayOptions:
    """The options of every command that plays in the terminal."""

    bots: Annotated[
        list[str] | None,
        option(
            "--bot [WHO=]NAME",
            "Give a side, a combatant or all your opponents to a bot: best, fast, random or a "
            "style.",
        ),
    ] = None
    hot_seat: Annotated[
        bool, option("--hot-seat", "People at this keyboard play all whom --bot does not name.")
    ] = False
    dice: Annotated[
        Literal["rolled", "typed"] | None,
        option("--dice rolled|typed", "With 'typed', you roll real dice and type their faces."),
    ] = None
    advice: Annotated[
        bool | None,
        option("--advice/--no-advice", "Show the chances beside each choice, or hide them."),
    ] = None

    def apply(self, table: "Table", max_states: int | None, *, is_new: bool = False) -> None:
        """Set the table's seats and options. A saved table keeps those that were not given."""
        from tiltyard.table.seating import seat_bots

        if is_new or self.bots or self.hot_seat:
            policies = read_policies(table.fight.encounter, self.bots, for_bots=True)
            table.reseat(seat_bots(table.game, policies, hot_seat=self.hot_seat))
            table.options.hot_seat = self.hot_seat
        if self.dice is not None:
            table.options.typed_dice = self.dice == "typed"
        if self.advice is not None:
            table.options.advice = self.advice
        if max_states is not None:
            table.options.max_states = max_states


def open_store() -> "Store":
    from tiltyard.table.store import Store

    return Store()


def read_settings(texts: Sequence[str] | None) -> dict[str, Any]:
    from tiltyard.files.settings import parse_settings

    return parse_settings(map(as_typed, texts or ()))


def as_flags(settings: Mapping[str, Any]) -> str:
    from tiltyard.analysis.balance.grid import spelled

    return shlex.join(w for key, it in settings.items() for w in ("--set", f"{key}={spelled(it)}"))


def next_command(words: str, system: "type[AnyGame]") -> str:
    """Write out a command to suggest, with the files that a designer's own system needs."""
    from tiltyard.files.registry import files_behind

    files = (shell_word(one.path) for one in files_behind(system)[::-1])
    return " --system-file ".join([f"tiltyard {words}", *files])


def shell_word(path: Path) -> str:
    here = Path.cwd()
    typed = as_typed((path.relative_to(here) if path.is_relative_to(here) else path).as_posix())
    return subprocess.list2cmdline([typed]) if os.name == "nt" else shlex.quote(typed)


def as_arguments(
    name: str, encounter: "Encounter", settings: Sequence[str] | None
) -> tuple[str, ...]:
    """Name an encounter for a command on a page that may be shared, and so with no home folder."""
    from tiltyard.files.registry import files_behind

    def near(path: Path) -> str:
        here, path = Path.cwd(), path.absolute()
        return path.relative_to(here).as_posix() if path.is_relative_to(here) else path.name

    pairs = [("--system-file", near(one.path)) for one in files_behind(type(encounter.game))[::-1]]
    pairs += [("--set", text) for text in settings or ()]
    return tuple(map(as_typed, (near(Path(name)), *(word for pair in pairs for word in pair))))


def open_encounter(name: str, settings: Sequence[str] | None) -> "Encounter":
    if name.endswith(".py"):
        system = Path(name).stem
        raise tiltyard.InputError(f"{name} is a system, so write: {system} --system-file {name}")
    try:
        loaded = tiltyard.load(name, changes := read_settings(settings))
    except tiltyard.InputError:
        from tiltyard.journeys.reader import is_journey

        if is_journey(name):
            raise tiltyard.InputError(
                f"{name} is a journey. Try 'tiltyard journey start {name}'."
            ) from None
        raise
    _warn_of_idle_settings(name, changes, loaded)
    return loaded


def _warn_of_idle_settings(name: str, settings: Mapping[str, Any], loaded: "Encounter") -> None:
    from tiltyard.analysis.balance.effects import why_no_effect
    from tiltyard.files.content import tidy_key

    game = loaded.game
    unread = {field for seat in range(len(game.names)) for field in game.unread_fields(seat)}
    for key in (key for key in settings if unread.intersection(map(tidy_key, key.split(".")))):
        # The other settings may need this one, and then it has an effect.
        with suppress(tiltyard.InputError):
            without = tiltyard.load(name, {k: v for k, v in settings.items() if k != key}).game
            if without.setup != game.setup and (why := why_no_effect(without, game)):
                warn(f"--set {key} has no effect on the fight: {why}.")


def start_fight(encounter: "Encounter", script: Path | None, seed: int | None = None) -> "Fight":
    """Start a fight, and play it as far as the script goes."""
    from tiltyard.files.text import read_text

    fight = tiltyard.Fight(encounter, seed)
    if script is not None:
        tiltyard.play_script(fight, read_text(script), str(script))
    return fight


def read_policies(
    encounter: "Encounter", texts: Sequence[str] | None, *, for_bots: bool = False
) -> dict[str, str]:
    """Read `--policy` or `--bot` into policies' names by side, and for bots also by combatant.

    A name alone goes to every side that is not named; for bots, to all but the first of those.
    """
    from tiltyard.bots.policies import policy
    from tiltyard.engine.errors import blaming
    from tiltyard.engine.names import match
    from tiltyard.engine.seats import playable_sides

    game = encounter.game
    owners = [*game.names, *game.sides] if for_bots else game.sides
    what = "side or combatant called" if for_bots else "side called"
    policies, common = {}, None
    for text in map(as_typed, texts or ()):
        owner, equals, name = text.rpartition("=")
        with blaming(f"{'--bot' if for_bots else '--policy'} {text}"):
            if equals:
                policies[match(owner, owners, what)] = policy(game, name.strip()).name
            else:
                common = policy(game, name.strip()).name
    sides = playable_sides(game) if for_bots else game.sides
    unnamed = [side for side in sides if side not in policies]
    others = unnamed[1:] if for_bots else unnamed
    return {**(dict.fromkeys(others, common) if common else {}), **policies}


def read_pace(text: str | None) -> "tiltyard.Pace":
    return tiltyard.Pace() if text is None else tiltyard.Pace.read(text)


def read_common_policy(text: str | None) -> str | None:
    if text and "=" in text:
        name = text.rpartition("=")[2]
        raise tiltyard.InputError(
            f"--policy {text}: here all sides play alike. Write --policy {name}."
        )
    return text and as_typed(text)


def as_typed(text: str) -> str:
    """Decode an argument such as Íñigo, which Python leaves undecoded under an ASCII locale."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
