"""Sampled fights: a record of what happened in each, and the estimates that those support."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import fsum
from typing import Any, NamedTuple

from tiltyard.analysis.sampling.playouts import SeededFights
from tiltyard.analysis.sampling.tally import wilson_interval
from tiltyard.analysis.study.kinds import forbidding, kinds_in
from tiltyard.analysis.study.measures import (
    COMEBACK_DEPTHS,
    LEVEL,
    MOST_LEAD_CHANGES,
    ActionUse,
    Measure,
    Progression,
)
from tiltyard.bots.playout import Playout
from tiltyard.bots.policies import policy
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Roll, choices_in
from tiltyard.engine.stepping import begin
from tiltyard.engine.studies import Cell, EventMap
from tiltyard.engine.tuples import put
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import Policy
from tiltyard.solver.results import final_score

_MOST_READINGS_WEIGHED = 64
_WORK = {"evenly": 1, "fast": 45, "best": 45}
"""What a move costs, by how it is picked, where a step of the rules costs 1."""


class Trial(NamedTuple):
    """An encounter and how it is played, which a survey either solves or samples."""

    encounter: Encounter
    policies: tuple[str, ...]
    """The name of each side's policy."""
    forbidden: tuple[int, str] | None = None
    """A side, and the kind of action that it must do without."""
    dice: Hashable = None
    """Trials that differ in this share no dice."""

    @classmethod
    def of(cls, encounter: Encounter, policy: str, dice: Hashable = None) -> "Trial":
        return cls(encounter, (policy,) * len(encounter.game.sides), dice=dice)

    def with_style(self, side: str, style: str) -> "Trial":
        index = self.encounter.game.sides.index(side)
        return self._replace(policies=put(self.policies, index, style))


@dataclass
class Details:
    standings: list[tuple[float, ...]] = field(default_factory=list)
    """The system's guess at every side's score, as each round begins."""
    offered: Counter[tuple[int, str]] = field(default_factory=Counter)
    taken: Counter[tuple[int, str]] = field(default_factory=Counter)
    alone: set[tuple[int, str]] = field(default_factory=set)
    """The kinds that were taken for want of any other."""
    marks: Counter[tuple[str, Cell]] = field(default_factory=Counter)
    """How many events each map counted, by its title and the square."""


@dataclass
class Record:
    fight: Playout
    luck: list[float]
    """How far the rolls raised each side's guessed score above their average. Its mean is 0."""
    details: Details | None
    work: int

    @property
    def ended(self) -> bool:
        return self.fight.end is not None

    @property
    def winner(self) -> str | None:
        return end.winner if (end := self.fight.end) else None

    @property
    def rounds(self) -> int:
        return self.fight.rounds

    @property
    def summary(self) -> tuple[object, ...]:
        """Some figures in which two fights agree only if they went the same way."""
        return self.ended, self.winner, self.rounds, self.work, self.luck


class Recorder:
    """Plays a trial's fights, and observes one at a time."""

    def __init__(self, trial: Trial, seed: int, detailed: bool = False) -> None:
        self._game = game = trial.encounter.game
        policies = [policy(game, name) for name in trial.policies]
        if trial.forbidden:
            side, kind = trial.forbidden
            self._game, policies[side] = forbidding(game, side, kind), _obeying(policies[side])
        self._player = SeededFights(self._game, policies, seed, trial.dice)
        self._detailed, self._kind_of = detailed, kinds_in(game)
        studies = game.studies() if detailed else ()
        self._maps = [study for study in studies if isinstance(study, EventMap)]
        # Weighing a roll costs little beside a search, but more than many fights without one.
        self._weighs_luck = any(one.picks != "evenly" for one in policies)

    def play(self, number: int) -> Record:
        self._luck, self._details = [0.0] * len(self._game.sides), Details()
        self._judged, self._weighing = -1, 0
        opening: list[Event] = []
        start = begin(self._game, opening.append)
        for event in opening:
            self.tell(event)
        observer = self if self._detailed or self._weighs_luck else None
        rounds = sum(event is NEW_ROUND for event in opening)
        fight = self._player.play(number, start, rounds, observer)
        details = self._details if self._detailed else None
        return Record(fight, self._luck, details, fight.steps + fight.cost(_WORK) + self._weighing)

    def tell(self, event: Event) -> None:
        for study in self._maps:
            if square := study.locate(event):
                self._details.marks[study.title, square] += 1

    def answered(self, position: Position, answer: Any, rounds: int) -> None:
        question = position.question
        if self._detailed and self._judged < rounds:
            self._judged = rounds
            if standing := self._standing(position.state):
                self._details.standings.append(standing)
        if isinstance(question, Roll):
            self._weigh(position, question, answer)
        elif self._detailed:
            actions = answer if isinstance(question, Plans) else [answer]
            for choice, action in zip(choices_in(question), actions, strict=True):
                self._count(choice, action)

    def _count(self, choice: Choice, action: Action) -> None:
        details, side = self._details, self._game.side_of[choice.seat]
        kinds = dict.fromkeys(map(self._kind_of, choice.actions))
        if len(kinds) == 1:
            details.alone.add((side, self._kind_of(action)))
        else:
            details.offered.update((side, kind) for kind in kinds)
            details.taken[side, self._kind_of(action)] += 1

    def _weigh(self, position: Position, roll: Roll, rolled: Hashable) -> None:
        """Add up a roll's luck. Taking that from a score keeps its mean, and cuts its variance."""
        if not self._weighs_luck or position.scene:
            return
        if len(outcomes := roll.dice.chances) > _MOST_READINGS_WEIGHED:
            return
        for reading, chance in outcomes:
            standing = self._standing(self._game.step(position.state, reading, ignore))
            for side, score in enumerate(standing or ()):
                self._luck[side] += score * ((reading == rolled) - chance)
        self._weighing += len(outcomes) // 2

    def _standing(self, state: Hashable) -> tuple[float, ...] | None:
        game, sides = self._game, range(len(self._game.sides))
        if (first := game.evaluate(state, 0)) is None:
            return None
        if isinstance(prompt := game.prompt(state), Over):
            return tuple(final_score(game, prompt, side) for side in sides)
        if len(sides) == 2:
            return first, 1 - first
        return first, *(game.evaluate(state, side) or 0.0 for side in sides[1:])


