"""Input at a real terminal: a panel under the story, redrawn at every key.

The panel is erased once it is answered, and no history is kept, so only the story stays on screen.
"""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.renderer import CPR_Support
from rich.console import Console, RenderableType
from rich.text import Text

from tiltyard.cli.terminal.menu import COMMANDS, MenuRow, completions
from tiltyard.cli.terminal.screen import POINTER, Screen
from tiltyard.engine.names import fold

_PAGE = 6
_LEAST_MENU_LINES = 5
_MOST_MENU_LINES = 14
_STORY_LINES = 4
"""Left for the latest lines of the story, if the menu can spare them."""


class LiveKeyboard:
    live = True

    def __init__(self, console: Console) -> None:
        self._console = console
        self._pasted: deque[str] = deque()

    def ask(self, screen: Screen) -> str:
        if screen.notice:
            self._pasted.clear()  # What follows a refused line would answer the wrong questions.
        if not self._pasted:
            typed = _LineEditor(screen, self._console).app.run()
            self._pasted.extend(typed.splitlines() or [""])
        return self._pasted.popleft().strip()


class _LineEditor:
    def __init__(self, screen: Screen, console: Console) -> None:
        self._screen, self._panel = screen, Panel(screen, console)
        self._filled_in = screen.draft
        self._buffer = Buffer(
            document=Document(screen.draft), multiline=False, on_text_changed=self._on_typing
        )
        label = BeforeInput(f"{screen.label} › ", "bold ansicyan")
        entry = Window(BufferControl(self._buffer, [label]), height=1)
        above = Window(FormattedTextControl(self._above), dont_extend_height=True)
        below = Window(FormattedTextControl(self._below), dont_extend_height=True)
        self.app: Application[str] = Application(
            Layout(HSplit([above, entry, below]), entry),
            key_bindings=self._keys(),
            erase_when_done=True,
            after_render=self._start_advice,
        )
        # The panel sizes itself, so there is no need to ask the terminal where its cursor is.
        self.app.renderer.cpr_support = CPR_Support.NOT_SUPPORTED
        if screen.advice:
            screen.advice.on_arrival = self.app.invalidate

    def _start_advice(self, app: Application[str]) -> None:
        if self._screen.advice:
            self._screen.advice.start()

    def _above(self) -> ANSI:
        size = self.app.output.get_size()
        return ANSI("\n".join(self._panel.above(size.columns, size.rows)))

    def _below(self) -> ANSI:
        return ANSI("\n".join(self._panel.below(self.app.output.get_size().columns)))

    def _on_typing(self, buffer: Buffer) -> None:
        if buffer.text != self._filled_in:
            self._filled_in = buffer.text
            self._panel.type(buffer.text)

    def _fill_in(self, text: str) -> None:
        self._filled_in = text
        self._buffer.document = Document(text)

    def _paste(self, event: KeyPressEvent) -> None:
        lines = event.data.splitlines()
        if len(lines) > 1:
            self.app.exit(result=self._buffer.text + "\n".join(filter(str.strip, lines)))
        else:
            self._buffer.insert_text("".join(lines))

    def _keys(self) -> KeyBindings:
        keys, panel = KeyBindings(), self._panel
        empty = Condition(lambda: not self._buffer.text)
        keys.add("enter")(lambda event: event.app.exit(result=self._buffer.text))
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        keys.add(Keys.SIGINT)(lambda event: event.app.exit(exception=KeyboardInterrupt))
        keys.add("c-d", filter=empty)(lambda event: event.app.exit(exception=EOFError))
        keys.add("c-z")(lambda event: event.app.suspend_to_background())
        keys.add("escape", eager=True)(lambda event: self._buffer.set_document(Document()))
        keys.add("tab")(lambda event: self._fill_in(panel.complete()))
        keys.add("down")(lambda event: self._fill_in(panel.step(1)))
        keys.add("up")(lambda event: self._fill_in(panel.step(-1)))
        keys.add("s-tab")(lambda event: self._fill_in(panel.step(-1)))
        keys.add("pageup")(lambda event: panel.scroll(-_PAGE))
        keys.add("pagedown")(lambda event: panel.scroll(_PAGE))
        keys.add(Keys.BracketedPaste)(self._paste)
        return keys


