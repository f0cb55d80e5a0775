"""What a designer should know first, as sentences computed from a survey.

A sampled figure makes a finding only if its interval, widened for the number of questions that the
survey asks, leaves no other answer. Where it leaves both, the question is listed as unsettled.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import log

from tiltyard.analysis.study.measures import (
    LEAST_SEEN,
    LEVEL,
    RISK,
    ActionUse,
    Contrast,
    Finding,
    Guarantee,
    Measure,
    Survey,
    Unsettled,
)
from tiltyard.analysis.study.wording import (
    chance,
    chance_of_winning,
    change,
    mean_length,
    player,
    points,
    quoted,
    subject_of,
    who,
)
from tiltyard.engine.errors import listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.wording import counted, percent
from tiltyard.files.labels import field_in_words
from tiltyard.solver.policy import SELF_TAUGHT

Answers = Iterator[Finding | Unsettled]

EXAMPLE = "One such round:"
FIXABLE = {
    "cannot-lose": (),
    "never-best": (),
    "endless": ("cut-off",),
    "cut-off": ("endless",),
    "very-long": ("endless", "cut-off"),
    "first-mover": (),
    "one-sided": ("cannot-lose",),
}
"""The findings that `fix` can search for, each with any graver ones that could hide it."""
TURN_ORDER = "Does moving first matter?"
VERY_LONG = 20
"""The mean number of rounds from which a fight counts as very long."""
ONE_SIDED = 0.9
FIRST_MOVER_EDGE = 0.03
_RARELY_BEST, _RARELY_MATTERS = 0.03, 0.08
"""Never is said only if an action that is best, or a stat that matters, so often would be seen."""
_SLIPS = 0.002
"""In this share of choices the bot's scores may rank a worse action a little ahead."""
_WORTHS = {
    "forbidden": "Are these actions worth anything?",
    "stats": "Does more of these stats help?",
}
_UNMEASURED = {
    "moving_last": TURN_ORDER,
    "forbidden": "What are these actions worth?",
    "styles": "How do these styles score?",
    "stats": "What are these stats worth?",
}


def findings(game: AnyGame, survey: Survey) -> tuple[list[Finding], list[Unsettled]]:
    """List the findings, the gravest first, and the questions that are left open."""
    checks = [_cannot_lose, _endless, _very_long, _one_sided, _first_mover, _unused]
    # Where the result is certain little can change a score, so it is no news that something cannot.
    if all(LEVEL < end < 1 - LEVEL for score in survey.scores.values() for end in score.bounds):
        checks += [_needless, _idle_stats]
    answers = [one for check in (*checks, _worths, _unmeasured) for one in check(game, survey)]
    answers += [Finding("warning", "Check the encounter", text) for text in game.warnings()]
    return (
        [one for one in answers if isinstance(one, Finding)],
        [one for one in answers if isinstance(one, Unsettled)],
    )


def _under(policy: str, exact: bool) -> str:
    return "With best play" if exact else f"With {player(policy)} playing"


def _cannot_lose(game: AnyGame, survey: Survey) -> Answers:
    for guarantee in survey.guarantees:
        side = guarantee.side
        name, wins = who(game, side, opening=True), percent(survey.odds.win[side])
        text = (
            f"{name} cannot lose, whatever the dice do, and with best play wins {wins} of fights."
        )
        text = " ".join([text, *_how(survey, guarantee)])
        yield Finding("cannot-lose", f"{name} cannot lose", text, side)
    course = survey.course
    for index, side in enumerate(game.sides):
        wins_by_round = (ending[: len(game.sides)] for ending in course.endings)
        lost = any(one for its in wins_by_round for n, one in enumerate(its) if n != index)
        if course.fights and not lost and any(ending[index] for ending in course.endings):
            text = (
                f"It lost none of {counted(course.fights, 'sampled fight')}, but only a solved "
                "fight can show that it never does."
            )
            yield Unsettled("cannot-lose", f"Can {who(game, side)} lose at all?", text)


