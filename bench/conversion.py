"""Conversion between the dev speakers, and the listener on its own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import studio
from bench.common import remembered, row, table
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


def _pitches(
    source: np.ndarray, result: np.ndarray, highest: float = 600, cleaned: bool = False
) -> np.ndarray:
    """(2, frames) where Praat hears a voice in both. `cleaned` drops leaps of 10 semitones or more."""
    both = np.stack(
        [
            praat_pitch(clip[: min(len(source), len(result))], SAMPLE_RATE, highest)[1]
            for clip in (source, result)
        ]
    )
    return both[
        :, (np.abs(both - np.nanmedian(both, axis=1, keepdims=True)) < (10 if cleaned else 99)).all(axis=0)
    ]


def _likenesses(pairs: list[Pair], clips: list[np.ndarray]) -> np.ndarray:
    scores = []
    for (source, _, target), clip in zip(pairs, clips, strict=True):
        embedding = speaker_embedding(clip, SAMPLE_RATE)
        scores.append(
            [*likeness(embedding, target), likeness(embedding, source)[0], distill_mos(clip, SAMPLE_RATE)]
        )
    return np.array(scores)


def _converted(pairs: list[Pair], change: Any = lambda voice: voice, **options: Any) -> list[np.ndarray]:
    return [
        studio.convert((source.clips[clip], SAMPLE_RATE), change(cloned(target)), **options).audio
        for source, clip, target in pairs
    ]


def _speech(pairs: list[Pair]) -> None:
    sources, clips = [source.clips[clip] for source, clip, _ in pairs], _converted(pairs)
    prompts = {
        target: speaker_embedding(target.reference(), SAMPLE_RATE) for target in {pair[2] for pair in pairs}
    }
    extras = [
        [
            speaker_embedding(clip, SAMPLE_RATE) @ prompts[target],
            *(np.corrcoef(_pitches(source, clip, 600, cleaned))[0, 1] for cleaned in (False, True)),
        ]
        for (*_, target), source, clip in zip(pairs, sources, clips, strict=True)
    ]
    scores = np.column_stack([_likenesses(pairs, clips), extras])
    table(
        "Pairs",
        "Count",
        "SECS to target",
        "Clip by clip",
        "To source",
        "DistillMOS",
        "SECS to the prompt",
        "Log-F0 correlation",
        "Without Praat's leaps",
    )
    groups = {
        "All": [True] * len(pairs),
        "Across sexes": [source.sex != target.sex for source, _, target in pairs],
    }
    groups |= {
        f"To {corpus}": [target.corpus == corpus for _, _, target in pairs] for corpus in CORPORA.values()
    }
    for name, chosen in groups.items():
        row(name, sum(chosen), *(f"{value:.3f}" for value in scores[chosen].mean(axis=0)))
    table("Measure", "Converted", "Source")
    for corpus in CORPORA.values():
        order = sorted(
            (index for index, pair in enumerate(pairs) if pair[0].corpus == corpus),
            key=lambda index: index % TARGETS,
        )
        texts = [pairs[index][0].texts[pairs[index][1]] for index in order]
        words = sum(len(text.split()) for text in texts)
        row(
            f"WER, {words} words from {corpus}",
            *(f"{_errors(texts, [side[index] for index in order]):.1%}" for side in (clips, sources)),
        )
    row(
        "Largest difference in length",
        f"{max(abs(len(a) - len(b)) for a, b in zip(sources, clips, strict=True)) / 24:.0f} ms",
        "",
    )


def _other_sources(data: Path, speakers: list[Speaker]) -> None:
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
    row(
        "CER, Mandarin",
        *(f"{_errors([one['text'] for one in rows], side, 'zh'):.1%}" for side in (clips, sources)),
    )
    song = recording(data / "singing" / "vocadito" / "vocadito_1.opus")
    apart = np.concatenate(
        [
            np.diff(_pitches(song, studio.convert((song, SAMPLE_RATE), cloned(one)).audio, 1200), axis=0)[0]
            for one in speakers[:3]
        ]
    )
    cents = 100 * np.abs((apart + 6) % 12 - 6)
    row(
        "A sung source, octaves aside",
        f"median {np.median(cents):.0f} cents; {np.mean(cents < 25):.0%} of frames within 25",
        "",
    )


def ablations(data: Path) -> None:
    pairs = pairs_of(dev_speakers(data))[::3]
    blank = ((Prompt(np.zeros((1, 153), np.float16)), 1.0),)
    variants: dict[str, dict[str, Any]] = {
        "No flow decoder: the style alone": {"change": lambda voice: replace(voice, prompts=())},
        "No flow decoder: the style and the lookup": {"steps": 0},
        "No prompt": {"change": lambda voice: replace(voice, prompts=blank)},
    }
    variants |= {f"{steps} steps": {"steps": steps} for steps in (1, 4, 16)}
    table(f"{len(pairs)} pairs", "SECS to target", "Clip by clip", "To source", "DistillMOS")
    for name, options in variants.items():
        row(
            name, *(f"{value:.3f}" for value in _likenesses(pairs, _converted(pairs, **options)).mean(axis=0))
        )


def run(data: Path) -> None:
    speakers = dev_speakers(data)
    _speech(pairs_of(speakers))
    _other_sources(data, speakers)
