"""Boards and menus, without a browser."""

import random
import re
from html import unescape
from pathlib import Path

import pytest
from rich.console import Console

import tiltyard
from tiltyard.cli.board import board as terminal_board
from tiltyard.engine import Game
from tiltyard.fight.script import play_script
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter
from tiltyard.solver.results import ScoredAction
from tiltyard.table.snapshot import SeatAdvice
from tiltyard.web.pages.boards import board
from tiltyard.web.pages.menu import menu_html

EXAMPLES = [name for system in registry.system_names() for name in registry.examples(system)]


def views_of(encounter, steps=40):
    fight, rng = tiltyard.Fight(encounter, seed=1), random.Random(1)
    for _ in range(steps):
        yield fight, fight.view(range(len(encounter.game.names)))
        if fight.over:
            return
        if fight.pending:
            seat, actions = fight.pending[0]
            fight.act(seat, rng.choice(actions))
        else:
            fight.roll()


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_board_escapes_names_and_offers_only_legal_actions(example):
    written = tiltyard.load(example).to_dict()
    for combatant in written["combatants"]:
        combatant["name"] = f"<x \"'>{combatant['name']}"
    for fight, view in views_of(Encounter.from_dict(written)):
        drawn = str(board(fight.encounter.game, view))
        assert "<x" not in drawn
        assert "&lt;x" in drawn
        offered = set(map(unescape, re.findall(r'data-(?:action|preview)="(.*?)"', drawn)))
        assert offered <= set(next(iter(fight.actions().values()), ()))
        ids = re.findall(r' id="(.*?)"', drawn)
        assert len(ids) == len(set(ids))


def test_the_squares_on_the_map_spell_exactly_the_legal_moves():
    for fight, view in views_of(tiltyard.load("ogre-bridge"), steps=12):
        groups = re.findall(
            r'class="reach" data-after="(\w+)"(.*?)</g>', board(fight.encounter.game, view)
        )
        drawn = {(verb, to) for verb, inside in groups for to in re.findall(r'word="(\w+)', inside)}
        legal = [action.split() for action in next(iter(fight.actions().values()), ())]
        assert drawn == {(words[0], words[1]) for words in legal if len(words) == 3}


def test_bleak_keeps_the_last_showdown_in_sight_after_the_next_clash():
    fight = tiltyard.Fight(tiltyard.load("lone-warden"))
    name = fight.encounter.game.names[0]
    play_script(fight, f"roll 6 5 4\n{name}: no-move\n{name}: hold\nroll 5 6\nroll 2 3 1")
    recap = board(fight.encounter.game, fight.view()).partition("The last Round")[2]
    assert re.findall(r'aria-label="(\d)"', recap) == ["6", "5", "4", "5", "6"]


def test_a_system_without_a_board_gets_a_plain_one(monkeypatch):
    encounter = tiltyard.load("bravo")
    monkeypatch.setattr(type(encounter.game), "draw_html", Game.draw_html)
    monkeypatch.setattr(type(encounter.game), "board", Game.board)
    *_, (_, view) = views_of(encounter, steps=3)
    drawn = board(encounter.game, view)
    assert all(part in drawn for part in ("Iris", "fight dice", 'class="die"'))


@pytest.mark.parametrize(
    ("method", "figures"),
    [("exact", ["100%", ">99.9%", "<0.1%", "0%"]), ("estimate", [">99%", ">99%", "<1%", "<1%"])],
)
def test_only_a_certainty_looks_like_one(method, figures):
    scores = {"a": 1.0, "b": 0.99996, "c": 0.00004, "d": 0.0}
    advice = SeatAdvice(
        method=method, actions=[ScoredAction(*s) for s in scores.items()], win={}, note=""
    )
    menu = menu_html(dict.fromkeys(scores, ""), advice)
    shown = re.findall(r"([^ >]*)</span>\s+<span class=.hint", menu)
    assert list(map(unescape, shown)) == figures


def at_its_first_choice(name):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / f"{name}.py")
    fight = tiltyard.Fight(tiltyard.load(name), seed=1)
    while not fight.pending:
        fight.roll()
    return fight.encounter.game, fight


def test_declared_figures_make_a_board_on_which_the_chooser_taps_a_target(forget_system_files):
    game, fight = at_its_first_choice("d20")
    seat, actions = fight.question
    own, watched = (str(board(game, fight.view(seats))) for seats in ([seat], []))
    attacks = [action for action in actions if action.startswith("attack")]
    assert len(attacks) == 4
    assert re.findall(r'data-preview="(attack.*?)"', own) == attacks
    assert re.findall(r'data-action="(.*?)"', own) == attacks
    assert "data-action" not in watched
    assert (own.count('class="gauge"'), own.count('class="tally"')) == (8, 2)
    assert re.search(r'class="plain order".*?<li.*?>(.*?)<', own)[1] == game.names[seat]


def test_a_board_shows_a_secret_figure_to_its_owner_alone(forget_system_files):
    game, fight = at_its_first_choice("hidden_card")
    (card,) = game.status(fight.now.position.state, 1)["hand"]
    assert re.findall(r"Hand</span> <b>(.*?)<", board(game, fight.view([1]))) == ["?", str(card)]


def test_a_side_called_red_is_red_in_the_browser_and_the_terminal(forget_system_files):
    game, fight = at_its_first_choice("aces")
    assert re.findall(r'class="company (.*?)"', board(game, fight.view())) == ["side-1", "side-0"]
    segments = Console().render(terminal_board(game, fight.view()))
    assert next(one.style.color.name for one in segments if "Red" in one.text) == "red"
