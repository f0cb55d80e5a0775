"""The battle as a browser shows it: a map to plan on, the last round's blows, and the figures.

Most of it is the same for everybody and lasts the round, so that is drawn once, with gaps for
the viewer's own planning and for who is ready.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from markupsafe import Markup

from tiltyard.engine import Choice, Line, View, markup
from tiltyard.engine.game import AnyGame
from tiltyard.systems.kharon import aftermath
from tiltyard.systems.kharon.board import AHEAD, FACINGS, Board, squares_in
from tiltyard.systems.kharon.marks import countdowns, initials, when_due
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import HANDS
from tiltyard.systems.kharon.state import NOWHERE, SECRET, Fighter, Plan, State
from tiltyard.systems.kharon.terrain import MARGIN, SQUARE, corner, ground, outline

_BOARD, _PLANNING = (Path(__file__).with_name(f"{name}.html") for name in ("board", "planning"))
_BOSSES = (
    "M0-9.5a9.5 9.5 0 1 0 .01 0z",
    "M0-12L12 0 0 12-12 0z",
    "M-8.5-8.5h17v17h-17z",
    "M-5.5-9.5h11L11 0 5.5 9.5h-11L-11 0z",
)
"""Each side's tokens have a boss of their own shape, so that colour is not the only sign."""
_MOST_IN_FIRST_VIEW = 15
_NEWSWORTHY = ("Hit", "Dodged", "Whiffed", "Collided", "Blocked", "Fell")
_GAP = Markup("<!-- gap -->")


class _Pose(NamedTuple):
    """Where a token is drawn, as CSS transforms."""

    place: Markup
    turn: Markup


class _Intent(NamedTuple):
    """What a plan would do if nobody else moved."""

    seat: int
    plan: Plan
    lit: Markup
    ends: _Pose | None


class _Tableau(NamedTuple):
    """All that the board shows round its gaps."""

    state: State
    last_line: int
    resolved: Sequence[Line]
    fallen: tuple[tuple[int, int], ...]


def draw(game: AnyGame, rules: Rules, view: View) -> str:
    state: State = view.state
    choice = markup.own_choice(view)
    last_line, resolved = aftermath.last_resolved(view)
    fallen = tuple(aftermath.fallen(game.setup, rules, view, resolved))
    tableau = _Tableau(state, last_line, resolved, fallen)
    watched = min((seat for seat in view.seats if state.fighters[seat].hp), default=None)
    planning = _planning(game, rules, state, watched, choice, tuple(view.plans.items()))
    badges = (_badge(view, choice, seat, one) for seat, one in enumerate(state.fighters))
    fillings = zip(_round_the_gaps(game, rules, tableau), (planning, *badges, ""), strict=True)
    return str.join(markup.SEAM, chain.from_iterable(fillings))


@lru_cache(maxsize=512)
def _round_the_gaps(game: AnyGame, rules: Rules, tableau: _Tableau) -> list[str]:
    state, board, resolved = tableau.state, rules.board, tableau.resolved
    standing = {seat: one for seat, one in enumerate(state.fighters) if one.hp}
    drawn = markup.render(
        _BOARD,
        game,
        gap=_GAP,
        board=board,
        sheets=rules.sheets,
        fighters=state.fighters,
        poses={seat: _pose(rules, seat, one.at, one.facing) for seat, one in standing.items()},
        squares={seat: board.name(one.at) for seat, one in standing.items()},
        crests=_crests(game),
        whole=_view_box(0, 0, board.width, board.height),
        ground=ground(board, game.setup.imported),
        threats=Markup("".join(_threat(board, *each) for each in countdowns(rules, state).items())),
        last_line=tableau.last_line,
        blows=[_path(board, lit) for lit in aftermath.blows(rules, state, resolved)],
        wounds=aftermath.wounds(resolved),
        fallen={seat: _pose(rules, seat, at, 0) for seat, at in tableau.fallen},
        recap=[line.text for line in resolved if line.kind in _NEWSWORTHY],
        secret=SECRET,
        when_due=when_due,
        facings=FACINGS,
        hands=HANDS,
    )
    return drawn.split(_GAP)


@lru_cache(maxsize=1024)
def _planning(
    game: AnyGame,
    rules: Rules,
    state: State,
    watched: int | None,
    choice: Choice | None,
    sealed: tuple[tuple[int, Plan], ...],
) -> str:
    """The viewer's own layer of the map: their sealed plans, and those that they might make."""
    planner, plans = cast(tuple[int, Sequence[Plan]], choice or (None, ()))
    return markup.render(
        _PLANNING,
        game,
        crests=_crests(game),
        first_view=_first_view(rules.board, 0 if watched is None else state.fighters[watched].at),
        halo=choice and _pose(rules, planner, state.fighters[planner].at, 0),
        intents=[
            *(_intent(rules, state, seat, plan) for seat, plan in sealed),
            *_attacks(rules, state, planner, plans),
        ],
        planner=planner,
        footwork=_footwork(rules.board, plans),
    )


