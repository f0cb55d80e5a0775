"""A small neural network that guesses each side's score.

One layer reads every combatant alike, and its results are added up by side. So what is learned of
one goblin holds for all, and for more of them. A second layer weighs each side against the rest.
"""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

import numpy as np

from tiltyard.bots.learning.chances import Floats
from tiltyard.bots.learning.inputs import Inputs, Layout

_WIDTH, _HEAD = 32, 48
LAYERS = ("each", "head", "lead")
_SURE_LEAD = 7
_STEPS_BETWEEN_TURNS = 25
_FRESHNESS = 0.02
"""The weight of the latest slope in a running mean of their squares."""


class Network:
    def __init__(self, layers: Sequence[Floats]) -> None:
        """The layers are copied. The last column of each is its bias, or the prior's weight."""
        self.layers = [np.array(layer, np.float32) for layer in layers]

    @classmethod
    def untrained(
        cls, layout: Layout, sample: Inputs, width: int = _WIDTH, joined: int = _HEAD
    ) -> "Network":
        """A network that gives the prior and nothing else."""
        rng = np.random.default_rng(0)

        def weights(outputs: int, inputs: int, size: float) -> Floats:
            return rng.normal(0, size / max(inputs, 1) ** 0.5, (outputs, inputs))

        each = [weights(width, len(sample.own), 1.4), weights(width, len(sample.shared), 0.5)]
        each.append(np.zeros((width, len(layout.names))))
        head = [weights(joined, 2 * width, 1.4), np.zeros((joined, 1))]
        return cls([np.hstack(each), np.hstack(head), np.eye(1, joined + 1, joined)])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "Network | None":
        return cls([arrays[name] for name in LAYERS]) if {*arrays} >= {*LAYERS} else None

    def arrays(self) -> dict[str, Floats]:
        return dict(zip(LAYERS, self.layers, strict=True))

    def digest(self) -> str:
        return blake2b(b"".join(layer.tobytes() for layer in self.layers)).hexdigest()

    def fits(self, other: "Network") -> bool:
        """Whether the two read the same inputs."""
        return self.inputs == other.inputs

    @property
    def inputs(self) -> int:
        return len(self.layers[0].T)

    def widened(self, places: Sequence[int]) -> "Network":
        """A copy that reads one more input before each of these places, and ignores it."""
        return Network([np.insert(self.layers[0], places, 0, axis=1), *self.layers[1:]])

    def scores(self, layout: Layout, inputs: Inputs) -> Floats:
        """Guess the scores, by side and fight."""
        return _scores(self._forward(layout, inputs)[-1])

    def _forward(self, layout: Layout, inputs: Inputs) -> tuple[Floats, Floats, Floats, Floats]:
        (first, second, last), (own, seats, size) = self.layers, inputs.own.shape
        names = own + len(inputs.shared)
        each = (first[:, :own] @ inputs.own.reshape(own, -1)).reshape(-1, seats, size)
        if len(inputs.shared):
            each += (first[:, own:names] @ inputs.shared)[:, None]
        each += (first[:, names:] @ layout.names)[..., None]
        np.maximum(each, 0, out=each)
        ours = each if layout.is_each_alone else layout.pooling @ each
        # The other sides are all the sides less this one, which saves listing them for each.
        for_ours, for_theirs = second[:, : len(each)], second[:, len(each) : -1]
        head: Floats = ((for_ours - for_theirs) @ ours.reshape(len(each), -1)).reshape(
            len(second), -1, size
        )
        head += (for_theirs @ ours.sum(axis=1) + second[:, -1:])[:, None]
        head = np.maximum(head, 0, out=head).reshape(len(second), -1)
        lead = (last[:, :-1] @ head).reshape(-1, size) + last[0, -1] * inputs.prior
        return each, ours, head, lead

    def slopes(
        self, layout: Layout, inputs: Inputs, targets: Floats, pull: float = 0
    ) -> list[Floats]:
        """The gradient of the cross-entropy with these scores, for each layer.

        Any lead beyond a sure one is drawn back, as hard as `pull` says.
        """
        (_, second, last), (own, _, size) = self.layers, inputs.own.shape
        each, ours, head, lead = self._forward(layout, inputs)
        both = np.concatenate([ours, ours.sum(axis=1, keepdims=True) - ours]).reshape(
            2 * len(each), -1
        )
        ahead = lead - lead.mean(axis=0)
        excess = ahead - ahead.clip(-_SURE_LEAD, _SURE_LEAD)
        d_lead = (_scores(lead) - targets + pull * excess) / size
        d_head = last[:, :-1].T * d_lead.reshape(1, -1) * (head > 0)
        d_ours, d_theirs = (second[:, :-1].T @ d_head).reshape(2, len(each), -1, size)
        d_ours += d_theirs.sum(axis=1, keepdims=True) - d_theirs
        d_each = (layout.pooling.T @ d_ours) * (each > 0)
        d_first = (
            d_each.reshape(len(each), -1) @ inputs.own.reshape(own, -1).T,
            d_each.sum(axis=1) @ inputs.shared.T,
            d_each.sum(axis=2) @ layout.names.T,
        )
        return [
            np.hstack(d_first),
            np.column_stack([d_head @ both.T, d_head.sum(axis=1)]),
            np.append(head @ d_lead.ravel(), (d_lead * inputs.prior).sum())[None],
        ]


def _scores(lead: Floats) -> Floats:
    odds = np.exp(np.maximum(lead - lead.max(axis=0), -30))
    return np.asarray(odds / odds.sum(axis=0))


class Optimiser:
    """Moves one layer against its slopes by SOAP: Adam, along the slopes' own principal axes.

    A fight's inputs are much alike, so plain Adam needs several times the steps.
    """

    def __init__(self, layer: Floats) -> None:
        self._layer, self._steps = layer, 0
        self._mean, self._square = np.zeros_like(layer), np.zeros_like(layer)
        self._spreads = [np.zeros((size, size), np.float32) for size in layer.shape]
        self._axes = [np.eye(size, dtype=np.float32) for size in layer.shape]

    def step(self, slope: Floats, rate: float) -> None:
        for spread, now in zip(self._spreads, (slope @ slope.T, slope.T @ slope), strict=True):
            spread += _FRESHNESS * (now - spread)
        if self._steps in (1, 3, 10) or not self._steps % _STEPS_BETWEEN_TURNS:
            old, self._axes = self._axes, [np.linalg.eigh(one)[1] for one in self._spreads]
            left, right = ((new.T @ was) ** 2 for new, was in zip(self._axes, old, strict=True))
            self._square = left @ self._square @ right.T
        (left, right), self._steps = self._axes, self._steps + 1
        self._mean += 0.1 * (slope - self._mean)
        self._square += _FRESHNESS * ((left.T @ slope @ right) ** 2 - self._square)
        # It begins gently, since its first steps would otherwise undo what is already known.
        rate *= (
            min(self._steps / 20, 1)
            * (1 - (1 - _FRESHNESS) ** self._steps) ** 0.5
            / (1 - 0.9**self._steps)
        )
        turned = left.T @ self._mean @ right / (np.sqrt(self._square) + 1e-6)
        self._layer -= rate * left @ turned @ right.T
