"""How every benchmark reports: a figure, its target, whether that was met, and any peer's."""

from itertools import tee
from typing import NamedTuple

_WIDTHS = (54, 19, 11, 6, 18, 10)


class Figure(NamedTuple):
    name: str
    measured: str
    target: str = ""
    met: bool | None = None
    peer: str = ""
    lead: float | None = None
    """How many times better ours is than the peer's. Below 1, the peer wins."""

    @classmethod
    def of(cls, name, value, unit):
        return cls(name, amount(value, unit))

    @classmethod
    def at_most(cls, name, value, target, unit):
        return cls(name, amount(value, unit), f"≤ {amount(target)}", value <= target)

    @classmethod
    def at_least(cls, name, value, target, unit):
        return cls(name, amount(value, unit), f"≥ {amount(target)}", value >= target)

    def beside(self, peer, lead=None):
        return self._replace(peer=peer, lead=lead)


def amount(value, unit=""):
    return f"{value:{',.0f' if value >= 100 else '.3g'}} {unit}".rstrip()


def rows(figures):
    """A Markdown table, padded so that it reads as well in a terminal."""
    yield _row("figure", "measured", "target", "", "peer", "our lead")
    yield _row(*("-" * width for width in _WIDTHS))
    for name, measured, target, met, peer, lead in figures:
        verdict = "" if met is None else "met" if met else "MISSED"
        name = f"· {name.strip()}" if name.startswith(" ") else name
        yield _row(
            name, measured, target, verdict, peer, "" if lead is None else amount(lead, "times")
        )


def show(figures):
    """Print each figure as it comes. Gives the exit status: 1 if a target was missed."""
    shown, judged = tee(figures)
    for row in rows(shown):
        print(row, flush=True)
    missed = [one.name.strip() for one in judged if one.met is not None and not one.met]
    print(f"\nMISSED: {'; '.join(missed)}" if missed else "\nNo target was missed.")
    return int(bool(missed))


def _row(*cells):
    return f"| {' | '.join(map(str.ljust, cells, _WIDTHS))} |"
