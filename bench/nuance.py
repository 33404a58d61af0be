"""How near each singer comes to a real one, on ten PJS songs that no model was trained on."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfiltfilt
from scipy.stats import wasserstein_distance

import studio
from bench.common import Figure
from bench.judges import praat_pitch
from models.singer.songs import HELD_OUT, song
from studio.grid import SAMPLE_RATE
from studio.score.model import Score
from studio.singer.rendition import SINGERS

VOICELESS = "カキクケコサシスセソタチツテトパピプペポ"
VIBRATO = butter(2, (4, 8), "bandpass", fs=200, output="sos")
DIGITS = {"Scoop, cents": 0, "Vibrato, cents": 0, "Swell, dB": 1, "Voiceless consonant, ms": 0}


def habits(audio: np.ndarray, score: Score) -> dict[str, list[float]]:
    """One value for each note that can show the habit, all read from the sound."""
    times, pitch = praat_pitch(audio, SAMPLE_RATE)
    voiced, found = ~np.isnan(pitch), defaultdict(list)
    for before, note in zip([None, *score.notes], score.notes, strict=False):
        since = times - note.start
        body = voiced & (since > 0) & (since < 0.75 * note.duration) & (np.abs(pitch - note.pitch) < 5)
        if note.duration >= 0.2 and (opening := body & (since < 0.05)).any():
            found["Scoop, cents"].append(100 * (pitch[opening].mean() - np.median(pitch[body])))
        if note.duration >= 0.45 and len(held := pitch[body & (since > 0.1)]) > 40:
            found["Vibrato, cents"].append(100 * sosfiltfilt(VIBRATO, held).std())
        if note.duration >= 0.3:
            vowel = audio[int(note.start * SAMPLE_RATE) :][: int(0.7 * note.duration * SAMPLE_RATE)]
            first, second = np.array_split(vowel, 2)
            found["Swell, dB"].append(20 * np.log10(second.std() / first.std()))
        if (note.syllable or " ")[0] in VOICELESS and before and note.start - before.end < 0.01:
            found["Voiceless consonant, ms"].append(
                5 * (~voiced[(since > -0.55 * before.duration) & (since < 0.04)]).sum()
            )
    return found


def run(data: Path) -> Iterator[Figure]:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for path in HELD_OUT:
        real = song(data / "singing" / path)
        takes = {singer: studio.sing(real.score, "ren", singer=singer).audio for singer in SINGERS}
        for singer, audio in ({"real": real.audio} | takes).items():
            for habit, measured in habits(audio, real.score).items():
                values[habit][singer] += measured
    for habit, digits in DIGITS.items():
        sung = values[habit]
        spreads = {
            singer: f"{np.mean(one):.{digits}f} ± {np.std(one):.{digits}f}" for singer, one in sung.items()
        }
        learned, rules = (
            f"{spreads[one]} ({wasserstein_distance(sung[one], sung['real']):.{digits}f})" for one in SINGERS
        )
        yield Figure(
            f"{habit}, {len(sung['real'])} notes", learned, f"The singer {spreads['real']}; `rules` {rules}"
        )
