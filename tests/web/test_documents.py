"""Saving documents: versions, comments, renames, and what uses what."""

import os
import re
import shutil
import tomllib

import pytest

import tiltyard
from tiltyard.files import registry
from tiltyard.files.content import Library
from tiltyard.files.folders import data_folder
from tiltyard.journeys.reader import catalogue, load_journey, read_journey, shipped_journeys
from tiltyard.web.editors.collection import Encounters, Journeys, SaveRequest
from tiltyard.web.editors.context import EditorContext
from tiltyard.web.editors.entries import Entries
from tiltyard.web.editors.references import references

WEAPONS = """\
# Our armoury.

# From the second session.
[pike]
Weight = 2  # pine
light_1h = { zones = ["front"], reach = 2, damage = 4 }  # too good?

# Nobody has found it yet.
[maul]
light_1h = { zones = ["front"], damage = 9 }
"""
MONSTERS = '[warden]  # of the gate\nhp = 9\nweapon = "Pike"  # rusty\n'
ENCOUNTER = """\
# For Friday.
system = "kharon"
title = "The gate"
map = "yard"

# Ann's. She asked for a pike.
[[combatants]]
name = "pike"
side = "pike"
at = "b4"
weapon = "pike"  # borrowed

[[combatants]]
name = "Warden"
side = "dead"
at = "f4"
monster = "warden"
"""
CHARACTER = 'system = "kharon"\nname = "Brand"  # of the marsh\nWeapon = "PIKE"\n'
JOURNEY = """\
system = "kharon"
title = "The way"
party = [{ name = "Cole", side = "us", at = "b4", weapon = "pike" }]  # alone

[[stops]]
find = "A rack"
gains = { weapon = "pike" }

# The hard one.
[[stops]]
fight = "The yard"
map = "yard"
party = [{ name = "Cole", weapon = "pike" }]

[[stops.foes]]
name = "Guard"
side = "dead"
at = "f4"
weapon = "pike"
"""
FILES = {
    "content/kharon/weapons.toml": WEAPONS,
    "content/kharon/monsters.toml": MONSTERS,
    "encounters/gate.toml": ENCOUNTER,
    "characters/kharon/brand.toml": CHARACTER,
    "journeys/way.toml": JOURNEY,
}
EACH_KIND = pytest.mark.parametrize(
    ("kind", "key", "file", "change"),
    [
        ("content.weapons", "pike", "content/kharon/weapons.toml", {"about": "Long."}),
        ("encounters", "gate", "encounters/gate.toml", {"title": "The wall"}),
        ("characters", "brand", "characters/kharon/brand.toml", {"vitality": 12}),
        ("journeys", "way", "journeys/way.toml", {"about": "Far."}),
    ],
)


def write(name, text, encoding="utf-8"):
    (data_folder() / name).parent.mkdir(parents=True, exist_ok=True)
    (data_folder() / name).write_bytes(text.encode(encoding))


def read(name):
    return (data_folder() / name).read_bytes().decode()


def write_campaign():
    for name, text in FILES.items():
        write(name, text)


class Store:
    def __init__(self, client, kind, system="kharon"):
        self.client, self.address = client, f"/api/systems/{system}/documents/{kind}"

    def items(self):
        return self.client.get(self.address).json()

    def find(self, key):
        return self.client.get(self.address, params={"id": key}).json()[0]

    def send(self, method, rest, item, change, **more):
        saving = {"id": item["id"], "version": item["version"], "value": item["value"] | change}
        return self.client.request(method, self.address + rest, json=saving | more)

    def save(self, item, change, **more):
        return self.send("PUT", "", item, change, **more)

    def warning(self, item, change, **more):
        return self.send("POST", "/warnings", item, change, **more).json()


@pytest.fixture
def weapons(host):
    write_campaign()
    return Store(host, "content.weapons")


@EACH_KIND
def test_a_stale_save_or_delete_is_refused(host, kind, key, file, change):
    write_campaign()
    store = Store(host, kind)
    item = store.find(key)
    newer = store.save(item, change).json()
    saved = read(file)
    assert store.save(item, {}).status_code == 409
    for version, status in ((item["version"], 409), (newer["version"], 204)):
        assert read(file) == saved
        reply = host.delete(store.address, params={"id": key, "version": version})
        assert reply.status_code == status
    assert store.save(newer, {}).status_code == 409


@EACH_KIND
def test_a_save_touches_one_line(host, kind, key, file, change):
    write_campaign()
    write(file, before := FILES[file].replace("\n", "\r\n"), "utf-16")
    store = Store(host, kind)
    assert store.save(store.find(key), change).json()["value"].items() >= change.items()
    lines = read(file).split("\r\n")
    [new] = [line for line in lines if line not in before.split("\r\n")]
    assert tomllib.loads(new) == change
    kept = [line for line in before.split("\r\n") if line != 'title = "The gate"']
    assert [line for line in lines if line != new] == kept


