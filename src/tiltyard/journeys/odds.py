"""The chance of reaching the next rest."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.query import stand_in
from tiltyard.analysis.sampling.tally import margin, wilson_interval
from tiltyard.bots.worlds import Worlds, worlds_behind
from tiltyard.engine.errors import listing
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin, position_at
from tiltyard.engine.wording import percent, sampled_percent
from tiltyard.files.encounter import Encounter
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.stretch import Stretch, stretch_of
from tiltyard.solver.results import MOST_CUT_OFF, cut_off_sentence
from tiltyard.solver.series import SeriesState

StatePair = tuple[Any, Any]
"""A state of the first fight, and that of its scene."""

_STATES_UNASKED = 100_000
_TRIALS = range(12, 1000)
_EFFORT = 100_000
"""The bots' work, counted as the estimate of a single fight counts it."""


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
    cut_off: float | None = None
    """The share of trials in which a fight was stopped, and which might have ended either way."""
    policy: str = ""
    """The policy that played an estimate's trials."""
    note: str = ""

    @property
    def figure(self) -> str:
        if self.interval is None:
            return percent(self.chance)
        low, high = (percent(end, 0, exact=False) for end in self.interval)
        if (self.cut_off or 0) > MOST_CUT_OFF:
            return f"unknown ({low} to {high})"
        middle = sampled_percent(self.chance, 0)
        return f"{'about ' * middle[0].isdigit()}{middle} ({low} to {high})"

    @property
    def basis(self) -> str:
        if self.method == "exact":
            return "Exact, with best play for the whole stretch."
        return (
            f"An estimate with its 95% interval, from {self.trials:,} tries by the {self.policy} "
            f"bot, which saves nothing for later fights. {self.note}"
        )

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
    return _estimate(stretch, place, found) if isinstance(found, Unsolved) else found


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
    return worlds_behind(game, position_at(game, place[0], ignore, place[1]), ())


def _estimate(stretch: Stretch, place: StatePair | None, unsolved: Unsolved) -> StretchOdds:
    from tiltyard.analysis.sampling.playouts import SeededFights

    games = stretch.games
    policies = [stand_in(game) for game in games]
    players = [
        SeededFights(game, [policy] * len(game.sides), seed=0, series=number or None)
        for number, (game, policy) in enumerate(zip(games, policies, strict=True))
    ]
    openings = _openings(stretch, place)
    trials = arrivals = cut_off = effort = 0
    while trials < _TRIALS.start or (effort < _EFFORT and trials < _TRIALS.stop):
        position = players[0].pick(trials, openings.positions, openings.chances)
        for number, game in enumerate(games):
            fight = players[number].play(trials, position)
            effort += fight.effort
            cut_off += fight.end is None
            if fight.end is None or fight.end.winner != game.sides[0]:
                break
            if number + 1 < len(games):
                following = stretch.following(SeriesState(number, fight.position.state))
                position = position_at(games[number + 1], following.state, ignore)
        else:
            arrivals += 1
        trials += 1
    interval = wilson_interval(arrivals, trials, cut_off) if openings.whole else (0.0, 1.0)
    limit, note = games[0].round_limit(), f"It is not solved exactly, because {unsolved.reason}."
    return StretchOdds(
        goal=stretch.goal,
        fights=len(games),
        method="estimate",
        chance=arrivals / trials,
        error=margin(arrivals / trials, interval),
        interval=interval,
        cut_off=cut_off / trials or None,
        trials=trials,
        policy=listing(dict.fromkeys(policy.name for policy in policies)),
        note=f"{note} {cut_off_sentence(cut_off / trials, limit)}".strip(),
    )