def _badge(view: View, choice: Choice | None, seat: int, one: Fighter) -> str:
    if not one.hp:
        return '<span class="badge">fallen</span>'
    if one.windup:
        return '<span class="badge bad">committed</span>'
    if choice and seat == choice.seat:
        return '<span class="badge active">planning</span>'
    if seat in view.waiting:
        return '<span class="badge">planning</span>'
    return '<span class="badge good">&check; ready</span>' if view.waiting else ""


@lru_cache(maxsize=128)
def _crests(game: AnyGame) -> list[tuple[Markup, Markup]]:
    """For each seat, its side's CSS class and the boss and letter in the middle of its token."""
    middle = Markup('<path class="boss" d="{}"/><text y="4.3">{}</text>')
    return [
        (Markup(markup.side_class(game, side)), middle.format(_BOSSES[side % len(_BOSSES)], mark))
        for side, mark in zip(game.side_of, initials(game.names), strict=True)
    ]


def _view_box(left: int, top: int, columns: int, rows: int) -> str:
    across, down = columns * SQUARE + 2 * MARGIN, rows * SQUARE + 2 * MARGIN
    return f"{left * SQUARE - MARGIN} {top * SQUARE - MARGIN} {across} {down}"


@lru_cache(maxsize=2048)
def _first_view(board: Board, at: int) -> Markup:
    """A large map opens on the part round the viewer."""
    share = min(_MOST_IN_FIRST_VIEW / max(board.width, board.height), 1)
    columns, rows = round(board.width * share), round(board.height * share)
    column, row = board.place(at)
    return Markup(_view_box(column - columns // 2, row - rows // 2, columns, rows))


@lru_cache(maxsize=8192)
def _pose(rules: Rules, seat: int, at: int, facing: int) -> _Pose:
    size, (x, y), (across, down) = rules.sheets[seat].size, corner(rules.board, at), AHEAD[facing]
    middle = size * SQUARE // 2
    # A browser turns a matrix by the shorter way round, which it does not do for an angle.
    turn = f"matrix({-down},{across},{-across},{-down},0,0)"
    return _Pose(Markup(f"translate({x + middle}px,{y + middle}px) scale({size})"), Markup(turn))


@lru_cache(maxsize=2048)
def _path(board: Board, squares: int) -> Markup:
    return Markup(outline(board, squares_in(squares)))


def _threat(board: Board, square: int, due: int) -> str:
    x, y = corner(board, square)
    later, sign = ("", "!") if due == 1 else (' class="later"', due)
    return (
        f'<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}"{later}/>'
        f'<text x="{x + 7}" y="{y + 12}">{sign}</text>'
    )


def _intent(rules: Rules, state: State, seat: int, plan: Plan) -> _Intent:
    fighter = state.fighters[seat]
    to = rules.destination(seat, fighter, plan, rules.taken(state))
    facing = fighter.facing if plan.to == NOWHERE else plan.facing
    moves = (to, facing) != (fighter.at, fighter.facing)
    lit = _path(rules.board, rules.threat(state, seat, plan))
    return _Intent(seat, plan, lit, _pose(rules, seat, to, facing) if moves else None)


def _attacks(rules: Rules, state: State, seat: int, plans: Sequence[Plan]) -> Iterator[_Intent]:
    intents = (_intent(rules, state, seat, plan) for plan in plans if plan.to == NOWHERE)
    return (intent for intent in intents if intent.lit or intent.ends)


def _footwork(board: Board, plans: Sequence[Plan]) -> dict[str, Markup]:
    """For each way of moving, a button on every square that it can reach."""
    buttons: dict[str, list[str]] = {}
    for verb, _, to, facing in plans:
        if to != NOWHERE and not facing:
            buttons.setdefault(verb, []).append(_square_button(board, to))
    return {verb: Markup("".join(squares)) for verb, squares in buttons.items()}


@lru_cache(maxsize=20_000)
def _square_button(board: Board, square: int) -> str:
    (x, y), name = corner(board, square), board.name(square)
    return (
        f'<use href="#reach" transform="translate({x} {y})" data-word="{name}" '
        f'role="button" aria-label="{name}" tabindex="-1"/>'
    )
