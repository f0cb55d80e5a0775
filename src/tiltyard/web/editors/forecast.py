"""The odds of a draft, as a worker process works them out for the encounter builder."""

from dataclasses import replace
from typing import Any, Literal

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.odds import estimate, solved_odds
from tiltyard.analysis.query import Query
from tiltyard.engine.game import AnyGame
from tiltyard.files.encounter import Encounter
from tiltyard.solver.results import Odds

Effort = Literal["quick", "thorough"]

_QUICK_STATES = 20_000
_QUICK_SHARE = 0.12
"""A quick estimate gets this share of the work that `odds` puts into one."""


def work_out(encounter: Encounter, effort: Effort) -> Odds:
    """Give the odds as `odds` does, from less work if `quick`."""
    states, share = (_QUICK_STATES, _QUICK_SHARE) if effort == "quick" else (None, 1.0)
    query = Query.opening(encounter.game, None, states)
    if isinstance(found := answer(query), Unsolved):
        return estimate(encounter, query, found, effort=share, jobs=1).odds
    return replace(solved_odds(query, found), chooser=None, actions=())


def for_the_builder(game: AnyGame, odds: Odds) -> dict[str, Any]:
    """Give the JSON of some odds, with the texts that the builder shows."""
    digits, chances = int(odds.method == "exact"), [*odds.win.items(), (None, odds.no_winner)]
    costs = None if odds.unknown else odds.costs
    return odds.to_dict() | {
        "shown": [{"side": s, "chance": p, "text": odds.figure(s, digits)} for s, p in chances],
        "cut_off_note": odds.cut_off_note,
        "prospect": odds.prospect(game, game.sides[0]),
        "cost_rows": costs.table() if costs else [],
        "time_at_the_table": costs.time_at_the_table() if costs else "",
    }
