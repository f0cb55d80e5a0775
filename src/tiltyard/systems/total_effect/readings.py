"""The latest roll as any picture shows it. Shared by both games."""

from tiltyard.engine import View
from tiltyard.engine.game import AnyGame
from tiltyard.systems.total_effect.effect import Effect
from tiltyard.systems.total_effect.events import Struck

_MOST_READINGS = 4


def latest_readings(game: AnyGame, view: View) -> list[tuple[Struck, Effect, list[str]]]:
    """The attack, with each way that its dice were read and the names of those who read them so."""
    hits: list[Struck] = []
    for line in reversed(view.log):
        if isinstance(line.detail, Struck):
            hits.insert(0, line.detail)
        elif line.kind == "roll":
            break
    readers: dict[Effect, list[str]] = {}
    for hit in hits:
        readers.setdefault(hit.effect, []).append(game.names[hit.target])
    return [(hits[0], *reading) for reading in readers.items()][:_MOST_READINGS]
