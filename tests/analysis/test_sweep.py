import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from archery import EXITS, RAISES, SENSIBLE, butts

import tiltyard
from tiltyard import InputError
from tiltyard.analysis.balance import sweep as sweeping
from tiltyard.analysis.balance.grid import ParameterGrid
from tiltyard.analysis.balance.metrics import Metric
from tiltyard.bots.learning.learned import FRESH_RATE
from tiltyard.bots.learning.practice import Practice
from tiltyard.files import fingerprint
from tiltyard.files.folders import cache_folder
from tiltyard.reports.heat_map import heat_map
from tiltyard.reports.spreadsheet import sweep_csv

EYES = {"Ann.eye": "8..10"}
SAMPLED = {"max_states": 0, "policies": SENSIBLE}


def sweep(vary=EYES, encounter=None, **options):
    return tiltyard.sweep(encounter or butts(), vary, **{"jobs": 1, **options})


def tune(vary, **options):
    return tiltyard.tune(butts(), vary, jobs=1, **options)


@pytest.fixture
def work(monkeypatch):
    """The name of each piece of work that is really done."""
    done = []

    def spy(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (done.append(name), real(*given))[1])

    spy(sweeping, "_solved")
    spy(sweeping, "_estimated")
    return done


def test_each_cell_has_the_odds_of_its_own_encounter():
    swept = sweep({"Ann.eye": range(8, 10), "rules.goal": [1, 3]})
    assert [list(cell.set.values()) for cell in swept.cells] == [[8, 1], [8, 3], [9, 1], [9, 3]]
    for cell in swept.cells:
        assert cell.odds == tiltyard.odds(butts(cell.set))
    assert swept.cells[0].odds.win["green"] == pytest.approx(0.4 / (1 - 0.6 * 0.4))


def test_what_the_bot_learns_is_carried_across_the_cells(monkeypatch):
    rates, learn = [], Practice.learn
    monkeypatch.setattr(Practice, "learn", lambda *given: rates.append(given[3]) or learn(*given))
    cell, *_ = sweep({"Ann.eye": [7, 8, 9]}, max_states=0, fights=30, jobs=1).cells
    assert (cell.odds.method, cell.odds.fights, rates.count(FRESH_RATE)) == ("estimate", 30, 1)
    assert len(rates) > 3
    assert Metric("wins", "green").text(cell.odds).startswith("~")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1..3", [1, 2, 3]),
        (" -1 .. 1 ", [-1, 0, 1]),
        ("0..10:4", [0, 4, 8]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("1..2, 9, 2", [1, 2, 9]),
        ("1,true,each-round,nan,2020-01-01", [1, True, "each-round", "nan", "2020-01-01"]),
        ('1,"a,b",[1, 2]', [1, "a,b", [1, 2]]),
        (np.arange(2), [0, 1]),
    ],
)
def test_values_are_read(text, values):
    assert repr(ParameterGrid(butts(), {"rules.weight": text}).axes["rules.weight"]) == repr(values)


@pytest.mark.parametrize(
    ("vary", "options", "words"),
    [
        ({"Ann.eyes": "1..3", "rules.weight": "1..3000"}, {}, "Did you mean 'eye'"),
        ({"Anne.eye": "1..3"}, {}, "Did you mean 'Ann'"),
        ({"Ann.eye": "5..1"}, {}, "range 5..1 is empty"),
        ({"Ann.eye": " , "}, {}, "no values"),
        ({"Ann.eye": range(0)}, {}, "no values"),
        ({"Ann.eye": "1..5:0"}, {}, "step"),
        ({"Ann.eye": "1..x"}, {}, "not a range"),
        ({"Ann.eye": "1", "ann.EYE": "2"}, {}, "twice"),
        ({"Ann.eye": "1..101", "Bob.eye": "1..100"}, {}, r"10,100 cells \(101 × 100\).* 10,000"),
        ({"Ann.eye": "1..999999999999"}, {}, "999,999,999,999 cells"),
        ({}, {}, "nothing to vary"),
        (EYES, {"policies": {"green": "sensibel"}}, "Did you mean 'sensible'"),
        (EYES, {"fights": 0}, "fights must be"),
    ],
)
def test_bad_input_is_refused_before_any_work(vary, options, words, work):
    with pytest.raises(InputError, match=words):
        sweep(vary, **options)
    assert work == []


@pytest.mark.parametrize("options", [{}, SAMPLED])
def test_a_failing_cell_loses_no_other(options):
    swept = sweep({"Ann.eye": [0, 9], "Bob.jinx": [RAISES, 0]}, fights=10, **options)
    assert [cell.odds is not None for cell in swept.cells] == [False, False, False, True]
    invalid, raised = swept.failures()
    assert "and in 1 other cell, it failed" in invalid
    assert "ZeroDivisionError: the string snapped" in raised


def test_processes_give_the_same_cells_even_if_one_cell_kills_its_process():
    alone = sweep({"Ann.eye": "8..9", "Bob.jinx": [0]}, fights=60, resume=False, **SAMPLED)
    shared = sweep({"Ann.eye": "8..9", "Bob.jinx": [0]}, fights=60, resume=False, jobs=2, **SAMPLED)
    assert shared.cells == alone.cells
    fine, killer = sweep({"Bob.jinx": [0, EXITS]}, jobs=2).cells
    assert fine.odds == tiltyard.odds(butts())
    assert "process died" in killer.failure


