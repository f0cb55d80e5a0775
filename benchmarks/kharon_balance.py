"""Whether the weapons and the one-shot that ship with Kharon are balanced, as its bot plays them.

Tune content on other seeds than these, so that the figures owe nothing to luck.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from math import inf
from typing import Any, NamedTuple

import numpy as np
from figures import Figure
from kharon_duels import duelist
from opponents import percent

import tiltyard
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.learned import learned
from tiltyard.bots.learning.players import Players
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.self_play import Step
from tiltyard.bots.learning.stepper import ASKED
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, choices_in
from tiltyard.engine.stepping import advance, begin, position_at
from tiltyard.fight.worlds import Worlds
from tiltyard.files import registry
from tiltyard.journeys.reader import load_journey
from tiltyard.journeys.stretch import stretch_of
from tiltyard.solver.policy import BEST
from tiltyard.solver.series import SeriesState
from tiltyard.systems.kharon.plans import verb_of

FIRST_SEED = 80_000
DUELS, DUELS_READ, DUELS_OF_A_MATCHUP, FIGHTS_AT_A_STOP = 60, 12, 250, 200
BEATS = {
    "dagger": ("halberd",),
    "longsword": ("whip",),
    "spear": ("dagger", "sabre"),
    "greatsword": ("longsword",),
    "sabre": ("greatsword",),
    "halberd": ("spear", "whip"),
    "whip": ("staff",),
    "flail": ("longsword", "lance"),
    "lance": ("whip",),
    "staff": ("flail",),
}
"""The matchups that each weapon is meant to win. The best in a table might just be lucky."""


class Duels(NamedTuple):
    """Each field goes by duel."""

    scores: np.ndarray
    """The first weapon's, with the luck of the mixed plans taken off."""
    double_kills: np.ndarray
    ended_in_40: np.ndarray
    plans: list[Counter[str]]
    """Reading plans is slow, so only the first few duels have them."""


def round_in(step: Step, at: int) -> tuple[Position, dict[int, Action]]:
    """Where one of a step's fights stood, and the plans that were then made, by seat."""
    position = step.stepper.position(step.rows[at])
    made = zip(choices_in(position.question), step.moved.answers[at], strict=False)
    return position, {choice.seat: choice.actions[place] for choice, place in made}


def duels(first: str, second: str, number: int, seed: int, read: int = 0) -> Duels:
    pair = [duelist("west", first, None), duelist("east", second, None)]
    written = {"system": "kharon", "map": "yard", "combatants": pair}
    game = tiltyard.Encounter.from_dict(written).game
    plans = [Counter[str]() for _ in range(read)]

    def note(step: Step) -> None:
        for at in np.flatnonzero(step.fights < read):
            position, made = round_in(step, at)
            for seat, plan in made.items():
                ability = game.at(position.state).combatants[seat].abilities[verb_of(plan)]
                kinds = ["any", ability.verb] + ["wind-up"] * (ability.ap > 1)
                plans[step.fights[at]].update(kinds)

    fights = Practice(game, [BEST] * 2).play(Players(learned(game)), number, 0, seed, inf, note)
    ended = (fights.endings >= 0) & (fights.rounds <= 40)
    return Duels(scores_in(game, fights, 0), fights.endings == len(game.sides), ended, plans)


def mean(name: str, shares: Sequence[float], least: float = 0, most: float = 1) -> Figure:
    bounds = [f"≥ {least:.0%}"] * (least > 0) + [f"≤ {most:.0%}"] * (most < 1)
    met = bool(least <= np.mean(shares) <= most) if bounds else None
    return Figure(name, percent([float(one) for one in shares]), ", ".join(bounds), met)


def share_of_plans(name: str, plans: list[Counter[str]], kind: str, least: float = 0) -> Figure:
    """The plans of one duel go together, so the margin is that of a ratio between means."""
    used, made = (np.array([one[key] for one in plans]) for key in (kind, "any"))
    share = used.sum() / made.sum()
    return mean(name, share + (used - share * made) / made.mean(), least)


