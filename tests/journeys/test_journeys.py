"""Reading a journey, carrying wounds along it, its odds, and the generator."""

import pytest

from tiltyard import Fight, InputError, load, odds
from tiltyard.analysis import cache
from tiltyard.engine.setup import Spent
from tiltyard.fight import saves
from tiltyard.files import registry
from tiltyard.journeys.generator import generate
from tiltyard.journeys.odds import exact_odds, stretch_odds
from tiltyard.journeys.reader import catalogue, load_journey, read_journey
from tiltyard.journeys.stretch import Stretch
from tiltyard.solver import solution
from tiltyard.systems.bleak import Bleak

QUICK = {"summons": False, "die_sides": 4, "stumble_above": 12}
"""Rules under which a Round is small."""
REST = {"rest": "Spring"}


class Forgetful(Bleak):
    """What it forgets cannot matter in this fight, but may in the next."""

    def forget(self):
        for me in self.harbingers:
            if me.out:
                me.items_used = ()


def fight(boxes=1, **more):
    return {"fight": "Gate", "foes": [{"name": "Foe", "side": "foes", "hit_boxes": boxes}], **more}


def written(*stops, **hero):
    party = [{"name": "Ash", "side": "harbingers", **hero}]
    return {"system": "bleak", "rules": QUICK, "party": party, "stops": list(stops)}


def test_the_shipped_journeys_are_sound():
    sound, faults = catalogue()
    assert faults == {}
    assert len(sound["passage-for-four"].party) == 4
    road = sound["ashen-road"]
    assert road.stops[road.fights()[-1]].encounter["combatants"][-1]["boss"]


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        (written(REST), "it needs a fight"),
        (written(fight(), {"figth": "Gate"}), "stop 2: it needs exactly one of"),
        (written(fight(0)), r"stop 1 \(Gate\): Foe, hit_boxes"),
        (written(fight(mapp="yard")), r"stop 1 \(Gate\): mapp: there is no such key"),
        (written(fight(party=[{"name": "Asj"}])), "Did you mean 'Ash'"),
        (written({"find": "Box", "gains": {"items": ["amber"]}}, fight()), "find at stop 1.*amber"),
        (written(fight(), {"find": "Box", "gains": {"hit_boxes": 4}}), "no fight follows"),
        (written(fight(), count=2), "no counts"),
        (written(fight()) | {"revive": {"hit_box": 1}}, "Did you mean 'hit_boxes'"),
        (written(fight()) | {"system": "blake"}, "no system called"),
        (written(fight()) | {"stop": []}, "Did you mean 'stops'"),
    ],
)
def test_a_broken_journey_names_its_file_and_its_fault(document, complaint):
    with pytest.raises(InputError, match=f"^road.toml.*{complaint}"):
        read_journey(document, "road.toml")


@pytest.mark.parametrize("system", registry.system_names())
def test_every_system_carries_a_wound_into_the_next_fight(system):
    example = load(system).to_dict()
    hero, *others = example.pop("combatants")
    foes = [one for one in others if one["side"] != hero["side"]]
    own = {key: value for key, value in example.items() if key not in ("system", "title")}
    stop = {"fight": "Again", "foes": foes, **own}
    journey = read_journey({"system": system, "party": [hero], "stops": [stop, stop]})
    game = journey.stops[0].fresh.game
    figure, whole = next(iter(game.stocks(0).items()))
    wear = (Spent(name=hero["name"], figure=figure, amount=1),)

    hurt = Fight(journey.stops[0].entered_with(wear))

    assert hurt.combatants()[hero["name"]][figure] == whole - 1
    assert journey.wear_after(game, hurt.now.position.state, game) == wear
    assert saves.restore(saves.save(hurt)).combatants() == hurt.combatants()


@pytest.mark.parametrize(("revive", "boxes"), [({}, 0), ({"hit_boxes": 1}, 2)])
def test_the_fallen_stay_down_in_spite_of_a_find_unless_they_are_revived(revive, boxes):
    document = written(fight(), {"find": "Mail", "gains": {"hit_boxes": 4}}, fight())
    document["party"].append({"name": "Wren", "side": "harbingers"})
    journey = read_journey(document | {"revive": revive})
    first, following = Fight(journey.stops[0].fresh), journey.stops[2]
    first.correct("gm remove Ash")
    wear = journey.wear_after(first.encounter.game, first.now.position.state, following.fresh.game)
    assert Fight(following.entered_with(wear)).combatants()["Ash"]["hit_boxes"] == boxes


