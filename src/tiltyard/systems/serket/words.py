"""What menus and sheets say, why a typed action is refused, and what to warn a writer of."""

from typing import Any

from tiltyard.engine import View, fold, listing, side_label
from tiltyard.engine.forms import Card
from tiltyard.rules import foe_called, split_action
from tiltyard.systems.serket.danger import kinds_in
from tiltyard.systems.serket.rules import LineBattle
from tiltyard.systems.serket.setup import Character, SerketAttack
from tiltyard.systems.total_effect.dice import TIERS


def explain(game: LineBattle, me: Character, option: Any) -> str:
    match option:
        case ("change-line",) if me.line == "back":
            return "move up to the frontline"
        case ("change-line",):
            return "fall back, out of reach of melee attacks on one target"
        case ("wait",):
            return "nothing else can be done"
        case "declare", attack, target:
            if (struck := game.struck(me, attack, target)) == [target]:
                return game.blow(me, attack, target).forecast
            whom: dict[str, list[Character]] = {}
            for foe in sorted(struck, key=lambda one: one is not target):
                whom.setdefault(game.blow(me, attack, foe).forecast, []).append(foe)
            return "; ".join(f"{listing(foes, 'and')}: {words}" for words, foes in whom.items())
    return LineBattle.explain(game, me, option)


def why_not(game: LineBattle, view: View, seat: int, text: str) -> str | None:
    now = game.at(view.state)
    me = now.combatants[seat]
    if fold(text) == "wait":
        return "Waiting is only for those who can do nothing else."
    if fold(text) == fold("change-line"):
        if game.rules.change_line:
            return f"{me} is the last of the frontline, and cannot leave it."
        return "Nobody changes line unless the house rule change_line is true."
    names = [attack.name for attack in me.attacks]
    if order := split_action(text, names):
        return _why_not_attack(now, me, me.attacks[order[0]], order[1])
    return f"{me} attacks with {listing(names)}." if names else None


def _why_not_attack(game: LineBattle, me: Character, attack: SerketAttack, whom: str) -> str:
    if not game.can_use(attack, me.line):
        return f"{me} is in the backline, and {attack.name} is a melee attack."
    if attack.area == "all":
        return f"The attack {attack.name} strikes every enemy, so it names no target."
    if isinstance(foe := foe_called(whom, me, game.combatants), str):
        return foe
    return f"{foe} is in the backline, and {attack.name} is a melee attack."


def warnings(game: LineBattle) -> list[str]:
    found, (game, kinds) = [], kinds_in(game)
    for me in game.combatants:
        foes = [foe for foe in set(kinds.values()) if foe.side != me.side]
        if not any(game.blow(me, attack, foe).mean for attack in me.attacks for foe in foes):
            found.append(f"{me} has no attack that can deal damage.")
    whose = "every" if game.rules.collapse == "both-sides" else "its"
    return found + [
        f"The {side_label(side)} has no frontline, so {whose} backline moves up at once."
        for side in game.sides
        if all(one.line == "back" for one in game.combatants if one.side == side)
    ]


def sheet_cards(game: LineBattle, seat: int) -> list[Card]:
    game = game.fresh_copy()
    me, dice = game.combatants[seat], game.resolution(game.combatants[seat])
    deals = ", ".join(f"{tier} {what}" for tier, what in zip(TIERS, dice.deals, strict=True))
    figures = {"HP": me.hp, "Resolve": me.resolve, "Defense": list(me.defense), "line": me.line}
    title = f"{me} · {me.class_.name} · {side_label(me.side)}"
    cards = [Card(title, figures, f"Rolls {dice.dice}d{dice.sides}: {deals}")]
    foes = sorted({foe.defense: foe for foe in game.combatants if foe.side != me.side}.items())
    for attack in me.attacks:
        odds = {f"Defense {list(its)}": game.blow(me, attack, foe).forecast for its, foe in foes}
        bonus = f", {attack.bonus:+}" if attack.bonus else ""
        cards.append(Card(attack.name, odds, f"{attack.range}, {attack.area}{bonus}"))
    return cards
