"""Everything that a report says about an encounter, measured."""

from itertools import islice

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query, checked_effort, stand_in
from tiltyard.analysis.study import grids, variations
from tiltyard.analysis.study.choices import Choices, guarantees
from tiltyard.analysis.study.measures import (
    Contrast,
    Survey,
)
from tiltyard.analysis.study.sampled import (
    Trial,
    details_of,
    is_lumpy,
    sampled_course,
    sampled_uses,
)
from tiltyard.analysis.study.solved import BestPlayChain, exact_course
from tiltyard.analysis.study.trials import ShareProgress, Trials, scores_at
from tiltyard.analysis.study.variations import Variation
from tiltyard.bots.policies import plain_style
from tiltyard.bots.policies import policy as policy_called
from tiltyard.engine.studies import EventMap, Matchups
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import open_executor
from tiltyard.solver.budget import TOO_SLOW
from tiltyard.solver.policy import BEST, FAST

MOST_STATS = 40
_LONGEST_FIGHT = 5000
"""A fight that takes more work would leave each variation only a handful of fights."""
_WORK_ON_THE_FIGHT, _WORK_ON_VARIATIONS = 1.0, 2.5
_WITHOUT_LUCK = 2.5
"""How much more work a fight gets if its luck cannot be taken out of its scores."""


def survey(
    encounter: Encounter,
    policy: str | None,
    effort: float,
    seed: int,
    jobs: int | None,
    max_states: int | None,
    progress: ShareProgress,
) -> Survey:
    checked_effort(effort)
    named = None if policy is None else policy_called(encounter.game, policy).name
    with open_executor(jobs) as executor:
        trials = Trials(executor, max_states, effort, seed, progress)
        progress(0.0, "Solving the fight")
        return _survey(encounter, named, Query.opening(encounter.game, None, max_states), trials)


def _survey(encounter: Encounter, named: str | None, query: Query, trials: Trials) -> Survey:
    game, studies = encounter.game, encounter.game.studies()
    found = answer(query, with_graph=True)
    solution = None if isinstance(found, Unsolved) or found.tables.slow else found
    policy = named or stand_in(game).name
    best, played = Trial.of(encounter, BEST.name), Trial.of(encounter, policy)
    too_long = not (named or solution) and trials.cost(played) > _LONGEST_FIGHT
    variations_policy = plain_style(game).name if too_long else policy
    plain = Trial.of(encounter, variations_policy)

    # The fight itself.
    scale = 1.0
    if not solution or any(isinstance(study, EventMap) for study in studies):
        trials.sample(trials.batches([played], _WORK_ON_THE_FIGHT), (0.05, 0.1), detailed=True)
        scale = _WITHOUT_LUCK if is_lumpy(trials.records[played]) else 1.0
        more = trials.batches([played], _WORK_ON_THE_FIGHT * scale)
        trials.sample(more, (0.1, 0.2), detailed=True)
    records = list(trials.records[played])
    if solution:
        trials.exact[best] = scores_at(solution, query.position)
        choices = Choices(chain := BestPlayChain(query, solution))
        course, uses, safe = exact_course(chain), choices.uses(), guarantees(chain, choices)
    else:
        course, uses, safe = sampled_course(game, records), sampled_uses(game, records), []
    if isinstance(found, Unsolved):
        odds = trials.odds(played, query, found, 0.2)
    else:
        odds = found.odds(query.position, query.rounds)

    # Its variations, along with the system's tournaments to keep the cores full.
    forbidden = variations.without_each_action(encounter, uses)
    styles, last = variations.in_each_style(encounter), variations.moving_last(encounter)
    stats = list(islice(variations.with_each_stat_raised(encounter), MOST_STATS + 1))
    every = [*forbidden, *styles, *stats[:MOST_STATS], *last]
    tournaments = {
        index: grids.Tournament(type(game), study, named)
        for index, study in enumerate(studies)
        if isinstance(study, Matchups)
    }
    bouts = [trial for one in tournaments.values() for trial in one.to_solve()]
    midway = 0.8 if solution else 0.22
    trials.solve([one.trial(BEST.name) for one in every if solution] + bouts, (0.2, midway))
    unsolved = (one for one in every if one.trial(BEST.name) not in trials.exact)
    left = [one.trial(variations_policy) for one in unsolved]
    work = _WORK_ON_VARIATIONS * (scale if plain == played else _WITHOUT_LUCK)
    batches = list(trials.batches([plain, *left] if left or plain != played else [], work))
    for one in tournaments.values():
        batches += trials.batches(one.to_sample(trials), one.study.work)
    trials.sample(batches, (midway, 0.95))

    def contrast(variation: Variation) -> Contrast:
        before = best if variation.trial(BEST.name) in trials.exact else plain
        after, side = variation.trial(before.policies[0]), variation.side
        score, (change, inert) = trials.score(after, side), trials.change(before, after, side)
        return Contrast(side, variation.subject, score, change, variation.owner, inert)

    tables = [
        tournaments[index].grid(trials)
        if isinstance(study, Matchups)
        else grids.filled(game, study, solution, details_of(records), policy)
        for index, study in enumerate(studies)
    ]
    notes = [note for one in tournaments.values() for note in one.notes]
    if not named and variations_policy != FAST.name:
        which = "sampled fights" if policy != FAST.name else "its variations"
        notes.append(
            f"The search bot is slow in this fight, so {which} use the {variations_policy} style, "
            "which may never try some actions. --policy fast uses the bot all the same."
        )
    if not solution and odds.method == "exact":
        notes.append(f"Only the odds are exact, because {TOO_SLOW}.")
    if len(stats) > MOST_STATS:
        notes.append(f"Only the first {MOST_STATS} stats are measured.")
    return Survey(
        odds=odds,
        policy=policy,
        variations_policy=variations_policy,
        scores={side: trials.score(best if solution else plain, side) for side in game.sides},
        course=course,
        uses=uses,
        forbidden=list(map(contrast, forbidden)),
        styles=list(map(contrast, styles)),
        stats=list(map(contrast, stats[:MOST_STATS])),
        moving_last=contrast(last[0]) if last else None,
        guarantees=safe,
        grids=tables,
        notes=notes,
    )
