"""What a sentence was told, beside what its sound shows: emotion by our own encoder, and rate."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from studio.audio.activity import levelled
from studio.emotion import MOODS, Feeling
from studio.hearing import spectra, whole_steps
from studio.loading import shared_engine
from studio.nets.reference import described
from studio.script.performing import spoken
from studio.sensing import LEAST_SPEECH
from studio.take import Take, TimedWord
from studio.text.script import Sentence, Word

LONGEST_HEARD = 15  # seconds of a segment


class Measured(NamedTuple):
    words: Sequence[TimedWord]
    planned: list[float] | float
    measured: list[float] | float | None


def emotions(take: Take) -> Iterator[Measured]:
    """Each mood's share, in each run of one emotion. A very short one cannot be measured."""
    for run in _runs(take.words, lambda word: (word.delivery.feeling, word.delivery.voice)):
        words, feeling = take.words[run], take.words[run.start].delivery.feeling
        start, end = words[0].start, min(words[-1].end, words[0].start + LONGEST_HEARD)
        audio = take.audio[round(start * take.sample_rate) : round(end * take.sample_rate)]
        heard = _chances(audio) if end - start >= LEAST_SPEECH else None
        yield Measured(words, _shares(take.settings.feeling if feeling is None else feeling), heard)


def rates(take: Take) -> Iterator[Measured]:
    """Of one sentence: the time that each run's words take at a rate of 1, over the time that they took."""
    steady = take.words
    if any(word.delivery.rate != 1 for word in take.words):
        [pieces] = spoken([Sentence(tuple(map(_at_rate_one, take.words)))], take.settings)
        steady = Take.join(pieces).words
    for run in _runs(take.words, lambda word: word.delivery.rate):
        usual, taken = (sum(word.end - word.start for word in words[run]) for words in (steady, take.words))
        yield Measured(take.words[run], take.words[run.start].delivery.rate, usual / taken if taken else None)


def _runs(words: Sequence[TimedWord], key: Callable[[TimedWord], Hashable]) -> Iterator[slice]:
    start = 0
    for _, run in groupby(words, key):
        yield slice(start, start := start + len(list(run)))


def _at_rate_one(word: TimedWord) -> Word:
    untimed = Word(**{field.name: getattr(word, field.name) for field in fields(Word)})
    return replace(untimed, delivery=replace(word.delivery, rate=1.0))


def _shares(feeling: Feeling) -> list[float]:
    """What the strengths leave of 1 is neutral."""
    felt = [sum(one for name, one in feeling if name.startswith(mood)) for mood in MOODS[1:]]
    return [max(1 - sum(felt), 0), *(one / max(sum(felt), 1) for one in felt)]


@torch.no_grad()
def _chances(audio: np.ndarray) -> list[float]:
    """As `sensed` gives them, without the search for speech, which would need wav2vec2."""
    engine, sound = shared_engine(), spectra(whole_steps(levelled(audio)))
    reference = engine.emotions.hear(described(engine.tensor(sound["bands"]), engine.tensor(sound["f0"])))
    return (2 * engine.emotions.mood(reference)[0]).softmax(-1).tolist()
