"""The battle as a browser shows it: a map to plan on, the latest blows, and the figures.

Most of it is the same for everybody and lasts the round, so that is drawn once, with gaps for
what depends on the viewer: whose wind-ups are friends', their own planning, and who is ready.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from tiltyard.engine import View, markup
from tiltyard.systems.kharon import planning, shapes
from tiltyard.systems.kharon.aftermath import Aftermath, aftermath
from tiltyard.systems.kharon.battle_map import FACINGS
from tiltyard.systems.kharon.marks import added_figures, countdown, threats, when_due
from tiltyard.systems.kharon.plans import UNSEEN
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.sheet import HANDS
from tiltyard.systems.kharon.terrain import SQUARE, draw_ground

_BOARD, _KEY = (Path(__file__).with_name(f"{name}.html") for name in ("board", "key"))
_GAP = Markup("<!-- gap -->")
_READY = '<span class="badge good">&check; ready</span>'


class _RollCall(NamedTuple):
    fallen: set[int]
    committed: set[int]
    free: set[int]
    grips: list[str]


def draw(game: KharonCombat, view: View) -> list[str]:
    state, choice = view.state, markup.own_choice(view)
    fallen, committed, free, grips = _roll_call(game, state)
    seats = sorted(view.seats - fallen) or sorted(view.seats)
    watched = choice.seat if choice else next(iter(seats), None)
    own = tuple(seat for seat in seats if seat in free) if view.waiting else ()
    badges = [_READY if view.waiting else ""] * len(game.names)
    for badge, wearers in (
        ('<span class="badge">planning</span>', view.waiting),
        ('<span class="badge active">planning</span>', [choice.seat] if choice else []),
        ('<span class="badge bad">committed</span>', committed),
        ('<span class="badge">fallen</span>', fallen),
    ):
        for seat in wearers:
            badges[seat] = badge
    fillings = (
        _threats(game, state, None if watched is None else game.combatants[watched].side),
        *planning.draw(game, state, watched, choice, own, tuple(view.plans.items())),
        # These stay between one plan and the next, so that they are not sent again.
        "" if watched is None else _pictures(game, watched, grips[watched]),
        *badges,
    )
    pieces, *later = _round_the_gaps(game, state, aftermath(view))
    pieces = pieces.copy()
    for filling, following in zip(fillings, later, strict=True):
        pieces += filling, *following
    return pieces


@lru_cache(maxsize=512)
def _roll_call(game: KharonCombat, state: Any) -> _RollCall:
    """This is kept, since the rules must run to read it and every sealed plan asks for it."""
    fighters = game.at(state).combatants
    return _RollCall(
        fallen={one.seat for one in fighters if one.out},
        committed={one.seat for one in fighters if one.plan},
        free={one.seat for one in fighters if one.is_free and not one.out},
        grips=[one.grip for one in fighters],
    )


@lru_cache(maxsize=512)
def _round_the_gaps(game: KharonCombat, state: Any, past: Aftermath) -> list[list[str]]:
    fight = game.at(state)
    ground, sizes = fight.map, [one.size for one in fight.combatants]
    doors = list(shapes.door_handles(ground))
    drawn = markup.render(
        _BOARD,
        game,
        gap=_GAP,
        map=ground,
        square=SQUARE,
        fighters=fight.combatants,
        poses={
            one.seat: shapes.pose(ground, one.square, one.size, one.facing)
            for one in fight.tokens()
        },
        crests=shapes.crests(game),
        whole=shapes.whole(ground),
        ground=draw_ground(ground, game.setup.imported),
        doors=doors,
        key=_key(game, bool(doors)),
        blows=[(line, [shapes.path(ground, each) for each in lit]) for line, lit in past.blows],
        hits=[
            (line, shapes.way(ground, (at, sizes[seat]), (to, sizes[target])))
            for line, (seat, at, target, to, *_) in past.hits
        ],
        wounds=past.wounds,
        fallen={
            seat: (line, shapes.pose(ground, at, sizes[seat], "north"))
            for line, seat, at in past.fallen
        },
        unseen=UNSEEN,
        added_figures=added_figures,
        countdown=countdown,
        when_due=when_due,
        facings=FACINGS,
        hands=HANDS,
    )
    return list(map(markup.cut, drawn.split(_GAP)))


@lru_cache(maxsize=128)
def _key(game: KharonCombat, has_doors: bool) -> Markup:
    return Markup(markup.render(_KEY, game, crest=shapes.crests(game)[-1], doors=has_doors))


@lru_cache(maxsize=512)
def _threats(game: KharonCombat, state: Any, side: str | None) -> str:
    fight, crests = game.at(state), shapes.crests(game)
    return "".join(
        shapes.threatened(fight.map, square, over, crests)
        for square, over in threats(fight, side).items()
    )


@lru_cache(maxsize=1024)
def _pictures(game: KharonCombat, seat: int, grip: str) -> str:
    me = game.combatants[seat]
    pictures = (shapes.zone_picture(one, me.size) for one in me.derived.attacks[grip])
    return f"<div hidden>{''.join(pictures)}</div>"
