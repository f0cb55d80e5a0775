"""Universal VTT maps: reading them, their walls, and their doors."""

import random
from base64 import b64decode
from fractions import Fraction
from io import BytesIO
from itertools import product

import pytest
from PIL import Image
from systems.kharon_maps import armed, each, log
from systems.terminal import board
from systems.uvtt_files import TWO_ROOMS, picture, uvtt

from tiltyard.engine import InputError
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script, write_script
from tiltyard.files import maps, toml_text
from tiltyard.files.encounter import Encounter
from tiltyard.systems.kharon.battle_map import BattleMap
from tiltyard.systems.kharon.lines import Lines
from tiltyard.systems.kharon.map_picture import MAX_PICTURE_BYTES


def imported(data):
    return maps.import_data("kharon", data, "keep.dd2vtt")


def fight_on(data, a="c2", b="d2", **fields):
    pair = [
        {"name": "A", "side": "A", "at": a, "facing": "east", **armed(reach=2), **fields},
        {"name": "B", "side": "B", "at": b, "facing": "west", **armed(reach=2)},
    ]
    return Fight(Encounter.from_dict(imported(data) | {"combatants": pair}), seed=1)


def play(fight, script):
    play_script(fight, script.replace(";", "\n"))
    return fight


def moves(fight):
    return {plan.split()[1] for plan in fight.actions()["A"] if plan.startswith("move")}


def test_a_cropped_map_is_the_same_map():
    lines = {"walls": [(0.1, 0.3, 2.7, 3.5, 4, 4)], "doors": [(3, 1, 3, 2)]}
    assert imported(uvtt(**lines, origin=(2, 12))) == imported(uvtt(**lines))
    assert imported(uvtt(**lines, origin=(-7.3, 0.6))) == imported(uvtt(**lines))


def test_what_is_off_the_map_or_has_no_length_is_dropped():
    walls = [(1.5, 1.5, 1.5, 1.5), (2, 2), (), (50, 1, 50, 9), (-9, -9, -9, 1, 2, 1, 2, 1, 2, 0)]
    made = imported(uvtt(walls, doors=[(40, 1, 40, 2), (1, 1, 1, 1)]))
    assert made["imported"] == {"size": [6, 4], "walls": [[-9, 1, 2, 1, 2, 0]]}


def test_the_outlines_of_objects_are_walls():
    outline = [[{"x": 1, "y": 1}, {"x": 2, "y": 1}]]
    made = imported(uvtt(format=1.0, objects_line_of_sight=outline))
    assert made["imported"]["walls"] == [[1, 1, 2, 1]]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_the_picture_survives_toml_and_a_save(kind):
    text = toml_text.document(imported(uvtt(**TWO_ROOMS, image=picture(kind))))
    fight = saves.restore(saves.save(Fight(Encounter.from_toml(text))))
    assert Image.open(BytesIO(fight.encounter.game.backdrop())).size == (60, 40)


def test_a_heavy_picture_is_shrunk():
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(1).randbytes(3_000_000))
    made = imported(uvtt(size=(10, 10), image=picture("JPEG", noise)))
    shrunk = b64decode(made["imported"]["picture"])
    assert len(shrunk) <= MAX_PICTURE_BYTES
    assert 500 < Image.open(BytesIO(shrunk)).width < 1000


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("maps/hall.jpg", "only names another file"),
        ("C:\\Maps\\Hall.PNG", "only names another file"),
        ("https://example.com/hall", "only names another file"),
        ("bm90IGEgcGljdHVyZQ==", "is damaged"),
        (picture()[:80], "is damaged"),
        (picture("JPEG")[:-40], "is damaged"),
        (picture("WEBP")[:-21], "is damaged"),
        (picture("GIF"), "is not PNG, WebP or JPEG"),
        ("data:image/svg+xml;utf8,<svg width='1.5'/>", "is not PNG, WebP or JPEG"),
        ({"file": "hall"}, "is not text"),
    ],
    ids=range(10),
)
def test_a_picture_that_cannot_be_used_costs_only_the_picture(image, cause):
    made = imported(uvtt(**TWO_ROOMS, image=image))
    assert cause in maps.note_on(made)
    assert Encounter.from_dict(made).game.backdrop() is None
    del made["imported"]["note"]
    assert made == imported(uvtt(**TWO_ROOMS))