def _how(survey: Survey, guarantee: Guarantee) -> Iterator[str]:
    if not guarantee.actions:
        yield "It is never left with only one safe kind of action."
        return
    steps = ", then ".join(map(quoted, guarantee.actions))
    yield f"When it is in most danger, the one safe way is {steps}."
    for one in survey.forbidden:
        is_its = one.side == guarantee.side and one.subject in guarantee.actions
        if is_its and survey.is_clear(one.change):
            yield f"Without {quoted(one.subject)} its score falls to {chance(one.score)}."
    yield f"{EXAMPLE} {' '.join(guarantee.example)}"


def _endless(game: AnyGame, survey: Survey) -> Answers:
    endless, odds = survey.course.endless, survey.odds
    if endless.interval is None and endless.value:
        text = (
            f"With best play {chance(endless)} of fights never end: they reach a position that "
            "neither side can leave, or can leave only by doing worse."
        )
        yield Finding("endless", "The fight can go on for ever", text)
    if not (odds.cut_off and odds.fights):
        if endless.interval and endless.value:
            text = f"{_under(survey.policy, False)}, {chance(endless)} of fights did not end."
            yield Unsettled("endless", "Can best play go on for ever?", text)
        return
    cut_off = chance(Measure.of_count(round(odds.cut_off * odds.fights), odds.fights))
    if odds.round_limit or survey.policy not in SELF_TAUGHT:
        after = counted(odds.round_limit, "round") if odds.round_limit else "very many moves"
        text = (
            f"{_under(survey.policy, False)}, {cut_off} of fights were still going after "
            f"{after}, and were cut off. Whether they would have ended, and who would have won, "
            "is unknown, so the intervals allow for any result."
        )
        yield Finding("cut-off", "Some fights were cut off", text)
    else:
        text = f"The bot ran out of moves or of work in {cut_off} of its fights."
        yield Unsettled("cut-off", "Does every fight end?", text)


def _very_long(game: AnyGame, survey: Survey) -> Answers:
    odds = survey.odds
    if odds.unknown or odds.rounds is None:
        return
    # A lone fight gives no margin, and odds that rest on no fights need none.
    reach = odds.rounds_error or odds.rounds * (odds.fights == 1)
    length = Measure(odds.rounds, (odds.rounds - reach, odds.rounds + reach), odds.fights or 0)
    low, high = length.among(survey.questions).bounds
    is_narrowed = odds.method == "estimate" and not odds.fights
    under = (
        "With the foes taken in order" if is_narrowed else _under(survey.policy, not odds.fights)
    )
    text = f"{under}, a fight that ends {mean_length(odds)}."
    if low >= VERY_LONG and not odds.is_of_the_bots:
        # The odds may be exact where the course is only sampled.
        if bool(odds.fights) == bool(survey.course.fights) and (most := survey.course.over_by(0.9)):
            text += f" One in ten takes {most:,} or more."
        yield Finding("very-long", "The fight is very long", text)
    elif high >= VERY_LONG:
        question = f"Does the fight take {VERY_LONG} rounds or more?"
        yield Unsettled("very-long", question, text)


def _one_sided(game: AnyGame, survey: Survey) -> Answers:
    odds = survey.odds
    if odds.unknown:
        yield Unsettled("one-sided", "Who wins?", "The sampled fights do not show it.")
        return
    for side in game.sides:
        wins = Measure.of_wins(odds, side)
        low, high = (wins.among(survey.questions) if odds.fights else wins).bounds
        under = _under(survey.policy, not odds.fights)
        text = f"{under}, {who(game, side)} wins {chance_of_winning(odds, side)} of fights."
        if low >= ONE_SIDED and not survey.guarantees:
            yield Finding("one-sided", "The fight is one-sided", text, side)
        elif low < ONE_SIDED <= high:
            question = f"Does {who(game, side)} win {ONE_SIDED:.0%} of fights or more?"
            yield Unsettled("one-sided", question, text)


