"""Measuring what each variation changes: exactly, or from as many fights as the work pays for."""

from collections.abc import Callable, Mapping, Sequence
from math import inf

from tiltyard.analysis.study.measures import Contrast
from tiltyard.analysis.study.sampled import Sampler, Trial
from tiltyard.analysis.study.trials import Order, Trials
from tiltyard.analysis.study.variations import Variation
from tiltyard.analysis.study.wording import subject_of
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.policies import plain_style
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import BEST, FAST

_UNITS_OF_PLAY = 2.0
_PRACTICE, _PRACTICE_IN_PYTHON = 14.0, 4.0
"""The effort with which the bot adjusts to all the variations together."""
_LEAST_PLANNED = 1_500_000
"""However small the effort, variations may take this much work to play their fewest fights."""
_SHARES_FOR_THE_FIGHT = 3
"""Every variation is compared with the fight itself, so that gets this many times the work."""


class Contrasts:
    def __init__(
        self, encounter: Encounter, groups: Mapping[str, Sequence[Variation]], trials: Trials
    ) -> None:
        """Where there is not time for every variation, the last are left out."""
        self._encounter, self._groups, self._trials = encounter, groups, trials
        self._all = [one for group in groups.values() for one in group]
        self._players: dict[Variation, str] = {}
        self._orders: dict[str, list[Order]] = {}
        """How the fight itself is sampled under each policy, in shares with dice of their own."""

    def solve(self) -> None:
        self._trials.solve(one.trial(BEST.name) for one in self._all)

    @property
    def unsolved(self) -> list[Variation]:
        return [one for one in self._all if one.trial(BEST.name) not in self._trials.exact]

    def sample(
        self, policy: str, is_named: bool, price: float | None, network: Callable[[], Network]
    ) -> str:
        """Begin to play the fight and its unsolved variations. Give the policy for most of them.

        That is a style, if the bot would be too slow. `price` is a `Sample`'s, if there is one.
        """
        left, work = self.unsolved, _UNITS_OF_PLAY * self._trials.unit
        style = plain_style(self._encounter.game).name
        planned = max(work, _LEAST_PLANNED)
        affordable = planned / (len(left) + _SHARES_FOR_THE_FIGHT)
        if not price or affordable < price < inf:
            # One long fight can make a sample dear, so the bot is given a second chance.
            price = min(price or inf, self._price(policy, network))
        if is_named or style in (policy, FAST.name) or price <= affordable:
            self._play(policy, left, work, price, network)
            return policy
        # Only the bot can do without an action.
        if price * (1 + _SHARES_FOR_THE_FIGHT) <= planned:
            self._play(policy, [one for one in left if one.forbidden], 2 * work / 3, price, network)
            work /= 3
        others = [one for one in left if not one.forbidden]
        self._play(style, others, work, self._price(style, network), network)
        return style

    def _price(self, policy: str, network: Callable[[], Network]) -> float:
        """These fights are thrown away, so that they bias nothing."""
        trial = Trial.of(self._encounter, policy, "pilot")
        sampler = Sampler(trial, network() if trial.query().learners else None, self._trials.seed)
        return sampler.sample(0).price

    def _play(
        self,
        policy: str,
        variations: Sequence[Variation],
        work: float,
        price: float,
        network: Callable[[], Network],
    ) -> None:
        plain, planned = Trial.of(self._encounter, policy), max(work, _LEAST_PLANNED)
        chosen = variations[: max(int(planned / price) - 1, 0)]
        shares = min(max(int(planned / price) - len(chosen), 1), _SHARES_FOR_THE_FIGHT)
        each = max(work / (len(chosen) + shares), min(price, planned))
        order = Order(each)
        if (query := plain.query()).learners:
            is_compiled = Practice(query.game, query.sampled_policies).is_compiled
            total = _PRACTICE if is_compiled else _PRACTICE_IN_PYTHON
            order = Order(each, network(), self._trials.effort * min(total / (len(chosen) + 1), 1))
        # The first share is played just as the variations are, so an idle stat changes nothing.
        self._orders[policy] = [order] * shares
        for number in range(shares):
            self._trials.sample(plain._replace(dice=number or None), order)
        for one in chosen:
            self._players[one] = policy
            self._trials.sample(one.trial(policy), order)

    def try_idle_stats_again(self) -> None:
        """Begin on as many fights as the fight itself had, for each stat that changed none."""
        for one, policy in self._players.items():
            is_the_bots = one.owner and self._orders[policy][0].network
            if is_the_bots and (found := self._contrast(one)) and found.inert:
                for number, order in list(enumerate(self._orders[policy]))[1:]:
                    self._trials.sample(one.trial(policy)._replace(dice=number), order)

    def measured(self, group: str) -> list[Contrast]:
        return list(filter(None, map(self._contrast, self._groups[group])))

    def unmeasured(self) -> dict[str, list[str]]:
        game, left = self._encounter.game, set(self.unsolved) - self._players.keys()
        return {
            name: [subject_of(game, one.side, one.subject, one.owner) for one in missed]
            for name, group in self._groups.items()
            if (missed := [one for one in group if one in left])
        }

    def _contrast(self, one: Variation) -> Contrast | None:
        trials, policy = self._trials, self._players.get(one, BEST.name)
        if (after := one.trial(policy)) not in trials.exact and one not in self._players:
            return None
        change, inert = trials.change(plain := Trial.of(self._encounter, policy), after, one.side)
        score = trials.score(after, one.side)
        if not inert and trials.doubt(after, one.side):
            missed = trials.unexploited(plain, after, one.side)
            score = trials.doubted_score(after, one.side, missed)
        return Contrast(one.side, one.subject, score, change, one.owner, inert, one.step)
