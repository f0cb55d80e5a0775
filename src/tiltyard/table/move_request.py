"""What a worker process is sent when a bot must move or a player wants advice.

It is made from a view, so a worker never holds a fight's secrets.
"""

import json
import pickle
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Action
from tiltyard.engine.stepping import position_at
from tiltyard.engine.view import Past, View
from tiltyard.files.encounter import Encounter
from tiltyard.files.registry import files_behind
from tiltyard.table.table import Table


@dataclass(frozen=True)
class PickledEncounter:
    """An encounter and the terms of its solving. A worker that has it need not unpickle it."""

    fingerprint: str
    max_states: int | None
    ahead: str
    """In a journey, the stops up to the next rest, as JSON."""
    pickled: bytes = field(compare=False)


class MoveRequest(NamedTuple):
    encounter: PickledEncounter
    state: Hashable
    scene_state: Hashable
    rounds: int
    seeded: bool
    seat: int
    seats: frozenset[int]
    """The seats whose view this is."""
    plans: Mapping[int, Action]
    """The plans that those seats have sealed."""
    past: Past | None = None

    def view(self) -> View:
        position = position_at(unpickled(self.encounter).game, self.state, ignore, self.scene_state)
        return View(self.seats, position, self.rounds, (self.seat,), self.plans, (), past=self.past)


def move_request(table: Table, view: View, seat: int) -> MoveRequest:
    ahead = table.ahead.model_dump_json() if table.ahead else ""
    pickled = _pickled(table.fight.encounter, table.options.max_states, ahead)
    return MoveRequest(
        pickled,
        view.state,
        view.scene_state,
        view.rounds,
        table.options.seeded,
        seat,
        *view.knowledge,
    )


def fingerprint(encounter: Encounter) -> str:
    """Make a digest that equal encounters share, whether from a file, a form or a save."""
    rules = b"".join(file.code for file in files_behind(type(encounter.game)))
    return sha256(json.dumps(encounter.to_dict()).encode() + rules).hexdigest()


@lru_cache(256)
def _pickled(encounter: Encounter, max_states: int | None, ahead: str) -> PickledEncounter:
    return PickledEncounter(fingerprint(encounter), max_states, ahead, pickle.dumps(encounter))


@lru_cache(16)
def unpickled(sent: PickledEncounter) -> Encounter:
    encounter: Encounter = pickle.loads(sent.pickled)
    return encounter
