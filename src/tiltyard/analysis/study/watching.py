"""What goes on within sampled fights: who is ahead, what is chosen, and what a choice costs.

The fights are played in batches. Afterwards a fair sample of their moves is gone over in Python,
since only there do actions have names and rolls have events.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from random import Random
from typing import Any, NamedTuple

import numpy as np

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.margins import footwork_doubt
from tiltyard.analysis.sampling.tally import wilson_interval
from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.analysis.study.measures import (
    COMEBACK_DEPTHS,
    MOST_LEAD_CHANGES,
    ActionUse,
    Judgement,
    Measure,
    Progression,
)
from tiltyard.analysis.study.sampled import FEWEST_FIGHTS, Sample, Sampler, Trial
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.self_play import Step
from tiltyard.bots.learning.stepper import ROUNDS
from tiltyard.bots.playout import CUT_OFF
from tiltyard.engine.events import Event, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Plans, Result, Roll, choices_in
from tiltyard.engine.stepping import advance, position_at, seen_from
from tiltyard.engine.studies import Cell, EventMap
from tiltyard.solver.results import drawn

_SEATS_IN_A_WAVE, _SMALLEST_WAVE = 200, 8
_SHARE_FOR_PLAY, _SHARE_FOR_READING, _SHARE_FOR_SCORING = 0.35, 0.2, 0.45
_FEWEST_MOVES = 64
_WORK_OF_A_QUESTION, _WORK_FOR_A_COMBATANT = 40, 10
_MOST_ROLLS_IN_A_ROW = 400
_CARE, _SECOND_LOOKS = 16, 8
"""Until a kind of action has been best so often, it is checked with this many times the throws."""
_EQUAL, _LEAST_AT_STAKE = 1e-6, 1e-3
_LEAST_LEAD = 0.02
"""A network cannot tell a smaller lead from none."""
_CLOSE_PLANS = 0.01
"""The plans of a mixed strategy are all as good, though their guessed scores differ this much."""


class Offer(NamedTuple):
    fight: int
    taken: bool
    lead: float | None
    """How far it scored above every other kind, unless the choice went unscored or was idle."""


@dataclass
class Watched:
    sample: Sample
    standings: list[list[Floats]]
    """By fight, every side's score at the first decision of each round."""
    offers: dict[tuple[int, str], list[Offer]] = field(default_factory=dict)
    """By side and kind, the choices that offered that kind of action and another."""
    alone: set[tuple[int, str]] = field(default_factory=set)
    """The kinds that were taken for want of any other."""
    idle: set[tuple[int, str]] = field(default_factory=set)
    """The kinds that were met in a choice where nothing was at stake."""
    marks: dict[tuple[str, Cell], Counter[int]] = field(default_factory=dict)
    """By a map's title and square, how many events it counted in each fight."""
    share_read: float = 1.0
    """The share of the moves from which the last four come."""

    def rate(self, title: str, square: Cell) -> Measure:
        """How many of a map's events fall on a square in an average fight."""
        counts, each = self.marks.get((title, square), Counter()), 1 / self.share_read
        return Measure.of_mean([each * counts[n] for n in range(len(self.standings))], each)


class _Move(NamedTuple):
    fight: int
    read: Callable[[Ints], Position]
    row: Ints
    answer: Ints
    whole_scene: bool


