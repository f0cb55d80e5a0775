"""What a person is being asked, its menu as a picture, and the plain way to ask it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Protocol

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from tiltyard.cli.pictures import bar
from tiltyard.cli.terminal.advice import PendingAdvice
from tiltyard.cli.terminal.menu import ActionMenu, MenuRow
from tiltyard.engine.prompts import Action
from tiltyard.engine.wording import percent, score_figure
from tiltyard.solver.results import Odds, ScoredAction, in_the_mix

POINTER = "▸"
_BAR_WIDTH = 10
_FIGURE_WIDTH = len("100.0% ★ best")
_MOST_DESCRIBED = 24
_MIXING = "★ how often"


@dataclass
class Screen:
    label: str
    """The word before the cursor."""
    title: str
    hint: str
    board: Callable[[Action | None], RenderableType]
    """Draws the fight, with a preview of an action."""
    menu: ActionMenu = field(default_factory=lambda: ActionMenu(()))
    seat: int | None = None
    advice: PendingAdvice | None = None
    score_meaning: str = ""
    recap: str = ""
    """What the chooser has suffered, in case the board has pushed the story out of sight."""
    news_lines: int = 0
    """How many lines the story has gained since the chooser was last asked."""
    notice: str = ""
    """Why the last line was not taken."""
    draft: str = ""
    """The start of an answer that has yet to be narrowed down."""
    shown: bool = False
    reading: bool = False
    """Something was just printed to be read, so the board stands aside until the next key."""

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
        meaning = f"chance of {self.odds.goal}" if self.odds.goal else self.score_meaning
        mixing = f" · {_MIXING}" if in_the_mix(self.odds.actions) else ""
        return Text.assemble(title, (f" · {meaning} · ", "dim"), method, (mixing, "dim"))

    def table(
        self,
        rows: Sequence[MenuRow],
        width: int,
        marked: MenuRow | None = None,
        *,
        wrap: bool = True,
    ) -> Table:
        """Draw rows of the menu with their remarks. Without `wrap`, each takes one line."""
        remarks = [self._remark(row) for row in rows]
        longest = min(max((cell_len(row.label) for row in rows), default=0), width // 2)
        spare = width - longest - max(map(cell_len, remarks), default=0) - _FIGURE_WIDTH - 11
        with_bar = spare > _BAR_WIDTH
        table = Table.grid(padding=(0, 2), expand=True)
        table.add_column(justify="right", width=4, no_wrap=True)
        table.add_column(width=longest, no_wrap=not wrap)
        if self.advice:
            # The figures' room is kept from the start, so that nothing moves when they arrive.
            table.add_column(no_wrap=True, width=_FIGURE_WIDTH + (_BAR_WIDTH + 1) * with_bar)
        table.add_column(ratio=1, no_wrap=not wrap)
        for row, remark in zip(rows, remarks, strict=True):
            figure = [self._figure(row, with_bar, "★ best")] if self.advice else []
            table.add_row(*_key_and_label(row, marked), *figure, Text(remark, "dim"))
        return table

    def grid(self, rows: Sequence[MenuRow], width: int, marked: MenuRow | None = None) -> Text:
        """Draw rows of the menu in columns, without their remarks."""
        longest = max(cell_len(row.label) for row in rows)
        cells = []
        for row in rows:
            key, label = _key_and_label(row, marked)
            key.align("right", 4)
            label.align("left", longest)
            figure = self._figure(row, False, "★")
            figure.align("left", _FIGURE_WIDTH if self._mix() else 8 if self.advice else 0)
            cells.append(Text.assemble(key, "  ", label, figure))
        depth = ceil(len(cells) / max(1, width // cells[0].cell_len))
        lines = [Text().join(cells[line::depth]) for line in range(depth)]
        return Text("\n", no_wrap=True).join(lines)

    def _scored(self, row: MenuRow) -> ScoredAction | None:
        """Find the best of a row's actions."""
        scored = self.odds.actions if self.odds else ()
        return next((one for one in scored if one.action in row.members), None)

    def _mix(self) -> dict[str, str]:
        return in_the_mix(self.odds.actions if self.odds else ())

    def _remark(self, row: MenuRow) -> str:
        if not row.is_group:
            return self.menu.describe(row.text)
        scored = self._scored(row)
        return f"{len(row.members)} ways" + (f", led by {scored.action}" if scored else "")

    def _figure(self, row: MenuRow, with_bar: bool, mark: str) -> Text:
        scored = self._scored(row)
        if not (self.odds and scored):
            return Text("     …" if self.advice and not self.advice.arrived else "", "dim")
        best = scored is self.odds.actions[0]
        if scored.action in self._mix():
            shares = (one.chance or 0 for one in self.odds.actions if one.action in row.members)
            best, mark = True, f"★ {percent(sum(shares), 0)}"
        return Text.assemble(
            (f"{score_figure(scored.score, self.odds.method):>6} ", "bold green" if best else ""),
            bar(scored.score, _BAR_WIDTH, "green" if best else "cyan") + " " if with_bar else "",
            (mark if best else "", "green"),
        )


def _key_and_label(row: MenuRow, marked: MenuRow | None) -> tuple[Text, Text]:
    key = f"{POINTER if row == marked else ''} {row.number or ''}".strip()
    label = Text.assemble((row.label, "bold reverse" if row == marked else "bold"))
    return Text(key, "cyan"), label


class Keyboard(Protocol):
    live: bool
    """Whether a person is typing, at a terminal that can redraw."""

    def ask(self, screen: Screen) -> str:
        """Read one line. Raise `EOFError` or `KeyboardInterrupt` when the person leaves."""


class PlainKeyboard:
    """Reads a line at a time, from a pipe or from a terminal that cannot redraw."""

    live = False

    def __init__(self, console: Console) -> None:
        self._console = console

    def ask(self, screen: Screen) -> str:
        advice = screen.advice
        if advice:
            advice.start()
        if screen.notice:
            self._console.print(Text(screen.notice, "yellow"), soft_wrap=True)
        if not screen.shown:
            self._console.print("", screen.board(None), "", sep="\n")
        if advice and not advice.arrived:
            advice.on_arrival = lambda: self._show_again(screen)
        if screen.draft or not screen.shown:
            self._show_menu(screen)
        screen.shown = True
        self._show_label(screen)
        try:
            line = sys.stdin.readline() if sys.stdin else ""
        finally:
            if advice:
                advice.on_arrival = lambda: None
        if not (line and sys.stdin.isatty()):
            self._console.print()
        if not line:
            raise EOFError
        return line.strip().removeprefix("\ufeff")

    def _show_again(self, screen: Screen) -> None:
        self._console.print()
        self._show_menu(screen)
        self._show_label(screen)

    def _show_menu(self, screen: Screen) -> None:
        rows = screen.menu.rows(screen.draft)
        self._console.print(screen.heading())
        if len(rows) > _MOST_DESCRIBED and screen.draft:
            self._console.print(screen.grid(rows, self._console.width))
        elif rows:
            self._console.print(screen.table(rows, self._console.width))
        if screen.advice and not screen.advice.arrived:
            self._console.print(Text("Type 'advice' to wait for the figures.", "dim"))

    def _show_label(self, screen: Screen) -> None:
        self._console.print(Text(f"{screen.label}> ", "bold"), end="")
