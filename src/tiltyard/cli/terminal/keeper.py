"""Saving a fight as it goes, in such a way that trouble with the disk never stops play."""

from rich.console import Console
from rich.text import Text

from tiltyard.engine.script import write_script
from tiltyard.table.database import StoreError
from tiltyard.table.store import ConflictError, Record


class Keeper:
    def __init__(self, record: Record, console: Console) -> None:
        self.record = record
        self._console = console
        self._failing = False

    def save(self) -> None:
        try:
            self._save_or_branch()
        except StoreError as error:
            if not self._failing:
                self._warn(f"This fight is not being saved. {error}")
                self._warn("You can play on, and 'export' still works.")
            self._failing = True
        else:
            if self._failing:
                self._warn("Saving works again, and nothing was lost.")
            self._failing = False

    def say_goodbye(self) -> None:
        fight, number = self.record.table.fight, self.record.id
        if self._failing or number is None:
            self._warn("This fight could not be saved. Here it is as a script, for --script:")
            self._console.file.write(write_script(fight))
            return
        how, command = ("Its script", "export") if fight.over else ("To carry on", "resume")
        words = f"Saved as fight {number}. {how}: "
        self._console.print(Text.assemble((words, "dim"), f"tiltyard {command} {number}"))

    def _save_or_branch(self) -> None:
        try:
            self.record.save()
        except ConflictError as conflict:
            self.record = self.record.copy()
            self.record.save()
            self._warn(f"{conflict} Yours goes on as fight {self.record.id}.")

    def _warn(self, message: str) -> None:
        self._console.print(Text(message, "bold yellow"), soft_wrap=True)
