"""What some seats see of each step of a fight with secrets. Best play there remembers it all.

The solver and a fight in play both build a seat's past from here, so that the two always agree.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, TypeGuard
from weakref import WeakKeyDictionary

from tiltyard.engine.dice import Dice
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Plans, Question, Roll, choices_in
from tiltyard.engine.stepping import advance, any_answer, begin, seen_from
from tiltyard.engine.view import Past, View
from tiltyard.fight.hidden import count_answers, hidden_actions, plans_are_shown, roll_is_hidden
from tiltyard.fight.journal import Acted, JournalEntry, Noted, Rolled
from tiltyard.fight.state import FightState, past_forced_choices
from tiltyard.fight.worlds import is_dealing, on_show
from tiltyard.rules import Rules
from tiltyard.rules.running import Thrown

LONGEST = 150
"""The most steps in a fight that is remembered."""
_MOST_COURSES = 1e7
_TRIES = 9
_THROWS_TRIED, _THROWS_COMPARED = 100, 2000
_LOST = "The fight was corrected, or resumed under other rules.", None

_short: WeakKeyDictionary[AnyGame, bool] = WeakKeyDictionary()


def is_short(game: AnyGame) -> bool:
    """Whether a fight may have few enough courses to list, going by Knuth's estimate of a tree.

    The estimate is seldom many times too high, and it is the median of several that counts.
    """
    if game not in _short:
        rng = Random(0)
        try:
            _short[game] = 2 * sum(_ends_soon(game, rng) for _ in range(_TRIES)) > _TRIES
        except Exception:
            return False  # A fault in the rules is reported when a real fight comes to it.
    return _short[game]


def _ends_soon(game: AnyGame, rng: Random) -> bool:
    position, courses = begin(game, ignore), 1
    for _ in range(LONGEST):
        if isinstance(question := position.question, Over):
            return True
        if (courses := courses * count_answers(question)) > _MOST_COURSES:
            break
        position = advance(game, position, any_answer(question, rng), ignore)
    return False


def shows_dice(game: AnyGame) -> bool:
    """Whether seats learn from the dice themselves, and not only from what comes of them.

    `Rules` say which rolls are open. In a plain game `seen_by` alone says what a seat may know,
    and a face may be no more than a place among the cards that are left.
    """
    return isinstance(game, Rules)


class Step(NamedTuple):
    """An answer, with all that follows it up to the next real question."""

    answer: Hashable
    after: Position
    told: tuple[str, ...]
    rounds: int


class Throw(NamedTuple):
    """The dice of a roll, as the log has shown them."""

    notation: str
    faces: tuple[int, ...]

    def answers(self, question: Question) -> TypeGuard[Roll]:
        return isinstance(question, Roll) and str(question.dice) == self.notation


@lru_cache(256)
def _some_throws(dice: Dice, tries: int) -> dict[Hashable, list[tuple[int, ...]]]:
    """List the unlike throws among so many, by their readings."""
    rng, found = Random(0), defaultdict[Hashable, list[tuple[int, ...]]](list)
    throws = (dice.throw(lambda sides: rng.randint(1, sides)) for _ in range(tries))
    for faces in dict.fromkeys(throws):
        found[dice.read(faces)].append(faces)
    return dict(found)


def a_throw(dice: Dice, reading: Hashable) -> tuple[int, ...] | None:
    """Give some faces that have a reading, unless it is one of the rarest."""
    return next(iter(_some_throws(dice, _THROWS_TRIED).get(reading, ())), None)


class Witness:
    """Works out what seats see, as the log and the views of a fight show it."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._views: dict[Hashable, Position] = {}
        self._hidden_actions: dict[Hashable, set[Hashable]] = {}
        self._hidden_rolls: dict[Hashable, bool] = {}

    def step(self, position: Position, answer: Any, faces: tuple[int, ...] | None = None) -> Step:
        """Rules may speak of a roll's `faces`. If those are not given, any that fit will do."""
        game, events, given = self._game, list[Event](), answer
        if shows_dice(game) and isinstance(roll := position.question, Roll):
            faces = faces or a_throw(roll.dice, answer)
            given = Thrown(answer, faces) if faces else answer
        after = advance(game, position, given, events.append)
        after = past_forced_choices(game, after, events.append)
        told = tuple(event.told(game.names) for event in events)
        return Step(answer, after, told, sum(event is NEW_ROUND for event in events))

    def view(self, position: Position, seats: frozenset[int]) -> Position:
        key = position.state, position.inner, seats
        if key not in self._views:
            self._views[key] = seen_from(self._game, position, seats)
        return self._views[key]

    def sees_dice(self, position: Position, seats: frozenset[int]) -> bool:
        roll = position.question
        if not (isinstance(roll, Roll) and shows_dice(self._game)):
            return False
        return not self._is_hidden_roll(position) or (roll.secret and roll.seat in seats)

    def tells_of_unseen_faces(self, position: Position) -> bool:
        """Whether the rules say more of a hidden roll than its reading, which is all we follow."""
        game, roll = self._game, position.question
        if not (isinstance(roll, Roll) and shows_dice(game) and self._is_hidden_roll(position)):
            return False
        if len(roll.dice.chances) == roll.dice.sides**roll.dice.count:
            return False  # Each reading is one throw, as when a card is drawn.

        def told(answer: Hashable) -> tuple[str, ...]:
            advance(game, position, answer, (events := list[Event]()).append)
            return tuple(event.told(game.names) for event in events)

        # Only a `say` that is given a function can tell of faces, and without any it is silent.
        for reading, (first, *_) in _some_throws(roll.dice, _THROWS_TRIED).items():
            told_of_first = told(Thrown(reading, first))
            if told_of_first != told(reading) and any(
                told(Thrown(reading, faces)) != told_of_first
                for faces in _some_throws(roll.dice, _THROWS_COMPARED)[reading]
            ):
                return True
        return False

    def sighting(self, position: Position, step: Step, seats: frozenset[int]) -> Hashable:
        """All that these seats learn from a step, apart from how any dice fell."""
        answer, question = self._shown(position, step.answer, seats), step.after.question
        if not self._is_remembered(step.after):
            return answer, step.told, isinstance(question, Over)
        view = self.view(step.after, seats)
        asked = tuple(
            (seat, tuple(map(str, actions)) if seat in seats else len(actions) > 1)
            for seat, actions in choices_in(question)
        )
        return answer, step.told, asked, view.state, view.inner

    def step_seen_as(
        self,
        position: Position,
        answer: Hashable,
        seats: frozenset[int],
        sighting: Hashable,
        throw: Throw | None,
    ) -> Step | None:
        """Take a step, unless these seats would see it as anything but this `sighting`."""
        if not (
            isinstance(sighting, tuple) and sighting[0] == self._shown(position, answer, seats)
        ):
            return None
        step = self.step(position, answer, throw.faces if throw else None)
        return step if self.sighting(position, step, seats) == sighting else None

    def on_show(self, position: Position, seats: frozenset[int], dealing: bool) -> Hashable:
        """What the table shows at a position, beyond the sighting of the step that led to it."""
        if isinstance(position.question, Over) or self._is_remembered(position):
            return None
        return on_show(self._game, self.view(position, seats), seats, dealing)

    def fits(self, position: Position, seats: frozenset[int], past: Past) -> bool:
        """Whether a position that the steps of a past may lead to also looks as the table does."""
        return self.on_show(position, seats, past.is_dealing) == past.on_show

    def _is_remembered(self, position: Position) -> bool:
        """A plain game need hide nothing until somebody chooses, so only its views then count."""
        if isinstance(position.question, Roll):
            return shows_dice(self._game)
        return not isinstance(position.question, Over)

    def _is_hidden_roll(self, position: Position) -> bool:
        if not isinstance(roll := position.question, Roll):
            return False
        if (key := (position.state, position.inner)) not in self._hidden_rolls:
            self._hidden_rolls[key] = roll_is_hidden(self._game, position, roll)
        return self._hidden_rolls[key]

    def _shown(self, position: Position, answer: Hashable, seats: frozenset[int]) -> Hashable:
        game, question = self._game, position.question
        if isinstance(question, Plans):
            assert isinstance(answer, tuple)
            is_open = plans_are_shown(game, position)
            plans = zip(question.choices, answer, strict=True)
            return tuple(str(plan) for one, plan in plans if is_open or one.seat in seats)
        key = position.state, position.inner
        if isinstance(question, Choice):
            if key not in self._hidden_actions:
                self._hidden_actions[key] = hidden_actions(game, position, question)
            unseen = question.seat not in seats and answer in self._hidden_actions[key]
            return None if unseen else str(answer)
        assert isinstance(question, Roll)
        return (
            question.seat,
            question.purpose,
            self.sees_dice(position, seats) and str(question.dice),
        )


