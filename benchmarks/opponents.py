"""Bots that keep a record of their moves, and fights between them."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from tiltyard.bots.bot import Bot
from tiltyard.bots.policies import policy
from tiltyard.engine import Action, Choice, Roll
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter

ROUND_LIMIT = 100

Player = Callable[[Fight, Choice], Action]


@dataclass
class Record:
    """What some self-taught bots have done."""

    seconds: list[float] = field(default_factory=list)
    verbs: Counter[str] = field(default_factory=Counter)


def taught_bot(bot: Bot, record: Record) -> Player:
    def play(fight: Fight, choice: Choice) -> Action:
        position, rng = fight.view([choice.seat]).position, fight.bot_random(choice.seat)
        started = time.thread_time()
        action = bot.choose(position, choice.seat, rng)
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


def slowest_round(encounter: Encounter, player: Player, rounds: int) -> float:
    """The CPU time of everybody's plans and their resolution, in a game with no dice."""
    fight, slowest = Fight(encounter, seed=0), 0.0
    while not fight.over and fight.now.rounds <= rounds:
        started = time.thread_time()
        for choice in fight.pending:
            fight.act(choice.seat, player(fight, choice))
        slowest = max(slowest, time.thread_time() - started)
    return slowest


def percent(shares: Sequence[float]) -> str:
    """A mean, with its 95% half-width: by the rule of three, if every fight went alike."""
    margin = 1.96 * stdev(shares) / len(shares) ** 0.5 or 3 / len(shares)
    return f"{100 * fmean(shares):.1f}% ± {100 * margin:.1f}"
