"""Turns a fight's question into a screen, and a typed line into its answer."""

from collections.abc import Mapping
from functools import partial

from tiltyard.analysis.previews import forecast
from tiltyard.cli.board import board
from tiltyard.cli.odds_report import score_meaning
from tiltyard.cli.terminal.menu import ActionMenu, meanings
from tiltyard.cli.terminal.screen import Screen
from tiltyard.engine.errors import IllegalActionError, InputError, listing
from tiltyard.engine.names import fold
from tiltyard.engine.prompts import Action, Choice, Plans, Roll
from tiltyard.engine.wording import victory
from tiltyard.fight.script import parse_faces
from tiltyard.table.people import HOST
from tiltyard.table.table import Table

_MOST_NAMED = 4
EXITS = {"leave": "back to the shell", "again": "a new fight in the same encounter"}


class AmbiguousError(InputError):
    """The line fits too many actions to name. `draft` is the start of a better one."""

    def __init__(self, message: str, draft: str) -> None:
        super().__init__(message)
        self.draft = draft


def choice_screen(table: Table, choice: Choice) -> Screen:
    game, seat = table.game, choice.seat
    view, name = table.screen_view(seat), game.names[seat]
    return Screen(
        label=name,
        title=f"{name} {'plans' if isinstance(table.fight.question, Plans) else 'chooses'}",
        hint="A number or an action · Tab completes · help, rules, undo, quit",
        board=partial(board, game, view),
        menu=_menu(table, choice),
        seat=seat,
        score_meaning=score_meaning(game, seat),
    )


def roll_screen(table: Table, roll: Roll) -> Screen:
    roller = "The table" if roll.seat is None else table.game.names[roll.seat]
    faces = "the face" if roll.dice.count == 1 else f"the {roll.dice.count} faces"
    faces += roll.dice.remark
    return Screen(
        label=str(roll.dice),
        title=f"{roller} rolls {roll.dice} {roll.purpose}",
        hint=f"Type {faces}, or 'roll' to have them rolled for you · help, undo, quit",
        board=partial(board, table.game, table.screen_view()),
    )


def closing_screen(table: Table, exits: Mapping[str, str]) -> Screen:
    rows = {**exits, "review": "the odds as they went, and what each choice cost"}
    return Screen(
        label="",
        title=victory(table.fight.winner),
        hint="Enter leaves · a number, or undo, log, export",
        board=partial(board, table.game, table.screen_view()),
        menu=ActionMenu(list(rows), describe=lambda row: rows[str(row)]),
    )


def answer_roll(table: Table, line: str) -> None:
    first, *rest = line.split()
    typed = " ".join(rest) if fold(first) == "roll" else line
    table.roll(HOST, None, parse_faces(typed) if typed else None)


def answer_choice(table: Table, screen: Screen, line: str) -> None:
    fight, menu, seat = table.fight, screen.menu, screen.seat
    name, words = menu.split(line)
    if name:
        seat = _persons_seat(table, name)
        menu = _menu(table, next((c for c in fight.pending if c.seat == seat), Choice(seat, ())))
    assert seat is not None
    meant = menu.meanings(words)
    if len(meant) > 1:
        typed = menu.spelt_out(words)
        if typed == words.strip() and len(meant) <= _MOST_NAMED:
            raise InputError(f"Do you mean {listing(meant)}?")
        whole_word = all(fold(text).startswith(f"{fold(typed)} ") for text in meant)
        draft = (name and f"{name}: ") + typed + " " * whole_word
        raise AmbiguousError(f"{typed!r} fits {len(meant)} actions. Which one?", draft)
    if not meant and words.strip().isdecimal() and menu.actions:
        rows = menu.rows()
        if rows[0].number:
            raise IllegalActionError(f"the menu has no {words.strip()}. Give 1 to {len(rows)}.")
    if not meant and fold(words).partition(" ")[0] == "roll":
        raise IllegalActionError(f"no dice are wanted now: {fight.awaited()}.")
    action = fight.parse(seat, meant[0] if meant else words.strip())
    table.answer(HOST, table.prompt_id(seat), str(action))


def _menu(table: Table, choice: Choice) -> ActionMenu:
    game, seat, view = table.game, choice.seat, table.screen_view(choice.seat)

    def describe(action: Action) -> str:
        parts = game.describe(view, seat, action), forecast(game, view, seat, action).text
        return " → ".join(filter(None, parts))

    return ActionMenu(choice.actions, game.names, describe)


def _persons_seat(table: Table, typed: str) -> int:
    names = meanings(typed, table.game.names)
    if len(names) > 1:
        raise InputError(f"Do you mean {listing(names)}?")
    seat = table.fight.seat(names[0] if names else typed)
    if seat in table.bots:
        raise IllegalActionError(f"{table.game.names[seat]} is played by a bot.")
    return seat
