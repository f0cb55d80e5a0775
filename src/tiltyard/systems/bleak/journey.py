"""Ours: made-up journeys, in outline. The generator picks how hard each stretch is."""

from functools import partial
from random import Random
from typing import Any

from tiltyard.engine.outline import Ladder, Outline

_HEROES = ("Ash", "Wren", "Corvin", "Sable", "Tace", "Merrow")
_LANDS = ("Drowned", "Cinder", "Sunless", "Salt", "Weeping", "Forsworn", "Moth-eaten")
_ROADS = ("Road", "Stair", "Marches", "Causeway", "Pilgrimage")
_PLACES = (
    "the lych-gate", "the dry cistern", "the toppled mill", "the ossuary", "the hanging orchard",
    "the bell foundry", "the ford", "the burnt library", "the leper's bridge", "the moot hall",
    "the tide caves", "the gibbet field", "the glassworks", "the old kennels", "the roofless nave",
    "the salt pans", "the watchtower", "the sunken market",
)  # fmt: skip
_FOES = ("Hollow", "Mourner", "Gaunt Hound", "Rust Knight", "Lamplighter", "Tithe-taker", "Wight")
_BOSSES = ("The Last Abbess", "The Tallow King", "The Unwed Duke", "Mother Bramble")
_SPRINGS = ("Yew", "Heron", "Widow's", "Pale", "Singing", "Moss")
_FINDS = ("amber-tear", "knucklebone", "grave-salt", "measured-breath")
_MOST_FINDS = 2
"""Each item held doubles the solver's work."""
_RUNGS = 12


def outline(rng: Random, stretches: int) -> Outline:
    places, springs = rng.sample(_PLACES, 3 * stretches), rng.sample(_SPRINGS, stretches)
    finds = rng.sample(_FINDS, _MOST_FINDS)
    ladders = [
        partial(
            _ladder,
            places[3 * number : 3 * number + 3],
            finds[number] if number < _MOST_FINDS else None,
            springs[number] if number < stretches - 1 else None,
        )
        for number in range(stretches)
    ]
    hero = {"name": rng.choice(_HEROES), "side": "harbingers", "loadout": "swift"}
    return Outline(f"The {rng.choice(_LANDS)} {rng.choice(_ROADS)}", hero, ladders)


def _ladder(places: list[str], find: str | None, spring: str | None, rng: Random) -> Ladder:
    """Each rung gives the Foes one more Hit Box. A stretch with no Spring ends in a Boss."""
    names = [*rng.sample(_FOES, 2), rng.choice(_FOES if spring else _BOSSES)]
    boxes, found_before = [0, 0, 1], rng.randrange(3)
    ladder = []
    for _ in range(_RUNGS):
        stops: list[dict[str, Any]] = []
        for number, (place, name) in enumerate(zip(places, names, strict=True)):
            if find and number == found_before:
                stops.append({"find": "Left by the wayside", "gains": {"items": [find]}})
            if boxes[number]:
                foe = {"name": name, "side": "foes", "hit_boxes": boxes[number]}
                boss = {"boss": True} if name in _BOSSES else {}
                stops.append({"fight": place.capitalize(), "foes": [foe | boss]})
        ladder.append([*stops, {"rest": f"The {spring} Spring"}] if spring else stops)
        grows = rng.randrange(3)
        # The last Foe of a stretch stays its greatest.
        boxes[grows if boxes[grows] < boxes[-1] else -1] += 1
    return ladder
