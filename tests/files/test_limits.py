import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from files.spreadsheets import edited, xlsx
from PIL import Image
from systems.uvtt_files import picture, uvtt

from tiltyard.engine import Dice, InputError
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files import maps
from tiltyard.files.encounter import Encounter, load
from tiltyard.files.rosters.sheets import read_sheets
from tiltyard.files.toml_text import parse_toml

IN_THE_ORDER_OF_THE_PAGE = """
files.text:MAX_FILE_BYTES files.toml_text:MAX_MARKS
files.toml_text:MAX_NESTING files.content:MAX_DIGITS
engine.setup:MAX_COMBATANTS engine.setup:MAX_NAME_LENGTH files.content:MAX_ENTRY_LENGTH
files.rosters.roster:MAX_ROSTERS journeys.file:MAX_STOPS fight.script:MAX_LINES
publishing.playtest:MOST_CHARACTERS publishing.playtest:MOST_BYTES
files.rosters.sheets:MAX_ROWS files.rosters.sheets:MAX_COLUMNS
files.rosters.workbook:MAX_UNPACKED_BYTES files.rosters.workbook:MAX_ELEMENTS
files.rosters.workbook:MAX_CELLS systems.bravo.duel:MAX_FIGHT_DICE
engine.dice:MAX_DICE engine.dice:MAX_SIDES engine.dice:MAX_HANDFULS engine.dice:MAX_HANDFULS
systems.kharon.lines:MAX_SIDE files.maps:MAX_MAP_BYTES
systems.kharon.map_picture:MAX_PIXELS systems.kharon.map_picture:MAX_WEBP_PIXELS
systems.kharon.imported:MAX_POINTS systems.kharon.imported:MAX_WALL_LENGTH
systems.kharon.imported:MAX_DOORS
solver.budget:DEFAULT_MAX_STATES solver.budget:DEFAULT_IN_PYTHON
analysis.outcomes:MOST_STEPS analysis.previews:MOST_STEPS analysis.balance.grid:MAX_CELLS
analysis.balance.compare:MAX_MATCHUPS
files.cache:MAX_BYTES files.cache:MAX_ENTRIES
web.guard:GUEST_BODY_BYTES web.guard:HOST_BODY_BYTES web.server:HEADER_BYTES
web.guard:REQUESTS_AT_ONCE web.guard:REQUESTS_A_SECOND web.guard:SOCKETS_AT_ONCE
table.people:MAX_PEOPLE table.runner:MAX_WATCHERS
"""
BOOK = xlsx(["name"], ["Ash"])


def test_the_page_states_the_limits_that_the_code_has():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    limits = [f"{resolve_name(f'tiltyard.{name}'):,}" for name in IN_THE_ORDER_OF_THE_PAGE.split()]
    assert re.findall(r"\| ([\d,]+) \|$", page, re.MULTILINE) == limits


def toml(text):
    return parse_toml(text, "file")


def bleak(**settings):
    return load("two-at-the-gate", settings)


def sheet_with(xml):
    return read_sheets(edited(BOOK, b"</sheetData>", xml + b"</sheetData>"), "file")


def nest(depth):
    return [nest(depth - 1)] if depth else 1


REFUSALS = {
    "larger than the limit": lambda: read_sheets(b" " * 4_000_001, "file"),
    "too many keys and values": lambda: toml("a = [" + "1," * 300_000 + "]"),
    "nested more than 12 deep": lambda: toml("a." * 50_000 + "a = 1"),
    "nested too deeply": lambda: toml("a = " + "[" * 50_000),
    "title: tables are nested": lambda: bleak(title=nest(13)),
    "far too long": lambda: toml("a = 0x" + "f" * 5000),
    "limit of 18 digits": lambda: bleak(title=16**5000),
    "limit of 50,000 characters": lambda: bleak(**{"Ash.loadout": "x" * 50_000}),
    "limit of 200,000 lines": lambda: play_script(Fight(bleak()), "\n" * 200_001),
    "10,000 rows": lambda: read_sheets(b"name\n" + b"a\n" * 10_000, "file"),
    "1,000 columns": lambda: read_sheets(b"name" + b"," * 1000, "file"),
    "unpacks to more": lambda: sheet_with(b" " * 50_000_000),
    "XML elements": lambda: sheet_with(b"<row/>" * 300_000),
    "sheets span more": lambda: sheet_with(b'<mergeCell ref="A1:XFD1048576"/>'),
    "10,000 dice": lambda: Dice(10_001),
    "200,000 ways": lambda: Dice(20, 20, tuple).outcomes,
    "100 by 100 squares": lambda: load("kharon", {"map": "." * 101}),
    "50,000 squares long": lambda: maps.import_data("kharon", uvtt([(0, 0, 99, 0) * 300]), "map"),
    "map: it has too many": lambda: maps.import_data("kharon", b"[" * 300_001, "map"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_beyond_a_limit_the_refusal_is_short_and_names_it(message):
    with pytest.raises(InputError, match=message) as refusal:
        REFUSALS[message]()
    assert len(str(refusal.value)) < 200


def test_at_a_limit_the_input_is_read():
    duel = [{"name": "A" * 60, "side": "red"}, {"name": "B", "side": "blue", "count": 199}]
    assert len(Encounter.from_dict({"system": "bravo", "combatants": duel}).game.names) == 200
    assert len(read_sheets(b"name\n" + b"a\n" * 9_999, "file")[0].rows) == 10_000
    assert len(load("kharon", {"map": ("." * 100 + "\n") * 100}).game.setup.map.split()) == 100


def test_marks_in_text_and_comments_do_not_count():
    rows = ".o" * 200_000
    assert toml(f'map = """{rows}""" # {rows}') == {"map": rows}


def test_a_picture_is_measured_before_it_is_decoded():
    huge = uvtt(image=picture("PNG", Image.new("1", (11_000, 11_000))))
    assert "over 120,000,000 pixels" in maps.note_on(maps.import_data("kharon", huge, "map"))
