"""For the table: a confrontation's basic strategy on one page."""

from tiltyard.engine.printables import Cribs, Face, Heading, Pages, Printable, Sign, Terms
from tiltyard.systems.bleak.items import ConfrontationWithItems
from tiltyard.systems.bleak.studies import studies

_SIGNS = {
    "hit": Sign("Hit", "middle"),
    "hold": Sign("Hold"),
    "no-move": Sign("–"),
    "block": Sign("Block", "light"),
    "heavy-attack": Sign("Heavy", "light"),
    "quick-attack": Sign("Quick", "light"),
    "double-down": Sign("Dbl", "dark"),
    "summon": Sign("Sum", "middle"),
}


def crib(game: ConfrontationWithItems) -> Pages:
    rules = game.rules
    reminders = {
        "–": "Make no Move.",
        "Dbl": "Double Down.",
        "Sum": "Summon a Spectre.",
        "Stumble": f"Poise above {rules.stumble_above}.",
        "Critical": f"1 and {game.harbingers_track(game.harbingers[0]).die_sides}, unless barred.",
    }
    holds = {foe.name: game.foes_track(foe).holds_at for foe in game.all_foes}
    if len({*holds.values()}) == 1:
        holds = {"The Foe": holds.popitem()[1]}
    reminders |= {name: f"Holds at {poise} or more." for name, poise in holds.items()}
    signs = dict(_SIGNS)
    for number, item in enumerate(game.harbingers[0].items, 1):
        signs[item.action] = Sign(f"#{number}", "dark")
        reminders[f"#{number}"] = f"Use {item.name}."
    blocks = (Cribs(list(studies(game)), signs), Heading("Key"), Terms(reminders, across=3))
    page = Face(game.setup.title or "Basic strategy", "crib", blocks)
    has_items = any(one.items for one in game.harbingers)
    ours = "The tables are Tiltyard's" + (", as are items." if has_items else ".")
    return Pages("Crib", ours, [page])


PRINTABLES = (Printable("crib", "One page of the Move to make, and when to Hit.", crib),)
