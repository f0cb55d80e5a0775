"""What one action does, against counts of every face, and as its chooser is shown it."""

import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import pytest
from rules import kit
from systems.kharon_maps import encounter as on_a_map
from web.parties import GEAR

import tiltyard
from tiltyard import Encounter, Fight, InputError, load, outcomes, play_script
from tiltyard.analysis.outcomes import actions_ahead, outcomes_from
from tiltyard.analysis.previews import forecast
from tiltyard.engine import Choice, Dice, Game, Over, Roll, Setup
from tiltyard.engine.stepping import begin
from tiltyard.reports.histograms import histograms, remarks
from tiltyard.rules import Combatant, Condition, Resource, Rules, action

EXAMPLES = Path(__file__).parents[2] / "examples"
CLOSE = {"Maren.at": "c4", "Oswin.at": "d4", "Maren.facing": "east", "Oswin.facing": "west"}


def played(encounter, script="", settings=None):
    if isinstance(encounter, str):
        if (file := EXAMPLES / f"{encounter}.py").exists():
            tiltyard.load_system(file)
        encounter = load(encounter, settings)
    play_script(fight := Fight(encounter, seed=0), script)
    return fight


def preview(fight, name, action):
    seat = fight.seat(name)
    return forecast(fight.encounter.game, fight.view([seat]), seat, fight.parse(seat, action)).text


def counted_by_faces(fight, name, action, most_rolls):
    """Play every face of every die through the fight itself, and take each roll back."""
    before, counts = fight.combatants(), defaultdict(Counter)

    def go_on(chance, rolls):
        if not (rolls and isinstance(roll := fight.question, Roll)):
            for who, figures in fight.combatants().items():
                for figure, value in figures.items():
                    if isinstance(value, int):
                        counts[who, figure][value - before[who][figure]] += chance
            return
        sides, count = roll.dice.sides, roll.dice.count
        for faces in product(range(1, sides + 1), repeat=count):
            fight.roll(faces)
            go_on(chance / sides**count, rolls - 1)
            fight.undo()

    fight.act(name, action)
    go_on(1, most_rolls)
    return counts


def initiative(*faces):
    return f"roll {' '.join(map(str, faces))}"


@pytest.mark.parametrize(
    ("system", "settings", "script", "name", "action", "most_rolls"),
    [
        ("serket", {"Gunner.resolve": 2, "Gunner.hp": 4}, "", "Fighter", "battleaxe Gunner", 1),
        ("bravo", {}, "roll 3 1 1 \n roll 4 1 1", "Iris", "press 3", 1),
        ("bravo", {}, "roll 3 1 1 \n roll 4 1 1", "Iris", "strike", 1),
        ("lone-warden", {}, "roll 6 5 4 \n Wren: no-move", "Wren", "hit", 1),
        ("d20", {}, initiative(20, 1, 1, 1, 1, 1, 1, 1), "Fighter", "attack Goblin 2", 2),
    ],
)
@pytest.mark.usefixtures("forget_system_files")
def test_changes_equal_a_count_of_every_face(system, settings, script, name, action, most_rolls):
    fight = played(system, script, settings)
    journal, found = list(fight.journal), outcomes(fight, action)
    assert (list(fight.journal), found.chooser, found.left_over) == (journal, name, 0)
    for (who, figure), chances in counted_by_faces(fight, name, action, most_rolls).items():
        assert found.changes[who][figure] == pytest.approx(dict(chances)), (who, figure)


def test_a_plain_attack_on_defense_9_12_has_a_mean_of_789_in_216():
    found = outcomes(load("serket"), "battleaxe Halberd 1")
    assert found.mean("Halberd 1", "hp") == pytest.approx(-789 / 216, abs=1e-12)
    # The Halberd's only attack follows unasked, but it is another action.
    assert found.changes["Fighter"]["hp"] == {0: pytest.approx(1)}


