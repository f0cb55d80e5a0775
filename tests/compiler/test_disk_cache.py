"""Machine code is read from disk only where compiling would give the same."""

import linecache
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tiltyard
from tiltyard.compiler import NotCompiledError, lowering
from tiltyard.compiler.batches import play
from tiltyard.compiler.instance import Instance
from tiltyard.compiler.machine_code import _read_or_compiled, machine_code_of
from tiltyard.engine.events import ignore

pytestmark = pytest.mark.usefixtures("forget_system_files")

RACE = """
import race_parts
from tiltyard.rules import Combatant, Figure, Rules

TABLE = {"gain": 1}


def scaling(by):
    return lambda me: me.far * by


scaled = scaling(1)


class Runner(Combatant):
    far: int = Figure(0)


class Race(Rules[Runner]):
    title = "Race"
    example = 'combatants = [{ name = "Ann", side = "red" }, { name = "Bo", side = "blue" }]'

    def turn(self, me):
        self.roll(me, "d2", "")
        self.run(me)
        if scaled(me) >= race_parts.GOAL * 1.0:
            self.win(me.side, "")

    def run(self, me, bonus=0):
        me.far += TABLE["gain"] + race_parts.stride(me) + bonus
"""
PARTS = "GOAL = 12\n\ndef stride(me):\n    return 1 + me.far * 0\n"


def played(game):
    instance, keys = Instance(game, [None, None], None), range(2 * len(game.names) + 2)
    return play(instance, game.start(ignore), keys, range(5), 100, 9999).rounds.tolist()


@pytest.fixture
def race(tmp_path, monkeypatch):
    """Loads a race afresh, with an edit to its file or to a module that it imports."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(old="", new="", note=""):
        (tmp_path / "race_parts.py").write_text(PARTS.replace(old, new), "utf-8")
        (tmp_path / "race.py").write_text(RACE.replace(old, new) + note, "utf-8")
        sys.modules.pop("race_parts", None)
        linecache.checkcache()
        tiltyard.load_system(tmp_path / "race.py")
        return tiltyard.load("race").game

    yield load
    sys.modules.pop("race_parts", None)


@pytest.mark.parametrize("name", ["bravo", "kharon", "serket", "total-effect"])
def test_a_shipped_system_is_read_back_and_plays_alike(name, monkeypatch):
    game = tiltyard.load(name).game
    _read_or_compiled.cache_clear()
    fresh = played(game)
    _read_or_compiled.cache_clear()
    monkeypatch.setattr(lowering, "lowered", None)
    assert played(game) == fresh


@pytest.mark.parametrize(
    ("old", "new", "rounds"),
    [
        ("GOAL = 12", "GOAL = 24", 12),
        ("return 1 +", "return 2 +", 4),
        ("scaling(1)", "scaling(3)", 2),
        ("bonus=0", "bonus=4", 2),
        ('"gain": 1', '"gain": 3', 3),
        ("+ bonus", "+ 1 + bonus", 4),
        ("far: int = Figure(0)", "far: int = Figure(6)", 3),
    ],
)
def test_an_edit_never_runs_old_code(race, old, new, rounds, tmp_path):
    before = played(race())[0]
    assert any((tmp_path / "cache/programs").iterdir())
    assert played(race(old, new, "# Edited."))[0] - before == rounds - 6


def test_nothing_is_kept_of_rules_whose_file_changed_under_them(race, tmp_path):
    game = race()
    (tmp_path / "race_parts.py").write_text(PARTS.replace("1 +", "2 +"), "utf-8")
    with pytest.raises(NotCompiledError):
        played(game)
    assert played(race())


def test_a_damaged_entry_is_compiled_again(race, tmp_path):
    game = race()
    wanted = played(game)
    (entry,) = (tmp_path / "cache/programs").iterdir()
    whole = entry.read_bytes()
    for damaged in (whole[:-50], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        entry.write_bytes(damaged)
        _read_or_compiled.cache_clear()
        assert played(game) == wanted
        assert entry.read_bytes() != damaged


def test_code_from_disk_still_names_the_line_that_fails(race, monkeypatch):
    game = race("1 + me.far * 0", "(1, 1)[me.far]")
    machine_code_of(type(game))
    _read_or_compiled.cache_clear()
    monkeypatch.setattr(lowering, "lowered", None)
    with pytest.raises(NotCompiledError, match=r"race_parts\.py, line 4:"):
        played(game)


def test_threads_that_want_a_system_at_once_share_one_compiling():
    system = type(tiltyard.load("bravo").game)
    _read_or_compiled.cache_clear()
    with ThreadPoolExecutor(4) as threads:
        assert len({*map(id, list(threads.map(machine_code_of, [system] * 4)))}) == 1
