import json
import random
from statistics import fmean, stdev

import pytest

from tiltyard import Advisor, Fight, InputError, load, odds, play_script, review
from tiltyard.conformance.fights import correct_or_answer
from tiltyard.conformance.walks import answer_at_random
from tiltyard.fight.public import public_past
from tiltyard.files.encounter import Encounter

JAB = {"name": "jab", "thresholds": [9, 12], "ranges": ["near"]}
SMALL = {
    "bleak": [
        {"name": "Ash", "side": "harbingers", "hit_boxes": 2, "loadout": "brutal"},
        {"name": "Rat", "side": "foes", "count": 2},
    ],
    "bravo": [{"name": name, "side": name, "fight_dice": 2} for name in "AB"],
    "serket": [
        {"name": "A", "side": "red", "hp": 6},
        {"name": "B", "side": "blue", "hp": 3, "count": 2},
    ],
    "total-effect": [
        {"name": name, "side": name, "hp": 4, "place": place, "moves": [JAB]}
        for name, place in (("A", 1), ("B", 3))
    ],
}


def small(system):
    rules = {"places": 3} if system == "total-effect" else {}
    return Encounter.from_dict({"system": system, "rules": rules, "combatants": SMALL[system]})


def at_random(encounter, seed, play=answer_at_random, entries=30):
    fight, rng = Fight(encounter, seed), random.Random(seed)
    while not fight.over and len(fight.journal) < entries:
        play(fight, rng)
    return fight


def total(result):
    return result.start + result.luck + sum(result.skill.values()) + result.corrections


@pytest.mark.parametrize("system", SMALL)
def test_a_solved_fight_adds_up_and_agrees_with_its_odds(system):
    encounter, corrected = small(system), 0
    for seed in range(3):
        fight = at_random(encounter, seed, correct_or_answer, entries=14)
        result, game = review(fight), fight.encounter.game
        assert result.method == "exact"
        for score, subject in ((result.start, encounter), (result.end, fight)):
            known = odds(subject)
            worth = known.win[game.sides[0]] + game.no_winner_worth(0) * known.no_winner
            assert score == pytest.approx(worth, abs=1e-9)
        assert total(result) == pytest.approx(result.end, abs=1e-9)
        for step in result.steps:
            if step.kind == "choice":
                gain = step.change if step.side == result.side else -step.change
                assert gain == pytest.approx(-step.lost, abs=1e-9)
                assert (step.grade == "best") == (step.best == step.what)
        corrected += bool(result.corrections)
    assert corrected


def test_best_play_loses_nothing_and_luck_evens_out():
    encounter, luck, thrown_away = small("total-effect"), [], 0
    advisor = Advisor(encounter)
    for seed in range(40):
        fight = Fight(encounter, seed)
        while not fight.over:
            if not fight.pending:
                fight.roll()
                continue
            seat = fight.pending[0].seat
            policy = "random" if seat else "best"
            fight.act(
                seat, advisor.choose(fight.view([seat]), seat, policy, fight.bot_random(seat))
            )
        result = review(fight)
        assert result.skill["A"] == pytest.approx(0, abs=1e-9)
        luck.append(result.luck)
        thrown_away += result.skill["B"]
    assert thrown_away > 1
    assert abs(fmean(luck)) < 3 * stdev(luck) / len(luck) ** 0.5


def test_a_hit_on_thirteen_is_a_blunder():
    fight = Fight(small("bleak"))
    play_script(fight, "Ash: lock-on Rat 1\nroll 6 5 2 2\nAsh: no-move\nAsh: hit\nAsh: hit")
    last = review(fight).steps[-1]
    assert (last.who, last.what, last.best, last.grade) == ("Ash", "hit", "hold", "blunder")
    assert fight.view(at=public_past(fight)[last.index - 1]).scene_state.poise[0] == 13


@pytest.mark.parametrize("example", ["bleak", "bravo", "total-effect", "kharon", "cloister-melee"])
def test_an_estimate_says_so_and_still_adds_up(example):
    fight = at_random(load(example), 3, correct_or_answer, entries=12)
    result = review(fight, max_states=0)
    assert (result.method, "not solved exactly" in result.note) == ("estimate", True)
    assert total(result) == pytest.approx(result.end, abs=1e-9)
    assert json.loads(json.dumps(result.to_dict()))["steps"]


def test_an_estimate_of_a_finished_fight_ends_on_its_result():
    fight = at_random(load("bravo"), 3, answer_at_random, entries=10_000)
    result = review(fight, max_states=0)
    assert f"to {result.end:.0%}: roughly" in result.summary
    assert result.figure(result.start).startswith("~")


def test_a_review_tells_nothing_of_a_sealed_or_cancelled_plan():
    def reviewed(plan):
        fight = Fight(load("kharon"))
        one, other = fight.encounter.game.names
        fight.act(one, plan)
        fight.correct(f"gm set {one}.sp = 0")
        play_script(fight, f"{one}: wait\n{other}: wait\n{other}: {plan}")
        return review(fight)

    result = reviewed("heavy")
    assert result == reviewed("wait")
    assert [step.kind for step in result.steps] == ["correction", "choice", "choice", "plans"]
    assert "still secret" in result.note


def test_a_bad_budget_is_refused():
    with pytest.raises(InputError, match="budget"):
        review(Fight(small("bravo")), max_states=-1)
