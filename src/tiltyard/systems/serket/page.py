"""The battlefield, for a browser."""

from pathlib import Path

from tiltyard.engine import View, markup
from tiltyard.systems.serket.hints import drawn_lines
from tiltyard.systems.serket.rules import Battle, Declare, SerketRules
from tiltyard.systems.total_effect import panels

_TEMPLATE = Path(__file__).with_name("board.html")


def draw(game: SerketRules, view: View) -> str:
    state: Battle = view.state
    choice = markup.own_choice(view)
    actions = choice.actions if choice else ()
    risks: dict[int, list[panels.Risk]] = {}
    for attack in (action for action in actions if isinstance(action, Declare)):
        for seat in attack.struck:
            forecast = game.forecast(state.turn, attack.attack, seat)
            risk = panels.risk(attack, forecast, state.hp[seat], seat == attack.target)
            risks.setdefault(seat, []).append(risk)
    return markup.render(
        _TEMPLATE,
        game,
        state=state,
        lines={side: drawn_lines(game, state, side) for side in reversed(range(len(game.sides)))},
        risks=risks,
        aims=panels.sole_aims(risks),
        last_roll=panels.last_roll(game, view),
    )
