"""Sampling through the rules, which works for any fight."""

import secrets
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.tally import EFFORT_OF_A_MOVE, Tally
from tiltyard.bots.bot import Bot
from tiltyard.bots.moves import Bots
from tiltyard.bots.playout import Playout, limits, play_out
from tiltyard.bots.policies import policy
from tiltyard.bots.worlds import Worlds
from tiltyard.compiler import NotCompiledError
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, choices_in
from tiltyard.engine.stepping import begin, may_hide, position_at, seen_from
from tiltyard.engine.view import Knowledge
from tiltyard.files.encounter import Encounter
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import RANDOM, Policy, compiled_styles
from tiltyard.solver.results import SolvedFight

if TYPE_CHECKING:
    from tiltyard.bots.learning.network import Network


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
        series: Hashable = None,
        solved: Callable[[Position], SolvedFight | None] = lambda position: None,
        network: "Network | None" = None,
    ) -> None:
        """`policies` go by side. Fights of different `series` share no dice.

        Unless it is given a `network`, the bot learns the fight when it is first needed.
        """
        self._game, self._seed = game, seeded_number(seed, series)
        self._policies = [policies[side] for side in game.side_of]
        self.bot = cache(lambda: Bot(game, network or _learned(game, policies)))
        self._bots, self._has_secrets = Bots(self.bot, solved), may_hide(game)

    def play(self, number: int, start: Position, rounds: int = 0) -> Playout:
        game, policies, moves = self._game, self._policies, {"evenly": 0, "fast": 0, "best": 0}
        seed, names = self._seed, game.names
        draws = _Streams(lambda seat: seeded_number(seed, number, seat))
        dice = _Streams(
            lambda seat: seeded_number(seed, number, "dice", None if seat is None else names[seat])
        )

        drawn: dict[int, Action] = {}

        def choose(position: Position, choice: Choice) -> Action:
            seat, actions = choice
            # Friends who plan as one each hear what the others have drawn.
            if drawn and choice is choices_in(position.question)[0]:
                drawn.clear()
            if len(actions) == 1:
                return actions[0]
            chosen = policies[seat]
            moves[chosen.picks] += 1
            if chosen is not RANDOM:
                if self._has_secrets or position.scene:
                    position = seen_from(game, position, (seat,))
                if chosen.picks != "evenly":
                    known = Knowledge(frozenset([seat]), drawn)
                    drawn[seat] = self._bots.choose(position, choice, chosen, draws[seat], known)
                    return drawn[seat]
                if len(actions := chosen.considers(position.local_state, choice)) == 1:
                    return actions[0]
            # This is `any_of`, whose call would cost a random fight a twentieth of its time.
            return actions[int(draws[seat].random() * len(actions))]

        stop, rounds, steps, _ = play_out(game, start, dice, choose, rounds)
        return Playout(stop, rounds, steps, moves)

    def pick(self, number: int, starts: Sequence[Position], chances: Sequence[float]) -> Position:
        """Draw where this fight begins, out of all the positions that it may be in."""
        if len(starts) == 1:
            return starts[0]
        return Random(seeded_number(self._seed, number, "start")).choices(starts, chances)[0]


def _learned(
    game: AnyGame,
    policies: Sequence[Policy],
    effort: float = 1.0,
    check: Callable[[], object] = bool,
) -> "Network":
    from tiltyard.bots.learning.practice import learned

    return learned(game, policies, effort, check=check)


class _Streams(dict[int | None, Random]):
    """A generator for each seat, which is seeded only if it is used."""

    def __init__(self, seed: Callable[[int | None], int]) -> None:
        self._seed = seed

    def __missing__(self, seat: int | None) -> Random:
        stream = self[seat] = Random(self._seed(seat))
        return stream


_latest = threading.local()
"""A worker's set-up, which it keeps from one batch to the next. A Dask worker may be a thread."""


class Results(NamedTuple):
    """Each fight's ending and length, as `Tally.of_arrays` takes them, and the work of them all."""

    endings: Any
    rounds: Any
    effort: int


