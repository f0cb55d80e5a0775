"""The battle as a browser shows it: a map to plan on, the last round's blows, and the figures."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, cast

from markupsafe import Markup

from tiltyard.engine import Line, View, markup
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import position_at
from tiltyard.engine.prompts import choices_in
from tiltyard.systems.kharon import events
from tiltyard.systems.kharon.board import AHEAD, FACINGS, Board, squares_in
from tiltyard.systems.kharon.marks import countdowns, initials, when_due
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import HANDS
from tiltyard.systems.kharon.state import NOWHERE, SECRET, Fighter, Plan, State
from tiltyard.systems.kharon.terrain import MARGIN, SQUARE, corner, ground, outline

_FOLDER = Path(__file__).parent
_BOSSES = (
    "M0-9.5a9.5 9.5 0 1 0 .01 0z",
    "M0-12L12 0 0 12-12 0z",
    "M-8.5-8.5h17v17h-17z",
    "M-5.5-9.5h11L11 0 5.5 9.5h-11L-11 0z",
)
"""Each side's tokens have a boss of their own shape, so that colour is not the only sign."""
_MOST_IN_FIRST_VIEW = 15
_NEWSWORTHY = ("Hit", "Dodged", "Whiffed", "Collided", "Blocked", "Fell")
_ROSTER = Markup("<!-- roster -->")
_initials = lru_cache(maxsize=128)(initials)


class _Pose(NamedTuple):
    """Where a token is drawn, as CSS transforms."""

    place: str
    turn: str


class _Intent(NamedTuple):
    """What a plan would do if nobody else moved."""

    plan: Plan
    lit: str
    ends: _Pose | None


class _Tableau(NamedTuple):
    """All that one viewer's map shows. It stays the same while the others seal their plans."""

    state: State
    watched: int | None
    planner: int | None
    sealed: tuple[tuple[int, Plan], ...]
    last_line: int
    resolved: Sequence[Line]
    fallen: tuple[tuple[int, _Pose], ...]


def draw(game: AnyGame, rules: Rules, view: View) -> str:
    state: State = view.state
    choice, waiting = markup.own_choice(view), view.waiting
    last_line, resolved = _last_resolved(view)
    tableau = _Tableau(
        state,
        watched=min((seat for seat in view.seats if state.fighters[seat].hp), default=None),
        planner=choice.seat if choice else None,
        sealed=tuple((seat, cast(Plan, plan)) for seat, plan in view.plans.items()),
        last_line=last_line,
        resolved=resolved,
        fallen=tuple(_fallen(game, rules, view, resolved)),
    )
    roster = "".join(
        _piece(game, rules, seat, one, seat == tableau.planner, seat in waiting, bool(waiting))
        for seat, one in enumerate(state.fighters)
    )
    before, after = _round_the_roster(game, rules, tableau)
    return "".join((before, roster, after))


@lru_cache(maxsize=4096)
def _piece(
    game: AnyGame,
    rules: Rules,
    seat: int,
    one: Fighter,
    active: bool,
    planning: bool,
    others_plan: bool,
) -> str:
    return markup.render(
        _FOLDER / "piece.html",
        game,
        **_shared(game, rules),
        seat=seat,
        one=one,
        sheet=rules.sheets[seat],
        active=active,
        planning=planning,
        others_plan=others_plan,
        when_due=when_due,
        hands=HANDS,
    )


@lru_cache(maxsize=1024)
def _round_the_roster(game: AnyGame, rules: Rules, tableau: _Tableau) -> tuple[str, str]:
    """The board before and after its roster, which is all that changes when another seals."""
    drawn = markup.render(
        _FOLDER / "board.html",
        game,
        map=_map(game, rules, tableau),
        roster=_ROSTER,
        recap=[line.text for line in tableau.resolved if line.kind in _NEWSWORTHY],
        last_line=tableau.last_line,
    )
    before, after = drawn.split(_ROSTER)
    return before, after


def _map(game: AnyGame, rules: Rules, tableau: _Tableau) -> Markup:
    state, board, planner = tableau.state, rules.board, tableau.planner
    choices = {} if planner is None else dict(choices_in(position_at(game, state, ignore).question))
    plans = cast(Sequence[Plan], () if planner is None else choices[planner])
    wounds = _wounds(tableau.resolved)
    tokens = "".join(
        _token(game, rules, seat, one, seat == planner, wounds.get(seat), tableau.last_line)
        for seat, one in enumerate(state.fighters)
        if one.hp
    )
    drawn = markup.render(
        _FOLDER / "map.html",
        game,
        **_shared(game, rules),
        planner=planner,
        last_line=tableau.last_line,
        whole=_view_box(0, 0, board.width, board.height),
        first_view=_first_view(
            board, 0 if tableau.watched is None else state.fighters[tableau.watched].at
        ),
        ground=ground(board, game.setup.imported),
        tokens=Markup(tokens),
        fallen=dict(tableau.fallen),
        threats=[(*corner(board, at), due) for at, due in countdowns(rules, state).items()],
        attacks=[] if planner is None else list(_attacks(rules, state, planner, plans)),
        footwork=_footwork(board, plans),
        sealed={seat: _intent(rules, state, seat, plan) for seat, plan in tableau.sealed},
        blows=list(_blows(rules, state, tableau.resolved)),
        facings=FACINGS,
    )
    return Markup(drawn)