def watch(
    trial: Trial,
    network: Network,
    seed: int,
    work: float,
    numbers: range | None = None,
    costs: bool = False,
) -> Watched:
    """Watch as many fights as the work pays for. Where the bot plays, score its choices too.

    Given the `numbers` of the fights, it plays all of those, and scores nothing.
    """
    sampler, log = Sampler(trial, network, seed, costs), _Log()
    if numbers:
        sample = Sample(sampler.play(numbers, watch=log.add), 0)
    else:
        seats = len(trial.encounter.game.names)
        first = min(max(_SEATS_IN_A_WAVE // seats, _SMALLEST_WAVE), FEWEST_FIGHTS)
        sample = sampler.sample(_SHARE_FOR_PLAY * work, first, watch=log.add)
    watched = Watched(sample, [[] for _ in sample.fights.endings])
    if sample.price < inf:
        reader, moves = _Reader(sampler.query, network, watched, seed), log.moves(watched.standings)
        # The bot neither bluffs nor reads a bluff, so with secrets its scores would mislead.
        scoring = 0 if numbers or log.has_secrets else _SHARE_FOR_SCORING * work
        reader.read(moves, _SHARE_FOR_READING * work, scoring)
    return watched


class _Log:
    def __init__(self) -> None:
        self._waves: dict[int, list[tuple[Step, Callable[[Ints], Position]]]] = defaultdict(list)
        self.has_secrets = False

    def add(self, numbers: range, step: Step) -> None:
        self.has_secrets = step.stepper.hides
        self._waves[numbers.start][step.number :] = [(step, step.stepper.reader())]

    def moves(self, standings: list[list[Floats]]) -> list[_Move]:
        """List every move, with the fights numbered from 0, and fill in their standings."""
        moves, rounds = list[_Move](), np.full(len(standings), -1)
        for first, wave in self._waves.items():
            for (_, going, rows, moved, stepper), read in wave:
                fights, whole = first - min(self._waves) + going, bool(stepper.scenes)
                for place in np.flatnonzero(rows[:, ROUNDS] > rounds[fights]):
                    standings[fights[place]].append(moved.expected[:, place])
                rounds[fights] = rows[:, ROUNDS]
                its = zip(fights.tolist(), rows, moved.answers, strict=True)
                moves += [_Move(fight, read, row, answer, whole) for fight, row, answer in its]
        return moves


class _Reader:
    """Goes over moves in a random order, and notes what it finds in a `Watched`."""

    def __init__(self, query: Query, network: Network, watched: Watched, seed: int) -> None:
        self._game = game = query.game
        self._policies, self._learners = query.sampled_policies, query.learners
        self._watched, self._rng, self._kind_of = watched, Random(seed), kinds_in(game)
        self._bot, self._careful = Bot(game, network), Bot(game, network, _CARE)
        self._maps = [study for study in game.studies() if isinstance(study, EventMap)]
        self._times_best = Counter[tuple[int, str]]()
        self._questions, self._scoring = 0, False

    def read(self, moves: list[_Move], reading: float, scoring: float) -> None:
        self._rng.shuffle(moves)
        each = _WORK_OF_A_QUESTION + _WORK_FOR_A_COMBATANT * len(self._game.names)
        for done, move in enumerate(moves):
            bots = (self._bot, self._careful) if self._learners else ()
            thinking = sum(bot.judge.practice.work for bot in bots)
            self._scoring = thinking < scoring
            spent = each * (done + self._questions) + max(thinking - scoring, 0)
            if spent > reading and done >= _FEWEST_MOVES:
                self._watched.share_read = done / len(moves)
                return
            position = move.read(move.row)
            if position.scene and move.whole_scene:
                self._through_scene(move.fight, position)
            else:
                self._through_move(move, position)

    def _through_move(self, move: _Move, position: Position) -> None:
        question, places = position.question, move.answer.tolist()
        if not isinstance(question, Roll):
            choices = choices_in(question)
            actions = [
                self._met(move.fight, position, choice, place)
                for choice, place in zip(choices, places, strict=False)
            ]
        if not self._maps:
            return
        events = list[Event]()
        if not isinstance(question, Roll):
            answer = tuple(actions) if isinstance(question, Plans) else actions[0]
            position = advance(self._game, position, answer, events.append)
        for _ in range(_MOST_ROLLS_IN_A_ROW):
            if not isinstance(roll := position.question, Roll) or (
                position.scene and move.whole_scene
            ):
                break
            self._questions += 1
            position = advance(self._game, position, roll.dice.sample(self._rng), events.append)
        self._mark(move.fight, events)

    def _through_scene(self, fight: int, position: Position) -> None:
        """A batch takes a whole scene in one move, so a way through it is drawn here."""
        scene, events = position.scene, list[Event]()
        assert scene
        while True:
            self._questions += 1
            question: Any = position.question
            answer: Hashable = (
                question.dice.sample(self._rng)
                if isinstance(question, Roll)
                else self._met(fight, position, question, None)
            )
            inner = scene.rules.step(position.inner, answer, ignore)
            if self._maps:
                advance(self._game, position, answer, events.append)
            if isinstance(scene.rules.prompt(inner), Result):
                return self._mark(fight, events)
            position = position_at(self._game, position.state, ignore, inner)

    def _mark(self, fight: int, events: Sequence[Event]) -> None:
        for study in self._maps:
            for square in filter(None, map(study.locate, events)):
                self._watched.marks.setdefault((study.title, square), Counter())[fight] += 1

    def _met(self, fight: int, position: Position, choice: Choice, place: int | None) -> Action:
        """Note a choice, and give the action taken. `place` is that of a batch's own answer."""
        side, watched = self._game.side_of[choice.seat], self._watched
        seen = seen_from(self._game, position, [choice.seat])
        if side not in self._learners:
            action = self._rng.choice(self._policies[side].considers(seen.local_state, choice))
        elif place is None:
            action = drawn(self._bot.strategy(seen, choice.seat), self._rng)
        else:
            action = choice.actions[place]
        self._questions += len(choice.actions) // 20
        kinds, taken = dict.fromkeys(map(self._kind_of, choice.actions)), self._kind_of(action)
        if len(kinds) == 1:
            watched.alone.add((side, taken))
            return action
        leads: dict[str, float] = {}
        if (
            self._scoring
            and side in self._learners
            and not (leads := self._leads(seen, choice.seat))
        ):
            watched.idle.update((side, kind) for kind in kinds)
        for kind in kinds:
            offer = Offer(fight, kind == taken, leads.get(kind))
            watched.offers.setdefault((side, kind), []).append(offer)
        return action

    def _leads(self, seen: Position, seat: int) -> dict[str, float]:
        """How far each kind scores above all the others. It is empty if all score alike."""
        side, planning = self._game.side_of[seat], isinstance(seen.question, Plans)
        for bot in (self._bot, self._careful):
            scores: dict[str, float] = defaultdict(float)
            for action, score in bot.scores(seen, seat).items():
                scores[self._kind_of(action)] = max(scores[self._kind_of(action)], score)
            best, second = sorted(scores.values(), reverse=True)[:2]
            top = max(scores, key=scores.__getitem__)
            if planning or seen.scene or self._times_best[side, top] >= _SECOND_LOOKS:
                break
        if best - min(scores.values()) < _LEAST_AT_STAKE:
            return {}
        self._times_best[side, top] += 1
        leads = {kind: score - (second if kind == top else best) for kind, score in scores.items()}
        close = _CLOSE_PLANS if planning else _EQUAL
        return {kind: 0.0 if abs(lead) < close else lead for kind, lead in leads.items()}


def sampled_course(game: AnyGame, fights: Fights, watched: Watched) -> Progression:
    """The length comes from all the `fights`, and who was ahead from those that were watched."""
    count, ended = len(fights.endings), fights.endings >= 0
    endings = np.zeros((1 + fights.rounds[ended].max(initial=0), len(game.sides) + 1))
    np.add.at(endings, (fights.rounds[ended], fights.endings[ended]), 1 / count)
    by_round = list(map(tuple, endings.tolist()))
    endless = Measure.of_count(int((~ended).sum()), count)
    (winners, rounds, *_), standings = watched.sample.fights, watched.standings
    # A batch stops only at decisions, so it may have passed over most rounds.
    if 2 * sum(map(len, standings)) < max(rounds.sum(), 1):
        return Progression(by_round, endless, {}, [], count)
    lows = [
        min((scores[winner] for scores in its), default=1.0)
        for winner, its in zip(winners, standings, strict=True)
        if 0 <= winner < len(game.sides)
    ]
    unknown = int((winners == CUT_OFF).sum())
    comebacks = {
        depth: Measure.of_count(sum(bool(low < depth) for low in lows), len(winners), unknown)
        for depth in COMEBACK_DEPTHS
        if depth < 1 / len(game.sides)  # An even share is not behind.
    }
    changes = Counter(min(_lead_changes(its), MOST_LEAD_CHANGES) for its in standings)
    by_number = [Measure.of_count(changes[n], len(winners)) for n in range(MOST_LEAD_CHANGES + 1)]
    return Progression(by_round, endless, comebacks, by_number, count)


def _lead_changes(standings: Sequence[Floats]) -> int:
    leaders = [one.argmax() for one in standings if one.max() - sorted(one)[-2] > _LEAST_LEAD]
    return int(np.count_nonzero(np.diff(leaders)))


def sampled_uses(game: AnyGame, watched: Watched) -> Iterator[ActionUse]:
    fights = watched.sample.fights
    for (side, kind), offers in sorted(watched.offers.items()):
        often = len(offers) / watched.share_read / len(watched.standings)
        share = _share([(one.fight, one.taken) for one in offers])
        leads = [(one.fight, one.lead) for one in offers if one.lead is not None]
        if leads or (side, kind) not in watched.idle:
            alone = (side, kind) in watched.alone
            doubt = footwork_doubt(game, fights, side)
            yield ActionUse(game.sides[side], kind, share, often, alone, _judgement(leads, doubt))


def _by_fight(figures: Sequence[tuple[int, float]]) -> tuple[Floats, Ints]:
    """The sum of the figures in each fight that has any, and their number."""
    fights, values = zip(*figures, strict=True)
    places = np.unique(fights, return_inverse=True)[1]
    return np.bincount(places, values).astype(float), np.bincount(places)


def _share(takings: Sequence[tuple[int, bool]]) -> Measure:
    """Estimate a share of choices. Those of one fight count as fewer independent ones (Kish)."""
    taken, offered = _by_fight(takings)
    share, fights = float(taken.sum() / len(takings)), len(taken)
    variance = float(((taken - share * offered) ** 2).sum()) / len(takings) ** 2
    worth = min(round(share * (1 - share) / variance), len(takings)) if variance else fights
    worth = max(worth, fights)
    low, high = wilson_interval(round(share * worth), worth)
    return Measure(share, (min(low, share), max(high, share)), fights)


def _judgement(leads: Sequence[tuple[int, float]], doubt: float) -> Judgement | None:
    """`doubt` is how far the bot's scores may be out, besides the luck of the sample."""
    if not leads:
        return None
    lost, offered = _by_fight([(fight, max(-lead, 0)) for fight, lead in leads])
    mean = lost.sum() / len(leads)
    # The delta method gives the interval of a ratio from how far each fight pulls it.
    pulls = (lost - mean * offered) / offered.mean()
    loss = Measure.of_mean((mean + pulls).tolist(), float((lost / offered).max()))
    loss = loss.widened(doubt, doubt).clipped(0, 1)
    best = sum(lead >= 0 for _, lead in leads)
    return Judgement(len(leads), best, max(lead for _, lead in leads), loss)
