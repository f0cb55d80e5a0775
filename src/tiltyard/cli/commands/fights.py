"""The commands that play a fight, and those for saved fights."""

import os
from pathlib import Path
from typing import Annotated

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.options import argument, option
from tiltyard.cli.output import console, emit, print_json, spinner


def play(
    encounter: Annotated[
        str | None,
        argument(
            "[ENCOUNTER]",
            "A file, an example's name or a system's name. By default, the first system.",
        ),
    ] = None,
    *,
    playing: options.PlayOptions,
    seed: Annotated[int | None, option("--seed S", "Fix the dice and the bots' whims.")] = None,
    script: options.Script = None,
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
    as_json: Annotated[
        bool, option("--json", "Print the state as one JSON object. Ask and save nothing.")
    ] = False,
) -> None:
    """Play a fight, with the chances beside every choice.

    You play the first side that has not been given to a bot, and 'best' plays the others.
    The fight is saved as it goes.
    """
    from tiltyard.cli.terminal import session
    from tiltyard.table.table import Table

    name = tiltyard.system_names()[0] if encounter is None else encounter
    fight = options.start_fight(options.open_encounter(name, settings), script, seed)
    table = Table(fight)
    table.options.seeded = seed is not None
    playing.apply(table, max_states, is_new=True)
    if as_json:
        print_json({"over": fight.over, "winner": fight.winner, "combatants": fight.combatants()})
    elif script and (fight.over or not session.has_terminal()):
        session.print_story(fight)
    else:
        with options.open_store() as store:
            session.play(store, table)


def resume(
    number: Annotated[
        int | None, argument("[ID]", "From 'tiltyard fights'. By default, the last unfinished.")
    ] = None,
    *,
    playing: options.PlayOptions,
    max_states: options.MaxStates = None,
) -> None:
    """Carry on with a saved fight.

    It keeps its seats and options, unless you give others.
    """
    from tiltyard.cli.terminal import session

    with options.open_store() as store:
        table = store.open(store.latest(unfinished=True) if number is None else number)
        playing.apply(table, max_states)
        session.play(store, table)


def fights(as_json: options.Json = False) -> None:
    """List the saved fights, latest first."""
    from tiltyard.cli.listings import fights_table

    with options.open_store() as store:
        saved = store.fights()
    if as_json:
        print_json({"fights": [fight._asdict() for fight in saved]})
    elif saved:
        console().print(fights_table(saved))
        console().print(f"\nKept in {store.path}", style="dim", soft_wrap=True)
    else:
        print("No fight has been saved yet. Start one with 'tiltyard play'.")


def review(
    subject: Annotated[
        str | None,
        argument(
            "[ID|ENCOUNTER|PLAYTEST]",
            "A saved fight (by default, the last played), the encounter of a script, or a "
            "playtest from a published page: its link, its text, or a file that holds it.",
        ),
    ] = None,
    script: Annotated[
        Path | None, option("--script FILE", "The fight to review, as a script.")
    ] = None,
    encounter: Annotated[
        str | None,
        option("--encounter FILE", "What a playtest was played on, if it was published elsewhere."),
    ] = None,
    every_step: Annotated[
        bool, option("--all", "List every step, not only the turning points.")
    ] = False,
    max_states: options.MaxStates = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Grade a fight's choices, and tell luck from skill.

    The figures are for the side that is listed first: exact where the fight can be solved, and a
    labelled estimate where it cannot.
    """
    from tiltyard.cli.review_report import review_report
    from tiltyard.journeys.objective import objective_of

    ahead = None
    if script and subject:
        fight = options.start_fight(options.open_encounter(subject, settings), script)
    elif subject and not (settings or subject.isdecimal()) and (text := _playtest_in(subject)):
        from tiltyard.publishing.playtest import fight_of, read_playtest

        playtest = read_playtest(text)
        fight, ahead = playtest.replayed(fight_of(playtest, encounter))
    elif script or settings or encounter or not (subject or "0").isdecimal():
        raise tiltyard.InputError(
            "give ENCOUNTER --script FILE, a playtest, or the number of a saved fight. "
            "'tiltyard fights' lists them."
        )
    else:
        with options.open_store() as store:
            table = store.open(int(subject) if subject else store.latest())
        fight, ahead = table.fight, table.ahead
        max_states = table.options.max_states if max_states is None else max_states
    with spinner("Reviewing the fight"):
        result = tiltyard.review(fight, max_states=max_states, objective=objective_of(ahead))
    if as_json:
        print_json(result.to_dict())
    else:
        out = console()
        out.print(review_report(fight.encounter, result, out.width, every_step=every_step))


def _playtest_in(subject: str) -> str | None:
    from tiltyard.files.text import read_text
    from tiltyard.publishing.playtest import holds_playtest

    # A long text would be refused as a file's name.
    is_file = subject.endswith(".txt") or os.path.isfile(subject)  # noqa: PTH113
    text = read_text(Path(subject)) if is_file else subject
    return text if holds_playtest(text) or subject.startswith(("http:", "https:")) else None


def export(
    number: Annotated[
        int | None, argument("[ID]", "From 'tiltyard fights'. By default, the last played.")
    ] = None,
    encounter: Annotated[
        bool, option("--encounter", "Give the encounter that the script is played on.")
    ] = False,
    output: options.Output = None,
) -> None:
    """Print a saved fight as a script.

    Plans that are still sealed are left out.
    """
    from tiltyard.fight.script import write_encounter, write_script

    with options.open_store() as store:
        fight = store.open(store.latest() if number is None else number).fight
    emit(write_encounter(fight) if encounter else write_script(fight), output)


def delete(
    numbers: Annotated[list[int], argument("ID...", "From 'tiltyard fights'.")],
) -> None:
    """Delete saved fights.

    A table keeps its link and its seats, and a journey its progress.
    """
    with options.open_store() as store:
        store.delete(*numbers)
    for number in dict.fromkeys(numbers):
        print(f"Deleted fight {number}.")
