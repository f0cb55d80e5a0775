"""Progress along a journey, and its place in the store."""

import pytest

from tiltyard import play_script
from tiltyard.files.content import own_content_folder
from tiltyard.journeys.progress import Playthrough
from tiltyard.journeys.reader import read_journey
from tiltyard.table.errors import ConflictError
from tiltyard.table.journeys import lay_table, open_playthrough, save_playthrough, saved_journeys
from tiltyard.table.store import Store

WOUNDED_WIN = "gm set Ash.hit_boxes = 1\ngm remove Foe"
DEFEAT = "gm remove Ash"


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


def set_out(store, *items):
    fights = [{"fight": name, "foes": [{"name": "Foe", "side": "foes"}]} for name in "ABCD"]
    find = {"find": "Tear", "gains": {"items": ["amber-tear"]}}
    stops = [*fights[:2], {"rest": "Spring"}, fights[2], find, fights[3]]
    party = [{"name": "Ash", "side": "harbingers", "items": list(items)}]
    journey = read_journey({"system": "bleak", "party": party, "stops": stops})
    save_playthrough(store, Playthrough(journey))


def fight(store, script):
    """Play the next fight in a sitting of its own, and come back to the journey in another."""
    saved = open_playthrough(store, 1)
    table = lay_table(saved)
    play_script(table.fight, script)
    store.save(table)
    saved.progress.fight = table.fight_id
    save_playthrough(store, saved)
    return open_playthrough(store, 1)


def standing(playthrough):
    return playthrough.journey.stops[playthrough.progress.at].title, list(
        map(str, playthrough.party()[0].stocks)
    )


def test_wounds_last_until_a_rest_and_a_defeat_returns_to_it(store):
    set_out(store)
    assert standing(fight(store, WOUNDED_WIN)) == ("B", ["hit boxes 1/3"])
    assert standing(fight(store, DEFEAT)) == ("A", ["hit boxes 3/3"])
    fight(store, WOUNDED_WIN)
    assert standing(fight(store, WOUNDED_WIN)) == ("C", ["hit boxes 3/3"])
    assert standing(fight(store, WOUNDED_WIN)) == ("D", ["hit boxes 1/3", "item amber tear 1/1"])
    beaten = fight(store, DEFEAT)
    assert standing(beaten) == ("C", ["hit boxes 3/3"])
    assert "returns to Spring" in beaten.news()[0]
    fight(store, WOUNDED_WIN)
    assert fight(store, WOUNDED_WIN).news()[-1] == "The journey is over, after 2 defeats."
    (summary,), _ = saved_journeys(store)
    assert (summary.next, summary.fights_won, summary.defeats) == (None, 4, 2)


def test_a_saved_journey_keeps_its_own_content_and_its_used_items(store):
    file = own_content_folder("bleak") / "items.toml"
    file.parent.mkdir(parents=True)
    file.write_text('[charm]\neffect = "reroll"\nuses = 2')
    set_out(store, "charm")
    file.unlink()
    playthrough = fight(store, "gm set Ash.item_charm = 1\ngm remove Foe")
    assert standing(playthrough) == ("B", ["hit boxes 3/3", "item charm 1/2"])


def test_a_deleted_fight_is_fought_again(store):
    set_out(store)
    assert fight(store, "roll 2 3").under_way
    store.delete(1)
    playthrough = open_playthrough(store, 1)
    assert (playthrough.under_way, playthrough.progress.fight, playthrough.progress.at) == (
        None,
        None,
        0,
    )


def test_two_sittings_cannot_overwrite_each_other(store):
    set_out(store)
    first, second = open_playthrough(store, 1), open_playthrough(store, 1)
    save_playthrough(store, first)
    with pytest.raises(ConflictError):
        save_playthrough(store, second)


def test_a_survivor_is_not_killed_by_a_smaller_stock_ahead():
    foes = [{"name": "Foe", "side": "foes"}]
    stops = [{"fight": "A", "party": [{"name": "Ash", "hit_boxes": 9}], "foes": foes}]
    stops.append({"fight": "B", "foes": foes})
    party = [{"name": "Ash", "side": "harbingers", "hit_boxes": 3}]
    going = Playthrough(read_journey({"system": "bleak", "party": party, "stops": stops}))
    table = lay_table(going)
    play_script(table.fight, "gm set Ash.hit_boxes = 4\ngm remove Foe")
    going.follow(table)
    assert lay_table(going).fight.combatants()["Ash"]["hit_boxes"] == 1


def test_foes_under_a_new_name_keep_their_bot_in_hot_seat_play():
    stops = [{"fight": one, "foes": [{"name": "Foe", "side": one}]} for one in ("thugs", "wolves")]
    party = [{"name": "Iris", "side": "red"}]
    going = Playthrough(read_journey({"system": "bravo", "party": party, "stops": stops}))
    going.progress.policies, going.progress.at = {"thugs": "random"}, 1
    going.progress.options.hot_seat = True
    assert lay_table(going).bots == {1: "random"}
