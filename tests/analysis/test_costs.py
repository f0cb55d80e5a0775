"""What a fight costs, against a brute-force count that knows nothing of graphs or machine code."""

from collections import Counter
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
import pytest
from rules.kit import encounter, example, played

import tiltyard
from tiltyard.analysis.answer import answer
from tiltyard.analysis.query import Query
from tiltyard.engine import NEW_ROUND, Choice, Dice, Game, Over, Roll, ignore
from tiltyard.engine.prompts import choices_in
from tiltyard.engine.stepping import advance
from tiltyard.engine.wording import times_in
from tiltyard.rules import Combatant, Figure, Resource, Rules, action

pytestmark = pytest.mark.usefixtures("forget_system_files")


class Count:
    """It pushes all the chance through the rules, a question at a time, until none is left."""

    def __init__(self, fight, policies):
        self.query = Query.of(fight, policies, None)
        self.game, self.solution = self.query.game, answer(self.query)

    def sums(self):
        positions, numbers, counts, steps = [self.query.position], {self.query.position: 0}, [], []
        for number, position in enumerate(positions):
            counts.append(self.counts(position))
            for given, chance in self.answers(position):
                after = advance(self.game, position, given, ignore)
                if numbers.setdefault(after, len(positions)) == len(positions):
                    positions.append(after)
                steps.append((number, numbers[after], chance))
        sources, targets, chances = np.array(steps).reshape(-1, 3).T
        going, met = np.eye(1, len(positions))[0], 0
        while going.sum() > 1e-12:
            met += going
            moving = going[sources.astype(int)] * chances
            going = np.bincount(targets.astype(int), moving, len(positions))
        keys = {key for one in counts for key in one}
        return Counter({key: met @ [one[key] for one in counts] for key in keys})

    def counts(self, position):
        game, question, counts = self.game, position.question, Counter()
        counts["rolls"] = isinstance(question, Roll)
        for choice in (one for one in choices_in(question) if one.actions[1:]):
            counts["decisions"] += 1
            if self.policy(choice).picks == "best":
                scores = [one.score for one in self.solution.odds(position, 0, choice.seat).actions]
                counts["matter"] += max(scores) - min(scores) >= 0.02
        for seat, name in enumerate(game.names if isinstance(question, Over) else ()):
            counts[name, "falls"] = game.is_out(position.state, seat)
            counts["side", game.sides[game.side_of[seat]]] |= counts[name, "falls"]
            for key, value in game.status(position.state, seat).items():
                if isinstance(value, int):
                    counts[name, key] = value
        return counts

    def answers(self, position):
        question = position.question
        if isinstance(question, Roll):
            yield from question.dice.chances
        elif choices := choices_in(question):
            for picks in product(*(self.mix(position, one).items() for one in choices)):
                actions, chances = zip(*picks, strict=True)
                yield actions[0] if isinstance(question, Choice) else actions, prod(chances)

    def mix(self, position, choice):
        if self.policy(choice).picks == "best" and choice.actions[1:]:
            return self.solution.strategy(position, choice.seat)
        actions = self.policy(choice).considers(position.local_state, choice)
        return dict.fromkeys(actions, 1 / len(actions))

    def policy(self, choice):
        return self.query.policies[self.game.side_of[choice.seat]]


def figures_of(costs):
    found = {("side", side): chance for side, chance in costs.falls.items()}
    for name, one in costs.combatants.items():
        found |= {(name, key): mean for key, mean in {**one.ends_with, "falls": one.falls}.items()}
    matter = costs.decisions_that_matter or 0
    return found | {"rolls": costs.rolls, "decisions": costs.decisions, "matter": matter}


def bleak(*foes, **harbinger):
    combatants = [{"name": "Ash", "side": "harbingers", "hit_boxes": 2, **harbinger}]
    combatants += [
        {"name": f"Foe{n}", "side": "foes", "hit_boxes": its} for n, its in enumerate(foes)
    ]
    return tiltyard.Encounter.from_dict({"system": "bleak", "combatants": combatants})


def small_duel():
    return tiltyard.load("bravo", {"Iris.fight_dice": 2, "Otto.fight_dice": 1})


