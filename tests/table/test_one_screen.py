"""Hot-seat play in a browser, where one person holds several sides."""

from pathlib import Path

import tiltyard
from tiltyard.fight.options import TableOptions
from tiltyard.table.people import HOST
from tiltyard.table.table import Table


def at_one_screen(name):
    table = Table(tiltyard.Fight(tiltyard.load(name), 1), options=TableOptions(one_screen=True))
    table.roll_due_dice()
    return table


def test_the_next_side_does_not_see_a_sealed_plan():
    table = at_one_screen("ashen-duel")
    table.focus(HOST, 0)
    table.answer(HOST, table.prompt_id(0), "light")
    view = table.view_of(HOST)
    assert 0 not in view.seats
    assert view.plans == {}
    assert "light" not in getattr(table.undoable(HOST), "words", "")


def test_secrets_wait_until_their_player_has_taken_the_screen(forget_system_files):
    tiltyard.load_system(Path(__file__).parents[2] / "examples" / "hidden_card.py")
    table = at_one_screen("hidden_card")
    for _ in range(2):
        seat, actions = table.fight.pending[0]
        assert table.view_of(HOST).seats == set()
        table.focus(HOST, seat)
        assert table.view_of(HOST).seats == {seat}
        table.answer(HOST, table.prompt_id(seat), "bet" if "bet" in actions else str(actions[0]))
