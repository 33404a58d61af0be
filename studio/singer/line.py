"""A phrase's words, spoken slowly on a level pitch: what the singer then stretches."""

from dataclasses import dataclass, replace

import numpy as np

from studio.emotion import Feeling
from studio.envelope import Envelope
from studio.grid import ENVELOPE_RATE
from studio.loading import shared_engine
from studio.pitch import unbroken, voiced
from studio.plan import Plan
from studio.singer.lyrics import Syllable
from studio.singer.melody import hertz
from studio.singer.phrases import Phrase
from studio.singer.stretching import Vowel, find_vowels
from studio.text.ipa import VOWELS
from studio.timing import audible_frames, sounding_span
from studio.voice import Voice

SPEAKING_RATE = 0.8
SPEAKING_RANGE = (0.9, 1.4)  # of a voice's own pitch
UNSTRESSED = ("ja", "ko", "zh")  # the backbone never saw a stress mark in these


@dataclass(frozen=True)
class Line:
    plan: Plan
    tokens: np.ndarray  # (syllables, 4): each one's first, its nucleus, its coda and one past its last
    envelope: Envelope
    vowels: list[Vowel]
    span: tuple[int, int]  # the frames that sound


def spoken_line(phrase: Phrase, voice: Voice, feeling: Feeling = ()) -> Line:
    """It has an emotion's timbre and consonants, but is never whispered."""
    from studio.planning import Directed  # which imports PyTorch

    engine, (symbols, tokens) = shared_engine(), _spelling(phrase.syllables)
    aloud = tuple(part for part in feeling if part[0] != "whisper")
    plan = Directed(voice, symbols, (aloud,), speed=SPEAKING_RATE).plan()
    plan = _on_a_level(plan, [note.pitch for note in phrase.notes])
    envelope, _ = engine.envelope(plan, whole=True)
    vowels = find_vowels(envelope, plan.heard[tokens[:, 1:3]] * ENVELOPE_RATE)
    return Line(plan, tokens, envelope, vowels, sounding_span(audible_frames(envelope.power), plan))


def _spelling(syllables: tuple[Syllable, ...]) -> tuple[str, np.ndarray]:
    """Every vowel is stressed, since a reduced one is too faint to hold."""
    symbols, spans = "", []
    for index, syllable in enumerate(syllables):
        if index and syllable.number != syllables[index - 1].number:
            symbols += " "
        onset, nucleus = syllable.onset, syllable.nucleus.replace("ᵊ", "ə")
        if (
            syllable.word.language not in UNSTRESSED
            and nucleus[0] in VOWELS
            and not onset.endswith(("ˈ", "ˌ"))
        ):
            onset += "ˌ"
        spans.append(1 + np.cumsum([len(symbols), len(onset), len(nucleus), len(syllable.coda)]))
        symbols += onset + nucleus + syllable.coda
    return symbols + ".", np.array(spans)


def _on_a_level(plan: Plan, pitches: list[int]) -> Plan:
    """At the melody's middle pitch, or as near to it as the voice can speak."""
    own = np.median(unbroken(plan.f0))
    level = np.clip(hertz(np.median(pitches)), *(own * np.array(SPEAKING_RANGE)))
    return replace(plan, f0=np.where(voiced(plan.f0) | (plan.f0 > 50), level, 0).astype(np.float32))
