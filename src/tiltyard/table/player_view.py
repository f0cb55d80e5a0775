"""A table as one viewer may see it. Pages, pushes and the API show nothing else."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Plans, Roll, choices_in
from tiltyard.engine.view import View
from tiltyard.fight.journal import Acted
from tiltyard.fight.options import TableOptions
from tiltyard.fight.saves import LogLine
from tiltyard.fight.state import FightState
from tiltyard.fight.worlds import known_statuses
from tiltyard.table.people import HOST
from tiltyard.table.seating import Player
from tiltyard.table.snapshot import (
    ChoicePrompt,
    JourneyNews,
    LegalAction,
    Person,
    RollPrompt,
    SealedPlan,
    Seat,
    SeatAdvice,
    Snapshot,
    Viewer,
)
from tiltyard.table.table import Table
from tiltyard.table.view_cache import ViewCache

RECENT_LINES = 60
RESTART = "Any change at the table starts it again."

AdviceKey = tuple[str, frozenset[int], frozenset[tuple[int, Hashable]]]
"""A prompt's id, and the seats and sealed plans that the advice beside it takes into account."""


@dataclass
class RuntimeState:
    """What a running table knows beyond what it saves."""

    online: Collection[int | None] = ()
    trouble: str = ""
    advice: dict[AdviceKey, SeatAdvice] = field(default_factory=dict)
    cache: ViewCache = field(default_factory=ViewCache)


class PublicView(NamedTuple):
    """What everybody at a table is told alike."""

    id: str
    version: int
    moment: str
    fight: int
    journey: JourneyNews | None
    over: bool
    winner: str | None
    trouble: str
    options: TableOptions
    names: Mapping[int, str]
    """By person."""
    claims: Mapping[int, int]
    online: frozenset[int | None]
    players: Mapping[int, Player]
    """By seat. An open seat has none, and nor has one that the rules play."""
    waiting: list[int]
    sealed: frozenset[int]


def public_view(table: Table, runtime: RuntimeState, journey: JourneyNews | None) -> PublicView:
    fight, people = table.fight, table.people
    return PublicView(
        id=people.table,
        version=people.version,
        moment=table.question_id,
        fight=table.fight_id or 0,
        journey=journey,
        over=fight.over,
        winner=fight.winner,
        trouble=runtime.trouble or (table.stopped and f"{table.stopped} {RESTART}"),
        options=table.options,
        names=dict(people.names),
        claims=dict(people.claims),
        online=frozenset(runtime.online),
        players={**people.holders, **table.bots},
        waiting=[choice.seat for choice in fight.pending],
        sealed=frozenset(fight.now.sealed),
    )


