import re
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import tiltyard
from tiltyard.files import registry
from tiltyard.files.fingerprint import source_digest

BOUT = ("bout", "--system-file", "bout.py")
AT_RANDOM = ("--policy", "party=random", "--policy", "monsters=random")
STATE_MACHINE = Path(__file__).parents[1] / "fixtures" / "released" / "1" / "examples" / "risk.py"


@pytest.fixture(autouse=True)
def bout(run, forget_system_files):
    assert run("new-system", "bout").status == 0
    return Path("bout.py")


def edit(file, *changes):
    text = file.read_text("utf-8")
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    file.write_text(text, "utf-8")


def line_of(file, text):
    return file.read_text("utf-8").partition(text)[0].count("\n") + 1


def test_a_variant_is_told_how_to_reach_its_parents_classes(run):
    Path("lucky.py").write_text("from bout import Skirmisher\n", "utf-8")
    assert "inspect.getmodule(Parent)" in run("check", "lucky.py").err
    Path("lucky.py").write_text(
        "import inspect, tiltyard\n"
        "Parent = tiltyard.load_system('bout.py')\n"
        "class Gambler(inspect.getmodule(Parent).Skirmisher):\n    luck: int = 1\n"
        "class Lucky(Parent):\n    combatants: tuple[Gambler, ...]\n",
        "utf-8",
    )
    assert run("check", "lucky", "--system-file", "lucky.py", "--set", "Ada.luck=2").status == 0


def test_a_new_system_passes_the_suite(run):
    verdicts = run("check", "bout.py", "--json").json["checks"]["Trouble on the road"]
    assert [verdict["text"] for verdict in verdicts if not verdict["passed"]] == []
    smaller = ("--set", "Goblin.count=1", "--set", "Ada.hp=1")
    assert run("check", *BOUT, *smaller, "--conformance").out.endswith("No fault was found.\n")


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("bout", "exists already"),
        ("Total_Effect", "an installed system"),
        ("random", "Python's module"),
        ('a"b', "letters, digits"),
    ],
)
def test_new_system_refuses(run, bout, name, complaint):
    bout.write_text("mine")
    result = run("new-system", name)
    assert (result.status, complaint in result.err) == (2, True)
    assert {file: file.read_text() for file in Path().glob("*.py")} == {bout: "mine"}


@pytest.mark.parametrize("name", ["my-game", "2d6", "state", "龍"])
def test_any_fair_name_works(run, name):
    assert run("new-system", name).status == 0
    assert run("odds", name, "--system-file", f"{name}.py", "--json").json["method"] == "exact"


IMPORTS = "import random\nfrom tiltyard.rules import Dice"
GUARD = "me.guarding = True"
FIGURES = "    guarding: bool"


