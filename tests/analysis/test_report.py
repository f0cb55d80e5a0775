"""The report's measurements, on a toy whose answers can be worked out by hand."""

import json
import re
from functools import cache
from html.parser import HTMLParser
from random import Random
from typing import Literal, NamedTuple

import pytest
from pydantic import Field
from rich.console import Console
from studying import studied

import tiltyard
from tiltyard.analysis.study.choices import Choices, guarantees
from tiltyard.analysis.study.kinds import kinds_in
from tiltyard.analysis.study.measures import Measure, paired_change
from tiltyard.analysis.study.sampled import Sampler, Trial
from tiltyard.analysis.study.solved import exact_course
from tiltyard.analysis.study.trials import exact_scores
from tiltyard.analysis.study.watching import sampled_course, watch
from tiltyard.analysis.study.wording import chance
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.learned import learned
from tiltyard.cli.odds_report import findings_report
from tiltyard.engine import NEW_ROUND, Choice, Combatant, Dice, Game, HouseRules, Over, Roll, Setup
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import advance, begin
from tiltyard.files.encounter import Encounter


class Archer(Combatant):
    aim: int = Field(default=3, ge=0, le=6)
    lives: int = Field(default=1, ge=1, le=9)
    charm: int = 0
    """No rule reads it."""


class ArcheryRules(HouseRules):
    actions: tuple[str, ...] = ("shoot", "snatch")


class ArcherySetup(Setup):
    rules: ArcheryRules = ArcheryRules()
    combatants: tuple[Archer, ...]


class Butts(NamedTuple):
    lives: tuple[int, int]
    seat: int = 0
    needs: int | None = None


class Archery(Game):
    """Two archers take turns. A snatched shot is a worse one, and so is the planted dud."""

    title = "Archery"
    setup_model = ArcherySetup

    def start(self, tell):
        tell(NEW_ROUND)
        return Butts(tuple(one.lives for one in self.setup.combatants))

    def prompt(self, state):
        if 0 in state.lives:
            return Over(self.sides[1 - state.lives.index(0)], "The other is out.")
        if state.needs is None:
            return Choice(state.seat, self.setup.rules.actions)
        return Roll(state.seat, Dice.successes(1, 6, range(1, state.needs + 1)), "to hit")

    def step(self, state, answer, tell):
        (first, second), seat, needs = state
        if needs is None:
            aim = self.setup.combatants[seat].aim
            return state._replace(needs=max(aim - (answer == "snatch"), 0))
        lives = (first - answer, second) if seat else (first, second - answer)
        if seat and 0 not in lives:
            tell(NEW_ROUND)
        return Butts(lives, 1 - seat)


def archery(one=(), other=(), **rules):
    combatants = [
        {"name": "Robin", "side": "green", **dict(one)},
        {"name": "Guy", "side": "black", **dict(other)},
    ]
    return Encounter.of_system(
        Archery, {"system": "archery", "rules": rules, "combatants": combatants}
    )


def report(encounter, **options):
    return tiltyard.report(encounter, **{"jobs": 1, "effort": 0.02, **options})


def found(result, kind):
    return [finding for finding in result.findings if finding.kind == kind]


def stat(result, owner, name):
    return next(s for s in result.survey.stats if (s.owner, s.subject) == (owner, name))


@cache
def even_match():
    return report(archery())


def test_a_planted_useless_action_is_never_best():
    (finding,) = found(even_match(), "never-best")
    assert finding.action == "snatch"
    assert "Robin" in finding.text
    assert "Guy" in finding.text


def test_an_action_that_ties_for_best_is_needless_but_not_never_best():
    result = report(archery(actions=["shoot", "loose", "snatch"]))
    assert [finding.action for finding in found(result, "never-best")] == ["snatch"]
    assert {finding.action for finding in found(result, "never-needed")} == {"shoot", "loose"}


