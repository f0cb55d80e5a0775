"""The loop of a fight in the terminal: dice roll, bots move, and people are asked."""

import os
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from rich.console import Console, Group
from rich.text import Text

from tiltyard.cli.board import board
from tiltyard.cli.options import next_command
from tiltyard.cli.output import console as new_console
from tiltyard.cli.output import spinner, write_new
from tiltyard.cli.pictures import columns, credit, heading, sheet_picture
from tiltyard.cli.terminal import questions
from tiltyard.cli.terminal.advice import LazyAdvisor, PendingAdvice
from tiltyard.cli.terminal.autosave import Autosaver
from tiltyard.cli.terminal.menu import COMMANDS, KEYS, meanings
from tiltyard.cli.terminal.screen import Keyboard, PlainKeyboard, Screen
from tiltyard.cli.terminal.story import Story, opening
from tiltyard.engine.errors import InputError, capitalised, nearest
from tiltyard.engine.names import fold, match
from tiltyard.engine.prompts import Choice, Plans, Roll
from tiltyard.engine.wording import victory
from tiltyard.fight.corrections import is_correction, uncommented
from tiltyard.fight.fight import Fight
from tiltyard.fight.news import Rank, rank_news
from tiltyard.fight.script import split_order, write_script
from tiltyard.fight.worlds import unknown_figures
from tiltyard.journeys.objective import objective_of
from tiltyard.solver.policy import BEST
from tiltyard.table.journeys import rematch_in_terminal
from tiltyard.table.people import HOST
from tiltyard.table.store import Store
from tiltyard.table.table import Table

_MOST_RECAPPED = 3
_SYNONYMS = {"?": "help", "exit": "quit", "odds": "advice", "hint": "advice"}
_CLEAR_SCREEN_AND_SCROLLBACK = "\x1b[H\x1b[2J\x1b[3J"


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def play(store: Store, table: Table) -> None:
    """Play a fight, and as many rematches as are asked for."""
    console = new_console()
    keyboard = keyboard_for(console)
    with closing(LazyAdvisor(table)) as lazy_advisor:
        while Session(store, table, lazy_advisor, keyboard, console).run():
            rematch_in_terminal(store, table)


def print_story(fight: Fight) -> None:
    """Print a scripted fight as far as it goes, and ask nothing."""
    console, view, game = new_console(), fight.view(), fight.encounter.game
    console.print(heading(fight.encounter), credit(type(game)), sep="\n")
    Story(console).retell(view.log)
    console.print("", board(game, view), sep="\n")
    if not fight.over:
        console.print(f"\nThe script ends here: {fight.awaited()}.")


def keyboard_for(console: Console) -> Keyboard:
    if has_terminal() and console.is_terminal and not console.is_dumb_terminal:
        from tiltyard.cli.terminal.live import LiveKeyboard

        return LiveKeyboard(console)
    return PlainKeyboard(console)


