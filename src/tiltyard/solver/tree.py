"""Every course that a short fight with secrets can take, and what each side knows on the way."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from tiltyard.engine.dice import Dice
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Over, Roll, choices_in
from tiltyard.engine.stepping import answers_to, begin
from tiltyard.fight.hidden import count_answers
from tiltyard.fight.recall import LONGEST, Step, Throw, Witness, a_throw, shows_dice
from tiltyard.fight.state import past_forced_choices
from tiltyard.rules import Rules
from tiltyard.solver.budget import SECRETS, TOO_MANY_COURSES, SolverBudget, UnsolvableError
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats, Mask
from tiltyard.solver.policy import Policy

LOOPS = f"{SECRETS}, and can go on for ever"
ALLIES = f"{SECRETS} that allies keep from each other"
TOLD_FACES = f"{SECRETS}, and its rules speak of the faces of a secret roll"

_COST_OF_A_STEP, _COST_UNDER_RULES = 3, 60
"""A step is also seen from each seat, for which `Rules` have to search."""


class Spot(NamedTuple):
    """A position, however it was reached."""

    position: Position
    steps: list[Step]
    chances: list[float]
    """Of each step, if they are a roll's."""
    fallen: list[Hashable]
    """And how the dice fall for each, as far as that may tell anybody anything."""
    targets: list[int]
    """The spot after each step. An ending is negative, and counts back from the last."""
    size: int
    """How many steps the tree has from here on."""


class Decisions(NamedTuple):
    """One side's information sets. A sequence is one of their options, or else 0 for none yet."""

    set_of: Ints
    """The set of each node, or -1 where the side does not decide."""
    first: Ints
    """Set n has the sequences from `first[n]` up to `first[n + 1]`. Earlier sets come first."""
    before: Ints
    """The sequence that leads to each set."""
    taken: Ints
    """The sequence that each edge takes, or 0."""
    latest: Ints
    """The last sequence taken on the way along each edge."""
    depths: list[slice]
    """The sets at each depth of the tree."""


