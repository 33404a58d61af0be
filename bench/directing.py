"""Lines directed word by word: emotion and rate on the sound of each segment, and how the joins sound."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, cycle, islice, pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
from safetensors.torch import load_file

import studio
from bench.common import SCORES, Figure, lines, remembered
from bench.emotion_judge import emotion_judge
from bench.emotions import english_voices
from bench.judges import distill_mos, praat_pitch, whisper_features, word_errors
from bench.timing import aligned
from studio.emotion import MOODS
from studio.grid import SAMPLE_RATE
from studio.loading import shared_engine
from studio.nets.director import Director
from studio.settings import TRANSITIONS

UNBIASED = SCORES.parent / "director-no-bias.safetensors"
RATES = (0.5, 0.7, 0.85, 1.2, 1.5, 2.0)
BESIDE = 0.04  # seconds either side of a boundary
COLUMNS = (
    *("Judge right", "Rate off by", "Other words change by", "WER", "DistillMOS"),
    *("Pitch jump, semitones", "Spectrum jump, dB", "Work"),
)
Say = Callable[[str, studio.Voice | str], studio.Take]


@dataclass(frozen=True)
class Case:
    segments: list[str]
    moods: list[str]
    voice: studio.Voice | str
    paced: int  # the segment whose rate is changed
    rate: float

    @property
    def text(self) -> str:
        return " ".join(self.segments)

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise(accumulate((len(words.split()) for words in self.segments), initial=0)))

    @property
    def staggered(self) -> "Case":
        """With its emotion changing at every third word. Few segments meet without a pause to hide a jump."""
        words = self.text.split()
        segments = [" ".join(words[at : at + 3]) for at in range(0, len(words), 3)]
        return replace(self, segments=segments, moods=list(islice(cycle(self.moods), len(segments))))

    def marked(self, rate: float = 1) -> str:
        parts = enumerate(zip(self.moods, self.segments, strict=True))
        return " ".join(
            f"[{mood}][rate:{rate if i == self.paced else 1}] {words}" for i, (mood, words) in parts
        )


def cases_of(texts: list[str], voices: list) -> Iterator[Case]:
    random = np.random.default_rng(0)
    for index, text in enumerate(texts):
        segments = text.split(" | ")
        moods = random.permutation(MOODS)[: len(segments)].tolist()
        rate = RATES[(index + index // len(voices)) % len(RATES)]
        yield Case(segments, moods, voices[index % len(voices)], int(random.integers(len(segments))), rate)


def _times(takes: list[studio.Take]) -> list[np.ndarray]:
    found = remembered(
        "times", [take.audio for take in takes], lambda _: [aligned(t).tolist() for t in takes]
    )
    return list(map(np.array, found))


def _cut(take: studio.Take, start: float, end: float) -> np.ndarray:
    return take.audio[max(round(start * SAMPLE_RATE), 0) : round(end * SAMPLE_RATE)]


def emotions_named(data: Path, cases: list[Case], takes: list[studio.Take]) -> np.ndarray:
    """For each segment, whether the judge is right."""
    clips = [
        _cut(take, take.words[first].start, take.words[last - 1].end)
        for case, take in zip(cases, takes, strict=True)
        for first, last in case.spans
    ]
    named = emotion_judge(data).predict([whisper_features(clip, SAMPLE_RATE) for clip in clips])
    return named == [mood for case in cases for mood in case.moods]


def rate_errors(cases: list[Case], takes: list[studio.Take], say: Say) -> np.ndarray:
    """(lines, 2): how far the segment's rate is from the request, and how far the other words' has moved."""
    errors, paced = [], [say(case.marked(case.rate), case.voice) for case in cases]
    for case, *both in zip(cases, _times(takes), _times(paced), strict=True):
        old, new = (np.array([times[b - 1, 1] - times[a, 0] for a, b in case.spans]) for times in both)
        others = np.arange(len(old)) != case.paced
        errors.append([old[case.paced] / new[case.paced] / case.rate, old[others].sum() / new[others].sum()])
    return np.abs(np.array(errors) - 1)


def _spectrum(audio: np.ndarray) -> np.ndarray:
    power = np.abs(np.fft.rfft(audio * np.hanning(len(audio)), 1200)) ** 2
    return 10 * np.log10(np.add.reduceat(power[:400], np.geomspace(5, 400, 17).astype(int)[:-1]) + 1e-3)


def jumps(cases: list[Case], takes: list[studio.Take]) -> tuple[np.ndarray, np.ndarray]:
    """Semitones and decibels across a change of emotion, and across other word boundaries."""
    found: tuple[list, list] = [], []
    for case, take in zip(cases, takes, strict=True):
        times, pitches = praat_pitch(take.audio, SAMPLE_RATE, 600)
        for index, (before, word) in enumerate(pairwise(take.words), start=1):
            if word.start - before.end < 2 * BESIDE and before.after == " ":
                at = before.end
                pitch = np.ptp(np.interp([at - BESIDE / 2, at + BESIDE / 2], times, pitches))
                apart = _spectrum(_cut(take, at - BESIDE, at)) - _spectrum(_cut(take, at, at + BESIDE))
                found[index not in dict(case.spans)].append([pitch, np.abs(apart).mean()])
    return np.nanmedian(found[0], axis=0), np.nanmedian(found[1], axis=0)


def mean_mos(takes: list[studio.Take]) -> float:
    clips = [take.audio for take in takes]
    return np.mean(remembered("distilled", clips, lambda audio: [distill_mos(a, SAMPLE_RATE) for a in audio]))


def _sound(cases: list[Case], say: Callable[[Case], studio.Take]) -> list[str]:
    """WER, DistillMOS, and the jumps of pitch and of the spectrum."""
    takes, staggered = list(map(say, cases)), [case.staggered for case in cases]
    errors = word_errors([case.text for case in cases], [take.audio for take in takes])
    both = jumps(staggered, list(map(say, staggered)))
    leaps = (f"{ours:.1f} ({others:.1f})" for ours, others in zip(*both, strict=True))
    return [f"{errors:.1%}", f"{mean_mos(takes):.2f}", *leaps]


def _directed(data: Path, cases: list[Case], say: Say) -> list[str]:
    """A cell for each of COLUMNS. The work is for a second of audio, on the lines of three segments."""
    takes, work, seconds = [], 0.0, 0.0
    say(cases[0].marked(), cases[0].voice)  # to load its networks
    for case in cases:
        began = time.perf_counter()
        takes.append(say(case.marked(), case.voice))
        if len(case.moods) == 3:
            work, seconds = work + time.perf_counter() - began, seconds + takes[-1].duration
    rates = (f"{off.mean():.1%} ({np.quantile(off, 0.9):.1%})" for off in rate_errors(cases, takes, say).T)
    named = emotions_named(data, cases, takes).mean()
    sound = _sound(cases, lambda case: say(case.marked(), case.voice))
    return [f"{named:.0%}", *rates, *sound, f"{1000 * work / seconds:.0f} ms"]


def ways() -> Iterator[tuple[str, Say]]:
    """The last needs `python -m models.director.train DATA --no-bias` first."""
    yield from ((name.capitalize(), partial(studio.say, transitions=name)) for name in reversed(TRANSITIONS))
    if UNBIASED.exists():
        net = Director(biased=False)
        net.load_state_dict(load_file(UNBIASED))
        with patch.object(engine := shared_engine(), "director", net.to(engine.device)):
            yield "Student, with no bias", studio.say


def ablations(data: Path) -> Iterator[list[str]]:
    cases = list(cases_of(lines("directed"), english_voices(data)))
    yield ["Transitions", *COLUMNS]
    for name, say in ways():
        yield [name, *_directed(data, cases, say)]


def run(data: Path) -> Iterator[Figure]:
    cases = list(cases_of(lines("directed"), english_voices(data)))
    named, rate, others, errors, mos, pitch, spectrum, _ = _directed(data, cases, studio.say)
    yield Figure("Segments whose emotion the judge names", named)
    yield Figure("Rate off by, other words change by: mean (ninth decile)", f"{rate}, {others}")
    plain = _sound(cases, lambda case: studio.say(case.text, case.voice))
    whole = mean_mos(
        [studio.say(case.text, case.voice, emotion=mood) for case in cases for mood in case.moods]
    )
    yield Figure(
        "WER, DistillMOS",
        f"{errors}, {mos}",
        f"Plain speech {', '.join(plain[:2])}; whole lines in the same emotions {whole:.2f}",
    )
    yield Figure(
        "Jump in semitones, in dB, where the emotion changes (between other words)",
        f"{pitch}, {spectrum}",
        f"Plain speech {', '.join(plain[2:])}",
    )