def test_with_no_wound_to_carry_a_stretch_is_the_product_of_its_fights():
    journey = read_journey(written(fight(1), fight(2), REST, fight(3), hit_boxes=1))
    one, two = (odds(journey.stops[at].fresh).win["harbingers"] for at in (0, 1))
    found = stretch_odds(journey)
    assert (found.method, found.goal, found.fights) == ("exact", "Spring", 2)
    assert found.chance == pytest.approx(one * two, abs=1e-9)


def test_wounds_and_items_count_and_an_estimate_agrees():
    bare = read_journey(written(fight(1), fight(2)))
    one, two = (odds(bare.stops[at].fresh).win["harbingers"] for at in (0, 1))
    exact = stretch_odds(bare).chance
    assert exact < one * two
    found = read_journey(
        written(fight(1), {"find": "X", "gains": {"items": ["amber-tear"]}}, fight(2))
    )
    assert stretch_odds(found).chance > exact + 0.01
    estimate = stretch_odds(bare, max_states=0)
    assert estimate.method == "estimate"
    assert "budget" in estimate.note
    assert estimate.chance == pytest.approx(exact, abs=2 * estimate.error)


def test_an_estimate_carries_wounds_on_and_of_one_fight_is_what_odds_gives(monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.2")
    one, two = (read_journey(written(*stops)) for stops in ([fight(2)], [fight(2), fight(2)]))
    alone, fresh = stretch_odds(one, max_states=0), odds(one.stops[0].fresh, max_states=0)
    assert (alone.chance, alone.interval) == (
        fresh.win["harbingers"],
        fresh.intervals["harbingers"],
    )
    low, high = stretch_odds(two, max_states=0).interval
    assert low < stretch_odds(two).chance < high < alone.chance**2


@pytest.mark.parametrize("forgetful", [False, True])
def test_a_stretch_has_the_same_odds_as_machine_code_and_in_python(forgetful, monkeypatch):
    road = written(fight(2), fight(), fight(), hit_boxes=2, items=["amber-tear"])
    road["revive"] = {"hit_boxes": 1}
    road["party"].append({"name": "Bo", "side": "harbingers", "hit_boxes": 1})
    journey, walks = read_journey(road, "road.toml"), []
    walk = solution.walk
    monkeypatch.setattr(solution, "walk", lambda *given: walks.append(1) or walk(*given))

    def chance():
        games = [journey.stops[at].fresh.game for at in journey.fights()]
        games = [Forgetful(game.setup) for game in games] if forgetful else games
        return exact_odds(Stretch(journey, games, "the end"), None, None).chance

    compiled = chance()
    assert len(walks) == forgetful
    monkeypatch.setattr(solution, "compiled_styles", lambda game, policies: None)
    monkeypatch.setattr(cache, "read_solution", lambda key, game: None)
    assert chance() == pytest.approx(compiled, abs=1e-10)


def test_the_generator_is_seeded_and_says_what_it_achieved():
    made = generate("bleak", 0.6, seed=4, stretches=1, rules=QUICK)
    assert made.document == generate("bleak", 0.6, seed=4, stretches=1, rules=QUICK).document
    assert stretch_odds(read_journey(made.document)).chance == made.achieved[0].chance
    assert made.achieved[0].chance == pytest.approx(0.6, abs=0.06)
    assert made.document["stops"][-1]["foes"][0]["boss"]


def test_a_bulwark_who_cannot_lose_is_told_so():
    made = generate("bleak", 0.5, stretches=1, hero={"loadout": "bulwark"}, rules=QUICK)
    assert "cannot lose" in made.remarks[0]
    assert "Stumble on purpose" in made.remarks[1]


def test_settings_change_the_party():
    road = load_journey("ashen-road", {"Ash.loadout": "brutal"})
    assert {road.stops[at].fresh.game.sheet(0)["loadout"] for at in road.fights()} == {"brutal"}
