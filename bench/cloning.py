"""Cloned speech: how like its speaker, how clean, how clear and how fast."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import studio
from bench.common import lines, remembered, row, table
from bench.judges import distill_mos, error_rate, p808_mos, speaker_embedding, transcribe_joined
from bench.speakers import CORPORA, Speaker, cloned, dev_speakers, likeness
from studio.grid import SAMPLE_RATE

EACH = 5  # sentences for each speaker


def _sentences(number: int) -> list[str]:
    whole = [line for line in lines("en") if len(line.split()) > 3]
    return [whole[(EACH * number + index) % len(whole)] for index in range(EACH)]


def _compare(
    name: str,
    speakers: list[Speaker],
    voice_of: Callable[[Speaker], studio.Voice],
    seconds: float = 10,
    fully: bool = False,
) -> None:
    """Only `fully` is it transcribed, and told apart by corpus."""
    scores: dict[Speaker, list[list[float]]] = {}
    said, heard = {}, {}
    for number, speaker in enumerate(speakers):
        said[speaker] = _sentences(number)
        clips = [studio.say(text, voice_of(speaker)).audio for text in said[speaker]]
        scores[speaker] = []
        for clip in clips:
            embedding = speaker_embedding(clip, SAMPLE_RATE)
            nearest = max(speakers, key=lambda other: likeness(embedding, other, seconds))
            second = p808_mos(clip, SAMPLE_RATE) if fully else 0
            scores[speaker].append(
                [
                    *likeness(embedding, speaker, seconds),
                    nearest is speaker,
                    distill_mos(clip, SAMPLE_RATE),
                    second,
                ]
            )
        if fully:
            heard[speaker] = remembered(
                "words", clips, lambda audio: transcribe_joined(audio, SAMPLE_RATE, "en")
            )[0]
    for corpus in [None, *CORPORA.values()] if fully else [None]:
        group = [one for one in speakers if corpus in (None, one.corpus)]
        centre, each, right, mos, second = np.mean([scores[one] for one in group], axis=(0, 1))
        words = (
            error_rate([" ".join(said[one]) for one in group], [heard[one] for one in group], "en")
            if fully
            else 0
        )
        last = [f"{second:.2f}", f"{words:.1%}"] if fully else ["", ""]
        row(corpus or name, len(group), f"{centre:.3f}", f"{each:.3f}", f"{right:.0%}", f"{mos:.2f}", *last)


def _seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def times(data: Path) -> None:
    speaker, text = (
        max(dev_speakers(data), key=lambda one: len(one.reference(30))),
        " ".join(lines("en")[:20]),
    )
    voices = studio.find_voice("wren"), cloned(speaker)
    table("Work, warm", "Time")
    for seconds in (3, 10, 30):
        instant, fitted = (
            _seconds(studio.clone, (speaker.reference(seconds), SAMPLE_RATE), fit=fit)
            for fit in (False, True)
        )
        row(f"Cloning from {seconds} s: instant, and fitted", f"{instant:.1f} and {fitted:.1f} s")
    plain, own = (studio.say(text, voice).duration / _seconds(studio.say, text, voice) for voice in voices)
    row("Speech in a cloned voice", f"{own / plain:.0%} of a built-in voice's speed")
    source = np.concatenate([one.reference(20) for one in dev_speakers(data)[2:5]])
    work = _seconds(studio.convert, (source, SAMPLE_RATE), voices[1])
    row("Converting a minute into a cloned voice", f"{len(source) / SAMPLE_RATE / work:.0f} times real time")


def run(data: Path) -> None:
    speakers = dev_speakers(data)
    table(
        "Clone",
        "Speakers",
        "SECS",
        "SECS, clip by clip",
        "Nearest the right speaker",
        "DistillMOS",
        "DNSMOS P.808",
        "WER",
    )
    _compare("From 10 s (the default)", speakers, cloned, fully=True)
    _compare("From 3 s", speakers, lambda one: cloned(one, 3))
    ample = [one for one in speakers if len(one.reference(30)) > 25 * SAMPLE_RATE]
    _compare("From 30 s", ample, lambda one: cloned(one, 30), 30)
    _compare("From 10 s, the same speakers", ample, cloned, 30)
    _compare("From 10 s, instant", speakers, lambda one: cloned(one, fit=False))
    _compare("From 10 s, the style alone", speakers, lambda one: replace(cloned(one), prompts=()))