def test_an_interrupted_sweep_goes_on_from_where_it_stopped(work):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(progress=interrupt)
    told = []
    resumed = sweep(progress=lambda *now: told.append(now))
    assert (len(work), resumed.resumed, told) == (3, True, [("Solving", 2, 3), ("Solving", 3, 3)])
    assert resumed.cells == sweep(resume=False).cells
    assert len(work) == 6


def test_more_fights_sharpen_an_estimate():
    rough, sharp = (sweep({"Ann.eye": [9]}, fights=n, **SAMPLED).cells[0] for n in (50, 200))
    assert sharp.odds.error < 0.6 * rough.odds.error
    assert sharp == sweep({"Ann.eye": [9]}, fights=200, resume=False, **SAMPLED).cells[0]


@pytest.mark.parametrize(
    "change",
    [
        {"encounter": butts({"rules.goal": 3})},
        {"seed": 1},
        {"policies": {**SENSIBLE, "black": "random"}},
        {"max_states": 1},
        {"code": "other"},
    ],
)
def test_nothing_is_reused_from_other_rules_settings_or_code(change, work, monkeypatch):
    options = {"fights": 25, **SAMPLED, **change}
    sweep(fights=25, **SAMPLED)
    if code := options.pop("code", None):
        monkeypatch.setattr(fingerprint, "source_digest", lambda system: code)
    sweep(**options)
    assert work.count("_estimated") == 6


def test_a_damaged_cache_is_replaced_and_an_unwritable_one_is_done_without(work, monkeypatch):
    first = sweep()
    for file in (cache_folder() / "balancing").iterdir():
        file.write_bytes(b"not an archive" * 100)
    assert sweep().cells == sweep().cells == first.cells
    assert len(work) == 6
    monkeypatch.setenv("TILTYARD_CACHE", str(file))
    assert sweep().cells == first.cells


@pytest.mark.parametrize("mark", "=+-@")
def test_a_name_stays_text_in_a_spreadsheet(mark):
    name = f"{mark}SUM(A1)"
    vary = {f"{name}.eye": [9], "title": [f" {name}"], "rules.weight": [-2]}
    text = sweep_csv(sweep(vary, butts({"Ann.name": name})))
    (row,) = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (row[f"'{name}.eye"], row["title"], row["rules.weight"]) == ("9", f"' {name}", "-2")
    assert float(row["win green"]) + float(row["win black"]) == pytest.approx(1)


def test_the_heat_map_shows_every_figure_and_keeps_names_as_text():
    swept = sweep({"Ann.eye": [0, 8], "rules.goal": "1..2"}, butts({"title": r"<b>$\x$ 龍"}))
    texts = set(map(str.strip, ElementTree.fromstring(heat_map(swept, "black", "svg")).itertext()))
    assert {
        r"<b>$\x$ 龍",
        "Chance that the “black” side wins",
        "47.4%",
        "failed",
        "Ann's eye",
    } <= texts


def test_the_heat_map_can_show_a_side_that_the_sweep_brings_in():
    assert "the “teal” side wins".encode() in heat_map(sweep({"Ann.side": ["teal"]}), kind="svg")


def test_tune_finds_the_nearest_cell_to_a_chance_and_a_length():
    vary = {"Ann.eye": "6..16:2", "rules.goal": "1..3"}
    wanted = tiltyard.odds(butts({"Ann.eye": 14, "rules.goal": 3}))
    tuning = tune(vary, win={"GREEN": wanted.win["green"] + 0.01}, rounds=wanted.rounds)
    assert (tuning.best.set, len(tuning.cells)) == ({"Ann.eye": 14, "rules.goal": 3}, 18)
    assert tiltyard.odds(tuning.encounter) == wanted
    assert len(tuning.sentences()) == 1
    assert "misses the target" in tune(vary, rounds=40).answer()


def test_tune_searches_a_large_grid_and_says_so():
    vary, fixed = {"Ann.eye": "3..19", "Bob.eye": "3..19", "rules.goal": [1]}, (13, 6, 1)
    wanted = tiltyard.odds(butts(dict(zip(vary, fixed, strict=True))))
    tuning = tune(vary, win={"green": wanted.win["green"]}, rounds=wanted.rounds)
    assert tuple(tuning.best.set.values()) == fixed
    assert len(tuning.cells) < 17 * 17 / 2
    assert "of 289 cells" in tuning.sentences()[-1]


def test_tune_spends_its_fights_on_the_cells_in_contention():
    tuning = tune({"Ann.eye": [3, 12, 19]}, win={"green": 0.6}, fights=400, **SAMPLED)
    assert [cell.odds.fights for cell in tuning.cells] == [100, 400, 100]
    assert tuning.best is tuning.cells[1]


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ({}, "no target"),
        ({"win": {"green": 65}}, "Did you mean 65%"),
        ({"win": {"grene": 0.5}}, "Did you mean 'green'"),
        ({"win": {"green": 0.7, "black": 0.7}}, "more than 100%"),
        ({"win": {"green": float("nan")}}, "from 0 to 1"),
        ({"rounds": 0}, "above 0"),
    ],
)
def test_a_bad_target_is_refused(target, words, work):
    with pytest.raises(InputError, match=words):
        tune(EYES, **target)
    assert work == []
