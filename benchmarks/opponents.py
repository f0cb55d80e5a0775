"""Measure the search bot against its targets, and print each figure beside its target."""

import argparse
import gc
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from figures import Figure, show

import tiltyard
from tiltyard.analysis.policies import policy
from tiltyard.analysis.search import FAST, LIVE, STEADY, Budget, Searcher
from tiltyard.analysis.search.matrix import solve_matrix
from tiltyard.engine import Action, Choice, Roll, registry
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.fight import Fight

ROUND_LIMIT = 100
VERBS = ("light", "heavy", "art", "cast", "move", "run", "dodge", "grip", "wait")
SOLVED_BATTLES = ("tall-grass", "toll-gate", "high-stakes")
OTHER_SOLVED_FIGHTS = ("two-at-the-gate", "shield-wall", "rooftop-duel", "standoff")

Player = Callable[[Fight, Choice], Action]


@dataclass
class Record:
    """What some search bots have done."""

    seconds: list[float] = field(default_factory=list)
    verbs: Counter[str] = field(default_factory=Counter)


def search_bot(encounter: Encounter, budget: Budget, record: Record) -> Player:
    searcher = Searcher(encounter.game, budget)

    def play(fight: Fight, choice: Choice) -> Action:
        position, rng = fight.view([choice.seat]).position, fight.bot_random(choice.seat)
        started = time.thread_time()
        action = searcher.choose(position, choice.seat, rng)
        record.seconds.append(time.thread_time() - started)
        record.verbs[str(action).split()[0]] += 1
        return action

    return play


def simple_bot(encounter: Encounter, name: str) -> Player:
    considers = policy(encounter.game, name).considers

    def play(fight: Fight, choice: Choice) -> Action:
        state = fight.view([choice.seat]).position.local_state
        return fight.bot_random(choice.seat).choice(considers(state, choice))

    return play


def play(encounter: Encounter, players: Sequence[Player], seed: int, rounds: int) -> Fight:
    """A fight between one player for each side, to its end or to the end of a round."""
    fight = Fight(encounter, seed)
    while not fight.over and fight.now.rounds <= rounds:
        if isinstance(fight.question, Roll):
            fight.roll()
        else:
            choice = fight.pending[0]
            fight.act(choice.seat, players[encounter.game.side_of[choice.seat]](fight, choice))
    return fight


def percent(shares: Sequence[float]) -> str:
    """A mean, with its 95% half-width."""
    margin = 1.96 * stdev(shares) / len(shares) ** 0.5 if len(shares) > 1 else 1
    return f"{100 * fmean(shares):.1f}% ± {100 * margin:.1f}"


# Kharon.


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