@pytest.mark.parametrize("max_states", [None, 0])
def test_an_action_that_is_sometimes_the_only_one_is_not_useless(monkeypatch, max_states):
    encounter = archery({"lives": 2}, {"lives": 2})
    usual = encounter.game.prompt

    def prompt(state):
        desperate = isinstance(usual(state), Choice) and state.lives[state.seat] == 1
        return Choice(state.seat, ("snatch",)) if desperate else usual(state)

    monkeypatch.setattr(encounter.game, "prompt", prompt)
    result = report(encounter, max_states=max_states)
    assert [use.stands_alone for use in result.survey.uses if use.action == "snatch"] == [True] * 2
    assert not found(result, "never-best")


def test_the_exact_figures_are_those_worked_out_by_hand():
    survey = even_match().survey
    assert survey.course.endings[1] == pytest.approx((1 / 2, 1 / 4, 0))
    assert survey.course.endings[2] == pytest.approx((1 / 8, 1 / 16, 0))
    worth = {one.subject: one.change.value for one in survey.forbidden if one.side == "green"}
    assert worth == {"shoot": pytest.approx(1 / 2 - 2 / 3), "snatch": 0}
    (aimless,) = (one for one in survey.styles if one.side == "green")
    assert aimless.score.value == pytest.approx(10 / 17)
    assert stat(even_match(), "Robin", "aim").change.value == pytest.approx(4 / 5 - 2 / 3)
    assert "33.3 points" in found(even_match(), "first-mover")[0].text


def test_a_certain_win_in_round_1_is_0_within_0_rounds_and_1_within_1():
    for max_states in (None, 0):
        course = report(archery({"aim": 6}), max_states=max_states).survey.course
        assert [course.won_within(0, rounds).value for rounds in (0, 1)] == [0, 1]


@pytest.mark.parametrize("max_states", [None, 0])
@pytest.mark.usefixtures("full_effort")
def test_an_idle_stat_is_worth_exactly_0(max_states):
    result = report(archery({"lives": 2}, {"lives": 2}), max_states=max_states, effort=0.06)
    assert result.survey.odds.method == ("exact" if max_states is None else "estimate")
    assert stat(result, "Robin", "charm").change.value == 0
    assert stat(result, "Robin", "lives").change.value > 0
    (idle,) = found(result, "idle-stat")
    assert "charm" in idle.text
    assert "lives" not in idle.text


def test_a_fight_that_nobody_can_win_is_endless():
    result = report(archery({"aim": 0}, {"aim": 0}))
    assert "100%" in found(result, "endless")[0].text
    assert "Findings" in result.html


def test_a_slow_fight_is_very_long_and_a_quick_one_is_not():
    slow = report(archery({"aim": 1, "lives": 5}, {"aim": 1, "lives": 5}))
    assert f"{slow.survey.odds.rounds:.1f} rounds" in found(slow, "very-long")[0].text
    assert not found(even_match(), "very-long") + found(even_match(), "endless")


def test_a_tiny_chance_of_losing_is_not_cannot_lose():
    assert not found(report(archery({"aim": 5, "lives": 9}, {"aim": 1})), "cannot-lose")
    assert found(report(archery({}, {"aim": 0})), "cannot-lose")[0].side == "green"


def test_intervals_cover_the_exact_value_about_19_times_in_20():
    encounter = archery({"lives": 2}, {"lives": 3}, actions=["shoot"])
    exact = report(encounter).survey
    covered = []
    for seed in range(6):
        survey = report(encounter, max_states=0, seed=seed).survey
        pairs = [(survey.scores["green"], exact.scores["green"])]
        pairs += [(survey.course.won_within(1, 3), exact.course.won_within(1, 3))]
        pairs += [
            (guess.change, truth.change)
            for guess, truth in zip(survey.stats, exact.stats, strict=True)
            if not truth.inert
        ]
        covered += [a.interval[0] <= b.value <= a.interval[1] for a, b in pairs]
    assert sum(covered) / len(covered) >= 0.88


@pytest.mark.parametrize("together", [0, 0.9])
def test_a_paired_interval_is_neither_too_narrow_nor_too_wide(together):
    rng, covered = Random(1), 0
    for _ in range(500):
        draws = [rng.random() for _ in range(120)]
        olds = [float(draw < 0.5) for draw in draws]
        news = [float((d if rng.random() < together else rng.random()) < 0.65) for d in draws[:40]]
        low, high = paired_change(olds, news).interval
        covered += low <= 0.15 <= high
    assert 0.93 <= covered / 500 <= 0.99


