"""The one controller of play, for the terminal and the browser alike.

A `Table` decides who may do what and what is due next. It reads and writes nothing, and every
method checks before it changes anything, so a refusal leaves the table as it was.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tiltyard.bots.policies import policy
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Roll, choices_in
from tiltyard.engine.seats import playable
from tiltyard.engine.stepping import may_hide_at
from tiltyard.engine.view import View
from tiltyard.fight.fight import Fight
from tiltyard.fight.hidden import has_secret_menus
from tiltyard.fight.journal import Acted, Noted
from tiltyard.fight.options import TableOptions
from tiltyard.fight.undo import Undo, last_open_step, last_round, last_step
from tiltyard.journeys.journey import Journey
from tiltyard.solver.policy import BEST
from tiltyard.table.errors import ForbiddenError, StaleError
from tiltyard.table.people import HOST, CharacterOffer, People, must_be_host
from tiltyard.table.seating import Player, carried_over, must_be_playable, seats_of_side

MOST_UNATTENDED_ROUNDS = 200
"""Bots may stall for ever, so play stops once no person has acted for this long."""
_MOST_ROLLS_AT_ONCE = 100
_BENCHED = "watches this fight, which has no place left on their side"


@dataclass
class OnDisk:
    """What the store last read or wrote of a table's fight. Only the store looks inside."""

    revision: int = 0
    journal: list[Any] = field(default_factory=list)
    log: list[Any] = field(default_factory=list)
    at_table: bool = False
    """Whether the table's own row named this fight."""


