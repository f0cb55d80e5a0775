from collections import Counter
from math import exp, log

import pytest
from archery import RAISES, Archery, butts

import tiltyard
from tiltyard import InputError
from tiltyard.analysis.balance.changes import SCALES, Change
from tiltyard.engine import Over

CHANGE = {"Ann.eye": 16, "rules.wind": 4}
SAMPLED = {"max_states": 0, "policy": "sensible"}

MEASURES = SCALES.keys() - {"falls", "no_winner"}  # Archers do not fall, and one always wins.


def compare(after, matchups=None, **options):
    return tiltyard.compare(matchups or butts(), after, jobs=1, **options)


def test_an_exact_comparison_agrees_with_the_odds():
    comparison = compare(CHANGE)
    changes, new = comparison.overall, butts(CHANGE)
    best = tiltyard.odds(new)
    careless = [tiltyard.odds(new, policies={side: "random"}).win[side] for side in best.win]
    assert changes["chance"].after == pytest.approx(best.win["green"])
    assert changes["fairness"].after == pytest.approx(2 * best.win["black"])
    assert changes["length"].after == pytest.approx(best.rounds)
    assert changes["skill"].after == pytest.approx((1 - sum(careless)) / 2)
    assert changes["variety"].before == pytest.approx(2)
    assert changes["variety"].after == pytest.approx(exp(-0.2 * log(0.2) - 0.8 * log(0.8)))
    assert comparison.sentences()["variety"] == (
        "Play gets less varied: from 2.00 to 1.65 kinds of action (−0.35, exact)."
    )


class BobCanOnlyDraw(Archery):
    def prompt(self, state):
        asked = super().prompt(state)
        return Over(None, "A draw.") if asked == Over("black", "The goal is reached.") else asked


def test_sampled_draws_are_told():
    draws = compare(None, after_system=BobCanOnlyDraw, fights=50, **SAMPLED).overall["no_winner"]
    assert draws.before == 0 < draws.low < tiltyard.odds(butts()).win["black"] < draws.high


def test_a_rule_that_nothing_reads_changes_nothing():
    exact, sampled = (compare({"rules.weight": 2}, **how) for how in ({}, SAMPLED))
    for comparison, words in ((exact, "does not change"), (sampled, "shows no clear change")):
        assert [change.difference for change in comparison.overall.values()] == [0] * len(MEASURES)
        assert all(words in sentence for sentence in comparison.sentences().values())
    assert "sensible policy, from 200 pairs of fights" in sampled.small_print()[0]


def test_intervals_cover_the_exact_difference_about_95_times_in_100():
    truth, runs = compare(CHANGE).overall, 60
    covered = Counter()
    for seed in range(runs):
        for measure, change in compare(CHANGE, fights=50, seed=seed, **SAMPLED).overall.items():
            covered[measure] += change.low <= truth[measure].difference <= change.high
    assert min(covered[measure] for measure in MEASURES) >= 0.87 * runs
    assert 0.92 <= covered.total() / (runs * len(MEASURES)) <= 0.99


def test_errors_cancel_in_a_mean_unless_they_lean_one_way():
    free, leaning = (Change(0, 1, 1, 0, 2, may_lean) for may_lean in (False, True))
    assert Change.averaged([free] * 4) == Change(0, 1, 1, 0.5, 1.5)
    assert Change.averaged([leaning] * 4) == leaning
    even, lopsided = (butts({"Ann.eye": eye}) for eye in (10, 19))
    found = compare({"rules.wind": 4}, [even, lopsided], fights=50, **SAMPLED).matchups
    assert [one.changes["fairness"].may_lean for one in found] == [True, False]


def test_a_grid_makes_matchups_and_those_that_fail_lose_no_other():
    vary = {"Bob.eye": [0, 6, 19], "Bob.jinx": [0, RAISES]}
    comparison = compare({"Ann.eye": 15}, vary=vary)
    assert [one.title for one in comparison.matchups if not one.failure] == [
        "Bob's eye at 6 and Bob's jinx at 0",
        "Bob's eye at 19 and Bob's jinx at 0",
    ]
    assert comparison.sentences()["fairness"].endswith("It rises in 1 matchup and falls in 1.")


def test_both_rules_are_sampled_if_only_one_can_be_solved():
    (matchup,) = compare({"rules.goal": 9}, max_states=200, policy="sensible", fights=10).matchups
    assert (matchup.method, matchup.fights) == ("estimate", 10)
    assert compare({"rules.goal": 1}, max_states=200).matchups[0].method == "exact"


@pytest.mark.parametrize(
    ("after", "options", "words"),
    [
        ({}, {}, "nothing to compare"),
        ({"rules.gaol": 1}, {}, "Did you mean 'goal'"),
        (CHANGE, {"before": {"rules.goal": 0}}, "rules.goal"),
        (CHANGE, {"policy": "slow"}, "no policy called 'slow'"),
        (CHANGE, {"vary": {"rules.weight": "1..1001"}}, "1,001 matchups"),
        ({"Ann.jinx": RAISES}, {}, "no matchup could be measured"),
    ],
)
def test_bad_input_is_refused(after, options, words):
    with pytest.raises(InputError, match=words):
        compare(after, **options)
