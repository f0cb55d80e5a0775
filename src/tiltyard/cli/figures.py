"""Chances as words and bars."""

from rich.text import Text

from tiltyard.engine.figures import counted, percent, score_figure

__all__ = ["bar", "counted", "percent", "score_figure"]


def bar(share: float, width: int, style: str = "cyan") -> Text:
    # Not the full block, which would run into the bar above.
    filled = round(min(max(share, 0), 1) * width)
    return Text.assemble(("▆" * filled, style), ("·" * (width - filled), "dim"))
