"""Saving as play goes on, in such a way that trouble with the disk never stops it."""

from typing import Generic, TypeVar

from rich.console import Console
from rich.text import Text

from tiltyard.engine.script import write_script
from tiltyard.table.database import StoreError
from tiltyard.table.store import ConflictError, Record
from tiltyard.table.travel_store import SavedTravel

Kept = TypeVar("Kept", Record, SavedTravel)


class _Keeper(Generic[Kept]):
    _noun: str

    def __init__(self, record: Kept, console: Console) -> None:
        self.record: Kept = record
        self._console = console
        self._failing = False

    def save(self) -> None:
        try:
            self._save_or_branch()
        except StoreError as error:
            if not self._failing:
                self._warn(f"This {self._noun} is not being saved. {error}")
                self._warn("You can play on, and saving is tried again as you do.")
            self._failing = True
        else:
            if self._failing:
                self._warn(f"Saving works again, and the {self._noun} is up to date.")
            self._failing = False

    def _is_saved_at_last(self) -> bool:
        """The disk may have been mended since the last answer."""
        if self._failing:
            self.save()
        return not self._failing and self.record.id is not None

    def _save_or_branch(self) -> None:
        try:
            self.record.save()
        except ConflictError as conflict:
            self.record = self.record.copy()
            self.record.save()
            self._warn(f"{conflict} Yours goes on as {self._noun} {self.record.id}.")

    def _warn(self, message: str) -> None:
        self._console.print(Text(message, "bold yellow"), soft_wrap=True)


class Keeper(_Keeper[Record]):
    _noun = "fight"

    def say_goodbye(self) -> None:
        fight = self.record.table.fight
        if not self._is_saved_at_last():
            self._warn("This fight could not be saved. Here it is as a script, for --script:")
            self._console.file.write(write_script(fight))
            return
        how, command = ("Its script", "export") if fight.over else ("To carry on", "resume")
        words = f"Saved as fight {self.record.id}. {how}: "
        self._console.print(Text.assemble((words, "dim"), f"tiltyard {command} {self.record.id}"))


class JourneyKeeper(_Keeper[SavedTravel]):
    _noun = "journey"

    def say_goodbye(self) -> None:
        if not self._is_saved_at_last():
            since = "" if self.record.id is None else " It will resume from where it last was."
            self._warn(f"This journey could not be saved.{since}")
            return
        words = f"Saved as journey {self.record.id}."
        if not self.record.travel.finished:
            words += f" To carry on: tiltyard journey resume {self.record.id}"
        self._console.print(Text(words, "dim"))
