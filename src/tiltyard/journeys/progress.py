"""How far a party has come on a journey. The fights themselves are saved as any others are."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, Field

from tiltyard.engine.carry_over import Stock
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import begin
from tiltyard.fight.fight import Fight
from tiltyard.fight.options import TableOptions
from tiltyard.files.encounter import Encounter
from tiltyard.journeys.journey import Journey, Stop, Wear

Who = TypeVar("Who")


class PlayedFight(Protocol):
    """What a journey needs to know of the table at which one of its fights is played."""

    fight: Fight
    fight_id: int | None
    bots: dict[int, str]
    options: TableOptions


class FightResult(BaseModel, defer_build=True):
    stop: int
    fight: int | None
    """The saved fight's number, or None if it could not be saved."""
    won: bool


class JourneyProgress(BaseModel, defer_build=True):
    """The part of a playthrough that changes, as it is saved."""

    at: int = 0
    """The stop of the next fight, or the number of stops once the journey is over."""
    wear: Wear = ()
    fight: int | None = None
    """The saved fight, once it has begun."""
    rematch: bool = False
    """That fight is a rematch of the last victory, whose result it replaces only if it is won."""
    past: list[FightResult] = []
    policies: dict[str, str] = {}
    """The bots, by combatant or side."""
    options: TableOptions = Field(default_factory=TableOptions)
    table: str | None = None
    """The shared table that it was last played at."""
    holders: dict[str, int] | None = None
    """While that table plays something else: the person who had each combatant or side."""

    @property
    def fights(self) -> set[int]:
        """The numbers of the present fight and of all that have counted."""
        numbers = (self.fight, *(one.fight for one in self.past))
        return {number for number in numbers if number is not None}


class PartyMember(NamedTuple):
    name: str
    stocks: list[Stock]
    out: bool


class Milestone(NamedTuple):
    stop: Stop
    status: str
    """One of "passed", "next" and "ahead"."""
    defeats: int
    fight: int | None
    """The number of the latest fight that was finished here."""


class JourneySummary(NamedTuple):
    id: int
    system: str
    title: str
    next: str | None
    """The title of the next fight, or None once the journey is over."""
    fights_won: int
    fights: int
    defeats: int
    played_at: float