def test_an_interval_is_never_rounded_to_a_certainty():
    assert chance(Measure.of_count(2000, 2000)) == "~100% (>99% to 100%)"
    assert chance(Measure.of_count(0, 2000)) == "~0% (0% to <1%)"
    assert chance(Measure.of_count(8, 2000)) == "<1% (0.2% to 0.8%)"


@pytest.mark.usefixtures("full_effort")
def test_sampled_comebacks_and_lead_changes_agree_with_the_exact_ones():
    encounter = archery({"lives": 2}, {"lives": 3, "aim": 2}, actions=["shoot"])
    game, exact = encounter.game, exact_course(studied(encounter.game))
    watched = watch(Trial.of(encounter, "best"), learned(game, effort=0.1), 0, 0, range(3000))
    counted = sampled_course(game, watched.sample.fights, watched)
    for course in (exact, counted):
        assert sum(one.value for one in course.lead_changes) == pytest.approx(1)
    for ours, theirs in zip(
        [*exact.comebacks.values(), *exact.lead_changes],
        [*counted.comebacks.values(), *counted.lead_changes],
        strict=True,
    ):
        assert ours.value == pytest.approx(theirs.value, abs=0.025)


@pytest.mark.usefixtures("full_effort")
def test_sampling_finds_the_planted_action_by_what_it_loses():
    encounter = archery({"lives": 2}, {"lives": 2})
    result = report(encounter, max_states=0, effort=0.1)
    (finding,) = found(result, "never-best")
    assert (finding.action, finding.side) == ("snatch", None)
    losses = {use.action: use.judgement.loss.value for use in result.survey.uses}
    assert losses["shoot"] == 0
    assert 0.03 < losses["snatch"] < 0.1
    assert "What a wrong choice costs" in result.html


def test_no_action_is_judged_by_a_bot_that_cannot_see_everything():
    system = type("Secretive", (Archery,), {"seen_by": lambda _, state, seats: state})
    encounter = Encounter.of_system(system, archery().to_dict())
    result = report(encounter, max_states=0)
    assert [use.judgement for use in result.survey.uses] == [None] * 4
    assert any("secrets" in one.text for one in result.unsettled)


def test_what_a_few_fights_cannot_show_is_unsettled_everywhere():
    result = report(archery({"lives": 2}, {"lives": 2}), max_states=0)
    assert not found(result, "never-best")
    (doubt,) = (one for one in result.unsettled if one.kind == "never-best")
    assert "“snatch” for Robin (green)" in doubt.subjects
    console = Console(width=200, record=True)
    console.print(findings_report(result))
    for shown in (result.html, console.export_text(), json.dumps(result.to_dict()["unsettled"])):
        assert doubt.question in shown
    assert not even_match().unsettled


def test_noise_alone_seldom_looks_clear_among_many_questions():
    rng, questions, fooled = Random(0), 30, [0, 0]
    for _ in range(100):
        means = [Measure.of_mean([rng.gauss(0, 5) for _ in range(20)]) for _ in range(questions)]
        for place, count in enumerate((1, questions)):
            intervals = (one.among(count).bounds for one in means)
            fooled[place] += any(low > 0 or high < 0 for low, high in intervals)
    assert fooled[0] > 60
    assert fooled[1] <= 9


def test_a_stat_that_goes_in_steps_is_raised_to_its_next_value():
    class Stepped(Archer):
        bow: int = Field(default=8, le=12, multiple_of=2)
        reach: Literal[12, 20, 100] = 20
        arrow: Literal["d6", "d10"] = "d6"
        knife: str = "2d4+1"

    class SteppedSetup(ArcherySetup):
        combatants: tuple[Stepped, ...]

    system = type("Steps", (Archery,), {"setup_model": SteppedSetup})
    encounter = Encounter.of_system(system, archery({"aim": 6}).to_dict())
    raised = {"lives": 2, "charm": 1, "bow": 10, "reach": 100, "arrow": "d10", "knife": "2d6+1"}
    assert encounter.game.one_more(0) == raised
    result = report(encounter)
    assert [stat(result, "Robin", name).step for name in ("bow", "lives")] == ["8 to 10", ""]


