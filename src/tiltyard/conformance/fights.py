"""Checks that a `Fight` can be shown, undone, saved, exported and corrected."""

import io
import json
import random

from pydantic import PydanticUserError
from pydantic_core import PydanticSerializationError

from tiltyard.conformance.walks import (
    ConformanceError,
    RandomMove,
    answer_at_random,
    fault_in,
    moments,
    sample,
)
from tiltyard.engine.board import Board
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import choices_in
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.journal import Noted
from tiltyard.fight.public import public_journal
from tiltyard.fight.script import play_script, write_script
from tiltyard.fight.worlds import known_board
from tiltyard.files import toml_text
from tiltyard.files.encounter import Encounter

_SHARE_CORRECTED = 0.3


def fight_can_be_shown(
    encounter: Encounter, rng: random.Random, play: RandomMove = answer_at_random
) -> None:
    """Pictures and menus can be made at every moment, figures are JSON, and guesses are scores."""
    from rich.console import Console

    console = Console(file=io.StringIO(), width=80)
    for fight in moments(encounter, rng, play):
        game = fight.encounter.game
        _check_figures(fight)
        view = fight.view(seats=[choice.seat for choice in fight.pending[:1]])
        considering = None
        for seat, actions in fight.pending[:1]:
            if list(dict(choices_in(view.position.question)).get(seat, ())) != list(actions):
                raise fault_in(
                    fight,
                    f"{game.names[seat]}'s choice cannot be shown without a secret. Let a figure "
                    "that is not secret decide what is asked, or go_to a new step before asking.",
                )
            for considering in sample(actions, rng):
                if not isinstance(game.describe(view, seat, considering), str):
                    raise fault_in(fight, f"describe gave no text for {str(considering)!r}.")
        if (picture := game.draw(view, considering)) is not None:
            console.print(picture)
        elif not isinstance(known_board(game, view), Board):
            raise fault_in(fight, "board must give a Board, from tiltyard.engine.board.")
        html = game.draw_html(view)
        pieces = html if isinstance(html, list) else [] if html is None else [html]
        if not all(isinstance(piece, str) for piece in pieces):
            raise fault_in(fight, "draw_html must give HTML as text, a list of texts, or None.")


