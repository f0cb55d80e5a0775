"""Best play for a brutal Harbinger against Foes of 3, as a PRISM-language MDP for Storm.

The model gets the savings that a careful modeller would make: like Foes are counted and not
named, the Foe's script is one draw, and held totals below 10 are merged.
"""

import itertools
import json
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import stormpy

FOES, BOXES = int(sys.argv[1]), 3
STUMBLE, CRITICAL = 14, 15
D6 = range(1, 7)
LOCK_ON, CLASH, MOVE, OWN_TURN, SPECTRE_TURN, FOE_TURN, SHOWDOWN, TIDY = range(8)
HEAVY, DOUBLE = 1, 2
KINDS = {f"foes_{n}_{bar}": (n, bar) for n in range(1, BOXES + 1) for bar in ("false", "true")}


def command(guard, updates, label=""):
    """`updates` are (assignments, chance) pairs; equal assignments are merged."""
    chances = Counter()
    for assignments, chance in updates:
        chances["&".join(f"({name}'={value})" for name, value in assignments.items())] += chance
    return f"[{label}] {guard} -> {' + '.join(f'{p}:{text}' for text, p in chances.items())};"


def certain(**assignments):
    return [(assignments, 1)]


def rolling(dice, assignments):
    throws = itertools.product(D6, repeat=dice)
    return [(assignments(*faces), Fraction(1, 6**dice)) for faces in throws]


def pair(a, b):
    return f"(barred?7:{CRITICAL})" if {a, b} == {1, 6} else a + b


def foe_totals(total, may_be_critical, chance=Fraction(1)):
    for face in D6:
        if may_be_critical and {total, face} == {1, 6}:
            yield CRITICAL, chance / 6
        elif total + face >= 10:
            yield min(total + face, STUMBLE), chance / 6
        else:
            yield from foe_totals(total + face, False, chance / 6)


def formulas():
    for track in ("own", "spectre"):
        yield (
            f"formula {track}_deals = {track}=0|{track}={STUMBLE} ? 0 : {track}={CRITICAL} ? "
            f"(foe={CRITICAL}?0:2) : foe={CRITICAL} ? 0 : foe={STUMBLE}|{track}>=foe ? 1 : 0;"
        )
        yield (
            f"formula {track}_bars = {track}!=0 & {track}!={STUMBLE} & "
            f"({track}=foe | ({track}!={CRITICAL} & foe={STUMBLE}));"
        )
    yield "formula deals = own_deals+spectre_deals;"
    yield (
        f"formula takes = own={STUMBLE} ? 1 : own={CRITICAL} ? 0 : foe={CRITICAL} ? 2 : "
        f"foe={STUMBLE}|own>foe ? 0 : 1;"
    )
    for plain, moved in (("deals", "dealt"), ("takes", "taken")):
        yield (
            f"formula {moved} = move={DOUBLE} ? 2*{plain} : "
            f"move={HEAVY}&{plain}>0 ? {plain}+1 : {plain};"
        )


def variables():
    yield "stage:[0..7]; boxes:[0..3] init 3; barred:bool; move:[0..2];"
    yield f"own:[0..15]; spectre:[0..15]; foe:[0..15]; foe_boxes:[0..{BOXES}]; foe_barred:bool;"
    for kind, state in KINDS.items():
        yield f"{kind}:[0..{FOES}] init {FOES if state == (BOXES, 'false') else 0};"


def locking_on():
    release = {"stage": LOCK_ON, "foe_boxes": 0, "foe_barred": "false"}
    for kind, (boxes, bar) in KINDS.items():
        taken = certain(stage=CLASH, foe_boxes=boxes, foe_barred=bar, **{kind: f"{kind}-1"})
        yield command(f"stage={LOCK_ON}&boxes>0&{kind}>0", taken, f"lock_{kind}")
        guard = f"stage={TIDY}&boxes>0&foe_boxes={boxes}&foe_barred={bar}&{kind}<{FOES}"
        yield command(guard, certain(**release, **{kind: f"{kind}+1"}))
    yield command(f"stage={TIDY}&boxes>0&foe_boxes=0", certain(**release))


def harbingers_turn():
    clash = rolling(3, lambda a, b, c: {"stage": MOVE, "own": pair(a, b), "foe": c})
    yield command(f"stage={CLASH}", clash)
    moving, onwards = f"stage={MOVE}", f"own={CRITICAL}?{FOE_TURN}:{OWN_TURN}"
    yield command(moving, certain(stage=onwards), "no_move")
    yield command(moving, certain(stage=onwards, move=HEAVY), "heavy")
    doubled = {"stage": FOE_TURN, "move": DOUBLE}
    yield command(f"{moving}&own={CRITICAL}", certain(**doubled), "double_down")
    one_hit = rolling(1, lambda face: {**doubled, "own": f"max(9,min({STUMBLE},own+{face}))"})
    yield command(f"{moving}&own<{CRITICAL}", one_hit, "double_down")
    for n in (1, 6):
        split = rolling(2, lambda a, b, n=n: {"own": pair(n, a), "spectre": pair(n, b)})
        split = [({**tracks, "stage": OWN_TURN}, chance) for tracks, chance in split]
        yield command(f"{moving}&own={2 * n}", split, "summon")
    after_own = f"spectre=0|spectre={CRITICAL}?{FOE_TURN}:{SPECTRE_TURN}"
    for track, stage, after in (("own", OWN_TURN, after_own), ("spectre", SPECTRE_TURN, FOE_TURN)):
        hit = rolling(1, lambda face, track=track: {track: f"min({STUMBLE},{track}+{face})"})
        yield command(f"stage={stage}&{track}<{STUMBLE}", hit, "hit")
        yield command(f"stage={stage}", certain(stage=after, **{track: f"max(9,{track})"}), "hold")


def foes_turn_and_showdown():
    for face, bar in itertools.product(D6, ("false", "true")):
        totals = [({"stage": SHOWDOWN, "foe": n}, p) for n, p in foe_totals(face, bar == "false")]
        yield command(f"stage={FOE_TURN}&foe={face}&foe_barred={bar}", totals)
    settled = certain(
        stage=TIDY,
        boxes="max(0,boxes-taken)",
        foe_boxes="max(0,foe_boxes-dealt)",
        barred=f"own={STUMBLE}|own=foe",
        foe_barred="own_bars|spectre_bars",
        **dict.fromkeys(("move", "own", "spectre", "foe"), 0),
    )
    yield command(f"stage={SHOWDOWN}", settled)


def model():
    no_foes = f"stage={LOCK_ON}&" + "&".join(f"{kind}=0" for kind in KINDS)
    rules = (*variables(), *locking_on(), *harbingers_turn(), *foes_turn_and_showdown())
    ending = (f"[] boxes=0|({no_foes}) -> true;", "endmodule", f'label "win" = boxes>0&{no_foes};')
    return "\n".join(("mdp", *formulas(), "module bleak", *rules, *ending, ""))


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "bleak.prism")
    path.write_text(model())
    program = stormpy.parse_prism_program(path)
(question,) = stormpy.parse_properties('Pmax=? [F "win"]', program)
built = stormpy.build_model(program, [question])
environment = stormpy.environments.sound()
min_max = environment.solver().min_max
(min_max() if callable(min_max) else min_max).precision = stormpy.Rational(1e-9)
answer = stormpy.model_checking(built, question, only_initial_states=True, environment=environment)
print(json.dumps({"value": float(answer.get_value(built.initial_states[0]))}))
