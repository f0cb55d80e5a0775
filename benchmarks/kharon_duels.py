"""The self-taught bot in Kharon: how well it plays, how fast, and whether its scores come true.

The duels are on weapons and maps that its network has never met.
"""

import gc
import json
import random
import subprocess
import time
from collections.abc import Iterator
from math import inf
from pathlib import Path
from statistics import fmean

import numpy as np
from figures import Figure
from opponents import ROUND_LIMIT, Record, percent, play, simple_bot, slowest_round, taught_bot
from processes import TILTYARD, run

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.matches import Match
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned
from tiltyard.fight.fight import Fight
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter, load
from tiltyard.systems.kharon.bots.sparring import UNSEEN_MAPS, UNSEEN_WEAPONS

DUELS, DUELS_WITH_THE_RELEASE, DUELS_ADVISED, ALIKE_ADVISED = 200, 400, 1000, 20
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


def duels(count: int, alike: int = 2) -> Iterator[tuple[int, Bot, Encounter]]:
    """Runs of so many like duels, each with a new bot that has had no practice in it.

    In one run of three, both have a spell.
    """
    spells, rng = list(registry.library("kharon").entries("spells")), random.Random(0)
    for seed in range(count):
        if seed % alike == 0:
            # Or a move would be charged for sweeping up the encounters that came before its own.
            gc.collect()
            spell = rng.choice(spells) if rng.random() < 1 / 3 else None
            pair = [duelist(side, rng.choice(UNSEEN_WEAPONS), spell) for side in ("west", "east")]
            written = {"system": "kharon", "map": rng.choice(UNSEEN_MAPS), "combatants": pair}
            encounter = Encounter.from_dict(written)
            bot = Bot(encounter.game, None)
        yield seed, bot, encounter


def warm_up() -> None:
    """Import and compile, as a table does before its first move."""
    encounter = load("kharon")
    play(encounter, [taught_bot(Bot(encounter.game, None), Record())] * 2, 0, 1)


def score_of(fight: Fight, side: int) -> float:
    return 0.5 if fight.winner is None else float(fight.winner == fight.encounter.game.sides[side])


def milliseconds(seconds: list[float]) -> str:
    return f"{1000 * fmean(seconds):.1f} ms"


def strength() -> Iterator[Figure]:
    warm_up()
    record = Record()
    for rival in ("random", *registry.system("kharon").styles):
        target, scores = 0.95 if rival == "random" else 0.70, []
        for seed, bot, encounter in duels(DUELS):
            players, side = [taught_bot(bot, record), simple_bot(encounter, rival)], seed % 2
            fight = play(encounter, players[:: -1 if side else 1], seed, ROUND_LIMIT)
            scores.append(score_of(fight, side))
        met = fmean(scores) >= target
        yield Figure(f"Kharon: score against {rival}", percent(scores), f"≥ {target:.0%}", met)
    yield Figure.at_most("Kharon: slowest move", max(record.seconds), 0.2, "s")
    yield Figure("Kharon: mean move", milliseconds(record.seconds))


def against_release(release: str | None) -> Iterator[Figure]:
    name = "Kharon: score against the release's bot"
    if not release:
        yield Figure(name, "needs --release", "≥ 60%")
        return
    warm_up()
    command, ours, theirs, scores = (
        (release, Path(__file__).with_name("release_bot.py")),
        Record(),
        [],
        [],
    )
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, encoding="utf-8", **pipes) as rival:

        def send(**message: object) -> None:
            print(json.dumps(message), file=rival.stdin, flush=True)

        for seed, bot, encounter in duels(DUELS_WITH_THE_RELEASE):
            fight, side, player = Fight(encounter, seed), seed % 2, taught_bot(bot, ours)
            if not side:
                # The release has other weapons under the same names.
                combatants = encounter.to_dict()["combatants"]
                written = encounter.as_written()
                for its, whole in zip(written["combatants"], combatants, strict=True):
                    its["weapon"] = whole["weapon"]
                send(encounter=written)
            send(seed=seed)
            while not fight.over and fight.now.rounds <= ROUND_LIMIT:
                plans = []
                for choice in fight.pending:
                    if choice.seat == side:
                        plan = str(player(fight, choice))
                    else:
                        send(seat=choice.seat)
                        plan, seconds = json.loads(rival.stdout.readline())
                        theirs.append(seconds)
                    plans.append((choice.seat, plan))
                send(plans=plans)
                for seat, plan in plans:
                    fight.act(seat, plan)
            scores.append(score_of(fight, side))
    yield Figure(name, percent(scores), "≥ 60%", fmean(scores) >= 0.6)
    lead = fmean(theirs) / fmean(ours.seconds)
    figure = Figure("  mean move", milliseconds(ours.seconds), "no longer", lead >= 1)
    yield figure.beside(f"release: {milliseconds(theirs)}", lead)


