"""A fight as JSON values, and back again even after its rules or content have changed."""

from collections.abc import Hashable
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import Line, ignore
from tiltyard.engine.fight import Fight, Moment
from tiltyard.engine.game import AnyGame
from tiltyard.engine.journal import Entry
from tiltyard.engine.position import position_at
from tiltyard.engine.prompts import Scene, choices_in

FORMAT = 1


class SavedLine(BaseModel):
    kind: str
    text: str
    seat: int | None = None
    faces: tuple[int, ...] = ()
    sides: int = 0


class Checkpoint(BaseModel):
    """The last moment of a fight, to resume from if its journal no longer leads there."""

    state: Any
    scene_state: Any
    sealed: dict[int, str]
    rounds: int
    turn: int
    dice_rolled: int
    enlarged: dict[str, Any] | None = None
    """The encounter's combatants, if anybody has joined. The rest, a picture perhaps, is fixed."""


class Save(BaseModel):
    format: int = FORMAT
    rules_version: int
    encounter: dict[str, Any]
    """With its own copy of all named content."""
    seed: int
    journal: list[Annotated[Entry, Field(discriminator="kind")]]
    log: list[SavedLine]
    checkpoint: Checkpoint


def save(fight: Fight) -> Save:
    return Save(
        rules_version=fight.encounter.game.rules_version,
        encounter=fight.opening.to_dict(),
        seed=fight.seed,
        journal=list(fight.journal),
        log=[saved_line(line) for line in fight.log],
        checkpoint=checkpoint(fight),
    )


def saved_line(line: Line) -> SavedLine:
    return SavedLine.model_validate(line, from_attributes=True)


def checkpoint(fight: Fight) -> Checkpoint:
    now = fight.now
    enlarged = {"combatants": fight.encounter.to_dict()["combatants"]} if now.newcomers else None
    return Checkpoint(
        state=_encode(now.position.state),
        scene_state=_encode(now.position.inner),
        sealed={seat: str(action) for seat, action in now.sealed.items()},
        rounds=now.rounds,
        turn=now.turn,
        dice_rolled=now.dice_rolled,
        enlarged=enlarged,
    )


def restore(saved: Save, encounter: Encounter | None = None) -> Fight:
    """Replay the journal. If it no longer leads to the stored state, resume from that state."""
    if saved.format > FORMAT:
        raise InputError("this fight was saved by a newer Tiltyard. Upgrade to open it.")
    encounter = encounter or Encounter.from_dict(saved.encounter, "the saved fight")
    fight = Fight(encounter, saved.seed)
    try:
        for entry in saved.journal:
            fight.apply(entry)
    except InputError:
        return resume(saved, encounter)
    same_rules = saved.rules_version == encounter.game.rules_version
    same_story = same_rules or list(map(saved_line, fight.log)) == saved.log
    faithful = same_story and checkpoint(fight) == saved.checkpoint
    return fight if faithful else resume(saved, encounter)


def resume(saved: Save, encounter: Encounter) -> Fight:
    """Carry on from the stored state and log. What came before it cannot be undone."""
    fight = Fight(encounter, saved.seed)
    log = [Line(**line.model_dump()) for line in saved.log]
    if enlarged := saved.checkpoint.enlarged:
        whole = encounter.to_dict() | enlarged
        encounter = Encounter.of_system(type(encounter.game), whole, "the saved fight")
    newcomers = len(encounter.game.names) - len(fight.opening.game.names)
    moment = _moment(encounter.game, saved.checkpoint, len(log))._replace(newcomers=newcomers)
    fight.resume_from(moment, saved.journal, log, encounter)
    return fight


def _moment(game: AnyGame, stored: Checkpoint, log_length: int) -> Moment:
    state = _decode(stored.state, like=game.start(ignore))
    scene = game.prompt(state)
    inner = _decode(stored.scene_state, like=scene.start) if isinstance(scene, Scene) else None
    position = position_at(game, state, ignore, inner)
    sealed = {
        seat: action
        for seat, actions in choices_in(position.question)
        for action in actions
        if stored.sealed.get(seat) == str(action)
    }
    return Moment(position, sealed, stored.rounds, stored.turn, stored.dice_rolled, log_length)


@cache
def _adapter(state_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(state_type)


def _encode(state: Any) -> Any:
    state_type: Any = type(state)
    return _adapter(state_type).dump_python(state, mode="json")


def _decode(data: Any, like: Hashable) -> Any:
    state_type: Any = type(like)
    try:
        return _adapter(state_type).validate_python(data)
    except ValidationError as error:
        raise InputError(f"the saved fight is damaged: {error.errors()[0]['msg']}.") from None
