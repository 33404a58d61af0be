"""What the networks are given of a recording: its spectra, its pitch, and wav2vec2's view of its sounds."""

import numpy as np
import soxr
import torch
import torch.nn.functional as F
from safetensors import safe_open

from studio import hub
from studio.audio.analysis import analyse
from studio.device import best_device, freeze, hollow
from studio.graphs.running import compiled
from studio.grid import SAMPLE_RATE
from studio.loading import once, shared_engine
from studio.nets import wav2vec

Sound = dict[str, np.ndarray]  # `features`, `bands` and `f0`

STEP = SAMPLE_RATE // 10  # samples in which all of the frame rates come out whole
FEATURE_HOP = wav2vec.HOP * SAMPLE_RATE // wav2vec.RATE


@once
def wav2vec_net(differentiable: bool = False) -> wav2vec.Wav2Vec:
    net = hollow(wav2vec.Wav2Vec)
    with safe_open(hub.fetch("model.safetensors", source=hub.WAV2VEC), "pt") as file:

        def read(name: str) -> torch.Tensor:
            theirs = wav2vec.published_name(name)
            if name == "encoder.positions.weight":
                return torch._weight_norm(file.get_tensor(theirs + "_v"), file.get_tensor(theirs + "_g"), 2)
            weight = file.get_tensor(theirs)
            return (weight.transpose(1, 2).flatten(1) if weight.ndim == 3 else weight).clone()

        net.load_state_dict({name: read(name) for name in net.state_dict()}, assign=True)
    if (device := best_device()).type != "cpu" or differentiable:
        return freeze(net, device, torch.float32, packed=False)
    rounded = "^$" if shared_engine().exact else "convs|proj|dense"
    net.front, net.encoder = (
        compiled(net.front, "forward", apart=rounded),
        compiled(net.encoder, "forward", apart=rounded),
    )
    return net.requires_grad_(False)


def whole_steps(audio: np.ndarray) -> np.ndarray:
    return np.pad(audio, (0, -len(audio) % STEP))


@torch.no_grad()
def sound_features(audio: np.ndarray, stretch: float = 1.0) -> np.ndarray:
    """(frames, 768) at 50 a second. `stretch` slows it, as a larger speaker would, for training."""
    net = wav2vec_net()
    samples = soxr.resample(audio, SAMPLE_RATE, wav2vec.RATE * stretch)
    features = net(torch.from_numpy(samples).to(net.first.weight.device))
    return F.interpolate(features.T[None], len(audio) // FEATURE_HOP, mode="linear")[0].T.cpu().numpy()


def spectra(audio: np.ndarray) -> Sound:
    """The Envelope's `bands` and an unbroken `f0`, at 80 frames a second."""
    analysis = analyse(audio)
    bands = analysis.envelope.bands
    return {
        "bands": (np.logaddexp(2 * bands[::2], 2 * bands[1::2]) - np.float32(np.log(2))) / 2,
        "f0": np.sqrt(analysis.f0[::2] * analysis.f0[1::2]),
    }


def hear(audio: np.ndarray, stretch: float = 1.0) -> Sound:
    """Levelled audio, of up to about half a minute."""
    audio = whole_steps(audio)
    return spectra(audio) | {"features": sound_features(audio, stretch)}
