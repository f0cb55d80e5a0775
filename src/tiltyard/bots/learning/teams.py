"""Friends who seal their plans as one, so that they can vary them and still fit together.

If each mixed its own plans, two who must take the same door could only agree on a fixed one.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Ints
from tiltyard.bots.learning.menus import Menu

LARGEST_MATRIX = 8192
MOST_COMBINATIONS = 128


class Team(NamedTuple):
    members: list[int]
    """The planners, by their places in the round. The first picks a combination for them all."""
    combinations: Ints
    """Each member's plan, by combination."""
    chances: Sequence[float] = ()
    """The chance of each, if that is settled."""


def teams_in(menus: Sequence[Menu]) -> list[Team]:
    """Join the friends who are free to choose, if that makes a round a small enough duel.

    Those who are held to a shortlist, or to a part of their menu, have too many plans to be joined.
    """
    groups, settled = defaultdict[object, list[int]](list), dict[object, Any]()
    for planner, (side, places, chances, legal, together) in enumerate(menus):
        if together:
            settled[side] = together
        if together or len(places) > 1:
            is_alone = not together and (chances or len(places) != legal)
            groups[(side, planner) if is_alone else side].append(planner)
    teams = [Team(groups[side], np.array([*mix]), [*mix.values()]) for side, mix in settled.items()]
    sizes = [
        len(settled.get(key, ())) or prod(len(menus[one].places) for one in group)
        for key, group in groups.items()
    ]
    if len(sizes) > 2 or max(sizes, default=0) > MOST_COMBINATIONS or prod(sizes) > LARGEST_MATRIX:
        return teams
    return teams + [
        Team(group, np.array(list(product(*(menus[one].places for one in group)))))
        for key, group in groups.items()
        if len(group) > 1 and key not in settled
    ]


def as_one(menus: Sequence[Menu], teams: Sequence[Team]) -> list[Menu]:
    """Give a team's first member all of its combinations, and the others nothing to choose."""
    joined = list(menus)
    for (first, *others), combinations, chances in teams:
        side, count = menus[first].side, len(combinations)
        joined[first] = Menu(side, range(count), chances, count)
        for one in others:
            joined[one] = Menu(side, [0], [1.0])
    return joined
