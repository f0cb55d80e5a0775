"""What happens in a Total//Effect fight, in words."""

from typing import NamedTuple

from tiltyard.engine import Names
from tiltyard.systems.total_effect.effect import Effect


class Struck(NamedTuple):
    seat: int
    attack: str
    target: int
    effect: Effect
    hp: int
    """What the target has left."""

    def told(self, names: Names) -> str:
        return (
            f"{names[self.seat]}'s {self.attack} deals {self.effect.damage} to "
            f"{names[self.target]}, leaving {self.hp} HP: {self.effect.told()}."
        )


class Stepped(NamedTuple):
    seat: int
    origin: int
    place: int

    def told(self, names: Names) -> str:
        return f"{names[self.seat]} steps from place {self.origin} to place {self.place}."


class OutOfRange(NamedTuple):
    seat: int

    def told(self, names: Names) -> str:
        return f"{names[self.seat]} makes no attack: no move has an enemy in range."


class Fell(NamedTuple):
    seat: int

    def told(self, names: Names) -> str:
        return f"{names[self.seat]} is out, with no HP left."
