"""A preview is drawn in the map's own units, so what holds here holds at any zoom."""

import re

import pytest
from systems.kharon_maps import attack, each, encounter

from tiltyard import Fight
from tiltyard.systems.kharon.terrain import SQUARE
from tiltyard.web.pages.boards import board

CROWD = "BCDEF GHIJK LMANO PQRST UVWXY"
WEAPON = {
    "light_1h": attack("front", reach=2),
    "heavy_1h": attack("front left", reach=2),
    "art": attack("right rear"),
}


@pytest.mark.parametrize("facing", ["north", "east", "south", "west"])
def test_the_browser_lights_the_squares_that_are_then_hit(facing):
    crowd = encounter(CROWD, A={"weapon": WEAPON, "facing": facing})
    for action in ("light", "heavy", "art"):
        fight = Fight(crowd)
        drawn = board(crowd.game, fight.view([0]))
        path = re.search(rf'data-preview="{action}"><path class="lit" d="(.*?)"', drawn)[1]
        corners = re.findall(r"M(\d+) (\d+)", path)
        lit = {CROWD.split()[int(y) // SQUARE][int(x) // SQUARE] for x, y in corners}
        for name in crowd.game.names:
            fight.act(name, action if name == "A" else "wait")
        health = dict(zip(crowd.game.names, each(fight, "hp"), strict=True))
        assert lit == {name for name in health if health[name] < health["A"]} != set()
