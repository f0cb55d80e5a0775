"""A report in five lines that stand by themselves, for an author to paste into a post."""

from collections.abc import Sequence

from tiltyard.analysis.study.measures import Finding, Survey, Unsettled
from tiltyard.analysis.study.wording import chance, chance_of_winning, mean_length, player, who
from tiltyard.engine.errors import listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import health_of
from tiltyard.engine.seats import members
from tiltyard.engine.wording import counted, label_for, mean_figure, side_label
from tiltyard.files.encounter import Encounter
from tiltyard.reports.house_rules import house_rules
from tiltyard.solver.costs import Costs
from tiltyard.solver.results import Odds

_MOST_LISTED = 3


def verdict(
    encounter: Encounter,
    survey: Survey,
    findings: Sequence[Finding],
    unsettled: Sequence[Unsettled],
) -> list[str]:
    """Who wins, what it costs, how long it takes, how much skill matters, and what is wrong."""
    game, odds = encounter.game, survey.odds
    rules = ", with ".join([game.title, *filter(None, [listing(house_rules(game), "and")])])
    lines = [
        f"{encounter.title} ({rules}): {_who_wins(game, survey)}",
        what_it_costs(game, odds) or _why_no_costs(odds),
        _how_long(odds),
        what_skill_does(game, survey) or "How much skill matters was not measured.",
        _faults(findings, unsettled),
    ]
    return [" ".join(line.split()) for line in lines]


def _who_wins(game: AnyGame, survey: Survey) -> str:
    odds = survey.odds
    if odds.unknown:
        return "the sampled fights do not show who wins."
    first, *others = game.sides
    shares = [f"{who(game, first)} wins {chance_of_winning(odds, first)} of fights"]
    shares += [f"{who(game, side)} {chance_of_winning(odds, side)}" for side in others]
    digits = 1 if odds.method == "exact" else 0
    shares += [f"nobody {odds.figure(None, digits)}"] * (odds.no_winner >= 0.01)
    if odds.method == "exact":
        return f"with best play, {listing(shares, 'and')}. That is exact."
    source = odds.fights and f" from {counted(odds.fights, 'fight')} by {player(survey.policy)}"
    return f"{listing(shares, 'and')}. That is an estimate{source or ''}."


def what_it_costs(game: AnyGame, odds: Odds) -> str:
    """What the first side pays, or nothing if that is not known."""
    side = game.sides[0]
    if not ((costs := odds.costs) and (prospect := odds.prospect(game, side))):
        return ""
    told = f"For the {side_label(side)}: {prospect[0].lower()}{prospect[1:]}"
    names = members(game, side)
    frailest = max(names, key=lambda name: costs.combatants[name].falls)
    if names[1:] and (falls := costs.combatants[frailest].falls):
        often = costs.figure(falls).removeprefix("~")
        return f"{told} The likeliest is {frailest}, at {_about(costs)}{often}."
    left = costs.combatants[frailest].ends_with
    if names[1:] or not (figure := next(filter(left.__contains__, costs.resources), "")):
        return told
    ends_with = f"{_about(costs)}{mean_figure(left[figure])} {label_for(figure)}"
    runs_down = not (health := health_of(game)) or health.harm < 0
    return f"{told} On average {frailest} ends with {ends_with}{' left' * runs_down}."


def _why_no_costs(odds: Odds) -> str:
    if odds.rounds is None and not odds.cut_off:
        return "A fight without an end has no final cost."
    return "What the fight costs could not be measured."


def _about(costs: Costs) -> str:
    return "about " * (costs.method != "exact")


def _how_long(odds: Odds) -> str:
    if odds.rounds is None:
        return "No fight ends." if odds.method == "exact" else "No sampled fight ended."
    length = f"A fight{' that ends' * bool(odds.no_winner + odds.cut_off)} {mean_length(odds)}."
    if not odds.costs or odds.unknown:
        return length
    return f"{length} {odds.costs.time_at_the_table().removesuffix('.')} (at {odds.costs.pace})."


def what_skill_does(game: AnyGame, survey: Survey) -> str:
    """A side's score with good play and with aimless play, or nothing if no style was tried."""
    if not survey.styles:
        return ""
    best = player(survey.variations_policy) if survey.course.fights else "best play"
    aimless = next((one for one in survey.styles if one.subject == "random"), survey.styles[0])
    how = "when choosing at random" if aimless.subject == "random" else f"as {aimless.subject}"
    return (
        f"{who(game, aimless.side, opening=True)} scores "
        f"{chance(survey.scores[aimless.side])} with {best}, and {chance(aimless.score)} {how}."
    )


def _faults(findings: Sequence[Finding], unsettled: Sequence[Unsettled]) -> str:
    faults = list(dict.fromkeys(one.headline for one in findings if one.kind != "warning"))
    told = [f"{fault}." for fault in faults[:_MOST_LISTED]]
    if more := len(faults[_MOST_LISTED:]) + sum(one.kind == "warning" for one in findings):
        told.append(f"The report has {counted(more, 'other finding' if told else 'warning')}.")
    if not told:
        told = ["Nothing stands out."]
    if unsettled:
        told.append(f"Sampling leaves {counted(len(unsettled), 'question')} open.")
    return " ".join(["Findings:"] * bool(faults) + told)
