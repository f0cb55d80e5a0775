"""How dangerous each combatant is, for the cautious style."""

from collections import Counter
from functools import lru_cache

from tiltyard.systems.serket.rules import LineBattle
from tiltyard.systems.serket.setup import Character

_AREA_THREAT = 0.75
"""What each further enemy struck adds to an attacker's threat, against 1 for the first."""


@lru_cache(maxsize=16)
def kinds_in(game: LineBattle) -> tuple[LineBattle, dict[Character, Character]]:
    """The battle as it begins, and for each combatant the first of its side that fights alike."""
    game = game.fresh_copy()
    first: dict[object, Character] = {}
    return game, {
        one: first.setdefault((one.side, one.defense, one.attacks, game.resolution(one)), one)
        for one in game.combatants
    }


@lru_cache(maxsize=256)
def dangers(game: LineBattle, stands: tuple[int, ...], lines: tuple[str, ...]) -> tuple[int, ...]:
    """Rank each seat by its share of its side's damage. Whole numbers let a style compile."""
    game, alike = kinds_in(game)
    standing = [one for one in game.combatants if stands[one.seat]]
    fronts = Counter(one.side for one in standing if lines[one.seat] == "front")
    # Like attackers are counted together, so that a horde costs little more than one of it.
    kinds = Counter(alike[one] for one in standing)
    threats = {me: _threat(game, me, kinds, fronts.total() - fronts[me.side]) for me in kinds}
    totals = dict.fromkeys(game.sides, 0.0)
    for one in standing:
        totals[one.side] += threats[alike[one]]
    shares = {one.seat: threats[alike[one]] / totals[one.side] for one in standing}
    ranks = sorted({0, *shares.values()})
    return tuple(ranks.index(shares.get(seat, 0)) for seat in range(len(stands)))


def _threat(game: LineBattle, me: Character, kinds: Counter[Character], front: int) -> float:
    foes = {kind: n for kind, n in kinds.items() if kind.side != me.side}
    count, best = sum(foes.values()), 0.01
    struck = {"single": 1, "splash": min(front, 1 + 2 * game.rules.splash_reach), "all": count}
    for attack in me.attacks:
        total = sum(n * game.blow(me, attack, foe).mean for foe, n in foes.items())
        best = max(best, total / count * (1 + _AREA_THREAT * (struck[attack.area] - 1)))
    return best