def mirror_duels(count: int) -> Iterator[tuple[int, Encounter]]:
    """Pairs of like duels, through the shipped weapons and maps. One pair in three has a spell."""
    library, rng = registry.library("kharon"), random.Random(0)
    weapons, maps, spells = (list(library.entries(k)) for k in ("weapons", "maps", "spells"))
    for seed in range(count):
        if seed % 2 == 0:
            weapon, ground = weapons[seed // 2 % len(weapons)], rng.choice(maps)
            spell = rng.choice(spells) if rng.random() < 1 / 3 else None
            pair = [duelist(side, weapon, spell) for side in ("west", "east")]
            encounter = Encounter.from_dict({"system": "kharon", "map": ground, "combatants": pair})
        yield seed, encounter


def scores_against(rival: str, budget: Budget, duels: int, record: Record) -> list[float]:
    scores = []
    for seed, encounter in mirror_duels(duels):
        players = [search_bot(encounter, budget, record), simple_bot(encounter, rival)]
        side = seed % 2
        winner = play(encounter, players[:: -1 if side else 1], seed, ROUND_LIMIT).winner
        scores.append(0.5 if winner is None else float(winner == encounter.game.sides[side]))
    return scores


def kharon_strength(duels: int) -> Iterator[Figure]:
    steady, fast = Record(), Record()
    for rival in ("random", *registry.system("kharon").styles):
        target = 0.95 if rival == "random" else 0.70
        scores = scores_against(rival, STEADY, duels, steady)
        met = fmean(scores) >= target
        yield Figure(f"kharon: score against {rival}", percent(scores), f"≥ {target:.0%}", met)
        yield Figure("  fast", percent(scores_against(rival, FAST, duels, fast)))
    slowest = max(steady.seconds)
    yield Figure("kharon: slowest move", f"{slowest:.3f} s", "≤ 0.2 s", slowest <= 0.2)
    yield Figure("kharon: mean move", f"{1000 * fmean(steady.seconds):.1f} ms")
    yield Figure("  fast", f"{1000 * fmean(fast.seconds):.1f} ms")


def kharon_liveliness(duels: int) -> Iterator[Figure]:
    record, fights = Record(), []
    for seed, encounter in mirror_duels(duels):
        fights.append(play(encounter, [search_bot(encounter, STEADY, record)] * 2, seed, 60))
    ended = [fight.over for fight in fights]
    yield Figure(
        "kharon: bot duels over in 60 rounds", percent(ended), "≥ 85%", fmean(ended) >= 0.85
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


def kharon_crowd(duels: int) -> Iterator[Figure]:
    for name, budget in (("steady", STEADY), ("live", LIVE)):
        # Or a round may be charged for sweeping up the hundreds of encounters that came before.
        gc.collect()
        encounter, slowest = crowded_field(), 0.0
        fight, bot = Fight(encounter, 0), search_bot(encounter, budget, Record())
        while not fight.over and fight.now.rounds <= 8:
            started = time.thread_time()
            for choice in fight.pending:
                fight.act(choice.seat, bot(fight, choice))
            slowest = max(slowest, time.thread_time() - started)
        label = f"kharon: slowest round of 16 plans, {name}"
        yield Figure(label, f"{slowest:.2f} s", "≤ 2 s", slowest <= 2)


# Fights small enough to solve.


def score_lost(
    encounter: Encounter, advisor: tiltyard.Advisor, bot: Player, side: int, seed: int
) -> float:
    """What a side's choices throw away in one fight against best play, by the exact solver."""
    losses = []

    def judged(fight: Fight, choice: Choice) -> Action:
        advice = advisor.advise(fight.view([choice.seat]), choice.seat)
        if advice.method != "exact":
            raise SystemExit(f"{encounter.title} is too large to solve, so it measures nothing.")
        action = bot(fight, choice)
        scores = {scored.action: scored.score for scored in advice.actions}
        losses.append(max(scores.values()) - scores[str(action)])
        return action

    def best(fight: Fight, choice: Choice) -> Action:
        seat = choice.seat
        return advisor.choose(fight.view([seat]), seat, "best", fight.bot_random(seat))

    play(encounter, [best, judged] if side else [judged, best], seed, ROUND_LIMIT)
    return sum(losses)


def accuracy(example: str, fights: int, target: float | None) -> Iterator[Figure]:
    """Each bot plays both sides, and is judged on the one that it plays worse."""
    encounter = tiltyard.load(example)
    advisor = tiltyard.Advisor(encounter)

    def losses(bot: Player) -> list[float]:
        seeds = range(max(fights // 2, 1))
        by_side = ([score_lost(encounter, advisor, bot, side, s) for s in seeds] for side in (0, 1))
        return max(by_side, key=fmean)

    lost = losses(search_bot(encounter, STEADY, Record()))
    figure = Figure(f"{encounter.system}: score lost in {example}", percent(lost))
    yield figure._replace(target=f"≤ {target:.0%}", met=fmean(lost) <= target) if target else figure
    yield Figure("  fast", percent(losses(search_bot(encounter, FAST, Record()))))
    yield Figure("  random", percent(losses(simple_bot(encounter, "random"))))
    advisor.close()


def serket_accuracy(duels: int) -> Iterator[Figure]:
    for battle in SOLVED_BATTLES:
        yield from accuracy(battle, duels, 0.02)


def other_accuracy(duels: int) -> Iterator[Figure]:
    for example in OTHER_SOLVED_FIGHTS:
        yield from accuracy(example, duels // 2, None)


# Any system.


def biased_hands(duels: int) -> Iterator[Figure]:
    mix = [round(16 * p, 9) for p in solve_matrix([(0, -25, 50), (25, 0, -5), (-50, 5, 0)]).rows]
    measured = ", ".join(f"{p:g}" for p in mix)
    yield Figure("Biased rock-paper-scissors, in 16ths", measured, "1, 10, 5", mix == [1, 10, 5])


def fast_moves(duels: int) -> Iterator[Figure]:
    for system in registry.system_names():
        encounter, record = tiltyard.load(system), Record()
        players = [search_bot(encounter, FAST, record)] * len(encounter.game.sides)
        for seed in range(duels):
            play(encounter, players, seed, ROUND_LIMIT)
        yield Figure(
            f"fast: mean move over many fights, {system}", f"{1000 * fmean(record.seconds):.2f} ms"
        )


PARTS = {
    "strength": kharon_strength,
    "liveliness": kharon_liveliness,
    "crowd": kharon_crowd,
    "serket": serket_accuracy,
    "others": other_accuracy,
    "mix": biased_hands,
    "fast": fast_moves,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duels", type=int, default=200, help="fights for each figure")
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just this part")
    options = parser.parse_args()
    if options.duels < 2:
        parser.error("--duels must be at least 2, so that sides can be swapped")
    return show(figure for part in options.only or PARTS for figure in PARTS[part](options.duels))


if __name__ == "__main__":
    sys.exit(main())
