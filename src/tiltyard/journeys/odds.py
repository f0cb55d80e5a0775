"""The chance of reaching the next rest."""

from dataclasses import asdict, dataclass
from math import prod
from typing import Any, Literal

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.sampling.tally import margin
from tiltyard.engine.errors import listing
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin, position_at
from tiltyard.engine.wording import interval_ends, percent, sampled_percent
from tiltyard.fight.worlds import MANY_WORLDS, Worlds, worlds_behind
from tiltyard.files.encounter import Encounter
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.stretch import Stretch, stretch_of
from tiltyard.solver.results import MOST_CUT_OFF, is_vague

StatePair = tuple[Any, Any]
"""A state of the first fight, and that of its scene."""

_STATES_UNASKED = 100_000


@dataclass(frozen=True, kw_only=True)
class StretchOdds:
    goal: str
    fights: int
    """How many fights must all be won."""
    method: Literal["exact", "estimate"]
    chance: float
    error: float
    """How far the chance may be out: for certain if it is exact, and otherwise at 95%."""
    interval: tuple[float, float] | None = None
    trials: int | None = None
    """Each fight of an estimate was played at least so many times."""
    cut_off: float | None = None
    """The largest share of a fight's trials that were stopped, and might have ended either way."""
    reply_gain: float | None = None
    """The most that a side gained in any fight, by training against the bots."""
    policy: str = ""
    """The policy that played an estimate's trials."""
    note: str = ""

    @property
    def figure(self) -> str:
        if self.interval is None:
            return percent(self.chance)
        low, high = interval_ends(self.interval)
        if (self.cut_off or 0) > MOST_CUT_OFF:
            return f"unknown ({low} to {high})"
        if is_vague(self.error, self.cut_off or 0, self.reply_gain or 0):
            return f"{low} to {high}"
        middle = sampled_percent(self.chance, 0)
        return f"{'about ' * middle[0].isdigit()}{middle} ({low} to {high})"

    @property
    def basis(self) -> str:
        if self.method == "exact":
            return "Exact, with best play for the whole stretch."
        saving = " To save something for a later fight might do better." * (self.fights > 1)
        return f"An estimate for the {self.policy} policy, one fight at a time.{saving} {self.note}"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value not in (None, "")}


def stretch_odds(
    journey: Journey,
    start: int = 0,
    first: Encounter | None = None,
    place: StatePair | None = None,
    max_states: int | None = None,
) -> StretchOdds:
    """The odds from the next fight at stop `start`: fresh, or as `first` has it, from `place`."""
    stretch = stretch_of(journey, start, first.game if first else None)
    found = exact_odds(stretch, place, max_states)
    return _estimate(stretch, place, found, max_states) if isinstance(found, Unsolved) else found


def quick_odds(
    journey: Journey, start: int, first: Encounter | None, place: StatePair | None
) -> StretchOdds | None:
    """The exact odds, if a moment's solving finds them, for showing unasked."""
    stretch = stretch_of(journey, start, first.game if first else None)
    found = exact_odds(stretch, place, _STATES_UNASKED)
    return None if isinstance(found, Unsolved) else found


def exact_odds(
    stretch: Stretch, place: StatePair | None, max_states: int | None, **how: Any
) -> StretchOdds | Unsolved:
    openings = _openings(stretch, place)
    if isinstance(solution := stretch.answer(openings, max_states, **how), Unsolved):
        return solution
    return StretchOdds(
        goal=stretch.goal,
        fights=len(stretch.games),
        method="exact",
        chance=solution.score(stretch.position_of(openings.positions[0]), 0),
        error=float(solution.tables.error),
    )


def _openings(stretch: Stretch, place: StatePair | None) -> Worlds:
    """What the first fight's position may be, to a spectator who sees `place`."""
    game = stretch.games[0]
    if place is None:
        return Worlds.only(begin(game, ignore))
    return worlds_behind(game, position_at(game, place[0], ignore, place[1]), (), MANY_WORLDS)


def _estimate(
    stretch: Stretch, place: StatePair | None, unsolved: Unsolved, max_states: int | None
) -> StretchOdds:
    from tiltyard.journeys.estimate import estimates

    fights = list(estimates(stretch, _openings(stretch, place), unsolved, max_states))
    chance, low, high = map(prod, zip(*(one.wins for one in fights), strict=True))
    note = f"It is not solved exactly, because {unsolved.reason}."
    worst = max((one.odds for one in fights), key=lambda odds: odds.cut_off)
    return StretchOdds(
        goal=stretch.goal,
        fights=len(stretch.games),
        method="estimate",
        chance=chance,
        error=margin(chance, (low, high)),
        interval=(low, high),
        cut_off=worst.cut_off or None,
        reply_gain=max(one.odds.reply_gain for one in fights) or None,
        trials=min(one.odds.fights or 0 for one in fights),
        policy=listing(
            dict.fromkeys(name for one in fights for name in one.odds.policies.values())
        ),
        note=f"{note} {worst.cut_off_note}".strip(),
    )
