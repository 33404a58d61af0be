"""Training clips: made once, analysed, cached in shards, and cut into batches."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from safetensors.numpy import load_file, save_file
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter
from torch.nn.utils.rnn import pad_sequence

from models.teacher import teacher_shard
from studio.audio.activity import LEVEL
from studio.audio.analysis import analyse
from studio.files import replacing
from studio.grid import PITCH_HOP, SAMPLE_RATE
from studio.loading import shared_engine
from studio.nets.filtering import sources
from studio.pitch import unbroken

Clip = dict[str, np.ndarray]
Batch = dict[str, torch.Tensor]

TURN_HOP = 30  # samples between the stored values of `turns`
CROP = 64  # trunk frames: 0.8 s
RECORDED_SECONDS = {  # from each speaker
    "librispeech": 8,
    "vctk": 60,
    "cmu_arctic": 120,
    "kathleen": 240,
    "aishell3": 5,
    "pjs": 180,
    "nit_song070": 120,
    "vocadito": 60,
}


def recordings(data: Path) -> Iterator[Clip]:
    """Real speech and singing from the training splits of the cleaner corpora."""
    taken: dict[str, float] = {}
    for folder in (data / "speech", data / "singing"):
        with (folder / "manifest.tsv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        for row in rows:
            left = RECORDED_SECONDS.get(row["corpus"], 0) - taken.get(row["speaker"], 0)
            if row["split"] == "train" and left > 1:
                audio, rate = soundfile.read(folder / row["path"], dtype="float32")
                audio = soxr.resample(audio, rate, SAMPLE_RATE)[: int(left * SAMPLE_RATE)]
                taken[row["speaker"]] = taken.get(row["speaker"], 0) + len(audio) / SAMPLE_RATE
                yield {"audio": audio[: len(audio) // PITCH_HOP * PITCH_HOP] * (LEVEL / audio.std())}


def _upright(audio: np.ndarray) -> np.ndarray:
    """The polarity in which glottal pulses point up. The ear ignores it, but a loss would not."""
    correlation = np.array([audio[lag:] @ audio[: len(audio) - lag] for lag in range(21)], np.float64)
    predictor = solve_toeplitz(correlation[:-1] * [1.001, *[1] * 19], correlation[1:])
    return audio * np.sign((lfilter([1, *-predictor], 1, audio) ** 3).sum()).astype(np.float32)


def analysed(clip: Clip) -> Clip:
    audio, extra = _upright(clip["audio"].astype(np.float32)), {}
    if "planned_f0" in clip:
        extra["bridged_f0"] = unbroken(clip["planned_f0"])
        extra["average"] = clip["features"].mean(axis=0, dtype=np.float32)
    analysis = analyse(audio, extra.get("bridged_f0"))
    return clip | extra | {
        "audio": audio.astype(np.float16),
        "bands": analysis.envelope.bands.astype(np.float16),
        "f0": analysis.f0,
        "turns": analysis.turns[::TURN_HOP].copy(),
    }  # fmt: skip


def cached(path: Path, make: Callable[[], Iterable[Clip]]) -> list[Clip]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        arrays = {
            f"{i}.{name}": np.ascontiguousarray(array)
            for i, clip in enumerate(make())
            for name, array in clip.items()
        }
        with replacing(path) as draft:
            save_file(arrays, draft)
    clips: dict[int, Clip] = {}
    for key, array in load_file(path).items():
        number, name = key.split(".")
        clips.setdefault(int(number), {})[name] = array
    return [clips[number] for number in sorted(clips)]


def teacher_clips(data: Path, work: Path, shards: int) -> list[Clip]:
    def make(number: int) -> Iterable[Clip]:
        return map(analysed, teacher_shard(shared_engine(), data, number))

    paths = (work / f"teacher-{number}.safetensors" for number in range(shards))
    return [clip for number, path in enumerate(paths) for clip in cached(path, partial(make, number))]


def sound_clips(data: Path, work: Path, teacher: list[Clip]) -> list[Clip]:
    """Envelopes with their audio: recordings, and some of the teacher's for the band above 8 kHz."""
    recorded = cached(work / "recordings.safetensors", lambda: map(analysed, recordings(data)))
    return recorded + [{name: clip[name] for name in recorded[0]} for clip in teacher[::3]]


class Crops:
    """Random stretches of the clips."""

    def __init__(self, clips: Iterable[Clip], device: torch.device, random: np.random.Generator) -> None:
        self.clips = [clip for clip in clips if len(clip["audio"]) >= CROP * PITCH_HOP]
        self.device, self.random = device, random
        seconds = np.array([len(clip["audio"]) for clip in self.clips]) / SAMPLE_RATE
        self.odds = seconds / seconds.sum()

    def batch(self, size: int, with_sources: bool = True) -> Batch:
        crops = [
            self._crop(self.clips[i], with_sources)
            for i in self.random.choice(len(self.clips), size, p=self.odds)
        ]
        stacked = {name: torch.from_numpy(np.stack([crop[name] for crop in crops])) for name in crops[0]}
        return {name: values.to(self.device, torch.float32) for name, values in stacked.items()}

    def _crop(self, clip: Clip, with_sources: bool) -> Clip:
        frames = len(clip["audio"]) // PITCH_HOP
        start = int(
            np.clip(self.random.integers(-CROP // 8, frames - CROP + CROP // 8 + 1), 0, frames - CROP)
        )
        crop = {}
        for name, array in clip.items():
            per_frame = len(array) // frames
            whole = name in ("timbre", "average")
            crop[name] = array[None] if whole else array[start * per_frame : (start + CROP) * per_frame]
        turns = crop.pop("turns")
        if with_sources:
            turns = np.append(turns, 2 * turns[-1] - turns[-2])
            samples = np.arange(CROP * PITCH_HOP) / TURN_HOP
            crop["sources"] = sources(np.interp(samples, np.arange(len(turns)), turns), self.random)
        return crop


def padded(clips: Sequence[Clip], device: torch.device) -> Batch:
    """The arrays that all of the clips have, stacked, with zeros after the shorter ones."""
    names = set.intersection(*map(set, clips))
    batch = {name: pad_sequence([torch.from_numpy(clip[name]) for clip in clips], True) for name in names}
    return {name: x.to(device, torch.float32 if x.is_floating_point() else None) for name, x in batch.items()}


def cropped(clip: Clip, by: str, frames: int, random: np.random.Generator, step: int = 1) -> Clip:
    """A random stretch, measured on the array `by`. A short clip goes round again; single rows stay whole."""
    length = len(clip[by])
    spare = max(length - frames, 0)
    start = int(np.clip(random.integers(-frames // 6, spare + frames // 6 + 1), 0, spare)) // step * step

    def part(array: np.ndarray) -> np.ndarray:
        return array.take(
            range(start * len(array) // length, (start + frames) * len(array) // length), 0, mode="wrap"
        )

    return {name: array if len(array) == 1 else part(array) for name, array in clip.items()}