def test_a_picture_may_be_a_data_address_or_be_wrapped_or_lack_its_padding():
    encoded = picture("JPEG", Image.new("RGB", (8, 8)))
    assert encoded.endswith("=")
    wrapped = "\r\n".join(encoded[at : at + 76] for at in range(0, len(encoded), 76))
    for image in (f"data:image/png;base64,{encoded}", wrapped, encoded.rstrip("=")):
        assert imported(uvtt(image=image)) == imported(uvtt(image=encoded))


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "is not a Universal VTT map"),
        (uvtt()[:40], "line 1 column 32"),
        pytest.param(b"[" * 100_000, "is not a Universal VTT map", id="deep"),
        (b"\xe9{}", "is not a Universal VTT map"),
        (b"[1]", "not one JSON object"),
        (b"{}", "resolution: this is required"),
        (uvtt(size=(101, 4)), "101 by 4 squares"),
        (uvtt(size=(0, 4)), "from 1 to 100"),
        (uvtt(size=(1, 1)), "no two neighbouring squares"),
        (uvtt(line_of_sight=[[{"x": "a", "y": 1}]]), "line_of_sight, entry 1, entry 1, x"),
        (uvtt([(0, 0, float("nan"), 1)]), "entry 2, x"),
        (uvtt(portals=[{}]), "portals, entry 1, bounds"),
        (uvtt([(0, 0, 1, 1) * 10_001]), "limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_map_names_its_file_and_fault(data, fault):
    with pytest.raises(InputError, match=rf"^keep\.dd2vtt: .*{fault}"):
        imported(data)


def crosses(a, b, c, d):
    """By solving for the meeting point, in fractions."""
    (rx, ry), (sx, sy), (qx, qy) = ((q[0] - p[0], q[1] - p[1]) for p, q in ((a, b), (c, d), (a, c)))
    if turn := rx * sy - ry * sx:
        return 0 <= (qx * sy - qy * sx) / turn <= 1 and 0 <= (qx * ry - qy * rx) / turn <= 1
    in_line = qx * sy == qy * sx
    return in_line and max(min(a, b), min(c, d)) <= min(max(a, b), max(c, d))


@pytest.mark.parametrize("seed", range(12))
def test_walls_block_what_they_touch_and_both_ways(seed):
    rng, half = random.Random(seed), Fraction(1, 2)
    spots = list(product([Fraction(n, 2) for n in range(-2, 13)], repeat=2))
    walls = [rng.sample(spots, 2) for _ in range(3)]
    floor = BattleMap(".....\n" * 5, Lines([[*map(float, (*c, *d))] for c, d in walls], []))
    for one, other in product(range(25), repeat=2):
        a, b = (tuple(n + half for n in floor.place(square)) for square in (one, other))
        touched = any(crosses(a, b, *wall) for wall in walls)
        assert floor.blocks_blow(one, other) == touched
        if max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1:
            assert (other in floor.steps(one, 1)) != touched
    for at in (at for at in range(25) if not floor.fault(at, 2)):
        assert all(at in floor.steps(to, 2) for to in floor.steps(at, 2))


def test_a_door_that_straddles_two_squares_is_passed_diagonally():
    fight = fight_on(uvtt([(3, 0, 3, 1.5), (3, 2.5, 3, 4)], [(3, 1.5, 3, 2.5)]), b="f4")
    assert {square for square in moves(fight) if square[0] == "d"} == {"d3"}
    assert "◦" in drawn(fight)
    fight.correct("gm shut door 1")
    assert "d3" not in moves(fight)
    assert "╬" in drawn(fight)


def test_a_large_token_needs_a_wide_door_and_stops_it_shutting():
    assert "c2" not in moves(fight_on(uvtt(**TWO_ROOMS), "b2", "f4", size=2))
    wide = uvtt([(3, 0, 3, 1), (3, 3, 3, 4)], [(3, 1, 3, 3)])
    fight = play(fight_on(wide, "b2", "f4", size=2), "A: move c2 east;B: wait")
    with pytest.raises(InputError, match="A stands in door 1"):
        fight.correct("gm shut door 1")
    play(fight, "A: move d2 east;B: wait;gm shut door 1")
    with pytest.raises(InputError, match="a shut door would run through it"):
        fight.correct("gm move A to c2")


def test_nobody_starts_inside_a_wall():
    with pytest.raises(InputError, match="A cannot stand at 'c2': a wall would run through it"):
        fight_on(uvtt([(2, 1, 3, 2)]))


def test_a_shut_door_stops_blows_until_it_is_opened():
    fight = play(fight_on(uvtt(**TWO_ROOMS)), "gm shut door 1;A: light;B: light")
    assert each(fight, "hp") == [15, 15]
    assert "covers" not in fight.encounter.game.describe(
        fight.view([0]), 0, fight.parse(0, "light")
    )
    play(fight, "gm set A.hp = 14;A: light;B: light;GM Open Door 1 # at last;A: light;B: light")
    assert each(fight, "hp") == [10, 11]
    assert "The game master opens door 1, at d2." in log(fight)


def test_shutting_a_door_is_journalled_saved_and_undone():
    fight = fight_on(uvtt(**TWO_ROOMS), b="f4")
    before = fight.now.position.state
    play(fight, "A: move d2 east;gm shut door 1")
    assert "A's sealed plan is cancelled" in log(fight)
    with pytest.raises(InputError, match="shut doors"):
        fight.act("A", "move d2 east")
    saved = saves.Save.model_validate_json(saves.save(fight).model_dump_json())
    replayed = play(Fight(fight.opening), write_script(fight))
    for twin in (saves.restore(saved), saves.resume(saved, fight.opening), replayed):
        assert twin.now.position.state == fight.now.position.state != before
    fight.undo()
    assert fight.now.position.state == before


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("gm open door 1", "open already"),
        ("gm shut door 2", "Did you mean 'shut door 1'"),
        ("gm bolt door 1", "'gm shut door 1'"),
    ],
)
def test_a_wrong_door_is_refused(line, refusal):
    fight = fight_on(uvtt(**TWO_ROOMS))
    with pytest.raises(InputError, match=refusal):
        fight.correct(line)
    assert not fight.journal


