"""Every number and switch of Kharon, open to change under `[rules]`."""

from typing import Annotated, Literal

from pydantic import Field

from tiltyard.engine import HouseRules

Factor = Annotated[float, Field(ge=0, le=100)]
Divisor = Annotated[float, Field(ge=0.01, le=1000)]
Points = Annotated[int, Field(ge=0, le=10_000)]
Frames = Annotated[int, Field(ge=0, le=100)]
Steps = Annotated[int, Field(ge=0, le=10)]
ActionPoints = Annotated[int, Field(ge=1, le=20)]


class KharonRules(HouseRules):
    hp_per_vitality: Factor = Field(default=1.5, description="HP for each point of Vitality.")
    sp_per_endurance: Factor = Field(default=2.33, description="SP for each point of Endurance.")
    stamina_cap: Points = Field(default=40, description="Where SP stop growing.")
    stamina_cap_on: Literal["endurance", "points"] = Field(
        default="endurance", description="Whether the cap limits Endurance, or the SP themselves."
    )
    fp_per_attunement: Factor = Field(default=4.04, description="FP for each point of Attunement.")
    slots_per_attunement: Factor = Field(
        default=0.1, description="Spell slots for each point of Attunement."
    )
    base_load: Points = Field(default=40, description="Added to Endurance for the maximum load.")
    base_iframes: Frames = Field(default=1, description="I-frames before Adaptability adds any.")
    adaptability_per_iframe: Divisor = Field(
        default=10, description="Adaptability needed for each further i-frame."
    )
    max_iframes: Frames = Field(default=5, description="The most i-frames that anybody has.")
    base_dodge_distance: Steps = Field(
        default=1, description="Steps in a dodge before Adaptability adds any."
    )
    adaptability_per_dodge_square: Divisor = Field(
        default=20, description="Adaptability needed for each further step of a dodge."
    )
    max_dodge_distance: Steps = Field(default=3, description="The most steps in any dodge.")
    heavy_load_percent: Points = Field(
        default=70, description="Above this share of the maximum load, nobody runs."
    )
    heavy_load_iframes: Frames = Field(default=1, description="I-frames lost to a heavy load.")
    overload_percent: Points = Field(
        default=100, description="Above this share of the maximum load, nobody runs or dodges."
    )
    resistance_per_point: Divisor = Field(
        default=20, description="Resistance needed to take one point off each hit."
    )
    min_damage: Points = Field(default=1, description="What Resistance always leaves of a hit.")

    move_distance: Steps = Field(default=1, description="Steps in a move.")
    run_distance: Steps = Field(default=2, description="Steps in a run.")
    run_sp: Points = Field(default=4, description="SP that a run costs.")
    dodge_sp: Points = Field(default=6, description="SP that a dodge costs.")
    move_regain: Points = Field(default=2, description="SP regained by a move or a change of grip.")
    wait_regain: Points = Field(default=6, description="SP regained by waiting.")
    move_ap: ActionPoints = Field(default=1, description="AP of a move.")
    run_ap: ActionPoints = Field(default=1, description="AP of a run.")
    dodge_ap: ActionPoints = Field(default=1, description="AP of a dodge.")
    grip_ap: ActionPoints = Field(default=1, description="AP of a change of grip.")
    wait_ap: ActionPoints = Field(default=1, description="AP of waiting.")

    max_rounds: int | None = Field(
        default=None, ge=1, le=10_000, description="The fight is a draw after this many rounds."
    )
    friendly_fire: bool = Field(default=True, description="Attacks hit allies in their zones.")
    public_windups: bool = Field(
        default=True, description="Everybody sees what a committed combatant is winding up."
    )
    backstab: Points = Field(
        default=0, description="Ours: extra damage for striking from squarely behind."
    )
