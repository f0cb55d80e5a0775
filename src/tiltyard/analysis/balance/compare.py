"""Is my change better? Two sets of rules over a set of matchups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain
from os import PathLike
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from tiltyard.analysis.balance import qualities
from tiltyard.analysis.balance.changes import SCALES, Change
from tiltyard.analysis.balance.effects import why_no_effect
from tiltyard.analysis.balance.grid import ParameterGrid, Vary, without_flag
from tiltyard.analysis.balance.new_actions import NewAction, new_actions
from tiltyard.analysis.balance.resumable import CachedJob, Conditions, ResumableJobs
from tiltyard.analysis.query import stand_in
from tiltyard.analysis.study.wording import player
from tiltyard.bots.learning.learned import scaled
from tiltyard.bots.policies import policy as policy_called
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.wording import counted, percent, side_label
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter
from tiltyard.files.fingerprint import key_for
from tiltyard.files.labels import settings_in_words
from tiltyard.jobs import Progress, open_executor, split
from tiltyard.solver.costs import Pace
from tiltyard.solver.policy import BEST, SELF_TAUGHT
from tiltyard.solver.results import MOST_CUT_OFF

DEFAULT_FIGHTS = 200
MAX_MATCHUPS = 1000
_FIGHTS_IN_A_JOB = 100


@dataclass(frozen=True)
class Matchup:
    title: str
    first_side: str = ""
    changes: dict[str, Change] = field(default_factory=dict)
    """The change in each measure that has a meaning. An endless fight has no length."""
    method: str | None = None
    """Either "exact" or "estimate", unless it failed."""
    fights: int | None = None
    failure: str = ""
    cut_off: float = 0.0
    """The share of sampled fights that were stopped, under whichever rules stopped more."""
    new_actions: tuple[NewAction, ...] = ()
    """What comes up only under the new version of the system, if there is one."""


@dataclass(frozen=True)
class Comparison:
    before: dict[str, Any]
    after: dict[str, Any]
    matchups: tuple[Matchup, ...]
    policy: str
    """The policy that estimates assume."""
    resumed: bool
    heading: str
    """The change, in words."""
    pace: Pace

    @property
    def overall(self) -> dict[str, Change]:
        """Each measure's mean change, over the matchups that have it."""
        found = {m: [one.changes[m] for one in self.matchups if m in one.changes] for m in SCALES}
        for measure in ("no_winner", "falls"):
            if not any(one.before or one.after for one in found[measure]):
                del found[measure]
        return {measure: Change.averaged(changes) for measure, changes in found.items() if changes}

    def sentences(self) -> dict[str, str]:
        """A sentence for each measure."""
        side, *others = {one.first_side for one in self.matchups if one.first_side}
        first = "first side" if others else side_label(side)
        return {m: one.told(m, first) + self._dissent(m, one) for m, one in self.overall.items()}

    def on_new_actions(self) -> list[str]:
        """A sentence for each new action of each side in each matchup."""
        return [
            f"{one.title}: " * (len(self.matchups) > 1) + action.text
            for one in self.matchups
            for action in one.new_actions
        ]

    def small_print(self) -> list[str]:
        exact = sum(one.method == "exact" for one in self.matchups)
        sampled = [one.fights for one in self.matchups if one.fights]
        told = []
        if exact + len(sampled) > 1:
            told.append(f"The sentences give the mean of {exact + len(sampled):,} matchups.")
        if exact:
            told.append(f"Solved exactly, with best play: {counted(exact, 'matchup')}.")
        if sampled:
            told.append(
                f"Estimated with {player(self.policy)}, from {counted(sampled[0], 'pair')} of "
                f"fights: {counted(len(sampled), 'matchup')}."
            )
        if "minutes" in self.overall:
            told.append(f"The minutes are at {self.pace}.")
        if cut_off := max(one.cut_off for one in self.matchups):
            told.append(
                f"Up to {percent(cut_off, 0)} of a matchup's fights were cut off. The intervals "
                "allow for anybody's winning them, and the length leaves them out."
            )
        return told

    def to_dict(self) -> dict[str, Any]:
        sentences = self.sentences()
        return {
            "before": self.before,
            "after": self.after,
            "heading": self.heading,
            "policy": self.policy,
            "overall": {m: {**asdict(c), "text": sentences[m]} for m, c in self.overall.items()},
            "matchups": to_jsonable_python(self.matchups),
        }

    def _dissent(self, measure: str, overall: Change) -> str:
        """A sentence on any matchups that the mean hides, such as those that go the other way."""
        changes = [one.changes[measure] for one in self.matchups if measure in one.changes]
        clear = [change.difference > 0 for change in changes if change.is_clear]
        if len(set(clear)) == 2:
            rises = counted(sum(clear), "matchup")
            return f" It rises in {rises} and falls in {len(clear) - sum(clear):,}."
        if len(changes) < sum(not one.failure for one in self.matchups):
            return f" It can be measured in only {counted(len(changes), 'matchup')}."
        return ""


