"""Rules that would give wrong odds and no error must give the right odds, or be refused."""

import random
import subprocess
import sys
import textwrap

import pytest

import tiltyard
from tiltyard.analysis.answer import answer
from tiltyard.analysis.query import Query
from tiltyard.conformance.suite import examine
from tiltyard.conformance.unreached import unreached_lines

GAME = """
import functools
from tiltyard.rules import *
{top}
class Fighter(Combatant):
    hp: int = Resource(4, "Health.", vital=True)
{figures}

class Duel(Rules[Fighter]):
    title = "Duel"
    example = 'combatants = [{{ name = "Ann", side = "a" }}, {{ name = "Ben", side = "b" }}]'

    def turn(self, me):
        foe, face = self.foes(me)[0], self.roll(me, "1d2", "for damage")
{turn}
{more}
"""


@pytest.fixture
def duel(tmp_path, forget_system_files):
    def load(turn, top="", figures="", more=""):
        parts = {"turn": (turn, 8), "top": (top, 0), "figures": (figures, 4), "more": (more, 4)}
        filled = {key: textwrap.indent(text, " " * depth) for key, (text, depth) in parts.items()}
        file = tmp_path / f"duel{random.getrandbits(40)}.py"
        file.write_text(GAME.format(**filled), encoding="utf-8")
        tiltyard.load_system(file)
        return tiltyard.load(file.stem)

    return load


def wins(encounter):
    return tiltyard.odds(encounter).win["a"]


WOUNDS = """
def cut(one):
    one.hp -= 1
    return "A cut."
class Wound:
    def apply(self, one):
        return cut(one)
TABLE, WOUND = {1: str, 2: cut}, Wound()
"""


@pytest.mark.parametrize(
    "words",
    [
        "self.say(TABLE[face](foe))",
        "effect = TABLE[face]\nself.say(effect(foe))",
        "self.say(WOUND.apply(foe) if face == 2 else 'A graze.')",
        "self.say(str(setattr(foe, 'hp', foe.hp + 1 - face)))",
    ],
)
def test_damage_that_is_done_within_the_words_of_the_log_counts(duel, words):
    assert wins(duel(f"foe.hp -= 1\n{words}", WOUNDS)) == pytest.approx(
        wins(duel("foe.hp -= face"))
    )


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"top": "USED = set()", "turn": "USED.add(me.name)"}, "change USED"),
        ({"more": "used = []", "turn": "self.used.append(face)"}, "change Duel.used"),
        (
            {"top": "def note(seen=[]): seen.append(1)", "turn": "note()"},
            "default argument of note",
        ),
        (
            {
                "more": "@functools.cache\ndef extra(self, me): return me.hp // 4",
                "turn": "face += self.extra(me)",
            },
            "remember something",
        ),
    ],
)
def test_rules_that_remember_what_is_no_figure_are_refused(duel, parts, cause):
    with pytest.raises(tiltyard.InputError, match=cause):
        duel(**parts | {"turn": parts["turn"] + "\nfoe.hp -= face"})


@pytest.mark.parametrize(
    "top",
    [
        "same = functools.cache(lambda face: face)",
        "MEMO = {}\ndef same(face): return MEMO.setdefault(face, face)",
        "LOOP = [float('nan')]\nLOOP.append(LOOP)\nsame = int",
        "import random\ndef roll(): return random.random()\nsame = int",
    ],
)
def test_what_only_looks_like_a_mistake_is_allowed(duel, top):
    assert wins(duel("foe.hp -= same(face)", top)) == wins(duel("foe.hp -= face"))


def test_actions_are_chosen_by_a_system_s_own_choose(duel):
    last = "def choose(self, me, options): return options[-1]"
    more = f"{last}\n@action(power=lambda: (4, 0))\ndef tap(self, me, foe, power): foe.hp -= power"
    assert wins(duel("self.act(me)\nme.hp -= 4", more=more)) == 0


def test_one_who_falls_in_their_own_turn_takes_no_action(duel):
    drink = "@action\ndef drink(self, me): me.hp += 4"
    assert wins(duel("me.hp -= 4\nself.act(me)", more=drink)) == 0