class Table:
    """A fight and who plays it. At first the host holds every seat that no bot has."""

    def __init__(
        self,
        fight: Fight,
        bots: Mapping[int, str] = {},
        options: TableOptions | None = None,
        ahead: Journey | None = None,
    ) -> None:
        self.fight, self.options, self.people = fight, options or TableOptions(), People()
        self.bots: dict[int, str] = {}
        """The policy of each seat that a bot plays."""
        self.ahead = ahead
        """In a journey, the stops from this fight to the next rest, which best play aims for."""
        self.shared = False
        """Whether it has a link, and its people are saved. A table in the terminal has none."""
        self.vacant = False
        """Whether its fight is only a stand-in that holds the seats until somebody plays."""
        self.fight_id: int | None = None
        self.on_disk = OnDisk()
        self._focus: dict[int | None, str] = {}
        self._side_at_screen: int | None = None
        self._attended_in = fight.now.rounds
        self.reseat(bots)

    # Looking.

    @property
    def id(self) -> str:
        return self.people.table

    @property
    def game(self) -> AnyGame:
        return self.fight.encounter.game

    @property
    def begun(self) -> bool:
        return not all(isinstance(entry, Noted) for entry in self.fight.journal)

    @property
    def question_id(self) -> str:
        """The present question's id, made of counts that everybody can see so that none leaks."""
        return f"{self.people.epoch}.{self.fight.now.turn}"

    def prompt_id(self, seat: int) -> str:
        return f"{self.question_id}.{seat}.{self.people.withdrawals.get(seat, 0)}"

    def player(self, seat: int) -> Player:
        return self.bots.get(seat, self.people.holders.get(seat))

    def takes_orders(self, seat: int) -> bool:
        """Whether the host may choose for a seat's bot, which must not show them its hand."""
        return seat in self.bots and not has_secret_menus(self.game)

    def seats_to_answer(self, person: int | None) -> list[int]:
        """List a person's seats that have a choice, sealed or not. The host has the bots' too."""
        own = {
            *self.people.seats_of(person),
            *filter(self.takes_orders, self.bots if person == HOST else ()),
        }
        choices = choices_in(self.fight.question)
        return [seat for seat, actions in choices if len(actions) > 1 and seat in own]

    def seats_in_view(self, person: int | None) -> list[int]:
        """List the seats through whose eyes a person sees: as a rule, all that they hold.

        At one screen it is the side that must choose. Where there are secrets, that is nobody
        until its player has taken the screen with `focus`.
        """
        seats, side_of, side = self.people.seats_of(person), self.game.side_of, self._side_at_screen
        if not self.options.one_screen or self.fight.over or len({side_of[s] for s in seats}) < 2:
            return seats
        choosing = [side_of[seat] for seat, _ in self.fight.pending if seat in seats]
        if choosing and side not in choosing:
            side = None if may_hide_at(self.game, self.fight.now.position) else choosing[0]
        return [seat for seat in seats if side_of[seat] == side]

    def view_of(self, person: int | None, since: int | None = None) -> View:
        """Build what a person may see, with the seat that they have picked waiting first.

        The host may pick a bot's. They are then asked its question, but see no more than before.
        """
        view = self.fight.view(self.seats_in_view(person), since=since)
        picked = self._focus.get(person)
        for seat in self.seats_to_answer(person) if picked else ():
            if self.prompt_id(seat) == picked:
                others = (other for other in view.waiting if other != seat)
                seats, borrowed = view.seats | {seat}, frozenset({seat}) - view.seats
                return replace(view, seats=seats, borrowed=borrowed, waiting=(seat, *others))
        return view

    def screen_view(self, seat: int | None = None) -> View:
        """Build what the terminal may show while `seat` chooses, or while no person does."""
        if self.options.hot_seat:
            return self.fight.view(() if seat is None else [seat])
        return self.view_of(HOST)

    # What is due without any person.

    @property
    def stopped(self) -> str:
        """Why dice and bots have stopped until a person acts, or nothing if they have not."""
        if self.fight.over or self.fight.now.rounds <= self._attended_in + MOST_UNATTENDED_ROUNDS:
            return ""
        return f"Play has stopped after {MOST_UNATTENDED_ROUNDS} rounds in which no person acted."

    @property
    def dice_are_due(self) -> bool:
        waits = self.options.typed_dice or self._is_idle
        return isinstance(self.fight.question, Roll) and not waits

    @property
    def bots_due(self) -> list[int]:
        """The seats whose bots should choose now."""
        waiting = () if self._bots_are_paused or self._is_idle else self.fight.pending
        return [seat for seat, _ in waiting if seat in self.bots]

    def attend(self) -> None:
        """Note that a person has acted, so that the count of unattended rounds starts again."""
        self._attended_in = self.fight.now.rounds

    def roll_due_dice(self) -> None:
        """Roll what is due, up to a limit, since a fight may ask for nothing but dice for ever."""
        for _ in range(_MOST_ROLLS_AT_ONCE):
            if not self.dice_are_due:
                return
            self.fight.roll()

    def bot_view(self, seat: int, drawn: Mapping[int, str]) -> View:
        """Build a bot's view, with the plans that its side's bots have sealed or just `drawn`.

        Best play may have friends mix their plans as one, which they could not do alone.
        """
        side_of, plans = self.game.side_of, {**self.fight.now.sealed, **drawn}
        friends = (one for one in plans if one in self.bots and side_of[one] == side_of[seat])
        return replace(self.fight.view([seat]), plans={one: plans[one] for one in friends})

    def play_bots(self, actions: Mapping[int, str]) -> None:
        for seat, action in actions.items():
            self._act(Acted(seat, action))

    # What people do in a fight. `person` is None for a spectator.

    def answer(self, person: int | None, prompt: str, action: str) -> None:
        """Make a choice or seal a plan. It replaces a bot's plan, or one that is in focus."""
        seat, fight = self._seat_asked(prompt), self.fight
        ordered = person == HOST and self.takes_orders(seat)
        if not ordered:
            self._must_hold(person, seat)
        if seat in fight.now.sealed and not (ordered or self._focus.get(person) == prompt):
            raise StaleError("that prompt has been answered already.")
        fight.parse(seat, action, sealed_too=True)
        if seat in fight.now.sealed:
            self._unseal(seat)
        elif ordered:
            self._retire_prompt(seat)
        if ordered:
            self._note(f"{self.people.name(HOST)} chooses for {self.game.names[seat]}.")
        self._act(Acted(seat, action, ordered))
        self._focus.pop(person, None)

    def focus(self, person: int | None, seat: int | None) -> None:
        """Put one seat's prompt first for this person. This is not saved."""
        if seat is not None and seat not in self.seats_to_answer(person):
            raise ForbiddenError("you have nothing to choose for that seat now.")
        self._focus[person] = "" if seat is None else self.prompt_id(seat)
        if seat is not None:
            self._side_at_screen = self.game.side_of[seat]

    def may_roll(self, person: int | None) -> bool:
        question = self.fight.question
        if not (isinstance(question, Roll) and self.options.typed_dice):
            return False
        return person == HOST or question.seat in self.people.seats_of(person)

    def roll(self, person: int | None, question: str | None, faces: Sequence[int] | None) -> None:
        self._must_be_now(question)
        if not isinstance(self.fight.question, Roll):
            raise InputError(f"no dice are wanted now: {self.fight.awaited()}.")
        if not self.may_roll(person):
            raise ForbiddenError("those dice are not yours to roll.")
        self.fight.roll(faces)

    def withdraw(self, person: int | None, prompt: str) -> None:
        seat = self._seat_asked(prompt)
        self._must_hold(person, seat)
        if seat not in self.fight.now.sealed:
            raise InputError(f"{self.game.names[seat]} has no sealed plan to withdraw.")
        self._unseal(seat)

    def last_unseen_chooser(self) -> int | None:
        """Find the seat of a person's last choice, unless dice or revealed plans have followed."""
        for step in self.fight.steps_back():
            if isinstance(step.entry, Noted):
                continue
            if step.reveals_plans or not isinstance(step.entry, Acted):
                return None
            if step.entry.seat not in self.bots:
                return step.entry.seat
            if step.entry.ordered and not step.still_sealed:
                return None
        return None

    def undoable(self, person: int | None, *, whole_round: bool = False) -> Undo | None:
        """Find what this person's undo would take back."""
        fight, own_seats = self.fight, self.seats_in_view(person)
        if person != HOST:
            harmless = not whole_round and self.last_unseen_chooser() in own_seats
            return last_step(fight.steps_back(), self.game.names, own_seats) if harmless else None
        seats = set(playable(self.game))
        if not self._bots_are_paused:  # A bot would only make its choice again.
            seats = seats - self.bots.keys() or seats
        a_round = last_round(fight.steps_back(), seats)
        if whole_round:
            return a_round
        a_step = last_open_step(fight.steps_back(), self.game.names, seats, own_seats)
        is_all = a_step and a_round and a_step.step.reveals_plans and a_step.step == a_round.step
        return a_round if is_all else a_step

    def undo(self, person: int | None, question: str | None, *, whole_round: bool = False) -> None:
        self._must_be_now(question)
        found = self.undoable(person, whole_round=whole_round)
        if found is None and person == HOST:
            raise InputError("there is nothing to undo.")
        if found is None:
            raise ForbiddenError(
                "you can take back only your own last choice, and only until dice are rolled, "
                "plans are revealed or another person acts. Beyond that, ask the host."
            )
        known = len(self.game.names)
        self.fight.take_back(found)
        self.seat_all(dict.fromkeys(range(len(self.game.names), known)))
        self.people.epoch += 1

    def correct(self, person: int | None, question: str | None, text: str) -> None:
        """Make a game master's correction. A newcomer is played as the first of its side is."""
        must_be_host(person, "make corrections")
        self._must_be_now(question)
        newcomer = len(self.game.names)
        self.fight.correct(text)
        self.people.epoch += 1
        if newcomer in playable(self.game):
            first = seats_of_side(self.game, self.game.side_of[newcomer])[0]
            self.seat_all({newcomer: BEST.name if first == newcomer else self.player(first)})

    def configure(self, person: int | None, changes: Mapping[str, Any]) -> None:
        must_be_host(person, "change the options")
        self.options = TableOptions.model_validate({**dict(self.options), **changes})

    # Moving to another fight.

    def may_move_on(self, person: int | None, question: str | None) -> None:
        """Refuse anybody but the host, and a request that has been repeated."""
        must_be_host(person, "start a fight")
        self._must_be_now(question)

    def move_to(self, other: "Table", given: Mapping[int, Player] = {}) -> None:
        """Take over another table's fight. Players keep their places, but for the `given` seats."""
        people, old = self.people, self.game
        players = {seat: self.player(seat) for seat in playable(old)}
        sides = people.benched | {
            person: old.setup.combatants[seat].side for seat, person in people.holders.items()
        }
        seating = carried_over(old, players, other.game, people.benched) | dict(given)
        played = {person: [old.names[s] for s in people.seats_of(person)] for person in sides}
        numbers = (*people.earlier_fights, self.fight_id)
        people.earlier_fights = [one for one in numbers if one and one != other.fight_id]
        people.holders, people.withdrawals, people.epoch = {}, {}, people.epoch + 1
        self.fight, self.ahead, self.bots, self.vacant = other.fight, other.ahead, {}, False
        self.fight_id, self.on_disk = other.fight_id, other.on_disk
        self.attend()
        for seat in list(self.fight.now.sealed):
            self._unseal(seat)  # Its seat may be in other hands by now.
        self.seat_all(seating)
        people.benched = {one: side for one, side in sides.items() if not people.seats_of(one)}
        for guest, before in played.items():
            names = [self.game.names[seat] for seat in people.seats_of(guest)]
            if guest != HOST and names != before:
                news = f"now plays {listing(names, 'and')}" if names else _BENCHED
                self._note(f"{people.name(guest)} {news}.")

    # People and seats.

    def share(self) -> None:
        """Open the table to guests. Plans that several people sealed at one screen are dropped."""
        self.shared = True
        for seat in self.people.seats_of(HOST) if self.options.hot_seat else ():
            self._unseal(seat)

    def reseat(self, bots: Mapping[int, str]) -> None:
        """Give these seats to bots, and all the others to the host."""
        self.seat_all({seat: bots.get(seat, HOST) for seat in playable(self.game)})

    def seat_all(self, players: Mapping[int, Player]) -> None:
        """Fill or empty seats, with no check and no word in the log."""
        for seat, player in players.items():
            self.bots.pop(seat, None)
            self.people.holders.pop(seat, None)
            if isinstance(player, str):
                self.bots[seat] = player
            elif player is not None:
                self.people.holders[seat] = player
                self.people.benched.pop(player, None)
                # Should the terminal resume this fight, it must keep these people's plans apart.
                self.options.hot_seat |= player != HOST

    def join(self, name: str, seat: int | None, *, claim: bool = False) -> str:
        """Admit a guest, and give their token.

        With `claim`, somebody who gives another guest's name watches until the host has answered.
        """
        if claim and (namesake := self.people.called(name)) not in (None, HOST):
            return self.people.admit_claimant(namesake)
        if seat is not None:
            self._must_be_open(seat)
        person, token = self.people.admit(name)
        if seat is not None:
            self._hand_over([seat], person)
        return token

    def settle_claim(self, person: int | None, claimant: int, *, granted: bool) -> None:
        """If the host agrees, the claimant takes the place of the guest whose name they gave."""
        must_be_host(person, "hand a seat over")
        if claimant not in self.people.claims:
            raise StaleError("that request has been answered already.")
        namesake = self.people.claims.pop(claimant)
        if granted:
            self._swap(self.people.seats_of(namesake), claimant)
            self.people.replace(namesake, claimant)
            self._note(f"{self.people.name(claimant)} carries on from another device.")

    def rename(self, person: int | None, whom: int, name: str) -> None:
        self.people.must_be_self_or_host(person, whom)
        self.people.rename(whom, name)

    def dismiss(self, person: int | None, whom: int) -> None:
        self.people.must_be_self_or_host(person, whom)
        if whom == HOST:
            raise InputError("the host cannot leave the table. Delete it instead.")
        for seat in self.people.seats_of(whom):
            self._hand_over([seat], None)
        self.people.dismiss(whom)

    def assign(self, person: int | None, seat: int, player: Player) -> None:
        """The host gives any seat to anybody. A guest takes an open seat, or gives up their own."""
        must_be_playable(self.game, seat)
        if person is None:
            raise ForbiddenError("join the table first.")
        if player not in (None, person):
            must_be_host(person, "give a seat to somebody else")
        elif person != HOST and player is None:
            self._must_hold(person, seat)
        elif person not in (HOST, self.player(seat)):
            self._must_be_open(seat)
        self._hand_over([seat], player)

    def assign_side(self, person: int | None, side: int, player: Player) -> None:
        must_be_host(person, "give a whole side to somebody")
        self._hand_over(seats_of_side(self.game, side), player)

    # Characters that players bring, which wait until the host admits them.

    def character_seats(self, person: int | None) -> list[int]:
        """List the seats to which a person may bring a character."""
        seats = playable(self.game) if person == HOST else self.people.seats_of(person)
        # A combatant who was added in mid-fight has no place in the next one.
        return [seat for seat in seats if seat < len(self.fight.opening.game.names)]

    @property
    def character_offers(self) -> dict[int, CharacterOffer]:
        """The offers that stand. One lapses if its maker leaves the seat, or the system changes."""
        return {
            seat: offer
            for seat, offer in self.people.brought.items()
            if offer.system == self.fight.encounter.system
            and seat in self.character_seats(offer.person)
        }

    def offer_character(
        self, person: int | None, seat: int, character: dict[str, Any], check: Callable[[], str]
    ) -> None:
        """Offer a character for a seat. `check` gives its name there, or refuses it."""
        person, system = self._must_have_character_seat(person, seat), self.fight.encounter.system
        name, offer = check(), CharacterOffer(person=person, system=system, character=character)
        if self.character_offers.get(seat) != offer:
            self.people.brought[seat] = offer
            who, old = self.people.name(person), self.game.names[seat]
            self._note(f"{who} brings {name} to take the place of {old}, if the host admits them.")

    def withdraw_character(self, person: int | None, seat: int) -> None:
        self._must_have_character_seat(person, seat)
        self.people.brought.pop(seat, None)

    def may_admit_characters(self, person: int | None) -> None:
        must_be_host(person, "admit characters")
        if not self.character_offers:
            raise InputError("no character is waiting to be admitted.")

    def _must_have_character_seat(self, person: int | None, seat: int) -> int:
        if person is None or seat not in self.character_seats(person):
            raise ForbiddenError("you can bring a character only to a seat that you hold.")
        return person

    def _hand_over(self, seats: Sequence[int], player: Player) -> None:
        if isinstance(player, str):
            player = policy(self.game, player).name
        if not (seats := [seat for seat in seats if self.player(seat) != player]):
            return
        whom = listing([self.game.names[seat] for seat in seats], "and")
        if player is None:
            news = f"{whom}'s seat is open." if len(seats) == 1 else f"{whom} have open seats."
        else:
            who = f"A bot ({player})" if isinstance(player, str) else self.people.name(player)
            news = f"{who} now plays {whom}."
        self._swap(seats, player)
        self._note(news)

    def _swap(self, seats: Sequence[int], player: Player) -> None:
        for seat in seats:
            self._unseal(seat)  # Whoever comes must not see the plan of whoever goes.
        self.seat_all(dict.fromkeys(seats, player))

    @property
    def _is_idle(self) -> bool:
        return bool(self.stopped) or (self.vacant and not self.begun)

    @property
    def _bots_are_paused(self) -> bool:
        return self.shared and self.options.bots_paused

    def _act(self, entry: Acted) -> None:
        turn = self.fight.now.turn
        self.fight.apply(entry)
        if self.fight.now.turn != turn:
            self.people.withdrawals = {}

    def _unseal(self, seat: int) -> None:
        if seat in self.fight.now.sealed:
            self.fight.withdraw(seat)
            self._retire_prompt(seat)

    def _retire_prompt(self, seat: int) -> None:
        """Give the seat's prompt a new id, so that a repeat of the last request is refused."""
        self.people.withdrawals[seat] = self.people.withdrawals.get(seat, 0) + 1

    def _note(self, text: str) -> None:
        self.fight.apply(Noted(text))

    def _seat_asked(self, prompt: str) -> int:
        for seat, actions in choices_in(self.fight.question):
            if len(actions) > 1 and self.prompt_id(seat) == prompt:
                return seat
        raise StaleError("that prompt is no longer asked.")

    def _must_be_now(self, question: str | None) -> None:
        if question not in (None, self.question_id):
            raise StaleError("the fight has moved on since then.")

    def _must_hold(self, person: int | None, seat: int) -> None:
        if seat not in self.people.seats_of(person):
            raise ForbiddenError(f"you do not play {self.game.names[seat]}.")

    def _must_be_open(self, seat: int) -> None:
        must_be_playable(self.game, seat)
        if self.player(seat) is not None:
            raise ForbiddenError(f"{self.game.names[seat]}'s seat is taken. Ask the host for it.")
