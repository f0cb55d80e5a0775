"""The workbench's tools. A request is checked here, and its `work` runs in a worker."""

import json
from dataclasses import replace
from typing import Any

from pydantic import Field

from tiltyard import jobs
from tiltyard.analysis.balance import compare, fix, sweep, tune
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.analysis.balance.resumable import MAX_FIGHTS, Conditions
from tiltyard.analysis.balance.target import Target
from tiltyard.analysis.outcomes import outcomes, starts_of
from tiltyard.bots.policies import policy as policy_called
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.names import match
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter
from tiltyard.files.labels import key_in_words, settings_in_words
from tiltyard.journeys.reader import journey_called
from tiltyard.publishing.edition import Edition, Subject
from tiltyard.reports import spreadsheet
from tiltyard.reports.report import report
from tiltyard.solver.costs import Pace
from tiltyard.solver.policy import BEST
from tiltyard.table import documents
from tiltyard.web.bodies import Text, WithEncounter
from tiltyard.web.pages.outcomes import outcomes_html
from tiltyard.web.workbench.jobs import ToolCall, ToolOutput

_VARY = 'By key: a list of values, or a text such as "1..5" or "0..20:5".'


class EncounterSource(WithEncounter):
    saved: Text | None = Field(None, description="The id of an encounter saved by the builder.")

    def loaded(self) -> Encounter:
        if self.saved is None:
            if (encounter := self.given()) is None:
                raise InputError("give one of example, saved, toml and encounter.")
            return encounter
        if (self.example, self.toml, self.encounter) != (None, None, None):
            raise InputError("give only one of example, saved, toml and encounter.")
        text = documents.encounters().text(self.saved)
        return Encounter.from_toml(text, self.saved, self.settings)


class _ToolRequest(EncounterSource):
    max_states: int | None = Field(None, ge=0, le=10**8, description="The solver's budget.")

    def _common(self) -> dict[str, Any]:
        return {"seed": self.seed or 0, "max_states": self.max_states}


class _PacedRequest(_ToolRequest):
    pace: Pace = Field(Pace(), description="The seconds that a roll and a decision take.")


class ReportRequest(_PacedRequest):
    effort: float = Field(1, ge=0.01, le=1000, description="Multiplies the fights of estimates.")
    policy: Text | None = Field(None, description="How every side plays in an estimate.")

    def _checked(self) -> tuple[Encounter, str, dict[str, Any]]:
        encounter = self.loaded()
        policy_called(encounter.game, self.policy or BEST.name)
        options = {"effort": self.effort, "policy": self.policy, **self._common()}
        changes = settings_in_words(encounter.game, self.settings)
        title = f"{encounter.title}, with {changes}" if changes else encounter.title
        return encounter, title, options

    def _again(self) -> dict[str, Any]:
        """The options that a result's buttons hand on to the next tool."""
        return self.model_dump(include={"effort", "policy", "pace", "seed", "max_states"})

    def checked_call(self) -> ToolCall:
        encounter, title, options = self._checked()
        example = None if self.settings else self.example

        def tell(share: float, doing: str) -> None:
            jobs.report(doing, round(100 * share), 100)

        def work() -> ToolOutput:
            made = report(encounter, **options, pace=self.pace, progress=tell)
            made = replace(made, arguments=(example,)) if example else made
            return _output(made, {"report.html": made.html}, report=made, options=self._again())

        return ToolCall("report", title, work)


class FixRequest(ReportRequest):
    finding: Text = Field(description='Its kind, such as "cannot-lose".')
    action: Text | None = Field(None, description="For never-best: just this action.")
    vary: dict[Text, Text | list[Any] | None] = Field({}, description=f"More to change. {_VARY}")
    house_rules: bool = Field(True, description="Whether every house rule may change.")
    tries: int | None = Field(None, ge=1, le=10_000, description="The most changes to try.")

    def checked_call(self) -> ToolCall:
        encounter, title, options = self._checked()
        fix.checked_lines(encounter, self.finding, self.vary, self.house_rules)
        asked = self.model_dump(include={"finding", "action", "vary", "house_rules", "tries"})

        def work() -> ToolOutput:
            found = fix.fix(encounter, **asked, **options, pace=self.pace, progress=jobs.report)
            return _output(found, {}, found=found, options=self._again())

        return ToolCall("fix", title, work)


class _GridRequest(_PacedRequest):
    vary: dict[Text, Text | list[Any]] = Field(description=_VARY)
    policies: dict[Text, Text] = Field({}, description="By side. The default is best.")
    fights: int = Field(sweep.DEFAULT_FIGHTS, le=MAX_FIGHTS, description="For each estimate.")

    def _checked(self) -> tuple[Encounter, str, dict[str, Any]]:
        encounter = self.loaded()
        options = {"policies": self.policies, "fights": self.fights, **self._common()}
        sweep.checked_grid(encounter, self.vary, Conditions(**options))
        keys = (key_in_words(encounter.game, key) for key in self.vary)
        title = f"{encounter.title}, by {listing(keys, 'and')}"
        return encounter, title, {"vary": self.vary, "pace": self.pace, **options}


