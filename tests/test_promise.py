"""A program that follows the first release's manual keeps working.

`fixtures/released/1/manual` has that manual's commands and code, and `examples` beside it has its
two systems. `web/test_promise.py` makes its HTTP calls, and `test_released.py` opens its files.
"""

import shutil
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

import tiltyard
from tiltyard.conformance import CHECKS
from tiltyard.conformance.suite import examine

RELEASE = Path(__file__).parent / "fixtures" / "released" / "1"
NEEDS_A_SERVER = "http-api.md"
PAGES = [page for page in sorted((RELEASE / "manual").iterdir()) if page.name != NEEDS_A_SERVER]

UPGRADE_STEPS = {"--bot dead=": "--bot monsters="}
"""What has been broken on purpose. CHANGELOG.md tells users of each."""

FOR_SYSTEMS = {
    "engine": "NEW_ROUND Action Choice Combatant Dice Emblem Event Game HouseRules InputError Line "
    "Machine Model Name Names Over Plans Prompt Rearrangement Result Roll Scene Setup Style Tell "
    "View look_up named",
    "engine.forms": "Card FormHints Grid Remedy",
    "engine.markup": "own_choice render",
    "engine.outline": "Outline",
    "engine.printables": "Cribs Deck Diagram Diagrams Face Heading Pages Printable Prose Sign "
    "Stats Terms Token Tokens Tracks",
    "engine.studies": "Bout Crib EventMap Figures Matchups Spot",
    "conformance": "CHECKS ConformanceError",
    "adapters.pettingzoo": "env parallel_env",
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_manual_can_still_be_followed(page, desk):
    shutil.copytree(RELEASE / "examples", "examples", dirs_exist_ok=True)
    text = page.read_text("utf-8")
    for old, new in UPGRADE_STEPS.items():
        text = text.replace(old, new)
    desk(text)


@pytest.mark.parametrize(
    ("system", "settings", "side", "chance"),
    [
        ("pig", {"rules.goal": 20}, "first", 0.6156),
        ("risk", {"Red.armies": 5, "Blue.armies": 5}, "attacker", 0.5062),
    ],
)
def test_its_example_systems_run_unchanged(system, settings, side, chance, forget_system_files):
    tiltyard.load_system(RELEASE / "examples" / f"{system}.py")
    encounter = tiltyard.load(system, settings)
    assert tiltyard.odds(encounter).win[side] == pytest.approx(chance, abs=5e-5)
    verdicts = list(examine(encounter))
    assert len(verdicts) >= len(CHECKS)
    assert all(passed or "state machine" in text for passed, text in verdicts)


@pytest.mark.parametrize("module", FOR_SYSTEMS)
def test_what_it_told_a_system_to_import_is_there(module):
    if "pettingzoo" in module:
        pytest.importorskip("pettingzoo")
    assert set(FOR_SYSTEMS[module].split()) <= set(import_module(f"tiltyard.{module}").__all__)


def test_its_functions_take_the_same_arguments_and_their_results_have_the_same_members():
    small = {"Iris.fight_dice": 1, "Otto.fight_dice": 1}
    encounter = tiltyard.load("rooftop-duel", settings=small).changed(settings={})
    fight = tiltyard.Fight(tiltyard.Encounter.from_dict(encounter.to_dict()), seed=1)
    advisor = tiltyard.Advisor(encounter, max_states=None, timed=False)
    while not fight.over:
        if fight.pending:
            seat = fight.pending[0].seat
            view = fight.view(seats=[seat])
            advice = advisor.advise(view=view, seat=seat)
            fight.act(who=seat, action=advisor.choose(view, seat, "best", Random(0)))
        else:
            fight.roll(faces=None)
    review, vary = tiltyard.review(fight), {"Iris.fight_dice": "1..2"}
    sweep = tiltyard.sweep(encounter, vary, jobs=1)
    comparison = tiltyard.compare(encounter, {"rules.miss_costs": 0}, jobs=1)
    change = next(iter(comparison.overall.values()))
    estimate = tiltyard.simulate(encounter, fights=9, seed=1, policies={"red": "random"}, jobs=1)
    odds = "method win no_winner rounds error policies note to_dict"
    for thing, members in [
        (encounter, "from_toml system title"),
        (fight, "winner actions combatants log encounter withdraw correct undo"),
        (view, "state scene_state seats waiting plans rounds log this_round"),
        (advisor, "ready wait close"),
        (tiltyard.odds(encounter, policies=None, max_states=None), odds),
        (advice, "chooser"),
        (advice.actions[0], "action score"),
        (estimate, "fights intervals rounds_error round_limit"),
        (review, "method side start luck skill corrections end summary note to_dict"),
        (review.steps[0], "kind round who side what before after change best lost"),
        (sweep, "axes to_dict"),
        (sweep.cells[0], "set odds failure"),
        (
            tiltyard.tune(encounter, vary, win={"red": 0.6}, jobs=1),
            "best cells encounter to_toml",
        ),
        (comparison, "sentences to_dict"),
        (change, "before after difference low high"),
    ]:
        assert [name for name in members.split() if not hasattr(thing, name)] == [], type(thing)
