"""A fight at one instant, and how it comes to rest at the next real question."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tiltyard.engine.events import NEW_ROUND, Event, Line, Names, Staged, Tell
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Roll, choices_in
from tiltyard.engine.stepping import Watch, advance
from tiltyard.files.encounter import Encounter

_MOST_FORCED_STEPS = 10_000


class FightState(NamedTuple):
    """Everything that an undo puts back."""

    encounter: Encounter
    """It includes everybody whom a game master has added."""
    position: Position
    sealed: Mapping[int, Action]
    """Plans wait here, outside the state, until all are in."""
    rounds: int = 0
    turn: int = 0
    """How many questions have been settled. Sealing one plan of several does not move it."""
    dice_rolled: int = 0
    log_length: int = 0
    secret_lines: int = 0
    """How many lines of the log are secrets."""

    @property
    def game(self) -> AnyGame:
        return self.encounter.game

    @property
    def pending(self) -> tuple[Choice, ...]:
        return tuple(
            choice
            for choice in choices_in(self.position.question)
            if len(choice.actions) > 1 and choice.seat not in self.sealed
        )

    def plans(self) -> tuple[Action, ...]:
        """Give the answer to `Plans`, once nobody is `pending`."""
        choices = choices_in(self.position.question)
        return tuple(self.sealed.get(seat, actions[0]) for seat, actions in choices)


class NoDice(NamedTuple):
    """A roll with no dice in it, which nobody is asked to make."""

    seat: int | None
    purpose: str

    def told(self, names: Names) -> str:
        roller = "The table" if self.seat is None else names[self.seat]
        return f"{roller} has no dice to roll {self.purpose}".rstrip() + "."


def past_forced_choices(
    game: AnyGame, position: Position, tell: Tell, watch: Watch | None = None
) -> Position:
    """Take every choice that has only one action, and every roll of no dice."""
    for _ in range(_MOST_FORCED_STEPS):
        question = position.question
        choices = choices_in(question)
        if isinstance(question, Roll) and not question.dice.count:
            tell(NoDice(question.seat, question.purpose))
            answer = question.dice.read(())
        elif isinstance(question, Roll | Over) or any(len(c.actions) > 1 for c in choices):
            return position
        else:
            forced = tuple(choice.actions[0] for choice in choices)
            answer = forced if isinstance(question, Plans) else forced[0]
        if watch:
            watch(position, answer)
        position = advance(game, position, answer, tell)
    return position._replace(question=Over(None, "Nobody can change anything more."))


def narrate(events: Iterable[Event], names: Names, rounds: int) -> tuple[list[Line], int]:
    """Write a line for each event, and count the rounds that have begun after them."""
    lines = []
    for event in events:
        if event is NEW_ROUND:
            rounds += 1
            lines.append(Line("round", f"Round {rounds}"))
        else:
            detail = event.event if isinstance(event, Staged) else event
            lines.append(Line(type(detail).__name__, event.told(names), detail=detail))
    return lines, rounds
