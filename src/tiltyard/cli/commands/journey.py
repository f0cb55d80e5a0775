"""`tiltyard journey`: the commands for an evening's run of fights."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.options import argument, option
from tiltyard.cli.output import console, emit, inform, print_json, spinner, warn, write_new

if TYPE_CHECKING:
    from tiltyard.journeys.journey import Journey
    from tiltyard.journeys.progress import Playthrough
    from tiltyard.table.store import Store

PartySettings = Annotated[
    list[str] | None, option("--set KEY=VALUE", "Override NAME.FIELD in the party, or rules.RULE.")
]


def start(
    journey: Annotated[str, argument("JOURNEY", "A file, or a name from 'tiltyard journey list'.")],
    *,
    playing: options.PlayOptions,
    seed: Annotated[int | None, option("--seed S", "Fix this sitting's dice.")] = None,
    max_states: options.MaxStates = None,
    settings: PartySettings = None,
) -> None:
    """Set out on a journey.

    The party carries its wounds from fight to fight, and everything is saved as it goes.
    """
    from tiltyard.cli.terminal.journey import JourneySession
    from tiltyard.journeys.progress import Playthrough
    from tiltyard.table.journeys import lay_table

    playthrough = Playthrough(_open_journey(journey, settings))
    table = lay_table(playthrough)
    table.options.seeded = seed is not None
    playing.apply(table, max_states, is_new=True)
    playthrough.remember_seats(table)
    with options.open_store() as store:
        JourneySession(store, playthrough, seed).run()


def resume(
    number: Annotated[
        int | None, argument("[ID]", "By default, the last that is unfinished.")
    ] = None,
    *,
    playing: options.PlayOptions,
    max_states: options.MaxStates = None,
) -> None:
    """Carry on with a saved journey.

    It keeps its seats and options, unless you give others.
    """
    from tiltyard.cli.terminal.journey import JourneySession
    from tiltyard.table.errors import StoreError
    from tiltyard.table.journeys import lay_table

    with options.open_store() as store:
        playthrough = _open_saved(store, number)
        fight = playthrough.progress.fight
        if playthrough.place is not None:
            table = lay_table(playthrough) if fight is None else store.open(fight)
            playing.apply(table, max_states)
            playthrough.remember_seats(table)
            if fight is not None:
                with suppress(StoreError):  # The session says so, and tries again.
                    store.save(table)
        JourneySession(store, playthrough).run()


def listing(as_json: options.Json = False) -> None:
    """List the journeys that can be started, and those that are saved."""
    from tiltyard.cli.listings import print_journeys
    from tiltyard.journeys.reader import catalogue, own_journeys
    from tiltyard.table.journeys import saved_journeys

    (known, unreadable), own = catalogue(), own_journeys()
    with options.open_store() as store:
        saved, damaged = saved_journeys(store)
    for fault in (*unreadable.values(), *damaged):
        warn(fault)
    if as_json:
        named = {
            name: {"system": one.system, "title": one.title, "own": name in own}
            for name, one in known.items()
        }
        print_json({"journeys": named, "saved": [one._asdict() for one in saved]})
    else:
        print_journeys(known, own, saved)


def odds(
    journey: Annotated[str, argument("JOURNEY", "A file, a name, or the ID of a saved journey.")],
    max_states: options.MaxStates = None,
    settings: PartySettings = None,
    as_json: options.Json = False,
) -> None:
    """Work out the chance of reaching each rest, or a saved journey's next."""
    from tiltyard.cli.terminal.journey import odds_words
    from tiltyard.journeys.odds import stretch_odds

    if journey.isdecimal():
        with options.open_store() as store:
            playthrough = _open_saved(store, int(journey))
        if playthrough.place is None or settings:
            raise tiltyard.InputError(
                f"journey {journey} {'takes no --set' if settings else 'is over'}."
            )
        stretches = [playthrough.odds_arguments()]
    else:
        loaded = _open_journey(journey, settings)
        stretches = [(loaded, at, loaded.stops[at].fresh, None) for at in loaded.stretches()]
    found = []
    for stretch in stretches:
        with spinner("Weighing the road ahead"):
            found.append(stretch_odds(*stretch, max_states))
        if not as_json:
            console().print(odds_words(found[-1]))
    if as_json:
        print_json({"stretches": [one.to_dict() for one in found]})


