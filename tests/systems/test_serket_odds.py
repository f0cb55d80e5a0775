"""Serket and Total//Effect under the exact solver."""

from statistics import fmean

import pytest

import tiltyard
from tiltyard.bots.bot import Bot
from tiltyard.bots.learning.learned import learned


def encounter(system, first, second, **rules):
    combatants = [{"name": "Ada", "side": "a", **first}, {"name": "Bo", "side": "b", **second}]
    return tiltyard.Encounter.from_dict(
        {"system": system, "rules": rules, "combatants": combatants}
    )


def archer(place, *ranges):
    return {"place": place, "moves": [{"name": "shot", "thresholds": [9, 12], "ranges": ranges}]}


@pytest.mark.parametrize(
    ("system", "first", "second", "score"),
    [
        ("serket", {}, {}, 0.64114328916),
        ("serket", {"hp": 14, "defense": [11, 14]}, {"hp": 20, "defense": [7, 10]}, 0.58627085854),
        # Neither can outrun the other or change the damage, so this is the first duel again.
        (
            "total-effect",
            archer(2, "close", "near", "far"),
            archer(2, "close", "near", "far"),
            0.64114328916,
        ),
        ("total-effect", archer(1, "far"), archer(5, "near", "far"), 0.28729587682),
    ],
)
def test_known_values(system, first, second, score):
    odds = tiltyard.odds(encounter(system, first, second))
    assert odds.method == "exact"
    assert odds.win["a"] + odds.no_winner / 2 == pytest.approx(score, abs=1e-9)


def test_a_duel_without_damage_has_no_winner():
    harmless = {"attacks": [{"name": "feather", "bonus": -6}]}
    duel = encounter("serket", harmless, harmless)
    assert tiltyard.odds(duel).no_winner == 1
    assert duel.game.warnings()[0] == "Ada has no attack that can deal damage."


@pytest.mark.parametrize("example", ["high-stakes", "ranger-and-brute"])
def test_what_the_bot_learns_is_near_the_exact_score(example, full_effort):
    fought = tiltyard.load(example)
    bot = Bot(fought.game, learned(fought.game, effort=0.2))
    advisor, errors = tiltyard.Advisor(fought), []
    for seed in range(20):
        fight = tiltyard.Fight(fought, seed)
        while not fight.over:
            if not fight.pending:
                fight.roll()
                continue
            seat = fight.question.seat
            view = fight.view([seat])
            best = advisor.advise(view, seat).actions[0]
            errors.append(bot.value(view.position, fought.game.side_of[seat]) - best.score)
            fight.act(seat, best.action)
    advisor.close()
    assert fmean(error**2 for error in errors) ** 0.5 < 0.04
