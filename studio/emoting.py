"""Emotions at work: a feeling to an embedding."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from studio.emotion import MOODS, TOKEN_NAMES, Feeling, whisper_in
from studio.loading import shared_engine
from studio.nets.emotion import EMBEDDING

CROSS_FADE = 1.2  # tokens


@cache
@torch.no_grad()
def representatives() -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each name's embedding less the neutral one, and each mood's style attention (moods, heads, tokens)."""
    net = shared_engine().emotions
    typical = net.get_buffer("typical")
    moods, attention = net.embed(typical, torch.arange(len(MOODS), device=typical.device))
    apart = (torch.cat([moods, net.token_embeddings()]) - moods[0]).cpu().numpy()
    return dict(zip(MOODS + TOKEN_NAMES, apart, strict=True)), attention.cpu().numpy()


def embedding(feeling: Feeling) -> np.ndarray:
    parts = (strength * representatives()[0][name] for name, strength in feeling if name != "whisper")
    return sum(parts, np.zeros(EMBEDDING, np.float32))


def by_token(feelings: Sequence[Feeling], counts: Sequence[int]) -> np.ndarray:
    """(1 or tokens, EMBEDDING + 1), whisper last, from each feeling and the number of tokens that have it."""
    rows = np.array([[*embedding(feeling), whisper_in(feeling)] for feeling in feelings], np.float32)
    if len(set(feelings)) == 1:
        return rows[:1]
    from scipy.ndimage import gaussian_filter1d  # which would slow every start

    return gaussian_filter1d(rows.repeat(counts, axis=0), CROSS_FADE, axis=0)
