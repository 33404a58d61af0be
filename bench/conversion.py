"""Conversion between the dev speakers, and what each part of the flow decoder is worth."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import studio
from bench.common import Figure, remembered
from bench.judges import distill_mos, error_rate, praat_pitch, speaker_embedding, transcribe
from bench.speakers import CORPORA, Speaker, cloned, dev_speakers, likeness
from models.corpus import recording
from models.corpus import table as rows_of
from studio.grid import SAMPLE_RATE
from studio.voice import Prompt

TARGETS = 6  # for each source speaker
LONGEST = 10  # seconds of a source clip, where the speaker has such clips
Pair = tuple[Speaker, int, Speaker]  # the source, its clip, and the target


def pairs_of(speakers: list[Speaker]) -> list[Pair]:
    pairs = []
    for number, source in enumerate(speakers):
        by_length = sorted(range(len(source.clips)), key=lambda index: len(source.clips[index]))
        clips = [
            index for index in by_length if len(source.clips[index]) < LONGEST * SAMPLE_RATE
        ] or by_length[:1]
        pairs += [
            (source, clips[step % len(clips)], speakers[(number + 1 + step) % len(speakers)])
            for step in range(TARGETS)
        ]
    return pairs


def _errors(texts: list[str], clips: list[np.ndarray], language: str = "en") -> float:
    """Whisper hears as many clips at a time as fit its window."""
    windows, said = [np.zeros(0, np.float32)], [""]
    for text, clip in zip(texts, clips, strict=True):
        if len(windows[-1]) + len(clip) > 28 * SAMPLE_RATE or text in said[-1]:
            windows, said = [*windows, np.zeros(0, np.float32)], [*said, ""]
        windows[-1], said[-1] = (
            np.append(windows[-1], np.pad(clip * 0.06 / clip.std(), 6000)),
            f"{said[-1]} {text}",
        )
    return error_rate(
        said, remembered("words", windows, lambda audio: transcribe(audio, SAMPLE_RATE, language)), language
    )


def _pitches(source: np.ndarray, result: np.ndarray, highest: float = 600) -> np.ndarray:
    """(2, frames)"""
    length = min(len(source), len(result))
    return np.stack([praat_pitch(clip[:length], SAMPLE_RATE, highest)[1] for clip in (source, result)])


def _voiced(pitches: np.ndarray, leap: float = np.inf) -> np.ndarray:
    """Where Praat hears a voice in both, less than `leap` semitones from its median."""
    return pitches[:, (np.abs(pitches - np.nanmedian(pitches, axis=1, keepdims=True)) < leap).all(axis=0)]


@cache
def _prompt_embedding(speaker: Speaker) -> np.ndarray:
    return speaker_embedding(speaker.reference(), SAMPLE_RATE)


def _likenesses(pairs: list[Pair], clips: list[np.ndarray]) -> np.ndarray:
    """(pairs, 5): SECS to the target, the same clip by clip, to the prompt, to the source, and DistillMOS."""
    scores = []
    for (source, _, target), clip in zip(pairs, clips, strict=True):
        embedding = speaker_embedding(clip, SAMPLE_RATE)
        others = embedding @ _prompt_embedding(target), likeness(embedding, source)[0]
        scores.append([*likeness(embedding, target), *others, distill_mos(clip, SAMPLE_RATE)])
    return np.array(scores)


def _converted(pairs: list[Pair], change: Any = lambda voice: voice, **options: Any) -> list[np.ndarray]:
    return [
        studio.convert((source.clips[clip], SAMPLE_RATE), change(cloned(target)), **options).audio
        for source, clip, target in pairs
    ]


def _beside_source(measure: str, converted: float, source: float) -> Figure:
    return Figure(measure, f"{converted:.1%}", f"The source {source:.1%}")


def _speech(pairs: list[Pair]) -> Iterator[Figure]:
    sources, clips = [source.clips[clip] for source, clip, _ in pairs], _converted(pairs)
    scores, accented = _likenesses(pairs, clips), CORPORA["vctk"]
    groups = {
        "pairs: SECS to the target (clip by clip), to the prompt, DistillMOS": [True] * len(pairs),
        "of those, across sexes": [source.sex != target.sex for source, _, target in pairs],
        f"of those, to {accented}": [target.corpus == accented for _, _, target in pairs],
    }
    for name, chosen in groups.items():
        centre, each, prompt, left, mos = scores[chosen].mean(axis=0)
        ours = f"{centre:.3f} ({each:.3f}), {prompt:.3f}, {mos:.2f}"
        yield Figure(f"{sum(chosen)} {name}", ours, f"SECS to the source {left:.3f}")
    tunes = np.array(
        [
            [np.corrcoef(_voiced(both, leap))[0, 1] for leap in (10, np.inf)]
            for both in map(_pitches, sources, clips)
        ]
    )
    yield Figure(
        "Log-F0 correlation of those three groups (with Praat's leaps)",
        ", ".join("{:.2f} ({:.2f})".format(*tunes[chosen].mean(axis=0)) for chosen in groups.values()),
    )
    longest = max(abs(len(source) - len(clip)) for source, clip in zip(sources, clips, strict=True))
    yield Figure("Largest difference in length", f"{1000 * longest / SAMPLE_RATE:.0f} ms")
    for corpus in CORPORA.values():
        order = sorted(
            (index for index, pair in enumerate(pairs) if pair[0].corpus == corpus),
            key=lambda index: index % TARGETS,
        )
        texts = [pairs[index][0].texts[pairs[index][1]] for index in order]
        words = sum(len(text.split()) for text in texts)
        errors = (_errors(texts, [side[index] for index in order]) for side in (clips, sources))
        yield _beside_source(f"WER, {words} words of {corpus}", *errors)


def _other_sources(data: Path, speakers: list[Speaker]) -> Iterator[Figure]:
    rows = [
        one
        for one in rows_of(data / "speech" / "manifest.tsv")
        if (one["split"], one["language"]) == ("dev", "zh")
    ][:22]
    sources = [recording(data / "speech" / one["path"]) for one in rows]
    clips = [
        studio.convert((clip, SAMPLE_RATE), cloned(speakers[index % len(speakers)])).audio
        for index, clip in enumerate(sources)
    ]
    errors = (_errors([one["text"] for one in rows], side, "zh") for side in (clips, sources))
    yield _beside_source(f"CER, {len(rows)} Mandarin sentences", *errors)
    song = recording(data / "singing" / "vocadito" / "vocadito_1.opus")
    sung = (studio.convert((song, SAMPLE_RATE), cloned(one)).audio for one in speakers[:3])
    apart = np.concatenate([np.diff(_voiced(_pitches(song, audio, 1200)), axis=0)[0] for audio in sung])
    cents = 100 * np.abs((apart + 6) % 12 - 6)
    yield Figure(
        "Pitch of a sung source: median error, frames within 25 cents",
        f"{np.median(cents):.0f} cents, {np.mean(cents < 25):.0%}",
    )


def ablations(data: Path) -> Iterator[list[str]]:
    pairs = pairs_of(dev_speakers(data))[::3]
    blank = ((Prompt(np.zeros((1, 153), np.float16)), 1.0),)
    variants: dict[str, dict[str, Any]] = {
        "No flow decoder: the style alone": {"change": lambda voice: replace(voice, prompts=())},
        "No flow decoder: the style and the lookup": {"steps": 0},
        "No prompt": {"change": lambda voice: replace(voice, prompts=blank)},
    }
    variants |= {"1 step": {"steps": 1}, "4 steps": {"steps": 4}, "16 steps": {"steps": 16}}
    yield ["", "SECS to target", "SECS to source", "DistillMOS"]
    for name, options in variants.items():
        target, _, _, source, mos = _likenesses(pairs, _converted(pairs, **options)).mean(axis=0)
        yield [name, f"{target:.3f}", f"{source:.3f}", f"{mos:.2f}"]


def run(data: Path) -> Iterator[Figure]:
    speakers = dev_speakers(data)
    yield from _speech(pairs_of(speakers))
    yield from _other_sources(data, speakers)