def liveliness() -> Iterator[Figure]:
    """Duels between two bots that have practised. Each notes its advice for the plan it makes."""
    record, fights, shown, results = Record(), [], [], []
    for seed, _, encounter in duels(DUELS_ADVISED, ALIKE_ADVISED):
        if seed % ALIKE_ADVISED == 0:
            bot = Bot(encounter.game, learned(encounter.game))
        player, seats = taught_bot(bot, record), []

        def advised(fight, choice, bot=bot, player=player, seats=seats):
            plan = player(fight, choice)
            shown.append(bot.advice(fight.view([choice.seat]), choice.seat)[plan])
            seats.append(choice.seat)
            return plan

        fight = play(encounter, [advised] * 2, seed, ROUND_LIMIT)
        results += [score_of(fight, seat) for seat in seats]
        fights.append((fight.over, fight.winner, fight.now.rounds))
    ended = [over and rounds <= 60 for over, _, rounds in fights]
    yield Figure(
        "Kharon: bot duels over in 60 rounds", percent(ended), "≥ 85%", fmean(ended) >= 0.85
    )
    yield Figure("  double kills", percent([over and not winner for over, winner, _ in fights]))
    yield Figure("  rounds, cut off at 100", f"{fmean(rounds for *_, rounds in fights):.1f}")
    for verb in VERBS:
        used = record.verbs[verb]
        yield Figure(f"  {verb}", f"{used / record.verbs.total():.1%} of plans", "used", used > 0)
    shown, results = 100 * np.array(shown), 100 * np.array(results)
    for tenth in range(10):
        its = np.minimum(shown // 10, 9) == tenth
        said, came = shown[its].mean(), results[its].mean()
        name = f"Kharon: result where advice says {10 * tenth} to {10 * tenth + 10}%"
        yield Figure(name, f"{came:.1f}%", f"{said:.1f} ± 5", bool(abs(came - said) <= 5))


def estimate() -> Iterator[Figure]:
    found = run(*TILTYARD, "odds", "kharon", "--json")
    yield Figure.at_most("tiltyard odds kharon", found.seconds, 15, "s")
    query, odds = Query.of(Fight(load("kharon")), None, None), found.json
    # The command gives only the whole error, so its network plays as many fights again here.
    sampled = Match(query, learned(query.game), 0).result(inf, odds["fights"])
    yield Figure.at_most("  score sampled to", 100 * sampled.margin, 2, "points")
    yield Figure.of("  error, with replies and blind spots", 100 * odds["error"], "points")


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
    warm_up()
    encounter = crowded_field()
    slowest = slowest_round(encounter, taught_bot(Bot(encounter.game, None), Record()), rounds=8)
    yield Figure.at_most("Kharon: slowest round of 16 plans", slowest, 0.5, "s")
    pairs = [("west", "b3"), ("west", "b5"), ("east", "f3"), ("east", "f5")]
    four = [
        duelist(side, weapon, None) | {"name": at, "at": at}
        for (side, at), weapon in zip(pairs, UNSEEN_WEAPONS, strict=True)
    ]
    encounter = Encounter.from_dict({"system": "kharon", "map": "yard", "combatants": four})
    bot, seconds = Bot(encounter.game, None), []

    def advised(fight, choice):
        view, began = fight.view([choice.seat]), time.thread_time()
        bot.advice(view, choice.seat)
        seconds.append(time.thread_time() - began)
        return bot.choose(view.position, choice.seat, fight.bot_random(choice.seat))

    for seed in range(10):
        play(encounter, [advised] * 2, seed, ROUND_LIMIT)
    yield Figure.at_most("Kharon: mean advice among four", 1000 * fmean(seconds), 5, "ms")
