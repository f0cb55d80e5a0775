"""Write a system as plain methods that roll, choose and narrate over declared figures."""

from pydantic import Field

from tiltyard.engine import Dice, HouseRules, Model, Name, Setup, named
from tiltyard.rules.actions import action, style
from tiltyard.rules.cards import CardHolder, CardRules
from tiltyard.rules.figures import Cards, Combatant, Condition, Figure, FigureModel, Resource
from tiltyard.rules.orders import Ordering, alternating, by_side, highest_first, in_order
from tiltyard.rules.rules import Rules
from tiltyard.rules.scenes import SceneRules
from tiltyard.rules.state import State
from tiltyard.rules.typed import foe_called, refuse_twins, split_action

__all__ = [
    "CardHolder",
    "CardRules",
    "Cards",
    "Combatant",
    "Condition",
    "Dice",
    "Field",
    "Figure",
    "FigureModel",
    "HouseRules",
    "Model",
    "Name",
    "Ordering",
    "Resource",
    "Rules",
    "SceneRules",
    "Setup",
    "State",
    "action",
    "alternating",
    "by_side",
    "foe_called",
    "highest_first",
    "in_order",
    "named",
    "refuse_twins",
    "split_action",
    "style",
]