class Panel:
    """Lays a screen out in lines of ANSI text that fit the terminal."""

    def __init__(self, screen: Screen, console: Console) -> None:
        self._screen, self._console = screen, console
        self._typed = screen.draft
        self._picked: int | None = None
        self._scroll: int | None = None
        self._board_top = 0
        self._board = lru_cache(maxsize=16)(self._draw_board)

    def type(self, text: str) -> None:
        self._typed, self._picked, self._scroll = text, None, None

    def step(self, by: int) -> str:
        """Move through the menu, and return the input line. Past either end is what was typed."""
        rows = self._rows()
        place = len(rows) if self._picked is None else self._picked
        place = (place + by) % (len(rows) + 1)
        self._picked, self._scroll = (place if place < len(rows) else None), None
        return self._typed if self._picked is None else self._speaker() + rows[place].text

    def complete(self) -> str:
        """Fill in all that is certain, or else step to the next row. Return the input line."""
        words = self._words()
        texts = [row.text for row in self._rows()] or completions(words, COMMANDS)
        alike = takewhile(lambda letters: len({*letters}) == 1, zip(*texts, strict=False))
        shared = "".join(letters[0] for letters in alike)
        if self._picked is None and len(shared) > len(words) and completions(words, [shared]):
            self.type(self._speaker() + shared)
            return self._typed
        return self.step(1)

    def scroll(self, by: int) -> None:
        self._scroll = self._board_top + by

    def above(self, width: int, height: int) -> list[str]:
        """Draw the board, the heading and the menu, which stand over the input line."""
        screen, marked = self._screen, self._marked()
        action = marked.text if marked and not marked.is_group else None
        board = self._board(action, width)
        heading = self._lines(screen.heading(), width)
        room = height - len(heading) - len(self.below(width)) - 3
        if screen.recap and screen.news_lines > self._story_room(room, width):
            recap = self._lines(Text(screen.recap, "italic"), width)
            heading, room = [*recap, *heading], room - len(recap)
        # Sized by the board without a preview, so that the menu keeps still.
        spare = room - len(self._board(None, width)) - _STORY_LINES
        menu_room = min(max(spare, _LEAST_MENU_LINES), _MOST_MENU_LINES)
        menu = self._menu(marked, width, menu_room)
        if screen.reading and not self._typed and self._picked is self._scroll is None:
            return ["", *heading, *menu]
        return ["", *self._cropped(board, room - len(menu), width), "", *heading, *menu]

    def below(self, width: int) -> list[str]:
        screen, marked = self._screen, self._marked()
        if screen.notice and self._typed == screen.draft and self._picked is None:
            return self._lines(Text(screen.notice, "yellow"), width)
        if marked and not marked.is_group:
            remark = screen.menu.describe(marked.text)
            hint = f"Enter: {marked.text}" + (f" · {remark}" if remark else "")
        elif self._words() and (commands := completions(self._words().split()[0], COMMANDS)):
            hint = screen.hint if self._rows() else ": ".join(COMMANDS[commands[0]])
        else:
            hint = screen.hint
        return self._lines(Text(hint, "dim"), width)

    def _story_room(self, room: int, width: int) -> int:
        """Count the lines that are sure to be left above the board, whatever is typed."""
        spare = room - len(self._board(None, width))
        return max(spare - _MOST_MENU_LINES, min(spare - _LEAST_MENU_LINES, _STORY_LINES))

    def _speaker(self) -> str:
        """Return the `Ash: ` that a script line begins with, if any."""
        name, _ = self._screen.menu.split(self._typed)
        return name and f"{name}: "

    def _words(self) -> str:
        return self._screen.menu.split(self._typed)[1]

    def _rows(self) -> list[MenuRow]:
        return self._screen.menu.rows(self._words())

    def _marked(self) -> MenuRow | None:
        """Find the row that Enter would take."""
        rows = self._rows()
        if self._picked is not None:
            return rows[self._picked]
        meant = tuple(self._screen.menu.meanings(self._words()))
        if fold(self._words()) in COMMANDS and fold(self._words()) not in map(fold, meant):
            return None
        return next((row for row in rows if row.members == meant), None)

    def _menu(self, marked: MenuRow | None, width: int, room: int) -> list[str]:
        rows, table = self._rows(), self._screen.table
        if not rows and (not self._words() or completions(self._words().split()[0], COMMANDS)):
            rows = self._screen.menu.rows()
        if len(rows) <= room:
            lines = self._lines(table(rows, width, marked), width)
            if len(lines) > room:
                lines = self._lines(table(rows, width, marked, wrap=False), width)
            return lines
        lines = self._lines(self._screen.grid(rows, width, marked), width)
        if len(lines) <= room:
            return lines
        place = next((number for number, line in enumerate(lines) if POINTER in line), 0)
        top = max(0, min(place - (room - 1) // 2, len(lines) - room + 1))
        more = Text(f"     {len(rows)} in all: type to narrow them, or ↓ to scroll", "dim")
        return [*lines[top : top + room - 1], *self._lines(more, width)]

    def _cropped(self, board: Sequence[str], room: int, width: int) -> Sequence[str]:
        """Crop a tall board to fit, by default to the part that the preview changes."""
        if len(board) <= room:
            return board
        room = max(room - 1, 0)
        top = self._scroll
        if top is None:
            pairs = enumerate(zip(board, self._board(None, width), strict=False))
            changed = next((number for number, (new, old) in pairs if new != old), None)
            seen = changed is None or 0 <= changed - self._board_top < room // 2
            top = self._board_top if seen else (changed or 0) - room // 4
        top = self._board_top = max(0, min(top, len(board) - room))
        more = f"Lines {top + 1}–{top + room} of {len(board)}: PgUp and PgDn show the rest"
        return [*board[top : top + room], *self._lines(Text(more, "dim"), width)]

    def _draw_board(self, action: str | None, width: int) -> list[str]:
        considering = None if action is None else self._screen.menu.actions[action]
        return self._lines(self._screen.board(considering), width)

    def _lines(self, picture: RenderableType, width: int) -> list[str]:
        with self._console.capture() as capture:
            self._console.print(picture, width=width)
        return capture.get().splitlines()
