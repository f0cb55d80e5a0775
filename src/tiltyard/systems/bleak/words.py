"""What a menu says of each action, why a typed one is refused, and what to warn a writer of."""

from collections.abc import Iterator

from tiltyard.engine import View, counted, fold
from tiltyard.engine.forms import Card
from tiltyard.systems.bleak.items import ConfrontationWithItems, EngagementWithItems
from tiltyard.systems.bleak.round import PoiseTrack, hit_boxes
from tiltyard.systems.bleak.setup import Item

LOADOUT_FOR = {"block": "bulwark", "heavy-attack": "brutal", "quick-attack": "swift"}
_MOVES = ("no-move", *LOADOUT_FOR, "double-down", "summon")
_WHEN = {
    "clear-box": "while a Hit Box is filled",
    "reroll": "straight after a Hit",
    "lower-poise": "while there is Poise to lose, and past the limit only if it can save you",
    "lift-bar": "while your Clash dice show a Critical that the bar denied",
}


def purpose(item: Item) -> str:
    return {
        "clear-box": f"clear {hit_boxes(item.amount)}",
        "reroll": "reroll the last Hit",
        "lower-poise": f"lower your Poise by {item.amount}",
        "lift-bar": "make a barred Critical count",
    }[item.effect]


def item_cards(item: Item) -> Iterator[Card]:
    uses = "Once" if item.uses == 1 else f"{item.uses} times"
    yield Card(item.name, {}, f"{uses} between Springs, {purpose(item)}. {item.about}".strip())


def describe_item(game: ConfrontationWithItems, view: View, seat: int, action: str) -> str | None:
    for item, uses in game.pack(view.state, seat):
        if action == item.action:
            return f"{purpose(item)}; {counted(uses, 'use')} left"
    return None


def describe_in_round(round_: EngagementWithItems, me: PoiseTrack, verb: str) -> str | None:
    rules, lowest = round_.rules, round_.rules.stumble_above - me.poise + 1
    hits = 0 if me.critical else rules.double_down_hits
    forced = {0: "no Hit", 1: "one Hit"}.get(hits, f"{hits} Hits")
    risk = "every face Stumbles" if lowest == 1 else f"{lowest} or more Stumbles"
    return {
        "no-move": "take the Critical as it is" if me.critical else None,
        "block": f"Strikes fill {rules.block_boxes} fewer, both ways",
        "heavy-attack": f"Strikes fill {rules.heavy_attack_boxes} more, both ways",
        "double-down": f"{forced}, and Strikes ×{rules.double_down_factor} both ways",
        "hit": f"add a die; {'no face can Stumble' if lowest > me.die_sides else risk}",
        "hold": f"stay on {me.poise}",
    }.get(verb)


def why_not(game: ConfrontationWithItems, view: View, seat: int, text: str) -> str | None:
    if not (scene := view.position.scene):
        return _why_not_between_rounds(game.at(view.state), fold(text))
    assert isinstance(scene.rules, EngagementWithItems)
    round_ = scene.rules.at(view.scene_state)
    for item, uses in game.pack(view.state, seat):
        if fold(text) == fold(item.action):
            return _why_not_item(round_, item) if uses else "It has no uses left."
    return _why_not_in_round(round_, fold(text).replace(" ", "-"))


def _why_not_item(round_: EngagementWithItems, item: Item) -> str:
    if round_.used is not None or round_.move == "summon":
        return "A Round allows one item or Special Action, and none after a summons."
    return f"It is for your own turn, after the Move, {_WHEN[item.effect]}."


def _why_not_in_round(round_: EngagementWithItems, action: str) -> str | None:
    if round_.stumbled(round_.you) and round_.move != "summon":
        return "Your Poise is past the limit: use an item that can save you, or Stumble."
    if action in ("hit", "hold"):
        return "The Move comes first, even if it is no-move."
    if action not in _MOVES:
        return None
    if round_.next_step[0] != "make_a_move":
        return "A Round has one Move, straight after the Clash."
    if action in LOADOUT_FOR:
        return f"That Move needs the {LOADOUT_FOR[action]} loadout."
    if not round_.rules.summons:
        return "A house rule forbids summoning."
    return f"A summons needs a pair of 1s or of {round_.you.die_sides}s in the Clash."


def _why_not_between_rounds(game: ConfrontationWithItems, typed: str) -> str | None:
    if typed == "stand aside":
        return "One may stand aside only when there are too few free Foes to go round."
    for foe in game.all_foes:
        if typed == fold(f"lock-on {foe}"):
            return f"{foe} {'is out' if foe.out else 'has been faced in this cycle'}."
    return None if typed.startswith("lock on") else "A Round begins with a Lock On."


def warnings(game: ConfrontationWithItems) -> Iterator[str]:
    rules = game.rules
    free_stumble = rules.block_covers_stumble and rules.block_boxes >= rules.strike_boxes
    if free_stumble and any(one.loadout == "bulwark" for one in game.harbingers):
        yield (
            "As written, Block also cancels the Strike for a bulwark's own Stumble, so a bulwark "
            "can Block and Stumble on purpose to leave any Round unhurt. For a fight with risk "
            "in it, change a house rule: the fix command, or Fix in the workbench, finds which."
        )
    holds_at = max((game.foes_track(foe).holds_at for foe in game.all_foes), default=0)
    if holds_at > rules.stumble_above:
        yield (
            f"A Foe Holds at {holds_at} Poise but Stumbles above {rules.stumble_above}, "
            "so it never Holds: it Hits until it Stumbles."
        )
