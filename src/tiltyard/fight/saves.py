"""A fight as JSON values, and back again even after its rules or content have changed."""

import dataclasses
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from tiltyard.engine.errors import InputError
from tiltyard.engine.events import Line, ignore
from tiltyard.engine.prompts import Machine, Scene, choices_in
from tiltyard.engine.stepping import position_at
from tiltyard.fight.fight import Fight
from tiltyard.fight.journal import JournalEntry
from tiltyard.fight.state import FightState
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules

FORMAT = 1


class LogLine(BaseModel, defer_build=True):
    """A line of the log, as a viewer is sent it."""

    kind: str
    text: str
    seat: int | None = None
    faces: tuple[int, ...] = ()
    sides: int = 0


class StoredLine(LogLine):
    """A line with its secret, if it has one."""

    cover: str = ""
    known_to: tuple[int, ...] = ()


class Checkpoint(BaseModel, defer_build=True):
    """The last state of a fight, to resume from if its journal no longer leads there."""

    state: Any
    """Its fields are stored by name, so that its class may gain one or reorder them."""
    scene_state: Any
    sealed: dict[int, str]
    rounds: int
    turn: int
    dice_rolled: int
    enlarged: dict[str, Any] | None = None
    """The encounter's combatants, if anybody has joined. The rest, a picture perhaps, is fixed."""


class Save(BaseModel, defer_build=True):
    format: int = FORMAT
    rules_version: int
    encounter: dict[str, Any]
    """It has its own copy of all named content."""
    seed: int
    journal: list[Annotated[JournalEntry, Field(discriminator="kind")]]
    log: list[StoredLine]
    checkpoint: Checkpoint


def save(fight: Fight) -> Save:
    return Save(
        rules_version=fight.encounter.game.rules_version,
        encounter=fight.opening.to_dict(),
        seed=fight.seed,
        journal=list(fight.journal),
        log=[stored_line(line) for line in fight.log],
        checkpoint=checkpoint(fight),
    )


def stored_line(line: Line) -> StoredLine:
    return StoredLine.model_validate(vars(line))


def tells_the_same(fight: Fight, saved: Save) -> bool:
    return [line.text for line in fight.log] == [line.text for line in saved.log]


def checkpoint(fight: Fight) -> Checkpoint:
    now, enlarged = fight.now, None
    state, _, scene, inner = now.position
    if now.encounter is not fight.opening:
        setup = fight.encounter.game.setup
        enlarged = setup.model_dump(mode="json", include={"combatants"}, exclude_none=True)
    return Checkpoint(
        state=_stored(fight.encounter.game, state),
        scene_state=scene and _stored(scene.rules, inner),
        sealed={seat: str(action) for seat, action in now.sealed.items()},
        rounds=now.rounds,
        turn=now.turn,
        dice_rolled=now.dice_rolled,
        enlarged=enlarged,
    )


def check_format(number: int) -> None:
    if number > FORMAT:
        raise InputError("this fight was saved by a newer Tiltyard. Upgrade to open it.")


def restore(saved: Save, encounter: Encounter | None = None) -> Fight:
    """Replay the journal. If it no longer leads to the stored state, resume from that state."""
    check_format(saved.format)
    encounter = encounter or Encounter.from_dict(saved.encounter, "the saved fight")
    fight = Fight(encounter, saved.seed)
    try:
        for entry in saved.journal:
            fight.apply(entry)
    except InputError:
        return resume(saved, encounter)
    same_story = saved.rules_version == encounter.game.rules_version or tells_the_same(fight, saved)
    stored, reached = saved.checkpoint.model_dump(), checkpoint(fight).model_dump()
    scene = fight.now.position.scene
    for key, rules in (("state", encounter.game), ("scene_state", scene and scene.rules)):
        if isinstance(rules, Rules) and isinstance(stored[key], dict):
            # A state from before the system was built on `Rules` has its figures at the top.
            figures = stored[key].get("now", stored[key])
            stored[key] = {"now": {name: one for name, one in figures.items() if type(one) is list}}
    same_place = reached["sealed"] == stored["sealed"] and _agree(stored, reached)
    return fight if same_story and same_place else resume(saved, encounter)


def resume(saved: Save, encounter: Encounter) -> Fight:
    """Carry on from the stored state and log. What came before it cannot be undone."""
    fight, stored = Fight(encounter, saved.seed), saved.checkpoint
    if stored.enlarged:
        whole = encounter.to_dict() | stored.enlarged
        encounter = Encounter.of_system(type(encounter.game), whole, "the saved fight")
    game, log = encounter.game, [Line(**line.model_dump()) for line in saved.log]
    state, inner = _restored(game, stored.state, game.start(ignore)), None
    if isinstance(scene := game.prompt(state), Scene) and stored.scene_state is not None:
        inner = _restored(scene.rules, stored.scene_state, scene.start)
    position = position_at(game, state, ignore, inner)
    sealed = {
        seat: action
        for seat, actions in choices_in(position.question)
        for action in actions
        if stored.sealed.get(seat) == str(action)
    }
    counts = stored.rounds, stored.turn, stored.dice_rolled, len(log)
    now = FightState(encounter, position, sealed, *counts, sum(bool(line.cover) for line in log))
    fight.resume_from(now, saved.journal, log)
    return fight


def _stored(rules: Machine[Any], state: Hashable) -> Any:
    return _stored_figures(rules, state) if isinstance(rules, Rules) else _encode(state)


@lru_cache(maxsize=256)
def _stored_figures(rules: Rules[Any], state: Hashable) -> Any:
    """A state is saved again with each plan that is sealed, and the rules must run to read it."""
    return rules.state_to_json(state)


def _restored(rules: Machine[Any], data: Any, like: Hashable) -> Any:
    return rules.state_from_json(data) if isinstance(rules, Rules) else _decode(data, like)


def _encode(value: Any) -> Any:
    if type(value) in (int, bool, str, float, type(None)):
        return value
    if isinstance(value, tuple):
        items = list(map(_encode, value))
        names = getattr(value, "_fields", None)
        return items if names is None else dict(zip(names, items, strict=True))
    if dataclasses.is_dataclass(value):
        return {one.name: _encode(getattr(value, one.name)) for one in dataclasses.fields(value)}
    if isinstance(value, frozenset):
        # A set's own order differs from one process to the next.
        return sorted(map(_encode, value), key=repr)
    return to_jsonable_python(value)


def _agree(stored: Any, reached: Any) -> bool:
    """Compare two encoded values, apart from fields that a class has gained or lost since."""
    if isinstance(stored, Mapping) and isinstance(reached, Mapping):
        return all(_agree(stored[name], reached[name]) for name in stored.keys() & reached.keys())
    if isinstance(stored, list) and isinstance(reached, list):
        return len(stored) == len(reached) and all(map(_agree, stored, reached))
    return bool(stored == reached)


def _decode(data: Any, like: Hashable) -> Any:
    try:
        return TypeAdapter[Any](type(like)).validate_python(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, ("state", *fault["loc"])))
        raise InputError(
            f"the saved fight is damaged, or its system has changed too much ({place}: "
            f"{fault['msg']}). A field that is added to a state needs a default."
        ) from None
