"""Whatever two fights differ in only secretly, a viewer is shown the same of both."""

import random
import re
from collections import defaultdict

import pytest
from rules.kit import encounter, example, played, story

import tiltyard
from tiltyard.conformance.leaks import leaked_secrets
from tiltyard.conformance.walks import answer_at_random
from tiltyard.engine.prompts import choices_in
from tiltyard.engine.stepping import seen_from
from tiltyard.fight.worlds import known_board, known_statuses, worlds_behind
from tiltyard.rules import CardHolder, CardRules, Cards, Combatant, Figure, Resource, Rules, action

# Each system has `known`, which says independently of the kit what a seat has been shown.


class Liar(Combatant):
    cup: tuple[int, ...] = Figure((), secret=True)
    guess: int = Figure(0)


class LiarsDice(Rules[Liar]):
    title = "Liar's dice"

    def begin(self):
        for one in self.combatants:
            one.cup = [self.roll(one, "d2", "under the cup", secret=True) for _ in range(2)]

    def turn(self, me):
        me.guess = self.choose(me, range(1, max(me.cup) + 2))


class Lurker(Combatant):
    lair: int = Figure(0, most=3, secret=True)
    power: int = Figure(0, most=3, secret=True)
    hp: int = Resource(2, "Health.", vital=True)


class HideAndSeek(Rules[Lurker]):
    title = "Hide and seek"

    def turn(self, me):
        (foe,) = self.foes(me)
        if not me.power:
            me.power = self.roll(me, "d2", "for power", secret=True)
        me.lair = self.choose(me, (1, 2, 3), secret=True)
        if self.choose(foe, (1, 2, 3)) == me.lair:
            me.hp -= 1
            self.say(f"{me} is found.")
            self.choose(me, ("curse", "sigh"))


class Player(CardHolder):
    face_down: tuple[int, ...] = Cards()
    played: int = Figure(0)


class Tricks(CardRules[Player]):
    title = "Tricks"
    size = 8

    def begin(self):
        self.deck = tuple(range(1, self.size + 1))
        for one in self.combatants:
            self.deal(one)
            self.deal(one)

    def round(self):
        if not self.combatants[1].hand:
            self.win(None, "A hand is empty.")
        first, second = self.combatants
        self.deal(first)
        self.deal(first)
        hidden = self.choose(first, first.hand, secret=True)
        self.discard(first, hidden)
        first.face_down = (*first.face_down, hidden)
        for one in (first, second):
            one.played = self.choose(one, one.hand)
            self.discard(one, one.played)


class Bids(CardRules[Player]):
    title = "Bids"

    def begin(self):
        self.deck = (1, 2, 3, 4, 5, 6, 7)
        for one in self.combatants * 3:
            self.deal(one)

    def round(self):
        if len(self.combatants[0].hand) < 2:
            self.win(None, "The hands are empty.")
        bids = self.seal(self.combatants, [one.hand for one in self.combatants])
        for one, bid in zip(self.combatants, bids, strict=True):
            self.discard(one, bid)
            one.played = bid
        self.choose(self.combatants[0], ("smile", "frown"))


def known(fight, seats, history):
    """All that these seats have been shown, taken from the true fight and not from its view."""
    game, state = fight.encounter.game, fight.now.position.state
    figures = [
        {
            name: value if seat in seats or not one.figures[name].secret else None
            for name, value in game.status(state, seat).items()
        }
        for seat, one in enumerate(game.combatants)
    ]
    log = [line.seen_by(seats).text for line in fight.log]
    plans = [plan for seat, plan in fight.now.sealed.items() if seat in seats]
    history.append(repr((figures, log, plans, [seat for seat, _ in fight.pending])))
    return tuple(history)


def shown(fight, seats):
    game, view = fight.encounter.game, fight.view(seats)
    own = [one for one in choices_in(view.position.question) if one.seat in seats]
    assert own == [one for one in choices_in(fight.question) if one.seat in seats]
    assert type(view.position.question) is type(fight.question)
    return repr((view.state, known_statuses(game, view), known_board(game, view), view.plans))


