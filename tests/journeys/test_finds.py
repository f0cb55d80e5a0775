"""What a journey says of its finds, and of how it was generated."""

import pytest
from journeys.test_journeys import QUICK

from tiltyard import load
from tiltyard.journeys.generator import generate
from tiltyard.journeys.progress import Playthrough
from tiltyard.journeys.reader import read_journey


@pytest.mark.parametrize(
    ("system", "gains", "said"),
    [
        ("bleak", {"items": ["Amber-Tear"]}, "Once between Springs, clear 1 Hit Box."),
        ("bleak", {"items": ["measured-breath", "knucklebone"]}, "Knucklebone: Once between"),
        ("bravo", {"stunts": ["Chuck a Flowerpot"]}, "Poise"),
        ("serket", {"attacks": ["fireball"]}, "area splash"),
        ("serket", {"class": "gunner"}, "can shoot into the backline"),
        ("total-effect", {"moves": ["Cut"]}, "8/12"),
        ("kharon", {"resistance": 20}, "now has resistance 20. Takes damage off each hit."),
        ("kharon", {"weapon": "spear"}, "Damage"),
    ],
)
def test_a_find_says_what_it_does(system, gains, said):
    example = load(system).to_dict()
    hero, *others = example.pop("combatants")
    own = {key: value for key, value in example.items() if key not in ("system", "title")}
    foes = [one for one in others if one["side"] != hero["side"]]
    stops = [{"find": "Box", "gains": gains}, {"fight": "Gate", "foes": foes, **own}]
    journey = read_journey({"system": system, "party": [hero], "stops": stops})
    (told,) = Playthrough(journey).news()
    assert said in told


def test_a_generated_journey_has_a_fresh_seed_and_names_its_difficulty(monkeypatch):
    seeds = iter([31, 32])
    monkeypatch.setattr("secrets.randbelow", lambda limit: next(seeds))
    order = {"stretches": 1, "hero": {"loadout": "bulwark"}, "rules": QUICK}
    first, second = (generate("bleak", 0.85, **order) for _ in range(2))
    assert first.document["stops"] != second.document["stops"]
    about = read_journey(second.document).about
    assert "to be gentle, from seed 32" in about
    assert second.achieved[0].figure in about


def test_a_setting_reaches_within_a_members_content_and_keeps_later_finds():
    hero = {"name": "Ada", "side": "party", "attacks": ["fireball"]}
    fight = {"fight": "Gate", "foes": [{"name": "Rat", "side": "foes"}]}
    stops = [fight, {"find": "Box", "gains": {"attacks": ["sabre"]}}, fight]
    written = {"system": "serket", "party": [hero], "stops": stops}
    journey = read_journey(written, settings={"ada.attacks.fireball.bonus": 4})
    first, _, last = (one.encounter and one.encounter["combatants"][0] for one in journey.stops)
    assert [one["bonus"] for one in first["attacks"]] == [4]
    assert [one["bonus"] for one in last["attacks"]] == [4, 1]
    assert hero["attacks"] == ["fireball"]
