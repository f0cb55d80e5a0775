"""Playing stunt cards, which are ours: when one may be played, and what each step does."""

from collections.abc import Iterator
from typing import cast

from tiltyard.engine import Choice, Dice, Roll, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.bravo import effects, events
from tiltyard.systems.bravo.rules import MeleeRules
from tiltyard.systems.bravo.setup import BravoSetup
from tiltyard.systems.bravo.state import (
    NO_MOVE,
    BySeat,
    Melee,
    Move,
    Seats,
    Stage,
    Stunt,
    leaving_out,
)

ANSWERS: tuple[Stage, ...] = ("parry", "riposte", "follow-up")
"""The stages at which a card may answer a strike. Each is also the `when` of such cards."""


class StuntRules(MeleeRules):
    def __init__(self, setup: BravoSetup) -> None:
        super().__init__(setup)
        dealt = [(seat, card) for seat in self.seats for card in setup.combatants[seat].stunts]
        self.cards = tuple(card for _, card in dealt)
        self.hands: tuple[list[int], ...] = tuple([] for _ in self.seats)
        """The places in `cards` of what each bravo was dealt."""
        self._usable: dict[tuple[int, str], list[int]] = {}
        for place, (seat, card) in enumerate(dealt):
            self.hands[seat].append(place)
            if not setup.lacks(card):
                stage = "act" if card.when == "turn" else card.when
                self._usable.setdefault((seat, stage), []).append(place)
        self._aimed = tuple(card.aimed for card in self.cards)
        if dealt:  # Otherwise the fight need not stop at every step to look for cards.
            self._stages["act"] = self._ask_turn, self._take_turn
            self._stages["strike"] = self._ask_strike, self._strike_unless_parried
            self._stages["dare"] = self._ask_dare, self._dare
            self._stages |= dict.fromkeys(ANSWERS, (self._ask_answer, self._answer))
            self._end_turn = self._end_turn_with_cards

    # What may be played.

    def holds(self, state: Melee, place: int) -> bool:
        return not state.spent >> place & 1

    def plays(self, state: Melee) -> dict[str, Stunt]:
        """The cards that the acting bravo may play now, by what they would type."""
        return {
            self._typed(place, target): Stunt(place, target)
            for place in self._usable.get((state.seat, state.stage), ())
            if self.holds(state, place)
            for target in self._targets(state, place)
        }

    def _targets(self, state: Melee, place: int) -> Iterator[int]:
        """Whom the numbers let a card be played at. One that needs no target takes its player."""
        stage, fight_dice, poise, seat = state[:4]
        needs = self.cards[place].needs
        if not needs.met(poise[seat], fight_dice[seat]):
            return
        if not self._aimed[place]:
            yield seat
            return
        for other in self.opponents(fight_dice, seat) if stage == "act" else [state.move.target]:
            lead = fight_dice[seat] - fight_dice[other]
            if needs.met_against(poise[other], lead, other in state.waiting):
                yield other

    def _typed(self, place: int, target: int) -> str:
        card = self.cards[place]
        names_target = self.is_brawl and self._aimed[place] and card.when == "turn"
        return f"stunt {card.name}" + (f" at {self.names[target]}" if names_target else "")

    # A card as an action.

    def _ask_turn(self, state: Melee) -> Choice:
        choice, plays = self._ask_action(state), self.plays(state)
        return Choice(state.seat, (*choice.actions, *plays)) if plays else choice

    def _take_turn(self, state: Melee, action: str, tell: Tell) -> Melee:
        if self.move(state.seat, action):
            return self._choose(state, action, tell)
        return self._play(state, self.plays(state)[action], tell)

    # A card in answer to a strike. A stunt's own strike cannot be answered.

    def _offer(self, state: Melee, stage: Stage, seat: int, other: int) -> Melee | None:
        if state.stunt or (seat, stage) not in self._usable:
            return None
        offer = state._replace(stage=stage, seat=seat, move=Move(other))
        return offer if self.plays(offer) else None

    def _strike_unless_parried(self, state: Melee, lands: int, tell: Tell) -> Melee:
        target = state.move.target
        if lands and (offer := self._offer(state, "parry", target, state.seat)):
            tell(events.Threatened(state.seat, target))
            return offer
        return self._strike(state, lands, tell)

    def _end_turn_with_cards(
        self, state: Melee, fight_dice: BySeat, poise: BySeat, tell: Tell
    ) -> Melee:
        if state.stunt:
            return self._perform(state._replace(fight_dice=fight_dice, poise=poise), tell)
        if state.stage == "strike":
            striker, target = state.seat, state.move.target
            after = state._replace(fight_dice=fight_dice, poise=poise)
            if fight_dice[target] < state.fight_dice[target]:
                offer = self._offer(after, "follow-up", striker, target)
            else:
                offer = self._offer(after, "riposte", target, striker)
            if offer:
                return offer
        return self._next_turn(state, fight_dice, poise, tell)

    def _ask_answer(self, state: Melee) -> Choice:
        return Choice(state.seat, (*self.plays(state), "decline"))

    def _answer(self, state: Melee, action: str, tell: Tell) -> Melee:
        if action != "decline":
            return self._play(state, self.plays(state)[action], tell)
        if state.stage == "parry":
            blow = state._replace(stage="strike", seat=state.move.target, move=Move(state.seat, 1))
            return self._strike(blow, 1, tell)
        return self._next_turn(state, state.fight_dice, state.poise, tell)

    # A card's effect.

    def _play(self, state: Melee, stunt: Stunt, tell: Tell) -> Melee:
        card = self.cards[stunt.card]
        tell(events.StuntPlayed(state.seat, card.name, card.fiction, card.when == "parry"))
        return self._perform(state._replace(spent=state.spent | 1 << stunt.card, stunt=stunt), tell)

    def _perform(self, state: Melee, tell: Tell) -> Melee:
        """Take the card's steps, as far as the next that needs a roll or a choice."""
        card, target, done = cast(Stunt, state.stunt)
        for begun, step in enumerate(self.cards[card].effect[done:], done + 1):
            state = state._replace(stunt=Stunt(card, target, begun), move=NO_MOVE)
            match step:
                case effects.Press():
                    return state._replace(stage="press", move=Move(target, step.dice, step.bonus))
                case effects.Strike():
                    return state._replace(stage="strike", move=Move(target, step.dice, step.bonus))
                case effects.Retreat() | effects.Dare():
                    return state._replace(stage=step.do)
                case effects.Act():
                    return state._replace(stage="act", stunt=None)
            state = self._at_once(state, step, target, tell)
        return self._next_turn(state, state.fight_dice, state.poise, tell)

    def _at_once(self, state: Melee, step: effects.Step, target: int, tell: Tell) -> Melee:
        poise = state.poise
        match step:
            case effects.ShiftPoise():
                for seat in self._touched(state, step.who, target):
                    state = self._with_poise(state, seat, poise[seat] + step.by, tell)
            case effects.SetPoise():
                for seat in self._touched(state, step.who, target):
                    state = self._with_poise(state, seat, step.to, tell)
            case effects.SwapPoise():
                state = self._with_poise(state, state.seat, poise[target], tell)
                state = self._with_poise(state, target, poise[state.seat], tell)
            case effects.ShiftDice():
                for seat in self._touched(state, step.who, target):
                    state = self._with_dice(state, seat, state.fight_dice[seat] + step.by, tell)
            case effects.Stun():
                tell(events.Stunned(target, target in state.waiting))
                state = state._replace(waiting=leaving_out(state.waiting, target))
        return state

    def _touched(self, state: Melee, who: effects.Who, target: int) -> Seats:
        if who in ("you", "opponent"):
            return (state.seat if who == "you" else target,)
        opponents = self.opponents(state.fight_dice, state.seat)
        if who == "opponents":
            return opponents
        standing = (seat for seat in self.seats if state.fight_dice[seat])
        return tuple(seat for seat in standing if who == "everyone" or seat not in opponents)

    def _with_poise(self, state: Melee, seat: int, wanted: int, tell: Tell) -> Melee:
        after = max(min(wanted, self.top_poise), self.rules.poise_floor)
        tell(events.Changed(seat, "Poise", state.poise[seat], after))
        return state._replace(poise=put(state.poise, seat, after))

    def _with_dice(self, state: Melee, seat: int, wanted: int, tell: Tell) -> Melee:
        after = max(min(wanted, self.starting_dice[seat]), 1)
        tell(events.Changed(seat, "Fight Dice", state.fight_dice[seat], after))
        return state._replace(fight_dice=put(state.fight_dice, seat, after))

    def _dare_in(self, state: Melee) -> effects.Dare:
        card, _, done = cast(Stunt, state.stunt)
        return cast(effects.Dare, self.cards[card].effect[done - 1])

    def _ask_dare(self, state: Melee) -> Roll:
        dice = Dice.successes(1, 6, range(self._dare_in(state).on, 7))
        return Roll(state.seat, dice, "to carry off the stunt")

    def _dare(self, state: Melee, carried: int, tell: Tell) -> Melee:
        seat, dare = state.seat, self._dare_in(state)
        tell(events.Dared(seat, dare.on, bool(carried)))
        if carried:
            return self._perform(state, tell)
        if dare.fall:
            state = self._with_poise(state, seat, state.poise[seat] - dare.fall, tell)
        return self._next_turn(state, state.fight_dice, state.poise, tell)