class Tree:
    """Its nodes are numbered by depth from the opening, and so are its edges."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], budget: SolverBudget) -> None:
        self.game, self.policies, self._budget = game, policies, budget
        self.witness, self._telling = Witness(game), set[Hashable]()
        root = self._list_spots()
        if shows_dice(game) and (telling := self._telling_rolls()):
            self._telling = telling
            root = self._list_spots()
        if root < 0:
            raise UnsolvableError(SECRETS)
        widths = np.array([len(spot.steps) for spot in self.spots])
        firsts, onward = widths.cumsum() - widths, self._by_step(lambda spot: spot.targets)
        nodes, edges = [np.array([root])], []
        while len(level := nodes[-1]):
            counts = widths[level]
            edges.append(np.repeat(firsts[level] - counts.cumsum() + counts, counts))
            edges[-1] += np.arange(len(edges[-1]))
            nodes.append(onward[edges[-1]][onward[edges[-1]] >= 0])
        self.spot_of: Ints = np.concatenate(nodes)
        self.step_of: Ints = np.concatenate(edges)
        self.first_edge: Ints = np.append(0, widths[self.spot_of].cumsum())
        self.sources: Ints = np.repeat(np.arange(len(self.spot_of)), widths[self.spot_of])
        onward = onward[self.step_of]
        self.targets: Ints = np.where(onward >= 0, (onward >= 0).cumsum(), onward)
        """Each edge's node, or its ending, as in `Spot`."""
        self.depths = list(zip(_slices(map(len, nodes)), _slices(map(len, edges)), strict=False))
        """The nodes and the edges at each depth."""
        self.rounds: Ints = self._by_edge(lambda spot: [step.rounds for step in spot.steps])
        self.chances: Floats = self._by_edge(self._chances)
        """Each edge's chance, leaving out what the sides that play `best` do."""

    def decisions(self, side: int) -> Decisions:
        """Group a side's nodes by all that it has seen and done. Only `best` decides anything."""
        set_of = np.full(len(self.spot_of), -1)
        widths = np.array([prod(_counts(self._own(spot, side))) for spot in self.spots])
        deciding = widths[self.spot_of] > 1
        pasts = self._shared_pasts(side)
        _, examples, set_of[deciding] = np.unique(pasts[deciding], True, True)
        examples = np.flatnonzero(deciding)[examples]
        first = np.append(0, widths[self.spot_of[examples]].cumsum()) + 1
        options = self._by_edge(lambda spot: self._options(spot, side))
        taken = np.where(deciding[self.sources], first[set_of[self.sources]] + options, 0)
        latest, arrived = taken.copy(), np.zeros(len(set_of), np.intp)
        for _, edges in self.depths:
            latest[edges] = np.where(taken[edges], taken[edges], arrived[self.sources[edges]])
            self.pass_down(edges, latest[edges], arrived)
        depths = _slices(len(np.unique(set_of[at][deciding[at]])) for at, _ in self.depths)
        return Decisions(set_of, first, arrived[examples], taken, latest, depths)

    def allowed(self, side: int, decisions: Decisions) -> Mask:
        """Mark the sequences that a side's policy considers."""
        allowed = np.ones(decisions.first[-1], bool)
        if self.policies[side].narrow:
            allowed[decisions.taken] = self._by_edge(lambda spot: self._considered(spot, side))
            allowed[0] = True
        return allowed

    def _considered(self, spot: Spot, side: int) -> list[bool]:
        if not (own := self._own(spot, side)):
            return [True] * len(spot.steps)
        marks = (
            self._marks(spot.position, one) if one in own else [True] * len(one.actions)
            for one in choices_in(spot.position.question)
        )
        return list(map(all, product(*marks)))

    def pass_down(self, edges: slice, values: np.ndarray, by_node: np.ndarray) -> None:
        """Give each of these edges' values to the node that it leads to."""
        targets = self.targets[edges]
        by_node[targets[targets >= 0]] = values[targets >= 0]

    def steps_of(self, spot: Spot, throw: Throw) -> list[int]:
        """Give the place among a spot's steps of the one that a throw takes, if it can be made."""
        if not throw.answers(roll := spot.position.question):
            return []
        return [spot.fallen.index(self._as_watched(roll).read(throw.faces))]

    def _list_spots(self) -> int:
        self.spots, self._numbers = list[Spot](), dict[Hashable, int | None]()
        return self._spot(past_forced_choices(self.game, begin(self.game, ignore), ignore), 0)

    def _telling_rolls(self) -> set[Hashable]:
        """Find the rolls that are read by a secret, as one against a hidden target is.

        A hit on a 4 then tells more than a hit on a 6, so every way that they fall is a step.
        """
        rolls, telling = defaultdict[Hashable, dict[Position, Dice]](dict), set[Hashable]()
        for position, *_ in self.spots:
            if isinstance(roll := position.question, Roll):
                rolls[_label(roll)][position] = roll.dice
        for label, its in rolls.items():
            by_view = dict[Hashable, Dice]()
            for position, dice in its.items() if len({*its.values()}) > 1 else ():
                seen = self.witness.view(position, frozenset())
                if not _read_alike(dice, by_view.setdefault((seen.state, seen.inner), dice)):
                    telling.add(label)
                    break
        return telling

    def _as_watched(self, roll: Roll) -> Dice:
        return roll.dice.bare if _label(roll) in self._telling else roll.dice

    def _spot(self, position: Position, depth: int) -> int:
        """List all that follows a position, last first, so that a vast tree shows itself early."""
        game, question, key = self.game, position.question, (position.state, position.inner)
        if isinstance(question, Over):
            return (*game.sides, None).index(question.winner) - len(game.sides) - 1
        if key in self._numbers:
            if (number := self._numbers[key]) is None:
                raise UnsolvableError(LOOPS)
            return number
        if isinstance(question, Roll):
            question = question._replace(dice=self._as_watched(question))
        self._numbers[key], size, most = None, count_answers(question), self._budget.max_states
        if depth > LONGEST or size > most:
            raise UnsolvableError(TOO_MANY_COURSES)
        self._budget.spend(
            size * (_COST_UNDER_RULES if isinstance(game, Rules) else _COST_OF_A_STEP)
        )
        if isinstance(question, Roll):
            steps, chances, fallen = self._throws(position, question.dice)
        else:
            steps = [self.witness.step(position, answer) for answer in answers_to(question)]
            chances, fallen = [], [None] * len(steps)
        size, targets = len(steps), []
        for step in steps:
            targets.append(target := self._spot(step.after, depth + 1))
            if (size := size + (self.spots[target].size if target >= 0 else 0)) > most:
                raise UnsolvableError(f"{TOO_MANY_COURSES} within {most:,} states (--max-states)")
        self._numbers[key] = number = len(self.spots)
        self.spots.append(Spot(position, steps, chances, fallen, targets, size))
        return number

    def _throws(
        self, position: Position, watched: Dice
    ) -> tuple[list[Step], list[float], list[Hashable]]:
        """List a roll's steps with their chances, merging those that nobody could tell apart."""
        roll = position.question
        assert isinstance(roll, Roll)
        if self.witness.tells_of_unseen_faces(position):
            raise UnsolvableError(TOLD_FACES)
        kept, chances = dict[Hashable, Step](), defaultdict[Hashable, float](float)
        for key, chance in watched.chances:
            if watched is roll.dice:
                step = self.witness.step(position, key)
            else:
                step = self.witness.step(position, roll.dice.read_bare(key), a_throw(watched, key))
            if not shows_dice(self.game):
                key = step.after.state, step.after.inner, step.told
            kept.setdefault(key, step)
            chances[key] += chance
        return list(kept.values()), list(chances.values()), list(kept)

    def _by_step(self, values: Callable[[Spot], Sequence[float]]) -> np.ndarray:
        return np.array([value for spot in self.spots for value in values(spot)])

    def _by_edge(self, values: Callable[[Spot], Sequence[float]]) -> np.ndarray:
        return np.asarray(self._by_step(values)[self.step_of])

    def _chances(self, spot: Spot) -> list[float]:
        if isinstance(question := spot.position.question, Roll):
            return spot.chances
        shares = [self._shares(spot.position, choice) for choice in choices_in(question)]
        return list(map(prod, product(*shares)))

    def _shares(self, position: Position, choice: Choice) -> list[float]:
        if self.policies[self.game.side_of[choice.seat]].picks == "best":
            return [1.0] * len(choice.actions)
        marks = self._marks(position, choice)
        return [mark / sum(marks) for mark in marks]

    def _marks(self, position: Position, choice: Choice) -> list[bool]:
        """Mark the actions that a seat's policy considers, going by what the seat sees."""
        policy, actions = self.policies[self.game.side_of[choice.seat]], choice.actions
        if policy.narrow:
            seen = self.witness.view(position, frozenset([choice.seat]))
            actions = policy.considers(seen.local_state, choice)
        return [action in actions for action in choice.actions]

    def _own(self, spot: Spot, side: int) -> list[Choice]:
        """The real choices that a side makes at a spot as best it can."""
        policy, position = self.policies[side], spot.position
        choices = choices_in(position.question) if policy.picks == "best" else ()
        return [
            one for one in choices if self.game.side_of[one.seat] == side and len(one.actions) > 1
        ]

    def _options(self, spot: Spot, side: int) -> Sequence[int]:
        """Number the combination of a side's own actions that each step has."""
        if not (own := self._own(spot, side)):
            return [0] * len(spot.steps)
        choices = choices_in(spot.position.question)
        shape = [len(one.actions) if one in own else 1 for one in choices]
        numbers = np.arange(prod(shape)).reshape(shape)
        return list(np.broadcast_to(numbers, _counts(choices)).ravel())

    def _shared_pasts(self, side: int) -> Ints:
        """Number what a side knows at each node, which each of its choosers must know alone."""
        choosers = [{choice.seat for choice in self._own(spot, side)} for spot in self.spots]
        pasts = {seat: self._pasts(seat) for seat in sorted(set().union(*choosers))}
        if not pasts:
            return self.spot_of
        shared = np.unique(np.array(list(pasts.values())), return_inverse=True, axis=1)[1].ravel()
        for seat, its in pasts.items():
            choosing = np.array([seat in seats for seats in choosers])[self.spot_of]
            if len(np.unique(its[choosing])) < len(np.unique(shared[choosing])):
                raise UnsolvableError(ALLIES)
        return shared

    def _pasts(self, seat: int) -> Ints:
        """Number all that a seat has seen on the way to each node. Deeper ones count higher."""
        seats, numbers = frozenset([seat]), dict[Hashable, int]()

        def sightings(spot: Spot) -> list[int]:
            self._budget.spend(0)
            sees_dice = self.witness.sees_dice(spot.position, seats)
            seen = (
                (self.witness.sighting(spot.position, step, seats), sees_dice and fallen)
                for step, fallen in zip(spot.steps, spot.fallen, strict=True)
            )
            return [numbers.setdefault(one, len(numbers)) for one in seen]

        by_edge, pasts = self._by_edge(sightings), np.zeros(len(self.spot_of), np.int64)
        for _, edges in self.depths:
            longer = pasts[self.sources[edges]] * len(numbers) + by_edge[edges]
            self.pass_down(
                edges, 1 + edges.start + np.unique(longer, return_inverse=True)[1], pasts
            )
        return pasts


def _label(roll: Roll) -> Hashable:
    return roll.seat, roll.purpose, str(roll.dice)


def _read_alike(first: Dice, second: Dice) -> bool:
    if first is second:
        return True
    try:
        return all(first.read_bare(one) == second.read_bare(one) for one, _ in first.bare.chances)
    except InputError:
        raise UnsolvableError(TOO_MANY_COURSES) from None


def _counts(choices: Sequence[Choice]) -> list[int]:
    return [len(choice.actions) for choice in choices]


def _slices(lengths: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
