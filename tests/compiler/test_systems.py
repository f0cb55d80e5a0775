"""Whole systems give the same results compiled and in Python, and their faults name a line."""

import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from textwrap import indent

import pytest

import tiltyard
from tiltyard.analysis import cache
from tiltyard.compiler import NotCompiledError, runtime
from tiltyard.compiler.batches import play
from tiltyard.compiler.instance import Instance
from tiltyard.compiler.machine_code import machine_code_of
from tiltyard.conformance.compiling import compare_with_python, why_not_compiled
from tiltyard.conformance.suite import examine
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import advance, begin
from tiltyard.files import registry
from tiltyard.rules import Rules
from tiltyard.solver import solution
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.policy import BEST, RANDOM
from tiltyard.solver.scene_walk import SceneListing

pytestmark = pytest.mark.usefixtures("forget_system_files")

EXAMPLES = {
    file.stem: file for file in sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
}
SHIPPED = [
    name
    for name in ("bleak", "bravo", "kharon", "serket", "total-effect")
    if issubclass(registry.system(name), Rules)
]
SEALED = ("kharon", "scripted")
"""No fight of these systems, or of their variants, can be solved."""

TAG = """
from tiltyard.rules import Combatant, Figure, Resource, Rules, style


class Runner(Combatant):
    hp: int = Resource(2, "Hit points.", vital=True)


class Tag(Rules[Runner]):
    title = "Tag"
    duel = True
    example = 'combatants = [{ name = "Ann", side = "red" }, { name = "Bo", side = "blue" }]'

    def turn(self, me):
        (foe,) = self.foes(me)
        if self.choose(me, ("jab", "lunge")) == "lunge" and self.roll(me, "d6", "to hit") > 3:
            self.hit(foe)

    def hit(self, foe):
        foe.hp, seen = foe.hp - 1, [foe]
"""


def load(name, settings=None):
    if name in EXAMPLES:
        tiltyard.load_system(EXAMPLES[name])
    return tiltyard.load(name, settings or {})


@pytest.fixture
def tag(tmp_path):
    """Loads a game of tag, with some more lines in its `hit` and then in its class."""

    def make(lines="", members=""):
        file = tmp_path / "tag.py"
        file.write_text(f"{TAG}{indent(lines, ' ' * 8)}\n{indent(members, ' ' * 4)}\n", "utf-8")
        tiltyard.load_system(file)
        return tiltyard.load("tag")

    return make


