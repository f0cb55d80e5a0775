"""What a table keeps of its pages must never differ from what it would draw afresh."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

import tiltyard
from tiltyard.engine.errors import InputError
from tiltyard.engine.seats import playable
from tiltyard.table.people import HOST
from tiltyard.table.player_view import PlayerView, RuntimeState, public_view
from tiltyard.table.table import Table
from tiltyard.web.pages.fight import fragments


def with_guests(encounter):
    table = Table(tiltyard.Fight(encounter, seed=1))
    for seat in playable(table.game)[1:3]:
        table.assign(HOST, seat, None)
        table.join(f"Guest {seat}", seat)
    table.roll_due_dice()
    return table


def pages(table, runtime):
    public = public_view(table, runtime, None)
    people = [*table.people.names, None]
    return [fragments(PlayerView(table, person, public, runtime)) for person in people]


def change(table, rng):
    person, luck = rng.choice(list(table.people.names)), rng.random()
    if luck < 0.1:
        table.undo(person, None)
    elif luck < 0.2:
        table.assign(HOST, rng.choice(playable(table.game)), person)
    elif luck < 0.3:
        table.focus(person, rng.choice(table.seats_to_answer(person) or [None]))
    elif table.fight.over:
        table.move_to(Table(tiltyard.Fight(table.fight.opening, seed=2)))
    else:
        seat, actions = rng.choice(table.fight.pending)
        table.answer(table.player(seat), table.prompt_id(seat), str(rng.choice(actions[:6])))
    table.roll_due_dice()
    table.people.version += 1


@pytest.mark.parametrize(
    ("example", "settings"),
    [("toll-gate", {}), ("cloister-melee", {"rules.public_windups": False}), ("hidden_card", {})],
)
def test_kept_parts_are_those_that_would_be_drawn_afresh(example, settings, forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "hidden_card.py")
    table, runtime = with_guests(tiltyard.load(example, settings)), RuntimeState()
    rng = random.Random(1)
    for _ in range(30):
        with suppress(InputError):
            change(table, rng)
        public = public_view(table, runtime, None)
        for person, kept in zip([*table.people.names, None], pages(table, runtime), strict=True):
            assert kept == fragments(PlayerView(table, person, public, RuntimeState()))


def test_a_board_without_secrets_is_described_for_the_chooser_and_once_for_all_others(monkeypatch):
    table, viewers = with_guests(tiltyard.load("toll-gate")), []
    board = type(table.game).board

    def noted(game, view):
        viewers.append(view.seats)
        return board(game, view)

    monkeypatch.setattr(type(table.game), "board", noted)
    runtime = RuntimeState()
    assert pages(table, runtime) == pages(table, runtime)
    chooser = table.people.seats_of(table.player(table.fight.question.seat))
    assert sorted(map(sorted, viewers)) == [[], chooser]
