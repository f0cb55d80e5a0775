"""The battle as a browser shows it: a map to plan on, the latest blows, and the figures.

Most of it is the same for everybody and lasts the round, so that is drawn once, with gaps for
what depends on the viewer: whose wind-ups are friends', their own planning, and who is ready.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from tiltyard.engine import Choice, View, markup
from tiltyard.systems.kharon import shapes
from tiltyard.systems.kharon.aftermath import Aftermath, aftermath
from tiltyard.systems.kharon.battle_map import FACINGS, Squares
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.marks import added_figures, countdown, initials, threats, when_due
from tiltyard.systems.kharon.plans import UNSEEN
from tiltyard.systems.kharon.previews import covered, ends_at
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.sheet import HANDS
from tiltyard.systems.kharon.terrain import SQUARE, draw_ground

_BOARD, _KEY, _PLANNING = (
    Path(__file__).with_name(f"{name}.html") for name in ("board", "key", "planning")
)
_GAP = Markup("<!-- gap -->")
_READY = '<span class="badge good">&check; ready</span>'
_ELBOW_ROOM = 2
_NEARBY = 6
"""In squares. A farther foe is left out of the first view, which would otherwise be too small."""


class _Intent(NamedTuple):
    """What a plan would do if nobody else moved."""

    plan: str
    to: int
    drawn: Markup
    """Empty if it lights no square and leaves its owner as they stand."""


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
        *_planning(game, state, watched, choice, own, tuple(view.plans.items())),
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
        crests=_crests(game),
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
    return Markup(markup.render(_KEY, game, crest=_crests(game)[-1], doors=has_doors))


@lru_cache(maxsize=512)
def _threats(game: KharonCombat, state: Any, side: str | None) -> str:
    fight, crests = game.at(state), _crests(game)
    return "".join(
        shapes.threatened(fight.map, square, over, crests)
        for square, over in threats(fight, side).items()
    )


@lru_cache(maxsize=1024)
def _planning(
    game: KharonCombat,
    state: Any,
    watched: int | None,
    choice: Choice | None,
    own: tuple[int, ...],
    sealed: tuple[tuple[int, str], ...],
) -> list[str]:
    """Draw the viewer's own parts: under the tokens, over them, and beside the map.

    `own` are the viewer's seats that have a plan to make this round, sealed or not.
    """
    fight = game.at(state)
    fighters, ground = fight.combatants, fight.map
    planner = fighters[choice.seat] if choice and not state.answers else None
    plans, crests = list(map(str, choice.actions)) if choice and planner else [], _crests(game)
    abilities = planner.abilities.values() if planner else ()
    seen = {one.verb for one in abilities if one.zones or one.steps}
    previews = [_intent(fight, planner, plan, crests) for plan in plans if planner and plan in seen]
    intents = {seat: _intent(fight, fighters[seat], plan, crests) for seat, plan in sealed}
    ways = (
        shapes.way(ground, (me.square, me.size), (intents[me.seat].to, me.size))
        for me in map(fighters.__getitem__, intents)
    )
    drawn = markup.render(
        _PLANNING,
        game,
        gap=_GAP,
        first_view=_first_view(game, state, watched),
        planner=planner.seat if planner else None,
        own={s: shapes.pose(ground, fighters[s].square, fighters[s].size, "north") for s in own},
        sealed=intents,
        ways=ways,
        previews=[intent for intent in previews if intent.drawn],
        footwork=_footwork(fight, plans),
    )
    return drawn.split(_GAP)


@lru_cache(maxsize=1024)
def _first_view(game: KharonCombat, state: Any, watched: int | None) -> str:
    fight = game.at(state)
    return shapes.bounds(fight.map, _worth_seeing(fight, watched))


def _worth_seeing(fight: KharonCombat, watched: int | None) -> Squares:
    """The squares round a token, and under the nearest foe and whoever winds up at any of them."""
    ground, tokens = fight.map, fight.tokens()
    if not tokens:
        return Squares([0])
    me = next((one for one in tokens if one.seat == watched), tokens[0])
    near = Squares(ground.near(me.square, me.size, _ELBOW_ROOM))
    others = [one for one in tokens if one.plan and covered(fight, one, one.plan) & near]
    apart = {foe: ground.gap(me.square, me.size, foe.square, foe.size)[0] for foe in fight.foes(me)}
    others += [foe for foe in sorted(apart, key=apart.__getitem__)[:1] if apart[foe] <= _NEARBY]
    return near.union(*(ground.footprint(one.square, one.size) for one in others))


@lru_cache(maxsize=128)
def _crests(game: KharonCombat) -> list[shapes.Crest]:
    return [
        shapes.Crest(Markup(markup.side_class(game, side)), shapes.boss(side, mark))
        for side, mark in zip(game.side_of, initials(game.names), strict=True)
    ]


def _intent(fight: KharonCombat, me: Fighter, plan: str, crests: list[shapes.Crest]) -> _Intent:
    ground = fight.map
    to, facing = ends_at(fight, me, plan), ground.read(plan).facing or me.facing
    moves = (to, facing) != (me.square, me.facing)
    ends = shapes.pose(ground, to, me.size, facing) if moves else None
    lit = covered(fight, me, plan)
    drawn = shapes.intent(ground, lit, ends, crests[me.seat]) if lit or ends else Markup()
    return _Intent(plan, to, drawn)


@lru_cache(maxsize=1024)
def _pictures(game: KharonCombat, seat: int, grip: str) -> str:
    me = game.combatants[seat]
    pictures = (shapes.zone_picture(one, me.size) for one in me.derived.attacks[grip])
    return f"<div hidden>{''.join(pictures)}</div>"


def _footwork(fight: KharonCombat, plans: Sequence[str]) -> dict[str, Markup]:
    """For each way of moving, a button on every square that it can reach."""
    buttons: dict[str, list[str]] = {}
    ground, taken = fight.map, set(fight.taken())
    for _, verb, to, facing in map(ground.read, plans):
        if facing == "north":
            buttons.setdefault(verb, []).append(shapes.square_button(ground, to, to in taken))
    return {verb: Markup("".join(squares)) for verb, squares in buttons.items()}
