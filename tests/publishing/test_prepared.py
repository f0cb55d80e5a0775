"""What is worked out when publishing gives a page the advice that solving would."""

from pathlib import Path

import numpy as np
import pytest

import tiltyard
from tiltyard.analysis import prepared
from tiltyard.engine.prompts import Roll
from tiltyard.engine.setup import Spent
from tiltyard.journeys.objective import objective_of
from tiltyard.journeys.reader import read_journey
from tiltyard.publishing import preparing
from tiltyard.publishing.edition import Edition, every_example


def in_a_page(subject, monkeypatch):
    entries = {}
    for _, work in preparing.steps(Edition.of([("it", subject)])):
        entries |= {key: {n: np.array(a) for n, a in its.items()} for key, its in work().items()}
    monkeypatch.setattr(prepared, "read", lambda *key: entries.get(key))


def first_advice(encounter, ahead=None):
    fight = tiltyard.Fight(encounter, seed=1)
    while isinstance(fight.question, Roll):
        fight.roll()
    seat = fight.pending[0].seat
    odds = tiltyard.Advisor(encounter, objective=objective_of(ahead)).advise(
        fight.view([seat]), seat
    )
    return odds.method, odds.goal, {one.action: round(one.score, 9) for one in odds.actions}


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_worn_party_is_advised_from_the_solution_of_its_stretch(is_compiled, monkeypatch):
    if not is_compiled:
        monkeypatch.setattr("tiltyard.solver.solution.compiled_styles", lambda *_: None)
    stops = [
        {"fight": name, "foes": [{"name": name, "side": "blue", "fight_dice": 1}]} for name in "ABC"
    ]
    # The same last fights come again after a rest, where the party is fresh.
    stops += [{"rest": "Inn"}, *stops[1:]]
    party = [{"name": "Iris", "side": "red", "fight_dice": 2}]
    road = read_journey({"system": "bravo", "title": "Road", "party": party, "stops": stops}, "it")
    worn = road.stops[1].entered_with((Spent(name="Iris", figure="fight_dice", amount=1),))
    solved = first_advice(worn, road.ahead(1))
    assert solved[:2] == ("exact", "reaching Inn")
    assert solved != first_advice(road.stops[1].fresh, road.ahead(1))
    in_a_page(road, monkeypatch)
    assert first_advice(worn, road.ahead(1)) == solved


def test_a_game_with_secrets_is_still_exact(monkeypatch, forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "hidden_card.py")
    solved = first_advice(encounter := tiltyard.load("hidden_card"))
    in_a_page(encounter, monkeypatch)
    monkeypatch.setattr("tiltyard.solver.secret_solution.best_play", None)
    assert first_advice(encounter) == solved
    assert solved[0] == "exact"


def test_a_sure_win_that_is_too_large_to_solve_is_advised_alike_after_a_detour(monkeypatch):
    monkeypatch.setattr("tiltyard.solver.budget.DEFAULT_MAX_STATES", 30_000)
    monkeypatch.setattr("tiltyard.analysis.narrowed._MOST_DETOURS", 1)
    ash = {"name": "Ash", "side": "harbingers", "loadout": "bulwark", "hit_boxes": 2}
    pack = {"name": "Foe", "side": "foes", "hit_boxes": 2, "count": 7}
    encounter = tiltyard.Encounter.from_dict({"system": "bleak", "combatants": [ash, pack]})
    fight, at_home, views = tiltyard.Fight(encounter, seed=1), tiltyard.Advisor(encounter), {}
    fresh = fight.combatants()
    # Ash turns to a new Foe as soon as one is hurt.
    while len(views) < 5:
        if not fight.pending:
            fight.roll()
            continue
        action = at_home.advise(view := fight.view([0]), 0).actions[0].action
        if action.startswith("lock-on"):
            unhurt = [name for name, now in fight.combatants().items() if now == fresh[name]]
            action, views[len({*fresh} - {*unhurt, "Ash"})] = f"lock-on {unhurt[-1]}", view
        fight.act(0, action)
    near, far = views[1], views[max(views)]
    wanted = at_home.advise(near, 0)
    in_a_page(encounter, monkeypatch)
    in_page = tiltyard.Advisor(encounter)
    found = in_page.advise(near, 0)
    assert found.win == wanted.win == {"harbingers": 1, "foes": 0}
    assert [one.score for one in found.actions] == pytest.approx(
        [one.score for one in wanted.actions]
    )
    by_the_bot = in_page.advise(far, 0)
    assert by_the_bot.actions
    assert not by_the_bot.win


def test_a_fight_that_did_not_come_with_the_page_is_estimated_and_not_solved(monkeypatch):
    monkeypatch.setattr(prepared, "read", lambda *key: None)
    assert first_advice(tiltyard.load("bravo"))[0] == "estimate"


def test_all_means_every_shipped_example_and_journey():
    edition = Edition.of(every_example())
    assert edition.systems == tiltyard.system_names()
    assert {"bell-tower", "ogre-bridge"} < edition.encounters.keys()
    assert edition.journeys.keys() == {"ashen-road", "passage-for-four"}
