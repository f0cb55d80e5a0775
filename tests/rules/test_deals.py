"""The deals behind a view, beside a walk of the whole game that knows nothing of cards."""

from collections import Counter
from typing import NamedTuple

import pytest
from rules.kit import encounter, played

import tiltyard
from tiltyard import jobs
from tiltyard.analysis.query import Query
from tiltyard.engine import Choice, Dice, Game, Over, Roll
from tiltyard.engine.board import UNKNOWN
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import position_at
from tiltyard.fight.worlds import _by_view, known_statuses, worlds_behind
from tiltyard.rules import CardHolder, CardRules, Cards, Combatant, Figure, Resource, Rules, style


class Showing(CardRules[CardHolder]):
    """Ben is dealt a card, and later draws another and shows one. The higher hand wins."""

    title = "Showing"
    cards = (1, 1, 2, 3, 3)

    def begin(self):
        self.deck = self.cards
        for one in self.combatants:
            self.deal(one)

    def round(self):
        ann, ben = self.combatants
        self.deal(ben)
        self.discard(ben, self.choose(ben, ben.hand))
        self.choose(ann, ("call", "fold"))
        self.win((ann if ann.hand > ben.hand else ben).side, "The higher hand.")


def hands(game, weighted):
    found = Counter()
    for position, weight in weighted:
        found[game.at(position.state).combatants[1].hand] += weight
    return {hand: weight / found.total() for hand, weight in found.items()}


def test_every_deal_has_its_true_chance_in_the_middle_of_a_step():
    game = encounter(Showing).game
    views, whole = _by_view(game, frozenset([0]))
    assert whole
    for (state, _), truth in views.items():
        worlds = worlds_behind(game, position_at(game, state, ignore), [0])
        if state.next_step[0] != "over":
            listed = hands(game, zip(worlds.positions, worlds.chances, strict=True))
            assert (listed, worlds.draws) == (pytest.approx(hands(game, truth)), 0)


class RareCard(Showing):
    cards = (*[1] * 60, 2, 3)

    def round(self):
        ann, ben = self.combatants
        call = self.choose(ann, ("high", "low")) == "high"
        self.win((ann if (ann.hand > ben.hand) == call else ben).side, "The call.")


def test_a_rare_card_is_never_taken_to_be_absent(monkeypatch):
    monkeypatch.setattr(jobs, "open_executor", lambda _: jobs.Inline())
    fight, policies = played(RareCard, "roll 61; roll 61"), {"red": "random", "blue": "random"}
    exact, sampled = (tiltyard.odds(fight, policies=policies, max_states=n) for n in (None, 0))
    for odds in (exact, sampled):
        scores = {one.action: one.score for one in odds.actions}
        assert scores == pytest.approx({"high": 60 / 61, "low": 1 / 61}, abs=odds.error + 1e-9)


class BigHands(RareCard):
    cards = tuple(range(30))

    def begin(self):
        self.deck = self.cards
        for one in self.combatants * 5:
            self.deal(one)


def test_the_margin_allows_for_a_sample_of_the_deals():
    fight = played(BigHands, "; ".join(["roll 9"] * 10))
    policies = {"red": "random", "blue": "random"}
    assert tiltyard.simulate(fight, 20_000, policies=policies, max_states=0, jobs=1).error > 0.02


class TwoPacks(RareCard):
    events: tuple = Cards()
    cards = (1, 1, 2, 2)

    def begin(self):
        self.events = ("fog", "rain", 9)
        super().begin()


def test_packs_that_never_mix_are_dealt_apart():
    fight = played(TwoPacks, "roll 1; roll 1")
    worlds = worlds_behind(game := fight.encounter.game, fight.view([0]).position, [0])
    listed = hands(game, zip(worlds.positions, worlds.chances, strict=True))
    assert listed == pytest.approx({(1,): 1 / 3, (2,): 2 / 3})


class Guarded(Combatant):
    hp: int = Resource(9, vital=True)
    guard: int = Figure(0, most=2, secret=True)


class Guards(Rules[Guarded]):
    title = "Guards"

    def begin(self):
        for one in self.combatants:
            one.guard = self.roll(one, "1d2", "for a guard", secret=True)

    def turn(self, me):
        (foe,), aim = self.foes(me), self.choose(me, (1, 2))
        if self.roll_against(me, "1d6", 3, "to hit") and aim != foe.guard:
            foe.hp -= 1

    @style
    def honest(self, me):
        """Aim where you guard."""
        return [me.guard]


