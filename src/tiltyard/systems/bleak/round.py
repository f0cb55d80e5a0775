"""One Round, from the Clash to the Showdown. It knows no Hit Boxes, so a solver builds it once."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from tiltyard.engine import Choice, Dice, Machine, Prompt, Result, Roll, Tell
from tiltyard.systems.bleak import events
from tiltyard.systems.bleak.events import FOE, HARBINGER
from tiltyard.systems.bleak.setup import BleakRules, Loadout
from tiltyard.systems.bleak.showdown import CRITICAL, Outcome, Showdown

Stage = Literal[
    "clash",
    "foe-clash",
    "move",
    "split",
    "spectre-split",
    "turn",
    "hit",
    "brink",
    "foe-second-die",
    "foe-hit",
    "over",
]

LOADOUT_MOVES = {"bulwark": "block", "brutal": "heavy-attack", "swift": "quick-attack"}

CLASH, OWN_SPLIT, OWN_HIT = "for the Clash", "for their own track", "to Hit"
SPECTRE_SPLIT, SPECTRE_HIT = "for the Spectre's track", "to Hit for the Spectre"


class Kit(NamedTuple):
    """All that a Round knows of a Harbinger's items. Their rules are in `items.py`."""

    ready: tuple[int, ...] = ()
    """Those that could still be used in this Round, by their place in the Harbinger's list."""
    last_die: int = 0
    """The Hit that could be rerolled."""
    denied: bool = False
    """The dice still show a Critical that the bar has denied."""
    used: int | None = None


NO_KIT = Kit()


class Round(NamedTuple):
    stage: Stage
    loadout: Loadout = "none"
    barred: bool = False
    foe_barred: bool = False
    poise: int = 0
    foe_poise: int = 0
    move: str = "no-move"
    spectre_poise: int = 0
    spectre_acts: bool = False
    forced_hits: int = 0
    """Those that a Double Down still has to roll."""
    outcome: Outcome | None = None
    kit: Kit = NO_KIT

    @property
    def acting_poise(self) -> int:
        """Of the track whose turn it is."""
        return self.spectre_poise if self.spectre_acts else self.poise

    @property
    def tracks(self) -> tuple[int, ...]:
        return (self.poise, self.spectre_poise) if self.move == "summon" else (self.poise,)


