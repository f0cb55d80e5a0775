import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from rules.kit import figure, played

from tiltyard import InputError
from tiltyard.rules import Combatant, Figure, Rules, dice
from tiltyard.rules.dice import Written, written

BY_HAND = {
    "d6": ([6], lambda a: a),
    "2D6 + 3": ([6, 6], lambda a, b: a + b + 3),
    "1d20+-2": ([20], lambda a: a - 2),
    "d8+d6": ([8, 6], lambda a, b: a + b),
    "d8-d4-1": ([8, 4], lambda a, b: a - b - 1),
    "10-2d4": ([4, 4], lambda a, b: 10 - a - b),
    "0d6+2": ([], lambda: 2),
    "0d6kh+d4": ([4], lambda a: a),
    "7": ([], lambda: 7),
    "4d6kh3": ([6] * 4, lambda *f: sum(f) - min(f)),
    "3d4kl2+1": ([4] * 3, lambda *f: sum(f) - max(f) + 1),
    "2d20kh": ([20] * 2, max),
    "2d20kl": ([20] * 2, min),
    "0-2d6kh": ([6] * 2, lambda *f: -max(f)),
    "2d4kh5": ([4] * 2, lambda *f: sum(f)),
    "2d4kh0": ([4] * 2, lambda *f: 0),
    "4d6>=4": ([6] * 4, lambda *f: sum(one >= 4 for one in f)),
    "3d6<=2+1": ([6] * 3, lambda *f: sum(one <= 2 for one in f) + 1),
    "2d6>=7": ([6] * 2, lambda *f: 0),
    "2d6>=1": ([6] * 2, lambda *f: 2),
    "3d6kh2>=5": ([6] * 3, lambda *f: sum(one >= 5 for one in sorted(f)[1:])),
    "2d6>=5+d8>=5": ([6, 6, 8], lambda *f: sum(one >= 5 for one in f)),
    "max(d8, d6)-1": ([8, 6], lambda a, b: max(a, b) - 1),
    "min(2d4, d6+1, 5)+d4": ([4, 4, 6, 4], lambda a, b, c, d: min(a + b, c + 1, 5) + d),
}


@pytest.mark.parametrize("notation", BY_HAND)
def test_the_odds_and_readings_are_those_of_every_throw(notation):
    (sides, total), roll = BY_HAND[notation], written(notation)
    throws = list(product(*(range(1, one + 1) for one in sides)))
    assert [roll.read(faces) for faces in throws] == [total(*faces) for faces in throws]
    ways = Counter(total(*faces) for faces in throws)
    assert dict(roll.outcomes) == {one: Fraction(n, len(throws)) for one, n in ways.items()}
    assert list(roll.throw(lambda its: its)) == sides


def exploded(sides, depth):
    if not depth:
        return [(face, Fraction(1, sides)) for face in range(1, sides + 1)]
    again = [(sides + value, chance / sides) for value, chance in exploded(sides, depth - 1)]
    return exploded(sides, 0)[:-1] + again


@pytest.mark.parametrize(
    ("notation", "sides", "total"),
    [
        ("d6!", [6], lambda a: a),
        ("d4!+d6!+2", [4, 6], lambda a, b: a + b + 2),
        ("max(d8!, d6!)-1", [8, 6], lambda a, b: max(a, b) - 1),
        ("2d4!kl", [4, 4], min),
        ("2d4!>=6", [4, 4], lambda a, b: (a >= 6) + (b >= 6)),
    ],
)
def test_exploding_dice(notation, sides, total):
    chances, roll, rng = Counter(), written(notation), random.Random(0)
    for (*values,) in product(*(exploded(one, dice.MOST_EXPLOSIONS) for one in sides)):
        both = values[0][1] * (values[1][1] if values[1:] else 1)
        chances[total(*(value for value, _ in values))] += both
    assert dict(roll.outcomes) == chances
    mean = float(sum(value * chance for value, chance in chances.items()))
    thrown = [roll.read(roll.throw(lambda its: rng.randint(1, its))) for _ in range(2000)]
    sampled = [roll.sample(rng) for _ in range(2000)]
    assert [sum(thrown) / 2000, sum(sampled) / 2000] == pytest.approx([mean, mean], rel=0.08)


def test_targets_count_how_many_a_total_reaches():
    roll = written("1d20+2", (12, 22))
    assert dict(roll.outcomes) == {0: Fraction(9, 20), 1: Fraction(10, 20), 2: Fraction(1, 20)}
    assert pickle.loads(pickle.dumps(roll)) is roll


@pytest.mark.parametrize(
    "notation",
    [
        *("", "d", "2d", "two dice", "2 3d6", "2d6 3", "2d6+", "d6d6", "2d6*2", "d6!!", "5d6>4"),
        *("1.5d6", "max()", "max(d6,)", "1+max(d6,d8)", "d" + "9" * 5000, "+" * 100_000),
    ],
    ids=lambda notation: notation[:14],
)
def test_what_is_no_roll_is_refused_with_examples(notation):
    with pytest.raises(InputError, match=r"^.{2,70} is not a roll\. Write dice as in 2d6\+3"):
        Written(notation)


@pytest.mark.parametrize(
    "notation",
    [
        *("d0", "10001d6", "d1001", "9000d6+9000d6", "101d6!", "10000d1000", "1000d100+d6"),
        *("100d100kh50", "100d6!", "max(900d6, d6)", "3d1000kh2"),
    ],
)
def test_dice_beyond_the_limits_are_refused_before_any_work(notation, monkeypatch):
    monkeypatch.setattr("icepool.d", None)
    with pytest.raises(InputError, match=r"limit|too many|at least one"):
        assert Written(notation).chances


def test_a_huge_pool_can_be_thrown_and_typed():
    roll = written("10000d6>=4")
    roll.check(faces := roll.throw(lambda sides: sides))
    assert roll.read(faces) == 10_000


class Thrower(Combatant):
    total: int = Figure(0)


class Throws(Rules[Thrower]):
    title = "Throws"

    def turn(self, me):
        me.total = self.roll(me, "d4!+d8+1", "for damage")


def test_a_script_gives_mixed_and_exploding_dice_in_order():
    assert figure(played(Throws, "roll 4 4 2 8; roll 3; roll 4"), "total") == [19, 8]


@pytest.mark.parametrize(
    ("script", "complaint"),
    [("roll 8 4", "a d4 has no 8"), ("roll 4 5", "a d4 has no 5"), ("roll 4 2", "each top face")],
)
def test_a_script_with_the_wrong_faces_is_refused(script, complaint):
    with pytest.raises(InputError, match=complaint):
        played(Throws, script)


@pytest.mark.parametrize("faces", [[4, 2], [1, 2, 3], [1] * 50_000, []], ids=len)
def test_too_few_or_too_many_faces_are_refused(faces):
    with pytest.raises(InputError, match=r"needs 2 faces.* in the order written, and another"):
        played(Throws).roll(faces)