class Session:
    def __init__(
        self,
        store: Store,
        table: Table,
        lazy_advisor: LazyAdvisor,
        keyboard: Keyboard,
        console: Console,
        exits: Mapping[str, str] = questions.EXITS,
    ) -> None:
        """`exits` are the menu's rows once the fight is over. Enter takes the first."""
        self._exits = exits
        self._table, self._fight = table, table.fight
        self._lazy_advisor, self._keyboard, self._console = lazy_advisor, keyboard, console
        self._store, self._story = store, Story(console)
        self._autosaver = Autosaver("fight", partial(store.save, table), self._save_as_new, console)
        self._resumed = table.fight_id is not None
        self._attended = self._resumed
        self._asked_at: dict[int, int] = {}
        self._at_keyboard: int | None = None
        self._rematch = False

    def run(self) -> bool:
        """Play until the fight ends or the person leaves. Return whether they want another."""
        self._console.print(opening(self._table))
        self._story.retell(self._table.screen_view().log, rounds=2 if self._resumed else None)
        with suppress(EOFError, KeyboardInterrupt):
            if not self._resumed:
                self._autosaver.save()
            while self._take_turn():
                self._autosaver.save()
                self._story.catch_up(self._table.screen_view().log)
        self._console.print("", board(self._table.game, self._table.screen_view()), "", sep="\n")
        if self._fight.over:
            self._console.print(Text(f"{victory(self._fight.winner)}.", "bold"))
        self._say_goodbye()
        return self._rematch

    def _save_as_new(self) -> int | None:
        self._store.save_as_new(self._table)
        return self._table.fight_id

    def _say_goodbye(self) -> None:
        if self._autosaver.retry() and (number := self._table.fight_id):
            how, verb = ("Its script", "export") if self._fight.over else ("To carry on", "resume")
            words = f"Saved as fight {number}. {how}: "
            command = next_command(f"{verb} {number}", type(self._fight.encounter.game))
            self._console.print(Text.assemble((words, "dim"), command), soft_wrap=True)
        else:
            warning = "This fight could not be saved. Here it is as a script, for --script:"
            self._autosaver.warn(warning)
            self._export("")

    def _take_turn(self) -> bool:
        """Get one answer, from whoever owes it. Return False if there is none to get."""
        fight, table = self._fight, self._table
        question = fight.question
        persons = [choice for choice in fight.pending if choice.seat not in table.bots]
        if fight.over:
            if not (self._keyboard.live and self._attended):
                return False
            self._ask(questions.closing_screen(table, self._exits))
        elif persons:
            self._ask_choice(persons[0])
        elif isinstance(question, Roll) and table.may_roll(HOST):
            self._ask(questions.roll_screen(table, question))
        elif table.stopped:
            self._console.print(table.stopped)
            return False
        elif table.dice_are_due:
            table.roll_due_dice()
        else:
            seats = table.bots_due
            solving = table.bots[seats[0]] == BEST.name and not self._lazy_advisor.ready
            doing = "is studying the whole fight first" if solving else "is thinking"
            with spinner(f"{table.game.names[seats[0]]} {doing}"):
                actions = self._lazy_advisor.bot_actions(seats)
            table.play_bots(actions)
        return True

    def _ask_choice(self, choice: Choice) -> None:
        table, fight = self._table, self._fight
        sealing = table.options.hot_seat and isinstance(fight.question, Plans)
        turn = fight.now.turn
        self._wait_for_player(choice.seat)
        screen = questions.choice_screen(table, choice)
        screen.recap, screen.news_lines = self._recap(choice.seat)
        self._ask(screen)
        following = [seat for seat, _ in fight.pending if seat not in table.bots]
        if sealing and following and fight.now.turn == turn:
            if self._console.is_terminal and not self._console.is_dumb_terminal:
                self._console.file.write(_CLEAR_SCREEN_AND_SCROLLBACK)
                self._story.retell(table.screen_view().log, rounds=2)
            name = table.game.names[following[0]]
            self._console.print(Text(f"Plans stay sealed. Pass the keyboard to {name}.", "bold"))

    def _wait_for_player(self, seat: int) -> None:
        """In hot-seat play, keep a seat's secrets off the screen until its player is there."""
        table, fight = self._table, self._fight
        is_new, self._at_keyboard = seat != self._at_keyboard, seat
        if not (is_new and table.options.hot_seat and self._keyboard.live):
            return
        public = fight.view()
        if fight.now.secret_lines or unknown_figures(table.game, public):
            title = f"Pass the keyboard to {table.game.names[seat]}"
            hint = "Enter shows what only they may see · quit"
            screen = Screen("", title, hint, partial(board, table.game, public))
            while line := self._keyboard.ask(screen):
                if fold(line) == "quit":
                    raise EOFError

    def _recap(self, seat: int) -> tuple[str, int]:
        """Return the chief results since this seat was last asked, and the count of new lines."""
        view = self._fight.view([seat])
        start, self._asked_at[seat] = self._asked_at.get(seat, 0), len(view.log)
        news = rank_news(self._table.game, view, start)
        chief = [one.line.text for one in news if one.rank >= Rank.SUFFERED]
        return " ".join(chief[-_MOST_RECAPPED:]), len(view.log) - start

    def _ask(self, screen: Screen) -> None:
        """Take lines until one of them changes the fight."""
        self._attended = True
        before = self._fight.now
        self._follow_advice_switch(screen)
        if BEST.name in self._table.bots.values():
            self._lazy_advisor.start_soon()
        try:
            while self._fight.now is before:
                line = self._keyboard.ask(screen)
                screen.notice = screen.draft = ""
                try:
                    self._take_line(screen, line)
                except InputError as error:
                    screen.notice = _as_sentence(str(error), line)
                    screen.draft = getattr(error, "draft", "")
            self._table.attend()
        finally:
            if screen.advice:
                screen.advice.drop()

    def _take_line(self, screen: Screen, line: str) -> None:
        words = uncommented(line, self._table.game.names)
        is_action = screen.menu.meanings(words) or split_order(words, self._table.game.names)
        if is_correction(line) and not is_action:
            self._table.correct(HOST, None, line)
        elif command := _command_in(words, screen):
            # A # within a word may be part of a file's name.
            argument = line.partition(" #")[0].partition(" ")[2].strip()
            if argument and "[" not in COMMANDS[command][0]:
                raise InputError(f"{command!r} takes nothing after it.")
            self._run_command(command, argument, screen)
        elif self._fight.over:
            self._answer_closing_menu(screen, words or next(iter(self._exits)))
        elif words and screen.seat is None:
            questions.answer_roll(self._table, words)
        elif words:
            questions.answer_choice(self._table, screen, words)

    def _answer_closing_menu(self, screen: Screen, words: str) -> None:
        meant = screen.menu.meanings(words)
        chosen = meant[0] if meant else match(words, [*screen.menu.actions, *COMMANDS], "command")
        self._rematch = chosen == "again"
        self._run_command("review" if chosen == "review" else "quit", "", screen)

    def _run_command(self, command: str, argument: str, screen: Screen) -> None:
        table = self._table
        screen.reading = command not in ("undo", "advice", "quit")
        match command:
            case "help":
                self._console.print(_help_page())
            case "rules":
                from tiltyard.cli.rulebook import rulebook

                self._console.print(Group("", rulebook(type(table.game), table.game.setup.rules)))
            case "sheet":
                self._show_sheets(argument, screen.seat)
            case "log":
                self._story.retell(table.screen_view().log)
            case "undo":
                table.undo(HOST, None)
            case "advice":
                self._switch_advice(argument, screen)
            case "review":
                self._show_review(argument)
            case "export":
                self._export(argument)
            case "quit":
                raise EOFError

    def _show_sheets(self, name: str, chooser: int | None) -> None:
        """Show the sheet of everybody whom `name` fits, or with no name, the chooser's."""
        game = self._table.game
        if name:
            seats = [self._fight.seat(one) for one in meanings(name, game.names) or [name]]
        else:
            seats = list(range(len(game.names))) if chooser is None else [chooser]
        self._console.print(Group("", *(sheet_picture(game, seat) for seat in seats)))

    def _show_review(self, extent: str) -> None:
        from tiltyard.analysis.review import review
        from tiltyard.cli.review_report import review_report

        table, fight, console = self._table, self._fight, self._console
        every_step = bool(extent and match(extent, ["all"], "kind of review called"))
        with spinner("Reviewing the fight"):
            objective = objective_of(table.ahead)
            result = review(fight, max_states=table.options.max_states, objective=objective)
        report = review_report(fight.encounter, result, console.width, every_step=every_step)
        console.print(Group("", report))

    def _switch_advice(self, argument: str, screen: Screen) -> None:
        setting = match(argument or "on", ["on", "off"], "setting")
        self._table.configure(HOST, {"advice": setting == "on"})
        self._autosaver.save()
        self._follow_advice_switch(screen)
        screen.shown = False
        if screen.advice and not self._keyboard.live:
            screen.advice.wait()

    def _follow_advice_switch(self, screen: Screen) -> None:
        if screen.advice and not self._table.options.advice:
            screen.advice.drop()
            screen.advice = None
        elif self._table.options.advice and screen.seat is not None and not screen.advice:
            screen.advice = PendingAdvice(
                self._lazy_advisor, self._table.screen_view(screen.seat), screen.seat
            )

    def _export(self, file: str) -> None:
        script = write_script(self._fight)
        if file:
            # Path.expanduser raises for a user who does not exist, where a shell leaves the ~.
            path = Path(os.path.expanduser(file.strip("'\"")))  # noqa: PTH111
            write_new(script, path)
            self._console.print(Text(f"Wrote {path}"), soft_wrap=True)
        else:
            self._console.file.write(script)


