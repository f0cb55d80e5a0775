"""The editors' API: drafts, odds, saved encounters, content and characters."""

import enum
import os
import tomllib
from concurrent.futures import CancelledError
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, Field

import tiltyard
from tiltyard.engine import Model, named
from tiltyard.engine.forms import Remedy
from tiltyard.files import registry, toml_text
from tiltyard.files.fields import fields_of
from tiltyard.files.folders import data_folder
from tiltyard.files.model_schema import model_schema, options, variants
from tiltyard.jobs import cancelled_by
from tiltyard.table import documents
from tiltyard.table.errors import StoreError
from tiltyard.web.editors.context import EditorContext
from tiltyard.web.editors.forecast import work_out

SYSTEMS = registry.system_names()
PIKE = {"name": "Boar pike", "light_1h": {"zones": ["front"], "reach": 2, "damage": 4}}


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


def example(name, system=None):
    return EditorContext(system or name).example(name if system else None)


def check(host, draft):
    return ok(host.post(f"/api/systems/{draft['system']}/drafts/check", json=draft))


def faults(host, draft):
    return {tuple(fault["path"]): fault["message"] for fault in check(host, draft)["faults"]}


# Drafts


@pytest.mark.parametrize("system", SYSTEMS)
def test_all_that_ships_is_sound_in_the_forms(host, system):
    editor = EditorContext(system)
    blueprint = ok(host.get(f"/api/systems/{system}/blueprint"))
    assert {"name", "side"} < variants(blueprint["combatant"])[0]["properties"].keys()
    for name in registry.examples(system):
        draft = editor.example(name)
        assert faults(host, draft) == {}
        assert editor.encounter(draft).to_dict() == tiltyard.load(name).to_dict()
        for one in draft["combatants"]:
            assert ok(host.post(f"/api/systems/{system}/sheets", json=one))["faults"] == []
    assert sorted(editor.kinds) == editor.library.kinds()
    for kind in editor.kinds:
        address = f"/api/systems/{system}/content/{kind}"
        for name, entry in ok(host.get(address))["entries"].items():
            preview = ok(host.post(f"{address}/previews", json={**entry, "name": name}))
            assert (preview["faults"], preview["cards"][0]["title"]) == ([], name)
    for page in ("/build", f"/build/{system}", f"/characters/{system}", "/content"):
        assert host.get(page).status_code == 200


def test_every_fault_is_reported_at_its_own_field(host):
    combatants = [
        {"name": "Ash", "side": "harbingers", "count": 3, "hit_boxes": "many"},
        {"side": "foes", "hit_boxes": 0},
    ]
    found = faults(host, {"system": "bleak", "rules": {"die_sides": 2}, "combatants": combatants})
    assert set(found) == {
        ("rules", "die_sides"),
        ("combatants", 0, "hit_boxes"),
        ("combatants", 1, "name"),
        ("combatants", 1, "hit_boxes"),
    }
    assert found["combatants", 0, "hit_boxes"] == "It must be a whole number, not 'many'."


@pytest.mark.parametrize(
    ("change", "path", "words"),
    [
        ({"at": "z9"}, (), "cannot stand"),
        ({"count": 0}, ("count",), "from 1 to 200"),
        ({"weapon": "longswod"}, ("weapon",), "Did you mean 'longsword'?"),
        ({"weapon": {"art": {"zones": [], "damage": 1}}}, ("weapon", "art", "zones"), "at least"),
    ],
)
def test_a_fault_is_laid_on_the_combatant_who_has_it(host, change, path, words):
    draft = example("kharon")
    draft["combatants"][1] |= change
    [(found, message)] = faults(host, draft).items()
    assert found == ("combatants", 1, *path)
    assert words in message


@pytest.mark.parametrize("junk", [None, 5, "x", [], [[]], [None], {"a": {}}, [{"name": []}], True])
def test_junk_anywhere_is_a_fault_and_never_a_crash(host, junk):
    for system in SYSTEMS:
        draft = example(system)
        for key in ("combatants", "rules", "map"):
            assert faults(host, {**draft, key: junk})
        for key in ("name", "side", "weapon", "class", "moves", "build", "count"):
            character = {**draft["combatants"][0], key: junk}
            preview = ok(host.post(f"/api/systems/{system}/sheets", json=character))
            assert preview["faults"] or preview["cards"]