def test_a_scene_is_followed_through_the_foes_dice():
    def foe(poise):
        """The chances that it loses to a 12, and that it draws."""
        if poise >= 10:
            return Counter({"draws" if poise == 12 else "loses" if poise != 13 else "wins": 1})
        later = (foe(poise + face) for face in range(1, 7))
        return sum((Counter({key: p / 6 for key, p in one.items()}) for one in later), Counter())

    fight = played("lone-warden", "roll 6 6 4 \n Wren: no-move")
    found, (_, name) = outcomes(fight, "hold"), fight.encounter.game.names
    assert found.changes["Wren"]["hit_boxes"][0] == pytest.approx(foe(4)["loses"])
    assert found.changes[name]["hit_boxes"][0] == pytest.approx(foe(4)["wins"])


def test_an_action_that_would_be_taken_unasked_can_be_asked_about():
    pair = [{"name": name, "side": name, "attacks": ["battleaxe"]} for name in ("Ann", "Bo")]
    duel = Encounter.from_dict({"system": "serket", "combatants": pair})
    assert actions_ahead(Fight(duel)) == ["Ann: battleaxe Bo", "Bo: battleaxe Ann"]
    for script, typed, struck in [
        ("", "battleaxe Bo", "Bo"),
        ("roll 1 1 1", "battleaxe Ann", "Ann"),
    ]:
        found = outcomes(played(duel, script), typed)
        assert (found.mean(struck, "hp"), found.before) == (pytest.approx(-789 / 216), "")


def test_the_rolls_before_the_first_choice_are_averaged_over():
    highest = {face: (face**3 - (face - 1) ** 3) / 216 for face in range(1, 7)}
    first = {
        (own, foes): highest[own] * highest[foes] * (1 if own < foes else 0.5)
        for own, foes in product(highest, repeat=2)
        if own <= foes
    }
    lands = sum(p * (6 - foes) / 6 for (_, foes), p in first.items()) / sum(first.values())
    found = outcomes(load("bravo"), "strike")
    assert found.changes["Otto"]["fight_dice"][-1] == pytest.approx(lands)
    assert "averaged over the rolls before it that let Iris take it" in found.note
    assert outcomes(load("bravo"), "otto: STRIKE").changes["Iris"]["fight_dice"][-1] > 0


def test_too_many_rolls_before_it_are_thrown_once_and_the_note_says_so(forget_system_files):
    found = outcomes(played("d20"), "Wizard: missile Goblin 1")
    assert found.falls["Goblin 1"] == pytest.approx(63 / 64)
    assert "one throw" in found.note


def test_sealed_plans_count_for_the_command_and_never_for_a_preview():
    fight = played("kharon", "", CLOSE)
    alone, unaware = outcomes(fight, "light"), preview(fight, "Maren", "light")
    assert "if Oswin waits" in alone.note
    assert alone.changes["Maren"]["hp"] == {0: 1}
    assert unaware == f"Oswin: −{-alone.mean('Oswin', 'hp'):.0f} HP, if Oswin waits"
    fight.act("Oswin", "light")
    both = outcomes(fight, "light")
    assert (both.assumed, both.mean("Maren", "hp") < 0) == ("", True)
    assert preview(fight, "Maren", "light") == unaware


def test_a_preview_is_the_same_whatever_the_hidden_windup():
    duel = on_a_map("AB.", {"public_windups": False}, A=GEAR, B=GEAR)
    fights = [played(duel, f"A: {plan} \n B: wait") for plan in ("heavy", "art")]
    assert [outcomes(one, "wait").mean("B", "hp") < 0 for one in fights] == [True, False]
    (said,) = {preview(one, "B", "wait") for one in fights}
    assert said.endswith(" HP 50%, if A plans at random")


def test_a_figure_that_is_a_word_is_given_by_what_it_becomes():
    found = outcomes(played("kharon", "", CLOSE), "move b4 north")
    assert found.becomes["Maren"] == {"at": {"b4": 1}, "facing": {"north": 1}}
    assert "at" not in found.changes["Maren"]
    assert "at → b4, facing → north" in remarks(found)[0]


