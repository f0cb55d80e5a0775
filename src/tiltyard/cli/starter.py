"""TITLE: a combat system for Tiltyard. It works as it stands, so change it a little at a time.

tiltyard check FILE
tiltyard play NAME --system-file FILE
tiltyard odds NAME --system-file FILE --set rules.swing_hits_on=5
tiltyard serve --system-file FILE
"""

from typing import Any, NamedTuple

from pydantic import Field

from tiltyard.engine import (
    NEW_ROUND,
    Choice,
    Combatant,
    Dice,
    Game,
    HouseRules,
    Names,
    Over,
    Roll,
    Setup,
    Tell,
)

D6 = Dice(1, 6)


# What an encounter may say. Error messages, --set and the browser's forms all come from these.


class Fighter(Combatant):
    hp: int = Field(default=6, ge=1, le=50, description="The damage that puts them down.")


class Numbers(HouseRules):
    jab_hits_on: int = Field(default=2, ge=1, le=6, description="The least roll that lands a jab.")
    swing_hits_on: int = Field(default=5, ge=1, le=6, description="The same, for a swing.")
    swing_damage: int = Field(default=3, ge=1, le=50, description="A jab always deals 1.")


class Duel(Setup):
    rules: Numbers = Field(default_factory=Numbers)
    combatants: tuple[Fighter, ...] = Field(min_length=2, max_length=2)


class State(NamedTuple):
    """All that can change, and nothing that no longer matters. Use tuples, never lists."""

    hp: tuple[int, ...]
    seat: int = 0
    """Whose turn it is. Seats count the combatants from 0."""
    attack: str = ""
    """Chosen, and waiting for its roll."""


class Blow(NamedTuple):
    """An event: a sentence for the log."""

    seat: int
    attack: str
    damage: int

    def told(self, names: Names) -> str:
        result = f"deals {self.damage}" if self.damage else "misses"
        return f"{names[self.seat]}'s {self.attack} {result}."


class Rules(Game[Duel, State]):
    """Two fighters take turns. Each chooses a **jab** or a **swing**, and rolls a d6 to hit.

    A jab is nearly sure, and a swing hits hard. A fighter with no HP left has lost.
    """

    title = "TITLE"
    summary = "A sure jab or a wild swing, until one fighter is down."
    setup_model = Duel
    example = """
        title = "A first bout"

        [[combatants]]
        name = "Ada"
        side = "red"

        [[combatants]]
        name = "Bo"
        side = "blue"
        hp = 7
    """

    def start(self, tell: Tell) -> State:
        tell(NEW_ROUND)
        return State(tuple(fighter.hp for fighter in self.setup.combatants))

    def prompt(self, state: State) -> Choice | Roll | Over:
        """What the fight needs next. The rules never roll or ask for themselves."""
        if 0 in state.hp:
            loser = state.hp.index(0)
            return Over(self.sides[1 - loser], f"{self.names[loser]} is down.")
        if state.attack:
            return Roll(state.seat, D6, f"for the {state.attack}")
        return Choice(state.seat, ("jab", "swing"))

    def step(self, state: State, answer: Any, tell: Tell) -> State:
        """A new state, given the answer to that prompt: the action chosen, or the dice's total."""
        if not state.attack:
            return State(state.hp, state.seat, attack=answer)
        damage, target = self.damage(state.attack, answer), 1 - state.seat
        tell(Blow(state.seat, state.attack, damage))
        hp = list(state.hp)
        hp[target] = max(0, hp[target] - damage)
        if target == 0 and all(hp):
            tell(NEW_ROUND)
        return State(tuple(hp), target)

    def damage(self, attack: str, roll: int) -> int:
        rules = self.setup.rules
        if attack == "jab":
            return 1 if roll >= rules.jab_hits_on else 0
        return rules.swing_damage if roll >= rules.swing_hits_on else 0

    def status(self, state: State, seat: int) -> dict[str, Any]:
        """What the terminal and the browser show beside a fighter."""
        return {"hp": state.hp[seat]}
