"""The panel that asks a viewer for their choice or their dice, or says what they wait for."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from markupsafe import Markup

from tiltyard.engine.errors import listing
from tiltyard.engine.prompts import Roll
from tiltyard.table.people import HOST
from tiltyard.table.player_view import PlayerView
from tiltyard.web.pages.menu import menu_html
from tiltyard.web.pages.rendering import fragment, kept_fragment
from tiltyard.web.pages.standing import own_state


def turn_html(player: PlayerView) -> str:
    """Give the template only what it shows, so that others' plans do not redraw a long menu."""
    table, view = player.public, player.view
    shown = _asking(player) if player.asked else _ending(player) if table.over else _waiting(player)
    if table.claims:
        shown["claims"] = Markup(fragment("fight/claims.html", player=player))
    if not (player.seats or player.person == HOST or table.over):
        shown["joining"] = Markup(fragment("fight/joining.html", player=player))
    # Guests who only wait are as a rule told the same.
    whose: Hashable = player.person if player.asked or view.plans else player.role
    return kept_fragment(
        player.cache,
        whose,
        "fight/turn.html",
        game=player.game,
        api=f"/api/tables/{table.id}",
        fight=table.fight,
        trouble=table.trouble,
        rounds=view.rounds,
        is_host=player.person == HOST,
        undos=player.undos(),
        plans=[(seat, plan, player.prompt_id(seat)) for seat, plan in view.plans.items()],
        **shown,
    )


def _asking(player: PlayerView) -> dict[str, Any]:
    seat, game = player.asked[0], player.game
    actions, advice = player.actions(seat), player.advice(seat)
    draw = partial(menu_html, actions, advice, game.form_hints.menu, player.cache, seat)
    return {
        "chooser": game.names[seat],
        "prompt": player.prompt_id(seat),
        "is_planning": player.is_planning,
        "menu": player.cache.get(("menu", seat), (game, actions, advice), draw),
        "advising": player.public.options.advice,
        "advice": advice,
    }


def _ending(player: PlayerView) -> dict[str, Any]:
    side = None if player.side is None else player.game.sides[player.side]
    return {"over": True, "table": player.public, "own_side": side}


def _waiting(player: PlayerView) -> dict[str, Any]:
    table, is_host = player.public, player.person == HOST
    own = (seat for seat in table.waiting if table.players.get(seat) == player.person)
    return {
        "next_at_screen": next(own, None) if table.options.one_screen else None,
        "roll": player.roll,
        "own_state": own_state(player),
        "waiting_for": player.cache.get("awaited", table, partial(_waiting_for, player)),
        "unseated": is_host and not set(table.waiting).isdisjoint(player.open_seats),
        "paused": is_host and table.options.bots_paused,
    }


def _waiting_for(player: PlayerView) -> str:
    """Name the people for whom the fight waits, each with their combatants."""
    table, question = player.public, player.view.position.question
    if isinstance(question, Roll):
        if not table.options.typed_dice:
            return "The dice are rolling"
        holder = None if question.seat is None else table.players.get(question.seat)
        roller = table.names[holder if isinstance(holder, int) else HOST]
        return f"Waiting for {roller} to roll {question.dice} {question.purpose}"
    bot = "the paused bot" if table.options.bots_paused else "the bot"
    people: dict[tuple[str, str], list[str]] = {}
    others: dict[tuple[str, str], list[str]] = {}
    for seat in sorted(table.waiting):
        name, holder = player.game.names[seat], table.players.get(seat)
        if isinstance(holder, int):
            who = table.names[holder], "" if holder in table.online else "; away"
            people.setdefault(who, []).append(name)
        else:
            others.setdefault((bot if holder else "somebody to sit down", ""), []).append(name)
    awaited = [*people.items(), *others.items()]
    players = (f"{name} ({listing(seats, 'and')}{away})" for (name, away), seats in awaited)
    return f"Waiting for {listing(players, 'and')}"
