from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from tiltyard.engine import Dice, drawing
from tiltyard.engine.dice import seeded_faces


@pytest.mark.parametrize(
    "dice",
    [
        Dice(3),
        Dice(2, 4, lambda faces: "pair" if faces[0] == faces[1] else faces[1]),
        Dice.highest(4),
        Dice.successes(4, 6, range(1, 3)),
        Dice.successes(2, 6, range(7, 7)),
    ],
)
def test_chances_are_those_of_every_ordered_roll(dice):
    rolls = list(product(range(1, dice.sides + 1), repeat=dice.count))
    counted = Counter(map(dice.read, rolls))
    assert dict(dice.outcomes) == {key: Fraction(n, len(rolls)) for key, n in counted.items()}


def test_seeded_faces_are_fair_and_do_not_depend_on_grouping():
    faces = seeded_faces(5, 0, Dice(6000))
    assert all(880 < Counter(faces)[face] < 1120 for face in range(1, 7))
    assert seeded_faces(5, 10, Dice(3)) == faces[10:13]


@pytest.mark.parametrize("face", range(1, 7))
def test_a_drawn_die_has_its_pips(face):
    assert drawing.dice([face], 6, width=7).plain.count("●") == face


def test_dice_that_would_not_fit_become_numerals():
    assert drawing.dice([1, 6], 6, width=13).plain == "[1] [6]"
