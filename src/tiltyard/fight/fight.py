"""A fight in progress: an encounter and a journal of answers."""

import random
import secrets
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from tiltyard.engine.dice import seeded_faces, seeded_number
from tiltyard.engine.errors import (
    IllegalActionError,
    IllegalRollError,
    InputError,
    listing,
    suggest,
)
from tiltyard.engine.events import NEW_ROUND, Event, Line
from tiltyard.engine.game import AnyGame, seat_called
from tiltyard.engine.names import fold
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Question, Roll, choices_in
from tiltyard.engine.stepping import advance, begin, may_hide_at, seen_from
from tiltyard.engine.view import LogSoFar, Past, View
from tiltyard.fight import corrections
from tiltyard.fight.hidden import choice_line, hidden_actions, plan_lines, roll_is_hidden
from tiltyard.fight.journal import Acted, Corrected, JournalEntry, Noted, Rolled, last_action
from tiltyard.fight.recall import is_short, recall
from tiltyard.fight.state import FightState, narrate, past_forced_choices
from tiltyard.fight.undo import Transition, Undo, last_step
from tiltyard.files.encounter import Encounter
from tiltyard.notebooks import DrawnInNotebooks
from tiltyard.rules import Rules
from tiltyard.rules.running import Thrown


class Fight(DrawnInNotebooks):
    """One fight. A refused answer raises `InputError` and changes nothing."""

    def __init__(self, encounter: Encounter, seed: int | None = None) -> None:
        self.opening = encounter
        """The encounter as it began, from which the journal replays."""
        self.seed = secrets.randbits(63) if seed is None else seed
        self._journal: list[JournalEntry] = []
        self._log: list[Line] = []
        events: list[Event] = []
        position = begin(encounter.game, events.append)
        self._history = [self._settle(FightState(encounter, position, {}), [], events)]

    # Queries.

    @property
    def now(self) -> FightState:
        """The whole truth, secrets included. Show players a `view` instead."""
        return self._history[-1]

    @property
    def history(self) -> Sequence[FightState]:
        """The state before each entry that can still be undone, and then `now`."""
        return self._history

    @property
    def first_undoable(self) -> int:
        """The index in the journal of the entry that follows the first of `history`."""
        return len(self._journal) - len(self._history) + 1

    @property
    def encounter(self) -> Encounter:
        """The encounter with everybody who has joined. It is another object once one has."""
        return self.now.encounter

    @property
    def _game(self) -> AnyGame:
        return self.now.game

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
    def journal(self) -> Sequence[JournalEntry]:
        return self._journal

    @property
    def log(self) -> Sequence[Line]:
        """The whole log, secret rolls included. Show players a `view` instead."""
        return self._log

    @property
    def pending(self) -> tuple[Choice, ...]:
        """The choices that still wait for an answer."""
        return self.now.pending

    def actions(self) -> dict[str, list[str]]:
        """The legal actions of everybody who has yet to choose, by name."""
        return {self._game.names[seat]: list(map(str, actions)) for seat, actions in self.pending}

    def combatants(self) -> dict[str, dict[str, Any]]:
        """Everybody's changing figures, by name."""
        state = self.now.position.state
        return {name: self._game.status(state, seat) for seat, name in enumerate(self._game.names)}

    def view(
        self, seats: Collection[int] = (), at: FightState | None = None, *, since: int | None = None
    ) -> View:
        """The fight as these seats may see it. Every picture, hint and bot starts from here."""
        state = at or self.now
        log: Sequence[Line] = LogSoFar(self._log, state.log_length)
        view = View(
            seats=frozenset(seats),
            position=seen_from(state.game, state.position, seats),
            rounds=state.rounds,
            waiting=tuple(choice.seat for choice in state.pending),
            plans={seat: state.sealed[seat] for seat in seats if seat in state.sealed},
            log=tuple(line.seen_by(seats) for line in log) if state.secret_lines else log,
            since=since,
        )
        game = self.opening.game
        if (state.secret_lines or may_hide_at(game, state.position)) and is_short(game):
            return replace(view, past=self.recalled(view, state))
        return view

    def recalled(self, view: View, at: FightState | None = None) -> Past:
        """What a viewer has seen so far. A view has it of itself only if the game is short."""
        state = at or self.now
        history = [one for one in self._history if one.turn <= state.turn] or [state]
        return recall(self.opening.game, history, self._journal, view)

    def steps_back(self) -> Iterator[Transition]:
        """Yield the entries that can still be undone, the latest first."""
        first, sealed = self.first_undoable, set(self.now.sealed)
        for place in reversed(range(first, len(self._journal))):
            before, after = self._history[place - first : place - first + 2]
            entry = self._journal[place]
            line = self._log[before.log_length] if after.log_length > before.log_length else None
            still_sealed = isinstance(entry, Acted) and entry.seat in sealed
            if isinstance(entry, Acted):
                sealed.discard(entry.seat)
            yield Transition(place, before, entry, after, line, still_sealed)

    def bot_random(self, seat: int) -> random.Random:
        """Make the generator for a bot's present choice. It reveals nothing of dice or plans."""
        return random.Random(seeded_number(self.seed, "bot", self.now.turn, seat))

    def seat(self, who: str | int) -> int:
        return seat_called(self._game, who) if isinstance(who, str) else who

    # Changes.

    def act(self, who: str | int, action: Action) -> None:
        """Make a choice, or seal a plan, for a combatant given by name or seat."""
        self._act(self.seat(who), str(action), ordered=False)

    def withdraw(self, who: str | int) -> None:
        """Take back a sealed plan, and no other. It leaves the journal as if never made."""
        seat = self.seat(who)
        if seat not in self.now.sealed:
            raise IllegalActionError(f"there is no sealed plan to withdraw: {self.awaited()}.")
        index = last_action(self._journal, seat)
        after = index + 1 - self.first_undoable
        first = max(after, 0)
        for at, state in enumerate(self._history[first:], first):
            others = {other: plan for other, plan in state.sealed.items() if other != seat}
            self._history[at] = state._replace(sealed=others)
        del self._journal[index]
        if after > 0:
            del self._history[after]

    def correct(self, text: str) -> None:
        """Make a game master's correction, given as its line in a script."""
        if self.over:
            raise InputError("the fight is over. Undo its end before correcting it.")
        now, events = self.now, list[Event]()
        made = corrections.check(self.encounter, now.position.state, text, events.append)
        position = corrections.position_after(made, now.position, events.append)
        game = made.encounter.game
        kept = corrections.plans_kept(now.sealed, now.position, position)
        unsealed = tuple(sorted(now.sealed.keys() - kept.keys()))
        state = now._replace(encounter=made.encounter, position=position, sealed=kept)
        events += map(corrections.Unsealed, unsealed)
        if kept and not state.pending:
            position = advance(game, position, state.plans(), events.append)
            state = state._replace(position=position, sealed={})
        line = Line("correction", f"The game master {made.told}.", made.seat)
        state = self._settle(state._replace(turn=now.turn + 1), [line], events)
        self._record(Corrected(made.text, unsealed), state)

    def parse(self, seat: int, text: str, *, sealed_too: bool = False) -> Action:
        """Find the legal action that `text` spells for this seat."""
        if seat not in range(len(self._game.names)):
            raise InputError(f"there is no seat {seat!r}. Give 0 to {len(self._game.names) - 1}.")
        name = self._game.names[seat]
        choices = choices_in(self.question) if sealed_too else self.pending
        choice = next((choice for choice in choices if choice.seat == seat), None)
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
        return self._roll(faces, typed=faces is not None)

    def apply(self, entry: JournalEntry) -> None:
        """Replay one entry of a journal."""
        match entry:
            case Acted(seat, action, ordered):
                self._act(seat, action, ordered)
            case Rolled(faces, typed):
                self._roll(faces, typed)
            case Corrected(text):
                self.correct(text)
            case Noted(text):
                self._log.append(Line("note", text))
                self._record(entry, self.now._replace(log_length=len(self._log)))

    def undo(self, seats: Collection[int] | None = None) -> None:
        """Take back the last correction, typed roll or action (of these seats), and all since."""
        found = last_step(self.steps_back(), self._game.names, seats)
        if found is None:
            raise InputError("there is nothing to undo.")
        self.take_back(found)

    def take_back(self, undo: Undo) -> None:
        """Carry out an undo. A sealed plan that does not rest on what is taken back stays."""
        step, plans = undo.step, []
        if step.still_sealed and isinstance(step.entry, Acted):
            self.withdraw(step.entry.seat)
        else:
            plans = self._go_back(step, undo.afresh)
        self.apply(Noted(f"Undo: {undo.words} is taken back."))
        for plan in plans:
            self.apply(plan)

    def resume_from(
        self, state: FightState, journal: Sequence[JournalEntry], log: Sequence[Line]
    ) -> None:
        """Carry on from a stored state, with a past that can be read but not undone."""
        self._journal, self._log, self._history = list(journal), list(log), [state]
        if not self.over:
            # A corrected rule may have left only one action where there were several.
            self._history = [self._settle(state, [], [])]

    def awaited(self) -> str:
        """Say what the fight is waiting for, as a clause."""
        question = self.question
        if isinstance(question, Over):
            return "the fight is over"
        if isinstance(question, Roll):
            return f"the fight waits for a roll of {question.dice} {question.purpose}"
        choosers = [self._game.names[seat] for seat, _ in self.pending]
        return f"the fight waits for {listing(choosers, 'and')} to choose"

    def _go_back(self, step: Transition, afresh: bool) -> list[JournalEntry]:
        """Return to the state before a step, and give the entries that are to be made again."""
        now, notes, plans = self.now, list[JournalEntry](), dict[int, Acted]()
        for later in takewhile(lambda one: one.place >= step.place, self.steps_back()):
            if later.line and isinstance(later.entry, Noted | Corrected):
                notes.insert(0, Noted(later.line.text))
            elif later.still_sealed and isinstance(later.entry, Acted):
                plans[later.entry.seat] = later.entry
        del self._history[step.place - self.first_undoable + 1 :], self._journal[step.place :]
        # A new list, since views that were given out still read the old one.
        self._log = self._log[: self.now.log_length]
        for note in notes:
            self.apply(note)
        # Plans outlast the undoing of a correction that was all that had happened meanwhile.
        same_question = isinstance(step.entry, Corrected) and now.turn == step.after.turn
        held = now.sealed if same_question and now.rounds == step.before.rounds else {}
        kept = corrections.plans_kept(held, now.position, self.now.position)
        for seat in list(self.now.sealed):
            if seat in plans.keys() & kept.keys() or (afresh and seat not in kept):
                self.withdraw(seat)
        names = self._game.names
        lost = (seat for seat in sorted(held.keys() - kept.keys()) if seat < len(names))
        return [
            *(Noted(corrections.Unsealed(s).told(names)) for s in lost if s not in self.now.sealed),
            *(plan for seat, plan in reversed(plans.items()) if seat in kept),
        ]

    def _act(self, seat: int, text: str, ordered: bool) -> None:
        action, now = self.parse(seat, text), self.now
        entry, question = Acted(seat, str(action), ordered), self.question
        if isinstance(question, Choice):
            is_hidden = action in hidden_actions(self._game, now.position, question)
            self._answer(entry, now, action, [choice_line(self._game, seat, action, is_hidden)])
            return
        sealed = now._replace(sealed={**now.sealed, seat: action})
        if sealed.pending:
            self._record(entry, sealed)
        else:
            self._answer(entry, now._replace(sealed={}), sealed.plans(), [])

    def _roll(self, faces: Sequence[int] | None, typed: bool) -> tuple[int, ...]:
        roll, now = self.question, self.now
        if not isinstance(roll, Roll):
            raise IllegalRollError(f"no dice are wanted now: {self.awaited()}.")
        shown = seeded_faces(self.seed, now.dice_rolled, roll.dice) if faces is None else faces
        shown = tuple(shown)
        roll.dice.check(shown)
        roller = "The table" if roll.seat is None else self._game.names[roll.seat]
        text = f"{roller} rolls {roll.purpose}: {' '.join(map(str, shown))}"
        line = Line("roll", text, roll.seat, shown, roll.dice.sides, roll)
        if roll_is_hidden(self._game, now.position, roll):
            # Unless the rules say so, not even the roller may see: with one card of three gone, the
            # face that draws the next tells which one it was.
            known_to = (roll.seat,) if roll.secret and roll.seat is not None else ()
            cover = f"{roller} rolls {roll.purpose}, unseen."
            line = replace(line, cover=cover, known_to=known_to)
        now = now._replace(dice_rolled=now.dice_rolled + len(shown))
        # `Rules` are given the faces too, so that they can speak of them.
        answer = Thrown(roll.dice.read(shown), shown)
        self._answer(
            Rolled(shown, typed),
            now,
            answer if isinstance(self._game, Rules) else answer.reading,
            [line],
        )
        return shown

    def _answer(
        self, entry: JournalEntry, now: FightState, answer: Hashable, lines: list[Line]
    ) -> None:
        events: list[Event] = []
        position = advance(self._game, now.position, answer, events.append)
        if isinstance(self.question, Plans):
            is_told = any(event is not NEW_ROUND for event in events)
            lines = list(plan_lines(self._game, now.position, answer, is_told))
        secret_lines = now.secret_lines + sum(bool(line.cover) for line in lines)
        state = now._replace(position=position, turn=now.turn + 1, secret_lines=secret_lines)
        self._record(entry, self._settle(state, lines, events))

    def _record(self, entry: JournalEntry, state: FightState) -> None:
        self._journal.append(entry)
        self._history.append(state)

    def _settle(self, state: FightState, lines: list[Line], events: list[Event]) -> FightState:
        """Take every choice that has only one action, and write the log."""
        position = past_forced_choices(state.game, state.position, events.append)
        told, rounds = narrate(events, state.game.names, state.rounds)
        self._log += lines + told
        if isinstance(position.question, Over):
            self._log.append(Line("over", position.question.why))
        return state._replace(position=position, rounds=rounds, log_length=len(self._log))
