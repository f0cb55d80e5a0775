"""How every benchmark reports: a figure, its target, whether that was met, and any peer's."""

from typing import NamedTuple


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


def show(figures):
    """Print each figure as it comes. Gives the exit status: 1 if a target was missed."""
    _row("figure", "measured", "target", "", "peer", "our lead")
    missed = []
    for name, measured, target, met, peer, lead in figures:
        verdict = "" if met is None else "met" if met else "MISSED"
        _row(name, measured, target, verdict, peer, "" if lead is None else amount(lead, "times"))
        if verdict == "MISSED":
            missed.append(name.strip())
    print(f"\nMISSED: {'; '.join(missed)}" if missed else "\nNo target was missed.")
    return int(bool(missed))


def _row(*cells):
    print("{:56} {:21} {:11} {:6}  {:27} {}".format(*cells).rstrip(), flush=True)
