"""Real recordings of speakers kept out of training, analysed into Envelopes and synthesised again."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.common import Figure, listed
from bench.judges import distill_mos, p808_mos, speaker_embedding
from bench.speakers import CORPORA, dev_speakers
from studio.audio.analysis import analyse
from studio.grid import SAMPLE_RATE
from studio.loading import shared_engine


def _compared(audio: np.ndarray) -> list[float]:
    analysis = analyse(audio)
    again = shared_engine().synthesise(analysis.envelope, analysis.f0)
    scores = [judge(clip, SAMPLE_RATE) for clip in (audio, again) for judge in (distill_mos, p808_mos)]
    return [*scores, speaker_embedding(again, SAMPLE_RATE) @ speaker_embedding(audio, SAMPLE_RATE)]


def run(data: Path) -> Iterator[Figure]:
    for corpus in CORPORA.values():
        clips = [clip for speaker in dev_speakers(data) if speaker.corpus == corpus for clip in speaker.clips]
        mean = np.mean(list(map(_compared, clips)), axis=0)
        yield Figure(
            f"{corpus}, {len(clips)} clips: DistillMOS, P.808, SECS",
            listed(mean[2:], ".2f", ".2f", ".3f"),
            f"As recorded {listed(mean[:2], '.2f')}",
        )
