"""A table that several people share: what each of them may do, and what it changes.

Every method checks before it changes anything, so a refusal leaves the table as it was.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.analysis.policies import BEST, policy
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.engine.fight import Fight
from tiltyard.engine.game import AnyGame
from tiltyard.engine.journal import Noted
from tiltyard.engine.prompts import Roll, choices_in
from tiltyard.table import undoing
from tiltyard.table.refusals import ForbiddenError, StaleError
from tiltyard.table.roster import HOST, Roster
from tiltyard.table.seating import Player, carried_over
from tiltyard.table.store import Record, Store
from tiltyard.table.table import Table, TableOptions, playable

_MOST_ROLLS_AT_ONCE = 100


class SharedTable:
    def __init__(self, store: Store, record: Record, roster: Roster) -> None:
        self._store, self.record, self.roster = store, record, roster

    @classmethod
    def new(
        cls, store: Store, fight: Fight, players: Mapping[int, Player], options: TableOptions
    ) -> "SharedTable":
        table = cls(store, store.new(Table(fight, {}, options)), Roster())
        table._seat_all(players)
        return table

    @classmethod
    def around(cls, store: Store, record: Record) -> "SharedTable":
        """A table for a fight from the terminal. The host takes every person's seat."""
        table = cls(store, record, Roster(holders=dict.fromkeys(record.table.people, HOST)))
        if table.options.hot_seat:
            for seat in record.table.people:
                table._unseal(seat)
        return table

    @classmethod
    def load(cls, store: Store, table: str) -> "SharedTable":
        record, roster = store.open_table(table)
        if roster.revision != record.revision:
            roster.epoch += record.revision - roster.revision
            roster.version += record.revision - roster.revision
            roster.holders = {s: p for s, p in roster.holders.items() if s in record.table.people}
        return cls(store, record, roster)

    def save(self) -> None:
        # Should the terminal resume this fight, it must keep these people's plans apart.
        self.options.hot_seat |= any(holder != HOST for holder in self.roster.holders.values())
        self.roster.version += 1
        self.roster.revision = self.record.revision + 1
        self.record.save(self.roster)

    # Looking.

    @property
    def fight(self) -> Fight:
        return self.record.table.fight

    @property
    def game(self) -> AnyGame:
        return self.record.table.game

    @property
    def bots(self) -> dict[int, str]:
        return self.record.table.bots

    @property
    def options(self) -> TableOptions:
        return self.record.table.options

    @property
    def moment(self) -> str:
        """Made of counts that everybody can see, so it tells nothing of any secret."""
        return f"{self.roster.epoch}.{self.fight.now.turn}"

    @property
    def dice_are_due(self) -> bool:
        return isinstance(self.fight.question, Roll) and not self.options.typed_dice

    def prompt_id(self, seat: int) -> str:
        return f"{self.moment}.{seat}.{self.roster.withdrawals.get(seat, 0)}"

    def player(self, seat: int) -> Player:
        return self.bots.get(seat, self.roster.holders.get(seat))

    def may_roll(self, person: int | None) -> bool:
        question = self.fight.question
        if not (isinstance(question, Roll) and self.options.typed_dice):
            return False
        return person == HOST or question.seat in self.roster.seats_of(person)

    def may_undo(self, person: int | None) -> bool:
        if person == HOST:
            return self.fight.undo_target(self._undoable_by_host()) is not None
        return undoing.is_harmless(self.fight, self.roster.seats_of(person), self.bots)

    # Playing.

    def answer(self, person: int | None, prompt: str, action: str) -> None:
        seat = self._seat_asked(prompt)
        if person == HOST and seat in self.bots:
            self._overrule(seat, action)
            return
        self._must_hold(person, seat)
        if seat in self.fight.now.sealed:
            raise StaleError("that prompt has been answered already.")
        self.act(seat, action)

    def act(self, seat: int, action: str) -> None:
        turn = self.fight.now.turn
        self.fight.act(seat, action)
        if self.fight.now.turn != turn:
            self.roster.withdrawals = {}

    def roll(self, person: int | None, prompt: str, faces: Sequence[int] | None) -> None:
        self._must_be_now(prompt)
        if not isinstance(self.fight.question, Roll):
            raise InputError(f"no dice are wanted now: {self.fight.awaited()}.")
        if not self.may_roll(person):
            raise ForbiddenError("those dice are not yours to roll.")
        self.fight.roll(faces)

    def roll_due_dice(self) -> None:
        """Only so many, since a fight may ask for nothing but dice for ever."""
        for _ in range(_MOST_ROLLS_AT_ONCE):
            if not self.dice_are_due:
                return
            self.fight.roll()

    def withdraw(self, person: int | None, prompt: str) -> None:
        seat = self._seat_asked(prompt)
        self._must_hold(person, seat)
        if seat not in self.fight.now.sealed:
            raise InputError(f"{self.game.names[seat]} has no sealed plan to withdraw.")
        self._unseal(seat)

    def undo(self, person: int | None, moment: str | None) -> None:
        self._must_be_now(moment)
        if person == HOST:
            self._undo_as_host()
        elif self.may_undo(person):
            self.fight.undo(self.roster.seats_of(person))
        else:
            raise ForbiddenError(
                "you can take back only your own last choice, and only until dice are rolled, "
                "plans are revealed or another person acts. Beyond that, ask the host."
            )
        self.roster.epoch += 1

    # People and seats.

    def join(self, name: str, seat: int | None) -> str:
        """Admit a guest, and give their token."""
        if seat is not None:
            self._must_be_open(seat)
        person, token = self.roster.admit(name)
        if seat is not None:
            self.assign(person, seat, person)
        return token

    def rename(self, person: int | None, whom: int, name: str) -> None:
        self._must_speak_for(person, whom)
        self.roster.rename(whom, name)

    def dismiss(self, person: int | None, whom: int) -> None:
        self._must_speak_for(person, whom)
        if whom == HOST:
            raise InputError("the host cannot leave the table. Delete it instead.")
        for seat in self.roster.seats_of(whom):
            self.assign(HOST, seat, None)
        self.roster.dismiss(whom)

    def assign(self, person: int | None, seat: int, player: Player) -> None:
        """The host gives any seat to anybody. A guest takes an open seat, or gives up their own."""
        self._must_be_playable(seat)
        if person != HOST:
            self._must_be_guests_own_move(person, seat, player)
        if isinstance(player, str):
            player = policy(self.game, player).name
        news = self._news_of(self.game.names[seat], player)
        if player != self.player(seat):
            # Whoever comes must not see the plan of whoever goes.
            self._unseal(seat)
            self._seat(seat, player)
            self._note(news)

    # The host's alone.

    def configure(self, person: int | None, changes: Mapping[str, Any]) -> None:
        must_be_host(person, "change the options")
        self.record.table.options = TableOptions.model_validate({**dict(self.options), **changes})

    def correct(self, person: int | None, moment: str | None, text: str) -> None:
        must_be_host(person, "make corrections")
        self._must_be_now(moment)
        known = len(self.game.names)
        self.fight.correct(text)
        self.roster.epoch += 1
        self._seat_all({seat: BEST.name for seat in playable(self.game) if seat >= known})

    def next_fight(
        self, person: int | None, moment: str | None, encounter: Encounter | None, seed: int | None
    ) -> None:
        """A rematch, or a new encounter. The fight that it replaces stays in the store."""
        must_be_host(person, "start a fight")
        self._must_be_now(moment)
        fight = Fight(encounter or self.fight.opening, seed)
        players = {seat: self.player(seat) for seat in playable(self.game)}
        seating = carried_over(self.game, players, fight.encounter.game)
        roster = self.roster
        roster.earlier_fights.append(self.record.id or 0)
        roster.holders, roster.withdrawals, roster.epoch = {}, {}, roster.epoch + 1
        self.record = self._store.new(Table(fight, {}, self.options))
        self._seat_all(seating)

    def _overrule(self, seat: int, action: str) -> None:
        """Choose for a bot. Its own plan is dropped unseen."""
        own = self.fight.now.sealed.get(seat)
        if own is not None:
            self.fight.withdraw(seat)
        try:
            self.fight.parse(seat, action)
        except InputError:
            if own is not None:
                self.fight.act(seat, own)
            raise
        self._note(f"{self.roster.name(HOST)} chooses for {self.game.names[seat]}.")
        self._count_withdrawal(seat)
        self.act(seat, action)

    def _undo_as_host(self) -> None:
        turn, known = self.fight.now.turn, len(self.game.names)
        self.fight.undo(self._undoable_by_host())
        self._seat_all(dict.fromkeys(range(len(self.game.names), known)))
        if self.fight.now.turn != turn:
            # These plans have been seen, or their seats may have changed hands since.
            for seat in list(self.fight.now.sealed):
                self._unseal(seat)

    def _undoable_by_host(self) -> list[int]:
        """A bot would only make its choice again, unless the bots are paused."""
        people = self.record.table.people
        return people if people and not self.options.bots_paused else playable(self.game)

    def _unseal(self, seat: int) -> None:
        if seat in self.fight.now.sealed:
            self.fight.withdraw(seat)
            self._count_withdrawal(seat)

    def _count_withdrawal(self, seat: int) -> None:
        self.roster.withdrawals[seat] = self.roster.withdrawals.get(seat, 0) + 1

    def _seat_all(self, players: Mapping[int, Player]) -> None:
        for seat, player in players.items():
            self._seat(seat, player)

    def _seat(self, seat: int, player: Player) -> None:
        self.bots.pop(seat, None)
        self.roster.holders.pop(seat, None)
        if isinstance(player, str):
            self.bots[seat] = player
        elif player is not None:
            self.roster.holders[seat] = player

    def _note(self, text: str) -> None:
        self.fight.apply(Noted(text))

    def _news_of(self, combatant: str, player: Player) -> str:
        if player is None:
            return f"{combatant}'s seat is open."
        who = f"A bot ({player})" if isinstance(player, str) else self.roster.name(player)
        return f"{who} now plays {combatant}."

    # Checks.

    def _seat_asked(self, prompt: str) -> int:
        for seat, actions in choices_in(self.fight.question):
            if len(actions) > 1 and self.prompt_id(seat) == prompt:
                return seat
        raise StaleError("that prompt is no longer asked.")

    def _must_be_now(self, moment: str | None) -> None:
        if moment not in (None, self.moment):
            raise StaleError("the fight has moved on since then.")

    def _must_hold(self, person: int | None, seat: int) -> None:
        if seat not in self.roster.seats_of(person):
            raise ForbiddenError(f"you do not play {self.game.names[seat]}.")

    def _must_speak_for(self, person: int | None, whom: int) -> None:
        if person != whom:
            must_be_host(person, "do that for somebody else")
        self.roster.name(whom)

    def _must_be_playable(self, seat: int) -> None:
        names = self.game.names
        if seat not in range(len(names)):
            raise InputError(f"there is no seat {seat}. Give 0 to {len(names) - 1}.")
        if self.game.plays_itself(seat):
            raise InputError(f"the rules play {names[seat]}, so nobody can sit there.")

    def _must_be_open(self, seat: int) -> None:
        self._must_be_playable(seat)
        if self.player(seat) is not None:
            raise ForbiddenError(f"{self.game.names[seat]}'s seat is taken. Ask the host for it.")

    def _must_be_guests_own_move(self, person: int | None, seat: int, player: Player) -> None:
        if person is None:
            raise ForbiddenError("join the table first.")
        if player is None:
            self._must_hold(person, seat)
        elif player != person:
            must_be_host(person, "give a seat to somebody else")
        elif self.player(seat) != person:
            self._must_be_open(seat)


def must_be_host(person: int | None, deed: str) -> None:
    if person != HOST:
        raise ForbiddenError(f"only the host can {deed}.")
