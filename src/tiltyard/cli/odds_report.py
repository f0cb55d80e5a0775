"""Odds, and the findings of a report, drawn for the terminal."""

from collections.abc import Iterator
from math import ceil, log10

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

import tiltyard
from tiltyard.cli.pictures import bar, columns, heading
from tiltyard.engine.game import AnyGame
from tiltyard.engine.seats import playable_sides
from tiltyard.engine.wording import (
    counted,
    margin_text,
    percent,
    score_figure,
    side_label,
)
from tiltyard.files.encounter import Encounter
from tiltyard.solver.costs import Costs
from tiltyard.solver.results import MIX_ADVICE, Odds, in_the_mix

_BAR_WIDTH = 24
_MOST_ACTIONS, _MOST_COMBATANTS = 12, 16


def odds_report(encounter: Encounter, odds: Odds) -> RenderableType:
    parts: list[RenderableType] = [heading(encounter), "", _outcomes(encounter.game, odds), ""]
    if odds.actions[1:]:
        parts += [*_actions(encounter.game, odds), ""]
    if odds.costs and not odds.unknown:
        parts += _costs(encounter.game, odds, odds.costs)
    return Group(*parts, *_small_print(odds))


def findings_report(report: "tiltyard.Report") -> RenderableType:
    parts: list[RenderableType] = [Text("Verdict", "bold")]
    parts += [Text(line) for line in report.verdict]
    parts += ["", odds_report(report.encounter, report.survey.odds)]
    for finding in report.findings:
        parts.append(Text(f"\n{finding.headline}", "bold"))
        parts.append(Padding(Text(finding.text), (0, 0, 0, 2), expand=False))
        if command := report.fix_command(finding):
            parts.append(Text(f"  Search for a fix: {command}", "dim"))
    parts += [] if report.findings else ["\nNothing stands out."]
    parts += [Text("\nNot settled", "bold")] if report.unsettled else []
    for one in report.unsettled:
        line = Text.assemble(one.question, (f" {one.text}", "dim"))
        parts.append(Padding(line, (0, 0, 0, 2), expand=False))
    return Group(*parts)


def score_meaning(game: AnyGame, seat: int) -> str:
    """Say what the figure beside this seat's actions measures."""
    worth = game.no_winner_worth(game.side_of[seat])
    if worth == 0:
        return "chance to win"
    if worth == 1:
        return "chance not to lose"
    return f"chance to win, a draw counting {'half' if worth == 0.5 else f'{worth:.2g}'}"


def _chance(odds: Odds, side: str | None) -> str:
    chance = odds.no_winner if side is None else odds.win[side]
    if odds.fights and chance in (0, 1) and not (odds.unknown or odds.is_only_a_range):
        return "all" if chance else "none"
    return odds.figure(side, _digits(odds))


def _digits(odds: Odds) -> int:
    return 2 if odds.error < 0.001 else 1


def _outcomes(game: AnyGame, odds: Odds) -> RenderableType:
    table = columns("Winner", "Played by", "", ">Chance", "95% interval" if odds.intervals else "")
    choosing = playable_sides(game)
    for side, chance in odds.win.items():
        ends = [percent(end, _digits(odds)) for end in odds.intervals.get(side, ())]
        table.add_row(
            Text(side, "bold"),
            Text(odds.policies.get(side, "") if side in choosing else "the rules"),
            "" if odds.unknown or odds.is_only_a_range else bar(chance, _BAR_WIDTH),
            Text(_chance(odds, side), "bold"),
            Text(" to ".join(ends), "dim"),
        )
    if percent(odds.no_winner) != "0%":
        nobody = "" if odds.is_only_a_range else bar(odds.no_winner, _BAR_WIDTH, "yellow")
        table.add_row(Text("nobody", "italic"), "", nobody, _chance(odds, None))
    if odds.cut_off:
        stopped = bar(odds.cut_off, _BAR_WIDTH, "bright_black")
        table.add_row(Text("cut off", "italic"), "", stopped, percent(odds.cut_off, _digits(odds)))
    return table


def _actions(game: AnyGame, odds: Odds) -> Iterator[RenderableType]:
    chooser = odds.chooser or ""
    meaning = score_meaning(game, game.names.index(chooser))
    yield Text.assemble((f"{chooser} chooses", "bold"), (f" ({meaning})", "dim"))
    table = columns("", "", ">", "")
    mix = in_the_mix(odds.actions)
    shown = odds.actions[: max(_MOST_ACTIONS, len(mix))]
    for scored in shown:
        best = scored is odds.actions[0] or scored.action in mix
        mark = f"★ {mix[scored.action]} of the time" if scored.action in mix else "★ best"
        table.add_row(
            Text(scored.action),
            bar(scored.score, _BAR_WIDTH, "green" if best else "cyan"),
            score_figure(scored.score, odds.method, 2),
            Text(mark if best else "", "green"),
        )
    yield table
    if len(odds.actions) > len(shown):
        yield Text(f"  and {len(odds.actions) - len(shown)} more, which --json lists", "dim")
    if mix:
        yield Text(MIX_ADVICE, "dim")
    if odds.unknown or odds.is_only_a_range:
        yield Text("These are the bot's guesses, and no surer than the chances above.", "dim")


def _costs(game: AnyGame, odds: Odds, costs: Costs) -> Iterator[RenderableType]:
    for side in game.sides[:1] if len(game.sides) == 2 else ():
        if prospect := odds.prospect(game, side):
            yield Text.assemble((f"For the {side_label(side)}: ", "dim"), (prospect, "bold"))
    if not (rows := costs.table()):
        return
    (first, *headings), falls = rows[0], bool(costs.anybody_falls)
    table = columns(first, *[""] * falls, *(f">{one}" for one in headings))
    for name, *texts in rows[1:][:_MOST_COMBATANTS]:
        chance = bar(costs.combatants[name].falls, _BAR_WIDTH // 2, "red")
        table.add_row(Text(name), *[chance] * falls, *map(Text, texts))
    yield table
    if more := len(rows[1:][_MOST_COMBATANTS:]):
        yield Text(f"  and {more} more, which --json lists", "dim")
    yield ""


def _small_print(odds: Odds) -> Iterator[Text]:
    if odds.rounds is not None:
        fight = "was not cut off lasted" if odds.cut_off else "ends lasts"
        yield Text(f"A fight that {fight} {odds.rounds_figure(2)} rounds on average.")
        if odds.costs and not odds.unknown:
            yield Text(odds.costs.time_at_the_table())
            yield Text(f"That is at {odds.costs.pace}, which --pace sets.", "dim")
    elif not odds.cut_off:
        yield Text(
            "No fight ends." if odds.method == "exact" else "None of these fights came to an end."
        )
    if odds.method == "exact":
        bound = f", to within {10.0 ** ceil(log10(odds.error)):.0e}" if odds.error else ""
        yield Text.assemble(("Exact", "bold green"), f" for the policies shown{bound}.")
        if odds.costs and odds.costs.fights:
            yield Text(odds.costs.basis(), "dim")
        yield from [Text(odds.note, "dim")] * bool(odds.note)
        return
    source = f" from {counted(odds.fights, 'fight')}" if odds.fights else ""
    margin = f"{margin_text(odds.error)} at 95%"
    yield Text.assemble(("Estimate", "bold yellow"), f"{source} by the policies shown, {margin}.")
    if odds.costs and odds.costs.fights and not odds.unknown:
        yield Text(odds.costs.basis(), "dim")
    if odds.cut_off:
        yield Text(odds.cut_off_note)
    if odds.note:
        yield Text(odds.note, "dim")