HOLDING = {"harbingers": "hold-at-9"}
FIGHTS = {
    "like foes, which the solver merges": (lambda: bleak(1, 1), "", HOLDING),
    "the middle of a scene": (lambda: bleak(1, hit_boxes=1), "roll 4 3", None),
    "figures that a system works out": (lambda: bleak(1, items=["amber-tear"]), "", HOLDING),
    "loops, and a choice after the last blow": (small_duel, "", None),
    "one side at random": (small_duel, "", {"blue": "random"}),
    "a party": (lambda: brawl(Brawl), "", None),
    "sealed plans": (lambda: example("scripted", {"rules.volley": 1}), "", None),
    "a fight that is over": (lambda: brawl(Brawl), "Ann: hit Ben; roll 3 2 3 2 3", None),
}


@pytest.mark.parametrize(("make", "script", "policies"), FIGHTS.values(), ids=FIGHTS)
def test_exact_costs_agree_with_a_count(make, script, policies):
    fight = played(make(), script)
    costs, wanted = tiltyard.odds(fight, policies=policies).costs, Count(fight, policies).sums()
    assert costs.method == "exact"
    assert {key for key in wanted if wanted[key]} <= figures_of(costs).keys()
    assert figures_of(costs) == pytest.approx(
        {key: wanted[key] for key in figures_of(costs)}, abs=1e-7
    )


class Brawler(Combatant):
    hp: int = Resource(3, "Health.", vital=True)
    blow: int = Figure(1, on_sheet="The damage of a hit.")


class Brawl(Rules[Brawler]):
    """Cat's thorns prick whoever hits her, and everybody's fever burns a point on a 1."""

    title = "Brawl"

    @action
    def hit(self, me: Brawler, foe: Brawler) -> None:
        face = self.roll(me, "1d4", "to hit")
        me.hp -= face == 1
        if face > 2:
            foe.hp -= me.blow
            if foe.name == "Cat":
                self.blame(foe)
                me.hp -= 1


class BrawlInPython(Brawl):
    def begin(self) -> None:
        {}.setdefault(self.combatants[0].hp)


def brawl(system):
    return encounter(system, {"hp": 6, "blow": 2}, {"hp": 1, "blow": 0}, {"hp": 3, "blow": 0})


@pytest.mark.parametrize("system", [Brawl, BrawlInPython])
def test_damage_is_put_down_to_whoever_dealt_it(system):
    fight = played(brawl(system), "Ann: hit Ben; roll 3")
    costs = tiltyard.odds(fight, policies=dict.fromkeys(("red", "blue"), "random")).costs
    ann, ben, cat = costs.combatants.values()
    # Ann is Cat's only foe, so Cat's fever is put down to her. Her own is put down to nobody.
    assert ann.dealt == pytest.approx(3 - cat.ends_with["hp"])
    assert ben.dealt == 0
    assert 1 < cat.dealt < 2 < 6 - ann.ends_with["hp"]


class Ripostes(Rules[Brawler]):
    """Ann strikes Cat, who ripostes at a cost to herself. Then Ann's blow lands, and she wins."""

    title = "Ripostes"

    def turn(self, me):
        self.act(cat := self.combatants[2], ["riposte"])
        cat.hp -= 1
        self.win(me.side, "Done.")

    @action(on_turn=False)
    def riposte(self, me, foe):
        foe.hp -= self.roll(me, "1d3", "to riposte")
        me.hp -= 1


class RipostesInPython(Ripostes):
    begin = BrawlInPython.begin


@pytest.mark.parametrize("system", [Ripostes, RipostesInPython])
def test_an_action_on_anothers_turn_deals_its_own_damage(system):
    costs = tiltyard.odds(brawl(system)).costs
    assert [one.dealt for one in costs.combatants.values()] == pytest.approx([2, 0, 2])


