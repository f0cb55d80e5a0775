"""How do I fix it? The smallest changes that remove a report's finding, with their side effects."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from pydantic_core import to_jsonable_python

from tiltyard.analysis.balance.changes import Change
from tiltyard.analysis.balance.compare import compare
from tiltyard.analysis.balance.fix_search import Search
from tiltyard.analysis.balance.glances import Glance, Glancer, Method, distance
from tiltyard.analysis.balance.moves import (
    Allowed,
    Candidate,
    Line,
    lines_of,
    settings_of,
    steps_in,
)
from tiltyard.analysis.balance.resumable import CachedJob, ResumableJobs
from tiltyard.analysis.query import checked_effort
from tiltyard.analysis.study.findings import FIXABLE
from tiltyard.analysis.study.kinds import check_kind
from tiltyard.analysis.study.measures import Finding
from tiltyard.analysis.study.survey import Scope
from tiltyard.analysis.study.wording import quoted
from tiltyard.bots.policies import policy as policy_called
from tiltyard.engine.errors import InputError, capitalised, listing, shown
from tiltyard.engine.wording import mean_figure, side_label
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter, load
from tiltyard.files.labels import settings_in_words
from tiltyard.jobs import Progress, open_executor
from tiltyard.solver.costs import Pace
from tiltyard.solver.results import Odds

_GRAVE = ("cannot-lose", "endless", "cut-off", "one-sided")
_WEIGHT_OF_A_FINDING = 0.1
"""A lesser new finding counts as much as 10 points of a side's chance."""
_SHORTLIST = 3
"""New findings can change the order, so this many are looked at even if fewer are shown."""
_EXAMPLES_TRIED, _STATES_OF_AN_EXAMPLE = 3, 30_000


@dataclass(frozen=True)
class Fix:
    set: dict[str, Any]
    title: str
    odds: Odds
    changes: dict[str, Change]
    """What `compare` measures."""
    causes: list[Finding]
    """The findings that the fight has only with this change."""
    leaves: list[Finding]
    """The fight's other findings, which it still has."""
    remarks: list[str]
    """Sentences on any action that it takes away, and on what it does to another fight."""

    def side_effects(self) -> dict[str, str]:
        """A sentence for each measure that clearly changes."""
        first = side_label(next(iter(self.odds.win)))
        return {m: one.told(m, first) for m, one in self.changes.items() if one.is_clear}

    def notes(self) -> list[str]:
        told = [f"New finding: {one.headline}." for one in self.causes] or ["No new finding."]
        return [*told, *(f"As before: {one.headline}." for one in self.leaves), *self.remarks]

    def to_dict(self) -> dict[str, Any]:
        return {**to_jsonable_python(self, exclude={"odds"}), **self.odds.to_dict()}


