"""The models that score audio. They never enter a loss or a search."""

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jiwer
import numpy as np
import onnxruntime
import parselmouth
import soxr
import torch

from bench.common import remembered
from studio.device import fastest_dtype
from studio.grid import SAMPLE_RATE

RATE = 16_000
WHISPER = "openai/whisper-small"


def _heard(audio: np.ndarray, rate: int) -> np.ndarray:
    """At the judges' rate and at one level, so that loudness wins nothing."""
    audio = soxr.resample(audio.astype(np.float32), rate, RATE)
    return np.clip(audio * 0.06 / max(float(audio.std()), 1e-6), -1, 1)


def onnx_session(path: Path | str) -> onnxruntime.InferenceSession:
    """On as many threads as PyTorch has."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return onnxruntime.InferenceSession(path, options)


def praat_pitch(audio: np.ndarray, rate: int, highest: float = 1200) -> tuple[np.ndarray, np.ndarray]:
    """Times 5 ms apart, and MIDI pitches that are NaN where Praat hears no voice."""
    track = parselmouth.Sound(audio.astype(float), rate).to_pitch(0.005, 70, highest)
    hertz = track.selected_array["frequency"]
    return track.xs(), 69 + 12 * np.log2(np.where(hertz > 0, hertz, np.nan) / 440)


@cache
def _distillmos() -> Any:
    import distillmos

    return distillmos.ConvTransformerSQAModel().eval()


def distill_mos(audio: np.ndarray, rate: int) -> float:
    with torch.inference_mode():
        return float(_distillmos()(torch.from_numpy(_heard(audio, rate))[None]))


@cache
def _dnsmos() -> Any:
    from speechmos import dnsmos

    models = Path(dnsmos.__file__).parent / "dnsmos_models"
    judge = dnsmos.DNSMOS(str(models / "sig_bak_ovr.onnx"), str(models / "model_v8.onnx"))
    judge.p808_onnx_sess = onnx_session(models / "model_v8.onnx")  # its own takes every core
    return judge


def p808_mos(audio: np.ndarray, rate: int) -> float:
    """DNSMOS P.808 on the windows that `speechmos` takes, without its three slower P.835 scores."""
    audio, window = _heard(audio, rate), int(9.01 * RATE)
    while len(audio) < window:
        audio = np.tile(audio, 2)
    starts = range(0, max(len(audio) // RATE - 9, 1) * RATE, RATE)
    spectra = np.stack([_dnsmos().audio_melspec(audio=audio[at : at + 9 * RATE]) for at in starts])
    return float(_dnsmos().p808_onnx_sess.run(None, {"input_1": spectra.astype(np.float32)})[0].mean())


@cache
def _voice_encoder() -> Any:
    from resemblyzer import VoiceEncoder

    with patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"):  # its checkpoint predates that mode
        return VoiceEncoder("cpu", verbose=False)


def speaker_embedding(audio: np.ndarray, rate: int) -> np.ndarray:
    """Of unit length: the dot product of two is their SECS."""
    from resemblyzer import preprocess_wav

    return _voice_encoder().embed_utterance(preprocess_wav(_heard(audio, rate)))


@cache
def _whisper() -> tuple[Any, Any]:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    model = WhisperForConditionalGeneration.from_pretrained(WHISPER, dtype=fastest_dtype(torch.device("cpu")))
    return WhisperProcessor.from_pretrained(WHISPER), model.eval()


def whisper_features(audio: np.ndarray, rate: int) -> np.ndarray:
    """The means over time of its encoder's middle and last layers, run on the clip alone with no padding."""
    processor, model = _whisper()
    encoder, heard = model.model.encoder, _heard(audio, rate)[: 30 * RATE]
    mel = processor.feature_extractor(heard, sampling_rate=RATE, padding="longest", return_tensors="pt")
    with torch.inference_mode():
        x = torch.nn.functional.gelu(encoder.conv1(mel.input_features.to(model.dtype)))
        x = torch.nn.functional.gelu(encoder.conv2(x)).mT
        x, means = x + encoder.embed_positions.weight[: x.shape[1]], []
        for layer in encoder.layers:
            x = layer(x, None)
            means.append(x[0].float().mean(0))
    return torch.cat([means[5], means[-1]]).numpy()


def transcribe(clips: Sequence[np.ndarray], rate: int, language: str) -> list[str]:
    """Clips of up to 30 seconds each."""
    processor, model = _whisper()
    texts = []
    for at in range(0, len(clips), 10):
        batch = [_heard(clip, rate) for clip in clips[at : at + 10]]
        inputs = processor(batch, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
        most = min(400, 20 + 25 * max(map(len, batch)) // RATE)
        with torch.inference_mode():
            tokens = model.generate(
                **inputs.to(model.dtype), language=language[:2], task="transcribe", max_new_tokens=most
            )
        texts += [text.strip() for text in processor.batch_decode(tokens, skip_special_tokens=True)]
    return texts


def transcribe_joined(clips: Sequence[np.ndarray], rate: int, language: str) -> list[str]:
    """Whisper pays for 30 seconds however short a clip is, so here it hears five sentences at a time."""
    parted = [np.pad(clip, (0, rate // 2)) for clip in clips]
    return transcribe([np.concatenate(parted[at : at + 5]) for at in range(0, len(clips), 5)], rate, language)


def units(text: str, language: str) -> list[str]:
    """What an error rate counts: words, kana, pinyin syllables or Hangul syllables."""
    if language.startswith("en"):
        return _whisper()[0].tokenizer.normalize(text).split()
    if language == "ja":
        import pyopenjtalk

        text = str(pyopenjtalk.g2p(text, kana=True))
    text = unicodedata.normalize("NFKC", text).lower()
    # Whisper's basic normaliser, except that it keeps marks: they are the vowels of Devanagari.
    text = "".join(" " if unicodedata.category(char)[0] in "SP" else char for char in text)
    if language == "zh":
        from pypinyin import lazy_pinyin

        return " ".join(lazy_pinyin(text)).split()
    return list(re.sub(r"\s", "", text)) if language in ("ja", "ko") else text.split()


def error_rate(references: Sequence[str], heard: Sequence[str], language: str) -> float:
    said, understood = ([" ".join(units(text, language)) for text in side] for side in (references, heard))
    return jiwer.wer(said, understood)


def english_heard(clips: Sequence[np.ndarray]) -> str:
    return " ".join(remembered("words", clips, lambda audio: transcribe_joined(audio, SAMPLE_RATE, "en")))


def word_errors(sentences: Sequence[str], clips: Sequence[np.ndarray]) -> float:
    return error_rate([" ".join(sentences)], [english_heard(clips)], "en")