def test_damage_is_counted_through_a_refill_of_health():
    duel = encounter(type(tiltyard.load("serket").game), {"hp": 2, "resolve": 3}, {"hp": 50})
    costs = tiltyard.odds(duel).costs
    assert costs.falls["red"] == pytest.approx(1, abs=1e-4)
    assert costs.combatants["Ben"].dealt == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize(
    ("make", "policy"),
    [
        (lambda: brawl(Brawl), "random"),
        (lambda: brawl(BrawlInPython), "random"),
        (lambda: brawl(Brawl), "best"),
        (lambda: brawl(BrawlInPython), "best"),
        (lambda: bleak(2, 1), "hold-at-9"),
        (lambda: bleak(2), "best"),
    ],
)
def test_sampled_costs_come_near_the_exact_ones(make, policy):
    policies = {make().game.sides[0]: policy, make().game.sides[1]: "random"}
    exact = tiltyard.odds(make(), policies=policies).costs
    sampled = tiltyard.simulate(make(), 1500, policies=policies, max_states=0, jobs=1)
    assert (sampled.costs.method, sampled.costs.fights) == ("estimate", 1500)
    assert 0 < sampled.costs.error < 0.03
    assert sampled.costs.falls == pytest.approx(exact.falls, abs=0.05)
    assert sampled.costs.rolls == pytest.approx(exact.rolls, rel=0.08)
    # Of two actions that win as often, a bot may take the one that leaves fewer decisions.
    slack = 0.3 if policy == "best" else 0.1
    assert sampled.costs.decisions == pytest.approx(exact.decisions, rel=slack)
    for name, one in exact.combatants.items():
        assert sampled.costs.combatants[name].dealt == pytest.approx(one.dealt, abs=0.2)
    assert (sampled.costs.decisions_that_matter is None) == (policy != "best")


@pytest.mark.parametrize("max_states", [None, 0])
def test_in_a_duel_one_falls_just_as_often_as_the_other_wins(max_states):
    sampled = tiltyard.simulate(small_duel(), 50, max_states=max_states, jobs=1)
    estimated = tiltyard.odds(small_duel(), max_states=max_states)
    for odds in (sampled, estimated):
        assert odds.costs.falls["red"] == pytest.approx(odds.win["blue"])


def test_in_kharon_each_blow_has_its_own_dealer():
    fight, policies = tiltyard.load("cloister-melee"), {}
    policies = dict.fromkeys(fight.game.sides, "aggressive")
    costs = tiltyard.simulate(fight, 4, policies=policies, jobs=1).costs
    hp = tiltyard.Fight(fight).combatants()
    lost = sum(hp[name]["hp"] - one.ends_with["hp"] for name, one in costs.combatants.items())
    assert 0.7 * lost < sum(one.dealt for one in costs.combatants.values()) <= lost + 1e-9


def test_costs_are_sampled_where_only_merging_made_the_fight_fit(monkeypatch):
    fight, policies = bleak(1, 1, 1), {"harbingers": "random"}
    exact = tiltyard.odds(fight, policies=policies)
    monkeypatch.setattr("tiltyard.analysis.solved_costs._SPARE_STATES", 0)
    monkeypatch.setattr("tiltyard.analysis.solved_costs._STATES_A_NODE", 1)
    # Another budget keeps the first costs from being found in the cache.
    sampled = tiltyard.odds(fight, policies=policies, max_states=500_000)
    assert (sampled.method, sampled.costs.method) == ("exact", "estimate")
    assert sampled.costs.falls == pytest.approx(exact.costs.falls, abs=sampled.costs.error)
    assert sampled.costs.rolls == pytest.approx(exact.costs.rolls, rel=0.05)


