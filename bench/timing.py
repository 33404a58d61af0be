"""Word times and pauses, measured on the rendered sound."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import parselmouth
import soxr
import torch
from torchaudio.functional import forced_align, merge_tokens

import studio
from bench.common import Figure, lines
from bench.speech import VOICES
from studio.device import fastest_dtype
from studio.text.ipa import VOWELS

ALIGNER = "facebook/wav2vec2-base-960h"
FRAME = 0.02  # seconds
PAUSES = (0.4, 0.5, 0.8, 1.0, 2.0)


@cache
def _aligner() -> tuple[dict[str, int], Any]:
    from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC

    model = Wav2Vec2ForCTC.from_pretrained(ALIGNER, dtype=fastest_dtype(torch.device("cpu")))
    return Wav2Vec2CTCTokenizer.from_pretrained(ALIGNER).get_vocab(), model


def aligned(take: studio.Take) -> np.ndarray:
    """(words, 2): from each word's first letter to the separator after its last, by CTC alignment."""
    letters, model = _aligner()
    spelled = ["|".join(re.findall("[A-Z']+", word.spoken.upper())) + "|" for word in take.words]
    audio = np.pad(soxr.resample(take.audio, take.sample_rate, 16_000), 4000)
    with torch.inference_mode():
        odds = (
            model(torch.from_numpy(audio / audio.std())[None].to(model.dtype)).logits.float().log_softmax(-1)
        )
    path, scores = forced_align(odds, torch.tensor([[letters[letter] for letter in "".join(spelled)]]))
    spans = merge_tokens(path[0], scores[0])
    ends = np.cumsum([len(word) for word in spelled])
    frames = [
        (spans[end - len(word)].start, spans[end - 1].start) for word, end in zip(spelled, ends, strict=True)
    ]
    return np.array(frames) * FRAME - 0.25


def voicing_errors(take: studio.Take) -> list[float]:
    """How far from Praat's onset of voice a word starts, where it is voiced and the word before is not."""
    track = parselmouth.Sound(take.audio.astype(float), take.sample_rate).to_pitch(0.005)
    onsets = track.xs()[1:][np.diff((track.selected_array["frequency"] > 0).astype(int)) > 0]
    return [
        word.start - onsets[np.abs(onsets - word.start).argmin()]
        for before, word in pairwise(take.words)
        if before.phonemes[-1] in "sfʃθkpʧ" and word.phonemes.lstrip("ˈˌ")[0] in VOWELS + "mnlɹwj"
    ]


def silence_at_pause(take: studio.Take, dbfs: float) -> float:
    middle = next(word.start - word.pause / 2 for word in take.words if word.pause)
    windows = np.lib.stride_tricks.sliding_window_view(take.audio, take.sample_rate // 200)[::24]
    sounding = np.flatnonzero(windows.std(axis=1) > 10 ** (dbfs / 20)) / 1000
    return sounding[sounding > middle][0] - sounding[sounding < middle][-1] + 0.005


def _off(errors: np.ndarray) -> str:
    return f"{1000 * np.abs(errors).mean():.0f} ms ({1000 * errors.mean():+.0f})"


def run() -> Iterator[Figure]:
    takes = [
        studio.say(text, VOICES[(i + j) % 8], "en") for i, text in enumerate(lines("en")) for j in (0, 4)
    ]
    errors = np.concatenate(
        [[(word.start, word.end) for word in take.words] - aligned(take) for take in takes]
    )
    yield Figure(
        f"Starts, ends of {len(errors)} words, from CTC: error (signed)", ", ".join(map(_off, errors.T))
    )
    telling = (text for text, take in zip(lines("en"), takes[::2], strict=True) if voicing_errors(take))
    onsets = np.concatenate(
        [voicing_errors(studio.say(text, one, "en")) for text in telling for one in VOICES]
    )
    yield Figure(f"Starts of {len(onsets)} words, from the onset of voice", _off(onsets))

    paused = []
    for i, text in enumerate(lines("en")[:30]):
        words, asked = text.split(), PAUSES[i % 5]
        marked = f"{' '.join(words[:5])} [pause:{asked}s] {' '.join(words[5:])}"
        if i % 3 == 0:
            marked = f"{text} [pause:{asked}s] {lines('en')[i + 1]}"
        paused.append((studio.say(marked, VOICES[i % 8], "en"), asked))
    misses = (
        1000 * np.abs([silence_at_pause(take, dbfs) - asked for take, asked in paused])
        for dbfs in (-40, -50, -60)
    )
    yield Figure(
        "Pauses, as silence under -40, -50, -60 dBFS: error (worst)",
        ", ".join(f"{one.mean():.0f} ms ({one.max():.0f})" for one in misses),
    )
