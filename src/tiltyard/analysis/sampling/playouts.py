"""Sampling through the rules, which works for any fight."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from math import nan
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query, network_for
from tiltyard.analysis.sampling.tally import Tally
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.ledger import COUNTS, MATTERING, Ledger, by_ending
from tiltyard.bots.moves import Bots
from tiltyard.bots.playout import CUT_OFF, Playout, any_of, limits, play_out
from tiltyard.bots.policies import policy
from tiltyard.compiler import NotCompiledError
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, choices_in
from tiltyard.engine.stepping import Watch, begin, may_hide, position_at, seen_from
from tiltyard.engine.view import Knowledge
from tiltyard.fight.worlds import Worlds
from tiltyard.files.encounter import Encounter
from tiltyard.rules.state import frozen
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import RANDOM, Policy, compiled_styles
from tiltyard.solver.results import SolvedFight

if TYPE_CHECKING:
    from tiltyard.bots.learning.network import Network

_EFFORT_OF_THINKING = 20
_SEATS_WATCHED = 4000
"""In Python it is slow to see who deals damage, so that is done only for the first few fights."""


class SeededFights:
    """Plays numbered fights, each of which is the same fight whoever asks for it.

    Every combatant has dice of its own, and so has every bot. Two encounters that are played with
    one seed therefore differ only as far as the change between them makes them.
    """

    def __init__(
        self,
        game: AnyGame,
        policies: Sequence[Policy],
        seed: int,
        solved: Callable[[Position], SolvedFight | None],
        network: "Network | None",
    ) -> None:
        """`policies` go by side. Without a `network`, the bot learns when it is first needed."""
        self._game, self._seed = game, seeded_number(seed, None)
        self._policies = [policies[side] for side in game.side_of]
        bot = cache(lambda: Bot(game, network or network_for(game, policies)))
        self._bots, self._has_secrets = Bots(bot, solved), may_hide(game)

    def play(
        self, number: int, start: Position, rounds: int = 0, watch: Watch | None = None
    ) -> Playout:
        game, policies, effort = self._game, self._policies, 0
        seed, names = self._seed, game.names
        draws = _Streams(lambda seat: seeded_number(seed, number, seat))
        dice = _Streams(
            lambda seat: seeded_number(seed, number, "dice", None if seat is None else names[seat])
        )

        drawn: dict[int, Action] = {}

        def choose(position: Position, choice: Choice) -> Action:
            nonlocal effort
            seat, actions = choice
            # Friends who plan as one each hear what the others have drawn.
            if drawn and choice is choices_in(position.question)[0]:
                drawn.clear()
            if len(actions) == 1:
                return actions[0]
            chosen = policies[seat]
            effort += 1 if chosen.picks == "evenly" else _EFFORT_OF_THINKING
            if chosen is not RANDOM:
                if self._has_secrets or position.scene:
                    position = seen_from(game, position, (seat,))
                if chosen.picks != "evenly":
                    known = Knowledge(frozenset([seat]), drawn)
                    drawn[seat] = self._bots.choose(position, choice, chosen, draws[seat], known)
                    return drawn[seat]
                if len(actions := chosen.considers(position.local_state, choice)) == 1:
                    return actions[0]
            return any_of(actions, draws[seat])

        return play_out(game, start, dice, choose, rounds, watch)._replace(effort=effort)

    def pick(self, number: int, starts: Sequence[Position], chances: Sequence[float]) -> Position:
        """Draw where this fight begins, out of all the positions that it may be in."""
        if len(starts) == 1:
            return starts[0]
        return Random(seeded_number(self._seed, number, "start")).choices(starts, chances)[0]


class _Streams(dict[int | None, Random]):
    """A generator for each seat, which is seeded only if it is used."""

    def __init__(self, seed: Callable[[int | None], int]) -> None:
        self._seed = seed

    def __missing__(self, seat: int | None) -> Random:
        stream = self[seat] = Random(self._seed(seat))
        return stream


_latest = threading.local()
"""A worker's set-up, which it keeps from one batch to the next. A Dask worker may be a thread."""


