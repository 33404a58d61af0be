"""Speech as the listener hears it, cached in shards: real recordings, and the engine's own with its plans."""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy.signal import fftconvolve

from models.shards import Clip, sharded
from models.teacher import ENGLISH, FOREIGN, Styles, phonemes_from
from studio.audio.activity import levelled, trimmed
from studio.grid import SAMPLE_RATE
from studio.hearing import hear
from studio.inflecting import inflected
from studio.loading import shared_engine

Row = dict[str, str]

SHARD = 100  # clips
SECONDS = {"speechocean762": 40, "librispeech": 150, "aishell1": 480}  # from each speaker; others 300
LEAST_AGREEMENT = 0.3  # of listeners who heard the emotion that was meant
HELD_OUT_COMMENTS = 2000  # at the start of their file, which is shuffled
MOST_NEUTRAL = 5  # clips from each CREMA-D actor


def table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def comments(data: Path) -> list[str]:
    """Those that may be learned from."""
    return [row["text"] for row in table(data / "text" / "emotion.tsv")[HELD_OUT_COMMENTS:]]


def recording(path: Path) -> np.ndarray:
    return soxr.resample(*soundfile.read(path, dtype="float32"), SAMPLE_RATE)


def speech_rows(data: Path) -> list[Row]:
    """The training split. Its seven LibriSpeech readers with five clips or more are `held` out for tuning."""
    rows = [row for row in table(data / "speech" / "manifest.tsv") if row["split"] == "train"]
    clips = Counter(row["speaker"] for row in rows if row["corpus"] == "librispeech")
    held = [speaker for speaker, count in sorted(clips.items()) if count >= 5]
    kept, seconds = [], dict.fromkeys((row["speaker"] for row in rows), 0.0)
    for row in rows:
        if seconds[row["speaker"]] < SECONDS.get(row["corpus"], 300):
            seconds[row["speaker"]] += float(row["seconds"])
            kept.append(row | {"split": "held" if row["speaker"] in held else "train"})
    return kept


def emotion_rows(data: Path) -> list[Row]:
    """Both splits, less the clips that few listeners heard as they were meant."""
    votes = {row["path"]: row["agreement"] for row in table(data / "emotion" / "cremad_votes.tsv")}
    kept, neutral = [], Counter[str]()
    for row in table(data / "emotion" / "manifest.tsv"):
        row["agreement"] = votes.get(row["path"], "0.7")
        surplus = row["corpus"] == "cremad" and row["emotion"] == "neutral"
        neutral[row["speaker"]] += surplus
        if float(row["agreement"]) >= LEAST_AGREEMENT and not (
            surplus and neutral[row["speaker"]] > MOST_NEUTRAL
        ):
            kept.append(row)
    return kept


ROWS = {"speech": speech_rows, "emotion": emotion_rows}


def degraded(audio: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poorer microphone in a poorer room would have it."""
    if random.random() < 0.4:
        decay = np.exp(-np.arange(6000) / random.uniform(200, 1200))
        room = random.normal(size=6000) * decay * random.uniform(0.1, 0.7) / np.linalg.norm(decay)
        audio = audio + fftconvolve(audio, room)[: len(audio)]
    hertz = np.fft.rfftfreq(len(audio), 1 / SAMPLE_RATE)
    colour = np.interp(np.log(hertz + 100), np.linspace(4.6, 9.4, 8), random.normal(0, 0.35, 8))
    noise = np.fft.rfft(random.normal(size=len(audio))) * (hertz + 100) ** -random.uniform(0, 0.9)
    spectrum = np.fft.rfft(audio) * np.exp(colour) * (hertz < random.choice([4000, 7800, 7800, 7800, 12000]))
    spectrum += noise * spectrum.std() / noise.std() * 10 ** (-random.uniform(18, 55) / 20)
    return np.fft.irfft(spectrum, len(audio)).astype(np.float32)


def _heard(audio: np.ndarray, stretch: float) -> Clip:
    clip = hear(audio, stretch)
    return clip | {name: clip[name].astype(np.float16) for name in ("bands", "features")}


def _recorded(folder: Path, rows: list[Row], number: int) -> Iterator[Clip]:
    random = np.random.default_rng(number)
    for row in rows[number * SHARD :][:SHARD]:
        perturbed = row["split"] == "train" and random.random() < 0.5
        audio = levelled(trimmed(recording(folder / row["path"])))
        yield _heard(audio, np.exp(random.uniform(-0.13, 0.13)) if perturbed else 1)


def recorded(data: Path, work: Path, name: str, only: int | None = None) -> list[tuple[Row, Clip]]:
    """`name` is "speech" or "emotion". It gives all of the shards, or `only` one."""
    rows = ROWS[name](data)
    numbers = range(-(-len(rows) // SHARD)) if only is None else [only]
    clips = sharded(work, f"heard-{name}", partial(_recorded, data / name, rows), numbers)
    return list(zip(rows[numbers[0] * SHARD :], clips, strict=only is None))


def _roughened(folder: Path, paths: list[str], number: int) -> Iterator[Clip]:
    random = np.random.default_rng([3, number])
    for path in paths[number * SHARD :][:SHARD]:
        audio = levelled(trimmed(recording(folder / path)))
        audio = levelled(degraded(audio, random)) if random.random() < 0.6 else audio
        yield _heard(audio, np.exp(random.uniform(-0.18, 0.18)))


def roughened(data: Path, work: Path, paths: list[str], shards: int) -> list[tuple[str, Clip]]:
    """These recordings again and again, as other speakers in other rooms, with their timing kept."""
    order = np.resize(np.random.default_rng(3).permutation(paths), shards * SHARD).tolist()
    clips = sharded(work, "heard-rough", partial(_roughened, data / "speech", order), range(shards))
    return list(zip(order, clips, strict=True))


def _synthetic(data: Path, number: int) -> Iterator[Clip]:
    engine, styles, random = shared_engine(), Styles(data / "voices"), np.random.default_rng([1, number])
    lines = {path.stem: path.read_text(encoding="utf-8").splitlines() for path in data.glob("text/??.txt")}
    for _ in range(SHARD):
        language = str(random.choice(FOREIGN if random.random() < 0.5 else ENGLISH))
        phonemes = phonemes_from(random, lines[language[:2]], language)
        style, rate = styles.draw(random, len(phonemes)), np.exp(random.normal(-0.05, 0.17))
        plan = inflected(engine.plan(phonemes, style, rate), random.normal(0, 2.5))
        audio = engine.render(plan, seed=number)[0]
        frames = len(plan.content) // 4 * 4
        audio = audio[: len(audio) * frames // len(plan.content)]
        audio = levelled(degraded(audio, random) if random.random() < 0.75 else audio)
        yield _heard(audio, np.exp(random.uniform(-0.15, 0.15))) | {
            "tokens": np.array([engine.ids[symbol] for symbol in plan.symbols]),
            "token_at": np.repeat(np.arange(len(plan.symbols)), plan.durations)[:frames],
            "content": plan.content[np.cumsum(plan.durations) - 1].astype(np.float16),
            "planned_f0": plan.f0[: 2 * frames],
            "energy": plan.energy[: 2 * frames],
            "style": style,
        }


def synthetic(data: Path, work: Path, shards: int) -> list[Clip]:
    """In all languages and in random voices, most of it degraded. A shard holds about seven minutes."""
    return sharded(work, "heard-synthetic", partial(_synthetic, data), range(shards))
