"""Cloned speech: how like its speaker, how clean and how clear."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import studio
from bench.common import Figure, lines, listed
from bench.judges import distill_mos, english_heard, error_rate, p808_mos, speaker_embedding
from bench.speakers import CORPORA, Speaker, cloned, dev_speakers, likeness
from studio.grid import SAMPLE_RATE

EACH = 5  # sentences for each speaker
Clips = dict[Speaker, list[np.ndarray]]


def _sentences(number: int) -> list[str]:
    whole = [line for line in lines("en") if len(line.split()) > 3]
    return [whole[(EACH * number + index) % len(whole)] for index in range(EACH)]


def _spoken(speakers: list[Speaker], voice_of: Callable[[Speaker], studio.Voice]) -> Clips:
    return {
        speaker: [studio.say(text, voice_of(speaker)).audio for text in _sentences(number)]
        for number, speaker in enumerate(speakers)
    }


def _scores(clips: Clips, seconds: float = 10) -> np.ndarray:
    """(speakers, 4): SECS, the same clip by clip, the share nearest the right speaker, and DistillMOS."""

    def judged(clip: np.ndarray, speaker: Speaker) -> list[float]:
        embedding = speaker_embedding(clip, SAMPLE_RATE)
        nearest = max(clips, key=lambda other: likeness(embedding, other, seconds))
        return [*likeness(embedding, speaker, seconds), nearest is speaker, distill_mos(clip, SAMPLE_RATE)]

    return np.mean([[judged(clip, speaker) for clip in own] for speaker, own in clips.items()], axis=1)


def _summary(scores: np.ndarray) -> str:
    centre, each, right, mos = scores.mean(axis=0)
    return f"{centre:.3f} ({each:.3f}), {right:.0%}, {mos:.2f}"


def _by_default(speakers: list[Speaker]) -> Iterator[Figure]:
    clips = _spoken(speakers, cloned)
    scores, styled = _scores(clips), _scores(_spoken(speakers, lambda one: replace(cloned(one), prompts=())))
    yield Figure(
        "From 10 s: SECS (clip by clip), nearest the right speaker, DistillMOS",
        _summary(scores),
        f"The style without its prompt {_summary(styled)}",
    )
    groups = [[n for n, one in enumerate(speakers) if one.corpus == corpus] for corpus in CORPORA.values()]
    for corpus, group in zip(CORPORA.values(), groups, strict=True):
        yield Figure(f"Of those, {len(group)} speakers of {corpus}", _summary(scores[group]))
    groups.insert(0, list(range(len(speakers))))
    p808 = np.array([[p808_mos(clip, SAMPLE_RATE) for clip in own] for own in clips.values()])
    heard = [english_heard(own) for own in clips.values()]
    errors = (
        error_rate(
            [" ".join(_sentences(number)) for number in group], [heard[number] for number in group], "en"
        )
        for group in groups
    )
    yield Figure(
        "From 10 s, all and by corpus: P.808; WER",
        f"{listed((p808[group].mean() for group in groups), '.2f')}; {listed(errors, '.1%')}",
    )


def run(data: Path) -> Iterator[Figure]:
    speakers = dev_speakers(data)
    yield from _by_default(speakers)
    yield Figure(
        "From 10 s, instant", _summary(_scores(_spoken(speakers, lambda one: cloned(one, fit=False))))
    )
    yield Figure("From 3 s", _summary(_scores(_spoken(speakers, lambda one: cloned(one, 3)))))
    ample = [one for one in speakers if len(one.reference(30)) > 25 * SAMPLE_RATE]
    long, short = (
        _summary(_scores(_spoken(ample, way), 30)) for way in (lambda one: cloned(one, 30), cloned)
    )
    yield Figure(f"From 30 s, {len(ample)} speakers", long, f"The same from 10 s {short}")