class RulesSampler:
    """Samples a query's fights. It holds no game or policy, so a worker can be sent it."""

    def __init__(
        self,
        encounter: Encounter,
        query: Query,
        seed: int,
        network: "Network | None" = None,
        costs: bool = True,
    ) -> None:
        """It needs a `network` if the bot plays, so that every worker plays by the same one."""
        self._network, self._costs = network, costs
        self._token, self._encounter, self._seed = secrets.token_hex(), encounter, seed
        self._starts = [(world.state, world.inner) for world in query.worlds.positions]
        self._chances, self._rounds = query.worlds.chances, query.rounds
        self.policy_names = [one.name for one in query.sampled_policies]
        self._max_states = query.max_states
        evenly = not query.learners
        simple = evenly and len(self._starts) == 1 and not query.position.is_mid_scene
        self._styles = compiled_styles(query.game, query.sampled_policies) if simple else None
        self.is_compiled = self._styles is not None
        self._solving = query.mixes_solution_and_bot
        self.is_batched = not (evenly or self._solving)
        """Whether the bot plays many fights side by side, so that they depend on their batch."""

    def _policies(self) -> list[Policy]:
        return [policy(self._encounter.game, name) for name in self.policy_names]

    def tally(self, numbers: range) -> Tally:
        game, (fights, effort) = self._encounter.game, self.play(numbers)
        tally = Tally.of_arrays(game, fights.endings, fights.rounds, effort)
        return replace(tally, costs=by_ending(game, fights.endings, fights.costs))

    def play(self, numbers: range) -> tuple[Fights, int]:
        """Give how some numbered fights went, and the effort that they took."""
        if getattr(_latest, "token", None) != self._token:
            _latest.play, _latest.instance, _latest.token = self._set_up(), None, self._token
            _latest.ledger = Ledger(self._encounter.game)
        if self.is_batched:
            return self._batched(numbers), 0
        if self.is_compiled:
            try:
                return self._compiled(numbers)
            except (NotCompiledError, UnsolvableError):
                _latest.instance = None
        return self._in_python(numbers)

    def _batched(self, numbers: range) -> Fights:
        from tiltyard.analysis.sampling.matches import Match

        game, policies = self._encounter.game, self._policies()
        if not _latest.instance:
            starts = tuple(position_at(game, state, ignore, inner) for state, inner in self._starts)
            worlds = Worlds(starts, self._chances, whole=True)
            query = Query(game, worlds, self._rounds, tuple(policies), None)
            assert self._network
            _latest.instance = Match(query, self._network, self._seed, self._costs)
        played: Fights = _latest.instance.play(numbers)
        return played

    def _compiled(self, numbers: range) -> tuple[Fights, int]:
        from tiltyard.compiler import batches
        from tiltyard.compiler.instance import Instance
        from tiltyard.solver.scenes import SceneLibrary

        game: Any = self._encounter.game
        if not (_latest.instance and _latest.instance.has_room):
            scenes = SceneLibrary(game, self._policies(), SolverBudget(None))
            counts = scenes.plain_counts if self._costs else lambda scene: [0, 0]
            _latest.instance = Instance(game, self._styles or (), scenes.chances, counts)
        places = [(kind, who) for who in (None, *game.names) for kind in ("dice", "choices")]
        keys = [seeded_number(self._seed, *place) for place in places]
        instance, ledger, costs = _latest.instance, _latest.ledger, None
        rounds, steps = limits(game, self._rounds)
        played = batches.play(
            instance, self._starts[0][0], keys, numbers, rounds - self._rounds, steps
        )
        if self._costs:
            left = ledger.left_in(played.figures, lambda word: frozen(instance.value(word)))
            costs = ledger.costs(left, ledger.read(played.entries))
        fights = Fights.plain(game, played.endings, played.rounds + self._rounds, costs)
        return fights, int(played.choices.sum())

    def _in_python(self, numbers: range) -> tuple[Fights, int]:
        game, ledger, costs = self._encounter.game, _latest.ledger, None
        played, entries = list[Playout](), list[list[float]]()
        for number in numbers:
            is_watched = number * len(game.names) < _SEATS_WATCHED
            entries.append([0.0] * COUNTS + [0.0 if is_watched else nan] * (ledger.width - COUNTS))
            watch = partial(ledger.enter, entries[-1], damage=is_watched)
            played.append(_latest.play(number, watch if self._costs else None))
            # The bot keeps no scores here by which to tell the decisions that matter.
            entries[-1][MATTERING] = nan
        endings = [
            (*game.sides, None).index(one.end.winner) if one.end else CUT_OFF for one in played
        ]
        if self._costs:
            left = ledger.left_at([one.position.state for one in played], endings)
            costs = ledger.costs(left, np.array(entries))
        fights = Fights.plain(game, endings, [one.rounds for one in played], costs)
        return fights, sum(one.effort for one in played)

    def _set_up(self) -> Callable[[int, Watch | None], Playout]:
        game = self._encounter.game
        starts = [position_at(game, state, ignore, inner) for state, inner in self._starts]
        root = begin(game, ignore) if starts[1:] else position_at(game, starts[0].state, ignore)
        solve = cache(lambda: answer(Query.at(game, root, self._max_states)))

        def solved(position: Position) -> SolvedFight | None:
            if not self._solving or isinstance(found := solve(), Unsolved):
                return None
            return found if found.reaches(position) else None

        fights = SeededFights(game, self._policies(), self._seed, solved, self._network)

        def play(number: int, watch: Watch | None) -> Playout:
            start = fights.pick(number, starts, self._chances)
            return fights.play(number, start, self._rounds, watch)

        return play
