"""Runs small programs as the steps of one system, both in Python and as machine code."""

from itertools import count
from textwrap import indent

import tiltyard
from tiltyard.compiler import NotCompiledError
from tiltyard.compiler.batches import Walk
from tiltyard.engine.events import ignore

SYSTEM = '''
import itertools
from collections import Counter, deque
from enum import Enum
from typing import NamedTuple

from tiltyard.rules import Combatant, Figure, Resource, Rules
from tiltyard.rules.flow import Words

TABLE = {1: "one", 2: "two", "x": 3}
ODD = frozenset({1, 3, 5})
FAR = frozenset({-20, -7, 0, 1, 17})
WIDE = frozenset({-20, 99, 5000})
SHARED = [1, 2]


class Pair(NamedTuple):
    first: object
    second: object


class Suit(Enum):
    CUPS = 1
    COINS = 2


def doubled(value, extra=0):
    return value * 2 + extra


def add_to(items, value):
    items.append(value)


def twice(items):
    return sum(items), sum(items)


def tallied(items):
    seen = {}
    for one in items:
        seen[one] = seen.get(one, 0) + 1
    return sorted(seen.items())


class Fighter(Combatant):
    hp: int = Resource(9, "Hit points.", vital=True)
    poise: int = Figure(0, least=-3, most=6)
    luck: int = Figure(0, least=None)
    ready: bool = Figure(False)
    kit: tuple[object, ...] = Figure(())

    @property
    def power(self):
        return self.hp + self.poise

    def hurt(self, by=1):
        self.hp -= by
        return self.hp


class Tough(Fighter):
    def hurt(self, by=1):
        return super().hurt(by // 2) + 100


class Knight(Fighter):
    armour: int = 2

    @property
    def power(self):
        return super().power + self.armour

    def hurt(self, by=1):
        return super().hurt(by - self.armour)


class Giant(Knight, Tough):
    """After `Knight`, its `super()` is `Tough`."""

    height: int


class Base(Rules[Fighter]):
    combatants: tuple[Knight | Giant, ...]
    ticks: int = Figure(0)
    result: str = Figure("")

    def tick(self, value, *, by=1):
        self.ticks = (3 * self.ticks + by) % 1000
        return value


class Programs(Base):
    title = "Programs"
    example = """
        combatants = [{ name = "Ann", side = "red" }, { name = "Bo", side = "blue", height = 3 }]
    """

    def tick(self, value, *, by=2):
        return super().tick(value, by=by + 1)

    def noted(self, why: Words):
        return bool(why) + self.ticks

    def rest(self):
        self.roll(None, "d2", "to rest")

    def begin(self):
        number, (me, foe) = self.roll(None, "d100", "for a program"), self.combatants
'''

_files = count()


def system_of(programs, folder):
    """A game whose first roll picks one of some method bodies, counted from 1."""
    text = SYSTEM
    for number in range(1, len(programs) + 1):
        text += f"        if number == {number}:\n"
        text += f"            self.result = repr(self.program_{number}(me, foe))\n"
    text += "        self.go_to(self.rest)\n"
    for number, body in enumerate(programs, 1):
        # A method that touched no figure could be left to Python as a whole.
        text += f"\n    def program_{number}(self, me, foe):\n        foe.luck += 1\n"
        text += indent(body, " " * 8) + "\n"
    file = folder / f"programs{next(_files)}.py"
    file.write_text(text, "utf-8")
    tiltyard.load_system(file)
    return tiltyard.load(file.stem).game


def outcomes(programs, folder, rng):
    """Say of each program that it is the `same`, `refused`, or an `error` in both forms."""
    game = system_of(programs, folder)
    walk = None
    for number, program in enumerate(programs, 1):
        walk = walk or Walk(game, [None, None], None, [], merging=False)
        outcome = _outcome(game, walk, number, program, rng)
        walk = walk if outcome == "same" else None
        yield outcome


def _outcome(game, walk, answer, program, rng):
    state = game.start(ignore)
    while state.next_step != ("rest",):
        try:
            reached, fork, _ = walk.advanced(state._replace(answers=(*state.answers, answer)))
        except NotCompiledError:
            reached = None
        try:
            state = game.step(state, answer, ignore)
        except Exception:
            assert reached is None, program
            return "error"
        if reached is None:
            return "refused"
        dice = game.prompt(state).dice
        assert (reached, fork.dice) == (state, dice), program
        answer = dice.sample(rng)
    return "same"
