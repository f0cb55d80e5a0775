import random
from fractions import Fraction
from typing import ClassVar, NamedTuple

import pytest
from engine.toys import Race, Show, Track, toy

from tiltyard import conformance
from tiltyard.conformance import agreement, space
from tiltyard.engine import NEW_ROUND, Choice, Dice, Over, Roll
from tiltyard.files import registry
from tiltyard.files.encounter import load

EXAMPLES = [name for system in registry.system_names() for name in registry.examples(system)]
QUICK_CHECKS = [
    check for check in conformance.CHECKS if check is not agreement.sampling_agrees_with_solver
]


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("check", QUICK_CHECKS)
def test_every_example_conforms(check, example):
    check(load(example), random.Random(f"{check.__name__} {example}"))


@pytest.mark.parametrize("system", registry.system_names())
def test_sampling_agrees_with_the_solver(system):
    solved = [
        agreement.sampling_agrees_with_solver(
            load(example), random.Random(1), fights=150, max_states=20_000
        )
        for example in registry.examples(system)
    ]
    # No Kharon example is small enough to solve.
    assert any(solved) or system == "kharon"


def test_example_names_are_unique():
    names = [*EXAMPLES, *registry.system_names()]
    assert len(names) == len(set(names))


def unless(holds_for, prompt):
    """A race whose prompt is replaced in some states."""

    class Broken(Race):
        def prompt(self, state):
            return prompt(state) if holds_for(state) else super().prompt(state)

    return Broken


def asking(prompt):
    return unless(lambda state: state.seat == 1, lambda state: prompt)


def rolling(dice):
    return unless(lambda state: state.running, lambda state: Roll(state.seat, dice, "to run"))


class LostFace(Dice):
    outcomes = tuple((face, Fraction(1, 6)) for face in range(1, 6))


class FlatPair(Dice):
    outcomes = tuple((total, Fraction(1, 11)) for total in range(2, 13))


class ListState(Race):
    def start(self, tell):
        return Track([0, 0])


class RollsForItself(Race):
    secret_dice = random.Random(0)

    def step(self, state, answer, tell):
        return super().step(state, self.secret_dice.randrange(1000), tell)


class ScoreOutsideState(Race):
    steps = 0

    def step(self, state, answer, tell):
        self.steps += 1
        return super().step(state, answer, tell)

    def status(self, state, seat):
        return {"steps": self.steps}


class Creeping(Race):
    def canonical(self, state):
        return state._replace(places=tuple(place + 1 for place in state.places))


class ForgetsTheRun(Race):
    def canonical(self, state):
        return state._replace(running=False)


class ForgetsWhoLeads(Race):
    def canonical(self, state):
        over = max(state.places) >= self.setup.rules.goal
        return state if over else state._replace(places=tuple(sorted(state.places)))


class Cheat(Race):
    styles: ClassVar = {"flying": "Leave the ground."}

    def style(self, name, number):
        return lambda state, choice: "fly"


class SetInStatus(Race):
    def status(self, state, seat):
        return {"places": set(state.places)}


class GuessesInPercent(Race):
    def evaluate(self, state, side):
        return 50


class LooseTrack(NamedTuple):
    places: object
    seat: int = 0
    running: bool = False


class VagueState(Race):
    def start(self, tell):
        return LooseTrack((0, 0))


@pytest.mark.parametrize("system", [Race, Show])
@pytest.mark.parametrize("check", conformance.CHECKS)
def test_sound_toys_pass(check, system):
    check(toy(system), random.Random(0))


@pytest.mark.parametrize(
    ("check", "system", "complaint"),
    [
        ("live_states_have_prompts", asking(None), "prompt gave None"),
        ("live_states_have_prompts", asking(Choice(1, ())), "Bob must choose, but has no action"),
        ("live_states_have_prompts", asking(Choice(2, ("walk",))), "seat 2, where nobody sits"),
        ("live_states_have_prompts", asking(Over("Bob", "")), "not a side"),
        ("steps_are_pure", ListState, "cannot be hashed"),
        ("steps_are_pure", RollsForItself, "two different results"),
        ("weights_match_readings", rolling(LostFace(1)), "sum to 5/6"),
        ("weights_match_readings", rolling(FlatPair(2)), "1/11 for 2, but .* 1/36"),
        ("actions_round_trip", asking(Choice(1, (1, "1"))), "both written '1'"),
        ("actions_round_trip", asking(Choice(1, ("lane #2",))), "cannot hold"),
        ("canonical_is_idempotent", Creeping, "and then changed"),
        ("canonical_is_idempotent", ForgetsTheRun, "asks something else"),
        ("styles_are_legal", Cheat, "flying chose 'fly', which (Ann|Bob) may not"),
        ("fight_can_be_shown", SetInStatus, "status must give JSON"),
        ("fight_can_be_shown", GuessesInPercent, "evaluate gave 50"),
        ("undo_restores", ScoreOutsideState, "did not put back the combatants' figures"),
        ("saved_twin_stays_equal", VagueState, "resuming from the stored state, changed the state"),
        ("exported_script_replays", RollsForItself, "exported script"),
        ("sampling_agrees_with_solver", ForgetsWhoLeads, "drops something that still matters"),
    ],
)
def test_each_check_catches_a_broken_system(check, system, complaint):
    checks = {one.__name__: one for one in conformance.CHECKS}
    with pytest.raises(conformance.ConformanceError, match=complaint):
        checks[check](toy(system), random.Random(0))


@pytest.mark.parametrize("told", [True, False])
def test_a_first_round_is_found_beyond_the_end_of_the_tour(monkeypatch, told):
    class Initiative(Race):
        """Four d20s, which can fall in more ways than a tour visits, come before the round."""

        def start(self, tell):
            return Track(())

        def prompt(self, state):
            return (
                Roll(None, Dice(1, 20), "to go first") if len(state.places) < 4 else Over(None, "")
            )

        def step(self, state, answer, tell):
            if told and len(state.places) == 3:
                tell(NEW_ROUND)
            return Track((*state.places, answer))

    monkeypatch.setattr(space, "_MOST_STEPS", 500)
    monkeypatch.setattr(space, "_STEPS_A_CHASE", 100)
    assert space.states_come_to_an_end(toy(Initiative), random.Random(0)).counts_rounds == told