class SweepRequest(_GridRequest):
    side: Text | None = Field(None, description="Whose chance the heat map shows.")
    show: list[Text] = Field([], max_length=8, description='Costs to show, as in "party.falls".')

    def checked_call(self) -> ToolCall:
        encounter, title, options = self._checked()
        side = match(self.side or encounter.game.sides[0], encounter.game.sides, "side called")
        options["show"] = [Metric.called(encounter.game, key).key for key in self.show]

        def work() -> ToolOutput:
            from tiltyard.reports.heat_map import heat_map

            swept = sweep.sweep(encounter, **options, progress=jobs.report)
            maps = {f"heat-map.{kind}": heat_map(swept, side, kind) for kind in ("png", "svg")}
            csv = spreadsheet.sweep_csv(swept)
            return _output(swept, {"sweep.csv": csv, **maps}, sweep=swept, side=side)

        return ToolCall("sweep", title, work)


class TuneRequest(_GridRequest):
    win: dict[Text, float] = Field({}, description="By side: the chance wanted, from 0 to 1.")
    rounds: float | None = Field(None, description="The mean length wanted.")
    costs: dict[Text, float] = Field({}, description='As in {"party.falls": 0.25, "minutes": 20}.')
    fights: int = Field(tune.DEFAULT_FIGHTS, le=MAX_FIGHTS, description="The most for a cell.")

    def checked_call(self) -> ToolCall:
        encounter, title, options = self._checked()
        Target.of(encounter.game, self.win, self.rounds, self.costs)
        options |= {"win": self.win, "rounds": self.rounds, "costs": self.costs}

        def work() -> ToolOutput:
            found = tune.tune(encounter, **options, progress=jobs.report)
            csv = spreadsheet.sweep_csv(found.tried)
            return _output(found, {"tuned.toml": found.to_toml(), "tried.csv": csv}, tuning=found)

        return ToolCall("tune", title, work)


class CompareRequest(_PacedRequest):
    after: dict[Text, Any] = Field({}, description='The new rules, as in {"rules.miss_costs": 0}.')
    after_system: Text | None = Field(None, description="The name of a system, for the new rules.")
    before: dict[Text, Any] = Field({}, description="The old rules, if not those as written.")
    others: list[EncounterSource] = Field([], max_length=100, description="More matchups.")
    vary: dict[Text, Text | list[Any]] = Field({}, description=f"Makes a grid of matchups. {_VARY}")
    policy: Text | None = Field(None, description="How every side plays in an estimate.")
    fights: int = Field(compare.DEFAULT_FIGHTS, ge=2, le=MAX_FIGHTS, description="For a matchup.")

    def checked_call(self) -> ToolCall:
        matchups = [source.loaded() for source in (self, *self.others)]
        # Only a name is looked up, so that no request can have a file run.
        name = self.after_system and registry.system_name(self.after_system)
        compare.checked_pairs(
            matchups, self.before, self.after, self.vary, registry.system(name) if name else None
        )
        for encounter in matchups:
            policy_called(encounter.game, self.policy or BEST.name)
        options = self.model_dump(include={"after", "before", "vary", "policy", "fights"})
        options |= {"after_system": name or None, "pace": self.pace, **self._common()}
        title = matchups[0].title + (f" and {len(self.others)} more" if self.others else "")

        def work() -> ToolOutput:
            found = compare.compare(matchups, **options, progress=jobs.report)
            csv = spreadsheet.comparison_csv(found)
            return _output(found, {"comparison.csv": csv}, comparison=found)

        return ToolCall("compare", title, work)


class ScriptedFight(EncounterSource):
    script: str = Field("", description="Rolls and actions to play first.")

    def fight(self) -> Fight:
        play_script(fight := Fight(self.loaded(), seed=0), self.script)
        return fight


class OutcomesRequest(ScriptedFight):
    action: Text = Field(description="As it is typed in play, or NAME: ACTION.")

    def checked_call(self) -> ToolCall:
        fight = self.fight()
        seat, ((_, plans, _), *_), _ = starts_of(fight, self.action)
        title = f"{fight.encounter.title} · {fight.encounter.game.names[seat]}: {plans[seat]}"

        def work() -> ToolOutput:
            found = outcomes(self.fight(), self.action)
            return _output(found, {}, charts=outcomes_html(found))

        return ToolCall("outcomes", title, work)


class PublishRequest(EncounterSource):
    others: list[EncounterSource] = Field([], max_length=100, description="More encounters.")
    journeys: list[Text] = Field([], max_length=100, description="Shipped ones, or your own.")
    title: Text | None = Field(None, description="The heading of the first page.")
    reports: bool = Field(True, description="Give readers the report on each encounter.")

    def checked_call(self) -> ToolCall:
        subjects: list[Subject] = []
        for source in (self, *self.others):
            encounter = source.loaded()
            subjects.append((source.example or source.saved or encounter.title, encounter))
        subjects += [(name, journey_called(name)) for name in self.journeys]
        title, reports = self.title or None, self.reports

        def work() -> ToolOutput:
            from tiltyard.publishing.folder import publish

            made = publish(subjects, title=title, reports=reports, progress=jobs.report)
            return ToolOutput({"readable": made.readable}, {"game.zip": made.zipped()})

        return ToolCall("publish", Edition.of(subjects, title).title, work)


def _output(result: Any, files: dict[str, str | bytes], **shown: Any) -> ToolOutput:
    return ToolOutput(shown, {**files, "result.json": json.dumps(result.to_dict(), indent=2)})
