"""A plan: what to render, as plain arrays on one time grid."""

from dataclasses import dataclass

import numpy as np

from studio.grid import CONTENT_RATE
from studio.text.script import PUNCTUATION
from studio.voice import Prompts

EDGE = "$"  # the token at either end of a pass, which holds the silence there
LEAD = 0.028  # seconds: the mean over where hiss and voicing start and stop


@dataclass(frozen=True)
class Plan:
    """One pass of the backbone. Edit it with `dataclasses.replace`, and the engine renders the edit."""

    symbols: str  # one character a token, EDGE at both ends
    durations: np.ndarray  # (tokens,) content frames of each
    content: np.ndarray  # (frames, 512)
    f0: np.ndarray  # (2 * frames,) hertz, near zero where unvoiced
    energy: np.ndarray  # (2 * frames,)
    style: np.ndarray  # (1, 256), or (frames, 256) to change along the way
    prompts: Prompts = ()  # of a cloned voice, by which the flow decoder corrects its Envelope
    feeling: np.ndarray | None = (
        None  # (1 or frames, 17) an emotion's embedding, then how far it is whispered
    )

    @property
    def boundaries(self) -> np.ndarray:
        """(tokens + 1,) seconds at which each token starts, and the last one ends."""
        return np.concatenate([[0], np.cumsum(self.durations)]) / CONTENT_RATE

    @property
    def heard(self) -> np.ndarray:
        """The same for the sound, which runs ahead: a symbol is heard during the token before its own."""
        return np.concatenate([[0], self.boundaries[:-1] - LEAD]).clip(0)


def paced(natural: np.ndarray, rates: np.ndarray | float) -> np.ndarray:
    """Whole frames for each token at these rates. None goes under a frame, so longer ones make up for it."""
    wanted = np.maximum(natural.round(), 1) / rates
    spare = np.maximum(wanted - 1, 0)
    share = max(wanted.sum() - len(wanted), 0) / max(spare.sum(), 1e-9)
    return 1 + np.diff(np.floor(np.cumsum(spare * share) + 0.5), prepend=0).astype(np.int64)


def spoken_tokens(symbols: str) -> np.ndarray:
    """False for the tokens that may hold a silence."""
    marks = np.array([symbol in PUNCTUATION + EDGE for symbol in symbols])
    return ~(marks | np.roll(marks, -1))


def sparing_pauses(symbols: str, rates: np.ndarray | float) -> np.ndarray:
    """The rates, with no slowing of tokens that hold a silence: the backbone would mutter in it."""
    return np.where(spoken_tokens(symbols), rates, np.maximum(rates, 1))
