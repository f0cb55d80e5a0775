"""Who takes which seat as a fight begins."""

from collections.abc import Mapping

from tiltyard.bots.policies import policy
from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame
from tiltyard.engine.names import fold, match
from tiltyard.engine.seats import playable
from tiltyard.solver.policy import BEST
from tiltyard.table.people import HOST

Player = int | str | None
"""A person's number, a bot's policy, or nobody yet."""

_WORDS: dict[str, Player] = {"host": HOST, "open": None}


def must_be_playable(game: AnyGame, seat: int) -> None:
    if seat not in range(len(game.names)):
        raise InputError(f"there is no seat {seat}. Give 0 to {len(game.names) - 1}.")
    if game.plays_itself(seat):
        raise InputError(f"the rules play {game.names[seat]}, so nobody can sit there.")


def seats_of_side(game: AnyGame, side: int) -> list[int]:
    """List a side's playable seats, and refuse a side that has none."""
    if side not in range(len(game.sides)):
        raise InputError(f"there is no side {side}. Give 0 to {len(game.sides) - 1}.")
    if not (seats := [seat for seat in playable(game) if game.side_of[seat] == side]):
        raise InputError(f"the rules play {game.sides[side]}, so nobody can sit there.")
    return seats


def seat_bots(game: AnyGame, policies: Mapping[str, str], *, hot_seat: bool) -> dict[int, str]:
    """Give each bot's seat and policy. A policy for a combatant outranks one for its side.

    In hot-seat play, people take every other seat. Otherwise one person takes the first side
    that has a seat left, and `best` the rest.
    """
    bots = {}
    for seat in playable(game):
        if name := policies.get(game.names[seat]) or policies.get(game.sides[game.side_of[seat]]):
            bots[seat] = name
    free = [seat for seat in playable(game) if seat not in bots]
    if free and not hot_seat:
        own_side = min(game.side_of[seat] for seat in free)
        bots |= {seat: BEST.name for seat in free if game.side_of[seat] != own_side}
    return bots


def first_seating(game: AnyGame, wishes: Mapping[str, str]) -> dict[int, Player]:
    """Seat everybody by wishes for "host", "open" or a policy, by combatant or side.

    A host who asks for no seat takes the first side that has some left. Bots take the rest.
    """
    owners = [*game.names, *game.sides]
    named = {match(who, owners, "side or combatant called"): wish for who, wish in wishes.items()}
    wished = seat_bots(game, named, hot_seat=True)
    host_is_seated = any(fold(wish) == "host" for wish in wished.values())
    rest = seat_bots(game, named, hot_seat=False)
    unclaimed = BEST.name if host_is_seated else "host"
    return {seat: _player(game, rest.get(seat, unclaimed)) for seat in playable(game)}


def carried_over(
    old: AnyGame, players: Mapping[int, Player], new: AnyGame, benched: Mapping[int, str] = {}
) -> dict[int, Player]:
    """Seat players in a new fight: on their side, by combatant's name or else by place in order.

    People who are left standing, and those `benched` from an earlier fight, then take spare seats
    on that side. If it has none they watch, since nobody joins the enemy unasked.
    """
    before, after = _sides(old), _sides(new)
    # A side that has no namesake stands for the next of the old sides that has none either.
    others = iter([side for side in before if side not in after])
    was = {side: side if side in before else next(others, "") for side in after}
    people = [(one, fold(old.sides[old.side_of[seat]])) for seat, one in players.items()]
    people += [(person, fold(side)) for person, side in benched.items()]
    now = {side: side for side in after} | {old_side: side for side, old_side in was.items()}
    seating: dict[int, Player] = {}
    for side, seats in after.items():
        by_name = {old.names[seat]: players[seat] for seat in before.get(was[side], ())}
        team = list(by_name.values()) or [BEST.name]
        for rank, seat in enumerate(seats):
            seating[seat] = _valid(new, by_name.get(new.names[seat], team[rank % len(team)]))
    for person, side in people:
        if isinstance(person, int) and person not in seating.values():
            # Somebody whose side is no more joins the first one.
            seats = after.get(now.get(side, ""), next(iter(after.values()), []))
            if spare := _spare({seat: seating[seat] for seat in seats}):
                seating[spare[0]] = person
    return dict(sorted(seating.items()))


def _player(game: AnyGame, wish: str) -> Player:
    return _WORDS[fold(wish)] if fold(wish) in _WORDS else policy(game, wish).name


def _sides(game: AnyGame) -> dict[str, list[int]]:
    sides: dict[str, list[int]] = {}
    for seat in playable(game):
        sides.setdefault(fold(game.sides[game.side_of[seat]]), []).append(seat)
    return sides


def _valid(game: AnyGame, player: Player) -> Player:
    """Replace a bot whose style this system does not have with `best`."""
    try:
        return policy(game, player).name if isinstance(player, str) else player
    except InputError:
        return BEST.name


def _spare(seating: Mapping[int, Player]) -> list[int]:
    """List the open seats, then those whose holder has another, then the bots'."""
    players = list(seating.values())
    open_seats = [seat for seat, one in seating.items() if one is None]
    doubled = [s for s, one in seating.items() if isinstance(one, int) and players.count(one) > 1]
    return open_seats + doubled[::-1] + [s for s, one in seating.items() if isinstance(one, str)]