def test_exact_uses_inside_scenes_agree_with_counting_them():
    encounter = tiltyard.load("lone-warden", {"Wren.hit_boxes": 2, "Warden.hit_boxes": 2})
    game, rng = encounter.game, Random(0)
    solved, hits, turns = studied(game), 0, 0
    for _ in range(500):
        position = begin(game, ignore)
        while not isinstance(question := position.question, Over):
            if isinstance(question, Roll):
                answer = question.dice.sample(rng)
            else:
                answer = solved.solution.best_action(position)
                hits, turns = hits + (answer == "hit"), turns + (answer in ("hit", "hold"))
            position = advance(game, position, answer, ignore)
    (hit,) = (use for use in Choices(solved).uses() if use.action == "hit")
    assert hit.share.value == pytest.approx(hits / turns, abs=0.03)
    assert hit.offers == pytest.approx(turns / 500, rel=0.08)


@pytest.mark.parametrize(("name", "kind"), [("bleak", "hit"), ("total-effect", "Aimed Shot")])
def test_the_bot_loses_what_the_solver_does_without_an_action(name, kind):
    encounter = tiltyard.load(name)
    game, whole = encounter.game, Trial.of(encounter, "best")
    trial = whole._replace(forbidden=(0, kind))
    fights = Sampler(trial, learned(game, trial.query().policies, 3), 0).play(range(128))
    (usual, _), (exact, _) = (exact_scores(None, one) for one in (whole, trial))
    assert exact[game.sides[0]] < usual[game.sides[0]] - 0.1
    assert scores_in(game, fights, 0).mean() == pytest.approx(exact[game.sides[0]], abs=0.08)


@pytest.mark.parametrize("hook", ["candidates", "seen_by"])
def test_an_action_is_forbidden_whatever_hooks_a_system_has(hook):
    hooks = {"candidates": lambda _, __, ask: ask.actions, "seen_by": lambda _, state, __: state}
    system = type("Hooked", (Archery,), {hook: hooks[hook]})
    trial = Trial(Encounter.of_system(system, archery({"aim": 1}).to_dict()), ("best",) * 2)
    sampler = Sampler(trial._replace(forbidden=(0, "shoot")), learned(trial.encounter.game), 0)
    assert set(sampler.play(range(32)).endings) == {1}, "a snatched shot of aim 1 never hits"


def test_a_kind_leaves_out_targets_numbers_and_squares():
    kind_of = kinds_in(tiltyard.load("serket").game)
    actions = ["Snap Shot Halberd 1", "press 2", "move c4 north", "heavy-attack", "d6 Gunner"]
    assert list(map(kind_of, actions)) == ["Snap Shot", "press", "move", "heavy-attack", "d6"]


def test_effort_sharpens_and_progress_only_rises():
    encounter = archery({"lives": 2}, {"lives": 2})
    shares = []
    alone = report(encounter, max_states=0, progress=lambda share, doing: shares.append(share))
    sharper = report(encounter, max_states=0, effort=4)
    assert sharper.survey.odds.error < alone.survey.odds.error
    assert sharper.survey.scores["green"].fights > alone.survey.scores["green"].fights
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert json.loads(json.dumps(alone.to_dict()))["odds"]["policies"]["green"] == "best"


class Reader(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.charted = set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key.endswith(("src", "href"))]

    def handle_data(self, text):
        if self.lasttag == "text":
            self.charted.append(text)


def test_names_stay_text_in_a_page_that_needs_nothing_else():
    name, side, action = "<script>$x^$ 龍", "_<i>&$y$", "</svg><u>$\\z$"
    page = Reader(report(archery({"name": name, "side": side}, actions=["snatch", action])).html)
    assert not page.tags & {"script", "i", "u", "link"}
    assert {name, side, action} <= set(page.charted)
    assert all(link.startswith("#") for link in page.links)


