"""Paths through the aligner's scores: the likeliest tokens, or the place of tokens that are known."""

import numpy as np
from scipy.ndimage import find_objects, label

from studio.errors import InputError
from studio.text.script import PUNCTUATION

SHORTEST_PAUSE = 6  # content frames


def decoded(scores: np.ndarray, boundaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tokens and their durations, from (frames, symbols) log scores and each frame's odds of starting one."""
    best, before, starts = scores[0], [0], [np.ones(scores.shape[1], bool)]
    for frame, odds in zip(scores[1:], boundaries[1:], strict=True):
        fresh = best.max() + min(odds - 1, -0.1)
        before.append(int(best.argmax()))
        starts.append(fresh > best)
        best = np.maximum(best, fresh) + frame
    token, tokens, firsts = int(best.argmax()), [], [len(scores)]
    for index in reversed(range(len(scores))):
        if starts[index][token]:
            tokens.append(token)
            firsts.append(index)
            token = before[index]
    return np.array(tokens[::-1]), np.diff(firsts[::-1])


def placed(scores: np.ndarray, boundaries: np.ndarray) -> np.ndarray:
    """The durations, each of a frame or more, that suit (frames, tokens in order) log scores best."""
    frames, tokens = scores.shape
    if tokens > frames:
        raise InputError("The text is too long to have been said in this recording.")
    best, moved = np.where(np.arange(tokens), -np.inf, 0), np.zeros((frames, tokens), bool)
    for index in range(1, frames):
        onward = np.append(-np.inf, best[:-1]) + boundaries[index]
        moved[index], best = onward > best, np.maximum(onward, best) + scores[index]
    durations, token = np.zeros(tokens, np.int64), tokens - 1
    for index in reversed(range(frames)):
        durations[token] += 1
        token -= int(moved[index, token])
    return durations


def with_pauses(symbols: str, durations: np.ndarray, silent: np.ndarray) -> str:
    """A comma at the break between words nearest each silence: the backbone pauses only at punctuation."""
    ends = np.cumsum(durations)
    spaces = np.array([index for index, symbol in enumerate(symbols) if symbol == " "])
    commas = set()
    for (pause,) in find_objects(label(silent)[0]) if len(spaces) else ():
        if pause.stop - pause.start >= SHORTEST_PAUSE and pause.start > 0 and pause.stop < len(silent):
            away = np.abs(ends[spaces - 1] - ends[spaces - 1].clip(pause.start, pause.stop))
            if away.min() <= 3 and symbols[spaces[away.argmin()] - 1] not in PUNCTUATION:
                commas.add(spaces[away.argmin()])
    return "".join(", " if index in commas else symbol for index, symbol in enumerate(symbols))
