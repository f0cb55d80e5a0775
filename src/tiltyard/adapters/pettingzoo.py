"""Any encounter as a PettingZoo environment with action masks.

An agent is a combatant that has choices to make. The environment rolls the dice.
"""

import random
from collections.abc import Mapping
from os import PathLike
from typing import Any, ClassVar

import numpy as np

from tiltyard.adapters.encoding import Encoding
from tiltyard.engine.errors import IllegalActionError, InputError, listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Roll
from tiltyard.engine.seats import playable
from tiltyard.fight import saves
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter, load

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv, ParallelEnv
except ImportError as error:
    raise ImportError("This needs Tiltyard's extra: install tiltyard[pettingzoo].") from error

__all__ = ["env", "parallel_env"]

Source = Encounter | str | PathLike[str]
Observation = dict[str, Any]

_LARGEST = float(np.finfo(np.float32).max)
_MOST_FALSE_STARTS = 100
_MOST_ANSWERS = 100_000
"""This limit ends a fight whose rules count no rounds."""


class _FightEnv:
    """The base of both kinds of environment: the fight, its spaces and its rewards."""

    metadata: ClassVar[dict[str, Any]] = {"name": "tiltyard_v0", "render_modes": ["ansi"]}
    fight: Fight
    """The whole truth, secrets included: for logs and replays, never for an agent."""

    def __init__(
        self, encounter: Source, *, max_rounds: int | None = None, render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode cannot be {render_mode!r}. Give 'ansi' or None.")
        if max_rounds is not None and max_rounds < 1:
            raise InputError(f"max_rounds cannot be {max_rounds}. Give 1 or more.")
        self.encounter = encounter if isinstance(encounter, Encounter) else load(encounter)
        self.render_mode = render_mode
        self._max_rounds = max_rounds or self._game.round_limit()
        self._seats = {self._game.names[seat]: seat for seat in playable(self._game)}
        self._encoding, self._seeds = Encoding(self._game), random.Random()
        self.action_names, self.feature_names = self._encoding.actions, self._encoding.features
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.action_spaces = {name: spaces.Discrete(len(self.action_names)) for name in self._seats}
        self.observation_spaces = {name: self._new_observation_space() for name in self._seats}

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the fight as a save, since it holds the rules' functions and caches."""
        state = dict(vars(self))
        if "fight" in state:
            state["fight"] = saves.save(self.fight)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "fight" in state:
            self.fight = saves.restore(state["fight"], self.encounter)

    @property
    def _game(self) -> AnyGame:
        return self.encounter.game

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def legal_actions(self, agent: str) -> dict[int, str]:
        """Return the unmasked actions, as a player would type them."""
        legal = {} if self._truncated else dict(self.fight.pending)
        return self._encoding.menu(legal.get(self._seats[agent], ()))

    def observe(self, agent: str) -> Observation:
        mask = np.zeros(len(self.action_names), np.int8)
        mask[list(self.legal_actions(agent))] = 1
        view = self.fight.view([self._seats[agent]])
        return {"observation": self._encoding.observation(view), "action_mask": mask}

    def render(self) -> str | None:
        """Return this round's log, as a spectator reads it."""
        lines = self.fight.view().this_round()
        return "\n".join(line.text for line in lines) if self.render_mode else None

    def close(self) -> None:
        pass

    def _new_observation_space(self) -> spaces.Space[Any]:
        row = spaces.Box(-_LARGEST, _LARGEST, (len(self.feature_names),), np.float32)
        mask = spaces.Box(0, 1, (len(self.action_names),), np.int8)
        return spaces.Dict({"observation": row, "action_mask": mask})

    def _begin(self, seed: int | None) -> None:
        """Start a fight, and again if it ends before any choice: an episode must have a step."""
        if seed is not None:
            self._seeds.seed(int(seed))
        for _ in range(_MOST_FALSE_STARTS):
            self.fight = Fight(self.encounter, self._seeds.getrandbits(63))
            self._roll_on()
            if not self._ended:
                self.agents = list(self.possible_agents)
                return
        raise InputError(f"{self.encounter.title}: nobody has a choice to make.")

    def _roll_on(self) -> None:
        while isinstance(self.fight.question, Roll) and not self._truncated:
            self.fight.roll()

    def _action_text(self, agent: str, action: int | None) -> str:
        menu = self.legal_actions(agent)
        if action is None or int(action) not in menu:
            legal = listing(f"{number} ({text})" for number, text in menu.items())
            raise IllegalActionError(f"{agent} cannot take action {action}. Choose from {legal}.")
        return menu[int(action)]

    def _choosers(self) -> list[str]:
        return [self._game.names[choice.seat] for choice in self.fight.pending]

    @property
    def _truncated(self) -> bool:
        too_long = self.fight.now.rounds > self._max_rounds
        return not self.fight.over and (too_long or len(self.fight.journal) > _MOST_ANSWERS)

    @property
    def _ended(self) -> bool:
        return self.fight.over or self._truncated

    def _outcome(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """Return the rewards, terminations and truncations."""
        return (
            {agent: self._reward(agent) for agent in self.agents},
            dict.fromkeys(self.agents, self.fight.over),
            dict.fromkeys(self.agents, self._truncated),
        )

    def _reward(self, agent: str) -> float:
        """Return the side's final score, stretched to run from -1 to 1."""
        if not self._ended:
            return 0.0
        side = self._game.side_of[self._seats[agent]]
        if self.fight.winner is None:
            return 2.0 * self._game.no_winner_worth(side) - 1
        return 1.0 if self.fight.winner == self._game.sides[side] else -1.0


class TurnEnv(_FightEnv, AECEnv):  # type: ignore[misc]
    """One agent acts at a time. Simultaneous plans are sealed in turn, unseen by the others."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards, self.terminations, self.truncations = self._outcome()
        self._cumulative_rewards = dict(self.rewards)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.agent_selection = self._choosers()[0]

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self._ended:
            self._was_dead_step(action)
            return
        self.fight.act(self._seats[agent], self._action_text(agent, action))
        self._roll_on()
        self.rewards, self.terminations, self.truncations = self._outcome()
        self._cumulative_rewards = dict(self.rewards)
        self.agent_selection = (self.agents if self._ended else self._choosers())[0]


class PlansEnv(_FightEnv, ParallelEnv):  # type: ignore[misc]
    """Every agent acts at once. The action of one that has nothing to choose is ignored."""

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._begin(seed)
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, int]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise IllegalActionError("no fight is under way. Call reset first.")
        infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        plans = {}
        for agent in self._choosers():
            try:
                plans[agent] = self._action_text(agent, actions.get(agent))
            except IllegalActionError:
                # PettingZoo's own seed test ignores masks, so this cannot be an error.
                plans[agent] = infos[agent]["replaced_by"] = self.fight.actions()[agent][0]
        for agent, plan in plans.items():
            self.fight.act(self._seats[agent], plan)
        self._roll_on()
        result = self._observations(), *self._outcome(), infos
        if self._ended:
            self.agents = []
        return result

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.agents}


env, parallel_env = TurnEnv, PlansEnv
"""These are the names that PettingZoo's users expect."""
