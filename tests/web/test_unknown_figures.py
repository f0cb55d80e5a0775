"""A figure that a viewer cannot know is shown as unknown, and never as its stand-in."""

import re

import pytest
from systems.terminal import shown
from web.parties import Player, join, lay, ok
from web.test_news import part

import tiltyard
from tiltyard.cli.board import board
from tiltyard.fight import worlds

SYSTEM = '''
from typing import NamedTuple
from tiltyard.engine import Choice, Dice, Game, Over, Roll

class Hands(NamedTuple):
    cards: tuple[int, ...] = ()
    said: tuple[str, ...] = ()

class HighCard(Game):
    """Each draws a card. Either may have both shown."""
    title = "High card"
    example = 'combatants = [{ name = "Ann", side = "one" }, { name = "Ben", side = "two" }]'

    def start(self, tell):
        return Hands()

    def prompt(self, state):
        if len(state.cards) < 2:
            return Roll(len(state.cards), Dice(1, 4), "for a card")
        if len(state.said) < 2:
            return Choice(len(state.said), ("show", "hide"))
        return Over(self.sides[state.cards[1] > state.cards[0]], "The higher card wins.")

    def step(self, state, answer, tell):
        if len(state.cards) < 2:
            return state._replace(cards=(*state.cards, answer))
        return state._replace(said=(*state.said, answer))

    def seen_by(self, state, seats):
        if len(state.cards) < 2 or "show" in state.said:
            return state
        cards = (card if seat in seats else 1 for seat, card in enumerate(state.cards))
        return state._replace(cards=tuple(cards))

    def status(self, state, seat):
        return {"card": (*state.cards, None, None)[seat], "calls": len(state.said)}
'''


@pytest.fixture(autouse=True)
def high_card(tmp_path, forget_system_files):
    (path := tmp_path / "high_card.py").write_text(SYSTEM)
    tiltyard.load_system(path)


def cards(viewer):
    sent = [seat["status"]["card"] for seat in viewer.sees["seats"]]
    on_the_board = re.findall(r"card (\S)", part(viewer, "board"))
    assert on_the_board == [str(card) for card in sent if card is not None]
    return sent


def deal(master, face):
    ok(master.post("/rolls", prompt=master.sees["roll"]["id"], faces=[face]))


@pytest.mark.parametrize("card", [1, 3], ids=["same as the stand-in", "another"])
def test_a_card_is_unknown_from_its_deal_until_it_is_shown(host, stranger, card):
    ann = lay(host, {"Ann": "host", "Ben": "open"}, {"typed_dice": True}, example="high_card")
    ben, watcher = join(stranger, ann.table, "Bede", 1), Player(stranger, ann.table)
    deal(ann, card)
    assert (cards(ann)[0], cards(ben)[0], cards(watcher)[0]) == (card, "?", "?")
    deal(ann, card)
    assert [cards(one) for one in (ann, ben, watcher)] == [[card, "?"], ["?", card], ["?", "?"]]
    assert ann.sees["seats"][1]["status"]["calls"] == 0
    ok(ann.answer("show"))
    assert [cards(one) for one in (ann, ben, watcher)] == [[card, card]] * 3


def test_a_host_who_chooses_for_a_bot_does_not_take_a_stand_in_for_its_card(host):
    options = {"typed_dice": True, "bots_paused": True}
    ben = lay(host, {"Ann": "random", "Ben": "host"}, options, example="high_card")
    deal(ben, 4)
    deal(ben, 2)
    assert ben.call("PUT", "/focus", seat=0).is_success
    assert cards(ben) == ["?", 2]
    assert "Ann card ?" in part(ben, "standing")


@pytest.mark.parametrize("steps", [worlds.MOST_STEPS, 30], ids=["small", "too large to search"])
def test_the_terminal_hides_the_card_too(monkeypatch, steps):
    monkeypatch.setattr(worlds, "MOST_STEPS", steps)
    fight = tiltyard.Fight(tiltyard.load("high_card"))
    tiltyard.play_script(fight, "roll 3 1")
    rows = [line.split() for line in shown(board(fight.encounter.game, fight.view([0])))]
    assert rows[1:3] == [["►", "Ann", "one", "3", "0"], ["Ben", "two", "?", "0"]]
