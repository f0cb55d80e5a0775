"""Writing down what fights cost: what goes on in them, and what is left at the end.

Machine code makes the same entries, in `compiler/verbs.py` and `compiler/runtime.py`.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.compiler import runtime
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import has_fallen, health_of
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Plans, Result, Roll, Scene, choices_in
from tiltyard.engine.stepping import begin
from tiltyard.rules import Rules
from tiltyard.rules.replay import OVER
from tiltyard.rules.state import unflattened

COUNTS = runtime.COUNTS
"""The first entries are the rolls, the decisions, and the decisions that matter."""
MATTERING = COUNTS - 1


class Ledger:
    """Its arrays have a row for each answer, or for each fight.

    After the counts, an answer's entries are the damage that each seat deals, and then that which
    each seat takes from nobody in particular.
    """

    def __init__(self, game: AnyGame) -> None:
        self._game, self._seats, self.health = game, range(len(game.names)), health_of(game)
        self.width = COUNTS + 2 * len(game.names)
        state = begin(game, ignore).state
        self.figures = [
            (seat, name)
            for seat in self._seats
            for name, value in game.status(state, seat).items()
            if isinstance(value, int | float)
        ]
        self._begins_in = np.array([not has_fallen(game, state, one, False) for one in self._seats])
        """A summons that is out until it is called has not fallen, and is no loss if it does."""
        self._members = [np.flatnonzero(np.equal(game.side_of, n)) for n in range(len(game.sides))]
        self._healths: tuple[Hashable, list[Any]] = None, []

    # What goes on.

    def enter(self, entries: Any, position: Position, answer: Any, damage: bool = True) -> None:
        """Add an answer to some entries, in or out of a scene. Its `damage` is slow to find."""
        question, scene = position.question, position.scene
        if isinstance(question, Roll):
            entries[0] += question.dice.count > 0
        entries[1] += sum(len(choice.actions) > 1 for choice in choices_in(question))
        if not damage:
            return
        if not scene:
            self.enter_damage(entries, position.state, answer)
        elif isinstance(
            end := scene.rules.prompt(scene.rules.step(position.inner, answer, ignore)), Result
        ):
            self.enter_damage(entries, position.state, end.value)

    def enter_damage(self, entries: Any, state: Hashable, answer: Any) -> None:
        """Add the damage that follows the answer to a state's prompt, which may be a scene."""
        game, side_of = self._game, self._game.side_of
        if not (health := self.health):
            return
        is_declared = isinstance(game, Rules) and game.is_all_in_its_steps
        blows = game.blows(state, answer) if is_declared else self._blows(state, answer)  # type: ignore[attr-defined]
        for dealer, victim, before, after in blows:
            if dealer is None:
                entries[COUNTS + len(side_of) + victim] += health.damage(before, after)
            elif side_of[dealer] != side_of[victim]:
                entries[COUNTS + dealer] += health.damage(before, after)

    def _blows(self, state: Hashable, answer: Any) -> Iterator[tuple[int | None, int, Any, Any]]:
        """A plain `Game` does not say who hurt whom, so it is the foe who rolled or chose."""
        game = self._game
        befores, prompt = self._health_at(state), game.prompt(state)
        afters = self._health_at(game.step(state, answer, ignore))
        if befores == afters:
            return
        if isinstance(prompt, Choice | Plans):
            asked = {choice.seat for choice in choices_in(prompt)}
        else:
            asked = {*prompt.cast} if isinstance(prompt, Scene) else {prompt.seat} - {None}  # type: ignore[union-attr, assignment]
        for victim, (before, after) in enumerate(zip(befores, afters, strict=True)):
            if before != after:
                foes = [one for one in asked if game.side_of[one] != game.side_of[victim]]
                yield foes[0] if len(foes) == 1 else None, victim, before, after

    def _health_at(self, state: Hashable) -> list[Any]:
        """One answer's last state is the next one's first, so the latest is kept."""
        assert self.health
        if self._healths[0] != state:
            statuses = (self._game.status(state, seat) for seat in self._seats)
            self._healths = state, [status.get(self.health.figure) for status in statuses]
        return self._healths[1]

    @staticmethod
    def read(words: Ints) -> Floats:
        """Read the entries that machine code has made."""
        entries = words.astype(float)
        entries[:, :COUNTS] /= runtime.ONE
        return entries

    # What is left: who is out, and then the `figures`.

    def left_at(self, states: Sequence[Hashable], endings: Sequence[int]) -> Floats:
        game, left = self._game, []
        for state, ending in zip(states, endings, strict=True):
            lost = [0 <= ending < len(game.sides) and ending != side for side in game.side_of]
            statuses = [game.status(state, seat) for seat in self._seats]
            values = (statuses[seat].get(name) for seat, name in self.figures)
            left.append(
                [has_fallen(game, state, seat, lost[seat]) for seat in self._seats]
                + [one if isinstance(one, int | float) else np.nan for one in values]
            )
        return np.array(left, float).reshape(len(left), len(self._seats) + len(self.figures))

    def left_in(self, words: Ints, value: Callable[[int], Any]) -> Floats:
        """The same for rows of figures in machine code, whose words `value` reads."""
        game: Any = self._game
        wanted = [*((seat, "out") for seat in self._seats), *self.figures]
        names = [name if one.is_number else "" for name, one in game.combatant_figures.items()]
        if all(name in names for _, name in wanted) and type(game).is_out is Rules.is_out:
            left = words[:, [names.index(name) * len(self._seats) + seat for seat, name in wanted]]
            return np.where(left >= runtime.FALSE, left - runtime.FALSE, left).astype(float)
        # The system has figures that it works out itself, such as the uses left in an item.
        distinct, places = np.unique(words, axis=0, return_inverse=True)
        rests = (unflattened([*map(value, row), ()], game.first_state) for row in distinct.tolist())
        states = [one._replace(next_step=(OVER, None, "")) for one in rests]
        return self.left_at(states, [-1] * len(states))[places.ravel()]

    # Both together.

    def costs(self, left: Floats, entries: Floats) -> Floats:
        """Give what each fight cost, by column and fight. `columns` says which is which."""
        seats, entries = len(self._seats), entries.T
        out = left.T[:seats] * self._begins_in[:, None]
        dealt = entries[COUNTS : COUNTS + seats].copy()
        for members in self._members:
            if len(foes := np.delete(self._seats, members)) == 1:
                dealt[foes[0]] += entries[COUNTS + seats + members].sum(axis=0)
        falls = [out[members].max(axis=0) for members in self._members]
        return np.vstack([entries[:COUNTS], dealt, *falls, out.max(axis=0), out, left.T[seats:]])

    def columns(self, costs: Any) -> list[Any]:
        """Part costs into the counts, `dealt`, falls by side, anybody, falls by seat, `figures`."""
        sizes = COUNTS, len(self._seats), len(self._members), 1, len(self._seats)
        return np.split(costs, np.cumsum(sizes))


def by_ending(game: AnyGame, endings: Ints, costs: Floats, weights: Any = 1.0) -> Floats:
    """Add up fights' costs for each winner, and then for none. The sums of batches can be added.

    The result has the totals and then their weights, each by ending and column.
    """
    kinds = np.where(endings < 0, len(game.sides), endings)
    shares = (kinds == np.arange(len(game.sides) + 1)[:, None]) * weights
    known = ~np.isnan(costs)
    # `@` would wake the threads of BLAS, which then spin for longer than the fights took.
    parts = np.where(known, costs, 0), known
    return np.array([np.einsum("ef,cf->ec", shares, part, dtype=float) for part in parts])
