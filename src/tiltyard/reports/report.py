"""A report on one encounter: its findings, its figures and its page."""

import shlex
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from html import escape
from typing import Any

from tiltyard.analysis.study.findings import FIXABLE, findings
from tiltyard.analysis.study.measures import Finding, Survey, Unsettled
from tiltyard.analysis.study.survey import survey
from tiltyard.analysis.study.trials import ShareProgress
from tiltyard.files.encounter import Encounter
from tiltyard.reports.verdict import verdict
from tiltyard.solver.costs import Pace


@dataclass(frozen=True, repr=False)
class Report:
    encounter: Encounter
    findings: list[Finding]
    unsettled: list[Unsettled]
    """The questions that sampling left open."""
    survey: Survey
    """Every figure behind the page."""
    flags: tuple[str, ...] = ()
    """The options with which a command would measure it in the same way."""
    arguments: tuple[str, ...] = ("ENCOUNTER.toml",)
    """How a command would name this encounter."""

    @cached_property
    def verdict(self) -> list[str]:
        """Five lines: who wins, at what cost, how long it takes, skill, and the faults."""
        return verdict(self.encounter, self.survey, self.findings, self.unsettled)

    def fix_command(self, finding: Finding) -> str | None:
        """The command that searches for changes that remove a finding, if `fix` can."""
        if finding.kind not in FIXABLE:
            return None
        action = ["--action", finding.action] if finding.action else []
        words = *self.arguments, *self.flags, "--finding", finding.kind, *action
        return shlex.join(["tiltyard", "fix", *words])

    @cached_property
    def html(self) -> str:
        """The report as one page, which needs no other file."""
        from tiltyard.reports.page import page

        found = self.verdict, self.findings, self.unsettled
        return page(self.encounter, self.survey, *found, self.fix_command)

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON values."""
        return {
            "title": self.encounter.title,
            "verdict": self.verdict,
            "findings": [asdict(one) | {"fix": self.fix_command(one)} for one in self.findings],
            "unsettled": list(map(asdict, self.unsettled)),
            "questions": self.survey.questions,
            **asdict(self.survey),
            "odds": self.survey.odds.to_dict(),
        }

    def _repr_html_(self) -> str:
        """Show the page in a frame, so that its styles leave the notebook alone."""
        style = "width:100%;height:40rem;border:0"
        return f'<iframe title="Report" style="{style}" srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report on {self.encounter.title!r}: {[one.kind for one in self.findings]}>"


def report(
    encounter: Encounter,
    *,
    policy: str | None = None,
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    max_states: int | None = None,
    pace: Pace | None = None,
    progress: ShareProgress | None = None,
) -> Report:
    """Measure an encounter: exactly where it can be solved, and otherwise by sampling.

    Sampled fights are played by `policy`, or else as in `odds`, and `effort` multiplies the work.
    `jobs` never changes the result. `progress` is told the share done and what is being done.
    """
    progress = progress or (lambda share, doing: None)
    measured = survey(encounter, policy, effort, seed, jobs, max_states, progress)
    measured = replace(measured, odds=measured.odds.at_pace(pace))
    progress(1.0, "Drawing the charts")
    game = encounter.game
    given = {"--policy": policy, "--max-states": max_states, "--seed": seed or None}
    given["--effort"] = None if effort == 1 else f"{effort:g}"
    flags = [str(word) for pair in given.items() if pair[1] is not None for word in pair]
    found = findings(game, measured)
    return Report(encounter, *found, measured, tuple(flags))
