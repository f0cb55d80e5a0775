"""Random Bravo duels, 3 against 3, in a kernel written for that job alone: the speed limit."""

import json
import time

import numba
import numpy as np

FIGHTS, FIGHT_DICE = 3_000_000, 3
U = np.uint64


@numba.njit(inline="always")
def below(rng, bound):
    """SplitMix64, scaled to a whole number under `bound`. Gives the new state too."""
    rng += U(0x9E3779B97F4A7C15)
    mixed = (rng ^ (rng >> U(30))) * U(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> U(27))) * U(0x94D049BB133111EB)
    return rng, np.int64(((mixed >> U(32)) * U(bound)) >> U(32))


@numba.njit(inline="always")
def turn(rng, dice, poise, other_dice, other_poise):
    rng, action = below(rng, min(dice, poise) + 2)
    if action == 0:
        rng, face = below(rng, 6)
        lands = np.int64(face >= other_poise)
        return rng, max(poise - 1 + lands, 0), other_dice - lands, other_poise
    pressing = action - 1
    if action == 1:
        highest = 0
        for _ in range(dice):
            rng, face = below(rng, 6)
            highest = max(highest, face + 1)
        poise = max(poise, highest)
        if highest == 6:
            rng, pressing = below(rng, dice + 1)
    for _ in range(pressing):
        rng, face = below(rng, 6)
        other_poise -= np.int64(face < FIGHT_DICE)
    return rng, poise, other_dice, max(other_poise, 0)


@numba.njit
def first_bravos_wins(fights):
    rng, wins = U(1), 0
    for _ in range(fights):
        seat, dice, poise, other_dice, other_poise = 0, FIGHT_DICE, 6, FIGHT_DICE, 6
        opens_round = True
        while other_dice:
            swap = np.int64(not opens_round or other_poise < poise)
            if opens_round and poise == other_poise:
                rng, swap = below(rng, 2)
            if swap:
                seat, dice, other_dice = 1 - seat, other_dice, dice
                poise, other_poise = other_poise, poise
            rng, poise, other_dice, other_poise = turn(rng, dice, poise, other_dice, other_poise)
            opens_round = not opens_round
        wins += seat == 0
    return wins


first_bravos_wins(1)
began = time.process_time()
value = first_bravos_wins(FIGHTS) / FIGHTS
print(json.dumps({"value": value, "rate": FIGHTS / (time.process_time() - began)}))
