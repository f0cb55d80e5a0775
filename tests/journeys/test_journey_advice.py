"""In a journey, advice, bots and the review play for the next rest."""

from collections import defaultdict
from random import Random
from typing import NamedTuple

import pytest
from journeys.test_journeys import REST, fight, written

from tiltyard import Fight
from tiltyard.analysis.advisor import Advisor
from tiltyard.analysis.review import review
from tiltyard.engine import NEW_ROUND, Choice, Dice, Game, Plans
from tiltyard.engine.events import ignore
from tiltyard.engine.prompts import Over, Roll
from tiltyard.engine.stepping import advance, begin
from tiltyard.engine.view import View
from tiltyard.files import registry
from tiltyard.journeys.objective import objective_of
from tiltyard.journeys.odds import StretchOdds, stretch_odds
from tiltyard.journeys.reader import load_journey, read_journey

SAVING = written(fight(1), fight(2), REST, items=["knucklebone"], hit_boxes=2)
"""The item is worth more against the second Foe."""


def following(journey, at, wear=(), *, looks_ahead=True):
    """The chance of reaching the rest by always taking the starred action.

    Every position that this leads to is an unknown of one linear system.
    """
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    encounter, later = journey.stops[at].entered_with(wear), journey.stretch(at)[1:]
    game = encounter.game
    advisor = Advisor(encounter, objective=objective_of(journey.ahead(at) if looks_ahead else None))
    positions, steps, gains, onward = [begin(game, ignore)], defaultdict(float), [], {}
    numbers = {(positions[0].state, positions[0].inner): 0}
    for number, position in enumerate(positions):
        question, answers = position.question, []
        won = isinstance(question, Over) and question.winner == game.sides[0]
        if won and later:
            left = journey.wear_after(game, position.state, journey.stops[later[0]].fresh.game)
            if left not in onward:
                onward[left] = following(journey, later[0], left, looks_ahead=looks_ahead)
        gains.append(onward[left] if won and later else float(won))
        if isinstance(question, Roll):
            answers = question.dice.chances
        elif not isinstance(question, Over):
            seat = question.seat
            view = View(frozenset([seat]), position, 0, (seat,), {}, ())
            answers = [(advisor.choose(view, seat, "best", Random(0)), 1.0)]
        for answer, chance in answers:
            after = advance(game, position, answer, ignore)
            target = numbers.setdefault((after.state, after.inner), len(positions))
            if target == len(positions):
                positions.append(after)
            steps[number, target] += chance
    size = len(positions)
    moves = sparse.csc_array((list(steps.values()), tuple(zip(*steps, strict=True))), (size, size))
    return spsolve(sparse.eye_array(size, format="csc") - moves, gains)[0]


def played(encounter, advisor, seed):
    game = Fight(encounter, seed)
    while not game.over:
        if game.pending:
            starred = advisor.advise(game.view([0]), 0).actions[0].action
            assert starred == str(advisor.choose(game.view([0]), 0, "best", Random(0)))
            game.act(0, starred)
        else:
            game.roll()
    return game


def test_following_the_advice_gives_the_odds_that_the_road_shows():
    journey = read_journey(SAVING)
    shown = stretch_odds(journey).chance
    assert following(journey, 0) == pytest.approx(shown, abs=1e-9)
    assert following(journey, 0, looks_ahead=False) < shown - 0.001


def test_the_advice_on_the_ashen_roads_second_stretch_is_worth_what_the_road_shows(shared_cache):
    road = load_journey("ashen-road")
    at = road.stretches()[1]
    encounter = road.stops[at].fresh
    odds = Advisor(encounter, objective=objective_of(road.ahead(at))).advise(
        Fight(encounter).view()
    )
    assert (odds.goal, round(odds.win["harbingers"], 3)) == ("reaching The Heron Spring", 0.704)


def test_the_review_finds_no_fault_with_the_advice():
    journey = read_journey(SAVING)
    encounter = journey.stops[0].fresh
    advisor = Advisor(encounter, objective=objective_of(journey))
    faulted = (played(encounter, advisor, seed) for seed in range(100))
    game = next(one for one in faulted if review(one).skill["harbingers"] < -1e-6)
    judged = review(game, objective=objective_of(journey))
    assert {step.grade for step in judged.steps if step.kind == "choice"} == {"best"}
    assert judged.start == pytest.approx(stretch_odds(journey).chance)
    assert judged.goal == "reaching Spring"


