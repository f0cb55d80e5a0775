"""Chances, counts and sides as words. What is not certain never looks it."""

MOST_MARKS = 12
"""A tally of more could not be counted by eye, and shows only its figures."""

ABBREVIATIONS = ("hp", "sp", "fp", "ap", "mp", "xp", "ac")
_ROUNDING_NOISE = 1e-13
"""A sum of a few floats can miss 0 or 1 by this much without the fight being in any doubt."""


def percent(chance: float, digits: int = 1, *, exact: bool = True) -> str:
    """Such as "61.8%". Only a certainty is "100%" or "0%", and an estimate is never one."""
    if exact and chance <= _ROUNDING_NOISE:
        return "0%"
    if exact and chance >= 1 - _ROUNDING_NOISE:
        return "100%"
    step = 10.0**-digits
    if 100 * chance < step:
        return f"<{step:.{digits}f}%"
    if 100 * chance > 100 - step:
        return f">{100 - step:.{digits}f}%"
    return f"{100 * chance:.{digits}f}%"


def sampled_percent(share: float, digits: int = 1) -> str:
    """A share of some sampled fights. None of them, or all, sets no bound on the true chance."""
    return f"~{share:.0%}" if share in (0, 1) else percent(share, digits, exact=False)


def interval_ends(interval: tuple[float, float]) -> tuple[str, str]:
    """Write the ends of an interval in whole points, unless they would then read the same."""
    low, high = interval
    digits = int(percent(low, 0) == percent(high, 0))
    return percent(low, digits), percent(high, digits)


def score_figure(score: float, method: str, digits: int = 1, end: float | None = None) -> str:
    """Write a score. The bot's opinion is only good to whole points, and gets a tilde.

    The score at the `end` of a fight that was won or lost is no longer an opinion.
    """
    if method == "exact" or (score == end and end in (0, 1)):
        return percent(score, digits)
    figure = percent(score, 0, exact=False)
    return f"~{figure}" if figure[0].isdigit() else figure


def mean_figure(mean: float, digits: int = 1) -> str:
    """Such as "6.2". One too large to read digit by digit is written as "1.9e+30"."""
    return f"{mean:,.{digits}f}" if mean < 1e9 else f"{mean:.3g}"


def signed(change: float, form: str = "") -> str:
    """Such as "−4" or "+1.5", with a true minus sign."""
    return f"{change:+{form}}".replace("-", "−") if change else f"{0:{form}}"


def in_words(key: str) -> str:
    """Such as "HP per vitality". A key of one or two letters is taken for an abbreviation."""
    words = key.split("_")
    return " ".join(one.upper() if one in ABBREVIATIONS or len(key) < 3 else one for one in words)


def label_for(figure: str) -> str:
    """Such as "HP" or "Fight Dice"."""
    return " ".join(word if word.isupper() else word.title() for word in in_words(figure).split())


def counted(number: float, noun: str) -> str:
    """Such as "1 round" or "2.5 rounds"."""
    figure = f"{number:,}".removesuffix(".0")
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def margin_text(error: float) -> str:
    """How far a chance may be out, such as "±2.5 points"."""
    return f"±{counted(float(f'{100 * error:.2g}'), 'point')}"


def times_in(chance: float) -> str:
    """A chance as people say it, such as "3 times in 4" or "1 time in 20"."""
    if chance >= 0.97:
        return "nearly every time" if chance < 1 - _ROUNDING_NOISE else "every time"
    if chance < 0.15:
        return f"1 time in {float(f'{1 / chance:.1g}'):.0f}" if chance > 0.002 else "hardly ever"
    fractions = [(round(chance * whole), whole) for whole in (2, 3, 4, 5, 6, 10)]
    part, whole = min([*fractions, (19, 20)], key=lambda one: abs(one[0] / one[1] - chance))
    return "half the time" if whole == 2 else f"{counted(part, 'time')} in {whole}"


def side_label(side: str) -> str:
    """A side may be called "dead" or "host", so its name never stands alone."""
    return f"“{side}” side"


def victory(winner: str | None) -> str:
    return "Nobody wins" if winner is None else f"Victory for the {side_label(winner)}"
