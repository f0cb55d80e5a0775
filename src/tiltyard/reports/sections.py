"""The report's charts, each with a sentence that reads it aloud and a table of its figures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil, isqrt
from typing import NamedTuple

from tiltyard.analysis.study.measures import LEVEL, MOST_LEAD_CHANGES, Contrast, Measure, Survey
from tiltyard.analysis.study.wording import (
    chance,
    change,
    figure,
    mean_length,
    player,
    points,
    quoted,
    signed_points,
    subject_of,
    who,
)
from tiltyard.engine.errors import listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.wording import counted, side_label
from tiltyard.files.labels import field_in_words
from tiltyard.reports import charts
from tiltyard.reports.charts import Bar, ChartSeries
from tiltyard.reports.colours import GILT, NEUTRAL, side_colours
from tiltyard.reports.verdict import what_skill_does
from tiltyard.rules import Rules
from tiltyard.rules.actions import marked

_FEWEST_COLUMNS, _MOST_COLUMNS = 12, 40
_PALE = " A pale bar could be chance alone, when so many are measured."
_INERT = " A 0 with no line means that no sampled fight changed."
_UNCLEAR = "No difference here is clear of chance yet. More fights would narrow the intervals."


class ChartSection(NamedTuple):
    title: str
    lead: str
    """What the chart shows about this fight."""
    about: str
    """How to read it."""
    basis: str
    chart: str
    table: list[list[str]]
    """The chart's figures, under a row of headings."""
    glossary: Sequence[tuple[str, str]] = ()


def _own_verbs(game: AnyGame) -> list[str]:
    """List the actions that a designer has added, if the report calls them by their verbs."""
    if not isinstance(game, Rules) or type(game).words is not Rules.words:
        return []
    actions = marked(type(game), "action").values()
    return [one.action.verb for one in actions if not one.__module__.startswith("tiltyard.")]


def basis(policy: str | None, measures: Iterable[Measure]) -> str:
    """Label some figures: "Exact", or what an estimate rests on."""
    counts = [measure.fights for measure in measures]
    if not (sampled := sorted(filter(None, counts))):
        return "Exact"
    fewest, most = sampled[0], sampled[-1]
    fights = ("" if fewest == most else f"{fewest:,} to ") + counted(most, "fight")
    extent = "Estimate" if all(counts) else "Partly an estimate"
    return f"{extent}: {player(policy).removeprefix('the ')}, {fights}"


