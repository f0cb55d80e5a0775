"""Sealed plans at one position of a solved fight, as a planner is told of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tiltyard.engine.prompts import Action, Choice
from tiltyard.solver.patterns import Floats


class SealedPlans(NamedTuple):
    """The arrays have an axis for each planner. A side that plays `best` plans as one."""

    choices: Sequence[Choice]
    """Each planner's actions, as far as its policy considers them."""
    sides: Sequence[int]
    chances: Floats
    scores: Floats
    """Each side's score after each combination, with the side as a first axis."""

    def place_of(self, seat: int) -> int:
        return [choice.seat for choice in self.choices].index(seat)

    def mix(self, seat: int, sealed: Mapping[int, Action]) -> dict[Action, float]:
        """The chance of each plan that a seat may make, given those that its friends have made."""
        place = self.place_of(seat)
        actions = self.choices[place].actions
        weights = (self.chances * self._agreeing(place, sealed)).sum(axis=self._but(place))
        if not weights.any():
            # A friend has left best play, and the seat makes the most of that.
            scores = self.worth(seat, sealed, True)
            return {max(scores, key=scores.__getitem__): 1.0}
        shares = zip(actions, (weights / weights.sum()).tolist(), strict=True)
        return {action: share for action, share in shares if share}

    def worth(self, seat: int, sealed: Mapping[int, Action], is_best: bool) -> dict[Action, float]:
        """Score a seat's plans against the rivals' mix. Friends who play best fit in with each."""
        place = self.place_of(seat)
        side = self.sides[place]
        friends = tuple(at for at, its in enumerate(self.sides) if its == side)
        rivals = tuple(at for at, its in enumerate(self.sides) if its != side)
        expected = self.chances.sum(axis=friends, keepdims=True) * self.scores[side]
        together = expected.sum(axis=rivals, keepdims=True)
        agreeing = np.broadcast_to(self._agreeing(place, sealed), together.shape)
        if is_best:
            scores = together.max(axis=self._but(place), where=agreeing, initial=0)
        else:
            scores = together.mean(axis=self._but(place), where=agreeing)
        return dict(zip(self.choices[place].actions, scores.clip(0, 1).tolist(), strict=True))

    def _agreeing(self, place: int, sealed: Mapping[int, Action]) -> np.ndarray:
        """Mark the combinations in which each of a planner's friends keeps to its sealed plan."""
        agreeing = np.ones([1] * len(self.choices), bool)
        for at, (seat, actions) in enumerate(self.choices):
            is_friend = at != place and self.sides[at] == self.sides[place]
            if is_friend and seat in sealed:
                kept = np.array([str(action) == str(sealed[seat]) for action in actions])
                agreeing = agreeing & np.expand_dims(kept | ~kept.any(), self._but(at))
        return agreeing

    def _but(self, place: int) -> tuple[int, ...]:
        return tuple(at for at in range(len(self.choices)) if at != place)
