"""Where a voice sings well, and which voice suits a part."""

from collections.abc import Sequence

import numpy as np

from studio.bundled import ASSETS
from studio.loading import shared_engine
from studio.pitch import RESTING_F0, voiced
from studio.score.model import Score
from studio.singer.melody import hertz
from studio.voice import Voice

SUNG_OVER_SPOKEN = 1.6  # where a melody sits well, against the pitch of speech
REPEATED = 0.25  # octaves by which a voice that is already singing must suit a part better
PROBES = (
    "ðə mˈɔɹnɪŋ wʌz mˈIld, ænd ði ˈɛɹ wʌz stˈɪl.",
    "wi wˈɔkt əlˈɔŋ ðə ɹˈɪvəɹ ˌʌntˈɪl wi kˈAm tʊ ɐn ˈOld wˈʊdᵊn bɹˈɪʤ nˈɪɹ ðə vˈɪlɪʤ.",
)
_ranges: dict[int, tuple[float, float]] = {}  # by a voice's identity, so that no voice is kept alive


def octaves_to_suit(score: Score, voice: Voice) -> float:
    """How far the melody lies under where the voice sings well."""
    pitches, lengths = zip(*((note.pitch, note.duration) for note in score.notes), strict=True)
    spoken = spoken_range(voice)[0]
    return float(np.log2(SUNG_OVER_SPOKEN * spoken / hertz(np.average(pitches, weights=lengths))))


def voice_for(score: Score, singing: Sequence[Voice]) -> Voice:
    """The one that suits the part's range, of the lead and the built-in voices in the lead's language."""
    lead, taken = singing[0], {voice.name for voice in singing}
    built_in = map(Voice.load, sorted((ASSETS / "voices").glob("*.safetensors")))
    return min(
        [lead, *(voice for voice in built_in if voice.language == lead.language)],
        key=lambda voice: abs(octaves_to_suit(score, voice)) + REPEATED * (voice.name in taken),
    )


def pitch_range(f0: np.ndarray) -> tuple[float, float]:
    """The median in hertz, and the log of the ratio between usual high and low pitches."""
    low, middle, high = np.percentile(f0, [15, 50, 85]) if len(f0) else [RESTING_F0] * 3
    return float(middle), max(float(np.log(high / low)), 0.02)


def spoken_range(voice: Voice) -> tuple[float, float]:
    """The `pitch_range` of its plain speech."""
    if voice.identity not in _ranges:
        plans = [shared_engine().plan_for(voice, probe) for probe in PROBES]
        _ranges[voice.identity] = pitch_range(np.concatenate([plan.f0[voiced(plan.f0)] for plan in plans]))
    return _ranges[voice.identity]
