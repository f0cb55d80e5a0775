"""A Bravo Combat encounter: two bravos and the house rules."""

from typing import Literal

from pydantic import Field, model_validator

from tiltyard.engine import Combatant, HouseRules, Setup

MOST_FIGHT_DICE = 20


class Duellist(Combatant):
    fight_dice: int = Field(
        default=3, ge=1, le=MOST_FIGHT_DICE, description="Skill and staying power in one (FD)."
    )
    warmed_up: bool = Field(
        default=False, description="True: starts at Poise 6, and does not roll for it."
    )


class BravoRules(HouseRules):
    initiative: Literal["each-round", "once"] = Field(
        default="each-round",
        description='When the order is settled. "once": the first round settles it for good.',
    )
    press_against: Literal["starting", "current"] = Field(
        default="starting",
        description="Which number of Fight Dice a pressing die must not exceed.",
    )
    poise_floor: int = Field(default=0, ge=0, le=1, description="Poise never drops below this.")
    warmed_up_poise: int = Field(
        default=6, ge=1, le=20, description="The Poise that a warmed-up bravo starts with."
    )
    die_sides: int = Field(default=6, ge=2, le=20, description="The sides on a Fight Die.")
    lowest_acts_first: bool = Field(
        default=True, description="False: the bravo with more Poise opens the round."
    )
    press_takes: int = Field(
        default=1, ge=0, le=6, description="The Poise that each successful pressing die removes."
    )
    free_press_on: int = Field(
        default=6, ge=1, le=21, description="The lowest face that earns a press after a retreat."
    )
    strike_takes: int = Field(
        default=1, ge=1, le=6, description="The Fight Dice that a landed strike removes."
    )
    strike_wins_ties: bool = Field(
        default=False, description="True: a strike that equals the opponent's Poise lands."
    )
    miss_costs: int = Field(
        default=1, ge=0, le=6, description="The Poise that a striker loses by missing."
    )


class BravoSetup(Setup):
    rules: BravoRules = Field(default_factory=BravoRules)
    combatants: tuple[Duellist, ...]

    @model_validator(mode="after")
    def _is_a_duel(self) -> "BravoSetup":
        if len(self.combatants) != 2:
            raise ValueError(f"a duel takes exactly two bravos, not {len(self.combatants)}")
        return self