def test_a_system_s_remedy_is_offered_beside_the_warning_that_it_removes(host, monkeypatch):
    remedies = (Remedy("Let a bulwark lose", {"block_covers_stumble": False}),)
    bleak = registry.system("bleak")
    monkeypatch.setattr(bleak, "form_hints", replace(bleak.form_hints, remedies=remedies))
    draft = example("bleak")
    draft["combatants"][0]["loadout"] = "bulwark"
    draft["rules"] = {"foe_holds_at": 20}
    offered, other = check(host, draft)["warnings"]
    assert (offered["rules"], other["remedy"]) == ({"block_covers_stumble": False}, "")
    assert check(host, {**draft, "rules": offered["rules"]})["warnings"] == []


def test_live_odds_are_those_of_the_solver(host):
    odds = ok(host.post("/api/systems/bravo/drafts/odds?effort=quick", json=example("bravo")))
    assert odds["method"] == "exact"
    assert odds["win"] == pytest.approx(tiltyard.odds(tiltyard.load("bravo")).win)


def test_a_fight_too_large_to_solve_gets_a_labelled_estimate():
    odds = work_out(tiltyard.load("kharon"), "quick")
    assert (odds.method, set(odds.policies.values())) == ("estimate", {"best"})
    assert odds.fights > 0 < odds.error


@pytest.mark.parametrize("name", ["toll-gate", "kharon"])
def test_odds_that_nobody_waits_for_are_dropped(name):
    with cancelled_by(lambda: True), pytest.raises(CancelledError):
        work_out(tiltyard.load(name), "thorough")


# A designer's own system


def test_a_system_without_hints_or_examples_gets_every_form(host, monkeypatch):
    entry = EntryPoint("race", "engine.toys:Race", "tiltyard.systems")
    monkeypatch.setitem(registry._entry_points(), "race", entry)
    ok(host.put("/api/systems/race/content/boots", json={"name": "seven-league", "stride": 7}))
    sheet = ok(
        host.post("/api/systems/race/sheets", json={"name": "Blue", "boots": "seven league"})
    )
    assert [(card["title"], card["figures"].get("Stride")) for card in sheet["cards"]] == [
        ("Blue", None),
        ("seven-league", "7"),
    ]
    assert faults(host, example("race")) == {}
    for page in ("/build", "/build/race", "/characters/race", "/content/race/boots"):
        assert host.get(page).status_code == 200


class Mood(enum.Enum):
    CALM = "calm"


class Steed(Model):
    name: str
    mood: Mood = Mood.CALM
    pace: Annotated[float, Field(ge=1, le=9)] | None = None
    tricks: tuple[Literal["rear", "kick"], ...] = ()
    span: tuple[int, int] = (1, 2)
    luck: Literal["none"] | int = 0
    foal: Annotated["Steed | None", named("steeds")] = None
    legs: Annotated[int, AfterValidator(abs), Field(ge=2)] = 4


def test_a_schema_has_no_references_and_stops_short_of_a_loop():
    fields = model_schema(Steed)["properties"]
    assert fields["mood"] == {
        "title": "Mood",
        "type": "string",
        "enum": ["calm"],
        "default": "calm",
    }
    assert [fields["pace"][key] for key in ("minimum", "maximum", "x-optional")] == [1, 9, True]
    assert fields["tricks"]["items"]["enum"] == ["rear", "kick"]
    assert options(fields["luck"]) == ["none"]
    assert (fields["foal"]["x-named"], "properties" in fields["foal"]) == ("steeds", False)
    assert [field.allowed for field in fields_of(Steed)] == [
        *("", "calm", "1 to 9", "a list, each rear or kick", "a list, each a number"),
        *("none, or a number", "a table", "at least 2"),
    ]


# Saved encounters


def test_an_encounter_is_saved_listed_changed_downloaded_and_deleted(host):
    draft = {**example("kharon"), "title": "../龍 <b>Íñigo</b>", "map": ".......\n" * 7}
    first, second = (ok(host.post("/api/encounters", json=draft))["id"] for _ in range(2))
    assert tiltyard.load(data_folder() / "encounters" / f"{first}.toml").title == draft["title"]
    assert "<b>Íñigo" not in host.get("/build").text + host.get(f"/build/kharon?saved={first}").text

    ok(host.put(f"/api/encounters/{second}", json={**draft, "title": "Second"}))
    assert host.put(f"/api/encounters/{second}", json={**draft, "map": "?"}).status_code == 400
    assert [one["title"] for one in ok(host.get("/api/encounters"))] == [draft["title"], "Second"]

    text = host.get(f"/api/encounters/{first}/toml").text
    ok(host.delete(f"/api/encounters/{first}"))
    assert host.get(f"/api/encounters/{first}").status_code == 404
    assert ok(host.post("/api/encounters/uploads", content=text.encode("utf-16"))) == draft


