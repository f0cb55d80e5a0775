"""What an action would do, in a few words, worked out from what its chooser may see."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from math import isclose
from typing import NamedTuple

from tiltyard.analysis.outcomes import Outcomes, outcomes_from
from tiltyard.bots.inference import known_worlds
from tiltyard.engine.board import Preview
from tiltyard.engine.errors import listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.health import health_of
from tiltyard.engine.prompts import Action
from tiltyard.engine.view import View
from tiltyard.engine.wording import percent, signed

MOST_STEPS = 10_000
_MOST_LEFT_OVER = 0.001
_MOST_WORLDS = 200


class Forecast(NamedTuple):
    text: str
    marks: dict[int, Preview]
    """By seat, what the board shows on each whom the action may change."""


def forecast(game: AnyGame, view: View, seat: int, action: Action) -> Forecast:
    """It is empty if the action changes nothing, or if that cannot be found out quickly."""
    # Play goes on without it, even if a designer's rules fail on a roll that has not come up.
    with suppress(Exception):
        worlds = known_worlds(game, view, _MOST_WORLDS, hurried=True)
        if worlds.are_all and len(worlds.positions) <= _MOST_WORLDS:
            plans = repeat({**view.plans, seat: action})
            starts = zip(worlds.positions, plans, worlds.chances, strict=False)
            found = outcomes_from(game, seat, starts, MOST_STEPS, one_turn=True)
            if found.left_over < _MOST_LEFT_OVER:
                is_described = bool(game.describe(view, seat, action))
                return _in_words(found, seat, is_described, is_guess=not worlds.certain)
    return Forecast("", {})


def _in_words(found: Outcomes, chooser: int, is_described: bool, is_guess: bool) -> Forecast:
    game, marks, whom = found.game, {}, dict[str, list[str]]()
    health = health_of(game)
    for seat, name in enumerate(game.names):
        if effects := list(_effects(found, name, is_described)):
            is_hurt = health and health.figure in found.changes[name]
            loss = max(-found.mean(name, health.figure), 0) if health and is_hurt else 0
            marks[seat] = Preview(found.action, " · ".join(effects), False, loss)
            whom.setdefault(", ".join(effects), []).append(name)
    parts = [f"{listing(names, 'and')}: {text}" for text, names in whom.items()]
    if not any(found.falls.values()):
        wins = found.win[game.sides[game.side_of[chooser]]]
        ends = {"win": wins, "lose": sum(found.win.values()) - wins}
        parts += [f"you {verb}{_how_often(chance)}" for verb, chance in ends.items() if chance]
    provisos = [found.assumed, "going by what you can see" * is_guess] if parts else []
    return Forecast(", ".join(filter(None, ["; ".join(parts), *provisos])), marks)


def _effects(found: Outcomes, name: str, is_described: bool) -> Iterator[str]:
    falls, health = found.falls[name], health_of(found.game)
    changes = dict(found.changes[name])
    if health and (damage := found.damage.get(name)):
        del changes[health.figure]
        yield from [f"hit{_how_often(1 - damage[0])}"] if 0 in damage else []
        yield f"{sum(amount * chance for amount, chance in damage.items()):.1f} damage"
    # Nothing else matters to one who is sure to fall.
    for figure, chances in changes.items() if _how_often(falls) else ():
        changed = {by: chance for by, chance in chances.items() if by}
        is_health = health is not None and figure == health.figure
        if not (is_health or _is_news(found, name, figure, is_described)):
            continue
        if len(changed) > 1:
            only_hurts = health and is_health and all(health.damage(0, by) for by in changed)
            if only_hurts and 0 in chances:
                yield f"hit{_how_often(sum(changed.values()))}"
            yield f"{signed(found.mean(name, figure), '.1f')} {found.label(figure)}"
        else:
            for by in (by for by, chance in changed.items() if not isclose(chance, falls)):
                yield f"{found.change(figure, by)}{_how_often(changed[by])}"
    if falls:
        yield f"falls{_how_often(falls)}"
    if responds := found.responds[name]:
        yield f"may respond{_how_often(responds)}"


def _is_news(found: Outcomes, name: str, figure: str, is_described: bool) -> bool:
    """Leave out what the menu has said already, and what is no doing of the action's."""
    declared = getattr(found.game, "combatant_figures", {}).get(figure)
    chances, is_own = found.changes[name][figure], name == found.chooser
    most = max(filter(None, chances), default=0)
    # In a plain `Game`, somebody else's switch most often ends because their turn has begun.
    wears_off = declared.wears_off if declared else figure in found.switches and not is_own
    if not most or (declared and not declared.shown) or (wears_off and most < 0):
        return False
    is_price, is_rest = is_own and is_described, found.assumed and most > 0
    return bool(_how_often(chances[most])) or not (is_price or is_rest)


def _how_often(chance: float) -> str:
    return f" {percent(chance, 0)}".removesuffix(" 100%")
