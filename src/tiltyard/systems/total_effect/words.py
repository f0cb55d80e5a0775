"""What menus and sheets say, why a typed action is refused, and what to warn a writer of."""

from typing import Any

from tiltyard.engine import View, fold, listing, side_label
from tiltyard.engine.forms import Card
from tiltyard.rules import foe_called, split_action
from tiltyard.systems.total_effect.rules import RowFight
from tiltyard.systems.total_effect.setup import Adventurer, Maneuver


def explain(game: RowFight, me: Adventurer, option: Any) -> str:
    match option:
        case "use", _, move:
            return game.blow(move).forecast
        case ("stay",):
            return _within_reach(game, me, me.place)
        case "step", place:
            return _within_reach(game, me, place)
    return RowFight.explain(game, me, option)


def _within_reach(game: RowFight, me: Adventurer, place: int) -> str:
    means = {
        f"{move.name} {foe}": game.blow(move).mean
        for foe in game.foes(me)
        for move in game.reaching(me, abs(foe.place - place))
    }
    if not means:
        return "no enemy in range"
    return f"then {listing(means)}; expect {'up to ' * (len(means) > 1)}{max(means.values()):.1f}"


def why_not(game: RowFight, view: View, seat: int, text: str) -> str | None:
    now = game.at(view.state)
    me, stepped = now.combatants[seat], now.next_step[0] != "turn"
    verb, _, rest = fold(text).partition(" ")
    order = split_action(text, [move.name for move in me.moves])
    if order and stepped:
        return _why_not_move(now, me, me.moves[order[0]], order[1])
    if order:
        return "A turn begins with `stay` or `step PLACE`, and the move comes after."
    if verb in ("stay", "step") and stepped:
        return f"{me} has taken a place for this turn, and now picks a move."
    if verb == "step":
        return _why_not_step(game, me.place, rest)
    if verb == "hold" and stepped:
        return "With an enemy in range a move must be used, unless must_attack is false."
    return None


def _why_not_step(game: RowFight, place: int, typed: str) -> str:
    if typed not in map(str, range(1, game.rules.places + 1)):
        return f"The places are numbered from 1 to {game.rules.places}."
    if int(typed) == place:
        return f"To remain at place {place}, type `stay`."
    distance = abs(int(typed) - place)
    return f"That is {distance} from place {place}, and a step covers at most {game.rules.stride}."


def _why_not_move(game: RowFight, me: Adventurer, move: Maneuver, whom: str) -> str:
    if isinstance(foe := foe_called(whom, me, game.combatants), str):
        return foe
    band = game.rules.band(abs(foe.place - me.place))
    where = band.title() if band else "beyond Far"
    return f"{foe} is {where}, and {move.name} reaches only {listing(map(str.title, move.ranges))}."


def warnings(game: RowFight) -> list[str]:
    found, places, game = [], game.rules.places, game.fresh_copy()
    for one in game.combatants:
        usable = {move for far in range(places) for move in game.reaching(one, far)}
        if not one.moves:
            found.append(f"{one} has no move, and so can never attack.")
        found += [
            f"{one}'s {move.name} can reach nobody: no distance in a row of {places} places is "
            f"{listing(map(str.title, move.ranges))}."
            for move in one.moves
            if move not in usable
        ]
    return found


def sheet_cards(game: RowFight, seat: int) -> list[Card]:
    game = game.fresh_copy()
    me = game.combatants[seat]
    cards = [Card(f"{me.name} · {side_label(me.side)}", {"HP": me.hp, "place": me.place})]
    for move in me.moves:
        figures = {"reaches": ", ".join(move.ranges).title(), "thresholds": list(move.thresholds)}
        cards.append(Card(move.name, figures, game.blow(move).forecast))
    return cards
