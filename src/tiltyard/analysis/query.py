"""The starting point of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tiltyard.analysis import prepared
from tiltyard.bots.inference import known_worlds
from tiltyard.bots.policies import by_side, plain_style
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import RoundCounter
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Over
from tiltyard.engine.seats import playable
from tiltyard.engine.stepping import begin, may_hide
from tiltyard.engine.view import Knowledge, View
from tiltyard.fight.fight import Fight
from tiltyard.fight.state import past_forced_choices
from tiltyard.fight.worlds import MANY_WORLDS, Worlds
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import BEST, Policy

if TYPE_CHECKING:
    from tiltyard.bots.learning.network import Network

EFFORTS = (0.01, 1000.0)


@dataclass(frozen=True)
class Query:
    game: AnyGame
    worlds: Worlds
    """Where the fight may stand, as far as whoever asks can tell."""
    rounds: int
    """How many rounds have begun."""
    named: tuple[Policy | None, ...]
    """The policy that was asked for on each side, if any was."""
    max_states: int | None
    known: Knowledge | None = None
    """What else whoever asks knows, in the middle of a fight."""

    @classmethod
    def of(
        cls, fight: Fight, policies: Mapping[str, str] | None, max_states: int | None
    ) -> "Query":
        """Ask about a fight as its next chooser sees it."""
        game, view = fight.encounter.game, choosers_view(fight)
        named = by_side(game, policies)
        # Whoever asks has the encounter, and so knows how it begins.
        if fight.over or not fight.now.turn:
            worlds = Worlds.only(fight.now.position)
        else:
            past = view.past
            if past is None and may_hide(game):
                past = fight.recalled(view)
            worlds = known_worlds(game, replace(view, past=past), MANY_WORLDS, named)
        return cls(game, worlds, view.rounds, named, max_states, view.knowledge)

    @classmethod
    def opening(
        cls, game: AnyGame, policies: Mapping[str, str] | None, max_states: int | None
    ) -> "Query":
        counter = RoundCounter()
        worlds = Worlds.only(begin(game, counter.tell))
        return cls(game, worlds, counter.rounds, by_side(game, policies), max_states)

    @classmethod
    def at(cls, game: AnyGame, position: Position, max_states: int | None) -> "Query":
        """Ask about a known position, with no policy named and with rounds counted from there."""
        return cls(game, Worlds.only(position), 0, by_side(game, None), max_states)

    def past_forced_choices(self) -> "Query":
        """Ask from where a table would first stop, so that one fight is always sampled alike."""
        if not self.worlds.certain:
            return self
        position = past_forced_choices(self.game, self.position, (counter := RoundCounter()).tell)
        if isinstance(position.question, Over):
            return self
        return replace(self, worlds=Worlds.only(position), rounds=self.rounds + counter.rounds)

    @property
    def position(self) -> Position:
        """Where the fight stands, if its `worlds` are certain."""
        return self.worlds.positions[0]

    @property
    def seat(self) -> int | None:
        """The seat that asks, if it has a choice to make."""
        return min(self.known.seats, default=None) if self.known else None

    @property
    def policies(self) -> tuple[Policy, ...]:
        """The policy that each side plays in a solution."""
        return tuple(named or BEST for named in self.named)

    @property
    def sampled_policies(self) -> tuple[Policy, ...]:
        """The policy that each side plays in an estimate."""
        return tuple(named or stand_in(self.game, self.policies) for named in self.named)

    @property
    def learners(self) -> list[int]:
        """The sides for which the self-taught bot has choices to make in an estimate."""
        return self.choosing(self.sampled_policies)

    def choosing(self, policies: Sequence[Policy]) -> list[int]:
        """The sides that have to think, under these policies."""
        sides = {self.game.side_of[seat] for seat in playable(self.game)}
        return [side for side in sorted(sides) if policies[side].picks != "evenly"]

    @property
    def mixes_solution_and_bot(self) -> bool:
        """Against `fast`, `best` plays from the solution of best against best, if there is one."""
        return {one.picks for one in self.policies} == {"best", "fast"}


def stand_in(game: AnyGame, policies: Sequence[Policy] | None = None) -> Policy:
    """The policy that plays an estimate's many fights for a side that was given none."""
    return BEST if _can_be_learned(game, policies) else plain_style(game)


def _can_be_learned(game: AnyGame, policies: Sequence[Policy] | None) -> bool:
    from tiltyard.bots.learning.learned import price_of_a_crowd

    return price_of_a_crowd(game, policies or [BEST] * len(game.sides)) is not None


def network_for(game: AnyGame, policies: Sequence[Policy] | None = None) -> "Network | None":
    """What the bot learns for playing, advising and reviewing a fight, if it can."""
    if prepared.read:
        return prepared.network(game)
    from tiltyard.bots.learning.learned import learned

    return learned(game, policies) if _can_be_learned(game, policies) else None


def checked_effort(effort: float) -> float:
    if not EFFORTS[0] <= effort <= EFFORTS[1]:
        raise InputError(f"effort must be from {EFFORTS[0]} to {EFFORTS[1]:g}, not {effort:g}.")
    return effort


def as_fight(subject: Encounter | Fight) -> Fight:
    return subject if isinstance(subject, Fight) else Fight(subject, seed=0)


def choosers_view(fight: Fight) -> View:
    """The view of the first seat that has yet to choose, or else a spectator's."""
    return fight.view([one.seat for one in fight.pending[:1]])
