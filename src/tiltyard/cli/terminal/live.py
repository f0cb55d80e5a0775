"""Input at a real terminal. The panel is erased once it is answered, and no history is kept,
so only the story stays on screen."""

from collections import deque

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.renderer import CPR_Support
from rich.console import Console

from tiltyard.cli.terminal.panel import Panel
from tiltyard.cli.terminal.screen import Screen

_PAGE = 6


class LiveKeyboard:
    live = True

    def __init__(self, console: Console) -> None:
        self._console = console
        self._pasted: deque[str] = deque()

    def ask(self, screen: Screen) -> str:
        if screen.notice:
            self._pasted.clear()  # What follows a refused line would answer the wrong questions.
        if not self._pasted:
            self._pasted.extend(_Prompt(screen, self._console).run().splitlines() or [""])
        return self._pasted.popleft().strip()


class _Prompt:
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
        self._app: Application[str] = Application(
            Layout(HSplit([above, entry, below]), entry),
            key_bindings=self._keys(),
            erase_when_done=True,
            after_render=self._start_advice,
        )
        # The panel sizes itself, so there is no need to ask the terminal where its cursor is.
        self._app.renderer.cpr_support = CPR_Support.NOT_SUPPORTED

    def run(self) -> str:
        if self._screen.advice:
            self._screen.advice.on_arrival = self._app.invalidate
        return self._app.run()

    def _start_advice(self, app: Application[str]) -> None:
        if self._screen.advice:
            self._screen.advice.start()

    def _above(self) -> ANSI:
        size = self._app.output.get_size()
        return ANSI("\n".join(self._panel.above(size.columns, size.rows)))

    def _below(self) -> ANSI:
        return ANSI("\n".join(self._panel.below(self._app.output.get_size().columns)))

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
            self._app.exit(result=self._buffer.text + "\n".join(filter(str.strip, lines)))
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
