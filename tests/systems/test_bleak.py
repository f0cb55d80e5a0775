import json
import random
from pathlib import Path

import pytest
from rich.cells import cell_len
from systems.terminal import board

from tiltyard import load, load_system, odds
from tiltyard.conformance.compiling import why_not_compiled
from tiltyard.engine import InputError
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.fight.script import play_script
from tiltyard.files.encounter import Encounter
from tiltyard.systems.bleak import Bleak, BleakRound

ROOT = Path(__file__).parents[2]


def harbinger(name="Ash", **fields):
    return {"name": name, "side": "harbingers", **fields}


def foe(name="Warden", hit_boxes=9, **fields):
    return {"name": name, "side": "foes", "hit_boxes": hit_boxes, **fields}


def encounter(*combatants, **rules):
    return Encounter.from_dict({"system": "bleak", "rules": rules, "combatants": combatants})


def played(encounter, steps):
    """`steps` are faces and actions between commas. An action is that of whoever must choose."""
    fight = Fight(encounter)
    for step in filter(None, map(str.strip, steps.split(","))):
        play_script(fight, f"roll {step}" if step[0].isdigit() else f"{chooser(fight)}: {step}")
    return fight


def chooser(fight):
    return next(iter(fight.actions()), "Ash")


WIN = "6 5 4, no-move, hold, 6"
STUMBLE = "6 5 4, no-move, hit, 3"
FOE_STUMBLE = "2 3 4, no-move, hold, 5 5"

# The steps; the Hit Boxes that Ash and the Warden fill; who is left barred; any house rules.
ROUNDS = {
    "higher Poise": (WIN, 0, 1, ""),
    "lower Poise": ("4 5 4, no-move, hold, 6", 1, 0, ""),
    "13 is safe": ("6 5 4, no-move, hit, 2, hold, 5 3", 0, 1, ""),
    "a Hit on 13": ("6 5 4, no-move, hit, 2, hit, 1", 1, 0, "Ash"),
    "a Stumble": (STUMBLE, 1, 0, "Ash"),
    "the Foe Stumbles": (FOE_STUMBLE, 0, 1, "Warden"),
    "a Draw": ("4 6 4, no-move, hold, 6", 1, 1, "Ash Warden"),
    "a Critical": ("1 6 3, no-move, 2", 0, 2, ""),
    "a Critical Draw": ("6 1 1, no-move, 6", 0, 0, "Ash Warden"),
    "the Foe's Critical": ("6 6 6, no-move, hold, 1", 2, 0, ""),
    "a later 6 is no Critical": ("6 6 1, no-move, hold, 3 6", 0, 1, ""),
    "a barred 1 and 6": (f"{STUMBLE}, 1 6 4, no-move, hit, 4, hold, 6", 1, 1, ""),
    "a barred Foe's 1 and 6": (f"{FOE_STUMBLE}, 6 6 1, no-move, hold, 6 3", 0, 2, ""),
    "a bar lasts one Round": (f"{STUMBLE}, {WIN}, 1 6 3, no-move, 2", 1, 3, ""),
    "Block stops either Strike": ("4 6 4, block, hold, 6", 0, 0, "Ash Warden"),
    "Block shrinks a Critical": ("1 6 3, block, 2", 0, 1, ""),
    "Block covers a Stumble": ("6 5 4, block, hit, 3", 0, 0, "Ash"),
    "Heavy Attack, both ways": ("4 6 4, heavy-attack, hold, 6", 2, 2, "Ash Warden"),
    "Heavy Attack adds no Strike": ("6 5 4, heavy-attack, hold, 6", 0, 2, ""),
    "Quick Attack, no kill": ("4 6 4, quick-attack, hold, 6", 1, 1, "Ash Warden"),
    "Double Down": ("3 4 4, double-down, 5, 6", 0, 2, ""),
    "Double Down, Stumbling": ("5 4 4, double-down, 5", 2, 0, "Ash"),
    "Double Down on a Critical": ("6 1 4, double-down, 2", 0, 4, ""),
    "Double Down into a Critical": ("2 3 1, double-down, 5, 6", 4, 0, ""),
    "both tracks win": ("6 6 4, summon, 5 6, hold, hold, 6", 0, 2, ""),
    "the Spectre draws": ("6 6 4, summon, 5 4, hold, hold, 6", 0, 2, "Warden"),
    "the Spectre Stumbles": ("6 6 4, summon, 5 4, hold, hit, 6, 6", 0, 1, ""),
    "only the summoner Stumbles": ("6 6 4, summon, 5 5, hit, 6, hold, 6", 1, 1, "Ash"),
    "both tracks Stumble": ("6 6 4, summon, 5 5, hit, 6, hit, 6", 1, 0, "Ash"),
    "two Criticals": ("1 1 2, summon, 6 6, 2", 0, 4, ""),
    "a Critical and a Stumble": ("6 6 2, summon, 1 6, hit, 6, 2", 0, 2, ""),
    "a Critical and a total": ("6 6 2, summon, 6 1, hold, 2 6", 0, 3, ""),
    "a barred summons": (f"{STUMBLE}, 1 1 4, summon, 6 6, hold, hold, 6", 2, 0, ""),
    "stumble_above": ("6 5 4, no-move, hit, 3, hold, 6", 0, 1, "", {"stumble_above": 14}),
    "foe_holds_at": ("6 5 4, no-move, hold, 6 2", 1, 0, "", {"foe_holds_at": 11}),
    "critical_boxes": ("1 6 3, no-move, 2", 0, 3, "", {"critical_boxes": 3}),
    "block_covers_stumble": ("6 5 4, block, hit, 3", 1, 0, "Ash", {"block_covers_stumble": False}),
    "split_criticals": ("1 1 4, summon, 6 6, hold, hold, 6", 1, 0, "", {"split_criticals": False}),
    "spectre_absorbs": (
        "6 6 4, summon, 5 4, hold, hit, 6, 6",
        *(1, 1, "", {"spectre_absorbs": False}),
    ),
    "strike_boxes": (WIN, 0, 3, "", {"strike_boxes": 3}),
    "block_boxes": ("1 6 3, block, 2", 0, 0, "", {"block_boxes": 3}),
    "heavy_attack_boxes": ("1 6 3, heavy-attack, 2", 0, 5, "", {"heavy_attack_boxes": 3}),
    "double_down_factor": ("3 4 4, double-down, 5, 6", 0, 3, "", {"double_down_factor": 3}),
    "two forced Hits": ("3 4 4, double-down, 2 2, 6", 0, 2, "", {"double_down_hits": 2}),
    "no forced Hit": ("6 5 4, double-down, 6", 0, 2, "", {"double_down_hits": 0}),
    "foe_criticals": ("6 6 6, no-move, hold, 1 3", 0, 1, "", {"foe_criticals": False}),
    "stumbles_bar": (STUMBLE, 1, 0, "", {"stumbles_bar": False}),
    "draws_bar": ("4 6 4, no-move, hold, 6", 1, 1, "", {"draws_bar": False}),
    "draws_strike": ("4 6 4, no-move, hold, 6", 0, 0, "Ash Warden", {"draws_strike": False}),
    "die_sides": ("1 4 3, no-move, 2", 0, 2, "", {"die_sides": 4}),
}


