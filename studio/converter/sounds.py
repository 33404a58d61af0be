"""The source's own sounds, put back where the listener does not know the language well."""

import numpy as np

from studio.envelope import SPEECH_BANDS, Envelope, band_centres, cosines
from studio.plan import Plan
from studio.text.script import PUNCTUATION

ENGLISH = set("AIWYOQTbdfhijklmnpstuvwzæðŋɑɒɔəɚɛɜɡɪɹɐʃʊʌʒʤʧθᵊᵻʔaːˈˌ $" + PUNCTUATION)
FOREIGN = (0.06, 0.14)  # shares of other symbols at which this starts, and is at its full amount
MOST = 0.85
TRACT = 0.25  # formants move by the ratio of the pitches to this power
RIPPLES = 30


def foreignness(plan: Plan) -> float:
    return float(np.interp(np.mean([symbol not in ENGLISH for symbol in plan.symbols]), FOREIGN, (0, MOST)))


def with_own_sounds(made: Envelope, source: Envelope, pitch_ratio: float, amount: float) -> Envelope:
    """How each of the source's frames departs from its mean replaces how the rendering's does."""
    hertz = band_centres()
    places = np.interp(hertz / pitch_ratio**TRACT, hertz, np.arange(len(hertz))).clip(max=SPEECH_BANDS - 1)
    below, share = places.astype(int), (places % 1).astype(np.float32)
    theirs, ours = source.total, made.total
    theirs = (theirs[:, below] * (1 - share) + theirs[:, below + 1] * share).repeat(2, axis=0)
    loud = 1 / (1 + (3e-4 / source.power.repeat(2)[:, None]))
    apart = theirs.clip(-9) - ours.clip(-9)
    apart = (apart - np.average(apart, axis=0, weights=loud[:, 0])) * loud
    waves = cosines(RIPPLES)
    ripples = np.einsum("tb,cb->tc", apart, waves) / np.square(waves).sum(axis=1)
    change = amount * np.einsum("tc,cb->tb", ripples, waves).clip(-4, 3)
    return Envelope(made.harmonic + change, made.noise + change)
