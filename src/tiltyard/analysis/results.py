"""What an analysis reports."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from tiltyard.engine.game import AnyGame
from tiltyard.engine.notebooks import DrawnInNotebooks
from tiltyard.engine.prompts import Over


def final_score(game: AnyGame, end: Over, side: int) -> float:
    if end.winner is None:
        return game.no_winner_worth(side)
    return float(end.winner == game.sides[side])


@dataclass(frozen=True)
class ScoredAction:
    action: str
    score: float
    """The chooser's chance of winning, plus the worth to them of a fight that nobody wins."""


def ranked(scores: Mapping[Hashable, float], pick: Hashable = None) -> tuple[ScoredAction, ...]:
    """Best first. `pick` is the action that best play takes, which leads among its equals."""
    order = sorted(scores, key=lambda action: (action != pick, -scores[action]))
    ceiling = 1.0 if pick is None else scores[pick]
    # An equal may lie above the pick by rounding alone.
    return tuple(ScoredAction(str(action), min(scores[action], ceiling)) for action in order)


@dataclass(frozen=True, kw_only=True)
class Odds(DrawnInNotebooks):
    method: Literal["exact", "estimate"]
    win: dict[str, float]
    """By side."""
    no_winner: float
    """The chance of a draw or of a fight without end."""
    rounds: float | None
    """The mean length of the fights that end, counted from the fight's first round."""
    error: float
    """Exact: a bound on the error in a score. Estimate: the widest 95% half-width of a chance."""
    policies: dict[str, str]
    """By side: the policy that these figures assume."""
    chooser: str | None = None
    actions: tuple[ScoredAction, ...] = ()
    """At a choice, the chooser's actions, best first."""
    fights: int | None = None
    """How many fights an estimate rests on."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For an estimate, each side's 95% interval."""
    rounds_error: float | None = None
    """For an estimate, the 95% half-width of `rounds`."""
    round_limit: int | None = None
    """Where sampled fights were cut off and counted as `no_winner`, if they were."""
    note: str = ""
    """Why this is an estimate, when exact odds were asked for."""

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, without the keys that do not apply."""
        always = ("no_winner", "rounds", "error")
        return {key: value for key, value in asdict(self).items() if value or key in always}