def method(text):
    return "    @action\n    def guard(", f"    def {text}\n\n    @action\n    def guard("


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (GUARD, "me.rage = 1", r"rage is not a figure.*Declare it in Skirmisher"),
        (GUARD, "me.armour += 2", r"armour is not a figure.*armour: int = Figure"),
        (GUARD, "me.gaurding = True", "Did you mean guarding"),
        ("foe.hp -= damage", "foe.hps -= damage", "Skirmisher has no hps. Did you mean hp"),
        ("foe.hp -= damage", "self.hp -= damage", r"Say whose, as in me\.hp"),
        ("foe.hp -= damage", "foe.hp -= damage / 2", "whole number.*Divide with //"),
        (GUARD, "me.hp -= random.randint(0, 1)", r"cannot use random.*self\.roll"),
        ('self.roll(me, f"1d', 'self.roll(f"1d', r"roll is written as in self\.roll\(me, "),
        ('f"1d{me.die}"', "me.die", "roll is written as"),
        ('"1d20", needed', "20, needed", "roll_against is written as"),
        (GUARD, "me.guarding = 'yes'", "guarding is True or False"),
        ('self.say(f"{me} needed', 'self.say(me, f"{me} needed', "say is written as"),
        (GUARD, "self.go_to(self.guard, me=me)", "go_to is written as"),
        (GUARD, "self.waiting.append(me)", "Set the figure to a new one"),
        (GUARD, "while me.hp: me.guarding = True", "this loop never ends"),
        (GUARD, "self.choose(me, [])", "asked to choose from nothing"),
        (GUARD, "self.win(me, 'Hooray.')", r"is not a side\. Give one such as me\.side"),
        ('"1d20"', '"1d20 plus 2"', r"is not a roll\. Write dice as in"),
        (GUARD, 'self.roll(me, f"{me.hp - 99}d6", "")', r"has -\d+ dice.*max\(count, 0\)"),
        (GUARD, 'self.act(me, ["gaurd"])', "no action is called 'gaurd'. Did you mean 'guard'"),
        (GUARD, 'self.act(me, "guard")', "verbs go in a list"),
        (GUARD, "self.choose(me, [1, None])", "None cannot be typed"),
        (GUARD, 'self.roll(me, Dice(1, 6, lambda _: me.hp), "")', "cannot read the figure hp"),
        (GUARD, "me.guarding = not self.guard", r"self\.guard is always true. Call it"),
        (GUARD, "me.guarding = 2", "guarding is True or False.*guarding: int"),
        (GUARD, "me.armour += 1", r"armour: int = Figure\(\d+, on_sheet="),
        (GUARD, "me.sheet.hp += 1", "A sheet or a house rule cannot change"),
        ("self.rules.healing", "self.rules.heeling", "heeling"),
    ],
)
def test_check_explains_a_slip_in_the_rules_with_its_line(run, bout, old, new, complaint):
    edit(bout, old, new, "\nfrom tiltyard.rules", f"\n{IMPORTS}\nfrom tiltyard.rules")
    result = run("check", "bout.py")
    assert result.status == 2
    assert re.search(rf"bout\.py, line {line_of(bout, new)}: .*{complaint}", result.err), result.err


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (method("turn_order(self): sorted(self.combatants, key=str)"), "must return a list of"),
        (method("turn_order(self): return reversed(self.combatants)"), "Put list"),
        (method("turn_order(self): return self.names"), "must return a list of"),
        (method("round(self): self.act(self.combatants[0])"), "round gives nobody a turn"),
        (
            method("begin(self):\n        while self.roll(None, 'd6', '') > 1: pass"),
            "should use go_to",
        ),
        (method("__init__(self): pass"), r"needs def __init__\(self, setup\)"),
        (method("__init__(self, setup): pass"), r"must begin with super\(\)"),
        ((FIGURES, f"    bag: list = Figure([])\n{FIGURES}"), r"line \d+: .*bag cannot be a list"),
        ((FIGURES, f"    luck = Figure(0)\n{FIGURES}"), r"line \d+: .*luck needs its type"),
        ((FIGURES, f"    side: int = Figure(0)\n{FIGURES}"), r"line \d+: .*cannot be called side"),
        (("rules: Options", "round: int = Figure(0)"), r"line \d+: Rules already has a round"),
        (("rules: Options", "rules = Options"), r"line \d+: .*as in rules: Options"),
        (("def guard(", "def step("), r'line \d+: .*@action\(verb="step"\)'),
        (("    @action\n    def guard(", "    def start("), r"already has a start\(self, tell\)"),
        (("attack(self, me: Skirmisher, ", "attack(self, "), r"def attack\(self, me, foe\)"),
        (("me: Skirmisher, foe: Skirmisher", "me, target"), r"line \d+: .*Call it foe or ally"),
        (("    @action\n    def attack", "    def attack"), "can never end.*marked @action"),
        (
            (FIGURES, f"    rage: int = Figure(0)\n{FIGURES}", GUARD, "me.rage += 1"),
            "without end: the figure rage grew.*most=",
        ),
        (('    title = "Bout"\n', ""), "needs a line such as title"),
        (("Skirmish(Rules[Skirmisher])", "Skirmish"), r"no subclass of tiltyard\.rules\.Rules"),
        (("    example = ", "    sample = "), "has no example"),
        (("hp = 3", "hp = 70"), "the example in .*Ada, hp"),
        (("class Options(", "raise SystemExit\nclass Options("), r"line \d+: SystemExit"),
    ],
)
def test_check_explains_a_fault(run, bout, changes, complaint, short_tours):
    edit(bout, *changes, "Condition, Field,", "Condition, Field, Figure,")
    edit(bout, "count = 2", "hp = 1")
    result = run("check", "bout.py")
    assert result.status == 2
    assert re.search(complaint, result.err), result.err
    assert "bout.py" in result.err


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (("return State(armies)", "return State(list(armies))"), r"state\.armies is a list"),
        (("state.armies[seat])])", "state.armies[seat] - 4)])"), "has no action"),
        (
            (
                *("  # The attacker's two highest faces, once rolled.", "\n    turns: int = 0"),
                *("return State(armies)", "return State((1, 1), turns=state.turns + 1)"),
            ),
            r"without end: state\.turns grew",
        ),
        (("return State(armies)", "return State((5, 5))"), "can never end: prompt"),
        (("return State(armies)", "return None"), r"line \d+: AttributeError"),
        (("def prompt(", "def promt("), "Risk has no prompt method"),
    ],
)
def test_check_explains_a_fault_in_a_state_machine(run, bout, changes, complaint):
    bout.write_bytes(STATE_MACHINE.read_bytes())
    edit(bout, *changes)
    result = run("check", "bout.py")
    assert (result.status, "bout.py" in result.err) == (2, True)
    assert re.search(complaint, result.err), result.err