class Playthrough:
    """One party's way through a journey."""

    def __init__(self, journey: Journey, progress: JourneyProgress | None = None) -> None:
        self.journey = journey
        self.progress = progress or JourneyProgress(at=journey.fights()[0])
        self.under_way: Fight | None = None
        self.id: int | None = None
        self.revision, self.played_at = 0, 0.0

    @property
    def finished(self) -> bool:
        return self.progress.at == len(self.journey.stops)

    @property
    def place(self) -> int | None:
        """The stop of the fight that is under way, or else of the next if there is one."""
        if self.progress.rematch:
            return self.progress.past[-1].stop
        return None if self.finished else self.progress.at

    @property
    def defeats(self) -> int:
        return sum(not one.won for one in self.progress.past)

    @property
    def encounter(self) -> Encounter:
        """The present or next fight, with the party as the last one left it."""
        if self.under_way:
            return self.under_way.opening
        return self.journey.stops[self.progress.at].entered_with(self.progress.wear)

    @property
    def ahead(self) -> Journey:
        """The stops from the present or next fight to the next rest."""
        return self.journey.ahead(self._place)

    def remember_seats(self, table: PlayedFight) -> None:
        self.progress.options = table.options.model_copy()
        self.progress.policies = self.by_name(table.fight.encounter.game, table.bots)

    def by_name(self, game: AnyGame, players: Mapping[int, Who]) -> dict[str, Who]:
        """Key the party's players by name and the others by side, which last between stops."""
        members = len(self.journey.party)
        return {
            game.names[seat] if seat < members else game.sides[game.side_of[seat]]: player
            for seat, player in players.items()
            if seat < members or (seat < len(game.names) and game.side_of[seat])
        }

    def start_over(self, table: PlayedFight) -> bool:
        """Make way for a rematch of this fight, or give False if the journey has left it behind.

        A victory is counted first, so that it cannot be lost. Any other fight is set aside.
        """
        progress, number = self.progress, table.fight_id
        if number is not None and number == progress.fight:
            if not _is_won(table.fight):
                return True
            self.follow(table)
        last = progress.past[-1] if progress.past and progress.fight is None else None
        if number is None or not (last and last.won and last.fight == number):
            return False
        progress.rematch = True
        return True

    def follow(self, table: PlayedFight) -> None:
        """Take note of the present fight. If it is over, move on, or go back to the last rest."""
        fight, progress, journey = table.fight, self.progress, self.journey
        self.remember_seats(table)
        self.under_way, progress.fight = (None, None) if fight.over else (fight, table.fight_id)
        if not fight.over:
            return
        at, won = self._place, _is_won(fight)
        if progress.rematch:
            progress.rematch = False
            if not won:
                return
            progress.past.pop()
        progress.past.append(FightResult(stop=at, fight=table.fight_id, won=won))
        ahead = journey.fights(at + 1 if won else journey.checkpoint(at))
        progress.at, progress.wear = ahead[0] if ahead else len(journey.stops), ()
        if won and progress.at in journey.stretch(at):
            game, state = fight.encounter.game, fight.now.position.state
            following = journey.stops[progress.at].fresh.game
            progress.wear = journey.wear_after(game, state, following)

    def odds_arguments(self) -> tuple[Journey, int, Encounter, tuple[Any, Any] | None]:
        """Give the arguments of `stretch_odds`. A fight under way is as a spectator sees it."""
        if self.under_way is None:
            return self.journey, self.progress.at, self.encounter, None
        seen = self.under_way.view().position
        return self.journey, self._place, self.under_way.encounter, (seen.state, seen.inner)

    @property
    def _place(self) -> int:
        assert self.place is not None
        return self.place

    # What to show.

    def summary(self) -> JourneySummary:
        fights, at = self.journey.fights(), self.progress.at
        return JourneySummary(
            id=self.id or 0,
            system=self.journey.system,
            title=self.journey.title,
            next=None if self.finished else self.journey.stops[at].title,
            fights_won=sum(fight < at for fight in fights),
            fights=len(fights),
            defeats=self.defeats,
            played_at=self.played_at,
        )

    def party(self) -> list[PartyMember]:
        if self.place is None:
            return []
        game = (self.under_way.encounter if self.under_way else self.encounter).game
        state = (self.under_way.view().position if self.under_way else begin(game, ignore)).state
        members = []
        for seat, name in enumerate(self.journey.party):
            status = game.status(state, seat)
            stocks = [Stock(one, status[one], whole) for one, whole in game.stocks(seat).items()]
            out = game.is_out(state, seat)
            members.append(PartyMember(name, [one for one in stocks if one.whole], out))
        return members

    def road(self) -> list[Milestone]:
        here, milestones = self.progress.at, []
        for at, stop in enumerate(self.journey.stops):
            fought = [one for one in self.progress.past if one.stop == at]
            defeats, latest = sum(not one.won for one in fought), fought[-1] if fought else None
            status = "passed" if at < here else "next" if at == here else "ahead"
            milestones.append(Milestone(stop, status, defeats, latest.fight if latest else None))
        return milestones

    def news(self) -> list[str]:
        """Tell what has happened between the last fight and the next."""
        journey, progress, stops = self.journey, self.progress, self.journey.stops
        last = progress.past[-1] if progress.past else None
        if last and progress.rematch:
            return [f"A rematch of {stops[last.stop].title}. The victory there stands."]
        since, lines = 0, [journey.about]
        if last and last.won:
            since, lines = last.stop + 1, [f"Victory: {stops[last.stop].title}."]
        elif last:
            since = journey.checkpoint(last.stop)
            rests = stops[since].kind == "rest"
            place = stops[since].title if rests else "the start"
            lines = [
                f"Defeat: {stops[last.stop].title}. The party returns to {place}, restored, "
                "and so is every foe beyond it."
            ]
            since += rests
        for stop in stops[since : progress.at]:
            upshot = self.detail(stop) if stop.kind == "find" else "The party is restored."
            lines.append(" ".join(filter(None, [f"{stop.title}.", stop.about, upshot])))
        if self.finished:
            defeats = {0: "no defeat", 1: "one defeat"}.get(self.defeats, f"{self.defeats} defeats")
            lines.append(f"The journey is over, after {defeats}.")
        return [line for line in lines if line]

    def detail(self, stop: Stop) -> str:
        if stop.kind == "find":
            return f"{stop.detail}. {stop.effect}".strip()
        return stop.detail or self.journey.game_class.resting_place


def _is_won(fight: Fight) -> bool:
    return fight.winner == fight.encounter.game.sides[0]