class RoundRules(Machine[Round]):
    def __init__(self, rules: BleakRules) -> None:
        self._rules, self._showdown = rules, Showdown(rules)
        self._top_face = rules.die_sides
        die, pair = Dice(1, rules.die_sides), Dice(2, rules.die_sides, self._read_pair)
        self._prompts: dict[Stage, Prompt] = {
            "clash": Roll(HARBINGER, pair, CLASH),
            "foe-clash": Roll(FOE, die, CLASH),
            "split": Roll(HARBINGER, die, OWN_SPLIT),
            "spectre-split": Roll(HARBINGER, die, SPECTRE_SPLIT),
            "turn": Choice(HARBINGER, ("hit", "hold")),
            "hit": Roll(HARBINGER, die, OWN_HIT),
            "foe-second-die": Roll(FOE, die, "for a second die"),
            "foe-hit": Roll(FOE, die, "to Hit"),
        }
        self._spectre_hit = Roll(HARBINGER, die, SPECTRE_HIT)
        self._steps: dict[Stage, Callable[[Round, Any, Tell], Round]] = {
            "clash": self._clash,
            "foe-clash": self._foe_clash,
            "move": self._move,
            "split": self._split,
            "spectre-split": self._spectre_split,
            "turn": self._hit_or_hold,
            "hit": self._hit,
            "foe-second-die": self._foe_second_die,
            "foe-hit": self._foe_hit,
        }

    def prompt(self, state: Round) -> Prompt:
        if state.stage == "move":
            return Choice(HARBINGER, self._moves(state))
        if state.stage == "hit" and state.spectre_acts:
            return self._spectre_hit
        return Result(state.outcome) if state.stage == "over" else self._prompts[state.stage]

    def step(self, state: Round, answer: Any, tell: Tell) -> Round:
        return self._steps[state.stage](state, answer, tell)

    # The Clash.

    def _read_pair(self, faces: tuple[int, ...]) -> int:
        return CRITICAL if faces == (1, self._top_face) else sum(faces)

    def _pair(self, seat: int, reading: int, barred: bool, allowed: bool, tell: Tell) -> int:
        """The Poise that two dice give, once a bar has had its say."""
        if reading == CRITICAL and (barred or not allowed):
            tell(events.CriticalDenied(seat, self._top_face, barred))
            return 1 + self._top_face
        return reading

    def _clash(self, state: Round, reading: int, tell: Tell) -> Round:
        poise = self._pair(HARBINGER, reading, state.barred, True, tell)
        if poise == CRITICAL:
            tell(events.CriticalHeld(HARBINGER, self._top_face))
        return Round("foe-clash", state.loadout, state.barred, state.foe_barred, poise)

    def _foe_clash(self, state: Round, face: int, tell: Tell) -> Round:
        return Round("move", state.loadout, state.barred, state.foe_barred, state.poise, face)

    # The Move.

    def _moves(self, state: Round) -> tuple[str, ...]:
        own = (LOADOUT_MOVES[state.loadout],) if state.loadout in LOADOUT_MOVES else ()
        # Only a pair of 1s or of top faces makes these totals.
        may_summon = self._rules.summons and state.poise in (2, 2 * self._top_face)
        return ("no-move", *own, "double-down", *(("summon",) if may_summon else ()))

    def _move(self, state: Round, move: str, tell: Tell) -> Round:
        _, _, barred, foe_barred, poise, foe_poise, *_ = state
        if move == "summon":
            face = poise // 2
            tell(events.Summoned(face))
            return Round("split", "none", barred, foe_barred, face, foe_poise, move, face)
        state = Round("turn", "none", False, foe_barred, poise, foe_poise, move)
        if poise == CRITICAL:
            return self._end_track(state, tell)
        if move != "double-down":
            return state
        if hits := self._rules.double_down_hits:
            return state._replace(stage="hit", forced_hits=hits)
        return self._end_track(state, tell)

    def _split(self, state: Round, face: int, tell: Tell) -> Round:
        poise = self._split_track(state, state.poise, face, False, tell)
        return state._replace(stage="spectre-split", poise=poise)

    def _spectre_split(self, state: Round, face: int, tell: Tell) -> Round:
        poise = self._split_track(state, state.spectre_poise, face, True, tell)
        state = state._replace(stage="turn", barred=False, spectre_poise=poise)
        return self._end_track(state, tell) if state.poise == CRITICAL else state

    def _split_track(self, state: Round, first: int, face: int, spectre: bool, tell: Tell) -> int:
        reading = self._read_pair(tuple(sorted((first, face))))
        poise = self._pair(HARBINGER, reading, state.barred, self._rules.split_criticals, tell)
        if poise == CRITICAL:
            tell(events.CriticalHeld(HARBINGER, self._top_face, spectre))
        else:
            tell(events.PoiseRose(poise, spectre, forced_to_hold=False))
        return poise

    # The Harbinger's turn.

    def _hit_or_hold(self, state: Round, action: str, tell: Tell) -> Round:
        return Round("hit", *state[1:]) if action == "hit" else self._end_track(state, tell)

    def _hit(self, state: Round, face: int, tell: Tell) -> Round:
        poise, limit = state.acting_poise + face, self._rules.stumble_above
        must_hold, forced_hits = state.forced_hits == 1, max(state.forced_hits - 1, 0)
        stage: Stage = "hit" if forced_hits else "turn"
        if state.spectre_acts:
            state = state._replace(stage=stage, spectre_poise=poise)
        else:
            state = state._replace(stage=stage, poise=poise, forced_hits=forced_hits)
        if poise > limit:
            tell(events.Stumbled(HARBINGER, poise, limit, state.spectre_acts))
        else:
            tell(events.PoiseRose(poise, state.spectre_acts, must_hold))
        return self._end_track(state, tell) if poise > limit or must_hold else state

    def _end_track(self, state: Round, tell: Tell) -> Round:
        if state.move == "summon" and not state.spectre_acts and state.spectre_poise != CRITICAL:
            return state._replace(stage="turn", spectre_acts=True)
        if min(state.tracks) > self._rules.stumble_above:
            return self._end(state, state.foe_poise, tell)
        return state._replace(stage="foe-second-die", spectre_acts=False)

    # The Foe's turn.

    def _foe_second_die(self, state: Round, face: int, tell: Tell) -> Round:
        reading = self._read_pair(tuple(sorted((state.foe_poise, face))))
        poise = self._pair(FOE, reading, state.foe_barred, self._rules.foe_criticals, tell)
        if poise == CRITICAL:
            tell(events.CriticalHeld(FOE, self._top_face))
            return self._end(state, poise, tell)
        if all(track == CRITICAL or track > self._rules.stumble_above for track in state.tracks):
            return self._end(state, poise, tell)
        return self._foe_weighs(state, poise, tell)

    def _foe_hit(self, state: Round, face: int, tell: Tell) -> Round:
        return self._foe_weighs(state, state.foe_poise + face, tell)

    def _foe_weighs(self, state: Round, poise: int, tell: Tell) -> Round:
        limit, holds_at = self._rules.stumble_above, self._rules.foe_holds_at
        if poise > limit:
            tell(events.Stumbled(FOE, poise, limit))
            return self._end(state, poise, tell)
        hits = poise < holds_at
        tell(events.FoeWeighed(poise, holds_at, hits))
        if hits:
            return Round("foe-hit", "none", False, False, state.poise, poise, *state[6:])
        return self._end(state, poise, tell)

    def _end(self, state: Round, foe_poise: int, tell: Tell) -> Round:
        move, poise, spectre_poise = state.move, state.poise, state.spectre_poise
        outcome = self._showdown.settle(move, poise, spectre_poise, foe_poise, tell)
        return Round("over", outcome=outcome)

    # For the solver.

    def canonical(self, state: Round) -> Round:
        if state.stage in ("clash", "foe-clash", "over"):
            return state
        foe_barred = state.foe_barred and state.foe_poise in (1, self._top_face)
        poise, spectre_poise = state.poise, state.spectre_poise
        foe_acts = state.stage in ("foe-second-die", "foe-hit")
        if foe_acts or state.spectre_acts:
            poise = self._finished(poise)
        if foe_acts and spectre_poise:
            spectre_poise = self._finished(spectre_poise)
        same_tracks = poise == state.poise and spectre_poise == state.spectre_poise
        if same_tracks and foe_barred == state.foe_barred:
            return state
        return state._replace(foe_barred=foe_barred, poise=poise, spectre_poise=spectre_poise)

    def _finished(self, poise: int) -> int:
        """One total for all Stumbles, and one for all that only a Foe's Stumble can save."""
        if poise > self._rules.stumble_above:
            return self._rules.stumble_above + 1
        return 1 if 0 < poise < self._rules.foe_holds_at else poise