@pytest.mark.parametrize(
    ("wishes", "note"),
    [
        ('[("atack", self.foes(me)[0])]', "asks for 'atack', never on offer. Is 'attack' meant?"),
        ('("attack", self.foes(me)[0])', "gives one wish, and not a list"),
        ('"guard"', "gives one wish, and not a list"),
        ('("heal", "flee", "guard")', None),
    ],
)
def test_check_notes_a_style_that_would_be_passed_over(run, bout, wishes, note):
    edit(bout, 'return [("attack", min', f"return {wishes}  # ", "count = 2", "hp = 1")
    out = run("check", "bout.py", "--set", "Ada.hp=1", "--set", "Bo.hp=1").out
    assert f"note  The style bully {note}" in out if note else "The style" not in out


def test_any_command_names_the_line_of_bad_dice(run, bout):
    edit(bout, '"1d20"', '"d"')
    assert f"line {line_of(bout, 'roll_against')}: 'd' is not a roll" in run("odds", *BOUT).err


def test_the_terminal_asks_for_mixed_and_exploding_dice(run, bout):
    edit(bout, 'f"1d{me.die}"', '"d4!+d8"')
    typed = ["attack Goblin 1", "20", "4 8", "4 1", "4 1 8", "quit"]
    result = run("play", *BOUT, "--dice", "typed", "--no-advice", "--max-states", 0, typed=typed)
    assert "Ada rolls d4!+d8 for damage" in result.out
    assert "in the order written, and another straight after each top face" in " ".join(
        result.out.split()
    )
    assert "a d4 has no 8" in (result.out + result.err).replace("A d4", "a d4")
    assert "Goblin 1 takes 13, and falls." in result.out


def test_a_syntax_error_has_its_line_and_harms_no_other_system(run, bout):
    edit(bout, "else:", "else")
    fault = f"bout.py, line {line_of(bout, '        else')}: syntax error"
    for refused in (run("check", "bout.py"), run("odds", *BOUT)):
        assert (refused.status, refused.err.count(fault)) == (2, 1)
    listed = run("list", "--system-file", "bout.py", "--json")
    assert listed.err.count(fault) == 1
    assert "bravo" in listed.json["systems"]
    assert run("sheet", "duel.toml", "--system-file", "bout.py").status == 0


