"""A program written against a release keeps working."""

from pathlib import Path

import pytest
import surface
from web.parties import lay

from tiltyard import load

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_nothing_public_has_gone_and_nothing_is_public_by_accident(app):
    pinned, present = surface.read(), surface.surface(app)
    assert list(surface.breaks(pinned, present)) == []
    assert present == pinned, "To make this public for good, run: python tests/surface.py"


def test_a_game_keeps_what_its_constructor_gives_a_system():
    game = load("lone-warden").game
    assert game.names == tuple(one.name for one in game.setup.combatants)
    assert (game.sides, game.side_of) == (("harbingers", "foes"), (0, 1))


def test_the_links_that_people_keep_still_lead_somewhere(host):
    table = lay(host, example="lone-warden").table
    *pages, socket = (link.format(table_id=table) for link in surface.LINKS)
    assert [host.get(page).status_code for page in pages] == [200] * len(pages)
    with host.websocket_connect(f"ws://{host.base_url.netloc.decode()}{socket}") as pushes:
        assert pushes.receive_json()["table"]["table"] == table


@pytest.mark.parametrize(
    ("present", "broken"),
    [
        ({"f": ["1:a!", "2:b", "c"]}, []),
        ({"f": ["1:a", "2:b"], "g": ["1:a!"]}, []),
        ({}, ["f is gone"]),
        ({"f": ["1:a!", "2:c", "3:b"]}, ["f has lost 2:b"]),
        ({"f": ["1:a!", "2:b!"]}, ["f now needs 2:b!"]),
        ({"f": ["1:a!", "2:b", "c!"]}, ["f now needs c!"]),
    ],
)
def test_the_pin_tells_a_break_from_an_addition(present, broken):
    assert list(surface.breaks({"f": ["1:a!", "2:b"]}, present)) == broken


def test_the_manual_names_every_public_module_and_member():
    text = MANUAL.read_text("utf-8")
    members = " ".join([*surface.MEMBERS.values(), *surface.RESULTS.values()]).split()
    names = {*surface.MODULES, *members} - {"__init__"}
    assert [
        name for name in sorted(names) if f"`{name}`" not in text and f"`{name}(" not in text
    ] == []