def _first_mover(game: AnyGame, survey: Survey) -> Answers:
    if (last := survey.moving_last) is None:
        return
    is_exact, helps = last.change.interval is None, last.change.value < 0
    under, name = _under(survey.variations_policy, is_exact), who(game, last.side)
    low, high = last.change.among(survey.questions).bounds
    if low >= FIRST_MOVER_EDGE or high <= -FIRST_MOVER_EDGE:
        text = (
            f"{under}, moving first {'gains' if helps else 'costs'} {name} {points(last.change)} "
            "of score, against the same fight with that side listed last."
        )
        if is_exact:
            first = chance(survey.scores[last.side])
            text += f" It scores {first}, and would score {chance(last.score)}."
        headline = f"Moving first is {'an edge' if helps else 'a handicap'}"
        if not (is_exact or survey.variations_policy in SELF_TAUGHT):
            headline += f" under {player(survey.variations_policy)}"
        yield Finding("first-mover", headline, text, last.side)
    elif max(-low, high) >= FIRST_MOVER_EDGE:
        question = f"Is moving first worth {100 * FIRST_MOVER_EDGE:.0f} points or more?"
        text = f"{under}, it gains {name} {change(last.change.taken_from(0))} points."
        yield Unsettled("first-mover", question, text)


def _unused(game: AnyGame, survey: Survey) -> Answers:
    uses, is_exact = [use for use in survey.uses if not use.stands_alone], not survey.course.fights
    unused = [use for use in uses if (not use.share.value if is_exact else _loses(survey, use))]
    for action, name, side in _by_action(game, [(use.side, use.action) for use in unused]):
        its, called = [use for use in unused if use.action == action], quoted(action)
        if is_exact:
            offers = sum(use.offers for use in its)
            often = f" ({offers:,.1f} times in an average fight)" if offers >= 0.05 else ""
            why = (
                f"Wherever it comes up in best play{often}, another action scores more, or scores "
                "as much and ends the fight sooner."
            )
        else:
            judged = [use.judgement for use in its if use.judgement]
            least = min((one.loss for one in judged), key=lambda loss: loss.value)
            slips, choices = sum(j.best_in for j in judged), sum(j.choices for j in judged)
            nearly_all = f"all but {slips}" if slips else "every one"
            why = (
                f"In {nearly_all} of {choices:,} sampled choices that "
                "offered it, the self-taught bot scored another action higher. Taking it loses "
                f"{'at least ' * (len(judged) > 1)}{points(least)} on average. It might yet be "
                "best somewhere rare."
            )
        text = f"{called} is never best for {name}. {why}"
        yield Finding("never-best", f"{called} is never best", text, side, action)
    doubtful = [use for use in uses if not (is_exact or use in unused or _is_ever_best(use))]
    if subjects := [subject_of(game, use.side, use.action) for use in doubtful]:
        why = "Each was met too seldom, or scored too near to the best action, to tell"
        if survey.policy not in SELF_TAUGHT:
            why = f"What {player(survey.policy)} takes says nothing of that"
        elif not any(use.judgement for use in survey.uses):
            why = "The bot could not score them, which it never can where there are secrets"
        yield _open("never-best", "Are these actions ever best?", why, subjects)


def _loses(survey: Survey, use: ActionUse) -> bool:
    judged = use.judgement
    if not (judged and _would_be_seen(survey, _RARELY_BEST, judged.choices)):
        return False
    if judged.best_in > _SLIPS * judged.choices or judged.lead > judged.loss.value:
        return False
    without = (one for one in survey.forbidden if (one.side, one.subject) == (use.side, use.action))
    is_missed = any(one.change.value < 0 and survey.is_clear(one.change) for one in without)
    return use.share.value < _RARELY_BEST and not is_missed and survey.is_clear(judged.loss)


def _is_ever_best(use: ActionUse) -> bool:
    judged = use.judgement
    if not judged or judged.best_in <= _SLIPS * judged.choices:
        return bool(judged and judged.lead > judged.loss.value + LEAST_SEEN)
    return judged.lead > 2 * LEAST_SEEN or judged.best_in > judged.choices / 4 + 2