def line_of(text, tmp_path):
    lines = (tmp_path / "tag.py").read_text("utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def at_random(encounter, fights=200, **options):
    policies = dict.fromkeys(encounter.game.sides, "random")
    odds = tiltyard.simulate(encounter, fights, policies=policies, max_states=0, seed=1, **options)
    return odds.win, odds.rounds


@pytest.mark.parametrize("name", [*EXAMPLES, *SHIPPED])
def test_every_system_compiles_and_plays_as_in_python(name):
    game = load(name).game
    compare_with_python(game, Random(0))
    assert not machine_code_of(type(game)).slow_styles


def smallest_duel(name):
    """The example's first combatant of each side, with little of any resource."""
    game = load(name, {"rules.goal": 8} if name == "pig" else {}).game
    firsts = {one.side: one for one in reversed(game.setup.combatants)}
    duellists = []
    for one in (firsts[side] for side in game.sides):
        resources = [key for key, figure in one.figures.items() if figure.is_resource]
        duellists.append(
            one.model_copy(update={key: min(getattr(one, key), 2) for key in resources})
        )
    return type(game)(game.setup.model_copy(update={"combatants": tuple(duellists)}))


@pytest.mark.parametrize(
    "name", [one for one in (*EXAMPLES, *SHIPPED) if not one.startswith(SEALED)]
)
def test_both_walks_give_the_same_odds(name, monkeypatch):
    game = smallest_duel(name)
    root, policies = begin(game, ignore), [RANDOM, RANDOM if game.has_secrets else BEST]
    compiled = solution.solve(game, policies, [root], SolverBudget(None))
    monkeypatch.setattr(Rules, "is_all_in_its_steps", False)
    plain = solution.solve(game, policies, [root], SolverBudget(None))
    assert (compiled.graph.row_digests is None, plain.graph.row_digests is None) == (False, True)
    assert compiled.outcomes(root) == pytest.approx(plain.outcomes(root), abs=1e-11)


def test_a_compiled_solution_is_found_again_on_disk(monkeypatch):
    encounter, rng = load("pig"), Random(3)
    game, root = encounter.game, begin(encounter.game, ignore)
    solved = solution.solve(game, [BEST, BEST], [root], SolverBudget(None))
    cache.write_solution("pig", solved.graph, solved.tables, (0, 0))
    stored = cache.read_solution("pig", load("pig").game)
    for node in rng.sample(range(solved.graph.endings, len(solved.graph.pattern_of)), 200):
        assert stored.find_node(solved.graph.state_of(node)) == node
    assert stored.find_node(root.state._replace(score=(99, 99))) is None

    monkeypatch.setattr("tiltyard.analysis.answer.SECONDS_WORTH_CACHING", 0)
    first = tiltyard.odds(encounter)
    monkeypatch.setattr(solution, "_walk", None)
    assert tiltyard.odds(load("pig")) == first


def test_a_simulation_is_the_same_on_any_number_of_processes():
    assert at_random(load("d20"), 30_000, jobs=1) == at_random(load("d20"), 30_000, jobs=2)


def test_compiled_fights_are_cut_off_and_won_as_often_as_in_python(tag, monkeypatch):
    encounter = tag(members="def round_limit(self):\n    return 3")
    compiled, _ = at_random(encounter, 20_000, jobs=1)
    monkeypatch.setattr(Rules, "is_all_in_its_steps", False)
    plain, _ = at_random(encounter, 2000, jobs=1)
    assert compiled != plain
    assert compiled == pytest.approx(plain, abs=0.03)


def test_threads_share_a_program_but_not_their_answers():
    games = [load("d20", {"Fighter.bonus": bonus}).game for bonus in range(4)]

    def endings(game):
        instance, keys = Instance(game, [None, None], None), range(2 * len(game.names) + 2)
        return play(instance, game.start(ignore), keys, range(300), 100, 9999).rounds.tolist()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(endings, games)) == list(map(endings, games))


def test_a_machine_is_freed():
    instance = weakref.ref(Instance(load("pig").game, [None, None], None))
    gc.collect()
    assert instance() is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to this limit")
