"""Price every shipped stunt card with the solver, and rewrite the tables in stunts.md."""

import os
import re
import tempfile
from pathlib import Path

import tiltyard
from tiltyard.systems.bravo.deck import deck

PAGE = Path(__file__).with_name("stunts.md")
DUELS = (2, 3, 4)
"""Each bravo's Fight Dice, in the mirror duels that a card is priced in."""
GROUPS = {
    "turn": "As your action",
    "parry": "Parries: when a strike would land on you, it does not",
    "riposte": "Ripostes: when a strike misses you",
    "follow-up": "Follow-ups: when your strike has landed",
}


def price(fight_dice, card=None, extra_dice=0):
    """The points of score, out of 100, that an advantage adds to an even duel."""
    holder = {"name": "A", "side": "holder", "fight_dice": fight_dice + extra_dice}
    rival = {"name": "B", "side": "rival", "fight_dice": fight_dice}
    holder["stunts"] = [card.name] if card else []
    scenery = card.scenery if card else []
    duel = {"system": "bravo", "scenery": scenery, "combatants": [holder, rival]}
    odds = tiltyard.odds(tiltyard.Encounter.from_dict(duel))
    if odds.method != "exact":
        raise SystemExit(odds.note)
    return 100 * (odds.win["holder"] + odds.no_winner / 2) - 50


def description(card):
    """A card's row, up to its prices."""
    rules = f"{card.needs_text} {card.effect_text}".strip()
    return f"| {card.name} | {', '.join(card.scenery)} | {rules} |"


def figures(prices):
    return "".join(f" {each:+.1f} |" for each in prices)


def tables():
    headings = "".join(f" {dice} v {dice} |" for dice in DUELS)
    ruling = "---:|" * len(DUELS)
    yield f"| for comparison |{headings}\n|---|{ruling}"
    yield f"| One more Fight Die |{figures(price(dice, extra_dice=1) for dice in DUELS)}"
    prices = {card: [price(dice, card) for dice in DUELS] for card in deck()}
    for when, title in GROUPS.items():
        yield f"\n### {title}\n\n| card | scenery | rules |{headings}\n|---|---|---|{ruling}"
        for card in sorted(prices, key=lambda card: -prices[card][DUELS.index(3)]):
            if card.when == when:
                yield description(card) + figures(prices[card])


def main():
    with tempfile.TemporaryDirectory() as folder:
        # An empty data folder keeps the user's own cards out of the page.
        os.environ.update(TILTYARD_DATA=folder, TILTYARD_CACHE=folder)
        text = "\n".join(tables())
    page = PAGE.read_text(encoding="utf-8")
    between_marks = r"(?s)(?<=<!-- prices -->\n).*(?=<!-- end -->)"
    PAGE.write_text(re.sub(between_marks, lambda _: f"\n{text}\n\n", page), encoding="utf-8")


if __name__ == "__main__":
    main()
