"""One pass to a finished piece of audio: planned, rendered, trimmed, levelled and set in its silence."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from studio.audio.loudness import level, preset
from studio.emotion import Feeling
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, MANNER_SIZE, SAMPLE_RATE
from studio.inflecting import LINGERING, inflected
from studio.library import named_voice
from studio.loading import shared_engine
from studio.passes import Pass, passes
from studio.plan import EDGE, Plan
from studio.settings import SLOWEST, WIDEST_SHIFT, Settings
from studio.take import Attention, Take
from studio.text.script import Sentence
from studio.timing import audible_frames, clear_span, frame_power, sounding_span, timed_words

ONSET, DECAY = 6, 16  # frames kept, fading, ahead of the audible sound and after it
BREATH = 11  # content frames around a full stop, under which no pause is heard there


def speak(sentences: Iterable[Sentence], settings: Settings, haste: float = 1.0) -> Iterator[Take]:
    """`haste` multiplies the speed, and may take it past what a user can set."""
    engine = shared_engine()  # ahead of PyTorch, which spares a first use its memory
    from studio.crew import side_by_side
    from studio.lockstep import in_step

    def made(spoken: Pass) -> list[Take]:
        return list(_pieces(spoken, settings, settings.speed * haste))

    each = in_step if engine.way == "batches" else partial(side_by_side, wide=settings.engine == "full")
    for pieces in each(made, passes(sentences)):
        yield from pieces


def _pieces(spoken: Pass, settings: Settings, speed: float) -> Iterator[Take]:
    """Some voices run grouped sentences together, and mutter if made to pause: those groups are parted."""
    random = np.random.default_rng([settings.seed, zlib.crc32(spoken.symbols.encode())])
    engine = shared_engine()
    from studio.planning import Directed  # these import PyTorch
    from studio.sampling import reading
    from studio.transitions import planned

    name = spoken.words[0].delivery.voice
    voice = named_voice(name) if name else settings.voice
    text = engine.text(EDGE + spoken.symbols + EDGE, whole=settings.engine == "full")
    change = np.zeros(MANNER_SIZE)
    if settings.seed:
        change = reading(text, voice, settings.seed, random, settings.vary_timbre, settings.vary_prosody)
    feelings, labels = _feelings(spoken, settings)
    rates, pitches, emphases = _delivery(spoken, settings, speed)
    line = Directed(voice, spoken.symbols, feelings, labels, max(speed, SLOWEST), rates, change, text)
    plan, maps = planned(line, settings.transitions)
    plan = inflected(plan, pitches, emphases)
    for index, (_, end) in enumerate(spoken.spans[:-1], start=1):
        breath = plan.durations[end - 1 : end + 2].sum() * min(speed * rates[end], 1)
        if spoken.sentences[index] != spoken.sentences[index - 1] and breath < BREATH:
            for part in spoken.parted(index):
                yield from _pieces(part, settings, speed)
            return
    yield _piece(spoken, plan, maps, settings, speed, int(random.integers(2**32)))


def _piece(
    spoken: Pass, plan: Plan, maps: tuple[Attention, ...], settings: Settings, speed: float, seed: int
) -> Take:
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
        attention=tuple(
            one.between(start / ENVELOPE_RATE, end / ENVELOPE_RATE).moved((before - start) / ENVELOPE_RATE)
            for one in maps
        ),
    )


def _silent_frames(pause: float) -> int:
    """The fades on either side are heard as one frame of it."""
    return max(round(pause * ENVELOPE_RATE) - 1, 0)


def _delivery(spoken: Pass, settings: Settings, speed: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's rate, pitch and emphasis."""
    asked = [(word.delivery.rate, word.delivery.pitch, word.delivery.emphasis) for word in spoken.words]
    rates, pitches, emphases = np.array(asked)[spoken.heard_words].T
    rates = (rates * np.exp(-LINGERING * emphases)).clip(SLOWEST / max(speed, SLOWEST))
    return rates, (pitches + settings.pitch).clip(-WIDEST_SHIFT, WIDEST_SHIFT), emphases


def _feelings(spoken: Pass, settings: Settings) -> tuple[tuple[Feeling, ...], np.ndarray]:
    """Each of them once, and each token's place among those."""
    asked = [settings.feeling if (own := word.delivery.feeling) is None else own for word in spoken.words]
    feelings = tuple(dict.fromkeys(asked))
    return feelings, np.array([feelings.index(feeling) for feeling in asked])[spoken.heard_words]


def faded(audio: np.ndarray, frames_in: int, frames_out: int) -> np.ndarray:
    """Raised-cosine ends, never shorter than a frame."""
    rise, fall = (np.hanning(2 * max(frames, 1) * ENVELOPE_HOP) for frames in (frames_in, frames_out))
    audio = audio.copy()
    audio[: len(rise) // 2] *= rise[: len(rise) // 2]
    audio[-len(fall) // 2 :] *= fall[len(fall) // 2 :]
    return audio
