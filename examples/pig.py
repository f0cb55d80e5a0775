"""Pig, the dice game that Neller and Presser solved in 2004."""

from typing import Any, NamedTuple

from pydantic import Field

from tiltyard import engine
from tiltyard.engine import NEW_ROUND, Choice, Dice, Over, Roll, Tell

ROLLS = [Roll(seat, Dice(1, 6), "for the pot") for seat in (0, 1)]
CHOICES = [Choice(seat, ("roll", "hold")) for seat in (0, 1)]


class Rules(engine.HouseRules):
    goal: int = Field(default=20, ge=1, le=200, description="The score that wins.")


class Table(engine.Setup):
    rules: Rules = Field(default_factory=Rules)
    combatants: tuple[engine.Combatant, ...] = Field(min_length=2, max_length=2)


class State(NamedTuple):
    seat: int
    mine: int
    theirs: int
    pot: int
    rolling: bool


class Pig(engine.Game[Table, State]):
    """Roll a die into the pot as often as you dare, then **hold** to bank it. A 1 loses the pot."""

    title = "Pig"
    summary = "Roll again, or bank what you have?"
    setup_model = Table
    example = """
        title = "Pig for two"
        combatants = [{ name = "Ann", side = "first" }, { name = "Ben", side = "second" }]
    """

    def __init__(self, setup: Table) -> None:
        super().__init__(setup)
        self.goal = setup.rules.goal

    def start(self, tell: Tell) -> State:
        tell(NEW_ROUND)
        return State(seat=0, mine=0, theirs=0, pot=0, rolling=True)

    def prompt(self, state: State) -> Choice | Roll | Over:
        seat, mine, _, pot, rolling = state
        if mine + pot >= self.goal:
            return Over(self.sides[seat], f"{self.names[seat]} reaches {self.goal}.")
        return ROLLS[seat] if rolling else CHOICES[seat]

    def step(self, state: State, answer: Any, tell: Tell) -> State:
        seat, mine, theirs, pot, rolling = state
        if answer == "roll":
            return State(seat, mine, theirs, pot, True)
        if rolling and answer != 1:
            return State(seat, mine, theirs, pot + answer, False)
        if seat == 1:
            tell(NEW_ROUND)
        banked = pot if answer == "hold" else 0
        return State(1 - seat, theirs, mine + banked, 0, True)

    def status(self, state: State, seat: int) -> dict[str, Any]:
        if seat == state.seat:
            return {"score": state.mine, "pot": state.pot}
        return {"score": state.theirs, "pot": 0}
