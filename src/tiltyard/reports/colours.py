"""The sides' colours in charts and on paper, which are those that they wear on the board."""

from tiltyard.engine.game import AnyGame
from tiltyard.engine.markup import side_class

SIDES = ("#2f62a3", "#b23a30", "#37784b", "#7a4a9c", "#9a6c10", "#1a767d")


def side_colours(game: AnyGame) -> dict[str, str]:
    return {
        side: SIDES[int(side_class(game, number).removeprefix("side-"))]
        for number, side in enumerate(game.sides)
    }