def test_where_the_stretch_is_too_large_the_advice_says_that_it_is_for_this_fight():
    crowd = [{"name": "Foe", "side": "foes"}, {"name": "Other", "side": "foes", "count": 150}]
    journey = read_journey(written(fight(1), fight(1, foes=crowd)))
    encounter = journey.stops[0].fresh
    odds = Advisor(encounter, 3000, objective=objective_of(journey)).advise(Fight(encounter).view())
    assert (odds.method, odds.goal) == ("exact", "winning this fight")
    assert "Nothing is saved for later fights" in odds.note


class Guess(Game):
    """Calls a coin that has been tossed in secret."""

    title = "Guess"

    def start(self, tell):
        return Coin()

    def prompt(self, state):
        if not state.face:
            return Roll(None, Dice(1, 2), "for the coin")
        if not state.call:
            return Choice(0, ("1", "2"))
        return Over(self.sides[state.face != state.call], "It is shown.")

    def step(self, state, answer, tell):
        return state._replace(call=int(answer)) if state.face else Coin(answer)

    def seen_by(self, state, seats):
        return Coin(1) if state.face and not state.call else state


class Stall(Guess):
    """Goes on for longer than a sampled fight may."""

    def prompt(self, state):
        return Over(self.sides[0], "") if state.face > 9 else Roll(None, Dice(1, 2), "to wait")

    def step(self, state, answer, tell):
        tell(NEW_ROUND)
        return Coin(state.face + answer)

    def seen_by(self, state, seats):
        return state

    def round_limit(self):
        return 2


class Coin(NamedTuple):
    face: int = 0
    call: int = 0


def two_fights_of(game, monkeypatch):
    system = registry.system
    monkeypatch.setattr(registry, "system", lambda name: game if name == "bravo" else system(name))
    stop = {"fight": "Again", "foes": [{"name": "Foe", "side": "foes"}]}
    party = [{"name": "Ash", "side": "party"}]
    return read_journey({"system": "bravo", "party": party, "stops": [stop, stop]})


def test_a_stretch_with_secrets_is_not_solved_as_if_it_were_open(monkeypatch):
    odds = stretch_odds(two_fights_of(Guess, monkeypatch))
    assert odds.method == "estimate"
    assert odds.interval[0] < 0.25 < odds.interval[1]
    assert odds.chance < 0.5


class Match(Guess):
    """The party wins by showing the same face as the foe, who shows one at the same time."""

    seen_by = Game.seen_by

    def prompt(self, state):
        both = Plans((Choice(0, ("1", "2")), Choice(1, ("1", "2"))))
        return super().prompt(state) if state.face else both

    def step(self, state, answer, tell):
        return Coin(*map(int, answer))


def test_a_stretch_with_sealed_plans_is_solved_and_its_advice_is_mixed(monkeypatch):
    journey = two_fights_of(Match, monkeypatch)
    odds, encounter = stretch_odds(journey), journey.stops[0].fresh
    assert (odds.method, odds.chance) == ("exact", pytest.approx(0.25))
    advisor = Advisor(encounter, objective=objective_of(journey))
    advice = advisor.advise(Fight(encounter).view([1]), 1)
    assert [(one.score, one.chance) for one in advice.actions] == [(0.75, 0.5)] * 2


@pytest.mark.parametrize(
    ("interval", "figure"), [((0.4, 0.6), "about 50% (40% to 60%)"), ((0.2, 0.8), "20% to 80%")]
)
def test_a_very_wide_estimate_has_no_middle_figure(interval, figure):
    found = {"chance": 0.5, "error": interval[1] - 0.5, "interval": interval}
    assert StretchOdds(goal="", fights=1, method="estimate", **found).figure == figure


def test_fights_that_are_cut_off_are_not_defeats(monkeypatch):
    odds = stretch_odds(two_fights_of(Stall, monkeypatch), max_states=0)
    assert (odds.cut_off, odds.interval[1]) == (1, 1)
    assert odds.figure.startswith("unknown")