class ChartSections:
    def __init__(self, game: AnyGame, survey: Survey) -> None:
        self._game, self._survey, self._course = game, survey, survey.course
        self._colours = side_colours(game)
        self._exact = not survey.course.fights
        self._best = "best play" if self._exact else player(survey.policy)

    def __iter__(self) -> Iterator[ChartSection]:
        survey, course = self._survey, self._course
        # Sampled fights say nothing of the length of one whose odds alone are exact.
        ends = survey.odds.rounds and (self._exact or survey.odds.fights)
        wanted: list[tuple[object, Callable[[], ChartSection]]] = [
            (ends, self._length),
            (ends, self._by_round),
            (ends and course.comebacks, self._comebacks),
            (ends and course.lead_changes, self._lead_changes),
            (survey.uses, self._uses),
            (any(use.judgement for use in survey.uses), self._losses),
            (survey.forbidden, self._worth),
            (survey.styles, self._skill),
            (not all(one.inert and one.change.fights for one in survey.stats), self._stats),
        ]
        return (section() for material, section in wanted if material)

    def _length(self) -> ChartSection:
        course = self._course
        starts = self._rounds(first=0 if sum(course.endings[0]) else 1)
        spans = [course.endings[start : start + starts.step] for start in starts]
        labels = [*(f"won by the {side_label(side)}" for side in self._game.sides), "draw"]
        colours = [*self._colours.values(), NEUTRAL]
        stacked = [
            ChartSeries(
                label, [course.measure(sum(e[i] for e in span)) for span in spans], colours[i]
            )
            for i, label in enumerate(labels)
            if any(ending[i] for ending in course.endings)
        ]
        totals = [course.measure(sum(map(sum, span))) for span in spans]
        lead = f"A fight that ends {mean_length(self._survey.odds)}."
        if (most := course.over_by(0.9)) is not None:
            lead += (
                f" Half are over by round {course.over_by(0.5):,}, nine in ten by round {most:,}."
            )
        names = [f"{n}" if starts.step == 1 else f"{n} to {n + starts.step - 1}" for n in starts]
        title = "How long it lasts"
        return ChartSection(
            title,
            lead,
            "Each column is the share of all fights that end there, split by who wins.",
            basis(self._survey.policy, totals),
            charts.columns(title, starts, stacked, totals),
            _by_rounds("Round", names, [*stacked, ChartSeries("in all", totals, "")]),
        )

    def _by_round(self) -> ChartSection:
        course, sides = self._course, self._game.sides
        starts = self._rounds(first=0)
        rounds = [*starts, starts[-1] + starts.step] if starts.step > 1 else list(starts)
        lines = [
            ChartSeries(side, [course.won_within(index, n) for n in rounds], self._colours[side])
            for index, side in enumerate(sides)
        ]
        middle = course.over_by(0.5) or rounds[-1]
        shares = "; ".join(
            f"{who(self._game, side)} has won {chance(course.won_within(index, middle))}"
            for index, side in enumerate(sides)
        )
        title = "Win chance by round"
        return ChartSection(
            title,
            f"After {counted(middle, 'round')}, {shares}.",
            "The chance that each side has won by the end of each round.",
            basis(self._survey.policy, lines[0].measures),
            charts.curves(title, rounds, lines),
            _by_rounds("Rounds", list(map(str, rounds)), lines),
        )

    def _comebacks(self) -> ChartSection:
        comebacks = self._course.comebacks
        rows = [_share(f"from below {d:.0%}", share, GILT) for d, share in comebacks.items()]
        depth, share = list(comebacks.items())[len(comebacks) // 2]
        lead = f"In {chance(share)} of fights, the winner came back from under {depth:.0%}."
        about = f"How often the winner began some round that far behind. {self._judge()}"
        return self._bars("Comebacks", lead, about, rows, "Share of all fights")

    def _lead_changes(self) -> ChartSection:
        shares = self._course.lead_changes
        labels = ["never", "once", "twice", *(f"{n} times" for n in range(3, MOST_LEAD_CHANGES))]
        labels.append(f"{MOST_LEAD_CHANGES} or more")
        rows = [_share(label, one, GILT) for label, one in zip(labels, shares, strict=True)]
        lead = f"The lead changes hands in {chance(shares[0].taken_from(1))} of fights."
        about = f"How often a new side is the favourite as a round begins. {self._judge()}"
        return self._bars("Changes of lead", lead, about, rows, "Share of all fights")

    def _uses(self) -> ChartSection:
        sides = self._game.sides
        uses = sorted(self._survey.uses, key=lambda u: (sides.index(u.side), -u.share.value))
        rows = [_share(u.action, u.share, self._colours[u.side], u.side) for u in uses]
        rarest = min(uses, key=lambda use: use.share.value)
        verb = "best" if self._exact else "chosen"
        least = "The least used is" if self._exact else "Among the least used is"
        lead = (
            f"{least} {quoted(rarest.action)}: for {who(self._game, rarest.side)} it is "
            f"{verb} in {chance(rarest.share)} of the choices between it and another kind."
        )
        met = {use.action.partition(" ")[0] for use in uses}
        if unmet := [quoted(verb) for verb in _own_verbs(self._game) if verb not in met]:
            lead += f" No such choice that {self._best} meets offers {listing(unmet)}."
        about = (
            f"Of the choices that {self._best} meets in which an action is one of the options, "
            "the share in which it is taken. Actions that differ only in their target, number or "
            "square count as one, and a choice with no other option is left out."
        )
        return self._bars(f"How often each action is {verb}", lead, about, rows, "Share of offers")

    def _losses(self) -> ChartSection:
        losses = [
            Contrast(use.side, use.action, use.share, use.judgement.loss)
            for use in self._survey.uses
            if use.judgement
        ]
        lead = _UNCLEAR
        if top := self._largest(losses):
            lead = (
                f"Taking {quoted(top.subject)} whenever it is offered would cost "
                f"{who(self._game, top.side)} {points(top.change)} each time."
            )
        about = (
            "The bot scores every action at a sample of its choices. The bar is how far an action "
            "falls below the best one on average, so one that is always best has none."
        )
        rows = self._changes(losses, lambda one: one.side, signs=False)
        axis = "Points of score lost by taking it"
        return self._bars("What a wrong choice costs", lead, about, rows, axis, in_points=True)

    def _worth(self) -> ChartSection:
        losses = [replace(one, change=one.change.taken_from(0)) for one in self._survey.forbidden]
        lead = _UNCLEAR if not self._exact else "No one action matters: another does as well."
        if top := self._largest(losses):
            called, most = quoted(top.subject), self._is_ahead(top, losses)
            lead = (
                f"{f'{called} matters most: without it' if most else f'Without {called}'}, "
                f"{who(self._game, top.side)} loses {points(top.change)}."
            )
            lead += "" if most else " Another may matter as much."
        about = (
            "One side is forbidden an action, unless it has nothing else, and the fight is "
            f"{'solved' if self._exact else 'played'} again. The bar is the score that it loses."
        )
        rows = self._changes(losses, lambda one: one.side, signs=False)
        axis = "Points of score lost without it"
        return self._bars("What each action is worth", lead, about, rows, axis, in_points=True)

    def _skill(self) -> ChartSection:
        survey, rows = self._survey, []
        best = "best play" if self._exact else player(survey.variations_policy)
        for side in dict.fromkeys(one.side for one in survey.styles):
            rows.append(_share(best, survey.scores[side], self._colours[side], side))
            styles = sorted(survey.styles, key=lambda one: -one.score.value)
            others = (s for s in styles if s.side == side and s.subject != survey.variations_policy)
            rows += [_share(s.subject, s.score, NEUTRAL, side) for s in others]
        lead = what_skill_does(self._game, survey)
        reply = "makes the best reply to it" if self._exact else f"keeps to {best}"
        about = f"One side plays a simple style, and any side that opposes it {reply}."
        section = self._bars("How much skill matters", lead, about, rows, "Score", varied=True)
        return section._replace(glossary=list(self._game.styles.items()))

    def _stats(self) -> ChartSection:
        stats = self._survey.stats
        lead = _UNCLEAR if not self._exact else "No single point changes anybody's score."
        if top := self._largest(stats):
            stat = subject_of(self._game, top.side, top.subject, top.owner)
            gain = f"{f'going from {top.step}' if top.step else 'one more'} is worth"
            lead = (
                f"The best buy is {stat}: {gain} {points(top.change)}."
                if self._is_ahead(top, stats)
                else f"For {stat}, {gain} {points(top.change)}. Another may be as good a buy."
            )
        about = (
            "One stat is raised by 1, or to the next value that it may have. The bar is the score "
            "that its owner's side gains."
        )
        rows = self._changes(stats, lambda one: one.owner)
        axis = "Points of score gained"
        return self._bars(
            "What one more point is worth", lead, about, rows, axis, in_points=True, varied=True
        )

    def _bars(
        self,
        title: str,
        lead: str,
        about: str,
        rows: list[Bar],
        axis: str,
        in_points: bool = False,
        varied: bool = False,
    ) -> ChartSection:
        words = change if in_points else chance
        table = [[": ".join(filter(None, (r.group, r.label))), words(r.measure)] for r in rows]
        if any(row.measure.interval for row in rows) and in_points:
            about += _PALE + _INERT * any(row.inert for row in rows)
        chart = charts.bars(title, rows, axis, in_points=in_points)
        policy = self._survey.variations_policy if varied else self._survey.policy
        based = basis(policy, [row.measure for row in rows])
        return ChartSection(title, lead, about, based, chart, [["Case", axis], *table])

    def _changes(
        self, contrasts: Sequence[Contrast], group: Callable[[Contrast], str], signs: bool = True
    ) -> list[Bar]:
        """Make bars by group, the largest first. One that chance could explain is drawn pale."""
        sides = self._game.sides
        groups = [group(one) for one in sorted(contrasts, key=lambda c: sides.index(c.side))]
        return [
            Bar(
                self._label(one),
                one.change,
                signed_points(one.change.value).removeprefix("" if signs else "+"),
                self._colours[one.side] if self._survey.is_clear(one.change) else NEUTRAL,
                group(one),
                one.inert,
            )
            for one in sorted(contrasts, key=lambda c: (groups.index(group(c)), -c.change.value))
        ]

    def _label(self, one: Contrast) -> str:
        name = field_in_words(self._game, one.subject) if one.owner else one.subject
        return f"{name}, {one.step}" if one.step else name

    def _largest(self, contrasts: Sequence[Contrast]) -> Contrast | None:
        gains = [one for one in contrasts if one.change.value > 0]
        clear = [one for one in gains if self._survey.is_clear(one.change)]
        return max(clear, key=lambda one: round(one.change.value, 9), default=None)

    def _is_ahead(self, top: Contrast, contrasts: Sequence[Contrast]) -> bool:
        """Whether no other change could be larger, for all that chance may have done."""
        questions = self._survey.questions
        low, _ = top.change.among(questions).bounds
        rivals = (one.change.among(questions) for one in contrasts if one is not top)
        return all(rival.bounds[1] <= low + LEVEL for rival in rivals)

    def _rounds(self, first: int) -> range:
        last = max(self._course.over_by(0.995) or len(self._course.endings) - 1, 1)
        fights = self._course.fights
        # A few fights spread over many columns would show nothing but noise.
        most = min(max(isqrt(fights), _FEWEST_COLUMNS), _MOST_COLUMNS) if fights else _MOST_COLUMNS
        return range(first, last + 1, ceil(last / (most if first else _MOST_COLUMNS)))

    def _judge(self) -> str:
        if self._exact:
            return "Who is ahead, and by how much, is the exact score with best play from there on."
        return "Who is ahead, and by how much, is the bot's score at the round's first decision."


def _share(label: str, measure: Measure, colour: str, group: str = "") -> Bar:
    return Bar(label, measure, figure(measure), colour, group)


def _by_rounds(
    heading: str, labels: Sequence[str], series: Sequence[ChartSeries]
) -> list[list[str]]:
    rows = [[label, *(chance(s.measures[n]) for s in series)] for n, label in enumerate(labels)]
    return [[heading, *(one.label for one in series)], *rows]
