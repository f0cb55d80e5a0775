"""Where tokens are put on a map."""

from itertools import product

import pytest
from systems.kharon_maps import armed
from systems.test_kharon_imports import imported
from systems.uvtt_files import uvtt

from tiltyard.engine.forms import Entrant
from tiltyard.files import maps
from tiltyard.files.encounter import Encounter
from tiltyard.systems.kharon.forms import FORM_HINTS

COMPANY = [(0, 1), (1, 1), (1, 2), (0, 1), (2, 1), *[(1, 1)] * 4]
HOUSE = {"walls": [(8, 4, 8, 8, 1, 8, 1, 1, 8, 1, 8, 3)], "doors": [(8, 3, 8, 4)], "size": (24, 20)}
"""One room, from b2 to h8, far from the middle of the map."""


def box(left, top, right, bottom):
    return left, top, right, top, right, bottom, left, bottom, left, top


def squares_under(made, tokens, places):
    """Of a sound encounter in which everybody can get to a foe."""
    combatants = [
        {"name": f"N{seat}", "side": f"S{side}", "size": size, **place, **armed()}
        for seat, ((side, size, *_), place) in enumerate(zip(tokens, places, strict=True))
    ]
    game = Encounter.from_dict(made | {"combatants": combatants}).game
    assert game.warnings() == []
    board = game.first_map
    corners = [(board.place(board.find(one["at"])), one["size"]) for one in combatants]
    return {(x + n, y + m) for (x, y), size in corners for n in range(size) for m in range(size)}


def on_import(data, tokens=COMPANY):
    made = maps.import_data("kharon", data, "keep.uvtt", tokens)
    return squares_under(made, tokens, made["combatants"])


def place(made, *tokens):
    return FORM_HINTS.place(made["map"], made.get("imported"), [Entrant(*t) for t in tokens])


def within(left, top, right, bottom):
    return set(product(range(left, right), range(top, bottom)))


@pytest.mark.parametrize("closed", [True, False])
def test_everybody_starts_indoors(closed):
    assert on_import(uvtt(**HOUSE, closed=closed)) <= within(1, 1, 8, 8)


def test_a_room_with_no_door_is_still_the_inside():
    assert on_import(uvtt([box(1, 1, 7, 6)], size=(20, 20))) <= within(1, 1, 7, 6)


def test_the_rock_between_rooms_is_not_a_room():
    rock = box(9, 9, 22, 19)
    assert on_import(uvtt(**HOUSE | {"walls": [*HOUSE["walls"], rock]})) <= within(1, 1, 8, 8)


def test_a_company_is_placed_in_the_larger_part_of_a_divided_map():
    assert on_import(uvtt([(2, 0, 2, 4)])) <= within(2, 0, 6, 4)


def test_a_company_that_no_room_holds_starts_outside():
    crowd = [(seat % 2, 1) for seat in range(60)]
    assert not on_import(uvtt(**HOUSE, closed=True), crowd) & within(1, 1, 8, 8)


@pytest.mark.parametrize("closed", [True, False])
def test_newcomers_join_in_the_same_room_and_move_nobody(closed):
    made = imported(uvtt(**HOUSE, closed=closed))
    tokens = [(0, 1, "b2"), (1, 1, "h4"), *[(1, 1)] * 8, (0, 3), (1, 2), (2, 1), (3, 2)]
    places = place(made, *tokens)
    assert [one["at"] for one in places[:2]] == ["b2", "h4"]
    assert squares_under(made, tokens, places) <= within(1, 1, 8, 8)


def test_a_large_newcomer_is_not_left_behind_a_gap_that_is_too_narrow_for_it():
    made = {"map": "..#......\n.........\n..#......\n"}
    ogre = place(made, (0, 1, "a1"), (1, 1, "i2"), (0, 2))[-1]
    assert ogre["at"][0] in "defg"


def test_a_token_that_does_not_fit_where_it_is_gets_another_square():
    places = place(
        {"map": "#....\n#....\n"}, (0, 1, "a1"), (1, 1, "e1"), (1, 1, "e1"), (0, 1, "z9")
    )
    squares = [one["at"] for one in places]
    assert squares[1] == "e1"
    assert len(set(squares)) == 4
    assert all(square[0] in "bcde" for square in squares)