class _Pair(NamedTuple):
    title: str
    before: Encounter
    after: Encounter

    @property
    def stand_in(self) -> str:
        """A style if either fight needs one, since both must be played alike."""
        first = stand_in(self.before.game)
        return (stand_in(self.after.game) if first is BEST else first).name


def compare(
    matchups: Encounter | Iterable[Encounter],
    after: Mapping[str, Any] | None = None,
    before: Mapping[str, Any] | None = None,
    *,
    after_system: type[AnyGame] | str | PathLike[str] | None = None,
    vary: Vary | None = None,
    pace: Pace | None = None,
    policy: str | None = None,
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    max_states: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    progress: Progress | None = None,
) -> Comparison:
    """Compare two sets of settings, such as `{"rules.miss_costs": 0}`, on each matchup.

    The new rules may be another version of the system: its class, its name or its file.
    With `vary`, each cell of that grid on each encounter is a matchup. One that cannot be solved
    under both sets of rules is played `fights` times under each, by `policy`, or else by the
    policy that `odds` would use.
    """
    conditions = Conditions(None, fights, seed, max_states, pace)
    encounters = [matchups] if isinstance(matchups, Encounter) else list(matchups)
    before, after = dict(before or {}), dict(after or {})
    if isinstance(after_system, str | PathLike):
        after_system = registry.load_version(after_system)
    listed = checked_pairs(encounters, before, after, vary, after_system)
    pairs = {number: one for number, one in enumerate(listed) if isinstance(one, _Pair)}
    for encounter in (*encounters, *(pair.after for pair in pairs.values() if after_system)):
        policy = None if policy is None else policy_called(encounter.game, policy).name
    found = {number: one for number, one in enumerate(listed) if isinstance(one, Matchup)}
    with open_executor(jobs, scheduler) as executor:
        runner = ResumableJobs(executor, resume, progress)
        found |= _solved(pairs, conditions, runner)
        unsolved = {number: pair for number, pair in pairs.items() if number not in found}
        policies = {number: policy or pair.stand_in for number, pair in unsolved.items()}
        found |= _sampled(unsolved, policies, conditions, runner)
        if after_system:
            measured = {number: pair for number, pair in pairs.items() if found[number].method}
            for number, its in _new_actions(measured, policies, conditions, runner):
                found[number] = replace(found[number], new_actions=its)
    results = [found[number] for number in sorted(found)]
    if all(matchup.failure for matchup in results):
        raise InputError(f"no matchup could be measured. {results[0].title}: {results[0].failure}")
    old, new = (settings_in_words(encounters[0].game, one) for one in (before, after))
    if after_system:
        is_namesake = after_system.title == encounters[0].game.title
        version = registry.source_path(after_system).name if is_namesake else after_system.title
        new = f"{version} and {new}" if new else f"the rules of {version}"
    heading = f"With {new or 'the rules as written'}, against {old or 'the rules as written'}"
    played = listing(dict.fromkeys(policies.values())) if policies else policy or BEST.name
    return Comparison(
        before, after, tuple(results), played, runner.resumed, heading, pace or Pace()
    )


def checked_pairs(
    encounters: Sequence[Encounter],
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    vary: Vary | None,
    system: type[AnyGame] | None = None,
) -> list[_Pair | Matchup]:
    """Set up each matchup under both sets of rules, or else record its failure."""
    if not encounters:
        raise InputError("there is no matchup to compare the rules on.")
    if before == after and not system:
        raise InputError("there is nothing to compare. Give a change, as in rules.RULE=VALUE.")
    grids = [ParameterGrid(encounter, vary or {}) for encounter in encounters]
    if (count := sum(len(grid.places) for grid in grids)) > MAX_MATCHUPS:
        raise InputError(f"that makes {count:,} matchups, and the limit is {MAX_MATCHUPS:,}.")
    listed: list[_Pair | Matchup] = []
    for grid in grids:
        its = []
        for place in grid.places:
            parts = [grid.encounter.title] * (len(grids) > 1 or not vary)
            parts.append(settings_in_words(grid.encounter.game, grid.settings(place)))
            title = ": ".join(filter(None, parts))
            its.append(_paired(title, grid.at(place), before, after, system))
        if isinstance(its[-1], Matchup) and not any(isinstance(one, _Pair) for one in its):
            where = f"{grid.encounter.title}: " * (len(grids) > 1)
            raise InputError(where + its[-1].failure)
        listed += its
    pairs = [one for one in listed if isinstance(one, _Pair)]
    if all(reasons := [why_no_effect(pair.before.game, pair.after.game) for pair in pairs]):
        raise InputError(f"that change would have no effect: {reasons[0]}.")
    # Another matchup, or a change to a combatant, might give a key its effect.
    if (
        len(grids) == 1
        and not system
        and all(key.startswith("rules.") for key in (*before, *after))
    ):
        grids[0].refuse_idle_keys()
    return listed


