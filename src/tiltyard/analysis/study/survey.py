"""Everything that a report says about an encounter, measured."""

from dataclasses import replace
from functools import cache, partial
from itertools import islice
from math import inf
from typing import NamedTuple

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.odds import estimate, solved_odds
from tiltyard.analysis.query import Query, checked_effort, stand_in
from tiltyard.analysis.study import grids, variations
from tiltyard.analysis.study.choices import Choices, guarantees
from tiltyard.analysis.study.contrasts import Contrasts
from tiltyard.analysis.study.measures import Measure, Survey
from tiltyard.analysis.study.sampled import Trial
from tiltyard.analysis.study.solved import BestPlayChain, exact_course
from tiltyard.analysis.study.trials import ShareProgress, Trials, scores_at
from tiltyard.analysis.study.watching import sampled_course, sampled_uses, watch
from tiltyard.bots.learning.fights import joined
from tiltyard.bots.learning.learned import learned
from tiltyard.bots.policies import policy as policy_called
from tiltyard.engine.errors import InputError
from tiltyard.engine.studies import EventMap, Matchups
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import open_executor
from tiltyard.solver.budget import TOO_SLOW
from tiltyard.solver.policy import BEST, SELF_TAUGHT

MOST_STATS = 40
_UNITS_OF_WATCHING = 1.2


class Scope(NamedTuple):
    """How much a survey measures beyond the fight itself."""

    whole: bool = True
    """Every action's, stat's and style's worth, and the system's own studies."""
    turn_order: bool = True
    actions: bool = True
    """How often best play takes each. In a solved fight, that can take longer than solving it."""
    costs: bool = True
    must_be_exact: bool = False
    """A fight that cannot be solved is then refused, and not sampled."""


WHOLE = Scope()


def survey(
    encounter: Encounter,
    policy: str | None,
    effort: float,
    seed: int,
    jobs: int | None,
    max_states: int | None,
    progress: ShareProgress,
    scope: Scope = WHOLE,
) -> Survey:
    checked_effort(effort)
    named = None if policy is None else policy_called(encounter.game, policy).name
    with open_executor(jobs) as executor:
        trials = Trials(executor, max_states, effort, seed, progress)
        query = Query.opening(encounter.game, None, max_states)
        return _survey(encounter, named, query, trials, scope)


def _survey(
    encounter: Encounter, named: str | None, query: Query, trials: Trials, scope: Scope
) -> Survey:
    game, studies = encounter.game, encounter.game.studies() if scope.whole else []
    policy, effort, seed = named or stand_in(game).name, trials.effort, trials.seed
    best, played = Trial.of(encounter, BEST.name), Trial.of(encounter, policy)
    sampled = replace(query, named=played.query().named) if named else query
    network = cache(lambda: learned(game, sampled.sampled_policies, effort))

    # The system's tournaments keep the other cores busy, while this one works on the fight itself.
    trials.tell("Solving the fight")
    tournaments = {
        index: grids.Tournament(type(game), study, named, trials)
        for index, study in enumerate(studies)
        if isinstance(study, Matchups)
    }
    found = answer(query, with_graph=True)
    solution = None if isinstance(found, Unsolved) or found.tables.slow else found
    if scope.must_be_exact and not solution:
        raise InputError((found if isinstance(found, Unsolved) else Unsolved(TOO_SLOW)).explanation)
    watching = None
    if not solution or any(isinstance(study, EventMap) for study in studies):
        trials.tell("Learning the fight", 0.05)
        work, own_dice = _UNITS_OF_WATCHING * trials.unit, played._replace(dice="watched")
        watching = trials.begin(partial(watch, own_dice, network(), seed, work))
        trials.tell("Playing fights", 0.25)
    if isinstance(found, Unsolved):
        odds = estimate(encounter, sampled, found, effort=effort, seed=seed, jobs=1).odds
    else:
        start = query.position, query.rounds
        odds = solved_odds(query, found) if scope.costs else found.odds(*start)
    watched = watching() if watching else None
    if solution:
        trials.exact[best] = scores_at(solution, query.position)
        chain = BestPlayChain(query, solution)
        choices = Choices(chain) if scope.actions else None
        uses = choices.uses() if choices else []
        course, safe = exact_course(chain), guarantees(chain, choices)
    else:
        assert watched
        uses, safe = list(sampled_uses(game, watched)), []

    # Its variations. To forbid what the bot never takes, or what a style does, would show nothing.
    raised = variations.with_each_stat_raised(encounter) if scope.whole else ()
    stats = list(islice(raised, MOST_STATS + 1))
    taken = [use for use in uses if solution or (sampled.learners and use.share.value)]
    groups = {
        "moving_last": variations.moving_last(encounter) if scope.turn_order else [],
        "forbidden": variations.without_each_action(encounter, taken) if scope.whole else [],
        "stats": stats[:MOST_STATS],
        "styles": variations.in_each_style(encounter) if scope.whole else [],
    }
    contrasts, quick = Contrasts(encounter, groups, trials), policy
    if solution:
        contrasts.solve()
    trials.finish("Solving variations" if solution else "Playing fights", 0.8 if solution else 0.5)
    if contrasts.unsolved or not solution:
        price = watched.sample.price if watched and sampled.learners else None
        quick = contrasts.sample(policy, bool(named), price, network)
    for tournament in tournaments.values():
        tournament.play(network)
    trials.finish("Playing variations", 0.9)
    trials.note_weakness(played, odds)
    contrasts.try_idle_stats_again()
    trials.finish("Playing variations", 0.95)
    if watched and not solution:
        fights = [trials.fights(played)] if played in trials.samples else []
        fights += [watched.sample.fights] * (watched.sample.price < inf or not fights)
        course = sampled_course(game, joined(fights), watched)

    notes = [note for one in tournaments.values() for note in one.notes]
    notes += [] if named else _stand_ins(policy, quick)
    if not (solution or isinstance(found, Unsolved)):
        notes.append(f"Only the odds are exact, because {TOO_SLOW}.")
    notes += [f"Only the first {MOST_STATS} stats are measured."] * (len(stats) > MOST_STATS)
    scored = best if solution else Trial.of(encounter, quick)
    scores = {side: trials.doubted_score(scored, side) for side in game.sides}
    # The variations' bot has had other practice, and one fight should have one figure.
    scores |= {
        side: Measure(odds.score(game, side), interval, odds.fights or 0)
        for side, interval in odds.score_intervals.items()
        if quick == policy
    }
    return Survey(
        odds=odds,
        policy=policy,
        variations_policy=quick,
        scores=scores,
        course=course,
        uses=uses,
        forbidden=contrasts.measured("forbidden"),
        styles=contrasts.measured("styles"),
        stats=contrasts.measured("stats"),
        moving_last=next(iter(contrasts.measured("moving_last")), None),
        guarantees=safe,
        grids=[
            tournaments[index].grid()
            if isinstance(study, Matchups)
            else grids.filled(game, study, solution, watched, policy)
            for index, study in enumerate(studies)
        ],
        unmeasured=contrasts.unmeasured(),
        notes=notes,
    )


def _stand_ins(policy: str, quick: str) -> list[str]:
    if quick in SELF_TAUGHT:
        return []
    which = "all the sampled fights" if policy == quick else "stats, styles and turn order"
    return [
        f"The self-taught bot is slow in this fight, so {which} are played in the {quick} style, "
        "which may never try some actions. --policy fast uses the bot all the same."
    ]
