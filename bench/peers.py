"""Speed beside Piper and kokoro-onnx in one run: text in to samples out, on the same threads."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from huggingface_hub import hf_hub_download
from kokoro_onnx import Kokoro
from piper import PiperVoice

import studio
from bench.common import Timing, lines, timed
from bench.judges import onnx_session
from bench.length import book
from studio import hub

Speaker = Callable[[str], tuple[np.ndarray, int]]  # a text's samples, and their rate
PIPER = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
TURNS = 4
SIZES = {"sentence by sentence": 1, "by paragraph": 5, "as one text": 25}  # sentences in a call
KOKORO_SCRIPT = """
import sys, onnxruntime, soundfile, kokoro_onnx
onnxruntime.disable_telemetry_events()
_, model, folder, text = sys.argv
soundfile.write(f"{folder}/out.wav", *kokoro_onnx.Kokoro(model, f"{folder}/voices.npz").create(text, "wren"))
"""


def kokoro(folder: Path) -> Speaker:
    np.savez(folder / "voices.npz", wren=studio.find_voice("wren").styles.astype(np.float32)[:, None])
    model = Kokoro.from_session(onnx_session(hub.fetch("onnx/model.onnx")), str(folder / "voices.npz"))
    return lambda text: model.create(text, "wren")


def piper() -> Speaker:
    model, config = (hf_hub_download("rhasspy/piper-voices", PIPER + ending) for ending in ("", ".json"))
    voice = PiperVoice.load(model, config)
    voice.session = onnx_session(model)
    return lambda text: (
        np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)]),
        voice.config.sample_rate,
    )


def _melisma(text: str, engine: str = "fast") -> tuple[np.ndarray, int]:
    take = studio.say(text, engine=engine)
    return take.audio, take.sample_rate


def _joined(sentences: list[str], size: int) -> list[str]:
    return [" ".join(sentences[at : at + size]) for at in range(0, len(sentences), size)]


def _cost(speaker: Speaker, texts: list[str]) -> float:
    """Milliseconds of work for a second of audio."""
    speaker("A few words first, to warm the caches.")
    made: list[tuple[np.ndarray, int]] = []
    return 1000 * timed(made.extend, map(speaker, texts)) / sum(len(audio) / rate for audio, rate in made)


def _throughput(slow: Speaker) -> Iterator[Timing]:
    """The two fastest take turns, on each half of the sentences, since the machine's own speed drifts."""
    rival, medians = piper(), {}
    for name, size in SIZES.items():
        halves = (_joined(lines("en")[turn % 2 :: 2], size) for turn in range(TURNS))
        costs = np.array([[_cost(one, texts) for one in (rival, _melisma)] for texts in halves])
        (theirs, medians[name]), ratio = np.median(costs, axis=0), np.median(costs[:, 0] / costs[:, 1])
        yield Timing(
            f"A second of speech, {name}",
            f"{medians[name]:.1f} ms, {ratio:.2f} times Piper's speed",
            beside=f"Piper {theirs:.1f} ms",
        )
    few = _joined(lines("en"), 5)[::5]
    full, theirs = _cost(partial(_melisma, engine="full"), few), _cost(slow, few)
    ratio = theirs / medians["by paragraph"]
    yield Timing(
        "A second of speech, against Kokoro's generator",
        f"{ratio:.0f} times kokoro-onnx's speed",
        beside=f"kokoro-onnx {theirs:.0f} ms; full engine {full:.0f} ms",
    )


def _first_audio(slow: Speaker) -> Timing:
    openings, chapter = lines("en")[:10:2], book(1)
    ours = np.median([timed(lambda text: next(studio.stream(text)), f"{one} {chapter}") for one in openings])
    theirs = np.median([timed(slow, one) for one in openings])
    return Timing("First audio of a chapter", f"{ours:.2f} s", beside=f"kokoro-onnx {theirs:.2f} s")


def _cold_start(folder: Path) -> Timing:
    text = " ".join(lines("en")[:5])
    ours, theirs = (
        timed(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        for arguments in (
            ("-m", "studio", "say", text, "-o", folder / "out.wav"),
            ("-c", KOKORO_SCRIPT, hub.fetch("onnx/model.onnx"), folder, text),
        )
    )
    return Timing("Five sentences", cold=f"{ours:.1f} s", beside=f"A kokoro-onnx script {theirs:.1f} s")


def run() -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        slow = kokoro(Path(folder))
        yield from _throughput(slow)
        yield _first_audio(slow)
        yield _cold_start(Path(folder))
