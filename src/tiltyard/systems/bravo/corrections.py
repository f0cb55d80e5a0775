"""What follows from a game master's correction, which is ours, and how a newcomer joins."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from tiltyard.engine import Combatant, InputError, Tell
from tiltyard.systems.bravo.duel import Duellist
from tiltyard.systems.bravo.stunts import WithStunts


class WithCorrections(WithStunts):
    @property
    def stage(self) -> str:
        """The name of the step that is under way."""
        return str(self.next_step[0])

    @property
    def actor(self) -> Duellist | None:
        """The bravo whom the fight waits for. A card in answer is played in another's turn."""
        if self.stage == "begin":
            return next(filter(self.is_unready, self.combatants))
        return next((one for one in self.next_step[1:2] if isinstance(one, Duellist)), self.acting)

    @property
    def is_decided(self) -> bool:
        """Whether one side is left, though it may still have a fate to choose."""
        return len({one.side for one in self.combatants if not one.out}) < 2

    def is_unready(self, me: Duellist) -> bool:
        """Whether a bravo has yet to take Poise."""
        if self.stage == "arrive":
            return bool(me.seat >= self.next_step[1].seat)
        return self.stage == "begin" and not (me.poise or me.out)

    # Whether a card is still held is a figure that can be set.

    def holdings(self, seat: int) -> dict[str, bool]:
        return {self.cards[card].key: card not in self.played for card in self.hands[seat]}

    def status(self, state: Any, seat: int) -> dict[str, Any]:
        return super().status(state, seat) | self.at(state).holdings(seat)

    def correctable(self, state: Any, seat: int) -> dict[str, Any]:
        now = self.at(state)
        if now.stage in ("begin", "arrive") or now.is_decided:
            return {}
        return super().correctable(state, seat) | now.holdings(seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any] | None:
        is_card = any(self.cards[card].key == field for card in self.hands[seat])
        return (True, False) if is_card else super().allowed(seat, field)

    def corrected(self, state: Any, seat: int, changes: Mapping[str, Any], tell: Tell) -> Any:
        def change(now: WithCorrections, me: Duellist) -> None:
            cards = {self.cards[card].key: card for card in self.hands[seat]}
            for name, value in changes.items():
                if name in cards:
                    others = [card for card in now.played if card != cards[name]]
                    now.played = others if value else sorted([*others, cards[name]])
                else:
                    setattr(me, name, value)
            if "poise" in changes and now.stage == "toss":
                now.go_to(now.line_up, ())

        return self.changed(self._declared(state), seat, change, tell)

    def without(self, state: Any, seat: int, tell: Tell) -> Any:
        now = self.at(state)
        if now.is_decided:
            raise InputError(f"{now.actor} has already won the fight.")
        if now.stage == "arrive":
            raise InputError(f"{now.actor} must first roll for Poise.")
        return super().without(state, seat, tell)

    # An action that has been chosen, and waits for its dice.

    def _declared(self, state: Any) -> Any:
        """Make such an action a step of its own, which can be changed or put aside."""
        if not state.answers or state.next_step[0] not in ("turn", "press_at_once"):
            return state
        before = state._replace(answers=state.answers[:-1])
        options, me = list(self.options(before, 0).values()), self.at(before).actor
        if not (me and options and isinstance(option := options[state.answers[-1]], tuple)):
            return state

        def declare(now: WithCorrections, me: Duellist) -> None:
            now.go_to(now.carry_out, me, option, now.stage)

        return self.changed(before, me.seat, declare, lambda event: None)

    def carry_out(self, me: Duellist, option: tuple[Any, ...], chosen_in: str) -> None:
        """`chosen_in` is the step to go back to, if a correction takes the target away."""
        self.perform(me, option)

    def _resume(self, step: tuple[Any, ...]) -> NoReturn:
        name, *arguments = step
        self.go_to(getattr(self, name), *arguments)

    def settle(self, me: Duellist) -> None:
        if self.is_decided:
            if me.out and not (self.stage == "decide_fate" and self.actor is not me):
                self.defeat(next(one for one in self.combatants if not one.out), me)
            self._resume(self.next_step)
        if self.acting and self.acting.out:
            self.acting = self.actor
        if me.out:
            self._leave(me)
        elif self.stage == "carry_out" and self.next_step[2][0] == "press":
            _, presser, (_, foe, dice), chosen_in = self.next_step
            if dice := min(dice, self.most_to_press(presser)):
                self.go_to(self.carry_out, presser, ("press", foe, dice), chosen_in)
            self.pass_turn()

    def _leave(self, gone: Duellist) -> None:
        """A bravo whose target has gone before the roll chooses again. A played card is lost."""
        if self.stage == "begin":
            self.go_to(self.begin)
        if self.stage == "toss":
            self.go_to(self.line_up, ())
        in_an_answer = self.stage == "answer" and gone in self.next_step
        if gone is self.actor or gone in self.playing or in_an_answer:
            self.playing = ()
            self.pass_turn()
        if self.stage == "carry_out" and gone in self.next_step[2]:
            self._resume((self.next_step[3], self.actor))

    # A newcomer takes Poise at once, and acts last in the round under way.

    def joined(self, state: Any, newcomer: Combatant, tell: Tell) -> Any:
        before = self.setup.model_copy(update={"combatants": self.setup.combatants[:-1]})
        return super().joined(type(self)(before)._declared(state), newcomer, tell)

    def join(self, me: Duellist) -> None:
        super().join(me)
        self.order = (*self.order, me) if self.order else ()
        if self.stage in ("begin", "arrive"):
            return
        paused = ("line_up", ()) if self.stage == "toss" else self.next_step
        if not me.warmed_up:
            # Unlike `go_to`, this keeps nothing of what the paused step has already changed.
            self.next_step = ("arrive", me, paused)
            return
        self.take_guard(me)
        if self.stage == "toss":
            self._resume(paused)

    def arrive(self, me: Duellist, paused: tuple[Any, ...]) -> None:
        self.take_guard(me)
        for later in self.combatants[me.seat + 1 :]:
            self.go_to(self.arrive, later, paused)
        self._resume(paused)
