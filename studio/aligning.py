"""Paths through the aligner's scores: the likeliest tokens, or the place of tokens that are known."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, label

from studio.errors import InputError
from studio.phonotactics import Phonotactics, extended
from studio.text.script import PUNCTUATION

SHORTEST_PAUSE = 6  # content frames
BEAM, REACH = 5, 5.0  # the most paths and tokens tried, and how far under the best they may score
FRESH = 2.1  # nats given to a new token, which is about what `usage` takes from a likely one


class _Path(NamedTuple):
    score: float
    token: int
    start: int  # the frame at which that began
    before: "_Path | None"


def _kept(paths: dict[int, _Path], likely: list[int]) -> dict[int, _Path]:
    """The best, in order, and one for each likely token: an unusual sound may yet last long enough to win."""
    ranked, kept, wanted = sorted(paths.items(), key=lambda entry: -entry[1].score), {}, set(likely)
    for place, (run, path) in enumerate(ranked):
        if path.token in wanted or (place < BEAM and path.score > ranked[0][1].score - REACH):
            kept[run] = path
            wanted.discard(path.token)
    return kept


def decoded(
    scores: np.ndarray, boundaries: np.ndarray, usage: Phonotactics, first: int
) -> tuple[np.ndarray, np.ndarray]:
    """Tokens and their durations, from (frames, tokens) log scores and each frame's odds of starting one.

    A beam search, in which `usage` settles what the sound leaves in doubt.
    """
    paths = {extended(0, first): _Path(0.0, first, 0, None)}  # the best that ends in each run of tokens
    for index, best in enumerate(np.argsort(-scores[1:])[:, :BEAM].tolist(), 1):
        heard, start = scores[index].tolist(), min(float(boundaries[index]) - 1, -0.1) + FRESH
        likely = [token for token in best if heard[token] > heard[best[0]] - REACH]
        grown = {run: _Path(path.score + heard[path.token], *path[1:]) for run, path in paths.items()}
        for (run, path), token in product(paths.items(), likely):
            score = path.score + start + heard[token] + usage.score(run, token)
            if (longer := extended(run, token)) not in grown or score > grown[longer].score:
                grown[longer] = _Path(score, token, index, path)
        paths = _kept(grown, likely)
    steps = [next(iter(paths.values()))]
    while steps[-1].before:
        steps.append(steps[-1].before)
    tokens, starts = np.array([(step.token, step.start) for step in steps[::-1]]).T
    return tokens, np.diff(starts, append=len(scores))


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