def test_costs_that_took_a_while_are_kept(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.solved_costs.SECONDS_WORTH_CACHING", 0)
    fight = tiltyard.load("bravo", {"Iris.fight_dice": 1, "Otto.fight_dice": 1})
    first = tiltyard.odds(fight).costs
    assert tiltyard.odds(fight, policies={"red": "random"}).costs != first
    monkeypatch.delattr("tiltyard.analysis.solved_costs._in_the_open")
    assert tiltyard.odds(fight).costs == first


class Wounds(NamedTuple):
    hp: tuple[int, int, int] = (2, 1, 1)
    turn: int = 0


class Plain(Game):
    """It says nothing of who is out. Ann hits on a 1, and then Cat does, unless she has fallen."""

    title = "Plain"

    def start(self, tell):
        tell(NEW_ROUND)
        return Wounds()

    def prompt(self, state):
        if state.turn == 2:
            return Over("red" if state.hp[0] == 2 else "blue", "")
        return Roll(2 * state.turn, Dice(1, 4), "to hit")

    def step(self, state, face, tell):
        hp = list(state.hp)
        hp[1 - state.turn] -= face == 1
        return Wounds(tuple(hp), state.turn + 1)

    def status(self, state, seat):
        return {"hp": state.hp[seat]}


def test_a_plain_game_has_costs_from_its_status():
    costs = tiltyard.odds(encounter(Plain, {}, {}, {})).costs
    assert costs.falls == {"red": 0, "blue": 0.25}
    assert [one.dealt for one in costs.combatants.values()] == [0.25, 0, 0.25]
    assert (costs.rolls, costs.decisions) == (2, 0)


def test_a_mirror_with_many_draws_is_called_even():
    mirror = example("scripted", {"rules.volley": 1})
    odds, side = tiltyard.odds(mirror), mirror.game.sides[0]
    assert odds.win[side] < 0.4
    assert odds.prospect(mirror.game, side).startswith("An even fight, and ")


@pytest.mark.parametrize(
    ("wins", "loses", "words"),
    [
        (0.9, 0.1, "A win"),
        (0.75, 0, "Likely a win"),
        (0.4, 0.2, "The upper hand"),
        (0.3, 0.1, "Most often nobody wins"),
        (0.2, 0.4, "An uphill fight"),
        (0.3, 0.7, "Likely a loss"),
    ],
)
def test_a_result_is_called_likely_only_if_it_is(wins, loses, words):
    costs = tiltyard.odds(encounter(Plain, {}, {}, {})).costs
    assert costs.prospect("red", wins, loses, ["Ann"]).startswith(f"{words},")


def test_a_game_with_secrets_has_exact_costs():
    costs = tiltyard.odds(example("hidden_card")).costs
    assert (costs.method, costs.anybody_falls) == ("exact", 0)
    assert 2 <= costs.decisions <= 3
    assert 0 < costs.decisions_that_matter <= costs.decisions


def test_a_fight_without_end_takes_no_stated_time():
    odds = tiltyard.odds(encounter(Stand, {}, {}))
    assert (odds.costs.rolls, odds.costs.minutes(), odds.costs.anybody_falls) == (None, None, 0)


class Stand(Rules[Brawler]):
    title = "Stand-off"

    @action
    def glare(self, me: Brawler) -> None:
        self.roll(me, "1d2", "to glare")


def test_time_at_the_table_follows_the_pace():
    odds = tiltyard.odds(small_duel(), pace=tiltyard.Pace(roll=6, decision=30))
    shown = odds.to_dict()
    assert shown["minutes"] == pytest.approx(shown["rolls"] / 10 + shown["decisions"] / 2)
    assert shown["combatants"]["Otto"].keys() == {"falls", "ends_with", "dealt"}


@pytest.mark.parametrize("text", ["10", "ten,15", "1,2,3", "-1,5", "nan,5", "5,inf"])
def test_a_bad_pace_is_refused(text):
    with pytest.raises(tiltyard.InputError, match="pace"):
        tiltyard.Pace.read(text)


def test_chances_are_put_as_people_say_them():
    said = list(map(times_in, (0.001, 0.04, 0.12, 0.26, 0.5, 0.74, 0.94, 0.99, 1)))
    assert said == [
        "hardly ever",
        "1 time in 20",
        "1 time in 8",
        "1 time in 4",
        "half the time",
        "3 times in 4",
        "19 times in 20",
        "nearly every time",
        "every time",
    ]


def test_simulated_falls_have_the_margin_of_the_wins_that_they_follow_from():
    odds = tiltyard.simulate(example("risk"), 100, jobs=1)
    assert odds.costs.falls["attacker"] == pytest.approx(odds.win["defender"])
    assert odds.costs.error == odds.error > 0.05
