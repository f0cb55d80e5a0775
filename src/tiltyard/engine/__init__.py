"""What every system is written against. Knows no game."""

from tiltyard.engine.carry_over import worn_start
from tiltyard.engine.content import look_up, named
from tiltyard.engine.dice import Dice
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.events import NEW_ROUND, Event, Line, Names, Tell, ignore
from tiltyard.engine.game import Emblem, Game, Gauge, Rearrangement, Style, name_foes
from tiltyard.engine.names import fold, match
from tiltyard.engine.prompts import (
    Action,
    Choice,
    Machine,
    Over,
    Plans,
    Prompt,
    Result,
    Roll,
    Scene,
)
from tiltyard.engine.setup import Combatant, HouseRules, Model, Name, Setup, Title
from tiltyard.engine.view import View, own_choice
from tiltyard.engine.wording import counted, percent, side_label

__all__ = [
    "NEW_ROUND",
    "Action",
    "Choice",
    "Combatant",
    "Dice",
    "Emblem",
    "Event",
    "Game",
    "Gauge",
    "HouseRules",
    "InputError",
    "Line",
    "Machine",
    "Model",
    "Name",
    "Names",
    "Over",
    "Plans",
    "Prompt",
    "Rearrangement",
    "Result",
    "Roll",
    "Scene",
    "Setup",
    "Style",
    "Tell",
    "Title",
    "View",
    "counted",
    "fold",
    "ignore",
    "listing",
    "look_up",
    "match",
    "name_foes",
    "named",
    "own_choice",
    "percent",
    "side_label",
    "worn_start",
]
