"""Bleak under hold-at-10 against three Foes of 2, as an absorbing chain in icepool."""

import json
import time
from functools import cache

import icepool
from icepool import d6

FOES = (2, 2, 2)
STUMBLE, CRITICAL = 0, 99
WON, LOST = (1, len(FOES), 0, False, False), (0, 0, 0, False, False)


def final_poise(barred):
    """Under this policy a Harbinger plays just as a Foe does."""
    poise = icepool.map(lambda a, b: CRITICAL if {a, b} == {1, 6} and not barred else a + b, d6, d6)
    # With repeat="inf", icepool 2.1.3 drops the starting totals that already hold.
    poise = poise.map(lambda total: total + d6 if total < 10 else total, repeat=8)
    return poise.map(lambda total: STUMBLE if 13 < total < CRITICAL else total)


def showdown(own, foe):
    """Boxes dealt, boxes taken, and whether each is barred."""
    if own == STUMBLE:
        return 0, 1, True, False
    if own == foe:
        return (0, 0, True, True) if own == CRITICAL else (1, 1, True, True)
    boxes = 2 if CRITICAL in (own, foe) else 1
    return (
        (boxes, 0, False, foe == STUMBLE and boxes == 1) if own > foe else (0, boxes, False, False)
    )


@cache
def one_round(barred, foe_barred):
    return icepool.map(showdown, final_poise(barred), final_poise(foe_barred)).simplify()


def after_a_round(boxes, foe, foe_boxes, barred, foe_barred):
    def settle(dealt, taken, barred, foe_barred):
        if taken >= boxes:
            return LOST
        if dealt < foe_boxes:
            return boxes - taken, foe, foe_boxes - dealt, barred, foe_barred
        return (
            WON if foe + 1 == len(FOES) else (boxes - taken, foe + 1, FOES[foe + 1], barred, False)
        )

    if (state := (boxes, foe, foe_boxes, barred, foe_barred)) in (WON, LOST):
        return state
    return one_round(barred, foe_barred).map(settle, star=True)


began = time.process_time()
start = icepool.Die([(3, 0, FOES[0], False, False)])
ending = start.map(after_a_round, star=True, repeat="inf")
print(json.dumps({"value": float(ending.probability(WON)), "seconds": time.process_time() - began}))
