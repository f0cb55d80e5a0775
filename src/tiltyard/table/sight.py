"""A table as one viewer may see it. Pages, pushes and the API show nothing else."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, Literal, TypeVar

from tiltyard.engine.encounter import Encounter
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Choice, Plans, Roll, choices_in
from tiltyard.engine.saves import SavedLine, saved_line
from tiltyard.engine.view import View
from tiltyard.table.roster import HOST
from tiltyard.table.shared import SharedTable
from tiltyard.table.snapshot import (
    Advice,
    ChoicePrompt,
    LegalAction,
    Person,
    RollPrompt,
    SealedPlan,
    Seat,
    Snapshot,
    Viewer,
)

RECENT_LINES = 60

_NOBODY = Viewer(role="spectator", person=None, name="", seats=[])
_saved_line = lru_cache(maxsize=16_384)(saved_line)

Asked = tuple[str, frozenset[int]]
"""A prompt's id, and the seats whose knowledge goes into the words and advice beside it."""


Work = TypeVar("Work")


class Keepsakes:
    """Work that lasts as long as one question does, however many seats answer it meanwhile."""

    def __init__(self) -> None:
        self._moment = ""
        self._kept: dict[Hashable, Any] = {}

    def get(self, moment: str, key: Hashable, make: Callable[[], Work]) -> Work:
        if moment != self._moment:
            self._moment, self._kept = moment, {}
        if key not in self._kept:
            self._kept[key] = make()
        work: Work = self._kept[key]
        return work


@dataclass
class Ambience:
    """What a running table knows beyond what it saves."""

    online: Collection[int | None] = ()
    trouble: str = ""
    advice: Mapping[Asked, Advice] = field(default_factory=dict)
    keepsakes: Keepsakes = field(default_factory=Keepsakes)
    common: dict[Hashable, Snapshot] = field(default_factory=dict)
    """By the state as it is seen, so that viewers who see the same share the work."""


@dataclass(frozen=True)
class Sight:
    encounter: Encounter
    view: View
    snapshot: Snapshot
    _bot_prompt_ids: Mapping[int, str]
    _keepsakes: Keepsakes

    @property
    def game(self) -> AnyGame:
        return self.encounter.game

    def kept(self, key: Hashable, make: Callable[[], Work]) -> Work:
        """Made once for this moment. All viewers share it, so `key` must hold whose view it is
        unless the work is public."""
        return self._keepsakes.get(self.snapshot.moment, key, make)

    def bot_prompts(self) -> list[ChoicePrompt]:
        """For the host: the choices that they may make in a bot's place."""
        ids, view = self._bot_prompt_ids, self.view
        return [
            _prompt(self.game, view, ids[choice.seat], choice)
            for choice in choices_in(view.position.question)
            if choice.seat in ids
        ]

    def correctable(self) -> dict[int, dict[str, Any]]:
        """For the host: each combatant's fields that a correction can set, with their values."""
        seats = range(len(self.game.names)) if self.snapshot.you.role == "host" else ()
        return {seat: dict(self.game.correctable(self.view.state, seat)) for seat in seats}


def sight_of(table: SharedTable, person: int | None, ambience: Ambience) -> Sight:
    """Built up from the fight's view for this person's seats, and from what is public."""
    fight, roster = table.fight, table.roster
    person = person if person in roster.names else None
    own_seats = roster.seats_of(person)
    view = fight.view(own_seats)
    if (common := ambience.common.get(view.state)) is None:
        common = ambience.common[view.state] = _common_snapshot(table, view, ambience)
    own = {
        "you": Viewer(
            role="host" if person == HOST else "spectator" if person is None else "guest",
            person=person,
            name="" if person is None else roster.names[person],
            seats=own_seats,
        ),
        "prompts": _own_prompts(table, view, ambience),
        "roll": _roll(table, view) if table.may_roll(person) else None,
        "plans": [
            SealedPlan(id=table.prompt_id(seat), seat=seat, action=str(action))
            for seat, action in view.plans.items()
        ],
        "can_undo": table.may_undo(person),
    }
    overrulable = (one.seat for one in common.seats if one.bot and (one.waiting or one.sealed))
    ids = {seat: table.prompt_id(seat) for seat in overrulable} if person == HOST else {}
    return Sight(fight.encounter, view, common.model_copy(update=own), ids, ambience.keepsakes)


