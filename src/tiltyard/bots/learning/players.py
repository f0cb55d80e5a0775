"""Playing a batch of fights on by one decision each."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Distributions, Floats, Ints, Mask, enumerate_groups, sums
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.bots.learning.exploring import Explorer
from tiltyard.bots.learning.habits import favourites
from tiltyard.bots.learning.ledger import COUNTS, MATTERING
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.menus import Menu, Strategy, compiled_menus, menu_of, settled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.plans import Rounds
from tiltyard.bots.learning.stepper import (
    ASKED,
    NO_ANSWER,
    ROUNDS,
    Kind,
    first_chooser,
    has_candidates,
)
from tiltyard.bots.learning.teams import MOST_COMBINATIONS
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import choices_in
from tiltyard.solver.costs import MATTERS
from tiltyard.solver.patterns import Pattern, Picks, Preference
from tiltyard.solver.policy import RANDOM

_CROWD_SAMPLES, _PLANS_WEIGHED = 2, 32
_SOLVES_OF_A_ROUND = 6
"""Fights that stand alike share so many solutions of their plans, since each rests on a sample."""
_CLOSER = 3
"""The answer that is taken is followed through this many times as many throws as the others."""
_FIDGETING = 0.15
_WORK_OF_A_MENU, _WORK_OF_A_STEP = 250, 400


class Branches(NamedTuple):
    """The answers that some rows may be given."""

    roots: Ints
    answers: Ints
    chances: Floats
    scores: Floats
    counts: Floats
    """By row, the rolls and decisions within a scene, and the decisions that matter."""


class Moved(NamedTuple):
    rows: Ints
    expected: Floats
    """The scores before the move, as far as looking ahead can tell."""
    guesses: Floats
    """The scores after it. What they gain on `expected` is luck, whose mean is 0."""
    answers: Ints
    is_sure: Mask
    """Whether each fight could have moved in no other way."""
    entries: Floats
    """The ledger's, by fight, if costs are wanted."""


class Players(NamedTuple):
    """Who makes the choices that the sides' policies leave open."""

    network: Network
    reply: tuple[int, Network] | None = None
    """A side that plays by a network of its own, and knows how the others play."""
    blind: Strategy | None = None
    """In a game with secrets, how a seat that may not look at them plays. A reply may look."""
    stalls: bool = False
    """Whether the reply marks time whenever it is behind."""
    habits: Ints | None = None
    """By side and fight. They are used again for as many fights as there are."""

    @property
    def judge(self) -> Network:
        return self.reply[1] if self.reply else self.network


