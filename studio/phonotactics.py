"""Which tokens follow which, in all ten languages: counts of short runs of them."""

import math
from functools import lru_cache

import numpy as np

ORDER = 8  # tokens in the longest run, which is kept as one number with a byte for each
DOUBT = 25.0  # counts' worth of trust in the next shorter run
UNSEEN = 0.01  # the chance of a token, with no counts at all
MASKS = np.array([256**length - 1 for length in range(ORDER + 1)], np.uint64)


def extended(run: int, token: int) -> int:
    """With one more token, and no more than ORDER. The empty run is 0."""
    return (256 * run + token + 1) % 256**ORDER


class Phonotactics:
    def __init__(self, runs: np.ndarray, counts: np.ndarray) -> None:
        """The runs are in order, from the empty one."""
        self._runs, self._counts = runs, counts
        self._seen = lru_cache(2**14)(self._endings)

    def _endings(self, run: int) -> list[float]:
        """How often its last 0, 1, 2, ... tokens occur."""
        endings = np.uint64(run) & MASKS[: (run.bit_length() + 15) // 8]
        at = self._runs.searchsorted(endings, "right") - 1
        return (self._counts[at] * (self._runs[at] == endings)).tolist()

    def score(self, run: int, token: int) -> float:
        """The log of the chance that this token comes next."""
        chance = UNSEEN
        for before, after in zip(self._seen(run), self._seen(extended(run, token))[1:], strict=False):
            chance = (after + DOUBT * chance) / (before + DOUBT)
        return math.log(chance)
