"""The starting point of an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass

from tiltyard.analysis.policies import Policy, by_side
from tiltyard.engine.encounter import Encounter
from tiltyard.engine.fight import Fight
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position


@dataclass(frozen=True)
class Situation:
    encounter: Encounter
    position: Position
    rounds: int
    chooser: int | None
    """The first seat that has yet to choose. The position is as that seat sees it."""
    policies: tuple[Policy, ...]
    max_states: int | None

    @classmethod
    def of(
        cls, subject: Encounter | Fight, policies: Mapping[str, str] | None, max_states: int | None
    ) -> "Situation":
        fight = subject if isinstance(subject, Fight) else Fight(subject, seed=0)
        first = [choice.seat for choice in fight.pending[:1]]
        view = fight.view(first)
        chosen = by_side(fight.encounter.game, policies)
        chooser = first[0] if first else None
        return cls(fight.encounter, view.position, view.rounds, chooser, chosen, max_states)

    @property
    def game(self) -> AnyGame:
        return self.encounter.game

    @property
    def best_meets_fast(self) -> bool:
        """Then it must be sampled, but `best` may play from the solution of best against best."""
        return {policy.picks for policy in self.policies} == {"best", "fast"}
