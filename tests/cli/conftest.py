import io
import json
import sys
from typing import NamedTuple

import pytest

from tiltyard.cli import main

DUEL = """
system = "bravo"
title = "A [bold]test[/bold] :smile:"
[[combatants]]
name = "Íñigo"
side = "red"
fight_dice = 2
warmed_up = true
[[combatants]]
name = "龍"
side = "blue"
fight_dice = 1
warmed_up = true
"""

GATE = """
system = "bleak"
[[combatants]]
name = "Ash"
side = "harbingers"
[[combatants]]
name = "Dan"
side = "foes"
[[combatants]]
name = "Daniel"
side = "foes"
"""

YARD = '''
system = "kharon"
map = """
.....
.....
.....
"""
[[combatants]]
name = "Maren"
side = "west"
weapon = "longsword"
at = "a2"
facing = "east"
[[combatants]]
name = "Oswin"
side = "east"
weapon = "spear"
at = "e2"
facing = "west"
'''


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch, shared_cache):
    """A current folder that holds duel.toml, gate.toml and yard.toml."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("FORCE_COLOR", "NO_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    for name, text in {"duel": DUEL, "gate": GATE, "yard": YARD}.items():
        (tmp_path / f"{name}.toml").write_text(text, "utf-8")


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process, with `typed` as the lines of its standard input."""

    def run(*arguments, typed=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Result(stop.value.code, *capsys.readouterr())

    return run