def test_a_roster_is_uploaded_as_its_own_bytes(host, stranger):
    address = "/api/systems/serket/drafts/from-roster?file_name=foes.csv"
    data = "Name;HP;Attacks\r\nÍñigo;9;shot, sabre".encode("cp1252")
    expected = [{"name": "Íñigo", "hp": 9, "attacks": ["shot", "sabre"]}]
    reply = ok(host.post(address, content=data))
    assert (reply["sheets"], reply["combatants"]) == ([], expected)
    assert "Windows-1252, which gives 'Íñigo'" in reply["notices"][0]
    assert "foes.csv, row 1, column B" in host.post(address, content="name,hps").json()["error"]
    assert stranger.post(address, content=data).status_code == 403


def test_no_request_has_a_roster_read_from_the_servers_disk(host, tmp_path):
    (file := tmp_path / "foes.csv").write_text("name,side\nWolf,foes")
    draft = {**example("bleak"), "roster": str(file)}
    text = toml_text.document(draft)
    replies = [
        host.post("/api/encounters/uploads", content=text),
        host.post("/api/encounters", json=draft),
        host.post("/api/tables", json={"toml": text}),
        host.post("/api/tables", json={"encounter": draft}),
        host.post("/api/tables", json={"example": "bleak", "settings": {"roster": str(file)}}),
    ]
    for reply in replies:
        assert (reply.status_code, "roster" in reply.text.lower()) == (400, True)


def test_a_bad_upload_is_named_and_not_kept(host):
    reply = host.post("/api/encounters/uploads?file_name=my.toml", content="x = [")
    assert reply.json()["error"].startswith("my.toml: is not valid TOML")
    assert ok(host.get("/api/encounters")) == []


def test_a_damaged_file_is_listed_with_its_trouble(host):
    key = ok(host.post("/api/encounters", json=example("bravo")))["id"]
    (data_folder() / "encounters" / f"{key}.toml").write_text("[[")
    assert "not valid TOML" in host.get("/build").text
    ok(host.delete(f"/api/encounters/{key}"))


def test_a_write_that_fails_leaves_the_old_file(monkeypatch):
    own = documents.OwnContent("kharon", "weapons")
    own.put("pike", {"weight": 1})

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space"):
        own.put("pike", {"weight": 2})
    assert own.entries() == {"pike": {"weight": 1}}
    assert [file.name for file in Path(data_folder(), "content/kharon").glob("[!.]*")] == [
        "weapons.toml"
    ]


# Content


def test_own_content_is_seen_by_the_terminal_and_travels_in_a_download(host):
    address = "/api/systems/kharon/content/weapons"
    ok(host.put(address, json=PIKE))
    armed = tiltyard.load("kharon", {"Maren.weapon": "boar pike"})
    assert armed.game.sheet(0)["attacks"]["1h"]["light"]["damage"] == 4

    draft = example("kharon")
    draft["combatants"][0]["weapon"] = "Boar pike"
    text = host.post("/api/systems/kharon/drafts/toml", json=draft).text
    ok(host.delete(address, params={"name": "boar-pike"}))
    assert tiltyard.Encounter.from_toml(text).to_dict() == armed.to_dict()
    assert list(faults(host, draft)) == [("combatants", 0, "weapon")]


def test_a_shipped_entry_is_hidden_only_on_request_and_comes_back(host):
    address, mine = "/api/systems/kharon/content/weapons", {**PIKE, "name": "Spear"}
    assert host.put(address, json=mine).status_code == 400
    assert host.delete(address, params={"name": "spear"}).status_code == 404
    shipped = tiltyard.load("kharon").to_dict()
    ok(host.put(f"{address}?replace=true", json=mine))
    assert tiltyard.load("kharon").to_dict() != shipped
    ok(host.delete(address, params={"name": "spear"}))
    assert tiltyard.load("kharon").to_dict() == shipped


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        ("weapons", {"weight": 1}),
        ("maps", {"name": "ragged", "rows": "...\n.."}),
        ("builds", {"name": "heir", "build": "knight"}),
        ("monsters", {"name": "imp", "hp": 0}),
    ],
)
def test_a_faulty_entry_is_not_saved(host, kind, entry):
    assert host.put(f"/api/systems/kharon/content/{kind}", json=entry).status_code == 400
    assert not (data_folder() / "content").exists()


def test_a_zone_diagram_shows_the_squares_that_are_lit(host):
    cards = ok(host.post("/api/systems/kharon/content/weapons/previews", json=PIKE))["cards"]
    assert cards[1]["diagram"] == ["*****", ".***.", "..^.."]


