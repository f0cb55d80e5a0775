"""A fight in progress: an encounter and a journal of answers."""

import random
import secrets
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from tiltyard.engine.dice import seeded_faces, seeded_number
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import (
    IllegalActionError,
    IllegalRollError,
    InputError,
    listing,
    suggest,
)
from tiltyard.engine.events import NEW_ROUND, Event, Line, Staged
from tiltyard.engine.journal import Acted, Entry, Noted, Rolled
from tiltyard.engine.position import Position, advance, begin, seen_from
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Question, Roll, choices_in
from tiltyard.engine.text import fold, match
from tiltyard.engine.view import View

_MOST_FORCED_STEPS = 10_000


class Moment(NamedTuple):
    """Everything that an undo puts back."""

    position: Position
    sealed: Mapping[int, Action]
    """Plans wait here, outside the state, until all are in."""
    rounds: int = 0
    turn: int = 0
    """How many questions have been settled. Sealing one plan of several does not move it."""
    dice_rolled: int = 0
    log_length: int = 0


class Fight:
    """One fight. A refused answer raises `InputError` and changes nothing."""

    def __init__(self, encounter: Encounter, seed: int | None = None) -> None:
        self.encounter = encounter
        self.seed = secrets.randbits(63) if seed is None else seed
        self._game = encounter.game
        self._journal: list[Entry] = []
        self._log: list[Line] = []
        events: list[Event] = []
        position = begin(self._game, events.append)
        # One moment before each entry that can still be undone, and then the present.
        self._moments = [self._settle(Moment(position, {}), [], events)]

    # Looking.

    @property
    def now(self) -> Moment:
        """The whole truth, secrets included. Show players a `view` instead."""
        return self._moments[-1]

    @property
    def question(self) -> Question:
        return self.now.position.question

    @property
    def over(self) -> bool:
        return isinstance(self.question, Over)

    @property
    def winner(self) -> str | None:
        return self.question.winner if isinstance(self.question, Over) else None

    @property
    def journal(self) -> Sequence[Entry]:
        return self._journal

    @property
    def log(self) -> Sequence[Line]:
        return self._log

    @property
    def pending(self) -> tuple[Choice, ...]:
        """The choices that still wait for an answer."""
        return tuple(
            choice
            for choice in choices_in(self.question)
            if len(choice.actions) > 1 and choice.seat not in self.now.sealed
        )

    def actions(self) -> dict[str, list[str]]:
        """The legal actions of everybody who has yet to choose, by name."""
        return {self._game.names[seat]: list(map(str, actions)) for seat, actions in self.pending}

    def combatants(self) -> dict[str, dict[str, Any]]:
        """Everybody's changing figures, by name."""
        state = self.now.position.state
        return {name: self._game.status(state, seat) for seat, name in enumerate(self._game.names)}

    def view(self, seats: Collection[int] = ()) -> View:
        """The fight as these seats may see it. Every picture, hint and bot starts from here."""
        return View(
            seats=frozenset(seats),
            position=seen_from(self._game, self.now.position, seats),
            rounds=self.now.rounds,
            waiting=tuple(choice.seat for choice in self.pending),
            plans={seat: self.now.sealed[seat] for seat in seats if seat in self.now.sealed},
            log=tuple(self._log),
        )

    def public_journal(self) -> Sequence[Entry]:
        """The journal up to the last moment at which nobody held a secret."""
        for undone, moment in enumerate(reversed(self._moments)):
            state = moment.position.state
            if self.over or not (moment.sealed or self._game.seen_by(state, ()) != state):
                return self._journal[: len(self._journal) - undone]
        return ()

    def bot_random(self, seat: int) -> random.Random:
        """Randomness for a bot's present choice, which reveals nothing of dice or plans."""
        return random.Random(seeded_number(self.seed, "bot", self.now.turn, seat))

    def seat(self, name: str) -> int:
        return self._game.names.index(match(name, self._game.names, "combatant called"))

    # Answering.

    def act(self, who: str | int, action: Action) -> None:
        """Make a choice, or seal a plan, for a combatant given by name or seat."""
        seat = self.seat(who) if isinstance(who, str) else who
        action = self.parse(seat, str(action))
        entry, question = Acted(seat, str(action)), self.question
        if isinstance(question, Choice):
            line = Line("choice", f"{self._game.names[seat]}: {action}", seat)
            self._answer(entry, self.now, action, [line])
            return
        sealed = {**self.now.sealed, seat: action}
        if len(self.pending) > 1:
            self._record(entry, self.now._replace(sealed=sealed))
            return
        plans = tuple(sealed.get(seat, actions[0]) for seat, actions in choices_in(question))
        self._answer(entry, self.now._replace(sealed={}), plans, [])

    def parse(self, seat: int, text: str) -> Action:
        """The legal action that `text` spells for this seat."""
        if seat not in range(len(self._game.names)):
            raise InputError(f"there is no seat {seat!r}. Give 0 to {len(self._game.names) - 1}.")
        name = self._game.names[seat]
        choice = next((choice for choice in self.pending if choice.seat == seat), None)
        if choice is None:
            raise IllegalActionError(f"{name} has nothing to choose now: {self.awaited()}.")
        for spell in (str, fold):
            for action in choice.actions:
                if spell(str(action)) == spell(text):
                    return action
        reason = self._game.why_not(self.view([seat]), seat, text)
        help_ = " ".join(filter(None, [reason, suggest(text, choice.actions)]))
        raise IllegalActionError(f"{text!r} is not a legal action for {name} now. {help_}")

    def roll(self, faces: Sequence[int] | None = None) -> tuple[int, ...]:
        """Answer a roll with the faces of real dice, or else from the seed."""
        self._roll(faces, typed=faces is not None)
        entry = self._journal[-1]
        assert isinstance(entry, Rolled)
        return entry.faces

    def apply(self, entry: Entry) -> None:
        """Replay one entry of a journal."""
        match entry:
            case Acted(seat, action):
                self.act(seat, action)
            case Rolled(faces, typed):
                self._roll(faces, typed)
            case Noted(text):
                self._log.append(Line("note", text))
                self._record(entry, self.now._replace(log_length=len(self._log)))

    def undo(self, seats: Collection[int] | None = None) -> None:
        """Take back the last typed roll or action (of these seats), and all that followed it."""
        earliest = len(self._journal) - len(self._moments) + 1
        for index in reversed(range(earliest, len(self._journal))):
            entry = self._journal[index]
            if isinstance(entry, Acted) and (seats is None or entry.seat in seats):
                # The action is left out because it may have been a secret plan.
                what = f"{self._game.names[entry.seat]}'s last choice"
            elif isinstance(entry, Rolled) and entry.typed:
                what = f"the roll of {' '.join(map(str, entry.faces))}"
            else:
                continue
            notes = [later for later in self._journal[index:] if isinstance(later, Noted)]
            del self._journal[index:], self._moments[index - earliest + 1 :]
            del self._log[self.now.log_length :]
            for note in (*notes, Noted(f"Undo: {what} is taken back.")):
                self.apply(note)
            return
        raise InputError("there is nothing to undo.")

    def resume_from(self, moment: Moment, journal: Sequence[Entry], log: Sequence[Line]) -> None:
        """Carry on from a stored moment, with a past that can be read but not undone."""
        self._journal, self._log, self._moments = list(journal), list(log), [moment]
        if not self.over:
            # A corrected rule may have left only one action where there were several.
            self._moments = [self._settle(moment, [], [])]

    def awaited(self) -> str:
        """What the fight is waiting for, as a clause."""
        question = self.question
        if isinstance(question, Over):
            return "the fight is over"
        if isinstance(question, Roll):
            return f"the fight waits for a roll of {question.dice} {question.purpose}"
        return f"the fight waits for {listing(self.actions(), 'and')} to choose"

    def _roll(self, faces: Sequence[int] | None, typed: bool) -> None:
        roll, now = self.question, self.now
        if not isinstance(roll, Roll):
            raise IllegalRollError(f"no dice are wanted now: {self.awaited()}.")
        shown = seeded_faces(self.seed, now.dice_rolled, roll.dice) if faces is None else faces
        shown = tuple(shown)
        roll.dice.check(shown)
        roller = "The table" if roll.seat is None else self._game.names[roll.seat]
        text = f"{roller} rolls {roll.purpose}: {' '.join(map(str, shown))}"
        line = Line("roll", text, roll.seat, shown, roll.dice.sides, roll)
        now = now._replace(dice_rolled=now.dice_rolled + len(shown))
        self._answer(Rolled(shown, typed), now, roll.dice.read(shown), [line])

    def _answer(self, entry: Entry, now: Moment, answer: Hashable, lines: list[Line]) -> None:
        events: list[Event] = []
        position = advance(self._game, now.position, answer, events.append)
        moment = now._replace(position=position, turn=now.turn + 1)
        self._record(entry, self._settle(moment, lines, events))

    def _record(self, entry: Entry, moment: Moment) -> None:
        self._journal.append(entry)
        self._moments.append(moment)

    def _settle(self, moment: Moment, lines: list[Line], events: list[Event]) -> Moment:
        """Take every choice that has only one action, and write the log."""
        position, rounds = moment.position, moment.rounds
        for _ in range(_MOST_FORCED_STEPS):
            question = position.question
            choices = choices_in(question)
            if isinstance(question, Roll | Over) or any(len(c.actions) > 1 for c in choices):
                break
            forced = tuple(choice.actions[0] for choice in choices)
            answer = forced if isinstance(question, Plans) else forced[0]
            position = advance(self._game, position, answer, events.append)
        else:
            position = position._replace(question=Over(None, "Nobody can change anything more."))
        for event in events:
            if event is NEW_ROUND:
                rounds += 1
                lines.append(Line("round", f"Round {rounds}"))
            else:
                detail = event.event if isinstance(event, Staged) else event
                text = event.told(self._game.names)
                lines.append(Line(type(detail).__name__, text, detail=detail))
        if isinstance(position.question, Over):
            lines.append(Line("over", position.question.why))
        self._log += lines
        return moment._replace(position=position, rounds=rounds, log_length=len(self._log))
