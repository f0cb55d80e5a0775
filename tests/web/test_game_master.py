"""What the server offers a game master: seatings, the bestiary, and a menu that keeps still."""

import json
import re
from html import unescape

import pytest
from web.parties import ok

from tiltyard.files.content import own_content_folder
from tiltyard.web.pages.home import installed_systems
from tiltyard.web.pages.menu import menu_html
from tiltyard.web.pages.tools import free_name


def start(host, example, **seats):
    body = {"example": example, "seats": seats, "options": {"advice": False, "bots_paused": True}}
    return ok(host.post("/api/tables", json=body))["table"]


def recruits(host, table):
    """Each choice in the list, by name: what the page would send for it."""
    found = re.findall(
        r"<option value='(.*?)' data-side=\"(.*?)\".*?>([^:<]*)",
        host.get(f"/t/{table}/newcomer").text,
    )
    return {unescape(name): json.loads(fields) | {"side": side} for fields, side, name in found}


def add(host, table, **body):
    reply = host.post(f"/t/{table}/newcomer", json=body)
    assert reply.is_success, reply.text
    return ok(host.get(f"/api/tables/{table}"))["seats"][-1]


def test_a_game_master_starts_with_every_side_but_the_players():
    example = next(
        one for one in installed_systems()["kharon"].examples if one.name == "crypt-ambush"
    )
    assert list(example.seatings["master"].values()) == ["open"] * 2 + ["host"] * 5


@pytest.mark.parametrize(
    ("names", "free"),
    [([], "Husk"), (["husk"], "Husk 2"), (["Husk 1", "Husk 7", "Husky 9"], "Husk 8")],
)
def test_a_newcomer_gets_a_free_name(names, free):
    assert free_name("Husk", names) == free


def test_a_monster_of_your_own_joins_the_monsters_even_if_the_host_plays_the_party(host):
    folder = own_content_folder("kharon")
    folder.mkdir(parents=True)
    (folder / "monsters.toml").write_text('["bog \\"imp\\""]\nhp = 3\n')
    table = start(host, "crypt-ambush")
    imp = add(host, table, **recruits(host, table)['Bog "imp"'], at="d4")
    last = ok(host.get(f"/api/tables/{table}"))["seats"][-2]
    assert (imp["name"], imp["status"]["hp"], imp["status"]["at"]) == ('Bog "imp"', 3, "d4")
    assert (imp["side"], imp["bot"]) == (last["side"], "best")


def test_a_broken_bestiary_is_named_and_hides_nothing_else(host):
    table = start(host, "ashen-duel")
    folder = own_content_folder("kharon")
    folder.mkdir(parents=True)
    (folder / "monsters.toml").write_text("[imp")
    assert "monsters.toml" in host.get(f"/t/{table}/newcomer").text
    assert "Knight" in recruits(host, table)


@pytest.mark.parametrize("system", ["bleak", "bravo", "serket", "total-effect"])
def test_every_system_adds_another_like_a_combatant(host, system):
    table = start(host, system)
    model = ok(host.get(f"/api/tables/{table}"))["seats"][-1]
    assert model["name"] in host.get(f"/t/{table}/combatant?seat={model['seat']}").text
    copy = add(host, table, **recruits(host, table)[model["name"]])
    assert (copy["seat"], copy["side"]) == (model["seat"] + 1, model["side"])


def test_only_the_host_has_these_tools(host, stranger):
    table = start(host, "crypt-ambush")
    assert stranger.get(f"/t/{table}/newcomer").status_code in (401, 403)
    assert stranger.get(f"/t/{table}/combatant?seat=0").status_code in (401, 403)
    body = recruits(host, table)["Husk"] | {"at": "d4"}
    assert stranger.post(f"/t/{table}/newcomer", json=body).status_code in (401, 403)


def test_an_action_keeps_its_key_whatever_else_is_legal():
    def keys(*legal):
        html = menu_html(dict.fromkeys(legal, ""), None, ("move *", "run *", "light", "wait"))
        return dict(re.findall(r'data-(?:action|group)="(\w+)".*?keyshortcuts="(\d)"', html))

    everything = keys("light", "art", "wait", "move a1 east", "run b1 east")
    assert everything == {"move": "1", "run": "2", "light": "3", "wait": "4", "art": "5"}
    assert keys("wait", "run b1 east") == {"run": "2", "wait": "4"}
