"""What a player can type besides an action."""

from typing import NamedTuple


class Order(NamedTuple):
    usage: str
    help: str


ORDERS = {
    "help": Order("help", "show how to play"),
    "rules": Order("rules", "read the rules, with this fight's house rules"),
    "sheet": Order("sheet [NAME]", "show a combatant's figures"),
    "log": Order("log", "tell the fight again from the start"),
    "undo": Order("undo", "take back the last choice or typed roll; the dice will not change"),
    "advice": Order("advice [on|off]", "show or hide the figure beside each choice"),
    "review": Order("review [all]", "grade the choices so far, and tell luck from skill"),
    "export": Order("export [FILE]", "print the fight as a script, or write it to a new file"),
    "quit": Order("quit", "leave; the fight is saved as it goes"),
}

KEYS = {
    "2": "take the menu's second row",
    "a few letters": "any abbreviation that fits one action: 'm d3 e' for 'move d3 east'",
    "NAME: ACTION": "a line of a script",
    "gm …": "a game master's correction; 'gm' alone lists the forms",
    "Tab, ↑, ↓": "complete, and step through the menu with a preview",
    "Esc": "clear the line",
}
