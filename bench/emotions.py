"""Emotion on neutral wording: whether the judge hears it, and what it costs in likeness and words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import studio
from bench.common import Figure, lines, listed
from bench.emotion_judge import emotion_judge, real_features, real_rows
from bench.judges import distill_mos, praat_pitch, speaker_embedding, whisper_features, word_errors
from bench.speakers import cloned, dev_speakers
from models import corpus
from models.corpus import recording
from studio.audio.activity import decibels, sounding, trimmed
from studio.emotion import MOODS
from studio.grid import SAMPLE_RATE
from studio.text.script import LANGUAGES

BUILT_IN = ("wren", "juniper", "marlow", "imogen", "silas", "jasper", "boone", "rupert")
OTHERS = {"ko": ("seoyeon", "minjun"), "ja": ("haruka", "ren"), "zh": ("lanying", "weiming")}
EACH, OTHER_EACH = 3, 12  # sentences for each voice in each emotion
FELT = MOODS[1:]  # all but neutral
Line = tuple[str, studio.Voice | str]
Say = Callable[[str, studio.Voice | str, str], studio.Take]


def english_voices(data: Path) -> list[studio.Voice | str]:
    return [*BUILT_IN, *map(cloned, dev_speakers(data)[::3])]


def plain_lines(language: str, voices: list, each: int = EACH) -> list[Line]:
    statements = [
        line
        for line in lines(language)
        if line[-1] not in "?!？！" and (language != "en" or len(line.split()) > 4)
    ]
    return [
        (statements[index % len(statements)], voices[index // each]) for index in range(each * len(voices))
    ]


def offset_table(data: Path) -> Say:
    """The baseline: each emotion's mean pitch and pace among the training actors, against their neutral."""
    measured = defaultdict(list)
    for one in real_rows(data, "train")[::2]:
        audio = recording(data / "emotion" / one["path"])
        pace = np.log(len(one["text"]) / max(sounding(decibels(audio)).sum(), 1))
        measured[one["speaker"], one["emotion"]].append(
            [np.nanmedian(praat_pitch(audio, SAMPLE_RATE, 600)[1]), pace]
        )
    means = {key: np.mean(values, axis=0) for key, values in measured.items()}
    offsets = {
        mood: np.nanmean(
            [
                own - means[name, "neutral"]
                for (name, felt), own in means.items()
                if felt == mood and (name, "neutral") in means
            ],
            axis=0,
        )
        for mood in FELT
    }
    return lambda text, voice, mood: studio.say(
        text, voice, pitch=offsets[mood][0], speed=np.exp(offsets[mood][1])
    )


def _at(strength: float) -> Say:
    return lambda text, voice, mood: studio.say(text, voice, emotion={mood: strength})


def judged(
    data: Path, spoken: list[Line], say: Say, moods: tuple[str, ...] = MOODS
) -> tuple[dict[str, list[np.ndarray]], np.ndarray]:
    """Each mood's clips, and the judge's chances (moods, lines, MOODS)."""
    clips, judge = (
        {mood: [say(text, voice, mood).audio for text, voice in spoken] for mood in moods},
        emotion_judge(data),
    )
    chances = [
        judge.predict_proba([whisper_features(clip, SAMPLE_RATE) for clip in own]) for own in clips.values()
    ]
    return clips, np.array(chances)[..., [list(judge.classes_).index(mood) for mood in MOODS]]


def _shares(shares: Sequence[float]) -> str:
    return f"{shares[0]:.0%} ({listed(shares[1:], '.0%')})"


def _named(chances: np.ndarray) -> str:
    right = (chances.argmax(-1) == np.arange(len(MOODS))[:, None]).mean(axis=1)
    return _shares([right.mean(), *right])


def _real_speakers(data: Path) -> str:
    features, truth = real_features(data, "dev")
    right = emotion_judge(data).predict(features) == truth
    return _shares([right[np.isin(truth, moods)].mean() for moods in (MOODS, *MOODS)])


def _real_mandarin(data: Path) -> float:
    """The judge never heard Mandarin. Sentences that people read aloud show whether it knows a plain one."""
    rows = [one for one in corpus.table(data / "speech" / "manifest.tsv") if one["language"] == "zh"]
    clips = (trimmed(recording(data / "speech" / one["path"])) for one in rows[:: len(rows) // 48][:48])
    named = emotion_judge(data).predict([whisper_features(clip, SAMPLE_RATE) for clip in clips])
    return (named == "neutral").mean()


def _confidence(data: Path, spoken: list[Line], chances: np.ndarray) -> Figure:
    """At strength 0 a line is the neutral one, so `chances` already holds both ends."""
    between = (judged(data, spoken, _at(strength), FELT)[1] for strength in (0.33, 0.67))
    steps = chances[[0] * len(FELT)], *between, chances[1:]
    sure = np.transpose([step[..., 1:].mean(axis=1).diagonal() for step in steps])
    return Figure(
        "The judge's confidence at strength 0, ⅓, ⅔, 1",
        "; ".join(f"{mood} {listed(own, '.2f')}" for mood, own in zip(FELT, sure, strict=True)),
    )


def _costs(spoken: list[Line], clips: dict[str, list[np.ndarray]]) -> Iterator[Figure]:
    plain, *felt = (
        np.array([speaker_embedding(clip, SAMPLE_RATE) for clip in own]) for own in clips.values()
    )
    alike = ((plain * own).sum(axis=1).mean() for own in felt)
    yield Figure(f"SECS to the neutral take: {', '.join(FELT)}", listed(alike, ".3f"))
    mos = np.mean([[distill_mos(clip, SAMPLE_RATE) for clip in own] for own in clips.values()], axis=1)
    errors = [word_errors([text for text, _ in spoken], own) for own in clips.values()]
    yield Figure(
        "Their DistillMOS; WER",
        f"{listed(mos[1:], '.2f')}; {listed(errors[1:], '.1%')}",
        f"Neutral {mos[0]:.2f}; {errors[0]:.1%}",
    )


def run(data: Path) -> Iterator[Figure]:
    spoken = plain_lines("en", english_voices(data))
    clips, chances = judged(data, spoken, _at(1))
    offset = np.concatenate([chances[:1], judged(data, spoken, offset_table(data), FELT)[1]])
    yield Figure(
        f"Named by the judge, in English: all ({', '.join(MOODS)})",
        _named(chances),
        f"Table of offsets {_named(offset)}; real speakers {_real_speakers(data)}",
    )
    yield Figure("Of those, the cloned voices", _named(chances[:, EACH * len(BUILT_IN) :]))
    for code, voices in OTHERS.items():
        named = _named(judged(data, plain_lines(code, list(voices), OTHER_EACH), _at(1))[1])
        real = f"Real reading taken for neutral {_real_mandarin(data):.0%}" if code == "zh" else ""
        yield Figure(f"In {LANGUAGES[code]}", named, real)
    yield _confidence(data, spoken[::EACH], chances[:, ::EACH])
    yield from _costs(spoken, clips)
