"""A Bleak encounter: Harbingers, Foes and the house rules."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from tiltyard.engine import Combatant, HouseRules, Setup
from tiltyard.engine.text import fold

Loadout = Literal["none", "bulwark", "brutal", "swift"]

MOST_HIT_BOXES = 100


class Harbinger(Combatant):
    side: Literal["harbingers"] = Field(description="The players' side.")
    hit_boxes: int = Field(
        default=3, ge=1, le=MOST_HIT_BOXES, description="Out when all of them are filled."
    )
    loadout: Loadout = Field(
        default="none",
        description="Grants a Move: Block (bulwark), Heavy Attack (brutal), Quick Attack (swift).",
    )


class Foe(Combatant):
    side: Literal["foes"] = Field(description="The side that plays itself.")
    hit_boxes: int = Field(
        default=1, ge=1, le=MOST_HIT_BOXES, description="Out when all of them are filled."
    )
    boss: bool = Field(default=False, description="True: every Harbinger may face it each cycle.")


class BleakRules(HouseRules):
    stumble_above: int = Field(
        default=13, ge=12, le=40, description="Poise beyond this is a Stumble."
    )
    foe_holds_at: int = Field(
        default=10, ge=1, le=41, description="A Foe with this much Poise takes no more Hits."
    )
    critical_boxes: int = Field(
        default=2, ge=0, le=20, description="The Hit Boxes that a Critical Strike fills."
    )
    share_foes: bool = Field(
        default=False, description="True: every Foe can be faced by all, as a Boss can."
    )
    block_covers_stumble: bool = Field(
        default=True, description="False: a Harbinger who Blocks and Stumbles is struck in full."
    )
    split_criticals: bool = Field(
        default=True, description="False: neither track of a summons can hold a Critical."
    )
    spectre_absorbs: bool = Field(
        default=True, description="False: the Harbinger fills the Hit Boxes for a Spectre's loss."
    )
    strike_boxes: int = Field(
        default=1, ge=1, le=20, description="The Hit Boxes that an ordinary Strike fills."
    )
    block_boxes: int = Field(
        default=1, ge=0, le=20, description="How much smaller Block makes each Strike."
    )
    heavy_attack_boxes: int = Field(
        default=1, ge=0, le=20, description="How much larger Heavy Attack makes each Strike."
    )
    double_down_factor: int = Field(
        default=2, ge=1, le=10, description="What Double Down multiplies each Strike by."
    )
    double_down_hits: int = Field(
        default=1, ge=0, le=5, description="The Hits that Double Down forces before its Hold."
    )
    summons: bool = Field(default=True, description="False: no Spectre can be summoned.")
    foe_criticals: bool = Field(default=True, description="False: no Foe ever holds a Critical.")
    stumbles_bar: bool = Field(
        default=True, description="False: a Stumble does not bar the next Critical."
    )
    draws_bar: bool = Field(
        default=True, description="False: neither kind of Draw bars the next Critical."
    )
    draws_strike: bool = Field(default=True, description="False: a Draw fills no Hit Box.")
    foes_win_if_all_fall: bool = Field(
        default=True, description="False: the Harbingers win when nobody is left standing."
    )
    die_sides: int = Field(
        default=6,
        ge=3,
        le=12,
        description="The sides on every die. Its top face does the work of the 6.",
    )

    @model_validator(mode="after")
    def _two_dice_are_safe(self) -> "BleakRules":
        if self.stumble_above < 2 * self.die_sides:
            raise ValueError(
                f"two dice of {self.die_sides} sides could Stumble in the Clash. "
                f"Set stumble_above to {2 * self.die_sides} or more"
            )
        return self


def _side_in_any_case(table: object) -> object:
    if isinstance(table, dict) and isinstance(table.get("side"), str):
        return {**table, "side": fold(table["side"])}
    return table


Fighter = Annotated[
    Harbinger | Foe, Field(discriminator="side"), BeforeValidator(_side_in_any_case)
]


class BleakSetup(Setup):
    rules: BleakRules = Field(default_factory=BleakRules)
    combatants: tuple[Fighter, ...]
