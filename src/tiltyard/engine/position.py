"""Where a fight stands: its state, and the question that it asks there."""

from collections.abc import Hashable
from typing import NamedTuple

from tiltyard.engine.prompts import Question, Scene


class Position(NamedTuple):
    state: Hashable
    question: Question
    """Its seats are the encounter's, even inside a scene."""
    scene: Scene | None = None
    inner: Hashable = None
    """The scene's own state."""

    @property
    def is_mid_scene(self) -> bool:
        return self.scene is not None and self.inner != self.scene.start

    @property
    def local_state(self) -> Hashable:
        """The state that the question came from."""
        return self.inner if self.scene else self.state
