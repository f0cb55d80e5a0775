"""What Kharon's map marks, in the browser and in the terminal."""

import re
from dataclasses import replace

from systems.kharon_maps import armed, played
from systems.terminal import board

EAST, WEST = {"facing": "east"}, {"facing": "west"}


def crossfire():
    """A's friend B covers b1 to d1, and their foe C covers d1 and e1."""
    friend = armed(ap=2, reach=3) | EAST | {"side": "A"}
    return played("B....CA", "A: wait; B: light; C: light", B=friend, C=armed(ap=3, reach=2) | WEST)


def drawn(fight, seats, **changes):
    return "".join(fight.encounter.game.draw_html(replace(fight.view(seats), **changes)))


def threatened(html):
    """By column: whose kind of wind-up, how soon, and the owners' letters."""
    squares = re.findall(
        r'<g class="(foes|friends)[^"]*" transform="translate\((\d+) 0\)">(.*?</g>)</g>', html
    )
    return {
        int(x) // 40: (kind, "".join(re.findall(r"<text[^>]*>(.)", inside)))
        for kind, x, inside in squares
    }


def test_the_map_tells_a_friends_wind_up_from_a_foes_and_says_whose_each_is():
    assert threatened(drawn(crossfire(), [0])) == {
        1: ("friends", "!B"),
        2: ("friends", "!B"),
        3: ("foes", "!BC"),
        4: ("foes", "2C"),
    }
    seen_by_c = threatened(drawn(crossfire(), [2]))
    assert (seen_by_c[1], seen_by_c[4]) == (("foes", "!B"), ("friends", "2C"))


def test_the_terminal_tells_them_apart_without_colour():
    text = "\n".join(board(crossfire(), [0]))
    assert " B→:!B:!B/!&/2C C← A↑" in text
    for words in (
        ":   under a friend's wind-up",
        "/   under a foe's wind-up",
        "& by more than one",
    ):
        assert words in text
    assert ":!B B: light goes off this round" in text
    assert "/2C C: light goes off next round" in text


def test_a_secret_wind_up_marks_no_square():
    slow = armed(ap=2, reach=2) | WEST
    fight = played("A.B", "A: wait; B: light", {"public_windups": False}, B=slow)
    assert threatened(drawn(fight, [0])) == {}
    assert threatened(drawn(fight, [1])) == {0: ("friends", "!B"), 1: ("friends", "!B")}


def test_the_map_shows_the_blows_of_every_round_since_the_viewers_last_choice():
    script = "A: light; B: light; B: light; B: move c1 west"
    fight = played("AB.", script, A=armed(ap=3), B=WEST | armed(damage=2))
    html = drawn(fight, [0], since=0)
    assert re.findall(r'class="wound" id="wound-0-[^>]*>(.*?)<', html) == ["&minus;4"]
    # Both came from b1, where B no longer stands.
    assert re.findall(r'class="hit" id="hit-[^>]* d="(.*?)"', html) == ["M49 20L31 20"] * 2
    assert 'class="wound"' not in drawn(fight, [1])


def test_the_viewers_sealed_plans_are_on_the_map_and_nobody_elses():
    fight = played("A...B ....C", "A: move b1 east; B: wait", B={"side": "A"})
    sealed = re.findall(r'aria-label="(\w has sealed.*?)"', drawn(fight, [0, 1]))
    assert sealed == ["A has sealed move b1 east", "B has sealed wait"]
    assert "has sealed" not in drawn(fight, [2])


def test_the_first_view_holds_the_viewer_and_whoever_winds_up_at_them():
    rows = " ".join(["." * 20 + "A" + "." * 8 + "B" + "." * 10, *["." * 40] * 20])
    fight = played(rows, "A: wait; B: light", B=armed(ap=2, reach=9) | WEST)
    left, _, width, _ = map(int, re.search(r'first-view="(.*?)"', drawn(fight, [0]))[1].split())
    assert 17 * 40 < left <= 20 * 40
    assert 30 * 40 <= left + width < 31 * 40
