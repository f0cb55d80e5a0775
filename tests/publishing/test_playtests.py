"""Playtests come from anybody. A page made those in the fixtures, which must open for ever."""

import json
import shutil
import textwrap
import zlib
from base64 import b64encode
from pathlib import Path

import pytest

from tiltyard import InputError, load, write_script
from tiltyard.cli import main
from tiltyard.publishing.edition import Edition
from tiltyard.publishing.playtest import fight_of, read_playtest, remember, write_playtest
from tiltyard.table.store import Store

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures" / "published").iterdir())
PLAYTESTS = json.loads((FIXTURES[0] / "playtests.json").read_bytes())
WARDEN = PLAYTESTS["lone-warden"]["text"]


def replayed(text, source=None):
    playtest = read_playtest(text)
    return playtest.replayed(fight_of(playtest, source))[0]


def packed(text):
    whole = zlib.compress(text.encode())
    return "tiltyard1-" + b64encode(whole + bytes(-len(whole) % 3), b"-.").decode()


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_what_a_page_has_sent_or_kept_opens(folder, tmp_path):
    shutil.copytree(folder / "data", tmp_path / "data")
    for one in json.loads((folder / "playtests.json").read_bytes()).values():
        assert write_script(replayed(one["text"])) == one["script"]
    shutil.copy(folder / "kept.sqlite3", tmp_path / "data" / "fights.sqlite3")
    with Store() as store:
        assert write_script(store.open(store.latest()).fight) == (folder / "kept.txt").read_text()


@pytest.mark.parametrize(
    "sent",
    [
        f"https://example.org/tiltyard1-games/#{WARDEN}",
        f"I lost! <{WARDEN}>. What now?",
        f"{WARDEN}.",
        f"{WARDEN} #tiltyard #ttrpg",
        textwrap.fill(WARDEN, 40, initial_indent="> ", subsequent_indent="> ").replace(
            "\n", "\r\n"
        ),
    ],
)
def test_it_is_read_as_people_send_it(sent):
    assert write_script(replayed(sent)) == PLAYTESTS["lone-warden"]["script"]


ABOUT = read_playtest(WARDEN).model_dump_json()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (WARDEN[:-12], "damaged or cut short"),
        (WARDEN[:40] + WARDEN[41:], "damaged or cut short"),
        ("tiltyard1-", "damaged or cut short"),
        (packed("[]"), "damaged"),
        (packed('{"name": "../duel", "mark": "0123456789ab"}'), "damaged"),
        (packed(ABOUT + "\n" * 2_000_000), "damaged"),
        (packed(ABOUT + "\nWren: fly"), "does not fit the rules of The lone Warden"),
        (packed(ABOUT + "\nroll 1 1"), "does not fit"),
        (WARDEN.replace("tiltyard1", "tiltyard2"), "newer Tiltyard"),
        (WARDEN * 200, "at most 30,000 characters"),
        ("https://example.org/game/", "not a playtest"),
        ("playtest.txt", "playtest.txt: there is no such file"),
        (
            PLAYTESTS["duel"]["text"],
            "'duel' is of a fight that was not published from this machine",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_a_damaged_or_foreign_one_gets_a_plain_message(text, words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["review", text])
    assert stop.value.code == 2
    assert words in " ".join(capsys.readouterr().err.split())


def test_it_outlives_an_edit_of_its_encounter(tmp_path):
    fight = replayed(WARDEN)
    (file := tmp_path / "mine.toml").write_text(fight.opening.changed({"title": "Mine"}).to_toml())
    edition = Edition.of([("mine", mine := load(file))])
    text = write_playtest(
        read_playtest(WARDEN).replayed(edition.fight(*edition.places))[0], edition
    )
    assert replayed(text, str(file)).opening.title == "Mine"

    remember(edition)
    file.write_text(mine.changed({"Warden.hit_boxes": 1}).to_toml())
    assert replayed(text).opening.to_dict() == mine.to_dict()
    with pytest.raises(InputError, match="as it now stands"):
        replayed(text, str(file))


def test_the_command_reviews_a_file_that_holds_one(tmp_path, capsys, shared_cache):
    (file := tmp_path / "playtest.txt").write_text(f"Here is my fight:\n{WARDEN}\n", "utf-16")
    with pytest.raises(SystemExit):
        main(["review", str(file), "--json"])
    assert json.loads(capsys.readouterr().out)["summary"] == PLAYTESTS["lone-warden"]["summary"]
