"""Where a voice sings well, and which voice suits a part."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from studio.bundled import ASSETS
from studio.loading import shared_engine
from studio.pitch import unbroken
from studio.score.model import Score
from studio.singer.melody import hertz
from studio.voice import Voice

SUNG_OVER_SPOKEN = 1.6  # where a melody sits well, against the pitch of speech
REPEATED = 0.25  # octaves by which a voice that is already singing must suit a part better
_PROBE = "ðə mˈɔɹnɪŋ wʌz mˈIld, ænd ði ˈɛɹ wʌz stˈɪl."


def octaves_to_suit(score: Score, voice: Voice) -> float:
    """How far the melody lies under where the voice sings well."""
    pitches, lengths = zip(*((note.pitch, note.duration) for note in score.notes), strict=True)
    spoken = _spoken_pitch(voice.style(len(_PROBE)).tobytes())
    return float(np.log2(SUNG_OVER_SPOKEN * spoken / hertz(np.average(pitches, weights=lengths))))


def voice_for(score: Score, singing: Sequence[Voice]) -> Voice:
    """The one that suits the part's range, of the lead and the built-in voices in the lead's language."""
    lead, taken = singing[0], {voice.name for voice in singing}
    built_in = map(Voice.load, sorted((ASSETS / "voices").glob("*.safetensors")))
    return min(
        [lead, *(voice for voice in built_in if voice.language == lead.language)],
        key=lambda voice: abs(octaves_to_suit(score, voice)) + REPEATED * (voice.name in taken),
    )


@lru_cache(256)
def _spoken_pitch(style: bytes) -> float:
    plan = shared_engine().plan(_PROBE, np.frombuffer(style, np.float32).copy())
    return float(np.median(unbroken(plan.f0)))