def _obeying(style: Policy) -> Policy:
    """Make a style act at random whenever it would take an action that is forbidden."""

    def narrow(state: Hashable, choice: Choice) -> Sequence[Action]:
        allowed = [action for action in style.considers(state, choice) if action in choice.actions]
        return allowed or choice.actions

    return replace(style, narrow=narrow) if style.narrow else style


def scores_in(game: AnyGame, records: Sequence[Record], side: str) -> list[float]:
    """A side's score in each fight, less its luck."""
    index = game.sides.index(side)
    worths = {side: 1.0, None: game.no_winner_worth(index)}
    return [worths.get(record.winner, 0.0) - record.luck[index] for record in records]


def is_lumpy(records: Sequence[Record]) -> bool:
    return not any(any(record.luck) for record in records)


def sampled_course(game: AnyGame, records: Sequence[Record]) -> Progression:
    fights = len(records)
    counts = Counter((record.rounds, record.winner) for record in records if record.ended)
    endings = [
        tuple(counts[number, winner] / fights for winner in (*game.sides, None))
        for number in range(1 + max((number for number, _ in counts), default=0))
    ]
    cut_off = fights - counts.total()
    endless = Measure.of_count(cut_off, fights)
    standings = [details.standings for details in details_of(records)]
    if not any(standings):
        return Progression(endings, endless, {}, [], fights)
    lows = [
        min((scores[game.sides.index(record.winner)] for scores in its), default=1.0)
        for record, its in zip(records, standings, strict=True)
        if record.winner
    ]
    comebacks = {
        depth: Measure.of_count(sum(low < depth for low in lows), fights, cut_off)
        for depth in COMEBACK_DEPTHS
        if depth < 1 / len(game.sides)  # An even share is not behind.
    }
    changes = Counter(min(_lead_changes(its), MOST_LEAD_CHANGES) for its in standings)
    by_number = [Measure.of_count(changes[n], fights) for n in range(MOST_LEAD_CHANGES + 1)]
    return Progression(endings, endless, comebacks, by_number, fights)


def sampled_uses(game: AnyGame, records: Sequence[Record]) -> list[ActionUse]:
    details = details_of(records)
    uses = []
    for key in dict.fromkeys(key for one in details for key in one.offered):
        counts = [(one.taken[key], one.offered[key]) for one in details if one.offered[key]]
        offers = sum(offered for _, offered in counts) / len(records)
        alone = any(key in one.alone for one in details)
        uses.append(ActionUse(game.sides[key[0]], key[1], _share(counts), offers, alone))
    return uses


def details_of(records: Sequence[Record]) -> list[Details]:
    return [record.details for record in records if record.details]


def _share(counts: Sequence[tuple[int, int]]) -> Measure:
    """Estimate a share of choices. Those of one fight count as fewer independent ones (Kish)."""
    taken, offered = map(sum, zip(*counts, strict=True))
    share = taken / offered
    variance = fsum((took - share * met) ** 2 for took, met in counts) / offered**2
    worth = min(round(share * (1 - share) / variance), offered) if variance else len(counts)
    worth = max(worth, len(counts))
    low, high = wilson_interval(round(share * worth), worth)
    return Measure(share, (min(low, share), max(high, share)), len(counts))


def _lead_changes(standings: Sequence[tuple[float, ...]]) -> int:
    leaders = [
        scores.index(max(scores))
        for scores in standings
        if max(scores) - sorted(scores)[-2] > 2 * LEVEL
    ]
    return sum(before != after for before, after in pairwise(leaders))
