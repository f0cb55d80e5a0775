"""The house rules in force, as a report and a printout list them."""

from tiltyard.engine.files.fields import changed_rules
from tiltyard.engine.files.toml_text import assignment
from tiltyard.engine.game import AnyGame


def house_rules(game: AnyGame) -> list[str]:
    return [assignment(rule, value) for rule, value in changed_rules(game.setup.rules).items()]
