"""Real recordings of speakers kept out of training, analysed into Envelopes and synthesised again."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
import soxr

from bench.common import row, table
from bench.judges import distill_mos, p808_mos, speaker_embedding
from studio.audio.analysis import analyse
from studio.grid import SAMPLE_RATE
from studio.loading import shared_engine

GROUPS = {"librispeech": "LibriSpeech", "vctk": "VCTK (accented)"}


def _compared(path: Path) -> list[float]:
    audio = soxr.resample(*soundfile.read(path, dtype="float32"), SAMPLE_RATE)
    analysis = analyse(audio)
    again = shared_engine().synthesise(analysis.envelope, analysis.f0)
    scores = [judge(clip, SAMPLE_RATE) for judge in (distill_mos, p808_mos) for clip in (again, audio)]
    return [*scores, speaker_embedding(again, SAMPLE_RATE) @ speaker_embedding(audio, SAMPLE_RATE)]


def run(data: Path) -> None:
    results = defaultdict(list)
    with (data / "speech" / "manifest.tsv").open(encoding="utf-8") as file:
        for clip in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if clip["split"] == "dev" and clip["corpus"] in GROUPS:
                results[GROUPS[clip["corpus"]]].append(_compared(data / "speech" / clip["path"]))
    table("Recordings (resynthesised / original)", "Clips", "DistillMOS", "DNSMOS P.808", "SECS to original")
    for group, scores in results.items():
        mean = np.mean(scores, axis=0)
        row(
            group,
            len(scores),
            f"{mean[0]:.2f} / {mean[1]:.2f}",
            f"{mean[2]:.2f} / {mean[3]:.2f}",
            f"{mean[4]:.3f}",
        )
