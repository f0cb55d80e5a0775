"""Who takes which seat as a fight begins."""

from collections.abc import Mapping

from tiltyard.analysis.policies import BEST, policy
from tiltyard.engine.errors import InputError
from tiltyard.engine.files.text import fold, match
from tiltyard.engine.game import AnyGame
from tiltyard.table.roster import HOST
from tiltyard.table.table import playable, seat_bots

Player = int | str | None
"""A person's number, a bot's policy, or nobody yet."""

_WORDS: dict[str, Player] = {"host": HOST, "open": None}


def first_seating(game: AnyGame, wishes: Mapping[str, str]) -> dict[int, Player]:
    """From "host", "open" or a policy, by combatant or side.

    A host who asks for no seat takes the first side that has some left. Bots take the rest.
    """
    owners = [*game.names, *game.sides]
    named = {match(who, owners, "side or combatant called"): wish for who, wish in wishes.items()}
    wished = seat_bots(game, named, hot_seat=True)
    host_is_seated = any(fold(wish) == "host" for wish in wished.values())
    rest = seat_bots(game, named, hot_seat=False)
    unclaimed = BEST.name if host_is_seated else "host"
    return {seat: _player(game, rest.get(seat, unclaimed)) for seat in playable(game)}


def carried_over(old: AnyGame, players: Mapping[int, Player], new: AnyGame) -> dict[int, Player]:
    """Players keep a combatant of the same name, or else their place on their side.

    People who are left standing then take seats from bots.
    """
    by_name = {old.names[seat]: player for seat, player in players.items()}
    before = _sides(old)
    seating: dict[int, Player] = {}
    for index, side in enumerate(_sides(new)):
        team = [players[seat] for seat in before[index]] if index < len(before) else [BEST.name]
        for rank, seat in enumerate(side):
            seating[seat] = _valid(new, by_name.get(new.names[seat], team[rank % len(team)]))
    for person in dict.fromkeys(p for p in players.values() if isinstance(p, int)):
        if person not in seating.values() and (spare := _spare_seats(seating)):
            seating[spare[0]] = person
    return seating


def _player(game: AnyGame, wish: str) -> Player:
    return _WORDS[fold(wish)] if fold(wish) in _WORDS else policy(game, wish).name


def _sides(game: AnyGame) -> list[list[int]]:
    sides: dict[int, list[int]] = {}
    for seat in playable(game):
        sides.setdefault(game.side_of[seat], []).append(seat)
    return list(sides.values())


def _valid(game: AnyGame, player: Player) -> Player:
    """A style of one system means nothing in another."""
    try:
        return policy(game, player).name if isinstance(player, str) else player
    except InputError:
        return BEST.name


def _spare_seats(seating: Mapping[int, Player]) -> list[int]:
    """Open seats, then those whose holder has another, then the bots'."""
    players = list(seating.values())
    return [
        *(seat for seat, one in seating.items() if one is None),
        *(
            s
            for s, one in reversed([*seating.items()])
            if type(one) is int and players.count(one) > 1
        ),
        *(seat for seat, one in seating.items() if isinstance(one, str)),
    ]