def _would_be_seen(survey: Survey, rate: float, cases: int) -> bool:
    """Whether something that happens at this rate would surely have come up in so many cases."""
    return cases * rate >= log(survey.questions / RISK)


def _needless(game: AnyGame, survey: Survey) -> Answers:
    used = {
        (use.side, use.action) for use in survey.uses if use.share.value and not use.stands_alone
    }
    free = [(one.side, one.subject) for one in survey.forbidden if one.change == Measure(0.0)]
    for action, name, side in _by_action(game, filter(used.__contains__, free)):
        text = (
            f"{quoted(action)} is sometimes among the best actions for {name}, but forbidding it "
            "costs nothing: some other way always scores as much."
        )
        yield Finding("never-needed", f"{quoted(action)} is never needed", text, side, action)


def _by_action(
    game: AnyGame, uses: Iterable[tuple[str, str]]
) -> Iterator[tuple[str, str, str | None]]:
    """Group sides by action. Give the action, its sides in words, and its side if it has one."""
    groups: dict[str, list[str]] = {}
    for side, action in uses:
        groups.setdefault(action, []).append(side)
    for action, sides in groups.items():
        yield action, listing(who(game, side) for side in sides), None if sides[1:] else sides[0]


def _idle(survey: Survey) -> list[Contrast]:
    """The stats that change nothing for anybody. One that only a style ignores may yet matter."""
    trusted = survey.variations_policy in SELF_TAUGHT and not survey.unmeasured

    def is_idle(one: Contrast) -> bool:
        fights = one.change.fights
        enough = trusted and _would_be_seen(survey, _RARELY_MATTERS, fights)
        return one.inert and (enough or not fights)

    matter = {one.subject for one in survey.stats if not is_idle(one)}
    return [one for one in survey.stats if one.subject not in matter]


def _idle_stats(game: AnyGame, survey: Survey) -> Answers:
    if not (idle := _idle(survey)):
        return
    names = listing(dict.fromkeys(field_in_words(game, one.subject) for one in idle), "or")
    fights = max(one.change.fights for one in idle)
    proof = (
        f"changed nothing in {counted(fights, 'fight')} played by the self-taught bot"
        if fights
        else "changes nobody's score at all"
    )
    text = f"One more point of {names} {proof}. A larger step still might."
    yield Finding("idle-stat", "Some points buy nothing", text)


def _worths(game: AnyGame, survey: Survey) -> Answers:
    unused = {(use.side, use.action) for use in survey.uses if _loses(survey, use)}
    forbidden = [one for one in survey.forbidden if (one.side, one.subject) not in unused]
    idle = _idle(survey)
    stats = [one for one in survey.stats if one not in idle]
    for kind, contrasts in (("forbidden", forbidden), ("stats", stats)):
        unclear = [one for one in contrasts if one.change.interval]
        unclear = [one for one in unclear if not survey.is_clear(one.change)]
        if subjects := [subject_of(game, one.side, one.subject, one.owner) for one in unclear]:
            why = "Chance alone could explain the change that each made"
            if all(one.inert for one in unclear):
                why = f"They changed no fight that {player(survey.variations_policy)} played"
            yield _open("worth", _WORTHS[kind], why, subjects)


def _unmeasured(game: AnyGame, survey: Survey) -> Answers:
    why = "The fights are too long for them to be tried at this effort"
    for kind, subjects in survey.unmeasured.items():
        yield _open("unmeasured", _UNMEASURED[kind], why, subjects * (kind != "moving_last"))
    if survey.course.fights and not survey.course.lead_changes:
        question = "How often does the lead change, and the winner come back?"
        why = "Too few rounds could be followed from one decision to the next"
        yield _open("unmeasured", question, why, [])


def _open(kind: str, question: str, why: str, subjects: Sequence[str]) -> Unsettled:
    text = f"{why}: {listing(subjects, 'and')}." if subjects else f"{why}."
    return Unsettled(kind, question, text, tuple(subjects))
