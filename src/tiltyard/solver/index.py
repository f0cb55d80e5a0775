"""Finding a state's node by a 128-bit digest, which is the same in every run."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard.engine.game import AnyGame
from tiltyard.rules.replay import OVER
from tiltyard.rules.state import flattened
from tiltyard.solver.series import Series, SeriesState

Digests = NDArray[np.uint64]
"""Two words for each state."""

_WORD = 2**64


def text_digests(states: Iterable[Hashable]) -> Digests:
    """Digest each state's text. One that equal states or other runs may not share is left out."""
    # States are all of one class, so a named tuple's slow field names would add nothing.
    texts = (tuple.__repr__(one) if isinstance(one, tuple) else repr(one) for one in states)
    steady = (one for one in texts if "frozenset({" not in one and " at 0x" not in one)
    # Joining millions of bytes objects would hold ten times their size at once.
    digests = np.fromiter((blake2b(one.encode(), digest_size=16).digest() for one in steady), "S16")
    return digests.view(np.uint64).reshape(-1, 2)


@lru_cache(maxsize=1 << 16)
def cell_digest(place: int, value: Hashable) -> tuple[int, int]:
    """A row's digest is the sum of its cells', so that NumPy can find millions at once."""
    digest = blake2b(repr((place, _without_switches(value))).encode(), digest_size=16).digest()
    return divmod(int.from_bytes(digest), _WORD)


def _without_switches(value: Any) -> Any:
    """Machine code does not tell True from 1."""
    if isinstance(value, tuple):
        return tuple(map(_without_switches, value))
    return int(value) if isinstance(value, bool) else value


def row_digest(number: int, row: Sequence[Hashable]) -> list[int]:
    """Digest a state of the fight that has this number in its series."""
    cells = cell_digest(-1, number), *map(cell_digest, range(len(row)), row)
    return [sum(half) % _WORD for half in zip(*cells, strict=True)]


def settled(game: AnyGame, state: Any) -> SeriesState | int:
    """Give the ending that a state of `Rules` is, or else the fight in which it goes on."""
    number, inner = state if isinstance(game, Series) else (0, state)
    if inner.next_step[0] != OVER:
        return SeriesState(number, inner)
    if not isinstance(game, Series):
        return (*game.sides, None).index(inner.next_step[1])
    if inner.next_step[1] != game.games[number].sides[0]:
        return 1
    return settled(game, game.following(state)) if game.games[number + 1 :] else 0


class Index:
    """Call it with a state to get its node. `by_rows` says how the digests were made.

    They may be those of a longer series, in which `skipped` fights come before the game's own.
    """

    def __init__(self, game: AnyGame, digests: Digests, by_rows: bool, skipped: int = 0) -> None:
        self._skipped = skipped
        self._game, self._digests, self.by_rows = game, digests, by_rows
        self._order = np.argsort(digests[:, 0])
        self._firsts = digests[self._order, 0]

    def __call__(self, state: Any) -> int | None:
        game, skipped = self._game, self._skipped
        if not self.by_rows:
            wanted = text_digests([SeriesState(state[0] + skipped, state[1]) if skipped else state])
        elif not isinstance(state, tuple):
            return None
        elif isinstance(found := settled(game, state), int):
            return found
        else:
            rules: Any = game.games[found.number] if isinstance(game, Series) else game
            row = flattened(found.state, len(rules.combatant_figures))
            wanted = np.array([row_digest(found.number + skipped, row)], np.uint64)
        return next((node for node in self.nodes(wanted).tolist() if node >= 0), None)

    def nodes(self, wanted: Digests) -> NDArray[np.intp]:
        """Give the node that has each of some digests, or else -1."""
        # Searches that come in order stay in the processor's cache.
        order, places = wanted[:, 0].argsort(), np.empty(len(wanted), np.intp)
        places[order] = self._firsts.searchsorted(wanted[order, 0])
        # Two states may share their first word. That three do is as unlikely as sharing both.
        nodes = self._order.take([places, places + 1], mode="clip")
        fits = (self._digests[nodes] == wanted).all(axis=2)
        return np.where(fits[0], nodes[0], np.where(fits[1], nodes[1], -1))