class PlayerView:
    """Built up from what a person's seats may see, and from what is public.

    Most of it is worked out only when it is asked for, so it is good until the table next changes.
    """

    def __init__(
        self, table: Table, person: int | None, public: PublicView, runtime: RuntimeState
    ) -> None:
        self._table, self._advice = table, runtime.advice
        self.public, self.cache = public, runtime.cache
        self.person = person if person in public.names else None
        self.seats = table.seats_in_view(self.person)
        self.encounter, self.game = table.fight.encounter, table.game
        now = table.fight.now
        turn = table.people.epoch, now.turn
        self._last = self.cache.get(
            ("last choice", self.person), (turn, self.seats), self._last_choice
        )
        # A fight that was resumed from its last state has nothing new to tell.
        first = table.fight.history[0].log_length if table.fight.first_undoable else 0
        self.since = self._last.log_length if self._last else first
        self.view = view = table.view_of(self.person, self.since)
        self.sight = *turn, view.seats, view.borrowed
        """Stands for the position as this viewer sees it. Sealing a plan leaves it the same."""
        self.asked = [seat for seat in view.waiting if seat in view.seats]
        """The seats for which the viewer has to choose, with the present one first."""
        self.log_readers = frozenset(self.seats) if now.secret_lines else None
        """Whose log it is, if it has secret lines and so differs from one viewer to the next."""

    @property
    def role(self) -> Literal["host", "guest", "spectator"]:
        return "host" if self.person == HOST else "spectator" if self.person is None else "guest"

    @property
    def side(self) -> int | None:
        """The viewer's side, unless they play none or several."""
        sides = {self.game.side_of[seat] for seat in self.seats}
        return sides.pop() if len(sides) == 1 else None

    @property
    def log_start(self) -> int:
        return max(0, len(self.view.log) - RECENT_LINES)

    @property
    def sight_before(self) -> Hashable:
        """What `sight` was at the viewer's last settled choice, if there has been one."""
        return self._last and (self.sight[0], self._last.turn, frozenset(self.seats), frozenset())

    def before(self) -> tuple[AnyGame, View]:
        """Give the view at that choice, with the game of the combatants who were there then."""
        assert self._last
        seated = [seat for seat in self.seats if seat < len(self._last.game.names)]
        return self._last.game, self._table.fight.view(seated, self._last)

    def undos(self) -> tuple[str, str]:
        """Say what the viewer's undo would take back, if anything, and their undo of a round."""
        chooser = self.cache.get("unseen", self.public.version, self._table.last_unseen_chooser)
        if self.person != HOST and chooser not in self.seats:
            return "", ""
        step = self._table.undoable(self.person)
        whole = self._table.undoable(self.person, whole_round=True)
        return step.words if step else "", whole.words if whole else ""

    def prompt_id(self, seat: int) -> str:
        return self._table.prompt_id(seat)

    def actions(self, seat: int) -> dict[str, str]:
        """Give each action that a seat is offered, with its description."""

        def described() -> dict[str, str]:
            view, describe = self.view, self.game.describe
            choice = next(one for one in choices_in(view.position.question) if one.seat == seat)
            return {str(action): describe(view, seat, action) for action in choice.actions}

        return self.cache.get(("actions", seat), (self.sight, len(self.view.log)), described)

    def advice_key(self, seat: int) -> AdviceKey:
        return self.prompt_id(seat), self.view.seats, frozenset(self.view.plans.items())

    def advice(self, seat: int) -> SeatAdvice | None:
        return self._advice.get(self.advice_key(seat)) if self.public.options.advice else None

    @property
    def is_planning(self) -> bool:
        return isinstance(self.view.position.question, Plans)

    def prompt(self, seat: int) -> ChoicePrompt:
        actions = self.actions(seat).items()
        return ChoicePrompt(
            id=self.prompt_id(seat),
            seat=seat,
            simultaneous=self.is_planning,
            actions=[LegalAction(action=action, description=words) for action, words in actions],
            advice=self.advice(seat),
        )

    @property
    def roll(self) -> RollPrompt | None:
        """The real dice whose faces the viewer may give."""
        roll = self.view.position.question
        if not (isinstance(roll, Roll) and self._table.may_roll(self.person)):
            return None
        return RollPrompt(
            id=self.public.moment,
            seat=roll.seat,
            count=roll.dice.count,
            sides=roll.dice.sides,
            purpose=roll.purpose,
            notation=str(roll.dice),
            remark=roll.dice.remark.removeprefix(", "),
        )

    @property
    def open_seats(self) -> list[int]:
        return [seat for seat in range(len(self.game.names)) if self._played_by(seat) == "open"]

    @cached_property
    def snapshot(self) -> Snapshot:
        public, view, (undo, undo_round) = self.public, self.view, self.undos()
        name = "" if self.person is None else public.names[self.person]
        return Snapshot(
            table=public.id,
            version=public.version,
            moment=public.moment,
            fight=public.fight,
            earlier_fights=self._table.people.earlier_fights,
            journey=public.journey,
            system=self.encounter.system,
            title=self.encounter.title,
            rounds=view.rounds,
            over=public.over,
            winner=public.winner,
            awaited=self._table.fight.awaited(),
            trouble=public.trouble,
            options=public.options.model_copy(),
            you=Viewer(role=self.role, person=self.person, name=name, seats=self.seats),
            people=[
                Person(id=one, name=its, online=one in public.online, claims=public.claims.get(one))
                for one, its in public.names.items()
            ],
            seats=self._seats(),
            prompts=list(map(self.prompt, self.asked)),
            roll=self.roll,
            plans=[
                SealedPlan(id=self.prompt_id(seat), seat=seat, action=str(action))
                for seat, action in view.plans.items()
            ],
            can_undo=bool(undo),
            undo=undo,
            undo_round=undo_round,
            since=self.since,
            log_start=self.log_start,
            log=self.cache.get(
                "log lines",
                (public.moment, len(view.log), self.log_readers),
                lambda: log_of(view, self.log_start),
            ),
        )

    def _seats(self) -> list[Seat]:
        game = self.game
        return [
            Seat(
                seat=seat,
                name=game.names[seat],
                side=game.sides[game.side_of[seat]],
                played_by=self._played_by(seat),
                person=self._table.people.holders.get(seat),
                bot=self._table.bots.get(seat),
                takes_orders=self._table.takes_orders(seat),
                waiting=seat in self.public.waiting,
                sealed=seat in self.public.sealed,
                status=status,
            )
            for seat, status in enumerate(known_statuses(game, self.view))
        ]

    def _played_by(self, seat: int) -> Literal["person", "bot", "open", "rules"]:
        if seat in self.public.players:
            return "bot" if seat in self._table.bots else "person"
        return "rules" if self.game.plays_itself(seat) else "open"

    def _last_choice(self) -> FightState | None:
        """Find the state before the viewer's last settled choice, from which their news begins.

        A spectator, or somebody who had fallen by then, gets that of the last choice by anybody.
        """
        seats = self.seats
        for step in self._table.fight.steps_back():
            if isinstance(step.entry, Acted) and not step.still_sealed:
                game, state = step.before.game, step.before.position.state
                if step.entry.seat in seats or standing_seats(game, state).isdisjoint(seats):
                    return step.before
        return None


@lru_cache(maxsize=4096)
def standing_seats(game: AnyGame, state: Hashable) -> frozenset[int]:
    """Every viewer asks about the same few states, each of which the rules must run to read."""
    return frozenset(seat for seat in range(len(game.names)) if not game.is_out(state, seat))


def log_of(view: View, start: int) -> list[LogLine]:
    return [LogLine.model_validate(vars(line)) for line in view.log[start:]]
