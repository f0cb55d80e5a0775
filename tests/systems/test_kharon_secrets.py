"""Two fights that differ only in a secret look the same to everybody else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console
from systems.kharon_maps import attack, each, log, played

from tiltyard.analysis.advisor import Advisor
from tiltyard.fight.script import write_script

PICTURE = "A.B ... .C."
GEAR = {
    "facing": "east",
    "weapon": {
        "light_1h": attack(reach=2, sp=3),
        "heavy_1h": attack("front right", reach=2, ap=2, sp=9),
        "art": attack("rear", ap=3, sp=1, fp=20, advance=1),
    },
}
HIDDEN = {"public_windups": False, "run_ap": 2}


def received(fight, seats):
    """Everything that these seats can be shown or told, and what a bot would do for them."""
    game, view = fight.encounter.game, fight.view(seats)
    picture = Console(width=80).render_lines(game.draw(view))
    found = [view, picture, write_script(fight), [game.status(view.state, s) for s in range(3)]]
    advisor = Advisor(fight.encounter, max_states=1)
    for seat, actions in fight.pending:
        if seat in seats:
            found += [game.describe(view, seat, action) for action in actions]
            found += [game.why_not(view, seat, "move a1 north"), advisor.advise(view, seat)]
            for policy in ("fast", "cautious"):
                found.append(advisor.choose(view, seat, policy, fight.bot_random(seat)))
    advisor.close()
    return found


@settings(max_examples=8)
@given(
    st.lists(
        st.sampled_from(played(PICTURE, A=GEAR).actions()["A"]), min_size=2, max_size=2, unique=True
    )
)
def test_a_sealed_plan_shows_nowhere(plans):
    one, other = (played(PICTURE, f"A: {plan}", A=GEAR) for plan in plans)
    assert one.view([0]) != other.view([0])
    for seats in ([], [1]):
        assert received(one, seats) == received(other, seats)
    one.undo()
    other.undo()
    assert log(one) == log(other)


@pytest.mark.parametrize("plan", ["art", "run a3 north"])
def test_a_hidden_windup_shows_nowhere(plan):
    one, other = (
        played(PICTURE, f"A: {slow}; B: wait; C: wait", HIDDEN, A=GEAR) for slow in ("heavy", plan)
    )
    assert one.view([0]).state != other.view([0]).state
    for seats in ([], [1], [1, 2]):
        assert received(one, seats) == received(other, seats)


def test_a_public_windup_shows_everywhere():
    fight = played(PICTURE, "A: heavy; B: wait; C: wait", A=GEAR)
    assert fight.view([1]).state is fight.now.position.state
    assert "heavy attack takes 2 AP" in log(fight)
    assert "A: heavy" in write_script(fight)


def test_nothing_is_rebuilt_when_nothing_is_hidden():
    fight = played(PICTURE, "A: heavy; B: wait; C: wait", HIDDEN, A=GEAR)
    assert fight.view([0]).state is fight.now.position.state


def test_a_hidden_windup_is_told_and_exported_once_it_lands():
    fight = played(PICTURE, "A: heavy; B: wait; C: wait; B: wait; C: wait", HIDDEN, A=GEAR)
    assert each(fight, "hp") == [15, 11, 11]
    assert "heavy attack catches B" in log(fight)
    assert "A: heavy" in write_script(fight)


def test_an_onlooker_allows_for_any_slow_action():
    fight = played(PICTURE, "A: art; B: wait; C: wait", {"public_windups": False}, A=GEAR)
    game, seen = fight.encounter.game, fight.view([1]).position
    guess, *others = seen.question.choices
    assert list(map(str, guess.actions)) == ["heavy", "art"]
    plans = (guess.actions[0], *(fight.parse(seat, "wait") for seat, _ in others))
    after = game.step(seen.state, plans, lambda _: None)
    assert [game.status(after, seat)["hp"] for seat in range(3)] == [15, 11, 11]
