"""A system on `Rules` works in threads, in workers and in every tool."""

import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from rules.kit import EXAMPLES, encounter, example, figure, played, stored, story

import tiltyard
from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.conformance.walks import answer_at_random, positions
from tiltyard.fight import saves
from tiltyard.journeys.reader import read_journey
from tiltyard.rules import Combatant, Rules, action

RELEASED = EXAMPLES.parent / "tests" / "fixtures" / "released" / "1" / "examples"

pytestmark = pytest.mark.usefixtures("forget_system_files")


@pytest.mark.parametrize("watched", [False, True], ids=["plain", "watched for endless loops"])
def test_threads_share_one_game(watched, monkeypatch):
    if watched:
        monkeypatch.setattr("tiltyard.rules.replay._files_with_loops", lambda system: {"any"})
    game = example("d20").game

    def fight(seed):
        met = positions(game, random.Random(seed))
        return [(one.state, game.status(one.state, seed % 8)) for one in met]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(fight, range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(fight, range(8)))


def test_an_encounter_and_its_states_can_be_sent_to_a_worker():
    subject = example("d20")
    there = pickle.loads(pickle.dumps(subject)).game
    for position in positions(subject.game, random.Random(0)):
        state, question = pickle.loads(pickle.dumps((position.state, position.question)))
        assert (state, question) == (position.state, there.prompt(state))


@pytest.mark.parametrize("name", ["pig", "risk"])
@pytest.mark.parametrize("answers", [1, 2, 3, 7, 500])
def test_a_save_made_with_the_released_example_opens_with_todays(name, answers):
    tiltyard.load_system(RELEASED / f"{name}.py")
    old, rng = tiltyard.Fight(tiltyard.load(name), 1), random.Random(answers)
    while not old.over and len(old.journal) < answers:
        answer_at_random(old, rng)
    saved = stored(old)
    example(name)
    new = saves.restore(saved)
    assert isinstance(new.encounter.game, Rules)
    assert (new.actions(), new.winner, new.journal) == (old.actions(), old.winner, old.journal)
    assert new.combatants() == old.combatants()


def test_a_kind_of_action_leaves_out_a_target_wherever_it_stands():
    class Aiming(Rules[Combatant]):
        title = "Aiming"

        @action(at=lambda: ("head", "leg"))
        def shoot(self, me, foe, at):
            pass

        @action(spell=lambda: ("fire", "frost"))
        def cast(self, me, spell, foe):
            pass

    fight = played(encounter(Aiming, {}, {}, {}))
    kinds = map(kinds_in(fight.encounter.game), fight.question.actions)
    assert set(kinds) == {"shoot", "cast fire", "cast frost"}


def test_a_fight_is_reviewed_and_swept():
    duel = example("pig", {"rules.goal": 6})
    fight = played(duel, "roll 2; Ann: hold; roll 6")
    assert story(fight)[-1] == "Ben reaches 6."
    review = tiltyard.review(fight)
    assert (review.method, review.end) == ("exact", 0)
    assert [step.best for step in review.steps if step.lost] == ["roll"]
    cells = tiltyard.sweep(duel, {"rules.goal": [6, 20]}, jobs=1).cells
    assert [cell.odds.win["first"] for cell in cells] == pytest.approx([review.start, 0.6155585498])


def test_a_journey_carries_resources():
    example("d20")
    party = [{"name": "Ann", "side": "party", "hp": 9, "slots": 2, "spell": "missile"}]
    stop = {"fight": "Ambush", "foes": [{"name": "Rat", "side": "rats"}]}
    journey = read_journey({"system": "d20", "party": party, "stops": [stop, stop]})
    script = "roll 20 1; Ann: dodge; Rat: attack Ann; roll 19 19 3; Ann: missile Rat; roll 4 4 4"
    first = played(journey.stops[0].fresh, script)
    game = first.encounter.game
    second = played(
        journey.stops[1].entered_with(journey.wear_after(game, first.now.position.state, game))
    )
    assert (first.winner, figure(second, "hp"), figure(second, "slots")) == (
        "party",
        [4, 7],
        [1, 0],
    )
