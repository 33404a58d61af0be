"""Channels to mono, where a plain mean would halve a one-sided recording and cancel a miswired one."""

import numpy as np

_WINDOW = 0.05  # seconds over which a level is measured; new weights fade in over a tenth of it
_LIVELY = 3.0  # how far the level must rise above a block's quiet part, which hiss and hum never do
_OPPOSED = -0.3  # a correlation below this turns a channel over


class Mixer:
    """Adds channels in phase, scaled so that the strongest keeps its level, and leaves out idle ones.

    The weights follow all that has been heard so far, the block in hand included, so they soon settle.
    """

    def __init__(self, channels: int, rate: int) -> None:
        self._window = round(_WINDOW * rate)
        self._covariance = np.zeros((channels, channels))
        self._peaks = np.zeros(channels)
        self._lively = np.zeros(channels, bool)
        self._weights: np.ndarray | None = None

    def mix(self, block: np.ndarray) -> np.ndarray:
        """(samples, channels) to (samples,)."""
        if block.shape[1] == 1:
            return block[:, 0]
        channels = np.ascontiguousarray(block.T, np.float64)
        self._listen(channels)
        earlier, self._weights = self._weights, self._best_weights()
        mono = np.einsum("c,cn->n", self._weights, channels)
        if earlier is not None:
            change = np.einsum("c,cn->n", earlier - self._weights, channels[:, : self._window // 10])
            mono[: len(change)] += change * np.linspace(1, 0, len(change))
        return mono.astype(np.float32)

    def _listen(self, channels: np.ndarray) -> None:
        centred = channels - channels.mean(axis=1, keepdims=True)
        self._covariance += np.einsum("an,bn->ab", centred, centred)
        windows = np.array_split(centred, max(centred.shape[1] // self._window, 1), axis=1)
        levels = np.array([window.std(axis=1) for window in windows])
        self._peaks = np.maximum(self._peaks, levels.max(axis=0))
        self._lively |= levels.max(axis=0) > _LIVELY * np.quantile(levels, 0.2, axis=0)

    def _best_weights(self) -> np.ndarray:
        kept = self._lively | (self._peaks > 2 * self._peaks[self._lively].max(initial=0))
        if not kept.any():
            return np.full(len(kept), 1 / len(kept))
        power = self._covariance.diagonal()
        lead = np.argmax(power * kept)
        shared = self._covariance[lead]
        signs = np.where(shared < _OPPOSED * np.sqrt(power * power[lead]), -1.0, 1.0) * kept
        gain = power[lead] / max((signs * shared).sum(), power[lead])
        return signs * signs[kept.argmax()] * gain  # the first channel sets the polarity, whichever leads