def test_a_newcomer_leaves_doors_shut_and_the_picture_out_of_the_checkpoint():
    fight = fight_on(uvtt(**TWO_ROOMS, image=picture()), b="f4")
    play(fight, 'gm shut door 1;gm add { name = "C", side = "B", at = "a4" }')
    saved = saves.save(fight)
    assert "picture" not in saved.checkpoint.model_dump_json()
    resumed = saves.resume(saved, fight.opening)
    assert "d2" not in moves(resumed)
    assert resumed.encounter.to_dict() == fight.encounter.to_dict()


@pytest.mark.parametrize("thinker", ["aggressive", "cautious", "shortlist"])
def test_bots_go_round_a_shut_door(thinker):
    doors = [(3, 0, 3, 1), (3, 5, 3, 6)]
    fight = fight_on(uvtt([(3, 1, 3, 5)], doors, size=(6, 6)), "c1", "d1")
    game = fight.encounter.game
    fight.correct("gm shut door 1")
    for _ in range(20):
        state, choice = fight.now.position.state, fight.pending[0]
        if thinker == "shortlist":
            fight.act("A", game.candidates(state, choice)[0])
        else:
            fight.act("A", game.style(thinker, None)(state, choice))
        fight.act("B", "wait")
        if each(fight, "hp")[1] < 15:
            break
    assert each(fight, "hp")[1] < 15
    assert each(fight, "at")[0][0] in "def"


def drawn(fight):
    return "\n".join(board(fight, [0]))


def test_the_terminal_draws_walls_and_doors_between_squares():
    fight = fight_on(uvtt(**TWO_ROOMS))
    assert "  1  ·   ·   · │ ·" in drawn(fight)
    assert "A→┆ B←" in drawn(fight)
    fight.correct("gm shut door 1")
    assert "A→║ B←" in drawn(fight)
    assert "door 1, at d2: shut" in drawn(fight)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_map_may_be_in_any_usual_encoding(encoding):
    text = uvtt().decode().replace("{", '{"name": "Crypte hantée", ', 1)
    assert imported(text.encode(encoding)) == imported(uvtt())