class RulesSampler:
    """Samples a query's fights. It holds no game or policy, so a worker can be sent it."""

    def __init__(self, encounter: Encounter, query: Query, seed: int) -> None:
        self._token, self._encounter, self._seed = secrets.token_hex(), encounter, seed
        self._starts = [(world.state, world.inner) for world in query.worlds.positions]
        self._chances, self._rounds = query.worlds.chances, query.rounds
        self.policy_names = [one.name for one in query.sampled_policies]
        self._max_states = query.max_states
        evenly = not query.learners
        scene, inner = query.position.scene, query.position.inner
        simple = evenly and len(self._starts) == 1 and (not scene or inner == scene.start)
        self._styles = compiled_styles(query.game, query.sampled_policies) if simple else None
        self.is_compiled = self._styles is not None
        self._solving = query.mixes_solution_and_bot
        self.is_batched = not (evenly or self._solving)
        """Whether the bot plays many fights side by side, so that they depend on their batch."""
        self._network: Network | None = None

    def learn(self, effort: float = 1.0, check: Callable[[], object] = bool) -> None:
        """Have the bot learn the fight here, so that every worker plays by the same network."""
        if self.is_batched or self._solving:
            self._network = _learned(self._encounter.game, self._policies(), effort, check)

    def _policies(self) -> list[Policy]:
        return [policy(self._encounter.game, name) for name in self.policy_names]

    def tally(self, numbers: range) -> Tally:
        return Tally.of_arrays(self._encounter.game, *self.results(numbers))

    def results(self, numbers: range) -> Results:
        if getattr(_latest, "token", None) != self._token:
            _latest.play, _latest.instance, _latest.token = self._set_up(), None, self._token
        if self.is_batched:
            return self._batched(numbers)
        if self.is_compiled:
            try:
                return self._compiled(numbers)
            except (NotCompiledError, UnsolvableError):
                _latest.instance = None
        fights, winners = list(map(_latest.play, numbers)), (*self._encounter.game.sides, None)
        return Results(
            [winners.index(one.end.winner) if one.end else -1 for one in fights],
            [one.rounds for one in fights],
            sum(one.cost(EFFORT_OF_A_MOVE) for one in fights),
        )

    def _batched(self, numbers: range) -> Results:
        from tiltyard.analysis.sampling.matches import Match

        game, policies = self._encounter.game, self._policies()
        if not _latest.instance:
            starts = tuple(position_at(game, state, ignore, inner) for state, inner in self._starts)
            worlds = Worlds(starts, self._chances, whole=True)
            query = Query(game, worlds, self._rounds, tuple(policies), None)
            _latest.instance = Match(query, self._network or _learned(game, policies), self._seed)
        played = _latest.instance.play(numbers)
        return Results(played.endings, played.rounds, 0)

    def _compiled(self, numbers: range) -> Results:
        from tiltyard.compiler import batches
        from tiltyard.compiler.instance import Instance
        from tiltyard.solver.scenes import SceneLibrary

        game: Any = self._encounter.game
        if not (_latest.instance and _latest.instance.has_room):
            scenes = SceneLibrary(game, self._policies(), SolverBudget(None))
            _latest.instance = Instance(game, self._styles or (), scenes.chances)
        places = [(kind, who) for who in (None, *game.names) for kind in ("dice", "choices")]
        keys = [seeded_number(self._seed, *place) for place in places]
        rounds, steps = limits(game, self._rounds)
        played = batches.play(
            _latest.instance, self._starts[0][0], keys, numbers, rounds - self._rounds, steps
        )
        return Results(played.endings, played.rounds + self._rounds, int(played.choices.sum()))

    def _set_up(self) -> Callable[[int], Playout]:
        game = self._encounter.game
        starts = [position_at(game, state, ignore, inner) for state, inner in self._starts]
        root = begin(game, ignore) if starts[1:] else position_at(game, starts[0].state, ignore)
        solve = cache(lambda: answer(Query.at(game, root, self._max_states)))

        def solved(position: Position) -> SolvedFight | None:
            if not self._solving or isinstance(found := solve(), Unsolved):
                return None
            return found if found.reaches(position) else None

        fights = SeededFights(game, self._policies(), self._seed, None, solved, self._network)
        return lambda n: fights.play(n, fights.pick(n, starts, self._chances), self._rounds)
