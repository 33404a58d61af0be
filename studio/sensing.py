"""The emotion that the encoder hears in a recording."""

import numpy as np
import torch

from studio.audio.input import Recording
from studio.cloner.reference import clips_of, kept
from studio.cloner.voices import listened
from studio.emotion import MOODS, TOKEN_NAMES
from studio.loading import shared_engine

MOST_HEARD = 3  # pieces of a reference, of a few seconds each
LEAST_SPEECH = 0.4  # seconds
LEAST_SHARE = 0.01


@torch.no_grad()
def sensed(recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    """The chance of each mood, and the style attention (moods, heads, tokens) on each mood's own set."""
    pieces, net = listened(kept(clips_of(recording, LEAST_SPEECH))[:MOST_HEARD]), shared_engine().emotions
    reference = torch.cat([net.hear(piece.described) for piece in pieces]).mean(0, keepdim=True)
    _, attention = net.embed(
        reference.expand(len(MOODS), -1), torch.arange(len(MOODS), device=reference.device)
    )
    return (2 * net.mood(reference)[0]).softmax(-1).cpu().numpy(), attention.cpu().numpy()


def token_strengths(chances: np.ndarray, attention: np.ndarray) -> dict[str, float]:
    """Each token's is its mood's chance, times the attention on it."""
    shares = zip(TOKEN_NAMES, (chances[:, None] * attention.mean(axis=1)).flatten().tolist(), strict=True)
    return {name: round(share, 2) for name, share in shares if share >= LEAST_SHARE}
