"""The actions that a new version of the rules brings: how often each is taken, and its worth."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.choices import Choices
from tiltyard.analysis.study.measures import ActionUse, Measure
from tiltyard.analysis.study.sampled import Trial
from tiltyard.analysis.study.solved import BestPlayChain
from tiltyard.analysis.study.trials import Order, Trials
from tiltyard.analysis.study.watching import sampled_uses, watch
from tiltyard.analysis.study.wording import chance, change, quoted, who
from tiltyard.bots.learning.learned import learned
from tiltyard.engine.game import AnyGame
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import open_executor
from tiltyard.solver.policy import BEST

_FEWEST_FIGHTS = 10
"""An action that came up in fewer sampled fights may just have been missed under the old rules."""


@dataclass(frozen=True)
class NewAction:
    side: str
    action: str
    share: Measure
    """How often it is taken, out of the choices that offer it and another kind."""
    worth: Measure | None
    """The score that its side would lose without it. That is unknown if a style plays."""
    text: str


def new_actions(
    before: Encounter, after: Encounter, policy: str | None, seed: int, max_states: int | None
) -> list[NewAction]:
    """Measure what comes up only under the new rules: exactly, unless a `policy` is to play."""
    with open_executor(1) as executor:
        trials = Trials(executor, max_states, 1, seed, lambda share, doing: None)
        known, uses = (
            _met(before, policy, trials, max_states)[0],
            _met(after, policy, trials, max_states)[1],
        )
        new = [use for use in uses if use.action not in known]
        new = [use for use in new if not policy or use.share.fights >= _FEWEST_FIGHTS]
        plain, sides = Trial.of(after, policy or BEST.name), after.game.sides
        bans = [plain._replace(forbidden=(sides.index(use.side), use.action)) for use in new]
        if not policy:
            trials.solve([plain, *bans])
        elif new and (query := plain.query()).learners:
            order = Order(trials.unit, learned(after.game, query.sampled_policies))
            trials.sample(plain, order)
            for ban in bans:
                trials.sample(ban, order._replace(practice=1))
        trials.finish("", 1)
    measured, found = trials.exact.keys() | trials.samples.keys(), []
    for use, ban in zip(new, bans, strict=True):
        worth = trials.change(plain, ban, use.side)[0].taken_from(0) if ban in measured else None
        found.append(
            NewAction(use.side, use.action, use.share, worth, _told(after.game, use, worth))
        )
    return found


def _met(
    encounter: Encounter, policy: str | None, trials: Trials, max_states: int | None
) -> tuple[Collection[str], Iterable[ActionUse]]:
    """Every kind of action that comes up, and the uses of those that have a rival."""
    game = encounter.game
    if policy:
        trial = Trial.of(encounter, policy, "watched")
        watched = watch(
            trial, learned(game, trial.query().sampled_policies), trials.seed, trials.unit
        )
        return {kind for _, kind in (*watched.offers, *watched.alone)}, sampled_uses(game, watched)
    solution = answer(query := Query.opening(game, None, max_states), with_graph=True)
    assert not isinstance(solution, Unsolved)
    choices = Choices(BestPlayChain(query, solution))
    return choices.kinds, choices.uses()


def _told(game: AnyGame, use: ActionUse, worth: Measure | None) -> str:
    name, action = who(game, use.side), quoted(use.action)
    if not use.share.value:
        return f"{action} is new, but {name} never takes it."
    taken = f"{action} is new: {name} takes it in {chance(use.share)} of the choices that offer it"
    return f"{taken}, and having it is worth {change(worth)} points." if worth else f"{taken}."
