"""What a person is being asked, and its menu as a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tiltyard.analysis.results import Odds
from tiltyard.cli.figures import bar, percent
from tiltyard.cli.terminal.advice import Advice
from tiltyard.cli.terminal.menu import Menu, Row
from tiltyard.engine.prompts import Action

_BAR_WIDTH = 10


@dataclass
class Screen:
    label: str
    """Stands before the cursor."""
    title: str
    hint: str
    board: Callable[[Action | None], RenderableType]
    """The fight, with a preview of an action."""
    menu: Menu = field(default_factory=lambda: Menu(()))
    seat: int | None = None
    advice: Advice | None = None
    score_meaning: str = ""
    notice: str = ""
    """Why the last line was not taken."""
    draft: str = ""
    """The start of an answer that has yet to be narrowed down."""
    shown: bool = False

    @property
    def odds(self) -> Odds | None:
        return self.advice.odds if self.advice else None

    def heading(self) -> Text:
        title = Text(self.title, "bold")
        if self.advice is None:
            return title
        if self.advice.failure:
            return Text.assemble(title, (f" · no advice: {self.advice.failure}", "yellow"))
        if self.odds is None:
            return Text.assemble(title, (" · working out the chances…", "dim"))
        method = self.odds.method, "green" if self.odds.method == "exact" else "yellow"
        return Text.assemble(title, (f" · {self.score_meaning} · ", "dim"), method)

    def table(
        self, rows: Sequence[Row], width: int, marked: Row | None = None, *, wrap: bool = True
    ) -> Table:
        """Some rows of the menu. Without `wrap`, each takes one line."""
        scores = {one.action: one.score for one in self.odds.actions} if self.odds else {}
        labels = [f"{row.text} …" if row.is_group else row.text for row in rows]
        remarks = [self._remark(row, scores) for row in rows]
        longest = max(map(cell_len, labels), default=0)
        # The figures' room is kept from the start, so that nothing moves when they arrive.
        spare = width - longest - max(map(cell_len, remarks), default=0) - 24
        table = Table.grid(padding=(0, 2), expand=True)
        table.add_column(justify="right", width=4, no_wrap=True)
        table.add_column(width=min(longest, width // 2), no_wrap=not wrap)
        if self.advice:
            table.add_column(no_wrap=True, width=13 + (_BAR_WIDTH + 1) * (spare > _BAR_WIDTH))
        table.add_column(ratio=1, no_wrap=not wrap)
        for row, label, remark in zip(rows, labels, remarks, strict=True):
            pointer = "▸ " if row == marked else ""
            cells = [
                Text(f"{pointer}{row.number or ' '}", "cyan"),
                Text.assemble((label, "bold reverse" if row == marked else "bold")),
                *([self._figure(row, scores, spare > _BAR_WIDTH)] if self.advice else []),
                Text(remark, "dim"),
            ]
            table.add_row(*cells)
        return table

    def _remark(self, row: Row, scores: dict[str, float]) -> str:
        if not row.is_group:
            return self.menu.describe(row.text)
        best = next((action for action in scores if action in row.members), None)
        return f"{len(row.members)} ways" + (f", led by {best}" if best else "")

    def _figure(self, row: Row, scores: dict[str, float], with_bar: bool) -> Text:
        known = [scores[action] for action in row.members if action in scores]
        if not (self.odds and known):
            return Text("     …" if self.advice and not self.advice.arrived else "", "dim")
        exact, best = self.odds.method == "exact", self.odds.actions[0].action in row.members
        colour = "green" if best else "cyan"
        figure = percent(max(known), 1 if exact else 0, exact=exact)
        if not exact and figure[0].isdigit():
            figure = f"~{figure}"
        return Text.assemble(
            (f"{figure:>6} ", "bold green" if best else ""),
            bar(max(known), _BAR_WIDTH, colour) + " " if with_bar else "",
            ("★ best" if best else "", colour),
        )


class Keyboard(Protocol):
    live: bool
    """Whether a person is typing, at a terminal that can redraw."""

    def ask(self, screen: Screen) -> str:
        """One line. Raises `EOFError` or `KeyboardInterrupt` when the person leaves."""