def test_a_preview_is_the_same_whatever_the_foe_holds(forget_system_files):
    said, true = set(), set()
    for anns_face, bens_face in product((1, 2, 3), (1, 2)):
        fight = played("hidden_card", f"roll {anns_face} {bens_face} \n Ann: bet")
        if fight.combatants()["Ben"]["hand"] == [2]:
            said.add(preview(fight, "Ben", "call"))
            true.add(outcomes(fight, "call").win["second"])
    assert true == {0, 1}
    assert said == {"you win 50%; you lose 50%, going by what you can see"}


def test_a_preview_gives_the_chance_to_hit_the_damage_and_the_chance_to_fell(forget_system_files):
    fight = played("d20", initiative(20, 1, 1, 1, 1, 1, 1, 1))
    assert preview(fight, "Fighter", "attack Goblin 2") == "Goblin 2: hit 55%, −3.5 HP, falls 36%"


def test_a_refill_of_health_does_not_hide_the_damage():
    last, spare = (tiltyard.load("toll-gate", {"Gunner.resolve": n}) for n in (1, 3))
    felled, refilled = (outcomes(one, "battleaxe Gunner") for one in (last, spare))
    wanted = {-change: chance for change, chance in felled.changes["Gunner"]["hp"].items()}
    assert (felled.damage, refilled.damage) == ({}, {"Gunner": pytest.approx(wanted)})
    said = preview(tiltyard.Fight(spare), "Fighter", "battleaxe Gunner")
    assert said.startswith(f"Gunner: {-felled.mean('Gunner', 'hp'):.1f} damage, −1 Resolve")


def test_a_preview_ends_with_the_turn_and_says_when_the_foe_may_respond(forget_system_files):
    fight = played("aces", "roll 1")
    found, said = outcomes(fight, "attack"), preview(fight, "Red", "attack")
    shaken, soaks = map(
        int, re.fullmatch(r"Gabe: Shaken (\d+)%, may respond (\d+)%", said).groups()
    )
    assert soaks == round(100 * found.responds["Gabe"])
    # By the next choice, Gabe has most likely rolled to recover.
    assert shaken > 200 * found.changes["Gabe"]["shaken"][1]


class Toy(Game[Setup, tuple]):
    """After `go`, a d6 is rolled until `rule` gives a state with no die to roll."""

    title = "Toy"

    def __init__(self, rule):
        pair = [{"name": name, "side": name} for name in ("Ann", "Bo")]
        super().__init__(Setup.model_validate({"system": "toy", "combatants": pair}))
        self.rule = rule

    def start(self, tell):
        return "choose", 0

    def prompt(self, state):
        questions = {"choose": Choice(0, ("go", "stay")), "over": Over("Ann", "")}
        questions |= {"turn": Choice(1, ("go", "stay")), "hit": Choice(1, ("parry", "take it"))}
        return questions.get(state[0], Roll(0, Dice(1, 6), "on"))

    def step(self, state, answer, tell):
        return ("roll", 0) if state[0] == "choose" else self.rule(*state, answer)

    def status(self, state, seat):
        return {"score": state[1]} if seat else {}


def toy_outcomes(rule):
    game = Toy(rule)
    return outcomes_from(game, 0, [(begin(game, print), {0: "go"}, 1)], 5_000)


def test_a_plain_games_response_is_told_from_the_foes_own_turn():
    found = toy_outcomes(lambda _, score, face: ("hit" if face > 4 else "turn", score))
    assert found.responds == {"Ann": 0, "Bo": pytest.approx(1 / 3)}
    # With no other menu to go by, this one may simply be Bo's turn.
    assert toy_outcomes(lambda _, score, face: ("hit", score)).responds["Bo"] == 0


