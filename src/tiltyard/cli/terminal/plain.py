"""Line-by-line input, for pipes and for terminals that cannot redraw."""

import sys

from rich.console import Console
from rich.text import Text

from tiltyard.cli.terminal.screen import Screen

_MOST_DESCRIBED = 24


class PlainKeyboard:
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