def test_calls_without_a_version_keep_comments_too(host, weapons):
    draft = host.get("/api/encounters/gate").json()
    host.put("/api/encounters/gate", json={**draft, "title": "The wall"})
    assert read("encounters/gate.toml") == ENCOUNTER.replace("The gate", "The wall")
    assert "# Ann's." in host.get("/api/encounters/gate/toml").text
    host.put("/api/systems/kharon/content/weapons", json={"name": "club", "weight": 1})
    assert read("content/kharon/weapons.toml") == f"{WEAPONS}\n[club]\nweight = 1\n"


def test_an_edit_to_another_entry_or_to_a_comment_is_no_conflict(weapons):
    pike = weapons.find("pike")
    write(
        "content/kharon/weapons.toml", by_hand := WEAPONS.replace("9", "8").replace("pine", "ash")
    )
    assert weapons.save(pike, {"weight": 3}).is_success
    assert read("content/kharon/weapons.toml") == by_hand.replace("Weight = 2", "Weight = 3")


def test_a_rename_is_followed_everywhere_and_nowhere_else(weapons):
    assert weapons.save(weapons.find("pike"), {"name": "boar spear"}).json()["id"] == "boar spear"
    for name, text in FILES.items():
        for old in ("pike", "Pike", "PIKE"):
            text = text.replace(f'eapon = "{old}"', 'eapon = "boar spear"')
        assert read(name) == text.replace("[pike]", '["boar spear"]')
    assert load_journey("way").title == "The way"


@pytest.mark.parametrize("system", registry.system_names())
def test_every_name_that_an_example_looks_up_is_found(system, monkeypatch):
    editor, name_of, asked = EditorContext(system), Library.name_of, set()

    def noting(library, kind, given):
        asked.add((kind, name := name_of(library, kind, given)))
        return name

    monkeypatch.setattr(Library, "name_of", noting)
    entries = {kind: Entries(editor, kind) for kind in editor.kinds}
    for name in [*registry.examples(system), *shipped_journeys(system)]:
        asked.clear()
        title = (load_journey if name in shipped_journeys(system) else tiltyard.load)(name).title
        for kind, entry in set(asked):
            assert title in [user.item.title for user in entries[kind].used_by(entry)]


@pytest.mark.parametrize("system", registry.system_names())
def test_a_download_needs_none_of_the_users_content(system):
    def fights(value):
        stops = read_journey(value).stops if "stops" in value else ()
        found = [stop.encounter for stop in stops] or [
            tiltyard.Encounter.from_dict(value).to_dict()
        ]
        return re.sub(r"'(build|monster)': '[^']*', ", "", repr(found))

    shipped = registry.system(system).folder() / "content"
    shutil.copytree(shipped, data_folder() / "content" / system)
    editor = EditorContext(system)
    documents = [(Encounters(editor), editor.example(name)) for name in registry.examples(system)]
    documents += [(Journeys(editor), item.value) for item in Journeys(editor).items()]
    for collection, value in documents:
        file = tomllib.loads(collection.download(SaveRequest(value=value)).body.decode())
        assert list(references(editor, collection.schema(), file)) == []
        assert fights(file) == fights(value)
        assert len(file.get("combatants", ())) == len(value.get("combatants", ()))


def test_a_class_that_is_used_without_being_named_is_followed(host):
    write("content/serket/classes.toml", "[fighter]\nhp = 31\n")
    write("characters/serket/ida.toml", 'name = "Ida"\n')
    classes = Store(host, "content.classes", "serket")
    warning = classes.warning(classes.find("fighter"), {"name": "veteran"})
    assert "The shipped “fighter” comes back" in warning
    classes.save(classes.find("fighter"), {"name": "veteran"})
    assert tomllib.loads(read("characters/serket/ida.toml"))["class"] == "veteran"
    assert not classes.find("fighter")["own"]


def test_saving_as_new_leaves_the_original_and_its_users(weapons):
    weapons.save(weapons.find("pike"), {"name": "glaive"}, new=True)
    assert read("content/kharon/weapons.toml").startswith(WEAPONS)
    assert read("encounters/gate.toml") == ENCOUNTER
    assert weapons.find("glaive")["used_by"] == []


def test_a_rename_never_takes_the_place_of_another_entry(weapons):
    assert weapons.save(weapons.find("pike"), {"name": "Maul"}).status_code == 400
    assert {name: read(name) for name in FILES} == FILES