def test_a_broken_package_names_its_file(run, monkeypatch, tmp_path):
    Path("faulty_joust.py").write_text("lances = 2\nlances / 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    entry = EntryPoint("joust", "faulty_joust:Joust", "tiltyard.systems")
    monkeypatch.setitem(registry._entry_points(), "joust", entry)
    listed = run("list", "--json")
    assert "faulty_joust.py, line 2: ZeroDivisionError" in listed.err
    assert "kharon" in listed.json["systems"]


def test_a_crash_in_a_worker_names_its_line(run, bout):
    edit(bout, "self.rules.healing", "self.rules.heeling")
    flags = ("--jobs", 2, "--fights", 2000, *AT_RANDOM)
    result = run("simulate", *BOUT, *flags, "--max-states", 0)
    assert result.status == 2
    assert f"bout.py, line {line_of(bout, 'heeling')}: AttributeError" in result.err


def test_naming_a_file_never_runs_it(run):
    Path("marker.py").write_text("open('ran', 'w').close()")
    for name in ("marker", "marker.py", "./marker.py"):
        Path("fight.toml").write_text(f'system = "{name}"\n[[combatants]]\nname = "A"\nside = "a"')
        assert "--system-file" in run("odds", "fight.toml").err
        assert run("check", "fight.toml").status == run("odds", name).status == 2
    assert not Path("ran").exists()


def test_every_command_has_the_option():
    from typer.main import get_command

    from tiltyard.cli.app import application

    commands = list(get_command(application()).commands.values())
    for command in commands:
        if hasattr(command, "commands"):
            commands += command.commands.values()
        else:
            assert any("--system-file" in one.opts for one in command.params), command.name


def test_it_is_played_saved_resumed_and_reviewed(run, forget_system_files):
    begun = run("play", *BOUT, "--seed", 1, typed=["guard", "guard", "quit"])
    assert "Ada: guard" in begun.out
    assert "tiltyard resume 1 --system-file bout.py" in begun.out
    assert re.search("Goblin 1: (attack|guard)", begun.out)
    forget_system_files()
    assert "--system-file" in run("resume").err
    assert " last one standing." in run("resume", *BOUT[1:], typed=["1"] * 60).out
    review = run("review", 1, *BOUT[1:], "--json").json
    assert review["start"] == pytest.approx(run("odds", *BOUT, "--json").json["win"]["party"])
    assert review["end"] in (0, 1)


def test_a_review_puts_a_round_s_last_move_in_that_round(run):
    Path("guards.txt").write_text("Ada: guard\nBo: guard\nGoblin 1: guard\nGoblin 2: guard\n" * 2)
    steps = run("review", *BOUT, "--script", "guards.txt", "--json").json["steps"]
    assert [step["round"] for step in steps] == [1] * 4 + [2] * 4


def test_check_says_when_only_a_correction_leads_to_a_crash(run, bout):
    sips = "self.choose(me, range(me.sips))\n        me.guarding = True"
    figure = "sips: int = Figure(1, most=1)\n    guarding: bool"
    edit(bout, "me.guarding = True", sips, "guarding: bool", figure, "Field, ", "Field, Figure, ")
    complaint = run("check", "bout.py").err
    assert "choose from nothing" in complaint
    assert "This followed a correction" in complaint


def test_it_has_rules_a_template_and_a_report(run):
    assert "The last side standing wins" in run("rules", *BOUT).out
    assert run("new", *BOUT, "-o", "mine.toml").status == 0
    edit(Path("mine.toml"), "count = 2", "hp = 1")
    report = run("report", "mine.toml", *BOUT[1:], "-o", "bout.html", "--jobs", 2, "--json").json
    assert report["odds"]["method"] == "exact"
    assert "guard" in Path("bout.html").read_text("utf-8")


def test_workers_give_the_same_figures(run):
    sampled = ("simulate", *BOUT, "--fights", 600, "--max-states", 0, "--json")
    sampled += AT_RANDOM
    assert run(*sampled, "--jobs", 2).json == run(*sampled, "--jobs", 1).json
    cells = run("sweep", *BOUT, "--vary", "Bo.hp=1..2", "--jobs", 2, "--json").json["cells"]
    assert cells[1]["win"] == pytest.approx(run("odds", *BOUT, "--json").json["win"])


def test_an_edit_counts_only_once_it_is_loaded(bout, monkeypatch):
    def chance(encounter):
        return tiltyard.odds(encounter.changed({"Goblin.count": 1})).win["party"]

    digest = source_digest(tiltyard.load_system(bout))
    before = chance(tiltyard.load("bout"))
    system, unsolved = tiltyard.load_system(bout), tiltyard.load("bout")
    edit(bout, "foe.hp -= damage", "foe.hp -= damage + 1")
    assert tiltyard.load_system(bout) is not system
    assert chance(tiltyard.load("bout")) != pytest.approx(before)
    assert source_digest(system) == digest
    monkeypatch.setenv("TILTYARD_CACHE", "another-cache")
    assert chance(unsolved) == pytest.approx(before)


def test_its_schema_is_written(run):
    schema = run("schema", *BOUT).json
    assert {"hp", "count"} <= schema["properties"]["combatants"]["items"]["properties"].keys()