def _help_page() -> Group:
    page = columns("", "")
    for typed, meaning in [*KEYS.items(), ("", ""), *COMMANDS.values()]:
        page.add_row(Text(typed, "bold"), Text(meaning))
    return Group("", page)


def _command_in(line: str, screen: Screen) -> str | None:
    """Find the command in a line. An action of the same name wins, unless a slash comes first."""
    word = fold(line.partition(" ")[0])
    if word.startswith("/"):
        return next(iter(meanings(word[1:], list(COMMANDS))), None) or match(
            word, COMMANDS, "command"
        )
    actions = screen.menu.meanings(line)
    if word == "save" and not actions:
        raise InputError("every answer is saved at once. 'quit' leaves, and says how to resume.")
    word = word if actions else _SYNONYMS.get(word, word)
    if word in COMMANDS:
        return None if any(fold(text).split()[0] == word for text in actions) else word
    if actions or not word.isalpha() or word == "roll":
        return None
    commands = meanings(word, list(COMMANDS))
    if len(commands) == 1 and word == fold(line):
        return commands[0]
    if (near := nearest(line, [*screen.menu.actions, *COMMANDS])) in COMMANDS:
        raise InputError(f"there is no action or command {line!r} now. Did you mean {near!r}?")
    return None


def _as_sentence(message: str, line: str) -> str:
    """Capitalise a message, unless it starts with a name or path of the player's own."""
    first = message.split()[0].rstrip(":")
    return message if first in line.split() else capitalised(message)
