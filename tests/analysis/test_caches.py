"""A damaged cache may cost time, but never gives a wrong figure."""

import os
from types import SimpleNamespace

import numpy as np
import pytest

from tiltyard.analysis.cache import read_solution, write_solution
from tiltyard.files import cache
from tiltyard.solver.values import SolutionTables


def keep(states, column):
    graph = SimpleNamespace(pattern_of=states, state_of=states.__getitem__, row_digests=None)
    tables = SolutionTables(*[column] * len(SolutionTables._fields))
    write_solution("key", graph, tables, (4, 2))


def kept():
    return read_solution("key", game=None)


def test_a_solution_with_any_damage_is_a_miss(tmp_path):
    entry, column = tmp_path / "cache/solutions/key.npz", np.arange(9000.0)
    keep([1, 2], column)
    whole = entry.read_bytes()
    assert kept().find_node(2) == 1
    for damaged in (
        b"",
        whole[:-100],
        whole.replace(column[77].tobytes(), column[78].tobytes(), 1),
        whole.replace(b"(9000,)", b"(1000,)", 1),
    ):
        entry.write_bytes(damaged)
        assert kept() is None


@pytest.mark.parametrize("part", [frozenset({"stunned", "prone"}), object()])
def test_states_that_another_run_would_spell_otherwise_are_not_kept(part):
    keep([(1, ()), (2, part)], np.zeros(2))
    assert kept() is None


def test_a_changed_digit_is_a_miss(tmp_path):
    cache.write("balancing", "one", json=b"[0.125]")
    cache.write("balancing", "other", json=b"[0.75]")
    file = tmp_path / "cache/balancing/one.npz"
    file.write_bytes(file.read_bytes().replace(b"0.125", b"0.925"))
    assert cache.read("balancing", "one") is None
    assert cache.read("balancing", "other") == {"json": b"[0.75]"}


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_BYTES"])
def test_the_least_recently_used_entries_go(limit, tmp_path, monkeypatch):
    folder = tmp_path / "cache/balancing"
    for time, key in enumerate("abc"):
        cache.write("balancing", key, json=b"1")
        os.utime(folder / f"{key}.npz", (time, time))
    cache.read("balancing", "a")
    each = (folder / "a.npz").stat().st_size if limit == "MAX_BYTES" else 1
    monkeypatch.setattr(cache, limit, 2 * each)
    cache.trim("balancing")
    assert {file.stem for file in folder.iterdir()} == {"a", "c"}
