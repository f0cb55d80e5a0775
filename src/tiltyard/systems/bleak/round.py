"""Engaging a Foe: one Round, from the First Clash to the Showdown.

A Round knows no Hit Boxes, so the solver works it out once for a whole confrontation.
"""

from functools import cache
from typing import Any, NamedTuple, NoReturn

from tiltyard.engine import Names
from tiltyard.rules import Combatant, Dice, Figure, SceneRules, action
from tiltyard.systems.bleak.setup import BleakRules, Loadout

CLASH = "for the Clash"
SPECTRES_SPLIT, SPECTRES_HIT = "for the Spectre's track", "to Hit for the Spectre"

Strikes = tuple[int, int, bool, bool]
"""The Hit Boxes that the Foe and the Harbinger fill, and then whether each of them is barred."""


class PoiseTrack(Combatant):
    """The dice of the Harbinger, the Foe or the Spectre."""

    die_sides: int
    holds_at: int = 0
    is_spectre: bool = False
    poise: int = Figure(0)
    critical: bool = Figure(False)
    barred: bool = Figure(False)

    @property
    def title(self) -> str:
        return f"{self.name}'s Spectre" if self.is_spectre else self.name


class Engagement(SceneRules[PoiseTrack]):
    """Its roles are the Harbinger, the Foe and the Spectre. An action `on_turn` is a Move."""

    rules: BleakRules
    loadout: Loadout = Figure("none")
    move: str = Figure("no-move")

    def __init__(self, setup: Any) -> None:
        super().__init__(setup)
        self.you, self.foe, self.spectre = self.combatants

    def opening(self, loadout: Loadout, barred: bool, foe_barred: bool) -> None:
        self.loadout, self.you.barred, self.foe.barred = loadout, barred, foe_barred
        self.go_to(self.first_clash)

    # The First Clash.

    def first_clash(self) -> None:
        you = self.you
        you.poise, is_one_and_six = self.roll(you, two_dice(you.die_sides), CLASH)
        if is_one_and_six:
            self.claim_critical(you, allowed=True)
        self.go_to(self.foes_clash)

    def foes_clash(self) -> None:
        self.foe.poise = self.roll(self.foe, one_die(self.foe.die_sides), CLASH)
        self.go_to(self.make_a_move)

    def make_a_move(self) -> None:
        self.act(self.you)
        self.go_to(self.your_turn, self.you)

    def claim_critical(self, track: PoiseTrack, allowed: bool) -> None:
        track.critical = allowed and not track.barred
        if track.critical:
            self.say(
                f"{track.title} has a 1 and a {track.die_sides}: a Critical, "
                "which needs no more dice."
            )
        else:
            self.say(CriticalDenied(track.seat, track.die_sides, track.barred))

    def second_die(self, track: PoiseTrack, purpose: str, may_be_critical: bool) -> None:
        face = self.roll(track, one_die(track.die_sides), purpose)
        is_one_and_six = (min(track.poise, face), max(track.poise, face)) == (1, track.die_sides)
        track.poise += face
        if is_one_and_six:
            self.claim_critical(track, may_be_critical)
        track.barred = False

    # Your turn, and then the Spectre's.

    def your_turn(self, track: PoiseTrack) -> None:
        if self.is_settled(track):
            self.end_turn(track)
        self.act(track, ("hit", "hold"))

    @action(on_turn=False)
    def hit(self, me: PoiseTrack) -> None:
        self.go_to(self.your_hit, me)

    @action(on_turn=False)
    def hold(self, me: PoiseTrack) -> None:
        self.end_turn(me)

    def your_hit(self, track: PoiseTrack) -> None:
        self.add_die(track)
        self.go_to(self.your_turn, track)

    def add_die(self, track: PoiseTrack) -> int:
        purpose = SPECTRES_HIT if track.is_spectre else "to Hit"
        face: int = self.roll(track, one_die(track.die_sides), purpose)
        track.poise += face
        if track is not self.foe and not self.stumbled(track):
            self.say(f"{track.title} is at Poise {track.poise}.", minor=True)
        return face

    def end_turn(self, track: PoiseTrack) -> NoReturn:
        self.announce_stumble(track)
        track.barred = False
        if self.move == "summon" and track is self.you:
            self.go_to(self.your_turn, self.spectre)
        if all(self.stumbled(one) for one in self.your_tracks()):
            self.showdown()
        self.go_to(self.foes_turn)

    # The Foe's turn.

    def foes_turn(self) -> None:
        self.second_die(self.foe, "for a second die", self.rules.foe_criticals)
        if self.foe.critical or all(self.is_settled(one) for one in self.your_tracks()):
            self.showdown()
        self.foe_hits_or_holds()

    def foe_hits_or_holds(self) -> NoReturn:
        foe, enough = self.foe, self.foe.holds_at
        if self.stumbled(foe):
            self.announce_stumble(foe)
        elif foe.poise < enough:
            self.say(f"{foe} Hits on {foe.poise}, as it must below {enough}.", minor=True)
            self.go_to(self.foes_hit)
        else:
            self.say(f"{foe} Holds on {foe.poise}, as it must from {enough} up.", minor=True)
        self.showdown()

    def foes_hit(self) -> None:
        self.add_die(self.foe)
        self.foe_hits_or_holds()

    # The Showdown.

    def showdown(self) -> NoReturn:
        foe_fills, you_fill, foe_barred, you_barred = self.face_off(self.you)
        if self.move == "summon":
            strike, blow, bars_foe, _ = self.face_off(self.spectre)
            foe_fills, foe_barred = foe_fills + strike, foe_barred or bars_foe
            if blow and self.rules.spectre_absorbs:
                self.say(f"The Spectre takes that Strike and vanishes, so {self.you} is spared it.")
            elif blow:
                self.say(f"By a house rule, the Strike on the Spectre falls on {self.you}.")
                you_fill += blow
        foe_fills, you_fill = self.strike(self.foe, foe_fills), self.strike(self.you, you_fill)
        strikes_first = self.move == "quick-attack" and self.is_draw(self.you)
        self.end(((foe_fills, you_fill, foe_barred, you_barred), strikes_first))

    def face_off(self, track: PoiseTrack) -> Strikes:
        foe, (why, strikes) = self.foe, self.result_of(track)
        self.say(
            Showdown(
                why, self.move, track.seat, track.poise, track.critical, foe.poise, foe.critical
            )
        )
        return strikes

    def result_of(self, track: PoiseTrack) -> tuple[str, Strikes]:
        foe, rules = self.foe, self.rules
        strike, critical = rules.strike_boxes, rules.critical_boxes
        bar, draw_bar, draw = rules.stumbles_bar, rules.draws_bar, strike * rules.draws_strike
        if self.stumbled(track):
            return "{you} Stumbled, which gives {foe} the Strike", (0, strike, False, bar)
        if track.critical and foe.critical:
            return "{you} and {foe} both hold Criticals: no Strike", (0, 0, draw_bar, draw_bar)
        if track.critical:
            return "{you} holds a Critical, which beats any Poise", (critical, 0, False, False)
        if foe.critical:
            return "{foe} holds a Critical, which beats any Poise", (0, critical, False, False)
        if self.stumbled(foe):
            return "{foe} Stumbled, which gives {you} the Strike", (strike, 0, bar, False)
        if track.poise > foe.poise:
            return "{you}'s {yours} beats {foe}'s {its}, and strikes", (strike, 0, False, False)
        if track.poise < foe.poise:
            return "{foe}'s {its} beats {you}'s {yours}, and strikes", (0, strike, False, False)
        return "{you} and {foe} are level at {its}, a Draw", (draw, draw, draw_bar, draw_bar)

    # Moves.

    @action
    def no_move(self, me: PoiseTrack) -> None:
        """go on to Hit or Hold"""

    @action(when=lambda self: self.loadout == "bulwark")
    def block(self, me: PoiseTrack) -> None:
        self.move = "block"

    @action(when=lambda self: self.loadout == "brutal")
    def heavy_attack(self, me: PoiseTrack) -> None:
        self.move = "heavy-attack"

    @action(when=lambda self: self.loadout == "swift")
    def quick_attack(self, me: PoiseTrack) -> None:
        """on a Draw, strike first"""
        self.move = "quick-attack"

    def strike(self, struck: PoiseTrack, boxes: int) -> int:
        """Give a Strike's size once the Move has changed it."""
        rules, changed = self.rules, boxes
        if self.move == "block" and self.stumbled(self.you) and not rules.block_covers_stumble:
            if boxes:
                self.say("By a house rule, Block does not soften the Strike after a Stumble.")
        elif self.move == "block":
            changed = max(boxes - rules.block_boxes, 0)
        elif self.move == "heavy-attack" and boxes:
            changed = boxes + rules.heavy_attack_boxes
        elif self.move == "double-down":
            changed = boxes * rules.double_down_factor
        if changed != boxes:
            self.say(
                f"{move_title(self.move)} changes the Strike on {struck} "
                f"from {hit_boxes(boxes)} to {changed or 'none'}."
            )
        return changed

    # Special Moves.

    @action
    def double_down(self, me: PoiseTrack) -> None:
        self.move = "double-down"
        self.go_to(self.forced_hits, self.rules.double_down_hits)

    def forced_hits(self, left: int) -> None:
        if left and not self.is_settled(self.you):
            self.add_die(self.you)
            self.go_to(self.forced_hits, left - 1)
        if not self.is_settled(self.you):
            self.say(f"{self.you} must Hold after Doubling Down.", minor=True)
        self.end_turn(self.you)

    # Only a pair of 1s or of top faces makes these totals.
    @action(when=lambda self, me: self.rules.summons and me.poise in (2, 2 * me.die_sides))
    def summon(self, me: PoiseTrack) -> None:
        """split the pair and play two tracks"""
        self.move, self.spectre.barred = "summon", me.barred
        me.poise = self.spectre.poise = me.poise // 2
        self.say(f"{me} summons a Spectre: the pair splits, and each {me.poise} starts a track.")
        self.go_to(self.split, me)

    def split(self, track: PoiseTrack) -> None:
        purpose = SPECTRES_SPLIT if track.is_spectre else "for their own track"
        self.second_die(track, purpose, self.rules.split_criticals)
        if not track.critical:
            self.say(f"{track.title} is at Poise {track.poise}.", minor=True)
        if track is self.you:
            self.go_to(self.split, self.spectre)
        self.go_to(self.your_turn, self.you)

    # Terms.

    def your_tracks(self) -> tuple[PoiseTrack, ...]:
        return (self.you, self.spectre) if self.move == "summon" else (self.you,)

    def stumbled(self, track: PoiseTrack) -> bool:
        return track.poise > self.rules.stumble_above

    def is_settled(self, track: PoiseTrack) -> bool:
        """Whether no more dice can change how a track fares."""
        return track.critical or self.stumbled(track)

    def is_draw(self, track: PoiseTrack) -> bool:
        level = track.poise == self.foe.poise
        return level and not self.is_settled(track) and not self.foe.critical

    def announce_stumble(self, track: PoiseTrack) -> None:
        if self.stumbled(track):
            limit = self.rules.stumble_above
            self.say(f"{track.title} Stumbles: {track.poise} is more than {limit}.")


@cache
def one_die(sides: int) -> Dice:
    return Dice(1, sides)


@cache
def two_dice(sides: int) -> Dice:
    """Two dice, read as their total and whether they are a 1 and the top face."""
    return Dice(2, sides, lambda faces: (sum(faces), faces == (1, sides)))


def hit_boxes(count: int) -> str:
    return f"{count} Hit {'Box' if count == 1 else 'Boxes'}"


def move_title(move: str) -> str:
    return move.replace("-", " ").title()


# The board finds these events in the log, since nothing else is kept of a Round that is over.


class CriticalDenied(NamedTuple):
    role: int
    top_face: int
    barred: bool

    def told(self, names: Names) -> str:
        why = f"{names[self.role]} is barred" if self.barred else "A house rule forbids a Critical"
        return f"{why}, so the 1 and {self.top_face} make a plain {self.top_face + 1}."


class Showdown(NamedTuple):
    why: str
    move: str
    role: int
    poise: int
    critical: bool
    foe_poise: int
    foe_critical: bool

    def told(self, names: Names) -> str:
        you = f"{names[0]}'s Spectre" if self.role else names[0]
        why = self.why.format(you=you, foe=names[1], yours=self.poise, its=self.foe_poise)
        return f"Showdown: {why}."
