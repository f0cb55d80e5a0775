"""A function of a word, applied to whole arrays of words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Memo:
    """It calls the function once for each distinct word, in rising order, and keeps the results."""

    def __init__(self, function: Callable[[int], Any], dtype: type, width: int = 1) -> None:
        """Each result is `width` numbers."""
        self._function = function
        self._results: NDArray[Any] = np.zeros((width, 16), dtype)
        # The last word is beyond any other, so that every search lands on one.
        self._words, self._places = np.array([np.iinfo(np.int64).max]), np.zeros(1, np.intp)

    def __len__(self) -> int:
        return len(self._words) - 1

    def __call__(self, words: NDArray[Any]) -> NDArray[Any]:
        """Give the results along a new first axis."""
        found = self._words.searchsorted(words)
        if (is_new := self._words.take(found) != words).any():
            self._add(np.unique(words[is_new]))
            found = self._words.searchsorted(words)
        return self._results.take(self._places.take(found), axis=1)

    def _add(self, words: NDArray[Any]) -> None:
        places = len(self) + np.arange(len(words))
        if places[-1] >= self._results.shape[1]:
            self._results = np.pad(self._results, ((0, 0), (0, places[-1])))
        results = np.array([*map(self._function, words.tolist())], self._results.dtype)
        self._results[:, places] = results.T
        at = self._words.searchsorted(words)
        self._words = np.insert(self._words, at, words)
        self._places = np.insert(self._places, at, places)
