"""A review, drawn for the terminal: a graph, the totals, and the steps that mattered."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from tiltyard.analysis.review import Review, ReviewStep
from tiltyard.cli.odds_report import score_meaning
from tiltyard.cli.pictures import columns, heading
from tiltyard.engine.wording import counted, side_label
from tiltyard.files.encounter import Encounter

_ROWS = 8
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS = {_ROWS - 1: "100% ┐", _ROWS // 2 - 1: " 50% ┤", 0: "  0% ┘"}
_PLAIN_AXIS = "     │"
_GRADE_STYLES = {"best": "green", "inaccuracy": "yellow", "mistake": "red", "blunder": "bold red"}
_MOST_SWINGS = 4


def review_report(
    encounter: Encounter, review: Review, width: int, *, every_step: bool = False
) -> RenderableType:
    chance = f"chance of {review.goal}" if review.goal else score_meaning(encounter.game, 0)
    meaning = f"The {side_label(review.side)}: {chance}"
    parts: list[RenderableType] = [
        heading(encounter),
        Text(f"{review.method.capitalize()}. {review.note}".strip(), "dim"),
    ]
    if review.steps:
        parts += ["", Text(meaning, "bold"), graph(review, width), "", _totals(review)]
    parts += ["", Text(review.summary, "bold")]
    sections = {"The costliest choices": [review.steps[place] for place in review.costliest]}
    if every_step:
        sections["Every step"] = list(review.steps)
    else:
        title = f"The widest other swings, of {counted(len(review.steps), 'step')}"
        sections[title] = _widest_swings(review.steps)
    for title, steps in sections.items():
        if steps:
            parts += ["", Text(title, "bold"), _steps(steps, review)]
    return Group(*parts)


def graph(review: Review, width: int) -> Text:
    """Draw a column for the start and for each step, stretched or thinned to fit."""
    scores = [review.start, *(step.after for step in review.steps)]
    room = max(min(width, 100) - len(_PLAIN_AXIS), 2)
    count = min(room, len(scores) * max(min(room // len(scores), 4), 1))
    ends = [-(-(column + 1) * len(scores) // count) for column in range(count)]
    heights = [round(scores[end - 1] * _ROWS * 8) for end in ends]
    drawn = Text(no_wrap=True)
    for row in reversed(range(_ROWS)):
        drawn.append(_AXIS.get(row, _PLAIN_AXIS), "dim")
        bars = "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights)
        drawn.append(f"{bars.rstrip()}\n", "cyan" if row >= _ROWS // 2 else "blue")
    return drawn.append("round ", "dim").append(_ruler(review.steps, ends), "dim")


def _ruler(steps: Sequence[ReviewStep], ends: Sequence[int]) -> str:
    """Put each round's number under the column where it begins, if there is room for it."""
    ruler, last = "", 0
    for column, end in enumerate(ends):
        number = steps[end - 2].round if end > 1 else 0
        fits = (not ruler or len(ruler) < column) and column + len(str(number)) <= len(ends)
        if number > last and fits:
            ruler = f"{ruler:<{column}}{number}"
        last = max(last, number)
    return ruler


def _totals(review: Review) -> RenderableType:
    table = columns("", ">")
    table.add_row("start", review.figure(review.start))
    table.add_row("luck", _points(review.luck, review.method))
    for side, skill in review.skill.items():
        if any(step.kind == "choice" and step.side == side for step in review.steps):
            table.add_row(Text(f"choices of the {side_label(side)}"), _points(skill, review.method))
    if any(step.kind == "correction" for step in review.steps):
        table.add_row("corrections", _points(review.corrections, review.method))
    table.add_row("end", review.figure(review.end))
    return table


def _widest_swings(steps: Sequence[ReviewStep]) -> list[ReviewStep]:
    swings = [step for step in steps if step.kind != "choice" and step.change]
    return sorted(swings, key=lambda step: -abs(step.change))[:_MOST_SWINGS]


def _steps(steps: Sequence[ReviewStep], review: Review) -> RenderableType:
    table = columns(">round", "", ">change", ">score", "")
    for step in steps:
        joint = ": " if step.kind == "choice" else " "
        who = step.who or ("The table" if step.kind == "roll" else "")
        what = joint.join(filter(None, [who, step.what]))
        figures = _points(step.change, review.method), review.figure(step.after)
        table.add_row(str(step.round or ""), Text(what), *figures, _remark(step))
    return table


def _remark(step: ReviewStep) -> Text:
    if step.grade is None:
        return Text("" if step.luck is None else "luck", "dim")
    grade = Text(step.grade, _GRADE_STYLES.get(step.grade, ""))
    return Text.assemble(grade, f"; best was {step.best}") if step.lost else grade


def _points(change: float, method: str) -> str:
    points = f"{100 * change:+.{1 if method == 'exact' else 0}f}"
    return points if float(points) else points[1:]