@pytest.mark.parametrize("case", ROUNDS)
def test_a_round(case):
    steps, ash_fills, warden_fills, barred, *house_rules = ROUNDS[case]
    loadouts = {"block": "bulwark", "heavy-attack": "brutal", "quick-attack": "swift"}
    loadout = next((loadouts[move] for move in loadouts if move in steps), "none")
    ash = harbinger(hit_boxes=9, loadout=loadout)
    fight = played(encounter(ash, foe(), **dict(*house_rules)), steps)
    assert fight.combatants() == {
        "Ash": {"hit_boxes": 9 - ash_fills, "barred": "Ash" in barred},
        "Warden": {"hit_boxes": 9 - warden_fills, "barred": "Warden" in barred},
    }
    assert (fight.question.dice.count, fight.question.purpose) == (2, "for the Clash")


@pytest.mark.parametrize(
    ("move", "rules", "winner", "left"),
    [
        ("quick-attack", {}, "harbingers", 1),
        ("no-move", {}, "foes", 0),
        ("no-move", {"foes_win_if_all_fall": False}, "harbingers", 0),
    ],
)
def test_a_draw_on_the_last_hit_boxes(move, rules, winner, left):
    duel = encounter(harbinger(hit_boxes=1, loadout="swift"), foe(hit_boxes=1), **rules)
    fight = played(duel, f"4 6 4, {move}, hold, 6")
    assert (fight.winner, fight.combatants()["Ash"]["hit_boxes"]) == (winner, left)


