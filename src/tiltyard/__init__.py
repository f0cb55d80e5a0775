"""Tiltyard: play, solve and balance tabletop combat systems.

These names are the public API, with those of `tiltyard.engine` for writing a system.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tiltyard.notebooks import DrawnInNotebooks

if TYPE_CHECKING:
    from tiltyard.adapters.frames import to_frame as to_frame
    from tiltyard.analysis.advisor import Advisor as Advisor
    from tiltyard.analysis.balance.compare import compare as compare
    from tiltyard.analysis.balance.fix import fix as fix
    from tiltyard.analysis.balance.sweep import sweep as sweep
    from tiltyard.analysis.balance.tune import tune as tune
    from tiltyard.analysis.odds import odds as odds
    from tiltyard.analysis.outcomes import Outcomes as Outcomes
    from tiltyard.analysis.outcomes import outcomes as outcomes
    from tiltyard.analysis.review import Review as Review
    from tiltyard.analysis.review import review as review
    from tiltyard.analysis.simulation import simulate as simulate
    from tiltyard.engine.errors import InputError as InputError
    from tiltyard.fight.fight import Fight as Fight
    from tiltyard.fight.script import play_script as play_script
    from tiltyard.fight.script import write_script as write_script
    from tiltyard.files.encounter import Encounter as Encounter
    from tiltyard.files.encounter import load as load
    from tiltyard.files.notices import InputWarning as InputWarning
    from tiltyard.files.registry import load_system as load_system
    from tiltyard.files.registry import system_names as system_names
    from tiltyard.reports.report import Report as Report
    from tiltyard.reports.report import report as report
    from tiltyard.solver.costs import Costs as Costs
    from tiltyard.solver.costs import Pace as Pace
    from tiltyard.solver.results import Odds as Odds

# Imported on first use, so that the command starts at once.
_HOMES = {
    "Advisor": "analysis.advisor",
    "Encounter": "files.encounter",
    "Fight": "fight.fight",
    "InputError": "engine.errors",
    "InputWarning": "files.notices",
    "Costs": "solver.costs",
    "Pace": "solver.costs",
    "Odds": "solver.results",
    "Outcomes": "analysis.outcomes",
    "Report": "reports.report",
    "Review": "analysis.review",
    "compare": "analysis.balance.compare",
    "fix": "analysis.balance.fix",
    "load": "files.encounter",
    "load_system": "files.registry",
    "odds": "analysis.odds",
    "outcomes": "analysis.outcomes",
    "play_script": "fight.script",
    "report": "reports.report",
    "review": "analysis.review",
    "simulate": "analysis.simulation",
    "sweep": "analysis.balance.sweep",
    "system_names": "files.registry",
    "to_frame": "adapters.frames",
    "tune": "analysis.balance.tune",
    "write_script": "fight.script",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tiltyard' has no attribute {name!r}")
    return getattr(import_module(f"tiltyard.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _drawn(subject: Any) -> str:
    from tiltyard.adapters.notebook import to_html

    return to_html(subject)


DrawnInNotebooks.to_html = _drawn
