"""One pass to a finished piece of audio: planned, rendered, trimmed, levelled and set in its silence."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from studio.audio.loudness import level, preset
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, PROSODY, SAMPLE_RATE
from studio.library import named_voice
from studio.loading import shared_engine
from studio.passes import Pass, passes
from studio.plan import Plan
from studio.settings import SLOWEST, WIDEST_SHIFT, Settings
from studio.take import Take
from studio.text.script import Sentence
from studio.timing import audible_frames, clear_span, frame_power, sounding_span, timed_words

ONSET, DECAY = 6, 16  # frames kept, fading, ahead of the audible sound and after it
BREATH = 11  # content frames around a full stop, under which no pause is heard there


def speak(sentences: Iterable[Sentence], settings: Settings, haste: float = 1.0) -> Iterator[Take]:
    """`haste` multiplies the speed, and may take it past what a user can set."""
    for spoken in passes(sentences):
        yield from _pieces(spoken, settings, settings.speed * haste)


def _pieces(spoken: Pass, settings: Settings, speed: float) -> Iterator[Take]:
    """Some voices run grouped sentences together, and mutter if made to pause: those groups are parted."""
    random = np.random.default_rng([settings.seed, zlib.crc32(spoken.symbols.encode())])
    style, rates, pitches = _delivery(spoken, settings, speed, random)
    plan = shared_engine().plan(spoken.symbols, style, rates, pitches)
    for index, (_, end) in enumerate(spoken.spans[:-1], start=1):
        breath = plan.durations[end - 1 : end + 2].sum() * min(rates[end], 1)
        if spoken.sentences[index] != spoken.sentences[index - 1] and breath < BREATH:
            for part in spoken.parted(index):
                yield from _pieces(part, settings, speed)
            return
    yield _piece(spoken, plan, settings, speed, int(random.integers(2**32)))


def _piece(spoken: Pass, plan: Plan, settings: Settings, speed: float, seed: int) -> Take:
    audio, f0 = shared_engine().render(plan, settings.engine, seed)
    power = frame_power(audio)
    audible = audible_frames(power)
    start, end = sounding_span(audible, plan)
    pause = spoken.words[0].pause
    if pause is not None or spoken.exact:
        clear_start, clear_end = clear_span(power, start, end)
        start, end = start if pause is None else clear_start, clear_end if spoken.exact else end

    before = ONSET if pause is None else _silent_frames(pause)
    after = _silent_frames(spoken.gap) if spoken.exact else round(spoken.gap * ENVELOPE_RATE / speed)
    onset = min(ONSET if pause is None else 0, before, start)
    decay = min(0 if spoken.exact else DECAY, after, len(audible) - end)
    kept = audio[(start - onset) * ENVELOPE_HOP : (end + decay) * ENVELOPE_HOP]
    target = preset(settings.loudness)
    kept = level(faded(kept, onset, decay), SAMPLE_RATE, target.lufs, target.peak_db)

    return Take(
        np.pad(kept, ((before - onset) * ENVELOPE_HOP, (after - decay) * ENVELOPE_HOP)),
        [
            word.moved((before - start) / ENVELOPE_RATE)
            for word in timed_words(spoken, plan, power, (start, end))
        ],
        np.pad((f0 * audible)[start:end], (before, after)),
        settings,
    )


def _silent_frames(pause: float) -> int:
    """The fades on either side are heard as one frame of it."""
    return max(round(pause * ENVELOPE_RATE) - 1, 0)


def _delivery(
    spoken: Pass, settings: Settings, speed: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The style, and each token's rate and pitch.

    A voice holds a delivery for every length of line. Seeds above 0 borrow that of another length, and
    vary the pace a little, so that each gives a new reading by the same speaker.
    """
    name, count = spoken.words[0].delivery.voice, len(spoken.symbols)
    voice = named_voice(name) if name else settings.voice
    style = voice.style(count)
    if settings.seed:
        style[PROSODY] = voice.style(round(count * 2 ** random.uniform(-1, 1.5)))[PROSODY]
        speed *= random.uniform(0.96, 1.04)
    asked = [(word.delivery.rate, word.delivery.pitch) for word in spoken.words]
    by_symbol = np.repeat(asked, [len(word.symbols) for word in spoken.words], axis=0)[:count]
    rates, pitches = np.pad(by_symbol, ((1, 1), (0, 0)), "edge").T
    return style, (rates * speed).clip(SLOWEST), (pitches + settings.pitch).clip(-WIDEST_SHIFT, WIDEST_SHIFT)


def faded(audio: np.ndarray, frames_in: int, frames_out: int) -> np.ndarray:
    """Raised-cosine ends, never shorter than a frame."""
    rise, fall = (np.hanning(2 * max(frames, 1) * ENVELOPE_HOP) for frames in (frames_in, frames_out))
    audio = audio.copy()
    audio[: len(rise) // 2] *= rise[: len(rise) // 2]
    audio[-len(fall) // 2 :] *= fall[len(fall) // 2 :]
    return audio
