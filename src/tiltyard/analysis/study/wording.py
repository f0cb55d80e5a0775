"""Measures and sides as words. An estimate always carries its interval."""

from tiltyard.analysis.study.measures import Measure
from tiltyard.engine.game import AnyGame
from tiltyard.engine.seats import members
from tiltyard.engine.wording import interval_ends, percent, sampled_percent, side_label
from tiltyard.files.labels import field_in_words
from tiltyard.solver.policy import SELF_TAUGHT
from tiltyard.solver.results import Odds


def figure(measure: Measure) -> str:
    """A chance without its interval, to no more digits than it deserves."""
    return sampled_percent(measure.value, 0) if measure.interval else percent(measure.value)


def chance(measure: Measure) -> str:
    """Write a chance, as in "57.7%" or "58% (51% to 64%)"."""
    if measure.interval is None:
        return figure(measure)
    low, high = interval_ends(measure.interval)
    return f"{figure(measure)} ({low} to {high})"


def chance_of_winning(odds: Odds, side: str) -> str:
    """Write it as `chance` does, unless the odds give no single figure."""
    is_open = odds.unknown or odds.is_only_a_range
    return odds.figure(side) if is_open else chance(Measure.of_wins(odds, side))


def mean_length(odds: Odds) -> str:
    """The words that follow "a fight that ends"."""
    return f"takes {odds.rounds_figure()} rounds on average"


def signed_points(change: float) -> str:
    """Write a change in points. Only no change at all is "0"."""
    if not change:
        return "0"
    size = 100 * abs(change)
    sign = "+" if change > 0 else "\N{MINUS SIGN}"
    return f"{sign}<0.1" if size < 0.1 else f"{sign}{size:.1f}"


def change(measure: Measure) -> str:
    """Write a change, as in "+4.2" or "+4.2 (+1.0 to +7.4)"."""
    if measure.interval is None:
        return signed_points(measure.value)
    return f"{signed_points(measure.value)} ({' to '.join(map(signed_points, measure.interval))})"


def points(measure: Measure) -> str:
    """The size of a clear change, such as "4.2 points (1.0 to 7.4)"."""
    low, high = sorted(100 * abs(bound) for bound in measure.bounds)
    spread = f" ({low:.1f} to {high:.1f})" if measure.interval else ""
    return f"{signed_points(measure.value)[1:]} points{spread}"


def who(game: AnyGame, side: str, *, opening: bool = False) -> str:
    """A singular noun for a side. `opening` is for the start of a sentence."""
    names = members(game, side)
    if len(names) == 1:
        return names[0] if names[0] == side else f"{names[0]} ({side})"
    return f"{'The' if opening else 'the'} {side_label(side)}"


def player(policy: str | None) -> str:
    """Who plays sampled fights under a policy."""
    return "the self-taught bot" if policy in SELF_TAUGHT else f"the {policy} policy"


def subject_of(game: AnyGame, side: str, subject: str, owner: str = "") -> str:
    """Name an action, a style or, with an `owner`, a stat, and say whose it is."""
    if owner:
        return f"{owner}'s {field_in_words(game, subject)}"
    return f"{quoted(subject)} for {who(game, side)}"


def quoted(action: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{action}\N{RIGHT DOUBLE QUOTATION MARK}"
