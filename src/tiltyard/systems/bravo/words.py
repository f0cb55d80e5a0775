"""What a menu says of each action, why a typed one is refused, and what to warn a writer of."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tiltyard.engine import Action, fold, listing
from tiltyard.systems.bravo.corrections import WithCorrections
from tiltyard.systems.bravo.duel import Duellist
from tiltyard.systems.bravo.log import FATES, fight_dice


def explain(now: WithCorrections, me: Duellist, option: Any) -> str | None:
    rules = now.rules
    match option:
        case "press", *_:
            return f"each die of {now.press_needs(me)} or less takes {rules.press_takes} Poise"
        case ("retreat",):
            earning = rules.earning_faces
            return "roll for more Poise" + (earning and f"; any {earning} earns a press")
        case "strike", foe:
            if (needed := now.strike_needs(foe)) > rules.die_sides:
                return f"cannot land on Poise {foe.poise}"
            return "cannot miss" if needed <= 1 else f"lands on {needed} or more"
        case "stunt", card, _:
            parries = "The strike does not land. " if now.cards[card].when == "parry" else ""
            return f"{parries}{now.cards[card].effect_text}".strip()
        case ("decline",) if now.stage == "answer":
            return "take the blow, and " * ("parry" in now.next_step) + "keep the card"
        case ("decline",):
            return "do not press"
    return None


def why_idle(now: WithCorrections, card: int) -> str:
    """Say why a card cannot be played in this fight any more, if that is so."""
    if lacking := listing(now.setup.lacks(now.cards[card])):
        return f"no {lacking} here"
    return "played" if card in now.played else ""


def ways_to_play(card: int, options: Mapping[Action, Any]) -> list[str]:
    return [str(action) for action, option in options.items() if option[:2] == ("stunt", card)]


def why_not(
    now: WithCorrections, me: Duellist, text: str, options: Mapping[Action, Any]
) -> str | None:
    verb, _, rest = fold(text).partition(" ")
    if now.stage == "decide_fate":
        return f"{now.next_step[2]} is defeated, and their fate is yours to choose."
    if verb == "stunt":
        return _why_no_stunt(now, me, rest, options)
    if fold(text) in map(fold, FATES):
        return "Nobody is defeated yet, or their fate is already chosen."
    if verb not in ("press", "retreat", "strike", "decline"):
        return None
    if now.stage == "answer":
        return "This is a chance to answer the strike with a card, and nothing else."
    if verb == "decline":
        return "Only the press that a retreat earns, or a card in answer, can be declined."
    if verb == "press":
        return _why_no_press(now, me, rest)
    if now.stage == "press_at_once":
        return "The retreat has earned a press, and nothing else."
    return _why_not_them(now, me, rest) if verb == "strike" else "A retreat has no target."


def _why_no_press(now: WithCorrections, me: Duellist, rest: str) -> str | None:
    count = re.fullmatch(r"([0-9]{1,9})(?: (.*))?", rest)
    if me.poise and not (count and int(count[1])):
        return "Say how many dice to press with."
    if count and 0 < int(count[1]) <= now.most_to_press(me):
        return _why_not_them(now, me, count[2] or "")
    if me.poise < me.fight_dice:
        return f"A press rolls no more dice than the bravo's Poise, and {me}'s is {me.poise}."
    return f"{me} has only {fight_dice(me.fight_dice)}."


def _why_not_them(now: WithCorrections, me: Duellist, given: str) -> str | None:
    if not now.is_brawl:
        return "A duel has only one opponent, so leave the name out."
    target = next((one for one in now.combatants if fold(one.name) == given), None)
    if target is None:
        return f"Name the target: {listing(foe.name for foe in now.foes(me))}."
    if target.out:
        return f"{target} is already defeated."
    return f"{target} is on your own side." if target.side == me.side else None


def _why_no_stunt(
    now: WithCorrections, me: Duellist, rest: str, options: Mapping[Action, Any]
) -> str:
    for card in now.hands[me.seat]:
        stunt, actions = now.cards[card], ways_to_play(card, options)
        spelled = fold(stunt.name)
        if rest != spelled and not rest.startswith(f"{spelled} at "):
            continue
        if idle := why_idle(now, card):
            return f"{stunt.name} cannot be used: {'it has been ' * (idle == 'played')}{idle}."
        if not actions:
            return f"{stunt.name}: {stunt.timing_text} {stunt.needs_text}".strip()
        if actions == [f"stunt {stunt.name}"]:
            return f"{stunt.name} takes no name here."
        return _why_not_them(now, me, rest[len(f"{spelled} at ") :]) or stunt.needs_text
    held = [now.cards[card].name for card in now.hands[me.seat] if not why_idle(now, card)]
    return f"{me} holds {listing(held, 'and') or 'no card that can be played'}."


def warnings(game: WithCorrections) -> Iterator[str]:
    rules = game.rules
    for bravo in game.setup.combatants:
        if bravo.fight_dice >= rules.die_sides:
            dice = fight_dice(bravo.fight_dice)
            yield f"{bravo.name} starts with {dice}, so no face is too high for a press."
        for card in bravo.stunts:
            if lacking := listing(map(repr, game.setup.lacks(card)), "and"):
                yield f"{bravo.name} can never play {card.name}: the scenery lacks {lacking}."
    if not (rules.press_takes or rules.miss_costs):
        yield (
            "Neither a press nor a miss takes any Poise under these house rules, so Poise never "
            "falls, and a duel may never end."
        )