@pytest.mark.parametrize(
    ("steps", "rules", "reason"),
    [
        ("3 3 4, summon", {}, "needs a pair of 1s or of 6s"),
        ("6 6 4, summon", {"summons": False}, "A house rule forbids"),
        ("3 4 4, block", {}, "needs the bulwark loadout"),
        ("3 4 4, hit", {}, "The Move comes first"),
        ("6 6 4, summon, 5 5, double-down", {}, "A Round has one Move"),
    ],
)
def test_a_refusal_gives_the_rule(steps, rules, reason):
    with pytest.raises(InputError, match=reason):
        played(encounter(harbinger(), foe(), **rules), steps)


PARTY = [harbinger(name, hit_boxes=1) for name in ("Ash", "Bea", "Cy")]


def test_a_foe_faces_one_harbinger_a_cycle_and_the_rest_sit_out():
    fight = played(encounter(*PARTY, foe("Hound"), foe("Monk")), f"lock-on Hound, {WIN}")
    assert fight.actions() == {"Bea": ["lock-on Monk", "stand-aside"]}
    with pytest.raises(InputError, match="Hound has been faced in this cycle"):
        fight.act("Bea", "lock-on Hound")
    play_script(fight, "Bea: lock-on Monk\nroll 1 6 3 2\nBea: no-move")
    assert fight.log[-1].text.startswith("Cy sits out")
    assert fight.actions() == {"Ash": ["lock-on Hound", "lock-on Monk", "stand-aside"]}


def test_standing_aside_is_no_round_and_ends_when_nobody_is_spare():
    fight = played(encounter(*PARTY, foe("Hound"), foe("Monk")), "stand-aside")
    assert (fight.now.rounds, fight.actions()) == (0, {"Bea": ["lock-on Hound", "lock-on Monk"]})


@pytest.mark.parametrize(("boss", "share_foes"), [(True, False), (False, True)])
def test_all_may_face_a_boss_and_none_stands_aside(boss, share_foes):
    fight = played(encounter(*PARTY, foe(boss=boss), share_foes=share_foes), f"{WIN}, {WIN}, {WIN}")
    assert fight.combatants()["Warden"]["hit_boxes"] == 6


def test_standing_aside_returns_when_the_boss_falls():
    fight = played(encounter(*PARTY, foe("King", 1, boss=True), foe()), f"lock-on King, {WIN}")
    assert fight.actions() == {"Bea": ["lock-on Warden", "stand-aside"]}


@pytest.mark.parametrize("falls", range(3))
def test_a_fallen_harbinger_costs_nobody_a_turn(falls):
    cycle = [STUMBLE if seat == falls else WIN for seat in range(3)]
    fight = played(encounter(*PARTY, foe(boss=True)), ", ".join([*cycle, WIN, WIN]))
    order = [line.detail.harbinger for line in fight.log if line.kind == "LockedOn"]
    assert order[:5] == [0, 1, 2, *(seat for seat in range(3) if seat != falls)]


def test_a_bar_waits_for_its_owners_next_round():
    steps = f"lock-on Hound, {FOE_STUMBLE}, lock-on Monk, {WIN}"
    fight = played(encounter(harbinger(), foe("Hound"), foe("Monk")), steps)
    assert fight.combatants()["Hound"]["barred"]


@pytest.mark.parametrize(
    ("loadout", "policy", "chance"),
    [
        ("none", "best", 0.56404925027),
        ("swift", "best", 0.59630893068),
        ("brutal", "best", 0.60766158422),
        ("bulwark", "best", 1.0),
        ("none", "hold-at-10", 0.45598905661),
    ],
)
def test_odds_match_those_of_other_solvers(loadout, policy, chance):
    duel = encounter(harbinger(loadout=loadout), foe(hit_boxes=3))
    solved = odds(duel, policies={"harbingers": policy})
    assert solved.win["harbingers"] == pytest.approx(chance, abs=1e-9)


class PlainRound(BleakRound):
    """Like any variant, it forgets nothing."""


class PlainBleak(Bleak):
    round_rules = PlainRound


@pytest.mark.parametrize(
    "combatants",
    [
        [harbinger(hit_boxes=2, items=["knucklebone", "oath-ribbon"]), foe(hit_boxes=2)],
        [*PARTY[:2], foe("Hound", 2), foe("King", 1, boss=True), foe("Monk", 1)],
    ],
)
def test_merging_states_changes_no_odds(combatants):
    ours = encounter(*combatants)
    merged, whole = odds(ours), odds(Encounter(PlainBleak(ours.game.setup)))
    assert (merged.method, whole.method) == ("exact", "exact")
    assert merged.win == pytest.approx(whole.win, abs=1e-9)


