"""Menus that a generator gives are listed late, and first figures can be worked out."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

from rules.kit import encounter, figure, played

from tiltyard.conformance.compiling import compare_with_python
from tiltyard.engine.events import ignore
from tiltyard.rules import Combatant, Field, Resource, Rules


class Bidder(Combatant):
    purse: int = Field(default=2)
    hp: int = Resource(None, "Hit points, in place of twice the purse.", vital=True)
    breath: int = Resource(3, lasts=False)


class Auction(Rules[Bidder]):
    title = "Auction"

    def first_figures(self, me):
        return super().first_figures(me) | {"hp": me.sheet.hp or 2 * me.purse}

    def menu(self, me):
        return [(bid, foe) for foe in self.foes(me) for bid in range(1, me.hp + 1)]

    def round(self):
        bidders = [one for one in self.combatants if not one.out]
        for bid, foe in self.seal(bidders, (self.menu(one) for one in bidders)):
            foe.hp -= bid


def offered(game, state):
    return [list(choice.actions) for choice in game.prompt(state).choices]


def test_a_resource_is_worked_out_unless_the_sheet_gives_it():
    duel = encounter(Auction, {"purse": 3}, {"hp": 5})
    assert figure(played(duel), "hp") == [6, 5]
    assert (Auction.lasting, duel.game.stocks(0)) == (("hp",), {"hp": 6})


def test_menus_are_of_their_own_state_however_late_they_are_listed():
    game = encounter(Auction).game
    start = game.start(ignore)
    first, second = (game.step(start, (bid, "1 Ann"), ignore) for bid in ("3 Ben", "2 Ben"))
    assert offered(game, first) == [["1 Ben", "2 Ben", "3 Ben"], ["1 Ann"]]
    assert offered(game, second)[1] == ["1 Ann", "2 Ann"]


def test_plans_that_one_thread_listed_can_be_played_by_another():
    game = encounter(Auction).game
    start = game.start(ignore)
    plans = tuple(choice.actions[0] for choice in game.prompt(start).choices)
    with ThreadPoolExecutor(1) as pool:
        after = pool.submit(game.step, start, plans, ignore).result()
    assert [game.status(after, seat)["hp"] for seat in (0, 1)] == [3, 3]


def test_machine_code_seals_the_same_plans():
    compare_with_python(encounter(Auction, {}, {}, {}).game, Random(0))