def generate(
    system: Annotated[str, argument("SYSTEM", "A name from 'tiltyard list'.")],
    difficulty: Annotated[
        str,
        option(
            "--difficulty NAME|CHANCE",
            "gentle, fair, hard, cruel, or the chance of reaching each rest, such as 0.6.",
        ),
    ] = "fair",
    seed: Annotated[
        int | None, option("--seed S", "One seed gives one journey. By default, a new one.")
    ] = None,
    stretches: Annotated[
        int, option("--stretches N", "How many runs of fights, with rests between.")
    ] = 3,
    settings: Annotated[
        list[str] | None, option("--set KEY=VALUE", "A FIELD of the hero, or rules.RULE.")
    ] = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Make up a journey, solved to be as hard as you ask for your hero."""
    from tiltyard.files import toml_text
    from tiltyard.files.content import tidy_key
    from tiltyard.journeys import generator

    hero: dict[str, Any] = {}
    rules: dict[str, Any] = {}
    for key, value in options.read_settings(settings).items():
        owner, _, field = key.rpartition(".")
        if tidy_key(owner) not in ("", "hero", "rules"):
            raise tiltyard.InputError(
                f"--set {key}: give a field of the hero by itself, or else rules.RULE."
            )
        (rules if tidy_key(owner) == "rules" else hero)[tidy_key(field)] = value
    chance = generator.chance_for(difficulty)
    with spinner("Solving each stretch"):
        made = generator.generate(
            system, chance, seed=seed, stretches=stretches, hero=hero, rules=rules
        )
    text = "".join(f"# {line}\n" for line in made.account()) + toml_text.document(made.document)
    if as_json:
        if output:
            write_new(text, output)
        achieved = [odds.to_dict() for odds in made.achieved]
        facts = {"target": made.target, "stretches": achieved, "remarks": made.remarks}
        print_json({**facts, "seed": made.seed, "journey": made.document})
        return
    emit(text, output)
    if output:
        inform("\n".join([*made.account(), f"Next: tiltyard journey start {output}"]))


def delete(
    number: Annotated[int, argument("ID", "From 'tiltyard journey list'.")],
) -> None:
    """Delete a saved journey. Its fights stay in 'tiltyard fights'."""
    from tiltyard.table.journeys import delete_journey

    with options.open_store() as store:
        delete_journey(store, number)
    print(f"Deleted journey {number}.")


def check(name: str, script: Path | None, settings: list[str] | None, as_json: bool) -> None:
    """Describe a journey and its faults, for `tiltyard check`."""
    from tiltyard.cli.terminal.journey import road_picture
    from tiltyard.journeys.progress import Playthrough

    if script:
        raise tiltyard.InputError(f"{name} is a journey, and a script is for a single fight.")
    journey = _open_journey(name, settings)
    if as_json:
        stops = [stop.model_dump(exclude={"encounter"}) for stop in journey.stops]
        facts = {"system": journey.system, "party": journey.party, "stops": stops}
        print_json({**facts, "warnings": journey.warnings()})
        return
    print(f"Ready to set out: {journey.title} ({journey.game_class.title})")
    console().print(road_picture(Playthrough(journey)))
    for warning in journey.warnings():
        print(f"Warning: {warning}")


def _open_journey(name: str, settings: list[str] | None) -> "Journey":
    from tiltyard.journeys.reader import load_journey

    return load_journey(name, options.read_settings(settings))


def _open_saved(store: "Store", number: int | None) -> "Playthrough":
    from tiltyard.table.journeys import open_playthrough, saved_journeys

    if number is None:
        number = next((one.id for one in saved_journeys(store)[0] if one.next), None)
    if number is None:
        raise tiltyard.InputError(
            "there is no unfinished journey. 'tiltyard journey list' has some to start."
        )
    return open_playthrough(store, number)
