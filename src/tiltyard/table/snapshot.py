"""What one viewer is told of a table."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from tiltyard.fight.options import TableOptions
from tiltyard.fight.saves import LogLine
from tiltyard.solver.results import ScoredAction


class Viewer(BaseModel, defer_build=True):
    role: Literal["host", "guest", "spectator"]
    person: int | None = Field(description="0 for the host, null for somebody who has not joined.")
    name: str
    seats: list[int]


class Person(BaseModel, defer_build=True):
    id: int
    name: str
    online: bool
    claims: int | None = Field(description="The guest that they say they are, on a new device.")


class Seat(BaseModel, defer_build=True):
    seat: int
    name: str
    side: str
    played_by: Literal["person", "bot", "open", "rules"]
    person: int | None
    bot: str | None = Field(description="The bot's policy.")
    takes_orders: bool = Field(description="The host may choose in its bot's place.")
    waiting: bool = Field(description="The fight waits for this seat to choose.")
    sealed: bool = Field(description="It has sealed a plan.")
    status: dict[str, Any] = Field(description="Its changing figures, as this viewer knows them.")


class LegalAction(BaseModel, defer_build=True):
    action: str
    description: str


class SeatAdvice(BaseModel, defer_build=True):
    method: Literal["exact", "estimate"]
    actions: tuple[ScoredAction, ...] = Field(description="Best first.")
    win: dict[str, float] = Field(description="By side. Empty in an estimate.")
    note: str = Field(description="Why this is an estimate, or why there is none.")
    goal: str = Field(
        default="",
        description="In a journey, where the party must get to for `win` and the scores to count "
        "it as won. Empty if they are for this fight alone.",
    )
    provisional: bool = Field(default=False, description="Better figures are on their way.")


class ChoicePrompt(BaseModel, defer_build=True):
    id: str
    seat: int
    simultaneous: bool = Field(description="The answer is a plan, sealed until all are in.")
    actions: list[LegalAction]
    advice: SeatAdvice | None = Field(
        default=None, description="Null while it is worked out, or if it is off."
    )


class RollPrompt(BaseModel, defer_build=True):
    id: str
    seat: int | None
    count: int
    sides: int = Field(description="Of the largest die.")
    purpose: str
    notation: str = Field(description="The dice as the rules write them, such as `d8!+d6+2`.")
    remark: str = Field(description="How to give the faces of mixed or exploding dice.")


class SealedPlan(BaseModel, defer_build=True):
    id: str = Field(description="The prompt that it answered, by which it can be withdrawn.")
    seat: int
    action: str


class JourneyNews(BaseModel, defer_build=True):
    id: int
    title: str
    counts: bool = Field(description="This fight is one of its stops, and no other encounter.")
    finished: bool
    story: list[str] = Field(description="What led to this fight. Once it is over, what follows.")


class Snapshot(BaseModel, defer_build=True):
    table: str
    version: int = Field(description="Rises with every saved change.")
    moment: str = Field(description="Names the present question. Never used for another.")
    fight: int = Field(description="0 if it has been deleted, until the table plays on.")
    earlier_fights: list[int]
    journey: JourneyNews | None = Field(description="The one that is played at this table.")
    system: str
    title: str
    rounds: int
    over: bool
    winner: str | None
    awaited: str = Field(description="What the fight waits for, as a clause.")
    trouble: str = Field(description="Why the bots have stopped, if they have.")
    options: TableOptions
    you: Viewer
    people: list[Person]
    seats: list[Seat]
    prompts: list[ChoicePrompt] = Field(description="The choices that you have to make.")
    roll: RollPrompt | None = Field(description="Real dice whose faces you may give.")
    plans: list[SealedPlan] = Field(description="Your own sealed plans.")
    can_undo: bool
    undo: str = Field(description="What your undo would take back, or nothing.")
    undo_round: str = Field(description="The same for the host's undo of a whole round.")
    since: int = Field(description="The index in the whole log of your last settled choice.")
    log_start: int = Field(description="How many earlier lines `log` leaves out.")
    log: list[LogLine]
