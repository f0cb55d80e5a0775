"""What a designer wants of a fight, and how far some odds are from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import hypot, inf, isfinite
from typing import Any

from tiltyard.analysis.balance.metrics import Metric
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import match
from tiltyard.engine.wording import percent
from tiltyard.solver.results import Odds

WEIGHT_OF_A_MEAN = 1 / 3
"""A fight 15% too long or too short misses by as much as a chance that is 5 points out."""
_ROUNDS = Metric("rounds")


@dataclass(frozen=True)
class Target:
    aims: dict[Metric, float]

    @classmethod
    def of(
        cls,
        game: AnyGame,
        win: Mapping[str, float],
        rounds: float | None,
        costs: Mapping[str, float],
    ) -> "Target":
        aims = {Metric("wins", match(s, game.sides, "side called")): p for s, p in win.items()}
        aims |= {Metric.called(game, key): wanted for key, wanted in costs.items()}
        aims |= {} if rounds is None else {_ROUNDS: rounds}
        if not aims:
            side = game.sides[0]
            raise InputError(
                f"there is no target. Give a chance ({side}=0.65), a cost ({side}.falls=0.25) "
                "or a length (rounds=6, minutes=20)."
            )
        for metric, wanted in aims.items():
            _check(metric, wanted)
        if sum((chances := cls(aims).win).values()) > 1 + 1e-9:
            raise InputError(f"the targets for {listing(chances, 'and')} add up to more than 100%.")
        return cls(aims)

    @property
    def win(self) -> dict[str, float]:
        return {metric.side: chance for metric, chance in self.aims.items() if metric.is_win}

    @property
    def rounds(self) -> float | None:
        return self.aims.get(_ROUNDS)

    def miss(self, odds: Odds | None, doubt: int = 0) -> float:
        """How far off some odds are. A `doubt` of -1 or 1 gives the least or most it could be."""
        gaps = []
        for metric, wanted in self.aims.items():
            if odds is None or (value := metric.value(odds)) is None:
                return inf
            low, high = metric.bounds(odds) if doubt else (value, value)
            least, most = max(low - wanted, wanted - high, 0), max(wanted - low, high - wanted)
            weight = 1 if metric.is_chance else WEIGHT_OF_A_MEAN / max(abs(wanted), 1)
            gaps.append(weight * (least if doubt < 0 else most))
        return hypot(*gaps)

    def outcome(self, odds: Odds) -> str:
        """What some odds give for each aim, with a chance of winning and the length in any case."""
        first = [] if self.win else [Metric("wins", next(iter(odds.win)))]
        metrics = (one for one in (*first, *self.aims) if one != _ROUNDS)
        named = len(self.win) != 1 or sum(metric.is_chance for metric in self.aims) > 1
        found = listing((one.found(odds, named) for one in metrics), "and")
        return found if odds.rounds is None else f"{found} in {_ROUNDS.found(odds)}"

    def shortfall(self, odds: Odds) -> str:
        """How far each aim is missed, such as "35 points too low". Empty if none is."""
        named = sum(metric.is_chance for metric in self.aims) > 1
        gaps = (one.excess((one.value(odds) or 0) - aim, named) for one, aim in self.aims.items())
        return listing(filter(None, gaps), "and")

    def to_dict(self) -> dict[str, Any]:
        costs = {
            one.key: aim for one, aim in self.aims.items() if not one.is_win and one != _ROUNDS
        }
        return {"win": self.win, "rounds": self.rounds} | ({"costs": costs} if costs else {})

    def __str__(self) -> str:
        amounts = (
            metric.amount(percent(aim).replace(".0%", "%") if metric.is_chance else f"{aim:g}")
            for metric, aim in self.aims.items()
        )
        return listing(amounts, "and")


def _check(metric: Metric, wanted: float) -> None:
    what, hint = "the " * metric.is_length + metric.key, ""
    if metric.is_chance:
        fits, rule = 0 <= wanted <= 1, "from 0 to 1"
        hint = f" Did you mean {wanted:g}%?" if 1 < wanted <= 100 else ""
    elif metric.is_length:
        fits, rule = 0 < wanted < inf, "above 0"
    else:
        fits, rule = isfinite(wanted), "a number"
    if not fits:
        raise InputError(f"the target for {what} must be {rule}, not {wanted:g}.{hint}")


def read_targets(texts: Iterable[str], game: AnyGame) -> dict[str, float]:
    """Read texts like `party=0.65`, `party.falls=25%` and `rounds=6`."""
    targets, side = {}, game.sides[0]
    for text in texts:
        key, _, figure = map(str.strip, text.rpartition("="))
        try:
            number = read_figure(figure)
        except ValueError:
            key = ""
        if not key:
            raise InputError(f"--target {text}: write {side}=0.65, {side}.falls=25% or rounds=6.")
        if figure.endswith("%") and not Metric.called(game, key).is_chance:
            raise InputError(f"--target {text}: that is a mean and not a chance, so it takes no %.")
        targets[key] = number
    return targets


def read_figure(text: str) -> float:
    """Read a number such as 0.65 or 65%, or raise `ValueError`."""
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