def _common_snapshot(table: SharedTable, view: View, ambience: Ambience) -> Snapshot:
    """What everybody who sees this state is told, with nothing of the viewer's own."""
    fight, roster = table.fight, table.roster
    return Snapshot(
        table=roster.table,
        version=roster.version,
        moment=table.moment,
        fight=table.record.id or 0,
        earlier_fights=roster.earlier_fights,
        system=fight.encounter.system,
        title=fight.encounter.title,
        rounds=view.rounds,
        over=fight.over,
        winner=fight.winner,
        awaited=fight.awaited(),
        trouble=ambience.trouble,
        options=table.options.model_copy(),
        you=_NOBODY,
        people=[Person(id=p, name=n, online=p in ambience.online) for p, n in roster.names.items()],
        seats=[_seat(table, view, seat) for seat in range(len(table.game.names))],
        prompts=[],
        roll=None,
        plans=[],
        can_undo=False,
        log_start=max(0, len(view.log) - RECENT_LINES),
        log=ambience.keepsakes.get(
            table.moment, len(view.log), partial(log_of, view, -RECENT_LINES)
        ),
    )


def advised(sight: Sight, table: SharedTable, ambience: Ambience) -> Sight:
    """The same sight, with the advice that has arrived since."""
    prompts = _own_prompts(table, sight.view, ambience)
    return replace(sight, snapshot=sight.snapshot.model_copy(update={"prompts": prompts}))


def log_of(view: View, start: int) -> list[SavedLine]:
    return list(map(_saved_line, view.log[start:]))


def _seat(table: SharedTable, view: View, seat: int) -> Seat:
    game = table.game
    return Seat(
        seat=seat,
        name=game.names[seat],
        side=game.sides[game.side_of[seat]],
        played_by=_played_by(table, seat),
        person=table.roster.holders.get(seat),
        bot=table.bots.get(seat),
        waiting=seat in view.waiting,
        sealed=seat in table.fight.now.sealed,
        status=game.status(view.state, seat),
    )


def _played_by(table: SharedTable, seat: int) -> Literal["person", "bot", "open", "rules"]:
    if seat in table.bots:
        return "bot"
    if seat in table.roster.holders:
        return "person"
    return "rules" if table.game.plays_itself(seat) else "open"


def _own_prompts(table: SharedTable, view: View, ambience: Ambience) -> list[ChoicePrompt]:
    prompts = []
    for choice in choices_in(view.position.question):
        if choice.seat in view.seats and choice.seat in view.waiting:
            asked = table.prompt_id(choice.seat), view.seats
            make = partial(_prompt, table.game, view, asked[0], choice)
            prompt = ambience.keepsakes.get(table.moment, asked, make)
            advice = ambience.advice.get(asked) if table.options.advice else None
            prompts.append(prompt.model_copy(update={"advice": advice}) if advice else prompt)
    return prompts


def _prompt(game: AnyGame, view: View, prompt_id: str, choice: Choice) -> ChoicePrompt:
    seat, actions = choice
    return ChoicePrompt(
        id=prompt_id,
        seat=seat,
        simultaneous=isinstance(view.position.question, Plans),
        actions=[_legal_action(str(one), game.describe(view, seat, one)) for one in actions],
    )


@lru_cache(maxsize=16_384)
def _legal_action(action: str, description: str) -> LegalAction:
    return LegalAction(action=action, description=description)


def _roll(table: SharedTable, view: View) -> RollPrompt:
    roll = view.position.question
    assert isinstance(roll, Roll)
    seat, dice, purpose = roll
    return RollPrompt(
        id=table.moment, seat=seat, count=dice.count, sides=dice.sides, purpose=purpose
    )