def weapons(seeds: Iterator[int]) -> Iterator[Figure]:
    names = list(registry.library("kharon").entries("weapons"))
    played = {pair: duels(*pair, DUELS, next(seeds), DUELS_READ) for pair in combinations(names, 2)}
    scores = {pair: one.scores for pair, one in played.items()}
    scores |= {(second, first): 1 - one for (first, second), one in scores.items()}
    for name in names:
        field = np.mean([scores[name, rival] for rival in names if rival != name], axis=0)
        yield mean(f"Kharon: {name} against the field", field, 0.42, 0.58)
    _, double_kills, ended, plans = map(np.concatenate, zip(*played.values(), strict=True))
    yield mean("Kharon: double kills", double_kills, most=0.1)
    yield mean("Kharon: duels over in 40 rounds", ended, 0.95)
    yield share_of_plans("Kharon: plans that are dodges", plans, "dodge", 0.05)
    yield share_of_plans("Kharon: plans that are heavy attacks", plans, "heavy", 0.05)
    yield share_of_plans("Kharon: plans that are wind-ups", plans, "wind-up")


def matchups(seeds: Iterator[int]) -> Iterator[Figure]:
    winners, losers = set(), set()
    for name, rivals in BEATS.items():
        for rival in rivals:
            scores = duels(name, rival, DUELS_OF_A_MATCHUP, next(seeds)).scores
            yield (figure := mean(f"Kharon: {name} against {rival}", scores, 0.6))
            if figure.met:
                winners.add(name)
                losers.add(rival)
    both, in_all = len(winners & losers), len(registry.library("kharon").entries("weapons"))
    yield Figure.at_least("  weapons that so win one and lose one", both, in_all, "")


def default_duel(seeds: Iterator[int]) -> Iterator[Figure]:
    held = [one.weapon.name for one in tiltyard.load("kharon").game.setup.combatants]
    played = duels(*held, DUELS_OF_A_MATCHUP, next(seeds), DUELS_OF_A_MATCHUP)
    yield mean(f"Kharon's default duel: the {held[0]}'s score", played.scores)
    yield mean("  double kills", played.double_kills)
    yield share_of_plans("  dodges", played.plans, "dodge", 0.05)
    yield share_of_plans("  heavy attacks", played.plans, "heavy")


def fought(game: AnyGame, starts: list[Any], seed: int) -> tuple[np.ndarray, list[Position]]:
    """Fights from some first states: whether the party won each, and how those that ended did."""
    ends: list[Position] = []

    def note(step: Step) -> None:
        for at in np.flatnonzero(step.moved.rows[:, ASKED] <= len(game.sides)):
            position, made = round_in(step, at)
            ends.append(advance(game, position, tuple(made.values()), ignore))

    worlds = Worlds.of([(position_at(game, state, ignore), 1) for state in starts], whole=True)
    practice = Practice(game, [BEST] * 2, worlds)
    fights = practice.play(Players(learned(game)), FIGHTS_AT_A_STOP, 0, seed, inf, note)
    return fights.endings == 0, ends


def one_shot(seeds: Iterator[int]) -> Iterator[Figure]:
    """The party enters each fight as its victories in the last have left it, unless it rests."""
    journey, before = load_journey("passage-for-four"), inf
    for first in journey.stretches():
        stretch = stretch_of(journey, first, None)
        starts = [begin(stretch.games[0], ignore).state]
        for number, at in enumerate(journey.stretch(first)):
            game, is_last = stretch.games[number], at == journey.fights()[-1]
            won, ends = fought(game, starts, next(seeds))
            name = f"Kharon: the party wins “{journey.stops[at].title}”"
            yield mean(name, won, *(0.55, 0.75) if is_last else ())
            if before < inf:
                gap = before - float(won.mean())
                yield Figure("  less than before, by", f"{100 * gap:.1f} points", "> 0", gap > 0)
            party = range(len(journey.party))
            falls = [any(game.is_out(end.state, seat) for seat in party) for end in ends]
            yield mean("  one of them falls", falls)
            before = float(won.mean())
            if stretch.games[number + 1 :]:
                wins = (end.state for end in ends if end.question.winner == game.sides[0])
                starts = [stretch.following(SeriesState(number, one)).state for one in wins]


def figures() -> Iterator[Figure]:
    seeds = count(FIRST_SEED)
    for part in (weapons, matchups, default_duel, one_shot):
        yield from part(seeds)