def test_the_verdict_is_five_lines_of_the_figures_worked_out_by_hand():
    result = report(archery(), pace=tiltyard.Pace(30, 60))
    wins, _, length, skill, faults = result.verdict
    assert "Robin (green) wins 66.7% of fights and Guy (black) 33.3%. That is exact." in wins
    # Every other shot hits, and each is one decision and one roll.
    assert "1.3 rounds on average. About 3 minutes at the table: 2 rolls and 2 decisions" in length
    assert "66.7% with best play, and 58.8% when choosing at random" in skill
    assert "Moving first is an edge. “snatch” is never best." in faults
    assert result.to_dict()["verdict"] == result.verdict
    assert result.html.index(wins) < result.html.index("<h2>Findings")


def test_a_verdict_calls_nothing_exact_that_was_sampled_and_knows_an_endless_fight():
    sampled = " ".join(report(archery(), max_states=0, policy="random").verdict)
    assert "That is an estimate from" in sampled
    assert "exact" not in sampled
    assert "best play" not in sampled
    endless = report(archery({"aim": 0}, {"aim": 0}))
    assert endless.verdict[1:3] == ["A fight without an end has no final cost.", "No fight ends."]
    assert "<h2>Time at the table" not in endless.html


def test_a_sampled_report_gives_one_fight_one_score():
    survey = report(archery(), max_states=0).survey
    for side, score in survey.scores.items():
        assert score.value == pytest.approx(survey.odds.win[side] + survey.odds.no_winner / 2)
        assert score.interval == survey.odds.score_intervals[side]


def test_odds_of_taking_the_foes_in_order_are_called_neither_exact_nor_sampled():
    result = report(bulwark(foes_hit_boxes=1).changed({"Warden.count": 6}), max_states=20_000)
    assert (result.survey.odds.method, result.survey.odds.fights) == ("estimate", None)
    assert "Estimate: the foes taken in order" in result.html
    assert "So it was sampled" not in result.html
    assert "very-long" not in [one.kind for one in result.unsettled]


def test_an_action_that_is_taken_unasked_is_not_shown_as_a_choice(capsys):
    Console().print(findings_report(report(archery(actions=["shoot"]))))
    shown = capsys.readouterr().out
    assert "66.67%" in shown
    assert "chooses" not in shown


def test_the_page_shows_what_each_combatant_pays():
    duel = tiltyard.load("bravo", {"Iris.fight_dice": 2, "Otto.fight_dice": 1})
    result = report(duel)
    iris = result.survey.odds.costs.combatants["Iris"]
    assert iris.falls == pytest.approx(result.survey.odds.win["blue"])
    assert f"Iris ends with {iris.ends_with['fight_dice']:.1f} Fight Dice" in result.verdict[1]
    row = result.html.split("<h2>What it costs")[1].split("<tr>")[2]
    cells = re.sub("<[^>]*>", " ", row).split()
    means = (f"{one:.1f}" for one in (iris.ends_with["fight_dice"], iris.dealt))
    assert cells == ["Iris", f"{iris.falls:.1%}", *means]


@pytest.mark.parametrize("bad", [{"policy": "fats"}, {"effort": 0}, {"effort": float("nan")}])
def test_bad_options_are_refused(bad):
    with pytest.raises(tiltyard.InputError, match=r"fast|effort"):
        report(archery(), **bad)


def bulwark(foes_hit_boxes=3, **rules):
    settings = {f"rules.{rule}": value for rule, value in rules.items()}
    settings["Warden.hit_boxes"] = foes_hit_boxes
    return tiltyard.load("lone-warden", {"Wren.loadout": "bulwark", **settings})


def test_a_bulwark_cannot_lose_and_the_trick_is_explained():
    result = report(bulwark(foes_hit_boxes=1))
    (finding,) = found(result, "cannot-lose")
    assert finding.side == "harbingers"
    assert result.survey.guarantees[0].actions == ("block", "hit")
    assert "Wren Stumbles" in finding.text
    assert "Block changes the Strike on Wren" in finding.text
    moves, turns, _ = result.survey.grids
    assert moves.rows[-1] == "Critical"
    assert (turns.cells[0][0], turns.cells[-1][0]) == ("hit", "hold")


def test_a_bulwark_whose_block_does_not_cover_a_stumble_can_lose():
    solved = studied(bulwark(block_covers_stumble=False).game)
    assert guarantees(solved, Choices(solved)) == []
    assert solved.scores[solved.start] == pytest.approx(0.9031, abs=5e-5)
