"""One battle of Risk, fought to the last army, as Osborne analysed it in 2003."""

from typing import Any, NamedTuple

from pydantic import Field

from tiltyard import engine
from tiltyard.engine import NEW_ROUND, Choice, Dice, Names, Over, Roll, Tell

THROWS = ("one die", "two dice", "three dice")
TOP_TWO = {count: Dice(count, 6, read=lambda faces: faces[::-1][:2]) for count in (1, 2, 3)}


class Force(engine.Combatant):
    armies: int = Field(default=5, ge=1, le=100, description="Not counting one left at home.")


class Battle(engine.Setup):
    combatants: tuple[Force, ...] = Field(min_length=2, max_length=2)


class State(NamedTuple):
    armies: tuple[int, int]
    dice: tuple[int, ...] = ()  # How many each has declared, the attacker first.
    attack: tuple[int, ...] = ()  # The attacker's two highest faces, once rolled.


class Losses(NamedTuple):
    attacker: int
    defender: int

    def told(self, names: Names) -> str:
        return f"{names[0]} loses {self.attacker}, and {names[1]} loses {self.defender}."


class Risk(engine.Game[Battle, State]):
    """The attacker, listed first, rolls up to three dice and the defender up to two.

    The highest are paired off, and each pair costs its loser an army. The defender wins ties.
    """

    title = "A Risk battle"
    summary = "Three dice against two, and ties to the defender."
    setup_model = Battle
    example = """
        title = "Five against five"
        combatants = [{ name = "Red", side = "attacker" }, { name = "Blue", side = "defender" }]
    """

    def start(self, tell: Tell) -> State:
        tell(NEW_ROUND)
        return State((self.setup.combatants[0].armies, self.setup.combatants[1].armies))

    def prompt(self, state: State) -> Choice | Roll | Over:
        if 0 in state.armies:
            loser = state.armies.index(0)
            return Over(self.sides[1 - loser], f"{self.names[loser]} has no army left.")
        if (seat := len(state.dice)) < 2:
            return Choice(seat, THROWS[: min(3 - seat, state.armies[seat])])
        seat = 1 if state.attack else 0
        return Roll(seat, TOP_TWO[state.dice[seat]], "to defend" if seat else "to attack")

    def step(self, state: State, answer: Any, tell: Tell) -> State:
        if len(state.dice) < 2:
            return state._replace(dice=(*state.dice, THROWS.index(answer) + 1))
        if not state.attack:
            return state._replace(attack=answer)
        won = [attack > defence for attack, defence in zip(state.attack, answer, strict=False)]
        tell(lost := Losses(won.count(False), won.count(True)))
        armies = state.armies[0] - lost.attacker, state.armies[1] - lost.defender
        if all(armies):
            tell(NEW_ROUND)
        return State(armies)

    def status(self, state: State, seat: int) -> dict[str, Any]:
        return {"armies": state.armies[seat]}
