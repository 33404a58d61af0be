"""One phrase, sung: spoken on a level pitch, stretched over its notes, and driven by the melody."""

import zlib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby

import numpy as np

from studio.audio.loudness import limit, preset
from studio.grid import ENVELOPE_RATE, SAMPLE_RATE
from studio.loading import shared_engine
from studio.pitch import unbroken, voiced
from studio.plan import Plan
from studio.settings import Settings, check_range
from studio.singer import tone
from studio.singer.lyrics import Syllable
from studio.singer.melody import hertz, sung_f0
from studio.singer.phrases import Phrase
from studio.singer.stretching import Warp, find_vowels, holding, stretched, warp
from studio.speaking import faded
from studio.take import Take, TimedWord
from studio.text.ipa import VOWELS
from studio.timing import audible_frames, sounding_span

SPEAKING_RATE = 0.8
SPEAKING_RANGE = (0.9, 1.4)  # of a voice's own pitch
UNSTRESSED = ("ja", "ko", "zh")  # the backbone never saw a stress mark in these
CACHED_PHRASES = 128


@dataclass(frozen=True)
class Manner:
    """How a song is sung. Two are equal if they sound the same."""

    settings: Settings = field(compare=False)
    vibrato: float = 1.0
    breathiness: float = 0.0
    expression: float = 1.0
    identity: tuple[int, int, str] = field(init=False)

    def __post_init__(self) -> None:
        check_range("vibrato", self.vibrato, 0, 2)
        check_range("breathiness", self.breathiness, 0, 1)
        check_range("expression", self.expression, 0, 2)
        identity = hash(self.settings.voice.styles.tobytes()), self.settings.seed, self.settings.loudness
        object.__setattr__(self, "identity", identity)


@lru_cache(CACHED_PHRASES)
def sung(phrase: Phrase, manner: Manner) -> Take:
    engine, settings = shared_engine(), manner.settings
    notes = [note for syllable in phrase.syllables for note in syllable.notes]
    symbols, spans = _spelling(phrase.syllables)
    random = np.random.default_rng([settings.seed, zlib.crc32(symbols.encode())])

    plan = _on_a_level(
        engine.plan(symbols, settings.voice.style(len(symbols)), SPEAKING_RATE), [n.pitch for n in notes]
    )
    spoken, _ = engine.envelope(plan)
    heard = plan.heard * ENVELOPE_RATE
    vowels = find_vowels(spoken, heard[spans[:, 1:3]])
    timing = warp(phrase, vowels, sounding_span(audible_frames(spoken.power), plan))

    f0 = sung_f0(notes, phrase.frames, manner.vibrato, manner.expression, random)
    envelope = stretched(spoken, timing, phrase.frames, random)
    envelope = tone.framed(
        tone.singing(envelope, f0, holding(timing, phrase.frames), manner.breathiness), timing
    )
    audio = engine.synthesise(envelope, f0, int(random.integers(2**32)))
    target = preset(settings.loudness)
    by_syllable = [syllable.notes for syllable in phrase.syllables]
    audio = tone.levelled(audio, by_syllable, timing, 10 ** (target.lufs / 20), manner.expression)
    audio = limit(faded(audio, 0, 0), SAMPLE_RATE, target.peak_db)
    return Take(audio, _timed_words(phrase, plan, spans, timing), f0 * envelope.voiced, settings)


def _spelling(syllables: tuple[Syllable, ...]) -> tuple[str, np.ndarray]:
    """The line to speak, and each syllable's tokens: its first, its nucleus, its coda and one past its last.

    Every vowel is stressed, since a reduced one is too faint to hold.
    """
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


def _timed_words(phrase: Phrase, plan: Plan, spans: np.ndarray, timing: Warp) -> list[TimedWord]:
    frames = np.maximum.accumulate(timing.frames) + 1e-6 * np.arange(len(timing.frames))
    times = np.interp(plan.heard * ENVELOPE_RATE, frames, timing.times)
    times[spans[:, 1]] = timing.times[1:-1:4]
    times[spans[:, 2]] = np.maximum(times[spans[:, 2]], timing.holds[:, 1])
    times[spans[-1, 3] :] = timing.times[-1]
    times = np.maximum.accumulate(np.minimum(times, np.minimum.accumulate(times[::-1])[::-1]))
    words = []
    for _, group in groupby(zip(phrase.syllables, spans, strict=True), lambda pair: pair[0].number):
        (syllable, (first, *_)), *_ = members = list(group)
        last = members[-1][1][3]
        start, end = times[first], times[last + 1]
        word = vars(replace(syllable.word, phonemes=plan.symbols[first:last]))
        offsets = tuple((times[first:last] - start).tolist())
        words.append(
            TimedWord(**word, start=float(start), end=float(end), sentence=0, offsets=offsets, plan=plan)
        )
    return words
