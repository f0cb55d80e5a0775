"""The search bot against the exact solver, and what a move of `fast` costs."""

from collections.abc import Iterator
from statistics import fmean

from figures import Figure
from opponents import ROUND_LIMIT, Player, Record, percent, play, search_bot, simple_bot
from tiltyard.bots.search import FAST, STEADY
from tiltyard.bots.search.matrix import solve_matrix

import tiltyard
from tiltyard.engine import Action, Choice
from tiltyard.fight.fight import Fight
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter

FIGHTS = 200
SOLVED_BATTLES = ("tall-grass", "toll-gate", "high-stakes")
OTHER_SOLVED_FIGHTS = {
    "two-at-the-gate": 100,
    "shield-wall": 100,
    "rooftop-duel": 30,
    "standoff": 100,
}


def score_lost(
    encounter: Encounter, advisor: tiltyard.Advisor, bot: Player, side: int, seed: int
) -> float:
    """What a side's choices throw away in one fight against best play, by the exact solver."""
    losses = []

    def judged(fight: Fight, choice: Choice) -> Action:
        advice = advisor.advise(fight.view([choice.seat]), choice.seat)
        if advice.method != "exact":
            raise RuntimeError(f"{encounter.title} is too large to solve, so it measures nothing.")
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
        seeds = range(fights // 2)
        by_side = ([score_lost(encounter, advisor, bot, side, s) for s in seeds] for side in (0, 1))
        return max(by_side, key=fmean)

    lost = losses(search_bot(encounter, STEADY, Record()))
    figure = Figure(f"{encounter.system}: score lost in {example}", percent(lost))
    yield figure._replace(target=f"≤ {target:.0%}", met=fmean(lost) <= target) if target else figure
    yield Figure("  fast", percent(losses(search_bot(encounter, FAST, Record()))))
    yield Figure("  random", percent(losses(simple_bot(encounter, "random"))))
    advisor.close()


def biased_hands() -> Iterator[Figure]:
    mix = [round(16 * p, 9) for p in solve_matrix([(0, -25, 50), (25, 0, -5), (-50, 5, 0)]).rows]
    measured = ", ".join(f"{p:g}" for p in mix)
    yield Figure("Biased rock-paper-scissors, in 16ths", measured, "1, 10, 5", mix == [1, 10, 5])


def fast_moves() -> Iterator[Figure]:
    for system in registry.system_names():
        encounter, record = tiltyard.load(system), Record()
        players = [search_bot(encounter, FAST, record)] * len(encounter.game.sides)
        for seed in range(FIGHTS):
            play(encounter, players, seed, ROUND_LIMIT)
        yield Figure(
            f"fast: mean move over many fights, {system}", f"{1000 * fmean(record.seconds):.2f} ms"
        )


def figures() -> Iterator[Figure]:
    for battle in SOLVED_BATTLES:
        yield from accuracy(battle, FIGHTS, target=0.02)
    for example, fights in OTHER_SOLVED_FIGHTS.items():
        yield from accuracy(example, fights, target=None)
    yield from biased_hands()
    yield from fast_moves()
