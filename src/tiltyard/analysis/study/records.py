"""Sampled fights, one record each.

Fight number n has the same dice in every trial, and each seat has dice of its own, so two trials
differ only as far as the change between them makes them.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import NamedTuple

from tiltyard.analysis.bots import Bots
from tiltyard.analysis.policies import policy
from tiltyard.analysis.results import final_score
from tiltyard.analysis.sampling.playouts import MOST_STEPS_IN_A_ROUND
from tiltyard.analysis.search import STEADY, Searcher
from tiltyard.analysis.study.kinds import forbidding, kinds_in
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.position import Position, advance, begin, seen_from
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Roll, choices_in
from tiltyard.engine.studies import Cell, EventMap

_MOST_READINGS_WEIGHED = 64
_WORK = {"evenly": 1, "fast": 45, "best": 1000}
"""What a move costs, by how it is picked, where a step of the rules costs 1."""


class Trial(NamedTuple):
    encounter: Encounter
    policies: tuple[str, ...]
    """By side."""
    forbidden: tuple[int, str] | None = None
    """A side, and the kind of action that it must do without."""
    dice: Hashable = None
    """Trials that differ in this share no dice."""


@dataclass
class Details:
    standings: list[tuple[float, ...]] = field(default_factory=list)
    """As each round begins, the system's guess at every side's score."""
    offered: Counter[tuple[int, str]] = field(default_factory=Counter)
    taken: Counter[tuple[int, str]] = field(default_factory=Counter)
    alone: set[tuple[int, str]] = field(default_factory=set)
    """The kinds that were taken for want of any other."""
    marks: Counter[tuple[str, Cell]] = field(default_factory=Counter)
    """By a map's title and square."""


@dataclass
class Record:
    luck: list[float]
    """By side: how far the rolls raised its guessed score above their average. Its mean is 0."""
    details: Details | None
    ended: bool = False
    winner: str | None = None
    rounds: int = 0
    work: int = 0


class Recorder:
    def __init__(self, trial: Trial, seed: int, detailed: bool = False) -> None:
        game = trial.encounter.game
        self._game = forbidding(game, *trial.forbidden) if trial.forbidden else game
        self._policies = [policy(game, name) for name in trial.policies]
        self._seed = seeded_number(seed, trial.dice)
        self._detailed, self._kind_of = detailed, kinds_in(game)
        self._bots = Bots(Searcher(self._game, STEADY), lambda position: None)
        studies = game.studies() if detailed else ()
        self._maps = [study for study in studies if isinstance(study, EventMap)]
        # Weighing a roll costs little beside a search, but more than many fights without one.
        self._weighs_luck = any(one.picks != "evenly" for one in self._policies)

    def play(self, number: int) -> Record:
        game, limit = self._game, self._game.round_limit()
        record = Record([0.0] * len(game.sides), Details() if self._detailed else None)
        stream = cache(lambda *use: Random(seeded_number(self._seed, number, *use)))

        def tell(event: Event) -> None:
            record.rounds += event is NEW_ROUND
            for study in self._maps:
                if record.details and (square := study.locate(event)):
                    record.details.marks[study.title, square] += 1

        position, judged = begin(game, tell), -1
        for _ in range(limit * MOST_STEPS_IN_A_ROUND):
            question = position.question
            answer: Hashable
            if isinstance(question, Over):
                record.ended, record.winner = True, question.winner
                break
            if record.rounds > limit:
                break
            if record.details and judged < record.rounds:
                judged = record.rounds
                if standing := self._standing(position.state):
                    record.details.standings.append(standing)
            if isinstance(question, Roll):
                roller = None if question.seat is None else game.names[question.seat]
                answer = question.dice.sample(stream("dice", roller))
                self._weigh(position, question, answer, record)
            else:
                choices = choices_in(question)
                plans = [self._choose(position, c, stream(c.seat), record) for c in choices]
                answer = tuple(plans) if isinstance(question, Plans) else plans[0]
            position = advance(game, position, answer, tell)
            record.work += 1
        return record

    def _choose(self, position: Position, choice: Choice, rng: Random, record: Record) -> Action:
        side, action = self._game.side_of[choice.seat], choice.actions[0]
        if len(choice.actions) > 1:
            seen = seen_from(self._game, position, (choice.seat,))
            action = self._bots.choose(seen, choice, self._policies[side], rng)
            if action not in choice.actions:
                # A style knows nothing of what is forbidden.
                action = rng.choice(choice.actions)
            record.work += _WORK[self._policies[side].picks]
        if record.details:
            self._count(record.details, side, choice, action)
        return action

    def _count(self, details: Details, side: int, choice: Choice, action: Action) -> None:
        kinds = dict.fromkeys(map(self._kind_of, choice.actions))
        if len(kinds) == 1:
            details.alone.add((side, self._kind_of(action)))
        else:
            details.offered.update((side, kind) for kind in kinds)
            details.taken[side, self._kind_of(action)] += 1

    def _weigh(self, position: Position, roll: Roll, rolled: Hashable, record: Record) -> None:
        """Taking luck from a score leaves its mean alone, and much of its variance goes."""
        if not self._weighs_luck or position.scene:
            return
        if len(outcomes := roll.dice.chances) > _MOST_READINGS_WEIGHED:
            return
        for reading, chance in outcomes:
            standing = self._standing(self._game.step(position.state, reading, ignore))
            for side, score in enumerate(standing or ()):
                record.luck[side] += score * ((reading == rolled) - chance)
        record.work += len(outcomes) // 2

    def _standing(self, state: Hashable) -> tuple[float, ...] | None:
        game, sides = self._game, range(len(self._game.sides))
        if (first := game.evaluate(state, 0)) is None:
            return None
        if isinstance(prompt := game.prompt(state), Over):
            return tuple(final_score(game, prompt, side) for side in sides)
        if len(sides) == 2:
            return first, 1 - first
        return first, *(game.evaluate(state, side) or 0.0 for side in sides[1:])