def test_rules_run_as_python_where_there_is_no_address_space_for_machine_code():
    script = f"""if True:
        import resource, tiltyard
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        tiltyard.load_system({str(EXAMPLES["pig"])!r})
        print(tiltyard.odds(tiltyard.load("pig", {{"rules.goal": 6}})).win["first"])
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    wanted = tiltyard.odds(load("pig", {"rules.goal": 6})).win["first"]
    assert float(done.stdout) == pytest.approx(wanted)


FAULTS = {
    "a loop without end": "while foe.hp < 9: pass",
    "a loop without end, left to Python": "self.spin()",
    "a list without end": "for one in seen: seen.append(one)",
    "a bad index": "foe.hp = (1, 2)[foe.hp + 2]",
}
ASKING = {
    "odds": tiltyard.odds,
    "simulate": lambda encounter: at_random(encounter, jobs=1),
    "check": lambda encounter: list(examine(encounter)),
}


@pytest.mark.parametrize("asking", ASKING)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_an_error_with_its_line(fault, asking, tag, tmp_path, monkeypatch):
    monkeypatch.setattr("tiltyard.rules.replay.MOST_LINES_RUN", 20_000)
    encounter = tag(
        FAULTS[fault], "def spin(self):\n    while {1: 2}: pass" * ("spin" in FAULTS[fault])
    )
    line = line_of("while {1" if "spin" in FAULTS[fault] else FAULTS[fault], tmp_path)
    raises = pytest.raises(tiltyard.InputError, match=rf"tag\.py, line {line}\b")
    with raises, registry.reporting_crashes("tag"):
        ASKING[asking](encounter)


@pytest.mark.parametrize("asking", ["odds", "simulate"])
def test_rounds_that_never_ask_anything_are_an_error(asking, tag):
    encounter = tag("self.stuck = True", "stuck: bool = Figure(False)\n" + STUCK)
    with pytest.raises(Exception, match="go round for ever"):
        ASKING[asking](encounter)


STUCK = "def turn_order(self):\n    return () if self.stuck else self.combatants"


@pytest.mark.parametrize("line", ["del foe", "foe.hp = [foe.hp].pop()", "getattr(foe, 'hp')"])
def test_a_rule_that_cannot_be_compiled_still_runs_and_check_names_it(line, tag, tmp_path):
    encounter = tag(line)
    assert tiltyard.odds(encounter).win["red"] == pytest.approx(16 / 27)
    assert 0.4 < at_random(encounter, jobs=1)[0]["red"] < 0.7
    (warning,) = [result.text for result in examine(encounter) if not result.passed]
    assert f"tag.py, line {line_of(line, tmp_path)}:" in warning
    assert "slower" in warning


def test_a_helper_that_cannot_be_compiled_slows_every_style_that_uses_it(tag, tmp_path):
    members = "def wish(self, me):\n    del me.hp\n"
    members += "".join(f"@style\ndef {one}(self, me):\n    return self.wish(me)\n" for one in "ab")
    warnings = list(why_not_compiled(tag(members=members), Random(0)))
    assert [f"line {line_of('del me', tmp_path)}:" in one for one in warnings] == [True, True]


def test_too_many_constants_are_refused(tag, monkeypatch):
    monkeypatch.setattr(runtime, "CONSTANTS", runtime.ATOMS - 5)
    assert "too many constants" in str(machine_code_of(type(tag().game)))


def test_rules_are_never_compiled_from_a_later_edit_of_their_files(tag, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    helper = tmp_path / "tag_wounds.py"
    helper.write_text("def wound(self, foe):\n    foe.hp -= 0\n", "utf-8")
    earlier = tag("foe.hp -= 0").game
    registry._files.clear()
    later = tag("self.wound(foe)", "from tag_wounds import wound").game
    compare_with_python(earlier, Random(0))
    helper.write_text("def wound(self, foe):\n    foe.hp -= 1\n", "utf-8")
    with pytest.raises(NotCompiledError):
        compare_with_python(later, Random(0))


@pytest.mark.parametrize(
    ("name", "settings", "kind"),
    [("bravo", {"Iris.fight_dice": 2, "Otto.fight_dice": 1}, "press"), ("lone-warden", {}, "hit")],
)
def test_doing_without_an_action_is_solved_alike_in_both_forms(name, settings, kind, monkeypatch):
    from tiltyard.analysis.study.sampled import Trial
    from tiltyard.analysis.study.trials import exact_scores
    from tiltyard.solver import solution

    def score(forbidden):
        trial = Trial(tiltyard.load(name, settings), ("best", "best"), forbidden)
        return next(iter(exact_scores(None, trial)[0].values()))

    with monkeypatch.context() as patched:
        patched.setattr(solution, "walk", None)
        whole, compiled = score(None), score((0, kind))
    monkeypatch.setattr(Rules, "is_all_in_its_steps", False)
    assert compiled == pytest.approx(score((0, kind)), abs=1e-9)
    assert compiled < whole - 0.001


def test_a_scene_that_opens_with_arguments_is_listed_by_machine_code():
    game = tiltyard.load("lone-warden").game
    position = advance(game, begin(game, ignore), "lock-on Warden", ignore)
    rules = position.scene.rules
    listing = SceneListing(rules, (None,) * len(rules.names), True)
    fork, following = listing.nodes[listing.node_of(position.inner)]
    assert len(following) == len(fork.dice.chances) > 1
