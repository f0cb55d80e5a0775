"""What a sweep can show of a fight's odds, and a tuning can aim at, by keys like `party.falls`."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from tiltyard.engine.errors import InputError, shown, suggest
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import health_of
from tiltyard.engine.names import fold, match
from tiltyard.engine.wording import counted, label_for, mean_figure, percent, side_label
from tiltyard.solver.results import Odds

_TITLES = {
    "rounds": "Mean rounds",
    "minutes": "Minutes at the table",
    "rolls": "Mean rolls",
    "decisions": "Mean decisions",
}


@dataclass(frozen=True)
class Metric:
    what: str
    """One of "wins", "falls", "dealt" and the lengths, or else the name of a figure."""
    side: str = ""
    name: str = ""
    """A combatant's. A metric with neither a side nor a name is of the whole fight."""

    @classmethod
    def called(cls, game: AnyGame, key: str) -> "Metric":
        """Find the metric that a key spells, or raise an error that gives the choices."""
        known = {fold(one.key): one for one in reversed([*metrics_of(game)])}
        if found := known.get(fold(key)):
            return found
        who, dot, what = key.rpartition(".")
        if not dot:
            keys = [one.key for one in metrics_of(game) if not one.name]
            raise InputError(f"there is no side or figure {shown(key)}. {suggest(key, keys)}")
        who = match(who, [*game.sides, *game.names], "side or combatant called")
        its = [one.what for one in metrics_of(game) if one.key.startswith(f"{who}.")]
        return known[fold(f"{who}.{match(what, its, f'figure for {who} called')}")]

    @property
    def key(self) -> str:
        who = self.side or self.name
        return who if self.is_win else f"{who}.{self.what}" if who else self.what

    @property
    def is_win(self) -> bool:
        return self.what == "wins" and not self.name

    @property
    def is_chance(self) -> bool:
        return self.is_win or self.what == "falls"

    @property
    def is_length(self) -> bool:
        return self.what in _TITLES and not self.name

    @property
    def title(self) -> str:
        if self.is_chance:
            return f"Chance that {self._event}"
        return _TITLES[self.what] if self.is_length else self._unit[0].upper() + self._unit[1:]

    @property
    def heading(self) -> str:
        """A title short enough for a column."""
        what = self.what.replace("_", " ")
        return f"{self.side or self.name}: {what}" if self.side or self.name else what.capitalize()

    @property
    def _event(self) -> str:
        if self.is_win:
            return f"the {side_label(self.side)} wins"
        somebody = f"somebody on the {side_label(self.side)}" if self.side else "anybody"
        return f"{self.name or somebody} falls"

    @property
    def _unit(self) -> str:
        if self.what == "dealt":
            return f"damage dealt by {self.name}"
        return f"{label_for(self.what)} left to {self.name}"

    def value(self, odds: Odds | None) -> float | None:
        """Read it. There is none if the odds are unknown, or lack it."""
        if odds is None or odds.unknown:
            return None
        if self.is_win:
            return odds.win.get(self.side)
        if self.is_length and self.what == "rounds":
            return odds.rounds
        if not (costs := odds.costs):
            return None
        if self.is_length:
            return costs.minutes() if self.what == "minutes" else getattr(costs, self.what)
        if not self.name:
            return costs.falls.get(self.side) if self.side else costs.anybody_falls
        if not (one := costs.combatants.get(self.name)):
            return None
        return {**one.ends_with, "falls": one.falls, "dealt": one.dealt}.get(self.what)

    def bounds(self, odds: Odds) -> tuple[float, float]:
        """Where its true value lies. A mean is taken to be as unsure as that of the rounds."""
        value, costs = self.value(odds) or 0.0, odds.costs
        if self.is_win:
            return odds.intervals.get(self.side, (value, value))
        if self.is_chance:
            reach = max(costs.error if costs else 0, odds.error * bool(odds.fights))
            return max(value - reach, 0), min(value + reach, 1)
        reach = abs(value) * (odds.rounds_error or 0) / (odds.rounds or 1)
        return value - reach, inf if odds.cut_off else value + reach

    def text(self, odds: Odds | None, digits: int = 1) -> str:
        """Write it for a cell of a table. An estimate has a tilde."""
        if odds is None or odds.unknown:
            return "unknown" if odds else "failed"
        if (value := self.value(odds)) is None:
            return "endless" if self.is_length and odds.rounds is None else "–"
        figure = self._figure(odds, value, digits)
        costs = None if self.is_win or self.key == "rounds" else odds.costs
        return "~" * ((costs or odds).method == "estimate" and figure[0].isdigit()) + figure

    def _figure(self, odds: Odds, value: float, digits: int = 1) -> str:
        if self.is_win:
            return odds.figure(self.side, digits)
        return odds.costs.figure(value) if self.is_chance and odds.costs else mean_figure(value)

    def amount(self, figure: str, named: bool = True) -> str:
        """Put a figure in words, as in "65% for the party". A side may go without being `named`."""
        if self.is_win:
            return figure + f" for the {side_label(self.side)}" * named
        if self.is_chance:
            whose = f"a fall on the {side_label(self.side)}" if self.side else "anybody's fall"
            return f"{figure} for {f'the fall of {self.name}' if self.name else whose}"
        if self.is_length:
            return f"{figure} {self.what.removesuffix('s' * (figure == '1'))}"
        return f"{figure} {self._unit}"

    def found(self, odds: Odds, named: bool = True) -> str:
        """Put its value in words, with an estimate's interval."""
        figure, (low, high) = self._figure(odds, self.value(odds) or 0), self.bounds(odds)
        if self.is_chance and low < high and not (self.is_win and odds.is_only_a_range):
            figure += f" ({percent(low)} to {percent(high)})"
        elif self.key == "rounds":
            figure = odds.rounds_figure()
        return self.amount(figure, named)

    def excess(self, gap: float, named: bool = True) -> str:
        """Say how far it is from what was wanted, as in "35 points too low". Empty if it is not."""
        if not (size := abs(round(gap * (100 if self.is_chance else 1), 1))):
            return ""
        if self.is_length:
            ways = ("short", "long") if self.what in ("rounds", "minutes") else ("few", "many")
            return f"{self.amount(f'{size:g}')} too {ways[gap > 0]}"
        figure = counted(size, "point") if self.is_chance else f"{size:g}"
        figure += " too high" if gap > 0 else " too low"
        return self.amount(figure, named) if self.is_chance else f"{figure} for {self.key}"


def metrics_of(game: AnyGame) -> Iterator[Metric]:
    """List them all. Of two with one key, the earlier is meant."""
    yield from (Metric(what, side) for what in ("wins", "falls") for side in game.sides)
    yield from map(Metric, (*_TITLES, "falls"))
    state, dealt = game.start(ignore), ["dealt"] * bool(health_of(game))
    for seat, name in enumerate(game.names):
        status = game.status(state, seat)
        figures = (key for key, value in status.items() if isinstance(value, int | float))
        yield from (Metric(what, name=name) for what in ("falls", *dealt, *figures))