def test_like_foes_merge_whatever_their_size():
    game = encounter(harbinger(), foe("Ogre", 3), foe("Rat", 1)).game
    start = Fight(Encounter(game)).view().state
    one, other = (game.canonical(start._replace(hit_boxes=(3, *left))) for left in [(1, 0), (0, 1)])
    assert one == other
    assert sorted(game.canonical(start).hit_boxes) == [1, 3, 3]


@pytest.mark.parametrize(("covered", "warned"), [(True, True), (False, False)])
def test_a_bulwark_is_offered_the_house_rule(covered, warned):
    game = encounter(harbinger(loadout="bulwark"), foe(), block_covers_stumble=covered).game
    assert ("Stumble on purpose" in " ".join(game.warnings())) == warned


def test_large_dice_need_room_to_clash():
    with pytest.raises(InputError, match="Set stumble_above to 16 or more"):
        encounter(harbinger(), foe(), die_sides=8)


def test_the_picture_shows_every_die_and_track():
    fight = played(encounter(harbinger(), foe()), "1 1 6, summon, 3 2, hold, hit, 5")
    own, spectre = "".join(board(fight)).split("Spectre ◀ to act")
    assert (own.count("●"), spectre.count("●")) == (1 + 3 + 6, 1 + 2 + 5)
    assert "┃ 4 of 13" in own
    assert "┃ 8 of 13" in spectre


def test_wide_names_keep_the_hit_boxes_in_one_column():
    party = harbinger("龍" * 9), harbinger("[bold]Íñigo")
    _, *rows = board(played(encounter(*party, foe()), ""))
    assert len({cell_len(row.partition("□")[0]) for row in rows}) == 1
    assert "[bold]Íñigo" in rows[1]


RELEASED = json.loads((ROOT / "tests" / "fixtures" / "bleak_stages.json").read_bytes())
"""A script, and the state that the release stored after it, for each stage of its Round."""


@pytest.mark.parametrize("stage", RELEASED["stages"])
def test_a_state_that_the_release_stored_carries_on(stage):
    then, replayed = RELEASED["stages"][stage], Fight(Encounter.from_dict(RELEASED["encounter"]))
    play_script(replayed, then["script"].replace(";", "\n"))
    saved = saves.save(replayed)
    saved.checkpoint.state, saved.checkpoint.scene_state = then["state"], then["scene_state"]
    assert len(saves.restore(saved).history) == len(saved.journal) + 1
    resumed = saves.resume(saved, replayed.opening)
    for fight in (replayed, resumed):
        rng = random.Random(0)
        while not fight.over:
            if fight.pending:
                fight.act(fight.pending[0].seat, rng.choice(fight.pending[0].actions))
            else:
                fight.roll()
    assert list(resumed.log) == list(replayed.log)


@pytest.fixture
def own_foes(forget_system_files):
    load_system(ROOT / "examples" / "bleak_foes.py")
    return lambda *foes, **rules: Encounter.from_dict(
        {"system": "bleak_foes", "rules": rules, "combatants": [harbinger(), *foes]}
    )


def test_a_foe_of_the_variant_rolls_its_own_die_and_holds_at_its_own_total(own_foes):
    pair = own_foes(foe("Ogre", die=10, holds_at=8), foe("Rat"))
    steps = "lock-on Ogre, 5 4 7, no-move, hold, 1, lock-on Ogre, 6 6 10, no-move, hold, 1"
    fight = played(pair, steps)
    assert [one["hit_boxes"] for one in fight.combatants().values()] == [1, 8, 9]
    assert "Ogre has a 1 and a 10: a Critical" in " ".join(line.text for line in fight.log)
    with pytest.raises(InputError, match="has no 7"):
        played(pair, "lock-on Rat, 5 4 7")


def test_the_variant_is_solved_as_bleak_is(own_foes):
    def chance(fight):
        assert not list(why_not_compiled(fight, random.Random(0)))
        return odds(fight).win["harbingers"]

    as_house_rule = chance(encounter(harbinger(), foe(hit_boxes=2), foe_holds_at=7))
    assert chance(own_foes(foe(hit_boxes=2, holds_at=7))) == pytest.approx(as_house_rule)
    unlike = foe("Ogre", 1, holds_at=2), foe("Miser", 2, die=4)
    assert chance(own_foes(*unlike)) == pytest.approx(chance(own_foes(*reversed(unlike))))
    assert load("bleak_foes").game.names == ("Wren", "Miser", "Ogre")
