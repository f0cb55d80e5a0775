"""What a network makes of a single position, which is taken to be the whole truth."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints, Mask, sums
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.menus import Mix, compiled_menus, menu_of, settled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.plans import Rounds
from tiltyard.bots.learning.players import best_picks
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.stepper import Stepper, has_candidates
from tiltyard.bots.learning.teams import Team
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Plans, choices_in
from tiltyard.engine.stepping import position_at
from tiltyard.solver.policy import BEST, Policy

Sealed = tuple[tuple[int, Action], ...]
"""The seats whose plans are known, each with its plan."""

_THROWS = 48
_SAMPLES_IN_ALL = 16
"""A crowd's planners share so many samples of the others' plans, each time that they adjust."""
_PLANS_MET, _PLANS_MET_AT_RANDOM = 8, 32
"""Each legal plan is scored against about this many of the others' sets of plans. Best play
mixes only a few, where another policy may make any."""
_REMEMBERED = 2000


class Judge:
    """Its caches save work, and never change a result."""

    def __init__(
        self, game: AnyGame, network: Network | None, care: int, policies: Sequence[Policy]
    ) -> None:
        """With no network, it knows only what it would before playing this fight."""
        self.game, self.practice, self._policies = game, Practice(game, policies), policies
        self._are_free = all(one is BEST for one in policies)
        self._throws, first = care * _THROWS, self.practice.first_network()
        self._network = network if network and network.fits(first) else first
        remembered = lru_cache(_REMEMBERED)
        self._turn, self._round = remembered(self._score_turn), remembered(self._solve_round)
        self._slots = lru_cache(64)(self._play_scene)

    def scores(
        self, position: Position, seat: int, sealed: Sealed = (), alone: bool = False
    ) -> dict[Action, float]:
        """Score a seat's legal actions. Its friends fit in with each, unless it plans `alone`."""
        choices = choices_in(position.question)
        planner = [choice.seat for choice in choices].index(seat)
        if isinstance(position.question, Choice):
            scores = self._turn(position.state, position.inner)
        elif team := self._team_of(position, planner):
            job = partial(self._score_team, position, planner, team, sealed, alone)
            scores = self.practice.run(job)
        else:
            scores = self.practice.run(partial(self._score_plans, position, planner, sealed))
        own = scores[self.game.side_of[seat]].clip(0, 1).tolist()
        return dict(zip(choices[planner].actions, own, strict=True))

    def mix(self, position: Position, seat: int, sealed: Sealed = ()) -> Mix:
        """The chance of each of a seat's sealed plans, given those that its friends have made."""
        choices = choices_in(position.question)
        planner = [choice.seat for choice in choices].index(seat)
        rounds, actions = self._round(position.state, position.inner, ()), choices[planner].actions
        places, chances = rounds.places[0, planner], rounds.mixes[0, planner]
        if team := self._team_of(position, planner):
            places = team.combinations[:, team.members.index(planner)]
            chances = rounds.mixes[0, team.members[0], : len(places)]
            if not (chances := chances * _agreeing(team, choices, planner, sealed)).any():
                # A friend has left the team's plans, and the seat makes the most of that.
                scores = self.scores(position, seat, sealed)
                return {max(scores, key=scores.__getitem__): 1.0}
        mix = defaultdict[Action, float](float)
        for at in np.flatnonzero(chances):
            mix[actions[places[at]]] += float(chances[at] / chances.sum())
        return dict(mix)

    def values(self, position: Position) -> Floats:
        """Every side's score, whatever the position asks."""
        question = position.question
        if isinstance(question, Choice):
            scores = self._turn(position.state, position.inner)
            return scores[:, scores[self.game.side_of[question.seat]].argmax()]
        return self.practice.run(partial(self._values, position))

    def _values(self, position: Position, stepper: Stepper) -> Floats:
        if position.scene and stepper.scenes:
            return self._within(stepper, position, position.inner)
        look, rows = self._look(stepper, [position])
        if not isinstance(position.question, Plans):
            return look.values(self._network, rows)[:, 0]
        rounds = self._round(position.state, position.inner, ())
        roots, plans, chances = rounds.outcomes(_THROWS, look.rng)
        return look.scores(self._network, rows, roots, plans) @ chances

    def _look(self, stepper: Stepper, positions: Sequence[Position]) -> tuple[Lookahead, Ints]:
        return Lookahead(stepper, 0, self._throws), stepper.tidied(stepper.enter(positions))

    def _score_turn(self, state: Hashable, inner: Hashable) -> Floats:
        """The scores after each action of a choice, by side and action."""
        position = position_at(self.game, state, ignore, inner)
        (choice,) = choices_in(position.question)

        def job(stepper: Stepper) -> Floats:
            if (scene := position.scene) and stepper.scenes:
                afters = (scene.rules.step(inner, one, ignore) for one in choice.actions)
                return np.column_stack([self._within(stepper, position, one) for one in afters])
            look, rows = self._look(stepper, [position])
            places = np.arange(len(choice.actions))
            return look.action_scores(self._network, rows, 0 * places, places)

        return self.practice.run(job)

    def _within(self, stepper: Stepper, position: Position, inner: Hashable) -> Floats:
        """The scores at a later point of the position's scene, which is worked out to its end."""
        scene, scenes = position.scene, stepper.scenes
        assert scene
        assert scenes
        reached = scenes.distribution(scene, inner)
        # A correction, or a secret's stand-in, may lie where the scene could never have gone.
        start = (
            scene.start
            if reached.keys() <= scenes.pattern_of(scene, scene.start).slot_of.keys()
            else inner
        )
        slot_of, slots = self._slots(stepper, position.state, start)
        return np.asarray(slots[:, [slot_of[part] for part in reached]] @ [*reached.values()])

    def _play_scene(
        self, stepper: Stepper, state: Hashable, start: Hashable
    ) -> tuple[dict[int, int], Floats]:
        game, scene = self.game, position_at(self.game, state, ignore).scene
        assert scene
        assert stepper.scenes
        pattern, results, slot_of = stepper.scenes.pattern_of(scene, start)
        ends = [position_at(game, game.step(state, result, ignore), ignore) for result in results]
        look, rows = self._look(stepper, ends)
        scores = look.values(self._network, rows).astype(float)
        picks = best_picks(pattern, scores[:, None]).repeat(len(scores), axis=1)
        return slot_of, pattern.back_up(scores.T, picks).slots.T

    def _solve_round(self, state: Hashable, inner: Hashable, sealed: Sealed) -> Rounds:
        game, policies, known = self.game, self._policies, dict(sealed)
        position = position_at(game, state, ignore, inner)
        choices = choices_in(position.question)

        def job(stepper: Stepper) -> Rounds:
            look, rows = self._look(stepper, [position])
            if self._are_free and isinstance(stepper, CompiledStepper) and not has_candidates(game):
                (menus,) = compiled_menus(stepper, rows)
            else:
                menus = [
                    menu_of(game, position, one, policies[game.side_of[one.seat]])
                    for one in choices
                ]
            for planner, choice in enumerate(choices):
                if choice.seat in known:
                    menus[planner] = settled(game, choice, {known[choice.seat]: 1.0})
            rounds = Rounds([menus], is_live=True)
            samples = max(_SAMPLES_IN_ALL // len(menus), 2)
            rounds.solve(partial(look.scores, self._network, rows), samples, look.rng)
            stepper.spent += rounds.work
            return rounds

        return self.practice.run(job)

    def _team_of(self, position: Position, planner: int) -> Team | None:
        sides = [self.game.side_of[one.seat] for one in choices_in(position.question)]
        if sides.count(sides[planner]) == 1:
            return None
        (teams,) = self._round(position.state, position.inner, ()).teams
        return next((team for team in teams if planner in team.members), None)

    def _score_team(
        self,
        position: Position,
        planner: int,
        team: Team,
        sealed: Sealed,
        alone: bool,
        stepper: Stepper,
    ) -> Floats:
        """Score a member's plans against the rivals' mix, which no sealed plan has swayed."""
        rounds = self._round(position.state, position.inner, ())
        (look, rows), choices = self._look(stepper, [position]), choices_in(position.question)
        without, count = None if alone else team.members[0], len(choices[planner].actions)
        _, others, chances = rounds.outcomes(_PLANS_MET_AT_RANDOM, look.rng, without)
        for at, place in _places(choices, sealed).items():
            others[:, at] = place
        members, tried = [planner], np.asarray(range(count))[:, None]
        if not alone:
            members, tried = (
                team.members,
                team.combinations[_agreeing(team, choices, planner, sealed)],
            )
        plans = np.tile(others, (len(tried), 1))
        plans[:, members] = tried.repeat(len(others), axis=0)
        scores = look.scores(self._network, rows, 0 * plans[:, 0], plans)
        means = scores.reshape(len(scores), len(tried), -1) @ chances
        is_its = tried[:, members.index(planner)] == np.arange(count)[:, None]
        return np.asarray(
            means[:, np.where(is_its, means[rounds.sides[0, planner]], -1).argmax(axis=1)]
        )

    def _score_plans(
        self, position: Position, planner: int, sealed: Sealed, stepper: Stepper
    ) -> Floats:
        rounds = self._round(position.state, position.inner, sealed)
        look, rows = self._look(stepper, [position])
        met = _PLANS_MET if self._are_free else _PLANS_MET_AT_RANDOM
        _, others, chances = rounds.outcomes(met, look.rng, without=planner)
        choices, listed = choices_in(position.question), rounds.places[0, planner]
        is_close = np.full(len(choices[planner].actions), len(choices) <= 2)
        is_close[listed[listed >= 0]] = True
        # In a crowd, a plan that is off the shortlist meets only the others' likeliest plans.
        is_likeliest = np.arange(len(others)) == chances.argmax()
        own, case = np.nonzero(is_close[:, None] | is_likeliest)
        plans = others[case]
        plans[:, planner] = own
        scores = look.scores(self._network, rows, 0 * own, plans)
        means, rough = (
            sums(own, scores * chances[case], len(is_close)),
            scores[:, is_likeliest[case]],
        )
        rough += (means - rough)[:, is_close].mean(axis=1, keepdims=True)
        # So rough a guess must not pass for the best.
        return np.where(
            is_close, means, rough.clip(max=means[:, is_close].max(axis=1)[:, None] - 0.01)
        )


def _places(choices: Sequence[Choice], sealed: Sealed) -> dict[int, int]:
    """Give the place of each known plan among its planner's actions, by planner.

    A position that guesses at a friend's secrets may not offer the plan that it has made.
    """
    known = {(seat, str(plan)) for seat, plan in sealed}
    return {
        at: place
        for at, (seat, actions) in enumerate(choices)
        for place, action in enumerate(actions)
        if (seat, str(action)) in known
    }


def _agreeing(team: Team, choices: Sequence[Choice], planner: int, sealed: Sealed) -> Mask:
    """Mark the combinations in which each of a planner's friends keeps to its sealed plan."""
    places, agreeing = _places(choices, sealed), np.ones(len(team.combinations), bool)
    for member, plans in zip(team.members, team.combinations.T, strict=True):
        if member != planner and member in places:
            agreeing &= plans == places[member]
    return agreeing