@pytest.mark.parametrize(
    ("face", "policies", "guards"),
    [(6, {}, {2}), (1, {}, {1, 2}), (1, {"blue": "honest"}, {2})],
    ids=["a blow that lands", "a miss", "a style"],
)
def test_odds_weigh_only_what_fits_all_that_has_been_seen(face, policies, guards):
    fight = played(Guards, f"roll 1; roll 2; Ann: 1; roll {face}; Ben: 2; roll 1")
    worlds = Query.of(fight, policies, None).worlds
    assert {one.state.guard[1] for one in worlds.positions} == guards


class OneBlow(Guards):
    """A blow past Ben's guard wounds him, and then a wounded Ben falls half the time."""

    def round(self):
        ann, ben = self.combatants
        if self.choose(ann, (1, 2)) != ben.guard:
            ben.hp -= 1
        falls = self.roll(ann, "1d2", "to finish") == 2 and ben.hp < 9
        self.win(ann.side if falls else ben.side, "Done.")


class Blow(NamedTuple):
    guard: int = 0
    wounded: bool | None = None
    finish: int = 0


class PlainBlow(Game):
    title = "One blow"

    def start(self, tell):
        return Blow()

    def prompt(self, state):
        if not state.guard:
            return Roll(1, Dice(1, 2), "for a guard", secret=True)
        if state.wounded is None:
            return Choice(0, ("high", "low"))
        if not state.finish:
            return Roll(0, Dice(1, 2), "to finish")
        return Over("red" if state.wounded and state.finish == 2 else "blue", "Done.")

    def step(self, state, answer, tell):
        if not state.guard:
            return state._replace(guard=answer)
        if state.wounded is None:
            return state._replace(wounded=answer != ("high", "low")[state.guard - 1])
        return state._replace(finish=answer)

    def seen_by(self, state, seats):
        return state if 1 in seats else state._replace(guard=min(state.guard, 1))

    def status(self, state, seat):
        return {"wounded": seat == 1 and bool(state.wounded)}


@pytest.mark.parametrize(("guard", "chance"), [(1, 0), (2, 0.5)])
@pytest.mark.parametrize(
    ("system", "script"), [(OneBlow, "roll 1; roll {}; Ann: 1"), (PlainBlow, "roll {}; Ann: high")]
)
def test_odds_before_a_roll_fit_the_figures_on_the_table(system, script, guard, chance):
    fight = played(system, script.format(guard))
    assert tiltyard.odds(fight).win["red"] == pytest.approx(chance)
    policies = {"red": "random", "blue": "random"}
    sampled = tiltyard.simulate(fight, 2000, policies=policies, max_states=0, jobs=1, seed=1)
    assert sampled.win["red"] == pytest.approx(chance, abs=0.05)


class PlainGlow(Game):
    """Ben's power is secret, but he glows if it is high. It is hidden only once Ann chooses."""

    title = "Glow"

    def start(self, tell):
        return ()

    def prompt(self, state):
        if len(state) == 5:
            return Over("red" if state[4] > state[0] else "blue", "Done.")
        return (
            Roll(1, Dice(1, 4), "for power", secret=True),
            Roll(0, Dice(1, 2), "for the wind"),
            Roll(0, Dice(1, 2), "for the light"),
            Choice(0, ("high", "low")),
            Roll(0, Dice(1, 4), "to beat it"),
        )[len(state)]

    def step(self, state, answer, tell):
        return (*state, answer)

    def seen_by(self, state, seats):
        return state if 1 in seats or len(state) < 3 else (3 if state[0] > 2 else 1, *state[1:])

    def status(self, state, seat):
        return {"power": state[0], "glows": state[0] > 2} if state and seat else {}


@pytest.mark.parametrize(("power", "chance"), [(1, 0.625), (2, 0.625), (3, 0.125), (4, 0.125)])
@pytest.mark.parametrize("script", ["roll {}", "roll {}; roll 2"])
def test_in_the_middle_of_a_deal_the_odds_go_by_what_the_table_shows(script, power, chance):
    fight = played(PlainGlow, script.format(power))
    shown = known_statuses(fight.encounter.game, fight.view())[1]
    assert shown == {"power": UNKNOWN, "glows": power > 2}
    assert tiltyard.odds(fight).win["red"] == pytest.approx(chance)
    policies = {"red": "random", "blue": "random"}
    sampled = tiltyard.simulate(fight, 2000, policies=policies, max_states=0, jobs=1, seed=1)
    assert sampled.win["red"] == pytest.approx(chance, abs=0.05)
