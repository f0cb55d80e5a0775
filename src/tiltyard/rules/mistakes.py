"""Python's errors in a designer's rules, put in a designer's words."""

import linecache
import re
from collections.abc import Sequence
from pathlib import Path

from tiltyard.engine.errors import InputError, capitalised

_USES = {
    "roll": 'self.roll(me, "2d6", "to hit")',
    "roll_against": 'self.roll_against(me, "1d20", 12, "to hit")',
    "choose": 'self.choose(me, ("stand", "flee"))',
    "act": "self.act(me)",
    "foes": "self.foes(me)",
    "allies": "self.allies(me)",
    "side_with": "self.side_with(me)",
    "seal": "self.seal(planners, menus)",
    "say": 'self.say(f"{me} misses.")',
    "go_to": "self.go_to(self.damage, me, foe), with a method and then its arguments in order",
    "win": 'self.win(me.side, "The bridge is held.")',
}


def misused(verb: str) -> str:
    return f"{verb} is written as in {_USES[verb]}"


def explained(error: BaseException, lines_passed: Sequence[tuple[str, int]]) -> str | None:
    """Reword an error that the kit raised or that is often made with it. Any other gives None."""
    words = str(error).strip().partition("\n")[0]
    file, line = lines_passed[-1] if lines_passed else ("", 0)
    in_the_kit = Path(file).parent == Path(__file__).parent or file.startswith("<the actions")
    if (call := re.match(r"Flow\.(\w+)\(\) (missing|takes|got)", words)) and call[1] in _USES:
        return misused(call[1])
    if change := re.match(
        r"'tuple' object (has no attribute '(append|remove|pop)'|does not)", words
    ):
        done = f"has no {change[2]}" if change[2] else "cannot be changed in place"
        return f"A tuple {done}. Set the figure to a new one, as in me.cards = (*me.cards, card)"
    is_missing = isinstance(error, ModuleNotFoundError) and file
    if is_missing and Path(file).with_name(beside := f"{getattr(error, 'name', '')}.py").exists():
        return (
            f"{beside} cannot be imported, since this folder is not on Python's path. To vary "
            f'its system, write Parent = tiltyard.load_system(Path(__file__).with_name("{beside}"))'
            ". Its other classes are then in inspect.getmodule(Parent)"
        )
    if "type=frozen_instance" in str(error):
        return "A sheet or a house rule cannot change during a fight. Change a figure instead"
    if words == "name 'me' is not defined":
        return "Nobody is called me here. Make it a parameter, as in def strike(self, me, foe)"
    if isinstance(error, InputError):
        return capitalised(words)
    return words if in_the_kit and "raise " in linecache.getline(file, line) else None