@pytest.mark.parametrize("system", [LiarsDice, HideAndSeek, Tricks, Bids])
def test_a_view_depends_only_on_what_its_seats_have_been_shown(system):
    subject, rng = encounter(system), random.Random(0)
    views, truths = defaultdict(set), defaultdict(set)
    for _ in range(25):
        fight, histories = tiltyard.Fight(subject), {(): [], (0,): [], (1,): []}
        while not fight.over and len(fight.journal) < 12:
            answer_at_random(fight, rng)
            for seats, history in histories.items():
                key = seats, known(fight, seats, history)
                views[key].add(shown(fight, seats))
                truths[key].add(fight.now.position.state)
    assert sum(len(states) > 1 for states in truths.values()) > 10
    assert [one for one in views.values() if len(one) > 1] == []


def test_the_log_hides_a_secret_from_all_but_its_owner():
    fight = played(HideAndSeek, "roll 2; Ann: 3")
    assert story(fight, [0])[1:] == ["Ann rolls for power: 2", "Ann: 3"]
    hidden = ["Ann rolls for power, unseen.", "Ann chooses, unseen."]
    assert story(fight, [1])[1:] == story(fight, [])[1:] == hidden
    statuses = known_statuses(fight.encounter.game, fight.view([1]))
    assert statuses == [{"lair": "?", "power": "?", "hp": 2}, {"lair": 0, "power": 0, "hp": 2}]
    assert tiltyard.write_script(fight).splitlines()[1:] == []


def test_a_chooser_sees_their_own_draws_from_a_full_deck():
    class Full(Tricks):
        size = 52

    fight = played(Full, "roll 1 1 1 1 40 47")
    assert fight.actions() == {"Ann": ["1", "2", "44", "52"]}
    assert fight.view([0]).position.question == fight.question
    tiltyard.play_script(fight, "Ann: 1\nAnn: 52")
    assert fight.view([1]).position.question == fight.question


def test_advice_is_the_same_whatever_the_other_card(forget_system_files):
    duel = example("hidden_card")
    advisor = tiltyard.Advisor(duel)
    fights = [played(duel, f"roll 2 {other}; Ann: check; Ben: bet") for other in (1, 2)]
    assert fights[0].combatants() != fights[1].combatants()
    one, other = (advisor.advise(fight.view([0]), 0).to_dict() for fight in fights)
    advisor.close()
    assert one == other


def test_a_secret_on_the_sheet_is_not_shown_there():
    class Spy(Combatant):
        rank: int = Figure(1, on_sheet="Rank.", secret=True)

    class Spies(Rules[Spy]):
        title = "Spies"

        @action(way=lambda: ("left", "right"))
        def creep(self, me, way):
            pass

    fights = [played(encounter(Spies, {"rank": rank}, {})) for rank in (4, 9)]
    assert shown(fights[0], [1]) == shown(fights[1], [1])
    assert fights[0].encounter.game.sheet(0) == {"side": "red"}


def test_a_bot_weighs_deals_that_agree_with_what_it_has_seen():
    class Full(Tricks):
        size = 52

    fight = played(Full, "roll 1 1 1 1 40 47; Ann: 1; Ann: 52")
    game, seen = fight.encounter.game, fight.view([1]).position
    worlds = worlds_behind(game, seen, [1]).positions
    assert {seen_from(game, world, [1]) for world in worlds} == {seen}
    held = {card for world in worlds for card in game.status(world.state, 0)["hand"]}
    assert len(held) > 20
    assert held.isdisjoint({3, 4, 52})


def test_check_finds_a_secret_that_is_kept_in_the_open():
    class Careless(LiarsDice):
        def turn(self, me):
            me.guess = self.choose(me, (1, 2, 3), secret=True)
            self.go_to(self.stare, me, self.roll(me, "d6", "for nerve", secret=True))

        def stare(self, me, nerve):
            self.choose(me, ("blink", "stare"))

    def found(system):
        return " ".join(leaked_secrets(encounter(system), random.Random(0)))

    assert re.search(r"an argument of go_to.*the figure guess", found(Careless))
    assert found(HideAndSeek) == found(Tricks) == ""


def test_a_sealed_plan_is_unseen_until_all_are_in(forget_system_files):
    duel = example("scripted", {"rules.volley": 1})
    one, other = (played(duel, f"Kenzie: {plan}") for plan in ("attack", "feint"))
    assert one.view([1]) == other.view([1])
    assert one.view([0]).plans == {0: "attack"}
    one.withdraw("Kenzie")
    tiltyard.play_script(one, "Weasel: attack\nKenzie: defend")
    assert story(one, [])[1:] == ["Kenzie: defend", "Weasel: attack"]
