"""The search for changes that remove a finding: single ones, the nearest first, and then pairs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice

from tiltyard.analysis.balance.effects import why_no_effect
from tiltyard.analysis.balance.glances import Glance, Glancer, distance
from tiltyard.analysis.balance.moves import Candidate, Line, Move, rings, settings_of, steps_in
from tiltyard.analysis.study.findings import FIXABLE, TURN_ORDER
from tiltyard.analysis.study.measures import Finding
from tiltyard.analysis.study.survey import Scope
from tiltyard.analysis.study.wording import quoted
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.names import match
from tiltyard.engine.wording import counted
from tiltyard.files.encounter import Encounter
from tiltyard.files.labels import key_in_words, value_in_words
from tiltyard.solver.results import Odds

TRIES_IF_SOLVED, TRIES_IF_SAMPLED = 200, 24
REMOVED, REMAINS, UNSETTLED = "removed", "remains", "unsettled"

_OF_LENGTH = ("endless", "cut-off", "very-long")
_SHARE_FOR_SINGLES = 0.6
_PAIRS_AT_ONCE = 8


class Search:
    def __init__(
        self,
        encounter: Encounter,
        kind: str,
        action: str | None,
        tries: int | None,
        glancer: Glancer,
    ) -> None:
        self.encounter, self.glancer, self._kind = encounter, glancer, kind
        scope = Scope(whole=False, costs=False)
        before = glancer.glances("Looking at the fight", {0: encounter}, scope)[0]
        if isinstance(before, str):
            raise InputError(before)
        self.before = before
        # A fight may have actions and yet no choice between them, and then none is `offered`.
        if action and before.offered:
            action = match(action, before.offered, "action called")
        self._action = action or None
        self.targets = [one for one in before.findings if self._is_at_issue(one, [kind])]
        # A bot that stood in for the solver could not show that an exact finding had gone.
        self.scope = Scope(
            whole=False,
            turn_order=kind == "first-mover",
            actions=kind == "never-best",
            costs=False,
            must_be_exact=before.is_solved,
        )
        self._budget = tries or (TRIES_IF_SOLVED if before.is_solved else TRIES_IF_SAMPLED)
        self._is_cut_short = False
        self.results: dict[Candidate, str] = {}
        """`REMOVED`, `REMAINS` or `UNSETTLED`, or else why it could not be measured."""
        self.seen: dict[Candidate, Glance] = {}

    def run(self, lines: Sequence[Line], enough: int) -> list[Candidate]:
        """Find changes that work. Larger ones are not tried once there are `enough`."""
        limit, closed = self._budget, set[Line]()
        for ring in rings(lines):
            self._try("Trying changes", [(one,) for one in ring if one.line not in closed], limit)
            # Beyond a value that makes the fight too large, it will only be larger.
            closed = {
                one[0].line for one, its in self.results.items() if its not in (REMAINS, UNSETTLED)
            }
            limit = int(_SHARE_FOR_SINGLES * self._budget)
            if len(self._working()) >= enough:
                break
        pairs = self._pairs()
        while not self._working() and (some := list(islice(pairs, _PAIRS_AT_ONCE))):
            if len(self.results) >= self._budget:
                self._is_cut_short = True
                break
            self._try("Trying pairs of changes", some, self._budget)
        return list(dict.fromkeys(map(self._nearest, self._working())))

    def _working(self) -> list[Candidate]:
        return [one for one, result in self.results.items() if result == REMOVED]

    def _pairs(self) -> Iterator[Candidate]:
        """Take turns between the smallest pairs, and those whose halves did most by themselves."""
        good = {one[0]: self._good_done(seen.odds) for one, seen in self.seen.items()}
        pairs = [pair for pair in combinations(good, 2) if pair[0].line.key != pair[1].line.key]
        by_promise = sorted(pairs, key=lambda pair: -good[pair[0]] - good[pair[1]])
        by_size = sorted(by_promise, key=steps_in)
        return iter(dict.fromkeys(chain(*zip(by_size, by_promise, strict=True))))

    def _good_done(self, odds: Odds) -> float:
        """How far a change has gone towards removing the finding, as far as the odds show it."""
        old = self.before.odds
        if self._kind in _OF_LENGTH:
            return -(odds.rounds or 0) / (old.rounds or 1) - 2 * (odds.no_winner + odds.cut_off)
        if self._kind in ("one-sided", "cannot-lose"):
            return -max(odds.win.values())
        return distance(old, odds)

    def _nearest(self, candidate: Candidate) -> Candidate:
        """Bring each number back towards its old value, for as long as the finding stays away."""
        for place, (line, works) in enumerate(candidate):
            fails = 0
            while works - fails > 1:
                steps = (works + fails) // 2
                nearer = (*candidate[:place], Move(line, steps), *candidate[place + 1 :])
                self._try("Narrowing down", [nearer], self._budget)
                if self.results.get(nearer) == REMOVED:
                    candidate, works = nearer, steps
                else:
                    fails = steps
        return candidate

    def _try(self, stage: str, candidates: Iterable[Candidate], limit: int) -> None:
        """Measure those that make a new and valid fight, until `limit` have been tried in all."""
        changed: dict[Candidate, Encounter] = {}
        for candidate in (one for one in candidates if one not in self.results):
            if len(self.results) + len(changed) >= limit:
                self._is_cut_short = True
                break
            with suppress(InputError):
                encounter = self.encounter.changed(settings_of(candidate))
                if not why_no_effect(self.encounter.game, encounter.game):
                    changed[candidate] = encounter
        for candidate, seen in self.glancer.glances(stage, changed, self.scope).items():
            if isinstance(seen, str):
                self.results[candidate] = seen
            else:
                self.results[candidate], self.seen[candidate] = self._result(seen), seen

    def _result(self, seen: Glance) -> str:
        graver = set(FIXABLE[self._kind]) - {one.kind for one in self.before.findings}
        if any(self._is_at_issue(one, [self._kind, *graver]) for one in seen.findings):
            return REMAINS
        if self._kind in _OF_LENGTH and seen.odds.rounds is None:
            return REMAINS
        return UNSETTLED if self._doubts(seen) or seen.odds.unknown else REMOVED

    def _is_at_issue(self, finding: Finding, kinds: Sequence[str]) -> bool:
        return finding.kind in kinds and self._action in (None, finding.action)

    def _doubts(self, seen: Glance) -> list[str]:
        """What sampled fights leave open about the finding."""
        actions = [one.action for one in self.targets if one.action] or filter(None, [self._action])
        called = tuple(map(quoted, actions))
        return [
            f"{one.question} {one.text}"
            for one in seen.unsettled
            if one.kind == self._kind or (self._kind, one.question) == ("first-mover", TURN_ORDER)
            if not called or any(subject.startswith(called) for subject in one.subjects)
        ]

    def why_nothing_to_fix(self) -> Iterator[str]:
        of_action = f" for {quoted(self._action)}" if self._action else ""
        yield f"This fight has no {self._kind} finding{of_action}, so nothing was tried."
        yield from (f"It is not settled. {doubt}" for doubt in self._doubts(self.before))
        if self._kind in ("cannot-lose", "endless") and not self.before.is_solved:
            yield f"Only a solved fight can have that finding. {self.before.odds.note}".strip()
        if others := [one.kind for one in self.before.findings if one.kind in FIXABLE]:
            yield f"It does have {listing(dict.fromkeys(others), 'and')}."

    def account(self) -> Iterator[str]:
        """Say what was tried, and what might be tried next."""
        results, pairs = list(self.results.values()), sum(len(one) > 1 for one in self.results)
        if results:
            and_pairs = f" and {counted(pairs, 'pair')}" * bool(pairs)
            singles = counted(len(results) - pairs, "single change")
            yield f"It tried {singles}{and_pairs}, of: {', '.join(self._values_tried())}."
        if doubts := results.count(UNSETTLED):
            yield f"Sampled fights left it unsettled with {doubts:,}. A larger --effort may tell."
        if failures := [one for one in results if one not in (REMOVED, REMAINS, UNSETTLED)]:
            yield f"{len(failures):,} could not be measured. The first: {failures[0]}"
        if self._is_cut_short:
            yield f"It left some changes untried, to keep within --tries {self._budget}."
        if not self._working():
            yield "With --vary it can change a combatant's fields too."
            if self.targets[1:] and self._kind == "never-best":
                yield "With --action it takes one action at a time."

    def _values_tried(self) -> Iterator[str]:
        tried: dict[str, list[object]] = {}
        for line, steps in dict.fromkeys(chain(*self.results)):
            tried.setdefault(line.key, []).append(line.values[steps - 1])
        for key, values in tried.items():
            name = key_in_words(self.encounter.game, key)
            yield f"{name} ({', '.join(map(value_in_words, values))})"
