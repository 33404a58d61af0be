"""What turns a stretched spoken Envelope into a singing tone."""

from collections.abc import Sequence

import numpy as np

from studio.envelope import FLOOR, Envelope, band_centres
from studio.grid import ENVELOPE_RATE, SAMPLE_RATE
from studio.pitch import frame_times
from studio.score.model import Note
from studio.singer.melody import eased
from studio.singer.stretching import Warp
from studio.timing import frame_power

HERTZ = band_centres().astype(np.float32)
CLEAR = np.interp(HERTZ, [0, 2000, 6000], [-4, -3, -1]).astype(np.float32)  # noise under the pulses, in nats
VOICED = np.interp(HERTZ, [3500, 6000], [1, 0]).astype(np.float32)
BREATHY = np.interp(HERTZ, [0, 1000, 3000], [-2.5, -0.8, 0.3]).astype(np.float32)
INHALE_SECONDS, INHALE_LEVEL = 0.3, -3.6  # and nats under the vowel that follows
SWELL = 1.5  # decibels over a long note
MOST_LIFT = 5.5  # times the gain of a phrase's middling note


def singing(envelope: Envelope, f0: np.ndarray, held: np.ndarray, breathiness: float) -> Envelope:
    """Held vowels lose the roughness of speech, and the first formant rises with a note that passes it."""
    held = held.astype(np.float32)[:, None]
    whole = envelope.total  # a creaky vowel is mostly noise
    voice = envelope.harmonic + held * VOICED * (whole - envelope.harmonic)
    risen = np.maximum.accumulate(voice, axis=1)
    under_note = eased((1.5 - HERTZ / f0[:, None]) / 0.4).astype(np.float32)
    harmonic = voice + under_note * (risen - voice)
    noise = envelope.noise + held * np.minimum(harmonic + CLEAR - envelope.noise, 0)
    if breathiness:
        noise = np.logaddexp(2 * noise, 2 * (harmonic + BREATHY + np.float32(np.log(breathiness)))) / 2
    return Envelope(harmonic, noise)


def framed(envelope: Envelope, warp: Warp) -> Envelope:
    """Silence on either side of the sound, and a breath ahead of it where there is time."""
    times = frame_times(len(envelope.noise))
    inside = eased(np.minimum(times - warp.times[0], warp.times[-1] - times) / 0.015)
    bands = np.maximum(envelope.bands + np.log(inside + 1e-9).astype(np.float32)[:, None], FLOOR)
    gated = Envelope.from_bands(bands)
    start = warp.times[0] - 0.04 - INHALE_SECONDS
    if start < 0:
        return gated
    vowel = envelope.harmonic[min(int(warp.holds[0, 0] * ENVELOPE_RATE), len(times) - 1)]
    colour = np.convolve(np.pad(vowel, 4, "edge"), np.ones(9) / 9, "valid") + np.log(
        HERTZ.clip(50, 2000) / 2000
    )
    arch = np.sin(np.pi * ((times - start) / INHALE_SECONDS).clip(0, 1) ** 1.5)
    inhale = colour + INHALE_LEVEL + np.log(arch + 1e-9)[:, None]
    return Envelope(gated.harmonic, np.maximum(gated.noise, inhale).astype(np.float32))


def levelled(
    audio: np.ndarray, notes: Sequence[Sequence[Note]], warp: Warp, rms: float, expression: float
) -> np.ndarray:
    """Each note at its written dynamic, whatever its vowel and pitch. Long ones swell a little."""
    power = frame_power(audio)
    times, gains = [], []
    for syllable, (first, last) in zip(notes, warp.holds, strict=True):
        for note in syllable:
            start, end = np.clip([note.start + 0.02, note.end - 0.04], first, last)
            frame = min(int(start * ENVELOPE_RATE), len(power) - 1)
            heard = np.sqrt(power[frame : max(int(end * ENVELOPE_RATE), frame + 3)].mean() + 1e-10)
            swell = expression * SWELL * min(max(end - start - 0.3, 0), 1) * np.array([-0.6, 0.4, -0.6])
            times += [start, (start + end) / 2, end]
            gains += list(rms / heard * 10 ** ((note.level + swell) / 20))
    bounded = np.minimum(gains, MOST_LIFT * np.median(gains))
    curve = np.interp(frame_times(len(power)), np.maximum.accumulate(times), bounded)
    curve = np.convolve(np.pad(curve, 2, "edge"), np.ones(5) / 5, "valid")
    return audio * np.interp(frame_times(len(audio), SAMPLE_RATE), frame_times(len(curve)), curve).astype(
        np.float32
    )
