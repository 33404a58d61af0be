"""Training clips: analysed, and cut into batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile
import torch
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter
from torch.nn.utils.rnn import pad_sequence

from models.corpus import recording, table
from models.feeding import Batch, on_device
from models.shards import Clip, sharded
from models.teacher import teacher_shard
from studio.audio.activity import LEVEL
from studio.audio.analysis import analyse
from studio.grid import PITCH_HOP, SAMPLE_RATE
from studio.loading import shared_engine
from studio.nets.filtering import sources
from studio.pitch import unbroken

TURN_HOP = 30  # samples between the stored values of `turns`
CROP = 64  # trunk frames: 0.8 s
RECORDED_SHARDS = 16
RECORDED_SECONDS = {  # from each speaker
    "librispeech": 30,
    "vctk": 60,
    "cmu_arctic": 120,
    "kathleen": 240,
    "aishell3": 5,
    "pjs": 180,
    "nit_song070": 120,
    "vocadito": 60,
}


def _excerpts(data: Path) -> Iterator[tuple[Path, float]]:
    """Files, and the seconds to take from each."""
    taken = defaultdict[str, float](float)
    for folder in (data / "speech", data / "singing"):
        for row in table(folder / "manifest.tsv"):
            left = RECORDED_SECONDS.get(row["corpus"], 0) - taken[row["speaker"]]
            if row["split"] == "train" and left > 1:
                taken[row["speaker"]] += soundfile.info(folder / row["path"]).duration
                yield folder / row["path"], left


def recordings(data: Path, shard: int = 0) -> Iterator[Clip]:
    """Real speech and singing from the training splits of the cleaner corpora."""
    for path, seconds in islice(_excerpts(data), shard, None, RECORDED_SHARDS):
        audio = recording(path)[: int(seconds * SAMPLE_RATE)]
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


def _taught(data: Path, number: int) -> Iterable[Clip]:
    return map(analysed, teacher_shard(shared_engine(), data, number))


def teacher_clips(data: Path, work: Path, shards: int) -> list[Clip]:
    return sharded(work, "teacher", partial(_taught, data), range(shards))


def _sounded(data: Path, number: int) -> Iterable[Clip]:
    return map(analysed, recordings(data, number))


def sound_clips(data: Path, work: Path, teacher: list[Clip]) -> list[Clip]:
    """Envelopes with their audio: recordings, and as many of the teacher's for the band above 8 kHz."""
    recorded = sharded(work, "recordings", partial(_sounded, data), range(RECORDED_SHARDS))
    return recorded + [{name: clip[name] for name in recorded[0]} for clip in teacher[: len(recorded)]]


class Crops:
    """Random stretches of the clips."""

    def __init__(self, clips: Iterable[Clip]) -> None:
        self.clips = [clip for clip in clips if len(clip["audio"]) >= CROP * PITCH_HOP]
        seconds = np.array([len(clip["audio"]) for clip in self.clips]) / SAMPLE_RATE
        self.odds = seconds / seconds.sum()

    def draw(self, size: int, random: np.random.Generator, with_sources: bool = True) -> Clip:
        chosen = random.choice(len(self.clips), size, p=self.odds)
        return stacked([_crop(self.clips[index], random, with_sources) for index in chosen])


def _crop(clip: Clip, random: np.random.Generator, with_sources: bool) -> Clip:
    frames = len(clip["audio"]) // PITCH_HOP
    start = int(np.clip(random.integers(-CROP // 8, frames - CROP + CROP // 8 + 1), 0, frames - CROP))
    crop = {}
    for name, array in clip.items():
        per_frame = len(array) // frames
        whole = name in ("timbre", "average")
        crop[name] = array[None] if whole else array[start * per_frame : (start + CROP) * per_frame]
    turns = crop.pop("turns")
    if with_sources:
        turns = np.append(turns, 2 * turns[-1] - turns[-2])
        samples = np.arange(CROP * PITCH_HOP) / TURN_HOP
        crop["sources"] = sources(np.interp(samples, np.arange(len(turns)), turns), random)
    return crop


def stacked(clips: Sequence[Clip]) -> Clip:
    return {name: np.stack([clip[name] for clip in clips]) for name in clips[0]}


def padded(clips: Sequence[Clip], device: torch.device) -> Batch:
    """The arrays that all of the clips have, stacked, with zeros after the shorter ones."""
    names = set.intersection(*map(set, clips))
    batch = {name: pad_sequence([torch.from_numpy(clip[name]) for clip in clips], True) for name in names}
    return on_device(batch, device)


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