def test_healing_revives_nobody_whose_other_vital_is_spent(duel):
    nerve = "nerve: int = Resource(1, vital=True)"
    encounter = duel("foe.nerve = foe.hp = 0\nfoe.hp = 4", figures=nerve)
    assert (wins(encounter), tiltyard.odds(encounter).rounds) == (1, 1)
    fight = tiltyard.Fight(encounter, 0)
    fight.roll()
    assert fight.winner == "a"


def test_a_bound_cannot_follow_a_figure(duel):
    rising = "mana: int = Figure(0, most=lambda game: game.cap)"
    with pytest.raises(TypeError, match="bounds of mana are fixed"):
        wins(duel("foe.hp -= face", figures=rising, more="cap: int = Figure(1)"))


BLAST = """
@action(power=lambda: (0, 4))
def tap(self, me, foe, power): pass
@action(power=lambda: (4, 0))
def blast(self, me, foe, power): foe.hp -= power
@style
def eager(self, me): return {}
"""


def test_a_wish_may_leave_out_an_action_s_last_parts(duel):
    encounter = duel("self.act(me)", more=BLAST.format('[("blast", self.foes(me)[0])]'))
    assert tiltyard.odds(encounter, policies={"a": "eager", "b": "eager"}).win["a"] == 1


def test_a_style_that_rolls_is_an_error_in_machine_code_too(duel):
    encounter = duel("self.act(me)", more=BLAST.format('["blast"] * self.roll(me, "d2", "")'))
    with pytest.raises(RuntimeError, match="only a step or an action can roll"):
        tiltyard.odds(encounter, policies={"a": "eager", "b": "eager"})


def test_check_finds_a_forget_that_drops_too_much(duel):
    forget = "def forget(self):\n    for one in self.combatants: one.rage = 0"
    turn = "foe.hp -= face + me.rage\nme.rage = 2 - face"
    with pytest.raises(tiltyard.InputError, match="drops something that still matters"):
        list(examine(duel(turn, figures="rage: int = Figure(0, most=1)", more=forget)))


def test_check_notes_lines_after_a_parent_s_go_to():
    parent = tiltyard.load("total-effect").game

    class Bleeding(type(parent)):
        def turn(self, me):
            super().turn(me)
            me.hp -= 1

    (note,) = unreached_lines(tiltyard.Encounter(Bleeding(parent.setup)), random.Random(0))
    assert "super().turn(…) in turn never runs" in note


def test_results_are_not_reused_once_a_file_that_the_rules_read_has_changed(
    tmp_path,
):
    top = "import pathlib\nBONUS = int(pathlib.Path(__file__).with_suffix('.txt').read_text())"
    text = GAME.format(top=top, figures="", turn="        foe.hp -= face + BONUS", more="")
    (file := tmp_path / "tabled.py").write_text(text, encoding="utf-8")
    code = f"""import tiltyard; from tiltyard.files.fingerprint import key_for
tiltyard.load_system({str(file)!r}); print(key_for(tiltyard.load("tabled").game))"""

    def key(bonus):
        file.with_suffix(".txt").write_text(bonus, encoding="utf-8")
        return subprocess.check_output([sys.executable, "-c", code])

    assert key("0") == key("0") != key("1")


def test_wounds_from_an_earlier_fight_come_before_the_first_step(duel):
    upkeep = "def begin(self):\n    self.combatants[0].hp += 1\n    self.combatants[1].hp -= 1"
    spent = [{"name": name, "figure": "hp", "amount": 2} for name in ("Ann", "Ben")]
    written = duel("foe.hp -= face", more=upkeep).to_dict() | {"spent": spent}
    figures = tiltyard.Fight(tiltyard.Encounter.from_dict(written), 0).combatants()
    assert [one["hp"] for one in figures.values()] == [3, 1]


def test_a_choice_too_wide_for_the_solver_is_not_called_exact(duel):
    wide = duel("foe.hp -= 4 * (self.choose(me, range(66_000)) == 65_999)")
    assert "over 32,767 actions" in answer(Query.opening(wide.game, None, None)).reason