def _check_figures(fight: Fight) -> None:
    game = fight.encounter.game
    try:
        json.dumps(fight.combatants(), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise fault_in(fight, f"status must give JSON values: {error}.") from None
    for side, name in enumerate(game.sides):
        guess = game.evaluate(fight.now.position.state, side)
        if guess is not None and not 0 <= guess <= 1:
            raise fault_in(fight, f"evaluate gave {guess} for {name}. A score runs from 0 to 1.")


def undo_restores(
    encounter: Encounter, rng: random.Random, play: RandomMove = answer_at_random
) -> None:
    """An answer that is taken back leaves no trace but a note in the log."""
    for fight in moments(encounter, rng, play):
        if fight.over:
            return
        before = _snapshot(fight)
        play(fight, rng)
        fight.undo()
        if differs := _difference(before, _snapshot(fight)):
            raise fault_in(
                fight, f"Undo did not put back {differs} Keep all that changes in the state."
            )


def saved_twin_stays_equal(
    encounter: Encounter, rng: random.Random, play: RandomMove = answer_at_random
) -> None:
    """Copies that are saved and restored after every answer match a fight that never is.

    One copy replays its journal. The other must resume from its stored state, as it would after
    a rule was corrected.
    """
    twins: dict[bool, Fight] = {}
    reloaded = _reloaded(encounter)
    for fight in moments(encounter, rng, play):
        for resumes in (False, True):
            twin = twins.get(resumes, fight)
            try:
                if twin is not fight:
                    twin.apply(fight.journal[-1])
                twins[resumes] = twin = _through_json(twin, reloaded, resumes)
            except (InputError, PydanticUserError, PydanticSerializationError) as error:
                raise fault_in(
                    fight,
                    f"The fight cannot be saved and restored: {str(error).splitlines()[0]} "
                    "A state must be one NamedTuple class, with the true type of every field.",
                ) from error
            if differs := _difference(_snapshot(fight), _snapshot(twin)):
                how = "resuming from the stored state" if resumes else "replaying the journal"
                raise fault_in(fight, f"Saving, then {how}, changed {differs}")


def _reloaded(encounter: Encounter) -> Encounter:
    """Load the copy that a save holds, by its class: a system under test may not be installed."""
    try:
        return Encounter.of_system(type(encounter.game), encounter.to_dict(), "the saved copy")
    except InputError as error:
        raise ConformanceError(f"The encounter does not load once written out: {error}") from None


def _through_json(fight: Fight, encounter: Encounter, resumes: bool) -> Fight:
    saved = saves.Save.model_validate_json(saves.save(fight).model_dump_json())
    return (saves.resume if resumes else saves.restore)(saved, encounter)


def exported_script_replays(
    encounter: Encounter, rng: random.Random, play: RandomMove = answer_at_random
) -> None:
    """A fight's script leads a new fight to the same place, short of any secret."""
    *_, fight = moments(encounter, rng, play)
    public, replayed = Fight(encounter), Fight(encounter)
    try:
        for entry in public_journal(fight):
            public.apply(entry)
        play_script(replayed, write_script(fight))
    except InputError as error:
        raise fault_in(fight, f"The exported script is refused: {error}") from None
    original = fight if len(public.journal) == len(fight.journal) else public
    if differs := _difference(_snapshot(original), _snapshot(replayed)):
        raise fault_in(fight, f"Replaying the exported script changed {differs}")


def _snapshot(fight: Fight) -> dict[str, object]:
    now = fight.now
    return {
        "the state": now.position.state,
        "the scene's state": now.position.inner,
        "the sealed plans": dict(now.sealed),
        "the round": now.rounds,
        "the number of dice rolled": now.dice_rolled,
        "the combatants' figures": fight.combatants(),
        "the legal actions": fight.actions(),
        "the winner": fight.winner,
        "the journal": [entry for entry in fight.journal if not isinstance(entry, Noted)],
        "the log": [line.text for line in fight.log if line.kind != "note"],
    }


def _difference(one: dict[str, object], other: dict[str, object]) -> str | None:
    for part, value in one.items():
        if value != other[part]:
            return f"{part}: {value!r} became {other[part]!r}."
    return None


def corrections_leave_a_sound_fight(encounter: Encounter, rng: random.Random) -> None:
    """A fight corrected at random can still be played, shown, undone, saved and exported."""
    checks = fight_can_be_shown, undo_restores, saved_twin_stays_equal, exported_script_replays
    try:
        for check in checks:
            check(encounter, rng, correct_or_answer)
    except Exception as error:
        error.add_note("This followed a correction, which may set a figure to any value it allows.")
        raise


def correct_or_answer(fight: Fight, rng: random.Random) -> None:
    """Add one entry to the journal. A correction that the rules refuse gives way to an answer."""
    if rng.random() >= _SHARE_CORRECTED or not _corrected(fight, _random_correction(fight, rng)):
        answer_at_random(fight, rng)


def _corrected(fight: Fight, text: str) -> bool:
    try:
        fight.correct(text)
    except InputError:
        return False
    game, state = fight.encounter.game, fight.now.position.state
    if not all(choice.actions for choice in choices_in(fight.question)):
        raise fault_in(fight, f"After {text!r}, somebody is asked to choose among no actions.")
    for seat, name in enumerate(game.names):
        if not game.correctable(state, seat).items() <= game.status(state, seat).items():
            raise fault_in(fight, f"correctable and status disagree about {name}.")
    return True


def _random_correction(fight: Fight, rng: random.Random) -> str:
    game, state = fight.encounter.game, fight.now.position.state
    seat, other = rng.choices(range(len(game.names)), k=2)
    values = game.correctable(state, seat)
    verb = rng.choices(["set", "remove", "add"], [6, 1, 1])[0]
    if verb == "add":
        twin = {**fight.encounter.to_dict()["combatants"][seat], "name": f"New {len(game.names)}"}
        return f"gm add {toml_text.value(twin)}"
    if verb == "remove" or not values:
        return f"gm remove {game.names[seat]}"
    field = rng.choice(list(values))
    # Where any word may do, the likeliest to be allowed is one that somebody began with.
    options = game.allowed(seat, field) or [game.status(game.start(ignore), other).get(field)]
    return f"gm set {game.names[seat]}.{field} = {rng.choice(options)}"