def test_a_loop_is_summed_exactly_however_seldom_it_is_left():
    def thirty_alike(step, run, face):
        after = run + 1 if run >= 0 and face == 6 else run - 1 if run <= 0 and face < 3 else 0
        return "choose" if abs(after) == 30 else "roll", after

    found = toy_outcomes(thirty_alike)
    assert found.left_over == 0
    assert found.changes["Bo"]["score"][-30] == pytest.approx(1)
    assert 0.5 < found.changes["Bo"]["score"][30] * 2**30 < 2


def test_a_die_that_explodes_without_end_says_what_is_left_over():
    found = toy_outcomes(lambda _, total, face: ("roll" if face == 6 else "choose", total + face))
    assert 0 < found.left_over < 1e-12
    assert found.mean("Bo", "score") == pytest.approx(4.2)
    assert "is left over" in found.note
    (chart,) = histograms(found)
    assert len(chart.columns) <= 24
    assert sum(column.chance for column in chart.columns) == pytest.approx(1)
    assert chart.columns[0].or_more == pytest.approx(1)


@pytest.mark.parametrize("grows", [0, 1])
def test_dice_that_never_stop_are_left_over(grows):
    def rule(step, count, face):
        return ("over", 0) if step == "roll" and face > 2 else ("stuck", count + grows)

    found = toy_outcomes(rule)
    assert (found.left_over, found.win["Ann"]) == pytest.approx((1 / 3, 2 / 3))


class Dazed(Combatant):
    hp: int = Resource(3, "Health.", vital=True)
    stunned: bool = Condition(wears_off="turn-end")


class Stunning(Rules[Dazed]):
    title = summary = "Stunning"

    def turn(self, me):
        if me.stunned:
            me.hp -= 1
        else:
            self.act(me)

    @action
    def stun(self, me, foe):
        foe.stunned = self.roll(me, "1d6", "to stun") > 2

    @action
    def wait(self, me):
        pass


def test_a_preview_ends_with_the_turn_though_the_next_asks_nothing(forget_system_files):
    fight = Fight(kit.encounter(Stunning, {}, {}), seed=0)
    first, second = fight.encounter.game.names
    assert preview(fight, first, f"stun {second}") == f"{second}: Stunned 67%"
    play_script(fight, f"{first}: stun {second}\nroll 6")
    assert fight.combatants()[second] == {"hp": 2, "stunned": False}


def test_an_action_with_too_many_results_is_refused_and_has_no_preview(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.outcomes.MOST_STEPS", 10)
    monkeypatch.setattr("tiltyard.analysis.previews.MOST_STEPS", 10)
    with pytest.raises(InputError, match="fall in too many ways"):
        outcomes(load("serket"), "battleaxe Gunner")
    assert preview(played("serket"), "Fighter", "battleaxe Gunner") == ""


@pytest.mark.parametrize(
    ("system", "script", "action", "complaint"),
    [
        ("serket", "", "battleax Gunner", "Did you mean 'battleaxe Gunner'"),
        ("serket", "", "battleaxe Commander", "is in the backline"),
        ("serket", "", "Gunner: shot Fighter", "Gunner has nothing to choose now"),
        ("serket", "", "", "Choose from Fighter: battleaxe Halberd 1, "),
        ("bravo", "", "xyzzy", "Choose from Iris: press 1, "),
        ("bravo", "gm remove Otto \n Iris: kill", "strike", "the fight is over"),
    ],
)
def test_a_mistake_is_refused_with_the_choices(system, script, action, complaint):
    with pytest.raises(InputError, match=complaint):
        outcomes(played(system, script), action)


def test_a_notebook_gets_a_chart_with_names_as_text():
    found = outcomes(load("serket", {"Gunner.name": "<i>"}), "battleaxe <i>")
    assert "<i>" not in (html := found._repr_html_())
    assert "<b>&lt;i&gt;</b> · HP · mean −4.24" in html
    frame = tiltyard.to_frame(found)
    assert frame[frame.change == -6].chance.sum() == pytest.approx(found.falls["<i>"])