@pytest.mark.parametrize(("writes", "recovers"), [(0, False), (2, False), (5, False), (5, True)])
def test_a_rename_that_fails_half_way_breaks_nothing(weapons, monkeypatch, writes, recovers):
    pike, done, replace = weapons.find("pike"), [], os.replace

    def fails_in_the_end(*paths):
        done.append(paths)
        if len(done) == writes + 1 or (len(done) > writes and not recovers):
            raise OSError(28, "No space left on device")
        replace(*paths)

    monkeypatch.setattr(os, "replace", fails_in_the_end)
    assert weapons.save(pike, {"name": "boar spear"}).status_code == 503
    assert ({name: read(name) for name in FILES} == FILES) == (recovers or not writes)
    assert tiltyard.load(data_folder() / "encounters/gate.toml").title == "The gate"
    assert load_journey("way").title == "The way"


def test_an_entry_lists_what_uses_it_even_at_second_hand(weapons):
    write("encounters/gate.toml", ENCOUNTER.replace('weapon = "pike"', ""))
    assert weapons.find("pike")["used_by"] == [
        "your encounter “The gate”",
        "your character “Brand”",
        "your journey “The way”",
        "your monster “warden”",
    ]
    assert weapons.find("maul")["used_by"] == []


def test_a_save_that_replaces_or_breaks_something_says_so_first(weapons):
    pike = weapons.find("pike")
    assert weapons.warning(pike, {"weight": 3}) == ""
    breaks = weapons.warning(pike, {"requires": {"strength": 30}})
    assert "stop your encounter “The gate”, your character “Brand”" in breaks
    assert "requires strength 30" in breaks
    over_own = weapons.warning(weapons.find("maul"), {"name": "pike"}, new=True)
    assert "place of your “pike”" in over_own
    assert "your journey “The way”" in over_own
    assert "used by the shipped encounter" in weapons.warning(weapons.find("spear"), {"weight": 1})
    assert {name: read(name) for name in FILES} == FILES


def test_an_edited_shipped_journey_takes_the_originals_place(host):
    journeys, shipped = Store(host, "journeys", "bleak"), catalogue()[0]
    for about in ("Mine.", "Mine again."):
        journeys.save(journeys.find("ashen-road"), {"about": about})
        assert [(item["own"], item["shipped"]) for item in journeys.items()] == [(True, True)]
        assert catalogue()[0].keys() == shipped.keys()
        assert load_journey("ashen-road").about == about
    copy = journeys.save(journeys.find("ashen-road"), {"title": "Passage for four"}, new=True)
    assert copy.json()["id"] == "passage-for-four-2"
    host.delete(journeys.address, params={"id": "ashen-road"})
    assert load_journey("ashen-road") == shipped["ashen-road"]


def test_a_copy_and_a_download_keep_the_comments_but_a_guest_cannot_read_them(
    host, stranger, weapons
):
    characters = Store(host, "characters")
    brand = characters.find("brand")
    assert "# of the marsh" in characters.send("POST", "/toml", brand, {}).text
    characters.save(brand, {"name": "Cole"}, new=True)
    assert read("characters/kharon/cole.toml") == CHARACTER.replace("Brand", "Cole")

    table = host.post("/api/tables", json={"example": "kharon"}).json()["table"]
    guests = Store(stranger, "characters")
    assert "#" not in guests.send("POST", f"/toml?table={table}", brand, {}).text
    assert "# Mine" in guests.send("POST", f"/toml?table={table}", brand, {}, text="# Mine").text
    assert guests.send("PUT", f"?table={table}", brand, {}).status_code == 403
    assert stranger.get(f"{guests.address}?table={table}").status_code == 403


def test_one_damaged_file_hides_no_other(host, weapons):
    write("characters/kharon/bad.toml", "name = ")
    bad, brand = Store(host, "characters").items()
    assert ("not valid TOML" in bad["trouble"], brand["title"]) == (True, "Brand")
    assert len(host.get("/api/systems/kharon/characters").json()) == 1
    assert weapons.save(weapons.find("pike"), {"name": "sarissa"}).is_success


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [("a.toml", CHARACTER, "a character"), ("a", JOURNEY, "a journey"), ("a.csv", "", "spread")],
)
def test_a_file_of_another_kind_is_named_for_what_it_is(host, name, text, words):
    assert words in host.post(f"/api/encounters/uploads?file_name={name}", content=text).text


def test_saving_under_one_system_never_replaces_another_s_encounter(host):
    theirs, ours = (tiltyard.load(name).as_written() for name in ("kharon", "bleak"))
    key = host.post("/api/encounters", json=theirs).json()["id"]
    reply = host.put("/api/systems/bleak/documents/encounters", json={"id": key, "value": ours})
    assert (reply.status_code, "another system" in reply.text) == (400, True)
    assert host.get("/api/systems/kharon/documents/encounters", params={"id": key}).json()
