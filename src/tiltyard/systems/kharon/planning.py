"""The parts of the browser's map that are one viewer's own: their plans, sealed or to be made."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from markupsafe import escape

from tiltyard.engine import Choice
from tiltyard.systems.kharon import shapes
from tiltyard.systems.kharon.battle_map import Squares
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.previews import covered, ends_at
from tiltyard.systems.kharon.rules import KharonCombat

_ELBOW_ROOM = 2
_NEARBY = 6
"""In squares. A farther foe is left out of the first view, which would otherwise be too small."""
_ALSO = {"move": ' data-also="run"', "run": ' data-also="move"'}
"""No square is open to both a move and a run, so each can be offered beside the other."""


class Planning(NamedTuple):
    under_tokens: str
    over_tokens: str
    beside_map: str


@lru_cache(maxsize=1024)
def draw(
    game: KharonCombat,
    state: Any,
    watched: int | None,
    choice: Choice | None,
    own: tuple[int, ...],
    sealed: tuple[tuple[int, str], ...],
) -> Planning:
    """`own` are the viewer's seats that have a plan to make this round, sealed or not."""
    first_view, fight = _first_view(game, state, watched), game.at(state)
    ground, fighters, plans = fight.map, fight.combatants, dict(sealed)
    planner = fighters[choice.seat] if choice and not state.answers else None
    menu = list(map(str, choice.actions)) if choice and planner else []
    crests = shapes.crests(game)
    intents, ways, halo, marks = [], [], "", []
    for seat, plan in sealed:
        me = fighters[seat]
        intents.append(f'<g class="planned">{_intent(fight, me, plan, crests[seat])}</g>')
        if way := shapes.way(ground, (me.square, me.size), (ends_at(fight, me, plan), me.size)):
            ways.append(f'<path class="way" d="{way}"/>')
    if planner:
        intents += _previews(fight, planner, menu, crests[planner.seat])
    for me in map(fighters.__getitem__, own):
        place = shapes.pose(ground, me.square, me.size, "north").place
        marks.append(_own_mark(me, place, plans.get(me.seat), is_planning=me is planner))
        halo = _halo(me.seat, place) if me is planner else halo
    under = f'<g class="intents" id="intents" data-first-view="{first_view}">{"".join(intents)}</g>'
    return Planning(
        under + halo,
        f'{_footwork(fight, menu)}<g id="own">{"".join(ways + marks)}</g>',
        _correct_button(planner) if planner else "",
    )


def _previews(
    fight: KharonCombat, me: Fighter, menu: Sequence[str], crest: shapes.Crest
) -> list[str]:
    seen = {one.verb for one in me.abilities.values() if one.zones or one.steps}
    intents = {plan: _intent(fight, me, plan, crest) for plan in menu if plan in seen}
    return [f'<g data-preview="{escape(plan)}">{its}</g>' for plan, its in intents.items() if its]


def _intent(fight: KharonCombat, me: Fighter, plan: str, crest: shapes.Crest) -> str:
    """What a plan would light and where it would lead, if nobody else moved."""
    ground, lit = fight.map, covered(fight, me, plan)
    to, facing = ends_at(fight, me, plan), ground.read(plan).facing or me.facing
    moves = (to, facing) != (me.square, me.facing)
    ends = shapes.pose(ground, to, me.size, facing) if moves else None
    return shapes.intent(ground, lit, ends, crest) if lit or ends else ""


def _footwork(fight: KharonCombat, menu: Sequence[str]) -> str:
    """For each way of moving, a button on every square that it can reach."""
    buttons: dict[str, list[str]] = {}
    ground, taken = fight.map, fight.taken() if menu else []
    for _, verb, to, facing in map(ground.read, menu):
        if facing == "north":
            buttons.setdefault(verb, []).append(shapes.square_button(ground, to, to in taken))
    groups = "".join(
        f'<g class="reach" data-after="{verb}"{_ALSO.get(verb, "")} role="group" '
        f'aria-label="Squares to {verb} to">{"".join(squares)}</g>'
        for verb, squares in buttons.items()
    )
    opening = ' data-opening="move"' if "move" in buttons else ""
    return f'<g id="footwork"{opening}>{groups}</g>'


def _halo(seat: int, place: str) -> str:
    return (
        f'<g id="halo-{seat}" style="transform:{place}">'
        '<rect class="halo" x="-19.5" y="-19.5" width="39" height="39" rx="6.5"/></g>'
    )


def _own_mark(me: Fighter, place: str, plan: str | None, *, is_planning: bool) -> str:
    """What brings up a token's menu at a tap, and its seal if it has one."""
    tap = f'<rect data-plan="{me.seat}" x="-20" y="-20" width="40" height="40"/>'
    label = plan and escape(f"{me.name} has sealed {plan}")
    seal = f'<use href="#seal" x="14" y="-14" role="img" aria-label="{label}"/>' if plan else ""
    return f'<g style="transform:{place}">{"" if is_planning else tap}{seal}</g>'


def _correct_button(me: Fighter) -> str:
    return (
        f'<button type="button" class="small" data-host data-seat="{me.seat}" '
        f'aria-label="Correct {escape(me.name)}"><svg class="icon" viewBox="0 0 24 24" '
        'aria-hidden="true"><use href="#pencil"/></svg><span>Correct</span></button>'
    )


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
