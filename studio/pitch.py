"""F0 curves. The synthesiser's never drops to zero: the Envelope says where there is voice."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, PITCH_RATE, SAMPLE_RATE

RESTING_F0 = 150.0  # hertz, for a stretch with no voice at all


def frame_times(frames: int, rate: float = ENVELOPE_RATE) -> np.ndarray:
    return (np.arange(frames) + 0.5) / rate


def bridged(times: np.ndarray, f0: np.ndarray, frames: int) -> np.ndarray:
    """F0 at each Envelope frame, gliding between the times at which it is known."""
    if not len(times):
        return np.full(frames, RESTING_F0, np.float32)
    return np.exp(np.interp(frame_times(frames), times, np.log(f0))).astype(np.float32)


def voiced(planned_f0: np.ndarray) -> np.ndarray:
    """Where a plan's F0 is a pitch, and not zero or on its way to or from zero."""
    sounding = planned_f0 > 25
    if not sounding.any():
        return sounding
    nearby = sliding_window_view(np.pad(planned_f0, 2), 5).max(axis=1)
    return sounding & (planned_f0 > 0.8 * nearby) & (planned_f0 > 0.5 * np.median(planned_f0[sounding]))


def unbroken(planned_f0: np.ndarray) -> np.ndarray:
    """A plan's F0 on the Envelope's grid, with its gaps bridged."""
    known = voiced(planned_f0)
    times = frame_times(len(planned_f0), PITCH_RATE)
    return bridged(times[known], planned_f0[known], len(planned_f0) * ENVELOPE_RATE // PITCH_RATE)


def turns_of(f0: np.ndarray) -> np.ndarray:
    """Pitch periods elapsed at each sample, in double precision."""
    samples = frame_times(len(f0) * ENVELOPE_HOP, SAMPLE_RATE)
    return np.cumsum(np.interp(samples, frame_times(len(f0)), f0)) / SAMPLE_RATE