@dataclass(frozen=True)
class Fixes:
    encounter: Encounter
    findings: list[Finding]
    """Those that were to be removed. If the fight has none, nothing was tried."""
    fixes: list[Fix]
    """The smallest first."""
    tried: list[tuple[dict[str, Any], str]]
    """Each change, with "removed", "remains" or "unsettled", or why it could not be measured."""
    sentences: list[str]
    """The answer, and then what was tried."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": to_jsonable_python(self.findings),
            "text": " ".join(self.sentences),
            "fixes": [one.to_dict() for one in self.fixes],
            "tried": [{"set": settings, "result": result} for settings, result in self.tried],
        }


def checked_lines(
    encounter: Encounter, finding: str, vary: Allowed, house_rules: bool
) -> list[Line]:
    """Refuse an unknown finding or key before any work."""
    if finding not in FIXABLE:
        raise InputError(f"there is no finding {shown(finding)} to fix. Choose {listing(FIXABLE)}.")
    if not (vary or house_rules):
        raise InputError("without the house rules, there must be some key to vary.")
    return lines_of(encounter, vary, house_rules)


def fix(
    encounter: Encounter,
    finding: str,
    *,
    action: str | None = None,
    vary: Allowed = (),
    house_rules: bool = True,
    most: int = 3,
    tries: int | None = None,
    policy: str | None = None,
    effort: float = 1.0,
    pace: Pace | None = None,
    seed: int = 0,
    max_states: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    progress: Progress | None = None,
) -> Fixes:
    """Search the house rules, and the keys in `vary`, for changes that remove a kind of finding.

    It tries at most `tries` changes, and gives the best `most` with their side effects. `action`
    picks one of several that are never best. The rest are as for `report` and `compare`.
    """
    lines = checked_lines(encounter, finding, vary, house_rules)
    if min(most, 1 if tries is None else tries) < 1:
        raise InputError("most and tries must each be at least 1.")
    if action and finding != "never-best":
        raise InputError("an action can be named only with the finding never-best.")
    if action:
        check_kind(encounter.game, action)
    policy = policy and policy_called(encounter.game, policy).name
    method = Method(policy, checked_effort(effort), seed, max_states)
    with open_executor(jobs, scheduler) as executor:
        glancer = Glancer(ResumableJobs(executor, resume, progress), method)
        search = Search(encounter, finding, action, tries, glancer)
        if not search.targets:
            return Fixes(encounter, [], [], [], list(search.why_nothing_to_fix()))
        working = search.run(lines, most)
        fixes = list(_weighed(search, working, most, resume, pace))
    in_words = partial(settings_in_words, encounter.game)
    told = ["Nothing that was tried removes it." if lines else "There is no house rule to try."]
    if fixes:
        told = [f"The smallest change that removes it is {in_words(fixes[0].set)}."]
        if grave := [one.headline for one in fixes[0].causes if one.kind in _GRAVE]:
            told = [f"{told[0]} But it brings a grave fault of its own. {grave[0]}."]
    shown_sets = [one.set for one in fixes]
    if more := [its for its in map(settings_of, working) if its not in shown_sets]:
        told.append(f"These remove it too: {'; '.join(map(in_words, more))}.")
    tried = [(settings_of(one), result) for one, result in search.results.items()]
    return Fixes(encounter, search.targets, fixes, tried, [*told, *search.account()])


def _weighed(
    search: Search, working: Sequence[Candidate], most: int, resume: bool, pace: Pace | None
) -> Iterator[Fix]:
    """Rank the changes that work, and measure the side effects of the best."""
    encounter, glancer, before, seen = search.encounter, search.glancer, search.before, search.seen
    elsewhere = _elsewhere(encounter, working, glancer)

    def withdrawn(one: Candidate) -> list[str]:
        """The actions that are no longer "never best" only because they no longer come up."""
        return [f.action for f in search.targets if f.action and f.action not in seen[one].offered]

    def rank(one: Candidate) -> tuple[float, ...]:
        causes = [finding.kind for finding in _causes(before, seen[one])]
        moved = distance(before.odds, seen[one].odds) + elsewhere.get(one, (0.0, ""))[0] / 2
        moved += _WEIGHT_OF_A_FINDING * len(causes)
        harms = sum(kind in _GRAVE for kind in causes) + len(withdrawn(one))
        return len(one), harms, steps_in(one), round(moved, 9)

    shortlist = sorted(working, key=rank)[: max(most, _SHORTLIST)]
    changed = {one: encounter.changed(settings_of(one)) for one in shortlist}
    scope = search.scope._replace(turn_order=True, actions=True, costs=True)
    closer = glancer.glances("Looking for new findings", changed, scope)
    seen = seen | {one: its for one, its in closer.items() if not isinstance(its, str)}
    best = sorted(shortlist, key=rank)[:most]
    work = partial(_changes, encounter, glancer.method, resume, pace)
    jobs = {one: CachedJob(None, partial(work, settings_of(one))) for one in best}
    compared = glancer.runner.run("Measuring side effects", dict[str, Change], jobs)
    for one in best:
        settings, causes, changes = settings_of(one), _causes(before, seen[one]), compared[one]
        remarks = [f"{quoted(action)} no longer comes up as a choice." for action in withdrawn(one)]
        remarks += elsewhere.get(one, (0.0,))[1:]
        failures = (its for its in (closer[one], changes) if isinstance(its, str))
        remarks += [f"Some side effects are unknown: {failure}" for failure in failures]
        yield Fix(
            settings,
            capitalised(settings_in_words(encounter.game, settings)),
            seen[one].odds.at_pace(pace),
            {} if isinstance(changes, str) else changes,
            causes,
            [finding for finding in seen[one].findings if finding not in causes],
            remarks,
        )


def _changes(
    encounter: Encounter, method: Method, resume: bool, pace: Pace | None, settings: dict[str, Any]
) -> dict[str, Change]:
    policy, _, seed, max_states = method
    return compare(
        encounter,
        settings,
        policy=policy,
        seed=seed,
        max_states=max_states,
        jobs=1,
        resume=resume,
        pace=pace,
    ).overall


def _causes(before: Glance, after: Glance) -> list[Finding]:
    """The findings that the fight did not have before, not even behind a graver one."""

    def is_like(new: Finding, had: Finding) -> bool:
        if had.kind == "warning":
            return new.text == had.text
        is_its_kind = had.kind in (new.kind, *FIXABLE.get(new.kind, ()))
        return is_its_kind and new.action == had.action and had.side in (None, new.side)

    return [new for new in after.findings if not any(is_like(new, had) for had in before.findings)]


def _elsewhere(
    encounter: Encounter, candidates: Sequence[Candidate], glancer: Glancer
) -> dict[Candidate, tuple[float, str]]:
    """A house rule holds in every fight. Say how far each moves another, and give a sentence."""
    scope = Scope(whole=False, turn_order=False, actions=False, costs=False, must_be_exact=True)
    glancer = glancer._replace(method=Method(None, 1.0, 0, _STATES_OF_AN_EXAMPLE))
    of_rules = [one for one in candidates if all(m.line.key.startswith("rules.") for m in one)]
    for other in islice(_other_examples(encounter), _EXAMPLES_TRIED if of_rules else 0):
        if isinstance(old := glancer.glances("Trying another fight", {0: other}, scope)[0], str):
            continue
        changed = {}
        for one in of_rules:
            with suppress(InputError):
                changed[one] = other.changed(settings_of(one))
        return {
            one: (distance(old.odds, new.odds), _told_of(other, old.odds, new.odds))
            for one, new in glancer.glances("Trying another fight", changed, scope).items()
            if not isinstance(new, str)
        }
    return {}


def _other_examples(encounter: Encounter) -> Iterator[Encounter]:
    """The system's examples that are other fights, under this encounter's house rules."""
    rules = encounter.to_dict().get("rules")
    with suppress(InputError):
        for other in map(load, registry.examples(encounter.system).values()):
            is_alike = other.game.setup.combatants == encounter.game.setup.combatants
            if not (is_alike or other.title == encounter.title):
                written = other.as_written() | ({"rules": rules} if rules else {})
                yield Encounter.of_system(type(encounter.game), written)


def _told_of(other: Encounter, old: Odds, new: Odds) -> str:
    side = other.game.sides[0]
    measures = {
        f"the {side_label(side)}'s chance": [one.figure(side) for one in (old, new)],
        "the length": [
            f"{mean_figure(one.rounds)} rounds" if one.rounds else "no end" for one in (old, new)
        ],
    }
    told = [f"{name} goes from {a} to {b}" for name, (a, b) in measures.items() if a != b]
    same = "the chances and the length stay as they are"
    return f"In another fight, {quoted(other.title)}, {', and '.join(told) or same}."