@lru_cache(maxsize=2048)
def _token(
    game: AnyGame,
    rules: Rules,
    seat: int,
    one: Fighter,
    active: bool,
    wound: int | None,
    last_line: int,
) -> str:
    return markup.render(
        _FOLDER / "token.html",
        game,
        **_shared(game, rules),
        seat=seat,
        one=one,
        pose=_pose(rules, seat, one.at, one.facing),
        active=active,
        wound=wound,
        last_line=last_line,
        facings=FACINGS,
    )


def _shared(game: AnyGame, rules: Rules) -> dict[str, object]:
    """What both the map and the roster beside it need."""
    return {
        "board": rules.board,
        "marks": _initials(game.names),
        "bosses": _BOSSES,
        "secret": SECRET,
    }


def _view_box(left: int, top: int, columns: int, rows: int) -> str:
    across, down = columns * SQUARE + 2 * MARGIN, rows * SQUARE + 2 * MARGIN
    return f"{left * SQUARE - MARGIN} {top * SQUARE - MARGIN} {across} {down}"


def _first_view(board: Board, at: int) -> str:
    """A large map opens on the part round the viewer."""
    share = min(_MOST_IN_FIRST_VIEW / max(board.width, board.height), 1)
    columns, rows = round(board.width * share), round(board.height * share)
    column, row = board.place(at)
    return _view_box(column - columns // 2, row - rows // 2, columns, rows)


def _pose(rules: Rules, seat: int, at: int, facing: int) -> _Pose:
    size, (x, y), (across, down) = rules.sheets[seat].size, corner(rules.board, at), AHEAD[facing]
    middle = size * SQUARE // 2
    # A browser turns a matrix by the shorter way round, which it does not do for an angle.
    turn = f"matrix({-down},{across},{-across},{-down},0,0)"
    return _Pose(f"translate({x + middle}px,{y + middle}px) scale({size})", turn)


def _intent(rules: Rules, state: State, seat: int, plan: Plan) -> _Intent:
    fighter = state.fighters[seat]
    to = rules.destination(seat, fighter, plan, rules.taken(state))
    facing = fighter.facing if plan.to == NOWHERE else plan.facing
    moves = (to, facing) != (fighter.at, fighter.facing)
    lit = outline(rules.board, squares_in(rules.threat(state, seat, plan)))
    return _Intent(plan, lit, _pose(rules, seat, to, facing) if moves else None)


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


def _last_resolved(view: View) -> tuple[int, Sequence[Line]]:
    """The lines of the round that was resolved last, and the place of the last of them."""
    end = len(view.log)
    if view.waiting:
        end -= len(view.this_round()) + 1
    start = next((at for at in reversed(range(end)) if view.log[at].kind == "round"), 0)
    return end - 1, view.log[start:end]


def _blows(rules: Rules, state: State, lines: Sequence[Line]) -> Iterator[str]:
    """The squares that each attack lit. Nobody has moved since."""
    struck = set()
    for line in lines:
        if isinstance(line.detail, events.Hit | events.Whiffed):
            struck.add((line.detail.seat, line.detail.attack))
        elif isinstance(line.detail, events.Dodged):
            struck.add((line.detail.attacker, line.detail.attack))
    for seat, title in sorted(struck):
        one = state.fighters[seat]
        for attack in rules.sheets[seat].attacks[one.grip]:
            if one.hp and attack.title == title:
                yield outline(rules.board, squares_in(rules.lit(seat, one.at, one.facing, attack)))


def _fallen(
    game: AnyGame, rules: Rules, view: View, lines: Sequence[Line]
) -> Iterator[tuple[int, _Pose]]:
    """Where those who have just fallen stood. The state has forgotten, but the log has not."""
    for seat in (line.detail.seat for line in lines if isinstance(line.detail, events.Fell)):
        square = game.setup.combatants[seat].at
        for line in view.log:
            if isinstance(line.detail, events.Moved) and line.detail.seat == seat:
                square = line.detail.square
            elif line.kind == "correction" and line.seat == seat:
                square = ""
        if (at := rules.board.find(square)) is not None and not view.state.fighters[seat].hp:
            yield seat, _pose(rules, seat, at, 0)


def _wounds(lines: Sequence[Line]) -> dict[int, int]:
    """The damage that each target took: 0 for one who only rolled through a blow."""
    wounds: dict[int, int] = {}
    for event in (line.detail for line in lines):
        if isinstance(event, events.Hit):
            wounds[event.target] = wounds.get(event.target, 0) + event.damage
        elif isinstance(event, events.Dodged):
            wounds.setdefault(event.seat, 0)
    return wounds
