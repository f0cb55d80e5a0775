"""How every benchmark reports: a figure, its target, and whether that was met."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    measured: str
    target: str = ""
    met: bool | None = None

    @classmethod
    def at_most(cls, name, value, target, unit):
        return cls(name, f"{_number(value)} {unit}", f"≤ {_number(target)}", value <= target)

    @classmethod
    def at_least(cls, name, value, target, unit):
        return cls(name, f"{_number(value)} {unit}", f"≥ {_number(target)}", value >= target)


def show(figures):
    """Print each figure as it comes. Gives the exit status: 1 if a target was missed."""
    missed = False
    for name, measured, target, met in figures:
        verdict = "" if met is None else "met" if met else "MISSED"
        print(f"{name:52} {measured:34} {target:12} {verdict}".rstrip(), flush=True)
        missed |= verdict == "MISSED"
    return int(missed)


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