def _paired(
    title: str,
    encounter: Encounter | str,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    system: type[AnyGame] | None,
) -> _Pair | Matchup:
    if isinstance(encounter, str):
        return Matchup(title, failure=encounter)
    try:
        source = f"{encounter.title}, under the new rules" if system else encounter.title
        new = Encounter.of_system(
            system or type(encounter.game), encounter.as_written(), source, after
        )
        return _Pair(title, encounter.changed(before), new)
    except InputError as error:
        return Matchup(title, failure=without_flag(error))


def _solved(
    pairs: Mapping[int, _Pair], conditions: Conditions, runner: ResumableJobs
) -> Iterator[tuple[int, Matchup]]:
    def job(encounter: Encounter) -> CachedJob:
        how = conditions.max_states, conditions.pace or Pace()
        work = partial(qualities.solved_qualities, encounter, *how)
        return CachedJob(key_for(encounter.game, "qualities", repr(how)), work)

    jobs = {number: [job(pair.before), job(pair.after)] for number, pair in pairs.items()}
    for number, found in runner.run_groups("Solving", dict[str, float], jobs).items():
        title, side = pairs[number].title, pairs[number].before.game.sides[0]
        if isinstance(found, str):
            yield number, Matchup(title, failure=found)
        elif all(found):
            yield number, Matchup(title, side, qualities.exact_changes(*found), "exact")


def _new_actions(
    pairs: Mapping[int, _Pair],
    policies: Mapping[int, str],
    conditions: Conditions,
    runner: ResumableJobs,
) -> Iterator[tuple[int, tuple[NewAction, ...]]]:
    def job(pair: _Pair, policy: str | None) -> CachedJob:
        how = policy, conditions.seed, conditions.max_states
        key = key_for(pair.after.game, "new actions", how, key_for(pair.before.game), scaled(1))
        return CachedJob(key, partial(new_actions, pair.before, pair.after, *how))

    jobs = {number: job(pair, policies.get(number)) for number, pair in pairs.items()}
    for number, found in runner.run("Weighing new actions", list[NewAction], jobs).items():
        if isinstance(found, str):
            raise InputError(f"{pairs[number].title}: {found}")
        yield number, tuple(found)


def _sampled(
    pairs: Mapping[int, _Pair],
    policies: Mapping[int, str],
    conditions: Conditions,
    runner: ResumableJobs,
) -> Iterator[tuple[int, Matchup]]:
    # One bot learns under the old rules and another under the new, and each plays under both.
    bots = 2 if SELF_TAUGHT & {*policies.values()} else 1
    batches = list(split(conditions.fights, min(_FIGHTS_IN_A_JOB, -(-conditions.fights // bots))))
    # The jobs in which a bot learns come first, so that the others may find its work in the cache.
    plan = [((turn + adjusts) % 2, turn) for adjusts in (0, 1) for turn in range(len(batches))]

    def job(number: int, rules: int, turn: int) -> CachedJob:
        both = pairs[number].before, pairs[number].after
        encounter, learned_on = both[rules], both[turn % 2]
        # Each matchup has dice of its own, so that their errors tend to cancel in the mean.
        how = policies[number], seeded_number(conditions.seed, "matchup", number), batches[turn]
        pace = conditions.pace or Pace()
        key = key_for(encounter.game, "played", how, str(pace), key_for(learned_on.game), scaled(1))
        return CachedJob(key, partial(qualities.play, encounter, learned_on, *how, pace))

    jobs = {number: [job(number, *one) for one in plan] for number in pairs}
    for number, found in runner.run_groups("Playing", list[qualities.Played], jobs).items():
        title, side = pairs[number].title, pairs[number].before.game.sides[0]
        if isinstance(found, str):
            yield number, Matchup(title, failure=found)
            continue
        fights = list(chain(*(its for _, its in sorted(zip(plan, found, strict=True)))))
        before, after = fights[: conditions.fights], fights[conditions.fights :]
        cut_off = max(map(qualities.cut_off_share, (before, after)))
        if cut_off > MOST_CUT_OFF:
            why = f"{percent(cut_off, 0)} of its fights were cut off, so its odds are unknown."
            yield number, Matchup(title, failure=why)
        else:
            changes = qualities.sampled_changes(before, after)
            yield number, Matchup(title, side, changes, "estimate", len(before), cut_off=cut_off)
