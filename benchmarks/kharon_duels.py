"""The search bot in Kharon: how well it plays, how fast, and whether its fights end."""

import gc
import random
from collections.abc import Iterator
from statistics import fmean

from figures import Figure
from opponents import ROUND_LIMIT, Record, percent, play, search_bot, simple_bot, slowest_round
from tiltyard.bots.search import FAST, LIVE, STEADY, SearchBudget

from tiltyard.files import registry
from tiltyard.files.encounter import Encounter

DUELS = 200
VERBS = ("light", "heavy", "art", "cast", "move", "run", "dodge", "grip", "wait")


def duelist(side: str, weapon: str, spell: str | None) -> dict[str, object]:
    """Every stat is 10, or the least that the gear allows."""
    library = registry.library("kharon")
    gear = [library.entries("weapons")[weapon]]
    stats = {}
    if spell:
        gear.append(library.entries("spells")[spell])
        stats["attunement"] = max(10, 10 * gear[-1].get("slots", 1))
    for piece in gear:
        for stat, least in piece.get("requires", {}).items():
            stats[stat] = max(least, stats.get(stat, 10))
    at, facing = ("b4", "east") if side == "west" else ("f4", "west")
    place = {"name": side, "side": side, "at": at, "facing": facing}
    return {**place, "weapon": weapon, "spells": [spell] if spell else [], **stats}


def mirror_duels() -> Iterator[tuple[int, Encounter]]:
    """Pairs of like duels, through the shipped weapons and maps. One pair in three has a spell."""
    library, rng = registry.library("kharon"), random.Random(0)
    weapons, maps, spells = (list(library.entries(k)) for k in ("weapons", "maps", "spells"))
    for seed in range(DUELS):
        if seed % 2 == 0:
            # Or a move would be charged for sweeping up the encounters that came before its own.
            gc.collect()
            weapon, ground = weapons[seed // 2 % len(weapons)], rng.choice(maps)
            spell = rng.choice(spells) if rng.random() < 1 / 3 else None
            pair = [duelist(side, weapon, spell) for side in ("west", "east")]
            encounter = Encounter.from_dict({"system": "kharon", "map": ground, "combatants": pair})
        yield seed, encounter


def scores_against(rival: str, budget: SearchBudget, record: Record) -> list[float]:
    scores = []
    for seed, encounter in mirror_duels():
        players = [search_bot(encounter, budget, record), simple_bot(encounter, rival)]
        side = seed % 2
        winner = play(encounter, players[:: -1 if side else 1], seed, ROUND_LIMIT).winner
        scores.append(0.5 if winner is None else float(winner == encounter.game.sides[side]))
    return scores


def strength() -> Iterator[Figure]:
    steady, fast = Record(), Record()
    for rival in ("random", *registry.system("kharon").styles):
        target = 0.95 if rival == "random" else 0.70
        scores = scores_against(rival, STEADY, steady)
        met = fmean(scores) >= target
        yield Figure(f"Kharon: score against {rival}", percent(scores), f"≥ {target:.0%}", met)
        yield Figure("  fast", percent(scores_against(rival, FAST, fast)))
    yield Figure.at_most("Kharon: slowest move", max(steady.seconds), 0.2, "s")
    yield Figure("Kharon: mean move", f"{1000 * fmean(steady.seconds):.1f} ms")
    yield Figure("  fast", f"{1000 * fmean(fast.seconds):.1f} ms")


def liveliness() -> Iterator[Figure]:
    record, fights = Record(), []
    for seed, encounter in mirror_duels():
        fights.append(play(encounter, [search_bot(encounter, STEADY, record)] * 2, seed, 60))
    ended = [fight.over for fight in fights]
    yield Figure(
        "Kharon: bot duels over in 60 rounds", percent(ended), "≥ 85%", fmean(ended) >= 0.85
    )
    yield Figure("  double kills", percent([f.over and f.winner is None for f in fights]))
    yield Figure("  rounds, cut off at 60", f"{fmean(min(f.now.rounds, 60) for f in fights):.1f}")
    for verb in VERBS:
        used = record.verbs[verb]
        yield Figure(f"  {verb}", f"{used / record.verbs.total():.1%} of plans", "used", used > 0)


def crowded_field() -> Encounter:
    """Four players ringed by twelve monsters, close enough that all sixteen are soon fighting."""
    weapons = list(registry.library("kharon").entries("weapons"))
    party = ["t20", "u20", "t21", "u21"]
    ring = ["q17", "t16", "v16", "x17", "y20", "y22", "x24", "u25", "s25", "q24", "p21", "p19"]
    combatants = [
        duelist(side, weapons[n % len(weapons)], None)
        | {"name": at, "at": at, "vitality": vitality}
        for side, squares, vitality in (("party", party, 60), ("monsters", ring, 20))
        for n, at in enumerate(squares)
    ]
    ground = "\n".join(["." * 40] * 40)
    return Encounter.from_dict({"system": "kharon", "map": ground, "combatants": combatants})


def crowd() -> Iterator[Figure]:
    for name, budget in (("steady", STEADY), ("live", LIVE)):
        encounter = crowded_field()
        slowest = slowest_round(encounter, search_bot(encounter, budget, Record()), rounds=8)
        yield Figure.at_most(f"Kharon: slowest round of 16 plans, {name}", slowest, 2, "s")
