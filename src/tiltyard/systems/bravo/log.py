"""The longer sentences of the log, each with the rule behind what happened."""

from collections.abc import Sequence

from tiltyard.engine import listing

FATES = {"kill": "kills", "knock-out": "knocks out", "humiliate": "humiliates"}
UNLESS_PARRIED = "plays a card."
"""The end of the sentence about a strike whose outcome waits for an answer."""


def fight_dice(count: int) -> str:
    return f"{count} Fight {'Die' if count == 1 else 'Dice'}"


def took_guard(name: str, poise: int, warmed_up: bool) -> str:
    why = "having warmed up" if warmed_up else "the highest face rolled"
    return f"{name} starts at Poise {poise}, {why}."


def tossed(tied: Sequence[str], drawn: int) -> str:
    equals = f"{listing(tied, 'and')} have equal Poise"
    if drawn == len(tied):
        return f"{equals}, and that face is nobody's: toss again."
    return f"{equals}, and the toss puts {tied[drawn]} ahead."


def lined_up(order: Sequence[tuple[str, int]], lowest_first: bool) -> str:
    """Explain an order, which is given as each bravo's name and Poise."""
    if len(order) > 2:
        line = ", ".join([f"{name} ({poise})" for name, poise in order])
        return f"The order, by {'rising' if lowest_first else 'falling'} Poise: {line}."
    (first, poise), (_, other_poise) = order
    if poise == other_poise:
        return f"{first} acts first, by the toss that breaks a tie in Poise."
    return f"{first} acts first, having the {'lower' if lowest_first else 'higher'} Poise."


def pressed(name: str, successes: int, highest: int, foe: str, before: int, after: int) -> str:
    if not successes:
        return f"{name}'s press comes to nothing: no die shows {highest} or less."
    dice = "1 die shows" if successes == 1 else f"{successes} dice show"
    fall = f"falls from {before} to" if after < before else "stays at"
    return f"{name} presses: {dice} {highest} or less, so {foe}'s Poise {fall} {after}."


def retreated(name: str, highest: int, before: int, may_press: bool) -> str:
    earned = f", and the {highest} earns a press at once" if may_press else ""
    if highest > before:
        return f"{name} retreats: Poise rises from {before} to {highest}, the highest face{earned}."
    return f"{name} retreats: Poise stays at {before}, since no face is higher{earned}."


def struck(name: str, needed: int, foe: str, before: int, after: int) -> str:
    loss = f"{foe} loses {fight_dice(before - after)} and has {after or 'none'} left"
    return f"{name}'s strike needed {max(needed, 1)} or more, and lands: {loss}."


def missed(name: str, needed: int, before: int, after: int) -> str:
    cost = f"a miss costs the striker Poise, {before} to"
    cost = cost if after < before else "the striker's Poise stays at"
    return f"{name}'s strike needed {needed} or more, and misses: {cost} {after}."


def moved(name: str, figure: str, before: int, after: int) -> str:
    if after == before:
        return f"The stunt leaves {name}'s {figure} at {after}."
    verb = "raises" if after > before else "lowers"
    return f"The stunt {verb} {name}'s {figure} from {before} to {after}."