# Characters


def test_a_character_is_kept_without_its_place(host):
    address = "/api/systems/kharon/characters"
    brand = {"name": "Quintain", "vitality": 20, "size": 10}
    key = ok(host.post(address, json={**brand, "side": "x", "at": "c3"}))["id"]
    assert ok(host.get(address)) == [{"id": key, "character": brand}]
    sheet = ok(host.post("/api/systems/kharon/sheets", json=brand))
    assert (sheet["cards"][0]["figures"]["HP"], len(sheet["warnings"])) == (30, 1)

    text = host.post("/api/systems/kharon/sheets/toml", json=brand).text
    assert tomllib.loads(text)["system"] == "kharon"
    assert ok(host.post("/api/systems/kharon/sheets/uploads", content=text)) == brand
    assert host.post("/api/systems/bleak/sheets/uploads", content=text).status_code == 400
    faulty = host.post("/api/systems/kharon/sheets/uploads?file_name=a.toml", content="size = 0")
    assert (faulty.status_code, faulty.json()["error"][:8]) == (400, "a.toml: ")
    ok(host.delete(f"{address}/{key}"))
    assert ok(host.get(address)) == []


@pytest.fixture
def table(host, stranger):
    """The address of a Kharon duel in which the stranger, as Ann, plays Oswin."""
    request = {"example": "kharon", "seats": {"Oswin": "open"}, "options": {"advice": False}}
    address = f"/api/tables/{ok(host.post('/api/tables', json=request))['table']}"
    ok(stranger.post(f"{address}/guests", json={"name": "Ann", "seat": 1}))
    return address


def test_a_guest_brings_a_character_and_the_host_admits_it(host, stranger, table):
    brand = {"name": "Brand", "build": "knight", "side": "knight", "at": "c4"}
    assert stranger.put(f"{table}/characters/0", json=brand).status_code == 403
    assert stranger.put(f"{table}/characters/1", json={"name": "Maren"}).status_code == 400
    for _ in range(2):
        [waiting] = ok(stranger.put(f"{table}/characters/1", json=brand))["waiting"]
    assert (waiting["player"], waiting["character"], waiting["points"]) == ("Ann", "Brand", 120)
    before = ok(host.get(table))
    assert before["seats"][1]["name"] == "Oswin"
    assert sum("Ann brings Brand" in line["text"] for line in before["log"]) == 1

    assert stranger.post(f"{table}/admissions").status_code == 403
    assert ok(host.post(f"{table}/admissions"))["waiting"] == []
    after = ok(stranger.get(table))
    seat = after["seats"][1]
    assert (seat["name"], seat["side"], seat["status"]["at"]) == ("Brand", "lancer", "f4")
    assert (after["you"]["seats"], seat["status"]["hp"]) == ([1], 21)
    assert host.post(f"{table}/admissions").status_code == 400


def test_at_a_table_a_sheet_follows_its_house_rules(host):
    request = {"example": "kharon", "settings": {"rules.hp_per_vitality": 3}}
    table = ok(host.post("/api/tables", json=request))["table"]
    sheet = ok(host.post(f"/api/systems/kharon/sheets?table={table}", json={"name": "Brand"}))
    assert sheet["cards"][0]["figures"]["HP"] == 30


def test_an_offer_lapses_when_its_maker_leaves_the_seat(host, stranger, table):
    ok(stranger.put(f"{table}/characters/1", json={"name": "Brand"}))
    ok(stranger.put(f"{table}/seats/1", json={}))
    assert ok(host.get(f"{table}/characters"))["waiting"] == []


def test_a_guest_may_use_the_forms_but_not_the_hosts_shelves(stranger, table):
    ticket = {"table": table.rpartition("/")[2]}
    for path in ("/characters", "/api/systems/kharon/blueprint"):
        assert stranger.get(path).status_code == 403
        assert stranger.get(path, params={"table": "none"}).status_code == 404
        assert stranger.get(path, params=ticket).status_code == 200
    for method, path in [
        ("GET", "/build"),
        ("GET", "/content"),
        ("GET", "/api/encounters"),
        ("POST", "/api/encounters"),
        ("POST", "/api/systems/kharon/drafts/odds"),
        ("GET", "/api/systems/kharon/characters"),
        ("POST", "/api/systems/kharon/characters"),
        ("PUT", "/api/systems/kharon/content/weapons"),
    ]:
        assert stranger.request(method, path, params=ticket, json=PIKE).status_code == 403
