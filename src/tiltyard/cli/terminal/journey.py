"""A journey in the terminal: the road between its fights."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, repeat

from rich.console import Group, RenderableType
from rich.text import Text

from tiltyard.cli.options import next_command
from tiltyard.cli.output import console as new_console
from tiltyard.cli.output import spinner
from tiltyard.cli.pictures import columns, credit
from tiltyard.cli.terminal.advice import LazyAdvisor
from tiltyard.cli.terminal.autosave import Autosaver
from tiltyard.cli.terminal.menu import ActionMenu
from tiltyard.cli.terminal.screen import Screen
from tiltyard.cli.terminal.session import Session, keyboard_for
from tiltyard.engine.errors import suggest
from tiltyard.engine.wording import counted
from tiltyard.journeys.odds import StretchOdds, quick_odds, stretch_odds
from tiltyard.journeys.progress import Playthrough
from tiltyard.table.errors import StoreError
from tiltyard.table.journeys import catch_up, lay_table, save_playthrough
from tiltyard.table.store import Store

_AFTER_A_FIGHT = {"onward": "back to the road"}
_MARKS = {"fight": "†", "find": "◆", "rest": "≈"}
_STATUS = {"passed": ("✓", "dim"), "next": ("▶", "bold yellow"), "ahead": (" ", "")}


def road_picture(playthrough: Playthrough) -> RenderableType:
    road = columns("", "", "")
    for stop, status, defeats, _ in playthrough.road():
        mark, style = _STATUS[status]
        detail = playthrough.detail(stop) + (f" · {counted(defeats, 'defeat')}" if defeats else "")
        road.add_row(f"{mark} {_MARKS[stop.kind]}", Text(stop.title), Text(detail), style=style)
    road.columns[0].no_wrap = True
    party = columns("", "")
    for name, stocks, out in playthrough.party():
        party.add_row(Text(name, "bold"), Text("fallen" if out else ", ".join(map(str, stocks))))
    return Group(road, Text(), party) if party.row_count else road


def odds_words(odds: StretchOdds) -> Text:
    chance = f"The chance of reaching {odds.goal} ({counted(odds.fights, 'fight')}): "
    return Text.assemble(chance, (odds.figure, "bold"), "\n", (odds.basis, "dim"))


class JourneySession:
    def __init__(self, store: Store, playthrough: Playthrough, seed: int | None = None) -> None:
        self._store, self._playthrough = store, playthrough
        self._seeds: Iterator[int | None] = repeat(None) if seed is None else count(seed)
        self._console = new_console()
        self._keyboard = keyboard_for(self._console)
        save = partial(save_playthrough, store, playthrough)
        self._autosaver = Autosaver("journey", save, self._save_as_new, self._console)

    def run(self) -> None:
        playthrough, show = self._playthrough, self._console.print
        game = playthrough.journey.game_class
        show(Text.assemble((playthrough.journey.title, "bold"), (f" · {game.title}", "dim")))
        show(credit(game))
        self._autosaver.save()
        with suppress(EOFError, KeyboardInterrupt):
            while self._arrive() and self._fight():
                pass
        if self._autosaver.retry() and playthrough.id:
            resume = " To carry on: " + next_command(f"journey resume {playthrough.id}", game)
            saved = f"Saved as journey {playthrough.id}."
            show(Text(saved if playthrough.finished else saved + resume, "dim"), soft_wrap=True)
        else:
            since = " It will resume from where it last was." if playthrough.id else ""
            self._autosaver.warn(f"This journey could not be saved.{since}")

    def _save_as_new(self) -> int | None:
        playthrough = self._playthrough
        # The shared table stays with the original.
        playthrough.id, playthrough.revision, playthrough.progress.table = None, 0, None
        save_playthrough(self._store, playthrough)
        return playthrough.id

    def _arrive(self) -> bool:
        """Tell the news and what lies ahead. Return whether the party goes into the next fight."""
        playthrough, show = self._playthrough, self._console.print
        if playthrough.under_way is None or playthrough.progress.rematch:
            for line in playthrough.news():
                show("", Text(line), sep="\n")
        if playthrough.place is None:
            show("", road_picture(playthrough), "", sep="\n")
            return False
        stop = playthrough.journey.stops[playthrough.place]
        show("", Text.assemble((f"Ahead: {stop.title}. ", "bold"), stop.about), sep="\n")
        if playthrough.progress.options.advice:
            with spinner("Weighing the road ahead"):
                odds = quick_odds(*playthrough.odds_arguments())
            if odds:
                show(odds_words(odds))
        return self._ask(stop.title, playthrough.journey.goal(playthrough.place))

    def _ask(self, ahead: str, goal: str) -> bool:
        playthrough = self._playthrough
        choices = {
            "fight": f"{'carry on with' if playthrough.under_way else 'go on to'} {ahead}",
            "odds": f"the chance of reaching {goal}",
            "leave": "save, and back to the shell",
        }
        menu = ActionMenu(list(choices), describe=lambda row: choices[str(row)])
        hint = "Enter fights · a number or a word"
        screen = Screen("", "On the road", hint, lambda _: road_picture(playthrough), menu)
        while True:
            line = self._keyboard.ask(screen).strip() or "fight"
            meant = ["leave"] if line in ("quit", "exit") else menu.meanings(line)
            screen.notice = "" if meant else f"There is no {line!r} here. {suggest(line, choices)}"
            if meant and meant[0] != "odds":
                return meant[0] == "fight"
            if meant:
                with spinner("Weighing the road ahead"):
                    odds = stretch_odds(
                        *playthrough.odds_arguments(), playthrough.progress.options.max_states
                    )
                self._console.print(odds_words(odds))

    def _fight(self) -> bool:
        """Play the next fight. Return whether it was played to its end."""
        playthrough = self._playthrough
        # It may have been finished or deleted elsewhere while the party stood on the road.
        place, table = playthrough.place, catch_up(self._store, playthrough)
        if table is None and playthrough.place != place:
            return True
        if table is None:
            table = lay_table(playthrough, next(self._seeds))
            with suppress(StoreError):  # The session says so, and tries again.
                self._store.save(table)
            playthrough.progress.fight = table.fight_id
            self._autosaver.save()
        self._console.print()
        with closing(LazyAdvisor(table)) as lazy_advisor:
            Session(
                self._store, table, lazy_advisor, self._keyboard, self._console, _AFTER_A_FIGHT
            ).run()
        playthrough.follow(table)
        self._autosaver.save()
        return table.fight.over
