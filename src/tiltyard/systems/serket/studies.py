"""Each class against the Fighter, and what a Defense is worth."""

from collections.abc import Iterator
from typing import Any

from tiltyard.engine.studies import Bout, Figures, Matchups, Study, by_name
from tiltyard.files.content import Library
from tiltyard.systems.serket.rules import LineBattle

_PARTY = 3
_ORDERS = {"Moving first": True, "Moving second": False}
_LOW_DEFENSES, _DEFENSE_GAP = range(5, 14), 3


def studies(game: LineBattle) -> Iterator[Study]:
    library = Library(game.setup.system, game.folder()).entries("classes")
    own = by_name((one.class_.name, one.name, one.class_) for one in game.combatants)
    # The encounter's own classes stand in for any of the same name.
    classes: dict[str, Any] = {name: name for name in library}
    classes |= {name: one.model_dump(mode="json", exclude_none=True) for name, one in own.items()}
    fighters = ["fighter"] * _PARTY
    yield Matchups(
        "Each class against the Fighter",
        f"The score of a party of {_PARTY} Fighters against another, with this class in its last "
        "Fighter's place. A duel would hide splash and the backline. Compare each class with the "
        "Fighter's own row. The figures of every class but the Fighter are ours.",
        ("Class", "Turn order"),
        {
            (name, order): _bout(game, [*fighters[1:], class_], fighters, first)
            for name, class_ in classes.items()
            for order, first in _ORDERS.items()
        },
        with_means=True,
        style="aggressive",
    )
    yield Matchups(
        "A mirror duel",
        "One Fighter against another. Nothing but the turn order tells them apart.",
        ("Class", "Turn order"),
        {
            ("fighter", order): _bout(game, ["fighter"], ["fighter"], first)
            for order, first in _ORDERS.items()
        },
        small=True,
    )
    yield _damage_by_defense(game)


def _bout(game: LineBattle, party: list[Any], rivals: list[Any], first: bool) -> Bout:
    sides = [("party", party), ("rivals", rivals)]
    combatants = [
        {"name": f"{side} {number}", "side": side, "class": class_}
        for side, classes in (sides if first else reversed(sides))
        for number, class_ in enumerate(classes, start=1)
    ]
    rules = game.rules.model_dump(mode="json")
    return Bout({"system": game.setup.system, "rules": rules, "combatants": combatants}, "party")


def _damage_by_defense(game: LineBattle) -> Figures:
    ladder = {(low, low + _DEFENSE_GAP) for low in _LOW_DEFENSES}
    defenses = sorted(ladder | {one.defense for one in game.combatants})
    rows = {"A plain attack": [game.rules.blow(game.rules, one, 0) for one in defenses]}
    for me in game.combatants:
        foe = next(one for one in game.combatants if one.side != me.side)
        targets = [foe.model_copy(update={"defense": defense}) for defense in defenses]
        for attack in me.attacks:
            blows = [game.blow(me, attack, target) for target in targets]
            if blows not in rows.values():
                rows[f"{me}'s {attack.name}"] = blows
    return Figures(
        "Damage by Defense",
        "The mean damage of one attack on one target. Attacks that roll alike share a row.",
        ("Attack", "The target's Defense"),
        {
            (name, f"{mid}/{high}"): blow.mean
            for name, blows in rows.items()
            for (mid, high), blow in zip(defenses, blows, strict=True)
        },
    )