class Mover:
    def __init__(self, lookahead: Lookahead, players: Players, costs: bool = False) -> None:
        self.look, self._stepper, self.players = lookahead, lookahead.stepper, players
        self.costs = costs
        stepper, replying = self._stepper, players.reply[0] if players.reply else None
        self._blind = [
            bool(players.blind) and stepper.hides and side != replying and policy != RANDOM
            for side, policy in enumerate(stepper.policies)
        ]
        lists = has_candidates(stepper.game)
        self._asks_python = np.array(
            [
                blind or (lists and policy.picks != "evenly") or bool(policy.narrow and not styled)
                for blind, policy, styled in zip(
                    self._blind, stepper.policies, stepper.styled, strict=True
                )
            ]
        )
        self._at_random = np.array([policy.picks == "evenly" for policy in stepper.policies])
        thinks = [one.picks != "evenly" and not one.narrow for one in stepper.policies]
        self._is_free = ~self._asks_python & thinks
        explores = [replying in (None, side) for side in range(len(self._blind))]
        self._explores = np.array([*explores, True])
        """By side. The last is for sealed plans."""
        self._lists_natively = not (
            lists
            or any(self._blind)
            or any(one.picks == "evenly" or one.narrow for one in stepper.policies)
        )

    def move(
        self,
        rows: Ints,
        explorer: Explorer | None = None,
        *,
        habits: Ints | None = None,
        restless: Mask | bool = False,
    ) -> Moved:
        """Answer every row, and roll on to its next decision. `habits` go by side and row.

        An explorer leads some astray, and `expected` is then of the moves that they passed up.
        Where a fight is `restless`, a side that is ahead will try anything but marking time.
        """
        look, stepper, size = self.look, self._stepper, len(rows)
        stepper.charge_overhead(_WORK_OF_A_STEP)
        roots, answers, chances, scores, within = branches = self._branches(
            rows, bool(explorer), np.broadcast_to(restless, size)
        )
        counts = np.bincount(roots, minlength=size)
        taken = Distributions(chances, counts).draw(np.arange(size), look.rng.random(size))
        if explorer:
            taken = self._explored(explorer, rows[:, ASKED], branches, taken)
            habits = explorer.habits
        if habits is not None:
            is_bound, picks = self._by_habit(rows, branches, habits)
            taken[is_bound] = picks
            if not explorer:
                chances[is_bound[roots]], chances[picks] = 0, 1
        # The dice are thrown afresh, since those on which an answer was chosen would flatter it.
        throws = _CLOSER * look.throws
        owners, ends, weights, entries, is_sure = look.ends(
            rows, np.arange(size), answers[taken], throws, costs=self.costs
        )
        guesses, order = look.guesses(self.players.judge, ends), owners.argsort(kind="stable")
        dice = Distributions(weights[order], np.bincount(owners))
        met = order[dice.draw(np.arange(size), look.rng.random(size))]
        choosing = sums(roots, scores * chances, size) - scores[:, taken]
        expected = sums(owners, guesses * weights, size) + choosing
        entries, is_sure = entries[met], is_sure & (chances[taken] > 1 - 1e-9)
        if self.costs:
            entries[:, :COUNTS] += within
        return Moved(ends[met], expected, guesses[:, met], answers[taken], is_sure, entries)

    def _by_habit(self, rows: Ints, branches: Branches, habits: Ints) -> tuple[Mask, Ints]:
        """Say which rows are answered by a habit, and with which of the branches."""
        stepper, asked, roots = self._stepper, rows[:, ASKED], branches.roots
        sides = stepper.sides[asked]
        habits = habits[sides, np.arange(len(rows))] * self._is_free[sides] * self._explores[sides]
        is_bound = (
            (stepper.kinds[asked] == Kind.CHOICE) & (stepper.counts[asked] > 1) & (habits > 0)
        )
        if not len(its := np.flatnonzero(is_bound[roots])):
            return is_bound, its
        kinds = stepper.action_kinds(rows[is_bound])
        scores = branches.scores[sides[roots[its]], its]
        return is_bound, its[favourites(roots[its], habits[roots[its]], kinds, scores)]

    def _explored(self, explorer: Explorer, asked: Ints, branches: Branches, taken: Ints) -> Ints:
        """Give the branches that are taken in practice, in place of the best."""
        roots, counts = branches.roots, np.bincount(branches.roots)
        sides, is_choice = self._stepper.sides[asked], self._stepper.kinds[asked] == Kind.CHOICE
        may_stray, ends = self._explores[sides], counts.cumsum()
        own = branches.scores[sides[roots], np.arange(len(roots))]
        is_pure = is_choice & may_stray & (branches.chances[taken] == 1)
        taken = np.where(is_pure, ends - counts + explorer.blurred(own, counts), taken)
        # Sealed plans have one branch to explore, which is their last.
        ways = np.where(sides < 0, 1, counts)
        strays, places = explorer.whims(asked, ways, may_stray, is_choice)
        return np.where(strays, ends - ways + places, taken)

    def _branches(self, rows: Ints, explores: bool, restless: Mask) -> Branches:
        kinds, parts = self._stepper.kinds[rows[:, ASKED]], []
        plans = partial(self._plans, explores=explores)
        ways: dict[Kind, Callable[[Ints], Branches]] = {
            Kind.CHOICE: partial(self._choices, restless=restless[kinds == Kind.CHOICE]),
            Kind.SCENE: self._scenes,
            Kind.PLANS: plans,
        }
        counts = _no_counts(rows)
        for kind in np.unique(kinds).tolist():
            alike = np.flatnonzero(kinds == kind)
            found = ways.get(kind, self._rolls)(rows[alike])
            parts.append(found._replace(roots=alike[found.roots]))
            counts[alike] = found.counts
        width = max(part.answers.shape[1] for part in parts)
        roots = np.concatenate([part.roots for part in parts])
        answers, order = np.full((len(roots), width), NO_ANSWER), roots.argsort(kind="stable")
        first = 0
        for part in parts:
            answers[first : (first := first + len(part.roots)), : part.answers.shape[1]] = (
                part.answers
            )
        chances, scores = (np.hstack(one) for one in list(zip(*parts, strict=True))[2:4])
        return Branches(roots[order], answers[order], chances[order], scores[:, order], counts)

    def _rolls(self, rows: Ints) -> Branches:
        size, sides = len(rows), len(self._blind)
        nothing = np.full((size, 1), NO_ANSWER)
        scores = np.zeros((sides, size))
        return Branches(np.arange(size), nothing, np.ones(size), scores, _no_counts(rows))

    def _choices(self, rows: Ints, restless: Mask) -> Branches:
        stepper, asked = self._stepper, rows[:, ASKED]
        sides, counts = stepper.sides[asked], stepper.counts[asked]
        listed = np.flatnonzero(self._asks_python[sides] & (counts > 1))
        menus = [self._menus(rows[root])[0] for root in listed]
        counts[listed] = [len(menu.places) for menu in menus]
        (roots, places), firsts = enumerate_groups(counts), counts.cumsum() - counts
        is_settled, chances = self._at_random[sides], 1 / counts[roots]
        for root, menu in zip(listed, menus, strict=True):
            its = slice(firsts[root], firsts[root] + counts[root])
            places[its], is_settled[root] = menu.places, bool(menu.chances)
            chances[its] = menu.chances or 0
        scores = self._scores(rows, roots, places, counts[roots] > 1, restless[roots])
        own, within = scores[sides[roots], np.arange(len(roots))], _no_counts(rows)
        best = np.lexsort((-own - self._fidgets(own, sides[roots], restless[roots]), roots))[firsts]
        chances[~is_settled[roots]] = 0
        chances[best[~is_settled]] = 1
        stakes = own[best] - np.minimum.reduceat(own, firsts)
        within[:, MATTERING] = (stakes >= MATTERS) & ~self._at_random[sides]
        return Branches(roots, places[:, None], chances, scores, within)

    def _fidgets(self, scores: Floats, sides: Ints, restless: Mask) -> Floats:
        """Give noise for the scores of a side that is ahead, so that it tries other ways round."""
        noise = np.zeros(len(scores))
        lead = scores[restless] - self.look.endless[sides[restless], 0]
        noise[restless] = _FIDGETING * lead.clip(0) * self.look.rng.gumbel(size=len(lead))
        return noise

    def _scenes(self, rows: Ints) -> Branches:
        stepper, asked = self._stepper, rows[:, ASKED]
        roots, places = enumerate_groups(stepper.counts[asked])
        every = np.ones(len(roots), bool)
        scores = self._scores(rows, roots, places, wanted=every, restless=~every)
        chances, counts = np.zeros(len(roots)), _no_counts(rows)
        for number in np.unique(asked).tolist():
            _, _, exits, _, scene = stepper.questions[number]
            assert scene
            its = asked[roots] == number
            by_exit = scores[:, its].reshape(len(scores), -1, exits)
            picks = best_picks(scene.pattern, by_exit)
            if self.costs and stepper.scenes:
                own = by_exit[first_chooser(scene.pattern)].T
                counts[asked == number] = stepper.scenes.counts(scene, picks, own).T
            chances[its] = scene.pattern.exit_chances(picks).T.ravel()
            stepper.spent += len(scene.pattern.levels) * 25 + picks.size / 16
        return Branches(roots, places[:, None], chances, scores, counts)

    def _scores(
        self, rows: Ints, roots: Ints, places: Ints, wanted: Mask, restless: Mask
    ) -> Floats:
        """Score the answers that are wanted, each by the network of the side that chooses."""
        look, players, scores = self.look, self.players, np.zeros((len(self._blind), len(roots)))
        replying = self._stepper.sides[rows[roots, ASKED]] == (players.reply or [-1])[0]
        for network, its, stalls in (
            (players.network, ~replying, False),
            (players.judge, replying, players.stalls),
        ):
            if len(own := np.flatnonzero(wanted & its)):
                scores[:, own] = look.action_scores(
                    network, rows, roots[own], places[own], stalls, restless[own]
                )
        return scores

    def _plans(self, rows: Ints, explores: bool) -> Branches:
        look, players, stepper = self.look, self.players, self._stepper
        firsts, places = _alike(rows)
        distinct = rows[firsts]
        if self._lists_natively and isinstance(stepper, CompiledStepper):
            rounds = Rounds(compiled_menus(stepper, distinct))
        else:
            rounds = Rounds([self._menus(row) for row in distinct])
        rounds.solve(partial(look.scores, players.network, distinct), _CROWD_SAMPLES, look.rng)
        if players.reply:
            score = partial(look.scores, players.judge, distinct)
            rounds.solve(score, _CROWD_SAMPLES, look.rng, players.reply[0])
        rounds.repeat(places)
        roots, plans, chances = rounds.outcomes(_PLANS_WEIGHED, look.rng)
        if explores:
            roots, plans = np.append(roots, range(len(rows))), np.r_[plans, rounds.astray(look.rng)]
            chances = np.append(chances, np.zeros(len(rows)))
        stepper.spent += rounds.work
        scores, counts = look.scores(players.judge, rows, roots, plans), _no_counts(rows)
        counts[:, MATTERING] = (rounds.stakes >= MATTERS).sum(axis=1)
        return Branches(roots, plans, chances, scores, counts)

    def _menus(self, row: Ints) -> Sequence[Menu]:
        stepper, blind = self._stepper, self.players.blind
        game, position, menus = stepper.game, stepper.position(row), []
        for choice in choices_in(position.question):
            side = game.side_of[choice.seat]
            if blind and self._blind[side]:
                menus.append(settled(game, choice, blind(position, choice.seat, ())))
                stepper.spent += _WORK_OF_A_MENU
            else:
                menus.append(menu_of(game, position, choice, stepper.policies[side]))
            stepper.spent += _WORK_OF_A_MENU * min(len(choice.actions) / 50, 1)
        for side in np.flatnonzero(self._blind).tolist():
            friends = [at for at, menu in enumerate(menus) if menu.side == side]
            if (
                friends[1:]
                and 1 < prod(len(menus[at].places) for at in friends) <= MOST_COMBINATIONS
            ):
                together = self._drawn_in_turn(position, friends)
                for at in friends:
                    menus[at] = menus[at]._replace(together=together)
        return menus

    def _drawn_in_turn(
        self, position: Position, friends: list[int]
    ) -> dict[tuple[int, ...], float]:
        """Weigh blind friends' plans, where each hears what those before it have drawn."""
        blind, choices = self.players.blind, [choices_in(position.question)[at] for at in friends]
        assert blind
        found: dict[tuple[int, ...], float] = {(): 1.0}
        for seat, actions in choices:
            earlier, found = found, {}
            for places, chance in earlier.items():
                heard = tuple(
                    (one.seat, one.actions[at]) for one, at in zip(choices, places, strict=False)
                )
                for plan, share in blind(position, seat, heard).items():
                    found[*places, actions.index(plan)] = chance * share
        return found


def _no_counts(rows: Ints) -> Floats:
    return np.zeros((len(rows), COUNTS))


def _alike(rows: Ints) -> tuple[Ints, Ints]:
    """Pick rows to stand for their equals. Give their places, and each row's place among them."""
    met: dict[tuple[int, bytes], int] = {}
    keys = ((at % _SOLVES_OF_A_ROUND, row.tobytes()) for at, row in enumerate(rows[:, :ROUNDS]))
    places = np.array([met.setdefault(key, len(met)) for key in keys])
    return np.unique(places, return_index=True)[1], places


def best_picks(pattern: Pattern, scores: Floats) -> Picks:
    """Play some scenes of one pattern, given the scores by side, scene and result.

    All the other sides count as one enemy of that which chooses first.
    """
    side = first_chooser(pattern)
    signs = np.where(np.arange(len(scores)) == side, 1.0, -1.0)
    picks = np.zeros((pattern.decisions, scores.shape[1]), np.int16)
    return pattern.back_up(scores[side].T, picks, Preference(signs, 1e-12)).picks
