"""Where each word of a pass is heard."""

from collections.abc import Iterator
from dataclasses import fields

import numpy as np

from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE
from studio.passes import Pass
from studio.plan import Plan
from studio.take import TimedWord
from studio.text.script import Word

AUDIBLE = 10 ** (-31 / 20)  # of the RMS of speech
FAINT, CLEAR = 10 ** (-27 / 20), 10 ** (-21 / 20)
SHORTEST_SILENCE = 8  # frames
LONGEST_RISE, LONGEST_FALL = 4, 12  # frames of faint sound that an exact pause may take from its neighbours
STOPS = "ptkbdɡʧʤʦʨ"


def frame_power(audio: np.ndarray) -> np.ndarray:
    return np.square(audio.reshape(-1, ENVELOPE_HOP)).mean(axis=1)


def audible_frames(power: np.ndarray, level: float = AUDIBLE) -> np.ndarray:
    speech = power[power >= 0.01 * power.max()].mean()
    return np.convolve(power, [0.25, 0.5, 0.25], "same") >= speech * level**2


def sounding_span(audible: np.ndarray, plan: Plan) -> tuple[int, int]:
    """The first frame of speech and the one after its last, passing over stray sounds in the edges."""
    starts, ends = _silences(audible)
    first, last = plan.heard[[2, -2]] * ENVELOPE_RATE
    apart = ends - starts >= 2 * SHORTEST_SILENCE
    start = ends[(starts == 0) | (apart & (ends < first))].max(initial=0)
    end = starts[(ends == len(audible)) | (apart & (starts > last))].min(initial=len(audible))
    return (int(start), int(end)) if start < end else (0, len(audible))


def clear_span(power: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """Less its faint edges, which would blur the length of a pause beside them."""
    clear = np.flatnonzero(audible_frames(power, CLEAR)[start:end])
    if not len(clear):
        return start, end
    first, last = min(clear[0], LONGEST_RISE), max(clear[-1], end - start - 1 - LONGEST_FALL)
    left = np.flatnonzero(audible_frames(power, FAINT)[start:end])  # a cut may have landed in a closure
    return start + int(left[left >= first][0]), start + int(left[left <= last][-1]) + 1


def _release(power: np.ndarray, start: float, end: float) -> float:
    """When a stop bursts out of its closure: the first steep rise after the quietest frame."""
    first = int(start * ENVELOPE_RATE)
    levels = np.log(power[first : int(end * ENVELOPE_RATE) + 1] + 1e-12)
    quietest = int(levels.argmin()) if len(levels) else 0
    risen = np.flatnonzero(levels[quietest:] > levels[quietest : quietest + 1] + 1.5)
    return (first + quietest + risen[0]) / ENVELOPE_RATE if len(risen) else start


def _silences(audible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges = np.flatnonzero(np.diff(audible, prepend=True, append=True))
    return edges[::2], edges[1::2]


def timed_words(spoken: Pass, plan: Plan, power: np.ndarray, span: tuple[int, int]) -> Iterator[TimedWord]:
    """Times come from the plan, and from the sound itself wherever a word borders on silence."""
    heard = plan.heard
    firsts, lasts = np.transpose(spoken.spans)
    edges = np.stack([heard[firsts], heard[lasts]], axis=1)
    quiet_from, quiet_to = (frames / ENVELOPE_RATE for frames in _silences(audible_frames(power)))
    for i in range(len(edges) - 1):
        overlap = np.minimum(quiet_to, edges[i + 1, 0]) - np.maximum(quiet_from, edges[i, 1])
        may_pause = firsts[i + 1] - lasts[i] > 1
        if overlap.max(initial=0) >= (1 if may_pause else 2) * SHORTEST_SILENCE / ENVELOPE_RATE:
            edges[i, 1], edges[i + 1, 0] = quiet_from[overlap.argmax()], quiet_to[overlap.argmax()]
        else:
            edges[i, 1] = edges[i + 1, 0]
            if plan.symbols[firsts[i + 1]] in STOPS:
                edges[i + 1, 0] = _release(power, edges[i + 1, 0], heard[firsts[i + 1] + 2])
    edges[0, 0], edges[-1, 1] = span[0] / ENVELOPE_RATE, span[1] / ENVELOPE_RATE
    edges = np.maximum.accumulate(edges.clip(edges[0, 0], edges[-1, 1]).ravel()).reshape(-1, 2)
    for word, sentence, first, last, (start, end) in zip(
        spoken.words, spoken.sentences, firsts, lasts, edges.tolist(), strict=True
    ):
        offsets = (0.0, *(heard[first + 1 : last].clip(start, end) - start).tolist())[: last - first]
        written = {field.name: getattr(word, field.name) for field in fields(Word)}
        yield TimedWord(**written, start=start, end=end, sentence=sentence, offsets=offsets, plan=plan)