_witness_of = lru_cache(8)(Witness)


def recall(
    game: AnyGame, history: Sequence[FightState], journal: Sequence[JournalEntry], view: View
) -> Past:
    """Give what a viewer saw of each step of a history, and sees at the end of it."""
    witness, dealing = _witness_of(game), is_dealing(view)
    steps = tuple(_sightings(witness, history, journal, view.seats))
    shown = None if _LOST in steps else witness.on_show(history[-1].position, view.seats, dealing)
    return Past(steps, dealing, shown)


def _sightings(
    witness: Witness,
    history: Sequence[FightState],
    journal: Sequence[JournalEntry],
    seats: frozenset[int],
) -> Iterator[tuple[Hashable, Throw | None]]:
    """A correction leaves a past that no solution has."""
    if history[0].turn or history[-1].turn > LONGEST:
        yield _LOST
        return
    for before, entry, after in zip(history, journal, history[1:], strict=False):
        position, question = before.position, before.position.question
        answer: Hashable
        faces = throw = None
        if isinstance(entry, Noted) or after.turn == before.turn:
            continue
        if isinstance(entry, Rolled) and isinstance(question, Roll):
            answer = question.dice.read(faces := entry.faces)
            if witness.sees_dice(position, seats):
                throw = Throw(str(question.dice), entry.faces)
        elif isinstance(entry, Acted):
            answer = next(
                one for one in dict(before.pending)[entry.seat] if str(one) == entry.action
            )
            if isinstance(question, Plans):
                answer = before._replace(sealed={**before.sealed, entry.seat: answer}).plans()
        else:
            yield _LOST
            return
        yield witness.sighting(position, witness.step(position, answer, faces), seats), throw
